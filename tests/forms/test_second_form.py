"""A form of case that the product knows nothing of goes the whole way."""

import json
import os
from pathlib import Path

import pytest

from testkit.commands import reproduce, tensorhunt, tensorhunt_json


@pytest.fixture(autouse=True)
def chains(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "chains"), prepend=os.pathsep)


@pytest.mark.slow
def test_a_second_form_is_hunted_reduced_deduplicated_and_bundled(home, tmp_path):
    settings = ["compilers=[folder, onnxruntime]", "generators={chains: 1, dense: 1}", "workers=1"]
    settings += ["graph={nodes: [6, 10], dtypes: bool}", "budget.cases=400"]
    result = tensorhunt_json("run", *settings)
    assert all(compiler["programs"] for compiler in result["compilers"].values())
    found = {bug["verdict"]: bug for bug in result["bugs"] if bug["compiler"] == "folder"}
    assert sum(bug["compiler"] == "folder" for bug in result["bugs"] + result["suspects"]) == 2
    assert (found["wrong"]["ops"], found["wrong"]["culprit"]) == (["negative", "abs"], ["fold"])
    assert (found["error"]["ops"], found["error"]["culprit"]) == (["sort", "sort"], [])
    assert all(bug["hits"] > 1 for bug in found.values())
    for bug in found.values():
        (bundle,) = home.glob(f"campaigns/*/bugs/{bug['id']}")
        assert json.loads((bundle / "bug.json").read_text())["form"] == "chain"
        assert f"np.{bug['ops'][1]}(" in (bundle / "report.html").read_text()
        assert reproduce(bundle / "repro.zip", tmp_path / bug["id"]).returncode == 1
    again = tensorhunt_json("reduce", bundle, "-o", tmp_path / "again")
    assert again["signature"].startswith(bug["id"])
    said = tensorhunt("check", bundle, "-c", "onnxruntime", status=2).stderr
    assert "onnxruntime cannot compile a case of the form 'chain'" in said
