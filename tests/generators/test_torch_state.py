"""Programs about state that changes between calls, and about Python's semantics."""

import ast
import re
from dataclasses import replace
from functools import cache
from itertools import pairwise
from random import Random

import pytest
import torch
from torch._dynamo.utils import counters

from tensorhunt.compilers.inductor.backend.settings import empty_the_caches
from tensorhunt.functions.aims import Aims
from tensorhunt.functions.calling.conditions import EVERYTHING
from tensorhunt.functions.torch.settings import undoing_settings
from tensorhunt.generators.building.outline import Outline
from tensorhunt.generators.torch import programs
from tensorhunt.generators.torch.builder import Builder
from tensorhunt.generators.torch.finishing import runs
from tensorhunt.generators.torch.state.changes import finished_with_changes
from tensorhunt.generators.torch.state.expressions import EXPRESSIONS
from tensorhunt.generators.torch.state.grammar import Writer
from tensorhunt.generators.torch.state.places import PLACE_GRAMMAR, PLACES
from tensorhunt.generators.torch.state.themes import STATE_THEMES
from tensorhunt.generators.torch.state.values import FAMILIES
from tensorhunt.generators.torch.statements import objects
from tensorhunt.generators.torch.tensors import Palette

pytestmark = pytest.mark.filterwarnings("ignore")  # PyTorch warns of many guesses

AIMS = Aims(EVERYTHING, graph_break="torch._dynamo.graph_break()")
KINDS = list(dict.fromkeys(kind for theme in STATE_THEMES for kind in theme.kinds))


def builder(seed=0):
    torch.manual_seed(seed)
    palette = Palette((2, 3), (torch.float32,), False, False)
    return Builder(Random(seed), AIMS, palette, Outline("torch"))


@cache
def sources(theme):
    return [made.source for made in programs.generate(AIMS, range(12), [], {theme: 1e9})]


def results(source, compile_=lambda f: f):
    """Make the calls of a function file, and list what they return."""
    exec(source, names := {})
    f, found = compile_(names["f"]), []
    for number, arguments in enumerate([names["inputs"](), *names["more_inputs"]()]):
        with names["around_call"](number):
            found.append(f(*arguments))
    return found


def succeeds(b, propose):
    try:
        b.attempt(propose, 60)
    except Exception:
        return False
    return True


@pytest.mark.parametrize("theme", [theme.name for theme in STATE_THEMES])
def test_most_seeds_give_a_program_of_each_theme(theme):
    assert len(set(sources(theme))) >= 10


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_every_kind_of_statement_can_succeed(kind):
    b = builder()
    b.let(f"{b.new_tensor([3, 3], kind='whole')} + 1")
    b.do("d1 = [1, 2]")
    before = str(b.outline)
    assert succeeds(b, lambda: kind(b))
    assert str(b.outline) != before


def test_every_template_of_an_expression_has_a_value():
    b = builder()
    words = (word for word in EXPRESSIONS if word != "mutation")
    templates = [template for word in words for template in EXPRESSIONS[word]]

    def evaluates(template):
        return succeeds(b, lambda: b.evaluate(Writer(b, EXPRESSIONS).write(template, 1)))

    assert [template for template in templates if not evaluates(template)] == []


@pytest.mark.parametrize("place", range(len(PLACES)))
def test_every_read_of_a_place_gives_its_value_and_some_write_replaces_it(place):
    definition, labels = PLACES[place]
    for read in labels["read"]:
        seen = set()
        for write in labels["write"]:
            writer = Writer(b := builder(), PLACE_GRAMMAR)
            b.define(writer.write(definition, V=2))
            assert b.evaluate(writer.write(read)) == 2
            b.do(writer.write(write, V=3))
            seen.add(b.evaluate(writer.write(read)))
        assert 3 in seen, read


def test_every_use_of_a_family_takes_one_of_its_values():
    b = builder()
    writer = Writer(b, {}, X=b.new_tensor([3], kind="whole"))
    for family in FAMILIES:
        values = [writer.write(value) for value in family["value"]]
        for use in family["use"]:
            assert succeeds(b, lambda: b.evaluate(writer.write(use, V=b.rng.choice(values)))), use  # noqa: B023


def test_around_call_rebinds_variables_and_enters_contexts():
    outline = Outline("torch", ["s1 = 2"], {}, ["r1 = s1, torch.is_grad_enabled()"], ["r1"])
    outline.later_calls, outline.changes = [{}, {}, {}], ["s1 = 3", "return torch.no_grad()", ""]
    assert results(str(outline)) == [(2, True), (3, True), (3, False), (3, True)]


def test_trying_a_program_leaves_no_global_setting_behind():
    outline = Outline("torch", statements=["t1 = torch.ones(1)"], returned=["t1"], later_calls=[{}])
    assert runs(replace(outline, changes=["torch.set_default_dtype(torch.float64)"]), AIMS)
    assert torch.get_default_dtype() == torch.float32
    assert not runs(replace(outline, changes=["del torch.absent"]), AIMS)


def test_a_later_call_changes_the_state_or_the_arguments_but_not_both():
    changed = 0
    for source in [*sources("guards"), *sources("module state")]:
        functions = {getattr(node, "name", ""): node for node in ast.parse(source).body}
        bindings = [*functions["inputs"].body[:-1], *functions["more_inputs"].body[:-1]]
        codes = [re.sub(r"_\d\b", "", ast.unparse(binding)) for binding in bindings]
        count = len(functions["inputs"].body) - 1 or 1
        calls = [codes[start : start + count] for start in range(0, len(codes), count)]
        for number, (old, new) in enumerate(pairwise(calls), 1):
            if f"if number == {number}:" in source:
                changed += 1
                assert old == new
    assert changed > 30


def test_a_mutant_keeps_the_imports_of_its_parent():
    parent = Outline("torch", ["import operator"], {"x1": "torch.ones(3)"})
    parent.statements, parent.returned = ["t1 = operator.neg(x1)"], ["t1"]
    made = programs.generate(AIMS, range(12), [str(parent)], {"guards": 1e9})
    mutants = [program.source for program in made if program.theme == "mutant"]
    assert mutants and all("operator.neg" in source for source in mutants)


def test_a_change_to_a_container_comes_with_tensor_work():
    for seed in range(10):
        b = builder(seed)
        assert succeeds(b, lambda b=b: objects.container_change(b))
        assert any(statement.startswith("t") for statement in b.statements)


def test_a_program_that_forgets_its_code_loads_it_from_the_cache():
    b = builder()
    b.let(f"{b.tensor_argument('torch.ones(2, 3)')}.t()")  # this needs no kernel
    outline = finished_with_changes(b, 1, of_arguments=0, forgets=True)
    outline.later_calls = [outline.inputs]
    with undoing_settings():
        empty_the_caches()
        counters.clear()
        results(str(outline), torch.compile)
    assert counters["aot_autograd"]["autograd_cache_hit"] == 1
