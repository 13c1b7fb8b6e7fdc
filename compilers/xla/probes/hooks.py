"""Try what tensorhunt uses of JAX and XLA beyond their stable interface.

Each function imports what it tries, so that a module that has gone costs only its own ability.
"""

import runpy
import tempfile
from pathlib import Path
from random import Random

import jax
import numpy as np

_X = np.eye(2, dtype=np.float32)
_SEEDS, _TRIES = 3, 30  # for each kind of statement


def switches(given):
    from tensorhunt_functions.jax.flags import known_flags

    table = runpy.run_path(f"{given.folder}/switches.py")
    names = [*table["settings_on"](given.device), "YNNPACK fusions", "algsimp"]
    flags = table["disabling"](names) | {"xla_cpu_prefer_vector_width": 128}
    unknown = sorted(flags.keys() - known_flags(flags).keys())
    return unknown and f"XLA has no flag {', '.join(unknown)}"


def pass_names(given):
    """On a GPU, the pipeline depends on the card, so a name that is missing there means nothing."""
    from tensorhunt_functions.calling.observation import from_outputs
    from tensorhunt_functions.jax.catalogue import catalogue

    listed = from_outputs(catalogue())["passes"]
    if given.device != "cpu":
        return not listed and "XLA lists no passes"
    ours = runpy.run_path(f"{given.folder}/switches.py")["HLO_PASSES"]
    missing = [name for name in ours if name not in listed]
    return missing and f"XLA does not list {', '.join(missing)}"


def _statements():
    """Propose each kind of statement. Returns the kinds that fail, and the reference's errors."""
    from tensorhunt_functions.jax.interpreter import NoRule, OwnFault, try_out
    from tensorhunt_generators.building.builder import Rejected
    from tensorhunt_generators.jax import programs
    from tensorhunt_generators.jax.arrays import Palette
    from tensorhunt_generators.jax.builder import Builder
    from tensorhunt_generators.jax.statements import elementwise, sharding
    from tensorhunt_generators.jax.themes import THEMES

    failing, errors = set(), set()

    def interpret(jaxpr, arguments):
        try:
            return try_out(jaxpr, arguments)
        except NoRule as error:
            errors.add(f"the reference has no rule for {error}")
            raise
        except OwnFault as error:
            errors.add(str(error))
            raise

    def succeeds(kind, seed):
        b = Builder(Random(seed), Palette((2, 3, 4), ("float32",)), interpret)
        b.inner_kinds = {elementwise.binary: 1}
        try:
            b.new_array([3, 4], kind="positive")
            if kind.__module__ == sharding.__name__:
                b.attempt(lambda: sharding.define_mesh(b), _TRIES)
            b.attempt(lambda: kind(b), _TRIES)
        except Rejected:
            return False
        return True

    with programs.tracing(has_x64=False):
        for kind in dict.fromkeys(kind for theme in THEMES for kind in theme.kinds):
            is_possible = kind.__module__ != sharding.__name__ or jax.device_count() > 1
            if is_possible and not sum(succeeds(kind, seed) for seed in range(_SEEDS)):
                failing.add(kind.__name__)
    return sorted(failing), sorted(errors)


def statements(given):
    failing, errors = _statements()
    never = [f"no attempt succeeds at {', '.join(failing)}"] if failing else []
    return "; ".join([*never, *errors])


def everyday_functions(given):
    """A release may make a primitive of what used to be a formula, as with `log2`."""
    from tensorhunt_functions.jax.interpreter import NoRule, OwnFault, try_out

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


def _interpreted(function):
    from tensorhunt_functions.jax.interpreter import evaluate
    from tensorhunt_functions.reference.notes import Notes

    notes = Notes()
    evaluate(jax.make_jaxpr(function)(_X), [_X], notes, samples=1, strict=False)
    return notes


def borrowing(given):
    return "; ".join(_interpreted(jax.numpy.linalg.cholesky).undefined)


def source_lines(given):
    function = eval(compile("lambda x: jax.numpy.sqrt(-1 - x)", "function.py", "eval"))
    return "line 1" not in _interpreted(function).undefined[0] and "equations have no traceback"


def refusals(given):
    from tensorhunt_functions.jax.calling import Jax
    from tensorhunt_functions.jax.refusals import is_refusal

    with Jax().restoring_settings():
        jax.config.update("jax_traceback_filtering", "off")
        for function in (lambda x, n: bool(n), lambda x, n: jax.numpy.cumsum(x, axis=n)):
            try:
                jax.jit(function).eval_shape(_X, 0)
            except Exception as error:
                if not is_refusal(error):
                    return f"its {type(error).__name__} is not recognized"
    return ""


def stablehlo(given):
    from tensorhunt_functions.jax.stablehlo.loading import load

    with tempfile.TemporaryDirectory(dir=".") as folder:
        path = Path(folder, "module.mlir")
        path.write_text(jax.jit(jax.lax.neg).lower(_X).as_text())
        jax.jit(load(path)).lower(_X)


HOOKS = {
    switches: "Some optimizations cannot be turned off or varied, so no bug is blamed on them",
    pass_names: "Some passes cannot be disabled or focused on by name",
    statements: "Some statements are not generated, and functions with them are not fully judged",
    everyday_functions: "Some everyday functions are not judged by tensorhunt's own rules",
    borrowing: "The results of primitives that the reference lacks are not judged",
    source_lines: "A result that is undefined is not traced to its line",
    refusals: "A function that jax.jit refuses to trace may be reported as a bug",
    stablehlo: "StableHLO files cannot be checked",
}
