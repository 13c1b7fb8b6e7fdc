"""Learn what the rules need to know of a user's code, and judge the variants that they make."""

import ast
from collections.abc import Awaitable, Callable, Sequence
from textwrap import indent

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.function.compiler import FunctionTrial
from tensorhunt.functions.calling.swapping import STALE
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.facts import Facts, without_sizes
from tensorhunt.graphs.errors import UserError
from tensorhunt.reducers.search import Problem, Search, all_except
from tensorhunt.rewriters.function.patterns import FunctionRule
from tensorhunt.rewriters.function.variants import (
    FunctionVariant,
    SaturatedFunction,
    single_rewrites,
)
from tensorhunt.rewriters.remedies import simplicity
from tensorhunt.rewriters.saturation import ONE_WHOLE_ITERATION, Step
from tensorhunt.triage.function.equivalence import difference
from tensorhunt.triage.function.facts import read_facts, watching
from tensorhunt.triage.function.reference import InvalidFunction, reference
from tensorhunt.triage.oracle.verdicts import Kind, Verdict
from tensorhunt.triage.registry import judge
from tensorhunt.workarounds.other_inputs import with_other_inputs
from tensorhunt.workarounds.sources import Source

Steps = tuple[Step, ...]

_MOST_LINES = 4  # in the place of one statement


class Rewrites:
    """All single rewrites of one piece of code, which can be combined into variants."""

    def __init__(self, code: FunctionCase, facts: Facts, rules: Sequence[FunctionRule]) -> None:
        saturated = SaturatedFunction(code, facts, rules, ONE_WHOLE_ITERATION)
        self.variant = saturated.variant
        singles = {step: v for step in saturated.steps if (v := saturated.variant([step]))}
        self.lines = {step: v.changes[0].statement.lineno for step, v in singles.items()}
        remedies = {rule.name: rule.remedy for rule in rules}
        ranks = ((step, v, simplicity(remedies[step.rule], v.added)) for step, v in singles.items())
        # Only those that a person would write, each with its place in the order.
        self.plain = {step: rank for step, v, rank in ranks if rank and _reads_well(v)}
        general = {v.case.source for v in single_rewrites(code, without_sizes(facts), rules)}
        self.for_any_size = {step for step, v in singles.items() if v.case.source in general}


def _reads_well(variant: FunctionVariant) -> bool:
    """Whether each change takes few lines, and calls no further operator by its internal name."""
    pairs = ((ast.unparse(change.statement), change.code) for change in variant.changes)
    return all(
        len(new.splitlines()) <= _MOST_LINES and new.count("torch.ops.") <= old.count("torch.ops.")
        for old, new in pairs
    )


async def fewest(
    steps: Steps, suffice: Callable[[Steps], Awaitable[bool]], deadline: float
) -> Steps:
    """Find by delta debugging which of some rewrites are needed."""
    problem: Problem[Steps] = Problem(suffice, tuple, len)
    search = Search(problem, steps, deadline)
    await search.settle([lambda s: s.remove(list, all_except)])
    return search.best


def facts_of(executor: Executor, trial: FunctionTrial, source: Source) -> Facts:
    """Run the case with the source watched. Raises `UserError` if the user's file has changed."""
    tree = ast.parse(source.shown.source)
    try:
        probing = source.case_with(watching(tree, source.functions(tree)))
        return read_facts(executor, trial.on(probing))
    except InvalidFunction as error:
        if STALE in str(error):
            problem = f"{source.name} {STALE}; write {trial.case.name} anew, as with `watch -o`"
            raise UserError(problem) from None
        return {}


def valid_other_inputs(executor: Executor, trial: FunctionTrial) -> list[int]:
    """List the positions of those other inputs with which the function can be run."""
    valid = []
    for position, other in enumerate(with_other_inputs(trial.case)):
        try:
            reference(executor, trial.on(other))
        except InvalidFunction:
            continue
        valid.append(position)
    return valid


def judge_variant(
    executor: Executor, trial: FunctionTrial, variant: FunctionCase, probes: Sequence[int]
) -> Verdict | None:
    """Return the variant's verdict, which is `ok` only if no other inputs show a bug either.

    Returns None if it does not do what the original does.
    """
    others = list(zip(with_other_inputs(trial.case), with_other_inputs(variant), strict=True))
    verdicts = []
    for original, other in [(trial.case, variant), *(others[position] for position in probes)]:
        try:
            if difference(executor, trial.on(original), other):
                return None
        except InvalidFunction:
            return None
        verdicts.append(verdict := judge(executor, trial.on(other)))
        if verdict.kind.is_bug or (other is variant and verdict.kind is not Kind.OK):
            return verdict
    return verdicts[0]


def sentences(variant: FunctionVariant) -> list[str]:
    """Describe each statement that a variant changes."""

    def quoted(code: str) -> str:
        return f"\n{indent(code, '    ')}\n" if "\n" in code else f" `{code}`"

    return [
        f"In line {change.statement.lineno},{quoted(ast.unparse(change.statement))} is replaced by"
        f"{quoted(change.code).rstrip()}"
        for change in variant.changes
    ]
