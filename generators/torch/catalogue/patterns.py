"""Read what Inductor's pattern matchers look for from their own tables.

The tables are private. In a release that keeps them otherwise, these lists are empty, and
`doctor` says so.
"""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

_MOST_CALLS = 8  # guessing fills no larger tree


@dataclass(frozen=True)
class PatternTree:
    """A pattern that is written as a tree of ATen calls."""

    root: Any
    optional_pass: str  # the pass that must be turned on for it, if any


@dataclass(frozen=True)
class PatternFunction:
    """A pattern that is written as a Python function, such as one form of attention."""

    name: str
    source: str
    examples: dict[str, Any]  # a tensor or a number for each parameter


@cache
def pattern_trees() -> dict[str, list[PatternTree]]:
    """List the small patterns, by the name of the function that replaces them."""
    groups: dict[str, list[PatternTree]] = {}
    with suppress(Exception):
        for name, table in _tables():
            for entry in (entry for entries in table.patterns.values() for entry in entries):
                if hasattr(entry, "handler") and _is_small_tree(entry.pattern):
                    tree = PatternTree(entry.pattern, name)
                    groups.setdefault(entry.handler.__name__, []).append(tree)
    return {name: groups[name] for name in sorted(groups)}


@cache
def pattern_functions() -> list[PatternFunction]:
    found: dict[str, PatternFunction] = {}
    with suppress(Exception):
        from torch._inductor import pattern_matcher
        from torch._inductor.fx_passes import fuse_attention

        list(_tables())
        for known in pattern_matcher._known_precompiled_patterns:
            if isinstance(known, tuple):
                search, tensors, _, numbers, *_ = known
            else:  # later releases name the fields
                search, tensors = known.search_fn, known.example_inputs
                numbers = known.scalar_workaround
            if (function := getattr(fuse_attention, search.__name__, None)) is not None:
                names = inspect.signature(function).parameters
                examples = {**dict(zip(names, tensors)), **(numbers or {})}
                examples |= {name: 0.0 for name in names if "dropout" in name}
                source = textwrap.dedent(inspect.getsource(function))
                name = search.__name__
                found.setdefault(name, PatternFunction(name, source, examples))
    return list(found.values())


def is_call(pattern: Any) -> bool:
    return hasattr(pattern, "fns")


def _tables() -> Iterator[tuple[str, Any]]:
    from torch._inductor.fx_passes import joint_graph, post_grad, split_cat

    for module in (joint_graph, post_grad):
        module.lazy_init()
        yield from (("", table) for table in module.pass_patterns)
    yield from (("", table) for table in [getattr(joint_graph, "early_patterns", None)] if table)
    yield from split_cat.POST_GRAD_PATTERNS.items()


def _is_small_tree(pattern: Any) -> bool:
    nodes = list(_walk(pattern))
    calls = list(filter(is_call, nodes))
    is_plain = all(type(node).__name__ not in ("ListOf", "RepeatedExpr") for node in nodes)
    is_aten = all(str(call.fns[0]).startswith(("aten.", "prims.convert")) for call in calls)
    return is_call(pattern) and is_plain and is_aten and len(calls) <= _MOST_CALLS


def _walk(pattern: Any) -> Iterator[Any]:
    yield pattern
    parts = pattern if isinstance(pattern, (list, tuple)) else ()
    if is_call(pattern):
        parts = [*getattr(pattern, "args", ()), *getattr(pattern, "kwargs", {}).values()]
    for part in parts:
        yield from _walk(part)
