"""Real errors of each compiler, with their right verdicts: a refusal, or a bug.

Their types, places and words decide. `fails_uncompiled` stands for the run that some refusals need.
"""

from pathlib import Path

import pytest
import yaml

from tensorhunt.compilers.refusals import is_worded_as_refusal, matching_refusals
from tensorhunt.compilers.registry import adapter_for
from tensorhunt.compilers.trial import Failure
from tensorhunt.runner.raising import Raise

ERRORS = [
    pytest.param(path.stem, error, id=f"{path.stem}-{number}")
    for path in sorted((Path(__file__).parent / "errors").glob("*.yaml"))
    for number, error in enumerate(yaml.safe_load(path.read_text("utf-8")))
]


@pytest.mark.parametrize(("compiler", "error"), ERRORS)
def test_a_real_error_gets_its_verdict(compiler, error):
    adapter, raises = adapter_for(compiler), [Raise(**fields) for fields in error["raises"]]
    failure = Failure("error", "build", str(raises[0]), raises=raises)
    if error["form"] == "function":
        matching = matching_refusals(failure, adapter.refusals, adapter.error_wrappers)
        is_refusal = any(not r.confirmed_by or error.get("fails_uncompiled") for r in matching)
    else:
        is_listed = matching_refusals(failure, adapter.refusals, adapter.error_wrappers)
        is_refusal = is_listed or is_worded_as_refusal(failure, adapter.declining, ())
    assert ("unsupported" if is_refusal else "error") == error["verdict"]
