"""Where the parts of a picture go. Graphviz places blank shapes, so it never sees a name or loads a font."""

import cmath
import importlib.util
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from symbpgm.errors import LimitError, optional
from symbpgm.graphs.picture import Edge, Picture
from symbpgm.render.shapes import FONT, Box, Text, is_round, label_of, reach, size_of

MOST_NODES, MOST_EDGES = 1500, 3000
_TIDY = 100  # nodes; in a larger picture, edges are neither straightened nor led around nodes with such care
_MARGIN, _GAP, _NEAR, _INCH = 6.0, 28.0, 9.0, 72.0
_SIDES = ((0, -1), (1, 0), (-1, 0), (0, 1), (1, -0.7), (-1, -0.7), (1, 0.7), (-1, 0.7))  # of a factor, for its name

Point = complex  # x is the real part


class Layout(NamedTuple):
    frame: Box
    boxes: list[Box]  # of each node
    routes: list[list[Point]]  # of each edge, from outline to outline: two points, or those of cubic Bézier curves
    captions: dict[int, Text]  # of each factor


def _fits(picture: Picture) -> bool:
    return len(picture.nodes) <= MOST_NODES and len(picture.edges) <= MOST_EDGES


def can_draw(picture: Picture) -> bool:
    return _fits(picture) and importlib.util.find_spec("pygraphviz") is not None


def lay_out(picture: Picture) -> Layout:
    if not _fits(picture):
        size = f"{len(picture.nodes):,} nodes and {len(picture.edges):,} edges"
        raise LimitError(
            f"this picture has {size}, past the limit of {MOST_NODES:,} and {MOST_EDGES:,}; write it as DOT"
        )
    graph = _blank_graph(picture)
    (_in_layers if picture.layered else _by_springs)(picture, graph)
    centres = [_points(graph.get_node(i).attr["pos"])[0] for i in range(len(picture.nodes))]
    boxes = [Box(at.real, at.imag, *size_of(node)) for at, node in zip(centres, picture.nodes, strict=True)]
    routes = [
        _route(picture, boxes, edge, _points(graph.get_edge(edge.tail, edge.head, str(i)).attr["pos"]))
        for i, edge in enumerate(picture.edges)
    ]
    captions = _captions(picture, boxes, routes)
    return Layout(_frame(boxes, routes, list(captions.values())), boxes, routes, captions)


def _blank_graph(picture: Picture) -> Any:
    graph = optional("pygraphviz", "draw").AGraph(directed=True, strict=False)
    graph.node_attr.update(label="", fixedsize="true")
    graph.edge_attr.update(dir="none")
    for i, node in enumerate(picture.nodes):
        width, height = size_of(node)
        shape = "ellipse" if is_round(node) and picture.layered else "box"  # neato misjudges a long ellipse's margin
        graph.add_node(i, shape=shape, width=width / _INCH, height=height / _INCH)
    for i, edge in enumerate(picture.edges):
        graph.add_edge(edge.tail, edge.head, str(i), constraint=str(not edge.added).lower())
    return graph


def _in_layers(picture: Picture, graph: Any) -> None:
    captions = [label_of(node).width(FONT) + 12 for node in picture.nodes if node.factor]
    graph.graph_attr.update(nodesep=min(max([_GAP, *captions]), 2 * _GAP) / _INCH, ranksep=_GAP / _INCH)
    if len(picture.nodes) > 2 * _TIDY:
        graph.graph_attr.update(nslimit=2, nslimit1=2, mclimit=0.3)
    arrows = [edge for edge in picture.edges if not edge.added]
    parents = {edge.tail for edge in arrows}
    spine, leaves = ([edge for edge in arrows if (edge.head in parents) == inner] for inner in (True, False))
    ends = ([edge.tail for edge in spine], [edge.tail for edge in leaves], [edge.head for edge in arrows])
    if spine and all(len(set(nodes)) == len(nodes) for nodes in ends):
        # A chain reads from left to right, and in a hidden Markov model each step's leaf hangs below it.
        graph.graph_attr.update(rankdir="LR")
        for edge in leaves if set(ends[0]) & set(ends[1]) else ():
            graph.add_subgraph([edge.tail, edge.head], rank="same")
    graph.layout("dot")


def _by_springs(picture: Picture, graph: Any) -> None:
    radii = [max(size_of(node)) / 2 for node in picture.nodes]
    degrees = Counter(end for edge in picture.edges for end in (edge.tail, edge.head))
    for i, edge in enumerate(picture.edges):
        gap = _GAP + 8 * max(0, min(degrees[edge.tail], degrees[edge.head]) - 2)  # a dense part needs more room
        graph.get_edge(edge.tail, edge.head, str(i)).attr["len"] = (radii[edge.tail] + radii[edge.head] + gap) / _INCH
    tidy = len(picture.nodes) <= _TIDY
    graph.graph_attr.update(mode="sgd", pack="true", splines="false")
    graph.layout("neato")
    if tidy:  # the first run finds the shape, and this one evens it out
        graph.graph_attr.update(mode="major", epsilon=1e-7, maxiter=300, inputscale=_INCH)
        graph.layout("neato")
    nodes = [graph.get_node(i) for i in range(len(picture.nodes))]
    for node, at in zip(nodes, _squared_up(picture, [_points(node.attr["pos"])[0] for node in nodes]), strict=True):
        node.attr["pos"] = f"{at.real},{-at.imag}"
    graph.graph_attr.update(pack="false", overlap="vpsc", sep="+9", esep="+3", splines=str(tidy).lower())
    graph.layout("nop")


