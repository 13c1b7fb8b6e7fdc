"""Check the names of a campaign's `focus` against its compilers, before it starts."""

import difflib
from collections.abc import Collection, Sequence

from tensorhunt.campaign.config.schema import Config
from tensorhunt.compilers.catalogue import read_catalogue
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import why_missing
from tensorhunt.compilers.trial import Target
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.operators import OPERATORS

_MOST_SUGGESTED = 3


def focused_targets(config: Config, targets: Sequence[Target]) -> list[Target]:
    """Refuse a name that no compiler has. Of the default compilers, keep those that it takes.

    Compilers are asked in turn until every name is found, since starting one takes seconds.
    """
    onnx_names = {name.lower() for name in OPERATORS}
    passes = list(config.focus.passes)
    ops = [name for name in config.focus.ops if name.lower() not in onnx_names]
    takes_all = config.compilers is not None or ops != config.focus.ops or not config.focus.names
    kept, pass_names, op_names, is_complete = [], set[str](), set(OPERATORS), True
    for target in targets:
        if not (passes or ops):
            break
        if why_missing(target):  # only the cluster has it
            kept.append(target)
            is_complete = False
            continue
        with Executor() as executor:
            catalogue = read_catalogue(executor, target)
        wanted = len(passes) + len(ops)
        passes = [name for name in passes if not catalogue.passes_named(name)]
        ops = [name for name in ops if not catalogue.has_operator(name)]
        kept += [target] if len(passes) + len(ops) < wanted else []
        pass_names |= catalogue.pass_names
        op_names |= catalogue.operator_names
    problems = [f"focus.passes: unknown pass {n!r}; {_nearest(n, pass_names)}" for n in passes]
    problems += [f"focus.ops: unknown operator {n!r}; {_nearest(n, op_names)}" for n in ops]
    if problems and is_complete:
        raise UserError("\n".join(problems))
    return list(targets) if takes_all else kept


def _nearest(word: str, known: Collection[str]) -> str:
    by_lower = {name.lower(): name for name in sorted(known, reverse=True)}
    close = difflib.get_close_matches(word.lower(), by_lower, _MOST_SUGGESTED, cutoff=0)
    if not close:
        return "these compilers name none"
    return f"the nearest are {', '.join(by_lower[name] for name in close)}"
