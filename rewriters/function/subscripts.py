"""Tell what a subscript such as `[:, 1:5:2]` selects."""

import ast
from contextlib import suppress
from dataclasses import dataclass

from tensorhunt.rewriters.function.terms import Code


@dataclass(frozen=True)
class AxisSlice:
    """A subscript that slices one axis by literal bounds, and leaves the others whole."""

    axis: int
    start: int | None
    stop: int | None
    step: int

    def __str__(self) -> str:
        bounds = ("" if bound is None else bound for bound in (self.start, self.stop))
        return ":".join(map(str, (*bounds, self.step)))


def is_basic(index: Code) -> bool:
    """Whether a subscript is made of literal numbers and slices only, so that it makes a view."""
    kinds = ast.Slice | ast.Constant | ast.UnaryOp | ast.USub
    nodes = [node for part in _parts(index) for node in ast.walk(part)]
    has_mask = any(isinstance(getattr(node, "value", None), bool) for node in nodes)
    return not has_mask and all(isinstance(node, kinds) for node in nodes)


def axis_slice(index: Code) -> AxisSlice | None:
    *whole, last = _parts(index) or [ast.Constant(None)]
    if is_basic(index) and isinstance(last, ast.Slice) and all(map(_is_whole, whole)):
        with suppress(ValueError):
            bounds = (last.lower, last.upper, last.step)
            start, stop, step = (ast.literal_eval(bound or "None") for bound in bounds)
            return AxisSlice(len(whole), start, stop, step or 1)
    return None


def _parts(index: Code) -> list[ast.AST]:
    return [*index.template.elts] if isinstance(index.template, ast.Tuple) else [index.template]


def _is_whole(part: ast.AST) -> bool:
    return isinstance(part, ast.Slice) and not (part.lower or part.upper or part.step)
