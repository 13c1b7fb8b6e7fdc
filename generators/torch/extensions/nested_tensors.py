"""Jagged tensors: one is passed in or made, goes through a few operators, and is made dense."""

from __future__ import annotations

from ...building.builder import Rejected
from ...building.outline import list_of
from ..builder import Builder
from ..tensors import any_dtype, random_values


def jagged_chain(b: Builder) -> None:
    name = _jagged(b)
    for _ in range(b.one_of(1, 2, 3)):
        name = b.attempt(lambda j=name: _bind(b, _step(b, j)), 8)  # type: ignore[misc]
    j, tensor = name, b.variables[name]
    padded = f"torch.nested.to_padded_tensor({j}, {b.one_of(0.0, 1.0, -2.0)}"
    b.let(
        b.one_of(
            *3 * [f"{j}.values()"],
            f"{padded})",
            f"{padded}, {(tensor.size(0), b.one_of(2, 8), *tensor.shape[2:])})",
            f"{j}.{b.one_of('sum', 'mean', 'amax', 'amin')}({b.one_of('1', '1, keepdim=True')})",
            f"{j}.sum()",
            f"{j}.offsets().diff()",
        )
    )
    if b.chance(0.3):
        b.outline.returned.append(name)


def _jagged(b: Builder) -> str:
    """Add a jagged tensor whose offsets fit its values, whatever sizes a later call has."""
    rest = [b.size() for _ in range(b.one_of(1, 1, 2))]
    dtype = any_dtype(b.rng, floats=True)
    if b.chance(0.4):
        rows = b.tensor_argument(
            random_values(b.rng, [b.rng.randint(3, 9), *rest], dtype, "ordinary")
            + ".requires_grad_()" * b.outline.grad
        )
        offsets = b.argument(f"torch.tensor([0, 1, len({rows}) // 2 + 1, len({rows})])")
        b.usable.pop()
        return _bind(b, f"torch.nested.nested_tensor_from_jagged({rows} * 2, {offsets})")
    shapes = ([b.rng.randint(1, 5), *rest] for _ in range(b.one_of(2, 3)))
    members = list_of(random_values(b.rng, shape, dtype, "ordinary") for shape in shapes)
    code = f"torch.nested.nested_tensor({members}, layout=torch.jagged)"
    name = b.argument(code + ".requires_grad_()" * b.outline.grad)
    b.usable.pop()
    return name


def _step(b: Builder, j: str) -> str:
    tensor = b.variables[j]
    width = int(tensor.size(-1))

    def dense(*shape: int) -> object:
        return b.operand(shape=shape, dtype=tensor.dtype)

    return b.one_written(
        lambda: f"{j}.{b.one_of('sin', 'relu', 'abs', 'neg', 'clone', 'detach', 'contiguous')}()",
        lambda: f"{j} {b.one_of('+', '*', '-')} {b.one_of(b.number(), f'{j}.cos()')}",
        lambda: f"{j} {b.one_of('+', '*')} {dense(width)}",
        lambda: f"{j} + {dense(tensor.size(0), 1, *tensor.shape[2:])}",
        lambda: f"F.linear({j}, {dense(2, width)}, {b.one_of(None, dense(2))})",
        lambda: f"{j} @ {dense(tensor.size(0), width, b.size())}",
        lambda: f"{j}.softmax({b.one_of(1, -1)})",
        lambda: f"F.{b.one_of('layer', 'rms')}_norm({j}, ({width},))",
        lambda: f"{j}.{b.one_of('sum', 'mean', 'amax', 'prod')}(-1, keepdim=True)",
        lambda: f"({j}.transpose(1, 2) * 2).transpose(1, 2)",
        lambda: b.one_of(f"{j}.unsqueeze(-1)", f"{j}.flatten(2)", f"{j}.unflatten(-1, (1, -1))"),
        lambda: f"{j}.{b.one_of('chunk(2', 'split(1')}, -1)[-1]",
        lambda: f"torch.{b.one_of('cat', 'stack')}([{j}, {j} * 2], -1)",
        lambda: f"torch.where({j} > 0, {j}, torch.{b.one_of('ones', 'zeros')}_like({j}))",
        lambda: f"{j}.masked_fill({j} < 0, 2)",
        lambda: f"{j}.clone().{b.one_of('mul_(2)', 'add_(1)', 'relu_()', f'copy_({j} * 3)')}",
        lambda: f"{j}.to({any_dtype(b.rng, floats=True)})",
    )


def _bind(b: Builder, code: str) -> str:
    name = b.new_name("j")
    b.do(f"{name} = {code}", has_effects=False)
    if not b.variables[name].is_nested:
        raise Rejected
    return name
