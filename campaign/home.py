"""Where state lives. Never the current folder: in a Ray job that is a disposable cache."""

import os
from pathlib import Path

import platformdirs

from graphs.errors import UserError


def home() -> Path:
    chosen = os.environ.get("TENSORHUNT_HOME")
    return (
        Path(chosen).expanduser().absolute()
        if chosen
        else platformdirs.user_data_path("tensorhunt")
    )


def make_folder(folder: Path, advice: str) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot create the folder {folder}: {error.strerror}; {advice}") from error
    return folder
