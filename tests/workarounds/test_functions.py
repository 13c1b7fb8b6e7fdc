"""`workaround` and `check --rewrite` on functions."""

import re

from tensorhunt.commands.check import check
from tensorhunt.triage.oracle.verdicts import Kind
from testkit.commands import tensorhunt
from testkit.functions import FUNCTIONS, source_of, trial_of, verdict_of


def test_one_line_changes_and_the_rest_keeps_its_text(executor, tmp_path):
    given, out = FUNCTIONS / "bugs/jax_nested_update_clamp.py", tmp_path / "fixed.py"
    done = tensorhunt("workaround", given, "-o", out)
    assert len(set(given.read_text().splitlines()) - set(out.read_text().splitlines())) == 1
    assert re.search(r"on 3 sets of inputs.*\n.*A call takes \S+ ms, and took", done.stdout)
    assert "'xla_disable_hlo_passes': 'algsimp'" in done.stdout
    assert "spells out sizes" not in done.stderr
    assert verdict_of(executor, trial_of(out.read_text(), "jax")).kind is Kind.OK


def test_the_variants_of_a_sound_function_pass(executor):
    source = source_of("return jnp.tanh(x * 2).sum(0)", "jnp.arange(6.0).reshape(2, 3)", "jax")
    verdict = check(executor, trial_of(source, "jax"), rewrite=True)[1]
    assert verdict.kind is Kind.OK
    assert re.search(r"variants that passed: [3-6]$", verdict.detail)
