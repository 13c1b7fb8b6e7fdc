"""How much of XLA the generators reach.

`primitives N` counts the primitives of `lax` and `lax.linalg` that N generated functions hold.
`passes GENERATOR SECONDS` counts the HLO passes that change a program of `jax` or of `graphs`.
"""

import argparse
import os
import tempfile
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from random import Random

import jax
from jax.extend.core import Primitive

from benchmarks.alarms import next_case
from tensorhunt.compilers.adapter import Unsupported
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.compilers.xla.backend.aims import jit_aims
from tensorhunt.functions.calling.conditions import Conditions
from tensorhunt.functions.calling.loading import loaded
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.jax.calling import Jax
from tensorhunt.generators.building.builder import Rejected
from tensorhunt.generators.jax.builder import primitives_in
from tensorhunt.generators.jax.programs import program
from tensorhunt.generators.jax.statements.sharding import DEVICES
from tensorhunt.graphs.scope import Scope

TARGET = Target.named("xla")


def functions(seed):
    aims = replace(jit_aims(), preserves=adapter_for("xla").preserves)
    for number in count(seed * 10**6):
        with suppress(Rejected):
            source = program(number, aims, [], {}).source
            yield Trial(FunctionCase(source, "jax", origin="jax"), TARGET)


def graphs(seed):
    adapter, rng = adapter_for("xla"), Random(seed)
    while True:
        case, _ = next_case(rng, adapter.narrowed(Scope()), "mild")
        yield Trial(case, TARGET, adapter.choose(case, TARGET, rng))


def primitives(arguments):
    exported = [*vars(jax.lax).values(), *vars(jax.lax.linalg).values()]
    public, seen = {p.name for p in exported if isinstance(p, Primitive)}, set()
    for trial in islice(functions(arguments.seed), arguments.count):
        Path("function.py").write_text(trial.case.source)
        with loaded(Jax(Conditions("jax"))) as file:
            seen.update(primitives_in(jax.make_jaxpr(file.f)(*file.calls()[0])))
    print(f"{len(public & seen)} of {len(public)} ({len(public & seen) / len(public):.1%})")
    print("not generated:", *sorted(public - seen))


def passes(arguments):
    executor, seen = Executor(), set()
    makers = {"jax": functions, "graphs": graphs}
    for number, trial in enumerate(makers[arguments.generator](arguments.seed), 1):
        with suppress(Unsupported):
            seen.update(step.name for step in executor.trace(trial).steps[1:])
        if time.process_time() + executor.sandbox(TARGET).cpu_seconds > arguments.seconds:
            print(f"{number} programs are changed by {len(seen)} passes:", *sorted(seen))
            break
    executor.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    commands = parser.add_subparsers(required=True)
    by_primitive, by_pass = commands.add_parser("primitives"), commands.add_parser("passes")
    by_primitive.set_defaults(action=primitives)
    by_primitive.add_argument("count", type=int)
    by_pass.set_defaults(action=passes)
    by_pass.add_argument("generator", choices=["jax", "graphs"])
    by_pass.add_argument("seconds", type=float)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    jax.config.update("jax_num_cpu_devices", DEVICES)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        arguments.action(arguments)


if __name__ == "__main__":
    main()
