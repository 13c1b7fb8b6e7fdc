"""Classes with special methods and inheritance, dataclasses, named tuples and enumerations."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from ...building.builder import Rejected
from ...building.outline import block
from ..builder import Builder
from .expressions import EXPRESSIONS
from .grammar import Writer, alternatives, labelled, paragraphs
from .semantics import add_caught, add_result, add_variable

# Each paragraph has members of a class, and the uses that reach them. `$A` and `$B` are instances,
# with a number in `v`. A method must not count its calls, since Python leaves that number open.
_MEMBERS = """
    def __$OPERATOR__(self, other):
        return $reply
    use> operator.__$OPERATOR__($A, $other) ; operator.__i$OPERATOR__($A, $other)

    def __r$OPERATOR__(self, other):
        return $reply
    use> operator.__$OPERATOR__($other, $B) ; operator.__i$OPERATOR__($other, $B) ; sum([$A, $B])

    def __i$OPERATOR__(self, other):
        self.v += 1
        return $reply
    use> operator.__i$OPERATOR__($A, $other)

    def __eq__(self, other):
        return self.v % 2 == getattr(other, 'v', other) % 2
    def __hash__(self):
        return self.v % 2
    use> $A == $other ; $other != $B ; $A in [1, $B] ; [$B, $A, 0].index($A) ; len({$A, $B, 1})
    use> {$A: 1, 0: 2}.get($B) ; ($A, 1) == ($B, 1) ; [$A, $B].count(1) ; {1: $A} == {1: $B}

    def __$COMPARISON__(self, other):
        return $verdict
    use> $A < $other ; $other >= $B ; $A > $B ; $other <= $A ; $A != $other ; $other == $B
    use> max($A, $B).v ; min([$A, $B]).v ; [o.v for o in sorted([$A, $B])] ; [$A] < [$B]

    def __len__(self):
        return self.v % 3
    use> len($A) ; bool($A) ; 1 if $B else 2 ; any([$A, $B]) ; not $A ; ($A or $B).v

    def __bool__(self):
        return self.v > 2
    use> bool($A) ; 1 if $B else 2 ; all([$A, $B]) ; ($A and $B).v ; len(list(filter(None, [$A])))

    def __getitem__(self, key):
        return [self.v, 4, 1][key]
    use> $A[$index] ; $A[1:] ; list($A) ; 4 in $B ; [*$A] ; sum($A) ; list(reversed($A)) ; max($B)

    def __setitem__(self, key, value):
        self.v += 1
    def __delitem__(self, key):
        self.v -= 1
    use> operator.setitem($A, 0, 5) ; operator.delitem($B, 0) ; $A.update({1: 2}) ; $A.pop()

    def __missing__(self, key):
        return self.v
    use> $A['z'] ; $B.get('z') ; 'z' in $A

    def __iter__(self):
        yield from (self.v, 8)
    use> list($A) ; tuple($B) ; 8 in $A ; [*$A, 1] ; sorted($B) ; list(zip($A, $B)) ; min($A)
    use> (lambda *v: v)(*$A) ; dict.fromkeys($A) ; set($A) ; operator.iadd([], $B)

    def __iter__(self):
        return self
    def __next__(self):
        self.v += 1
        if self.v > 7:
            raise StopIteration
        return self.v
    use> next($A, None) ; list(zip($A, 'ab')) ; 6 in $A ; any($B) ; list(itertools.islice($A, 2))

    def __contains__(self, item):
        return self.v - 2
    use> 1 in $A ; 'a' not in $B ; operator.contains($A, 2)

    def __reversed__(self):
        return iter([self.v, 0])
    use> list(reversed($A))

    def __$CONVERSION__(self):
        return self.v - 1
    use> int($A) ; [5, 6, 7, 8, 9][$A] ; list(range($B)) ; -$A ; abs($B) ; ~$A ; +$A ; round($A)
    use> math.floor($B) ; math.trunc($A) ; float($A) ; [1] * $A ; (1, 2, 3)[:$B] ; $X[:$A]

    def __repr__(self):
        return f'<{self.v}>'
    use> repr($A) ; str($B) ; f'{$A}' ; str([$A]) ; '%s' % ($A,) ; '{!r}'.format($B)

    def __str__(self):
        return f'({self.v})'
    def __format__(self, spec):
        return f'{spec}:{self.v}'
    use> str($A) ; f'{$A:>3}' ; f'{$B!s}' ; format($A) ; '{}'.format($B) ; '%s' % ($A,)

    def __call__(self, a=2, *more, k=1):
        return a * self.v + k + len(more)
    use> $A($X) ; $B(k=3) ; callable($A) ; list(map($A, [1, 2])) ; functools.partial($A, 1)(2)

    def __getattr__(self, name):
        if name not in ('w', 'p'):
            raise AttributeError(name)
        return self.v + 20
    use> $A.w ; hasattr($B, 'w') ; getattr($A, 'u', 0) ; $B.p ; operator.attrgetter('w', 'v')($A)

    def __getattribute__(self, name):
        return super().__getattribute__('v' if name == 'w' else name)
    use> $A.w ; hasattr($B, 'w') ; getattr($A, 'w', 0) ; object.__getattribute__($A, 'w')

    def __setattr__(self, name, value):
        super().__setattr__(name, value + 1)
    use> setattr($A, 'w', 3) ; object.__setattr__($B, 'w', 3) ; vars($A).update(w=5)

    @property
    def p(self):
        return self.v * 2 if self.v % 2 else self.absent
    @p.setter
    def p(self, value):
        self.v = value - 1
    @p.deleter
    def p(self):
        self.v = 0
    use> $A.p ; hasattr($B, 'p') ; setattr($A, 'p', 4) ; delattr($B, 'p') ; getattr($A, 'p', None)
    use> vars($A).update(p=9) ; type($A).p.fget($B)

    @functools.cached_property
    def p(self):
        self.v += 1
        return self.v
    use> $A.p + $A.p ; delattr($A, 'p') ; setattr($B, 'p', 4) ; 'p' in vars($A)

    w = $small
    use> $A.w ; setattr(type($A), 'w', 6) ; setattr($B, 'w', 7) ; delattr($B, 'w') ; type($B).w
    use> list(vars($B)) ; vars($A).pop('v') ; setattr($A, '__class__', type($B))

    def m(self, a=1):
        return getattr(super(), 'm', abs)(a) * 2 + self.v
    use> $A.m($X) ; type($A).m($B) ; $B.m(a=2) ; super(type($B), $B).m() ; $A.m == $A.m
    use> setattr($A, 'm', $B.m) ; $A.m.__self__.v

    @classmethod
    def m(cls, a=1):
        return a * len(cls.__mro__)
    use> $A.m($X) ; type($B).m() ; super(type($B), $B).m() ; super(type($B), type($B)).m()

    @staticmethod
    def m(a=1):
        return a - 1
    use> $A.m($X) ; type($B).m()

    def __copy__(self):
        return type(self)(self.v + 1)
    def __deepcopy__(self, memo):
        return type(self)(self.v + 2)
    use> copy.copy($A).v ; copy.deepcopy([$B])[0].v
