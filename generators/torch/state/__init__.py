"""Programs about Python: its semantics under tracing, and state that changes between calls."""
