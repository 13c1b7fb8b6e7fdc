"""Write a graph as a Python function, from a framework's table of spellings."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from random import Random
from typing import Any, NoReturn

from compilers.adapter import Unsupported
from graphs.graph import OMITTED, Graph, Node
from graphs.onnx_io.arrays import to_npz
from graphs.operators import OPERATORS
from graphs.operators.layout import as_slice
from graphs.tensors import Array, TensorType, dtype_of, portable

_INLINE_ELEMENTS = 64  # larger constants go to a file


@dataclass(frozen=True)
class Site:
    """One node, about to be spelled."""

    node: Node
    args: Sequence[str | None]  # variable names; None for an omitted operand
    types: Sequence[TensorType | None]
    result: TensorType
    attrs: Mapping[str, Any]
    constants: Mapping[str, Array]

    @property
    def x(self) -> str:
        return str(self.args[0])

    @property
    def type(self) -> TensorType:
        return self.type_of(0)

    def type_of(self, position: int) -> TensorType:
        found = self.types[position]
        assert found is not None
        return found

    def arg(self, position: int) -> str | None:
        return self.args[position] if position < len(self.args) else None

    def __getitem__(self, attr: str) -> Any:
        return self.attrs[attr]

    def number(self, position: int) -> float | None:
        """The operand, if it is a finite constant of rank 0."""
        value = self.constants.get(self.node.inputs[position])
        number = None if value is None or value.ndim else portable(value).item()
        return number if number is not None and math.isfinite(number) else None

    def transposed(self, position: int, flag: str) -> str:
        """An operand, with its last two axes swapped if the attribute says so."""
        swapped = self[flag] and self.type_of(position).rank > 1
        return f"{self.arg(position)}{'.mT' if swapped else ''}"

    def first(self, *results: str) -> str:
        """As many of these as the node has results."""
        return ", ".join(results[: len(self.node.outputs)])

    def decline(self, reason: str) -> NoReturn:
        raise Unsupported(self.node.id, f"{self.node.op}: {reason}")


Spell = Callable[[Site], str]
Alternative = Callable[[Site], str | None]  # None where it does not fit
_ALTERNATIVE_CHANCE = 0.4


class Spellings:
    """A framework's expression for each operator."""

    def __init__(self, tensor: Callable[[str, str], str]) -> None:
        """`tensor` spells a constant, given the text of its data and its dtype."""
        self._tensor = tensor
        self._table: dict[str, Spell] = {}
        self._alternatives: dict[str, dict[str, Alternative]] = defaultdict(dict)

    def __contains__(self, op: str) -> bool:
        return op in self._table

    def of(self, *ops: str) -> Callable[[Spell], Spell]:
        def register(spell: Spell) -> Spell:
            self._table.update(dict.fromkeys(ops, spell))
            return spell

        return register

    def also(self, *ops: str) -> Callable[[Alternative], Alternative]:
        """Register another spelling, which a trial can choose by the function's name."""

        def register(spell: Alternative) -> Alternative:
            for op in ops:
                self._alternatives[op][spell.__name__] = spell
            return spell

        return register

    def choose(self, graph: Graph, rng: Random) -> dict[str, str]:
        """Other spellings for some nodes, by their ids."""
        chosen, names = {}, {name: name for name in graph.types}
        for node in graph.nodes:
            if (
                self._alternatives[node.op]
                and not node.opaque
                and rng.random() < _ALTERNATIVE_CHANCE
            ):
                site = _site(node, graph, names)
                if fit := [
                    name for name, fits in self._alternatives[node.op].items() if fits(site)
                ]:
                    chosen[node.id] = rng.choice(fit)
        return chosen

    def templates(self, **templates: str) -> None:
        """Format strings over the operands by position, the attributes, and `result`."""

        def filled(template: str) -> Spell:
            return lambda site: template.format(*site.args, **site.attrs, result=site.result)

        self._table.update({op: filled(template) for op, template in templates.items()})

    def folds(self, **templates: str) -> None:
        """Format strings over two operands, for operators that take any number."""

        def folded(template: str) -> Spell:
            return lambda site: reduce(template.format, map(str, site.args))

        self._table.update({op: folded(template) for op, template in templates.items()})

    def constant(self, value: Array) -> str:
        text = self._tensor(literal(portable(value).tolist()), dtype_of(value))
        return f"{text}.reshape({value.shape})" if value.size == 0 else text

    def function(self, graph: Graph, chosen: Mapping[str, str]) -> tuple[str, dict[str, bytes]]:
        """The text of `model`, and the files that it needs. No name of the user's gets into it."""
        names = {name: f"x{i}" for i, name in enumerate(graph.inputs)}
        names |= {name: f"c{i}" for i, name in enumerate(graph.constants)}
        names |= {name: f"t{i}" for i, name in enumerate(graph.producers)}
        stored = {names[n]: v for n, v in graph.constants.items() if v.size > _INLINE_ELEMENTS}
        head = ['stored = np.load("constants.npz")'] if stored else []
        for name, value in stored.items():
            head.append(f"{name} = {self._tensor(f'stored[{name!r}]', dtype_of(value))}")
        body = [
            f"{names[name]} = {self.constant(value)}"
            for name, value in graph.constants.items()
            if names[name] not in stored
        ]
        body += [
            self._statement(node, graph, names, chosen.get(node.id, "")) for node in graph.nodes
        ]
        body.append(f"return [{', '.join(names[name] for name in graph.outputs)}]")
        lines = [*head, "", ""] if head else []
        lines.append(f"def model({', '.join(names[name] for name in graph.inputs)}):")
        text = "\n".join(lines + [f"    {line}" for line in body])
        return text, {"constants.npz": to_npz(stored)} if stored else {}

    def _statement(self, node: Node, graph: Graph, names: Mapping[str, str], chosen: str) -> str:
        if node.opaque or node.op not in self._table:
            raise Unsupported(node.id, f"{node.op}: there is no spelling for it")
        site = _site(node, graph, names)
        if any(
            isinstance(v, float) and not math.isfinite(v)
            for k, v in node.attrs.items()
            if k != "value"
        ):
            site.decline("an attribute is not finite")
        results = ", ".join(names[name] for name in node.outputs)
        other = self._alternatives[node.op].get(chosen)
        return (
            f"{results} = {(other and other(site)) or self._table[node.op](site)}  # {site.result}"
        )


def _site(node: Node, graph: Graph, names: Mapping[str, str]) -> Site:
    return Site(
        node,
        [names[name] if name != OMITTED else None for name in node.inputs],
        [graph.types.get(name) for name in node.inputs],
        graph.types[node.id],
        OPERATORS[node.op].complete(node.attrs),
        graph.constants,
    )


def literal(value: Any) -> str:
    """Python text for a number, or for nested lists of numbers."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


def call(function: str, *args: Any, **keywords: Any) -> str:
    """Text for a call. Keywords whose value is None are left out."""
    named = (f"{key}={value}" for key, value in keywords.items() if value is not None)
    return f"{function}({', '.join([*map(str, args), *named])})"


def subscript(ranges: Iterable[range], shape: Iterable[int]) -> str:
    """Text such as `[:, 1:3]` that keeps these indices of each axis."""
    parts = []
    for indices, size in zip(ranges, shape, strict=True):
        kept = as_slice(indices)
        text = f"{kept.start}:{'' if kept.stop is None else kept.stop}"
        stepped = text if kept.step == 1 else f"{text}:{kept.step}"
        parts.append(":" if indices == range(size) else stepped)
    return f"[{', '.join(parts)}]"
