"""What a bug needs in order to strike, as experiments on its reduced case have shown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Trigger:
    """The conditions that a failure needs, and those that it does not."""

    needs: tuple[str, ...] = ()  # clauses such as "MatMul's B is a vector", the most telling first
    spares: tuple[str, ...] = ()  # nouns such as "the dtype", which can change without curing it
    key: str = ""  # names the first need, if the culprit still acts without it and is then right
    is_degenerate: bool = False  # whether it needs empty tensors, sizes of 1 or extreme values

    def __str__(self) -> str:
        return " and ".join(self.needs)
