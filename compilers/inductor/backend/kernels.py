"""Build the C++ kernels of one or many compiled functions by one run of the C++ compiler.

Most of that compiler's time goes into starting, reading headers and linking, whatever the kernel.
"""

from __future__ import annotations

import array
import ctypes
import re
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from unittest import mock

import torch._inductor.config

Entry = Callable[..., None]  # runs a kernel that has been built

_MOST_BUILDS = 3  # each failed one leaves out the kernels that it complained of
_LIBRARIES = re.compile(r"(-ltorch\w* +)+")
# The linker would read all of PyTorch's symbols. This way only the loader looks for those in use.
_WITHOUT_READING = "-Wl,--auxiliary=libtorch_cpu.so "


class Kernel:
    """Stands in for one of Inductor's kernels. While it waits to be built, it writes zeros."""

    def __init__(self, owner: SharedBuild, types: Sequence[str], source: str, build: Any) -> None:
        self.types, self.source = types, source
        self._owner, self._build_alone = owner, build

    def __call__(self, *arguments: Any) -> None:
        owner = self._owner
        if self.source not in owner.built and owner.is_collecting:
            owner.skipped_calls += 1
            for kind, argument in zip(self.types, arguments):
                if kind.endswith("*") and not kind.startswith("const"):
                    storage = argument.untyped_storage()
                    ctypes.memset(storage.data_ptr(), 0, storage.nbytes())
            return
        if self.source not in owner.built:
            owner.build()
        try:
            (owner.built.get(self.source) or self._build_alone())(*arguments)
        except Exception:
            owner.has_raised = True
            raise


class SharedBuild:
    """Collects the kernels that Inductor asks for, and builds them when one of them is needed."""

    def __init__(self, flags: str = "", built: MutableMapping[str, Entry] | None = None) -> None:
        """`flags` are added to Inductor's. `built` has earlier kernels, by their source."""
        self.is_collecting, self.skipped_calls = False, 0
        self.has_raised = False  # whether a kernel has failed to build or to run
        self.built = {} if built is None else built
        self._flags = flags
        self._waiting: dict[str, Kernel] = {}

    @contextmanager
    def intercepting(self, *, collecting: bool) -> Iterator[None]:
        """Hand Inductor our kernels. In a release that builds them otherwise, this does nothing.

        While it is `collecting`, no kernel is built.
        """
        with ExitStack() as stack:
            with suppress(ImportError, AttributeError):
                from torch._inductor.async_compile import AsyncCompile

                wrapped = self._wrapped(AsyncCompile.cpp_pybinding)
                stack.enter_context(mock.patch.object(AsyncCompile, "cpp_pybinding", wrapped))
            stack.enter_context(mock.patch.object(self, "is_collecting", collecting))
            yield

    def build(self) -> str:
        """Build what has been collected, and return the error if none of it could be built.

        A kernel that does not compile is left to fail alone.
        """
        problem, waiting = "", list(self._waiting.values())
        self._waiting.clear()
        for _ in range(_MOST_BUILDS if waiting else 0):
            try:
                dispatch = _load(waiting, self._flags)
            except Exception as error:
                problem = f"{type(error).__name__}: {error}"
                lines = re.findall(r"kernel_(\d+):[\d:]+ +(?:error|required)", problem)
                waiting = [k for number, k in enumerate(waiting) if str(number) not in lines]
                if lines and waiting:
                    continue
                break
            self.built.update({k.source: _entry(dispatch, n) for n, k in enumerate(waiting)})
            return ""
        return problem

    def _wrapped(self, real: Any) -> Any:
        def cpp_pybinding(owner: Any, types: Sequence[str], source: str) -> Any:
            is_plain = all(kind.endswith(("*", "int64_t")) for kind in types)
            if not is_plain or torch._inductor.config.cpp.simdlen is not None:  # it sets flags
                return real(owner, types, source)
            kernel = Kernel(self, types, source, lambda: real(owner, types, source))
            if source not in self.built:
                self._waiting[source] = kernel
            return kernel

        return cpp_pybinding


def _load(kernels: Sequence[Kernel], flags: str) -> Any:
    """Build one function, which takes a kernel's number and the address of its arguments."""
    from torch._inductor import cpp_builder
    from torch._inductor.codecache import CppPythonBindingsCodeCache

    sources, cases = [f"// {flags}\n"], []  # the cache of libraries must tell the flags apart
    for number, kernel in enumerate(kernels):
        name = f"kernel_{number}"
        renamed = re.sub(r"\bkernel\(", f"{name}(", kernel.source, count=1)
        sources.append(f'#line 1 "{name}"\n{renamed}\n')
        arguments = ", ".join(f"({kind}) a[{n}]" for n, kind in enumerate(kernel.types))
        cases.append(f"case {number}: return {name}({arguments});\n")
    dispatch = '#line 1 "dispatch"\nextern "C" void kernel(int64_t number, int64_t address) {\n'
    dispatch += f"auto a = (int64_t*) address;\nswitch (number) {{\n{''.join(cases)}}}\n}}\n"
    run = cpp_builder.run_compile_cmd

    def quickly(command: str, cwd: str) -> None:
        if ".main.cpp " in command:
            command = f"{_LIBRARIES.sub(_WITHOUT_READING, command)} -g0 {flags}"
        run(command, cwd)

    with mock.patch.object(cpp_builder, "run_compile_cmd", quickly):
        source = "".join([*sources, dispatch])
        return CppPythonBindingsCodeCache.load_pybinding(["int64_t", "int64_t"], source)


def _entry(dispatch: Any, number: int) -> Entry:
    def call(*arguments: Any) -> None:
        words = array.array("q", [a.data_ptr() if torch.is_tensor(a) else a for a in arguments])
        dispatch(number, words.buffer_info()[0])

    return call
