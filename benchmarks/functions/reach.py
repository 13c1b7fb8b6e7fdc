"""How much of torch.compile the generators reach. Kernels are not built, which changes no count.

`operators N` counts the lowerings and decompositions that N generated functions make Inductor use.
`passes N` names the passes that they make fire, and the others that could fire on a CPU.
`lines GENERATOR SECONDS` counts the lines that `torch` or `graphs` add to those of `x + 1`.
`gpu N` runs N functions on `inductor-triton`, and gives the share of the lines in functions that
they reach in each module for GPUs. With `--general` they are those that the C++ back end gets.
"""

import argparse
import dis
import inspect
import logging
import math
import os
import tempfile
import time
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from random import Random

import torch

from benchmarks.alarms import next_case
from tensorhunt.compilers.inductor.backend.aims import torch_compile_aims
from tensorhunt.compilers.inductor.backend.compiling import TorchCompileBackend
from tensorhunt.compilers.inductor.backend.coverage import LineCoverage
from tensorhunt.compilers.inductor.backend.kernels import SharedBuild
from tensorhunt.compilers.inductor.backend.listing import listing
from tensorhunt.compilers.inductor.backend.steps import intercepting
from tensorhunt.compilers.inductor.switches import CACHES_OFF
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.generators.building.builder import Rejected
from tensorhunt.generators.torch.catalogue.operators import is_composite
from tensorhunt.generators.torch.programs import program
from tensorhunt.graphs.scope import Scope
from tensorhunt.graphs.tensors import portable
from tensorhunt.runner.messages import load

GPU_MODULES = (
    *("codegen/simd", "codegen/simd_kernel_features", "codegen/triton", "codegen/multi_kernel"),
    *("codegen/triton_split_scan", "codegen/triton_combo_kernel", "codegen/block_analysis"),
    *("tiling_utils", "invert_expr_analysis", "choices", "scheduler", "runtime/triton_heuristics"),
    *("kernel/mm", "kernel/bmm", "kernel/conv", "kernel/flex/flex_attention"),
    "kernel/flex/flex_decoding",
)


def functions(seed, themes=()):
    """Yield, for each generated function, a call that compiles it as a campaign would."""
    compiler, target = adapter_for("inductor"), Target.named("inductor")
    aims = replace(torch_compile_aims(), preserves=compiler.preserves)
    for number in count(seed * 10**6):
        with suppress(Rejected):
            made = program(number, aims, [], dict.fromkeys(themes, 10**6))
            Path("function.py").write_text(made.source)
            stage = compiler.stage_of_part.get(made.part, "")
            trial = Trial(FunctionCase(made.source, "torch", origin="torch"), target)
            compilation = replace(compiler.compilation(trial), disabled=[*CACHES_OFF], stage=stage)
            yield TorchCompileBackend(compilation).run


def graphs(seed):
    adapter, target, rng = adapter_for("inductor"), Target.named("inductor"), Random(seed)
    scope = adapter.narrowed(Scope())
    while True:
        case, _ = next_case(rng, scope, "mild")

        def compile_it(case=case):
            written = adapter.program(Trial(case, target, adapter.choose(case, target, rng)))
            for name, content in written.files.items():
                Path(name).write_bytes(content)
            exec(written.source, names := {})
            names["build"]()({name: portable(x) for name, x in case.inputs.items()})

        yield compile_it


def without_kernels(compile_it):
    with SharedBuild().intercepting(collecting=True), suppress(Exception):
        compile_it()


def applies_on_cpu(name):
    """Whether a traced program can hold it: writes are made functional, and composites expanded."""
    packet = getattr(torch.ops.aten, name.removeprefix("aten."), None)
    return name.startswith("aten.") and any(
        torch._C._dispatch_has_kernel(overload.name())
        and not (overload._schema.is_mutable or is_composite(overload))
        and torch._C._dispatch_has_computed_kernel_for_dispatch_key(overload.name(), "CPU")
        for overload in (getattr(packet, overload) for overload in packet.overloads())
    )


def operators(arguments):
    overloads = (op for op in torch_compile_aims().operators if hasattr(op, "overloadpacket"))
    compiled = {str(op.overloadpacket) for op in overloads if not is_composite(op)}
    wanted, seen = set(filter(applies_on_cpu, compiled)), set()
    for number, compile_it in enumerate(islice(functions(arguments.seed), arguments.count), 1):
        with intercepting(lambda name: seen.add(name.rpartition(" of ")[2]) or True):
            without_kernels(compile_it)
        if number % 250 == 0 or number == arguments.count:
            share = (
                f"{len(wanted & seen)} of {len(wanted)} ({len(wanted & seen) / len(wanted):.1%})"
            )
            print(f"{number} programs: {share}", flush=True)
    print("not reached:", *sorted(name.removeprefix("aten.") for name in wanted - seen))


