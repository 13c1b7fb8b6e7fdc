"""The bounds check. Every `repro.py` embeds `outside`, so it may use nothing but NumPy."""

from typing import Any

import numpy as np


def outside(actual: Any, lo: Any, hi: Any, free: Any) -> Any:
    """Mark the elements of `actual` that break their bounds. A NaN in `lo` demands a NaN."""
    with np.errstate(invalid="ignore"):
        inside = (lo <= actual) & (actual <= hi)
        if actual.dtype in (np.float32, np.float64) and not inside.all():
            # A maximum that reads a subnormal as 0 may still hand it on as it is.
            inside |= (abs(actual) < np.finfo(actual.dtype).tiny) & (lo <= 0) & (hi >= 0)
    return ~(free | inside | ((lo != lo) & (actual != actual)))
