"""The errors that a sandbox raises. A compiler's own failure is an outcome, not an error."""

from tensorhunt.graphs.errors import UserError


class BrokenTarget(UserError):
    """The compiler cannot run on this machine at all."""


class Setback(BrokenTarget):
    """The compiler cannot run for now, for lack of disk or memory. This is no bug, and may pass."""


class GpuIsFull(Setback):
    """The GPU ran out of memory, because of this program or of others on the same card."""


class Abandoned(Exception):
    """Raised in a sandbox's caller when its running program is no longer wanted, as on Ctrl-C."""
