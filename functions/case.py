"""The function case, as tensorhunt holds it: source text, and the files that the text needs."""

import ast
import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from tensorhunt.functions.calling.loading import FILE
from tensorhunt.functions.constructs import with_constructs
from tensorhunt.functions.nearby import Nearby, imported_modules, imported_packages
from tensorhunt.functions.steps import Step, steps_of
from tensorhunt.graphs.forms import AnyCase, is_users

_NAMING = ("id", "attr", "name")  # the fields of a syntax tree that hold identifiers
_LAYER = re.compile(r"\bnn\.(?!functional)\w+$")
_READS_LAYOUT = re.compile(r"as_strided|\b(stride|storage_offset|is_contiguous|data_ptr|set_)$")
_DERIVATIVES = re.compile(r"grad|jvp|vjp|jacfwd|jacrev|hessian|backward", re.IGNORECASE)
_DRAWING = re.compile(
    r"rand(n|int|perm|om)?(_like)?|\w*dropout(\dd)?|(log_)?normal|uniform|bernoulli|multinomial|"
    r"exponential|geometric|gumbel_softmax"
)
_DEFAULT_DTYPE = re.compile("x64|set_default_dtype", re.IGNORECASE)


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
    cut_from: str = ""

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.source)

    @cached_property
    def operations(self) -> Sequence[Step]:
        if self.is_wrapper:
            return [Step("1", Path(self.name).name, (), 1)]
        steps = steps_of(self.tree)
        is_for_dynamo = self.is_generated and self.framework == "torch"
        return with_constructs(self.tree, steps) if is_for_dynamo else steps

    @property
    def is_generated(self) -> bool:
        """Whether tensorhunt has written it. A window still counts as the user's in a bundle."""
        return bool(self.cut_from) or not is_users(self.origin)

    @property
    def is_wrapper(self) -> bool:
        """Whether we wrote the source, to load the user's program, module or pickle."""
        return not self.name.lower().endswith(".py")

    @property
    def is_kernelbench(self) -> bool:
        """Whether it defines a `Model` and `get_inputs` in place of `f` and `inputs`."""
        return "get_inputs" in self._globals and "f" not in self._globals

    @property
    def defines_a_case(self) -> bool:
        """Whether it has the names that a function file needs, or imports all of some module's."""
        needed = [{"f", "inputs"}, {"Model", "get_inputs"}, {"*"}]
        return any(names <= self._globals for names in needed)

    @property
    def has_later_calls(self) -> bool:
        return "more_inputs" in self._globals

    @property
    def has_gradients(self) -> bool:
        """Whether `GRAD` asks for the backward pass."""
        return bool(self._literal("GRAD"))

    @property
    def has_compile_options(self) -> bool:
        return "COMPILE" in self._globals

    @property
    def has_dynamic_shapes(self) -> bool:
        return self._compile_keywords.get("dynamic") is True

    @property
    def is_sharded(self) -> bool:
        return "with_sharding_constraint" in self._words

    @property
    def uses_layers(self) -> bool:
        """Whether it takes anything from `torch.nn` or `jax.nn` other than `functional`."""
        paths = (ast.unparse(n) for n in ast.walk(self.tree) if isinstance(n, ast.Attribute))
        return any(_LAYER.search(path) for path in paths)

    @property
    def reads_layout(self) -> bool:
        """Whether its results may depend on strides or addresses."""
        calls = (node for node in ast.walk(self.tree) if isinstance(node, ast.Call))
        return any(_READS_LAYOUT.search(ast.unparse(call.func)) for call in calls)

    @property
    def takes_derivatives(self) -> bool:
        return any(map(_DERIVATIVES.search, self._words - {"no_grad"}))

    @property
    def calls_random_operators(self) -> bool:
        """Whether one of its own operations, and not only `inputs`, draws random numbers."""
        return any(_DRAWING.fullmatch(step.label) for step in self.operations)

    @property
    def may_keep_state(self) -> bool:
        """Whether the file has a class or a variable, through which a call may affect the next."""
        kept = (s for s in self.tree.body if isinstance(s, ast.ClassDef | ast.Assign))
        return any(not ast.unparse(s).startswith(("COMPILE =", "GRAD =")) for s in kept)

    @property
    def may_compile_parts(self) -> bool:
        """Whether it, or a module or a pickle that it loads, may call `torch.compile` itself."""
        return self._any_code_names("compile")

    @property
    def may_define_operators(self) -> bool:
        return self._any_code_names("library")

    @property
    def may_launch_kernels(self) -> bool:
        """Whether it, or a module or a pickle that it loads, names Triton."""
        return self._any_code_names("triton")

    @cached_property
    def imports_triton(self) -> bool:
        """Whether it imports Triton, or a module of the user's that cannot be loaded without."""
        return "triton" in imported_packages(self.tree) or any(
            "triton" in imported_packages(statement)
            for tree in imported_modules(self.tree, self._module)
            for statement in tree.body
            if isinstance(statement, ast.Import | ast.ImportFrom)
        )

    @property
    def may_change_default_dtype(self) -> bool:
        """Whether it names a setting for that, which may be in a string."""
        return bool(_DEFAULT_DTYPE.search(self.source))

    @cached_property
    def options(self) -> Sequence[str]:
        """List the compiler options that the file sets in `COMPILE`.

        An optional pass comes after the option that lists it.
        """
        keywords, found = self._compile_keywords, []
        chosen = keywords.get("options") or keywords.get("compiler_options")
        for name, table in chosen.items() if isinstance(chosen, dict) else ():
            found += [f"{name}.{key}" for key in table] if isinstance(table, dict) else [name]
        return found

    @cached_property
    def process_settings(self) -> dict[str, str]:
        """Find the variables that the file sets and that are read only as a process starts."""
        found = {}
        for statement in self.tree.body:
            match statement:
                case ast.Assign(
                    [ast.Subscript(owner, ast.Constant(str(name)))], ast.Constant(str(value))
                ) | ast.Expr(
                    ast.Call(
                        ast.Attribute(owner, "setdefault"),
                        [ast.Constant(str(name)), ast.Constant(str(value))],
                    )
                ) if ast.unparse(owner).endswith("environ"):
                    found[name] = value
                case ast.Expr(call):  # the reducer may have wrapped it in another
                    for node in ast.walk(call):
                        match node:
                            case ast.Call(
                                args=[ast.Constant("jax_num_cpu_devices"), ast.Constant(n)]
                            ):
                                found["JAX_NUM_CPU_DEVICES"] = str(n)
        found.pop("TRITON_INTERPRET", None)  # torch.compile cannot trace kernels under it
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

    @cached_property
    def _globals(self) -> set[str]:
        """The names that the file defines or imports."""
        names = set()
        for statement in self.tree.body:
            is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
            for node in [statement] if is_definition else ast.walk(statement):
                match node:
                    case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                        names.add(name)
                    case ast.alias(name, other_name):
                        names.add(other_name or name)
        return names

    @cached_property
    def _words(self) -> set[str]:
        """The names and attributes in its code. Comments and strings have none."""
        fields = (getattr(node, key, None) for node in ast.walk(self.tree) for key in _NAMING)
        return {word for word in fields if isinstance(word, str)}

    @property
    def _compile_keywords(self) -> Mapping[str, Any]:
        keywords = self._literal("COMPILE")
        return keywords if isinstance(keywords, dict) else {}

    def _literal(self, name: str) -> Any:
        """Return the literal that the file last assigns to a global, or else None."""
        for statement in reversed(self.tree.body):
            match statement:
                case ast.Assign([ast.Name(assigned)], value) if assigned == name:
                    with suppress(ValueError, TypeError):
                        return ast.literal_eval(value)
        return None

    def _module(self, path: str) -> bytes | None:
        return self.nearby[path].read_bytes() if path in self.nearby else self.neighbours.get(path)

    def _any_code_names(self, word: str) -> bool:
        code = (text for name, text in self.files.items() if name.endswith((".py", ".pkl")))
        return any(re.search(rf"\b{word}\b".encode(), text) for text in code)
