"""Write extracted terms back into a function's source. What has not changed keeps its text."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from tensorhunt.functions.case import FunctionCase
from tensorhunt.rewriters.function.libraries import LIBRARIES
from tensorhunt.rewriters.function.parsing import OPAQUE
from tensorhunt.rewriters.function.patterns import LOCAL
from tensorhunt.rewriters.function.reading import Statement, assigned_names, imported
from tensorhunt.rewriters.function.terms import Code, Hole


@dataclass(frozen=True)
class Change:
    """The code that takes the place of one statement."""

    statement: ast.stmt
    code: str


def changes(
    case: FunctionCase, statements: Sequence[Statement], roots: Sequence[Code]
) -> list[Change]:
    """Compare each statement with its extracted root, and list those that differ."""
    before = _codes(statements, [statement.root for statement in statements])
    after = _codes(statements, roots)
    free_name = _FreeNames(case.source)
    return [
        Change(statement.node, re.sub(rf"\b(\w+?){LOCAL}\d+", free_name, new))
        for statement, old, new in zip(statements, before, after, strict=True)
        if new != old
    ]


def changed_source(case: FunctionCase, changed: Sequence[Change]) -> str | None:
    """Splice the changes in. Returns None if the file has another use for a module's name."""
    lines = re.split(r"(?<=\n)", case.source)
    for change in sorted(changed, key=lambda change: -change.statement.lineno):
        node = change.statement
        first, last = lines[node.lineno - 1], lines[(node.end_lineno or 0) - 1]
        indent, ending = first[: node.col_offset], "\r\n" if "\r" in first else "\n"
        code = ending.join(indent + line for line in change.code.splitlines())
        lines[node.lineno - 1 : node.end_lineno] = [
            code + last.encode()[node.end_col_offset :].decode()
        ]
    modules, variables = imported(case.tree), set(assigned_names(case.tree))
    at = _line_for_imports(case.tree)
    for name, module in LIBRARIES[case.framework].imports.items():
        if any(re.search(rf"(?<![\w.]){name}\.", change.code) for change in changed):
            if name in variables or modules.get(name, module) != module:
                return None
            if name not in modules:
                lines.insert(at, f"{_import(module, name)}\n")
    return "".join(lines)


def _line_for_imports(tree: ast.Module) -> int:
    """Count the lines up to the last import that comes before any definition."""
    line = 0
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            break
        if isinstance(statement, ast.Import | ast.ImportFrom):
            line = statement.end_lineno or 0
    return line


def _import(module: str, name: str) -> str:
    package, _, last = module.rpartition(".")
    if last != name:
        return f"import {module} as {name}"
    return f"from {package} import {name}" if package else f"import {name}"


class _FreeNames:
    """Gives each variable of a rule a name that the file does not use."""

    def __init__(self, source: str) -> None:
        self._taken = set(re.findall(r"\w+", source))
        self._given: dict[str, str] = {}

    def __call__(self, local: re.Match[str]) -> str:
        if local[0] not in self._given:
            stem = local[1].rstrip("0123456789")
            names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
            self._given[local[0]] = next(name for name in names if name not in self._taken)
            self._taken.add(self._given[local[0]])
        return self._given[local[0]]


def _codes(statements: Sequence[Statement], roots: Sequence[Code]) -> Iterator[str]:
    variables: dict[Code, str] = {}
    for statement, root in zip(statements, roots, strict=True):
        yield _StatementWriter(root, variables).code
        if statement.defines:
            variables[root.args[0]] = statement.defines


class _StatementWriter:
    """Writes one root. An operand that would run twice, or later, gets a variable first."""

    def __init__(self, root: Code, variables: dict[Code, str]) -> None:
        self._variables = dict(variables)
        self._uses: Counter[Code] = Counter()
        self._earlier: list[ast.stmt] = []
        self._count_uses(root)
        last = self._write(root)
        is_idle = isinstance(last, ast.Expr) and isinstance(last.value, ast.Name) and self._earlier
        body = _without_unread(self._earlier, last) if is_idle else [*self._earlier, last]
        text = ast.unparse(ast.fix_missing_locations(ast.Module(body, [])))
        self.code = text.replace("\n\n", "\n")

    def _count_uses(self, term: Code) -> None:
        for hole in (node for node in ast.walk(term.template) if isinstance(node, Hole)):
            operand = term.args[hole.position]
            is_new = operand not in self._uses and operand not in self._variables
            self._uses[operand] += 2 if term.op == OPAQUE else 1
            if is_new:
                self._count_uses(operand)

    def _write(self, term: Code) -> Any:
        """Return the code of a term, or its last statement if it has several."""
        code = term.filled([self._operand(arg) for arg in term.args])
        if not isinstance(code, ast.Module):
            return code
        self._earlier += code.body[:-1]
        return code.body[-1]

    def _operand(self, term: Code) -> ast.expr:
        if term not in self._variables:
            code = self._write(term)
            value: ast.expr = code.value if isinstance(code, ast.Expr) else code
            if self._uses[term] < 2 or not term.args or _is_subscript(value):
                return value
            if isinstance(value, ast.Name):
                self._variables[term] = value.id
            else:
                self._variables[term] = name = f"value{LOCAL}{id(term)}"
                self._earlier.append(ast.Assign([ast.Name(name, ast.Store())], value))
        return ast.Name(self._variables[term], ast.Load())


def _without_unread(body: Sequence[ast.stmt], idle: ast.stmt) -> list[ast.stmt]:
    """Drop the variable that was made only for a value that nothing takes."""
    name = ast.unparse(idle)
    uses = sum(getattr(node, "id", "") == name for part in body for node in ast.walk(part))

    def plain(statement: ast.stmt) -> ast.stmt:
        match statement:
            case ast.Assign([ast.Name(target)], value) if target == name and uses == 1:
                return ast.Expr(value) if LOCAL in name else statement
        return statement

    return [plain(statement) for statement in body]


def _is_subscript(value: ast.expr) -> bool:
    """Whether the code holds a slice, which cannot be assigned to a variable."""
    return any(isinstance(part, ast.Slice) for part in getattr(value, "elts", [value]))
