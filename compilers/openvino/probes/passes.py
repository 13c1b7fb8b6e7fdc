"""A release build of OpenVINO shows the graph as it was read and as it runs, and none between."""

from unittest import mock

import openvino as ov

SHOWN = ("layerType", "primitiveType", "originalLayersNames")


def probe(run, note):
    compile_model = ov.Core.compile_model

    def watched(core, model, *args):
        note("ir", "input", listing(model))
        compiled = compile_model(core, model, *args)
        note("ir", "CPU plug-in", listing(compiled.get_runtime_model()))
        return compiled

    with mock.patch.object(ov.Core, "compile_model", watched):
        run()


def listing(model):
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
