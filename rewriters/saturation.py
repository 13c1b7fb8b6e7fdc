"""Grow an e-graph of equivalent terms by applying the rules.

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
from typing import Any, Protocol

from egglog import bindings

from tensorhunt.rewriters.patterns import Query
from tensorhunt.rewriters.terms import Head, Term

Tables = dict[str, bindings.FrozenFunction]
_ITERATIONS = 2
_REWRITES_PER_ITERATION = 14
ONE_WHOLE_ITERATION = (1, 5000)  # the effort at which each rule is applied wherever it can be

_USUAL_ARITIES = range(4)
_MAX_USES = 200  # an engine is then replaced, since each use leaks about 25 KB despite `pop`


class AnyRule(Protocol):
    """A rewrite rule for graphs or for functions, as saturation needs it."""

    @property
    def name(self) -> str: ...
    @property
    def query(self) -> Query: ...
    def rewrite(self, it: Any, heads: Sequence[Head], terms: Sequence[Any]) -> Term | None: ...


@dataclass(frozen=True)
class Step:
    """One application of a rewrite rule during equality saturation."""

    rule: str
    before: Term
    after: Term


@dataclass(frozen=True)
class Saturated:
    """The result of saturation: the e-class of every term, and the rewrites that were applied."""

    classes: dict[Term, int]  # the original terms come first
    steps: Sequence[Step]


class _Engine:
    """An egglog e-graph with the rules compiled in. It is costly to make, so cases share it."""

    def __init__(self, rules: Sequence[AnyRule]) -> None:
        self.graph = bindings.EGraph()
        self.uses = 0
        self._arities: set[int] = set()
        self.run("(sort Term) (constructor Ref (i64) Term)")
        self.declare_arities([*_USUAL_ARITIES, *(c.arity for r in rules for c in r.query.calls)])
        for rule in rules:
            query = rule.query
            sorts = ["Term", *["i64"] * len(query.heads), *["Term"] * len(query.terms)]
            row = ["it", *query.heads, *(f"term-{name}" for name in query.terms)]
            self.run(
                f"(relation match-{rule.name} ({' '.join(sorts)}))"
                f"(rule ({query.facts}) ((match-{rule.name} {' '.join(row)})))"
            )

    def declare_arities(self, arities: Iterable[int]) -> None:
        for arity in set(arities) - self._arities:
            self.run(f"(constructor Node{arity} (String i64 {'Term ' * arity}) Term)")
            self._arities.add(arity)

    def run(self, program: str) -> None:
        self.graph.run_program(*self.graph.parse_program(program))

    @contextmanager
    def scratch_scope(self) -> Iterator[None]:
        self.uses += 1
        arities = set(self._arities)
        self.run("(push)")
        try:
            yield
        finally:
            self.run("(pop)")
            self._arities = arities


class _Engines(threading.local):
    """The engines of the current thread, since egglog refuses an e-graph from another thread."""

    def __init__(self) -> None:
        self.by_rules: dict[tuple[Query, ...], _Engine] = {}

    def get(self, rules: Sequence[AnyRule]) -> _Engine:
        queries = tuple(rule.query for rule in rules)
        if queries not in self.by_rules or self.by_rules[queries].uses >= _MAX_USES:
            self.by_rules[queries] = _Engine(rules)
        return self.by_rules[queries]


_ENGINES = _Engines()


def saturate(
    terms: Sequence[Term],
    rules: Sequence[AnyRule],
    rng: Random,
    admits: Callable[[Term], bool],
    effort: tuple[int, int] | None = None,
) -> Saturated:
    """Apply the rules to a case's `terms`, which are listed operands first.

    Rules only add terms that `admits` accepts. `effort` is (iterations, rewrites in each).
    """
    iterations, limit = effort or (_ITERATIONS, max(_REWRITES_PER_ITERATION, len(terms) // 2))
    engine = _ENGINES.get(rules)
    with engine.scratch_scope():
        state = _Saturation(engine, admits)
        for term in terms:
            state.add(term)
        for _ in range(iterations):
            state.rewrite(rules, rng, limit)
        return Saturated(state.classes(), state.steps)


class _Saturation:
    """The saturation of one case: its terms, their numbers in egglog, and the rewrites so far."""

    def __init__(self, engine: _Engine, admits: Callable[[Term], bool]) -> None:
        self._engine, self._admits = engine, admits
        self._ids: dict[Term, int] = {}
        self._heads: dict[Head, int] = {}
        self._actions: list[str] = []
        self._applied: set[tuple[str, tuple[Term, ...], tuple[Head, ...]]] = set()
        self._flushes = 0
        self.steps: list[Step] = []

    def add(self, term: Term) -> int:
        if term not in self._ids:
            args = " ".join(f"(Ref {self.add(arg)})" for arg in term.args)
            self._engine.declare_arities([len(term.args)])
            number = self._ids[term] = len(self._ids)
            head = self._heads.setdefault(term.head, len(self._heads))
            node = f'(Node{len(term.args)} "{term.head.op}" {head} {args})'
            self._actions.append(f"(union (Ref {number}) {node})")
        return self._ids[term]

    def rewrite(self, rules: Sequence[AnyRule], rng: Random, limit: int) -> None:
        """Apply a sample of the matches. Rules take turns, so the prolific ones crowd none out."""
        tables = self._flush("(run 1)")
        members = self._members(tables)
        # A guard can see a constant's value, so a constant represents its class.
        representative = {c: min(ts, key=lambda t: t.value is None) for c, ts in members.items()}
        heads, to_int = list(self._heads), self._engine.graph.value_to_i64

        def attempts(rule: AnyRule) -> Iterator[Step]:
            rows, count = tables[f"match-{rule.name}"].rows, len(rule.query.heads)
            for row in rng.sample(rows, len(rows)):
                root, *rest = row.inputs
                matched = tuple(heads[to_int(value)] for value in rest[:count])
                it, *terms = (representative[value] for value in (root, *rest[count:]))
                key = (rule.name, (it, *terms), matched)
                if key not in self._applied:
                    self._applied.add(key)
                    after = rule.rewrite(it, matched, terms)
                    if after is not None and after is not it and self._is_admitted(after):
                        yield Step(rule.name, it, after)

        # Larger patterns match more rarely and are more telling, so they go first.
        order = sorted(rules, key=lambda rule: rng.random() * 2 - len(rule.query.calls))
        for step in islice(_round_robin(map(attempts, order)), limit):
            before, after = self.add(step.before), self.add(step.after)
            self._actions.append(f"(union (Ref {before}) (Ref {after}))")
            self.steps.append(step)

    def classes(self) -> dict[Term, int]:
        members = self._members(self._flush()).values()
        found = {term: self._ids[terms[0]] for terms in members for term in terms}
        return {term: found[term] for term in self._ids}

    def _is_admitted(self, term: Term) -> bool:
        known = term in self._ids or not term.args
        return known or (self._admits(term) and all(map(self._is_admitted, term.args)))

    def _flush(self, command: str = "") -> Tables:
        """Send the pending actions to egglog, run `command`, and return egglog's tables."""
        # egglog compiles every top-level action separately; as one rule they are compiled once.
        self._flushes += 1
        name, actions, self._actions = f"batch{self._flushes}", " ".join(self._actions), []
        self._engine.run(f"(ruleset {name}) (rule () ({actions}) :ruleset {name}) (run {name} 1)")
        self._engine.run(command)
        return self._engine.graph.freeze().functions

    def _members(self, tables: Tables) -> dict[bindings.Value, list[Term]]:
        """Group the terms by e-class, oldest first."""
        terms, members = list(self._ids), defaultdict(list)
        to_int = self._engine.graph.value_to_i64
        for number, class_ in sorted((to_int(r.inputs[0]), r.output) for r in tables["Ref"].rows):
            members[class_].append(terms[number])
        return members


def _round_robin(sources: Iterable[Iterator[Step]]) -> Iterator[Step]:
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        if step := next(source, None):
            yield step
            waiting.append(source)
