"""Read and write named arrays as `.npz` bytes. Any name works, and nothing is ever pickled."""

import io
import zipfile
from collections.abc import Mapping

import numpy as np

from graphs.onnx_io import limits
from graphs.tensors import Array, TensorType, portable


def to_npz(arrays: Mapping[str, Array]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, np.asarray(portable(array), order="C"), allow_pickle=False)
    return buffer.getvalue()


def from_npz(data: bytes) -> dict[str, Array]:
    """Read the arrays. Raise `ValueError` or `zipfile.BadZipFile` on anything but plain ones."""
    arrays = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for entry in archive.namelist():
            name = entry.removesuffix(".npy")
            with archive.open(entry) as member:
                if np.lib.format.read_magic(member) == (1, 0):
                    shape, _, dtype = np.lib.format.read_array_header_1_0(member)
                else:
                    shape, _, dtype = np.lib.format.read_array_header_2_0(member)
                if dtype.hasobject:
                    raise ValueError(f"array {name!r} is pickled; save it with a numeric dtype")
                if dtype.itemsize > 8:
                    raise ValueError(f"array {name!r} has the dtype {dtype}, which no model takes")
                limits.check_tensor(name, TensorType(dtype.name, shape))
                member.seek(0)
                array = np.lib.format.read_array(member, allow_pickle=False)
            arrays[name] = array.astype(dtype.newbyteorder("="), order="C", copy=False)
    return arrays
