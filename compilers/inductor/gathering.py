"""Fewer runs of g++ for a pack: each stretch of loops between two library calls costs one.

The members of a pack are independent, so their calls can be moved together. Loops take the even
rounds and calls the odd ones; within a round, Inductor's own order holds. No bug is reported of
such a program.
"""

GATHERING = """

def build(build=build):
    from unittest import mock

    try:
        from torch._inductor.memory import reorder_for_peak_memory
    except ImportError:
        return build()

    def gathered(*arguments, **options):
        nodes, rounds = reorder_for_peak_memory(*arguments, **options), {}
        for node in nodes:
            earliest = max((rounds.get(name, 0) for name in node.ancestors), default=0)
            own = earliest + (earliest % 2 != node.is_extern())
            rounds.update(dict.fromkeys(node.get_operation_names(), own))
        return sorted(nodes, key=lambda node: rounds[node.get_first_name()])

    return mock.patch("torch._inductor.memory.reorder_for_peak_memory", gathered)(build())
"""
