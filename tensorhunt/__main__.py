"""The `tensorhunt` command."""

import sys
from importlib.util import find_spec
from pathlib import Path

_PACKAGES = (
    "campaign",
    "compilers",
    "dashboards",
    "generators",
    "graphs",
    "reducers",
    "rewriters",
    "triage",
)


def main() -> None:
    """A Ray job's folder comes first on the path, so a user's file can hide a package of ours."""
    for name in _PACKAGES:
        origin = getattr(find_spec(name), "origin", None)
        if origin and Path(origin).resolve().parents[1] != Path(__file__).resolve().parents[1]:
            print(
                f"error: {origin} hides tensorhunt's own {name!r} package; rename it",
                file=sys.stderr,
            )
            sys.exit(2)
    from campaign import cli

    cli.main()


if __name__ == "__main__":
    main()
