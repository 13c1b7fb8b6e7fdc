"""Take what a campaign needs out of a Ray job's folder, a cache that Ray deletes after the job."""

import shutil
from pathlib import Path

from tensorhunt.campaign.config.schema import CompilerConfig, Config
from tensorhunt.campaign.logs import log
from tensorhunt.compilers.setup import FOLDER
from tensorhunt.runner.tasks import write_files

_RAYS_CACHE = "working_dir_files"  # the folder in which Ray unpacks `--working-dir`


def out_of_job_folder(config: Config, folder: Path) -> Config:
    """Copy the config's files to the campaign's folder, and send the JUnit file there."""
    numbered = enumerate(config.compilers or ())
    compilers = [_with_setup_in(folder / "job" / str(n), compiler) for n, compiler in numbered]
    moved: dict[str, object] = {"compilers": compilers or None}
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


def _with_setup_in(folder: Path, compiler: CompilerConfig) -> CompilerConfig:
    setup = compiler.target().setup
    if not (setup and compiler.setup and _RAYS_CACHE in Path(compiler.setup).parts):
        return compiler
    write_files({str(folder / name): content for name, content in setup.files.items()})
    return compiler.model_copy(update={"setup": str(folder / FOLDER / str(setup))})
