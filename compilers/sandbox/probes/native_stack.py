"""Run `crashing.py` under gdb."""

import os
import shutil
import subprocess
import sys


def probe(run, note):
    if shutil.which("gdb"):
        commands = ["-ex", "run", "-ex", "backtrace 40"]
        done = subprocess.run(
            ["gdb", "-batch", "-nx", *commands, "--args", sys.executable, "crashing.py"],
            env={**os.environ, "DEBUGINFOD_URLS": ""},  # or it may fetch symbols from a server
            capture_output=True,
            text=True,
            errors="replace",
        )
        note("stack", "gdb", done.stdout)
