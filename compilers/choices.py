"""The choices that turn one case on one target into one program."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from pydantic import ConfigDict, model_serializer, with_config

from tensorhunt.functions.calling.conditions import SharedDraws

RangeSource = Mapping[Literal["ranges"], Literal["rounding", "pieces"]]


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Choices:
    """What a trial has decided about its program. It is stored as the fields that it changes."""

    optimize: bool = True  # false runs the compiler at its lowest level
    disabled: Sequence[str] = ()  # passes
    omitted: Sequence[str] = ()  # the keys of the compiler's lines whose graph edits are left out
    stage: str = ""  # the stage after which a function's compiler is cut short
    options: Mapping[str, Any] = field(default_factory=dict)
    spellings: Mapping[str, str] = field(default_factory=dict)  # by node
    layouts: Mapping[str, str] = field(default_factory=dict)  # by input
    first_call: Mapping[str, Sequence[int]] = field(default_factory=dict)  # its inputs' shapes
    # Where the oracle takes its ranges from, if not from the bounds.
    oracle: RangeSource = field(default_factory=dict)
    fill_memory: bool = False  # whether new memory is filled with a pattern
    packed: bool = False  # a batch, whose cheaper program only tells what to run again alone
    watched: bool = False  # a function in a batch reports every pass that fires, at some cost
    draws: SharedDraws = ""  # whether a random function gets the numbers that its reference gets
    unshared_draws: Sequence[str] = ()  # the kinds of draw that its compiler makes in another way
    repeats: int = 0  # the samples by which the distribution of a random function is judged
    artifact: str = ""  # the path of a file that was exported earlier, which is run instead

    @model_serializer
    def changed(self) -> dict[str, Any]:
        """Return the fields that do not have their default."""
        values = {name: getattr(self, name) for name in _NAMES}
        return {name: v for name, v in values.items() if (not v if name == "optimize" else v)}

    def simpler(self) -> Iterator["Choices"]:
        """Yield the choices without each table, and then without each single row of a table.

        The last is without shared draws.
        """
        tables = {name: v for name, v in self.changed().items() if isinstance(v, Mapping)}
        smaller: list[dict[str, Any]] = [{name: {}} for name in tables]
        for name, table in tables.items():
            for key in table if len(table) > 1 else ():
                smaller.append({name: {k: v for k, v in table.items() if k != key}})
        smaller += [{"draws": ""}] if self.draws else []
        return (replace(self, **change) for change in smaller)


_NAMES = [choice.name for choice in fields(Choices)]
