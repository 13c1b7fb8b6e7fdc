import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.driver.workers import plan_groups
from tensorhunt.compilers.trial import Target
from tensorhunt.graphs.errors import UserError

SHIPPED = sorted((Path(__file__).parents[2] / "configs").glob("*.yaml"))
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.fixture
def load(tmp_path):
    def loaded(text, *overrides, encoding="utf-8"):
        (tmp_path / "c.yaml").write_text(text, encoding)
        return load_config(tmp_path / "c.yaml", overrides)

    return loaded


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_a_shipped_config_loads_and_survives_the_journal(path):
    config = load_config(path)
    assert config.name == path.stem
    assert load_config(None, base=json.loads(config.model_dump_json())) == config


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("1h30m", 5400), ("2 Hours", 7200), ("45", 45), ("1.5min", 90)],
)
def test_durations(text, seconds):
    assert load_config(None, [f"budget.time={text}"]).budget.time == seconds


def test_overrides_reach_into_sections_and_lists(load):
    config = load("compilers: [onnxruntime, TVM]", "compilers.1.options.pipeline=none", "seed=3")
    assert config.seed == 3
    assert config.compilers[1].target() == Target.named("tvm", options={"pipeline": "none"})


def test_an_override_changes_nothing_else(load):
    shares = load_config(None, ["generators.nnsmith=0"]).generators
    assert shares == load_config(None).generators | {"nnsmith": 0}
    aliased = (
        "compilers: [{name: tvm, options: &o {pipeline: zero}}, {name: tvm, label: b, options: *o}]"
    )
    config = load(aliased, "compilers.1.options.pipeline=none")
    assert [compiler.options["pipeline"] for compiler in config.compilers] == ["zero", "none"]
    for lone in ("tvm", "{name: tvm}"):
        assert load(f"compilers: {lone}", "compilers.0.timeout=5").compilers[0].timeout == 5


def test_json_is_read_as_json(load):
    assert load(json.dumps({"name": "nuit 🌙"}, separators=(",", ":\t"))).name == "nuit 🌙"


def test_a_mistake_does_not_show_a_password(load):
    with pytest.raises(UserError, match="must hold keys") as raised:
        load(f"tracking: https://me:{'secret' * 20}@host")
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_reads_the_same_however_it_was_saved(load, encoding):
    config = load("name: größe ${x}\r\ncompilers: xla\r\ntracking:\r\n", encoding=encoding)
    assert (config.name, config.compilers[0].name) == ("größe ${x}", "xla")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("seed: 1\nbudgt: {time: 1m}", "line 2: budgt: unknown key; did you mean budget?"),
        ("budget:\n  time: soon", "line 2: budget.time: 'soon' is not a duration"),
        ("budget:\n  time: 1:30", "'1:30' is not a duration"),
        ("budget: 8h", r"budget: must hold keys \(time, cases\), not '8h'"),
        ("seed: many", "seed: must be a valid integer, not 'many'"),
        ("workers: 0", "workers: must be auto or a whole number"),
        ("compilers: [inducter]", "line 1: .*unknown compiler 'inducter'; did you mean inductor?"),
        ("compilers: [{name: tvm, gpu: 1}]", "compilers.0.gpu: unknown key; did you mean gpus?"),
        ("compilers: [{name: tvm, options: {a: 1}}]", "line 1: .*tvm has no option 'a'"),
        ("compilers: [tvm, tvm]", "line 1: .*'tvm' is listed twice"),
        ("compilers: {name: tvm, memory: 4MB}", "not a size from 64MB on"),
        ('{"name": "\\ud83c"}', "not valid YAML"),
        ("generators: {dens: 1}", "unknown generator 'dens'"),
        ("graph: {dtypes: [float]}", "unknown dtype 'float'"),
        ("graph: {nodes: [9, 3]}", r"nodes must be \[fewest, most\]"),
        ("seed: 1\nseed: 2", "line 2: 'seed' is given twice"),
        ("seed: [1", "not valid YAML"),
        ("seed:\xa01\nname: a", "no-break space"),
        ("", "is empty"),
        ("- a", "must hold keys"),
        ("suppress: {messages: ['(']}", "line 1: .*not a regular expression"),
        ("suppress: {signatures: xyz}", "not a signature or id"),
        ("compilers: {name: openvino, device: CUDA}", "openvino runs on cpu only"),
        pytest.param("name: " + "x" * 2**20, "larger than 1 MiB", id="oversized"),
        pytest.param(LAUGHS, "nested or aliased", id="laughs"),
        ("a: &a [*a]", "nested or aliased"),
    ],
)
def test_a_mistake_is_named(load, text, complaint):
    with pytest.raises(UserError, match=complaint):
        load(text)


words = st.sampled_from(
    ["budget", "time", "compilers", "0", "name", "graph", "nodes", "options", ""]
)


@given(
    st.lists(
        st.tuples(st.lists(words, max_size=3), st.text('[]{}:,a1 -.&*!"', max_size=6)), max_size=3
    )
)
def test_any_override_gives_a_config_or_a_message(pairs):
    try:
        config = load_config(None, [f"{'.'.join(key)}={value}" for key, value in pairs])
    except UserError as error:
        assert str(error)
    else:
        assert config.budget.time or config.budget.cases


def test_pools_take_gpu_shares_first_and_leave_the_other_cores():
    quarter = Target.named("inductor", device="cuda", gpus=0.25)
    targets = [Target.named("tvm"), quarter]
    assert [(p.gpus, p.size) for p in plan_groups(targets, "auto", 16, 2)] == [(0.25, 8), (0, 8)]
    assert [(p.gpus, p.size) for p in plan_groups(targets, "auto", 3, 2)] == [(0.25, 2), (0, 1)]
    assert plan_groups([replace(quarter, gpus=0.4)], "auto", 16, 2)[0].size == 4
    assert [p.size for p in plan_groups(targets[:1], "auto", 0, 0)] == [1]
    with pytest.raises(UserError, match="Ray has 0 free"):
        plan_groups(targets, "auto", 16, 0)
