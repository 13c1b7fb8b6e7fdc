"""The generator of JAX functions. XLA compiles nothing here."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from random import Random

import jax
import pytest

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Target
from tensorhunt.compilers.xla.backend.aims import jit_aims
from tensorhunt.functions.aims import Aims
from tensorhunt.functions.calling.conditions import EVERYTHING
from tensorhunt.functions.jax.interpreter import try_out
from tensorhunt.generators.building.builder import Rejected
from tensorhunt.generators.building.outline import Outline
from tensorhunt.generators.jax import programs
from tensorhunt.generators.jax.arrays import Palette
from tensorhunt.generators.jax.builder import Builder
from tensorhunt.generators.jax.statements import control, elementwise, indexing, sharding
from tensorhunt.generators.jax.themes import THEMES
from tensorhunt.generators.tasks import Generate
from tensorhunt.triage.function.reference import reference
from testkit.functions import trial_of

pytestmark = pytest.mark.filterwarnings("error")  # as in the generator

NEED_DEVICES = (sharding.constraint, sharding.shard_map)  # only the sandbox has several
KINDS = [k for k in dict.fromkeys(k for t in THEMES for k in t.kinds) if k not in NEED_DEVICES]


def aims():
    return replace(jit_aims(), preserves=EVERYTHING)


@cache
def generated(count=160):
    executor, target = Executor(), Target.named("xla")
    xla = adapter_for("xla")
    program = xla.for_hunting(Generate("jax", xla.aims, xla.preserves, list(range(count))))
    outcome = executor.sandbox(target).run(program, {})
    executor.close()
    return outcome.reply


def builder(seed):
    b = Builder(Random(seed), aims(), Palette((2, 3, 4), ("float32",)))
    b.inner_kinds = {elementwise.binary: 1}
    return b


def run(b, names):
    b.outline.returned = names
    exec(str(b.outline), variables := {})
    return jax.make_jaxpr(variables["f"])(*variables["inputs"]()), variables["inputs"]()


def test_nearly_every_seed_gives_a_program_and_the_same_one_in_another_process():
    assert len({program.source for program in generated()}) > 150
    made = programs.generate(aims(), range(12), [], {})
    assert all(program in generated() for program in made)


def test_the_reference_covers_the_programs_and_finds_most_of_them_defined(executor):
    found = [reference(executor, trial_of(program.source, "jax")) for program in generated()[:60]]
    assert [expected.notes.borrowed for expected in found if expected.notes.borrowed] == []
    assert all(expected.entries for expected in found)
    assert sum(bool(expected.notes.undefined) for expected in found) <= 12


@pytest.mark.parametrize(
    "sign",
    [
        "more_inputs",
        "jax_enable_x64",
        "with_sharding_constraint",
        "compiler_options",
        "donate_argnames",
        "vmap",
    ],
)
def test_a_few_programs_show_each_ability(sign):
    assert any(sign in program.source for program in generated())


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_every_kind_of_statement_can_succeed_and_has_the_values_that_the_file_gives(kind):
    b = builder(0)
    b.let(f"{b.new_array([3, 4], kind='positive')} + 1")
    b.attempt(lambda: kind(b), 30)
    last = b.values[-1]
    assert len(b.statements) > 1
    assert try_out(*run(b, [last.name]))[0].true == pytest.approx(last.elements, rel=1e-4, abs=1e-4)


def test_a_statement_with_an_undefined_result_is_rejected():
    b = builder(0)
    x = b.new_array([3], "int32", "whole")
    with pytest.raises(Rejected):
        b.let(f"lax.div({x}, {x} - {x})")
    assert not b.statements


def test_an_endless_loop_is_rejected():
    with pytest.raises(Rejected):
        builder(0).let("lax.while_loop(lambda i: i != 3, lambda i: i + 2, 0)")


def test_the_variables_of_an_inner_function_stay_inside_it():
    b = builder(0)
    x = b.new_array([2], kind="whole")
    with b.function(x) as g:
        b.let(f"{g.parameters[0]} * {b.new_array([2], kind='whole')}")
    assert (b.usable, b.statements, list(b.outline.inputs)) == (["x1"], [], ["x1", "x2"])


def test_loops_count_in_every_direction():
    builders = [builder(seed) for seed in range(80)]
    for b in builders:
        with suppress(Rejected):
            b.attempt(lambda b=b: control.while_loop(b), 1)
    text = "\n".join(statement for b in builders for statement in b.statements)
    assert {"+", "-", "*", "//"} <= set(re.findall(r"return \(p\d+ (\S+) \d", text))
    assert {"<", "<=", ">", ">=", "!="} <= set(re.findall(r"state\[0] (\S+) ", text))


def test_most_guesses_at_dimension_numbers_are_valid():
    valid = 0
    for seed in range(60):
        with suppress(Rejected):
            b = builder(seed)
            b.attempt(lambda b=b: b.one_of(indexing.gather, indexing.scatter)(b), 1)
            valid += 1
    assert valid > 45


def test_mutants_keep_much_of_their_parent():
    parent = Outline("jax", inputs={"x1": "jax.device_put(np.ones((3, 4), 'float32'))"})
    parent.statements, parent.returned = ["t1 = jnp.kron(x1, x1)", "t2 = t1[1:3]"], ["t2"]
    made = programs.generate(aims(), range(60), [str(parent)], {})
    mutants = [p.source for p in made if p.theme == "mutant"]
    assert len(set(mutants)) > 2
    assert all("kron" in source for source in mutants)


def test_a_compiler_that_says_nothing_gets_no_derivatives_and_no_settings():
    unwanted = re.compile(r"COMPILE|grad|jvp|jac|hessian")
    parents = [program.source for program in generated() if unwanted.search(program.source)]
    made = programs.generate(Aims(), range(25), parents, {"transforms": 10})
    assert {"mutant", "transforms"} <= {program.theme for program in made}
    assert not any(unwanted.search(program.source) for program in made)


def test_later_calls_have_other_values_of_the_same_types():
    sources = [program.source for program in generated() if "mesh" not in program.source]
    source = next(s for s in sources if "more_inputs" in s and "x64" not in s and "rng" in s)
    exec(source, variables := {})
    calls = [variables["inputs"](), *variables["more_inputs"]()]
    assert len({str(list(map(jax.typeof, call))) for call in calls}) == 1
    assert len({b"".join(x.tobytes() for x in call) for call in calls}) == len(calls)


def test_a_closed_function_captures_no_array():
    b = builder(0)
    with b.function(b.new_array([4], kind="whole"), is_closed=True) as g:
        b.inner_kinds = {elementwise.binary: 1, indexing.dynamic_update: 1}
        b.add_inner_statements(8)
    assert len(g.statements) >= 8
    assert not re.search(r"\bx\d", " ".join(g.statements))


def test_a_compiler_without_lapack_gets_no_decompositions():
    favoured = {"linear algebra": 1e6}
    assert "linalg" in programs.generate(aims(), range(3), [], favoured)[0].source
    made = programs.generate(Aims(EVERYTHING), range(3), [], favoured)
    assert "linear algebra" not in {program.theme for program in made}


def test_a_statement_with_more_names_than_results_is_rejected():
    with pytest.raises(Rejected):
        builder(0).compute("jnp.ones(2)", names=["t1", "t2"])
