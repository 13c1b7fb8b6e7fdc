"""The rule sets of the two frameworks, with the families of operators and dtypes in rules."""

from tensorhunt.rewriters.function.patterns import RuleSet

WIDER = {  # the dtype in which a narrow one is computed
    **dict.fromkeys(("float16", "bfloat16"), "float32"),
    **dict.fromkeys(("bool", "int8", "uint8", "int16"), "int32"),
}

TORCH = RuleSet(
    "torch",
    {
        "arithmetic": ("add", "sub", "mul"),
        "arithmetic_in_place": ("add_", "sub_", "mul_"),
        "unary": ("abs", "neg", "relu", "sin", "tanh", "sigmoid", "exp", "sign", "square", "floor"),
        "product": ("matmul", "mm", "bmm"),
        "running_extreme": ("cummax", "cummin"),
        "indexed_reduction": ("index_reduce", "index_reduce_"),
        "call_on_list": tuple(
            f"_foreach_{name}{end}"
            for name in ("abs", "exp", "log", "neg", "reciprocal", "sigmoid", "sqrt", "tanh")
            for end in ("", "_")
        ),
        "inversion": ("inverse", "linalg_inv"),
        "channel_shuffles": ("channel_shuffle", "native_channel_shuffle"),
        "foreach": (
            *(
                f"_foreach_{name}{end}"
                for name in ("add", "sub", "mul", "div")
                for end in ("", "_")
            ),
            "_foreach_copy_",
        ),
    },
)

JAX = RuleSet(
    "jax",
    {
        "reduce": ("lax.reduce_sum", "lax.reduce_prod", "lax.reduce_max", "lax.reduce_min"),
        "cumulative": ("lax.cumsum", "lax.cumprod", "lax.cummax", "lax.cummin"),
        "extreme": ("lax.max", "lax.min"),
        "jacobian": ("jax.jacfwd", "jax.jacrev"),
    },
)
