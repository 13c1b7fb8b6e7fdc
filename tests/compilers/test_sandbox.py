import os
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from planted_faults import HOG

from tensorhunt.compilers.onnxruntime.adapter import OnnxRuntime
from tensorhunt.compilers.registry import adapter_for, why_missing
from tensorhunt.compilers.sandbox import BrokenTarget, GpuIsFull, Sandbox, Setback
from tensorhunt.compilers.sandbox.environment import prune
from tensorhunt.compilers.trial import Program, Target, Trial
from tensorhunt.triage.registry import judge
from testkit.commands import are_gone, background, wait_for
from testkit.examples import case_from

CLOSE_PIPES = "os.close(int(sys.argv[1])) or os.close(int(sys.argv[2]))"


@pytest.fixture
def sandbox():
    target = Target.named("onnxruntime", timeout=3, memory=2**29)
    box = Sandbox(adapter_for("onnxruntime"), target)
    yield box
    box.close()


def program(result):
    imports = "import ctypes, os, sys, time\nimport numpy as np\n"
    return Program(f"{imports}def build():\n    return lambda inputs: {result}")


def test_arrays_cross_unchanged_whatever_a_program_prints(sandbox):
    arrays = {"a/b:0": np.array(2**63 + 1, "uint64"), "b": np.zeros((0, 3), "float16")}
    arrays["c"] = np.arange(300_000.0).reshape(500, 600).T
    outcome = sandbox.run(program("print('x' * 10**6) or list(inputs.values())"), arrays)
    for returned, sent in zip(outcome.outputs, arrays.values(), strict=True):
        np.testing.assert_array_equal(returned, sent, strict=True)


@pytest.mark.parametrize(
    ("result", "kind", "message"),
    [
        ("1 / 0", "error", "ZeroDivisionError: division by zero"),
        ("ctypes.string_at(0)", "crash", "killed by SIGSEGV"),
        ("os._exit(3)", "crash", "exit status 3"),
        ("ctypes.PyDLL(None).sleep(60)", "timeout", "no result after 3 s"),
        (f"{CLOSE_PIPES} or time.sleep(60)", "timeout", "no result after 3 s"),
        (f"exec({HOG!r}, globals())", "crash", "out of memory: it took more than 0.5 GiB"),
    ],
)
def test_a_failure_is_an_outcome_and_the_next_program_runs(sandbox, result, kind, message):
    failure = sandbox.run(program(result), {}).failure
    assert (failure.kind, failure.phase, failure.message) == (kind, "run", message)
    assert sandbox.run(program("[np.array(1)]"), {}).outputs == [1]


def test_a_sandbox_that_was_killed_while_idle_blames_no_program(sandbox):
    (pid,) = sandbox.run(program("[np.array(os.getpid())]"), {}).outputs
    process = psutil.Process(int(pid))
    process.kill()
    wait_for(lambda: are_gone([process]))
    assert sandbox.run(program("[np.array(1)]"), {}).outputs == [1]


def test_a_sandbox_that_reads_no_request_times_out(sandbox):
    (pid,) = sandbox.run(program("[np.array(os.getpid())]"), {}).outputs
    psutil.Process(int(pid)).suspend()
    more_than_a_pipe_holds = {"x": np.zeros(2**20)}
    assert sandbox.run(program("[]"), more_than_a_pipe_holds).failure.kind == "timeout"
    assert sandbox.run(program("[np.array(1)]"), {}).outputs == [1]


def test_a_hanging_sandbox_dies_with_its_parent(tmp_path):
    hang = f"open({str(tmp_path / 'started')!r}, 'w') and ctypes.PyDLL(None).sleep(600)"
    script = f"""
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox import Sandbox
from tensorhunt.compilers.trial import *
from tensorhunt.triage.registry import judge
from tensorhunt.triage.registry import judge
Sandbox(adapter_for("onnxruntime"), Target.named("onnxruntime")).run({program(hang)!r}, {{}})
"""
    with background(sys.executable, "-c", script) as parent:
        wait_for((tmp_path / "started").exists)
        children = parent.children(recursive=True)
        parent.kill()
        assert wait_for(lambda: are_gone(children), 20)


@pytest.mark.parametrize(
    ("settings", "ending"), [("env={}", "[]"), ("", "ctypes.string_at(0)")], ids=["ends", "crashes"]
)
def test_a_child_in_its_own_session_ends_with_the_sandbox(sandbox, tmp_path, settings, ending):
    command = ["/bin/sh", "-c", f"sleep 600 & echo $! > {tmp_path}/pid"]
    start = f"__import__('subprocess').call({command}, start_new_session=True, {settings})"
    (folder,) = sandbox.run(program(f"{start} or [np.array(list(os.getcwdb()))]"), {}).outputs
    orphan = psutil.Process(int((tmp_path / "pid").read_text()))
    sandbox.run(program(ending), {})
    sandbox.close()
    assert wait_for(lambda: are_gone([orphan]), 20)
    assert not Path(bytes(folder.tolist()).decode()).exists()


def test_scratch_folders_go_when_their_owner_is_killed(tmp_path):
    script = f"""
import os, tempfile
tempfile.tempdir = {str(tmp_path)!r}
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox import Sandbox
from tensorhunt.compilers.trial import Target
from tensorhunt.compilers.sandbox.scratch import scratch_folder
sandbox = Sandbox(adapter_for("onnxruntime"), Target.named("onnxruntime"))
with scratch_folder():
    assert sandbox.version and len(os.listdir(tempfile.tempdir)) == 2
    os.killpg(0, 9)
"""
    assert subprocess.run([sys.executable, "-c", script], start_new_session=True).returncode == -9
    assert wait_for(lambda: not any(tmp_path.iterdir()), 20)


