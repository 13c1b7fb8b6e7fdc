"""Families of Python values that a careless guard takes for equal, and uses that tell them apart.

The members of a family differ in type, sign, order, length or identity. In a use, `$V` is the value
and `$X` a tensor.
"""

from __future__ import annotations

from .grammar import labelled, paragraphs

_FAMILIES = """
    value> 2 ; 3 ; 5 ; -1 ; 0 ; 1
    use> $X * $V ; $X + $V ; $X[:$V] ; $X + 1 if $V > 2 else $X - 1 ; $X.roll($V) ; $V // 2

    value> 0.5 ; 1.5 ; -2.0 ; 0.25
    use> $X * $V ; $X.clamp(max=$V) ; torch.full_like($X, $V) ; torch.add($X, $X, alpha=$V) ; $V * 2

    value> 1 ; 1.0 ; True ; 0 ; 0.0 ; False ; numpy.float64(1) ; numpy.int64(1)
    use> $X.long() * $V ; torch.full((2,), $V) ; torch.tensor([$V]) ; type($V).__name__ ; str($V)

    value> 0.0 ; -0.0 ; math.inf ; -math.inf ; math.nan
    use> $X * math.copysign(1, $V) ; torch.copysign($X, $V) ; str($V) ; $X.clamp(max=$V) ; $V != $V

    value> None ; 0 ; () ; '' ; 2 ; False ; [] ; torch.ones(())
    use> $X + 1 if $V is None else $X * 2 ; $X + 1 if $V else $X * 2 ; type($V).__name__

    value> 'sum' ; 'mean' ; 'amax' ; b'sum'
    use> getattr($X, $V)() ; $X + ($V == 'sum') ; $X * len($V) ; $V[0]

    value> [1, 2] ; (1, 2) ; [2, 1] ; [1, 2, 3] ; [1.0, 2.0] ; (True, 2) ; torch.Size([1, 2])
    value> collections.deque([1, 2]) ; range(1, 3) ; range(1, 4, 2)
    use> torch.tensor($V) ; $X * $V[-1] ; $X * len($V) ; $X * sum($V) ; list($V) ; $V == (1, 2)
    use> $X + (3 in $V) ; isinstance($V, tuple) ; [*reversed($V)]
    edit> $V.append(4) ; $V.reverse() ; $V[-1] = 7 ; $V.pop()

    value> {'a': 1, 'b': 2} ; {'b': 2, 'a': 1} ; {'a': 1, 'b': 2, 'c': 3} ; {'a': 2, 'c': 2} ; {}
    value> collections.OrderedDict(a=1, b=2) ; collections.defaultdict(int, a=1, b=2)
    use> $X * next(iter($V.values())) ; $X * $V.get('c', 5) ; $X + ('b' in $V) ; $X * len($V)
    use> list($V) ; {**$V} ; $V.copy() ; list($V.items()) ; bool($V) ; dict($V, z=0)
    use> (lambda **k: list(k))(**$V) ; $V == {'a': 1, 'b': 2} ; torch.utils._pytree.tree_leaves($V)
    edit> $V['c'] = 4 ; $V['a'] = $V.pop('a') ; del $V['b'] ; $V.move_to_end('a') ; $V.clear()

    value> {1: 5, 2: 6} ; {1.0: 5, 2: 6} ; {True: 5, 2: 6} ; {2: 6, 1: 5}
    use> torch.tensor(list($V)) ; str(list($V)) ; $X * $V[1] ; list($V.keys())

    value> {1, 2} ; {1, 3} ; frozenset({1, 2}) ; {1.0, 2.0} ; {1, 2, 3}
    use> $X + (3 in $V) ; $X * len($V) ; torch.tensor(sorted($V)) ; $X * max($V) ; $V == {1, 2}
    edit> $V.add(3) ; $V.discard(2) ; $V.symmetric_difference_update({2, 3})

    value> torch.sin ; torch.cos ; torch.Tensor.neg ; F.relu ; operator.neg ; abs ; nn.Tanh()
    value> lambda a: a + 1 ; lambda a: a + 2 ; torch.ops.aten.sin ; torch.ops.aten.cos.default
    use> $V($X) ; list(map($V, [$X]))

    value> (lambda k: lambda a: a * k)(2) ; (lambda k: lambda a: a * k)(3) ; lambda a, k=2: a * k
    value> (lambda v: lambda a, k=v: a * k)(4) ; (lambda v: lambda a, k=v: a * k)(5)
    value> (lambda v: lambda a, *, k=v: a * k)(6) ; (lambda v: lambda a, *, k=v: a * k)(7)
    use> $V($X)

    value> functools.partial(torch.add, other=1) ; functools.partial(torch.add, other=2)
    value> functools.partial(torch.mul, other=2) ; functools.partial(torch.add, other=1, alpha=3)
    value> functools.partial(torch.mul, 3) ; operator.methodcaller('add', 1)
    value> operator.methodcaller('add', 2) ; operator.itemgetter(0) ; operator.itemgetter(-1)
    use> $V($X)
    edit> $V.keywords['other'] = 5

    value> torch.full((), 2.0).mul ; torch.full((), 3.0).mul ; torch.full((), 2.0).add
    value> (2).__mul__ ; (3).__mul__ ; [4, 5].__getitem__ ; [4, 6].__getitem__ ; {1: 7}.get
    use> $X * $V(1)

    value> torch.tensor(2.0) ; torch.tensor(3.0) ; torch.tensor(2) ; torch.tensor([2.0]) ; 2.0
    value> nn.Parameter(torch.tensor(2.0)) ; torch.tensor(2.0, dtype=torch.float64)
    use> $X * $V ; $V + 1 ; $X * $V.item() ; $V.dtype ; $X * $V.dim()
    edit> $V.data.add_(1) ; $V.data = torch.tensor(5.0) ; $V.unsqueeze_(0)

    value> numpy.array([1, 2]) ; numpy.array([3, 1]) ; numpy.array([1.0, 2.0]) ; numpy.float32(2)
    value> numpy.array([1, 2, 3]) ; numpy.float32(3) ; numpy.array(2)
    use> torch.as_tensor($V) * 2 ; $V + 1 ; $X * int($V.sum()) ; $X * $V.size
    edit> $V[0] = 9

    value> torch.float32 ; torch.float64 ; torch.int32 ; float ; int ; bool
    use> $X.to($V) ; torch.ones(2, dtype=$V) ; str($V)

    value> slice(1) ; slice(1, None) ; slice(None, None, 2) ; 0 ; ... ; None ; [0] ; (0,) ; False
    use> $X[$V] * 2 ; [4, 5, 6][$V]

    value> types.SimpleNamespace(a=1) ; types.SimpleNamespace(a=1, b=2) ; types.SimpleNamespace(a=2)
    value> types.SimpleNamespace(b=2, a=1) ; collections.namedtuple('P', 'a b')(1, 2)
    value> collections.namedtuple('P', 'b a')(1, 2) ; type('K', (), {'a': 3}) ; type('K', (), {})()
    use> $X * $V.a ; $X * getattr($V, 'b', 5) ; $X + hasattr($V, 'b') ; list(vars($V))
    edit> $V.b = 4 ; del $V.a ; $V.a = 6 ; type($V).b = 7

    value> [torch.ones(2)] * 2 ; [torch.ones(2), torch.ones(2)] ; [[1]] * 2 ; [[1], [1]]
    use> $V[0] is $V[1] ; (operator.iadd($V[0], $V[0][:1]), $V[1] * 2)[1]
    edit> $V[1] = $V[0]

    value> iter([1, 2, 3, 4, 5, 6]) ; iter((7, 2, 3, 4, 5, 6)) ; iter(range(9)) ; itertools.count(2)
    value> itertools.count(2, 3) ; itertools.repeat(4) ; iter(range(0, 18, 2))
    use> $X * next($V)
    edit> next($V)
"""

FAMILIES = [labelled(paragraph)[1] for paragraph in paragraphs(_FAMILIES)]
