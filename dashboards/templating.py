"""The templates that bundles are made from."""

import re
from functools import cache
from typing import Any

import jinja2


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that no content can break out of."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def plain_markdown(text: object) -> str:
    """One line that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|~&!#$@])", r"\\\1", " ".join(str(text).split()))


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
    return environment


def render(name: str, **values: Any) -> str:
    return _environment().get_template(f"{name}.jinja").render(values)
