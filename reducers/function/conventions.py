"""Find what makes a file valid code even where it would run without, so that no edit drops it.

`Ops.scale(x)` runs without its `@staticmethod`, and an interpreted kernel without `tl.constexpr`.
A reader would take either for the cause of the failure, and a GPU would not compile the kernel.
"""

import ast
from collections.abc import Hashable, Iterator, Mapping, Sequence

from tensorhunt.reducers.script.tree import key, last_name

# For each definition or parameter, in the class that holds it: what it has, and must keep.
Conventions = Mapping[Hashable, frozenset[str]]

# These say what kind of thing a definition is. Others, such as `torch.no_grad`, may go.
_DEFINING = {
    *("staticmethod", "classmethod", "property", "cached_property", "setter"),
    *("contextmanager", "dataclass", "triton.jit"),
}


def conventions(nodes: Sequence[ast.AST]) -> Conventions:
    classes = {member: n for n in nodes if isinstance(n, ast.ClassDef) for member in n.body}
    found: dict[Hashable, frozenset[str]] = {}
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.arg):
            owner = classes.get(node) if isinstance(node, ast.stmt) else None
            place = key(node), owner and (key(owner), bool(owner.bases))
            found[place] = frozenset(_kept_by(node, owner))
    return found


def are_kept(before: Conventions, after: Conventions) -> bool:
    """Whether all that remains is as valid as it was. A definition may go, or leave its class."""
    return all(before[place] <= after[place] for place in before.keys() & after.keys())


def _kept_by(
    node: ast.FunctionDef | ast.ClassDef | ast.arg, owner: ast.ClassDef | None
) -> Iterator[str]:
    if isinstance(node, ast.arg):
        if node.annotation and last_name(node.annotation) == "constexpr":
            yield "constexpr"
        return
    called = (d.func if isinstance(d, ast.Call) else d for d in node.decorator_list)
    decorators = {name for d in called for name in (last_name(d), ast.unparse(d))} & _DEFINING
    yield from decorators
    if not (owner and isinstance(node, ast.FunctionDef)) or "staticmethod" in decorators:
        return
    yield from (receiver.arg for receiver in node.args.args[:1])
    if owner.bases and node.name == "__init__" and "__init__" in map(last_name, ast.walk(node)):
        yield "the call of the base's __init__"
