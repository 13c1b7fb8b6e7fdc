"""Read the trigger off a reduced function.

The reducer has tried the default dtype, plain values, a single call and no options, so whatever
else is left is needed.
"""

import re
from collections.abc import Mapping

from tensorhunt.functions.case import FunctionCase
from tensorhunt.triage.oracle.verdicts import Verdict
from tensorhunt.triage.trigger import Trigger, option_clause

_DTYPES = re.compile(r"\b(b?float16|float64|complex\d+|u?int(?:8|16)|uint32|uint64|float8_\w+)\b")
_NOT_FINITE = re.compile(r"""float\(["']-?(nan|inf)["']\)""")
_EMPTY = re.compile(r"(?:ones|zeros|empty)\(\(?(?:\d+, )*0\b")


def read_trigger(case: FunctionCase, verdict: Verdict, *, minimal: bool = True) -> Trigger:
    if not minimal:  # the options go first, and the details last
        return Trigger(tuple(_options(case)))
    needs = settings_needed(case, verdict, {})
    needs += [f"the dtype is {name}" for name in dict.fromkeys(_DTYPES.findall(case.source))][:1]
    inputs = case.source.partition("def inputs")[2]
    odd = [f"an input holds {name}" for name in _NOT_FINITE.findall(inputs)[:1]]
    odd += ["an input is empty"] if _EMPTY.search(inputs) else []
    return Trigger((*needs, *odd), is_degenerate=bool(odd))


def settings_needed(
    case: FunctionCase, verdict: Verdict, chosen: Mapping[str, object]
) -> list[str]:
    """List the clauses on how a function is compiled and called. `chosen` has its options."""
    needs = [*_options(case), *(option_clause(name, value) for name, value in chosen.items())]
    needs += [option_clause("dynamic", True)] if case.has_dynamic_shapes else []
    needs += ["it is called again"] if verdict.needs_later_call else []
    return list(dict.fromkeys(needs))


def _options(case: FunctionCase) -> list[str]:
    return [f"{name.rpartition('_options.')[2]} is set" for name in case.options]
