"""What Python can ask of a tensor, and calls of NumPy, both of which Dynamo answers by itself."""

from __future__ import annotations

from ..builder import Builder
from ..tensors import any_dtype
from .expressions import EXPRESSIONS
from .grammar import Writer, alternatives
from .semantics import add_result

_OF_ANY_TENSOR = alternatives("""
    $X.shape ; $X.size($index) ; $X.size()[$bound:$bound] ; $X.ndim ; $X.numel() ; len($X)
    $X.dtype ; $X.type() ; $X.element_size() ; $X.nbytes ; $X.itemsize ; $X.is_floating_point()
    $X.is_complex() ; $X.is_signed() ; $X.requires_grad ; $X.device.type ; $X.layout ; $X.is_cpu
    $X.get_device() ; torch.result_type($X, $operand) ; torch.finfo($X.dtype).eps
    $X.dtype.itemsize
    torch.iinfo($X.dtype).max ; torch.promote_types($X.dtype, $Y.dtype) ; $X.is_same_size($Y)
    torch.can_cast($X.dtype, $Y.dtype) ; $X.shape == $Y.shape ; $X.shape + (1,) ; $X.shape.numel()
    torch.broadcast_shapes($X.shape, $Y.shape) ; $X is $Y ; $X.to($Y.dtype) is $X ; str($X.shape)
    isinstance($X, torch.FloatTensor) ; isinstance($X, nn.Parameter) ; type($X).__name__
    hasattr($X, 'note') ; getattr($X, 'note', 1) ; $number in $X ; list($X)[-1] ; [*$X.shape]
    $X.new_tensor([1, 2.5]) ; $X.new_ones(2) ; $X.new([1, 2]) ; $X.type($Y.type()) ; $X.type_as($Y)
    $X.data ; $X.T ; $X.mT ; $X.real ; $X.H ; sum($X) ; abs($X) ; +$X ; divmod($X.numel(), 3)
    torch.tensor([$X.numel(), $number]) ; torch.as_tensor($X.shape) ; list(reversed($X))[0]
    $X.max(0)._fields ; $X.sort().values ; tuple($X.aminmax()) ; pow($X, 2) ; {$X: 1}.get($Y)
    max($X.sum(), $Y.sum()) ; min($X.sum(), $number) ; $X.long().sum().item() ; $X.long().tolist()
    copy.copy($X) ; torch.is_tensor($X) ; $X.shape.index($X.size(-1))
""")
# A compiler may lay out its own tensors as it likes, so these are asked only of arguments.
_OF_AN_ARGUMENT = alternatives("""
    $X.stride() ; $X.stride($index) ; $X.is_contiguous() ; $X.storage_offset() ; $X.is_conj()
    $X.is_neg() ; $X.is_leaf ; $X.grad is None ; $X.grad_fn is None ; $X._base is None
    $X.mT.is_contiguous() ; $X[1:].storage_offset() ; $X.contiguous() is $X ; $X.dim_order()
    $X.is_contiguous(memory_format=torch.channels_last) ; $X.untyped_storage().size()
    $X.is_set_to($Y) ; $X.data_ptr() == $Y.data_ptr() ; $X is $Y ; $X.requires_grad ; $X.dtype
    type($X).__name__ ; isinstance($X, nn.Parameter) ; $X.ndim
""")
_NUMPY = {
    "array": alternatives("""
        $X.numpy() ; $X.numpy() ; $Y.numpy() ; numpy.arange(1, 4) ; numpy.array([[1.5, -2], [0, 4]])
        $array + $array ; $array * $number ; $array // 2 ; $array % -3 ; $array / 4 ; $array ** 2
        $array > $number ; -$array ; $array.T ; $array[::-1] ; $array[$index] ; $array[..., None]
        $array.astype($dtype) ; $array.reshape(-1) ; $array.copy() ; $array.clip(-1, 2.5)
        $array.round() ; numpy.where($array > 0, $array, $number) ; $array[[0, -1]] ; $scalar
        $unary($array) ; $unary($array) ; $pairwise($array, $array) ; $pairwise($array, $scalar)
        $reduction($array) ; $reduction($array, axis=$index) ; numpy.roll($array, $index)
        numpy.sum($array, axis=0, keepdims=True, dtype=$dtype) ; numpy.tile($array, 2)
        numpy.concatenate([$array, $array], axis=None) ; numpy.stack([$array, $array], -1)
        numpy.full_like($array, $number) ; numpy.full(2, $number) ; numpy.linspace(0, $int, 4)
        numpy.asarray($list) ; numpy.array($array, dtype=$dtype) ; numpy.eye(3, k=$index)
        numpy.arange($index, 6, $stride) ; numpy.take($array, [1, 0]) ; numpy.repeat($array, 2)
    """),
    "scalar": alternatives(
        "numpy.float32(1.5) ; numpy.int8(3) ; numpy.float64(-2) ; numpy.bool_(1)"
    ),
    "dtype": alternatives("numpy.float32 ; float ; numpy.int32 ; int ; bool ; 'int16'"),
}
_NUMPY_FUNCTIONS = {
    "unary": """
        abs sign square floor rint trunc negative logical_not flip sort ravel squeeze diff
        transpose tril diag atleast_2d isfinite zeros_like unique
    """,
    "pairwise": """
        add subtract multiply maximum fmin equal logical_xor dot outer append kron isclose heaviside
    """,
    "reduction": """
        sum max min mean argmax argmin any all cumsum std var ptp median count_nonzero average
    """,
}
_NUMPY |= {w: [f"numpy.{name}" for name in names.split()] for w, names in _NUMPY_FUNCTIONS.items()}
_GRAMMAR = {**EXPRESSIONS, **_NUMPY, "operand": ("$Y", "$number")}
_ARRAY_USES = alternatives("""
    $array ; $array ; torch.as_tensor(numpy.array($array)).float() ; $array.shape
    $array.tolist() ; len($array)
""")


def tensor_query(b: Builder) -> None:
    """Return an attribute of a tensor, or what a builtin makes of it."""
    add_result(b, Writer(b, _GRAMMAR, X=b.operand(), Y=b.operand()).any_of(_OF_ANY_TENSOR))


def argument_query(b: Builder) -> None:
    """Return something about an argument that a later call may change, such as its layout."""
    x, y = (b.operand(lambda value: value.name in b.outline.inputs, reuse=1) for _ in range(2))
    add_result(b, Writer(b, _GRAMMAR, X=x, Y=y).any_of(_OF_AN_ARGUMENT))


def numpy_call(b: Builder) -> None:
    """Compute with NumPy on small whole numbers, so that no rounding decides a comparison."""
    shape = [b.size() for _ in range(b.one_of(1, 2))]
    dtypes = [b.rng.choice(b.palette.dtypes), any_dtype(b.rng)]
    x, y = (b.new_tensor(shape, dtype, "whole") for dtype in dtypes)
    add_result(b, Writer(b, _GRAMMAR, X=x, Y=y).any_of(_ARRAY_USES, b.one_of(2, 2, 3)))
