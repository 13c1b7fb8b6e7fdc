"""The reference for JAX: an interpreter of jaxprs in NumPy, since JAX's eager mode is XLA too."""

from .evaluation import evaluate

__all__ = ["evaluate"]
