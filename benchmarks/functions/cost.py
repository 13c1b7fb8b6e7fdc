"""CPU time to judge a small function, against the time to compile and run it once.

Both are measured in one warm sandbox, in turns. Every function gets a constant that no earlier run
had, so that no kernel comes from a cache. The plain run only loads the file, compiles and calls.
"""

import argparse
import random
import time

from tensorhunt.compilers.executor import Executor
from tensorhunt.compilers.trial import Program
from tensorhunt.triage.function.reference import compiler_of
from testkit.functions import source_of, trial_of, verdict_of

MATRICES = "torch.randn(8, 16), torch.randn(16, 16)"
ARRAYS = "jnp.arange(128.0).reshape(8, 16) / 50, jnp.arange(256.0).reshape(16, 16) / 99"
FUNCTIONS = {
    "torch, element-wise": ("torch", "return (x * {c} + w[0]).sigmoid() - x", MATRICES, ""),
    "torch, a write": (
        "torch",
        "y = x * {c}\ny[:, 2:5].add_(w[:8, :3])\nreturn y.sum(1)",
        MATRICES,
        "",
    ),
    "torch, a layer": (
        "torch",
        "return F.layer_norm(F.gelu(x @ w) * {c}, (16,)).softmax(1)",
        MATRICES,
        "",
    ),
    "torch, with gradients": (
        "torch",
        "return F.layer_norm(F.gelu(x @ w) * {c}, (16,)).softmax(1)",
        MATRICES.replace("16)", "16, requires_grad=True)"),
        "GRAD = True",
    ),
    "jax, element-wise": ("jax", "return jax.nn.sigmoid(x * {c} + w[0]) - x", ARRAYS, ""),
    "jax, a write": ("jax", "return (x * {c}).at[:, 2:5].add(w[:8, :3]).sum(1)", ARRAYS, ""),
    "jax, a layer": ("jax", "return jax.nn.softmax(jax.nn.gelu(x @ w / 99) * {c})", ARRAYS, ""),
}
PLAIN = {
    "torch": """
def build():
    torch._dynamo.reset()
    result = torch.compile(f)(*inputs())
    if result.requires_grad:
        result.sum().backward()
    return lambda inputs: []
""",
    "jax": """
def build():
    jax.jit(f)(*inputs()).block_until_ready()
    return lambda inputs: []
""",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=6)
    parser.add_argument("--framework", choices=PLAIN)
    settings = parser.parse_args()
    turns, chosen = settings.turns, settings.framework
    with Executor() as executor:
        for name, (framework, body, arguments, rest) in FUNCTIONS.items():
            if chosen not in (None, framework):
                continue
            spent = {"judged": 0.0, "plain": 0.0}
            for turn in range(turns + 1):
                for way in spent:
                    text = body.format(c=1 + random.random())
                    trial = trial_of(source_of(text, arguments, framework, "x, w", rest), framework)
                    sandbox = executor.sandbox(trial.target)
                    start = sandbox.cpu_seconds + time.process_time()
                    if way == "judged":
                        assert verdict_of(executor, trial).kind == "ok"
                    else:
                        source, settings = (
                            trial.case.source + PLAIN[framework],
                            compiler_of(trial).function_settings,
                        )
                        assert not sandbox.run(Program(source, environment=settings), {}).failure
                    if turn:  # the first warms up
                        spent[way] += sandbox.cpu_seconds + time.process_time() - start
            judged, plain = (1000 * seconds / turns for seconds in spent.values())
            print(
                f"{name}: {judged:.0f} ms against {plain:.0f} ms, {judged / plain:.2f} times",
                flush=True,
            )


if __name__ == "__main__":
    main()
