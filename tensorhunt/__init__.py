"""tensorhunt hunts bugs in tensor compilers.

The public interface is the command line, the config, and the names in `__all__`. Everything else
in this package is internal, and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tensorhunt.release import VERSION

if TYPE_CHECKING:
    from tensorhunt.api.checking import CheckResult, CompilerBug, NotJudged, check
    from tensorhunt.api.listing import bugs
    from tensorhunt.compilers.adapter import Adapter, Unsupported
    from tensorhunt.compilers.function.compiler import FunctionCompiler
    from tensorhunt.compilers.trial import Program, Trial
    from tensorhunt.graphs.builder import Builder
    from tensorhunt.graphs.case import Case
    from tensorhunt.graphs.errors import UserError
    from tensorhunt.graphs.onnx_io import model_bytes
    from tensorhunt.graphs.scope import Scope
    from tensorhunt.rewriters.patterns import rule
    from tensorhunt.rewriters.terms import Term, apply

__all__ = [
    "Adapter",
    "Builder",
    "Case",
    "CheckResult",
    "CompilerBug",
    "FunctionCompiler",
    "NotJudged",
    "Program",
    "Scope",
    "Term",
    "Trial",
    "Unsupported",
    "UserError",
    "__version__",
    "apply",
    "bugs",
    "check",
    "model_bytes",
    "rule",
]
__version__ = VERSION

# They are imported on first use, so that the command line starts at once.
_HOMES = {
    "bugs": "api.listing",
    **dict.fromkeys(("check", "CheckResult", "CompilerBug", "NotJudged"), "api.checking"),
    "UserError": "graphs.errors",
    **dict.fromkeys(("Adapter", "Unsupported"), "compilers.adapter"),
    **dict.fromkeys(("Program", "Trial"), "compilers.trial"),
    "FunctionCompiler": "compilers.function.compiler",
    "model_bytes": "graphs.onnx_io",
    "Builder": "graphs.builder",
    "Case": "graphs.case",
    "Scope": "graphs.scope",
    "rule": "rewriters.patterns",
    **dict.fromkeys(("Term", "apply"), "rewriters.terms"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tensorhunt' has no attribute {name!r}")
    return getattr(import_module(f"tensorhunt.{_HOMES[name]}"), name)
