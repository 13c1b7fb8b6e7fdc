"""Try what tensorhunt uses of PyTorch beyond its stable interface.

Each function imports what it tries, so that a module that has gone costs only its own ability.
"""

import multiprocessing
import operator
import runpy
import warnings
from random import Random

import torch

_SEEDS, _TRIES = 3, 30  # for each kind of statement


def _compile(function, given, **options):
    torch._dynamo.reset()
    return torch.compile(function, **options)(torch.eye(2, device=given.device))


def _product(x):
    """Meets a decomposition, a graph pass, a pattern and a lowering, but needs no kernel."""
    return x.t().clone() @ x + x


def _missing_kinds(names):
    """Say which kinds of step are not among the names. Only a graph pass has one of one word."""
    found = {name.split()[0] if " " in name else "graph pass" for name in names}
    missing = {"pattern", "graph pass", "decomposition", "lowering"} - found
    return missing and f"no {' or '.join(sorted(missing))} is seen"


def switches(given):
    import torch._functorch.config
    import torch._inductor.config

    table, missing = runpy.run_path(f"{given.folder}/switches.py"), []
    others = {*table["OFF_BY_DEVICE"]["cuda" if given.device == "cpu" else "cpu"]}
    for name in (name for name in table["SWITCHES"] if name not in others):
        try:
            operator.attrgetter(table["setting"](name).removeprefix("torch."))(torch)
        except AttributeError:
            missing.append(name)
    return missing and f"there is no setting {', '.join(missing)}"


def steps(given):
    from tensorhunt_functions.torch.steps import intercepting

    seen = []
    with intercepting(lambda name: seen.append(name) or True) as missing:
        _compile(_product, given)
    if missing:
        return f"there is no {', '.join(missing)}"
    with intercepting(lambda name: name != "lowering of aten.mm"):
        _compile(lambda x: x @ x, given)
    return _missing_kinds(seen)


def pass_diffs(given):
    seen = []
    probe = runpy.run_path(f"{given.folder}/probes/passes.py")["probe"]
    probe(lambda: _compile(_product, given), lambda kind, name, text: seen.append(name))
    names = ("input", "decomposition", "graph passes", "lowering", "fusion", "output_code")
    missing = [name for name in names if not any(noted.startswith(name) for noted in seen)]
    return missing and f"the probe does not note {', '.join(missing)}"


def extent(given):
    from torch._dynamo.utils import counters

    def broken(x):
        x = x + 1
        torch._dynamo.graph_break()
        return x + 1

    counters.clear()
    _compile(broken, given, backend="eager")
    counts = counters["stats"]["unique_graphs"], counters["stats"]["calls_captured"]
    return not (all(counts) and counters["graph_break"]) and "Dynamo's counters stay empty"


def coverage(given):
    from tensorhunt_functions.torch.coverage import LineCoverage

    with LineCoverage().watching() as lines:
        _compile(lambda x: x + 1, given, backend="eager")
    return not lines and "no line is seen"


def shared_build(given):
    from tensorhunt_functions.torch.kernels import SharedBuild

    if given.device != "cpu":
        return ""
    kernels = SharedBuild()
    with kernels.intercepting(collecting=True):
        _compile(lambda x: x.sin(), given)
    return kernels.build() if kernels.skipped_calls else "no kernel is collected"


def shortcuts(given):
    from torch._dynamo.guards import profile_guard_manager  # noqa: F401
    from torch._inductor.memory import reorder_for_peak_memory  # noqa: F401


def own_check(given):
    x = torch.ones(1)
    torch._dynamo.utils.same(x, x, fp64_ref=x.double(), equal_nan=True)


def custom_operators(given):
    from tensorhunt_functions.torch.calling import Torch

    for _ in range(2):
        with Torch().restoring_settings():
            torch.library.define("tensorhunt::hook", "(Tensor x) -> Tensor")


def pass_names(given):
    from tensorhunt_functions.calling.observation import from_outputs
    from tensorhunt_functions.torch.catalogue import catalogue

    listed = from_outputs(catalogue())
    return _missing_kinds(listed["passes"] + listed["other_passes"])


def tables(given):
    from tensorhunt_generators.torch.catalogue import operators, options, patterns

    readers = {
        "operators": operators.families,
        "settings": options.settings,
        "optional passes": options.optional_passes,
        "patterns": patterns.pattern_trees,
        "forms of attention": patterns.pattern_functions,
    }
    empty = [name for name, read in readers.items() if not read()]
    return empty and f"its tables give no {' or '.join(empty)}"


def statements(given):
    """A forked process guesses, as in the generator, since a guess may corrupt PyTorch itself."""
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(_failing_kinds()))
    child.start()
    child.join()
    if answers.empty():
        return f"proposing them ends with status {child.exitcode}"
    failing = answers.get()
    return failing and f"no attempt succeeds at {', '.join(failing)}"


def _failing_kinds():
    from tensorhunt_generators.building.builder import Rejected
    from tensorhunt_generators.building.outline import Outline
    from tensorhunt_generators.torch.builder import Builder
    from tensorhunt_generators.torch.tensors import Palette
    from tensorhunt_generators.torch.themes import THEMES

    def succeeds(kind, seed):
        torch.manual_seed(seed)
        palette = Palette((2, 3, 4), (torch.float32,), False, False)
        b = Builder(Random(seed), palette, Outline("torch"))
        b.let(f"{b.new_tensor([3, 4], kind='ordinary')} + 1")
        b.numbers.append(b.argument("2", "n"))
        try:
            b.attempt(lambda: kind(b), _TRIES)
        except Rejected:
            return False
        return True

    kinds = dict.fromkeys(kind for theme in THEMES for kind in theme.kinds)
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)  # OpenMP's threads have not come along
    return [k.__name__ for k in kinds if not any(succeeds(k, n) for n in range(_SEEDS))]


HOOKS = {
    switches: "Some optimizations cannot be turned off, so no bug is blamed on them",
    steps: "Some of Inductor's steps cannot be watched or disabled, so fewer bugs get a culprit",
    pass_diffs: "Reports lack some of Inductor's IR",
    extent: "How much of a function was compiled is not known, so a pass may not count",
    coverage: "The compiler's lines that a function reaches do not guide the search",
    shared_build: "The kernels of a batch are built one by one, so hunting is slower",
    shortcuts: "Batches cannot skip some work that they do not need, so hunting is slower",
    own_check: "Reports lack the accuracy check that PyTorch's maintainers ask for",
    custom_operators: "A file that defines an operator cannot be judged",
    pass_names: "Some passes cannot be focused on by name",
    tables: "Generated functions do not aim at some parts of Inductor",
    statements: "Some statements are not generated",
}
