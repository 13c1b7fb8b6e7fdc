"""Replace the computation of one value in an ONNX model, and leave the rest as it is."""

from itertools import count

import onnx
import onnx.inliner

from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.onnx_io.opaque import names_read, subgraphs
from tensorhunt.graphs.onnx_io.writer import to_model


def patched(
    model: onnx.ModelProto, value: str, fragment: Graph
) -> tuple[onnx.ModelProto, dict[str, str]] | None:
    """Return a valid copy in which `fragment` computes `value`, and the fragment's new names.

    The fragment reads the model's values by name. What only the old computation needed is dropped.
    """
    result = onnx.ModelProto()
    is_inside = not _defined(model.graph).issuperset([value, *fragment.inputs])
    result.CopyFrom(onnx.inliner.inline_local_functions(model) if is_inside else model)
    body, new = result.graph, to_model(fragment).graph
    position = next((n for n, node in enumerate(body.node) if value in node.output), None)
    if position is None:
        return None
    needed, taken = _needed(body), _defined(body)
    fresh = (name for n in count(1) if (name := f"{value}_{n}") not in taken)
    own = _defined(new) - {*fragment.inputs, *fragment.outputs}
    names = {name: next(fresh) for name in (value, *sorted(own))} | {fragment.outputs[0]: value}
    old = body.node[position]
    old.output[:] = [names[value] if name == value else name for name in old.output]
    for node in new.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names[name] for name in node.output]
    for tensor in new.initializer:
        tensor.name = names[tensor.name]
    body.initializer.extend(new.initializer)
    for node in reversed(new.node):
        body.node.insert(position + 1, node)
    _drop(body, (needed | {names[value]}) - _needed(body))
    try:
        onnx.checker.check_model(result)
    except onnx.checker.ValidationError:  # the model's opset is too old for the fragment
        return None
    return result, names


def _defined(body: onnx.GraphProto) -> set[str]:
    names = {value.name for value in (*body.input, *body.initializer)}
    for node in body.node:
        names.update(node.output, *map(_defined, subgraphs(node)))
    return names


def _needed(body: onnx.GraphProto) -> set[str]:
    """Name the model's inputs, and the values that its outputs depend on."""
    needed = {value.name for value in (*body.input, *body.output)}
    for node in reversed(body.node):
        if not needed.isdisjoint(filter(None, node.output)):
            needed.update(node.input, node.output, *map(names_read, subgraphs(node)))
    return needed


def _drop(body: onnx.GraphProto, dead: set[str]) -> None:
    """Remove dead values, but none that a node which was unused all along still reads."""
    for position in reversed(range(len(body.node))):
        node = body.node[position]
        if dead.issuperset(filter(None, node.output)):
            del body.node[position]
        else:
            dead = dead.difference(node.input, *map(names_read, subgraphs(node)))
    for values in (body.initializer, body.value_info):
        for position in reversed([n for n, value in enumerate(values) if value.name in dead]):
            del values[position]