"""
_CHOICES = {
    "OPERATOR": "add ; add ; sub ; mul ; or ; and ; floordiv ; mod ; pow ; matmul ; lshift",
    "COMPARISON": "lt ; lt ; gt ; le ; ge ; ne",
    "CONVERSION": "index ; index ; int ; neg ; abs ; invert ; pos ; round ; floor ; trunc",
}
_GRAMMAR = {
    **EXPRESSIONS,
    "other": alternatives("$A ; $B ; $B ; 2 ; 2 ; [1] ; $X"),
    "reply": alternatives("self.v + 10 ; self.v * 3 ; -self.v ; NotImplemented"),
    "verdict": alternatives("self.v < getattr(other, 'v', 2) ; self.v % 2 ; NotImplemented"),
}
# A base class, with what `__init__` passes on to it.
_BASES = (
    *16 * [("object", "")],
    *(("list", "[v, 1]"), ("dict", "a=v"), ("collections.OrderedDict", "a=v"), ("set", "[v]")),
    *(("collections.deque", "[v, 1]"), ("tuple", ""), ("int", "")),
)
_ANY_USE = alternatives("""
    $A.v ; copy.copy($A).v ; copy.deepcopy($B).v ; isinstance($A, type($B)) ; $A == $B ; bool($A)
    type($B)(5).v ; dict(vars($A)) ; len($B) ; list($A) ; $B.__class__.__name__ ; $A is $B
