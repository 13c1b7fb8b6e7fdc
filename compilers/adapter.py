"""The contract between tensorhunt and a compiler."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Literal

from tensorhunt.compilers.choices import Choices
from tensorhunt.compilers.refusals import Refusal
from tensorhunt.compilers.trial import Program, Target, Trial
from tensorhunt.graphs.errors import UserError
from tensorhunt.graphs.forms import AnyCase
from tensorhunt.graphs.graph import Graph
from tensorhunt.graphs.scope import Scope
from tensorhunt.runner.sites import OwnCode
from tensorhunt.runner.tasks import Probe, Product, Time
from tensorhunt.runner.watching import WithoutEdits

_FIRST_CALL = """

def build(build=build):
    import contextlib

    import numpy as np

    run, shapes = build(), {shapes!r}

    def after_a_call_at_other_sizes(inputs):
        with contextlib.suppress(Exception):
            run({{name: np.resize(x, shapes.get(name, x.shape)) for name, x in inputs.items()}})
        return run(inputs)

    return after_a_call_at_other_sizes
"""
_FILLED_MEMORY = """

def build(build=build):
    import contextlib
    import ctypes

    # The result depends on memory that was never written. To make that show in every run,
    # glibc fills new memory with the byte 0x3F, which reads as 0.747 in float32.
    @contextlib.contextmanager
    def filled_memory():
        mallopt, m_perturb = ctypes.CDLL(None).mallopt, -6
        mallopt(m_perturb, 0xFF ^ 0x3F)
        try:
            yield
        finally:
            mallopt(m_perturb, 0)

    with filled_memory():
        return filled_memory()(build())
"""


class Unsupported(Exception):
    """Raised for a node that the compiler's framework cannot express exactly."""

    def __init__(self, node_id: str, reason: str) -> None:
        super().__init__(reason)
        self.node_id = node_id


@dataclass(frozen=True)
class MessageRule:
    """A regular expression whose matches are replaced when an error message is normalized.

    "preamble" rules delete text from the whole message, all in one pass. "headline" rules clean the
    line that names the cause, and "signature" rules then mask what varies from case to case. The
    rules of a step run by rising `order`. Stored signatures depend on every rule and on its order.
    """

    step: Literal["preamble", "headline", "signature"]
    order: int
    pattern: str
    replacement: str = ""


