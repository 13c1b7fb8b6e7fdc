"""The rule for each primitive, by the primitive's name."""

from . import (
    arithmetic,
    contractions,
    control,
    conversions,
    indexing,
    linear_algebra,
    logic,
    movement,
    randomness,
    reductions,
    sharding,
    sorting,
    transcendental,
    windows,
)
from .mutable import kernels, refs

CALLS = control.CALLS
CONTROL_FLOW = {**control.RULES, **kernels.RULES, "shard_map": sharding.shard_map}
ELEMENTWISE = {
    **arithmetic.RULES,
    **conversions.RULES,
    **logic.RULES,
    **randomness.ELEMENTWISE,
    **transcendental.RULES,
}
RULES = {
    **CONTROL_FLOW,
    **ELEMENTWISE,
    **contractions.RULES,
    **indexing.RULES,
    **linear_algebra.RULES,
    **movement.RULES,
    **randomness.RULES,
    **refs.RULES,
    **reductions.RULES,
    **sorting.RULES,
    **windows.RULES,
}

TAKE_REFS = {*control.RULES, *refs.RULES}
MOVE_ONLY = {
    *CONTROL_FLOW,
    *movement.RULES,
    *randomness.RULES,
    *refs.RULES,
    "gather",
    "imag",
    "real",
    "scatter",
    "select_n",
}
# Other primitives may give a zero either sign. For example, XLA simplifies `-0.0 + 0` to `-0.0`.
KEEP_SIGNED_ZEROS = {*movement.RULES, "abs", "convert_element_type", "gather", "neg", "select_n"}
