import io
import json

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorhunt.graphs.errors import InvalidNode, UserError
from tensorhunt.graphs.onnx_io import from_model, model_bytes, to_model
from tensorhunt.graphs.onnx_io.arrays import from_npz, to_npz
from tensorhunt.graphs.onnx_io.feeds import input_types, small_sizes, user_case
from tensorhunt.graphs.onnx_io.input_files import read_inputs
from tensorhunt.graphs.onnx_io.model_files import read_model
from tensorhunt.graphs.onnx_io.storage import case_from_json, case_to_json
from tensorhunt.graphs.reference import evaluate
from testkit.examples import bounds_of, case_from, generated, known_case, model_from

RELU = "(float[batch,2] x) => (float[batch,2] y) { y = Relu(x) }"
WEIGHTED = "(float[2] x) => (float[2] y) <float[2] w = {1, 2}> { y = Add(x, w) }"


@given(st.integers(0, 10**6))
def test_a_generated_graph_is_valid_onnx_and_reads_back_the_same(seed):
    case = generated(seed)
    model = to_model(case.graph)
    onnx.checker.check_model(model, full_check=True)
    assert from_model(model, case.inputs).graph.nodes == case.graph.nodes
    stored = case_from_json(json.loads(json.dumps(case_to_json(case))))
    assert stored.digest == case.digest


def test_a_users_model_reaches_compilers_as_it_is():
    case = case_from(RELU, opset=9, x=[[1, 2]])
    assert onnx.load_from_string(model_bytes(case)) == model_from(RELU, opset=9)


def test_a_computed_shape_stays_computed():
    case = known_case("ort_reshape_shape_input").edited()
    reshape = to_model(case.graph).graph.node[-1]
    assert list(reshape.input) == ["x", "t"]
    assert case.graph.types["y"].shape == (3, 2)


@pytest.mark.parametrize("shape", [np.array([[3, 2]]), np.array([3, 2], "int32")])
def test_no_edit_can_give_a_computed_shape_the_wrong_type(shape):
    case = known_case("ort_reshape_shape_input")
    with pytest.raises(InvalidNode):
        case.edited(nodes=case.graph.nodes[1:], inputs={**case.inputs, "t": shape})


def test_an_empty_constant_is_not_the_same_program_as_an_empty_input():
    case = case_from("(float[0] x) => (float[0] y) { y = Neg(x) }", x=[]).edited()
    assert case.edited(inputs={}, constants=case.inputs).digest != case.digest


def test_an_old_softmax_spans_all_trailing_axes():
    text = "(float[1,2,2] x) => (float[1,2,2] y) { y = Softmax(x) }"
    assert np.allclose(bounds_of(text, opset=11, x=np.zeros((1, 2, 2))).middle, 0.25)
    assert np.allclose(bounds_of(text, opset=13, x=np.zeros((1, 2, 2))).middle, 0.5)


def test_an_old_clip_has_its_limits_as_attributes():
    text = "(float[2] x) => (float[2] y) { y = Clip<max=1.0>(x) }"
    assert bounds_of(text, opset=9, x=[-5, 5]).certain().tolist() == [-5, 1]


def test_an_unknown_operator_is_opaque_and_frees_what_follows():
    text = "(float[2,2] x) => (float y, float[2,2] z) { d = Det(x) y = Neg(d) z = Neg(x) }"
    case = case_from(text, x=np.eye(2))
    bounds = evaluate(case)
    assert case.graph.nodes[0].opaque
    assert bounds["y"].free.all()
    assert bounds["z"].decided.all()
    onnx.checker.check_model(to_model(case.graph), full_check=True)


def test_an_initializer_listed_as_an_input_is_a_default():
    text = "(float[2] x, float[2] w) => (float[2] y) <float[2] w = {1, 2}> { y = Add(x, w) }"
    assert bounds_of(text, x=[0, 0]).certain().tolist() == [1, 2]
    assert bounds_of(text, x=[0, 0], w=[5, 6]).certain().tolist() == [5, 6]


@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1), unique=True))
def test_arrays_keep_any_name(names):
    arrays = {name: np.array(index) for index, name in enumerate(names)}
    assert from_npz(to_npz(arrays)) == arrays


