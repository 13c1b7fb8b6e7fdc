"""Control experiments, which show that a script fails because of the things that it compares.

A control is the script with the likely cause taken out, so it must not fail. One that does fail
reveals sides that have drifted apart: by different random inputs, say, or by a shared buffer.
"""

import ast
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from tensorhunt.reducers.script.comparison import Subject, comparisons
from tensorhunt.reducers.script.comparison.idioms import compiler_named, operands
from tensorhunt.reducers.script.failure import OriginalFailure, ScriptOutcome
from tensorhunt.reducers.script.source import Script
from tensorhunt.reducers.script.tree import Change, Key, changed, key, located_at, transform

Run = Callable[[str], Awaitable[ScriptOutcome]]

# This stands in for a compiler: as a call, as a decorator, or as a call that makes a decorator.
_NO_COMPILER = ast.parse("lambda f=None, *_, **__: f if callable(f) else lambda f: f", mode="eval")


@dataclass(frozen=True)
class Control:
    """A way to take the cause of the failure out of a script, and the status that it then has."""

    text_for: Callable[[Script], str]
    status: int | None = 0

    async def passes(self, script: Script, run: Run, failure: OriginalFailure) -> bool:
        outcome = await run(self.text_for(script))
        return outcome.status in (0, self.status) and not failure.recurs_in(outcome)


@dataclass(frozen=True)
class Experiment:
    """What a script's failure depends on, and the controls that each candidate must pass."""

    subject: Subject | None = None
    controls: Sequence[Control] = ()
    checks_arguments: bool = False  # whether a control fails if the sides get different values


async def design_experiment(script: Script, run: Run, failure: OriginalFailure) -> Experiment:
    """Find out by a few runs whether the failure needs a compiler, and which comparison fails."""
    controls = []
    uncompiled = Control(_without_compiler)
    if compilers_in(script) and await uncompiled.passes(script, run, failure):
        controls.append(uncompiled)
    found, agreeing = await _failing_comparison(script, run, failure)
    subject = Subject(found, needs_compiler=bool(controls))
    if not agreeing:
        return Experiment(subject if controls else None, controls)
    script = replace(script, subject=subject)
    is_paired = not controls and any(sides.pairs for sides in script.comparison.uses)
    if is_paired and await (one := Control(_with_one_implementation)).passes(script, run, failure):
        controls.append(one)
    # The last control shows that no other error, in a handler or a library, poses as the mismatch.
    return Experiment(subject, [*controls, agreeing], checks_arguments=bool(controls))


def compilers_in(script: Script) -> list[str]:
    """List the functions, such as "torch.compile", with which a script compiles."""
    return sorted({name for n in script.nodes if (name := compiler_named(n, script.names))})


def link_twins(script: Script) -> Script:
    """Give code that is written once for each side the same keys, so that edits change both."""
    subject = script.subject
    linked = replace(script, subject=None)
    for sides in script.comparison.uses:
        for left, right in sides.twins(everywhere=bool(subject and subject.needs_compiler)):
            nodes = zip(ast.walk(left), ast.walk(right), strict=True)
            moves = {key(b): partial(located_at, like=a) for a, b in nodes if key(a) != key(b)}
            linked = linked.edited(moves) or linked
    return script if linked.tree is script.tree else replace(linked, subject=subject)


async def _failing_comparison(
    script: Script, run: Run, failure: OriginalFailure
) -> tuple[Key | None, Control | None]:
    """Find the comparison that fails, and the control in which all comparisons agree."""
    everything = possible = comparisons(script.flow)
    for side in (1, 0) if everything else ():  # a value with a NaN may not even agree with itself
        outcome = await run(_agreeing(everything, side, script))
        if outcome.status is None or failure.recurs_in(outcome):
            continue
        while len(possible) > 1:
            first, rest = possible[: len(possible) // 2], possible[len(possible) // 2 :]
            only_first = _agreeing(set(everything) - set(first), side, script)
            possible = first if failure.recurs_in(await run(only_first)) else rest
        return possible[0], Control(partial(_agreeing, everything, side), outcome.status)
    return None, None


def _without_compiler(script: Script) -> str:
    compilers = (node for node in script.nodes if compiler_named(node, script.names))
    return _text_with(script, {key(node): lambda _: _NO_COMPILER.body for node in compilers})


def _with_one_implementation(script: Script) -> str:
    """Return the script's text with the right side calling what the left side calls."""
    changes: dict[Key, Change] = {}
    for sides in script.comparison.uses:
        for left, right in sides.differences(*sides.pairs[0]) if sides.pairs else ():
            changes[key(right)] = partial(located_at, left)
    return _text_with(script, changes)


def _agreeing(keys: Collection[Key], side: int, script: Script) -> str:
    """Write the script so that these comparisons compute both operands, but use only one."""

    def agree(places: Sequence[Key], node: ast.expr) -> ast.AST:
        parts = {key(part): part for part in ast.walk(node)}
        both = ", ".join(ast.unparse(parts[place]) for place in places if place in parts)
        one = ast.Name(f"_both[{side}]")
        body = ast.unparse(transform(node, lambda part: one if key(part) in places else part))
        return located_at(ast.Name(f"(lambda *_both: {body})({both})"), node)  # written verbatim

    found = ((n, operands(n, script.names)) for n in script.nodes if key(n) in keys)
    return _text_with(script, {key(n): partial(agree, [*map(key, ab)]) for n, ab in found if ab})


def _text_with(script: Script, changes: dict[Key, Change]) -> str:
    return replace(script, tree=changed(script.tree, changes)).text
