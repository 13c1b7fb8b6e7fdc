"""Make function cases from short texts, and judge them."""

import textwrap
from pathlib import Path

from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.functions.case import FunctionCase
from tensorhunt.triage.registry import form_of

FUNCTIONS = Path(__file__).parent / "cases/functions"
_HEADS = {
    "torch": "import torch\nimport torch.nn.functional as F\n",
    "jax": "import jax\nimport jax.numpy as jnp\n",
}


def source_of(body, arguments, framework="torch", parameters="x", rest=""):
    """A file whose `f` has this body, starting in line 4."""
    f = f"def f({parameters}):\n{textwrap.indent(textwrap.dedent(body).strip(), '    ')}"
    return (
        f"{_HEADS[framework]}{f}\ndef inputs():\n    return {arguments},\n{textwrap.dedent(rest)}"
    )


def trial_of(source, framework="torch", strict=False, **choices):
    target = Target.named("inductor" if framework == "torch" else "xla")
    return Trial(FunctionCase(source, framework), target, Choices(**choices), strict)


def verdict_of(executor, trial):
    return form_of(trial.case).check(executor, trial)[1]


def lines_of_code(source):
    """Count the lines of all definitions, without the blank ones."""
    lines = (line for line in source.splitlines() if line.strip())
    return sum(not line.startswith(("import ", "from ", "COMPILE", "GRAD")) for line in lines)
