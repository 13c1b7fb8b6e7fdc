"""The script reducer keeps what a script compares, and dissolves classes."""

import asyncio
import io
import re
import sys
import traceback
from contextlib import redirect_stdout
from types import SimpleNamespace

import pytest

from tensorhunt.reducers.pool import ExecutorPool
from tensorhunt.reducers.script import ScriptReduction
from tensorhunt.reducers.script.failure import FailureSpec, ScriptOutcome
from tensorhunt.reducers.script.methods import inline_methods
from tensorhunt.reducers.script.source import Script
from testkit.commands import tensorhunt


def run(text):
    """Run a script in this process, which is far quicker than in a fork."""
    status, stderr = 0, ""
    with redirect_stdout(io.StringIO()) as stdout:
        try:
            exec(text, {"__name__": "__main__"})
        except SystemExit as stop:
            status = int(bool(stop.code))
        except Exception:
            status, stderr = 1, traceback.format_exc(limit=1, chain=False)
    return ScriptOutcome(status, stdout.getvalue(), stderr)


def reduced(text, message=None):
    async def lane(_, candidate, *limits):
        return run(candidate)

    async def reduce():
        reduction = ScriptReduction(ExecutorPool([lane]), text, 9, id, id, fresh=True)
        return await reduction.reduce(FailureSpec([re.compile(message)] if message else ()))

    return asyncio.run(reduce())


@pytest.fixture
def compiler(monkeypatch):
    """Stand-ins for PyTorch and JAX, under which `flip` does nothing until the bug is fixed."""
    state = SimpleNamespace(is_compiling=False, is_fixed=False)

    def compile_(function=None, backend="inductor"):
        assert function is None or callable(function)  # an error that looks like the mismatch

        def compiled(*arguments):
            state.is_compiling = backend != "eager"
            try:
                return function(*arguments)
            finally:
                state.is_compiling = False

        return compiled if function else lambda function: compile_(function, backend)

    def flip(x):
        return x if state.is_compiling and not state.is_fixed else x[::-1]

    for name in ("torch", "jax"):
        monkeypatch.setitem(
            sys.modules, name, SimpleNamespace(compile=compile_, jit=compile_, flip=flip)
        )
    return state


PRELUDE = """\
import copy, sys
import numpy as np
import torch
from jax import jit
def f(x, spare):
    x += np.sin(spare)
    return torch.flip(x) * 3
def make():
    np.random.seed(0)
    return np.random.rand(8)
"""
COMPILED = {
    "variables": """
x = make()
fast = torch.compile(f, backend='aot_eager')
want = f(x.copy(), 7)
got = fast(x.copy(), 7)
assert np.allclose(got, want, atol=0.001)
""",
    "inline, with a message": """
assert np.allclose(f(make(), 7), jit(f)(make(), 7), atol=0.001), 'results differ'
""",
    "decorated twin": """
@torch.compile(backend='aot_eager')
def g(x, spare):
    x += np.sin(spare)
    return torch.flip(x) * 3
a, b = make(), make()
np.testing.assert_allclose(actual=g(a, 7), desired=f(b, 7), atol=0.001)
""",
    "threshold": """
limit = 0.001
x = make()
error = np.abs(f(x.copy(), 7) - jit(f)(x.copy(), 7)).max()
if error > limit:
    sys.exit(1)
""",
    "helper in a loop": """
def check(function, x, tolerance=0.001):
    fast = torch.compile(function, backend='aot_eager')
    np.testing.assert_allclose(fast(x.copy(), 7), function(x.copy(), 7), atol=tolerance)
for _ in range(2):
    check(np.add, make())
    check(f, make())
""",
    "handler": """
def observe(function):
    return [function(make(), 7)]
want = observe(f)
try:
    for a, b in zip(observe(jit(f)), want):
        np.testing.assert_allclose(a, b, atol=0.001)
except Exception:
    sys.exit(1)
""",
    "module": """
class Model:
    def __init__(self, spare):
        self.spare = spare
    def step(self, x):
        return f(x, self.spare)
    def __call__(self, x):
        y = self.step(x)
        return y + 5
model = Model(7)
fast = torch.compile(copy.deepcopy(model), backend='aot_eager')
same = np.allclose(model(make()), fast(make()), atol=0.001)
if not same:
    raise RuntimeError('mismatch')
""",
    "two back ends": """
a = torch.compile(f, backend='eager')(make(), 7)
b = torch.compile(f, backend='aot_eager')(make(), 7)
assert np.allclose(a, b, atol=0.001)
""",
}


