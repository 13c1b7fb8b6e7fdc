"""The graph form, put together from the modules beside this one."""

from tensorhunt.graphs.builder import simplest_case
from tensorhunt.graphs.case import Case
from tensorhunt.graphs.editing.cutting import Cutter
from tensorhunt.graphs.onnx_io import storage
from tensorhunt.triage.form import Form
from tensorhunt.triage.graph import batching, checking, divergence, shared_causes, traits, trigger
from tensorhunt.triage.graph.oracle import GraphOracle
from tensorhunt.triage.graph.trigger.disputes import disputes


class GraphForm(Form[Case]):
    """Stores, cuts down and judges the cases that are ONNX graphs."""

    oracle = GraphOracle()
    can_fill_memory = True
    to_json = staticmethod(storage.case_to_json)
    from_json = staticmethod(storage.case_from_json)
    files = staticmethod(storage.case_files)
    read = staticmethod(storage.read_case)
    remover = staticmethod(Cutter)
    check = staticmethod(checking.check_model)
    batches = staticmethod(batching.group_into_batches)
    judge_batch = staticmethod(batching.judge_batch)
    first_divergence = staticmethod(divergence.first_divergence)
    upstream_failure = staticmethod(divergence.upstream_failure)
    needed_traits = staticmethod(traits.needed_traits)
    shared_cause = staticmethod(shared_causes.shared_cause)
    study_trigger = staticmethod(trigger.study_trigger)
    has_trigger = staticmethod(trigger.has_trigger)
    disputes = staticmethod(disputes)

    def ordinary_case(self, like: Case) -> Case:
        return simplest_case()
