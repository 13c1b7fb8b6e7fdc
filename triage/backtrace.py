"""The native stack of a crash, where gdb is installed."""

from compilers.registry import adapter_for
from compilers.tracing import notes, probed
from compilers.trial import Trial
from graphs.onnx_io.arrays import to_npz
from triage.bench import Bench

_MAIN = '\n\nimport numpy\n\nbuild()(dict(numpy.load("crashing.npz")))\n'


def native_backtrace(bench: Bench, trial: Trial) -> str:
    """Empty without gdb, or if it may not attach."""
    program = adapter_for(trial.target.name).program(trial)
    files = {
        "crashing.py": (program.source + _MAIN).encode(),
        "crashing.npz": to_npz(trial.case.inputs),
    }
    outcome = bench.sandbox(trial.target).run(probed(program, "native_stack", files), {})
    lines = [line for _, _, text in notes(outcome.report) for line in text.splitlines()]
    return "\n".join(line for line in lines if line.startswith("#") or "received signal" in line)
