"""Compile a function with torch.compile, as its author would."""

from __future__ import annotations

import inspect
import pkgutil
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType
from typing import Any
from unittest import mock

import torch
from torch._dynamo.utils import counters

from ....functions.calling.arguments import Arguments
from ....functions.calling.loading import FunctionFile, blaming, loaded
from ....functions.calling.replies import Extent, Observed
from ....functions.torch.precompiled import common_options
from ....runner.tasks import note
from ...function.backend import Backend, Compilation, Compiled, Function, Listing
from ..switches import CACHES_OFF, CUSTOM_BACKEND, CUSTOM_WRAPPER, GRAPH_PASSES, STAND_INS, SWITCHES
from .settings import compile_with_default_device, configure, empty_the_caches, set_option
from .steps import intercepting

# PyTorch's own back ends, by their names or by the modules of their functions.
_OF_PYTORCH = re.compile(r"(torch\..*\.)?(inductor|cudagraphs|debugging|(aot_)?eager\w*)")
_MOST_RECOMPILES = 4  # that Dynamo is sure to allow by default


class InductorBackend(Backend):
    """A back end that ends in Inductor, whose steps it can watch and disable."""

    def reset(self) -> None:
        torch._dynamo.reset()
        empty_the_caches()

    @contextmanager
    def compiled(self, module: ModuleType | None = None) -> Iterator[Compiled]:
        if self.framework.device == "cuda":
            compile_with_default_device()
        steps = set(self.compilation.disabled) - {*SWITCHES, *STAND_INS}
        with ExitStack() as stack:
            if steps:
                stack.enter_context(intercepting(lambda name: name not in steps))
            yield stack.enter_context(super().compiled(module))

    def turn_off_switches(self) -> dict[str, Any]:
        """Make the settings that disable passes, and return those that this release has."""
        switches = (name for name in self.compilation.disabled if name in SWITCHES)
        return {name: SWITCHES[name] for name in switches if configure(name, SWITCHES[name])}

    def trace(self) -> None:
        from .passes import probe_steps

        probe_steps(self.run)

    @classmethod
    def batch(cls, members: Sequence[Compilation]) -> Callable[[int], Observed | None]:
        from .batching import Batch

        return Batch(cls, members).run

    @staticmethod
    def listing() -> Listing:
        from .listing import listing

        return listing()


class TorchCompileBackend(InductorBackend):
    """Puts a function through torch.compile. A stage is a back end that stands in for Inductor."""

    _custom_backend: Any = None

    @contextmanager
    def compiled(self, module: ModuleType | None = None) -> Iterator[Compiled]:
        self._of_parts = self._options_of_parts() if self.compilation.has_compiled_parts else []
        # With this setting, however it is made, Dynamo would hide a failure and run uncompiled.
        never = property(lambda _: False)
        with super().compiled(module) as compiled, ExitStack() as stack:
            config = type(torch._dynamo.config)
            stack.enter_context(mock.patch.object(config, "suppress_errors", never, create=True))
            if self.compilation.stage == GRAPH_PASSES:
                from .graph_passes import without_lowering

                stack.enter_context(without_lowering())
            counters.clear()
            yield compiled

    def run(self) -> Observed:
        if not self.compilation.shares_builds:
            return super().run()
        from .batching import with_shared_build

        return with_shared_build(super().run)

    def compile(self, file: FunctionFile, calls: Sequence[Arguments]) -> Function:
        options, keywords = self.compilation.options, dict(file.compile_options)
        if "backend" not in {**keywords, **options}:
            keywords = {**common_options(self._of_parts), **keywords}
        own = inspect.signature(torch.compile).parameters
        for name, value in options.items():
            if name in own:
                keywords[name] = value
            else:
                set_option(name, value, "torch.compile", own)
        for name, value in self.turn_off_switches().items():
            if name in (keywords.get("options") or ()):
                keywords["options"] = {**keywords["options"], name: value}
        if self.compilation.conditions.draws:  # or Inductor's kernels would make their own
            configure("fallback_random", True)
        if len(calls) > _MOST_RECOMPILES:  # or Dynamo would leave the later calls uncompiled
            configure("dynamo.cache_size_limit", 2 * len(calls))
        backend = keywords.get("backend", "inductor")
        stand_ins = (STAND_INS[name] for name in self.compilation.disabled if name in STAND_INS)
        stage = self.compilation.stage
        if stage == GRAPH_PASSES:  # it leaves no code that could be cached
            stage = ""
            for name, value in CACHES_OFF.items():
                configure(name, value)
        if stand_in := stage or next(stand_ins, ""):
            keywords.update(backend=stand_in, mode=None, options=None)
        elif not _OF_PYTORCH.fullmatch(getattr(backend, "__module__", None) or str(backend)):
            self._custom_backend, keywords["backend"] = backend, _resolved(backend)
            if self.compilation.conditions.is_generated:  # its options are meant for Inductor
                keywords.pop("options", None)
        with blaming("torch.compile does not take these options"):
            compiled: Function = torch.compile(file.f, **keywords)
        return compiled

    def trace(self) -> None:
        """Note a user's back end too, and whether it has called Inductor."""
        from torch._inductor.graph import GraphLowering

        from .passes import described

        real = GraphLowering.__init__
        with mock.patch.object(
            GraphLowering, "__init__", autospec=True, side_effect=real
        ) as lowering:
            try:
                super().trace()
            finally:
                if custom := self._custom_backend:
                    name = CUSTOM_WRAPPER if lowering.called else CUSTOM_BACKEND
                    note("pass", name, f"the back end {described(custom)}")

    def extent(self) -> Extent:
        graphs, operations = counters["stats"]["unique_graphs"], counters["stats"]["calls_captured"]
        return Extent(graphs, operations, sum(counters["graph_break"].values()))

    def _options_of_parts(self) -> list[dict[str, Any]]:
        """Run the first call uncompiled, and list the options of each torch.compile in it."""
        framework = self.framework
        with framework.uncompiled() as options, loaded(framework) as file:
            arguments = framework.prepared_calls(file)[0]
            with framework.calling(file), suppress(Exception):  # the compiled call may not raise
                arguments.pass_to(file.f)
        return list(options)


def _resolved(backend: Any) -> Any:
    """Return the function of a back end that is given by its registered or its dotted name."""
    if not isinstance(backend, str):
        return backend
    with blaming(f"the back end {backend} cannot be found"):
        is_dotted = "." in backend or ":" in backend
        return pkgutil.resolve_name(backend) if is_dotted else torch._dynamo.lookup_backend(backend)
