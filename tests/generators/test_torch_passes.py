"""The programs that aim at Inductor's graph passes, and the feedback from those passes."""

from dataclasses import replace
from functools import cache
from random import Random

import pytest
import torch

from tensorhunt.compilers.inductor.backend.aims import torch_compile_aims
from tensorhunt.compilers.inductor.backend.coverage import BranchCoverage
from tensorhunt.compilers.inductor.backend.listing import CANNOT_FIRE, listing
from tensorhunt.compilers.inductor.backend.steps import intercepting
from tensorhunt.functions.calling.conditions import EVERYTHING
from tensorhunt.generators.building.outline import Outline
from tensorhunt.generators.torch import programs
from tensorhunt.generators.torch.builder import Builder
from tensorhunt.generators.torch.passes.themes import PASS_THEMES
from tensorhunt.generators.torch.statements.misses import nearly
from tensorhunt.generators.torch.tensors import Palette

pytestmark = pytest.mark.filterwarnings("ignore")  # PyTorch warns of many guesses

KINDS = list(dict.fromkeys(kind for theme in PASS_THEMES for kind in theme.kinds))


@cache
def aims():
    return replace(torch_compile_aims(), preserves=EVERYTHING)


def builder(seed):
    torch.manual_seed(seed)
    palette = Palette((2, 3, 4), (torch.float32,), False, False)
    return Builder(Random(seed), aims(), palette, Outline("torch"))


def compile_products(shape):
    """Compile what meets the pattern for a product and a bias, and needs no kernel of its own."""
    torch._dynamo.reset()
    with torch._inductor.config.patch(force_disable_caches=True):
        f = torch.compile(lambda x, y: (x @ x + x, torch.bmm(y, y)))
        f(torch.ones(shape, shape), torch.ones(1, 20, 20))


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_every_idiom_can_succeed(kind):
    b = builder(0)
    b.attempt(lambda: kind(b), 30)
    assert b.statements


def test_theme_names_are_unique():
    assert len({theme.name for theme in programs.CPU_THEMES}) == len(programs.CPU_THEMES)


def test_a_step_is_often_exact_and_else_has_a_keyword_another_operand_or_a_write_beside_it():
    def step(seed):
        b = builder(seed)
        nearly(b, " + ".join(b.new_tensor([2, 2], kind="ordinary").name for _ in range(2)))
        return "; ".join(b.statements)

    steps = list(map(step, range(150)))
    assert 75 < steps.count("t1 = x1 + x2") < 130
    assert all(any(sign in text for text in steps) for sign in ("alpha=", ".to(", ".mul_("))


def test_a_frozen_program_tells_dynamo_too_and_leaves_the_setting_as_it_was():
    made = programs.program(0, aims(), [], {"frozen layers": 10**6})
    assert "torch._inductor.config.freezing = True" in made.source
    assert not torch._inductor.config.freezing


def test_passes_that_cannot_fire_can_be_named_but_are_not_missed():
    listed = listing()
    assert set(CANNOT_FIRE) <= set(listed.other_passes) - set(listed.passes)
    assert "pattern bmm_to_mm" in listing(has_gpu=True).passes


def test_a_pattern_that_declines_has_not_fired():
    reached, fired = [], []
    with intercepting(
        lambda name: reached.append(name) or True, lambda name, _: fired.append(name)
    ):
        compile_products(20)
    assert "pattern bmm_to_mm" in set(reached) - set(fired)
    assert "pattern addmm" in fired


def test_a_branch_of_a_pass_is_news_only_once():
    coverage = BranchCoverage()
    with coverage.watching() as first:
        compile_products(20)
    with coverage.watching() as second:
        compile_products(24)
    assert any("post_grad.py" in step for step in first)
    assert not second
