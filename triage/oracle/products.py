"""Judge ONNX Runtime on the model that an exporter or an optimizer has made.

That model has bounds of its own. If the runtime breaks them, the fault is not the maker's.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import onnx

from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.onnx_io.feeds import user_case
from tensorhunt.runner.tasks import Product
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

RUNTIME = "onnxruntime"


def product_of(executor: Executor, trial: Trial[Any]) -> Product | None:
    """Make the model that the trial's compiler passes on to the runtime, if it makes one."""
    program = adapter_for(trial.target.name).product(trial)
    return executor.sandbox(trial.target).run(program, trial.case.inputs).reply if program else None


def fault_of_runtime(
    executor: Executor, trial: Trial[Any], judge: Callable[[Executor, Trial], Verdict]
) -> Verdict | None:
    """Return a verdict that says so if the runtime fails on the trial's product, or declines it."""
    product, target = product_of(executor, trial), trial.target
    if not product:
        return None
    label = f"{RUNTIME} for {target.label}"
    runtime = replace(target, name=RUNTIME, label=label, options={}, setup=None)
    for inputs in product.calls:
        try:
            case = user_case(onnx.load_from_string(product.model), inputs)
        except UserError:  # the model is not valid for these inputs, which is its maker's fault
            return None
        verdict = judge(executor, Trial(case, runtime, Choices(optimize=False), trial.strict))
        if verdict.kind.is_bug or verdict.kind is Kind.UNSUPPORTED:
            return replace(as_fault_of_runtime(verdict, "the model that it has made"), declined=())
    return None


def as_fault_of_runtime(verdict: Verdict, model: str) -> Verdict:
    """Turn the runtime's verdict into one on the compiler before it, which cannot be judged."""
    if verdict.kind is Kind.UNSUPPORTED:
        return replace(verdict, detail=f"{RUNTIME} declines {model}: {verdict.detail}")
    detail = f"{RUNTIME} itself fails on {model}: {verdict.detail}"
    return Verdict(Kind.UNDECIDED, detail, is_fault_of_runtime=True)
