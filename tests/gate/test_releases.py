"""A real campaign on two releases of ONNX Runtime, and all that it hands to a maintainer."""

import json
import re
import subprocess
import sys

import pytest

from tensorhunt.compilers.releases import environment_folder, install, offer_of
from testkit.commands import BIN, tensorhunt, tensorhunt_json
from testkit.examples import known_model

FIELDS = (
    *("Describe the issue", "To reproduce", "Platform", "OS Version", "Architecture"),
    *("ONNX Runtime Installation", "ONNX Runtime Version or Commit ID", "ONNX Runtime API"),
    "Execution Provider",
)


def fails(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, timeout=300).returncode != 0


@pytest.mark.slow
def test_each_reproducer_draft_and_test_fails_on_just_the_releases_with_the_bug(home, tmp_path):
    requirements = ["onnxruntime==1.23.2", "onnx", "pytest"]
    old = install(environment_folder("onnxruntime-1.23.2-for-drafts"), requirements)
    pythons = {"old": old, "new": sys.executable}
    builds = [{"name": "onnxruntime", "label": k, "python": path} for k, path in pythons.items()]
    settings = (
        f"compilers={json.dumps(builds)}",
        "against=old",
        "budget.time=90s",
        "reduce.time=20s",
    )
    result = tensorhunt_json("run", *settings)
    lists = result["against"]["new"]
    assert lists["fixed"] and lists["common"]
    tensorhunt("export", *(bug["id"] for bug in result["bugs"]), "-o", tmp_path / "tests")
    for bug in (bug for bug in result["bugs"] if bug["id"] not in lists["unclear"]):
        bundle = home / "campaigns" / result["campaign"] / "bugs" / bug["id"]
        draft = (bundle / "issue.md").read_text()
        assert all(re.search(rf"### {field}\n\n\w", draft) for field in FIELDS)
        assert not re.search(rf"{sys.prefix}|{old}|{tmp_path}|&#\d+;", draft)
        (script,) = re.findall(r"(?s)```python\n(.*?)\n```", draft)
        (alone := tmp_path / bug["id"]).mkdir()
        folder = alone if "This script fails" in draft else bundle
        test = tmp_path / f"tests/test_onnxruntime_{bug['id']}.py"
        for label, python in pythons.items():
            commands = [bundle / "repro.py"], ["-c", script], ["-m", "pytest", test]
            seen = [fails(folder, python, *command) for command in commands]
            assert seen == [bug["builds"][label]] * 3, (bug["title"], label)


@pytest.mark.slow
def test_recheck_installs_the_newest_release_and_the_draft_says_what_it_found(tmp_path):
    model = known_model("ort_divmul_int")
    tensorhunt("reduce", *model, "-c", "onnxruntime", "-o", tmp_path / "bug", "--track")
    (bug,) = tensorhunt_json("bugs")["bugs"]
    done = subprocess.run(
        [BIN / "tensorhunt", "recheck", "--latest", "--json"], capture_output=True
    )
    (result,) = json.loads(done.stdout)["results"]
    assert result["version"] == str(offer_of("onnxruntime").newest)
    outcome = {True: "still fails", False: "passes"}[result["present"]]
    said = f"It {outcome} in onnxruntime {result['version']}, the newest release"
    tensorhunt("download", bug["id"], "-o", tmp_path / "rechecked")
    assert said in (tmp_path / "rechecked/issue.md").read_text()
    assert said in tensorhunt("show", bug["id"]).stdout
