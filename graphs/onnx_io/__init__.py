"""ONNX in and out: the stored form of every case."""

from graphs.onnx_io.reader import from_model
from graphs.onnx_io.writer import model_bytes, to_model

__all__ = ["from_model", "model_bytes", "to_model"]
