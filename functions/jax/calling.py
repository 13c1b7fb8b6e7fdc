"""Call a JAX function, and observe its results. Its arguments cannot change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest import mock

import jax
import numpy as np

from ..calling.loading import BadFunction, FunctionFile, seed_python
from ..calling.observation import Observations, call_prefix
from .precompiled import without_jit


class Jax:
    """How to seed, call and observe a function that is written in JAX."""

    with_own_options = staticmethod(without_jit)

    def __init__(self, device: str = "cpu", is_generated: bool = False) -> None:
        self.device, self.is_generated = device, is_generated

    def observe(
        self, file: FunctionFile, function: Any, calls: Sequence[Any], seen: Observations
    ) -> None:
        """Make the calls. An exception in the first is passed on; a later one is an observation."""
        for number, arguments in enumerate(calls):
            prefix = call_prefix(number)
            seen.note(f"{prefix}the call", "exception", "returns")
            try:
                seen.add(f"{prefix}result", "result", function(*arguments))
            except Exception as error:
                if not number:
                    raise
                seen.add_exception(f"{prefix}the call", error)
                return

    def prepared_calls(self, file: FunctionFile) -> list[tuple[Any, ...]]:
        if file.grad:
            raise BadFunction("`GRAD` is for PyTorch; in JAX, let `f` call `jax.grad`")
        self._use_full_precision()  # after the file, which may have asked for TF32
        return file.calls()

    def _use_full_precision(self) -> None:
        if self.device == "cuda":
            jax.config.update("jax_default_matmul_precision", "highest")

    @contextmanager
    def uncompiled(self) -> Iterator[None]:
        with jax.disable_jit(), unsharded():  # only `jax.jit` can shard unevenly
            yield

    @contextmanager
    def repeatably(self) -> Iterator[None]:
        seed_python()
        yield

    @contextmanager
    def restoring_settings(self) -> Iterator[None]:
        """Undo the global settings that a file makes, so that the next case does not get them."""
        if self.device == "cuda" and jax.default_backend() != "gpu":
            raise ImportError("jax finds no GPU; install jax[cuda13]")
        self._use_full_precision()
        before = dict(jax.config.values)
        try:
            yield
        finally:
            for name, value in dict(jax.config.values).items():
                if name in before and before[name] != value:
                    jax.config.update(name, before[name])

    @staticmethod
    def is_tensor(value: Any) -> bool:
        """JAX returns the tangent of an integer as a NumPy array, whose type holds no values."""
        is_tangent = isinstance(value, np.ndarray) and value.dtype == jax.dtypes.float0
        return is_tangent or isinstance(value, jax.Array)

    @staticmethod
    def dtype_name(array: Any) -> str:
        return str(array.dtype)

    @staticmethod
    def to_numpy(array: Any) -> Any:
        """Copy the values. A type that NumPy lacks becomes a wider one, without loss."""
        if jax.dtypes.issubdtype(array.dtype, jax.dtypes.prng_key):
            array = jax.random.key_data(array)
        return portable(np.array(array))

    @staticmethod
    def parts(value: Any) -> tuple[str, list[tuple[str, Any]]] | None:
        """List the leaves of a class that is registered as a pytree."""
        if isinstance(value, (tuple, list, dict)) or jax.tree_util.all_leaves([value]):
            return None
        leaves = jax.tree_util.tree_leaves_with_path(value)
        return type(value).__name__, [(jax.tree_util.keystr(path), leaf) for path, leaf in leaves]


def unsharded() -> Any:
    """Return a context in which constraints on sharding have no effect."""
    return mock.patch("jax.lax.with_sharding_constraint", lambda x, shardings: x)


def tracing_options(file: FunctionFile) -> dict[str, Any]:
    """Return the file's options for a `jax.jit` inside another trace, which takes none for XLA."""
    return {key: value for key, value in file.compile_options.items() if key != "compiler_options"}


def portable(array: Any) -> Any:
    if array.dtype.isbuiltin == 1:
        return array
    if array.dtype == jax.dtypes.float0:
        return np.zeros(array.shape, bool)
    return array.astype("float32" if "float" in array.dtype.name else "int8")
