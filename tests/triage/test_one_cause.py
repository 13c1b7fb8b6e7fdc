"""Real failures of OpenVINO: one fault is one bug, whatever the spelling or the operator."""

import asyncio
from itertools import combinations

from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.reducers.investigation import Investigation
from tensorhunt.reducers.plan import Plan
from tensorhunt.triage.findings import make_finding
from tensorhunt.triage.fingerprint import are_one_bug
from tensorhunt.triage.registry import judge
from testkit.examples import case_from
from testkit.investigations import pool_of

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
    "float32.relu": ("(int32[1] x) => (int32[1] y) { y = Relu(x) }", [2**31 - 1]),
    "float32.maximum": ("(int32[1] x) => (int32[1] y) { y = ReduceMax(x) }", [2**24 + 1]),
    "uint8.add": ("(uint8[1] x) => (uint8[1] y) { y = Add(x, x) }", [200]),
    "uint8.multiply": ("(uint8[1] x) => (uint8[1] y) { y = Mul(x, x) }", [20]),
    "uint16.not": ("(uint16[1] x) => (uint16[1] y) { n = BitwiseNot(x) y = Abs(n) }", [1]),
    "division.constants": (
        "(uint8 x) => (uint8 y) <uint8 a = {5}, uint8 b = {3}> { q = Div(a, b) y = Add(x, q) }",
        0,
    ),
    "empty.indices": ("(float[1] x) => (float[0] y) <int32[0] i = {}> { y = Gather(x, i) }", [1]),
    "empty.norm": (
        "(float[0] x) => (float[0,0] y) <float[0,0] c = {}> {"
        " y = BatchNormalization(c, x, x, x, x) }",
        [],
    ),
}


def test_failures_share_a_signature_exactly_if_they_have_one_cause(executor):
    signed = {}
    for name, (text, x) in CASES.items():
        trial = Trial(case_from(text, x=x).edited(), Target.named("openvino"))
        verdict = judge(executor, trial)
        assert verdict.kind.is_bug, name
        finding = make_finding(executor, trial, verdict)
        investigation = Investigation(pool_of(executor), finding, Plan())
        asyncio.run(investigation.identify())
        signed[name] = investigation.bug.signatures
    pairs = list(combinations(CASES, 2))
    merged = [(a, b) for a, b in pairs if are_one_bug(signed[a], signed[b])]
    assert merged == [(a, b) for a, b in pairs if a.partition(".")[0] == b.partition(".")[0]]
