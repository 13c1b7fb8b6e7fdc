"""Make the tensors of a window small, and keep its sizes consistent with each other.

A size and all its multiples shrink by the same factor, in the inputs and in the statements alike.
So 768 stays 12 heads of 64, and 2304 stays three times that.
"""

from __future__ import annotations

import math
import re
from contextlib import suppress
from dataclasses import replace

from .window import Listing, Statement, Window

SIZE = re.compile(r"(?<![\w.])(?<!\de[-+])\d\d+(?![\w.])")  # a smaller number may be an axis
_WANTED_ELEMENTS, _MOST_ELEMENTS = 2**14, 2**17  # of one tensor
_LEAST_SHRUNK = 12  # a smaller size stays


def shrunk(window: Window, listing: Listing) -> Window | None:
    """Shrink a window for as long as it has a large tensor. Returns None if one stays huge."""
    while window.elements > _WANTED_ELEMENTS and (smaller := _smaller(window, listing)):
        window = smaller
    return window if window.elements <= _MOST_ELEMENTS else None


def _smaller(window: Window, listing: Listing) -> Window | None:
    """Shrink one size that a large tensor has, or has a multiple of, so that the window is valid.

    Sizes that no other divides come first, since the others may be products of them.
    """
    shapes = window.shapes.values()
    sizes = {size for shape in shapes for size in shape if size >= _LEAST_SHRUNK}
    large = {size for shape in shapes if math.prod(shape) > _WANTED_ELEMENTS for size in shape}
    useful = [old for old in sizes if any(size % old == 0 for size in large)]
    for old in sorted(useful, key=lambda old: (sum(old % size == 0 for size in sizes), -old)):
        candidate = _resized(window, old, _fraction_of(old))
        with suppress(Exception):
            new = listing.shapes(candidate)
            if sum(map(math.prod, new.values())) < sum(map(math.prod, shapes)):
                return replace(candidate, shapes=new)
    return None


def _fraction_of(size: int) -> int:
    """Return the size that takes the place of another. A stride of 2 still divides it."""
    part = size // (16 if size > 2048 else 4 if size >= 32 else 2)
    return part + (part + size) % 2


def _resized(window: Window, old: int, new: int) -> Window:
    def in_code(code: str) -> str:
        return SIZE.sub(lambda size: str(_scaled(int(size[0]), old, new)), code)

    inputs = {
        name: replace(type_, shape=tuple(_scaled(size, old, new) for size in type_.shape))
        for name, type_ in window.inputs.items()
    }
    statements = [Statement(tuple(map(in_code, s.parts))) for s in window.statements]
    return replace(window, inputs=inputs, statements=statements)


def _scaled(size: int, old: int, new: int) -> int:
    """Scale a multiple of `old`, or a size next to `old`, as of a sequence without its end."""
    if abs(size - old) == 1:
        return new + size - old
    return size // old * new if size % old == 0 else size
