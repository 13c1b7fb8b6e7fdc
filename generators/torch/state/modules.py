"""Modules whose attributes, buffers, parameters, children and methods change.

Hooks are added and removed only inside `f`, and parameters are never tied between calls, since
Dynamo's settings say that it guards neither.
"""

from __future__ import annotations

import torch

from ...building.outline import block
from ..builder import Builder
from .grammar import Writer, alternatives, labelled, paragraphs
from .guards import some_changes, use_and_change
from .semantics import add_result

# Each paragraph has lines of `__init__`, what `forward` may do with them, and what may change.
_PARTS = """
    self.scale = $constant
    forward> y = y * self.scale ; y = y * getattr(self, 'other', self.scale) ; self.scale += 1
    change> $M.scale = $constant ; $M.other = $constant ; $M.scale = $parameter ; $M.scale = $vector

    self.register_buffer('total', $vector, persistent=$flag)
    forward> y = y + self.total ; self.total += 1 ; self.total = self.total * 2
    forward> y = y + sum(self.buffers()) ; self.register_buffer('total', self.total + 1)
    change> $M.total = $vector ; $M.total.add_(1) ; $M.register_buffer('more', $vector)
    change> $M.total = torch.tensor(2) ; $M.total.data = $vector ; $M._buffers['total'] = $vector

    self.weight = $parameter
    self.register_parameter('bias', None)
    forward> y = y * self.weight ; y = y if self.bias is None else y + self.bias
    forward> y = y + sum(p.sum() for p in self.parameters()) ; y = y * self.weight.requires_grad
    change> $M.weight = $parameter ; $M.bias = $parameter ; $M.weight.data = $vector
    change> $M.weight.data.mul_(2) ; $M.weight.requires_grad_(False) ; $M.bias = None
    change> torch.nn.utils.parametrize.register_parametrization($M, 'weight', $activation)
    change> torch.nn.utils.parametrize.remove_parametrizations($M, 'weight', False)

    self.child = $layer
    forward> y = self.child(y) ; y = self.child.forward(y)
    forward> y = y + isinstance(self.child, nn.Linear)
    change> $M.child = $layer ; $M.child.forward = torch.sin ; $M.child.train($flag)
    change> $M.child.bias = None ; $M.child.weight = nn.Parameter($M.child.weight.detach() * 2)
    change> $M.child.eps = 0.5 ; $M.child.negative_slope = 0.5 ; $M.child.momentum = 0.5
    change> torch.nn.utils.parametrize.register_parametrization($M.child, 'weight', $activation)
    change> $M.child.load_state_dict({k: v * 2 for k, v in $M.child.state_dict().items()})

    self.layers = $series
    forward> y = $chained ; y = self.layers[-1](y) ; y = y * len(self.layers) ; y = self.layers(y)
    forward> y = self.layers[1:][0](y) ; y = y * len(list(self.modules()))
    change> $M.layers.append($layer) ; $M.layers[-1] = $layer ; del $M.layers[0]
    change> $M.layers.insert(0, $layer) ; $M.layers = $series ; $M.layers[1] = $M.layers[0]
    change> $M.layers[0], $M.layers[1] = $M.layers[1], $M.layers[0]

    self.table = nn.ModuleDict({'a': $layer, 'b': $layer})
    forward> y = self.table['a'](y) ; y = next(iter(self.table.values()))(y)
    forward> y = y + ('c' in self.table) ; y = [m for _, m in self.table.named_children()][-1](y)
    change> $M.table['a'] = $layer ; $M.table['c'] = $layer ; $M.table['a'] = $M.table.pop('a')

    self.weights = nn.ParameterList([$parameter, $parameter])
    self.named = nn.ParameterDict({'a': $parameter})
    forward> y = y * self.weights[-1] ; y = sum(self.weights, y) ; y = sum(self.named.values(), y)
    change> $M.weights.append($parameter) ; $M.weights[1] = $parameter ; $M.named['b'] = $parameter

    self.history = []
    self.cache = None
    forward> self.history.append(y.detach() + 1) ; y = y * (len(self.history) + 1)
    forward> y, self.cache = y if self.cache is None else y + self.cache, y.detach() * 2
    change> $M.history.clear() ; $M.history = [$vector] ; $M.cache = None ; $M.cache = $vector

    self.activation = torch.tanh
    forward> y = self.activation(y) ; y = y * 2 if self.training else y - 1
    change> $M.activation = torch.cos ; $M.activation = $activation ; $M.train($flag)
"""
_ANY_CHANGE = alternatives("""
    $M.eval() ; $M.train(not $M.training) ; $M.forward = torch.cos ; $M = $C() ; $M.double().float()
    $C.forward = lambda self, y: y * 3 ; $M.requires_grad_($flag) ; $M = copy.deepcopy($M)
    $C.__call__ = lambda self, y: self.forward(y) + 1
""")
_GRAMMAR = {
    word: alternatives(table)
    for word, table in {
        "flag": "True ; False",
        "constant": "2 ; 3 ; 0.5 ; 2.0 ; -1 ; True",
        "vector": "torch.full(($N,), 1.5) ; torch.arange($N) + 0.5 ; torch.linspace(-1, 2, $N)",
        "parameter": "nn.Parameter($vector)",
        "activation": "nn.Tanh() ; nn.ReLU() ; nn.LeakyReLU(0.25) ; nn.Softplus() ; nn.Hardtanh()",
        "layer": """
            $activation ; $activation ; $G() ; nn.LayerNorm($N) ; nn.BatchNorm1d($N) ; nn.PReLU()
            nn.Identity() ; nn.Dropout(1.0) ; nn.Softmax(0)
        """,
        "series": "nn.Sequential($layer, $layer) ; nn.ModuleList([$layer, $layer])",
        "chained": "functools.reduce(lambda y, layer: layer(y), self.layers, y)",
        "call": """
            $M($X) ; $M($X) ; $M($X) ; $M.forward($X) ; $M(y=$X) ; $M($M($X))
            torch.func.functional_call($M, {k: v * 2 for k, v in $M.named_parameters()}, ($X,))
        """,
        "hook": """
            $M.register_forward_hook(lambda m, a, y: y * $S[0], prepend=$flag)
            $M.register_forward_hook(lambda m, a, k, y: y + len(k), with_kwargs=True)
            $M.register_forward_hook(lambda m, a, y: $S.append(len($S)), always_call=$flag)
            $M.register_forward_pre_hook(lambda m, a: tuple(v + $S[-1] for v in a), prepend=$flag)
            $M.register_forward_pre_hook(lambda m, a: $S.reverse())
            next($M.children()).register_forward_hook(lambda m, a, y: y - $S[0])
        """,
    }.items()
}
# A layer that is made between calls must get the same weights in every run.
_LINEAR = """
def $G():
    layer = nn.Linear($N, $N)
    layer.weight.data, layer.bias.data = torch.ones($N, $N).tril(), torch.ones($N)
    return layer
"""


