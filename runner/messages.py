"""Send frozen values between tensorhunt and a sandbox, whatever Python and NumPy each of them has.

A packet is an 8-byte length, a JSON header of that length, and the blobs whose sizes that lists.
"""

from __future__ import annotations

import json
import pkgutil
import re
import struct
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

_LENGTH = struct.Struct("<Q")
_KIND = "\0kind"  # the key that marks what JSON cannot say by itself
_PACKAGE = __name__.partition(".")[0]


class Message:
    """A dataclass that can be sent. It holds JSON's types, bytes, arrays and other messages.

    A tuple arrives as a list, and a value of any other type as None.
    """


@cache
def load(name: str) -> Any:
    """Import an object by a name such as `package.module:Class`."""
    return pkgutil.resolve_name(re.sub(r"^tensorhunt\b", _PACKAGE, name))


def pack(value: object) -> bytes:
    blobs: list[bytes] = []

    def described(part: Any) -> Any:
        kind = type(part)
        if isinstance(part, Message):
            return {_KIND: f"{kind.__module__}:{kind.__name__}", **vars(part)}
        if isinstance(part, bytes):
            blobs.append(part)
            return {_KIND: "bytes", "size": len(part)}
        if not isinstance(part, (np.ndarray, np.generic)) or part.dtype.hasobject:
            return None
        blobs.append(part.tobytes())
        return {_KIND: "array", "size": part.nbytes, "dtype": part.dtype.str, "shape": part.shape}

    header = json.dumps(value, default=described).encode()
    return b"".join([_LENGTH.pack(len(header)), header, *blobs])


def unpack(read: Callable[[int], bytes]) -> Any:
    """Read one packet. Its blobs come in the order in which the header mentions them."""

    def restored(fields: dict[str, Any]) -> Any:
        kind = fields.pop(_KIND, None)
        if kind == "bytes":
            return read(fields["size"])
        if kind == "array":
            flat = np.frombuffer(read(fields["size"]), fields["dtype"])
            return flat.reshape(fields["shape"]).copy()
        if kind and not issubclass(load(kind), Message):
            raise TypeError(f"{kind} is no message")
        return load(kind)(**fields) if kind else fields

    return json.loads(read(_LENGTH.unpack(read(_LENGTH.size))[0]), object_hook=restored)
