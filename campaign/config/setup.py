"""Read a user's setup file and back end, with the modules that they import and no others."""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.util import resolve_name
from itertools import accumulate, product
from pathlib import Path
from typing import Any

from tensorhunt.compilers.registry import BUILT_IN
from tensorhunt.compilers.setup import Setup
from tensorhunt.functions.nearby import package_of
from tensorhunt.graphs.errors import UserError

# A checkout of one of these may lie in the current folder, but the installed one is meant.
_LIBRARIES = {"numpy", "onnx", *(adapter.module for adapter in BUILT_IN.values())}


def read_setup(
    path: Path | None, options: Mapping[str, Any], folders: Iterable[Path] = ()
) -> Setup | None:
    """Look for modules beside the file, in its package, in `folders` and in the current folder.

    A module that is in none of them has to be installed.
    """
    roots, module = [*folders, Path.cwd()], ""
    if path:
        if path.suffix != ".py" or "." in path.stem or not path.is_file():
            raise UserError(f"the setup {path} must be a Python file, with a name like passes.py")
        package = package_of(path := path.absolute())
        roots = [path.parents[len(package)], path.parent, *roots]
        module = ".".join([*package, path.stem])
    backend = str(options.get("backend", "")).replace(":", ".")
    found = _imported([module, backend if "." in backend else ""], roots)
    if path and path not in found.values():
        raise UserError(f"the setup {path} has the name of another module; rename it")
    return Setup.of_files(module, found) if found else None


def _imported(modules: list[str], roots: Sequence[Path]) -> dict[str, Path]:
    """Find the files in the roots that importing the modules would run, by their relative paths."""
    found: dict[str, Path] = {}
    for module in modules:  # the list grows
        parts = module.split(".")
        if not all(parts) or "/" in module or parts[0] in _LIBRARIES:
            continue
        for stem in accumulate(parts, lambda folder, part: f"{folder}/{part}"):
            places = product(roots, (f"{stem}/__init__.py", f"{stem}.py"))
            for root, name in [(r, n) for r, n in places if (r / n).is_file()][:1]:
                if name not in found:
                    found[name] = root / name
                    modules += _imports_in(root / name, ".".join(Path(name).parent.parts))
    return found


def _imports_in(file: Path, package: str) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes(), file)
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError(f"cannot read {file}, which is a part of the setup: {error}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # it points above its package, which running it reports
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
