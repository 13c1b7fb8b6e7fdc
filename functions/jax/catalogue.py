"""List the HLO passes and the operators of the installed JAX."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import jax
import numpy as np

from ..calling.observation import to_outputs
from .batching import dumped_passes


def catalogue() -> list[Any]:
    """Compile a sum, sharded and not. For any pattern but `.*`, XLA dumps idle passes too."""
    mesh = jax.sharding.Mesh(np.array(jax.devices()), ("x",))
    sharding = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("x"))
    with tempfile.TemporaryDirectory(dir=".") as folder:
        dump = {"xla_dump_to": folder, "xla_dump_hlo_pass_re": ".+"}
        for f in (lambda x: x + x, lambda x: jax.lax.with_sharding_constraint(x + x, sharding)):
            jax.jit(f).lower(np.ones(mesh.size, np.float32)).compile(dump)
        passes = dumped_passes(Path(folder))
    owners = (jax, jax.lax, jax.numpy, jax.nn)
    operators = {name for owner in owners for name in dir(owner) if name[0] != "_"}
    return to_outputs({}, passes=passes, other_passes=[], operators=sorted(operators))
