"""Read and write named arrays as `.npz` bytes. Any name works, and nothing is ever pickled."""

import io
import math
import zipfile
from collections.abc import Mapping
from typing import IO

import numpy as np

from tensorhunt.graphs.onnx_io import limits
from tensorhunt.graphs.tensors import Array, TensorType, portable


def to_npz(arrays: Mapping[str, Array]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.asarray(portable(array), order="C"), allow_pickle=False)
    return buffer.getvalue()


def from_npz(data: bytes) -> dict[str, Array]:
    """Read the arrays. Raise `ValueError` or `zipfile.BadZipFile` on anything but plain ones."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = {entry.removesuffix(".npy"): entry for entry in archive.namelist()}
        return {name: _read_array(name, archive.open(entry)) for name, entry in names.items()}


def from_npy(data: bytes) -> Array:
    return _read_array("arr_0", io.BytesIO(data))


def _read_array(name: str, file: IO[bytes]) -> Array:
    with file:
        if np.lib.format.read_magic(file) == (1, 0):
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(file)
        if dtype.hasobject:
            raise ValueError(f"array {name!r} is pickled; save it with a numeric dtype or as str")
        if dtype.itemsize > 8 and dtype.kind not in "US":
            raise ValueError(f"array {name!r} has the dtype {dtype}, which no model takes")
        limits.check_tensor(name, TensorType(dtype.name, shape))
        if dtype.itemsize * math.prod(shape) > limits.MODEL_BYTES + 1:
            raise ValueError(f"array {name!r} is larger than 2 GiB")
        file.seek(0)
        array = np.lib.format.read_array(file, allow_pickle=False)
    return array.astype(dtype.newbyteorder("="), order="C", copy=False)
