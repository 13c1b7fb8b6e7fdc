"""The sandbox's entry point. It is run by its path, since its interpreter may lack tensorhunt."""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    del sys.path[0]  # this file's folder
    spec = importlib.util.spec_from_file_location(
        "tensorhunt", Path(__file__).parents[1] / "__init__.py"
    )
    assert spec and spec.loader
    spec.loader.exec_module(
        sys.modules.setdefault(spec.name, importlib.util.module_from_spec(spec))
    )

    from tensorhunt.runner.guard import start_guard

    requests, replies, lifeline = map(int, sys.argv[1:4])
    start_guard(lifeline, [requests, replies])  # it forks while the process is still small
    importlib.import_module(compiler := sys.argv[4])

    from tensorhunt.runner.serving import serve

    serve(requests, replies, compiler, listener=sys.argv[5])
