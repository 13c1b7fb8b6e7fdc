"""The templates that bundles and pages are made from."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape

_HIGHLIGHTED_LENGTH = 30_000


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that no content can break out of."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def plain_markdown(text: object) -> str:
    """One line that Markdown shows as it is."""
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in " ".join(str(text).split()))
    # MLflow's renderer does not take a backslash before all of these.
    return re.sub(r"[\\`*_\[\]<>|~&!#$@]", lambda sign: _escaped(sign[0]), line)


def _escaped(sign: str) -> str:
    return f"&#{ord(sign)};" if sign in "<>~&$@" else f"\\{sign}"


def highlighted(text: str, file_name: str) -> Markup:
    """HTML, in which Pygments has escaped the text."""
    from pygments import formatters, highlight, lexers, util

    if len(text) <= _HIGHLIGHTED_LENGTH:
        with suppress(util.ClassNotFound):
            lexer = lexers.get_lexer_for_filename(file_name, stripnl=False)
            return Markup(highlight(text, lexer, formatters.HtmlFormatter(nowrap=True)))
    return escape(text)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dashboards"),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"fenced": fenced, "plain": plain_markdown, "repr": repr}
    environment.filters["highlighted"] = highlighted
    return environment


def render(*names: str, **values: Any) -> str:
    """The first of these templates that there is."""
    return _environment().select_template([f"{name}.jinja" for name in names]).render(values)
