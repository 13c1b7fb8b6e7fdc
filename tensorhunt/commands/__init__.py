"""What each command does. `campaign.cli` has the flags and the printing."""
