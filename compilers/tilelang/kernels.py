"""The three kinds of tile kernel: a map, a reduction and a matrix product.

In memory every tensor has at least two axes. A grid runs over the last two in tiles, and over the
others one by one.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager

import numpy as np

from tensorhunt.compilers.tilelang.expressions import (
    REDUCTIONS,
    ExpressionWriter,
    broadcast,
    unravel,
)
from tensorhunt.compilers.tilelang.schedule import Schedule
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.node import Node
from tensorhunt.graphs.operators import OPERATORS
from tensorhunt.graphs.operators.reductions import reduced_axes
from tensorhunt.graphs.tensors import Shape

Shown = tuple[str, Sequence[int]]  # an output, and the index of an element whose tile to print

_LEAST_GEMM = 32  # so that four warps of tensor cores can share a tile
_SHARED_BYTES = 48 * 2**10  # what every GPU gives a block
_MOST_UNROLLED = 32


def as_matrix(shape: Sequence[int]) -> Shape:
    return (*[1] * (2 - len(shape)), *shape)


class Kernel:
    """The text of the kernel that computes one node. `names` holds the values in memory."""

    def __init__(
        self,
        node: Node,
        graph: Graph,
        names: Mapping[str, str],
        schedule: Schedule,
        shown: Shown | None = None,
    ) -> None:
        self._node, self._writer, self._schedule = node, ExpressionWriter(graph, names), schedule
        self._shown = shown[1] if shown and shown[0] == node.id else None
        self._types, self._depth = graph.types, 1
        self._type = self._types[node.id]
        self._sum_dtype = self._type.dtype.replace("float16", "float32")
        self._registers = "T.alloc_fragment" if schedule.on_gpu else "T.alloc_local"
        self._is_guarded = schedule["edges"] == "guarded"
        self._lines: list[str] = []
        self._views: dict[str, Shape] = {}  # operands that it takes in another shape
        self._shape = as_matrix(self._type.shape)  # the shape of `out`
        if node.op == "MatMul":
            self._multiply()
        elif node.op in REDUCTIONS:
            self._reduce()
        else:
            self._map()
        # The value and the shape of each parameter but `out`.
        self._operands = {names[n]: (n, as_matrix(graph.types[n].shape)) for n in self._writer.read}
        for (parameter, shape), name in zip(self._views.items(), node.inputs, strict=False):
            self._operands[parameter] = (name, shape)
        self.arguments = ", ".join(
            names[name] if shape == graph.types[name].shape else f"{names[name]}.reshape({shape})"
            for name, shape in self._operands.values()
        )

    def definition(self, title: str) -> str:
        tensors = self._operands | {"out": (self._node.id, self._shape)}
        parameters = (
            f'    {parameter}: T.Tensor({shape}, "{self._types[name].dtype}"),'
            for parameter, (name, shape) in tensors.items()
        )
        return "\n".join(["@T.prim_func", f"def {title}(", *parameters, "):", *self._lines])

    def _map(self) -> None:
        *batch, rows, columns = self._shape
        height, width = self._schedule.tile("m", rows), self._schedule.tile("n", columns)
        index = [*unravel("bz", batch), f"by * {height} + i", f"bx * {width} + j"]
        value = self._writer.computed(self._node, index[len(index) - self._type.rank :])
        with self._grid(height, width):
            self._write(f'tile = {self._registers}(({height}, {width}), "{self._type.dtype}")')
            with self._elements(height, width):
                inside = self._inside(index[-2:], (height, width), (rows, columns))
                with self._block(f"if {inside}:" if inside and self._is_guarded else ""):
                    self._write(f"tile[i, j] = {value}")
            self._store(height, width)

    def _reduce(self) -> None:
        """Reduce the operand as a matrix that has a row for each result."""
        (source,), how, dtype = self._node.inputs, REDUCTIONS[self._node.op], self._sum_dtype
        shape = self._types[source].shape
        attrs = OPERATORS[self._node.op].complete(self._node.attrs)
        gone = sorted(reduced_axes(len(shape), attrs["axes"], attrs["noop_with_empty_axes"]))
        kept = [axis for axis in range(len(shape)) if axis not in gone]
        rows, length = (math.prod(shape[axis] for axis in axes) for axes in (kept, gone))
        height, depth = self._schedule.tile("m", rows), self._schedule.tile("k", length)
        flat = [f"(by * {height} + i)", f"(ko * {depth} + j)"]
        index = dict(zip(kept, unravel(flat[0], [shape[axis] for axis in kept]), strict=True))
        index |= zip(gone, unravel(flat[1], [shape[axis] for axis in gone]), strict=True)
        value = self._writer.element(source, [index[axis] for axis in range(len(shape))])
        if dtype != self._type.dtype:
            value = f'T.cast({value}, "{dtype}")'
        neutral = {"sum": "T.{}(0)", "max": 'T.min_value("{}")', "min": 'T.max_value("{}")'}[how]
        if inside := self._inside(flat, (height, depth), (rows, length)):
            value = f"T.if_then_else({inside}, {value}, {neutral.format(dtype)})"
        self._shape = (rows, 1)
        with self._grid(height, 1):
            self._write(f'terms = {self._registers}(({height}, {depth}), "{dtype}")')
            self._write(f'tile = {self._registers}(({height},), "{dtype}")')
            self._write(f"T.fill(tile, {neutral.format(dtype)})")
            with self._block(f"for ko in T.serial({-(-length // depth)}):"):
                with self._elements(height, depth):
                    self._write(f"terms[i, j] = {value}")
                self._write(f"T.reduce_{how}(terms, tile, dim=1, clear=False)")
            self._print(height, 1)
            mean = f" / {length}" if self._node.op == "ReduceMean" else ""
            inside = self._inside(flat[:1], (height,), (rows,)) if self._is_guarded else ""
            loop = f"for i in {'T.Parallel' if self._schedule.on_gpu else 'T.serial'}({height}):"
            with self._block(loop, inside and f"if {inside}:"):
                self._write(f"out[by * {height} + i, 0] = tile[i]{mean}")

    def _multiply(self) -> None:
        """Write a product of tiles. On a GPU only float16 uses T.gemm, which rounds to TF32."""
        schedule, dtype = self._schedule, self._type.dtype
        left, right = (self._types[name].shape for name in self._node.inputs)
        left, right = as_matrix(left), (*right, 1) if len(right) == 1 else right
        batch = self._type.shape[: max(len(left), len(right)) - 2]
        *_, rows, columns = self._shape = (*batch, left[-2], right[-1])
        self._views = {"a": left, "b": right}
        by_gemm = dtype == "float16" or not schedule.on_gpu
        least = _LEAST_GEMM if by_gemm and schedule.on_gpu else 1
        sizes = {"m": rows, "n": columns, "k": left[-1]}
        height, width, depth = (schedule.tile(axis, n, least) for axis, n in sizes.items())
        stages = schedule["stages"]
        row_bytes = (height + width) * np.dtype(dtype).itemsize * max(stages, 1)
        while schedule.on_gpu and depth > least and depth * row_bytes > _SHARED_BYTES:
            depth //= 2
        tiles = {"a": (height, depth), "b": (depth, width)}
        corners = {
            "a": (f"by * {height}", f"ko * {depth}"),
            "b": (f"ko * {depth}", f"bx * {width}"),
        }
        flipped = {name: schedule[f"{name}_layout"] == "columns" for name in tiles}
        steps = -(-left[-1] // depth)
        loop = f"T.Pipelined({steps}, num_stages={stages})" if stages else f"T.serial({steps})"
        shared = "T.alloc_shared" if schedule.on_gpu else "T.alloc_local"
        with self._grid(height, width):
            for name, tile in tiles.items():
                stored = tile[::-1] if flipped[name] else tile
                self._write(f'{name}_tile = {shared}({stored}, "{dtype}")')
            self._write(f'tile = {self._registers}(({height}, {width}), "{self._sum_dtype}")')
            self._write("T.clear(tile)")
            with self._block(f"for ko in {loop}:"):
                for name, tile in tiles.items():
                    outer = broadcast(unravel("bz", batch), self._views[name][:-2])
                    self._load(name, outer, corners[name], tile, flipped[name])
                if by_gemm:
                    flags = (f", transpose_{name.upper()}=True" for name in tiles if flipped[name])
                    self._write(f"T.gemm(a_tile, b_tile, tile{''.join(flags)})")
                else:
                    a, b = "k, i" if flipped["a"] else "i, k", "j, k" if flipped["b"] else "k, j"
                    with self._elements(height, width), self._block(f"for k in T.serial({depth}):"):
                        self._write(f"tile[i, j] += a_tile[{a}] * b_tile[{b}]")
            self._store(height, width)

    def _load(
        self, name: str, outer: list[str], corner: Sequence[str], tile: Shape, flipped: bool
    ) -> None:
        if not flipped:
            self._write(f"T.copy({name}[{', '.join([*outer, *corner])}], {name}_tile)")
            return
        index = [f"{corner[0]} + i", f"{corner[1]} + j"]
        value = f"{name}[{', '.join([*outer, *index])}]"
        if self._is_guarded and (inside := self._inside(index, tile, self._views[name][-2:])):
            value = f"T.if_then_else({inside}, {value}, T.{self._type.dtype}(0))"
        with self._elements(*tile):
            self._write(f"{name}_tile[j, i] = {value}")

    def _store(self, height: int, width: int) -> None:
        self._print(height, width)
        corner = [*unravel("bz", self._shape[:-2]), f"by * {height}", f"bx * {width}"]
        self._write(f"T.copy(tile, out[{', '.join(corner)}])")

    def _print(self, height: int, width: int) -> None:
        if self._shown is not None:
            flat = int(np.ravel_multi_index(tuple(self._shown), self._type.shape))
            rows, columns = self._shape[-2:]
            z, row = divmod(flat // columns, rows)
            x, y = flat % columns // width, row // height
            with self._block(f"if bx == {x} and by == {y} and bz == {z}:"):
                self._write('T.print(tile, msg="the first bad tile")')

    def _grid(self, height: int, width: int) -> AbstractContextManager[None]:
        *batch, rows, columns = self._shape
        blocks = f"{-(-columns // width)}, {-(-rows // height)}, {math.prod(batch)}"
        threads = f", threads={self._schedule['threads']}" if self._schedule.on_gpu else ""
        return self._block(f"with T.Kernel({blocks}{threads}) as (bx, by, bz):")

    @contextmanager
    def _elements(self, height: int, width: int) -> Iterator[None]:
        """Loop over `i` and `j`. A GPU spreads a tile over threads, so it takes T.Parallel."""
        kind, lanes = self._schedule["loop"], math.gcd(self._schedule["vector"], width)
        if self._schedule.on_gpu:
            heads = [f"for i, j in T.Parallel({height}, {width}):"]
        elif kind == "grid" and lanes == 1:
            heads = [f"for i, j in T.grid({height}, {width}):"]
        else:
            loop = "T.unroll" if kind == "unroll" and width <= _MOST_UNROLLED else "T.serial"
            heads = [f"for i in T.serial({height}):", f"for j in {loop}({width}):"]
            if lanes > 1:
                heads[1:] = (
                    f"for jo in {loop}({width // lanes}):",
                    f"for v in T.vectorized({lanes}):",
                )
        with self._block(*heads):
            if len(heads) == 3:
                self._write(f"j = jo * {lanes} + v")
            yield

    @contextmanager
    def _block(self, *heads: str) -> Iterator[None]:
        """Indent what follows under the heads, each inside the last. Empty ones are skipped."""
        outer = self._depth
        for head in filter(None, heads):
            self._write(head)
            self._depth += 1
        yield
        self._depth = outer

    def _write(self, line: str) -> None:
        self._lines.append("    " * self._depth + line)

    @staticmethod
    def _inside(index: Sequence[str], tile: Sequence[int], sizes: Sequence[int]) -> str:
        """Write a bounds check for the axes that the tile does not divide, if there are any."""
        axes = zip(index, tile, sizes, strict=True)
        return " and ".join(f"{position} < {size}" for position, n, size in axes if size % n)
