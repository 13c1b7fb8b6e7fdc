"""An instrument on TVM's default context notes the passes that change a module."""

import tvm
import tvm_ffi

hashes, changed = [], []


@tvm.instrument.pass_instrument
class Listener:
    """A TVM pass instrument that notes which passes change the module, as feedback for fuzzing."""

    def run_before_pass(self, module, info):
        hashes.append(tvm_ffi.structural_hash(module))

    def run_after_pass(self, module, info):
        if hashes.pop() != tvm_ffi.structural_hash(module):
            changed.append(info.name)


tvm.transform.PassContext.current().override_instruments([Listener()])


def fired():
    names = list(changed)
    hashes.clear()
    changed.clear()
    return names
