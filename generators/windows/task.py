"""The task that cuts the windows of a function in the sandbox."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...functions.tasks import Study
from .cutting import windows_of
from .window import Listing


@dataclass(frozen=True)
class CutWindows(Study[Sequence[str]]):
    """Returns the sources of at most so many windows of the function's first call."""

    most: int

    def perform(self) -> Sequence[str]:
        listing: Listing
        if self.conditions.framework == "torch":
            from .torch_listing import TorchListing

            listing = TorchListing(self.conditions)
        else:
            from .jax_listing import JaxListing

            listing = JaxListing(self.conditions)
        return windows_of(listing, self.most)
