"""What must stay: code under AutoDD's freeze marks, and the conditions that guard the message."""

import ast
import io
import re
import tokenize
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graphs.errors import UserError
from reducers.script.tree import Key, Replacement, key, own_nodes, placed, rewritten, statements

_START, _END, _LINE = "# autodd: freeze-start", "# autodd: end-freeze", "# autodd: freeze"
_MARK = re.compile(r"#\s*autodd:\s*(freeze-start|end-freeze|freeze)\b", re.IGNORECASE)
_FREEZE = "__freeze__"


def freeze(tree: ast.Module, text: str) -> tuple[ast.Module, list[ast.AST]]:
    """The tree with its marks as comments, which run anywhere, and the nodes that they cover."""
    lines, spans = _marked_lines(text)
    frozen: set[Key] = set()

    def fenced(block: Sequence[ast.stmt], *comments: str | None) -> list[ast.stmt]:
        before, after = ([_comment(c, block[0])] if c else [] for c in comments)
        frozen.update(map(key, (*before, *block, *after)))
        return [*before, *block, *after]

    def mark(node: Any) -> Replacement:
        match node:
            case ast.Call(func, [value]) if _is_freeze(func):
                frozen.add(key(value))
                return value
            case ast.With([ast.withitem(manager)], body) if _is_freeze(manager):
                return fenced(body, _START, _END)
            case ast.ImportFrom(names=[ast.alias(name)]) if name == _FREEZE:
                return []
            case ast.stmt() if key(node) in spanned:
                return fenced([node], _START, _END)
            case ast.stmt() if _head(node) & lines:
                is_compound = any(statements(node))
                return fenced([node], *((_START, _END) if is_compound else (None, _LINE)))
        return node  # type: ignore[no-any-return]

    spanned = {key(statement) for span in spans for statement in _within(tree, span)}
    tree = rewritten(tree, mark)
    return tree, [node for node in ast.walk(tree) if key(node) in frozen]


def with_marks_joined(text: str) -> str:
    """A line's mark goes to its end, and neighbouring blocks become one."""
    text = re.sub(rf"\n *{_LINE}(?=\n)", f"  {_LINE}", text)
    return re.sub(rf" *{_END}\n *{_START}\n", "", text)


def guards(tree: ast.AST, says: Callable[[str], bool]) -> Iterator[tuple[Key, ast.AST]]:
    """Where the script itself spells the message, the condition that leads there.

    Without it, `if wrong: print("mismatch")` would shrink to the print.
    """

    def visit(statement: ast.stmt, guard: ast.AST | None) -> Iterator[tuple[Key, ast.AST]]:
        if isinstance(statement, ast.If | ast.While | ast.Assert):
            guard = statement.test
        for node in own_nodes(statement) if guard else ():
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and says(node.value):
                yield key(node), guard  # type: ignore[misc]
        is_nested = "__name__" not in ast.dump(guard) if guard else False
        for inner in statements(statement):
            yield from visit(inner, guard if is_nested else None)

    for statement in statements(tree):
        yield from visit(statement, None)


def _marked_lines(text: str) -> tuple[set[int], list[range]]:
    lines, spans, starts = set(), [], []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        mark = _MARK.search(token.string) if token.type == tokenize.COMMENT else None
        word, line = mark and mark[1].lower(), token.start[0]
        if word == "freeze":
            lines.add(line)
        elif word == "freeze-start":
            starts.append(line)
        elif word and not starts:
            raise UserError(f"line {line}: there is no `{_START}` before this `{_END}`")
        elif word:
            spans.append(range(starts.pop(), line + 1))
    if starts:
        raise UserError(f"line {starts[0]}: there is no `{_END}` after this `{_START}`")
    return lines, spans


def _within(node: ast.AST, span: range) -> Iterator[ast.stmt]:
    """The outermost statements that start there."""
    for statement in statements(node):
        yield from [statement] if statement.lineno in span else _within(statement, span)


def _head(statement: ast.stmt) -> set[int]:
    """Its lines, up to the first statement inside it."""
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    inner = next(statements(statement), None)
    return set(range(first, inner.lineno if inner else (statement.end_lineno or first) + 1))


def _is_freeze(node: ast.AST) -> bool:
    return getattr(node, "id", None) == _FREEZE or getattr(node, "attr", None) == _FREEZE


def _comment(text: str, beside: ast.AST) -> ast.stmt:
    """Trees have no comments, but a name is written out as it is."""
    comment = placed(ast.Expr(ast.Name(text, ast.Load())), beside)
    comment.col_offset = -len(text)
    return comment
