"""The parts of a generated function file, and its text."""

from __future__ import annotations

import ast
import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

from ...functions.aims import Part, Settings
from ...runner.messages import Message

_IMPORTS = {
    "collections": "import collections",
    "contextlib": "import contextlib",
    "math": "import math",
    "types": "import types",
    "torch": "import torch",
    "F": "import torch.nn.functional as F",
    "nn": "from torch import nn",
    "jax": "import jax",
    "jnp": "import jax.numpy as jnp",
    "np": "import numpy as np",
    "lax": "from jax import lax",
    "pl": "from jax.experimental import pallas as pl",
}


@dataclass(frozen=True)
class Generated(Message):
    """A finished function file."""

    source: str
    theme: str
    part: Part


@dataclass
class Outline:
    """A function file in parts, each of which is Python text."""

    framework: str
    definitions: list[str] = field(default_factory=list)  # what stands above `f`, such as modules
    inputs: dict[str, str] = field(default_factory=dict)  # the code of each argument, by name
    statements: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)
    later_calls: list[dict[str, str]] = field(default_factory=list)  # each is like `inputs`
    # For each later call, what `around_call` runs before it. That may return the call's context.
    changes: list[str] = field(default_factory=list)
    compile: dict[str, Any] = field(default_factory=dict)
    grad: int = 0  # the order of the gradients that are compared

    @staticmethod
    def read(framework: str, source: str) -> Outline:
        """Take a generated file apart again. Its later calls and its results are left out."""
        outline = Outline(framework)
        for node in ast.parse(source).body:
            text = ast.unparse(node)
            if isinstance(node, ast.FunctionDef):
                parts = [ast.unparse(statement) for statement in node.body[:-1]]
                if node.name == "f":
                    outline.statements = parts
                elif node.name == "inputs":
                    outline.inputs = dict(part.split(" = ", 1) for part in parts)
                elif node.name not in ("more_inputs", "around_call"):
                    outline.definitions.append(text)
            elif text.startswith("COMPILE = "):
                outline.compile = ast.literal_eval(text.partition(" = ")[2])
            elif text.startswith("GRAD = "):
                outline.grad = ast.literal_eval(text.partition(" = ")[2])
            elif text not in _IMPORTS.values():
                outline.definitions.append(text)
        return outline

    def add_settings(self, settings: Settings) -> None:
        self.compile = _merged(self.compile, settings)

    def drop_unread_inputs(self) -> None:
        text = "\n".join([*self.statements, *self.inputs.values()])
        self.inputs = {n: code for n, code in self.inputs.items() if re.search(rf"\b{n}\b", text)}

    def __str__(self) -> str:
        settings = [f"COMPILE = {self.compile!r}"] if self.compile else []
        settings += [f"GRAD = {self.grad}"] if self.grad else []
        body = [*self.statements, f"return {', '.join(self.returned)}"]
        own_imports = [line for line in self.definitions if re.fullmatch(r"import \w+", line)]
        parts = [
            "\n".join([*settings, *(d for d in self.definitions if d not in own_imports)]),
            block(f"def f({', '.join(self.inputs)})", body),
            block("def inputs()", [*_bindings(self.inputs), f"return {tuple_of(self.inputs)}"]),
        ]
        if self.later_calls:
            calls = [_renamed(call, f"_{n}") for n, call in enumerate(self.later_calls, 2)]
            body = [line for call in calls for line in _bindings(call)]
            body.append(f"return [{', '.join(map(tuple_of, calls))}]")
            parts.append(block("def more_inputs()", body))
        if any(self.changes):
            numbered = enumerate(self.changes, 1)
            body = [block(f"if number == {n}", [change]) for n, change in numbered if change]
            body = [*global_declaration(self.changes), *body, "return contextlib.nullcontext()"]
            parts.append(block("def around_call(number)", body))
        code = "\n\n\n".join(filter(None, parts))
        used = {self.framework, *re.findall(r"(?<![\w.])(\w+)\.", code)}
        known = {**{line.split()[1]: line for line in sorted(own_imports)}, **_IMPORTS}
        imports = "\n".join(line for name, line in known.items() if name in used)
        return f"{imports}\n\n{code}\n"


def block(header: str, statements: list[str]) -> str:
    return f"{header}:\n" + textwrap.indent("\n".join(statements), "    ")


def global_declaration(statements: list[str]) -> list[str]:
    """Write the line, if one is needed, that lets these statements rebind the file's variables."""
    names = re.findall(r"(?m)^(\w+) \S?= ", "\n".join(statements))
    return [f"global {', '.join(dict.fromkeys(names))}"] if names else []


def tuple_of(items: Any) -> str:
    texts = [str(item) for item in items]
    return f"({', '.join(texts)}{',' if len(texts) == 1 else ''})"


def list_of(items: Any) -> str:
    return f"[{', '.join(map(str, items))}]"


def _merged(old: Settings, new: Settings) -> dict[str, Any]:
    """Join two dictionaries, and likewise those inside them. Neither is changed."""
    inner = {k: _merged(old[k], v) for k, v in new.items() if k in old and isinstance(v, dict)}
    return {**old, **new, **inner}


def _bindings(inputs: dict[str, str]) -> list[str]:
    return [f"{name} = {code}" for name, code in inputs.items()]


def _renamed(inputs: dict[str, str], suffix: str) -> dict[str, str]:
    names = re.compile(rf"\b({'|'.join(inputs)})\b")
    return {name + suffix: names.sub(rf"\1{suffix}", code) for name, code in inputs.items()}
