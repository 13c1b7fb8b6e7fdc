"""TVM shows every pass to an instrument."""

from unittest import mock

import tvm


def probe(run, note, disabled):
    running, compile_ = [], tvm.compile

    @tvm.instrument.pass_instrument
    class Watcher:
        """A TVM pass instrument that notes the IR around each pass, for a report's pass diffs."""

        def run_before_pass(self, module, info):
            note("ir", "between passes", module.script())
            running.append(info.name)

        def run_after_pass(self, module, info):
            note("ir", running.pop(), module.script())

    def compiled(*args, **kwargs):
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
