"""What a campaign's config may say."""

import difflib
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from campaign.values import interpreter, seconds, size
from compilers.registry import adapters, check_options
from compilers.trial import Target
from generators import all_generators
from graphs.errors import UserError
from graphs.operators import OPERATORS
from graphs.scope import Scope
from graphs.tensors import DTYPES
from triage.verdicts import Verdict


def _workers(value: Any) -> Any:
    if str(value).lower() == "auto":
        return "auto"
    if type(value) is not int or value < 1:
        raise ValueError(f"must be auto or a whole number from 1, not {value!r}")
    return value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float | dict) else value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _signature(value: Any) -> str:
    if isinstance(value, float) or not re.fullmatch("[0-9a-fA-F]{8,16}", str(value)):
        raise ValueError(f"{value!r} is no signature or id; copy one from `show`, in quotes")
    return str(value).lower()


def _regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is no regular expression: {error}") from error
    return pattern


def suggestion(word: str, known: Collection[str]) -> str:
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return (
        f"did you mean {by_lower[close[0]]}?"
        if close
        else f"choose from {', '.join(sorted(known))}"
    )


def _one_of(noun: str, known: Collection[str], word: str) -> str:
    for name in known:
        if name.lower() == word.lower():
            return name
    raise ValueError(f"unknown {noun} {word!r}; {suggestion(word, known)}")


def _absolute(path: str) -> str:
    return str(Path(os.path.expanduser(path)).absolute())  # noqa: PTH111 (Path raises on ~nobody)


Text = Annotated[str, BeforeValidator(_text), Field(min_length=1, max_length=200)]
Seconds = Annotated[float, BeforeValidator(seconds), Field(gt=0, allow_inf_nan=False)]
CompilerName = Annotated[str, AfterValidator(lambda word: _one_of("compiler", adapters(), word))]
GeneratorName = Annotated[
    str, AfterValidator(lambda word: _one_of("generator", all_generators(), word))
]
Dtype = Annotated[str, AfterValidator(lambda word: _one_of("dtype", DTYPES, word))]
Op = Annotated[str, AfterValidator(lambda word: _one_of("operator", OPERATORS, word))]
Signature = Annotated[str, BeforeValidator(_signature)]
Regex = Annotated[str, BeforeValidator(_text), Field(min_length=1), AfterValidator(_regex)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _default_when_empty(cls, value: Any) -> Any:
        """A section whose lines are all commented out is null."""
        return {} if value is None else value


class Budget(Section):
    time: Seconds | None = None
    cases: Annotated[int, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _ten_minutes_by_default(self) -> Self:
        if self.time is None and self.cases is None:
            object.__setattr__(self, "time", 600.0)
        return self


class Compiler(Section):
    name: CompilerName
    label: Text | None = None
    python: Annotated[str, AfterValidator(interpreter)] | None = None
    device: Annotated[Literal["cpu", "cuda"], BeforeValidator(_lower)] | None = None
    gpus: Annotated[float, Field(gt=0, le=1)] | None = None
    options: dict[str, Any] = {}
    timeout: Seconds | None = None
    memory: Annotated[int, BeforeValidator(size)] = Target.memory

    @model_validator(mode="before")
    @classmethod
    def _just_a_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _fits_its_compiler(self) -> Self:
        if self.gpus and self.target().device == "cpu":
            raise ValueError("gpus is set, so add device: cuda")
        try:
            check_options(self.target())
        except UserError as error:
            raise ValueError(str(error)) from error
        return self

    def target(self) -> Target:
        device = self.device or adapters()[self.name].devices[0]
        gpus = self.gpus or (1 if device == "cuda" else 0)
        label = self.label or self.name
        return Target(
            self.name,
            label,
            self.python,
            device,
            gpus,
            self.options,
            self.timeout,
            self.memory,
        )


class GraphSection(Section):
    nodes: Annotated[
        list[Annotated[int, Field(ge=1, le=1000)]],
        BeforeValidator(lambda value: [value, value] if type(value) is int else value),
        Field(min_length=2, max_length=2),
    ] = list(Scope.nodes)
    dtypes: Annotated[list[Dtype], BeforeValidator(_listed), Field(min_length=1)] = list(DTYPES)
    exclude_ops: Annotated[list[Op], BeforeValidator(_listed)] = []

    @model_validator(mode="after")
    def _ascending(self) -> Self:
        if self.nodes[0] > self.nodes[1]:
            raise ValueError("nodes must be [fewest, most]")
        return self

    def scope(self) -> Scope:
        return Scope(
            (self.nodes[0], self.nodes[1]), tuple(self.dtypes), frozenset(self.exclude_ops)
        )


class Rewrite(Section):
    enabled: bool = True


class Oracle(Section):
    strict: bool = False


class Reduce(Section):
    share: Annotated[float, Field(gt=0, le=1)] = 0.5
    time: Seconds = 120


class Suppress(Section):
    signatures: Annotated[list[Signature], BeforeValidator(_listed)] = []
    messages: Annotated[list[Regex], BeforeValidator(_listed)] = []

    def hides(self, signatures: Iterable[str]) -> bool:
        return any(signature.startswith(tuple(self.signatures)) for signature in signatures)

    def hides_text(self, text: str) -> bool:
        return any(re.search(pattern, text) for pattern in self.messages)

    def hides_verdict(self, verdict: Verdict) -> bool:
        failure = verdict.failure
        return self.hides_text(verdict.detail) or bool(failure and self.hides_text(failure.message))


class Tracking(Section):
    uri: str | None = None
    experiment: Text | None = None


class Config(Section):
    name: Text = "campaign"
    seed: int = 0
    budget: Budget = Budget()
    workers: Annotated[int | Literal["auto"], BeforeValidator(_workers)] = "auto"
    compilers: Annotated[list[Compiler], BeforeValidator(_listed), Field(min_length=1)] | None = (
        None
    )
    generators: dict[GeneratorName, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = {
        "dense": 3,
        "motifs": 3,
        "mutation": 2,
        "nnsmith": 1,
    }
    corpus: Annotated[str, Field(min_length=1), AfterValidator(_absolute)] | None = None
    graph: GraphSection = GraphSection()
    rewrite: Rewrite = Rewrite()
    oracle: Oracle = Oracle()
    reduce: Reduce = Reduce()
    suppress: Suppress = Suppress()
    tracking: Tracking = Tracking()
    fail_on_new: bool = False

    @field_validator("compilers")
    @classmethod
    def _distinct(cls, compilers: list[Compiler] | None) -> list[Compiler] | None:
        labels = [compiler.target().label for compiler in compilers or ()]
        if twice := [label for label in labels if labels.count(label) > 1]:
            raise ValueError(f"{twice[0]!r} is listed twice; give one of them a label")
        return compilers

    @field_validator("generators")
    @classmethod
    def _some_share(cls, shares: dict[str, float]) -> dict[str, float]:
        if not any(shares.values()):
            raise ValueError("give at least one a share above 0")
        return shares
