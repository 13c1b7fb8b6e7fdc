"""The source stays easy to find one's way in."""

import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = [link.resolve() for link in (ROOT / "tensorhunt").iterdir() if link.is_symlink()]
SOURCES = [path for folder in (ROOT / "tensorhunt", *FOLDERS) for path in folder.rglob("*.py")]


def test_every_class_says_what_it_is():
    undocumented = [
        f"{path.relative_to(ROOT)}: {node.name}"
        for path in SOURCES
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert undocumented == []


def test_only_the_operator_families_crowd_a_folder():
    sizes = Counter(path.parent.relative_to(ROOT).as_posix() for path in SOURCES)
    assert [folder for folder, size in sizes.items() if size > 15] == ["graphs/operators"]
