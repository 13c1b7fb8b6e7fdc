"""A function file under reduction, and the order in which one is simpler than another."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count
from typing import Any, cast

from tensorhunt.functions.calling.loading import FILE
from tensorhunt.functions.case import FunctionCase
from tensorhunt.functions.editing import case_of, is_main_part, literals_in, source_of
from tensorhunt.functions.literals import PATTERNS
from tensorhunt.functions.steps import INPUT_FUNCTIONS, operation_name
from tensorhunt.reducers.function.conventions import Conventions, are_kept, conventions
from tensorhunt.reducers.script.guards import count_unseeded
from tensorhunt.reducers.script.source import Script, formatted
from tensorhunt.reducers.script.tree import Change, Key, last_name, transform, with_fields

_FILE_WEIGHT = 40  # a tensor that needs a file is worse than code of so many nodes
_GENERATED_NAME = re.compile(r"([A-Za-z]\w*?)_?\d+")


@dataclass(frozen=True, eq=False)
class Draft(Script):
    """The syntax tree of a function case, in which known tensors stand as constants."""

    like: FunctionCase = field(kw_only=True)  # the case that it was first made from
    is_flat: bool = False  # whether we wrote it, so that its names mean nothing
    is_laid_out: bool = True  # whether its case is formatted, which is slow

    @staticmethod
    def of(case: FunctionCase) -> "Draft":
        """Make a draft without the part that runs only as a script."""
        body = [statement for statement in case.tree.body if not is_main_part(statement)]
        return Draft(numbered(ast.Module(body, [])), like=case)

    def edited(self, changes: Mapping[Key, Change]) -> "Draft | None":
        """Apply the changes, unless they take its seed from a generator or break a convention."""
        other = cast("Draft | None", super().edited(changes))
        if not other or count_unseeded(other.nodes) > count_unseeded(self.nodes):
            return None
        return other if are_kept(self._conventions, other._conventions) else None

    @cached_property
    def _conventions(self) -> Conventions:
        return conventions(self.nodes)

    def with_tree(self, tree: ast.Module) -> "Draft":
        return replace(self, tree=tree)

    def with_code_of(self, variant: FunctionCase) -> "Draft":
        """Take the code of a variant. The inputs stay, since only here are their tensors known."""
        inputs = {name: self.definition(name) for name in INPUT_FUNCTIONS}
        body = [inputs.get(getattr(s, "name", "")) or s for s in variant.tree.body]
        return replace(self, tree=numbered(ast.Module(body, [])), like=variant)

    @cached_property
    def text(self) -> str:
        return source_of(self.tree)

    @cached_property
    def unformatted(self) -> FunctionCase:
        """The case before its layout, which costs more than all else that makes a candidate."""
        if self.is_flat:
            return replace(case_of(_with_short_names(self.tree), self.like), name=FILE)
        return replace(case_of(self.tree, self.like, self.text), name=FILE)

    @cached_property
    def case(self) -> FunctionCase:
        case = self.unformatted
        return replace(case, source=formatted(case.source)) if self.is_laid_out else case

    def adopt(self, case: FunctionCase) -> None:
        """Take a case that has been laid out elsewhere for this draft's own."""
        vars(self)["case"] = case

    @cached_property
    def literals(self) -> list[Any]:
        return literals_in(self.nodes)

    def definition(self, name: str) -> ast.FunctionDef | None:
        functions = (s for s in reversed(self.tree.body) if isinstance(s, ast.FunctionDef))
        return next((function for function in functions if function.name == name), None)

    @cached_property
    def computing_nodes(self) -> list[ast.AST]:
        """The nodes outside the functions that make the inputs."""
        kept = (s for s in self.tree.body if getattr(s, "name", "") not in INPUT_FUNCTIONS)
        return [node for statement in kept for node in ast.walk(statement)]

    @cached_property
    def size(self) -> Any:
        """Order by operations, then by the amount of code, and then by how plain the inputs are."""
        definitions = ast.FunctionDef | ast.ClassDef | ast.Lambda
        nodes, tensors = self.computing_nodes, [node.value for node in self.literals]
        operations = sum(bool(operation_name(n)) + 2 * isinstance(n, definitions) for n in nodes)
        weight, integers, length = super().size
        weight -= 12 * sum(len(line) // 100 for line in self.text.splitlines() if _is_inputs(line))
        inputs = self.definition("inputs")
        if inputs and not isinstance(getattr(inputs.body[-1], "value", None), ast.Tuple | ast.List):
            weight += _FILE_WEIGHT  # the edits of arguments need them written out
        files = sum(bool(tensor.file) for tensor in tensors)
        files += sum(isinstance(n, ast.Call) and last_name(n.func) == "load" for n in self.nodes)
        return (
            operations,
            weight + _FILE_WEIGHT * files,
            sum(tensor.size + sum(tensor.shape) + len(tensor.shape) for tensor in tensors),
            sum(tensor.requires_grad + (not tensor.has_default_dtype) for tensor in tensors),
            sum(PATTERNS.index(tensor.pattern) for tensor in tensors),
            integers,
            length,
        )


def numbered(tree: ast.Module) -> ast.Module:
    """Give each node a location of its own, by which edits find it."""
    numbers = count(1)
    return transform(tree, lambda node: placed(node, (next(numbers), 0)))


def placed(node: Any, place: tuple[int, int]) -> Any:
    if "lineno" not in node._attributes:
        return node
    line, column = place
    return with_fields(node, lineno=line, end_lineno=line, col_offset=column, end_col_offset=column)


def new_node(node: ast.AST, beside: Any, number: int = 0) -> Any:
    """Locate a new node and its parts, so that no other node has their keys."""
    columns = count(1000 * (abs(beside.col_offset) % 10**6 + number + 1))
    holder = transform(ast.Expr(node), lambda n: placed(n, (beside.lineno, next(columns))))  # type: ignore[arg-type]
    return holder.value


def plain_names() -> Iterator[str]:
    return chain("xyzuvw", (f"x{number}" for number in count(2)))


def _is_inputs(line: str) -> bool:
    """Whether a line returns tensors. Their digits must not count as code that is too long."""
    return bool(re.match(r"\s*return [(\[]*(torch|jnp)\.", line))


def _with_short_names(tree: ast.Module) -> ast.Module:
    """Drop the numbers from generated names, and call nameless values x, y and z."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.arg | ast.Name)]
    bound = [
        getattr(node, "arg", None) or vars(node)["id"]
        for node in nodes
        if not isinstance(getattr(node, "ctx", None), ast.Load)
    ]
    names: dict[str, str] = {}
    taken = {getattr(node, "id", "") for node in nodes} - set(bound)
    for name in dict.fromkeys(bound):
        if match := _GENERATED_NAME.fullmatch(name):
            word = match[1]
            numbered_words = (f"{word}{number}" for number in count(2))
            choices = chain([word], numbered_words) if len(word) > 1 else plain_names()
            names[name] = next(c for c in choices if c not in taken)
        taken.add(names.get(name, name))

    def rename(node: Any) -> Any:
        field = {ast.arg: "arg", ast.Name: "id"}.get(type(node))
        old = field and getattr(node, field)
        return with_fields(node, **{field: names[old]}) if field and old in names else node

    return transform(tree, rename)
