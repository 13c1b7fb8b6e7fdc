"""Reads the elements of StableHLO constants, and prints them as Python literals, bit for bit."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from .operations import Value


def read_elements(printed: str, value: Value, module_text: str) -> Any:
    """Returns the elements of a printed constant: one for a splat, and None for an unknown form.

    The text is read because MLIR's bindings give no access to complex or narrow elements.
    """
    if 0 in value.shape:
        return np.zeros((), value.dtype)
    if resource := re.search(r"\bdense_resource<([^>]*)>", printed):
        # A blob starts with four bytes that give its alignment.
        blob = re.search(rf'[\s{{,]{re.escape(resource[1])}\s*:\s*"0x\w{{8}}(\w*)"', module_text)
        elements = _from_bytes(blob[1], value) if blob else None
    elif dense := re.search(r"\bdense<([^>]*)>", printed):
        body = dense[1]
        elements = _from_bytes(body[3:-1], value) if body[0] == '"' else _from_words(body, value)
    else:
        return None
    if elements is None or elements.size not in (1, math.prod(value.shape)):
        return None
    if elements.tobytes() == elements[:1].tobytes() * elements.size:
        return elements[:1].reshape(())
    return elements.reshape(value.shape)


def _from_bytes(digits: str, value: Value) -> Any:
    data, size = np.frombuffer(bytes.fromhex(digits), np.uint8), math.prod(value.shape)
    if value.kind == "b":  # Older releases of MLIR pack eight elements into a byte.
        return (data if data.size == size else np.unpackbits(data, bitorder="little")[:size]) != 0
    return data.view(value.dtype).copy()


def _from_words(body: str, value: Value) -> Any:
    words = re.findall(r"[^\s,\[\]()]+", body)
    if value.kind == "b":
        return np.array([word == "true" for word in words])
    if value.kind in "iu":
        return np.array([int(word) for word in words], value.dtype)
    part = np.finfo(value.dtype).dtype if value.kind == "c" else value.dtype
    elements = np.array([0.0 if "x" in word else float(word) for word in words]).astype(part)
    for index, word in enumerate(words):
        if "x" in word:
            elements.view(f"u{part.itemsize}")[index] = int(word, 16)
    return elements.view(value.dtype)


def dtype_name(dtype: Any) -> str:
    if dtype == np.bool_:
        return "np.bool_"
    return f"np.{dtype.name}" if hasattr(np, dtype.name) else f"jnp.{dtype.name}"


def literal(array: Any) -> str:
    """Returns an expression for a small NumPy array or scalar."""
    dtype = dtype_name(array.dtype)
    if not _is_printable(array):
        width = array.dtype.itemsize // (2 if array.dtype.kind == "c" else 1)
        bits = array.reshape(-1).view(f"u{width}")
        return f"{literal(bits)}.view({dtype}).reshape({array.shape})"
    if array.ndim == 0 and dtype.startswith("np."):
        return f"{dtype}({_numbers(array)})"
    return f"np.array({_numbers(array)}, {dtype})"


def splat(shape: tuple[int, ...], element: Any) -> str:
    """Returns an expression for an array that repeats one element."""
    return f"lax.full({shape}, {literal(element)})"


def _is_printable(array: Any) -> bool:
    """Whether every NaN is the one that `np.nan` or `-np.nan` gives."""
    if array.dtype.kind == "c":
        return _is_printable(array.real) and _is_printable(array.imag)
    with np.errstate(invalid="ignore"):
        nans = [element for element in array.reshape(-1) if element != element]
    if not nans:
        return True
    usual = [np.array(nan, array.dtype).tobytes() for nan in (np.nan, -np.nan)]
    return all(np.array(nan).tobytes() in usual for nan in nans)


def _numbers(array: Any) -> str:
    if array.ndim:
        return f"[{', '.join(_numbers(row) for row in array)}]"
    number = array.item()
    if isinstance(number, complex):
        return f"complex({_numbers(array.real)}, {_numbers(array.imag)})"
    if not isinstance(number, float):
        return repr(number)
    if not math.isfinite(number):
        sign = "-" if math.copysign(1, number) < 0 else ""
        return f"{sign}np.{'nan' if math.isnan(number) else 'inf'}"
    shortened = (float(f"{number:.{digits}g}") for digits in range(3, 18))
    with np.errstate(over="ignore"):
        exact = (short for short in shortened if np.array(short, array.dtype).item() == number)
        return repr(number if number.is_integer() and abs(number) < 1e7 else next(exact))
