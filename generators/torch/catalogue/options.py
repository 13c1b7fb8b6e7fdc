"""Read Inductor's options and optional passes from the installed release."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import torch._inductor.config

from ...building.outline import Outline

# An option counts only if one of the modules that compile for a CPU reads it.
_READERS = (
    *("compile_fx", "decomposition", "lowering", "ir", "graph", "scheduler", "memory", "choices"),
    *("codegen/cpp", "codegen/wrapper", "fx_passes/pre_grad", "fx_passes/joint_graph"),
    "fx_passes/post_grad",
)
# These serve debugging, tuning or other hardware, or change on purpose what a program means.
_LEFT_OUT = re.compile(
    r"^_|debug|bench|profil|tun(e|ing)|TESTING|assert|cache|wrapper|log_|save_|comment|annotate|"
    r"hooks|triton|epilogue|prologue|combo|partition|comm|dedup|b2b|template|random|freezing|"
    r"predispatch|aot|disable_cpp|implicit_fallbacks|selective|unsafe|^cpp.threads$|int_mm|"
    r"use_decompose_tanh|keep_output_stride|user_visible|pad_outputs|deterministic|^use_|^dce$"
)
_SMALL_THRESHOLDS = (1, 2, 4)  # a threshold that is this low acts on small programs too


@cache
def settings() -> dict[str, Any]:
    """Return the switches and thresholds that are worth varying, each with its default."""
    config = torch._inductor.config
    paths = (Path(config.__file__).parent / f"{name}.py" for name in _READERS)
    text = "".join(path.read_text("utf-8") for path in paths if path.exists())
    read = set(re.findall(r"\bconfig\.((?:cpp\.)?\w+)", text))
    defaults = {name: _default(name) for name in torch._inductor.list_options() if name in read}
    plain = {name: value for name, value in defaults.items() if isinstance(value, int)}
    return {name: value for name, value in sorted(plain.items()) if not _LEFT_OUT.search(name)}


@cache
def optional_passes() -> list[tuple[str, str]]:
    """List the passes that are off by default, each after the option that turns it on."""
    found = []
    with suppress(Exception):  # the tables are private, and `doctor` says if none is found
        from torch._inductor.fx_passes import group_batch_fusion, split_cat

        for stage in ("pre", "post"):
            names = [*getattr(split_cat, f"{stage.upper()}_GRAD_PATTERNS")]
            names += getattr(group_batch_fusion, f"{stage.upper()}_GRAD_FUSIONS")
            found += [(f"{stage}_grad_fusion_options", name) for name in names]
    return [(option, name) for option, name in found if not name.startswith(("group_", "pad_"))]


def vary_settings(outline: Outline, rng: Random) -> None:
    for name in rng.sample(list(settings()), min(rng.randint(1, 4), len(settings()))):
        default = settings()[name]
        is_switch = isinstance(default, bool)
        outline.set_option(name, not default if is_switch else rng.choice(_SMALL_THRESHOLDS))


def enable_passes(outline: Outline, wanted: str) -> None:
    """Turn on the optional passes whose names match a regular expression."""
    for option, name in optional_passes():
        if re.search(wanted, name):
            outline.set_option(option, {name: {"min_fuse_set_size": 2} if "batch" in name else {}})


def _default(name: str) -> Any:
    value: Any = torch._inductor.config
    for part in name.split("."):
        value = getattr(value, part, None)
    return value
