"""Subclasses of `autograd.Function`, and hooks on gradients and on saved tensors.

Their derivatives are not the true ones, so that it shows if one is lost. Each maps zeros to zeros,
since a compiler may pass zeros where eager mode passes no gradient at all.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...building.builder import Rejected
from ...building.outline import block, tuple_of
from ..builder import Builder, Value
from ..statements import arithmetic, views, writes
from ..statements.transforms import PURE_KINDS, Body, inner_body, is_float, write_to_copy

_CHANGES = ("{} * 3", "-{}", "{} * 0.5", "{}.clamp(-2, 2)", "{}.roll(1)", "{}.clone().mul_(2)")
_UNLESS_NONE = "None if grad is None else {}"  # a hook may be called without a gradient
_FORWARD_KINDS = (*PURE_KINDS, *4 * [arithmetic.pointwise], write_to_copy)
_PACKINGS = (  # Each gives back what it was given, since a compiler saves other tensors.
    ("lambda x: x.detach().clone()", "lambda x: x"),
    ("lambda x: (x.detach().unsqueeze(0), 0)", "lambda pair: pair[0][pair[1]]"),
    ("torch.fx.symbolic_trace(lambda x: x.clone())", "torch.fx.symbolic_trace(lambda x: x)"),
    (
        "torch.fx.symbolic_trace(lambda x: x.unsqueeze(0).clone())",
        "torch.fx.symbolic_trace(lambda x: x.squeeze(0))",
    ),
)


@dataclass
class _Forward:
    """The forward pass of a `Function`, and what it leaves in the context."""

    body: Body
    second: str  # a further output, if any
    is_second_differentiable: bool
    context: list[str] = field(
        default_factory=list
    )  # statements, which call the outputs out1, out2
    saved: list[Value] = field(default_factory=list)


def autograd_function(b: Builder) -> None:
    """Define a subclass of `autograd.Function`, and apply it."""
    is_dirty = not b.depth and b.chance(0.15)
    x = b.operand(is_float)
    x = writes.as_target(b, b.let(f"{x} * 2") if b.chance(0.6) else x) if is_dirty else x
    operands = [x, *(b.operand(shape=x.shape, dtype=x.dtype) for _ in range(b.one_of(0, 1)))]
    has_setup = b.chance(0.85 if b.depth else 0.4)  # the transforms of torch.func need it
    forward = _forward(b, operands, is_dirty=is_dirty, has_setup=has_setup)
    members = _forward_methods(forward, has_setup=has_setup)
    members.append(_backward(b, forward))
    if has_setup and b.chance(0.8 if b.depth else 0.2):
        members.insert(0, "generate_vmap_rule = True")
    if not (is_dirty or forward.second) and b.chance(0.6 if b.depth else 0.05):
        members.append(_jvp(forward))
    name = b.new_name("Custom")
    b.define(block(f"class {name}(torch.autograd.Function)", members))
    for _ in range(b.one_of(1, 1, 1, 2)):
        call = f"{name}.apply({', '.join(map(str, operands))}, {b.one_of(2, 3, -1, 0.5)})"
        b.do(f"{b.new_results(2 if forward.second else 1)} = {call}")


def gradient_hook(b: Builder) -> None:
    """Register a hook that changes a tensor's gradient. Now and then it is removed again."""
    x = b.operand(lambda value: value.tensor.requires_grad)
    if x.tensor.is_leaf and b.chance(0.3):
        hook = b.new_name("g")
        b.do(
            block(f"def {hook}(leaf)", ["if leaf.grad is not None: leaf.grad.mul_(2)"]),
            has_effects=False,
        )
        call = f"{x}.register_post_accumulate_grad_hook({hook})"
    elif b.chance(0.25):
        factor = b.let(f"{b.operand(shape=x.shape)}.detach().to({x.dtype}, copy=True)")
        b.set_aside(factor)
        change = _UNLESS_NONE.format(f"grad.multiply({factor})")
        call = f"{x}.register_hook(lambda grad: {change})"
    else:  # it stands outside `f`, where no mutant changes it
        hook, change = b.new_name("h"), b.one_of(*_CHANGES, "None").format("grad")
        b.define(block(f"def {hook}(grad)", [f"return {_UNLESS_NONE.format(change)}"]))
        call = f"{x}.register_hook({hook})"
    b.do(f"{call}.remove()" if b.chance(0.1) else call)


def saved_tensor_hooks(b: Builder) -> None:
    """Call an inner function while hooks pack and unpack the tensors that autograd saves."""
    x = b.operand(is_float)
    function, hooks = inner_body(b, [x.tensor]).define(b), b.new_name("hooks")
    b.define(f"{hooks} = {tuple_of(b.rng.choice(_PACKINGS))}")
    context = f"with torch.autograd.graph.saved_tensors_hooks(*{hooks})"
    b.do(block(context, [f"{b.new_name('t')} = {function}({x})"]), has_effects=False)


