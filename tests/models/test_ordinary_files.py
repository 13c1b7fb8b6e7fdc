"""`check` takes models and inputs as people have them."""

import json

import numpy as np
import onnx
import pytest
from onnx import helper

from tensorhunt.commands.check import check
from tensorhunt.commands.inputs import open_model
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.onnx_io.model_files import read_model
from tensorhunt.triage.oracle.verdicts import Kind
from testkit.commands import tensorhunt
from testkit.examples import model_from

NEG = "(float[2] x) => (float[2] y) { y = Neg(x) }"


@pytest.fixture
def opened(tmp_path):
    def open_(text, inputs=None):
        model = model_from(text, 21)
        model.ir_version = 10
        onnx.save(model, tmp_path / "m.onnx")
        return open_model(str(tmp_path / "m.onnx"), inputs and tmp_path / inputs, [], None).case

    return open_


@pytest.mark.parametrize(
    ("signature", "first"),
    [
        ("string[3] x", "t = Equal(x, x) a = Cast<to=1>(t)"),
        ("seq(float[3]) x", "a = ConcatFromSequence<axis=0>(x)"),
        ("float8e4m3fn[3] x", "a = Cast<to=1>(x)"),
    ],
)
def test_an_input_may_hold_strings_a_sequence_or_float8(executor, opened, signature, first):
    case = opened(f"({signature}) => (float[?] y) {{ {first} b = Exp(a) c = Neg(b) y = Abs(c) }}")
    verdict = check(executor, Trial(case, Target.named("onnxruntime")))[1]
    assert verdict.kind is Kind.OK, verdict.detail
    assert verdict.coverage.unjudged.keys().isdisjoint(["Exp", "Neg", "Abs"])


def test_one_input_needs_no_name_and_may_come_as_float64(opened, tmp_path):
    np.save(tmp_path / "x.npy", [0.1, 2])
    np.savez(tmp_path / "x.npz", [0.1, 2])
    for name in ("x.npy", "x.npz"):
        assert opened(NEG, name).inputs["x"].tobytes() == np.float32([0.1, 2]).tobytes()
    with pytest.raises(UserError, match="have no names"):
        opened("(float[2] a, float[2] b) => (float[2] y) { y = Add(a, b) }", "x.npy")
    np.save(tmp_path / "x.npy", [1e300, 2])
    with pytest.raises(UserError, match=r"is float64\[2\], but the model takes float32"):
        opened(NEG, "x.npy")


@pytest.mark.parametrize("size", ["batch", "?", "-1"])
def test_a_batch_size_is_chosen_if_none_is_given(opened, size):
    assert opened(f"(float[{size},3] x) => (float[?,3] y) {{ y = Neg(x) }}").inputs["x"].shape == (
        2,
        3,
    )


def with_external_weights(path, elements):
    model = model_from("(float[1] x) => (float[?] y) { y = Add(x, w) }")
    tensor = model.graph.initializer.add(name="w", data_type=1, dims=[elements], data_location=1)
    tensor.external_data.add(key="location", value="weights")
    path.write_bytes(model.SerializeToString())


def test_a_model_and_its_weights_may_be_links_into_a_cache(tmp_path):
    for folder in ("blobs", "snapshot"):
        (tmp_path / folder).mkdir()
    with_external_weights(tmp_path / "blobs/aa", 2)
    (tmp_path / "blobs/bb").write_bytes(np.float32([3, 4]).tobytes())
    (tmp_path / "snapshot/model.onnx").symlink_to("../blobs/aa")
    (tmp_path / "snapshot/weights").symlink_to("../blobs/bb")
    (weights,) = read_model(tmp_path / "snapshot/model.onnx").graph.initializer
    assert onnx.numpy_helper.to_array(weights).tolist() == [3, 4]


def test_too_many_weights_are_refused_before_any_is_read(tmp_path, monkeypatch):
    with_external_weights(tmp_path / "m.onnx", 2**28)
    model = onnx.load(tmp_path / "m.onnx", load_external_data=False)
    for name in ("u", "v"):
        model.graph.initializer.add().CopyFrom(model.graph.initializer[0])
        model.graph.initializer[-1].name = name
    (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
    with (tmp_path / "weights").open("wb") as file:
        file.truncate(2**30)
    opened, real = [], type(tmp_path).open
    monkeypatch.setattr(
        type(tmp_path), "open", lambda p, *a, **k: opened.append(p.name) or real(p, *a, **k)
    )
    with pytest.raises(UserError, match="more than 2 GiB of weights"):
        read_model(tmp_path / "m.onnx")
    assert "weights" not in opened


def test_the_command_says_what_it_chose_and_what_it_did_not_judge(tmp_path):
    model = model_from("(float[N,2] x) => (float[N,2] p) { a = Neg(x) p = Softmax(a) }")
    attributes = {"domain": "ai.onnx.ml", "classlabels_int64s": [0, 1]}
    model.graph.node.append(helper.make_node("ZipMap", ["p"], ["z"], **attributes))
    model.opset_import.append(helper.make_opsetid("ai.onnx.ml", 1))
    scores = helper.make_map_type_proto(
        onnx.TensorProto.INT64, helper.make_tensor_type_proto(1, [])
    )
    model.graph.output.append(helper.make_value_info("z", helper.make_sequence_type_proto(scores)))
    onnx.save(model, tmp_path / "m.onnx")
    done = tensorhunt("check", tmp_path / "m.onnx", "-c", "onnxruntime", "--json", status=2)
    (result,) = json.loads(done.stdout)["results"]
    assert result["coverage"] == {"nodes": 3, "judged": 2, "unjudged": {"ZipMap": 1}}
    assert "x is float32[2,2]. Choose others with --dim (now N=2) or --inputs." in done.stderr
    assert "2 of 3 nodes judged; not judged: ZipMap" in done.stderr
    assert result["detail"].startswith("output 'z' could not be judged")
