"""Intercepts Inductor's patterns, graph passes, decompositions and lowerings, each by its name."""

import contextlib
import importlib
import re
from unittest import mock

# One pattern is registered for several dtypes and modes, and attention in dozens of forms.
VARIANTS = r"(_half|_bs1|_mask_fp32|_inference|_training|(?<=_pattern)_\d+)+$"


@contextlib.contextmanager
def intercepting(allows, changed=lambda name, graph: None):
    """Skip each step that `allows` refuses. An operator without its lowering runs as in eager."""

    def pattern(real):
        def apply(entry, match, graph, node):
            handler = getattr(getattr(entry, "handler", None), "__name__", None)
            own = handler or getattr(entry, "pattern_name", None) or f"at {node.target}"
            name = "pattern " + re.sub(VARIANTS, "", own)
            if allows(name):
                real(entry, match, graph, node)
                changed(name, graph)

        return apply

    def graph_pass(real):
        return lambda owner, function: real(owner, function) if allows(owner.passname) else None

    def decompositions(real):
        def guarded(operator, function):
            def decompose(*args, **kwargs):
                is_allowed = allows(f"decomposition of {operator.overloadpacket}")
                return function(*args, **kwargs) if is_allowed else NotImplemented

            return decompose if hasattr(operator, "overloadpacket") else function

        table = {operator: guarded(operator, function) for operator, function in real().items()}
        return lambda: table

    def lowering(real):
        from torch._inductor.lowering import fallback_handler, fallbacks, lowerings

        def call_function(owner, target, args, kwargs):
            packet = getattr(target, "overloadpacket", None)
            kind = "lowering" if target in lowerings else "decomposition"
            if packet is None or target in fallbacks or allows(f"{kind} of {packet}"):
                return real(owner, target, args, kwargs)
            return fallback_handler(target, add_to_fallback_set=False)(*args, **kwargs)

        return call_function

    matcher, observer = "_inductor.pattern_matcher", "fx.passes.graph_transform_observer"
    with contextlib.ExitStack() as patches:
        for module, owner, name, wrap in (
            (matcher, "GraphPatternEntry", "apply", pattern),
            (matcher, "LoweringPatternEntry", "apply", pattern),
            (matcher, "ReplacementPatternEntry", "apply", pattern),
            (observer, "GraphTransformObserver", "apply_gm_pass", graph_pass),
            (observer, "GraphTransformObserver", "apply_graph_pass", graph_pass),
            ("_inductor.compile_fx", None, "select_decomp_table", decompositions),
            ("_inductor.graph", "GraphLowering", "call_function", lowering),
        ):
            with contextlib.suppress(ImportError, AttributeError):  # a release may lack it
                found = importlib.import_module(f"torch.{module}")
                found = getattr(found, owner) if owner else found
                patches.enter_context(mock.patch.object(found, name, wrap(getattr(found, name))))
        yield
