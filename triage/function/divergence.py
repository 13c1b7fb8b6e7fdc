"""Find the first operation of a function whose result is wrong, by returning the results of all."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.functions.editing import HOOK, case_of, hooked, with_preamble
from tensorhunt.functions.steps import Step, computing_code, step_id, steps_of
from tensorhunt.triage.function.oracle import FunctionOracle
from tensorhunt.triage.function.reference import (
    InvalidFunction,
    compiler_of,
    hides_operations,
    reference,
)
from tensorhunt.triage.function.values import flatten
from tensorhunt.triage.oracle.contrast import Divergence
from tensorhunt.triage.oracle.verdicts import Verdict

_ORACLE = FunctionOracle()
_MOST_ALONE = 8  # of the last values, each of which costs a compile
_EXPOSED = re.compile(r"(?:call \d+: )?result\['(\d+) ([^']+)'\]")
_IS_TENSOR = {"torch": "torch.Tensor", "jax": "jax.Array"}
_HEAD = """
import functools, {framework}
_values = []
def {hook}(step, value):
    if isinstance(value, {tensor}):
        _values.append((step, value{copy}))
    return value
"""
_TAIL = """
_whole = f
@functools.wraps(getattr(_whole, "forward", _whole), updated=())
def f(*arguments):
    _values.clear()
    _whole(*arguments)
    numbered = list(enumerate(_values))[{start}:{stop}]
    kept = {{str(n) + " " + step: value for n, (step, value) in numbered}}
    _values.clear()
    return kept
"""
# An exporter keeps only the buffers of the module that it is given.
_AS_MODULE = """
if isinstance(_whole, torch.nn.Module):
    _forward, f = f, torch.nn.Module()
    f.whole, f.forward = _whole, _forward
"""


def first_divergence(
    executor: Executor, trial: FunctionTrial, verdict: Verdict
) -> Divergence | None:
    """Find the first wrong operation, or else the last that touches what is wrong."""
    probe = _Probe(executor, trial, trial.case.tree, None)
    if hides_operations(executor, trial) and (flat := flatten(executor, trial)):
        flat_trial = trial.on(case_of(flat.tree, trial.case))
        if _ORACLE.judge(executor, flat_trial).kind.is_mismatch:
            probe = _Probe(executor, flat_trial, flat.tree, flat.lines)
    try:
        found = probe.wrong_gradient() if verdict.aspect == "gradient" else probe.wrong_value()
    except InvalidFunction:  # a value may be out of reach, as inside `vmap`
        found = None
    steps = steps_of(probe.tree)
    if not found and (writers := _writers_of(steps, probe.tree, verdict)):
        return probe.blame(writers[-1], verdict.detail, fused=False)
    return found


def _writers_of(steps: list[Step], tree: ast.Module, verdict: Verdict) -> list[Step]:
    """List the steps that name the wrong argument, if an argument is wrong, and otherwise all."""
    argument = re.search(r"argument (\w+)", verdict.mismatched[0])
    names = (n for n in ast.walk(tree) if isinstance(n, ast.Name))
    lines = {n.lineno for n in names if argument and n.id == argument[1]}
    return [step for step in steps if step.line in lines] or steps


@dataclass(frozen=True)
class _Probe:
    """Runs variants of a function that return some of the values that it computes."""

    executor: Executor
    trial: FunctionTrial
    tree: ast.Module
    users_lines: Mapping[int, int | None] | None  # if the tree is flattened

    def wrong_value(self) -> Divergence | None:
        count = len(self._steps())
        if found := self._first_wrong(0, count):
            return found
        alone = (self._first_wrong(n, n + 1) for n in range(max(count - _MOST_ALONE, 0), count))
        found = next(filter(None, alone), None) if count > 1 else None
        return found and replace(found, fused=True)

    def wrong_gradient(self) -> Divergence | None:
        """Bisect for the fewest values, from the first on, whose gradients are wrong."""
        steps = self._steps()
        right, wrong, detail = 0, len(steps) + 1, ""
        while wrong - right > 1:
            middle = (right + wrong) // 2
            verdict = _ORACLE.judge_valid(self.executor, self._exposing(0, middle))
            if verdict.aspect == "gradient":
                wrong, detail = middle, verdict.detail
            else:
                right = middle
        return self.blame(steps[wrong - 1], detail, fused=False) if detail else None

    def blame(self, step: Step, detail: str, *, fused: bool) -> Divergence:
        case, line = self.trial.case, None
        if self.users_lines is None:
            line = None if case.is_wrapper else step.line
        elif not case.is_wrapper or "module.mlir" in case.neighbours:
            line = self.users_lines.get(step.line)
        return Divergence(step.id, step.op, detail, fused, line)

    def _first_wrong(self, start: int, stop: int) -> Divergence | None:
        verdict = _ORACLE.judge_valid(self.executor, self._exposing(start, stop))
        pairs = zip(map(_EXPOSED.fullmatch, verdict.mismatched), verdict.details, strict=True)
        wrong = [(int(name[1]), name[2], detail) for name, detail in pairs if name]
        if not wrong:
            return None
        _, step, detail = min(wrong)
        detail = re.sub(r"result\['[^']+'\]", "its result", detail)
        return self.blame(self._by_id()[step], detail, fused=False)

    def _steps(self) -> list[Step]:
        """List the steps that make tensors, in the order and as often as they run."""
        entries, by_id = reference(self.executor, self._exposing(0, 10**9)).entries, self._by_id()
        names = (_EXPOSED.fullmatch(name) for name in entries if name.startswith("result"))
        return [by_id[name[2]] for name in names if name]

    def _by_id(self) -> dict[str, Step]:
        return {step.id: step for step in steps_of(self.tree)}

    def _exposing(self, start: int, stop: int) -> FunctionTrial:
        framework, steps = self.trial.case.framework, self._by_id()
        definitions = [d for d in computing_code(self.tree) if isinstance(d, ast.FunctionDef)]
        inner = (n for d in definitions for n in ast.walk(d) if n is not d)
        nested = (n for n in inner if isinstance(n, ast.Lambda | ast.FunctionDef))
        reachable = {n for d in definitions for n in ast.walk(d)}
        reachable -= {n for function in nested for n in ast.walk(function)}

        def label(node: ast.expr) -> str | None:
            return step_id(node) if node in reachable and step_id(node) in steps else None

        copy = ".clone()" if framework == "torch" else ""
        head = _HEAD.format(framework=framework, hook=HOOK, tensor=_IS_TENSOR[framework], copy=copy)
        tree = with_preamble(hooked(self.tree, label), head)
        tree.body += ast.parse(_TAIL.format(start=start, stop=stop)).body
        if framework == "torch" and "effects" not in compiler_of(self.trial).preserves:
            tree.body += ast.parse(_AS_MODULE).body
        return self.trial.on(case_of(tree, self.trial.case))
