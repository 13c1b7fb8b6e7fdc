"""Control flow: loops, exceptions, context managers, generators, patterns and scopes.

Each piece works on a number `n`, a tensor `y` and a list `log`, so that the path taken shows.
"""

from __future__ import annotations

from ...building.outline import block
from ..builder import Builder
from .expressions import EXPRESSIONS
from .grammar import Grammar, Writer, alternatives, paragraphs
from .semantics import add_result

_SIMPLE = """
    log.append(n) ; log.append(len(log)) ; log.append('here') ; n += 1 ; n = n * 2 - 1
    y = y + n ; y = y * 2 ; y += 1 ; n, y = n + 2, y - n
"""
_COMPOUND = """
    $step
    $step

    if $condition:
        $step
    else:
        $exit

    for v in $items:
        $step
        if $condition:
            $jump
        log.append(v)
    else:
        $step

    for v in range(3):
        try:
            if v == $small:
                $jump
            $risky
        except $caught:
            $jump
        finally:
            $step

    try:
        $risky
    except $caught as error:
        log.append($about_error)
        $exit
    else:
        $step
    finally:
        $exit

    try:
        $risky
    except $caught:
        $step
    except Exception as error:
        log.append($about_error)

    try:
        try:
            $risky
        except $caught as inner:
            $raise_again
        finally:
            $step
    except Exception as error:
        log.append($about_error)

    with $manager as v:
        log.append(v)
        $risky

    with $manager, $manager:
        $exit

    with contextlib.ExitStack() as stack:
        stack.callback(log.append, 'left')
        stack.enter_context($manager)
        $risky

    with contextlib.closing($GENERATOR(log, y)) as it:
        $drive
        $step
        $drive
        $drive

    def inner(k=n):
        nonlocal n, y
        $simple
        return k + n
    $step
    log.append(inner() + n + inner())

    later = [lambda: n, lambda n=n: n, functools.partial(operator.add, n, 1)]
    $step
    log.append([g() for g in later])

    lazy = (v + n for v in range(n % 4))
    $step
    log.extend(lazy)

    log.append([n for n in $items] + [n])

    log.append([(n := n + v) for v in range($small)])

    first, *rest, n = $items
    log.append((first, rest))

    v = w = $list
    v += $tuple
    w = w + [n]
    log.append((v, w, v is w))

    v = [0, 1, 2]
    n = v[n % 3] = n + 1
    v[0], v[v[0] % 3] = v[1], 7
    log.append(v)

    v = n
    if $condition:
        del v
    try:
        log.append(v)
    except NameError:
        $step

    match $any:
        case bool(v) | [v] | {'a': v}:
            log.append(v)
        case int(v) if v > n:
            $step
        case (v, *rest) | {1: v, **rest}:
            log.append(rest)
        case str() | None | 0.5:
            log.append('plain')
        case _:
            $step
"""
_ALTERNATIVES = {
    "condition": "n % 2 ; n > 2 ; len(log) < 2 ; y.shape[0] > 2 ; y.sum() > 0 ; not log ; $bool",
    "jump": "break ; continue ; continue ; return n, y",
    "exit": "$step ; $step ; $step ; return n + 1, y * 3 ; raise $error",
    "risky": "$step ; raise $error ; raise $error ; n += $list[n] ; n //= n % 2 ; assert n > 3, n",
    "error": """
        ValueError(n) ; KeyError('k') ; IndexError ; StopIteration(3) ; $CERROR(n, 2)
        ZeroDivisionError() ; AttributeError('a') ; RuntimeError(1, 2)
    """,
    "caught": """
        ValueError ; LookupError ; (KeyError, ArithmeticError) ; Exception ; $CERROR ; StopIteration
        BaseException
    """,
    "about_error": """
        type(error).__name__ ; isinstance(error, LookupError) ; type(error.__cause__).__name__
        (type(error.__context__).__name__, error.__suppress_context__)
        (error.args, str(error), repr(error)) if isinstance(error, $CERROR) else None
    """,
    "raise_again": """
        raise ; raise $error ; raise $error from inner ; raise $error from None ; $step
    """,
    "manager": """
        $CMANAGER(log, $flag) ; $CMANAGER(log, $flag) ; $MANAGER(log) ; $MANAGER(log)
        contextlib.suppress($caught) ; contextlib.nullcontext(n)
    """,
    "drive": """
        log.append(next(it, 'end')) ; log.append(next(it, 'end')) ; log.append(it.send(n))
        log.append(it.throw($error)) ; it.close() ; log.extend(it) ; log.append(list(zip(it, 'a')))
    """,
}
# The definitions above `f` that a piece may use, each under the hole that names it.
_DEFINITIONS = {
    "CERROR": """
        class $CERROR(ValueError):
            pass

        class $CERROR(KeyError, AttributeError):
            def __init__(self, first, second):
                super().__init__(first + second)
    """,
    "CMANAGER": """
        class $CMANAGER:
            def __init__(self, log, swallows):
                self.log, self.swallows = log, swallows
            def __enter__(self):
                self.log.append('enter')
                return len(self.log)
            def __exit__(self, kind, error, trace):
                self.log.append((kind and kind.__name__, error is None, trace is None))
                return self.swallows
    """,
    "MANAGER": """
        @contextlib.contextmanager
        def $MANAGER(log):
            log.append('enter')
            try:
                yield len(log)
            except (ValueError, StopIteration):
                log.append('caught')
            finally:
                log.append('exit')
    """,
    "GENERATOR": """
        def $GENERATOR(log, y):
            n = 1
            try:
                n += (yield n) or 0
                $simple
                yield y + n
                yield from $items
            except LookupError:
                yield 'caught'
            finally:
                log.append('closed')
            return n

        def $GENERATOR(log, y):
            def part(n):
                try:
                    log.append((yield n))
                    yield y * n
                except ValueError:
                    log.append('caught')
                except GeneratorExit:
                    log.append('closed')
                    raise
                return n + 1
            n = yield from part(1)
            $simple
            log.append((yield from part(n)))

        def $GENERATOR(log, y):
            for n in $items:
                y += 1
                if (yield n):
                    raise StopIteration
                log.append(n)
    """,
}


