"""Note Inductor's IR after each pass. It has no one hook, so several functions are wrapped."""

from __future__ import annotations

import importlib
import inspect
import itertools
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import torch._inductor.config

from ....runner.tasks import Run, note
from ....runner.watching import note_functions
from ..switches import CUSTOM_PASSES
from .steps import intercepting


def probe(run: Run) -> None:
    numbers = itertools.count()

    def compile_fx(real: Any) -> Any:
        def watched(module: Any, *args: Any, **kwargs: Any) -> Any:
            for name in CUSTOM_PASSES:
                if custom := getattr(torch._inductor.config, name, None):
                    note("pass", name, f"your pass {described(custom)}")
            _note_graph("input", module.graph)
            return real(module, *args, **kwargs)

        return watched

    def apply_pass(real: Any) -> Any:
        def watched(observer: Any, *args: Any, **kwargs: Any) -> Any:
            _note_graph(
                "decomposition", observer.gm.graph
            )  # nothing else changes the graph between passes
            result = real(observer, *args, **kwargs)
            _note_graph(observer.passname, observer.gm.graph)
            return result

        return watched

    def lower(real: Any) -> Any:
        def watched(lowering: Any, *args: Any) -> Any:
            _note_graph("graph passes", lowering.module.graph)
            return real(lowering, *args)

        return watched

    def fuse(real: Any) -> Any:
        def watched(scheduler: Any, *args: Any) -> Any:
            note("ir", "lowering", loops(args[0] if args else scheduler.nodes))
            nodes = real(scheduler, *args)
            note("ir", "fusion", loops(nodes or scheduler.nodes))
            return nodes

        return watched

    def write(real: Any) -> Any:
        def watched(lowering: Any) -> Any:
            result = real(lowering)
            code = getattr(result[0], "value", result[0])
            note("source", f"output_code{next(numbers)}.py", code)
            return result

        return watched

    observer = "torch.fx.passes.graph_transform_observer", "GraphTransformObserver"
    with ExitStack() as patches:
        for module, owner, name, wrap in (
            ("torch._inductor.compile_fx", None, "compile_fx", compile_fx),
            (*observer, "apply_gm_pass", apply_pass),
            (*observer, "apply_graph_pass", apply_pass),
            ("torch._inductor.graph", "GraphLowering", "run", lower),
            ("torch._inductor.scheduler", "Scheduler", "fuse_nodes", fuse),
            ("torch._inductor.graph", "GraphLowering", "codegen", write),
        ):
            with suppress(ImportError, AttributeError):
                found = importlib.import_module(module)
                found = getattr(found, owner) if owner else found
                patches.enter_context(mock.patch.object(found, name, wrap(getattr(found, name))))
        run()


def probe_steps(run: Run) -> None:
    """Note also each step that could be disabled, and the graph after each one that changes it."""
    noted = set()

    def allows(name: str) -> bool:
        if name not in noted:
            noted.add(name)
            note("pass", name, "")
        return True

    with intercepting(allows, _note_graph, made_of=cache(note_functions)):
        probe(run)


def described(custom: Any) -> str:
    """Name a user's function or callable object, with its file and its line."""
    if isinstance(custom, str):
        return custom
    if isinstance(custom, (list, tuple)):
        return " or ".join(map(described, custom))
    custom = getattr(custom, "func", custom)  # of a partial
    named = custom if hasattr(custom, "__name__") else type(custom)
    with suppress(TypeError, OSError):
        file, line = Path(inspect.getfile(named)).name, inspect.getsourcelines(named)[1]
        return f"{named.__name__} ({file}, line {line})"
    return str(named.__name__)


def _note_graph(name: str, graph: Any) -> None:
    note("ir", name, graph.python_code("self").src.strip() + "\n")


def loops(nodes: Any) -> str:
    return "\n\n".join(node.debug_str() for node in nodes) + "\n"
