"""Try what tensorhunt uses of XLA beyond its stable interface."""

from __future__ import annotations

from typing import Any

from ..switches import HLO_PASSES, disabling, settings_on
from .flags import known_flags
from .listing import listing


def switches(device: str) -> Any:
    names = [*settings_on(device), "YNNPACK fusions", "algsimp"]
    flags = disabling(names) | {"xla_cpu_prefer_vector_width": 128}
    unknown = sorted(flags.keys() - known_flags(flags).keys())
    return unknown and f"XLA has no flag {', '.join(unknown)}"


def pass_names(device: str) -> Any:
    """Look for the passes that we name. On a GPU they depend on the card, so any will do."""
    listed = listing().passes
    if device != "cpu":
        return not listed and "XLA lists no passes"
    missing = [name for name in HLO_PASSES if name not in listed]
    return missing and f"XLA does not list {', '.join(missing)}"


HOOKS = {
    switches: "Some optimizations cannot be turned off or varied, so no bug is blamed on them",
    pass_names: "Some passes cannot be disabled or focused on by name",
}
