"""NNSmith's own fuzz loop on ONNX Runtime, for so many CPU seconds. It leaves its reports in ROOT.

Two patches make it run on today's torch and onnx. `--python` lends it another ONNX Runtime. Where
it hangs or crashes it is restarted, and is not charged for that.
"""

import argparse
import faulthandler
import functools
import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

_HANG_SECONDS = 20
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
    spent, cases = multiprocessing.Value("d"), multiprocessing.Value("i")

    def fuzz_on(seed):
        settings = ["model.type=onnx", "backend.type=onnxruntime", "mgen.max_nodes=10"]
        settings += [f"fuzz.seed={seed}", f"fuzz.root={root}/reports{seed}"]
        loop = fuzz.FuzzingLoop(OmegaConf.merge(config, OmegaConf.from_dotlist(settings)))
        make, origin = loop.make_testcase, time.process_time() - spent.value

        def make_in_time(seed):
            spent.value, cases.value = time.process_time() - origin, cases.value + 1
            if spent.value >= arguments.seconds:
                os._exit(0)
            faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
            return make(seed)

        loop.make_testcase = make_in_time
        loop.run()

    for seed in range(1, 50):
        if spent.value < arguments.seconds:
            child = multiprocessing.get_context("fork").Process(target=fuzz_on, args=(seed,))
            child.start()
            child.join()
    reports = len(list(root.glob("reports*/bug-*")))
    print(f"{onnxruntime.__version__}: {cases.value} cases, {reports} reports")


if __name__ == "__main__":
    main()
