"""The three kinds of tile kernel: a map, a reduction and a matrix product.

In memory every tensor has at least two axes. A grid runs over the last two in tiles, and over the
others one by one.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from compilers.tilelang.elements import REDUCTIONS, Reader, broadcast, reduced_axes, unravel
from compilers.tilelang.schedule import Schedule
from graphs.graph import Node
from graphs.tensors import Shape

_LEAST_GEMM = 32  # so that four warps of tensor cores can share a tile
_SHARED_BYTES = 48 * 2**10  # what every GPU gives a block
_MOST_UNROLLED = 32


def as_matrix(shape: Sequence[int]) -> Shape:
    return (*[1] * (2 - len(shape)), *shape)


class Kernel:
    """The body of the kernel that computes one node. `shown` is an element whose tile to print."""

    def __init__(
        self, node: Node, reader: Reader, schedule: Schedule, shown: Sequence[int] | None = None
    ) -> None:
        self._node, self._reader, self._schedule, self._shown = node, reader, schedule, shown
        self._types, self._depth = reader.graph.types, 0
        self._type = self._types[node.id]
        self._sum_dtype = self._type.dtype.replace("float16", "float32")
        self._registers = "T.alloc_fragment" if schedule.on_gpu else "T.alloc_local"
        self.lines: list[str] = []
        self.views: dict[str, Shape] = {}  # operands that it takes in another shape
        self.shape = as_matrix(self._type.shape)  # of `out`
        if node.op == "MatMul":
            self._multiply()
        elif node.op in REDUCTIONS:
            self._reduce()
        else:
            self._map()

    def _map(self) -> None:
        *batch, rows, columns = self.shape
        height, width = self._schedule.tile("m", rows), self._schedule.tile("n", columns)
        index = [*unravel("bz", batch), f"by * {height} + i", f"bx * {width} + j"]
        value = self._reader.computed(self._node, index[len(index) - self._type.rank :])
        with self._grid(height, width):
            self._say(f'tile = {self._registers}(({height}, {width}), "{self._type.dtype}")')
            with self._elements(height, width):
                inside = self._inside(index[-2:], (height, width), (rows, columns))
                with self._block(f"if {inside}:" if inside and self._is_guarded else ""):
                    self._say(f"tile[i, j] = {value}")
            self._store(height, width)

    def _reduce(self) -> None:
        """As a matrix, with a row for each result."""
        (source,), how, dtype = self._node.inputs, REDUCTIONS[self._node.op], self._sum_dtype
        shape = self._types[source].shape
        gone = reduced_axes(self._node, len(shape))
        kept = [axis for axis in range(len(shape)) if axis not in gone]
        rows, length = (math.prod(shape[axis] for axis in axes) for axes in (kept, gone))
        height, depth = self._schedule.tile("m", rows), self._schedule.tile("k", length)
        flat = [f"(by * {height} + i)", f"(ko * {depth} + j)"]
        index = dict(zip(kept, unravel(flat[0], [shape[axis] for axis in kept]), strict=True))
        index |= zip(gone, unravel(flat[1], [shape[axis] for axis in gone]), strict=True)
        value = self._widened(self._reader.element(source, [index[a] for a in range(len(shape))]))
        neutral = {"sum": "T.{}(0)", "max": 'T.min_value("{}")', "min": 'T.max_value("{}")'}[how]
        if inside := self._inside(flat, (height, depth), (rows, length)):
            value = f"T.if_then_else({inside}, {value}, {neutral.format(dtype)})"
        self.shape = (rows, 1)
        with self._grid(height, 1):
            self._say(f'terms = {self._registers}(({height}, {depth}), "{dtype}")')
            self._say(f'tile = {self._registers}(({height},), "{dtype}")')
            self._say(f"T.fill(tile, {neutral.format(dtype)})")
            with self._block(f"for ko in T.serial({-(-length // depth)}):"):
                with self._elements(height, depth):
                    self._say(f"terms[i, j] = {value}")
                self._say(f"T.reduce_{how}(terms, tile, dim=1, clear=False)")
            self._print(height, 1)
            mean = f" / {length}" * (self._node.op == "ReduceMean")
            inside = self._inside(flat[:1], (height,), (rows,)) * self._is_guarded
            loop = f"for i in {'T.Parallel' if self._schedule.on_gpu else 'T.serial'}({height}):"
            with self._block(loop), self._block(inside and f"if {inside}:"):
                self._say(f"out[by * {height} + i, 0] = tile[i]{mean}")

    def _multiply(self) -> None:
        """A GPU's T.gemm rounds float32 to TF32, so there only float16 goes through it."""
        schedule, dtype = self._schedule, self._type.dtype
        left, right = (self._types[name].shape for name in self._node.inputs)
        left, right = as_matrix(left), (*right, 1) if len(right) == 1 else right
        batch = self._type.shape[: max(len(left), len(right)) - 2]
        *_, rows, columns = self.shape = (*batch, left[-2], right[-1])
        self.views = {"a": left, "b": right}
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
                self._say(
                    f'{name}_tile = {shared}({tile[:: -1 if flipped[name] else 1]}, "{dtype}")'
                )
            self._say(f'tile = {self._registers}(({height}, {width}), "{self._sum_dtype}")')
            self._say("T.clear(tile)")
            with self._block(f"for ko in {loop}:"):
                for name, tile in tiles.items():
                    outer = broadcast(unravel("bz", batch), self.views[name][:-2])
                    self._load(name, outer, corners[name], tile, flipped[name])
                if by_gemm:
                    flags = (f", transpose_{name.upper()}=True" for name in tiles if flipped[name])
                    self._say(f"T.gemm(a_tile, b_tile, tile{''.join(flags)})")
                else:
                    a, b = "k, i" if flipped["a"] else "i, k", "j, k" if flipped["b"] else "k, j"
                    with self._elements(height, width), self._block(f"for k in T.serial({depth}):"):
                        self._say(f"tile[i, j] += a_tile[{a}] * b_tile[{b}]")
            self._store(height, width)

    def _load(
        self, name: str, outer: list[str], corner: Sequence[str], tile: Shape, flipped: bool
    ) -> None:
        if not flipped:
            self._say(f"T.copy({name}[{', '.join([*outer, *corner])}], {name}_tile)")
            return
        index = [f"{corner[0]} + i", f"{corner[1]} + j"]
        value = f"{name}[{', '.join([*outer, *index])}]"
        if self._is_guarded and (inside := self._inside(index, tile, self.views[name][-2:])):
            value = f"T.if_then_else({inside}, {value}, T.{self._type.dtype}(0))"
        with self._elements(*tile):
            self._say(f"{name}_tile[j, i] = {value}")

    def _store(self, height: int, width: int) -> None:
        self._print(height, width)
        corner = [*unravel("bz", self.shape[:-2]), f"by * {height}", f"bx * {width}"]
        self._say(f"T.copy(tile, out[{', '.join(corner)}])")

    def _print(self, height: int, width: int) -> None:
        if self._shown is not None:
            flat = 0
            for position, size in zip(self._shown, self._type.shape, strict=True):
                flat = flat * size + position
            rows, columns = self.shape[-2:]
            x, y, z = (
                flat % columns // width,
                flat // columns % rows // height,
                flat // columns // rows,
            )
            with self._block(f"if bx == {x} and by == {y} and bz == {z}:"):
                self._say('T.print(tile, msg="the first bad tile")')

    @contextmanager
    def _grid(self, height: int, width: int) -> Iterator[None]:
        *batch, rows, columns = self.shape
        blocks = f"{-(-columns // width)}, {-(-rows // height)}, {math.prod(batch)}"
        threads = f", threads={self._schedule['threads']}" * self._schedule.on_gpu
        with self._block(f"with T.Kernel({blocks}{threads}) as (bx, by, bz):"):
            yield

    @contextmanager
    def _elements(self, height: int, width: int) -> Iterator[None]:
        """A loop over `i` and `j`. A fragment is spread over threads, so it takes T.Parallel."""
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
        for head in heads:
            self._say(head)
            self._depth += 1
        if len(heads) == 3:
            self._say(f"j = jo * {lanes} + v")
        yield
        self._depth -= len(heads)

    @contextmanager
    def _block(self, head: str) -> Iterator[None]:
        """Without a head, what follows stays where it is."""
        self.lines += ["    " * self._depth + head] * bool(head)
        self._depth += bool(head)
        yield
        self._depth -= bool(head)

    def _say(self, line: str) -> None:
        self.lines.append("    " * self._depth + line)

    @property
    def _is_guarded(self) -> bool:
        return bool(self._schedule["edges"] == "guarded")

    def _widened(self, value: str) -> str:
        is_narrow = self._sum_dtype != self._type.dtype
        return f'T.cast({value}, "{self._sum_dtype}")' if is_narrow else value

    @staticmethod
    def _inside(index: Sequence[str], tile: Sequence[int], sizes: Sequence[int]) -> str:
        """The condition for the ragged axes; empty if there are none."""
        axes = zip(index, tile, sizes, strict=True)
        return " and ".join(f"{position} < {size}" for position, n, size in axes if size % n)
