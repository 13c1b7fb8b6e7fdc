"""Load a function file, call `f`, and observe what it does. A `repro.py` embeds these."""
