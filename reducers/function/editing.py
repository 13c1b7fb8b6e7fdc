"""Make passes of the script reducer's edits, and spare them the edits that have failed before."""

import ast
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Iterable
from functools import partial

from tensorhunt.reducers.function.draft import Draft
from tensorhunt.reducers.script.blocks import Changes
from tensorhunt.reducers.script.source import Script
from tensorhunt.reducers.script.tree import key
from tensorhunt.reducers.search import Search

Pass = Callable[[Search[Draft]], Awaitable[None]]
Propose = Callable[[Script], Iterable[Changes]]


def editing(*proposers: Propose, tried: set[Hashable] | None = None) -> Pass:
    """Make a pass that tries each edit once.

    An edit in `tried` is left out until the code that it would replace has changed. That spares
    most runs of a later round, and seldom leaves a larger result.
    """

    async def pass_(search: Search[Draft]) -> None:
        for propose in proposers:
            draft, earlier = search.best, Counter[Hashable]()
            nodes = {key(node): node for node in draft.nodes}
            for changes in list(propose(draft)):
                if tried is not None:
                    old = propose, *((at, ast.dump(nodes[at])) for at in changes if at in nodes)
                    earlier[old] += 1
                    if (old, earlier[old]) in tried:
                        continue
                    tried.add((old, earlier[old]))
                await search.start(partial(Draft.edited, changes=changes))

    return pass_