def passes(arguments):
    wanted, programs = set(listing().passes), Counter()
    for compile_it in islice(functions(arguments.seed, arguments.theme), arguments.count):
        fired = set()
        with intercepting(lambda _: True, lambda name, _, own=fired: own.add(name), False):
            without_kernels(compile_it)
        programs.update(fired & wanted)
    print("fired:", ", ".join(f"{name} ({number})" for name, number in programs.most_common()))
    print("not fired:", ", ".join(sorted(wanted - set(programs))))
    print(f"{len(programs)} of {len(wanted)} ({len(programs) / len(wanted):.1%})")


def lines(arguments):
    coverage = LineCoverage(patience=math.inf)
    with coverage.watching():
        without_kernels(lambda: torch.compile(lambda x: x + 1)(torch.ones(3)))
    empty, end = len(coverage.lines), time.process_time() + arguments.seconds
    makers = {"torch": functions, "graphs": graphs}
    for number, compile_it in enumerate(makers[arguments.generator](arguments.seed), 1):
        with coverage.watching():
            without_kernels(compile_it)
        if time.process_time() > end:
            print(f"{number} programs add {len(coverage.lines) - empty:,} lines to {empty:,}")
            return


def lines_by_function(code):
    """Yield each function inside some code, with its lines."""
    for inner in filter(inspect.iscode, code.co_consts):
        if inner.co_flags & inspect.CO_NEWLOCALS:
            numbers = {number for _, number in dis.findlinestarts(inner)}
            yield inner.co_qualname, numbers - {None, inner.co_firstlineno}
        yield from lines_by_function(inner)


def gpu(arguments):
    compiler, target = adapter_for("inductor-triton"), Target.named("inductor-triton")
    aims = torch_compile_aims() if arguments.general else load(compiler.aims)()
    aims, coverage = replace(aims, preserves=compiler.preserves), LineCoverage()
    seconds, programs = Counter(), Counter()
    for number in range(start := arguments.seed * 10**6, start + arguments.count):
        with suppress(Rejected):
            made = program(number, aims, [], {})
            Path("function.py").write_text(made.source)
            trial = Trial(FunctionCase(made.source, "torch", origin="torch"), target)
            compilation, before = compiler.compilation(trial), time.process_time()
            with coverage.watching(), suppress(Exception):
                load(compilation.backend)(compilation).run()
            seconds[made.theme] += time.process_time() - before
            programs[made.theme] += 1
    for theme, number in programs.most_common():
        print(f"{theme}: {number} programs, {seconds[theme] / number:.2f} s each while watched")
    totals = Counter()
    for file in (f"_inductor/{module}.py" for module in GPU_MODULES):
        code = compile((Path(torch.__file__).parent / file).read_text(), file, "exec")
        reached = {line for name, line in coverage.lines if name == file}
        wanted = set().union(*(numbers for _, numbers in lines_by_function(code)))
        totals.update(reached=len(wanted & reached), wanted=len(wanted))
        print(f"{file}: {len(wanted & reached):,} of {len(wanted):,}")
        for name, numbers in lines_by_function(code) if arguments.missed else ():
            if len(missed := numbers - reached) >= arguments.missed:
                print(f"    {name}: {len(missed)} of {len(numbers)} lines are not reached")
    print(f"{totals['reached']:,} of {totals['wanted']:,} lines")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    commands = parser.add_subparsers(required=True)
    by_operator, by_line = commands.add_parser("operators"), commands.add_parser("lines")
    by_operator.set_defaults(action=operators)
    by_operator.add_argument("count", type=int)
    by_line.set_defaults(action=lines)
    by_line.add_argument("generator", choices=["torch", "graphs"])
    by_line.add_argument("seconds", type=float)
    by_pass = commands.add_parser("passes")
    by_pass.set_defaults(action=passes)
    by_pass.add_argument("count", type=int)
    by_pass.add_argument("--theme", action="append", default=[], help="draw only these")
    for_gpu = commands.add_parser("gpu")
    for_gpu.set_defaults(action=gpu)
    for_gpu.add_argument("count", type=int)
    for_gpu.add_argument("--general", action="store_true")
    for_gpu.add_argument("--missed", type=int, help="list the functions that lack so many lines")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ |= {"TORCHINDUCTOR_CACHE_DIR": folder}
        arguments.action(arguments)


if __name__ == "__main__":
    main()
