"""The manual's example plug-in, installed as a package of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from testkit.commands import reproduce, tensorhunt, tensorhunt_json

EXAMPLE = Path(__file__).parents[2] / "docs/plugin"


def install(example, tmp_path, monkeypatch):
    assert sum(len(path.read_text().splitlines()) for path in example.glob("*.*")) < 70
    source = shutil.copytree(example, tmp_path / "source")
    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check", "--quiet"]
    pip = [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site"]
    subprocess.run([*pip, source], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)


@pytest.mark.slow
def test_the_example_is_hunted_reduced_and_tracked(home, tmp_path, monkeypatch):
    install(EXAMPLE, tmp_path, monkeypatch)
    settings = ("compilers=evaluator", "generators={pools: 1}", "budget.cases=150", "workers=1")
    found = tensorhunt_json("run", *settings)["bugs"]
    assert {(bug["verdict"], *bug["ops"]) for bug in found} == {("wrong", "AveragePool")}
    assert {bug["id"] for bug in tensorhunt_json("bugs")["bugs"]} == {bug["id"] for bug in found}
    code = "from tensorhunt.rewriters.rules import *; print(all_rules()[-1].name)"
    listing = [sys.executable, "-c", code]
    assert subprocess.check_output(listing, text=True) == "example-plugin-abs-as-two-ramps\n"
    archive = next(home.glob("campaigns/*/bugs/*/repro.zip"))
    assert reproduce(archive, tmp_path / "elsewhere").returncode == 1


@pytest.mark.slow
def test_the_example_for_functions_is_hunted_and_blamed(home, tmp_path, monkeypatch):
    install(EXAMPLE.with_name("function-plugin"), tmp_path, monkeypatch)
    settings = ("compilers=fx", "generators={writes: 1}", "budget.cases=8", "workers=1")
    (bug,) = tensorhunt_json("run", *settings, "reduce.time=3s")["bugs"]
    assert (bug["verdict"], bug["culprit"]) == ("wrong", ["dead code elimination"])
    (archive,) = home.glob("campaigns/*/bugs/*/repro.zip")
    done = subprocess.run([sys.executable, archive.with_name("repro.py")], capture_output=True)
    assert b"BUG PRESENT" in done.stdout


@pytest.mark.parametrize(
    ("group", "entry", "complaint"),
    [
        ("compilers", "mine = no_such_module:Mine", "No module named"),
        ("compilers", "mine = json:loads", "subclass of tensorhunt.Adapter"),
        ("compilers", "TVM = json:loads", "name is taken"),
        ("generators", "mine = json", "must be a function"),
        ("rules", "mine = no_such_module", "No module named"),
    ],
)
def test_a_broken_plug_in_is_named(tmp_path, monkeypatch, group, entry, complaint):
    (folder := tmp_path / "broken-1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (folder / "entry_points.txt").write_text(f"[tensorhunt.{group}]\n{entry}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    said = tensorhunt("run", "compilers=onnxruntime", "generators={dense: 1}", status=2).stderr
    assert complaint in said and "uninstall broken" in said
