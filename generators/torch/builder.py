"""Build a function statement by statement, running each one as it is added."""

from __future__ import annotations

import ast
import collections
import math
import re
import types
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from random import Random
from typing import Any, TypeVar

import torch

from ...functions.aims import Aims, Topic
from ..building.builder import FunctionBuilder, Rejected, Variable
from ..building.outline import Outline, tuple_of
from . import tensors
from .subsets import keeping_to, require_argument
from .tensors import Palette, Shape

T = TypeVar("T")

_LIBRARIES = {"torch": torch, "F": torch.nn.functional, "nn": torch.nn}
_LIBRARIES |= {"collections": collections, "math": math, "types": types}
_MOST_RESULTS = 6
_LARGEST_FLOAT = 1e6


class Value(Variable):
    """A variable of the function with the tensor that it holds."""

    @property
    def dtype(self) -> Any:
        return self.tensor.dtype

    def shares_storage(self, other: Value) -> bool:
        return bool(torch._C._is_alias_of(self.tensor, other.tensor))


class Builder(FunctionBuilder):
    """A PyTorch function under construction. Its statements run eagerly, effects and all."""

    # Python's objects, containers and counters have names such as c1, d1 and s1.
    # Only a compiler that runs Python with all its effects follows PyTorch's extension points.
    signs = (
        ("gradients", r"torch\.(func|autograd|optim)\.|_hook\(|\.backward\(|requires_grad_\(True"),
        ("effects", r"\b[cds]\d+\b|graph_break"),
        ("effects", r"torch\.(library|nested|optim|_dynamo|_functorch)\.|\(torch\.Tensor\):"),
    )

    def __init__(self, rng: Random, aims: Aims, palette: Palette, outline: Outline) -> None:
        super().__init__(rng, aims, outline, _LIBRARIES)
        self.palette = palette
        self.is_symbolic = False  # whether to write sizes as `x.shape[0]`
        self.target: Value | None = None  # of a write, whose operands must lie elsewhere
        self._has_effects = False
        self._is_outside_f = False

    @property
    def depth(self) -> int:
        """The number of blocks and inner functions around the next statement."""
        return len(self._outer_blocks)

    @property
    def values(self) -> list[Value]:
        return [Value(name, self.variables[name]) for name in self.usable]

    def attempt(self, propose: Callable[[], T], tries: int) -> T:
        """Call `propose` until it raises nothing, and undo failed calls, their writes included."""
        undo, target, had_effects = self._checkpoint(), self.target, self._has_effects
        for _ in range(tries):
            self._has_effects = False
            try:
                result = propose()
            except Exception:
                undo()
                if self._has_effects and (target or self._outer_blocks):
                    raise  # the attempt around this one holds values that a replay would replace
                if self._has_effects:
                    self._replay()
            else:
                self._has_effects |= had_effects
                return result
            finally:
                self.target = target
        self._has_effects = had_effects
        raise Rejected

    def evaluate(self, code: str) -> Any:
        return eval(code, self.variables)

    def argument(self, code: str, letter: str = "x", name: str = "") -> str:
        """Give `f` a further argument, and return its name."""
        if self._is_outside_f:
            raise Rejected
        name = name or self.new_name(letter)
        self.require_preserved(f"{name} = {code}")
        if re.search(r"\bx\d+\b", code) and not self.preserves("aliasing"):
            raise Rejected  # it is made of another argument
        self.variables[name] = self.evaluate(code)
        require_argument(self.aims.subset, self.variables[name])
        self.outline.inputs[name] = code
        if isinstance(self.variables[name], torch.Tensor):
            self.usable.append(name)
        return name

    def do(self, statement: str, *, has_effects: bool = True) -> list[Value]:
        """Run a statement and add it. Returns the tensors that it binds to new names."""
        self.require_preserved(statement)
        self._has_effects |= has_effects
        versions = [(value, value.tensor._version) for value in self.values]
        with keeping_to(self.aims.subset):
            exec(statement, self.variables)
        for value, version in versions:
            if value.tensor._version != version:
                self._require_tame(value.tensor)
        bound = [Value(name, self.variables.get(name)) for name in _bound_names(statement)]
        made = [value for value in bound if isinstance(value.tensor, torch.Tensor)]
        for value in made:
            self._require_tame(value.tensor)
        self.statements.append(statement)
        self.usable += (value.name for value in made if value.name not in self.usable)
        return made

    def compute(self, code: str) -> list[Value]:
        """Add an expression without effects, and name the tensors that it returns."""
        self.require_preserved(code)
        generator = torch.get_rng_state()
        with keeping_to(self.aims.subset):
            result = self.evaluate(code)
        is_undefined = "empty" in code or not torch.equal(generator, torch.get_rng_state())
        parts = [result] if isinstance(result, torch.Tensor) else list(result)
        if len(parts) > _MOST_RESULTS:
            return self.compute(f"({code})[{self.rng.randrange(len(parts))}]")
        first = int(self.new_name("t")[1:])
        made = [Value(f"t{number}", part) for number, part in enumerate(parts, first)]
        for value in made:
            self._require_tame(value.tensor, any_values=is_undefined)
            self.variables[value.name] = value.tensor
        names = made[0].name if made[0].tensor is result else tuple_of(made)[1:-1]
        self.statements.append(f"{names} = {code}")
        # What is computed from random numbers could not be judged, so these are only returned.
        (self.outline.returned if is_undefined else self.usable).extend(map(str, made))
        return made

    def let(self, code: str) -> Value:
        """Add an expression that gives one tensor."""
        (value,) = self.compute(code)
        return value

    def define_once(self, statement: str) -> None:
        if statement not in self.outline.definitions:
            self.define(statement)

    def new_results(self, count: int) -> str:
        """Write the left side of an assignment to new variables for tensors."""
        first = int(self.new_name("t")[1:])
        return ", ".join(f"t{first + number}" for number in range(count))

    def bind(self, code: str) -> Value:
        """Add an expression that gives one tensor, and that may write or draw random numbers."""
        (value,) = self.do(f"{self.new_name('t')} = {code}")
        return value

    def set_aside(self, value: Value) -> None:
        """Return a tensor that this attempt has made, and let no other statement read it."""
        self.usable.remove(value.name)
        self.outline.returned.append(value.name)

    @contextmanager
    def inner_scope(
        self, examples: Sequence[Any], *, is_closure: bool = False, is_outside_f: bool = False
    ) -> Iterator[tuple[list[Value], list[str]]]:
        """Yield the parameters of a function, and collect the statements of its body.

        The body reads the parameters, and as a closure also the variables around it. In a function
        outside `f` it cannot even read a new argument of `f`.
        """
        usable, numbers, was_outside = self.usable[:], self.numbers[:], self._is_outside_f
        first = int(self.new_name("a")[1:])
        parameters = [Value(f"a{n}", example) for n, example in enumerate(examples, first)]
        self.variables.update({value.name: value.tensor for value in parameters})
        self.usable[:] = [*(usable if is_closure else ()), *map(str, parameters)]
        self.numbers[:] = () if is_outside_f else numbers
        self._is_outside_f |= is_outside_f
        try:
            with self.inner_block() as body:
                self._outer_blocks[-1] = [*(outer := self._outer_blocks[-1]), *usable]  # for names
                try:
                    yield parameters, body
                finally:
                    self._outer_blocks[-1] = outer
        finally:
            self.usable[:], self.numbers[:], self._is_outside_f = usable, numbers, was_outside

    def operand(
        self,
        fits: Callable[[Value], object] = lambda value: True,
        *,
        shape: Shape | None = None,
        dtype: Any = None,
        reuse: float = 0.85,
    ) -> Value:
        """Choose a tensor that fits, preferring recent ones, or else make a new one."""
        found = [
            value
            for value in self.values
            if (shape is None or value.shape == list(shape))
            and dtype in (None, value.dtype)
            and not (self.target and value.shares_storage(self.target))
            and fits(value)
        ]
        if found and self.chance(reuse):
            return self.one_recent(found)
        value = self.new_tensor(shape, dtype)
        if not fits(value):
            raise Rejected
        return value

    def new_tensor(self, shape: Shape | None = None, dtype: Any = None, kind: str = "") -> Value:
        """Add an argument, or now and then a constant."""
        rng, palette = self.rng, self.palette
        shape = palette.shape(rng) if shape is None else shape
        dtype = dtype or rng.choice(palette.dtypes)
        if math.prod(shape) > palette.most_elements:
            raise Rejected
        if not kind and self.chance(palette.constant_share):
            return self.let(tensors.constant(rng, shape, self.size_text(shape), dtype))
        if not kind and palette.has_extremes and self.chance(0.6):
            kind = palette.extreme_kind
        kind = kind or rng.choices(list(palette.kinds), list(palette.kinds.values()))[0]
        code = tensors.random_values(rng, shape, dtype, kind)
        code += (layout := palette.layout(rng, shape))
        if self.outline.grad and dtype.is_floating_point and self.chance(0.85):
            # Eager mode loses the gradient of a leaf that is a view, once its memory is written.
            code += ".detach().requires_grad_()" if layout else ".requires_grad_()"
        return self.tensor_argument(code)

    def tensor_argument(self, code: str) -> Value:
        name = self.argument(code)
        return Value(name, self.variables[name])

    def aim_at(self, topic: Topic, chance: float) -> None:
        """With some chance, make one of the settings that the compiler has for a topic."""
        alternatives = self.aims.settings.get(topic)
        if alternatives and self.chance(chance):
            self.outline.add_settings(self.rng.choice(alternatives))

    def indices(self, shape: Shape, limit: int, *, unique: bool = False) -> Value:
        """Add an argument that holds indices. Other statements do not compute with it."""
        value = self.tensor_argument(tensors.random_indices(self.rng, shape, limit, unique=unique))
        self.usable.pop()
        return value

    def size(self) -> int:
        return self.rng.choice(self.palette.sizes)

    def axis(self, value: Value) -> int:
        return self.rng.randrange(-value.rank, value.rank) if value.rank else self.one_of(0, -1)

    def integer_text(self, number: int) -> str:
        """Write a size. In a symbolic program it is read off a tensor that has it."""
        if self.is_symbolic and number > 1:
            sizes = ((v, axis) for v in self.values for axis in range(v.rank))
            if found := [f"{v}.shape[{axis}]" for v, axis in sizes if v.shape[axis] == number]:
                return self.rng.choice(found)
        return str(number)

    def size_text(self, shape: Sequence[int]) -> str:
        return tuple_of(map(self.integer_text, shape))

    def number(self, like: Value | None = None) -> str:
        """Write a Python number to compute with: a variable of the function, or a literal."""
        if self.numbers and self.chance(0.7):
            return self.rng.choice(self.numbers)
        if like is not None and not like.dtype.is_floating_point and self.chance(0.85):
            return str(self.one_of(0, 1, 1, 2, 2, 3, 5, 7, -1, -3))
        return str(self.one_of(0, 1, 2, 3, -1, -2, 0.0, 1.0, 0.5, 0.25, 1.5, -0.5, 2.5, 0.1, True))

    def _require_tame(self, tensor: Any, *, any_values: bool = False) -> None:
        """Reject a tensor that is costly to judge, or whose values would leave little to judge."""
        is_plain = tensor.layout == torch.strided and not tensor.is_quantized
        if not (is_plain and tensor.numel() <= self.palette.most_elements and tensor.dim() <= 6):
            raise Rejected
        if not tensor.numel():
            if not self.palette.has_empties:
                raise Rejected
        elif tensor.is_floating_point() or tensor.is_complex():
            size = tensor.detach().abs().double()
            is_tame = (size <= _LARGEST_FLOAT) & ((size == 0) | (size > 1e-30))
            if not (any_values or self.palette.has_extremes or is_tame.all()):
                raise Rejected

    def _replay(self) -> None:
        """Run the outline anew, which undoes the effects of a statement that is not in it."""
        outline = self.outline
        bindings = [f"{name} = {code}" for name, code in outline.inputs.items()]
        variables = dict(_LIBRARIES)
        with suppress(Exception):  # if the new random values do not suit, the old ones can guide
            exec("\n".join([*outline.definitions, *bindings, *outline.statements]), variables)
            self.variables = variables


def _bound_names(statement: str) -> list[str]:
    """List the names that a statement assigns, outside the functions that it defines."""
    if statement.startswith(("def ", "class ", "for ")):
        return []
    nodes = (node for node in ast.walk(ast.parse(statement)) if isinstance(node, ast.Name))
    stored = (node.id for node in nodes if isinstance(node.ctx, ast.Store))
    return [name for name in dict.fromkeys(stored) if re.fullmatch(r"t\d+", name)]
