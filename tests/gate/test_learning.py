"""What a campaign keeps for the next, and campaigns that repeat."""

import json
from dataclasses import replace

import pytest

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.learning.lessons import LessonFolder, Lessons
from tensorhunt.campaign.learning.news import NewsFeed
from tensorhunt.campaign.worker.features import FeatureSupport
from tensorhunt.campaign.worker.tasks import FeatureNews, KeptCase
from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.trial import Target
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.operators import OPERATORS
from testkit.campaigns import drive
from testkit.examples import generated, known_case
from testkit.investigations import investigate

ORT = Target.named("onnxruntime")
QUICK = {"compilers": "onnxruntime", "rewrite": {"enabled": False}, "reduce": {"time": 1}}


def test_each_worker_gets_all_the_news_once_and_in_order():
    feed = NewsFeed()
    items = [FeatureNews(ORT.label, "1", f"feature {number}", True) for number in range(3)]
    feed.add(items[:2])
    early, position = feed.since(0)
    feed.add(items[2:])
    later, position = feed.since(position)
    assert (list(early), list(later), list(feed.since(position)[0])) == (items[:2], items[2:], [])
    assert list(feed.since(0)[0]) == items


def test_the_next_campaign_begins_with_the_cases_that_made_passes_fire(home):
    settings = QUICK | {"generators": {"motifs": 1}, "suppress": {"messages": "."}}
    first = drive(home, budget={"cases": 300}, **settings).progress.stats[ORT.label]
    second = drive(home, budget={"cases": 25}, seed=1, **settings).progress.stats[ORT.label]
    assert len(first.fired) > 8 and second.makers["corpus"]
    assert len(first.fired - second.fired) <= 2  # such as one that only a whole batch makes fire
    lessons = LessonFolder(home, ORT).load(first.version)
    assert lessons.unsupported and lessons.yields["motifs"].reward


def test_the_bugs_of_another_release_are_tried_first_and_only_once(home):
    bug, _ = investigate(known_case("ort_divmul_int"), ORT)
    bug = replace(bug, finding=replace(bug.finding, version="0.9"), doubt="", reproduced=(1, 1))
    write_bundle(bug, home / "campaigns/20200101-000000-0000/bugs" / bug.id)
    settings = QUICK | {"budget": {"cases": 1}, "generators": {"dense": 1}}
    state = drive(home, **settings)
    origin = "known bugs (from a user's model)"
    assert [found.finding.trial.case.origin for found in state.bugs.values()] == [origin]
    assert origin not in drive(home, **settings).progress.stats[ORT.label].makers


def test_lessons_stay_bounded_and_keep_the_only_case_of_a_pass(home, monkeypatch):
    monkeypatch.setattr("tensorhunt.campaign.learning.lessons._MOST_CASES", 5)
    lessons, folder = Lessons(), LessonFolder(home, ORT)
    for seed in range(20):
        lessons.keep(KeptCase(generated(seed), Choices(), (f"pass {(seed + 1) // 2}",)))
    assert len(lessons.cases) == 5
    assert len({kept.passes for kept in lessons.cases[:4]}) == 4
    lessons.unsupported.add("Neg uint8")
    for minor in range(8):
        folder.save(f"1.{minor}/x", lessons)
    assert len(list(home.glob("learned/*/*"))) == 5
    assert folder.load("1.7/x").unsupported == {"Neg uint8"}
    newer = folder.load("2.0")
    assert (len(newer.cases), newer.unsupported) == (5, set())


@pytest.mark.parametrize("damage", ["", "[1]", json.dumps({"cases": [{"case": {"model": "x"}}]})])
def test_damaged_lessons_are_learned_anew(home, damage):
    folder = LessonFolder(home, ORT)
    folder.save("1", Lessons(tried=["a"]))
    next(home.glob("learned/*/1.json")).write_text(damage)
    assert folder.load("1") == Lessons()


def test_lessons_that_cannot_be_saved_give_a_warning(home, caplog):
    home.mkdir(exist_ok=True)
    (home / "learned").touch()
    LessonFolder(home, ORT).save("1", Lessons())
    assert "cannot be saved" in caplog.text and "Not a directory" in caplog.text


def test_what_an_earlier_campaign_found_unsupported_is_still_tried_now_and_then(executor):
    support = FeatureSupport(executor, ORT)
    support.learn([FeatureNews(ORT.label, executor.version(ORT), "New int8", False, True)])
    assert support.unsupported(trusting=True) == {"New int8"}
    assert not support.unsupported(trusting=False) and support.allows(frozenset({"New int8"}))


def test_a_repeatable_campaign_runs_the_same_cases_on_any_number_of_workers(home):
    def outcome(workers, seed):
        state = drive(
            home,
            workers,
            seed=seed,
            repeatable=True,
            budget={"cases": 40},
            compilers={"name": "planted", "options": {"wrong": "Neg", "error": "Abs"}},
            generators={"dense": 1, "mutation": 1, "nnsmith": 1},
            graph={"exclude_ops": sorted(set(OPERATORS) - {"Neg", "Abs", "Add", "Mul", "Relu"})},
            rewrite={"enabled": False},
        )
        hits = {key: found.total for key, found in state.hits.bugs.items()}
        return (state.journal.folder / "cases.txt").read_text().splitlines(), hits

    cases, hits = outcome(1, 0)
    assert len(cases) >= 35 and len(hits) == 2
    assert outcome(2, 0) == (cases, hits)
    assert outcome(1, 1)[0] != cases


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        (["repeatable=true"], "set budget.cases"),
        (["repeatable=true", "budget.cases=9", "generators={nnsmith: 1}"], "does not repeat"),
        (["against=main"], "list two builds"),
        (["against=tvn", "compilers=tvm"], "did you mean tvm"),
        (["against=tvm", "compilers=[tvm, xla]"], "add another tvm"),
        (["focus.ops=pad", "graph.exclude_ops=Pad"], "keep one"),
    ],
)
def test_keys_that_do_not_fit_together_are_refused(overrides, said):
    with pytest.raises(UserError, match=said):
        load_config(None, overrides)
