"""Learn what a compiler does not support, so that generators stop offering it."""

from collections.abc import Iterable, Iterator

from tensorhunt.campaign.worker.tasks import FeatureNews
from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Target


class FeatureSupport:
    """The features that one target has run or declined, which workers tell each other."""

    def __init__(self, executor: Executor, target: Target, against: Target | None = None) -> None:
        """What the build `against` has run is still offered, so that a new refusal of it shows."""
        self._sandbox, self._label = executor.sandbox(target), target.label
        self._supported = executor.supported[target.label]
        self._supported_before = executor.supported[(against or target).label]
        self.declined: set[str] = set()
        self._declined_earlier: set[str] = set()  # in other campaigns
        self._shared: set[tuple[str, bool]] = set()

    def unsupported(self, *, trusting: bool) -> frozenset[str]:
        """Unless `trusting`, leave out what earlier campaigns say: a rebuild keeps its version."""
        earlier = self._declined_earlier if trusting else ()
        return frozenset(self.declined.union(earlier) - self._supported - self._supported_before)

    def allows(self, features: frozenset[str]) -> bool:
        return (features & self.declined) - self._supported_before <= self._supported

    def learn(self, news: Iterable[FeatureNews]) -> None:
        """Take over what others have learned of the same release. This starts the sandbox."""
        version = self._sandbox.version
        for item in (item for item in news if item.version == version):
            if item.is_stored:
                self._declined_earlier.add(item.feature)
            else:
                (self._supported if item.ran else self.declined).add(item.feature)
                self._shared.add((item.feature, item.ran))

    def news(self) -> Iterator[FeatureNews]:
        """Yield what this worker has learned since it was last asked."""
        for ran, features in ((True, self._supported), (False, self.declined)):
            for feature in features:
                if (feature, ran) not in self._shared:
                    self._shared.add((feature, ran))
                    yield FeatureNews(self._label, self._sandbox.version, feature, ran)
