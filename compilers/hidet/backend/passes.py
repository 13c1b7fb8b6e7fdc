"""Note Hidet's graph after each pass, and the source of each kernel."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any
from unittest import mock

import hidet
from hidet.graph.transforms.base import GraphPass

from ....runner.tasks import Run, note


def probe(run: Run) -> None:
    call, numbers = GraphPass.__call__, itertools.count()

    def watched(pass_: Any, graph: Any) -> Any:
        note("ir", "input", f"{graph}\n")
        try:
            graph = call(pass_, graph)
        except Exception:
            note("ir", pass_.name, "")
            raise
        note("ir", pass_.name, f"{graph}\n")
        return graph

    build_task = hidet.drivers.build_task

    def built(task: Any, target: Any = "cuda", load: Any = True) -> Any:
        try:
            return build_task(task, target, load)
        finally:
            digest = task.calculate_hash()
            for path in Path(hidet.option.get_cache_dir()).glob(f"ops/*/*/{digest}/source.*"):
                note("source", f"{next(numbers)}-{task.name[:40]}{path.suffix}", path.read_text())

    watching = mock.patch.object(GraphPass, "__call__", watched)
    with watching, mock.patch("hidet.drivers.build_task", built):
        run()