@pytest.mark.parametrize("name", COMPILED)
def test_the_result_shrinks_and_passes_once_the_compiler_is_fixed(compiler, name):
    small = reduced(PRELUDE + COMPILED[name])
    assert run(small).status == 1
    assert "0.001" in small and small.count("backend=") == COMPILED[name].count("backend=")
    assert not any(gone in small for gone in ("sin", "7", "* 3", "class"))
    assert "spare" not in small or name == "handler"
    compiler.is_fixed = True
    assert run(small).status == 0


TWO_SUMS = """\
import numpy as np
def prepare(x):
    return np.abs(x) + 7
def slow(x):
    return sum(prepare(x))
def fast(x):
    print('fast')
    return sum(prepare(x)[:4])
"""


@pytest.mark.parametrize(
    "test",
    [
        "assert np.isclose(slow(np.arange(64) * 9), fast(np.arange(64) * 9), atol=0.001)",
        "x = np.random.default_rng(0).random(64) * 9\ngot = []\ngot.append(fast(x))\n"
        "if abs(got[0] - slow(x)) > 0.001:\n    print('differ')",
        "def check(a, b):\n    assert np.isclose(a, b, atol=0.001)\nx = np.ones(64) * 9\n"
        "check(np.sum(x), sum(x))\ncheck(slow(x), fast(x))",
        "def run(f):\n    return f(np.ones(64) * 9)\nassert abs(run(slow) - run(fast)) < 0.001",
    ],
)
def test_two_implementations_stay_while_what_they_share_shrinks(test):
    small = reduced(TWO_SUMS + test, "differ" if "differ" in test else None)
    assert "[:4]" in small and "0.001" in small
    assert not any(gone in small for gone in ("64", "9", "7", "np.sum", '"fast"'))
    fixed = run(small.replace("[:4]", ""))
    assert (fixed.status, fixed.stdout) == (0, "")


def test_a_comparison_that_is_not_the_failure_goes():
    assert reduced(TWO_SUMS + "x = int('x')\nassert slow(x) == fast(x)") == 'int("x")\n'


def test_a_wrong_result_of_torch_compile_stays_one():
    torch = pytest.importorskip("torch")
    text = (
        "import torch\ntorch.compiler.reset()  # autodd: freeze\n"
        "def f(x):\n    x.unfold(0, 1, 2).neg_()\n    return x + 5\n"
        "x = torch.ones(2)\ncompiled = torch.compile(f, backend='aot_eager')\n"
        "assert torch.allclose(f(x.clone()), compiled(x.clone()))\n"
    )
    small = reduced(text)
    assert "+ 5" not in small and "unfold" in small
    assert run(small).status == 1 and run(small.replace("aot_eager", "eager")).status == 0
    torch.compiler.reset()


def test_the_command_points_to_function_cases_and_can_be_told_to_keep_less(tmp_path):
    (tmp_path / "jax.py").write_text("def jit(f):\n    return lambda x: 0\n")
    (script := tmp_path / "bug.py").write_text("import jax\nassert abs(1) == jax.jit(abs)(1)\n")
    done = tensorhunt("reduce", script, "-o", tmp_path / "small.py", "--loose")
    assert done.stdout.count("-c xla") == 1
    assert "jit" not in (tmp_path / "small.py").read_text()


CLASSES = """\
class Base:
    offset = 1
    def __init__(self, scale):
        self.scale = scale
        self.calls = 0
    @staticmethod
    def double(x):
        return 2 * x
class Inner:
    def forward(self, x):
        return -x
    def __call__(self, x):
        return self.forward(x)
class Outer(Base):
    def __init__(self, scale=3):
        super().__init__(scale + 1)
        self.inner = Inner()
    @property
    def bias(self):
        return self.offset + self.calls
    def step(self, x):
        self.calls += 1
        return self.double(x) * self.scale + self.bias
    def __call__(self, x):
        return self.inner(self.step(self.step(x)))
def main():
    model = Outer()
    print(model(5), list(map(model, [6])), model.calls)
main()
"""


def test_classes_dissolve_without_a_change_in_behaviour():
    script, printed = Script.parse(CLASSES), run(CLASSES).stdout
    while "class" in script.text:
        edits = filter(None, map(script.edited, inline_methods(script)))
        script = next(e for e in edits if e.size < script.size and run(e.text).stdout == printed)
    assert "self" not in script.text


def test_a_method_is_inlined_where_its_class_must_stay():
    text = (
        "class A:\n    def __init__(self, n):\n        self.n = n\n"
        "    def add(self, x):\n        return self.n + x\na = A(1)\nprint(a.add(2), A(3).add(4))\n"
    )
    script = Script.parse(text)
    (edited,) = map(script.edited, inline_methods(script))
    assert edited.text.endswith("print(a.n + 2, A(3).n + 4)\n") and "add" not in edited.text
