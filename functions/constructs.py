"""List the Python constructs of a generated function, by which the bugs of a tracer differ."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tensorhunt.functions.steps import Step, operation_name, step_id

OWN_CALL = "call"
CLASS_CHANGE = "class change"

_GENERATED_NAME = re.compile(r"(?!i[01]$)[A-Za-z]\d+")  # i0 and i1 are Bessel functions
_CLASS = re.compile(r"C\d+|type\(.*\)|.*\.__class__")
_DEFINES_OPERATOR = re.compile(r"torch\.library\.(custom_op|define)")
_SYNTAX = {
    ast.Try: "try",
    ast.Raise: "raise",
    ast.Yield: "yield",
    ast.YieldFrom: "yield",
    ast.Match: "match",
    ast.FormattedValue: "format",
    ast.Delete: "del",
    ast.NamedExpr: "walrus",
}
_CHANGES = {ast.Attribute: "attribute change", ast.Subscript: "item change"}
_USUAL = ("__init__", "__call__", "Module", "object", "staticmethod")


def with_constructs(tree: ast.Module, steps: Sequence[Step]) -> list[Step]:
    """Add the constructs to a function's operations, and name all calls of its own code alike."""
    named = (replace(s, op=OWN_CALL) if _GENERATED_NAME.fullmatch(s.op) else s for s in steps)
    found = (pair for statement in tree.body for pair in _constructs(statement))
    return [*named, *(Step(f"{step_id(n)} {op}", op, (), vars(n)["lineno"]) for n, op in found)]


def _constructs(statement: ast.stmt) -> Iterator[tuple[ast.AST, str]]:
    name = getattr(statement, "name", "")
    for node in () if name in ("inputs", "more_inputs") else ast.walk(statement):
        if _changes_a_class(node):
            yield node, CLASS_CHANGE
        elif name == "around_call":
            yield from ((node, change) for change in _change_between_calls(node))
        elif type(node) in _SYNTAX:
            yield node, _SYNTAX[type(node)]
        elif isinstance(node, ast.Call) and _DEFINES_OPERATOR.fullmatch(ast.unparse(node.func)):
            yield node, "custom_op"
        elif isinstance(node, ast.ClassDef):
            yield from _of_class(node)


def _changes_a_class(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(owner, name, ast.Store() | ast.Del()):
            return name == "__class__" or bool(_CLASS.fullmatch(ast.unparse(owner)))
        case ast.Call(ast.Name("setattr" | "delattr"), [owner, *_]):
            return bool(_CLASS.fullmatch(ast.unparse(owner)))
    return False


def _change_between_calls(node: ast.AST) -> Iterator[str]:
    """Name what a part of `around_call` changes, or the call by which it does."""
    match node:
        case (
            ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del())
        ):
            yield _CHANGES[type(node)]
        case ast.Expr(call) | ast.Return(ast.Call() as call):
            name = operation_name(call) or "nullcontext"
            yield from () if name == "nullcontext" or _GENERATED_NAME.fullmatch(name) else [name]


def _of_class(node: ast.ClassDef) -> Iterator[tuple[ast.AST, str]]:
    """Yield the library's classes that it inherits from, its decorators and its special methods."""
    methods = [member for member in node.body if isinstance(member, ast.FunctionDef)]
    decorators = (d for owner in (node, *methods) for d in owner.decorator_list)  # type: ignore[attr-defined]
    special = [(method, method.name) for method in methods if method.name.startswith("__")]
    used = (getattr(part, "func", part) for part in (*node.bases, *decorators))
    for part, name in (*((u, ast.unparse(u).rpartition(".")[2]) for u in used), *special):
        if name not in _USUAL and not _GENERATED_NAME.fullmatch(name):
            yield part, name
