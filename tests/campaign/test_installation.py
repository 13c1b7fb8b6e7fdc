"""tensorhunt as a user installs it: from a wheel or a git URL, without extras."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tensorhunt import __all__ as PUBLIC_NAMES
from tensorhunt import __version__
from testkit.commands import tensorhunt, tensorhunt_json

ROOT = Path(__file__).parents[2]
FOLDERS = sorted(path.name for path in (ROOT / "tensorhunt").iterdir() if path.is_symlink())

pytestmark = pytest.mark.slow


def pip(scripts, *arguments):
    subprocess.run([scripts / "pip", "--quiet", *arguments], check=True)


def value_of(expression, scripts, imports):
    """Evaluate an expression in the installation's interpreter, started in the current folder."""
    code = f"import json, {imports}; print(json.dumps({expression}))"
    return json.loads(subprocess.check_output([scripts / "python", "-c", code]))


@pytest.fixture(scope="module", params=["wheel", "git"])
def scripts(request, tmp_path_factory):
    """The `bin` folder of a new virtual environment that has tensorhunt installed."""
    folder = tmp_path_factory.mktemp(request.param)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH")
        patch.chdir(folder)
        requirement = f"git+{ROOT.as_uri()}"
        if request.param == "wheel":
            subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", ".", ROOT], check=True)
            (requirement,) = folder.glob("*.whl")
        subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
        pip(folder / "env/bin", "install", "--no-compile", requirement)
    yield folder / "env/bin"
    shutil.rmtree(folder)


@pytest.fixture(autouse=True)
def away_from_the_checkout(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))  # or the user's TileLang is found


def test_one_top_level_name_is_installed(scripts):
    listing = "[*map(str, importlib.metadata.files('tensorhunt'))]"
    files = [Path(file) for file in value_of(listing, scripts, "importlib.metadata")]
    assert {file.parts[0] for file in files if file.parent.name != "bin"} == {
        "tensorhunt",
        f"tensorhunt-{__version__}.dist-info",
    }
    assert "functions" in FOLDERS
    assert {file.parts[1] for file in files} >= set(FOLDERS)
    importable = f"[name for name in {FOLDERS} if importlib.util.find_spec(name)]"
    assert value_of(importable, scripts, "importlib.util, tensorhunt") == []


@pytest.mark.parametrize(
    "imports",
    [
        "functions.case",
        "tensorhunt.functions.case, functions.case",
        "functions.case, tensorhunt.functions.case",
    ],
)
def test_a_users_own_folder_of_functions_stays_theirs(scripts, tmp_path, imports):
    """Without an `__init__.py`, it would lose to any installed package of that name."""
    (tmp_path / "functions").mkdir()
    (tmp_path / "functions/case.py").write_text("OWNER = 'the user'\n")
    found = value_of("[functions.case.OWNER, *functions.__path__]", scripts, imports)
    assert found == ["the user", str(tmp_path / "functions")]


def test_every_public_name_imports(scripts):
    names = "[name for name in tensorhunt.__all__ if getattr(tensorhunt, name)]"
    file, found = value_of(f"[tensorhunt.__file__, {names}]", scripts, "tensorhunt")
    assert Path(file).is_relative_to(scripts.parent)
    assert found == PUBLIC_NAMES


def test_a_plain_installation_hunts_in_onnx_runtime(scripts, tmp_path):
    program = scripts / "tensorhunt"
    tensorhunt("init", program=program)
    assert (tmp_path / "configs/quickstart.yaml").is_file()
    result = tensorhunt_json("run", "budget.time=30s", program=program)
    assert list(result["compilers"]) == ["onnxruntime"]
    assert result["compilers"]["onnxruntime"]["verdicts"]["ok"] > 0


def test_the_manuals_plug_in_works_as_it_is(scripts, tmp_path, request):
    pip(scripts, "install", shutil.copytree(ROOT / "docs/plugin", tmp_path / "plugin"))
    request.addfinalizer(lambda: pip(scripts, "uninstall", "--yes", "tensorhunt-example"))
    settings = ("compilers=evaluator", "generators={pools: 1}", "budget.cases=150", "workers=1")
    found = tensorhunt_json("run", *settings, program=scripts / "tensorhunt")["bugs"]
    assert {(bug["verdict"], *bug["ops"]) for bug in found} == {("wrong", "AveragePool")}
    rules = "[rule.name for rule in rules.plug_in_rules() if 'example' in rule.name]"
    found = value_of(rules, scripts, "tensorhunt.rewriters.rules as rules")
    assert found == ["example-plugin-abs-as-two-ramps"]
