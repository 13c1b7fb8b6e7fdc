"""Is it real, and why does it happen? Confirming a failure and explaining it."""
