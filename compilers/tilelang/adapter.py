"""The adapter for TileLang."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tensorhunt.compilers.adapter import Adapter, MessageRule
from tensorhunt.compilers.tilelang.expressions import DTYPES, OPS, REDUCTIONS, require_support
from tensorhunt.compilers.tilelang.kernels import Kernel, Shown
from tensorhunt.compilers.tilelang.schedule import OPTIONS, SWITCHES, Schedule
from tensorhunt.compilers.trial import Program, Trial
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.onnx_io.arrays import to_npz
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.scope import Scope

_MOST_NODES = 4  # each kernel takes seconds
_MOST_PLOTTED = 1024  # elements of a fragment; each becomes a labelled cell

_PROGRAM = """\
import numpy as np
import tilelang
import tilelang.language as T
import torch
{prelude}
{kernels}

def compiled(kernel):
    return tilelang.compile(kernel, out_idx=[-1], {target}{configs})


def build():
{build}
    def run(inputs):
{run}
        return [result.cpu().numpy() for result in [{results}]]

    return run
"""
_TARGETS = {
    "cpu": 'target="c", target_host="c", execution_backend="cython"',
    "cuda": 'target="cuda"',
}
_NEEDS_GPU = """
if not torch.cuda.is_available():
    raise ImportError("torch finds no GPU")
"""
_LOWERING = """\
    cuda = tilelang.tvm.target.Target({{"kind": "cuda", "arch": "sm_80"}})
    with cuda, tilelang.tvm.transform.PassContext(opt_level=3, config={configs}):
        for kernel in [{kernels}]:
            tilelang.lower(kernel, target=cuda)
"""
# The C target declares the function that T.print calls, but does not define it.
_PRINTER_FLAGS = ', compile_flags=["-include", "printer.h"]'
_PRINTER = b"""\
#include <cstdio>
#include <tl_templates/cpp/common.h>

