"""Export a function with torch.export, and call what a later step has made of the program."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch.export import Dim, export
from torch.utils._pytree import tree_flatten, tree_leaves, tree_map, tree_unflatten

from ....functions.calling.arguments import Arguments
from ....functions.calling.loading import BadFunction, FunctionFile, blaming
from ....runner.tasks import note
from ....runner.watching import note_functions
from ...function.backend import Backend, Function

Shipped = Callable[..., Sequence[Any]]  # from a program's inputs to its outputs
Loaded = Callable[[Arguments], Any]  # from the arguments of a call to the outputs
_CONSTANTS = (type(None), int, float, complex, str, torch.dtype, torch.device)


class ExportBackend(Backend):
    """Exports a function for its first call. The early stages run the program in PyTorch."""

    options: Sequence[str] = ("dynamic",)
    is_tracing = False
    narrows_int64 = False  # whether such a result is meant to come as int32

    def ship(self, program: Any) -> Shipped:
        """Take an exported program through the rest of the chain."""
        raise NotImplementedError

    def load(self, path: str) -> Loaded:
        """Load what the chain has made earlier."""
        raise NotImplementedError

    def decompositions(self) -> Any:
        """Return the table by which the chain decomposes operators."""
        return torch.export.default_decompositions()

    def any_size(self, calls: Sequence[Arguments]) -> Any:
        """Return the declaration of an axis whose size may vary."""
        return Dim.AUTO

    def configure(self, file: FunctionFile) -> None:
        """Apply the options, or refuse one that the chain does not have."""
        for name in sorted(self.compilation.options.keys() - set(self.options)):
            there = ", ".join(self.options)
            raise BadFunction(f"this compiler has no option {name!r}; its options are: {there}")

    def compile(self, file: FunctionFile, calls: Sequence[Arguments]) -> Function:
        self.configure(file)
        example = self.framework.prepared_calls(file)[0]
        f = self.framework.taking_values(file.f, example) if example.keywords else file.f
        model, inputs = _Model(f, example.values, self.narrows_int64), _variables(example.values)
        if self.compilation.artifact:
            with self.framework.calling(file):
                model(*inputs)  # which shows the structure of its result
            return self._running_the_artifact(model)
        is_dynamic = bool(inputs) and self.framework.preserves("other sizes")
        size = self.any_size(calls)
        shapes = tree_map(lambda x: [size] * x.dim() if torch.is_tensor(x) else None, inputs)
        with self.framework.calling(file):
            program = export(model, inputs, dynamic_shapes=[shapes] if is_dynamic else None)
            self.show("torch.export", program.graph_module)
            run = self._up_to_the_stage(program)
        for arguments in calls[1:] if is_dynamic else ():
            model.require_guards(arguments.pass_to(example.taking_keywords(lambda *a: a)))
        return example.taking_keywords(lambda *values: model.result(run(*_variables(values))))

    def _running_the_artifact(self, model: _Model) -> Function:
        with blaming("the artifact cannot be loaded"):
            loaded = self.load(self.compilation.artifact)

        def run(*given: Any, **keywords: Any) -> Any:
            outputs = _variables([loaded(Arguments(given, keywords))])
            if len(outputs) != model.output_count:
                raise BadFunction(
                    f"the artifact returns {len(outputs)} tensors, but `f` returns "
                    f"{model.output_count}; have `f` return the same ones, in their order"
                )
            return model.result(outputs)

        return run

    def _up_to_the_stage(self, program: Any) -> Shipped:
        if self.compilation.stage == "decompositions":
            return in_pytorch(self.decomposed(program))
        if program.constants:
            program.run_decompositions({})  # only this refuses a write to one of them
        return in_pytorch(program) if self.compilation.stage == "export" else self.ship(program)

    def decomposed(self, program: Any) -> Any:
        """Apply the decompositions that are not disabled."""
        table = self.decompositions()
        for operator in (operator for operator in operators_of(program) if operator in table):
            self.offer(name := f"decomposition of {operator.overloadpacket}", table[operator])
            if name in self.compilation.disabled:
                del table[operator]
        result = program.run_decompositions(table)
        self.show("decompositions", result.graph_module)
        return result

    def trace(self) -> None:
        self.is_tracing = True
        with suppress(Exception):  # the notes tell how far it has come
            self.run()

    def show(self, step: str, program: Any) -> None:
        """Note the program after a step, if the compile is being traced."""
        if self.is_tracing:
            is_graph = isinstance(program, torch.fx.GraphModule)
            note("ir", step, program.code.strip() + "\n" if is_graph else str(program))

    def offer(self, name: str, *functions: Any) -> None:
        """Note a pass that could be disabled, and its functions, if the compile is being traced."""
        if self.is_tracing:
            note("pass", name, "")
            note_functions(name, *functions)


def in_pytorch(program: Any) -> Shipped:
    module: Shipped = program.module(check_guards=False)
    return module


def operators_of(program: Any) -> list[Any]:
    """List the ATen operators that a program and its subgraphs call, once each."""
    graphs = (m.graph for m in program.graph_module.modules() if hasattr(m, "graph"))
    targets = (node.target for graph in graphs for node in graph.nodes)
    return list(dict.fromkeys(t for t in targets if isinstance(t, torch._ops.OpOverload)))


def require_plain_tensors(program: Any) -> None:
    """Refuse a program that a runtime without strides cannot be held to."""
    if not program.graph_signature.user_outputs:
        raise NotImplementedError("the function returns no tensor")
    tensors = filter(torch.is_tensor, tree_leaves((program.example_inputs, program.state_dict)))
    is_plain = all(x.is_contiguous() and not x.storage_offset() for x in tensors)
    if not is_plain and any("as_strided" in op.name() for op in operators_of(program)):
        raise NotImplementedError("as_strided reads the layout of a tensor that is not plain")


class _Model(torch.nn.Module):  # type: ignore[misc]
    """Wraps `f` for export. It holds back Python's constants, since runtimes pass only tensors."""

    def __init__(self, f: Function, arguments: Sequence[Any], narrows_int64: bool) -> None:
        super().__init__()
        traced: dict[str, Any] = {}
        self.f, self.narrows_int64 = f, narrows_int64
        # Export would undo a change to an attribute, and take the tensors in one for constants.
        self.traced: Callable[[], dict[str, Any]] = lambda: traced
        self.arguments: Callable[[], Sequence[Any]] = lambda: arguments

    @property
    def output_count(self) -> int:
        return sum(len(_variable_parts(leaf)) for leaf in self.traced()["leaves"])

    def forward(self, *inputs: Any) -> list[Any]:
        given, structure = tree_flatten(self.arguments())
        rest = iter(inputs)
        leaves = [leaf if isinstance(leaf, _CONSTANTS) else next(rest) for leaf in given]
        result = self.f(*tree_unflatten(leaves, structure))
        leaves, structure = tree_flatten(result, lambda x: isinstance(x, torch.Size))
        self.traced().update(inputs=_tensors(inputs), leaves=leaves, structure=structure)
        return [part for leaf in leaves for part in _variable_parts(leaf)]

    def result(self, outputs: Sequence[Any]) -> Any:
        """Give a program's outputs the structure and the Python numbers of the traced result.

        A runtime may return the tensors that the program has written to before them.
        """
        leaves, count = self.traced()["leaves"], self.output_count
        if len(outputs := tree_leaves(list(outputs))) < count:
            raise RuntimeError(f"the program returns {len(outputs)} of its {count} results")
        rest = iter(outputs[len(outputs) - count :])
        values = [_like(leaf, [next(rest) for _ in _variable_parts(leaf)]) for leaf in leaves]
        if self.narrows_int64:
            values = list(map(_widened, values, leaves))
        return tree_unflatten(values, self.traced()["structure"])

    def require_guards(self, arguments: Sequence[Any]) -> None:
        """Refuse sizes that the trace has ruled out, which a runtime may take without a check."""
        fakes = self.traced()["inputs"]
        holds = fakes and fakes[0].fake_mode.shape_env.evaluate_guards_for_args
        if holds and not holds(fakes, _tensors(arguments), ignore_static=False):
            raise NotImplementedError("the exported program does not take a later call's sizes")


