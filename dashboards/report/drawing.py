"""Lay a graph out in layers, for a template to draw. Of a large one only a part is shown."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from graphs.case import Case
from graphs.forms import AnyCase
from graphs.graph import Graph
from graphs.node import Node

_MOST_NODES = 24
_CHARACTER, _HEIGHT, _GAP, _LAYER = 7.3, 40, 18, 68  # pixels
_LONGEST_LABEL = 34


@dataclass(frozen=True)
class Box:
    """A node, input or constant in the drawing of a graph on a bug's report."""

    name: str
    title: str
    caption: str
    tooltip: str
    kind: str  # "leaf", "node" or "bad"
    x: float = 0  # of its centre
    y: float = 0  # of its top

    @property
    def width(self) -> float:
        return _CHARACTER * max(len(self.title), len(self.caption)) + _GAP


@dataclass(frozen=True)
class Drawing:
    """A graph laid out as boxes and edges, ready to be rendered as SVG."""

    boxes: Sequence[Box]
    edges: Sequence[str]  # SVG paths
    width: float
    height: float
    omitted: int  # how many nodes are not drawn


def draw(case: AnyCase, bad: str | None = None) -> Drawing | None:
    """Lay out a case, if it is a graph. `bad` is the id of the node to mark."""
    if not isinstance(case, Case):
        return None
    graph = case.graph
    nodes = _nearest(graph, bad or graph.outputs[0])
    owner = {name: node.id for node in nodes for name in node.outputs}
    links = {(owner.get(name, name), node.id): None for node in nodes for name in node.operands}
    depth: dict[str, int] = defaultdict(int)  # below the outputs
    for source, reader in reversed(links):
        depth[source] = max(depth[source], depth[reader] + 1)
    layers: dict[int, list[Box]] = defaultdict(list)
    for box in _boxes(graph, nodes, [source for source, _ in links if source not in owner], bad):
        layers[depth[box.name]].append(box)
    widths = {level: sum(box.width + _GAP for box in layer) for level, layer in layers.items()}
    width, top = max(widths.values(), default=0) + 4 * _GAP, max(layers, default=0)
    placed: dict[str, Box] = {}
    for level in sorted(layers):  # each box goes above the middle of its readers

        def pull(box: Box) -> float:
            xs = [placed[r].x for source, r in links if source == box.name and r in placed]
            return sum(xs) / max(len(xs), 1)

        left = (width - widths[level] + _GAP) / 2
        for box in sorted(layers[level], key=pull):
            placed[box.name] = replace(box, x=left + box.width / 2, y=2 + (top - level) * _LAYER)
            left += box.width + _GAP
    edges = [_edge(placed[source], placed[reader], width) for source, reader in links]
    height = top * _LAYER + _HEIGHT + 4
    return Drawing(list(placed.values()), edges, width, height, len(graph.nodes) - len(nodes))


def _nearest(graph: Graph, name: str) -> list[Node]:
    if len(graph.nodes) <= _MOST_NODES:
        return list(graph.nodes)
    kept: set[str] = set()
    waiting = [name]
    while waiting and len(kept) < _MOST_NODES:
        if (node := graph.producers.get(waiting.pop(0))) and node.id not in kept:
            kept.add(node.id)
            waiting += node.operands
    return [node for node in graph.nodes if node.id in kept]


def _boxes(
    graph: Graph, nodes: Sequence[Node], leaves: Sequence[str], bad: str | None
) -> Iterator[Box]:
    for name in dict.fromkeys(leaves):
        value = graph.constants.get(name)
        is_small = value is not None and value.size <= 4
        role = "constant" if value is not None else "input" if name in graph.inputs else "..."
        title = f"{name} = {value.tolist()}" if value is not None and is_small else f"{role} {name}"
        yield Box(name, _short(title), _short(str(graph.types[name])), title, "leaf")
    for node in nodes:
        attrs = ", ".join(f"{key}={value}" for key, value in node.attrs.items())
        call = f"{node.op}({', '.join(filter(None, [*node.inputs, attrs]))})"
        caption = f"{node.id}: {graph.types[node.id]}"
        yield Box(node.id, _short(call), _short(caption), call, "bad" if node.id == bad else "node")


def _edge(source: Box, reader: Box, width: float) -> str:
    """Make an SVG path. An edge that skips layers swings out, around the boxes between."""
    start, end = source.y + _HEIGHT, reader.y - 4
    target = reader.x + max(min((source.x - reader.x) / 4, reader.width / 3), -reader.width / 3)
    first, second = source.x, target
    if end - start > _LAYER:
        first = second = width + _GAP if source.x >= reader.x else -_GAP
    controls = f"{first:.0f} {start + _GAP} {second:.0f} {end - _GAP}"
    return f"M{source.x:.0f} {start} C{controls} {target:.0f} {end}"


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
