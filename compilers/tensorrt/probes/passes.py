"""TensorRT shows the layers that it parsed and those of its engine, and nothing between."""

from unittest import mock

import tensorrt as trt


def probe(run, note):
    build, load = trt.Builder.build_serialized_network, trt.Runtime.deserialize_cuda_engine

    def building(builder, network, config):
        layers = map(network.get_layer, range(network.num_layers))
        note("ir", "input", "".join(f"{layer.type.name} {layer.name}\n" for layer in layers))
        return build(builder, network, config)

    def loading(runtime, plan):
        engine = load(runtime, plan)
        inspector = engine.create_engine_inspector()
        note("ir", "builder", inspector.get_engine_information(trt.LayerInformationFormat.ONELINE))
        return engine

    patched = mock.patch.object(trt.Builder, "build_serialized_network", building)
    with patched, mock.patch.object(trt.Runtime, "deserialize_cuda_engine", loading):
        run()
