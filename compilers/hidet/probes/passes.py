"""Hidet's graph passes share one `__call__`, and each kernel's source passes one function."""

import itertools
from pathlib import Path
from unittest import mock

import hidet
from hidet.graph.transforms.base import GraphPass


def probe(run, note):
    call, numbers = GraphPass.__call__, itertools.count()

    def watched(pass_, graph):
        note("ir", "input", f"{graph}\n")
        try:
            graph = call(pass_, graph)
        except Exception:
            note("ir", pass_.name, "")
            raise
        note("ir", pass_.name, f"{graph}\n")
        return graph

    build_task = hidet.drivers.build_task

    def built(task, target="cuda", load=True):
        try:
            return build_task(task, target, load)
        finally:
            digest = task.calculate_hash()
            for path in Path(hidet.option.get_cache_dir()).glob(f"ops/*/*/{digest}/source.*"):
                note("source", f"{next(numbers)}-{task.name[:40]}{path.suffix}", path.read_text())

    with (
        mock.patch.object(GraphPass, "__call__", watched),
        mock.patch("hidet.drivers.build_task", built),
    ):
        run()
