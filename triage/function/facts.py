"""Ask the sandbox for the facts about a function's expressions."""

import ast
from dataclasses import replace
from functools import partial

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.functions.editing import HOOK, hooked, source_of, value_expressions
from tensorhunt.functions.facts import Facts, TensorFacts
from tensorhunt.functions.steps import computing_code, step_id
from tensorhunt.functions.tasks import FindFacts
from tensorhunt.graphs.tensors import TensorType
from tensorhunt.triage.function.reference import InvalidFunction, study


def find_facts(executor: Executor, trial: FunctionTrial) -> Facts:
    """Run the case uncompiled. Nothing is known of a case that cannot be run."""
    case = trial.case
    functions = (code for code in computing_code(case.tree) if isinstance(code, ast.FunctionDef))
    watched = {node for function in functions for node in value_expressions(function)}
    tree = hooked(case.tree, lambda node: step_id(node) if node in watched else None)
    probing = trial.on(replace(case, source=source_of(tree)))
    try:
        found = study(executor, probing, partial(FindFacts, hook=HOOK))
    except InvalidFunction:
        return {}
    return {
        label: TensorFacts(TensorType(dtype, tuple(shape)), is_stable, is_returned)
        for label, (dtype, shape, is_stable, is_returned) in found.items()
    }
