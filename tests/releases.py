"""Old releases of the compilers, in the environments that `bisect` keeps."""

from compilers.registry import adapter_for
from compilers.releases import environment_folder, install

RELEASES = {
    *(("onnxruntime", version) for version in ("1.16.3", "1.20.1", "1.23.2", "1.30.0")),
    ("tvm", "0.26.0"),
    ("inductor", "2.1.0"),
}


def interpreter(compiler, version):
    folder = environment_folder(f"{compiler}-{version}")
    return install(folder, adapter_for(compiler).release(version))


def own_environment(compiler):
    adapter = adapter_for(compiler)
    return install(environment_folder(adapter.module), adapter.requirement.split())