@pytest.mark.parametrize(
    "statement",
    [
        "raise RuntimeError('the pass caught an ImportError')",
        "exec('import absent', {'__name__': 'onnxruntime.lowering'})",
    ],
)
def test_an_import_that_fails_inside_a_working_compiler_is_its_error(sandbox, statement):
    assert sandbox.run(Program(statement), {}).failure.kind == "error"


def test_an_import_that_every_program_needs_is_a_broken_setup():
    class Incomplete(OnnxRuntime):
        def program(self, trial):
            return Program("exec('import absent', {'__name__': 'onnxruntime.backend'})")

    for source in (Incomplete().program(None).source, "import absent"):
        with (
            closing(Sandbox(Incomplete(), Target.named("onnxruntime"))) as sandbox,
            pytest.raises(BrokenTarget, match="No module named 'absent'"),
        ):
            sandbox.run(Program(source), {})


def test_a_ray_jobs_folder_cannot_shadow_the_compiler(sandbox, tmp_path, monkeypatch):
    job = tmp_path / "runtime_resources" / "working_dir_files" / "job"
    job.mkdir(parents=True)
    (job / "onnxruntime.py").write_text("__version__ = 'shadow'")
    monkeypatch.setenv("PYTHONPATH", str(job))
    monkeypatch.chdir(job)
    assert sandbox.version != "shadow"


def test_a_target_names_its_own_interpreter(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    target = Target.named("onnxruntime", python=str(tmp_path / "bare/bin/python"))
    assert why_missing(target).endswith("bare/bin/python -m pip install onnxruntime numpy")
    with pytest.raises(BrokenTarget, match="No module named 'onnxruntime'"):
        Sandbox(adapter_for("onnxruntime"), target).run(program("[]"), {})


def test_a_cache_loses_its_oldest_files_but_none_in_use(tmp_path):
    for name, used in (("oldest", 1), ("old", 2), ("young", None)):
        (tmp_path / name).write_bytes(bytes(100))
        os.utime(tmp_path / name, used and (used, used))
    prune(tmp_path, 250)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old", "young"]
    prune(tmp_path, 0)
    assert [path.name for path in tmp_path.iterdir()] == ["young"]


def test_a_cuda_error_gets_a_new_process_and_a_full_card_is_no_bug(executor):
    case = case_from("(float x) => (float y) { y = Neg(x) }", x=1)
    poisoned = Trial(
        case, Target("planted", "poisoned", None, "cuda", options={"cuda-error": "Neg"})
    )
    assert (
        judge(executor, poisoned).detail != judge(executor, poisoned).detail
    )  # each names its process
    with pytest.raises(Setback, match="GPU memory"):
        judge(executor, Trial(case, replace(poisoned.target, options={"cuda-full": "Neg"})))


@pytest.mark.parametrize(
    ("message", "meaning"),
    [
        ("Can not allocate 12 MiB from cuda:0 device", GpuIsFull),
        ("Error Code 1: Cuda Runtime (out of memory)", GpuIsFull),
        ("Can not find nvcc compiler.", BrokenTarget),
        ("Cannot find a working triton installation.", BrokenTarget),
    ],
)
def test_a_fault_of_the_machine_is_no_outcome(executor, message, meaning):
    box = executor.sandbox(Target("planted", "poisoned", None, "cuda"))
    with pytest.raises(meaning):
        box.run(Program(f"raise RuntimeError({message!r})"), {})


@pytest.mark.parametrize(
    "message",
    [
        "No valid triton configs. OutOfMemoryError: out of resource: triton_mm Required: 294912",
        "RESOURCE_EXHAUSTED: Shared memory size limit exceeded: requested 262144",
    ],
)
def test_a_kernel_that_fits_no_card_is_the_compilers_error(executor, message):
    box = executor.sandbox(Target("planted", "poisoned", None, "cuda"))
    assert message in box.run(Program(f"raise RuntimeError({message!r})"), {}).failure.message


def test_a_failed_program_is_let_go(sandbox):
    keeper = "import sys, weakref\nclass Held: pass\ndef build():\n    held = Held()\n"
    assert sandbox.run(Program(f"{keeper}    sys.held = weakref.ref(held)\n    1 / 0"), {}).failure
    assert sandbox.run(program("[np.array(os.sys.held() is None)]"), {}).outputs == [True]


def test_what_the_first_program_loads_is_no_leak_but_later_growth_is(sandbox):
    def process(megabytes):
        grow = f"setattr(os, str(time.time()), np.ones({megabytes} * 2**17)) or time.sleep(1.1)"
        return sandbox.run(program(f"{grow} or [np.array(os.getpid())]"), {}).outputs

    assert process(235) == process(135) != process(0)


def test_credentials_are_kept_from_it(sandbox, monkeypatch):
    for name in ("MYSQL_PWD", "DB_PASS", "hf_token", "OPENAI_APIKEY", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "hunter2")
    monkeypatch.setenv("DATABASE_URL", "postgresql://me:hunter2@host/db")
    assert sandbox.run(program("[np.array('hunter2' in str(os.environ))]"), {}).outputs == [False]
