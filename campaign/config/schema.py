"""What a campaign's config may say."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import pydantic
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

from tensorhunt.campaign.config.setup import read_setup
from tensorhunt.campaign.config.values import interpreter, seconds, size
from tensorhunt.compilers.adapter import Adapter
from tensorhunt.compilers.registry import adapters, check_options
from tensorhunt.compilers.trial import Target
from tensorhunt.dashboards.store.location import redacted
from tensorhunt.generators.registry import SWEEP, framework_of, generator_names
from tensorhunt.graphs.errors import UserError, suggestion
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import DTYPES
from tensorhunt.triage.oracle.verdicts import Verdict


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
    if isinstance(value, float) or not re.fullmatch("[0-9a-fA-F]{8,20}", str(value)):
        raise ValueError(f"{value!r} is not a signature or id; copy one from `show`, in quotes")
    return str(value).lower()


def _regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error
    return pattern


def _one_of(noun: str, known: Callable[[], Collection[str]]) -> AfterValidator:
    """Make a validator that takes one of the known names, in any letter case."""

    def validate(word: str) -> str:
        if name := {name.lower(): name for name in known()}.get(word.lower()):
            return name
        raise ValueError(f"unknown {noun} {word!r}; {suggestion(word, known())}")

    return AfterValidator(validate)


def _absolute(path: str) -> str:
    return str(Path(os.path.expanduser(path)).absolute())  # noqa: PTH111 (Path raises on ~nobody)


def _artifact_location(place: str) -> str:
    """Take an address such as s3://bucket/folder as it is, and make one of a folder's name."""
    if redacted(place) != place:
        raise ValueError("MLflow would show its credentials to all; put them in the environment")
    return place.rstrip("/") if re.match(r"[\w+-]+:/", place) else Path(_absolute(place)).as_uri()


T = TypeVar("T")
FileName = Annotated[str, Field(min_length=1), AfterValidator(_absolute)]
OneOrMore = Annotated[list[T], BeforeValidator(_listed)]
Text = Annotated[str, BeforeValidator(_text), Field(min_length=1, max_length=200)]
Seconds = Annotated[float, BeforeValidator(seconds), Field(gt=0, allow_inf_nan=False)]
CompilerName = Annotated[str, _one_of("compiler", adapters)]
GeneratorName = Annotated[str, _one_of("generator", generator_names)]
Dtype = Annotated[str, _one_of("dtype", lambda: DTYPES)]
Op = Annotated[str, _one_of("operator", lambda: OPERATORS)]
Signature = Annotated[str, BeforeValidator(_signature)]
Regex = Annotated[str, BeforeValidator(_text), Field(min_length=1), AfterValidator(_regex)]


class Section(pydantic.BaseModel):
    """A part of the config. It refuses unknown keys and converts no types."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _default_when_empty(cls, value: Any) -> Any:
        """Take null for an empty section, which is what commenting out its lines leaves."""
        return {} if value is None else value


class BudgetConfig(Section):
    """When a campaign ends: after so much time, or so many cases."""

    time: Seconds | None = None
    cases: Annotated[int, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _ten_minutes_by_default(self) -> Self:
        if self.time is None and self.cases is None:
            object.__setattr__(self, "time", 600.0)
        return self


class CompilerConfig(Section):
    """One entry of `compilers`: a compiler, where it is installed, and how to run it."""

    name: CompilerName
    label: Text | None = None
    python: Annotated[str, AfterValidator(interpreter)] | None = None
    device: Annotated[Literal["cpu", "cuda"], BeforeValidator(_lower)] | None = None
    gpus: Annotated[float, Field(gt=0, le=1)] | None = None
    options: dict[str, JsonValue] = {}
    setup: FileName | None = None
    timeout: Seconds | None = None
    memory: Annotated[int, BeforeValidator(size)] = Target.memory

    @model_validator(mode="before")
    @classmethod
    def _just_a_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _fits_its_compiler(self) -> Self:
        try:
            check_options(target := self.target(), for_functions=True)
        except UserError as error:
            raise ValueError(str(error)) from error
        if self.gpus and target.device == "cpu":
            raise ValueError("gpus is set, so add device: cuda")
        return self

    def target(self) -> Target:
        device = self.device or adapters()[self.name].devices[0]
        gpus = self.gpus or (1 if device == "cuda" else 0)
        label, limits = self.label or self.name, (self.timeout, self.memory)
        setup = read_setup(Path(self.setup) if self.setup else None, self.options)
        return Target(self.name, label, self.python, device, gpus, self.options, *limits, setup)


class GraphConfig(Section):
    """The sizes, dtypes and operators of generated graphs."""

    nodes: Annotated[
        list[Annotated[int, Field(ge=1, le=1000)]],
        BeforeValidator(lambda value: [value, value] if type(value) is int else value),
        Field(min_length=2, max_length=2),
    ] = list(Scope.nodes)
    dtypes: Annotated[OneOrMore[Dtype], Field(min_length=1)] = list(DTYPES)
    exclude_ops: OneOrMore[Op] = []

    @model_validator(mode="after")
    def _ascending(self) -> Self:
        if self.nodes[0] > self.nodes[1]:
            raise ValueError("nodes must be [fewest, most]")
        return self

    def scope(self) -> Scope:
        return Scope(
            (self.nodes[0], self.nodes[1]), tuple(self.dtypes), frozenset(self.exclude_ops)
        )


class RewriteConfig(Section):
    """Whether a campaign also runs equivalent variants of its cases, and for what share of time."""

    enabled: bool = True
    share: Annotated[float, Field(gt=0, le=0.9)] | None = None  # None: the compiler's own

    def share_on(self, adapter: Adapter) -> float:
        return (self.share or adapter.variants_share) if self.enabled else 0


class OracleConfig(Section):
    """Whether NaN and signed overflow are judged, which ONNX leaves open."""

    strict: bool = False


class ReduceConfig(Section):
    """The share of workers' time for investigations, and the time for one reduction."""

    share: Annotated[float, Field(gt=0, le=1)] = 0.5
    time: Seconds = 120


