"""Calls StableHLO text from JAX. Reproducers hold a copy of this file, so it stands alone."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import mlir
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import func, stablehlo

NAMES = {"i1": "bool", "complex<f32>": "complex64", "complex<f64>": "complex128"}
PREFIXES = {"bf": "bfloat", "f": "float", "i": "int", "ui": "uint"}
REFUSED = {"dynamic shapes": r"tensor<[\dx]*[?*]", "tokens": r"!\w+\.token"}
REFUSED["elided constants"] = "<__elided__>"


def parse(text: str, context: Any = None) -> tuple[Any, Any]:
    for what, pattern in REFUSED.items():
        if found := re.search(pattern, code := re.sub(r'"[^"\n]*"|//.*', "", text)):
            number = code.count("\n", 0, found.start()) + 1
            raise ValueError(f"line {number}: {what} are not supported")
    try:
        module = ir.Module.parse(text, context or mlir.make_ir_context())
    except ir.MLIRError as error:
        place = re.match(r'loc\("-":(\d+)', str((first := error.error_diagnostics[0]).location))
        if not place and (bare := re.sub(r"(?<!=) loc\(#\w+\)", "", text)) != text:
            parse(bare)  # Without debug locations, the error points into the text.
        raise ValueError((f"line {place[1]}: " if place else "") + first.message) from None
    functions = [op for op in module.body if isinstance(op, func.FuncOp) and not op.is_external]
    public = [op for op in functions if str(op.sym_visibility) in ("None", '"public"')]
    if len(entries := [op for op in functions if op.name.value == "main"] or public) != 1:
        raise ValueError("the module needs a function @main, or exactly one public function")
    return module, entries[0]


def array_type(tensor: Any) -> Any:
    name = str(tensor.element_type) if isinstance(tensor, ir.RankedTensorType) else ""
    name = NAMES.get(name) or re.sub(r"^(bf|f|i|ui)(?=\d)", lambda m: PREFIXES[m[0]], name)
    if (name := name.replace("E", "_e").lower()) not in np.sctypeDict:
        raise ValueError(f"JAX has no arrays of type {tensor}")
    return jax.core.ShapedArray(tuple(tensor.shape), np.dtype(name))


def argument_types(path: str | Path) -> list[jax.ShapeDtypeStruct]:
    _module, entry = parse(Path(path).read_text("utf-8"))  # the entry is freed with its module
    return [jax.ShapeDtypeStruct(x.shape, x.dtype) for x in map(array_type, entry.type.inputs)]


def load(path: str | Path) -> Any:
    """Returns the entry function, which JAX can trace. It returns a tuple of arrays."""
    _result_types(*argument_types(path), text=(text := Path(path).read_text("utf-8")))
    return lambda *arguments: tuple(module_p.bind(*arguments, text=text))


def _result_types(*arguments: Any, text: str) -> list[Any]:
    signature = (_kept_alive := parse(text))[1].type
    given = [jax.core.ShapedArray(array.shape, array.dtype) for array in arguments]
    if given != [array_type(tensor) for tensor in signature.inputs]:
        raise ValueError(f"the module has type {signature}, but was called with {given}")
    return [array_type(tensor) for result in signature.results for tensor in _leaves(result)]


def _leaves(item: Any) -> list[Any]:  # of an MLIR type or value, which may be a tuple
    if not isinstance(kind := getattr(item, "type", item), ir.TupleType):
        return [item]
    part = kind.get_type if kind is item else lambda i: stablehlo.get_tuple_element(item, i)
    return [leaf for i in range(kind.num_types) for leaf in _leaves(part(i))]


def _lower(rule: Any, *arguments: Any, text: str) -> Any:
    if "lapack_" in text:  # JAX loads LAPACK only when it lowers a call of its own.
        jax.jit(jax.numpy.linalg.cholesky).lower(np.eye(2, dtype=np.float32))
    module, entry = parse(text, (outer := rule.module_context).context)
    ir.SymbolTable.set_symbol_name(entry, "main")
    name = mlir.merge_mlir_modules(outer.module, "entry", module, dst_symtab=outer.symbol_table)
    call = func.CallOp(entry.type.results, name, list(arguments))
    return [leaf for result in call.results for leaf in _leaves(result)]


module_p = Primitive("stablehlo_module")
module_p.multiple_results = True
module_p.def_abstract_eval(_result_types)
module_p.def_impl(jax.disable_jit(False)(jax.jit(module_p.bind, static_argnames="text")))
mlir.register_lowering(module_p, _lower)
