"""Read and write ONNX, which is the stored form of every graph case."""

from tensorhunt.graphs.onnx_io.reader import from_model
from tensorhunt.graphs.onnx_io.writer import model_bytes, to_model

__all__ = ["from_model", "model_bytes", "to_model"]
