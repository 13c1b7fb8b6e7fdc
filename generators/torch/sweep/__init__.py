"""The sweep: each operator's ordinary call, and that call with one factor changed at a time."""
