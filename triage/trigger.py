"""What a bug needs in order to strike, as experiments on its reduced case have shown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Trigger:
    """The conditions that a failure needs, and those that it does not."""

    needs: tuple[str, ...] = ()  # clauses such as "MatMul's B is a vector", the most telling first
    spares: tuple[str, ...] = ()  # nouns such as "the dtype", which can change without curing it
    key: str = ""  # names the first need, if the culprit still acts without it and is then right
    is_degenerate: bool = False  # whether it needs empty tensors, sizes of 1 or extreme values
    options: tuple[str, ...] = ()  # the names of the compiler's options among its needs
    attribute: str = ""  # the first attribute among its needs, such as "keepdims=0"
    is_key_attribute: bool = False  # whether `key` names that attribute
    large_integers: str = ""  # the dtype, if it needs integers that 32 bits cannot hold

    def __str__(self) -> str:
        return " and ".join(self.needs)


def option_clause(name: str, value: object) -> str:
    return "shapes are dynamic" if name == "dynamic" and value else f"the option {name} is {value}"
