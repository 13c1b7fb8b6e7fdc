"""Convert an exported program with litert-torch, and run it in LiteRT's interpreter."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import litert_torch
import numpy as np
import torch
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from litert_torch import backend, fx_infra
from litert_torch.backend.lowerings.registry import global_registry
from torch.utils._pytree import tree_leaves

from ....functions.aims import Aims, Subset
from ....functions.calling.loading import BadFunction
from ...export.backend.exporting import (
    ExportBackend,
    Loaded,
    Shipped,
    in_pytorch,
    require_plain_tensors,
)
from ...export.backend.narrowing import require_narrow_values

_DTYPES = (torch.float32, torch.int64, torch.int32, torch.bool)
_OPTIONAL_PASSES = ("OptimizeLayoutTransposesPass", "ReduceViewRankPass", "BuildAtenCompositePass")
_LARGEST_INT32 = 2**31 - 1


class LiteRtBackend(ExportBackend):
    """Runs a model on the built-in kernels, and in the last stage with the XNNPACK delegate."""

    options = ("dynamic", "enable_x64")

    @property
    def narrows_int64(self) -> bool:  # type: ignore[override]
        return not self.compilation.options.get("enable_x64")

    def decompositions(self) -> Any:
        return fx_infra.decomp.pre_convert_decomp()

    def ship(self, program: Any) -> Shipped:
        require_plain_tensors(program)
        uncompiled, inputs = in_pytorch(program), program.example_inputs[0]
        self._require_narrow_values(uncompiled, inputs)
        run = self._runner(self._converted(program))

        def checked(*inputs: Any) -> Sequence[Any]:
            self._require_narrow_values(uncompiled, inputs)
            return run(*inputs)

        return checked

    def load(self, path: str) -> Loaded:
        run = self._runner(Path(path).read_bytes())
        return lambda arguments: arguments.pass_to(run)

    def _require_narrow_values(self, f: Shipped, inputs: Sequence[Any]) -> None:
        if self.narrows_int64:
            require_narrow_values(f, inputs, "without enable_x64, LiteRT", _LARGEST_INT32)

    def _converted(self, program: Any) -> bytes:
        """Convert as a user would, but from the program that has already been exported."""
        run_passes, lower = fx_infra.run_passes, backend.export.exported_program_to_mlir

        def kept_passes(program: Any, passes: Sequence[Any]) -> Any:
            for step in passes:
                if (name := type(step).__name__) in _OPTIONAL_PASSES:
                    self.offer(name, step.call)
                if name not in self.compilation.disabled:
                    program = run_passes(program, [step])
                    self.show(name, program.graph_module)
            return program

        def shown_lowering(*given: Any, **keywords: Any) -> Any:
            lowered = lower(*given, **keywords)
            self.show("lowering to MLIR", lowered.module)
            return lowered

        patch, inputs = mock.patch.object, program.example_inputs[0]
        exported = patch(torch.export, "export", lambda *_, **__: program)
        lowering = patch(backend.export, "exported_program_to_mlir", shown_lowering)
        with exported, patch(fx_infra, "run_passes", kept_passes), lowering:
            placeholder = torch.nn.Module().eval()
            model = litert_torch.convert(placeholder, inputs, enable_x64=not self.narrows_int64)
        self.show("converter", model._exporter.module)
        content: bytes = model.model_content()
        return content

    def _runner(self, content: bytes) -> Shipped:
        is_plain = self.compilation.stage == "converter"
        kernels = (
            OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES if is_plain else OpResolverType.AUTO
        )
        interpreter = Interpreter(
            model_content=content,
            experimental_op_resolver_type=kernels,
            experimental_default_delegate_latest_features=not is_plain,
        )
        interpreter.allocate_tensors()
        runner = interpreter.get_signature_runner()
        declared = runner.get_input_details()
        input_names = _in_order(declared, interpreter.get_input_details())
        output_names = _in_order(runner.get_output_details(), interpreter.get_output_details())

        def run(*given: Any, **keywords: Any) -> list[Any]:
            fed = {name: keywords.pop(name) for name in input_names if name in keywords}
            others = list(filter(torch.is_tensor, tree_leaves((given, keywords))))
            if (count := len(fed) + len(others)) != len(declared):
                raise BadFunction(f"the model takes {len(declared)} tensors, not {count}")
            fed.update(zip([name for name in input_names if name not in fed], others))
            outputs = runner(**{n: _as_array(x, declared[n]["dtype"]) for n, x in fed.items()})
            return [torch.from_numpy(np.array(outputs[name])) for name in output_names]

        return run


def _in_order(of_signature: Any, of_model: Sequence[Any]) -> list[str]:
    """Name each of a model's inputs or outputs, in their order. A signature sorts its names."""
    names = {tensor["index"]: name for name, tensor in of_signature.items()}
    return [names[tensor["index"]] for tensor in of_model]


def _as_array(x: Any, dtype: Any) -> Any:
    if x.dtype == torch.bfloat16:
        raise NotImplementedError("LiteRT's interpreter takes no bfloat16 from NumPy")
    array = np.array(x.numpy(force=True), order="C")
    if array.dtype == np.float64 != dtype:
        raise NotImplementedError("the model was converted without enable_x64")
    return array.astype(dtype) if array.dtype == np.int64 and dtype == np.int32 else array


@cache
def litert_aims() -> Aims:
    lowered = (op for op in global_registry.registered_ops if isinstance(op, torch._ops.OpOverload))
    names = {operator.overloadpacket.__name__ for operator in lowered}
    return Aims(subset=Subset(_DTYPES, names, fx_infra.decomp.pre_lower_decomp()))
