"""Note the model as an optimizer's passes are enabled one by one, since none of them dumps it."""

from __future__ import annotations

import sys
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ....runner.tasks import Run, note
from ....runner.watching import note_functions

_MOST_BYTES = 2**22  # of a model that is optimized once for each pass


def probe(run: Run, listing: str, functions: str, disabled: Sequence[str]) -> None:
    with suppress(Exception):  # the program is loaded even so
        run()
    program = sys.modules["program"]
    passes = eval(listing, vars(program))
    for name in passes:
        note("pass", name, "")
        with suppress(AttributeError):  # another release may keep them elsewhere
            note_functions(name, *eval(functions, {**vars(program), "name": name}))
    note("ir", "input", _encoded(model := program.onnx.load("model.onnx")))
    steps = {"its fixed passes": passes} if model.ByteSize() <= _MOST_BYTES else {}
    steps |= {name: passes[count:] for count, name in enumerate(passes, 1) if steps}
    for name, later in (steps or {"all passes": []}).items():
        try:
            made = program.optimize(program.onnx.load("model.onnx"), [*later, *disabled])
        except Exception:
            note("ir", name, "")
            return
        note("ir", name, _encoded(made))


def _encoded(model: Any) -> str:
    return b64encode(model.SerializeToString()).decode()
