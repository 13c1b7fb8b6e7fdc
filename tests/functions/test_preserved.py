"""The oracle demands only what a compiler preserves, and says what it has left out."""

import subprocess
import sys

import pytest

from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.function.compiler import FunctionCompiler
from tensorhunt.compilers.registry import adapter_for, adapters
from tensorhunt.compilers.standalone import standing_alone
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.functions.calling.conditions import EVERYTHING
from tensorhunt.functions.case import FunctionCase
from tensorhunt.triage.oracle.verdicts import Kind
from testkit.functions import source_of, verdict_of

X = "torch.arange(1.0, 5.0).view(2, 2)"
LATER = ("later calls",)
COUNTING = f"""\
import torch
class Counting(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.zeros(()))
        self.calls = 0
    def forward(self, x):
        self.calls += 1
        self.total += STEP
        return x * self.total
f = Counting()
def inputs():
    return {X},
def more_inputs():
    return [inputs(), inputs()]
"""


@pytest.fixture
def traced(monkeypatch):
    """Return a function that makes a trial for a compiler that keeps one trace."""

    def trial(source, kept, library="torch", **options):
        class Traced(FunctionCompiler):
            module = framework = library
            backend, preserves = f"planted_tracing:trace_{library}", kept

        monkeypatch.setitem(adapters(), "traced", Traced())
        choices = Choices(options={"writes": "writes" in kept, **options})
        return Trial(FunctionCase(source, library), Target.named("traced"), choices)

    return trial


def calling(body, *calls, parameters="x", rest="", framework="torch"):
    later = f"def more_inputs():\n    return [{', '.join(f'({call},)' for call in calls[1:])}]"
    return source_of(body, calls[0], framework, parameters, f"{rest}\n{later}")


# Each has a function, what is preserved, what is then said, and a call that must still be judged.
EXCUSES = {
    "one call": (calling("return x * 2", X, X, X), (), "calls 2, 3, since traced makes only", 1),
    "shape": (
        calling("return x / len(x)", X, f"{X}[:1]", f"-{X}"),
        LATER,
        "call 2, since traced is compiled for the shapes",
        2,
    ),
    "size 1": (
        calling("return x.squeeze(0) * 2", f"{X}[:1]", X, "torch.ones(1, 3)"),
        (*LATER, "other sizes"),
        "call 2, since",
        2,
    ),
    "strides": (calling("return x * x.stride(0)", X, f"{X}.t()", X), LATER, "call 2, since", 2),
    "dtype": (calling("return x * x.itemsize", X, f"{X}.double()", X), LATER, "call 2, since", 2),
    "number": (
        calling("return x * float(n)", f"{X}, 2.0", f"{X}, 3.0", f"{X}, 2.0", parameters="x, n"),
        LATER,
        "call 2, since",
        2,
    ),
    "same tensor twice": (
        calling("return x * y", f"*[{X}] * 2", f"{X}, {X}", parameters="x, y"),
        LATER,
        "call 2, since",
        1,
    ),
    "exception": (
        calling(
            "return x[i]", *(f"{X}, torch.tensor([{i}])" for i in (0, 1, 7)), parameters="x, i"
        ),
        LATER,
        "call 3, since traced need not raise",
        2,
    ),
    "state": (
        calling("log.append(1)\nreturn x * (1 + len(log) // 3)", X, X, X, rest="log = []"),
        LATER,
        "call 3, since traced does not keep the state",
        2,
    ),
    "hidden state": (
        calling("return x * next(scales)", X, X, X, rest="scales = iter([2, 2, 3])"),
        LATER,
        "call 3, since",
        2,
    ),
    "buffer": (COUNTING.replace("STEP", "1"), LATER, "calls 2, 3, since", 1),
    "kept buffer": (COUNTING.replace("STEP", "1"), (*LATER, "buffers"), "the changes to var", 3),
    "state in a buffer": (
        COUNTING.replace("STEP", "1 + self.calls // 3"),
        (*LATER, "buffers"),
        "call 3, since",
        2,
    ),
    "write": (
        calling("return x.add_(1) * 2", X, f"(again := {X})", "again", X),
        LATER,
        "call 3, since traced does not keep what earlier calls have written",
        3,
    ),
    "gradient": (
        calling("return x * x", f"{X}.requires_grad_()", rest="GRAD = True"),
        (),
        "the gradients, since traced does not keep them",
        1,
    ),
    "view": (calling("return x.t()", X), (), "the overlaps of results", 1),
}
EXCUSES["kept write"] = (EXCUSES["write"][0], (*LATER, "writes"), "", 3)


