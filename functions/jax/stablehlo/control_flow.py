"""Rules for loops, branches and barriers."""

from __future__ import annotations

from .operations import Operation
from .writing import Rule, Writer, call


def _while(op: Operation, writer: Writer) -> str:
    condition, body = (
        writer.define(stem, region, [region.parameters])
        for stem, region in zip(("condition", "body"), op.regions)
    )
    return call("lax.while_loop", condition, body, writer.packed(op.operands))


def _if(op: Operation, writer: Writer) -> str:
    branches = [writer.define("branch", region) for region in op.regions]
    return call("lax.cond", writer[op.operands[0]], *branches)


def _case(op: Operation, writer: Writer) -> str:
    (index,), last = op.operands, len(op.regions) - 1
    branches = [writer.define("branch", region) for region in op.regions]
    convert, clamp = index.made_by("convert"), index.made_by("clamp")
    if convert and convert.operands[0].kind == "b" and last == 1:
        return call("lax.cond", writer[convert.operands[0]], *reversed(branches))
    if clamp and clamp.operands[0].equals(0) and clamp.operands[2].equals(last):
        chosen = writer[clamp.operands[1]]
    else:  # For a negative index, StableHLO takes the last branch and `lax.switch` the first.
        negative = writer.assign(call("lax.lt", writer[index], "np.int32(0)"))
        chosen = writer.assign(call("lax.select", negative, f"np.int32({last})", writer[index]))
    return call("lax.switch", chosen, f"[{', '.join(branches)}]")


def _map(op: Operation, writer: Writer) -> str:
    (region,) = op.regions
    function = writer.define("element", region, [[value] for value in region.parameters])
    return call(f"jnp.vectorize({function})", *writer.each(op.operands))


RULES: dict[str, Rule] = {
    "case": _case,
    "if": _if,
    "map": _map,
    "optimization_barrier": lambda op, writer: call(
        "lax.optimization_barrier", writer.packed(op.operands)
    ),
    "while": _while,
}
