"""Reads the freeze marks of TileLang's AutoDD, which protect code from reduction."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator, Sequence
from typing import Any

from tensorhunt.graphs.errors import UserError
from tensorhunt.reducers.script.tree import (
    Key,
    Replacement,
    key,
    last_name,
    located_at,
    statements,
    transform,
)

_START, _END, _LINE = "# autodd: freeze-start", "# autodd: end-freeze", "# autodd: freeze"
_MARK = re.compile(r"#\s*autodd:\s*(freeze-start|end-freeze|freeze)\b", re.IGNORECASE)
_FREEZE = "__freeze__"


def find_frozen(tree: ast.Module, text: str) -> tuple[ast.Module, list[ast.AST]]:
    """Rewrite all marks as comments, which need no import; return the tree and its frozen nodes."""
    lines, spans = _marked_lines(text)
    frozen: set[Key] = set()

    def freeze(*block: ast.stmt) -> Sequence[ast.stmt]:
        frozen.update(map(key, block))
        return block

    def mark(node: Any) -> Replacement:
        match node:
            case ast.Call(func, [value]) if last_name(func) == _FREEZE:
                frozen.add(key(value))
                return value
            case ast.With([ast.withitem(manager)], body) if last_name(manager) == _FREEZE:
                return freeze(_comment(_START, body[0]), *body, _comment(_END, body[0]))
            case ast.ImportFrom(names=[ast.alias(name)]) if name == _FREEZE:
                return []
            case ast.stmt() if key(node) in spanned or (lines and _own_lines(node) & lines):
                if key(node) in spanned or any(statements(node)):
                    return freeze(_comment(_START, node), node, _comment(_END, node))
                return freeze(node, _comment(_LINE, node))
        return node  # type: ignore[no-any-return]

    spanned = {key(statement) for span in spans for statement in _within(tree, span)}
    tree = transform(tree, mark)
    return tree, [node for node in ast.walk(tree) if key(node) in frozen]


def join_marks(text: str) -> str:
    """Move each one-line mark to the end of its line, and merge adjacent frozen blocks."""
    text = re.sub(rf"\n *{_LINE}(?=\n)", f"  {_LINE}", text)
    return re.sub(rf" *{_END}\n *{_START}\n", "", text)


def _marked_lines(text: str) -> tuple[set[int], list[range]]:
    """Find the frozen lines and line ranges. A mark alone on a line covers the next code."""
    lines, spans, starts = set(), [], []
    tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    code = [token for token in tokens if token.type != tokenize.COMMENT and token.string.strip()]
    for token in tokens:
        mark = _MARK.search(token.string) if token.type == tokenize.COMMENT else None
        word, line = mark[1].lower() if mark else None, token.start[0]
        if word == "freeze":
            lines.add(next((max(t.start[0], line) for t in code if t.end[0] >= line), line))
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
    """Yield the outermost statements that start within the range of lines."""
    for statement in statements(node):
        yield from [statement] if statement.lineno in span else _within(statement, span)


def _own_lines(statement: ast.stmt) -> set[int]:
    """Return a statement's first line, and those outside its nested statements, such as `else:`."""
    inner = (_lines(below) for below in statements(statement))
    return _lines(statement).difference(*inner) | {statement.lineno}


def _lines(statement: ast.stmt) -> set[int]:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return set(range(first, (statement.end_lineno or first) + 1))


def _comment(text: str, beside: ast.AST) -> ast.stmt:
    """Fake a comment, which syntax trees lack, as a name that `ast.unparse` writes verbatim."""
    comment = located_at(ast.Expr(ast.Name(text, ast.Load())), beside)
    comment.col_offset = -len(text)  # no real node has this key
    return comment
