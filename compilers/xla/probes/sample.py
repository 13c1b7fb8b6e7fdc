"""A function file on which the hooks are tried. XLA's simplifier changes it."""

import jax


def f(x):
    return jax.lax.neg(jax.lax.neg(x)) * 2


def inputs():
    return (jax.numpy.arange(3.0),)
