"""Reading operations off a function's source, and writing tensors into it."""

import io

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tensorhunt.functions import storage
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.literals import PATTERNS, TensorLiteral
from tensorhunt.functions.reference.ranges import Sampled, range_of
from tensorhunt.graphs.patterns import Pattern
from tensorhunt.reducers.function.draft import Draft
from tensorhunt.reducers.function.spelling import simplify_expressions, with_plain_f
from tensorhunt.reducers.script import blocks
from tensorhunt.triage.function.form import FunctionForm
from testkit.functions import source_of

DTYPES = st.sampled_from(["float16", "float32", "float64", "int8", "int64", "uint8", "bool"])
SHAPES = arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=5)
BODY = "y = (x * 2).flip(0)\ny[1:] += x[x.shape[0] - 1]\nreturn F.relu(y)"
CASE = FunctionCase(source_of(BODY, "torch.ones(3)"), "torch", {"data/w.bin": b"\xff"})


def evaluated(literal):
    class Files:
        @staticmethod
        def load(name):
            assert name == literal.file[0]
            return np.load(io.BytesIO(literal.file[1]))

    return eval(repr(literal), {"torch": torch, "np": Files}).numpy()


@settings(max_examples=200)
@given(arrays.arrays(DTYPES, SHAPES))
def test_a_literal_gives_back_its_values(values):
    made = evaluated(TensorLiteral("torch", values.dtype.name, values.shape, "given", values))
    np.testing.assert_array_equal(made, values, strict=True)


@settings(max_examples=200)
@given(DTYPES, SHAPES, st.sampled_from(PATTERNS[:-1]))
def test_a_pattern_has_its_dtype_and_shape(dtype, shape, pattern):
    made = evaluated(TensorLiteral("torch", dtype, shape, pattern))
    assert (made.dtype.name, made.shape) == (dtype, shape)


@given(arrays.arrays("float64", (4, 3)))
def test_a_range_holds_every_run_that_it_was_made_from(runs):
    lo, hi, free = range_of(Sampled(runs[0], runs[1:3]), [runs[3]])
    is_held = ((lo <= runs) & (runs <= hi)) | (np.isnan(lo) & np.isnan(runs))
    assert (is_held | free).all()


def test_operations_are_connected_through_variables():
    pattern = Pattern.of(CASE.operations)
    assert pattern.labels == ("mul", "flip", "write", "sub", "view", "write", "relu")
    assert {(0, 1), (1, 2), (4, 5), (1, 6)} <= set(pattern.edges)


def test_a_removed_operation_gives_way_to_its_operand():
    gone = {step.id for step in CASE.operations if step.op in ("flip", "relu")}
    smaller = FunctionForm().remover()(CASE, gone)
    assert "y = x * 2\n" in smaller.source
    assert "return y\n" in smaller.source


def test_a_case_is_stored_whole(tmp_path):
    for name, data in storage.case_files(CASE).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    assert storage.read_case(tmp_path).digest == CASE.digest
    assert storage.case_from_json(storage.case_to_json(CASE)).digest == CASE.digest


def test_a_module_gets_a_plain_function_with_the_same_parameters():
    source = (
        "class M:\n  def __call__(self, a, b): return a - b\nf = M()\ndef inputs(): return 5, 3"
    )
    draft = with_plain_f(Draft.of(FunctionCase(source, "torch")), 2)
    exec(draft.text, names := {})
    assert "def f(a, b):\n    return model(a, b)\n" in draft.text
    assert names["f"](*names["inputs"]()) == 2


def test_no_edit_takes_its_seed_from_a_random_generator():
    inputs = "torch.tensor(np.random.default_rng(49).integers(1, 9, (3,)))"
    draft = Draft.of(FunctionCase("import numpy as np\n" + source_of("return x", inputs), "torch"))
    edits = filter(None, map(draft.edited, simplify_expressions(draft)))
    texts = [edited.text for edited in edits]
    assert any("integers(1, 9)" in text for text in texts)
    assert not any("default_rng()" in text for text in texts)


CLASSES = """
import torch, triton, triton.language as tl

@triton.jit
def kernel(pointer, BLOCK: tl.constexpr):
    pass

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.depth = 2

    @staticmethod
    def scale(x):
        return x * 2

    @torch.no_grad()
    def forward(self, x: torch.Tensor):
        return Net.scale(x)

f = Net()
"""


@pytest.mark.parametrize(
    ("text", "may_go"),
    [
        *((text, False) for text in ("@staticmethod", "@triton.jit", "tl.constexpr", "super()")),
        *((text, True) for text in ("@torch.no_grad()", "torch.Tensor", "self.depth")),
    ],
)
def test_no_edit_drops_what_makes_a_definition_valid(text, may_go):
    draft = Draft.of(FunctionCase(CLASSES, "torch"))
    edits = [*map(draft.edited, blocks.drop_decorations(draft))]
    edits += (blocks.without(draft, frozenset([key])) for key in blocks.removable(draft, 2))
    assert any(text not in edited.text for edited in edits if edited) == may_go
