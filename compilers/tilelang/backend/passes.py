"""Note TileLang's IR after each pass, the generated source, and the inferred layouts."""

from __future__ import annotations

import contextlib
import io
import itertools
import re
import shutil
from pathlib import Path
from typing import Any
from unittest import mock

import tilelang
import tvm_ffi
from tilelang import tvm
from tilelang.jit.adapter.libgen import LibraryGenerator

from ....runner.tasks import Run, note


def probe(run: Run, layouts: str) -> None:
    numbers, running = itertools.count(), []
    call, context = tvm.ir.transform.Pass.__call__, tvm.transform.PassContext.__init__
    drawing = {"tl.layout_visualization_enable": True, "tl.layout_visualization_formats": layouts}

    def watched(pass_: Any, module: Any) -> Any:
        note("ir", "next kernel", module.script())
        running.append(pass_.info.name)
        result = call(pass_, module)
        note("ir", running.pop(), result.script())
        return result

    def with_drawing(self: Any, *args: Any, config: Any = None, **kwargs: Any) -> None:
        context(self, *args, config={**(config or {}), **(drawing if layouts else {})}, **kwargs)

    def keep_cuda(code: Any, target: Any) -> Any:
        note("source", f"kernel{next(numbers)}.cu", code)
        return code

    def keep_c(generator: Any, *args: Any, **kwargs: Any) -> Any:
        """Note a kernel's C source, for which TileLang calls no callback."""
        note("source", f"kernel{next(numbers)}.cc", generator.lib_code)
        return compile_lib(generator, *args, **kwargs)

    compile_lib = LibraryGenerator.compile_lib
    tilelang.register_cuda_postproc(keep_cuda)
    printed = io.StringIO()
    try:
        with contextlib.ExitStack() as patches:
            patches.enter_context(mock.patch.object(tvm.ir.transform.Pass, "__call__", watched))
            patches.enter_context(
                mock.patch.object(tvm.transform.PassContext, "__init__", with_drawing)
            )
            patches.enter_context(mock.patch.object(LibraryGenerator, "compile_lib", keep_c))
            patches.enter_context(contextlib.redirect_stdout(printed))
            run()
    finally:
        tvm_ffi.remove_global_func("tilelang_callback_cuda_postproc")
        if running:
            note("ir", running[-1], "")
        if inferred := re.findall(r"(?m)^.* inferred layout:\n(?:  .*\n)+", printed.getvalue()):
            note("source", "layouts.txt", "".join(inferred))
        for picture in sorted(Path("tmp").glob("*.svg")):
            note("source", picture.name, picture.read_text())
        shutil.rmtree("tmp", ignore_errors=True)