class SuppressConfig(Section):
    """The bugs to keep quiet about, by signature or by a pattern of their message."""

    signatures: OneOrMore[Signature] = []
    messages: OneOrMore[Regex] = []

    def hides(self, signatures: Iterable[str]) -> bool:
        return any(signature.startswith(tuple(self.signatures)) for signature in signatures)

    def hides_text(self, text: str) -> bool:
        return any(re.search(pattern, text) for pattern in self.messages)

    def hides_verdict(self, verdict: Verdict) -> bool:
        failure = verdict.failure
        return self.hides_text(verdict.detail) or bool(failure and self.hides_text(failure.message))


class FocusConfig(Section):
    """The passes and the operators on which a campaign spends its budget."""

    passes: Annotated[OneOrMore[Text], Field(max_length=100)] = []
    ops: Annotated[OneOrMore[Text], Field(max_length=100)] = []

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.passes, *self.ops]))


class TrackingConfig(Section):
    """The MLflow store and experiment that a campaign writes to."""

    uri: str | None = None
    experiment: Text | None = None
    artifacts: Annotated[str, AfterValidator(_artifact_location)] | None = None


class Config(Section):
    """A campaign's whole config."""

    name: Text = "campaign"
    seed: int = 0
    budget: BudgetConfig = BudgetConfig()
    workers: Annotated[int | Literal["auto"], BeforeValidator(_workers)] = "auto"
    compilers: Annotated[OneOrMore[CompilerConfig], Field(min_length=1)] | None = None
    generators: dict[GeneratorName, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = {
        "dense": 3,
        "motifs": 3,
        "mutation": 2,
        "nnsmith": 1,
        "torch": 54,
        SWEEP: 27,
        "jax": 81,
    }
    corpus: FileName | None = None
    graph: GraphConfig = GraphConfig()
    rewrite: RewriteConfig = RewriteConfig()
    oracle: OracleConfig = OracleConfig()
    reduce: ReduceConfig = ReduceConfig()
    suppress: SuppressConfig = SuppressConfig()
    tracking: TrackingConfig = TrackingConfig()
    fail_on_new: bool = False
    focus: FocusConfig = FocusConfig()
    against: Text | None = None
    baseline: FileName | None = None
    junit: FileName | None = None
    repeatable: bool = False

    @cached_property
    def builds(self) -> list[Target]:
        """The targets that `against` compares: the one that it names, then its other builds."""
        targets = [compiler.target() for compiler in self.compilers or ()]
        named = [target for target in targets if target.label == self.against]
        return named + [t for t in targets for n in named if t.name == n.name and t is not n]

    def other_builds(self, target: Target) -> list[Target]:
        """List the targets that `against` compares with this one."""
        labels = [build.label for build in self.builds]
        return [b for b in self.builds if b.label != target.label] if target.label in labels else []

    @model_validator(mode="after")
    def _has_builds_to_compare(self) -> Self:
        if self.against and not self.builds:
            labels = [compiler.target().label for compiler in self.compilers or ()]
            advice = suggestion(self.against, labels) if labels else "list two builds there"
            raise ValueError(f"against: no entry of `compilers` is {self.against!r}; {advice}")
        if len(self.builds) == 1:
            name = self.builds[0].name
            raise ValueError(f"against: add another {name} to `compilers`, with its own label")
        return self

    @model_validator(mode="after")
    def _can_be_repeated(self) -> Self:
        if self.repeatable and not self.budget.cases:
            raise ValueError("repeatable: set budget.cases too, since time does not repeat")
        if self.repeatable and not self.usable_generators:
            raise ValueError("repeatable: nnsmith or sweep does not repeat; add another generator")
        return self

    @model_validator(mode="after")
    def _focus_is_not_excluded(self) -> Self:
        wanted = {name.lower() for name in self.focus.ops}
        if both := [op for op in self.graph.exclude_ops if op.lower() in wanted]:
            raise ValueError(f"{both[0]} is in focus.ops and in graph.exclude_ops; keep one")
        return self

    @property
    def usable_generators(self) -> dict[str, float]:
        """The shares that are above 0.

        A repeatable campaign does without NNSmith's solver, and without the sweep, which goes on
        from where earlier campaigns have left it.
        """
        unusable = ("nnsmith", SWEEP) if self.repeatable else ()
        return {n: share for n, share in self.generators.items() if share and n not in unusable}

    def function_generators(self, adapter: Adapter) -> list[str]:
        """List the generators with a share whose functions the adapter takes."""
        return [g for g in self.usable_generators if adapter.takes_functions_of(framework_of(g))]

    @field_validator("compilers")
    @classmethod
    def _distinct(cls, compilers: list[CompilerConfig] | None) -> list[CompilerConfig] | None:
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
