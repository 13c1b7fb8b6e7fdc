"""Read the statements of a function as terms.

Each statement is a root of its own, and no rule moves one, so effects keep their order. A pattern
can still span statements: a variable stands for its definition where evaluating that later would
give the same value.
"""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.facts import Facts
from tensorhunt.functions.steps import computing_code, operation_name
from tensorhunt.rewriters.function.libraries import LIBRARIES
from tensorhunt.rewriters.function.parsing import TermParser
from tensorhunt.rewriters.function.subscripts import is_basic
from tensorhunt.rewriters.function.terms import Code


@dataclass(frozen=True)
class Statement:
    """A simple statement of a function, and its term."""

    node: ast.stmt
    root: Code
    defines: str | None  # the variable, if later terms have the value as their operand


def read_statements(case: FunctionCase, facts: Facts) -> list[Statement]:
    """List the statements that can be rewritten, in the order of the source within each block."""
    if not facts or case.reads_layout:  # rules keep values, but not strides
        return []
    is_differentiated = case.takes_derivatives
    library, modules = LIBRARIES[case.framework], imported(case.tree)
    lines = case.source.encode().splitlines()
    statements = []
    for function in computing_code(case.tree):
        assignments = Counter(assigned_names(function))
        positions = _positions(function, assignments)
        parser = TermParser(library, modules, is_differentiated, facts, positions)
        for block in _blocks(function):
            known: dict[str, Code] = {}
            for node in (node for node in block if _is_simple(node, lines)):
                root = parser.parse(node, known)
                if name := _constant_variable(node, root, assignments):
                    known[name] = root.args[0]
                statements.append(Statement(node, root, name))
    return statements


def imported(tree: ast.Module) -> dict[str, str]:
    """Give the dotted name behind each name that the file imports."""
    found = {}
    for node in tree.body:
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    package = alias.name.partition(".")[0]
                    found[alias.asname or package] = alias.name if alias.asname else package
            case ast.ImportFrom(module, aliases):
                found |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in aliases}
    return found


def assigned_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name):
                yield name


def _positions(function: ast.stmt, assignments: Counter[str]) -> dict[str, int]:
    """Number the parameters of `f` that hold their argument throughout."""
    match function:
        case ast.FunctionDef("f", ast.arguments([], parameters)):
            return {p.arg: n for n, p in enumerate(parameters) if assignments[p.arg] == 1}
    return {}


def _blocks(node: ast.stmt) -> Iterator[Sequence[ast.stmt]]:
    """Yield a definition's blocks, except under `with`: autocast changes what operators do."""
    if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If):
        for block in (node.body, getattr(node, "orelse", [])):
            yield block
            yield from (inner for statement in block for inner in _blocks(statement))


def _is_simple(node: ast.stmt, lines: Sequence[bytes]) -> bool:
    """Whether a statement has its lines to itself, and has no effect before its last step."""
    if not isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Return) or not node.value:
        return False
    before = lines[node.lineno - 1][: node.col_offset]
    after = lines[(node.end_lineno or 0) - 1][node.end_col_offset :].partition(b"#")[0]
    inner = (part for part in ast.walk(node) if part not in (node, node.value))
    return not (before + after).strip() and not any(map(_has_effect, inner))


def _has_effect(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        writes_out = any(keyword.arg in ("out", "inplace") for keyword in node.keywords)
        return writes_out or (operation_name(node) or "").endswith("_")
    return isinstance(node, ast.NamedExpr | ast.Yield | ast.YieldFrom)


def _constant_variable(node: ast.stmt, root: Code, assignments: Counter[str]) -> str | None:
    """Name the variable that a statement defines, if its one operation could as well run later."""
    match node:
        case ast.Assign([ast.Name(name)], value) if root.args[0].is_tensor and root.args[0].args:
            term, parts = root.args[0], list(ast.walk(value))
            names = [name, *(part.id for part in parts if isinstance(part, ast.Name))]
            is_flat = not any(map(operation_name, parts[1:])) and not _has_effect(value)
            is_view = term.op == "getitem" and is_basic(term.args[1])
            is_stable = all(t.facts.is_stable for t in (term, *_operands(term)) if t.facts)
            if is_flat and (is_stable or is_view) and all(assignments[n] <= 1 for n in names):
                return name
    return None


def _operands(term: Code) -> Iterator[Code]:
    for arg in term.args:
        yield from arg.args if arg.op == "list" else [arg]
