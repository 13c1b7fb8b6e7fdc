"""Tell the generator of PyTorch functions about the operators, patterns and options of Inductor.

They are read from the installed release's private tables. Where a release keeps one otherwise, its
list is empty, and `doctor` says so.
"""

from __future__ import annotations

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, reduce
from pathlib import Path
from typing import Any

import torch._inductor.config

from ....functions.aims import (
    Aims,
    PatternCall,
    PatternFunction,
    PatternTree,
    Placeholder,
    Settings,
    Topic,
)

# The modules that compile for any device. An option counts only if a module in use reads it.
COMMON_READERS = (
    *("compile_fx", "decomposition", "lowering", "ir", "graph", "scheduler", "memory", "choices"),
    *("codegen/wrapper", "fx_passes/pre_grad", "fx_passes/joint_graph", "fx_passes/post_grad"),
)
# These serve debugging, tuning or other hardware, or change on purpose what a program means.
LEFT_OUT = re.compile(
    r"^_|debug|bench|profil|tun(e|ing)|TESTING|assert|cache|wrapper|log_|save_|comment|annotate|"
    r"hooks|triton|epilogue|prologue|combo|partition|comm|dedup|b2b|template|random|freezing|"
    r"predispatch|aot|disable_cpp|implicit_fallbacks|selective|unsafe|^cpp.threads$|int_mm|"
    r"use_decompose_tanh|keep_output_stride|user_visible|pad_outputs|deterministic|^use_|^dce$|"
    r"force_inline"
)
_SMALL_THRESHOLDS = (1, 2, 4)  # a threshold that is this low acts on small programs too
_MOST_CALLS = 8  # in a pattern; guessing fills no larger tree
_NO_TREES = ("ListOf", "RepeatedExpr", "MultiOutputPattern")  # the generator has idioms for these
# Unrolled reductions end at 8, and vectors and tiles have 8 to 64 elements. From 1,024 on, two
# threads share a loop and variances use Welford's method. Sums are cut into runs of 4,096 vectors.
_THRESHOLDS = (8, 16, 32, 64, 128, 512, 1024, 4096, 8192, 32768, 65536)
_OPTIONS: Mapping[Topic, Sequence[Mapping[str, Any]]] = {
    "tiling": (
        {"cpp.enable_tiling_heuristics": False},
        {"cpp.enable_loop_tail_vec": False},
        {"disable_padding_cpu": False, "padding_stride_threshold": 4},
    ),
    "reductions": (
        {"cpp.dynamic_threads": True},
        {"cpp.min_chunk_size": 1},
        {"cpp.use_two_step_variance_threshold": 1},
    ),
    "scatters": (
        {"cpp.fallback_scatter_reduce_sum": False},  # or PyTorch's kernel does the adding
        {"partitioned_scatter_enabled": True},
    ),
    # With one candidate nothing is timed, so the same kernel is chosen in every run.
    "sums of products": ({"max_autotune_gemm": True, "max_autotune_gemm_backends": "ATEN"},),
    "norms after layers": ({"efficient_conv_bn_eval_fx_passes": True},),
    "constant layers": ({"enable_linear_binary_folding": True, "cpp.enable_concat_linear": True},),
    "draws": ({"fallback_random": True},),
}


@cache
def inductor_aims() -> Aims:
    """Return the aims of any compiler that ends in Inductor. They put nothing in `COMPILE`."""
    from torch._inductor.decomposition import select_decomp_table
    from torch._inductor.lowering import fallbacks, lowerings

    lowered = [operator for operator in lowerings if operator not in fallbacks]
    return Aims(
        operators=frozenset([*lowered, *select_decomp_table()]),
        decomposed=frozenset(select_decomp_table()).difference(lowered),
        pattern_trees=_pattern_trees(with_optional=False),
        pattern_functions=_pattern_functions(),
        no_ops=_no_ops(),
        thresholds=_THRESHOLDS,
    )


@cache
def torch_compile_aims() -> Aims:
    """Add what only torch.compile offers: its keywords, optional passes and graph breaks."""
    return replace(
        inductor_aims(),
        pattern_trees=_pattern_trees(with_optional=True),
        graph_break="torch._dynamo.graph_break()",
        keywords=("dynamic", "options"),
        options=list(options_of([*COMMON_READERS, "codegen/cpp"], "cpp", LEFT_OUT)),
        symbolic_sizes={"dynamic": True},
        constant_weights={"options": {"freezing": True}},
        freezing="torch._inductor.config.freezing = True",  # Dynamo does not read the options
        settings=settings_among(_OPTIONS),
        optional_passes=_optional_passes(),
    )


def settings_among(
    options: Mapping[Topic, Sequence[Mapping[str, Any]]],
) -> dict[Topic, Sequence[Settings]]:
    """Keep those of each topic's alternatives whose options this release has."""
    known = set(torch._inductor.list_options())
    return {
        topic: [{"options": chosen} for chosen in alternatives if known.issuperset(chosen)]
        for topic, alternatives in options.items()
    }


