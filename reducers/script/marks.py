"""AutoDD's freeze marks, and the code that they cover."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator, Sequence
from typing import Any

from graphs.errors import UserError
from reducers.script.tree import Key, Replacement, key, placed, rewritten, statements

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
            case ast.stmt() if lines and _own_lines(node) & lines:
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


def _marked_lines(text: str) -> tuple[set[int], list[range]]:
    """A line's mark that stands alone is for the code that follows it."""
    lines, spans, starts = set(), [], []
    tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    code = [token for token in tokens if token.type != tokenize.COMMENT and token.string.strip()]
    for token in tokens:
        mark = _MARK.search(token.string) if token.type == tokenize.COMMENT else None
        word, line = mark and mark[1].lower(), token.start[0]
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
    """The outermost statements that start there."""
    for statement in statements(node):
        yield from [statement] if statement.lineno in span else _within(statement, span)


def _own_lines(statement: ast.stmt) -> set[int]:
    """Its first, and those that no statement inside it has, such as that of an `else`."""
    inner = (_lines(below) for below in statements(statement))
    return _lines(statement).difference(*inner) | {statement.lineno}


def _lines(statement: ast.stmt) -> set[int]:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return set(range(first, (statement.end_lineno or first) + 1))


def _is_freeze(node: ast.AST) -> bool:
    return getattr(node, "id", None) == _FREEZE or getattr(node, "attr", None) == _FREEZE


def _comment(text: str, beside: ast.AST) -> ast.stmt:
    """Trees have no comments, but a name is written out as it is."""
    comment = placed(ast.Expr(ast.Name(text, ast.Load())), beside)
    comment.col_offset = -len(text)
    return comment
