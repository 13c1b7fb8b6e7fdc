"""Steps of the optimizers in `torch.optim`, whose options are guessed from their signatures."""

from __future__ import annotations

import inspect
from functools import cache

import torch

from ...building.outline import block, list_of
from ..builder import Builder, Value
from ..tensors import random_values

_LEFT_OUT = ("params", "differentiable", "capturable", "defaults")
_NUMBERS = {
    "lr": ("0.1", "0.5", "torch.tensor(0.25)"),
    "betas": ("(0.5, 0.75)", "(0.0, 0.5)"),
    "eps": ("0.01",),
    "etas": ("(0.25, 2.0)",),
    "step_sizes": ("(0.05, 0.3)",),
    "t0": ("0", "1"),
    "ns_steps": ("1", "2"),
}
_SCHEDULERS = ("StepLR({}, 1, 0.5)", "ExponentialLR({}, 0.5)", "LinearLR({}, total_iters=2)")


def optimizer_step(b: Builder) -> None:
    """Give a few parameters gradients, and let an optimizer update them."""
    dtype = b.one_of(*4 * [torch.float32], torch.float64, torch.bfloat16)
    kind = b.rng.choice(_optimizers())
    parameters = []
    for _ in range(b.one_of(1, 2, 2)):
        shape, name = [b.size() for _ in range(b.one_of(0, 1, 2, 2, 2))], b.new_name("m")
        values = random_values(b.rng, shape, dtype, "ordinary") + b.palette.layout(b.rng, shape)
        b.define(f"{name} = nn.Parameter({values})")
        parameters.append(Value(name, b.variables[name]))
    groups = list_of(parameters)
    if b.chance(0.3):
        groups = list_of(f"dict(params=[{p}], lr={0.5 / n})" for n, p in enumerate(parameters, 1))
    optimizer = b.new_name("o")
    b.define(f"{optimizer} = torch.optim.{kind}({', '.join([groups, *_options(b, kind)])})")
    updated = parameters[: b.one_of(1, 2, 2, 2)]
    pairs = [(p, b.operand(shape=p.shape, dtype=dtype, reuse=0.6)) for p in updated]
    loss = " + ".join(f"({p} * {x}).sin().sum()" for p, x in pairs)
    if kind == "LBFGS" or b.chance(0.1):
        closure = b.new_name("g")
        lines = [
            f"{optimizer}.zero_grad()",
            f"loss = {loss}",
            "loss.backward()",
            "return loss.detach()",
        ]
        b.do(block(f"def {closure}()", lines))
        b.bind(f"{optimizer}.step({closure})")
    else:
        given = [f"{p}.grad = {x}.clone()" for p, x in pairs]
        for line in [f"({loss}).backward()"] if b.chance(0.25) else given:
            b.do(line)
        b.do(f"{optimizer}.step()")
    b.do(f"{optimizer}.zero_grad({b.one_of('', '', 'set_to_none=False')})")
    if b.chance(0.15):
        b.do(f"{optimizer}.param_groups[0]['lr'] *= 0.5")
    elif b.chance(0.15):
        scheduler = b.new_name("o")
        b.define(
            f"{scheduler} = torch.optim.lr_scheduler.{b.rng.choice(_SCHEDULERS).format(optimizer)}"
        )
        b.do(f"{scheduler}.step()")
    b.let(f"{parameters[0]}.detach() * 2")


@cache
def _optimizers() -> list[str]:
    classes = inspect.getmembers(torch.optim, inspect.isclass)
    base = torch.optim.Optimizer
    return [name for name, kind in classes if issubclass(kind, base) and kind is not base]


def _options(b: Builder, kind: str) -> list[str]:
    """Write some of an optimizer's keyword arguments, with values that are large enough to show."""
    options = ["max_iter=2"] if kind == "LBFGS" else []
    for name, parameter in inspect.signature(getattr(torch.optim, kind)).parameters.items():
        default = parameter.default
        if name in _LEFT_OUT or not (name == "lr" or b.chance(0.4)):
            continue
        if name in _NUMBERS:
            options.append(f"{name}={b.rng.choice(_NUMBERS[name])}")
        elif isinstance(default, bool) or name in ("foreach", "fused"):
            options.append(f"{name}={b.chance(0.8)}")
        elif isinstance(default, (int, float)) and 0 <= default < 1:
            options.append(f"{name}={b.one_of(0.1, 0.25, 0.5)}")
    return options
