"""Read the options of a function that its author has put through jax.jit."""

from __future__ import annotations

from typing import Any

import jax


def without_jit(f: Any) -> tuple[Any, dict[str, Any]]:
    """Return the function inside a `jax.jit`, and the options that a second one would lose."""
    if type(f).__name__ != "PjitFunction" or not hasattr(f, "_jit_info"):  # a copy has none
        return f, {}
    names = ("static_argnums", "static_argnames", "donate_argnums", "donate_argnames")
    options = {name: getattr(f._jit_info, name) for name in (*names, "keep_unused")}
    options["compiler_options"] = dict(getattr(f._jit_info, "compiler_options_kvs", ()))
    options = {name: value for name, value in options.items() if value}
    for side in ("in", "out"):
        leaves = getattr(f._jit_info, f"{side}_shardings_leaves")
        given = [leaf if isinstance(leaf, jax.sharding.Sharding) else None for leaf in leaves]
        if options and any(given):
            tree = getattr(f._jit_info, f"{side}_shardings_treedef")
            options[f"{side}_shardings"] = tree.unflatten(given)
    return (f.__wrapped__, options) if options else (f, {})
