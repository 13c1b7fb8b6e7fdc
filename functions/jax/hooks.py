"""Try what the reference uses of JAX beyond its stable interface.

Each function imports what it tries, so that a module that has gone costs only its own ability.
"""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import jax
import numpy as np

_X = np.eye(2, dtype=np.float32)


def everyday_functions(device: str) -> Any:
    """Interpret common functions, since a release may make a primitive of a formula."""
    from .interpreter import NoRule, OwnFault, try_out

    jnp, errors = jax.numpy, set()
    ufuncs = (u for u in vars(np).values() if isinstance(u, np.ufunc) and "f" in "".join(u.types))
    functions = [(getattr(jnp, u.__name__), u.nin) for u in ufuncs if hasattr(jnp, u.__name__)]
    functions += [(f, 1) for f in (jnp.sort, jnp.var, jax.nn.softmax, jax.nn.gelu)]
    functions += [(f, 2) for f in (jnp.polyval, jnp.searchsorted, jnp.convolve)]
    functions += [(jax.grad(lambda x: jax.checkpoint(jnp.arcsin)(x).sum()), 1)]
    for function, count in functions:
        arguments = [_X[0] / 2] * count
        try:
            try_out(jax.make_jaxpr(function)(*arguments), arguments)
        except NoRule as error:
            errors.add(f"the reference has no rule for {error}")
        except OwnFault as error:
            errors.add(str(error))
        except (TypeError, ValueError):  # it takes other arguments
            continue
    return "; ".join(sorted(errors))


def _interpreted(function: Any) -> Any:
    from ..reference.notes import Notes
    from .interpreter import evaluate

    notes = Notes()
    evaluate(jax.make_jaxpr(function)(_X), [_X], notes, samples=1, strict=False)
    return notes


def borrowing(device: str) -> Any:
    return "; ".join(_interpreted(jax.lax.linalg.hessenberg).undefined)


def source_lines(device: str) -> Any:
    function = eval(compile("lambda x: jax.numpy.sqrt(-1 - x)", "function.py", "eval"))
    return "line 1" not in _interpreted(function).undefined[0] and "equations have no traceback"


def refusals(device: str) -> Any:
    from ..calling.conditions import Conditions
    from .calling import Jax
    from .refusals import is_refusal

    with Jax(Conditions("jax")).restoring_settings():
        jax.config.update("jax_traceback_filtering", "off")
        for function in (lambda x, n: bool(n), lambda x, n: jax.numpy.cumsum(x, axis=n)):
            try:
                jax.jit(function).eval_shape(_X, 0)
            except Exception as error:
                if not is_refusal(error):
                    return f"its {type(error).__name__} is not recognized"
    return ""


def stablehlo(device: str) -> None:
    from .stablehlo.loading import load

    with tempfile.TemporaryDirectory(dir=".") as folder:
        path = Path(folder, "module.mlir")
        path.write_text(jax.jit(jax.lax.neg).lower(_X).as_text())
        jax.jit(load(path)).lower(_X)


HOOKS = {
    everyday_functions: "Some everyday functions are not judged by tensorhunt's own rules",
    borrowing: "The results of primitives that the reference lacks are not judged",
    source_lines: "A result that is undefined is not traced to its line",
    refusals: "A function that jax.jit refuses to trace may be reported as a bug",
    stablehlo: "StableHLO files cannot be checked",
}
