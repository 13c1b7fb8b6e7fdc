"""Name the passes that change a module, through an instrument on TVM's default context."""

from __future__ import annotations

from typing import Any

import tvm
import tvm_ffi

hashes: list[int] = []
changed: list[str] = []


@tvm.instrument.pass_instrument
class Listener:
    """A TVM pass instrument that notes which passes change the module, as feedback for fuzzing."""

    def run_before_pass(self, module: Any, info: Any) -> None:
        hashes.append(tvm_ffi.structural_hash(module))

    def run_after_pass(self, module: Any, info: Any) -> None:
        if hashes.pop() != tvm_ffi.structural_hash(module):
            changed.append(info.name)


tvm.transform.PassContext.current().override_instruments([Listener()])


def fired() -> list[str]:
    names = list(changed)
    hashes.clear()
    changed.clear()
    return names
