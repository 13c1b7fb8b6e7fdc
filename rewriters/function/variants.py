"""Make the equivalent variants of a function: read its terms, saturate, and write some back."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import cast

from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.facts import Facts
from tensorhunt.functions.steps import operation_name
from tensorhunt.rewriters.extraction import Extractor
from tensorhunt.rewriters.function.patterns import FunctionRule, Purpose
from tensorhunt.rewriters.function.reading import read_statements
from tensorhunt.rewriters.function.rules import RULE_SETS
from tensorhunt.rewriters.function.terms import Code
from tensorhunt.rewriters.function.writing import Change, changed_source, changes
from tensorhunt.rewriters.saturation import ONE_WHOLE_ITERATION, Step, saturate

_SAMPLED_EFFORT = (2, 16)  # iterations, and rewrites in each
_MOST_REWRITES = 4  # in one variant


@dataclass(frozen=True)
class FunctionVariant:
    """An equivalent function, with the statements in which it differs from the original."""

    case: FunctionCase
    changes: Sequence[Change]

    @property
    def added(self) -> int:
        """How many more operations it has than the original."""
        return sum(_operations(ast.parse(c.code)) - _operations(c.statement) for c in self.changes)


def rules_for(case: FunctionCase, purpose: Purpose) -> list[FunctionRule]:
    """List the rules of a case's framework that serve a purpose.

    One that assumes its inputs needs a single call, and a contrived one is no workaround.
    """
    purposes = {"any"} if purpose == "hunting" and case.has_later_calls else {"any", purpose}
    rules = (rule for rule in RULE_SETS[case.framework].rules.values() if rule.purpose in purposes)
    return [rule for rule in rules if purpose == "hunting" or rule.remedy is not None]


def function_variants(
    case: FunctionCase, facts: Facts, rng: Random, count: int, *, for_exporter: bool = False
) -> list[FunctionCase]:
    """Return up to `count` distinct variants, each with a few random rewrites.

    An exporter ignores graph breaks, and has another converter for each lowered spelling.
    """
    rules = rules_for(case, "hunting")
    if for_exporter:
        lowerings = (r for r in rules_for(case, "workaround") if r.is_lowering and r not in rules)
        rules = [*(rule for rule in rules if not rule.is_barrier), *lowerings]
    graph = SaturatedFunction(case, facts, rules, _SAMPLED_EFFORT, rng)
    sizes = (min(rng.randint(1, _MOST_REWRITES), len(graph.steps)) for _ in range(count))
    made = filter(None, [graph.variant(rng.sample(graph.steps, size)) for size in sizes])
    return list({variant.case.source: variant.case for variant in made}.values())


def single_rewrites(
    case: FunctionCase, facts: Facts, rules: Sequence[FunctionRule]
) -> Iterable[FunctionVariant]:
    """Yield a variant for each rule and each place where it applies."""
    graph = SaturatedFunction(case, facts, rules, ONE_WHOLE_ITERATION)
    return filter(None, (graph.variant([step]) for step in graph.steps))


def simpler_functions(case: FunctionCase, facts: Facts) -> list[FunctionCase]:
    """Return the variants in which one rewrite saves operations, the smallest first."""
    rewrites = single_rewrites(case, facts, rules_for(case, "workaround"))
    shorter = sorted((v for v in rewrites if v.added < 0), key=lambda variant: variant.added)
    return [replace(variant.case, rules=case.rules) for variant in shorter]


class SaturatedFunction:
    """The e-graph of one function, from which variants are extracted."""

    def __init__(
        self,
        case: FunctionCase,
        facts: Facts,
        rules: Sequence[FunctionRule],
        effort: tuple[int, int],
        rng: Random | None = None,
    ) -> None:
        self._case, self._statements = case, read_statements(case, facts)
        roots = [statement.root for statement in self._statements]
        terms = _operands_first(roots)
        saturated = saturate(terms, rules, rng or Random(0), lambda term: True, effort)
        self.steps, self._extractor = saturated.steps, Extractor(saturated, terms, roots)

    def variant(self, steps: Iterable[Step]) -> FunctionVariant | None:
        extracted = self._extractor.rewritten(steps)
        changed = changes(self._case, self._statements, cast("list[Code]", extracted.roots))
        if not (changed and (source := changed_source(self._case, changed))):
            return None
        return FunctionVariant(replace(self._case, source=source, rules=extracted.rules), changed)


def _operations(tree: ast.AST) -> int:
    return sum(operation_name(node) is not None for node in ast.walk(tree))


def _operands_first(roots: Iterable[Code]) -> list[Code]:
    terms: dict[Code, None] = {}

    def visit(term: Code) -> None:
        if term not in terms:
            for arg in term.args:
                visit(arg)
            terms[term] = None

    for root in roots:
        visit(root)
    return list(terms)