class Adapter(ABC):
    """Writes programs for one compiler. It never imports the compiler itself."""

    module: ClassVar[str]  # what a program imports; its `__version__` is the compiler's
    requirement: ClassVar[str] = ""  # what to `pip install`; empty if users build it themselves
    partners: ClassVar[tuple[str, ...]] = ()  # other modules whose versions a report must give
    needs: ClassVar[tuple[str, ...]] = ()  # other modules without which it counts as missing
    is_default: ClassVar[bool] = True  # whether it gets graphs even if no compiler is named
    needs_own_environment: ClassVar[bool] = False  # `tensorhunt install` then makes one for it
    cuda_requirement: ClassVar[str] = ""  # a package for GPUs that cannot lie beside `requirement`
    devices: ClassVar[tuple[str, ...]] = ("cpu", "cuda")  # the first is the default
    case_forms: ClassVar[tuple[str, ...]] = ("graph",)  # the forms of case that it can compile
    timeout: ClassVar[float] = 60  # seconds for one program
    options: ClassVar[Mapping[str, tuple[Any, ...]]] = {}  # the permitted values, default first
    varied: ClassVar[tuple[str, ...]] = ()  # the options that a campaign varies by itself
    varied_chance: ClassVar[float] = 0.12  # the chance that a varied option leaves its default
    unsupported_dtypes: ClassVar[Collection[str]] = ()  # generators leave these out
    variants_share: ClassVar[float] = 0.25  # of its time in a campaign, for rewriting and variants
    schedules: ClassVar[int] = 1  # how often each graph is run, each time with new choices
    settings: ClassVar[Mapping[str, str]] = {}  # environment variables, which reproducers set too
    # These are the compiler's words for what it does not support. They count only in an error that
    # it raises on purpose, for a node alone, and also without its optimizations.
    declining: ClassVar[re.Pattern[str]] = re.compile(
        r"NotImplemented|not (yet |currently )?(supported|implemented)|unsupported", re.IGNORECASE
    )
    refusals: ClassVar[Sequence[Refusal]] = ()  # further errors by which it declines on purpose
    error_wrappers: ClassVar[Sequence[str]] = ()  # its exceptions that only pass another one on
    # If true, the unoptimized run defines what the program means. When that run fails as well,
    # our spelling or our bounds are more likely at fault than the compiler.
    baseline_defines_meaning: ClassVar[bool] = False
    has_unoptimized_mode: ClassVar[bool] = True  # or `optimize: false` only disables `passes`
    runs_eagerly: ClassVar[bool] = False  # the unoptimized run costs next to nothing
    # The faults that all its operators share, by name. Given a graph's case and an output's name,
    # values and bounds, each function marks the elements that its fault explains.
    shared_causes: ClassVar[Mapping[str, Callable[..., Any]]] = {}
    reads_onnx: ClassVar[bool] = True  # a graph's opset matters only if it does
    batch_size: ClassVar[int] = 1  # the most graphs that share one compilation
    passes: ClassVar[tuple[str, ...]] = ()  # a trial may disable any of these, or all at once
    # For each stage, a regular expression for the errors that come from it. The first match wins.
    stages_of_errors: ClassVar[Mapping[str, str]] = {}
    # These name objects in its `backend/`, which only the sandbox imports.
    listener: ClassVar[str] = ""  # a function that lists the passes that have just fired
    pass_probe: ClassVar[str] = ""  # a probe that notes the IR after each pass
    hooks: ClassVar[str] = ""  # a table of functions that try its other private hooks
    message_rules: ClassVar[tuple[MessageRule, ...]] = ()  # they apply only to its own messages
    own_code: ClassVar[OwnCode] = OwnCode()  # its Python code, in which a site is looked for
    has_native_passes: ClassVar[bool] = True  # if so, the culprit's name is all that it tells
    native_stages: ClassVar[Collection[str]] = ()  # those in which its Python code has no part
    # Regular expressions that find the groups `file`, `line` and `function` in a native error.
    sites_in_messages: ClassVar[Sequence[str]] = ()
    tracker: ClassVar[str] = ""  # the address of its project's issues
    test_style: ClassVar[Literal["pytest", "unittest"]] = "pytest"  # of exported regression tests
    issue_template: ClassVar[Path | None] = None  # a Jinja template for its project's bug reports
    signs_as: ClassVar[str] = ""  # the back end that it is on every device, as "inductor/cuda"
    # A compiler of functions that has the same first stages. A failure that it shares is its.
    counterpart: ClassVar[str] = ""
    interpreter: ClassVar[str] = ""  # what stands in for a GPU, with `{}` for its architecture

    @property
    def front_end(self) -> str:
        """Name what reads the program. Compilers that share it are no independent witnesses."""
        return self.module

    def is_witness_for(self, case: AnyCase) -> bool:
        """Tell whether it is asked to run a case on which another compiler fails."""
        return self.takes(case)

    @abstractmethod
    def program(self, trial: Trial[Any]) -> Program:
        """Write the program that runs the trial, or raise `Unsupported`."""

    def interpreted_gpu(self, trial: Trial[Any]) -> str:
        """Name the architecture of the GPU, such as "sm_90", if an interpreter stands in for it."""
        return ""

    def interpreter_note(self, architecture: str) -> str:
        return f"on {self.interpreter.format(architecture)}, and not on a GPU"

    def passes_on(self, device: str) -> Sequence[str]:
        """List the passes that can be disabled on a device."""
        return self.passes

    def takes(self, case: AnyCase) -> bool:
        """Tell whether it can compile a case of this form."""
        return case.form in self.case_forms

    def takes_form(self, form: str, target: Target) -> bool:
        """Tell whether a target, with the options that it has, can compile cases of a form."""
        return form in self.case_forms

    def takes_functions_of(self, framework: str) -> bool:
        return False

    def program_of(self, trial: Trial[Any]) -> Program[Any]:
        """Write the program of a trial, with what the trial's choices add for every compiler."""
        program, shapes = self.program(trial), trial.choices.first_call
        if shapes and trial.case.source:  # only a user's own model has dynamic dimensions
            program = replace(program, source=program.source + _FIRST_CALL.format(shapes=shapes))
        if trial.choices.fill_memory:
            program = replace(program, source=program.source + _FILLED_MEMORY)
        return self.omitting(trial, program)

    def omitting(self, trial: Trial[Any], program: Program[Any]) -> Program[Any]:
        """Have a program run without the graph edits that the trial leaves out."""
        omitted = trial.choices.omitted
        return (
            program.doing(WithoutEdits(program.work, self.own_code, omitted))
            if omitted
            else program
        )

    def product(self, trial: Trial[Any]) -> Program[Product] | None:
        """Write a program that returns the ONNX model that it makes, if ONNX Runtime runs that."""
        return None

    def link(self, stage: str) -> str:
        """Name the other compiler to which a stage of this chain belongs, if there is one."""
        return ""

    def tracer(self, trial: Trial[Any]) -> Program[None] | None:
        """Wrap the trial's program in `pass_probe`, if the adapter has one."""
        return self.probed(self.program(trial)) if self.pass_probe else None

    def probed(self, program: Program[Any], **settings: Any) -> Program[None]:
        return program.doing(Probe(program.work, self.pass_probe, settings))

    def timer(self, trial: Trial[Any]) -> Program[float]:
        """Write a program that times the calls of the trial's compiled code."""
        program = self.program(trial)
        return program.doing(Time(program.work))

    def own_check(self, trial: Trial[Any]) -> Program | None:
        """Write the accuracy check that the compiler's maintainers want. True means a pass."""
        return None

    def printing(self, trial: Trial[Any], output: str, index: Sequence[int]) -> Program | None:
        """Write a program whose compiled code prints the values around a wrong element."""
        return None

    def narrowed(self, scope: Scope) -> Scope:
        """Restrict the scope to the graphs that are worth generating for this compiler."""
        dtypes = tuple(dtype for dtype in scope.dtypes if dtype not in self.unsupported_dtypes)
        return replace(scope, dtypes=dtypes)

    def culprit(self, cures: Sequence[Sequence[str]]) -> Sequence[str]:
        """Pick the passes to blame, given the sets whose removal cures a failure, best first."""
        return cures[0]

    def has_switch(self, passes: Sequence[str]) -> bool:
        """Tell whether a user of the compiler can disable these passes, as `switch` says."""
        return bool(passes) and type(self).switch is not Adapter.switch

    def switch(self, passes: Sequence[str]) -> str:
        """Tell a user of the compiler how to disable these passes."""
        return f"disable {' and '.join(passes)}"

    def release(self, version: str, device: str = "cpu") -> list[str]:
        """Return what to `pip install` for this version on this device, the compiler first."""
        if not self.requirement:
            raise UserError(f"{self.module} has no releases to install; give --python")
        for_gpu = self.cuda_requirement if device == "cuda" else ""
        first, *others = (for_gpu or self.requirement).split()
        return [f"{first.partition('==')[0]}=={version}", *others, "numpy"]

    def readable(self, ir: str) -> str:
        """Turn the IR that `pass_probe` noted into text for people."""
        return ir

    def is_narrow(self, name: str) -> bool:
        """Tell whether the pass does only one thing, so that similar failures in it are one bug."""
        return False

    def only_exposes(self, name: str) -> bool:
        """Tell whether disabling the pass changes so much that it hides others' faults too."""
        return False

    def file_of_pass(self, name: str) -> str:
        """Return the file of a native pass in the compiler's repository, if that is known."""
        return ""

    def is_group(self, name: str) -> bool:
        """Tell whether the pass only runs others, each of which can be disabled by itself."""
        return False

    def has_acted(self, passes: Sequence[str], fired: Sequence[str]) -> bool:
        """Tell from what `listener` has reported whether one of these passes changed something."""
        return not set(passes).isdisjoint(fired)

    def isolating(self, trial: Trial[Any], passes: Sequence[str]) -> Trial[Any]:
        """Return a trial of which `has_acted` is exact, if it may mistake others for the passes."""
        return trial

    def names_of_pass(self, name: str) -> Collection[str]:
        """List what people may call a pass: "lowering of aten.any" is "aten.any" and "any" too."""
        return {name, name.split()[-1], re.split("[ .]", name)[-1]}

    def cache_variables(self, folder: Path) -> Mapping[str, str]:
        """Return environment variables that put its caches in a folder, which sandboxes share."""
        return {}

    def choose(self, case: Any, target: Target, rng: Random) -> Choices:
        """Draw the choices for a new trial. Options that the config sets are left alone."""
        free = (name for name in self.varied if name not in target.options)
        drawn = (name for name in free if rng.random() < self.varied_chance)
        return Choices(options={name: rng.choice(self.options[name][1:]) for name in drawn})

    def usual_choices(self, case: Any) -> Choices:
        """Return the choices with which a user's model is compiled as its users would do it."""
        return Choices()

    def option(self, trial: Trial[Any], name: str) -> Any:
        return trial.options.get(name, self.options[name][0])


def refuse_dtypes(graph: Graph, dtypes: Collection[str], why: str) -> None:
    """Raise `Unsupported` if a node computes in one of the dtypes. Indices may still be int64."""
    for node in graph.nodes:
        held = {graph.types[name].dtype for name in (*node.operands, *node.outputs)}
        data = {graph.types[name].dtype for name in node.operands[:1]}
        if node.op in ("Cast", "CastLike", "Where", "Pow"):
            data = held
        if odd := (data | held - {"int64"}) & set(dtypes):
            raise Unsupported(node.id, f"{node.op}: {why} {min(odd)}")


def refuse_opsets(graph: Graph, newest: int) -> None:
    """Raise `Unsupported` if a node needs a later opset, which the compiler would misread."""
    for node in graph.nodes:
        if node.infer(graph.types)[1] > newest:
            raise Unsupported(node.id, f"{node.op}: it needs an opset above {newest}")