template <typename Value>
void* debug_print_buffer_value(const char* message, const char* name, int index, Value value) {
  std::printf("%s: %s[%d] = %.9g\\n", message, name, index, static_cast<double>(value));
  std::fflush(stdout);
  return nullptr;
}
"""


class TileLang(Adapter):
    """Writes a graph as tile kernels, under a schedule that the trial chooses."""

    module = "tilelang"
    requirement = "tilelang[vis]==0.1.16 torch==2.13.0"
    needs_own_environment = True  # its pins conflict with apache-tvm's
    timeout = 180
    options = OPTIONS
    varied, varied_chance = tuple(OPTIONS), 0.45
    schedules = 2
    settings = {"TILELANG_PRINT_ON_COMPILATION": "0"}
    declining = re.compile(f"Unresolved call|{Adapter.declining.pattern}", re.IGNORECASE)
    reads_onnx = False
    passes = (*SWITCHES, *OPTIONS)
    stages_of_errors = {"code generation": r"codegen|Compilation Failed"}
    pass_probe = f"{__package__}.backend.passes:probe"
    message_rules = (MessageRule("headline", 40, r"(?<=Compilation Failed)! \[[^\]]*\]"),)
    issue_template = Path(__file__).parent / "issue.md.jinja"
    tracker = "https://github.com/tile-ai/tilelang/issues"

    def program(self, trial: Trial, shown: Shown | None = None) -> Program:
        graph, device = trial.case.graph, trial.target.device
        require_support(graph)
        switches = tuple(s for s in SWITCHES if s in trial.disabled or not trial.optimized)
        options = {name: self.option(trial, name) for name in OPTIONS}
        schedule = Schedule(options, switches, on_gpu=device == "cuda")
        names, configs = _variables(graph), schedule.pass_configs
        texts, build, run = [], [], list(_loads(graph, names, device))
        stored = [node for node in graph.nodes if node.id in names]
        for node in stored:
            name, type_ = names[node.id], graph.types[node.id]
            if not type_.size:
                run.append(f"{name} = torch.empty({type_.shape}, dtype=torch.{type_.dtype})")
                continue
            kernel = Kernel(node, graph, names, schedule, shown)
            texts.append(kernel.definition(f"make_{name}"))
            build.append(f"    run_{name} = compiled(make_{name})\n")
            run.append(f"{name} = run_{name}({kernel.arguments}).reshape({type_.shape})")
        if schedule["lower_for_cuda"] and device == "cpu":
            for_gpu = replace(schedule, on_gpu=True)
            nodes = {f"make_{names[n.id]}_on_gpu": n for n in stored if graph.types[n.id].size}
            for title, node in nodes.items():
                texts.append(Kernel(node, graph, names, for_gpu).definition(title))
            build.insert(0, _LOWERING.format(configs=configs, kernels=", ".join(nodes)))
        prints_in_c = shown is not None and device == "cpu"
        source = _PROGRAM.format(
            prelude=_NEEDS_GPU if device == "cuda" else "",
            kernels="".join(f"\n{text}\n\n" for text in texts)[:-1],
            target=_TARGETS[device] + (_PRINTER_FLAGS if prints_in_c else ""),
            configs=f", pass_configs={configs}" if configs else "",
            build="".join(build),
            run="\n".join(f"        {line}" for line in run),
            results=", ".join(names[name] for name in graph.outputs),
        )
        constants = {names[name]: value for name, value in graph.constants.items()}
        files = {"constants.npz": to_npz(constants)} if constants else {}
        return Program(source, files | ({"printer.h": _PRINTER} if prints_in_c else {}))

    def printing(self, trial: Trial, output: str, index: Sequence[int]) -> Program:
        return self.program(trial, (output, index))

    def tracer(self, trial: Trial) -> Program[None]:
        program = self.program(trial)
        shapes = re.findall(r"alloc_fragment\(\(([\d, ]+)\)", program.source)
        sizes = [math.prod(map(int, re.findall(r"\d+", shape))) for shape in shapes]
        formats = "svg" if max(sizes, default=0) <= _MOST_PLOTTED else "txt"
        return self.probed(program, layouts=formats if sizes else "")

    def narrowed(self, scope: Scope) -> Scope:
        return replace(
            scope,
            nodes=(min(scope.nodes[0], 2), min(scope.nodes[1], _MOST_NODES)),
            dtypes=tuple(dtype for dtype in scope.dtypes if dtype in DTYPES),
            exclude_ops=scope.exclude_ops | (OPERATORS.keys() - set(OPS)),
        )

    def option(self, trial: Trial, name: str) -> Any:
        """Give a disabled option its plainest value."""
        is_plain = name in trial.disabled or (not trial.optimized and name != "lower_for_cuda")
        return OPTIONS[name][0] if is_plain else super().option(trial, name)

    def culprit(self, cures: Sequence[Sequence[str]]) -> Sequence[str]:
        """Blame every option whose reset cures the failure, since it needs them all together."""
        needed = {name for cure in cures if set(cure) <= set(OPTIONS) for name in cure}
        return sorted(needed | set(cures[0]))

    def cache_variables(self, folder: Path) -> Mapping[str, str]:
        """Turn the cache off, as no kernel is compiled twice. Files still land in TMPDIR."""
        return {
            "TMPDIR": str(folder),
            "TILELANG_CACHE_DIR": str(folder),
            "TILELANG_DISABLE_CACHE": "1",
        }


def _variables(graph: Graph) -> dict[str, str]:
    """Name the values that are stored in memory. The others are inlined into their one reader."""
    names = {name: f"x{number}" for number, name in enumerate(graph.inputs)}
    names |= {name: f"c{number}" for number, name in enumerate(graph.constants)}
    reads = [name for node in graph.nodes for name in node.inputs]
    fused: dict[str, int] = {}  # how many nodes each value's expression inlines
    for number, node in enumerate(graph.nodes):
        fused[node.id] = 1 + sum(fused[name] for name in node.inputs if name not in names)
        is_long = fused[node.id] >= _MOST_NODES
        is_needed = node.id in graph.outputs or reads.count(node.id) > 1 or is_long
        is_multiplied = any(reader.op == "MatMul" for reader in graph.consumers[node.id])
        if is_needed or is_multiplied or node.op in (*REDUCTIONS, "MatMul"):
            names[node.id] = f"t{number}"
    return names


def _loads(graph: Graph, names: Mapping[str, str], device: str) -> Iterator[str]:
    place = ', device="cuda"' if device == "cuda" else ""
    for name in graph.inputs:
        yield f"{names[name]} = torch.tensor(inputs[{name!r}]{place})"
    for name in graph.constants:
        yield f'{names[name]} = torch.tensor(np.load("constants.npz")["{names[name]}"]{place})'
