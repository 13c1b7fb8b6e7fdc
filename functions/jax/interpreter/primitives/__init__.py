"""The rule for each primitive, by the primitive's name."""

from . import (
    arithmetic,
    contractions,
    control,
    conversions,
    indexing,
    logic,
    movement,
    reductions,
    sharding,
    sorting,
    transcendental,
    windows,
)

CALLS = control.CALLS
CONTROL_FLOW = {**control.RULES, "shard_map": sharding.shard_map}
ELEMENTWISE = {**arithmetic.RULES, **conversions.RULES, **logic.RULES, **transcendental.RULES}
RULES = {
    **CONTROL_FLOW,
    **ELEMENTWISE,
    **contractions.RULES,
    **indexing.RULES,
    **movement.RULES,
    **reductions.RULES,
    **sorting.RULES,
    **windows.RULES,
}

MOVE_ONLY = {*CONTROL_FLOW, *movement.RULES, "gather", "imag", "real", "scatter", "select_n"}
# Other primitives may give a zero either sign. For example, XLA simplifies `-0.0 + 0` to `-0.0`.
KEEP_SIGNED_ZEROS = {*movement.RULES, "abs", "convert_element_type", "gather", "neg", "select_n"}
