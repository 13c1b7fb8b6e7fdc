"""TileLang calls its passes from Python, and shows generated source to a callback."""

import contextlib
import io
import itertools
import re
import shutil
from pathlib import Path
from unittest import mock

import tilelang
import tvm_ffi
from tilelang import tvm


def probe(run, note, layouts):
    numbers, running = itertools.count(), []
    call, context = tvm.ir.transform.Pass.__call__, tvm.transform.PassContext.__init__
    drawing = {"tl.layout_visualization_enable": True, "tl.layout_visualization_formats": layouts}

    def watched(pass_, module):
        note("ir", "next kernel", module.script())
        running.append(pass_.info.name)
        result = call(pass_, module)
        note("ir", running.pop(), result.script())
        return result

    def with_drawing(self, *args, config=None, **kwargs):
        context(self, *args, config={**(config or {}), **(drawing if layouts else {})}, **kwargs)

    def keeping(suffix):
        def keep(code, target):
            note("source", f"kernel{next(numbers)}.{suffix}", code)
            return code

        return keep

    tilelang.register_c_postproc(keeping("cc"))
    tilelang.register_cuda_postproc(keeping("cu"))
    printed = io.StringIO()
    try:
        with contextlib.ExitStack() as patches:
            patches.enter_context(mock.patch.object(tvm.ir.transform.Pass, "__call__", watched))
            patches.enter_context(
                mock.patch.object(tvm.transform.PassContext, "__init__", with_drawing)
            )
            patches.enter_context(contextlib.redirect_stdout(printed))
            run()
    finally:
        for language in ("c", "cuda"):
            tvm_ffi.remove_global_func(f"tilelang_callback_{language}_postproc")
        if running:
            note("ir", running[-1], "")
        if inferred := re.findall(r"(?m)^.* inferred layout:\n(?:  .*\n)+", printed.getvalue()):
            note("source", "layouts.txt", "".join(inferred))
        for picture in sorted(Path("tmp").glob("*.svg")):
            note("source", picture.name, picture.read_text())
        shutil.rmtree("tmp", ignore_errors=True)
