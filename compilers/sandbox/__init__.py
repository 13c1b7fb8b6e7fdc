"""A warm child process that runs programs. It isolates faults; it is not a security boundary."""

from compilers.sandbox.process import BrokenTarget, Sandbox, Setback

__all__ = ["BrokenTarget", "Sandbox", "Setback"]
