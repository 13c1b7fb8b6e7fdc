"""StableHLO text as a function case: `loading` compiles it, and `translate` rewrites it as JAX."""

from .operations import Untranslatable
from .translation import Translation, translate

__all__ = ["Translation", "Untranslatable", "translate"]
