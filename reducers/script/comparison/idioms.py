"""Recognizes how scripts compile a function, copy a value, and compare two results."""

import ast
import re

from tensorhunt.reducers.script.names import Function, Names
from tensorhunt.reducers.script.tree import last_name

_COMPILERS = re.compile(
    r"torch\.(compile|jit\.(script|trace)|_dynamo\.optimize)|(jax|numba|flax\.nnx)\.n?jit|"
    r"equinox\.filter_jit|tensorflow\.function"
)
_COMPARES = re.compile(r"(assert\w*|\w*all_?|\w*_|is|array_)?(close|equals?|same)|eq|ne", re.I)
_OPERAND_KEYWORDS = ("actual", "expected", "desired", "input", "other", "a", "b")
_COPIES = ("clone", "copy", "deepcopy", "detach", "asarray", "clone_preserve_strides")


def compiler_named(node: ast.AST, names: Names) -> str | None:
    """Return a name such as "jax.jit" if the expression stands for a function that compiles."""
    if not isinstance(node, ast.Name | ast.Attribute):
        return None
    if (name := imported_name(node, names)) is not None:
        return name if _COMPILERS.fullmatch(name) else None
    is_method = isinstance(node, ast.Attribute) and node.attr == "compile"
    return "torch.compile" if is_method and _compiles_in_place(node, names) else None


def imported_name(node: ast.AST, names: Names) -> str | None:
    """Return the full name of what an expression such as `jnp.sum` has imported, if anything."""
    if isinstance(node, ast.Attribute):
        return (owner := imported_name(node.value, names)) and f"{owner}.{node.attr}"
    variable = names.variable_of.get(node)
    match variable.binders[0] if variable and variable.binders else None:
        case ast.ImportFrom(module), ast.alias(name):
            return f"{module}.{name}"
        case ast.Import(), ast.alias(name, alias):
            return name if alias else name.partition(".")[0]
    return None


def original_of(node: ast.AST, names: Names) -> ast.expr | None:
    """Return `x` for a copy such as `x.clone()`, or a compiled form such as `jax.jit(x)`."""
    match node:
        case ast.Call(ast.Attribute(value, name), []) if name in _COPIES:
            return value
        case ast.Call(function, [value, *_]):
            factory = function.func if isinstance(function, ast.Call) else function
            if last_name(function) in _COPIES or compiler_named(factory, names):
                return value
    return None


def operands(node: ast.AST, names: Names) -> tuple[ast.expr, ast.expr] | None:
    """Return the two values that an expression compares or subtracts, unless one is a constant."""
    match node:
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
            values = [left, right]
        case ast.BinOp(left, ast.Sub(), right):
            values = [left, right]
        case ast.Call(function, args, keywords) if _is_comparing(function, names):
            values = [*args, *(k.value for k in keywords if k.arg in _OPERAND_KEYWORDS)]
            if isinstance(function, ast.Attribute) and len(values) == 1:
                values.insert(0, function.value)
        case _:
            return None
    if len(values) < 2 or any(isinstance(v, ast.Constant | ast.Starred) for v in values[:2]):
        return None
    return values[0], values[1]


def _is_comparing(function: ast.expr, names: Names) -> bool:
    """Whether a callee is a library's comparison. For the script's own, the one inside counts."""
    variable = names.variable_of.get(function)
    is_own = variable and any(isinstance(node, Function) for _, node in variable.binders)
    return not is_own and bool(_COMPARES.fullmatch(last_name(function)))


def _compiles_in_place(method: ast.AST, names: Names) -> bool:
    """Tell whether this is PyTorch's `model.compile()`, a statement whose result is not used."""
    variable = names.variable_of.get(getattr(method, "value", method))
    statements = (s for s, _ in variable.readers if isinstance(s, ast.Expr)) if variable else ()
    if not any(getattr(statement.value, "func", None) is method for statement in statements):
        return False
    imported = (imported_name(n, names) for n in names.variable_of if isinstance(n, ast.alias))
    return any(name and name.partition(".")[0] == "torch" for name in imported)
