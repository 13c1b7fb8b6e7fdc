"""The statuses that a stored bug can have."""

from tensorhunt.graphs.errors import UserError

STATUSES = ("new", "confirmed", "reported", "duplicate", "ignored", "fixed", "regressed")
OPEN = ("new", "confirmed", "reported", "regressed")
SET_ASIDE = ("duplicate", "ignored")


def checked_status(word: str) -> str:
    if (status := word.strip().lower()) not in STATUSES:
        raise UserError(f"unknown status {word!r}; choose from {', '.join(STATUSES)}")
    return status
