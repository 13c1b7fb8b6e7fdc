"""The request that a sandbox takes, and the answers that it gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from .messages import Message
from .raising import Raise

Reply = TypeVar("Reply")
Reply_co = TypeVar("Reply_co", covariant=True)
Inputs = Mapping[str, Any]  # NumPy arrays by name


class Task(Message, Generic[Reply_co]):
    """Something for the sandbox to do. Its methods run there, so only they may import a compiler.

    A task that takes inputs overrides `build`, and any other one `perform`.
    """

    def build(self) -> Callable[[Inputs], Reply_co]:
        """Do the part that is needed only once, and return the part that takes the inputs."""
        return lambda inputs: self.perform()

    def perform(self) -> Reply_co:
        raise NotImplementedError


@dataclass(frozen=True)
class Request(Message):
    """Asks the sandbox to write the files, to build the task, and to call it with the inputs."""

    task: Task[Any] | None  # None stands for the latest task, which is not built again
    files: Mapping[str, bytes]
    inputs: Inputs


@dataclass(frozen=True)
class Ready(Message):
    """Says that the sandbox has imported its compiler."""

    version: str
    machine: Mapping[str, str]


@dataclass(frozen=True)
class Built(Message):
    """Says that the task has been built, so that a crash from here on is one of its call."""


@dataclass(frozen=True)
class Returned(Message):
    """Carries the task's reply."""

    reply: Any
    fired: Sequence[str]  # the passes that the compiler's listener has seen


@dataclass(frozen=True)
class Raised(Message):
    """Describes the exception that has ended the task."""

    message: str
    trace: str
    raises: Sequence[Raise]
