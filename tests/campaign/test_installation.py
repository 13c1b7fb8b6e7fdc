"""Installed outside the checkout, without extras."""

import subprocess
import sys
from pathlib import Path

import pytest

from testkit.commands import tensorhunt, tensorhunt_json

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_plain_installation_hunts_in_onnx_runtime(tmp_path, monkeypatch, source):
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.chdir(tmp_path)
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT], check=True)
        (requirement,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
    subprocess.run(["env/bin/pip", "install", "--quiet", "--no-compile", requirement], check=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))  # or the user's TileLang is found
    program = tmp_path / "env/bin/tensorhunt"
    tensorhunt("init", program=program)
    assert (tmp_path / "configs/quickstart.yaml").is_file()
    result = tensorhunt_json("run", "budget.time=30s", program=program)
    assert list(result["compilers"]) == ["onnxruntime"]
    assert result["compilers"]["onnxruntime"]["verdicts"]["ok"] > 0
