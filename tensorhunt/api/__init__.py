"""What users call from Python: `tensorhunt.check` and `tensorhunt.bugs`."""
