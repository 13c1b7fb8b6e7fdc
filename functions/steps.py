"""Read a function's operations off its source, for titles, signatures and finding known bugs."""

import ast
import copy
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

INPUT_FUNCTIONS = ("inputs", "more_inputs", "get_inputs", "get_init_inputs", "around_call")

# These calls compute nothing on tensors: Python's own, typed scalars, and JAX's descriptions.
_NO_OPERATION = re.compile(
    r"super|range|len|enumerate|zip|isinstance|print|size|dim|load|"
    r"(u?int|b?float|complex)\d+|\w+DimensionNumbers|make_mesh|NamedSharding|P|PartitionSpec"
)
_OPAQUE = re.compile(r"\b(custom_op|impl|impl_abstract|register_(kernel|fake)|(pure|io)_callback)$")
_OPERATORS = {
    **{"Mult": "mul", "MatMult": "matmul", "FloorDiv": "floor_divide", "USub": "neg"},
    **{"BitAnd": "and", "BitOr": "or", "BitXor": "xor", "LtE": "le", "GtE": "ge", "NotEq": "ne"},
}
_ALIKE = {
    "view": "getitem view reshape flatten unflatten squeeze unsqueeze narrow select t transpose "
    "permute movedim split chunk unbind",
    "write": "setitem copy_ zero_ fill_ add_ sub_ mul_ neg_",
    "constant": "full ones zeros full_like ones_like zeros_like new_full new_ones new_zeros "
    "array broadcasted_iota",
    "scatter into a view": "slice_scatter select_scatter diagonal_scatter",
    "scatter": "scatter_add scatter_sub scatter_min scatter_max at.set at.add at.subtract "
    "at.min at.max",
    "compare": "lt le gt ge",
    "slice": "slice slice_in_dim",
    "convert": "astype convert_element_type",
    "join": "cat stack concat concatenate",
}
_LABELS = {name: label for label, names in _ALIKE.items() for name in names.split()}


@dataclass(frozen=True)
class Step:
    """One operation in a function's source: a call, an operator, or a subscript."""

    id: str  # its place in the source
    op: str
    operands: tuple[str, ...]  # the steps whose results it reads
    line: int

    @property
    def label(self) -> str:
        """Operations that mostly stand in for each other in a bug share a label."""
        return _LABELS.get(self.op) or self.op.rstrip("_")

    @property
    def outputs(self) -> tuple[str]:
        return (self.id,)


def step_id(node: Any) -> str:
    return f"{node.lineno}:{node.col_offset}-{node.end_lineno}:{node.end_col_offset}"


def operation_name(node: ast.AST) -> str | None:
    """Name the operation that a node stands for, or return None if it is none."""
    match node:
        case ast.Call(ast.Attribute(ast.Attribute(attr=name), "default" | "Tensor" | "Scalar")):
            return name
        case ast.Call(ast.Attribute(ast.Subscript(ast.Attribute(attr="at")), name)):
            return f"at.{name}"
        case ast.Call(ast.Attribute(attr="view"), [ast.Attribute(ast.Name("torch"))]):
            return "view_as_dtype"
        case ast.Call(ast.Attribute(ast.Name("jnp" | "np"), "bool")):
            return None
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name)):
            return None if _NO_OPERATION.fullmatch(name) else name
        case ast.Call(ast.Call() as transform):  # such as vmap(g)(x)
            return operation_name(transform)
        case ast.Call(ast.Subscript()):
            return "call"
        case ast.UnaryOp(operand=ast.Constant()) | ast.Subscript(
            ast.Attribute(attr="shape" | "at")
        ):
            return None
        case ast.BinOp(op=operator) | ast.UnaryOp(op=operator) | ast.Compare(ops=[operator, *_]):
            return _operator_name(operator)
        case ast.AugAssign(op=operator):
            return f"{_operator_name(operator)}_"
        case ast.Subscript(ctx=context):
            return "getitem" if isinstance(context, ast.Load) else "setitem"
    return None


def is_kernel(node: ast.AST) -> bool:
    """Tell whether a node defines a Triton kernel, whose body is not Python that runs."""
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else ()
    return any(re.match(r"triton\.jit\b", ast.unparse(decorator)) for decorator in decorators)


