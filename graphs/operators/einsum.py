"""Einsum, which is bounded as a chain of contractions of two operands."""

import math
import re
import string
from collections.abc import Sequence
from functools import partial

import numpy as np

from tensorhunt.graphs.bounds import Bounds, algebra
from tensorhunt.graphs.errors import require
from tensorhunt.graphs.operators.registry import operator
from tensorhunt.graphs.tensors import Shape, TensorType, precision

_TERM = r"[A-Za-z]*(?:\.\.\.)?[A-Za-z]*"


def parse_equation(equation: str, shapes: Sequence[Shape]) -> tuple[list[str], str, dict[str, int]]:
    """Return the operands' labels, the result's, and each label's size. Ellipses become labels."""
    equation = equation.replace(" ", "")
    require(re.fullmatch(f"{_TERM}(,{_TERM})*(->{_TERM})?", equation), "the equation is malformed")
    left, arrow, result = equation.partition("->")
    spare = "".join(letter for letter in string.ascii_letters if letter not in equation)
    pairs = list(zip(left.split(","), shapes, strict=True))
    widths = {len(shape) - len(term) + 3 for term, shape in pairs if "..." in term}
    require(len(widths) <= 1 and min(widths, default=0) >= 0, "the ellipses differ in rank")
    batch = spare[: max(widths, default=0)]
    if not arrow:
        result = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
    terms, result = [term.replace("...", batch) for term, _ in pairs], result.replace("...", batch)
    sizes: dict[str, int] = {}
    for term, shape in zip(terms, shapes, strict=True):
        for label, size in zip(term, shape, strict=True):
            known = sizes.setdefault(label, size)
            broadcasts = label in batch and 1 in (known, size)
            require(known == size or broadcasts, "a label has two different sizes")
            sizes[label] = size if known == 1 else known
    require(len(set(result)) == len(result), "the result repeats a label")
    require(set(batch) <= set(result) <= set(sizes), "the result's labels do not fit the operands")
    return terms, result, sizes


def einsum_type(*operands: TensorType, equation: str) -> TensorType:
    _, result, sizes = parse_equation(equation, [operand.shape for operand in operands])
    return operands[0].with_shape(sizes[label] for label in result)


@operator("Einsum", einsum_type)
def einsum(*operands: Bounds, equation: str) -> Bounds:
    terms, result, sizes = parse_equation(equation, [operand.shape for operand in operands])
    count = math.prod(size for label, size in sizes.items() if label not in result)
    x, labels = operands[0], terms[0]
    if len(operands) == 1:
        return algebra.summation(x, partial(np.einsum, f"{labels}->{result}"), count)
    for position, (operand, term) in enumerate(zip(operands[1:], terms[1:], strict=True), 2):
        later = "".join(terms[position:])
        needed = (label for label in dict.fromkeys(labels + term) if label in later + result)
        kept = "".join(needed) if position < len(terms) else result
        product = partial(np.einsum, f"{labels},{term}->{kept}", optimize=x.is_float)
        contracted = algebra.contract(x, operand, product, count)
        if x.is_float:  # one operand may be summed first, and overflow before it meets a zero
            largest = product(np.maximum(x.peak, 1), np.maximum(operand.peak, 1))
            contracted = contracted.freed(largest > precision(x.dtype).largest)
        x, labels = contracted, kept
    return x
