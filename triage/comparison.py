"""The bounds check. Every `repro.py` embeds `outside`, so it may use nothing but NumPy."""

from typing import Any

import numpy as np


def outside(actual: Any, lo: Any, hi: Any, free: Any) -> Any:
    """Where `actual` breaks its bounds. A NaN in `lo` demands a NaN."""
    with np.errstate(invalid="ignore"):
        inside = (lo <= actual) & (actual <= hi)
    return ~(free | inside | ((lo != lo) & (actual != actual)))
