"""Inductor has no one hook for its passes, so those functions that a release has are wrapped."""

import importlib
import itertools
from contextlib import ExitStack, suppress
from unittest import mock


def probe(run, note):
    numbers = itertools.count()

    def graph(name, module):
        note("ir", name, module.graph.python_code("self").src.strip() + "\n")

    def compile_fx(real):
        def watched(module, *args, **kwargs):
            graph("input", module)
            return real(module, *args, **kwargs)

        return watched

    def apply_pass(real):
        def watched(observer, *args, **kwargs):
            graph("decomposition", observer.gm)  # nothing else changes the graph between passes
            result = real(observer, *args, **kwargs)
            graph(observer.passname, observer.gm)
            return result

        return watched

    def lower(real):
        def watched(lowering, *args):
            graph("graph passes", lowering.module)
            return real(lowering, *args)

        return watched

    def fuse(real):
        def watched(scheduler, *args):
            note("ir", "lowering", loops(args[0] if args else scheduler.nodes))
            nodes = real(scheduler, *args)
            note("ir", "fusion", loops(nodes or scheduler.nodes))
            return nodes

        return watched

    def write(real):
        def watched(lowering):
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


def loops(nodes):
    return "\n\n".join(node.debug_str() for node in nodes) + "\n"
