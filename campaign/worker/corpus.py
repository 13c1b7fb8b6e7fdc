"""Keep the cases that are worth mutating and rewriting."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from tensorhunt.graphs.forms import AnyCase

_NEW_PASS, _NEW_PAIR = 5.0, 1.0  # rewards
_MOST_LEARNED = 400
_MOST_PAIRS = 200_000
_RARE_FIRINGS = 30
KEPT_PER_PASS = 2  # cases that workers share, and that later campaigns start from
_LEARNED_WEIGHT = 3  # beside that of the bugs

_Language = tuple[str, str]  # a form, and the framework if it is that of functions


class Corpus:
    """The cases to mutate and to rewrite: the seeds, and those that made rare passes fire.

    For a function, a line of the compiler that runs for the first time counts as a new pass.
    """

    def __init__(self, rng: Random, seeds: Sequence[AnyCase]) -> None:
        self._rng = rng
        self._seeds: dict[_Language, list[AnyCase]] = defaultdict(list)
        self._learned: dict[_Language, list[AnyCase]] = defaultdict(list)
        self._pairs: set[tuple[str, str, str, str]] = set()  # a target, a pass and two operators
        self._firings: Counter[tuple[str, str]] = Counter()  # by target and pass
        for seed in seeds:
            self.add_seed(seed)

    def parents(self, form: str, bugs: Sequence[AnyCase], framework: str = "") -> Sequence[AnyCase]:
        """Choose the seeds, the bugs or the learned cases, so that none drowns in the others.

        Few functions are mutants, so their seeds are chosen as often as the learned ones.
        """
        seeds, learned = self._seeds[form, framework], self._learned[form, framework]
        found = [case for case in bugs if _language(case) == (form, framework)]
        every = [*[seeds] * (_LEARNED_WEIGHT if framework else 1), found]
        kinds = [kind for kind in (*every, *[learned] * _LEARNED_WEIGHT) if kind]
        return self._rng.choice(kinds) if kinds else ()

    def one_to_rewrite(self, form: str, framework: str = "") -> AnyCase | None:
        """Draw a window of a user's model or function, or a learned case."""
        parents = self.parents(form, (), framework)
        return self._rng.choice(parents) if parents else None

    def add_seed(self, case: AnyCase) -> None:
        self._seeds[_language(case)].append(case)

    def add(self, case: AnyCase) -> None:
        learned = self._learned[_language(case)]
        if len(learned) < _MOST_LEARNED:
            learned.append(case)
        else:
            learned[self._rng.randrange(_MOST_LEARNED)] = case

    def adopt(self, label: str, case: AnyCase, fired: Iterable[str]) -> None:
        """Add a case that another worker or an earlier campaign has kept."""
        if self.seldom_fired(label, fired):
            self._firings.update((label, name) for name in fired)
            self.add(case)

    def seldom_fired(self, label: str, fired: Iterable[str]) -> list[str]:
        """List those passes for which a further case is worth sharing."""
        return [name for name in fired if self._firings[label, name] < KEPT_PER_PASS]

    def is_rare(self, label: str, fired: Iterable[str]) -> bool:
        return any(self._firings[label, name] < _RARE_FIRINGS for name in fired)

    def appraise(self, label: str, case: AnyCase, fired: Iterable[str]) -> float:
        """Reward a new pass, or a new pair of operators in a rare one, and maybe keep the case."""
        pairs = case.operator_pairs
        if len(self._pairs) > _MOST_PAIRS:
            self._pairs.clear()
        reward = 0.0
        for name in set(fired):
            self._firings[label, name] += 1
            firings, before = self._firings[label, name], len(self._pairs)
            if firings < 100:
                self._pairs.update((label, name, *pair) for pair in pairs)
            novelty = _NEW_PAIR / firings if len(self._pairs) > before else 0
            reward = max(reward, _NEW_PASS if firings == 1 else novelty)
        if self._rng.random() < 10 * reward:
            self.add(case)
        return reward


def _language(case: AnyCase) -> _Language:
    return case.form, getattr(case, "framework", "")
