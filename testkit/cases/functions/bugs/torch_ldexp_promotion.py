"""ldexp of a float16 mantissa and a float32 exponent comes back as float16 instead of float32."""

import torch


def f(mantissa, exponent):
    return torch.ldexp(mantissa, exponent)


def inputs():
    return torch.tensor([1.5, -0.75, 3.0], dtype=torch.float16), torch.tensor([2.0, 5.0, -1.0])