def _squared_up(picture: Picture, points: list[Point]) -> list[Point]:
    """Turned so that edges run along the axes, the long side lies flat, and the nodes start at the top left."""
    if len(points) < 2:
        return points
    angles = [cmath.phase(points[edge.head] - points[edge.tail]) for edge in picture.edges]
    turn = cmath.rect(1, -cmath.phase(sum(cmath.rect(1, 4 * angle) for angle in angles)) / 4)
    middle = sum(points) / len(points)
    xs, ys = zip(*((at.real, at.imag) for at in ((point - middle) * turn for point in points)), strict=True)
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    if height > 1.1 * width or (width < 1.1 * height and abs(ys[1] - ys[0]) > abs(xs[1] - xs[0])):
        xs, ys = ys, xs
    places = {node: place for place, node in enumerate(sorted(range(len(xs)), key=xs.__getitem__))}
    if (
        all(abs(places[edge.tail] - places[edge.head]) == 1 for edge in picture.edges)
        and len(picture.edges) == len(xs) - 1
    ):
        ys = (0.0,) * len(ys)  # springs leave a chain a little bent
    across, down = (-1 if next((v for v in values if abs(v) > 1), 0) > 0 else 1 for values in (xs, ys))
    return [complex(x * across, y * down) for x, y in zip(_in_line(xs), _in_line(ys), strict=True)]


def _in_line(values: Sequence[float]) -> list[float]:
    """Coordinates that nearly agree are made to agree."""
    moved, line = {}, -math.inf
    for value in sorted(values):
        moved[value] = line = line if value - line < _NEAR else value
    return [moved[value] for value in values]


def _points(text: str) -> list[Point]:
    return [complex(float(x), -float(y)) for x, y in (pair.split(",") for pair in text.split())]


def _route(picture: Picture, boxes: Sequence[Box], edge: Edge, curve: list[Point]) -> list[Point]:
    """A straight line where that is clear of the other nodes, or else Graphviz's curve."""
    start, end = (complex(*boxes[i][:2]) for i in (edge.tail, edge.head))
    others = (box for i, box in enumerate(boxes) if i != edge.tail and i != edge.head)
    if len(boxes) <= _TIDY and not any(_crosses(start, end, box) for box in others):
        curve = [end, start]

    def on_outline(i: int, centre: Point, toward: Point) -> Point:
        step = toward - centre
        return centre + step * reach(picture.nodes[i], boxes[i], step.real, step.imag)

    return [on_outline(edge.tail, start, curve[0]), *curve[1:-1], on_outline(edge.head, end, curve[-1])]


def _crosses(start: Point, end: Point, box: Box) -> bool:
    """Whether a line comes near a box: no axis of the box, nor the line's normal, has a gap between them."""
    step, offset = end - start, complex(box.x, box.y) - (start + end) / 2
    x, y = box.width / 2 + 2, box.height / 2 + 2
    if abs(offset.real) > x + abs(step.real) / 2 or abs(offset.imag) > y + abs(step.imag) / 2:
        return False
    return abs((offset * step.conjugate()).imag) <= x * abs(step.imag) + y * abs(step.real)


def _captions(picture: Picture, boxes: Sequence[Box], routes: Sequence[Sequence[Point]]) -> dict[int, Text]:
    """Each factor's name stands on the side of its square where it covers least, above it if there is a choice."""
    tidy = len(boxes) <= 2 * _TIDY
    taken = list(boxes) if tidy else []
    lines = [line for route in routes for line in itertools.pairwise(route)] if tidy else []

    def clutter(box: Box) -> int:
        covered = sum(
            2 * abs(b.x - box.x) < b.width + box.width and 2 * abs(b.y - box.y) < b.height + box.height for b in taken
        )
        return 3 * covered + sum(_crosses(*line, box) for line in lines)

    captions = {}
    for i, node in enumerate(picture.nodes):
        if node.factor:
            label = label_of(node)
            width, (x, y, *_) = label.width(FONT), boxes[i]
            box = min(
                (Box(x + a * (9 + width / 2), y + b * (9 + FONT / 2), width, FONT) for a, b in _SIDES), key=clutter
            )
            captions[i] = Text(box.x, box.y, label)
            taken += [box] * tidy
    return captions


def _frame(boxes: Sequence[Box], routes: Sequence[Sequence[Point]], captions: Sequence[Text]) -> Box:
    covered = [*boxes, *(Box(text.x, text.y, text.label.width(text.size), 1.3 * text.size) for text in captions)]
    corners = [complex(b.x, b.y) + side * complex(b.width, b.height) / 2 for b in covered for side in (-1, 1)]
    xs, ys = zip(*((at.real, at.imag) for at in itertools.chain(corners or [0j], *routes)), strict=True)
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    return Box(min(xs) + width / 2, min(ys) + height / 2, width + 2 * _MARGIN, height + 2 * _MARGIN)
