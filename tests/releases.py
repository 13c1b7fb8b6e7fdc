"""Old releases of the compilers, each installed once into an environment under `.envs/`."""

import subprocess
import sys
import venv
from pathlib import Path

_FOLDER = Path(__file__).parents[1] / ".envs"
REQUIREMENTS = {
    ("onnxruntime", "1.16.3"): ["onnxruntime==1.16.3", "numpy<2"],
    ("onnxruntime", "1.20.1"): ["onnxruntime==1.20.1"],
    ("onnxruntime", "1.23.2"): ["onnxruntime==1.23.2"],
    ("onnxruntime", "1.30.0"): ["onnxruntime==1.30.0"],
    ("tvm", "0.26.0"): ["apache-tvm==0.26.0", "onnx"],
    ("inductor", "2.1.0"): ["torch==2.1.0", "numpy<2", "setuptools<70"],
}


def interpreter(compiler, version):
    folder = _FOLDER / f"{compiler}-{version}"
    python, done = folder / "bin/python", folder / "installed"
    if not done.exists():
        venv.create(folder, symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet"]
        subprocess.run([*pip, "--no-compile", *REQUIREMENTS[compiler, version]], check=True)
        done.touch()
    return str(python)
