"""What a compiler tells the generators of functions: what it preserves, fuses and can be set to do.

A compiler's back end makes these values in the sandbox. Whatever it does not say is left empty.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from .calling.conditions import Preserved

Settings = Mapping[str, Any]  # entries for a function file's `COMPILE`
# The last part of a compiler that a function has to go through. "" stands for all of it.
Part = Literal["", "tracing", "functionalization", "decomposition", "graph passes"]
# What a program can be about, as far as a compiler has settings for it.
Topic = Literal[
    "tiling",
    "reductions",
    "crossed reductions",  # of one matrix along its rows and along its columns
    "grouped reductions",  # over short runs of what a long reduction has normalized
    "sorts",
    "scatters",
    "independent kernels",
    "products",
    "convolutions",
    "data-dependent sizes",
    "sums of products",
    "norms after layers",
    "constant layers",  # whose weights are folded into the code
    "draws",
]


@dataclass(frozen=True)
class Placeholder:
    """An argument in a pattern that is the same wherever its name occurs."""

    name: str


@dataclass(frozen=True)
class PatternCall:
    """A call in a pattern.

    An argument is a call, a `Placeholder`, a constant, a list of these, or None for anything.
    """

    operators: Sequence[Any]  # of the framework; any one of them matches
    arguments: Sequence[Any] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class PatternTree:
    """A tree of calls that the compiler replaces."""

    root: PatternCall
    settings: Settings = field(default_factory=dict)  # that it needs for that


@dataclass(frozen=True)
class PatternFunction:
    """A Python function whose body the compiler replaces, such as one form of attention."""

    name: str
    source: str
    examples: Mapping[str, Any]  # a tensor or a number for each parameter


@dataclass(frozen=True)
class Subset:
    """The part of PyTorch that an exporter and its runtime take. They decline the rest."""

    dtypes: Collection[Any]
    operators: Collection[str]  # by names such as "add", without their overloads
    # By these, other operators may become those. None stands for an exporter that decomposes
    # nothing, so that each function of PyTorch needs an operator of its own name.
    decompositions: Mapping[Any, Any] | None
    has_strides: bool = True  # whether an argument may have any layout


@dataclass(frozen=True)
class Aims:
    """Guides a generator towards one compiler. The default suits a compiler that says nothing."""

    preserves: Collection[Preserved] = ()  # this one is copied from the compiler's declaration
    operators: frozenset[Any] = frozenset()  # those that it compiles itself; empty stands for all
    decomposed: frozenset[Any] = frozenset()  # those of them that it writes in terms of others
    # A focus finds a pattern by its name, if the pass is called "pattern NAME".
    pattern_trees: Mapping[str, Sequence[PatternTree]] = field(default_factory=dict)
    pattern_functions: Sequence[PatternFunction] = ()
    no_ops: Sequence[Any] = ()  # operators whose calls it drops if they seem to change nothing
    graph_break: str = ""  # a statement that ends one compiled graph and starts the next

    keywords: Collection[str] = ()  # of `COMPILE`; a mutant keeps only these of its parent's
    donation_keyword: str = ""  # it takes the names of arguments that results may overwrite
    options: Sequence[Sequence[Settings]] = ()  # for each option, the values that are worth trying
    symbolic_sizes: Settings = field(default_factory=dict)
    constant_weights: Settings = field(default_factory=dict)  # parameters are folded into the code
    freezing: str = ""  # a statement above `f` without which the compiler would not see them so
    settings: Mapping[Topic, Sequence[Settings]] = field(default_factory=dict)  # alternatives
    optional_passes: Mapping[str, Settings] = field(default_factory=dict)  # what turns each one on
    has_lapack: bool = False  # whether it takes the calls to which JAX lowers a decomposition
    subset: Subset | None = None  # programs keep to it

    thresholds: Sequence[int] = ()  # the lengths of an axis at which it writes another kind of loop
    gpu: bool = False  # whether its kernels work on blocks of elements, which have their own themes
    attention_options: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # FlexAttention's
