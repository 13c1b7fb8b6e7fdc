"""Python containers, objects and closures that the function reads and changes."""

from __future__ import annotations

import copy

import torch

from ...building.builder import Rejected
from ...building.outline import block, list_of
from ..builder import Builder

_CONTAINERS = (
    "[{0}, {1}, {2}]",
    "{{10: {0}, 20: {1}, 'k': {2}}}",
    "collections.OrderedDict({{10: {0}, 20: {1}, 'k': {2}}})",
    "collections.defaultdict(int, {{10: {0}, 20: {1}}})",
    "collections.deque([{0}, {1}, {2}], maxlen=4)",
    "collections.deque([{0}, {1}])",
    "collections.Counter({{10: 1, 20: 2}})",
    "{{10, 20, 1}}",
    "types.SimpleNamespace(first={0}, second={1})",
)
_KEYS = ("0", "1", "-1", "2", "10", "20", "10", "30", "'k'")
_UNSPECIFIED = "set.pop"  # which element it takes


def container_change(b: Builder) -> None:
    """Call any method of a container, or change it by a statement."""
    if not any(name[0] == "t" for name in b.usable):
        container_use(b)  # a function without tensor work is not compiled at all
    name = _container(b)
    container = b.variables[name]
    methods = [m for m in dir(container) if m[0] != "_" and callable(getattr(container, m))]
    method = b.rng.choice(methods) if methods and b.chance(0.7) else ""
    if f"{type(container).__name__}.{method}" == _UNSPECIFIED:
        raise Rejected

    def guess() -> str:
        statement = _method_call(b, name, method) if method else _statement(b, name)
        exec(statement, {**b.variables, name: copy.copy(container)})  # a failure has no effect
        return statement

    statement = b.attempt(guess, 12)
    b.do(statement)
    result = statement.partition(" = ")[0]
    if result.startswith("r") and isinstance(b.variables[result], (int, list, dict, torch.Tensor)):
        b.outline.returned.append(result)


def container_use(b: Builder) -> None:
    """Let a container's length, order or content decide a tensor."""
    name, x = _container(b), b.operand()
    container = b.variables[name]
    items = f"{name}.values()" if isinstance(container, dict) else name
    items = f"vars({name}).values()" if hasattr(container, "first") else items
    if isinstance(container, set):
        items = f"sorted({name}, key=str)"
    order = b.one_of("{}", "reversed(list({}))", "list({})[::2]", "list({})[1:]").format(items)
    b.let(
        b.one_of(
            f"{x} * len({items})",
            f"{x} + ({b.rng.choice(_KEYS)} in {name})",
            f"sum((item * n for n, item in enumerate({order}, 1)), {x})",
            f"{x} + next(iter({order}))",
        )
    )


def counter(b: Builder) -> None:
    """Count calls in a variable of the file, which a compiler must not take for a constant."""
    name, x = b.new_name("s"), b.operand()
    start = b.one_of("0", "0.5", "torch.zeros(())")
    kind, place = b.one_of(
        ("[{}]", f"{name}[0]"),
        ("{{'calls': {}}}", f"{name}['calls']"),
        ("types.SimpleNamespace(calls={})", f"{name}.calls"),
    )
    b.define(f"{name} = {kind.format(start)}")
    for statement in b.rng.sample([f"{place} += 1", f"{b.new_name('t')} = {x} * {place}"], 2):
        b.do(statement)


def closure(b: Builder) -> None:
    """Define a function or generator that changes a container, and call it twice."""
    name, container, x = b.new_name("g"), _container(b), b.operand()
    change = _statement(b, container)
    if b.chance(0.5):
        b.do(block(f"def {name}(a)", [change, "return a + 1"]))
        b.do(f"{b.new_name('t')} = {name}({name}({x}))")
    else:
        b.do(block(f"def {name}(a)", ["yield a * 2", change, "yield a + 1"]))
        consumer = b.one_of("sum({})", "next({})", "list({})[-1]", "next(zip({}, [0]))[0]")
        b.do(f"{b.new_name('t')} = {consumer.format(f'{name}({x})')}")


def _container(b: Builder) -> str:
    """Choose a container: an argument, a variable of the file, or one that `f` makes."""
    known = [name for name in b.variables if name[0] == "d" and name[1:].isdigit()]
    text = " ".join([*b.outline.inputs, *b.outline.definitions, *b.statements])
    if (known := [name for name in known if name in text]) and b.chance(0.75):
        return b.rng.choice(known)
    items = (b.one_of(str(b.rng.randint(1, 9)), "torch.rand(())") for _ in range(3))
    code, name = b.rng.choice(_CONTAINERS).format(*items), b.new_name("d")
    if b.chance(0.65):
        return b.argument(code, name=name)
    if b.chance(0.5):
        b.define(f"{name} = {code}")
    else:
        b.do(f"{name} = {code.replace('rand', 'ones')}", has_effects=False)
        b.outline.returned.append(name)
    return name


def _method_call(b: Builder, name: str, method: str) -> str:
    def argument() -> str:
        key = b.rng.choice(_KEYS)
        return b.one_of(key, key, _item(b), list_of([key, 7]), f"{{{key}: 7}}", "False", name)

    arguments = ", ".join(argument() for _ in range(b.one_of(0, 1, 1, 2)))
    return f"{b.new_name('r')} = {name}.{method}({arguments})"


def _statement(b: Builder, name: str) -> str:
    key, item = b.rng.choice(_KEYS), _item(b)
    place = b.one_of(f"{name}[{key}]", f"{name}.{b.one_of('first', 'second', 'third')}")
    return b.one_of(
        f"{place} = {item}",
        f"{place} += 1",
        f"del {place}",
        f"{name}[{b.one_of('1:', ':1', '::2', '1:1')}] = [{item}, 8]",
        f"{name}[0], {name}[-1] = {name}[-1], {name}[0]",
    )


def _item(b: Builder) -> str:
    return str(b.rng.randint(1, 9)) if b.chance(0.6) else f"{b.operand()}.sum()"
