"""Change a size, a layout, a number or the sharing of arguments, for a later call or a mutant."""

from __future__ import annotations

import re
from random import Random

from .builder import Builder
from .tensors import Palette, with_other_values

Inputs = dict[str, str]

_NUMBER = re.compile(r"(?<![\w.])\d+(\.\d+)?")


def varied(inputs: Inputs, b: Builder) -> Inputs:
    """Vary the arguments of a call. The result may well be invalid."""
    rng = b.rng
    has_numbers = any("torch" not in code for code in inputs.values())
    if has_numbers and rng.random() < 0.8:
        inputs = {name: _other_numbers(code, rng) for name, code in inputs.items()}
        if rng.random() < 0.7:
            return inputs
    weights = (6, 2, 1 if b.preserves("aliasing") else 0, 1)
    change = rng.choices([resized, _restrided, _shared, None], weights)[0]
    return change(inputs, b.palette, rng) if change else inputs


def revalued(inputs: Inputs, rng: Random, *, is_extreme: bool) -> Inputs:
    """Give the tensors other kinds of values, with the same sizes, dtypes and layouts."""
    return {n: with_other_values(code, rng, is_extreme=is_extreme) for n, code in inputs.items()}


def _other_numbers(code: str, rng: Random) -> str:
    if "torch" in code or not re.fullmatch(r"[-\d.]+|True|False|types.*", code):
        return code
    code = re.sub("True|False", lambda _: str(rng.random() < 0.5), code)
    floats = ("0.125", "0.75", "1.0", "2.5", "4.0", "9.0")
    return _NUMBER.sub(lambda old: rng.choice(floats) if old[1] else str(rng.randint(0, 9)), code)


def resized(inputs: Inputs, palette: Palette, rng: Random) -> Inputs:
    """Change one of the program's sizes in every argument that has it."""
    old = rng.choice(palette.sizes)
    new = rng.choice(palette.other_sizes(old))

    def resize(shape: re.Match[str]) -> str:
        return re.sub(rf"\b{old}\b", str(new), shape[0])

    return {name: re.sub(r"(?<!\w)\([\d, ]+\)", resize, code) for name, code in inputs.items()}


def _restrided(inputs: Inputs, palette: Palette, rng: Random) -> Inputs:
    name = rng.choice(list(inputs))
    layout = rng.choice(
        [".contiguous()", ".mT.contiguous().mT", ".repeat_interleave(2, -1)[..., ::2]"]
    )
    return {**inputs, name: inputs[name] + layout}


def _shared(inputs: Inputs, palette: Palette, rng: Random) -> Inputs:
    """Pass one tensor for two arguments that were made alike."""
    names = list(inputs)
    later = rng.choice(names)
    earlier = names[: names.index(later)]
    shape = re.findall(r"\([\d, ]*\)", inputs[later])[:1]
    alike = [name for name in earlier if re.findall(r"\([\d, ]*\)", inputs[name])[:1] == shape]
    return {**inputs, later: rng.choice(alike)} if shape and alike else inputs
