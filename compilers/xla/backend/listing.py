"""List the HLO passes and the operators of the installed JAX."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

import jax
import numpy as np

from ...function.backend import Listing

_DUMPED_PASS = re.compile(r"\.\d{4}\.[^.]+\.after_(?!pipeline-start)([^.]+)\.")


def dumping(folder: str, passes: str = ".*") -> dict[str, str]:
    """Return the flags that dump the HLO after each pass. With `.*`, only after a change."""
    return {"xla_dump_to": folder, "xla_dump_hlo_pass_re": passes}


def dumped_passes(folder: str) -> list[str]:
    names = " ".join(path.name for path in Path(folder).iterdir())
    return sorted(set(_DUMPED_PASS.findall(names)))


def listing() -> Listing:
    """Compile a sum, sharded and not. XLA is made to dump the idle passes too."""
    mesh = jax.sharding.Mesh(np.array(jax.devices()), ("x",))
    sharding = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("x"))
    with tempfile.TemporaryDirectory(dir=".") as folder:
        for f in (lambda x: x + x, lambda x: jax.lax.with_sharding_constraint(x + x, sharding)):
            jax.jit(f).lower(np.ones(mesh.size, np.float32)).compile(dumping(folder, ".+"))
        passes = dumped_passes(folder)
    owners = (jax, jax.lax, jax.numpy, jax.nn)
    operators = {name for owner in owners for name in dir(owner) if name[0] != "_"}
    return Listing(passes, operators=sorted(operators))