def _opaque_functions(tree: ast.Module) -> Iterator[str]:
    """Name the functions behind custom operators and callbacks, which a compiler only calls."""
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name, decorator_list=decorators):
                called = (getattr(decorator, "func", decorator) for decorator in decorators)
                yield from (name for call in called if _OPAQUE.search(ast.unparse(call)))
            case ast.Call(call, arguments) if _OPAQUE.search(
                ast.unparse(getattr(call, "func", call))
            ):
                yield from (argument.id for argument in arguments if isinstance(argument, ast.Name))


def computing_code(tree: ast.Module) -> Iterator[ast.stmt]:
    """Yield the definitions that the compiler may trace, and the statement that makes `f`."""
    passed_over = {*INPUT_FUNCTIONS, *_opaque_functions(tree)}
    for statement in tree.body:
        match statement:
            case ast.FunctionDef(name) if name not in passed_over and not is_kernel(statement):
                yield statement
            case ast.ClassDef(body=body):
                methods = (member for member in body if isinstance(member, ast.FunctionDef))
                yield from (method for method in methods if method.name != "__init__")
            case ast.Assign([ast.Name("f")]):
                yield statement


def steps_of(tree: ast.Module) -> list[Step]:
    """List the operations in the order of the source, each after those that it reads."""
    steps: list[Step] = []
    made_by: dict[str, list[str]] = {}  # for each variable
    passed_over = {n.func for n in ast.walk(tree) if isinstance(n, ast.Call)}  # as in vmap(g)(x)
    passed_over.update(_members_of_states(tree))

    def visit(node: ast.AST) -> list[str]:
        if isinstance(node, ast.Name):
            return made_by.get(node.id, [])
        if isinstance(node, ast.FunctionDef):
            return [name for statement in node.body for name in visit(statement)]
        if isinstance(node, ast.Assign):
            sources = visit(node.value)
            for target in node.targets:
                stored = visit(target) if isinstance(target, ast.Subscript) else []
                names = (n.id for n in ast.walk(target) if isinstance(n, ast.Name))
                made_by.update({} if stored else dict.fromkeys(names, sources))
            return sources
        sources = [name for child in ast.iter_child_nodes(node) for name in visit(child)]
        if node in passed_over or not (op := operation_name(node)):
            return sources
        steps.append(Step(step_id(node), op, tuple(dict.fromkeys(sources)), vars(node)["lineno"]))
        return [steps[-1].id]

    for definition in computing_code(tree):
        visit(definition)
    return steps


def _members_of_states(tree: ast.Module) -> Iterator[ast.expr]:
    """Yield subscripts such as in `lambda state: state[0] < 5`, which only take a tuple apart."""
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.Lambda)):
        parameters = [parameter.arg for parameter in function.args.args]
        for node in ast.walk(function):
            match node:
                case ast.Subscript(ast.Name(name), ast.Constant(int())) if name in parameters:
                    yield node


def without_steps(tree: ast.Module, gone: Collection[str]) -> str:
    """Write the source with these operations bypassed: each gives way to its first operand."""

    class Bypass(ast.NodeTransformer):
        """Replaces the chosen operations, innermost first."""

        def visit(self, node: Any) -> Any:
            node = self.generic_visit(node)
            if isinstance(node, ast.AugAssign) and step_id(node) in gone:
                return ast.Pass()
            if not operation_name(node) or step_id(node) not in gone:
                return node
            if isinstance(getattr(node, "ctx", None), ast.Store):
                return ast.Name("_", ast.Store())
            return _first_operand(node, modules)

    imports = (node for node in ast.walk(tree) if isinstance(node, ast.alias))
    modules = {(alias.asname or alias.name).partition(".")[0] for alias in imports}
    return ast.unparse(Bypass().visit(copy.deepcopy(tree))) + "\n"


def _first_operand(node: ast.expr, modules: Collection[str]) -> ast.AST:
    parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    if isinstance(node, ast.Call):
        owner = getattr(node.func, "value", None)
        is_method = owner and ast.unparse(owner).partition(".")[0] not in (*modules, "self")
        parts = [owner] if owner and is_method else node.args
    return next((part for part in parts if not isinstance(part, ast.Constant)), node)


def _operator_name(operator: ast.AST) -> str:
    name = type(operator).__name__
    return _OPERATORS.get(name, name.lower())
