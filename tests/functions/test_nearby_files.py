"""A function takes along the files that a run of it reads, and no others."""

import numpy as np
import pytest

from tensorhunt.commands.check import check
from tensorhunt.commands.functions import open_function
from tensorhunt.commands.inputs import GivenCase
from tensorhunt.compilers.sandbox import reading
from tensorhunt.functions.nearby import with_absolute_imports
from tensorhunt.graphs.errors import UserError
from testkit.functions import source_of

EAGER = 'COMPILE = {"backend": "eager"}\n'


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def checked(executor, path):
    trial, verdict = check(executor, GivenCase(open_function(path)).one_trial([], None, None))
    return str(verdict.kind), sorted(trial.case.neighbours)


def taken(executor, folder, body, rest="", **files):
    write(folder, {"model.py": source_of(body, "torch.ones(2)", rest=EAGER + rest)})
    return checked(executor, folder / "model.py")


def test_a_string_that_equals_a_files_name_does_not_take_it(executor, tmp_path):
    write(tmp_path, {"data/patients.csv": "name", ".env": "KEY=1", "keys.py": "KEY = 1"})
    rest = 'IGNORED = [".env"]\nif __name__ == "__main__":\n    import keys\n'
    assert taken(executor, tmp_path, 'return {"data": x * 2}', rest) == ("ok", [])


def test_only_the_files_of_a_folder_that_are_read_are_taken(executor, tmp_path):
    write(tmp_path, {"data/scale.txt": "3", "data/patients.csv": "name"})
    rest = 'import os\nscale = int(open(os.path.join("data", "scale" + ".txt")).read())'
    assert taken(executor, tmp_path, "return x * scale", rest) == ("ok", ["data/scale.txt"])


def test_only_the_modules_of_a_package_that_are_imported_are_taken(executor, tmp_path):
    files = {"lib/__init__.py": "", "lib/ops.py": "from . import base", "lib/base.py": "K = 2"}
    write(tmp_path, {**files, "lib/keys.py": "KEY = 1", "lib/notes.txt": ""})
    result = taken(executor, tmp_path, "return x * lib.ops.base.K", "import lib.ops")
    assert result == ("ok", sorted(files))


def test_a_file_that_native_code_or_a_child_reads_is_taken(executor, tmp_path):
    np.ones(2, "float32").tofile(tmp_path / "w.bin")
    write(tmp_path, {"n.txt": "2"})
    rest = 'import subprocess\nw = torch.from_file("w.bin", size=2).clone()\n'
    rest += 'n = int(subprocess.check_output(["cat", "n.txt"]))'
    assert taken(executor, tmp_path, "return x * w * n", rest) == ("ok", ["n.txt", "w.bin"])


def test_a_file_that_is_only_written_is_neither_taken_nor_changed(executor, tmp_path):
    write(tmp_path, {"train.log": "private", "last.pt": "private"})
    rest = 'print(1, file=open("train.log", "a"), flush=True)\ntorch.save(3, "last.pt")\n'
    assert taken(executor, tmp_path, "return x * n", rest + 'n = torch.load("last.pt")') == (
        "ok",
        [],
    )
    assert {(tmp_path / name).read_text() for name in ("train.log", "last.pt")} == {"private"}


def test_a_large_folder_counts_only_if_it_is_read(executor, tmp_path):
    (tmp_path / "images").mkdir()
    with (tmp_path / "images/all.bin").open("wb") as file:
        file.truncate(2**30)
    assert taken(executor, tmp_path, 'return {"images": x}["images"] * 2') == ("ok", [])
    with pytest.raises(UserError, match=r"over 128 MiB .* images/all.bin; open large files"):
        taken(executor, tmp_path, "return x * 2", 'open("images/all.bin", "rb").read(1)')


def test_a_file_that_was_not_copied_at_first_is_found(executor, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_SPARE_COPIES", 1)
    write(tmp_path, {f"parts/{n}": "1" * (n + 1) for n in range(9)})
    rest = 'n = sum(int(open(f"parts/{n}").read()) for n in (8, 5))\nassert n == 111222222'
    rest += '\nFOLDER = "parts"'
    assert taken(executor, tmp_path, "return x * 2", rest) == ("ok", ["parts/5", "parts/8"])


def test_a_module_that_only_the_back_end_imports_is_taken(executor, tmp_path):
    write(tmp_path, {"passes.py": ""})
    rest = "def backend(graph, _):\n    import passes\n    return graph\n"
    rest += "COMPILE = {'backend': backend}"
    assert taken(executor, tmp_path, "return x * 2", rest) == ("ok", ["passes.py"])


@pytest.mark.parametrize("has_init", [True, False])
@pytest.mark.parametrize(
    "statement",
    [
        "from ..layers import scale",
        "from .. import layers; scale = layers.scale",
        "from .near import scale",
        "from shop.layers import scale",
    ],
)
def test_a_file_inside_a_package_is_checked(executor, tmp_path, statement, has_init):
    files = {"shop/layers.py": "scale = 2", "shop/nets/near.py": "scale = 2", "shop/keys.py": ""}
    files |= {"shop/__init__.py": "", "shop/nets/__init__.py": ""} if has_init else {}
    write(tmp_path, files)
    kind, names = taken(executor, tmp_path / "shop/nets", "return x * scale", statement)
    assert kind == "ok"
    assert len([name for name in names if not name.endswith("__init__.py")]) == 1


def test_relative_imports_keep_their_lines(tmp_path):
    source = "é = 1; from . import (a,\n  b); from .. c import d\nfrom .e.f import g\n"
    assert with_absolute_imports(tmp_path / "top/sub/m.py", source) == (
        "é = 1; from top.sub import (a,\n  b); from top.c import d\nfrom top.sub.e.f import g\n"
    )
