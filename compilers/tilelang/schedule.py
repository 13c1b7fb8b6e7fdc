"""How a graph is cut into tiles. All schedules of a graph give the same results."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_LARGEST_TILE = 128

# The first value of each is the plainest: one block, one iteration, and no hint.
OPTIONS: Mapping[str, tuple[Any, ...]] = {
    "block_m": (None, 1, 2, 4, 8, 16, 32),
    "block_n": (None, 1, 2, 4, 8, 16, 32),
    "block_k": (None, 1, 2, 4, 8, 16, 32),
    "edges": ("guarded", "legalized"),  # who checks a partial tile: our `if`, or the compiler
    "loop": ("grid", "serial", "unroll"),
    "vector": (1, 2, 4, 8),
    "threads": (128, 32, 64),
    "stages": (0, 1, 2, 3),
    "a_layout": ("rows", "columns"),
    "b_layout": ("rows", "columns"),
    "index_bits": (32, 64),
    "inline_lets": (False, True),
    "lower_for_cuda": (False, True),  # on the CPU: generate the GPU's source as well
}

# Each optimization is named after the setting that turns it off.
SWITCHES = (
    *("tirx.disable_vectorize", "tirx.disable_storage_rewrite", "tl.disable_loop_unswitching"),
    *("tl.disable_warp_specialized", "tl.disable_wgmma", "tl.disable_shared_memory_reuse"),
)


@dataclass(frozen=True)
class Schedule:
    """The tile sizes, loop kinds and switches that one trial uses for its TileLang kernels."""

    options: Mapping[str, Any]
    switches: tuple[str, ...] = ()
    on_gpu: bool = False

    def __getitem__(self, name: str) -> Any:
        return self.options[name]

    def tile(self, axis: str, size: int, least: int = 1) -> int:
        """Return a tile's length. On a GPU it is a power of two, which threads share evenly."""
        length = self[f"block_{axis}"] or min(size, _LARGEST_TILE)
        return max(least, 1 << (length - 1).bit_length() if self.on_gpu else length)

    @property
    def pass_configs(self) -> dict[str, Any]:
        configs: dict[str, Any] = dict.fromkeys(self.switches, True)
        configs |= {"tl.config_index_bitwidth": 64} if self["index_bits"] == 64 else {}
        return configs | ({"tl.force_let_inline": True} if self["inline_lets"] else {})
