"""XLA dumps the HLO after each pass that changed it."""

import re
import tempfile
from pathlib import Path
from unittest import mock

import jax

_DEBUG_INFO = re.compile(r"(?m), metadata=\{[^{}]*\}|^(File|Function|Stack)\w+\n(\d.*\n)*\n+")


def probe(run, note):
    compile_ = jax.stages.Lowered.compile

    def dumping(lowered, compiler_options=None):
        with tempfile.TemporaryDirectory(dir=".") as folder:
            dump = {"xla_dump_to": folder, "xla_dump_hlo_pass_re": ".*"}
            try:
                return compile_(lowered, {**(compiler_options or {}), **dump})
            finally:
                take_notes(Path(folder), note)

    with mock.patch.object(jax.stages.Lowered, "compile", dumping):
        run()


def take_notes(folder, note):
    for path in folder.glob("*.before_optimizations.txt"):
        note("ir", "input", _DEBUG_INFO.sub("", path.read_text()))
    for path in sorted(folder.iterdir()):
        if step := re.search(r"\.\d{4}\.([^.]+)\.after_([^.]+)\.", path.name):
            name = step[1] if step[2] == "pipeline-start" else step[2]
            note("ir", name, _DEBUG_INFO.sub("", path.read_text()))
        elif path.name.endswith(("ir-with-opt.ll", ".ptx")):
            note("source", path.name.split(".", 2)[2], path.read_text())
