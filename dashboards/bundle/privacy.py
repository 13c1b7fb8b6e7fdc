"""Find what a bundle still holds of a user's own model or function, and take out what it can."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tensorhunt.dashboards.bundle.disclosure import Disclosure
from tensorhunt.functions.calling.loading import FILE
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.forms import USER, AnyCase, is_users
from tensorhunt.graphs.wording import counted, listed
from tensorhunt.triage.findings import Bug

_OUR_NEIGHBOURS = ("stablehlo_loading.py",)
_MOST_LISTED, _MOST_NAMES = 8, 3
_FEW_ELEMENTS = 16  # up to this many small whole numbers tell nothing of a model


def disclosure_of(bug: Bug) -> Disclosure:
    """Find what the cases in a bug's `repro.zip` still hold of the user's original."""
    found = bug.finding.trial.case
    sources = [path for path, _ in setup.sources] if (setup := bug.trial.target.setup) else []
    own = [f"your setup in {listed(sources, _MOST_LISTED)}"] if sources else []
    if not is_users(found.origin):
        return Disclosure(originals=own)
    cases = [case for case in (bug.trial.case, bug.ordinary, bug.equivalent) if case]
    names = _names(cases[0])[:_MOST_NAMES] if found.origin == USER else []
    names += [found.cut_from] if found.cut_from else []
    return Disclosure(True, [*own, *_originals(found, cases, bug.minimal)], names)


def without_original(bug: Bug) -> Bug:
    """Drop from a user's bug the file's name and folder, and the results of the case as found."""

    def unnamed(case: Any) -> Any:
        is_named = isinstance(case, FunctionCase) and not case.is_wrapper
        return replace(case, name=FILE) if is_named else case

    if not is_users(bug.finding.trial.case.origin):
        return bug
    if (explanation := bug.explanation) and explanation.contrast_as_found:
        # The last statement on the elements is the one that goes with that contrast.
        elements = explanation.elements[:-1]
        explanation = replace(explanation, elements=elements, contrast_as_found=None)
    if explanation and (first := explanation.divergence) and first.file:
        is_given = Path(first.file) == Path(getattr(bug.finding.trial.case, "name", "")).absolute()
        first = replace(first, file=FILE if is_given else Path(first.file).name, code="")
        explanation = replace(explanation, divergence=first)
    others = {"ordinary": unnamed(bug.ordinary), "equivalent": unnamed(bug.equivalent)}
    trial = bug.trial.on(unnamed(bug.trial.case))
    return replace(bug, trial=trial, explanation=explanation, **others)


def _originals(found: AnyCase, cases: Sequence[AnyCase], minimal: bool) -> Iterator[str]:
    case = cases[0]
    whose = "your model" if found.origin == USER else "a mutant of your model"
    if isinstance(case, FunctionCase):
        whose = "" if case.is_wrapper else "your source"
        whose = "a window of your function" if found.cut_from else whose
        files = {name for some in cases for name in getattr(some, "neighbours", ())}
        if files := files.difference(_OUR_NEIGHBOURS):
            yield f"your file{'s' * (len(files) > 1)} {listed(sorted(files), _MOST_LISTED)}"
    is_whole = _size(case) >= _size(found) and len(case.operations) >= len(found.operations)
    if whose and (is_whole or not minimal):
        why = "which did not shrink" if is_whole else "whose reduction did not finish"
        yield f"{counted(case.length, case.unit)} of {whose}, {why}"
    before = _leaves(found)
    leaves = (item for some in cases for item in _leaves(some).items())
    kept = dict.fromkeys(name for name, value in leaves if not _is_filler(value, before.get(name)))
    if kept:
        yield f"weights or inputs that may have your values: {listed([*kept], _MOST_LISTED)}"


def _size(case: AnyCase) -> int:
    """Return a case's length, or a function's syntax nodes, since reduction reformats its lines."""
    if isinstance(case, FunctionCase) and not case.is_wrapper:
        return sum(1 for _ in ast.walk(case.tree))
    return case.length


def _leaves(case: AnyCase) -> Mapping[str, Any]:
    """Return a case's inputs, with its constants if its form has any."""
    return getattr(case, "leaves", case.inputs)


def _is_filler(value: Any, original: Any) -> bool:
    """Whether an array has only what reduction fills in: ones, a ramp, or small whole numbers.

    Any other may be cut out of the user's arrays, or computed from them. So may many small whole
    numbers, as in a mask or in quantized weights.
    """
    flat = np.ravel(value)
    if flat.dtype.kind in "OSU":
        return not flat.size
    if (flat == 1).all() or np.array_equal(flat, np.arange(flat.size) % 100 + 1):
        return True
    is_untouched = flat.size > 1 and original is not None and np.array_equal(value, original)
    is_small = flat.size <= _FEW_ELEMENTS and np.isin(flat.astype(complex), range(-9, 10)).all()
    return bool(is_small) and not is_untouched


def _names(case: AnyCase) -> list[str]:
    """List a graph's names, the longest first. Those of a function are plain to see in its text."""
    made = [name for operation in case.operations for name in operation.outputs]
    names = dict.fromkeys([*leaves, *made]) if (leaves := _leaves(case)) else ()
    return sorted((name[:60] for name in names if len(name) > 3), key=lambda name: -len(name))
