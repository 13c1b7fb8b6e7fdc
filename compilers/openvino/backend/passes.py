"""Note OpenVINO's graph as it was read and as it runs. A release build shows none between."""

from __future__ import annotations

from typing import Any
from unittest import mock

import openvino as ov

from ....runner.tasks import Run, note

SHOWN = ("layerType", "primitiveType", "originalLayersNames")


def probe(run: Run) -> None:
    compile_model = ov.Core.compile_model

    def watched(core: Any, model: Any, *args: Any) -> Any:
        note("ir", "input", listing(model))
        compiled = compile_model(core, model, *args)
        note("ir", "CPU plug-in", listing(compiled.get_runtime_model()))
        return compiled

    with mock.patch.object(ov.Core, "compile_model", watched):
        run()


def listing(model: Any) -> str:
    lines = []
    for node in model.get_ordered_ops():
        facts = {
            key: value.astype(str) for key, value in node.get_rt_info().items() if key in SHOWN
        }
        kind = facts.pop("layerType", node.get_type_name())
        operands = ", ".join(value.get_node().get_friendly_name() for value in node.input_values())
        types = (
            f"{r.get_element_type().get_type_name()}{r.get_partial_shape()}" for r in node.outputs()
        )
        remarks = " ".join([*types, *facts.values()])
        lines.append(f"{node.get_friendly_name()} = {kind}({operands})  # {remarks}\n")
    return "".join(lines)
