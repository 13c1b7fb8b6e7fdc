"""Random operators whose results other statements go on to compute with."""

from __future__ import annotations

from ..builder import Builder
from ..statements import writes
from ..statements.transforms import is_float

_FILLS = (
    *("uniform_()", "uniform_(-2, 3)", "normal_()", "normal_(1, 2)", "bernoulli_(0.4)"),
    *("exponential_(2)", "log_normal_(0, 0.5)", "geometric_(0.4)", "random_(1, 7)", "random_(5)"),
)


def random_operator(b: Builder) -> None:
    x = b.operand(is_float)
    size, p = b.size_text(x.shape), b.one_of(0.25, 0.5, 0.5, 0.75, 0.0, 1.0)
    dropout = b.one_of(*4 * ["dropout"], "dropout1d", "dropout2d", "alpha_dropout")
    b.bind(
        b.one_of(
            *4 * [f"F.{dropout}({x}, {p}, training={b.chance(0.9)})"],
            f"torch.native_dropout({x}, {p}, True)[{b.one_of(0, 1)}]",
            f"{x} * torch.{b.one_of('rand', 'randn')}_like({x})",
            f"{x} + torch.{b.one_of('rand', 'randn')}({size}, dtype={x.dtype})",
            f"torch.{b.one_of('rand', 'randn')}_like({x}, dtype=torch.float64)",
            f"torch.randint({b.one_of('5', '-3, 4')}, {size})",
            f"torch.randint_like({x}, {b.one_of('5', '2, 9')})",
            f"{x}[torch.randperm({b.integer_text(x.shape[0])})]",
            f"torch.bernoulli({x}.detach().sigmoid())",
            f"torch.normal({b.one_of(f'{x}, 2.0', f'1.0, {x}.abs()', f'{x}, {x}.abs()')})",
            f"torch.multinomial({x}.detach().flatten().softmax(0), 2, {b.chance(0.5)})",
            f"F.gumbel_softmax({x}, tau=2.0)",
            f"{x} * torch.zeros_like({x}).{b.rng.choice(_FILLS)}",
        )
    )


def random_write(b: Builder) -> None:
    x = writes.writable(b)
    b.do(b.one_of(*3 * [f"{x}.{b.rng.choice(_FILLS)}"], f"F.dropout({x}, 0.5, inplace=True)"))
