"""What a function case knows of its own source. Comments, strings and local names do not count."""

import pytest

from tensorhunt.functions.case import FunctionCase


@pytest.mark.parametrize(
    ("name", "has_it", "lacks_it"),
    [
        ("has_later_calls", "more_inputs = lambda: []", "def f():\n    more_inputs = 1"),
        ("has_later_calls", "from data import more as more_inputs", "# def more_inputs():"),
        ("has_gradients", "GRAD = 1", "GRAD = True\nGRAD = False"),
        ("has_compile_options", "f, COMPILE = load()", "'''\nCOMPILE = {}\n'''"),
        ("has_dynamic_shapes", "COMPILE = {'dynamic': True}", "x = {'dynamic': True}"),
        ("is_kernelbench", "def get_inputs(): ...", "f = 1\ndef get_inputs(): ..."),
        ("is_sharded", "lax.with_sharding_constraint(x, s)", "# with_sharding_constraint"),
        ("uses_layers", "torch.nn.Linear(2, 2)", "torch.nn.functional.relu(cnn.x)"),
        ("reads_layout", "x.stride(0)", "conv(x, stride=self.stride)"),
        ("takes_derivatives", "jax.value_and_grad(g)", "torch.no_grad()  # no gradient"),
        ("may_compile_parts", "g = torch.compile(g)", "compiled = 1"),
    ],
)
def test_a_property_follows_the_code(name, has_it, lacks_it):
    assert getattr(FunctionCase(has_it, "torch"), name)
    assert not getattr(FunctionCase(lacks_it, "torch"), name)
