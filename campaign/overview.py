"""What a campaign's run in MLflow shows: figures to chart, and a summary page."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from campaign.ledger import Entry, Progress
from campaign.progress import clock
from dashboards.tables import counted
from dashboards.templating import render
from graphs.operators import OPERATORS


def metrics(progress: Progress, bugs: Sequence[Entry]) -> dict[str, float]:
    """Totals so far. MLflow puts the charts that share a start into one section."""
    found: dict[str, float] = defaultdict(float, bugs=len(bugs), programs=0)
    found["seconds/reducing"] = progress.reducing
    for label, tally in progress.tallies.items():
        found["programs"] += tally.programs
        found[f"programs of/{label}"] = tally.programs
        found[f"seconds/in {label}"] = tally.compiler_seconds
        found["seconds/making and judging"] += tally.seconds - tally.compiler_seconds
        for verdict, count in tally.verdicts.items():
            found[f"verdicts/{verdict}"] += count
    return dict(found)


def rates(
    before: Mapping[str, float], after: Mapping[str, float], seconds: float
) -> dict[str, float]:
    return {
        key.replace("programs of", "programs per second"): (count - before.get(key, 0)) / seconds
        for key, count in after.items()
        if key.startswith("programs of/") and seconds > 0
    }


def summary_page(name: str, progress: Progress, bugs: Sequence[Entry]) -> str:
    tallies = {label: tally for label, tally in progress.tallies.items() if tally.programs}
    firsts = [entry.bug.finding.trial.case for entry in bugs if entry.bug]
    made = sum((tally.makers for tally in tallies.values()), Counter[str]())
    ruled = sum((tally.rules for tally in tallies.values()), Counter[str]())
    hit = Counter(maker for entry in bugs for maker in +entry.makers)
    first, first_by_rule = (
        Counter(c.maker for c in firsts),
        Counter(r for c in firsts for r in c.rules),
    )
    return render(
        "summary.html",
        name=name,
        headline=f"{counted(len(bugs), 'bug')} in {counted(made.total(), 'program')}, "
        f"after {clock(progress.elapsed)}",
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
            for label, t in tallies.items()
        },
        makers={maker: [count, hit[maker], first[maker]] for maker, count in made.most_common()},
        rules={
            rule: [ruled[rule], first_by_rule[rule]]
            for rule in sorted(ruled, key=lambda rule: (-first_by_rule[rule], -ruled[rule]))
        },
        operators={op: [t.operators[op] for t in tallies.values()] for op in sorted(OPERATORS)},
    )