def changing_module(b: Builder) -> None:
    """Define a module with a few random parts, call it, and change those parts."""
    width = b.one_of(2, 3, 4)
    x = b.operand(shape=[b.one_of(3, 4), width], dtype=torch.float32)
    writer = Writer(b, _GRAMMAR, X=x, N=width)
    parts = b.rng.sample(list(map(labelled, paragraphs(_PARTS))), b.one_of(1, 1, 2))
    lines = [line for _, labels in parts for line in b.rng.sample(labels["forward"], 2)]
    init = block("def __init__(self)", ["super().__init__()", *(code for code, _ in parts)])
    forward = block("def forward(self, y)", [*b.rng.sample(lines, len(lines)), "return y + 1"])
    b.define(writer.write(_LINEAR))
    b.define(writer.write(block("class $C(nn.Module)", [init, forward]), 3))
    b.define(writer.write("$M = $C().train($flag)"))
    changes = 3 * [change for _, labels in parts for change in labels["change"]]
    changes += some_changes(b, _ANY_CHANGE)
    if b.chance(0.3):
        b.define(writer.write("$S = [2, 3]"))
        changes += 5 * ["$S[0] += 1"]
        for _ in range(b.one_of(1, 2)):
            _add_hook(b, writer)
    use_and_change(b, writer.write("$call"), lambda: writer.any_of(changes, 3))


def _add_hook(b: Builder, writer: Writer) -> None:
    """Register a hook for good, or for one call of the module inside `f`."""
    if b.chance(0.6):
        b.define(writer.write("$hook", 2))
        return
    handle = b.new_name("h")
    b.do(f"{handle} = {writer.write('$hook', 2)}")
    add_result(b, writer.write("$call"))
    b.do(f"{handle}.remove()")
