"""Pack independent calls into one function, and tell which of them a wrong observation is of."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...functions.aims import Part, Settings
from ...runner.messages import Message
from .outline import Outline

_VARIABLE = re.compile(r"\b[xt]\d+\b")
_OBSERVATION = re.compile(r"(?:call (\d+): )?(?:result\[(\d+)]|.*?\bx\d+_(\d+)\b)?")


@dataclass(frozen=True)
class LoneCall(Message):
    """One call of an operator. Its tensors are named as in `x1` and `t1`.

    Its inputs draw on no shared generator, so it has the same values in any pack, and alone.
    """

    statements: Sequence[str]
    returned: Sequence[str]
    inputs: Sequence[Mapping[str, str]]  # for the first call of the function, and each later one
    grad: bool = False
    compile: Settings = field(default_factory=dict)
    part: Part = ""

    @property
    def settings(self) -> str:
        """What the members of a pack must have in common."""
        return repr((len(self.inputs), self.grad, self.compile, self.part))

    def outline(self) -> Outline:
        first, *later = map(dict, self.inputs)
        return Outline(
            "torch",
            inputs=first,
            statements=list(self.statements),
            returned=list(self.returned) or ["None"],
            later_calls=later,
            compile=dict(self.compile),
            grad=self.grad,
        )

    def with_only(self, number: int) -> LoneCall:
        """Keep one set of inputs, and the first too if sizes change from that to this."""
        kept = sorted({0, number}) if self.compile else [number]
        return replace(self, inputs=[self.inputs[n] for n in kept])


@dataclass(frozen=True)
class Stretch(Message):
    """Some consecutive calls of the sweep."""

    calls: Sequence[LoneCall]
    per_round: int  # the number of stretches in which the sweep gets through all its calls


def packs_of(calls: Iterable[LoneCall], size: int) -> list[list[LoneCall]]:
    """Divide calls into the fewest packs of at most this size."""
    groups: dict[str, list[LoneCall]] = {}
    for call in calls:
        groups.setdefault(call.settings, []).append(call)
    packs = []
    for group in groups.values():
        length = -(-len(group) // -(-len(group) // size))
        packs += [group[start : start + length] for start in range(0, len(group), length)]
    return packs


def packed(pack: Sequence[LoneCall]) -> str:
    """Write the function file that makes all the calls. Each has variables of its own."""
    if len(pack) == 1:
        return str(pack[0].outline())
    statements: list[str] = []
    returned: list[str] = []
    inputs: list[dict[str, str]] = [{} for _ in pack[0].inputs]
    for number, call in enumerate(pack):
        suffixed = rf"\g<0>_{number}"
        statements += (_VARIABLE.sub(suffixed, statement) for statement in call.statements)
        returned += (f"{name}_{number}" for name in call.returned)
        for joined, own in zip(inputs, call.inputs):
            joined.update({f"{name}_{number}": code for name, code in own.items()})
    return str(replace(pack[0], statements=statements, returned=returned, inputs=inputs).outline())


def behind(pack: Sequence[LoneCall], observations: Iterable[str]) -> list[LoneCall]:
    """List the calls that observations are of, each with the first inputs that show it.

    An observation that names no result and no argument may be of any call.
    """
    owners = [number for number, call in enumerate(pack) for _ in call.returned]
    inputs_of: dict[int, int] = {}
    for found in filter(None, map(_OBSERVATION.match, observations)):
        later, result, argument = found.groups()
        number = int(later or 1) - 1
        members = [int(argument)] if argument else owners[int(result) :][:1] if result else []
        for member in members or range(len(pack)):
            inputs_of[member] = min(number, inputs_of.get(member, number))
    return [pack[member].with_only(number) for member, number in inputs_of.items()]