def options_of(
    readers: Iterable[str], section: str, left_out: re.Pattern[str]
) -> Iterator[list[Settings]]:
    """Yield the other values of each switch and threshold that some of Inductor's modules read.

    Those at the top of its config count, and those in one section of it.
    """
    config = torch._inductor.config
    paths = (Path(config.__file__).parent / f"{name}.py" for name in readers)
    text = "".join(path.read_text("utf-8") for path in paths if path.exists())
    read = set(re.findall(rf"\bconfig\.((?:{section}\.)?\w+)", text))
    for name in sorted(read.intersection(torch._inductor.list_options())):
        default = reduce(getattr, name.split("."), config)
        if isinstance(default, int) and not left_out.search(name):
            values = [not default] if isinstance(default, bool) else _SMALL_THRESHOLDS
            yield [{"options": {name: value}} for value in values]


@cache
def _optional_passes() -> dict[str, Settings]:
    """List the passes that are off by default, with limits at which they act on small programs."""
    found: dict[str, Settings] = {}
    with suppress(Exception):
        from torch._inductor.fx_passes import group_batch_fusion, split_cat

        for stage in ("pre", "post"):
            names = [*getattr(split_cat, f"{stage.upper()}_GRAD_PATTERNS")]
            names += getattr(group_batch_fusion, f"{stage.upper()}_GRAD_FUSIONS")
            for name in (name for name in names if not re.match("group_|pad_|shape_", name)):
                limits = {"min_fuse_set_size": 2} if "batch" in name else {}
                limits |= {"threshold_to_cat": 2} if re.search("cat|stack", name) else {}
                found[name] = {"options": {f"{stage}_grad_fusion_options": {name: limits}}}
    return found


def _no_ops() -> list[Any]:
    with suppress(Exception):
        from torch._inductor.fx_passes.post_grad import noop_registry

        found = (op for op in noop_registry if str(op).startswith("aten."))
        real = (op for op in found if torch._C._dispatch_has_kernel(op.name()))  # not TorchScript's
        return sorted((op for op in real if not op._schema.is_mutable), key=str)
    return []


def _pattern_trees(*, with_optional: bool) -> dict[str, list[PatternTree]]:
    """List the small patterns, by the name of the function that replaces them."""
    groups: dict[str, list[PatternTree]] = {}
    with suppress(Exception):
        for optional_pass, table in _pattern_tables():
            settings = _optional_passes().get(optional_pass, {})
            for entry in (entry for entries in table.patterns.values() for entry in entries):
                is_wanted = hasattr(entry, "handler") and (with_optional or not optional_pass)
                if is_wanted and _is_small_tree(entry.pattern):
                    tree = PatternTree(_translated(entry.pattern), settings)
                    groups.setdefault(entry.handler.__name__, []).append(tree)
    return {name: groups[name] for name in sorted(groups)}


def _pattern_functions() -> list[PatternFunction]:
    found: dict[str, PatternFunction] = {}
    with suppress(Exception):
        from torch._inductor import pattern_matcher
        from torch._inductor.fx_passes import fuse_attention

        list(_pattern_tables())  # this fills the next table too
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


def _pattern_tables() -> Iterator[tuple[str, Any]]:
    """Yield each table of patterns, after the optional pass that applies it, if any."""
    from torch._inductor.fx_passes import joint_graph, post_grad, split_cat

    for module in (joint_graph, post_grad):
        module.lazy_init()
        yield from (("", table) for table in module.pass_patterns)
    yield from (("", table) for table in [getattr(joint_graph, "early_patterns", None)] if table)
    yield from split_cat.POST_GRAD_PATTERNS.items()


def _is_small_tree(pattern: Any) -> bool:
    nodes = list(_walk(pattern))
    calls = list(filter(_is_call, nodes))
    is_plain = all(type(node).__name__ not in _NO_TREES for node in nodes)
    is_aten = all(str(call.fns[0]).startswith(("aten.", "prims.convert")) for call in calls)
    return _is_call(pattern) and is_plain and is_aten and len(calls) <= _MOST_CALLS


def _walk(pattern: Any) -> Iterator[Any]:
    yield pattern
    parts = pattern if isinstance(pattern, (list, tuple)) else ()
    if _is_call(pattern):
        parts = [*getattr(pattern, "args", ()), *getattr(pattern, "kwargs", {}).values()]
    for part in parts:
        yield from _walk(part)


def _translated(pattern: Any) -> Any:
    """Turn a part of one of Inductor's patterns into an argument of a `PatternCall`."""
    if _is_call(pattern):
        keywords = {key: _translated(part) for key, part in getattr(pattern, "kwargs", {}).items()}
        return PatternCall(pattern.fns, _translated(getattr(pattern, "args", ())), keywords)
    if isinstance(pattern, (list, tuple)):
        return list(map(_translated, pattern))
    if type(pattern).__name__ == "KeywordArg":
        return Placeholder(pattern.name)
    return pattern if isinstance(pattern, (int, float, torch.dtype)) else None


def _is_call(pattern: Any) -> bool:
    return hasattr(pattern, "fns")
