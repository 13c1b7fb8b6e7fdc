"""Run a bug's scripts in forks of a clean process that has already imported the compiler.

Starting takes most of a small script's time. That process has run only the compiler's `warm_up`,
and has neither our code nor our settings, so a fork of it stands for a stranger's own run.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.compilers.sandbox.environment import python_for
from tensorhunt.compilers.trial import AnyTrial, Program
from tensorhunt.functions.case import FunctionCase
from tensorhunt.reducers.script.running import Neighbours, ScriptEnvironment, ScriptExecutor
from tensorhunt.triage.diagnose.scripts import ScriptEnd, clean_environment, error_type
from tensorhunt.triage.function.reference import compiler_of
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

_PRESENT = 71  # the status with which `repro.py --child` reports the bug
_AS_CHILD = 'import sys\nsys.argv.append("--child")\nexec(open("child.py", "rb").read())\n'
_SECONDS = 120


def reproduces_in_fork(
    executor: Executor, trial: AnyTrial, verdict: Verdict, script: Program
) -> bool:
    """Whether `repro.py` shows the bug. If not, it may have set a variable too late."""
    files = {**script.files, "child.py": script.source.encode(errors="replace")}
    end = _run(executor, trial, verdict, Program(_AS_CHILD, files, script.environment))
    return bool(end and end.status == _PRESENT and error_type(verdict) in end.output)


def run_in_fork(
    executor: Executor, trial: AnyTrial, verdict: Verdict, script: Program
) -> ScriptEnd | None:
    """Run a draft's script, unless it sets variables, which a library may read as it loads."""
    return None if "os.environ" in script.source else _run(executor, trial, verdict, script)


def _run(
    executor: Executor, trial: AnyTrial, verdict: Verdict, script: Program
) -> ScriptEnd | None:
    """Return None for a bug that needs the sandbox's limits, or may depend on a cold start."""
    case, target = trial.case, trial.target
    if not (isinstance(case, FunctionCase) and case.is_generated) or target.setup:
        return None
    if target.device != "cpu" or not compiler_of(own := trial.on(case)).warm_up:
        return None
    if not (verdict.kind.is_mismatch or verdict.kind is Kind.ERROR):
        return None
    with TemporaryDirectory(prefix="tensorhunt-") as folder:
        Neighbours(Path(folder), shipped=script.files).unpacked(Path(folder))
        end = _server(executor, own, script).run(script.source, _SECONDS, "forked", Path(folder))
    return ScriptEnd(end.status, end.stdout + end.stderr, shows_bug=False)


def _server(executor: Executor, trial: FunctionTrial, script: Program) -> ScriptExecutor:
    key, compiler = ("scripts", trial.target.key), compiler_of(trial)
    if not isinstance(server := executor.companions.get(key), ScriptExecutor):
        python, variables = python_for(compiler, trial.target), clean_environment(trial, script)
        nothing = Neighbours(Path(), shipped={})
        server = ScriptExecutor(ScriptEnvironment("repro.py", nothing, python, variables=variables))
        executor.companions[key] = server
        server.preload((), compiler.warm_up)
    return server
