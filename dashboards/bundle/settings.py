"""Check the settings in `bug.json` that go into a program, so that they stay data."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, TypeAdapter, ValidationError

from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.registry import adapters, check_options
from tensorhunt.compilers.trial import Target
from tensorhunt.dashboards.bundle.reading import read_summary
from tensorhunt.functions.case import FunctionCase
from tensorhunt.graphs.errors import UserError
from tensorhunt.triage.oracle.verdicts import Kind

_CHOICES = TypeAdapter(Choices)
_PLAIN_WORD = re.compile(r"[\w .:/+-]*")  # no quote or bracket can end it
_OPTION_NAME = re.compile(r"[A-Za-z0-9_.]+")


def _plain_choices(stored: object) -> Choices:
    """Read the choices, and refuse those whose text could become code in a program."""
    choices = _CHOICES.validate_json(json.dumps(stored), strict=True)
    words = [*choices.spellings.values(), *choices.layouts.values(), choices.stage]
    odd = [word for word in words if not _PLAIN_WORD.fullmatch(word)]
    if odd := odd + [name for name in choices.options if not _OPTION_NAME.fullmatch(name)]:
        raise ValueError(f"{odd[0]!r:.40} is no plain word")
    return choices


_Word = Annotated[str, Field(pattern=f"^{_PLAIN_WORD.pattern}$")]
_Count = Annotated[int, Field(ge=0, le=10_000)]


class _Settings(BaseModel):
    """The fields of `bug.json` that decide how its case is run and judged."""

    model_config = ConfigDict(strict=True)

    form: str
    device: _Word
    choices: Annotated[Choices, PlainValidator(_plain_choices)]
    culprit: list[str]
    verdict: Annotated[Kind, Field(strict=False)]
    complaint: str
    environment: dict[str, str]
    setup: str | None = None
    version: str = ""
    stage: _Word
    reproduced: Annotated[list[_Count], Field(min_length=2, max_length=2)]
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    memory: Annotated[int, Field(gt=0)] = 1


def checked_summary(folder: Path, name: object = "") -> dict[str, Any]:
    """Read `bug.json` in order to run its case. An error calls the bundle `name`, if given."""
    summary = read_summary(folder)
    try:
        _check_options(summary, _Settings.model_validate(summary))
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except UserError as error:
        problem = str(error)
    else:
        return summary
    raise UserError(
        f"the bug.json of {name or folder} has a setting that tensorhunt does not write "
        f"({problem:.300}), so nothing was run; reduce the case again to get a sound bundle"
    )


def _check_options(summary: Mapping[str, Any], settings: _Settings) -> None:
    """Require values that the adapter lists. A function is code anyway, and may have any option."""
    if (name := summary["compiler"]) in adapters():  # otherwise none of them is used
        is_function = settings.form == FunctionCase.form
        for options in (summary["options"], {} if is_function else settings.choices.options):
            target = Target.named(name, device=settings.device, options=options)
            check_options(target, for_functions=is_function)
