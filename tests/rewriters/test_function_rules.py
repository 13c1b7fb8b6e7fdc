"""Each rule for functions applies to one of the examples, and leaves its behaviour as it is."""

from functools import cache
from random import Random

import pytest

from tensorhunt.rewriters.function.rules import RULE_SETS
from tensorhunt.rewriters.function.variants import function_variants, single_rewrites
from tensorhunt.triage.function.equivalence import difference
from tensorhunt.triage.function.facts import find_facts
from testkit.functions import source_of, trial_of

TORCH_ARGUMENTS = "torch.randn(3, 4), torch.randn(3, 4), torch.randn(4, 4), torch.tensor([2, 0])"
TORCH_EXAMPLES = [
    "return (x - y).relu().sigmoid() * 3",
    "return x * y + x",
    "return torch.add(x, y @ w, alpha=0.5), x.sub(y + 1, alpha=2)",
    "return x.softmax(0) + y.log_softmax(1)",
    "return x @ w + y",
    "return torch.addmm(y, x, w, beta=2, alpha=3) + F.linear(x, w, y[0])",
    "return F.scaled_dot_product_attention(x[None], y[None], x[None])",
    "return x.mean(0), x.var(1), x.sum(0), x.amax(1), x.cumsum(1)",
    "return F.layer_norm(x, (4,), y[0], y[1]), F.rms_norm(x, (4,), y[0], 1e-3)",
    "return x[:, 1:4:2] + 1",
    "return x.index_select(1, i), x.gather(1, i[None]), x.flip(0), x.roll(1, 1)",
    "return x.masked_fill(y > 0, 2), torch.where(x > 0, x, y), x.tril(1)",
    "return torch.cat([x, y], 1), torch.stack([x, y], 1), F.pad(x, (1, 2))",
    "return x.repeat_interleave(2)",
    "return torch.vmap(torch.sin)(x), torch.func.grad(lambda v: (v * v).sum())(y)",
    "x.requires_grad_()\n(x.sin() * y).sum().backward()\nreturn x.grad",
    "x.add_(y)\nx[:, 1:3].mul_(2)\nreturn x",
    "x.index_add_(0, i, y[:2])\nreturn x.index_fill(1, i, 3)",
    "return x.slice_scatter(y[:, :2], 1, 1, 3)",
    "x.copy_(y[0])\ny.zero_()\nreturn x",
    "x[:, 1:3] = y[:, :2]\nx[1] = 2\ny[i] = w[:2]\nreturn x",
    "half = x.half()\nhalf.mul_(2)\nreturn -half",
    "return x.cummax(1), x.kthvalue(2, 1), x.median(0), y.median()",
    "return torch.searchsorted(w[:3].sort().values, x), x.index_reduce(0, i, y[:2], 'amax')",
    "return F.adaptive_max_pool2d(x[None], (2, 3)), F.channel_shuffle(w[None], 2)",
    "return torch.cdist(x, y), torch.linalg.inv(w.tril(-1) + w.triu(1)), x.view(torch.float32)",
    "torch._foreach_mul_([x, y], [w[0], w[1]])\ntorch._foreach_neg_([y])\nreturn x",
    "return w.diagonal(-1) + 1, x.select_scatter(y[0], 0, 1)",
    "x.copy_(x * y)\nreturn x.clone().sub_(y)",
    "return x + (-y), (w.mT @ x.mT).mT, (x.unsqueeze(-1) * w.unsqueeze(-3)).sum(-2)",
    "return (1 + (-x).exp()).reciprocal(), y * y.sigmoid(), w * torch.ones(())",
    "return torch.vmap(lambda row: row * 2)(torch.stack([x, y]))[1] + 1",
]

