"""Load the cases that mutation starts from: windows of the user's models, and earlier bugs.

The windows of a function need its framework, so `campaign/own_functions` has a worker cut them.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

from tensorhunt.campaign.home import bundles_in
from tensorhunt.dashboards.bundle.disclosure import Disclosure
from tensorhunt.dashboards.bundle.reading import read_summary
from tensorhunt.generators.mutation import mutated
from tensorhunt.generators.values import Values, fraction
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.forms import derived_origin
from tensorhunt.graphs.onnx_io.feeds import input_types, named_dimensions, user_case
from tensorhunt.graphs.onnx_io.model_files import read_model
from tensorhunt.graphs.onnx_io.storage import read_case
from tensorhunt.graphs.scope import Scope

_PER_MODEL = 20
_MOST_MODELS = 200
_MOST_BUGS = 100


def model_paths(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise UserError(f"corpus: there is no folder {folder}")
    return sorted(p for p in folder.rglob("*") if p.suffix.lower() in (".onnx", ".onnxtxt"))


def model_seeds(folder: Path, scope: Scope) -> list[Case]:
    """Cut small windows out of the models, so that their weights need not reach the workers."""
    if not 0 < len(paths := model_paths(folder)) <= _MOST_MODELS:
        advice = f"give 1 to {_MOST_MODELS}{'' if paths else ', or function files'}"
        raise UserError(f"corpus: {folder} has {len(paths)} models; {advice}")
    rng = Random(0)
    seeds: list[Case] = []
    problems = []
    for path in paths:
        try:
            case = _small_case(path, Values(rng))
        except UserError as error:
            problems.append(
                f"corpus: {error}" if str(path) in str(error) else f"corpus: {path}: {error}"
            )
            continue
        windows = min(_PER_MODEL, len(case.graph.nodes) // scope.nodes[1] * 2 + 1)
        made = filter(None, (mutated(case, rng, scope, set()) for _ in range(windows)))
        seeds += (window.edited() for window in made)  # this drops their bounds
    if problems:
        raise UserError("\n".join([*problems, "fix these, or take them out of the folder"]))
    return seeds


def _small_case(path: Path, values: Values) -> Case:
    model = read_model(path)
    types = input_types(model, dict.fromkeys(named_dimensions(model), 2))
    return user_case(model, {name: values.draw(t, fraction) for name, t in types.items()})


def bug_seeds(home: Path) -> list[Case]:
    """Read the graphs of the latest bugs in this home, one for each id."""
    seeds = []
    for bundle in bundles_in(home)[-_MOST_BUGS:]:
        with suppress(UserError):  # a damaged old bundle is no reason to stop tonight
            is_users = Disclosure.in_summary(read_summary(bundle)).is_users
            origin = derived_origin("known bugs", is_users)
            seeds.append(replace(read_case(bundle).edited(), origin=origin))
    return seeds
