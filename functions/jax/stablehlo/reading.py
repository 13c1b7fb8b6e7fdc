"""Reads StableHLO text into one region, with calls inlined and tuples flattened."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from jaxlib.mlir import ir

from .constants import read_elements
from .loading import array_type, parse
from .operations import Operation, Region, Untranslatable, Value

CALLEES = {"func.call": "callee", "composite": "decomposition"}
RETURNS = {"func.return", "return"}
CONSTANTS = {"constant", "chlo.constant", "arith.constant"}
ANNOTATIONS = {
    *("sdy.sharding_constraint", "sdy.reshard", "sdy.propagation_barrier", "sdy.sharding_group"),
    *("custom_call @Sharding", "custom_call @LayoutConstraint"),
    "custom_call @annotate_device_placement",
}
STRING_OR_COMMENT = r'"(?:[^"\\\n]|\\.)*"|//.*'


def read(text: str) -> Region:
    """Returns the body of the entry function."""
    module, entry = parse(text)
    return _Reader(text, module).region(entry.regions[0], {}, None, (entry.name.value,))


class _Reader:
    """Copies MLIR regions. A scope maps each MLIR value to a `Value`, or to a tuple of them."""

    def __init__(self, text: str, module: Any) -> None:
        self.text = text
        self.functions = ir.SymbolTable(module.operation)
        # A debug location replaces the place in the text, which a copy without them still has.
        bare = _without_locations(text)
        twin = module if bare == text else parse(bare, module.context)[0]
        self.lines = {
            op: _line(r'"-":(\d+)', copy) or 1
            for op, copy in zip(_walk(module.operation), _walk(twin.operation))
        }

    def region(
        self, region: Any, scope: dict[Any, Any], outer: int | None, callers: tuple[str, ...]
    ) -> Region:
        block = region.blocks[0]
        parameters = [_new_value(argument.type) for argument in block.arguments]
        scope.update(zip(block.arguments, parameters))
        operations: list[Operation] = []
        results, origin = self.block(block, scope, outer, callers, operations)
        return Region(_leaves(parameters), operations, _use(results), origin)

    def block(
        self,
        block: Any,
        scope: dict[Any, Any],
        outer: int | None,
        callers: tuple[str, ...],
        operations: list[Operation],
    ) -> tuple[list[Any], int]:
        """Appends a block's operations, and returns its results with the line that returns them.

        `outer` is the line in `function.py` of the enclosing call or operation.
        """
        for op in (view.operation for view in block.operations):
            name, line = _name(op), self.lines[op]
            origin = _line(r'["/]function\.py":(\d+)', op) or outer
            operands = [scope[operand] for operand in op.operands]
            if name in RETURNS:
                return operands, origin or line
            if name in CALLEES:
                callee = op.attributes[CALLEES[name]].value
                if callee in callers or self.functions[callee].is_external:
                    raise Untranslatable(op.name, line, "its callee is recursive or has no body")
                body = self.functions[callee].regions[0].blocks[0]
                inner = dict(zip(body.arguments, operands))
                results, _ = self.block(body, inner, origin, (*callers, callee), operations)
            elif name == "tuple":
                results = [tuple(operands)]
            elif name == "get_tuple_element":
                results = [operands[0][op.attributes["index"].value]]
            elif name in ANNOTATIONS or _does_nothing(name, op):
                results = operands
            else:
                try:
                    results = [_new_value(result.type) for result in op.results]
                except ValueError as error:
                    raise Untranslatable(op.name, line, str(error)) from None
                regions = [self.region(region, scope, origin, callers) for region in op.regions]
                name = "constant" if name in CONSTANTS else name
                values = _use(operands), _leaves(results)
                # Attributes outlive the module. The bindings cannot return a complex constant's.
                attributes = {key: op.attributes[key] for key in op.attributes if key != "value"}
                operation = Operation(name, *values, regions, attributes, line, origin or line)
                for result in operation.results:
                    result.producer = operation
                self.note_constant(op, operation)
                operations.append(operation)
            scope.update(zip(op.results, results))
        raise Untranslatable(op.name, line, "a block must end in a return")

    def note_constant(self, op: Any, operation: Operation) -> None:
        if operation.name == "constant":
            try:
                printed = str(op.attributes["value"])
            except TypeError:  # It is complex. To print the whole operation is much slower.
                printed = op.get_asm(use_local_scope=True, assume_verified=True)
            operation.result.constant = read_elements(printed, operation.result, self.text)
            if operation.result.constant is None:
                raise operation.refusal("its elements are neither dense nor in the text")
        elif operation.name == "get_dimension_size":
            size = operation.operands[0].shape[operation.integer("dimension")]
            operation.result.constant = np.array(size, operation.result.dtype)
        elif operation.name == "chlo.constant_like":
            if operation.result.kind == "c":
                raise operation.refusal("its value is complex")
            number = op.attributes["value"].value
            operation.result.constant = np.array(number, operation.result.dtype)
        elif operation.name in ("broadcast_in_dim", "broadcast"):
            element = operation.operands[0].constant
            if element is not None and element.ndim == 0:
                operation.result.constant = element


def _name(op: Any) -> str:
    name: str = op.name.removeprefix("stablehlo.")
    if name == "custom_call":
        return f"{name} @{op.attributes['call_target_name'].value}"
    return name


def _does_nothing(name: str, op: Any) -> bool:
    if name == "broadcast_in_dim":
        dimensions = list(op.attributes["broadcast_dimensions"])
        return bool(op.operands[0].type == op.results[0].type and dimensions == sorted(dimensions))
    return name in ("convert", "reshape") and op.operands[0].type == op.results[0].type


def _new_value(mlir_type: Any) -> Any:
    if isinstance(mlir_type, ir.TupleType):
        return tuple(_new_value(mlir_type.get_type(i)) for i in range(mlir_type.num_types))
    array = array_type(mlir_type)
    return Value(array.shape, array.dtype)


def _leaves(tree: Any) -> list[Value]:
    return [tree] if isinstance(tree, Value) else [leaf for part in tree for leaf in _leaves(part)]


def _use(tree: Any) -> list[Value]:
    values = _leaves(tree)
    for value in values:
        value.used = True
    return values


def _line(pattern: str, op: Any) -> int | None:
    """Finds a line in an operation's location, which prints its innermost frame first."""
    found = re.search(pattern, str(op.location))
    return int(found[1]) if found else None


def _walk(op: Any) -> Iterator[Any]:
    yield op
    for region in op.regions:
        for block in region.blocks:
            for inner in block.operations:
                yield from _walk(inner.operation)


def _without_locations(text: str) -> str:
    """Removes each `loc(...)` and each alias of one, and keeps everything else on its line."""
    pieces, end, depth = [], 0, 0
    opening = r"(?:#[\w.$-]+\s*=\s*|(?<![\w@%.$]))loc\s*\("
    for token in re.finditer(rf"{STRING_OR_COMMENT}|(?P<opening>{opening})|[()]", text):
        if token["opening"] and depth == 0:
            pieces.append(text[end : token.start()])
            end, depth = token.start(), 1
        elif depth and token[0] in ("(", ")"):
            depth += 1 if token[0] == "(" else -1
            if depth == 0:
                pieces.append("\n" * text.count("\n", end, token.end()))
                end = token.end()
    return "".join(pieces) + text[end:]
