"""Find the trigger of a graph's failure by experiment.

Each unusual property of the case is taken away in turn. If it still fails, the property stays away,
which leaves an ordinary case. If that cures it, the property is needed. It is the *key* if the
culprit pass still acts and is now right, since it is then the very check that the pass omits.
"""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.errors import InvalidNode
from tensorhunt.triage.graph.oracle import judge_graph
from tensorhunt.triage.graph.trigger.conditions import (
    FINDERS,
    Condition,
    Finder,
    dtypes,
    numbers,
    operand_orders,
    sizes,
)
from tensorhunt.triage.graph.trigger.siblings import operators
from tensorhunt.triage.oracle.products import product_of
from tensorhunt.triage.oracle.verdicts import Kind, Verdict, same_complaint
from tensorhunt.triage.trigger import Trigger, option_clause

_MOST_NODES = 24
_SECONDS = 12  # after which no further experiment is started
_GUESSES = (operand_orders, numbers)  # their edits mostly just keep a pass from acting


def study_trigger(
    executor: Executor, trial: Trial, verdict: Verdict, culprit: Sequence[str], minimal: bool
) -> tuple[Trigger, Case]:
    """Return the trigger, and the most ordinary case that still fails."""
    if trial.case.length > _MOST_NODES:
        return Trigger(), trial.case
    study = _Study(executor, trial, verdict, culprit)
    for finder in (finder for finder in FINDERS if finder not in _GUESSES):
        study.take_away(finder)
    if study.can_tell_if_culprit_acts:
        study.guess()
        study.try_siblings()
    # A finished reduction has dropped the options that are not needed.
    return study.trigger(trial.case, trial.choices.options if minimal else {}), study.case


def has_trigger(
    executor: Executor, trial: Trial, verdict: Verdict, culprit: Sequence[str], key: str
) -> bool:
    """Whether taking the property with this key away makes the culprit right."""
    study = _Study(executor, trial, verdict, culprit)
    conditions = (c for finder in (*FINDERS, operators) for c in finder(trial.case) if c.key == key)
    return any(study.is_key(study.results(condition)) for condition in conditions)


@dataclass
class _Study:
    """The experiments on one failure, and the case as ordinary as they have made it so far."""

    executor: Executor
    trial: Trial
    verdict: Verdict
    culprit: Sequence[str]
    needs: list[tuple[Condition, bool]] = field(default_factory=list)  # each with whether it is key
    spares: list[str] = field(default_factory=list)
    deadline: float = field(default_factory=lambda: time.monotonic() + _SECONDS)

    @property
    def case(self) -> Case:
        return self.trial.case

    @property
    def can_tell_if_culprit_acts(self) -> bool:
        adapter = adapter_for(self.trial.target.name)
        is_seen = adapter.listener or adapter.product(self.trial)
        return bool(is_seen and any(map(adapter.is_narrow, self.culprit)))

    def take_away(self, finder: Finder) -> None:
        tried: set[str] = set()
        while condition := next((c for c in finder(self.case) if c.name not in tried), None):
            tried.add(condition.name)
            results = []
            for case, verdict in self.results(condition):
                if same_complaint(self.verdict, verdict):
                    self.trial = self.trial.on(case)
                    self.spares.append(condition.noun)
                    break
                results.append((case, verdict))
            else:
                if results and results[0][1].kind is Kind.OK:
                    self.needs.append((condition, bool(condition.key) and self.is_key(results)))

    def guess(self) -> None:
        """Try other orders and numbers. Where two faults hide each other, take one away first."""
        if any(is_key for _, is_key in self.needs) or self._try_guesses():
            return
        start = self.trial
        for condition in [c for finder in _GUESSES for c in finder(start.case)]:
            for case, verdict in self.results(condition):
                self.trial = start.on(case)
                if same_complaint(self.verdict, verdict) and self._try_guesses():
                    return
        self.trial = start

    def try_siblings(self) -> None:
        """If no other check is omitted, see whether the pass is right for a sibling operator."""
        if not any(is_key for _, is_key in self.needs):
            self.needs += [(c, True) for c in operators(self.case) if self.is_key(self.results(c))]

    def _try_guesses(self) -> bool:
        conditions = (condition for finder in _GUESSES for condition in finder(self.case))
        keys = [(c, True) for c in conditions if self.is_key(self.results(c))]
        self.needs += keys
        return bool(keys)

    def results(self, condition: Condition) -> Iterator[tuple[Case, Verdict]]:
        for edit in condition.edits:
            with suppress(InvalidNode):
                if time.monotonic() < self.deadline and (case := edit()).digest != self.case.digest:
                    yield case, judge_graph(self.executor, self.trial.on(case))

    def is_key(self, results: Iterable[tuple[Case, Verdict]]) -> bool:
        return any(self._has_acted(*result) for result in results if result[1].kind is Kind.OK)

    def _has_acted(self, case: Case, verdict: Verdict) -> bool:
        """Ask the compiler's listener. An optimizer's pass has acted if it changes the product."""
        adapter, trial = adapter_for(self.trial.target.name), self.trial.on(case)
        if not (adapter.product(trial) and any(map(adapter.is_narrow, self.culprit))):
            return adapter.has_acted(self.culprit, verdict.fired)
        made = (product_of(self.executor, tried) for tried in (trial, trial.without(self.culprit)))
        return len({product and product.model for product in made}) > 1

    def trigger(self, reported: Case, options: Mapping[str, object]) -> Trigger:
        """Return what the experiments have shown, in words that are true of `reported`.

        The case has changed under them, so a need may be of a size or a dtype that they brought in.
        """
        brought_in = {c.clause for c in sizes(self.case) if not c.key}
        brought_in -= {c.clause for c in sizes(reported)}
        needs = [need for need in self.needs if need[0].clause not in brought_in]
        needs.sort(key=lambda need: (not need[1], need[0].is_degenerate))
        key = needs[0][0].key if needs and needs[0][1] else ""
        others = (c for c, is_key in needs[1:] if not key or (is_key and not c.is_degenerate))
        conditions = [*(condition for condition, _ in needs[:1]), *others]
        needed = {condition.noun for condition, _ in self.needs}
        spares = tuple(dict.fromkeys(noun for noun in self.spares if noun not in needed))
        clauses = [_as_reported(condition, reported) for condition in conditions]
        clauses[1:1] = (option_clause(name, value) for name, value in options.items())
        return Trigger(
            tuple(dict.fromkeys(clauses)),
            spares,
            key,
            is_degenerate=any(condition.is_degenerate for condition in conditions),
            options=tuple(options),
            attribute=next((c.attribute for c in conditions if c.attribute), ""),
            is_key_attribute=bool(key and conditions[0].attribute),
            large_integers=next((c.large_integers for c in conditions if c.large_integers), ""),
        )


def _as_reported(need: Condition, reported: Case) -> str:
    """Word a need of a dtype by the reported case's own, if it also fails in a plainer one."""
    own = [condition.clause for condition in dtypes(reported) if condition.key == need.key]
    return own[0] if own and need.clause not in own else need.clause
