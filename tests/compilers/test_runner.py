"""The sandbox is an ordinary package: typed messages go in and out, and its files are real."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.standalone import SUPPORT, standing_alone
from tensorhunt.compilers.trial import Program, Target
from tensorhunt.runner.messages import pack, unpack
from tensorhunt.runner.protocol import Request
from tensorhunt.runner.tasks import RunSource, Time
from testkit.functions import source_of, trial_of

NAMES = st.text(st.characters(min_codepoint=1))
NUMERIC = arrays.arrays(
    st.sampled_from(["?", "i1", "u8", "f2", "f8", "c8", "U3"]),
    arrays.array_shapes(min_dims=0, min_side=0),
)


@given(st.text(), st.dictionaries(NAMES, st.binary()), st.dictionaries(NAMES, NUMERIC))
def test_a_request_arrives_as_it_was_sent(source, files, inputs):
    stream = io.BytesIO(pack(Request(Time(RunSource(source)), files, inputs)) + b"next")
    arrived = unpack(stream.read)
    assert (arrived.task, arrived.files, stream.read()) == (Time(RunSource(source)), files, b"next")
    assert list(arrived.inputs) == list(inputs)
    for name, value in inputs.items():
        np.testing.assert_array_equal(arrived.inputs[name], value, strict=True)


def test_a_packet_builds_nothing_but_messages():
    with pytest.raises(TypeError, match="no message"):
        unpack(io.BytesIO(pack({"\0kind": "subprocess:Popen", "args": ["true"]})).read)


def test_the_traceback_of_a_function_points_into_our_own_files(executor):
    failing = "COMPILE = {'backend': lambda *_: 1 / 0}"
    trial = trial_of(source_of("return x + 1", "torch.ones(2)", rest=failing))
    log = executor.run(trial).failure.log
    frames = re.findall(r'File "([^"]+/tensorhunt/[^"]+)", line (\d+), in \w+\n +(.+)', log)
    assert frames
    for file, number, code in frames:
        assert Path(file).read_text().splitlines()[int(number) - 1].strip() == code


def test_the_program_of_a_graph_is_a_file_in_the_sandbox(executor):
    source = "def build():\n    raise ValueError(open('program.py').read())"
    failure = executor.sandbox(Target.named("onnxruntime")).run(Program(source), {}).failure
    assert failure.message == f"ValueError: {source}"
    assert 'File "program.py", line 2, in build\n    raise ValueError(open' in failure.log


def test_a_reproducer_takes_only_the_modules_of_its_own_compiler():
    trial = trial_of(source_of("return x + 1", "jnp.ones(2)", "jax"), "jax")
    program = standing_alone(adapter_for("xla").program_of(trial), trial.target)
    assert len(program.source.splitlines()) < 45
    assert f"{SUPPORT}/compilers/xla/backend/compiling.py" in program.files
    assert not [name for name in program.files if re.search("torch|inductor|interpreter", name)]
