"""Find the form of a case, and judge trials of any form."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import AnyTrial
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.plugins import load_plugins
from tensorhunt.triage.form import Form
from tensorhunt.triage.function.form import FunctionForm
from tensorhunt.triage.graph.form import GraphForm
from tensorhunt.triage.oracle.base import BoundsByName
from tensorhunt.triage.oracle.verdicts import Verdict

_BUILT_IN: Mapping[str, Form[Any]] = {"graph": GraphForm(), "function": FunctionForm()}


@cache
def _forms() -> Mapping[str, Form[Any]]:
    return {**_BUILT_IN, **load_plugins("forms", _BUILT_IN, lambda kind: kind())}


def form_named(name: str) -> Form[AnyCase]:
    if form := _BUILT_IN.get(name) or _forms().get(name):
        return form
    raise UserError(f"cases of the form {name!r} cannot be read here; upgrade tensorhunt")


def form_of(case: AnyCase) -> Form[AnyCase]:
    return form_named(case.form)


def judge(executor: Executor, trial: AnyTrial, bounds: BoundsByName | None = None) -> Verdict:
    """Run a trial, and have the oracle of its form judge it. Raises `BrokenTarget`."""
    return form_of(trial.case).oracle.judge(executor, trial, bounds)
