"""Load a function file, call `f`, and observe what it does. Every `repro.py` embeds these modules."""