def control_flow(b: Builder) -> None:
    """Call a function of random control flow, which stands above `f` or inside it."""
    x, writer = b.operand(lambda value: value.rank, reuse=1), Writer(b, _grammar(b))
    body = writer.any_of(paragraphs(_COMPOUND), b.one_of(1, 1, 2, 2))
    for hole, table in _DEFINITIONS.items():
        if hole in writer.bound:
            b.define(writer.any_of(paragraphs(table)))
    name = writer.name("GFLOW")
    handler = block("except Exception as error", ["log.append(type(error).__name__)"])
    if b.chance(0.5):
        body = "\n".join([block("try", [body]), handler])
    function = block(f"def {name}(n, y, log)", [body, "return n, y"])
    if b.chance(0.6):
        b.define(function)
    else:
        b.do(function, has_effects=False)
    if b.chance(0.5):
        log = b.argument("[]", "l")
    else:
        b.do(f"{(log := b.new_name('l'))} = []")
        b.outline.returned.append(log)
    n = b.argument(str(b.rng.randint(0, 5)), "n") if b.chance(0.4) else b.rng.randint(0, 5)
    add_result(b, f"{name}({n}, {x} + 1, {log})")


def _grammar(b: Builder) -> Grammar:
    simple = alternatives(_SIMPLE)
    breaks = [b.aims.graph_break] if b.aims.graph_break and b.chance(0.4) else []
    return {
        **EXPRESSIONS,
        **{word: alternatives(table) for word, table in _ALTERNATIVES.items()},
        "simple": [*simple, *breaks],
        "step": [*simple, *2 * breaks, *paragraphs(_COMPOUND)],
    }
