"""Tell the cases that come from a user's own model or function, which are not ours to pass on."""

from graphs.forms import AnyCase

USER = "user"
_DERIVED = " (from a user's model)"


def is_users(origin: str) -> bool:
    """Whether a case of this origin is a user's own, or descends from one."""
    return origin == USER or origin.endswith(_DERIVED)


def origin_from(maker: str, *parents: AnyCase) -> str:
    """Name the origin of a case that `maker` has made from these cases."""
    return derived_origin(maker, any(is_users(parent.origin) for parent in parents))


def derived_origin(maker: str, from_user: bool) -> str:
    """Name the origin of a case by its maker, and by whether a user's model went into it."""
    return maker.removesuffix(_DERIVED) + (_DERIVED if from_user else "")
