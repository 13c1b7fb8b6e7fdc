"""The places from which a function can read a value, and the ways to put another one there.

Each paragraph defines a place that holds `$V`. A `read` gives the value, and a `write` replaces it.
A function's `__defaults__`, `__code__` and `__closure__` and a class's bases are never rebound,
since Dynamo's settings say that it does not guard them.
"""

from __future__ import annotations

from .grammar import labelled, paragraphs

_PLACES = """
    $S = $V
    read> $S ; $S ; (lambda: $S)() ; globals()['$S']
    write> $S = $V

    $S = types.SimpleNamespace(v=$V)
    read> $S.v ; getattr($S, 'v', None) ; vars($S)['v'] ; $S.__dict__.get('v') ; copy.copy($S).v
    read> operator.attrgetter('v')($S)
    write> $S.v = $V ; $S = types.SimpleNamespace(v=$V) ; vars($S)['v'] = $V

    $S = $mapping(j=0, k=$V)
    read> $S['k'] ; $S.get('k') ; list($S.values())[-1] ; {**$S}['k']
    read> types.MappingProxyType($S)['k']
    write> $S['k'] = $V ; $S.update(k=$V) ; $S = {'j': 0, 'k': $V}

    $SINNER = {'k': $V}
    $S = $view($SINNER)
    read> $S['k'] ; $S.get('k') ; next(iter($S.values()))
    write> $SINNER['k'] = $V

    $SINNER = {'k': $V}
    $S = $SINNER.values()
    read> list($S)[-1]
    write> $SINNER['k'] = $V ; $SINNER['later'] = $V

    $S = $sequence([0, $V])
    read> $S[-1] ; $S[1] ; [*$S][-1] ; next(reversed($S))
    write> $S[-1] = $V ; $S.append($V) ; $S = (0, $V)

    $S = types.ModuleType('settings')
    $S.v = $V
    read> $S.v ; getattr($S, 'v')
    write> $S.v = $V

    $S = $holder
    $S.v = $V
    read> $S.v ; getattr($S, 'v', None)
    write> $S.v = $V

    class $CBASE:
        v = staticmethod($V)
        def get(self):
            return self.v
        @classmethod
        def of_class(cls):
            return cls.v
    class $C($CBASE):
        def inherited(self):
            return super().v
    $S = $C()
    read> $C.v ; $S.v ; $C().v ; type($S).v ; $S.get() ; $C().get() ; $S.of_class() ; $C.of_class()
    read> $S.inherited() ; $C().inherited() ; $S.__class__.v
    write> $CBASE.v = staticmethod($V) ; $C.v = staticmethod($V) ; $S.v = $V

    class $CBASE:
        def get(self):
            return $V
    class $C($CBASE):
        def outer(self):
            return self.get()
        def inherited(self):
            return super().get()
    $S = $C()
    read> $S.get() ; $C().get() ; $S.outer() ; $C().outer() ; $C.get($S) ; $S.inherited()
    read> $C().inherited() ; operator.methodcaller('get')($S)
    write> $CBASE.get = lambda self: $V ; $C.get = lambda self: $V ; $S.get = lambda: $V
    write> $S.get = types.MethodType(lambda self: $V, $S) ; $C.get = staticmethod(lambda *_: $V)

    class $C:
        @$binding
        def get(*owner):
            return $V
    $S = $C()
    read> $C.get() ; $S.get() ; $C().get()
    write> $C.get = $binding(lambda *owner: $V) ; $S.get = lambda: $V

    class $C:
        def __init__(self):
            self.v = $V
    read> $C().v
    write> $C.__init__ = lambda self: setattr(self, 'v', $V)
    write> $C.v = property(lambda self: $V, lambda self, value: None)
    write> $C.__setattr__ = lambda self, name, value: object.__setattr__(self, name, $V)
    write> $C = lambda: types.SimpleNamespace(v=$V)

    class $C:
        def __call__(self):
            return $V
    $S = $C()
    read> $S() ; $C()()
    write> $C.__call__ = lambda self: $V ; $S.__class__ = type('K', (), {'__call__': lambda _: $V})

    class $C:
        def __getitem__(self, key):
            return $V
        __add__ = __getitem__
    $S = $C()
    read> $S[0] ; $C()[0] ; $S + 1 ; $C() + 1
    write> $C.__getitem__ = $C.__add__ = lambda self, key: $V

    class $C:
        def __enter__(self):
            return $V
        def __exit__(self, *error):
            pass
        def __iter__(self):
            yield $V
    def $G(manager):
        with manager as value:
            return value
    $S = $C()
    read> $G($S) ; $G($C()) ; next(iter($S)) ; [*$C()][0]
    write> $C.__enter__, $C.__iter__ = lambda self: $V, lambda self: iter([$V])

    class $C:
        def __init__(self):
            self.hidden = $V
        @$getter
        def v(self):
            return self.hidden
    $S = $C()
    read> $S.v ; $C().v
    write> $S.hidden = $V ; $C.v = property(lambda self: $V) ; vars($S)['v'] = $V

    class $C:
        table = {'v': $V}
        def __getattr__(self, name):
            if name not in self.table:
                raise AttributeError(name)
            return self.table[name]
    $S = $C()
    read> $S.v ; $C().v ; getattr($S, 'v', None)
    write> $C.table['v'] = $V ; $S.v = $V ; $C.v = staticmethod($V) ; $S.table = {'v': $V}

    class $CFIELD:
        def __get__(self, instance, owner):
            return self.held
    $SFIELD = $CFIELD()
    $SFIELD.held = $V
    class $C:
        v = $SFIELD
    $S = $C()
    read> $S.v ; $C.v ; $C().v
    write> $SFIELD.held = $V ; $S.v = $V ; $CFIELD.__get__ = lambda *_: $V

    @dataclasses.dataclass(frozen=$flag, slots=$flag)
    class $C:
        v: object
    $S = $C($V)
    read> $S.v ; dataclasses.replace($S).v
    write> object.__setattr__($S, 'v', $V) ; $S = $C($V)

    $C = collections.namedtuple('Pair', 'u v')
    $S = $C(0, $V)
    read> $S.v ; $S[1] ; $S._asdict()['v']
    write> $S = $C(0, $V) ; $S = collections.namedtuple('Pair', 'v u')($V, $V)

    class $C(enum.Enum):
        A = 1
    $S = $C.A
    $S.v = $V
    read> $S.v ; $C.A.v ; $C(1).v
    write> $S.v = $V

    def $GMAKE(held):
        def put(value):
            nonlocal held
            held = value
        return (lambda: held), put
    $S, $GPUT = $GMAKE($V)
    read> $S()
    write> $GPUT($V) ; $S = $GMAKE($V)[0]

    def $S(box=[$V], *, k=$V):
        return box[0], k
    read> $S()[0] ; $S()[1]
    write> $S.__defaults__[0][0] = $S.__kwdefaults__['k'] = $V

    def $G():
        return $V
    def $S():
        yield $G()
    read> $G() ; next($S())
    write> $G = lambda: $V ; $G = functools.wraps($G)(lambda: $V)

    $S = functools.partial(lambda k: k, k=$V)
    read> $S() ; $S.keywords['k']
    write> $S.keywords['k'] = $V ; $S = functools.partial($S.func, k=$V)

    $SINNER = nn.Module()
    $SINNER.v = $V
    $S = weakref.ref($SINNER)
    read> $S().v
    write> $SINNER.v = $V

    $S = contextvars.ContextVar('v', default=$V)
    read> $S.get()
    write> $S.set($V)
"""

PLACES = list(map(labelled, paragraphs(_PLACES)))
PLACE_GRAMMAR = {
    "flag": ("True", "False"),
    "mapping": ("dict", "dict", "collections.OrderedDict", "collections.UserDict"),
    "view": ("types.MappingProxyType", "collections.ChainMap"),
    "sequence": ("list", "list", "collections.deque", "type('Items', (list,), {})"),
    "binding": ("staticmethod", "classmethod"),
    "getter": ("property", "property", "functools.cached_property"),
    "holder": (
        *("lambda: None", "threading.local()", "nn.Module()", "nn.ReLU()", "torch.ones(1)"),
        *("type('Slotted', (), {'__slots__': ('v',)})()", "type('Table', (dict,), {})()"),
        *("type('Plain', (), {})()", "ValueError()", "collections.OrderedDict()"),
    ),
}
