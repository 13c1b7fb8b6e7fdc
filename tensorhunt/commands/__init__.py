"""What each command does. `tensorhunt.cli` has the flags and the printing."""
