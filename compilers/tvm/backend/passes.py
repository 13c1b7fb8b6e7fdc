"""Note TVM's IR around each pass, and the generated source."""

from __future__ import annotations

from typing import Any
from unittest import mock

import tvm

from ....runner.tasks import Run, note


def probe(run: Run, disabled: list[str]) -> None:
    running, compile_ = [], tvm.compile

    @tvm.instrument.pass_instrument
    class Watcher:
        """A TVM pass instrument that notes the IR around each pass, for a report's pass diffs."""

        def run_before_pass(self, module: Any, info: Any) -> None:
            note("ir", "between passes", module.script())
            running.append(info.name)

        def run_after_pass(self, module: Any, info: Any) -> None:
            note("ir", running.pop(), module.script())

    def compiled(*args: Any, **kwargs: Any) -> Any:
        executable = compile_(*args, **kwargs)
        for number, module in enumerate(executable.mod.imports):
            note("source", f"module{number}.ll", module.inspect_source())
            for device in module.imports:
                note("source", f"module{number}.{device.kind}", device.inspect_source())
        return executable

    context = tvm.transform.PassContext(disabled_pass=disabled, instruments=[Watcher()])
    try:
        with context, mock.patch.object(tvm, "compile", compiled):
            run()
    finally:
        if running:
            note("ir", running[-1], "")
