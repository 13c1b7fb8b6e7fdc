"""Grow an e-graph under the rules.

egglog matches the patterns and keeps the congruence. Guards and right-hand sides need shapes and
permutations, so they run in Python between iterations, and their equalities are sent back.
"""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from random import Random

from egglog import bindings

from rewriters.patterns import RULES, Rule
from rewriters.terms import Head, Term

_ITERATIONS = 2
_REWRITES_PER_ITERATION = 14
_USUAL_ARITIES = range(4)
_MOST_LOANS = 200  # of one engine: each leaves some 25 KB behind that `pop` does not free


@dataclass(frozen=True)
class Step:
    """One application of a rule."""

    rule: str
    before: Term
    after: Term


@dataclass(frozen=True)
class Saturated:
    classes: dict[Term, int]  # the e-class of every term, the original ones first
    steps: Sequence[Step]


class _Engine:
    """One e-graph with the rules compiled in, which every case borrows: making it is the cost."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.graph = bindings.EGraph()
        self.loans = 0
        self._arities: set[int] = set()
        self.run("(sort Term) (constructor Ref (i64) Term)")
        self.declare([*_USUAL_ARITIES, *(call.arity for r in rules for call in r.query.calls)])
        for rule in rules:
            query = rule.query
            sorts = ["Term", *["i64"] * len(query.heads), *["Term"] * len(query.terms)]
            row = ["it", *query.heads, *(f"term-{name}" for name in query.terms)]
            self.run(
                f"(relation match-{rule.name} ({' '.join(sorts)}))"
                f"(rule ({' '.join(query.facts)}) ((match-{rule.name} {' '.join(row)})))"
            )

    def declare(self, arities: Iterable[int]) -> None:
        for arity in set(arities) - self._arities:
            self.run(f"(constructor Node{arity} (String i64 {'Term ' * arity}) Term)")
            self._arities.add(arity)

    def run(self, program: str) -> None:
        self.graph.run_program(*self.graph.parse_program(program))

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        self.loans += 1
        arities = set(self._arities)
        self.run("(push)")
        try:
            yield
        finally:
            self.run("(pop)")
            self._arities = arities


class _Engines(threading.local):
    """egglog refuses an e-graph from another thread."""

    def __init__(self) -> None:
        self.by_rules: dict[tuple[str, ...], _Engine] = {}


_ENGINES = _Engines()


def _engine(names: tuple[str, ...]) -> _Engine:
    if names not in _ENGINES.by_rules or _ENGINES.by_rules[names].loans >= _MOST_LOANS:
        _ENGINES.by_rules[names] = _Engine([RULES[name] for name in names])
    return _ENGINES.by_rules[names]


def saturate(
    terms: Sequence[Term],
    rules: Sequence[Rule],
    rng: Random,
    admits: Callable[[Term], bool],
    effort: tuple[int, int] | None = None,
) -> Saturated:
    """`terms` are a graph's, operands first. Rules only add terms that `admits` accepts.

    `effort` is the number of iterations, and of rewrites in each.
    """
    iterations, limit = effort or (_ITERATIONS, max(_REWRITES_PER_ITERATION, len(terms) // 2))
    engine = _engine(tuple(rule.name for rule in rules))
    with engine.borrowed():
        state = _State(engine, admits)
        for term in terms:
            state.add(term)
        for _ in range(iterations):
            state.rewrite(rules, rng, limit)
        return Saturated(state.classes(), state.steps)


class _State:
    def __init__(self, engine: _Engine, admits: Callable[[Term], bool]) -> None:
        self._engine, self._admits = engine, admits
        self._ids: dict[Term, int] = {}
        self._heads: dict[Head, int] = {}
        self._actions: list[str] = []
        self._applied: set[tuple[str, tuple[Term, ...], tuple[Head, ...]]] = set()
        self._batches = 0
        self.steps: list[Step] = []

    def add(self, term: Term) -> int:
        if term not in self._ids:
            args = " ".join(f"(Ref {self.add(arg)})" for arg in term.args)
            self._engine.declare([len(term.args)])
            number = self._ids[term] = len(self._ids)
            head = self._heads.setdefault(term.head, len(self._heads))
            op = term.head.op
            self._actions.append(
                f'(union (Ref {number}) (Node{len(term.args)} "{op}" {head} {args}))'
            )
        return self._ids[term]

    def rewrite(self, rules: Sequence[Rule], rng: Random, limit: int) -> None:
        """Apply a sample of the matches. Rules take turns, so the prolific ones crowd none out."""
        tables = self._tables("(run 1)")
        members = self._members(tables)
        # A guard can see a constant's value, so a constant speaks for its class.
        speaker = {c: min(found, key=lambda t: t.value is None) for c, found in members.items()}
        heads, to_int = list(self._heads), self._engine.graph.value_to_i64

        def attempts(rule: Rule) -> Iterator[Step]:
            rows, count = tables[f"match-{rule.name}"].rows, len(rule.query.heads)
            for row in rng.sample(rows, len(rows)):
                root, *rest = row.inputs
                matched = tuple(heads[to_int(value)] for value in rest[:count])
                it, *terms = (speaker[value] for value in (root, *rest[count:]))
                key = (rule.name, (it, *terms), matched)
                if key not in self._applied:
                    self._applied.add(key)
                    after = rule.rewrite(it, matched, terms)
                    if after is not None and after is not it and self._is_admitted(after):
                        yield Step(rule.name, it, after)

        # Larger patterns are rarer and say more, so they go first.
        order = sorted(rules, key=lambda rule: rng.random() * 2 - len(rule.query.calls))
        for step in islice(_in_turns(map(attempts, order)), limit):
            self._actions.append(
                f"(union (Ref {self.add(step.before)}) (Ref {self.add(step.after)}))"
            )
            self.steps.append(step)

    def classes(self) -> dict[Term, int]:
        members = self._members(self._tables()).values()
        found = {term: self._ids[terms[0]] for terms in members for term in terms}
        return {term: found[term] for term in self._ids}

    def _is_admitted(self, term: Term) -> bool:
        known = term in self._ids or not term.args
        return known or (self._admits(term) and all(map(self._is_admitted, term.args)))

    def _tables(self, command: str = "") -> dict[str, bindings.FrozenFunction]:
        # egglog compiles every top-level action apart; as one rule they are compiled once.
        self._batches += 1
        batch, actions, self._actions = f"batch{self._batches}", " ".join(self._actions), []
        self._engine.run(
            f"(ruleset {batch}) (rule () ({actions}) :ruleset {batch}) (run {batch} 1)"
        )
        self._engine.run(command)
        return self._engine.graph.freeze().functions

    def _members(
        self, tables: dict[str, bindings.FrozenFunction]
    ) -> dict[bindings.Value, list[Term]]:
        terms, members = list(self._ids), defaultdict(list)
        to_int = self._engine.graph.value_to_i64
        for number, value in sorted(
            (to_int(row.inputs[0]), row.output) for row in tables["Ref"].rows
        ):
            members[value].append(terms[number])
        return members


def _in_turns(sources: Iterable[Iterator[Step]]) -> Iterator[Step]:
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        if step := next(source, None):
            yield step
            waiting.append(source)
