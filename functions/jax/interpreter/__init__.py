"""The reference for JAX: an interpreter of jaxprs in NumPy, since JAX's eager mode is XLA too."""

from .errors import NoRule, OwnFault
from .evaluation import MOST_ITERATIONS, evaluate, try_out

__all__ = ["MOST_ITERATIONS", "NoRule", "OwnFault", "evaluate", "try_out"]
