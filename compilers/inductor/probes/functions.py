"""Follows `passes.py` and `functions/torch/steps.py`, and notes each step that can be disabled."""


def probe(run, note, watch_passes=probe):  # noqa: F821
    noted = set()

    def allows(name):
        if name not in noted:
            noted.add(name)
            note("pass", name, "")
        return True

    def changed(name, graph):
        note("ir", name, graph.python_code("self").src.strip() + "\n")

    with intercepting(allows, changed):  # noqa: F821
        watch_passes(run, note)
