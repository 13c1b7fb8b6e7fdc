"""The interface that every form of test case implements. ONNX graphs are one such form."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Protocol

USER = "user"  # the origin of a case that is not ours to pass on
_DERIVED = " (from a user's model)"


class Operation(Protocol):
    """One step of a case, such as a node of a graph: it reads named values and makes others."""

    @property
    def id(self) -> str: ...  # unique in its case, and unchanged by reduction
    @property
    def op(self) -> str: ...
    @property
    def label(self) -> str: ...  # equal for operations that are likely to share their faults
    @property
    def operands(self) -> Sequence[str]: ...
    @property
    def outputs(self) -> Sequence[str]: ...


class AnyCase(ABC):
    """A test case of any form: a computation, its inputs, and where it came from.

    Cases are immutable. `str(case)` is the text that reports show.
    """

    form: ClassVar[str]  # the name of its `Form`
    unit: ClassVar[str] = "node"  # in which `length` is counted
    inputs: Mapping[str, Any]  # NumPy arrays by name, which the compiled program is called with
    origin: str  # the generator that made it, or "user"
    rules: tuple[str, ...] = ()  # the rewrite rules that made it, if it is a variant
    cut_from: str = ""  # the user's function file, if it is a window of that or descends from one

    @property
    @abstractmethod
    def operations(self) -> Sequence[Operation]:
        """The steps of the computation, each after those whose results it reads."""

    @property
    @abstractmethod
    def outputs(self) -> Sequence[str]:
        """The names of the values that the case returns, in order."""

    @property
    @abstractmethod
    def digest(self) -> str:
        """A hash that is equal only for the same computation on the same inputs."""

    @property
    def program_digest(self) -> str:
        """A hash that is equal for cases that compile to the same program."""
        return self.digest

    @property
    def length(self) -> int:
        """The size that people are told."""
        return len(self.operations)

    @property
    def dtype(self) -> str:
        """The element type that a bug's title names, if one stands out."""
        return ""

    @property
    def options(self) -> Sequence[str]:
        """The compiler's options and optional passes that the case itself turns on or changes."""
        return ()

    @property
    def features(self) -> frozenset[str]:
        return frozenset(map(self.feature, self.operations))

    @property
    def operator_pairs(self) -> set[tuple[str, str]]:
        """Each operator, paired with every operator that reads its result."""
        source = {name: op.op for op in self.operations for name in op.outputs}
        return {(source[n], op.op) for op in self.operations for n in op.operands if n in source}

    def feature(self, operation: Any) -> str:
        """Name what a compiler must support to run one of this case's operations."""
        return str(operation.op)

    def type_of(self, value: str) -> str:
        """Describe a value's dtype and shape, if they are known without running the case."""
        return "a tensor"

    def producer(self, value: str) -> Operation:
        return next(operation for operation in self.operations if value in operation.outputs)

    @property
    def maker(self) -> str:
        """The generator to credit for a failure, or rewriting, as a variant's original passed."""
        return "rewriting" if self.rules else self.origin


def is_users(origin: str) -> bool:
    """Whether a case of this origin is a user's own, or descends from one."""
    return origin == USER or origin.endswith(_DERIVED)


def origin_from(maker: str, *parents: AnyCase) -> str:
    """Name the origin of a case that `maker` has made from these cases."""
    return derived_origin(maker, any(is_users(parent.origin) for parent in parents))


def derived_origin(maker: str, from_user: bool) -> str:
    """Name the origin of a case by its maker, and by whether a user's model went into it."""
    return maker.removesuffix(_DERIVED) + (_DERIVED if from_user else "")
