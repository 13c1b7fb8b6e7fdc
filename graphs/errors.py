"""The errors that every layer shares."""

import difflib
from collections.abc import Collection


class UserError(Exception):
    """Bad input or a broken set-up. The message names the cause and the way out."""


class InvalidNode(ValueError):
    """The operands or attributes do not fit the operator, or we have no rule for them."""


class MayTrap(Exception):
    """A correct compiler is allowed to trap on this case, so it must not be run."""


def require(condition: object, problem: str) -> None:
    """Raise `InvalidNode` unless the condition holds."""
    if not condition:
        raise InvalidNode(problem)


def suggestion(word: str, known: Collection[str]) -> str:
    """Tell the user what to write in place of an unknown name."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    choices = ", ".join(sorted(known))
    return f"did you mean {by_lower[close[0]]}?" if close else f"choose from {choices}"
