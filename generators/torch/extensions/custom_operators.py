"""Custom operators that write, alias or have their own derivative.

Each keeps the promises of its schema and its fake kernel for any arguments, so that later calls
and mutants keep them too.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch

from ....functions.torch.memory import share_memory
from ...building.builder import Rejected
from ...building.outline import block, list_of
from ..builder import Builder, Value
from ..statements import views, writes
from ..statements.transforms import fresh, is_float

# For each parameter: its type, and the line of the kernel that reads or writes it.
_READ = {
    "bias": ("Tensor?", "total.add_(1 if bias is None else bias)"),
    "terms": ("Tensor[]", "for term in terms: total.sub_(term)"),
    "scale": ("int", "total.mul_(scale)"),
}
_WRITTEN = {
    "target": ("Tensor(a!)", "target.mul_(2).add_({total})"),
    "other": ("Tensor(b!)", "other.copy_({total})"),
    "targets": ("Tensor(c!)[]", "for n, each in enumerate(targets): each.sub_({total}).add_(n)"),
    "extra": ("Tensor(d!)?", "if extra is not None: extra.neg_().add_({total})"),
}
# What a kernel returns: its type, its value, and the value in the fake kernel.
_RESULTS = (
    ("Tensor", "total", "x.new_empty(x.shape)"),
    ("Tensor", "torch.empty_like(x).copy_(total)", "torch.empty_like(x)"),
    ("Tensor", "total.unsqueeze(0).transpose(0, -1)", "x.new_empty(1, *x.shape).transpose(0, -1)"),
    (
        "(Tensor, Tensor)",
        "total, total.flatten() * 2",
        "x.new_empty(x.shape), x.new_empty(x.numel())",
    ),
    ("Tensor[]", "[total, total + 1]", "[x.new_empty(x.shape), x.new_empty(x.shape)]"),
)
_NO_RESULT = ("()", "None", "None")
_BATCHING_RULE = """\
@torch.library.register_vmap({name!r})
def _(info, in_dims, *operands):
    pairs = zip(operands, in_dims)
    size = info.batch_size
    batches = [x.expand(size, *x.shape) if dim is None else x.movedim(dim, 0) for x, dim in pairs]
    return {call}(*batches).movedim(0, {axis}), {axis}"""


@dataclass(frozen=True)
class _Name:
    """The name of a custom operator."""

    namespace: str
    name: str

    @staticmethod
    def draw(b: Builder) -> _Name:
        """Give an operator a namespace of its own, since many programs share one process."""
        return _Name(f"lib{b.rng.randrange(10**6)}", b.new_name("k"))

    def __str__(self) -> str:
        return f"{self.namespace}::{self.name}"

    @property
    def call(self) -> str:
        return f"torch.ops.{self.namespace}.{self.name}"

    def definition(self, schema: str, kernels: Sequence[str]) -> str:
        """Write a call of `torch.library.define`, which must not run twice, with its kernels."""
        is_new = f"if not hasattr(torch.ops.{self.namespace}, {self.name!r})"
        return block(is_new, [f"torch.library.define({str(self)!r}, {schema!r})", *kernels])


def opaque_operator(b: Builder) -> None:
    """Call an operator that mostly writes to some arguments, which no other argument overlaps."""
    written = b.rng.sample(list(_WRITTEN), b.one_of(0, 1, 1, 1, 1, 2, 2, 3))
    first = writes.writable(b) if written else b.operand()
    used, targets = [first], list[Value]()

    def target() -> Value:
        targets.append(b.attempt(lambda: _another_target(b, targets), 8) if targets else first)
        return targets[-1]

    def operand() -> Value:
        b.target = None  # it may lie in the same storage
        used.append(b.operand(partial(_is_apart, targets), shape=first.shape, dtype=first.dtype))
        return used[-1]

    writers: dict[str, Callable[[], object]] = {
        "target": target,
        "other": target,
        "targets": lambda: list_of(target() for _ in range(b.one_of(1, 2, 3))),
        "extra": lambda: target() if b.chance(0.7) else None,
        "x": operand,
        "bias": lambda: operand() if b.chance(0.7) else None,
        "terms": lambda: list_of(operand() for _ in range(b.one_of(1, 2))),
        "scale": lambda: b.one_of(2, 3, -1, f"{first}.numel() % 3"),
    }
    names = [*written, "x", *b.rng.sample(list(_READ), b.one_of(0, 1, 2))]
    arguments = b.rng.sample([(name, writers[name]()) for name in names], len(names))
    names = [name for name, _ in arguments]
    if first.dtype == torch.bool or any(value.tensor.requires_grad for value in used + targets):
        raise Rejected  # it has no derivative
    # Functionalization takes no operator that both writes and returns a list.
    result = b.rng.choice([*_RESULTS[:-1], *4 * [_NO_RESULT]] if written else _RESULTS)
    fits = all(value.shape == first.shape for value in targets)
    function = _define_opaque(b, names, result, "total" if fits else "total.amax()")
    count = b.one_of(len(names), len(names), b.rng.randrange(len(names)))
    texts = (f"{k}={v}" if n >= count else str(v) for n, (k, v) in enumerate(arguments))
    call = f"{function}({', '.join(texts)})"
    for _ in range(b.one_of(1, 1, 1, 2)):
        if result is _NO_RESULT:
            b.do(call)
        else:
            b.do(f"{b.new_results(1 if result[0] == 'Tensor' else 2)} = {call}")


def differentiable_operator(b: Builder) -> None:
    """Call an operator with a rule for `vmap`, and a derivative that is not the true one."""
    x = b.operand(is_float)
    y = b.operand(shape=x.shape, dtype=x.dtype)
    function = (name := _Name.draw(b)).name
    schema = "(Tensor x, Tensor y) -> Tensor"
    kernel = block(f"def {function}(x, y)", [f"return {fresh('x')}.sin_().mul_(y)"])
    b.define(
        f"@torch.library.custom_op({str(name)!r}, mutates_args=(), schema={schema!r})\n{kernel}"
    )
    b.define(f"{function}.register_fake(lambda x, y: x.new_empty(x.shape))")
    saved = b.one_of("inputs[0]", "inputs[1]", "output")
    first = b.one_of("grad * ctx.saved_tensors[0]", "grad * 3", "grad", "grad.flip(-1)")
    second = b.one_of("grad * ctx.saved_tensors[0].cos()", "-grad", "grad", "None")
    setup = f"setup_context=lambda ctx, inputs, output: ctx.save_for_backward({saved})"
    b.define(f"{function}.register_autograd(lambda ctx, grad: ({first}, {second}), {setup})")
    call = b.one_of(function, name.call)
    if b.depth or b.chance(0.3):
        b.define(_BATCHING_RULE.format(name=str(name), call=name.call, axis=b.one_of(0, -1)))
        call = call if b.depth else f"torch.vmap({call}, in_dims={b.axis(x)})"
    b.let(f"{call}({x}, {y})")


def aliasing_operator(b: Builder) -> None:
    """Call an operator that returns a view of its argument, and may write to it.

    Only a kernel that is composed of PyTorch's operators may do so in a compiled function.
    """
    does_write = b.chance(0.4)
    x = writes.writable(b) if does_write else b.operand()
    with b.inner_scope([x.tensor], is_outside_f=True) as ((parameter,), _):
        view = views.view_of(b, parameter)
    if "as_strided" in view or "detach" in view or not torch.is_tensor(b.evaluate(view)):
        raise Rejected
    name, kind = _Name.draw(b), "Tensor(a!)" if does_write else "Tensor(a)"
    code = f"{parameter}.mul_(2)" if does_write else view
    function = f"lambda {parameter}: {code}"
    kernel = f"torch.library.impl({str(name)!r}, 'CompositeImplicitAutograd', {function})"
    b.define(name.definition(f"({kind} x) -> {kind}", [kernel]))
    b.bind(f"{name.call}({x})")


def _another_target(b: Builder, targets: Sequence[Value]) -> Value:
    """Choose a tensor to write to that overlaps no other. It often lies in the same storage."""
    first = targets[0]
    x = b.operand(dtype=first.dtype)
    if b.chance(0.5):
        base = b.rng.choice([value for value in b.values if value.shares_storage(first)])
        x = b.rng.choice(b.compute(views.view_of(b, base)))
    if x.dtype != first.dtype or not _is_apart(targets, x):
        raise Rejected
    return writes.as_target(b, x)


def _is_apart(targets: Sequence[Value], x: Value) -> bool:
    return not any(share_memory(x.tensor, target.tensor) for target in targets)


def _define_opaque(b: Builder, names: Sequence[str], result: Sequence[str], total: str) -> str:
    """Define an operator with these parameters, and return the code that names it."""
    kind, value, fake = result
    written = tuple(name for name in names if name in _WRITTEN)
    types = {"x": "Tensor", **{name: row[0] for name, row in {**_READ, **_WRITTEN}.items()}}
    schema = f"({', '.join(f'{types[name]} {name}' for name in names)}) -> {kind}"
    lines = [f"total = {fresh('x')}", *(_READ[name][1] for name in names if name in _READ)]
    lines += [_WRITTEN[name][1].format(total=total) for name in written]
    function = (name := _Name.draw(b)).name
    kernel = block(f"def {function}({', '.join(names)})", [*lines, f"return {value}"])
    fake_kernel = f"lambda {', '.join(names)}: ({fake})"
    # Autograd does not notice the writes of an operator that `define` has made.
    if not b.outline.grad and b.chance(0.4):
        decorator = f"@torch.library.impl({str(name)!r}, 'CompositeExplicitAutograd')"
        faking = f"torch.library.register_fake({str(name)!r}, {fake_kernel})"
        b.define(name.definition(schema, [f"{decorator}\n{kernel}", faking]))
        return name.call + b.one_of("", ".default")
    options = f"mutates_args={written}, schema={schema!r}"
    b.define(f"@torch.library.custom_op({str(name)!r}, {options})\n{kernel}")
    b.define(f"{function}.register_fake({fake_kernel})")
    return b.one_of(function, name.call)