""")
# Each paragraph has a class, the ways to make an instance, and its uses.
_RECORDS = """
    @dataclasses.dataclass(frozen=$flag, order=$flag, eq=$flag, repr=True)
    class $C:
        a: int
        b: int = dataclasses.field(default=2, compare=$flag, repr=$flag)
        c: list = dataclasses.field(default_factory=list, init=$flag)
        def __post_init__(self):
            self.c.append(self.a)
    make> $C($small) ; $C(b=$small, a=$small) ; $C(1, $small, [4])
    use> $A == $B ; $A < $B ; repr($A) ; dataclasses.asdict($A) ; dataclasses.astuple($B)
    use> dataclasses.replace($A, b=7) ; [v.name for v in dataclasses.fields($A)] ; $A.c is $B.c
    use> setattr($A, 'b', 5) ; copy.copy($A) ; copy.deepcopy($B) ; $C($X.sum()) ; $A.c.append(1)

    @dataclasses.dataclass(unsafe_hash=True, slots=$flag)
    class $CBASE:
        a: int = 1
        k: dataclasses.InitVar[int] = 3
        def __post_init__(self, k):
            self.a *= k
    @dataclasses.dataclass(unsafe_hash=True, kw_only=$flag)
    class $C($CBASE):
        b: int = 2
    make> $C($small) ; $C(b=$small, k=$small) ; $CBASE($small, 1)
    use> $A == $B ; len({$A, $B}) ; {$A: 1}.get($B) ; repr($B) ; dataclasses.replace($A, k=2)
    use> setattr($A, 'z', 5) ; delattr($B, 'a') ; hasattr($A, '__dict__') ; copy.copy($B)

    class $C(typing.NamedTuple):
        a: int
        b: int = 2
        def total(self):
            return self.a - self.b
    make> $C($small) ; $C(b=$small, a=$small) ; $C._make([3, $small])
    use> $A == $B ; $A < $B ; $A + $B ; $A * 2 ; $A[::-1] ; $A._replace(b=$X) ; $B._asdict()
    use> repr($A) ; $A.total() ; $A._fields ; $A == (1, 2) ; $B.index(2) ; $C._field_defaults
    use> type($A[:]).__name__ ; setattr($A, 'a', 1) ; copy.copy($A) ; $A._replace(z=1) ; $C(*$B)

    class $C(collections.namedtuple('Base', 'a b')):
        def __new__(cls, a, b=1):
            return super().__new__(cls, a + 1, b)
        @property
        def b(self):
            return self[1] * 10
    make> $C($small) ; $C($small, b=$small)
    use> $A.b ; $A._replace(a=5) ; tuple($B) ; setattr($A, 'z', 1) ; $B._asdict() ; $C($X).a
    use> copy.copy($A) ; $C._make($B) ; $A == $B ; getattr($A, 'z', 0)

    class $C($enumeration):
        A = 1
        B = 2
        ALIAS = 1
        D = 4
        def twice(self):
            return self.value * 2
    make> $C.A ; $C.B ; $C['ALIAS'] ; $C(4)
    use> $A is $B ; $A == 1 ; $A < $B ; $A.name ; $B.twice() ; ($A | $B).value ; $A in $A | $B
    use> [v.name for v in $C] ; str($A) ; f'{$B}' ; repr($A) ; $X * $A ; {$A: 1}.get(1) ; len($C)
    use> $C($small).name ; bool($A & $B) ; $A + 1 ; isinstance($A, int) ; [5, 6, 7][$A] ; $A in $C
    use> list($C.__members__) ; (~$A).value ; max($A, $B)

    class $CFIELD:
        def __set_name__(self, owner, name):
            self.name = name
        def __get__(self, instance, owner):
            return 9 if instance is None else vars(instance).get(self.name, 0) + 1
    class $CCHECKED($CFIELD):
        def __set__(self, instance, value):
            vars(instance)[self.name] = value * 2
    class $C:
        a, b = $CFIELD(), $CCHECKED()
    make> $C()
    use> $A.a ; $A.b ; $C.b ; setattr($A, 'a', 3) ; setattr($A, 'b', 3) ; delattr($A, 'b')
    use> dict(vars($A)) ; vars($A).update(a=5, b=6)

    class $CMETA(type):
        def __call__(cls, v):
            return super().__call__(v + 1)
        def __instancecheck__(cls, other):
            return other == 2
        def __len__(cls):
            return 0
        def __getitem__(cls, key):
            return key + cls.count
    class $C(metaclass=$CMETA):
        count = 0
        def __init__(self, v):
            type(self).count = v
            self.v = v
    make> $C($small)
    use> $A.v ; $C(1).count ; isinstance($small, $C) ; len($C) ; bool($C) ; $C[2] ; $B.count

    class $C:
        __slots__ = ('a', 'b')
        def __new__(cls, v):
            return super().__new__(cls) if v else 7
        def __init__(self, v):
            self.a = v
    make> $C(1) ; $C(2)
    use> $C(0) ; hasattr($A, 'b') ; setattr($A, 'b', $X) ; delattr($A, 'a') ; getattr($A, 'a', 0)
    use> setattr($B, 'z', 1) ; copy.copy($A) ; $C.a.__get__($B)
