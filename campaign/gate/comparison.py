"""Sort a campaign's bugs by what they say of each build, beside the one that `against` names."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tensorhunt.campaign.config.schema import Config
from tensorhunt.dashboards.table.rows import Row, ordered


@dataclass(frozen=True)
class Comparison:
    """One build's bugs, by whether the build that it is held against has them too."""

    label: str
    against: str
    broken: list[Row] = field(default_factory=list)
    fixed: list[Row] = field(default_factory=list)
    common: list[Row] = field(default_factory=list)
    unclear: list[Row] = field(default_factory=list)

    @property
    def lists(self) -> dict[str, list[Row]]:
        return {name: getattr(self, name) for name in ("broken", "fixed", "common", "unclear")}

    @property
    def headings(self) -> dict[str, str]:
        label, against = self.label, self.against
        all_pass = all(row.builds.get(against) is False for row in self.broken)
        passing = "passing" if all_pass else "passing or without a result"
        return {
            "broken": f"Broken in {label}, and {passing} on {against}",
            "fixed": f"Fixed in {label}, and failing on {against}",
            "common": f"Common to {label} and {against}",
            "unclear": f"Not compared, since {label} gives no result to judge",
        }


def compare(config: Config, rows: Iterable[Row]) -> list[Comparison]:
    """Compare each other build. Suspects, and the bugs of the baseline, are in no list."""
    bugs = [row for row in ordered(rows)[0] if row.builds]
    comparisons = [Comparison(build.label, str(config.against)) for build in config.builds[1:]]
    for found in comparisons:
        lists = {
            (True, False): found.broken,
            (True, None): found.broken,
            (False, True): found.fixed,
            (True, True): found.common,
        }
        for row in bugs:
            fails = row.builds.get(found.label), row.builds.get(found.against)
            if any(fails):
                next((v for key, v in lists.items() if key == fails), found.unclear).append(row)
    return comparisons
