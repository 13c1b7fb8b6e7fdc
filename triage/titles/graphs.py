"""Describe a small graph for a title, as nested calls such as `Clip(Relu(x), 1)`."""

from collections import Counter
from collections.abc import Callable
from itertools import chain, repeat

from tensorhunt.compilers.trial import Trial
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.node import OMITTED, Node
from tensorhunt.graphs.tensors import Array, dtype_of
from tensorhunt.triage.graph.trigger.conditions import (
    FINDERS,
    dtypes,
    empty_tensors,
    setting,
    sizes,
    values,
)
from tensorhunt.triage.titles.operands import number
from tensorhunt.triage.titles.subjects import LONGEST_CODE, VARIABLES, Operand, Subject, formula
from tensorhunt.triage.trigger import Trigger, option_clause

_MOST_NODES = 6
_OF_OPERANDS = (dtypes, empty_tensors, values)  # a title shows these needs with the inputs


def describe_graph(trial: Trial[Case], trigger: Trigger, in_words: str) -> Subject:
    case, nodes = trial.case, trial.case.graph.nodes
    finders = (finder for finder in FINDERS if trigger.needs and finder not in _OF_OPERANDS)
    held = [(f, c) for f in finders for c in f(case) if c.clause in trigger.needs]
    needed = [c for finder, c in held if c.key != "scalar" and (c.key or finder is not sizes)]
    attributes = {condition.attribute for condition in needed}
    leaves = _variables(case)
    code, names = "", dict[str, str]()
    if len(nodes) <= _MOST_NODES and not formula([node.op for node in nodes]):
        spellings = (_code(case, shows) for shows in (bool, attributes.__contains__))
        code, names = next((one for one in spellings if len(one[0]) <= LONGEST_CODE), ("", {}))
    needs = [c.clause for c in needed if not (code and c.attribute)]
    needs += [option_clause(name, trial.options.get(name)) for name in trigger.options]
    shown = {name: leaves[name] for name in names if name in leaves} if code else case.inputs
    operands = [Operand(names.get(n, ""), dtype_of(x), x.shape, x) for n, x in shown.items()]
    only_op = nodes[0].op if len(nodes) == 1 else ""
    needs_scalar = any(condition.key == "scalar" for _, condition in held)
    needs_dtype = not trigger.spares or all(c.noun not in trigger.spares for c in dtypes(case))
    return Subject(code, in_words, operands, needs, only_op, needs_scalar, needs_dtype)


def _variables(case: Case) -> dict[str, Array]:
    """Select the leaves that get a name. A constant scalar is a number, unless it leads."""
    first = {node.inputs[0] for node in case.graph.nodes[:1] if node.inputs and not case.inputs}
    return {n: x for n, x in case.leaves.items() if n in case.inputs or x.ndim or n in first}


def _code(case: Case, shows: Callable[[str], bool]) -> tuple[str, dict[str, str]]:
    """Write the graph with the attributes that `shows` accepts. Also return its values' names.

    A node whose results are read more than once gets a statement of its own.
    """
    graph, leaves, names = case.graph, _variables(case), dict[str, str]()
    reads = Counter([*graph.outputs, *(name for node in graph.nodes for name in node.operands)])
    letters = chain(VARIABLES, repeat("_"))

    def call(node: Node) -> str:
        operands = [expression(name) for name in node.inputs]
        wired = [f"{key}={expression(name)}" for key, name in node.wires.items()]
        own = (setting(key, value) for key, value in node.attrs.items() if key not in node.wires)
        return f"{node.op}({', '.join([*operands, *wired, *filter(shows, own)])})"

    def expression(name: str) -> str:
        if name in leaves and name not in names:
            names[name] = next(letters)
        if name in names or name == OMITTED:
            return names.get(name, "None")
        if node := graph.producers.get(name):
            return call(node) + (f"[{node.outputs.index(name)}]" if node.outputs[1:] else "")
        return number(case.leaves[name].item())

    statements = []
    for node in (node for node in graph.nodes if sum(reads[name] for name in node.outputs) > 1):
        value = call(node)
        names.update(zip(node.outputs, letters, strict=False))
        statements.append(f"{', '.join(names[name] for name in node.outputs)} = {value}")
    results = ", ".join(map(expression, graph.outputs))
    if statements:
        return "; ".join([*statements, f"return {results}"]), names
    return f"({results})" if graph.outputs[1:] else results, names
