"""Link to a place in a compiler's source, as it is in the release that was tested."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from tensorhunt.compilers.registry import adapter_for
from tensorhunt.runner.sites import Site
from tensorhunt.triage.findings import Bug

# The version of a release. PyTorch's names its device after a plus; a build names its commit there.
_RELEASE = re.compile(r"(?P<number>\d+\.\d+\.\d+(\.post\d+)?)(\+(cpu|xpu|cu\d+|rocm[\d.]+))?")


@dataclass(frozen=True)
class Project:
    """Where the source of a module lies on GitHub."""

    repository: str
    python: tuple[tuple[str, str], ...] = ()  # folders as installed, and as in the repository
    native: tuple[str, ...] = ()  # the repository's folders with native code
    tag: str = "v{}"


def _as_installed(package: str, folder: str = "") -> tuple[tuple[str, str], ...]:
    return ((f"{package}/", f"{folder}{package}/"),)


# By the module whose version names the tag. XLA has no row, since JAX pins it by a commit.
_PROJECTS = {
    "torch": Project("pytorch/pytorch", _as_installed("torch"), ("aten/", "c10/", "torch/csrc/")),
    "jax": Project("jax-ml/jax", _as_installed("jax"), ("jaxlib/",), "jax-v{}"),
    "triton": Project("triton-lang/triton", _as_installed("triton", "python/")),
    "onnx": Project("onnx/onnx", _as_installed("onnx"), ("onnx/",)),
    "onnxruntime": Project("microsoft/onnxruntime", (), ("onnxruntime/", "include/onnxruntime/")),
    "onnxscript": Project("microsoft/onnxscript", _as_installed("onnxscript")),
    "onnxslim": Project("inisis/OnnxSlim", _as_installed("onnxslim")),
    "onnxsim": Project("onnxsim/onnxsim", _as_installed("onnxsim"), ("onnxsim/",)),
    "tvm": Project("apache/tvm", _as_installed("tvm", "python/"), ("src/", "include/tvm/")),
    "hidet": Project("hidet-org/hidet", _as_installed("hidet", "python/")),
    "tilelang": Project("tile-ai/tilelang", _as_installed("tilelang")),
    "litert_torch": Project("google-ai-edge/litert-torch", _as_installed("litert_torch")),
    "iree.compiler": Project("iree-org/iree", (), ("compiler/", "runtime/")),
    "executorch": Project(
        "pytorch/executorch",
        (("executorch/", ""),),
        ("backends/", "extension/", "kernels/", "runtime/"),
    ),
    "openvino": Project(
        "openvinotoolkit/openvino",
        (
            *_as_installed("openvino/tools/ovc", "tools/ovc/"),
            *_as_installed("openvino", "src/bindings/python/src/"),
        ),
        ("src/",),
        tag="{}",
    ),
}


def source_link(bug: Bug, site: Site) -> str:
    """Return the address of a site, or nothing if its file or the tag of its release is unknown."""
    versions = _released_versions(bug)
    for module, path in _paths(site.file, adapter_for(bug.link).module):
        if release := _RELEASE.fullmatch(versions.get(module, "")):
            project = _PROJECTS[module]
            tag, line = project.tag.format(release["number"]), f"#L{site.line}" * bool(site.line)
            return f"https://github.com/{project.repository}/blob/{tag}/{quote(path)}{line}"
    return ""


def _released_versions(bug: Bug) -> Mapping[str, str]:
    """Return the versions by module. A compiler that was built from source has none."""
    if not bug.explanation:
        return {}
    machine, module = bug.explanation.machine, adapter_for(bug.trial.target.name).module
    return {**machine, module: "" if is_from_source(bug) else bug.finding.version}


def is_from_source(bug: Bug) -> bool:
    return "source" in (bug.explanation.machine.get("Installed", "") if bug.explanation else "")


def _paths(file: str, compiler: str) -> list[tuple[str, str]]:
    """List the modules in whose repository a file may lie, each with its path there."""
    if file.endswith(".py"):
        return [
            (module, in_repository + file.removeprefix(installed))
            for module, project in _PROJECTS.items()
            for installed, in_repository in project.python
            if file.startswith(installed)
        ]
    # Several projects have a folder such as `src/`, and none of those is a part of another's chain.
    modules = (compiler, "torch", "onnx", "onnxruntime")
    return [(m, file) for m in modules if m in _PROJECTS and file.startswith(_PROJECTS[m].native)]
