"""The errors that every layer shares."""


class UserError(Exception):
    """Bad input or a broken set-up. The message names the cause and the way out."""


class InvalidNode(ValueError):
    """The operands or attributes do not fit the operator, or we have no rule for them."""


class MayTrap(Exception):
    """A correct compiler is allowed to trap on this case, so it must not be run."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise InvalidNode(problem)
