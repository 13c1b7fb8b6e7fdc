"""Tensors that are taken apart and joined again, which many passes try to undo."""

from __future__ import annotations

from ...building.outline import list_of
from ..builder import Builder, Value
from .misses import disturb, nearly, turn_on

_SQUEEZED = "torch.squeeze({}, dim={axis})"
_EACH = {  # what is done to every piece, with the words in the names of the passes that undo it
    "{}": "",
    _SQUEEZED: "split_cat_pass|unbind",
    "{}.squeeze({axis})": "split_cat_pass|unbind",
    "{}.reshape({rest})": "move_",
    "{}.reshape(1, -1)": "move_",
    "torch.tanh({})": "stack",
    "{}.clamp(-1, 1)": "",
    "{}.detach()": "",
}
_EACH_WEIGHTS = (12, 0.5, 1, 3, 1, 0.5, 0.5, 0.5)


def split_and_join(b: Builder) -> None:
    """Take a tensor apart and put pieces of it together, with optional passes turned on."""
    x, axis = _divisible(b)
    how = b.one_of("split", "split", "split", "unbind", "unbind", "select")
    pieces = _pieces(b, x, axis, how)
    if how == "split" and b.chance(0.2):
        place = b.rng.randrange(len(pieces))
        pieces[place : place + 1] = _pieces(b, pieces[place], b.one_of(axis, axis, 0), how)
        turn_on(b, "merge_splits")
    each = b.rng.choices(list(_EACH), _EACH_WEIGHTS)[0]
    if how == "split" and all(piece.shape[axis] == 1 for piece in pieces) and b.chance(0.25):
        each = _SQUEEZED
    if each != "{}":
        rest = [size for n, size in enumerate(pieces[0].shape) if n != axis or size > 1]
        pieces = [b.let(each.format(piece, axis=axis, rest=rest)) for piece in pieces]
    join = b.one_of("cat", "cat", "cat" if how == "select" else "stack")
    for _ in range(b.one_of(1, 1, 1, 2)):
        _join(b, join, pieces, axis)
    turn_on(b, "normalization")  # the others rely on it
    turn_on(b, _EACH[each] or "size_one", 0.7 if _EACH[each] or len(pieces) == 1 else 0)
    source = "(split|getitem|mutate)" if how == "split" else how
    turn_on(b, f"^(merge_)?{source}_({join}|cat_pass|stack_pass)", 0.8 if how == "select" else 0.4)


def split_and_cat(b: Builder) -> None:
    """Split a tensor by a list of sizes and join the pieces, with no optional pass."""
    x, axis = _divisible(b)
    given = b.one_of(axis, axis, axis, axis - x.rank)
    pieces = b.compute(f"{x}.split({_sections(b, x.shape[axis])}, {given})")
    _join(b, "cat", pieces, axis)


def cat_and_more(b: Builder) -> None:
    """Join tensors, and then split, slice or transform the result, which a compiler does first."""
    x = b.operand(lambda value: value.rank > 1)
    axis = b.one_of(1, 1, b.axis(x))

    def other() -> Value:
        shape = x.shape
        shape[axis] = b.one_of(shape[axis], b.size())
        return b.operand(shape=shape, dtype=x.dtype if b.chance(0.75) else None)

    parts = b.rng.sample([x, other(), other()], b.one_of(2, 3))
    y = nearly(b, f"torch.cat({list_of(parts)}, dim={axis})")
    sizes = [part.shape[axis] for part in parts]

    def split() -> None:
        sections = b.one_of(sizes, sizes, sizes, sizes[::-1])
        disturb(b, b.rng.choice(b.compute(f"{y}.split({sections}, {axis})")))

    def with_slice() -> None:
        end = b.one_of(1, sizes[0], sizes[0], sizes[0] + 1, -1)
        nearly(b, f"torch.cat([{y}, {nearly(b, f'{y}[:, 0:{end}]')}], dim=1)")

    def pointwise() -> None:
        seen = nearly(b, f"{y}.view({b.one_of(-1, y.shape[::-1])})") if b.chance(0.4) else y
        nearly(b, b.one_of("{}.relu()", "torch.relu({})", "{}.tanh()").format(seen))

    b.one_written(split, with_slice, pointwise)


def _divisible(b: Builder) -> tuple[Value, int]:
    """Choose a tensor with an axis of a few elements. Equal sides let a wrong axis go unnoticed."""
    if b.chance(0.5):
        x = b.new_tensor([b.one_of(2, 3, 4, 4, 6) for _ in range(b.one_of(2, 3, 3))])
    else:
        x = b.operand(lambda value: any(1 < size <= 6 for size in value.shape))
    return x, b.rng.choice([axis for axis, size in enumerate(x.shape) if 1 < size <= 6])


def _sections(b: Builder, size: int) -> list[int]:
    cuts = sorted(b.rng.sample(range(1, size), min(b.one_of(1, 2, 3), size - 1)))
    return [end - start for start, end in zip([0, *cuts], [*cuts, size])]


def _pieces(b: Builder, x: Value, axis: int, how: str) -> list[Value]:
    size, given = x.shape[axis], b.one_of(axis, axis, axis - x.rank)
    if how == "select":
        return [b.let(f"{x}.select({given}, {index})") for index in range(size)]
    sections = b.one_of(1, 2, [1] * size, [1] * size, _sections(b, size), _sections(b, size), size)
    arguments = f"{sections}, dim={given}" if how == "split" else f"dim={given}"
    return b.compute(b.one_of(f"torch.{how}({x}, {arguments})", f"{x}.{how}({arguments})"))


def _join(b: Builder, join: str, pieces: list[Value], axis: int) -> None:
    """Join all the pieces or some, in their order or another, and perhaps with a stranger."""
    shuffled = b.rng.sample(pieces, len(pieces))
    chosen = b.one_of(*4 * [pieces], pieces[1:], pieces[:-1], shuffled, pieces + pieces[:1])[:]
    if b.chance(0.2):
        chosen.insert(b.rng.randint(0, len(chosen)), b.operand(shape=chosen[0].shape))
    if b.chance(0.2):
        disturb(b, b.rng.choice(pieces))
    along = b.one_of(axis, axis, b.axis(pieces[0]))
    y = nearly(b, f"torch.{join}({list_of(chosen)}, dim={along})", 0.7)
    if b.chance(0.7):  # a result that became a view would hide the pass's other faults
        nearly(b, f"{y} * 2", 0.5)