def _forward(b: Builder, operands: Sequence[Value], *, is_dirty: bool, has_setup: bool) -> _Forward:
    examples = [x.tensor.detach() for x in operands]
    if is_dirty or b.chance(0.3):
        with b.inner_scope(examples, is_outside_f=True) as (parameters, _):
            first = parameters[0]
            code = b.one_of(first.name, f"{first}.view_as({first})", views.view_of(b, first))
        code = first.name if is_dirty else code
        statements = [f"{first}.mul_(scale)"] if is_dirty else []
        body = Body(parameters, statements, Value(code, b.evaluate(code)))
    else:
        body = inner_body(b, examples, _FORWARD_KINDS, is_outside_f=True)
    if not body.result.dtype.is_floating_point or "as_strided" in str(body.result):
        raise Rejected
    last = body.parameters[-1]
    second = b.one_of(f"{last} * scale", f"{last}.cos()", last.name, "out1") * b.chance(0.35)
    forward = _Forward(body, second, is_second_differentiable=b.chance(0.6))
    if second and not forward.is_second_differentiable:
        forward.second = f"{last} * scale" if second in (last.name, "out1") else second
        forward.context.append("ctx.mark_non_differentiable(out2)")
    savable = [*body.parameters, Value("out1", body.result.tensor)]
    savable += [] if has_setup else [Value(f"{last}.sin()", last.tensor)]
    forward.saved = b.rng.sample(savable, b.one_of(0, 1, 1, 2))
    if forward.saved:
        forward.context.append(f"ctx.save_for_backward({', '.join(map(str, forward.saved))})")
    forward.context.append(f"ctx.scale, ctx.shape = scale, {last}.shape")
    forward.context += [f"ctx.mark_dirty({body.parameters[0]})"] * is_dirty
    forward.context += ["ctx.set_materialize_grads(False)"] * b.chance(0.15)
    return forward


def _forward_methods(forward: _Forward, *, has_setup: bool) -> list[str]:
    body = forward.body
    parameters = ", ".join([*map(str, body.parameters), "scale"])
    outputs = "out1, out2" if forward.second else "out1"
    lines = [*body.statements, f"out1 = {body.result}"]
    lines += [f"out2 = {forward.second}"] if forward.second else []
    if not has_setup:
        lines += [*forward.context, f"return {outputs}"]
        return [_method(f"forward(ctx, {parameters})", lines)]
    setup = [f"{parameters} = inputs", f"{outputs} = output", *forward.context]
    return [
        _method(f"forward({parameters})", [*lines, f"return {outputs}"]),
        _method("setup_context(ctx, inputs, output)", setup),
    ]


def _backward(b: Builder, forward: _Forward) -> str:
    """Write a backward pass. All tensors among the inputs have one shape."""
    body, shape = forward.body, forward.body.parameters[0].shape
    fitted = "grad1" if body.result.shape == shape else "grad1.sum().expand(ctx.shape)"
    terms = {"grad1": fitted}
    if forward.second and forward.is_second_differentiable:
        # If both outputs are one tensor, it is not specified which of them gets its gradient.
        terms["grad2"] = (
            fitted.replace("grad1", "grad2") if forward.second == "out1" else "grad2 * 2"
        )
    if any("materialize" in line for line in forward.context):
        listed = ", ".join(f"None if {name} is None else {code}" for name, code in terms.items())
        nothing = tuple_of([None] * (len(body.parameters) + 1))
        lines = [f"terms = [term for term in [{listed}] if term is not None]"]
        lines += [block("if not terms", [f"return {nothing}"]), "grad = sum(terms)"]
    else:
        lines = [f"grad = {' + '.join(terms.values())}"]
    choices = [*(change.format("grad") for change in _CHANGES), "grad", "grad * ctx.scale", "None"]
    for number, value in enumerate(forward.saved):
        factor = f"ctx.saved_tensors[{number}]{'' if value.shape == shape else '.mean()'}"
        choices += 3 * [f"grad * {factor}", f"grad * {factor}.cos()"]
    gradients = [b.rng.choice(choices) for _ in body.parameters]
    if b.chance(0.2):
        gradients = [f"{g} if ctx.needs_input_grad[{n}] else None" for n, g in enumerate(gradients)]
    header = f"backward(ctx, {'grad1, grad2' if forward.second else 'grad1'})"
    method = _method(header, [*lines, f"return {', '.join(gradients)}, None"])
    is_once = not b.depth and b.chance(0.08)
    return method.replace("\n", "\n@torch.autograd.function.once_differentiable\n", is_once)


def _jvp(forward: _Forward) -> str:
    body = forward.body
    is_alike = body.result.shape == body.parameters[0].shape
    tangent = "tangent * 3" if is_alike else f"tangent.sum().repeat({body.result.shape})"
    return _method("jvp(ctx, tangent, *others)", [f"return {tangent}"])


def _method(signature: str, lines: list[str]) -> str:
    return "@staticmethod\n" + block(f"def {signature}", lines)
