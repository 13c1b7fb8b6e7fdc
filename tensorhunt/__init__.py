"""tensorhunt hunts bugs in tensor compilers.

The public interface is the command line, the config, and the names in `__all__`. Everything else
that this distribution installs is internal, and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from campaign.api import bugs
    from graphs.errors import UserError

__all__ = ["UserError", "__version__", "bugs"]
__version__: str

# They are imported on first use, so that the command line starts at once.
_HOMES = {"bugs": "campaign.api", "UserError": "graphs.errors"}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("tensorhunt")
    if name not in _HOMES:
        raise AttributeError(f"module 'tensorhunt' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
