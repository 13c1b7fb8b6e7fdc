"""These are the rewrite rules for functions. One test checks each against the reference."""

from tensorhunt.rewriters.function.rules import (  # noqa: F401 (importing registers them)
    jax_decompositions,
    jax_indexing,
    jax_remedies,
    jax_transforms,
    torch_decompositions,
    torch_exporting,
    torch_indexing,
    torch_remedies,
    torch_simplifications,
    torch_transforms,
    torch_writes,
)
from tensorhunt.rewriters.function.rules.families import JAX, TORCH

RULE_SETS = {"torch": TORCH, "jax": JAX}
