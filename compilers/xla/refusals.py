"""The ways in which jax.jit declines a function that it has traced. Any other error is a bug."""

from tensorhunt.compilers.refusals import Refusal
from tensorhunt.functions.tasks import CallUncompiled

REFUSALS = (
    Refusal(
        "JAX checks a primitive's operands only as it lowers it, and does so without jit too",
        ("TypeError", "ValueError", "NotImplementedError"),
        module=r"jax(lib)?\.",
        message=r"\A(?!Cannot lower jaxpr with verifier errors)",
        is_explicit=True,
        confirmed_by=CallUncompiled,
    ),
    Refusal(
        "XLA has no kernel for a primitive, even where that is compiled alone",
        ("JaxRuntimeError", "XlaRuntimeError"),
        message=r"\AUNIMPLEMENTED: ",
        confirmed_by=CallUncompiled,
    ),
    Refusal(
        "a primitive has no lowering for this device",
        ("NotImplementedError",),
        module=r"jax\._src\.interpreters\.mlir",
        message=r"\AMLIR translation rule for primitive",
    ),
    Refusal(
        "its shardings or devices do not fit its arrays",
        ("ValueError",),
        module=r"jax\._src\.(pjit|sharding|named_sharding|stages)$",
        is_explicit=True,
    ),
    Refusal(
        "inside shard_map, it constrains a sharding along an axis that is mapped by hand",
        ("ValueError",),
        module=r"jax\._src\.interpreters\.mlir",
        message=r"\Apspec .* contains a manual axes",
    ),
)

DOUBTS = (
    Refusal(
        "StableHLO's verifier rejects it without jit too, so an argument may be invalid",
        ("ValueError",),
        message=r"\ACannot lower jaxpr with verifier errors",
        confirmed_by=CallUncompiled,
        needs_same_error=True,
    ),
)
