"""Other releases of the compilers, in the environments that `bisect` keeps.

Run as a module, it installs the newest frameworks and prints their interpreter.
"""

import tomllib
from pathlib import Path

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.releases import environment_folder, install, interpreters

RELEASES = {
    *(("onnxruntime", version) for version in ("1.16.3", "1.20.1", "1.23.2", "1.30.0")),
    ("tvm", "0.26.0"),
    ("inductor", "2.1.0"),
}
NEWEST = ("torch==2.16.0", "jax==0.12.2")
NEWEST_MINOR = 12  # the oldest Python 3 that they support
ONLY_FOR_CAMPAIGNS = ("mlflow", "nnsmith", "ray")


def interpreter(compiler, version):
    folder = environment_folder(f"{compiler}-{version}")
    return install(folder, adapter_for(compiler).release(version))


def own_environment(compiler):
    adapter = adapter_for(compiler)
    return install(environment_folder(adapter.module), adapter.requirement.split())


def newest_frameworks():
    """Install our dependencies too, since some tests import a framework in their own process."""
    bases = [python for minor, python in interpreters().items() if minor >= NEWEST_MINOR]
    if not bases:
        raise SystemExit(f"{' and '.join(NEWEST)} need python3.{NEWEST_MINOR} or later on the PATH")
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    ours = [name for name in project["dependencies"] if not name.startswith(ONLY_FOR_CAMPAIGNS)]
    requirements = [*NEWEST, *ours, "pytest", "pytest-xdist", "hypothesis", "absl-py", "expecttest"]
    return install(environment_folder("newest-frameworks"), requirements, base=bases[0])


if __name__ == "__main__":
    print(newest_frameworks())
