"""What a run has shown about the expressions of a function, which rewrite rules rely on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from tensorhunt.graphs.tensors import TensorType


@dataclass(frozen=True)
class TensorFacts:
    """Describes the tensors that one expression has evaluated to."""

    type: TensorType  # a size is -1 if it varies from one evaluation to the next
    is_stable: bool  # whether nothing writes to its memory afterwards
    is_returned: bool  # whether a result of the function shares its memory


Facts = Mapping[str, TensorFacts]  # by the `step_id` of the expression


def without_sizes(facts: Facts) -> Facts:
    """Return the facts as if every size above 1 had varied."""

    def varied(type_: TensorType) -> TensorType:
        return TensorType(type_.dtype, tuple(size if size <= 1 else -1 for size in type_.shape))

    return {label: replace(known, type=varied(known.type)) for label, known in facts.items()}
