"""tensorhunt hunts bugs in tensor compilers.

The public interface is the command line, the config, and the names in `__all__`. Everything else
that this distribution installs is internal, and may change in any release.
"""

__all__ = ["__version__"]


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module 'tensorhunt' has no attribute {name!r}")
    from importlib.metadata import version

    return version("tensorhunt")


__version__: str
