"""Find the exception that a PyTorch function raises, and whether a compiler may lose it."""

from __future__ import annotations

import math
import re
import traceback
from pathlib import Path
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten, tree_map_only

from ...runner.raising import Raise, raises_of
from ..calling.framework import Framework
from ..calling.loading import FILE, BadFunction, loaded
from ..calling.observation import Observations
from ..reference.notes import Raised
from .draws import python_generators

# Limits of PyTorch's eager mode, which a compiler may overcome: a message, and what it means.
_LIMITS = {
    r"not (yet |currently )?implemented|Could not run '|[Uu]nsupported (dtype|device|scalar)": (
        "eager mode lacks the kernel"
    ),
    r"refers? to a single memory location": "eager mode cannot write to memory that overlaps",
    r"modified by an inplace operation": "eager mode has overwritten what its backward pass needs",
    r"can't allocate memory|out of memory": "eager mode needs more memory",
}
_DEAD = "nothing depends on the operation that raises it"
_RANDOM = "it may depend on random numbers"
_FILLERS = ((0, 0), (math.nan, 1), (math.inf, 3), (-math.inf, -1))  # for floats, and for the rest


def first_exception(framework: Framework) -> Raised | None:
    """Make the calls uncompiled, and describe the first exception that `f` raises."""
    with framework.uncompiled(), loaded(framework) as file:
        calls = framework.prepared_calls(file)
        generators = _generators()
        for arguments in calls:
            with framework.calling(file, arguments.number):
                try:
                    arguments.pass_to(file.f)
                except Exception as error:
                    raised, is_random = raises_of(error)[0], generators != _generators()
                    frames = traceback.extract_tb(error.__traceback__)
                    break
        else:
            return None
    line = next((f.lineno for f in reversed(frames) if Path(f.filename).name == FILE), None)
    excuse = eager_limit(raised) or (_RANDOM if is_random else "")
    excuse = excuse or (_DEAD if _is_dead(framework, arguments.number) else "")
    return Raised(arguments.number, raised, line, excuse)


def _generators() -> object:
    return python_generators(), torch.get_rng_state().numpy().tobytes()


def eager_limit(raised: Raise) -> str:
    """Name the limit that an exception stands for. One that the user's code raises is meant."""
    if raised.is_explicit and raised.module.partition(".")[0] != "torch":
        return ""
    return next((why for sign, why in _LIMITS.items() if re.search(sign, raised.message)), "")


def _is_dead(framework: Framework, number: int) -> bool:
    """Tell whether a call ends alike, whatever the operators that raise are made to return."""
    outcomes = []
    for fillers in _FILLERS:
        with framework.uncompiled(), loaded(framework) as file:
            seen = Observations(framework)
            try:
                with _Filling(*fillers):
                    framework.observe(
                        file, file.f, framework.prepared_calls(file)[: number + 1], seen
                    )
            except BadFunction:
                raise
            except Exception:
                return False
        if any(entry["text"] == "raises" for entry in seen.entries.values()):
            return False
        entries = seen.entries.values()
        outcomes.append([(e["text"], "values" in e and e["values"].tobytes()) for e in entries])
    return all(outcome == outcomes[0] for outcome in outcomes)


class _Filling(TorchDispatchMode):
    """Makes up the results of each operator that raises."""

    def __init__(self, for_floats: float, for_others: int) -> None:
        super().__init__()
        self._for_floats, self._for_others = for_floats, for_others

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        try:
            return func(*args, **(kwargs or {}))
        except Exception:
            if not func._schema.returns:  # it is a check, and there only to raise
                raise
        if func._schema.is_mutable:
            return self._filled((kwargs or {}).get("out", args[0]))
        device = next(t.device for t in tree_flatten((args, kwargs))[0] if torch.is_tensor(t))
        args, kwargs = tree_map_only(torch.Tensor, lambda t: t.to("meta"), (args, kwargs or {}))
        shaped = func(*args, **kwargs)
        return tree_map_only(
            torch.Tensor, lambda t: self._filled(torch.empty_like(t, device=device)), shaped
        )

    def _filled(self, tensor: Any) -> Any:
        if tensor.is_floating_point() or tensor.is_complex():
            return tensor.fill_(self._for_floats)
        return tensor.fill_(self._for_others if tensor.dtype.is_signed else abs(self._for_others))
