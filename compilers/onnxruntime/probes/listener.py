"""ONNX Runtime logs the transformers that change a graph, and the sandbox's stderr is a file."""

import os
import re

import onnxruntime as ort

ort.set_default_logger_severity(1)


def fired():
    log = os.pread(2, 2**20, 0).decode(errors="replace")
    return re.findall(r"GraphTransformer (\S+) modified: 1", log)
