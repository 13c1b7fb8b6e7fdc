"""A warm child process that runs programs. It isolates faults; it is not a security boundary."""

from compilers.sandbox.process import BrokenTarget, GpuIsFull, Sandbox, Setback

__all__ = ["BrokenTarget", "GpuIsFull", "Sandbox", "Setback"]
