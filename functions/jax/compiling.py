"""Run a function file under jax.jit, as its author would."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import jax

from ..calling.loading import BadFunction, FunctionFile, blaming, loaded
from ..calling.observation import Observations, to_outputs
from .calling import Jax, unsharded
from .flags import check_of_flags, known_flags

_DISABLED = "xla_disable_hlo_passes"
# The sandbox's NVIDIA_TF32_OVERRIDE binds cuBLAS, but not the kernels that XLA writes in Triton.
_WITHOUT_TRITON = {"xla_gpu_enable_triton_gemm": False}


def run_compiled(
    framework: Jax, options: Mapping[str, Any], switches: Mapping[str, Any], eager: bool = False
) -> list[Any]:
    return to_outputs(observe_compiled(framework, options, switches, eager).entries)


def observe_compiled(
    framework: Jax, options: Mapping[str, Any], switches: Mapping[str, Any], eager: bool = False
) -> Observations:
    """Compile and call `f`, and return what was observed.

    `options` are the user's flags for XLA, on top of the file's own, and `switches` override both,
    where this release has them. With `eager`, each primitive is compiled by itself.
    """
    switches = dict(switches)
    is_unsharded = switches.pop("unsharded", False)  # the one switch that is no flag of XLA's
    with loaded(framework) as file:
        calls = framework.prepared_calls(file)
        if eager and hasattr(file.f, "stablehlo_file"):
            raise BadFunction("a StableHLO module can only be compiled as a whole")
        compiled, seen = jitted(file, options, switches), Observations(framework)
        if framework.device == "cuda" and _leaves_precision_open(compiled, calls[0]):
            compiled = jitted(file, options, {**_WITHOUT_TRITON, **switches})
        with jax.disable_jit(eager), unsharded() if eager or is_unsharded else nullcontext():
            framework.observe(file, compiled, calls, seen)
    return seen


def jitted(file: FunctionFile, options: Mapping[str, Any], switches: Mapping[str, Any]) -> Any:
    keywords = dict(file.compile_options)
    flags = {**(keywords.get("compiler_options") or {}), **options}
    if "compiler_options" in inspect.signature(jax.jit).parameters:
        keywords["compiler_options"] = _merged(flags, known_flags(dict(switches)))
    elif flags or switches:
        raise BadFunction("this release's jax.jit takes no options for XLA")
    if flags:
        with blaming("XLA does not take these options"):
            jax.jit(check_of_flags).lower(0).compile(flags)
    return jax.jit(file.f, **keywords)


def _leaves_precision_open(compiled: Any, arguments: Sequence[Any]) -> bool:
    """Tell whether a product of float32 may use TF32, as most do in exported StableHLO."""
    lines = compiled.lower(*arguments).as_text().splitlines()
    return any("stablehlo.dot" in x and "f32" in x and "HIGHEST" not in x for x in lines)


def _merged(flags: Mapping[str, Any], switches: Mapping[str, Any]) -> dict[str, Any]:
    disabled = ",".join(filter(None, (flags.get(_DISABLED), switches.get(_DISABLED))))
    return {**flags, **switches, **({_DISABLED: disabled} if disabled else {})}
