"""The ways in which torch.compile declines a program on purpose. Any other error is a bug."""

from tensorhunt.compilers.refusals import Refusal
from tensorhunt.functions.tasks import RunWholeBackwardPass

# InductorError is no such wrapper: Inductor can fall back on eager kernels, so it never declines.
WRAPPERS = ("BackendCompilerFailed",)

_DYNAMO_ERRORS = (
    "Unsupported",
    "UserError",
    "UncapturedHigherOrderOpError",
    "FailOnRecompileLimitHit",
)

REFUSALS = (
    Refusal(
        "Dynamo cannot trace it, and may not break the graph there",
        tuple(f"torch._dynamo.exc.{name}" for name in _DYNAMO_ERRORS),
    ),
    Refusal(
        "it calls a function that Dynamo forbids in a graph",
        ("AssertionError",),
        module=r"torch\._dynamo\.symbolic_convert",
        message=r"\AAttempt to trace forbidden callable",
    ),
    Refusal(
        "it fixes a size that is marked as dynamic, or branches on a size that depends on data",
        ("ConstraintViolationError", "GuardOnDataDependentSymNode"),
    ),
    Refusal(
        "AOTAutograd states a limit of its own, as for writes to arguments that share memory",
        ("RuntimeError", "AssertionError"),
        module=r"torch\._functorch\.(_aot_autograd|aot_autograd)",
        message=r"not (yet |currently )?(support|allowed|handle)",
        is_explicit=True,
    ),
    Refusal(
        "a function of a loop or a branch writes to its own argument, which their manual forbids",
        ("RuntimeError",),
        module=r"torch\._higher_order_ops\.utils",
        message=r"\A\w+ might be modifying the input",
        is_explicit=True,
    ),
    Refusal(
        "AOTAutograd has given away the memory that a second backward pass would need",
        ("RuntimeError",),
        module=r"torch\.",
        message=r"\AThis backward function was compiled with non-empty donated buffers",
    ),
    Refusal(
        "functionalization bans the view, as it does a write through one that overlaps itself",
        ("RuntimeError",),
        module=r"torch\.",
        message=(
            r"\A(While executing \w+, functionalization encountered .* internal overlap"
            r"|During torch.compile, encountered a mutation on a view chain .* as_strided"
            r"|Attempted to (resize a view|call \w+\(\) during the functionalization pass))"
        ),
    ),
    Refusal(
        "AOTAutograd traces the backward pass in advance, and that fails without the compiler too",
        ("RuntimeError",),
        module=r"torch\.autograd",
        message=r"derivative for .+ is not implemented|needed for gradient computation",
        confirmed_by=RunWholeBackwardPass,
        needs_same_error=True,
    ),
    Refusal(
        "the options forbid every kernel for an operator",
        ("NoValidChoicesError",),
        is_anywhere=True,
    ),
    Refusal(
        "it says that two of the options do not go together",
        ("AssertionError",),
        message=r"\Anative matmul doesn't support",
        is_explicit=True,
        is_anywhere=True,
    ),
    Refusal(
        "a back end or an option needs a package that is not installed",
        ("ImportError",),
        module=r"torch\.",
        is_explicit=True,
    ),
)
