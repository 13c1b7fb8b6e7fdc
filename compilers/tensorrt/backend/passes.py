"""Note the layers that TensorRT has parsed, and those of its engine. It shows none between."""

from __future__ import annotations

from typing import Any
from unittest import mock

import tensorrt as trt

from ....runner.tasks import Run, note


def probe(run: Run) -> None:
    build, load = trt.Builder.build_serialized_network, trt.Runtime.deserialize_cuda_engine

    def building(builder: Any, network: Any, config: Any) -> Any:
        layers = map(network.get_layer, range(network.num_layers))
        note("ir", "input", "".join(f"{layer.type.name} {layer.name}\n" for layer in layers))
        return build(builder, network, config)

    def loading(runtime: Any, plan: Any) -> Any:
        engine = load(runtime, plan)
        inspector = engine.create_engine_inspector()
        note("ir", "builder", inspector.get_engine_information(trt.LayerInformationFormat.ONELINE))
        return engine

    patched = mock.patch.object(trt.Builder, "build_serialized_network", building)
    with patched, mock.patch.object(trt.Runtime, "deserialize_cuda_engine", loading):
        run()
