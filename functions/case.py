"""The function case, as tensorhunt holds it: source text, and the files that the text needs."""

import ast
import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from tensorhunt.functions.calling.loading import FILE
from tensorhunt.functions.nearby import Nearby
from tensorhunt.functions.steps import Step, steps_of
from tensorhunt.graphs.forms import AnyCase


@dataclass(frozen=True, eq=False)
class FunctionCase(AnyCase):
    """A Python file that defines a function `f` and its `inputs`, in PyTorch or in JAX."""

    form: ClassVar[str] = "function"
    unit: ClassVar[str] = "line"

    source: str
    framework: str  # "torch" or "jax"
    neighbours: Mapping[str, bytes] = field(default_factory=dict)  # by relative path
    name: str = FILE  # of the file that the user gave
    origin: str = "user"
    rules: tuple[str, ...] = ()
    inputs: Mapping[str, Any] = field(default_factory=dict)  # none: the file makes its own
    # The files on this machine that it may read. Its first check makes neighbours of those it does.
    nearby: Nearby = field(default_factory=dict)

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.source)

    @cached_property
    def operations(self) -> Sequence[Step]:
        return [Step("1", Path(self.name).name, (), 1)] if self.is_wrapper else steps_of(self.tree)

    @property
    def is_generated(self) -> bool:
        return self.origin != "user"

    @property
    def is_wrapper(self) -> bool:
        """Whether we wrote the source, to load the user's program, module or pickle."""
        return not self.name.lower().endswith(".py")

    @cached_property
    def options(self) -> Sequence[str]:
        """Those in a literal `COMPILE`. An optional pass comes after the option that lists it."""
        found = []
        for statement in self.tree.body:
            match statement:
                case ast.Assign([ast.Name("COMPILE")], value):
                    with suppress(ValueError, AttributeError, TypeError):
                        keywords = ast.literal_eval(value)
                        chosen = keywords.get("options") or keywords.get("compiler_options") or {}
                        for name, table in chosen.items():
                            is_table = isinstance(table, dict)
                            found += [f"{name}.{key}" for key in table] if is_table else [name]
        return found

    @property
    def outputs(self) -> Sequence[str]:
        read = {name for step in self.operations for name in step.operands}
        return [step.id for step in self.operations if step.id not in read]

    @cached_property
    def files(self) -> dict[str, bytes]:
        """All that has to lie in the working folder of the program."""
        return {**self.neighbours, FILE: self.source.encode()}

    @cached_property
    def digest(self) -> str:
        hashed = hashlib.sha256()
        for name, content in sorted(self.files.items()):
            hashed.update(f"{name}:{len(content)}:".encode())
            hashed.update(content)
        return hashed.hexdigest()

    @property
    def length(self) -> int:
        return len(self.neighbours.get("module.mlir", self.source.encode()).splitlines())

    def __str__(self) -> str:
        return self.source.rstrip()
