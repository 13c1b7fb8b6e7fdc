"""An arena of named buffers. One is read that was never allocated."""

import ctypes
import faulthandler
import struct

faulthandler.enable()
ALIGNMENT = 64


def aligned(size):
    return (size + ALIGNMENT - 1) // ALIGNMENT * ALIGNMENT


def plan(sizes):
    offsets, end = {}, 0
    for name, size in sizes.items():
        offsets[name] = end
        end += aligned(size)
    return offsets, end


def write(addresses, name, values):
    data = struct.pack(f"{len(values)}f", *values)
    ctypes.memmove(addresses[name], data, len(data))


def read(addresses, name, count):
    data = ctypes.string_at(addresses.get(name, 8), 4 * count)
    return struct.unpack(f"{count}f", data)


def main():
    offsets, total = plan({"input": 256, "weights": 1024, "output": 256})
    arena = ctypes.create_string_buffer(total)
    addresses = {name: ctypes.addressof(arena) + offset for name, offset in offsets.items()}
    print(f"{total} bytes for {len(addresses)} buffers")
    write(addresses, "input", [float(n) for n in range(16)])
    write(addresses, "weights", [0.5] * 16)
    inputs, weights = read(addresses, "input", 16), read(addresses, "weights", 16)
    bias = read(addresses, "bias", 16)
    write(addresses, "output", [x * w + b for x, w, b in zip(inputs, weights, bias, strict=True)])
    print(read(addresses, "output", 16))


if __name__ == "__main__":
    main()
