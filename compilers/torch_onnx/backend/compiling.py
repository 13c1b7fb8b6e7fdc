"""Translate an exported program to ONNX, optimize and check the model, and run it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from traceback import walk_tb
from typing import Any
from unittest import mock

import onnx
import onnxruntime as ort
import torch
from torch.onnx._internal.exporter import _decomp, _onnx_program, _registration
from torch.utils._pytree import tree_leaves

from ....functions.aims import Aims, Subset
from ....functions.calling.loading import loaded
from ....functions.calling.replies import Observed
from ....runner.tasks import Product
from ...export.backend.exporting import (
    ExportBackend,
    Loaded,
    Shipped,
    operators_of,
    require_plain_tensors,
)
from ...function.backend import Difference
from ...onnx_optimizers.backend import onnxscript_switches as optimizer
from . import artifacts

_DTYPES = (torch.float32, torch.float16, torch.int64, torch.int32, torch.bool)
_CONVERTER = "converter of {}"


class TorchOnnxBackend(ExportBackend):
    """Runs a model on ONNX Runtime, whose own optimizations are on only in the last stage."""

    _operators: Sequence[Any] = ()  # that were translated
    _calls: list[Any] | None = None  # is a list while the model is only made, and not run

    def decompositions(self) -> Any:
        return dict(_decompositions())

    def ship(self, program: Any) -> Shipped:
        require_plain_tensors(program)
        with _by_its_cause(), self._without_converters():
            exported = torch.onnx.export(program, optimize=False, verbose=False)
        self.show("decompositions", exported.exported_program.graph_module)
        self.show("translation", exported.model)
        self._operators = operators_of(exported.exported_program)
        if self.compilation.stage != "translation":
            for name in optimizer.pass_names() if self.is_tracing else ():
                self.offer(name, *optimizer.functions_of(name))
            with _by_its_cause(), optimizer.without(self.compilation.disabled):
                exported.optimize()
            self.show("optimizer", exported.model)
        onnx.checker.check_model(model := exported.model_proto, full_check=True)
        self._model = model
        if self._calls is not None:
            return self._noting_inputs(program)
        with _naming_the_line(exported.model):
            exported.initialize_inference_session(self._session)
        return lambda *inputs: exported(*(x.resolve_neg().contiguous() for x in inputs))

    def run(self) -> Observed:
        """Offer the converters only after a run without an error.

        Without its converter an operator may be declined, which would seem to cure any error.
        """
        observed = super().run()
        for operator in filter(_has_decomposition, self._operators) if self.is_tracing else ():
            converters = (found.onnx_function for found in _registry().get_decomps(operator)[:1])
            self.offer(_CONVERTER.format(operator.overloadpacket), *converters)
        return observed

    def load(self, path: str) -> Loaded:
        return partial(artifacts.run, self._session(path))

    def first_difference(self) -> Difference | None:
        # A bundle does not need these, and copies only what is imported at the top.
        from ....functions.torch.reference.modules import named_modules
        from .layers import first_difference

        model = onnx.load(self.compilation.artifact)
        inner = {name for node in model.graph.node for name in node.output if name}
        inner -= {value.name for value in model.graph.output}
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in sorted(inner))
        session = self._session(model.SerializeToString(), optimizes=False)
        with self.framework.uncompiled(), loaded(self.framework) as file:
            arguments = self.framework.prepared_calls(file)[0]
            inputs = [x for x in tree_leaves(arguments.values) if torch.is_tensor(x)]
            theirs, modules = artifacts.run(session, arguments), named_modules(file, {})
            with self.framework.calling(file):
                return first_difference(lambda: arguments.pass_to(file.f), inputs, modules, theirs)

    def product(self) -> Product:
        self._calls = []
        self.run()
        return Product(self._model.SerializeToString(), self._calls)

    def _noting_inputs(self, program: Any) -> Shipped:
        names = [value.name for value in self._model.graph.input]
        module = program.module(check_guards=False)

        def run(*inputs: Any) -> Sequence[Any]:
            tensors = _onnx_program._process_args(inputs, {})
            arrays = (x.float() if x.dtype == torch.bfloat16 else x for x in tensors)
            assert self._calls is not None
            self._calls.append({n: x.numpy(force=True).copy() for n, x in zip(names, arrays)})
            outputs: Sequence[Any] = module(*inputs)
            return outputs

        return run

    def _session(self, model: str | bytes, *, optimizes: bool = True) -> Any:
        options = ort.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        if self.compilation.stage or not optimizes:
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        return ort.InferenceSession(model, options, ["CPUExecutionProvider"])

    @contextmanager
    def _without_converters(self) -> Iterator[None]:
        """Have the exporter decompose the operators whose converters are disabled."""
        real, disabled = _decomp.get_onnx_implemented_overloads, self.compilation.disabled

        def kept(registry: Any) -> list[Any]:
            found = ((op, getattr(op, "overloadpacket", op)) for op in real(registry))
            return [op for op, packet in found if _CONVERTER.format(packet) not in disabled]

        with mock.patch.object(_decomp, "get_onnx_implemented_overloads", kept):
            yield


@contextmanager
def _by_its_cause() -> Iterator[None]:
    """Raise the first cause of an error, which the exporter wraps in pages of advice."""
    try:
        yield
    except Exception as error:
        first: BaseException = error
        while first.__cause__:
            first = first.__cause__
        nodes = (frame.f_locals.get("node") for frame, _ in walk_tb(first.__traceback__))
        if node := next((n for n in nodes if isinstance(n, torch.fx.Node)), None):
            _add_users_stack(first, node.stack_trace)
        raise first from None


@contextmanager
def _naming_the_line(model: Any) -> Iterator[None]:
    """Add to an error of ONNX Runtime the user's stack of the node that it names."""
    try:
        yield
    except Exception as error:
        for node in (node for node in model.graph if node.name and f"'{node.name}'" in str(error)):
            _add_users_stack(error, node.metadata_props.get("pkg.torch.onnx.stack_trace"))
        raise


def _add_users_stack(error: BaseException, stack: str | None) -> None:
    """Quote a stack as FX does, in a note that only the traceback shows."""
    if stack:
        lines = (f"  {line}" for line in stack.strip().splitlines())
        vars(error)["__notes__"] = ["\n".join(["Original traceback:", *lines])]


@cache
def _registry() -> Any:
    return _registration.ONNXRegistry.from_torchlib()


@cache
def _converted() -> frozenset[Any]:
    return frozenset(_decomp.get_onnx_implemented_overloads(_registry()))


@cache
def _decompositions() -> dict[Any, Any]:
    return dict(_decomp.create_onnx_friendly_decomposition_table(set(_converted())))


def _has_decomposition(operator: Any) -> bool:
    with suppress(Exception):
        return operator in torch._decomp.decomposition_table or operator._can_decompose()
    return False


@cache
def onnx_aims() -> Aims:
    operators = frozenset(op for op in _converted() if isinstance(op, torch._ops.OpOverload))
    names = {operator.overloadpacket.__name__ for operator in operators}
    return Aims(operators=operators, subset=Subset(_DTYPES, names, _decompositions()))
