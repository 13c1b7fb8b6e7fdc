"""Have the reference of a function case computed in the sandbox, and read its answer."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.functions import FunctionCompiler, FunctionTrial
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.sandbox.signs import USERS_FAULT
from tensorhunt.compilers.trial import Failure
from tensorhunt.functions.calling.observation import from_outputs
from tensorhunt.functions.reference.notes import Notes

FEW_SAMPLES, MANY_SAMPLES = 4, 24
REFERENCE_SECONDS = 600
_GENERATED_SECONDS = 30  # a generated function that takes longer has begun to loop
_HIDDEN = 4  # one operation of the source seldom runs more operators than this


class InvalidFunction(Exception):
    """Raised for a function case that cannot be judged, because it is at fault itself."""


class UncompiledCrash(InvalidFunction):
    """Raised for a function case that ends its process even without the compiler."""


@dataclass(frozen=True)
class Reference:
    """What must be observed of a function under a correct compiler."""

    entries: Mapping[
        str, Mapping[str, Any]
    ]  # each with the `text`, `lo`, `hi` and `free` it must fit
    notes: Notes = field(default_factory=Notes)
    refusal: str = ""  # why the framework cannot hand it to the compiler at all


def compiler_of(trial: FunctionTrial) -> FunctionCompiler:
    compiler = adapter_for(trial.target.name).functions
    assert compiler is not None
    return compiler


def study(
    executor: Executor, trial: FunctionTrial, task: str, *arguments: Any, seconds: float = 0
) -> dict[str, Any]:
    """Run one of the sandbox's tasks on the uncompiled case. Raises `InvalidFunction`."""
    program = compiler_of(trial).study(trial, task, *arguments)
    seconds = seconds or (_GENERATED_SECONDS if trial.case.is_generated else REFERENCE_SECONDS)
    outcome = executor.run_repeatable(trial.target, replace(program, seconds=seconds))
    if outcome.failure:
        raise _why_not_run(outcome.failure)
    return from_outputs(outcome.outputs)


def reference(
    executor: Executor, trial: FunctionTrial, samples: int = FEW_SAMPLES, seconds: float = 0
) -> Reference:
    """Raises `InvalidFunction`."""
    task = f"{trial.case.framework}.reference.reference"
    found = study(executor, trial, task, samples, trial.strict, seconds=seconds)
    return Reference(found["entries"], Notes(**found.get("notes", {})), found.get("refusal", ""))


def hides_operations(executor: Executor, trial: FunctionTrial) -> bool:
    """Whether most of what the function computes is in modules, loops or other files."""
    case = trial.case
    is_plain = any(isinstance(s, ast.FunctionDef) and s.name == "f" for s in case.tree.body)
    has_classes = any(isinstance(statement, ast.ClassDef) for statement in case.tree.body)
    if not is_plain or has_classes or any(not name.endswith(".npy") for name in case.neighbours):
        return True
    operators = sum(reference(executor, trial).notes.operators.values())
    return case.uses_layers or operators > _HIDDEN * len(case.operations) + 10


def users_fault(failure: Failure) -> str:
    """Return the message of a failure that is the fault of the file or its options, or else ""."""
    is_users = failure.message.startswith(USERS_FAULT)
    return failure.message.removeprefix(USERS_FAULT) if is_users else ""


def _why_not_run(failure: Failure) -> InvalidFunction:
    """Say whose fault it is that a task on the uncompiled function has failed."""
    cause = failure.message.splitlines()[0]
    if failure.kind == "error":
        ours = f"this is a fault in tensorhunt, and not in the file; please report it: {cause}"
        return InvalidFunction(users_fault(failure) or ours)
    if failure.kind == "timeout" or cause.startswith("out of memory"):
        return InvalidFunction(f"tensorhunt's reference cannot finish; try smaller inputs: {cause}")
    return UncompiledCrash(f"it crashes without the compiler: {cause}")
