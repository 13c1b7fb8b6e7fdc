"""What a campaign's run in MLflow shows: figures to chart, and a summary page."""

from collections import Counter
from collections.abc import Sequence

from tensorhunt.campaign.driver.display import clock
from tensorhunt.campaign.driver.records import Progress
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.campaign.worker.stats import TargetStats
from tensorhunt.dashboards.report.charts import Moment, charts
from tensorhunt.dashboards.report.templating import render
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.wording import counted


def metrics(progress: Progress, bugs: int) -> dict[str, float]:
    """Return the few totals that are worth a chart."""
    return {"bugs": bugs, "programs": sum(stats.programs for stats in progress.stats.values())}


def focus_hits(progress: Progress, names: Sequence[str]) -> dict[str, int]:
    """Count the programs that have made each pass of the focus fire, or held each operator."""
    return {name: sum(stats.focus[name] for stats in progress.stats.values()) for name in names}


def missed_focus(progress: Progress, names: Sequence[str]) -> list[str]:
    missed = (name for name, hits in focus_hits(progress, names).items() if not hits)
    return [f"no program reached {name}, so the campaign says nothing about it" for name in missed]


def why_unjudged(stats: TargetStats) -> str:
    """Say what became of the programs of a target that has judged none."""
    said = []
    if refused := stats.verdicts["unsupported"]:
        such_as = "".join(f", as in: {r.example}" for r in stats.refusals.most_common()[:1])
        said.append(f"it refused {counted(refused, 'program')}{such_as}")
    if undecided := stats.verdicts["undecided"]:
        said.append(f"{counted(undecided, 'program')} gave no result that could be judged")
    return "; ".join(said)


def troubles(state: CampaignState, focus: Sequence[str]) -> list[str]:
    """Say what has gone wrong in the campaign itself."""
    idle = [label for label, stats in state.progress.stats.items() if not stats.tested]
    said = [f"{' and '.join(idle)} tested nothing"] if idle else []
    said += [why for label, why in state.progress.retired.items() if label not in idle]
    said += missed_focus(state.progress, focus)
    said += (
        [f"tensorhunt or a plug-in failed: {state.faults[0].strip().splitlines()[-1]}"]
        if state.faults
        else []
    )
    return [*said, state.problem] if state.problem else said


def has_had_graphs(stats: TargetStats) -> bool:
    """Whether a target has tested any ONNX graph. Of functions no ONNX operator is expected."""
    return len(stats.never_tried) < len(OPERATORS)


def summary_page(
    state: CampaignState, bugs: Sequence[str], history: Sequence[Moment], focus: Sequence[str]
) -> str:
    stats = {label: target for label, target in state.progress.stats.items() if target.programs}
    firsts = [state.bugs[key].finding.trial.case for key in bugs if key in state.bugs]
    made = sum((target.makers for target in stats.values()), Counter[str]())
    ruled = sum((target.rules for target in stats.values()), Counter[str]())
    hit = Counter(maker for key in bugs for maker in +state.hits.bugs[key].makers)
    first = Counter(case.maker for case in firsts)
    first_by_rule = Counter(rule for case in firsts for rule in case.rules)
    graphs = {label: target for label, target in stats.items() if has_had_graphs(target)}
    return render(
        "summary.html",
        name=state.config["name"],
        against=state.config.get("against"),
        headline=f"{counted(len(bugs), 'bug')} in {counted(made.total(), 'program')}, "
        f"after {clock(state.progress.elapsed)}",
        charts=charts(history),
        compilers={
            label: [
                t.version,
                t.programs,
                f"{t.programs / t.seconds:.3g}",
                t.tested - t.verdicts["ok"],
                t.programs - t.tested,
                t.seconds,
                f"{t.compiler_seconds / t.seconds:.0%}",
            ]
            for label, t in stats.items()
        },
        focus={name: [hits] for name, hits in focus_hits(state.progress, focus).items()},
        stats=stats,
        graphs=graphs,
        makers={maker: [count, hit[maker], first[maker]] for maker, count in made.most_common()},
        rules={
            rule: [ruled[rule], first_by_rule[rule]]
            for rule in sorted(ruled, key=lambda rule: (-first_by_rule[rule], -ruled[rule]))
        },
        operators={op: [t.operators[op] for t in graphs.values()] for op in sorted(OPERATORS)},
    )
