"""Generated programs that use PyTorch's extension points, and how they are judged."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from random import Random

import pytest
import torch

from tensorhunt.campaign.worker.source import FunctionSource
from tensorhunt.compilers.trial import Target
from tensorhunt.functions.aims import Aims
from tensorhunt.functions.calling.conditions import EVERYTHING
from tensorhunt.functions.tasks import FindBrokenPromises
from tensorhunt.generators.building.builder import Rejected
from tensorhunt.generators.building.outline import Outline
from tensorhunt.generators.torch import programs
from tensorhunt.generators.torch.builder import Builder
from tensorhunt.generators.torch.extensions.themes import EXTENSION_THEMES
from tensorhunt.generators.torch.tensors import Palette
from tensorhunt.graphs.scope import Scope
from tensorhunt.triage.function.oracle import FunctionOracle
from tensorhunt.triage.function.reference import reference, study
from testkit.functions import source_of, trial_of

pytestmark = pytest.mark.filterwarnings("ignore")  # PyTorch warns of many guesses

AIMS = Aims(EVERYTHING, graph_break="torch._dynamo.graph_break()")
KINDS = [kind for theme in EXTENSION_THEMES for kind in (*theme.kinds, theme.opening) if kind]
OWN_KINDS = [kind for kind in dict.fromkeys(KINDS) if "extensions" in kind.__module__]


@cache
def sources(theme, count):
    found = []
    for seed in range(count):
        with suppress(Rejected):
            found.append(programs.program(seed, AIMS, [], {theme: 1e9}).source)
    assert found
    return found


def generated_trial(source, **choices):
    trial = trial_of(source, **choices)
    return replace(trial, case=replace(trial.case, origin="torch"))


@pytest.mark.parametrize("kind", OWN_KINDS, ids=lambda kind: kind.__name__)
def test_every_kind_of_statement_can_succeed(kind):
    torch.manual_seed(0)
    outline = Outline("torch", grad=kind.__name__ in ("checkpoint", "gradient_hook"))
    b = Builder(Random(0), AIMS, Palette((2, 3, 4), (torch.float32,), False, False), outline)
    b.let(f"{b.new_tensor([3, 4], kind='ordinary')} + 1")
    before = str(outline)
    with EXTENSION_THEMES[0].surroundings():
        b.attempt(lambda: kind(b), 30)
    assert str(outline) != before


def test_settings_of_a_program_do_not_outlast_its_generation():
    assert any("capture_scalar_outputs" in source for source in sources("data-dependent shapes", 4))
    assert not torch._dynamo.config.capture_scalar_outputs


@pytest.mark.parametrize(
    "theme",
    ["custom gradients", "wrapper subclasses", "overriding subclasses", "optimizers"],
)
def test_the_reference_follows_the_programs(executor, theme):
    found = [reference(executor, generated_trial(source)) for source in sources(theme, 4)]
    assert sum(bool(expected.notes.undefined) for expected in found) <= 1


def test_custom_operators_keep_their_promises_each_time_they_are_loaded(executor):
    made = sources("custom operators", 8)
    assert all(any(word in source for source in made) for word in ("custom_op", "library.define"))
    for trial in map(generated_trial, made):
        assert reference(executor, trial).entries
        assert not study(executor, trial, FindBrokenPromises)


def test_an_exporter_gets_no_extension_point_even_from_a_parent():
    parents = [*sources("custom operators", 8), *sources("wrapper subclasses", 4)]
    made = programs.generate(Aims(("writes",)), range(25), parents, {"custom operators": 1e9})
    assert made and not any("library" in p.source or "class " in p.source for p in made)


def test_only_the_later_call_of_an_invalid_program_raises(executor):
    for source in sources("invalid arguments", 4):
        entries = reference(executor, generated_trial(source)).entries
        endings = [entry["text"] for entry in entries.values() if entry["role"] == "exception"]
        assert endings == ["returns", "raises"]


@pytest.mark.parametrize(("result", "kind"), [("y", "wrong"), ("x + 1", "ok")])
def test_a_generated_program_may_lose_only_an_exception_of_dead_code(executor, result, kind):
    body = f"y = x.sum() if torch.compiler.is_compiling() else x[x.long()].sum()\nreturn {result}"
    later = "def more_inputs():\n    return [(torch.full((3,), 7.0),)]"
    source = source_of(body, "torch.ones(3)", rest=later + "\nCOMPILE = {'backend': 'eager'}")
    assert FunctionOracle().judge(executor, generated_trial(source)).kind == kind


def test_the_reference_sees_the_rounding_and_the_writes_inside_a_branch(executor):
    body = """
        with torch.no_grad():
            return torch.cond(x[0] > 0, lambda a: a.div_(3) * 3 >= 1, lambda a: a > 5, (x,))
    """
    entries = reference(executor, trial_of(source_of(body, "torch.tensor([1.0, 6.0])"))).entries
    assert entries["result"]["free"].tolist() == [True, False]
    assert 1.999 < entries["argument x"]["lo"][1] < 2 < entries["argument x"]["hi"][1] < 2.001


def test_a_branch_reads_the_globals_of_its_own_file(executor):
    body = "return torch.cond(x[0] > 0, lambda a: a * SCALE, lambda a: -a, (x,))"
    for scale in (2, 3):
        source = source_of(body, "torch.ones(1)", rest=f"SCALE = {scale}")
        assert reference(executor, trial_of(source)).entries["result"]["lo"].tolist() == [scale]


def test_a_random_program_mostly_shares_its_draws_with_the_reference(executor):
    scope, target = Scope(favoured={"random numbers": 1e9}), Target.named("inductor")
    source = FunctionSource("torch", Random(0), scope, False, False, executor, target)
    shared = [made for made in source.fresh(6) if made.choices.draws]
    assert len(shared) > 2
    trial = generated_trial(shared[0].case.source, draws=shared[0].choices.draws)
    assert not reference(executor, trial).notes.undefined