def test_dynamic_dimensions_are_sized_by_name():
    assert input_types(model_from(RELU), {"batch": 3})["x"].shape == (3, 2)
    assert small_sizes(model_from(RELU), {}) == {"batch": 2}
    with pytest.raises(UserError, match="no dimension 'bacth'"):
        input_types(model_from(RELU), {"bacth": 3})
    with pytest.raises(UserError, match="past the limit"):
        input_types(model_from(RELU), {"batch": 10**11})


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"z": np.zeros((1, 2), "float32")}, "no input 'z'; the model's inputs are 'x'"),
        ({}, "no value is given for input 'x'"),
        (
            {"x": np.zeros((1, 2), int)},
            r"is int64\[1,2\], but the model takes float32\[batch=1,2\]",
        ),
        ({"x": np.zeros((1, 3), "float32")}, r"is float32\[1,3\]"),
        ({"x": np.zeros(2, "float32")}, r"is float32\[2\]"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(given, complaint):
    with pytest.raises(UserError, match=complaint):
        user_case(model_from(RELU), given)


def test_a_model_whose_shapes_clash_is_refused_and_not_blamed_on_a_compiler():
    text = "(float[A] a, float[B] b) => (float[A] y) { y = Add(a, b) }"
    with pytest.raises(UserError, match="not valid for these inputs"):
        case_from(text, a=[1, 2], b=[1, 2, 3])


def test_pickled_inputs_are_refused(tmp_path):
    np.savez(tmp_path / "in.npz", x=np.array([{}], object))
    with pytest.raises(UserError, match="pickled"):
        read_inputs(tmp_path / "in.npz", model_from(RELU))


def test_big_endian_and_fortran_inputs_keep_their_values():
    buffer = io.BytesIO()
    np.savez(buffer, x=np.asfortranarray(np.array([[1, 2], [3, 4]], ">f4")))
    assert from_npz(buffer.getvalue())["x"].tobytes() == np.float32([1, 2, 3, 4]).tobytes()


def test_inputs_can_be_a_folder_of_tensors(tmp_path):
    onnx.save_tensor(onnx.numpy_helper.from_array(np.float32([[1, 2]])), tmp_path / "input_0.pb")
    assert read_inputs(tmp_path, model_from(RELU))["x"].tolist() == [[1, 2]]


@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_but_never_a_traceback(tmp_path_factory, data):
    raw = bytearray(model_from(WEIGHTED).SerializeToString())
    raw[data.draw(st.integers(0, len(raw) - 1))] = data.draw(st.integers(0, 255))
    path = tmp_path_factory.mktemp("damaged") / "model.onnx"
    path.write_bytes(raw[: data.draw(st.sampled_from([len(raw), len(raw), len(raw) // 2, 0]))])
    try:
        case = user_case(read_model(path), {"x": np.float32([1, 2])})
    except UserError as error:
        assert "\n" not in str(error)
    else:
        assert case.graph.outputs


def save_with_external_weights(folder, location):
    model = model_from(WEIGHTED)
    weights = model.graph.initializer[0]
    weights.ClearField("float_data")
    weights.data_location = onnx.TensorProto.EXTERNAL
    weights.external_data.add(key="location", value=location)
    folder.mkdir(exist_ok=True)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return folder / "model.onnx"


def test_external_weights_are_loaded(tmp_path):
    (tmp_path / "w.bin").write_bytes(np.float32([5, 6]).tobytes())
    model = read_model(save_with_external_weights(tmp_path, "w.bin"))
    assert user_case(model, {"x": np.float32([0, 0])}).graph.constants["w"].tolist() == [5, 6]


@pytest.mark.parametrize("location", ["../w.bin", "link.bin", "{tmp}/w.bin"])
def test_external_weights_outside_the_models_folder_are_refused(tmp_path, location):
    (tmp_path / "w.bin").write_bytes(bytes(8))
    path = save_with_external_weights(tmp_path / "model", location.format(tmp=tmp_path))
    (path.parent / "link.bin").symlink_to(tmp_path / "w.bin")
    with pytest.raises(UserError, match="outside its own folder"):
        read_model(path)


def test_endless_nesting_is_refused_before_it_is_parsed(tmp_path):
    (tmp_path / "deep.onnxtxt").write_text("g () => (float y) {" + "y = If<a=g () => () {" * 10**5)
    with pytest.raises(UserError, match="levels deep"):
        read_model(tmp_path / "deep.onnxtxt")


def test_a_small_model_with_a_huge_result_is_refused():
    text = "(float x) => (float[A,B] y) <int64[2] s = {1000000, 1000000}> { y = Expand(x, s) }"
    with pytest.raises(UserError, match="past the limit"):
        case_from(text, x=1)


@pytest.mark.parametrize("sizes", ["Identity(wanted)", "Add(wanted, zero)"])
def test_naming_dimensions_leaves_the_length_of_a_shape_operand_fixed(sizes):
    text = f"""(float[1,1,2,3] x, int64[4] wanted) => (float[1,1,4,6] y) <int64 zero = {{0}}>
    {{ sizes = {sizes} y = Resize(x, , , sizes) }}"""
    read = case_from(text, x=np.ones((1, 1, 2, 3)), wanted=[1, 1, 4, 6])
    model = onnx.load_from_string(model_bytes(read.edited(), dynamic=True))
    onnx.checker.check_model(model, full_check=True)
    assert "(float[1,1,n2,n3] x, int64[4] wanted)" in onnx.printer.to_text(model)
