"""Render the Jinja templates, with filters that keep users' text from becoming markup."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from tensorhunt.graphs.wording import visible

_HIGHLIGHTED_LENGTH = 30_000
_INSTALLED = r"(?:site-packages|dist-packages|lib(?:64)?/python3\.\d+)"
_PART = r"[\w.+@%=~-]+"
# An absolute path starts after a compiler's flag such as -I, in a list, in an address, or alone.
_START = (
    r"(?:file://|(?P<flag>(?<!\S)-[A-Za-z]+|(?<=\w):(?!//)|(?<![\w.:/)\]>]))(?:~|(?:\.\./)*\.\.)?)/"
)
# A path whose last part would be left, and names a user or a scratch folder.
_PERSONAL = (
    rf"(?<![\w.])/(?:home|Users|tmp)/{_PART}(?<!\.\w)(?<!\.\w\w)(?<!\.\w{{3}})/?(?![\w./+@%=~-])"
    rf"|(?<![\w.])(?:~|/{_PART})(?:/{_PART})+/(?![\w.+@%=~-])"
)


def fenced(text: str, language: str = "") -> str:
    """Make a Markdown code block that no content can break out of."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def plain_markdown(text: object) -> str:
    """Escape text as one line that Markdown shows as it is."""
    line = visible(" ".join(str(text).split()))
    # MLflow's renderer does not take a backslash before all of these.
    return re.sub(r"[\\`*_\[\]<>|~&!#$@]", lambda sign: _escaped(sign[0]), line)


def github_markdown(text: object) -> str:
    """Escape one line as little as GitHub needs, since people read a draft's source too."""
    line = visible(" ".join(str(text).split()))
    risky = r"[\\`*<|~$]|^[>#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])"
    return re.sub(r"(?<!\w)([@#]\w+)", r"`\1`", re.sub(risky, r"\\\g<0>", without_paths(line)))


def code_span(text: str) -> str:
    """Make one line of Markdown code that no content can break out of."""
    line = visible(" ".join(text.split()))
    fence = "`" * max([1, *(len(run) + 1 for run in re.findall("`+", line))])
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def without_installation(text: str) -> str:
    """Cut out where packages are installed, and the user's home. Names like `/a/b` in IR stay."""
    text = re.sub(rf'(?<=File ")[^"\n]*/{_INSTALLED}/|/[^\s\"\':]{{0,300}}/{_INSTALLED}/', "", text)
    return re.sub(rf"(?<![\w.]){re.escape(str(Path.home()))}/", "~/", text)


def without_paths(text: str) -> str:
    """Cut the folders of this machine out of a log, and keep those inside packages."""
    text = without_installation(text)
    text = re.sub(r"""(["'`])~?/[^"'`\n]*/(?=[^"'`/\n]+\1)""", r"\1", text)  # it may hold spaces
    text = re.sub(_PERSONAL, "<folder>", text)
    return re.sub(rf"{_START}(?:{_PART}/)+(?=[\w.+-])", r"\g<flag>", text)


def _escaped(sign: str) -> str:
    return f"&#{ord(sign)};" if sign in "<>~&$@" else f"\\{sign}"


def highlighted(text: str, file_name: str) -> Markup:
    """Return the text as escaped HTML, coloured by the language of the file name."""
    from pygments import formatters, highlight, lexers, util

    if len(text) <= _HIGHLIGHTED_LENGTH:
        with suppress(util.ClassNotFound):
            lexer = lexers.get_lexer_for_filename(file_name, stripnl=False)
            return Markup(highlight(text, lexer, formatters.HtmlFormatter(nowrap=True)))
    return escape(text)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(["html.jinja"], default_for_string=False),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"fenced": fenced, "plain": plain_markdown, "repr": repr}
    environment.filters |= {"highlighted": highlighted, "without_paths": without_paths}
    environment.filters["text"] = github_markdown
    return environment


def render(template: str | Path, /, **values: Any) -> str:
    """Render one of `templates/` by name, or a compiler's own template by path."""
    if isinstance(template, Path):
        return _environment().from_string(template.read_text("utf-8")).render(values)
    return _environment().get_template(f"{template}.jinja").render(values)
