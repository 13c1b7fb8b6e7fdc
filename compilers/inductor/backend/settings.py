"""Make the settings of Dynamo, AOTAutograd and Inductor, and empty their caches."""

from __future__ import annotations

import difflib
import importlib
import os
import tempfile
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from ....functions.calling.loading import BadFunction

_PREFIXES = {"dynamo.": "torch._dynamo.config", "functorch.": "torch._functorch.config"}


def empty_the_caches() -> None:
    """Start with no compiled graph. Built C++ kernels are named by their source, and may stay."""
    config = getattr(torch.compiler, "config", None)
    if config and hasattr(config, "cache_key_tag"):
        config.cache_key_tag = uuid.uuid4().hex
    else:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = tempfile.mkdtemp(dir=Path.cwd())


def compile_with_default_device() -> None:
    """Have Dynamo honour the default device, which it ignores in `torch.arange` up to 2.11."""
    with suppress(ImportError):
        from torch._dynamo.variables.torch import get_overridable_functions
        from torch.utils._device import _device_constructors

        get_overridable_functions().update(_device_constructors())


def configure(name: str, value: Any) -> bool:
    """Make a setting of Inductor, or with its prefix one of Dynamo or AOTAutograd, if it exists."""
    prefix = next((prefix for prefix in _PREFIXES if name.startswith(prefix)), "")
    config = importlib.import_module(_PREFIXES.get(prefix, "torch._inductor.config"))
    *sections, setting = name[len(prefix) :].split(".")
    for section in sections:
        config = getattr(config, section, None)  # type: ignore[assignment]
    if not hasattr(config, setting):
        return False
    if isinstance(value, str) and isinstance(getattr(config, setting), (bool, int, float)):
        raise BadFunction(f"the option {name} takes a number, true or false, not {value!r}")
    setattr(config, setting, value)
    return True


def set_option(name: str, value: Any, compiler: str, keywords: Iterable[str]) -> None:
    """Make a setting that the user has asked for, or say that there is none of that name."""
    if not configure(name, value):
        known = [*keywords, *torch._inductor.list_options()]
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"; did you mean {close[0]}?" if close else ""
        raise BadFunction(f"{compiler} has no option {name!r}{hint}")
