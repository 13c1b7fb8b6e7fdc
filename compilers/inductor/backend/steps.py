"""Intercept Inductor's patterns, graph passes, decompositions and lowerings, each by its name."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import re
from collections.abc import Callable, Iterator
from operator import is_not
from typing import Any
from unittest import mock

# One pattern is registered for several dtypes and modes, and attention in dozens of forms.
VARIANTS = r"(_half|_bs1|_mask_fp32|_inference|_training|(?<=_pattern)_\d+)+$"
_AROUND_A_FUSION = r"^.*_register_|(_lowering)?\.<locals>\.fn$"


def pattern_name(entry: Any) -> str:
    """Name an entry of a pattern matcher after its replacement. Some have no name."""
    handler = getattr(getattr(entry, "handler", None), "__name__", None)
    if handler == "fn":  # several fusions have that name, each inside a function that registers it
        handler = re.sub(_AROUND_A_FUSION, "", entry.handler.__qualname__)
    own = handler or getattr(entry, "pattern_name", None)
    return f"pattern {re.sub(VARIANTS, '', own)}" if own else ""


def _functions_of_pattern(entry: Any) -> list[Any]:
    """List a pattern's condition, which most often lets too much through, and its replacement."""
    check = getattr(entry, "extra_check", None)
    inner = inspect.getclosurevars(check).nonlocals if inspect.isfunction(check) else {}
    return [inner.get("extra_check", check), getattr(entry, "handler", inner.get("search_fn"))]


def _parts(graph: Any) -> list[Any]:
    """List the objects that make up a graph. Any edit replaces or moves one of them."""
    return [part for node in graph.nodes for part in (node, node.target, node.args, node.kwargs)]


@contextlib.contextmanager
def intercepting(
    allows: Callable[[str], bool],
    changed: Callable[[str, Any], object] = lambda name, graph: None,
    operators: bool = True,
    made_of: Callable[..., object] = lambda name, *functions: None,
) -> Iterator[list[str]]:
    """Skip each step that `allows` refuses. An operator without its lowering runs as in eager.

    `changed` hears of each pattern and graph pass that changes the graph, and `made_of` of the
    functions of each step. Without `operators`, decompositions and lowerings are left alone.
    Yields the places that this release lacks.
    """

    @contextlib.contextmanager
    def noting_changes(name: str, graph: Any) -> Iterator[None]:
        before = _parts(graph)
        yield
        after = _parts(graph)
        if len(before) != len(after) or any(map(is_not, before, after)):
            changed(name, graph)

    def pattern(real: Any) -> Any:
        def apply(entry: Any, match: Any, graph: Any, node: Any) -> None:
            name = pattern_name(entry) or f"pattern at {node.target}"
            made_of(name, *_functions_of_pattern(entry))
            if allows(name):
                with noting_changes(name, graph):  # many a replacement declines
                    real(entry, match, graph, node)

        return apply

    def graph_pass(real: Any) -> Any:
        def apply(owner: Any, function: Any) -> Any:
            made_of(owner.passname, function)
            if not allows(owner.passname):
                return None
            with noting_changes(owner.passname, owner.gm.graph):
                return real(owner, function)

        return apply

    def decompositions(real: Any) -> Any:
        def guarded(operator: Any, function: Any) -> Any:
            def decompose(*args: Any, **kwargs: Any) -> Any:
                made_of(name := f"decomposition of {operator.overloadpacket}", function)
                return function(*args, **kwargs) if allows(name) else NotImplemented

            return decompose if hasattr(operator, "overloadpacket") else function

        table = {operator: guarded(operator, function) for operator, function in real().items()}
        return lambda: table

    def lowering(real: Any) -> Any:
        from torch._inductor.lowering import fallback_handler, fallbacks, lowerings

        def call_function(owner: Any, target: Any, args: Any, kwargs: Any) -> Any:
            packet = getattr(target, "overloadpacket", None)
            kind = "lowering" if target in lowerings else "decomposition"
            if packet is not None and target in lowerings:
                made_of(f"{kind} of {packet}", lowerings[target])
            if packet is None or target in fallbacks or allows(f"{kind} of {packet}"):
                return real(owner, target, args, kwargs)
            return fallback_handler(target, add_to_fallback_set=False)(*args, **kwargs)

        return call_function

    matcher, observer = "_inductor.pattern_matcher", "fx.passes.graph_transform_observer"
    places = [
        (matcher, "GraphPatternEntry", "apply", pattern),
        (matcher, "LoweringPatternEntry", "apply", pattern),
        (matcher, "ReplacementPatternEntry", "apply", pattern),
        (observer, "GraphTransformObserver", "apply_gm_pass", graph_pass),
        (observer, "GraphTransformObserver", "apply_graph_pass", graph_pass),
    ]
    if operators:
        places.append(("_inductor.compile_fx", "", "select_decomp_table", decompositions))
        places.append(("_inductor.graph", "GraphLowering", "call_function", lowering))
    missing = []
    with contextlib.ExitStack() as patches:
        for module, owner, name, wrap in places:
            try:
                found = importlib.import_module(f"torch.{module}")
                found = getattr(found, owner) if owner else found
                patches.enter_context(mock.patch.object(found, name, wrap(getattr(found, name))))
            except (ImportError, AttributeError):
                missing.append(f"{owner or module}.{name}")
        yield missing
