"""Finds our top-level packages when a user's file, such as a `functions.py`, has the same name.

The folder of a script or of a Ray job comes first on Python's path, so such a file would hide them.
A process of our own claims the names. In a user's process they stay the user's, and a package of
ours whose name is taken is loaded under an alias, which only our modules see.
"""

import builtins
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGES = (
    "campaign",
    "compilers",
    "dashboards",
    "functions",
    "generators",
    "graphs",
    "reducers",
    "rewriters",
    "triage",
)
_ROOT = Path(__file__).parents[1]


def claim_names() -> None:
    """Make the names of our packages mean our packages, throughout this process."""
    for name in filter(_is_taken, PACKAGES):
        for loaded in [module for module in sys.modules if module.partition(".")[0] == name]:
            del sys.modules[loaded]
    sys.meta_path.insert(0, _Finder({}))


def import_own(module: str) -> ModuleType:
    """Import a module of ours, without changing what the user's imports give."""
    finder = next((finder for finder in sys.meta_path if isinstance(finder, _Finder)), None)
    if finder is None:
        aliases = {name: f"_tensorhunt_{name}" for name in PACKAGES if _is_taken(name)}
        if not aliases:
            return import_module(module)
        sys.meta_path.insert(0, finder := _Finder(aliases))
    return import_module(finder.aliased(module))


def _is_taken(name: str) -> bool:
    """Tell whether importing this name gives anything but our package."""
    if name in sys.modules:
        file = getattr(sys.modules[name], "__file__", None)
    else:
        file = getattr(find_spec(name), "origin", None)
    return not file or Path(file).resolve() != (_ROOT / name / "__init__.py").resolve()


class _Finder:
    """An import hook that finds our packages beside this one, whatever is on the path."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        self._aliases = aliases
        self._folders = {aliases.get(name, name): _ROOT / name for name in PACKAGES}
        self._builtins = vars(builtins) | {"__import__": self._import}

    def aliased(self, module: str) -> str:
        package, dot, rest = module.partition(".")
        return self._aliases.get(package, package) + dot + rest

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, dot, _ = name.partition(".")
        if package not in self._folders:
            return None
        if dot:
            spec = PathFinder.find_spec(name, path, target)
        else:
            spec = spec_from_file_location(name, self._folders[name] / "__init__.py")
        if self._aliases and spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _AliasingLoader(name, spec.loader.path, self._builtins)
        return spec

    def _import(
        self, name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0
    ) -> ModuleType:
        is_absolute_statement = level == 0 and names != []  # C code, such as pickle, passes a list
        name = self.aliased(name) if is_absolute_statement else name
        return builtins.__import__(name, scope, local, names, level)


class _AliasingLoader(SourceFileLoader):
    """Loads a module of ours with builtins in which `import` follows the aliases."""

    def __init__(self, name: str, path: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = own_builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)