JAX_ARGUMENTS = (
    "jnp.arange(12.0).reshape(3, 4) % 5 - 1, jnp.arange(12.0).reshape(3, 4) % 7 / 2, "
    "jnp.arange(12).reshape(3, 4) % 5, jnp.int32(3)"
)
JAX_EXAMPLES = [
    "return lax.reduce_sum(x, (1,)), lax.reduce_max(y, (0, 1))",
    "return lax.cumsum(x, 1, reverse=True)",
    "return lax.dot_general(x, y, (((1,), (1,)), ((), ())))",
    "return lax.reduce_window(x, 0.0, lax.add, (2, 1), (1, 1), [(1, 0), (0, 1)], (1, 2))",
    "return lax.max(w, w.T[:3, :1]), jax.nn.softmax(x, 0)",
    "return lax.clamp(x, lax.sub(y, x), y)",
    "return lax.slice(x, (1, 1), (3, 3))",
    "return lax.dynamic_slice(x, (i, -i), (2, 2), allow_negative_indices=False)",
    "return lax.dynamic_update_slice(x, y[:2, :2], (i, -i))",
    "return lax.dynamic_update_slice(x, y[:2, :2], (i, -i), allow_negative_indices=False)",
    "return lax.pad(x, 2.0, [(1, 0, 1), (0, 2, 0)]), lax.concatenate([w, w], 1)",
    "return lax.rev(x, (1,)), jnp.where(w > 1, w, w + 2)",
    "return lax.fori_loop(1, 4, lambda n, v: v * 2 + n, x)",
    "return lax.while_loop(lambda v: v.sum() < 90, lambda v: v + 2, w)",
    "return lax.scan(lambda c, v: (c + v, c * v), y[0], x)",
    "return lax.cond(i > 1, jnp.sin, jnp.cos, x)",
    "return jax.vmap(jnp.cumsum, 1)(x), lax.map(jnp.cumsum, x)",
    "return jax.grad(lambda v: (v * v).sum())(x), jax.jacfwd(jnp.sin)(y[0])",
    "return x * jnp.arange(4.0), -w.astype(jnp.int8)",
    "return lax.add(x, lax.neg(y)), lax.min(lax.max(x, -y), y)",
    "return jax.vmap(jnp.sin)(jnp.stack([x] * 2))[1], lax.map(jnp.cos, jnp.stack([y] * 2))[1]",
]

EXAMPLES = {"torch": (TORCH_EXAMPLES, TORCH_ARGUMENTS), "jax": (JAX_EXAMPLES, JAX_ARGUMENTS)}
# Only an exporter gets the decompositions, which are tested with those.
RULES = [r for rules in RULE_SETS.values() for r in rules.rules.values() if r.name != "decompose"]


def example(body, framework):
    rest = "from jax import lax\n" if framework == "jax" else ""
    source = source_of(body, EXAMPLES[framework][1], framework, "x, y, w, i")
    return trial_of(rest + source, framework)


@cache
def first_rewrites(executor, framework):
    found, rules = {}, list(RULE_SETS[framework].rules.values())
    for trial in (example(body, framework) for body in EXAMPLES[framework][0]):
        for variant in single_rewrites(trial.case, find_facts(executor, trial), rules):
            found.setdefault(variant.case.rules, (trial, variant.case))
    return found


@pytest.mark.parametrize("rule", RULES, ids=[f"{r.framework}-{r.name}" for r in RULES])
def test_a_rule_keeps_results_and_effects(executor, rule):
    trial, variant = first_rewrites(executor, rule.framework)[rule.name,]
    assert difference(executor, trial, variant) == "", variant.source


def test_variants_keep_writes_and_reads_in_their_order(executor):
    body = "view = x[:, 1:3]\nbefore = view + 1\nx.mul_(2)\nview[0] = 5\nreturn before, view + 1"
    trial = example(body, "torch")
    variants = function_variants(trial.case, find_facts(executor, trial), Random(0), 20)
    assert len(variants) > 10
    assert [difference(executor, trial, variant) for variant in variants] == [""] * len(variants)


def test_a_function_that_computes_something_else_is_told_apart(executor):
    trial, other = (example(f"x.add_({n})\nreturn y", "torch") for n in (1, 2))
    assert difference(executor, trial, other.case) == "argument x has other values"
