"""Read from the sandbox's log which transformers of ONNX Runtime have changed a graph."""

from __future__ import annotations

import os
import re

import onnxruntime as ort

ort.set_default_logger_severity(1)


def fired() -> list[str]:
    log = os.pread(2, 2**20, 0).decode(errors="replace")
    return re.findall(r"GraphTransformer (\S+) modified: 1", log)
