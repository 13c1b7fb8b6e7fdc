"""Find the folder for all state. It is never the current one, which a Ray job throws away."""

import os
from pathlib import Path

import platformdirs

from tensorhunt.graphs.errors import UserError


def home() -> Path:
    if chosen := os.environ.get("TENSORHUNT_HOME"):
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("tensorhunt")


def bundles_in(home: Path) -> list[Path]:
    """List the latest bundle of each bug that campaigns have left here, the oldest bug first."""
    return list({path.name: path for path in sorted(home.glob("campaigns/*/bugs/*"))}.values())


def make_folder(folder: Path, advice: str) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot create the folder {folder}: {error.strerror}; {advice}") from error
    return folder


def empty_folder(folder: Path) -> None:
    """Refuse to mix a bundle with other files, or to overwrite any."""
    if any(make_folder(folder, "choose another with -o").iterdir()):
        raise UserError(f"{folder} is not empty; choose another folder with -o, or empty it")
