"""Writes a graph as a Python function, for the compilers that do not read ONNX."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from random import Random

from tensorhunt.compilers.adapter import Unsupported
from tensorhunt.compilers.shared_spellings import SHARED_SPELLINGS
from tensorhunt.compilers.spelling import Library, Site, Spelling, literal
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import OMITTED, Node
from tensorhunt.graphs.onnx_io.arrays import to_npz
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.tensors import Array, dtype_of, portable

Alternative = Callable[[Site], str | None]  # returns None for a node that it does not fit

_INLINE_ELEMENTS = 64  # larger constants go to a file
_ALTERNATIVE_CHANCE = 0.4


class Emitter:
    """Writes graphs as functions of one tensor library, from a spelling for each operator."""

    def __init__(self, library: Library) -> None:
        self._library, self._spellings = library, dict(SHARED_SPELLINGS)
        self._alternatives: dict[str, dict[str, Alternative]] = defaultdict(dict)

    def add(self, **spellings: Spelling | str) -> None:
        """Register spellings by operator. Each is a function or a format string.

        A format string gets the operands by position, the attributes, `result` and `lib`.
        """
        self._spellings.update(spellings)

    def spells(self, *ops: str) -> Callable[[Spelling], Spelling]:
        """Register the decorated function as the default spelling of these operators."""

        def register(spelling: Spelling) -> Spelling:
            self.add(**dict.fromkeys(ops, spelling))
            return spelling

        return register

    def alternative(self, *ops: str) -> Callable[[Alternative], Alternative]:
        """Register another spelling. Trials choose and store it by the function's name."""

        def register(spelling: Alternative) -> Alternative:
            for op in ops:
                self._alternatives[op][spelling.__name__] = spelling
            return spelling

        return register

    def choose(self, graph: Graph, rng: Random) -> dict[str, str]:
        """Draw alternative spellings for some nodes, and return their names by node id."""
        chosen, names = {}, {name: name for name in graph.types}
        for node in graph.nodes:
            alternatives = self._alternatives[node.op]
            if alternatives and not node.opaque and rng.random() < _ALTERNATIVE_CHANCE:
                site = self._site(node, graph, names)
                if fitting := [name for name, spelling in alternatives.items() if spelling(site)]:
                    chosen[node.id] = rng.choice(fitting)
        return chosen

    def wherever_it_fits(self, graph: Graph, spelling: str) -> dict[str, str]:
        """Choose one alternative for all the nodes that it fits."""
        names = {name: name for name in graph.types}
        offered = ((n, self._alternatives[n.op].get(spelling)) for n in graph.nodes if not n.opaque)
        return {
            n.id: spelling for n, spell in offered if spell and spell(self._site(n, graph, names))
        }

    def emit(self, graph: Graph, chosen: Mapping[str, str]) -> tuple[str, dict[str, bytes]]:
        """Return the source of `model`, with all values renamed, and the files that it opens."""
        names = {name: f"x{i}" for i, name in enumerate(graph.inputs)}
        names |= {name: f"c{i}" for i, name in enumerate(graph.constants)}
        names |= {name: f"t{i}" for i, name in enumerate(graph.producers)}
        constants = {names[name]: value for name, value in graph.constants.items()}
        stored = {name: value for name, value in constants.items() if value.size > _INLINE_ELEMENTS}
        loads = [self._constant(name, value, f"stored[{name!r}]") for name, value in stored.items()]
        lines = ['stored = np.load("constants.npz")', *loads, "", ""] if stored else []
        lines.append(f"def model({', '.join(names[name] for name in graph.inputs)}):")
        body = [self._constant(n, value) for n, value in constants.items() if n not in stored]
        body += [self._statement(n, graph, names, chosen.get(n.id, "")) for n in graph.nodes]
        body.append(f"return [{', '.join(names[name] for name in graph.outputs)}]")
        text = "\n".join(lines + [f"    {line}" for line in body])
        return text, {"constants.npz": to_npz(stored)} if stored else {}

    def _constant(self, name: str, value: Array, data: str = "") -> str:
        data = data or literal(portable(value).tolist())
        text = f"{name} = {self._library.tensor.format(data, dtype_of(value))}"
        return f"{text}.reshape({value.shape})" if value.size == 0 else text

    def _statement(self, node: Node, graph: Graph, names: Mapping[str, str], chosen: str) -> str:
        if node.opaque or node.op not in self._spellings:
            raise Unsupported(node.id, f"{node.op}: there is no spelling for it")
        site = self._site(node, graph, names)
        attrs = (value for key, value in node.attrs.items() if key != "value")
        if any(isinstance(value, float) and not math.isfinite(value) for value in attrs):
            site.decline("an attribute is not finite")
        alternative = self._alternatives[node.op].get(chosen)
        expression = (alternative(site) if alternative else None) or self._default_spelling(site)
        return f"{', '.join(names[name] for name in node.outputs)} = {expression}  # {site.result}"

    def _default_spelling(self, site: Site) -> str:
        spelling = self._spellings[site.node.op]
        if isinstance(spelling, str):
            return spelling.format(*site.args, **site.attrs, result=site.result, lib=self._library)
        return spelling(site)

    def _site(self, node: Node, graph: Graph, names: Mapping[str, str]) -> Site:
        args = [names[name] if name != OMITTED else None for name in node.inputs]
        types = [graph.types.get(name) for name in node.inputs]
        attrs = OPERATORS[node.op].complete(node.attrs)
        return Site(self._library, node, args, types, graph.types[node.id], attrs, graph.constants)