"""
_ENUMERATIONS = ("enum.Enum", "enum.IntEnum", "enum.Flag", "enum.IntFlag")


def special_methods(b: Builder) -> None:
    """Define a class and one derived from it, with a few random members, and use those."""
    writer = Writer(b, _GRAMMAR, X=b.operand(lambda value: value.rank, reuse=1))
    table, (base, passed) = _MEMBERS, b.rng.choice(_BASES)
    for hole, words in _CHOICES.items():
        table = table.replace(f"${hole}", b.rng.choice(alternatives(words)))
    # To observe a container is to iterate over it, which must not change it.
    members = [labelled(p) for p in paragraphs(table) if base == "object" or "__next__" not in p]
    first = b.rng.randrange(len(members))  # neighbours in the table bear on each other
    chosen = [members.pop(first % len(members)) for _ in range(b.one_of(1, 2, 3))]
    chosen.append(b.rng.choice(members))
    init = block("def __init__(self, v)", [f"super().__init__({passed})", "self.v = v"])
    if base == "tuple":
        init += "\ndef __new__(cls, v):\n    return super().__new__(cls, (v, 1))"
    own, derived = ([code for code, _ in chosen if b.chance(share)] for share in (0.8, 0.4))
    b.define(writer.write(block(f"class $C({base})", [init, *own])))
    b.define(writer.write(block("class $CDERIVED($C)", derived or ["pass"])))
    makers = ["$C($small + 1)", "$CDERIVED($small + 1)"]
    uses = [use for _, labels in chosen for use in labels["use"]]
    _use_instances(b, writer, makers, [*3 * uses, *_ANY_USE])


def record(b: Builder) -> None:
    """Define a dataclass, a named tuple, an enumeration or another special class, and use it."""
    x = b.operand(lambda value: value.rank, reuse=1)
    writer = Writer(b, {**_GRAMMAR, "enumeration": _ENUMERATIONS}, X=x)
    code, labels = labelled(b.rng.choice(paragraphs(_RECORDS)))
    b.define(writer.write(code))
    _use_instances(b, writer, labels["make"], labels["use"])


def _use_instances(b: Builder, writer: Writer, makers: list[str], uses: list[str]) -> None:
    """Make two instances, inside `f` or outside, and apply some of the uses to them."""
    for hole in "AB":
        writer.bound[hole] = add_variable(b, "c", writer.any_of(makers), is_local=b.chance(0.55))
    for _ in range(b.rng.randint(3, 6)):
        add = add_caught if b.chance(0.04) else add_result
        with suppress(Rejected):
            b.attempt(partial(lambda add: add(b, writer.any_of(uses)), add), 4)
        if b.aims.graph_break and b.chance(0.12):
            b.do(b.aims.graph_break)
