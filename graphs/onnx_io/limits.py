"""Size limits for models. All lie well above the real models that one machine can check."""

from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.tensors import TensorType

MODEL_BYTES = 2**31 - 1  # weights included; one ONNX message can hold no more
NODES = 100_000
NESTING = 16  # levels of subgraphs within subgraphs
RANK = 32
TENSOR_ELEMENTS = 2**28


def check_tensor(name: str, type_: TensorType) -> None:
    if type_.rank > RANK or max((type_.size, *type_.shape)) > TENSOR_ELEMENTS:
        raise UserError(
            f"tensor {name!r} is {type_}, past the limit of {TENSOR_ELEMENTS:,} elements and rank "
            f"{RANK}; use smaller dimensions or check a part of the model"
        )