def _variable_parts(leaf: Any) -> Sequence[Any]:
    """List the outputs of a program that stand for one part of the function's result."""
    parts = leaf if isinstance(leaf, torch.Size) else [leaf]
    return [part for part in parts if not isinstance(part, _CONSTANTS)]


def _like(leaf: Any, outputs: Sequence[Any]) -> Any:
    """Make one part of the result from its outputs. A complex number may come as a pair."""
    if isinstance(leaf, _CONSTANTS):
        return leaf
    if isinstance(leaf, torch.Size):
        rest = iter(outputs)
        return torch.Size(size if isinstance(size, int) else int(next(rest)) for size in leaf)
    (value,) = outputs
    if not torch.is_tensor(value):
        return value
    if not torch.is_tensor(leaf):
        return value.item()
    is_pairs = leaf.is_complex() and value.is_floating_point() and value.shape[-1:] == (2,)
    return torch.view_as_complex(value.contiguous()) if is_pairs else value


def _widened(value: Any, leaf: Any) -> Any:
    is_narrowed = torch.is_tensor(leaf) and (value.dtype, leaf.dtype) == (torch.int32, torch.int64)
    return value.long() if is_narrowed else value


def _variables(values: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(leaf for leaf in tree_leaves(values) if not isinstance(leaf, _CONSTANTS))


def _tensors(value: Any) -> list[Any]:
    return list(filter(torch.is_tensor, tree_leaves(value)))
