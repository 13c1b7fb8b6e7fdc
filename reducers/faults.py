"""Say that tensorhunt itself has failed, and that its result is therefore not finished."""

from tensorhunt.graphs.errors import UserError

_MOST_CHARACTERS = 200


def unfinished(doing: str, error: Exception) -> str:
    """Return the message that says which step has raised, and that the result is not finished."""
    message = " ".join(str(error).split())[:_MOST_CHARACTERS]
    cause = message if isinstance(error, UserError) else f"{type(error).__name__}: {message}"
    return f"tensorhunt failed while {doing}, so this result is not finished ({cause})"
