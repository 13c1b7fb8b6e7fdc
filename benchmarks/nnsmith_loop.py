"""NNSmith's own fuzz loop on ONNX Runtime, for so many CPU seconds. It leaves its reports in ROOT.

Two patches make it run on today's torch and onnx. `--python` lends it another ONNX Runtime.
"""

import argparse
import functools
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

_WHERE = (
    "import importlib.util as u; print(u.find_spec('onnxruntime').submodule_search_locations[0])"
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("seconds", type=int)
    parser.add_argument("--python", default=sys.executable)
    arguments = parser.parse_args()
    root = arguments.root.absolute()
    (root / "path").mkdir(parents=True)
    package = subprocess.check_output([arguments.python, "-c", _WHERE], text=True).strip()
    (root / "path/onnxruntime").symlink_to(package)
    sys.path.insert(0, str(root / "path"))
    os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}
    os.environ["XDG_CACHE_HOME"] = str(root / "cache")
    os.chdir(root)

    import onnx
    import onnxruntime
    import torch
    from nnsmith.cli import fuzz
    from omegaconf import OmegaConf

    torch.onnx.export = functools.partial(torch.onnx.export, dynamo=False)
    onnx._serialize = lambda model: model.SerializeToString()
    config = OmegaConf.load(Path(fuzz.__file__).parents[1] / "config/main.yaml")
    settings = ["model.type=onnx", "backend.type=onnxruntime", "mgen.max_nodes=10", "fuzz.seed=1"]
    settings += [f"fuzz.root={root / 'reports'}", f"fuzz.time={arguments.seconds}"]
    loop = fuzz.FuzzingLoop(OmegaConf.merge(config, OmegaConf.from_dotlist(settings)))
    fuzz.time = SimpleNamespace(time=time.process_time)  # its budget is on the wall clock
    loop.run()
    status = loop.status
    print(f"{onnxruntime.__version__}: {status.n_testcases} cases, {status.n_bugs} reports")


if __name__ == "__main__":
    main()
