"""Set this process up for the bounds of a large model, which are many passes over large arrays."""

import ctypes

from threadpoolctl import threadpool_limits

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # parameters of glibc's mallopt


def tune_for_large_arrays() -> None:
    """Reuse freed memory instead of faulting it in anew, and keep BLAS's threads from spinning."""
    threadpool_limits(1, "blas")
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**28)
