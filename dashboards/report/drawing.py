"""Lay a graph out, for a template to draw. Of a large one only a part is shown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from tensorhunt.graphs.case import Case
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node

_MOST_NODES = 24
_CHARACTER, _HEIGHT, _GAP, _MARGIN, _INCH = 7.3, 40, 18, 2, 72  # pixels


@dataclass(frozen=True)
class Box:
    """A node, input or constant in the drawing of a graph on a bug's report."""

    name: str
    title: str
    caption: str
    tooltip: str
    kind: str  # "leaf", "node" or "bad"
    x: float = 0  # the position of its centre
    y: float = 0  # the position of its top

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
    boxes = list(_boxes(graph, nodes, [source for source, _ in links if source not in owner], bad))
    return _laid_out(boxes, links, omitted=len(graph.nodes) - len(nodes))


def _laid_out(boxes: Sequence[Box], links: Iterable[tuple[str, str]], omitted: int) -> Drawing:
    """Have Graphviz place the boxes and route the edges. It sees sizes, and no user's text."""
    from pygraphviz import AGraph

    layout = AGraph(directed=True, ranksep=0.35, nodesep=0.25)
    numbers = {box.name: number for number, box in enumerate(boxes)}
    for number, box in enumerate(boxes):
        sizes = {"width": box.width / _INCH, "height": _HEIGHT / _INCH}
        layout.add_node(number, shape="box", fixedsize=True, label="", **sizes)
    layout.add_edges_from([(numbers[a], numbers[b]) for a, b in links], arrowsize=0.4)
    layout.layout("dot")
    width, height = (float(size) + 2 * _MARGIN for size in layout.graph_attr["bb"].split(",")[2:])

    def points(positions: str) -> list[tuple[float, float]]:
        pairs = (text.split(",") for text in positions.split() if not text.startswith("e"))
        return [(float(x) + _MARGIN, height - _MARGIN - float(y)) for x, y in pairs]

    centres = (points(layout.get_node(number).attr["pos"])[0] for number in range(len(boxes)))
    placed = [replace(b, x=x, y=y - _HEIGHT / 2) for b, (x, y) in zip(boxes, centres, strict=True)]
    curves = ([f"{x:.1f} {y:.1f}" for x, y in points(edge.attr["pos"])] for edge in layout.edges())
    edges = [f"M{start} C{' '.join(rest)}" for start, *rest in curves]
    return Drawing(placed, edges, width, height, omitted)


def _nearest(graph: Graph, name: str) -> list[Node]:
    """Choose the nodes to draw: all of a small graph, or else the nearest above a value."""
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
        yield Box(name, title, str(graph.types[name]), title, "leaf")
    for node in nodes:
        attrs = ", ".join(f"{key}={value}" for key, value in node.attrs.items())
        call = f"{node.op}({', '.join(filter(None, [*node.inputs, attrs]))})"
        caption = f"{node.id}: {graph.types[node.id]}"
        yield Box(node.id, call, caption, call, "bad" if node.id == bad else "node")
