"""The generator of PyTorch functions. Nothing is compiled here."""

import ast
import os
from contextlib import suppress
from functools import cache
from random import Random

import pytest
import torch

from tensorhunt.generators.building.builder import Rejected
from tensorhunt.generators.building.near_misses import near_miss
from tensorhunt.generators.building.outline import Generated, Outline
from tensorhunt.generators.torch import programs
from tensorhunt.generators.torch.builder import Builder
from tensorhunt.generators.torch.calls import later_call
from tensorhunt.generators.torch.catalogue import operators, options, patterns
from tensorhunt.generators.torch.statements import writes
from tensorhunt.generators.torch.tensors import Palette
from tensorhunt.generators.torch.themes import THEMES
from tensorhunt.triage.function.reference import reference
from testkit.functions import trial_of

pytestmark = pytest.mark.filterwarnings("ignore")  # PyTorch warns of many guesses

KINDS = list(dict.fromkeys(kind for theme in THEMES for kind in theme.kinds))


@cache
def generated():
    return programs.generate(range(150), [], {})


def builder(seed):
    torch.manual_seed(seed)
    rng = Random(seed)
    return Builder(rng, Palette((2, 3, 4), (torch.float32,), False, False), Outline("torch"))


def test_nearly_every_seed_gives_a_program_and_the_same_one_again():
    assert len({program.source for program in generated()}) > 140
    again = programs.generate(range(20), [], {})
    assert again == generated()[: len(again)]


def test_programs_are_valid_and_mostly_defined(executor):
    found = [reference(executor, trial_of(program.source)) for program in generated()[:40]]
    assert sum(bool(expected.notes.undefined) for expected in found) <= 8
    assert all(expected.entries for expected in found)


@pytest.mark.parametrize(
    "sign",
    ["GRAD = True", "'dynamic': True", "'options'", "def more_inputs", "nn.", "out=", ".unfold("],
)
def test_a_few_programs_show_each_ability(sign):
    assert any(sign in program.source for program in generated())


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_every_kind_of_statement_can_succeed(kind):
    b = builder(0)
    b.let(f"{b.new_tensor([3, 4], kind='ordinary')} + 1")
    b.numbers.append(b.argument("2", "n"))
    before = str(b.outline)
    b.attempt(lambda: kind(b), 30)
    assert str(b.outline) != before


def test_a_failed_attempt_leaves_no_trace_even_of_a_write():
    b = builder(0)
    x = b.tensor_argument("torch.ones(3)")

    def spoil():
        b.do(f"{x}.add_({b.new_tensor([3], kind='positive')})")
        b.outline.set_option("freezing", True)
        raise Rejected

    with pytest.raises(Rejected):
        b.attempt(spoil, 2)
    assert b.outline == Outline("torch", inputs={"x1": "torch.ones(3)"})
    assert [value.tensor.tolist() for value in b.values] == [[1, 1, 1]]


def test_no_write_goes_through_a_view_that_holds_an_element_twice():
    for seed in range(60):
        b = builder(seed)
        b.let(f"{b.tensor_argument('torch.ones(6)')}.unfold(0, 3, 1)")
        with suppress(Rejected):
            assert writes.writable(b).name != "t1"


def test_the_catalogues_come_from_the_installed_release():
    names = operators.families()
    assert {"avg_pool2d", "ldexp", "linalg_vector_norm", "addcmul_", "_foreach_add"} <= set(names)
    assert names["addmm"].weight > names["linalg_eig"].weight
    assert "inplace_buffers" in options.settings()
    assert not any("unsafe" in name or "debug" in name for name in options.settings())
    assert ("post_grad_fusion_options", "decompose_mm_pass") in options.optional_passes()
    assert len(patterns.pattern_trees()) > 10
    assert any("softmax" in pattern.source for pattern in patterns.pattern_functions())


def test_an_outline_is_read_back_from_its_text():
    for program in generated():
        outline = Outline.read("torch", program.source)
        outline.returned = ["None"]
        assert Outline.read("torch", str(outline)).statements == outline.statements
        f = next(s for s in ast.parse(program.source).body if getattr(s, "name", "") == "f")
        assert list(outline.inputs) == [parameter.arg for parameter in f.args.args]


def test_mutants_keep_much_of_their_parent():
    parent = Outline("torch", inputs={"x1": "torch.randn((3, 4))"}, returned=["t2"])
    parent.statements = ["t1 = x1.logcumsumexp(1)", "t2 = t1.kron(x1)"]
    made = programs.generate(range(80), [str(parent)], {})
    mutants = [p.source for p in made if p.theme == "mutant"]
    assert len(set(mutants)) > 4
    assert sum("kron" in source for source in mutants) > len(mutants) / 2


def test_a_near_miss_differs_in_one_detail():
    code = "y = (a / 3.0).softmax(dim=-1)"
    changed = {near_miss(code, Random(seed)) for seed in range(60)}
    assert {"y = (3.0 / a).softmax(dim=-1)", "y = (a / 3.0).log_softmax(dim=-1)"} <= changed
    assert "y = (a / 3.0).softmax(dim=+1)" in changed


def test_a_later_call_changes_a_size_in_every_argument():
    inputs = {"x1": "torch.randn((3, 5))", "x2": "torch.randint(0, 5, (5,))"}
    palette = Palette((5,), (torch.float32,), False, False)
    calls = [later_call(inputs, palette, Random(seed)) for seed in range(40)]
    assert {"x1": "torch.randn((3, 6))", "x2": "torch.randint(0, 5, (6,))"} in calls


def test_a_guess_that_kills_pytorch_loses_only_the_rest_of_its_batch(monkeypatch):
    real = programs.program
    monkeypatch.setattr(
        programs,
        "program",
        lambda seed, *rest: os.kill(os.getpid(), 9) if seed == 3 else real(seed, *rest),
    )
    assert len(programs.generate(range(6), [], {})) == 3


def test_a_guess_that_needs_gigabytes_is_rejected(monkeypatch):
    def greedy(seed, *_):
        b = builder(seed)
        size = b.attempt(lambda: b.evaluate(f"torch.empty({seed} * 2**29).numel()"), 1)
        return Generated(str(size), "", "")

    monkeypatch.setattr(programs, "program", greedy)
    assert [made.source for made in programs.generate([1, 0], [], {})] == ["0"]


def test_a_fault_of_the_generator_is_reported(monkeypatch):
    monkeypatch.setattr(programs, "program", lambda seed, *_: {}[seed])
    with pytest.raises(RuntimeError, match="KeyError: 7"):
        programs.generate([7], [], {})