@pytest.mark.parametrize("name", EXCUSES)
def test_what_is_not_preserved_is_named_and_hides_no_other_fault(executor, traced, name):
    source, kept, said, call = EXCUSES[name]
    right = verdict_of(executor, traced(source, kept))
    assert right.kind is Kind.OK, right.detail
    assert f"not judged: {said}" in right.detail if said else "not judged: call" not in right.detail
    assert verdict_of(executor, traced(source, kept, wrong_call=call)).kind is Kind.WRONG


@pytest.mark.parametrize("name", ["shape", "strides", "number", "state"])
def test_a_compiler_that_claims_more_is_held_to_it(executor, traced, name):
    assert verdict_of(executor, traced(EXCUSES[name][0], EVERYTHING)).kind is Kind.WRONG


def test_shared_memory_is_excused_only_if_it_is_written_to(executor, traced):
    def judged(body, arguments, **options):
        source = source_of(body, f"*(lambda x: ({arguments}))({X})", parameters="x, y")
        return verdict_of(executor, traced(source, ("writes",), **options))

    written = judged("x.add_(1)\nreturn y * 2", "x, x[0]")
    assert written.kind is Kind.UNSUPPORTED
    assert "writes to shared memory" in written.detail
    assert judged("return x * y", "x, x[0]", wrong_call=1).kind is Kind.WRONG
    assert judged("x.add_(1)\nreturn y * 2", "x[1], x[0]", wrong_call=1).kind is Kind.WRONG


def test_a_changed_list_is_an_effect_but_a_write_to_its_tensor_is_not(executor, traced):
    source = source_of("x.pop().add_(1)\nreturn x[0] * 2", f"[{X}, {X}]")
    lost = verdict_of(executor, traced(source, ("writes",)))
    assert lost.mismatched == ("argument x[1]",)


def test_a_change_to_the_shape_of_an_argument_is_an_effect(executor, traced):
    source = source_of("return x.unsqueeze_(0) * 2", X)
    assert "changes one in place" in verdict_of(executor, traced(source, ("writes",))).detail
    source = source_of("return x.clone().unsqueeze_(0)", X)
    assert verdict_of(executor, traced(source, ("writes",), wrong_call=1)).kind is Kind.WRONG


def test_jax_leaves_out_other_shapes_too(executor, traced):
    calls = "jnp.ones(3)", "jnp.ones(4)", "np.zeros(3, 'float32')"
    source = calling("return x * 2", *calls, rest="import numpy as np", framework="jax")
    right = verdict_of(executor, traced(source, LATER, "jax"))
    assert right.kind is Kind.OK
    assert "not judged: call 2, since traced is compiled for the shapes" in right.detail
    wrong = verdict_of(executor, traced(source, LATER, "jax", wrong_call=2))
    assert wrong.mismatched == ("call 3: result",)


@pytest.mark.slow
def test_a_reproducer_leaves_out_the_same_calls(traced, tmp_path):
    trial = traced(*EXCUSES["shape"][:2])
    program = standing_alone(adapter_for("traced").program_of(trial), trial.target)
    for name, content in program.files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    script = f"{program.source}\nprint(*build()({{}}).entries, sep='\\n')"
    names = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "call 3: result" in names and "call 2" not in names
