"""`tensorhunt.check`, as a user's pytest test calls it."""

import threading

import jax.numpy as jnp
import pytest
import torch

import tensorhunt

QUICK = {"backend": "aot_eager"}


class Block(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.norm = torch.nn.Linear(4, 4), torch.nn.BatchNorm1d(4)

    def forward(self, x):
        return self.norm(self.linear(x)).relu()


def test_a_correct_module_passes_and_is_left_as_it_was():
    block, later = Block(), [(torch.randn(5, 4),)]
    result = tensorhunt.check(block, torch.randn(3, 4), grad=True, more_inputs=later, compile=QUICK)
    assert result
    assert (result.compiler, result.verdict) == ("inductor", "ok")
    assert block.norm.num_batches_tracked == 0
    assert block.linear.weight.grad is None


def test_a_miscompiled_closure_fails_the_test():
    factor = 3
    with pytest.raises(
        tensorhunt.CompilerBug, match=r"argument x\[2\] is 0.0, expected 1.0"
    ) as bug:
        tensorhunt.check(lambda x: x.unfold(0, 2, 4).mul_(factor), torch.ones(11), compile=QUICK)
    assert isinstance(bug.value, AssertionError)
    assert bug.value.result.verdict == "wrong"


def test_arguments_that_share_memory_still_do():
    def write_then_read(part, whole):
        part.add_(1)
        assert whole[0] == 2
        return whole * 2

    whole = torch.ones(4)
    assert tensorhunt.check(write_then_read, whole[:2], whole, compile={"backend": "eager"})


def test_what_cannot_be_judged_warns_and_is_false():
    with pytest.warns(UserWarning, match="it draws random numbers"):
        assert not tensorhunt.check(torch.rand_like, torch.ones(3), compile=QUICK)


def test_a_jax_function_goes_to_xla():
    assert tensorhunt.check(lambda x, n: jnp.tanh(x) * n, jnp.ones(3), 2).compiler == "xla"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3,), "takes a function or a module"),
        ((abs, 3), "either PyTorch or JAX"),
        ((torch.sin, threading.Lock()), "cannot be pickled"),
        ((torch.mm, torch.ones(2), torch.ones(2)), "fails without the compiler: RuntimeError"),
    ],
)
def test_bad_input_is_a_user_error(arguments, message):
    with pytest.raises(tensorhunt.UserError, match=message):
        tensorhunt.check(*arguments)
