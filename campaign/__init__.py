"""Campaigns and commands: the config, the workers, the driver and the command line."""
