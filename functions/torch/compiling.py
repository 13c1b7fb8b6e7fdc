"""Run a function file under torch.compile, as its author would."""

from __future__ import annotations

import difflib
import importlib
import inspect
import os
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from torch._dynamo.utils import counters

from ..calling.loading import BadFunction, blaming, loaded
from ..calling.observation import Observations, to_outputs
from .calling import Torch
from .precompiled import common_options

_PREFIXES = {"dynamo.": "torch._dynamo.config", "functorch.": "torch._functorch.config"}


def run_compiled(
    framework: Torch,
    options: Mapping[str, Any],
    switches: Mapping[str, Any],
    backend: str | None = None,
) -> list[Any]:
    """Compile and call `f` from a clean start, and return what was observed.

    `options` are the user's, on top of the file's own. `switches` are settings that override both,
    where this release has them. `backend` stands in for Inductor.
    """
    torch._dynamo.reset()
    empty_the_caches()
    seen, extent = observe_compiled(framework, options, switches, backend)
    return to_outputs(seen.entries, compiled=extent)


def observe_compiled(
    framework: Torch,
    options: Mapping[str, Any],
    switches: Mapping[str, Any],
    backend: str | None,
    module: Any = None,
) -> tuple[Observations, dict[str, int]]:
    """Return the observations, and the numbers of graphs, operations and graph breaks."""
    with compiled_file(framework, options, switches, backend, module) as (file, compiled, calls):
        counters.clear()
        seen = Observations(framework)
        framework.observe(file, compiled, calls, seen)
    extent = {"graphs": counters["stats"]["unique_graphs"]}
    extent["operations"] = counters["stats"]["calls_captured"]
    extent["breaks"] = sum(counters["graph_break"].values())
    return seen, extent


@contextmanager
def compiled_file(
    framework: Torch,
    options: Mapping[str, Any],
    switches: Mapping[str, Any],
    backend: str | None,
    module: Any = None,
) -> Iterator[tuple[Any, Any, list[Any]]]:
    """Load the file. Yields it, its compiled function and the arguments of each call."""
    of_parts = _options_of_parts(framework) if framework.has_compiled_parts else []
    with loaded(framework, module) as file:
        calls, keywords = framework.prepared_calls(file), dict(file.compile_options)
        if "backend" not in {**keywords, **options}:
            keywords = {**common_options(of_parts), **keywords}
        for name, value in options.items():
            if name in inspect.signature(torch.compile).parameters:
                keywords[name] = value
            elif not _configure(name, value):
                raise BadFunction(f"torch.compile has no option {name!r}{_hint(name)}")
        for name, value in switches.items():
            if _configure(name, value) and name in (keywords.get("options") or ()):
                keywords["options"] = {**keywords["options"], name: value}
        if len(calls) > 4:  # past its limit, Dynamo would leave the later calls uncompiled
            _configure("dynamo.cache_size_limit", 2 * len(calls))
        if backend:
            keywords.update(backend=backend, mode=None, options=None)
        with blaming("torch.compile does not take these options"):
            compiled = torch.compile(file.f, **keywords)
        # With this setting, however it is made, Dynamo would hide a failure and run uncompiled.
        never = property(lambda _: False)
        with mock.patch.object(type(torch._dynamo.config), "suppress_errors", never, create=True):
            yield file, compiled, calls


def _options_of_parts(framework: Torch) -> list[dict[str, Any]]:
    """Run the first call uncompiled, and list the options of each torch.compile that it meets."""
    with framework.uncompiled() as options, loaded(framework) as file:
        arguments = framework.prepared_calls(file)[0]
        with framework.calling(file):
            file.f(*arguments)
    return options


def empty_the_caches() -> None:
    """Start with no compiled graph. Built C++ kernels are named by their source, and may stay."""
    config = getattr(torch.compiler, "config", None)
    if config and hasattr(config, "cache_key_tag"):
        config.cache_key_tag = uuid.uuid4().hex
    else:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = tempfile.mkdtemp(dir=Path.cwd())


def _configure(name: str, value: Any) -> bool:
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


def _hint(name: str) -> str:
    known = [*inspect.signature(torch.compile).parameters, *torch._inductor.list_options()]
    close = difflib.get_close_matches(name, known, n=1)
    return f"; did you mean {close[0]}?" if close else ""
