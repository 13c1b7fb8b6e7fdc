"""Compile a function with jax.jit, as its author would."""

from __future__ import annotations

import inspect
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

import jax
import numpy as np

from ....functions.calling.arguments import Arguments
from ....functions.calling.loading import BadFunction, FunctionFile, blaming
from ....functions.calling.replies import Observed
from ....functions.jax.calling import unsharded
from ...function.backend import Backend, Compilation, Compiled, Function
from ..switches import disabling, passes_after
from .flags import check_of_flags, known_flags
from .listing import dumped_passes, dumping, listing

_DISABLED = "xla_disable_hlo_passes"
# The sandbox's NVIDIA_TF32_OVERRIDE binds cuBLAS, but not the kernels that XLA writes in Triton.
_WITHOUT_TRITON = {"xla_gpu_enable_triton_gemm": False}
_IN_ONE_MODULE = {"xla_cpu_parallel_codegen_split_count": 1}  # more only cost CPU time
_SAMPLED = 4  # one member of a batch in so many has its passes noted unasked, which costs time


class JitBackend(Backend):
    """Puts a function through jax.jit. In the stage "eager", each primitive is compiled alone."""

    listing = staticmethod(listing)

    def __init__(self, compilation: Compilation, flags: Mapping[str, Any] = {}) -> None:
        """Collect `flags` and those of the disabled passes, which override the user's."""
        super().__init__(compilation)
        later = passes_after(compilation.stage, self.framework.device)
        self._switches = {**disabling([*compilation.disabled, *later]), **flags}
        self._is_eager = compilation.stage == "eager"
        self._is_unsharded = self._switches.pop("unsharded", self._is_eager)  # it is no flag

    @contextmanager
    def compiled(self, module: ModuleType | None = None) -> Iterator[Compiled]:
        with super().compiled(module) as compiled, jax.disable_jit(self._is_eager):
            with unsharded() if self._is_unsharded else nullcontext():
                yield compiled

    def compile(self, file: FunctionFile, calls: Sequence[Arguments]) -> Function:
        if self._is_eager and hasattr(file.f, "stablehlo_file"):
            raise BadFunction("a StableHLO module can only be compiled as a whole")
        options = self.compilation.options
        compiled = _jitted(file, options, self._switches)
        if self.framework.device == "cuda" and _leaves_precision_open(compiled, calls[0]):
            return _jitted(file, options, {**_WITHOUT_TRITON, **self._switches})
        has_mesh = any(isinstance(value, jax.sharding.Mesh) for value in file.names.values())
        if has_mesh and self.framework.conditions.is_generated and not self._is_eager:
            return lambda *arguments: compiled(*jax.tree.map(_on_host, arguments))
        return compiled

    def trace(self) -> None:
        from .passes import probe

        probe(self.run)

    @classmethod
    def batch(cls, members: Sequence[Compilation]) -> Callable[[int], Observed]:
        def run(number: int) -> Observed:
            is_noted = members[number].is_watched or number % _SAMPLED == 0
            with tempfile.TemporaryDirectory(dir=Path.cwd().parent) as folder:
                flags = {**_IN_ONE_MODULE, **(dumping(folder) if is_noted else {})}
                seen = cls(members[number], flags).run()
                return Observed(seen.entries, fired=dumped_passes(folder))

        return run


def _jitted(
    file: FunctionFile, options: Mapping[str, Any], switches: Mapping[str, Any]
) -> Function:
    keywords = dict(file.compile_options)
    flags = {**(keywords.get("compiler_options") or {}), **options}
    if "compiler_options" in inspect.signature(jax.jit).parameters:
        keywords["compiler_options"] = _merged(flags, known_flags(dict(switches)))
    elif flags or switches:
        raise BadFunction("this release's jax.jit takes no options for XLA")
    if flags:
        with blaming("XLA does not take these options"):
            jax.jit(check_of_flags).lower(0).compile(flags)
    jitted: Function = jax.jit(file.f, **keywords)
    return jitted


def _on_host(argument: Any) -> Any:
    """Give NumPy a plain array, since JAX compiles a program to shard one that is on a device."""
    is_plain = isinstance(argument, jax.Array) and isinstance(argument.dtype, np.dtype)
    return np.asarray(argument) if is_plain and not argument.weak_type else argument


def _leaves_precision_open(compiled: Any, arguments: Arguments) -> bool:
    """Tell whether a product of float32 may use TF32, as most do in exported StableHLO."""
    lines = arguments.pass_to(compiled.lower).as_text().splitlines()
    return any("stablehlo.dot" in x and "f32" in x and "HIGHEST" not in x for x in lines)


def _merged(flags: Mapping[str, Any], switches: Mapping[str, Any]) -> dict[str, Any]:
    disabled = ",".join(filter(None, (flags.get(_DISABLED), switches.get(_DISABLED))))
    return {**flags, **switches, **({_DISABLED: disabled} if disabled else {})}
