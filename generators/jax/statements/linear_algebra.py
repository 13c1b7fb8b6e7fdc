"""Decompositions and solves, of matrices that are well-conditioned whatever the inputs are.

Only what is mathematically unique is kept, so the signs of eigenvectors cancel in each formula.
"""

from __future__ import annotations

from ...building.builder import Rejected
from ...building.outline import tuple_of
from ..builder import Builder, Value

_LARGEST = 130  # rows, which is past the size of a block in XLA's own algorithms
# In these, `a` is the matrix, `y` has as many rows, and each `flag` is drawn anew.
_OF_SQUARE = (
    *("jnp.linalg.inv({a})", "jnp.linalg.solve({a}, {y})", "jnp.linalg.slogdet({a})"),
    *("jnp.linalg.det({a} / {n})", "jnp.linalg.matrix_power({a}, -2)", "lax.linalg.lu({a})"),
    *("jax.scipy.linalg.lu({a}, permute_l={flag})", "jnp.linalg.cond({a}, 1)"),
    "jax.scipy.linalg.lu_solve(jax.scipy.linalg.lu_factor({a}), {y}, trans={trans})",
    "lax.linalg.lu_pivots_to_permutation(lax.linalg.lu({a})[1], {n} + {trans})",
)
_OF_RECTANGULAR = (
    *("lax.linalg.lu({a})", "jnp.abs(jnp.linalg.qr({a}, 'r'))", "jnp.linalg.svdvals({a})"),
    *("jnp.linalg.pinv({a})", "jnp.linalg.matrix_norm({a}, ord='nuc')"),
    "(lambda q, r: (jnp.abs(q), q @ r))(*jnp.linalg.qr({a}))",
    "(lambda u, s, v: (u @ v, s))(*jnp.linalg.svd({a}, full_matrices=False))",
)
_OF_POSITIVE = (
    *("jnp.linalg.cholesky({a}, upper={flag})", "jnp.linalg.eigvalsh({a}, UPLO={side!r})"),
    "lax.linalg.cholesky({a}, symmetrize_input={flag})",
    "jax.scipy.linalg.cho_solve(jax.scipy.linalg.cho_factor({a}, lower={flag}), {y})",
    "(lambda v, w: (v * w[..., None, :] ** 2) @ v.conj().mT)(*lax.linalg.eigh({a}, lower={flag}))",
    "lax.linalg.cholesky_update(jnp.triu({a}), {y}[..., 0])",
)


def _matrix(b: Builder, *, is_square: bool = True) -> Value:
    """Add a matrix whose diagonal outweighs the rest, and rises so that no eigenvalues are near."""
    if not b.aims.has_lapack:
        raise Rejected
    fits = ("float32", "float64", "complex64", "complex128")
    dtype = next((dtype for dtype in b.palette.dtypes if dtype in fits), "float32")
    dtype = "complex64" if b.chance(0.15) else dtype
    n = min(b.size(), _LARGEST)
    shape = [*(b.one_of(1, 2, 3, 4) for _ in range(b.one_of(0, 1, 1, 2))), n, n]
    shape[-1] = n if is_square else min(b.size(), _LARGEST)
    subject = b.subject
    if subject and subject.rank > 1 and (subject.shape[-1] == subject.shape[-2] or not is_square):
        shape, dtype = subject.shape, subject.dtype
    x = b.operand(shape=shape, dtype=dtype)
    rows, columns = shape[-2:]
    diagonal = f"np.eye({rows}, {columns}) * np.arange(3, {3 * columns + 3}, 3)"
    return b.let(f"{x} / (jnp.abs({x}) + 1) / {rows} + ({diagonal}).astype({dtype!r})")


def _right_side(b: Builder, a: Value) -> Value:
    return b.operand(shape=[*a.shape[:-1], b.one_of(1, 2, b.size())], dtype=a.dtype, reuse=0.5)


def _apply(b: Builder, formula: str, a: Value) -> None:
    y = _right_side(b, a) if "{y}" in formula else ""
    details = {"flag": b.chance(0.5), "side": b.one_of("L", "U"), "trans": b.one_of(0, 1, 2)}
    b.compute(formula.format(a=a, y=y, n=a.shape[-1], **details))


def _with_rows_rolled(b: Builder, a: Value) -> Value:
    """Mostly move the large elements off the diagonal, so that elimination has to pivot."""
    return b.let(f"jnp.roll({a}, {b.one_of(1, 2, -1)}, -2)") if b.chance(0.7) else a


def elimination(b: Builder) -> None:
    _apply(b, b.rng.choice(_OF_SQUARE), _with_rows_rolled(b, _matrix(b)))


def factorization(b: Builder) -> None:
    _apply(b, b.rng.choice(_OF_RECTANGULAR), _with_rows_rolled(b, _matrix(b, is_square=False)))


def positive_definite(b: Builder) -> None:
    a = _matrix(b)
    _apply(b, b.rng.choice(_OF_POSITIVE), b.let(f"{a} + {a}.conj().mT"))


def triangular_solve(b: Builder) -> None:
    a = _matrix(b)
    is_left, y = b.chance(0.5), _right_side(b, a)
    names = ("lower", "transpose_a", "conjugate_a", "unit_diagonal")
    flags = "".join(f", {name}=True" for name in names if b.chance(0.4))
    side = f"{y}, left_side=True" if is_left else f"{y}.mT"
    b.let(f"lax.linalg.triangular_solve({a}, {side}{flags})")


def tridiagonal_solve(b: Builder) -> None:
    a = _matrix(b)
    bands = (
        f"{a}[..., 0] / 9",
        f"jnp.diagonal({a}, 0, -2, -1)",
        f"{a}[..., -1] / {9 * a.shape[-1]}",
    )
    b.let(f"lax.linalg.tridiagonal_solve{tuple_of([*bands, _right_side(b, a)])}")
