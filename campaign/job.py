"""Take what a campaign needs out of a Ray job's folder, a cache that Ray deletes after the job."""

import shutil
from pathlib import Path

from tensorhunt.campaign.config.schema import Config
from tensorhunt.campaign.logs import log

_RAYS_CACHE = "working_dir_files"  # the folder in which Ray unpacks `--working-dir`


def out_of_job_folder(config: Config, folder: Path) -> Config:
    """Copy the corpus and the baseline to the campaign's folder, and send the JUnit file there."""
    moved = {}
    for key in ("corpus", "baseline", "junit"):
        if (name := getattr(config, key)) and _RAYS_CACHE in (path := Path(name)).parts:
            moved[key] = str(copy := folder / "job" / key / path.name)
            shutil.rmtree(copy.parent, ignore_errors=True)  # a resume may bring another
            copy.parent.mkdir(parents=True)
            if key == "junit":
                log.info("Ray deletes the job's folder, so the JUnit file goes to %s", copy)
            else:
                (shutil.copytree if path.is_dir() else shutil.copy)(path, copy)
    return config.model_copy(update=moved)
