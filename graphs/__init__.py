"""The graph type, the operator table, ONNX in and out, and the bounds reference."""
