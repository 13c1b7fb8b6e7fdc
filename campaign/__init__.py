"""Config, command line, Ray actors, scheduling and the journal."""
