"""tensorhunt hunts bugs in tensor compilers.

The public interface is the command line, the config, and the names in `__all__`. Everything else
that this distribution installs is internal, and may change in any release.
"""

from typing import TYPE_CHECKING, Any

from tensorhunt.packages import import_own

if TYPE_CHECKING:
    from campaign.api import bugs
    from campaign.checking import CheckResult, CompilerBug, NotJudged, check
    from compilers.adapter import Adapter, Unsupported
    from compilers.trial import Program, Trial
    from graphs.builder import Builder
    from graphs.case import Case
    from graphs.errors import UserError
    from graphs.onnx_io import model_bytes
    from graphs.scope import Scope
    from rewriters.patterns import rule
    from rewriters.terms import Term, apply

__all__ = [
    "Adapter",
    "Builder",
    "Case",
    "CheckResult",
    "CompilerBug",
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
__version__: str

# They are imported on first use, so that the command line starts at once.
_HOMES = {
    "bugs": "campaign.api",
    **dict.fromkeys(("check", "CheckResult", "CompilerBug", "NotJudged"), "campaign.checking"),
    "UserError": "graphs.errors",
    **dict.fromkeys(("Adapter", "Unsupported"), "compilers.adapter"),
    **dict.fromkeys(("Program", "Trial"), "compilers.trial"),
    "model_bytes": "graphs.onnx_io",
    "Builder": "graphs.builder",
    "Case": "graphs.case",
    "Scope": "graphs.scope",
    "rule": "rewriters.patterns",
    **dict.fromkeys(("Term", "apply"), "rewriters.terms"),
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_own("campaign.release").VERSION
    if name not in _HOMES:
        raise AttributeError(f"module 'tensorhunt' has no attribute {name!r}")
    return getattr(import_own(_HOMES[name]), name)
