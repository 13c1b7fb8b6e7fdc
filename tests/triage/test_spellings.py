"""Real failures of OpenVINO's fusions: one formula is one bug, however it is spelled."""

from itertools import combinations

from compilers.trial import Target, Trial
from testkit.examples import case_from
from triage.dedup.index import have_one_cause
from triage.dedup.signatures import signatures
from triage.graph.traits import needed_traits
from triage.registry import judge

SCALAR = "(float x) => (float[1] y) <float one = {1}, float[1] two = {2}, float[1] half = {0.5}"
GELU = f"{SCALAR}, float root = {{1.4142135}}> {{ d = Div(x, root) e = Erf(d) a = Add(e, one)"
NORM = f"{SCALAR}> {{ p = Pow(x, two) m = Reduce(p) a = Add(m, one) s = Sqrt(a)"
SOFTMAX = """(float[2,SIZE] x) => (float[2,2] y) <int64[1] last = {-1}> {
    m = ReduceMax<keepdims=0>(x, last) d = Sub(x, m) e = Exp(d) s = ReduceSum(e, last) y = Div(e, s)
}"""
CASES = {
    "gelu.half last": (f"{GELU} m = Mul(x, a) y = Mul(m, half) }}", 1),
    "gelu.half first": (f"{GELU} m = Mul(x, half) y = Mul(m, a) }}", 1),
    "rms.quotient": (NORM.replace("Reduce", "ReduceMean") + " y = Div(x, s) }", 1),
    "rms.product": (NORM.replace("Reduce", "ReduceMean") + " r = Div(one, s) y = Mul(r, x) }", 1),
    "l2.quotient": (NORM.replace("Reduce", "ReduceSum") + " y = Div(x, s) }", 1),
    "softmax.values": (SOFTMAX.replace("SIZE", "2"), [[1, 2], [3, 4]]),
    "softmax.shape": (SOFTMAX.replace("SIZE", "1"), [[1], [1]]),
}


def test_spellings_share_a_signature_and_formulas_do_not(executor):
    signed = {}
    for name, (text, x) in CASES.items():
        trial = Trial(case_from(text, x=x), Target.named("openvino"))
        verdict = judge(executor, trial)
        assert verdict.kind.is_bug, name
        signed[name] = signatures(trial, verdict, [], needed_traits(executor, trial))
    pairs = list(combinations(CASES, 2))
    merged = [(a, b) for a, b in pairs if have_one_cause(signed[a], signed[b])]
    assert merged == [(a, b) for a, b in pairs if a.partition(".")[0] == b.partition(".")[0]]
