"""Real error logs, each headed by its title. Those that share a name's stem are one fault."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorhunt.compilers.adapter import Adapter, MessageRule
from tensorhunt.compilers.registry import BUILT_IN, adapters
from tensorhunt.compilers.trial import Failure
from tensorhunt.triage.oracle.messages import headline, normalized

LOGS = sorted((Path(__file__).parent / "logs").glob("*.txt"))


def read(path):
    header, _, body = path.read_text().partition("\n\n")
    heading, kind = (line.partition(": ")[2] for line in header.splitlines())
    message, _, log = body.partition("\n--- log\n")
    compiler = path.name.partition("-")[0].replace("ort", "onnxruntime")
    return heading, Failure(kind, "build", message, log, compiler=compiler)


@pytest.mark.parametrize("path", LOGS, ids=lambda path: path.stem)
def test_a_log_gets_its_title(path):
    heading, failure = read(path)
    assert headline(failure) == heading


def test_logs_of_one_fault_and_only_those_normalize_alike():
    faults = defaultdict(set)
    for path in LOGS:
        faults[normalized(read(path)[1])].add(path.name.partition(".")[0])
    names = [name for group in faults.values() for name in group]
    assert len(names) == len(set(names)) == len(faults)


@given(st.text("ab(),:\n 1", max_size=400), st.sampled_from(["error", "crash", "timeout"]))
def test_any_text_gives_one_short_line(text, kind):
    failure = Failure(kind, "run", text, text)
    for line in (headline(failure), normalized(failure)):
        assert "\n" not in line
        assert len(line) <= 300


@pytest.mark.parametrize(
    ("compiler", "message", "template"),
    [
        ("openvino", "Exception from src/core.cpp:9:\nbad rank 3", "bad rank N"),
        ("hidet", "failed to compile file:///a/source.cc: no room", "failed to compile: no room"),
        ("tilelang", "Compilation Failed! ['g++', 'a.cc']", "Compilation Failed"),
        ("onnxruntime", "Fail: no kernel for Relu(14) node", "no kernel for OP(...) node"),
    ],
)
def test_a_compilers_rules_apply_to_its_own_messages_only(compiler, message, template):
    failures = {name: Failure("error", "build", message, compiler=name) for name in BUILT_IN}
    running = [name for name, adapter in BUILT_IN.items() if compiler in (name, *adapter.needs)]
    assert [name for name in BUILT_IN if normalized(failures[name]) == template] == running


def test_a_plug_in_has_its_own_rules_and_those_of_the_library_that_it_drives(monkeypatch):
    class Mine(Adapter):
        module, program = "onnxruntime", None
        message_rules = (MessageRule("signature", 5, r"job \w+", "job X"),)

    monkeypatch.setitem(adapters(), "mine", Mine())
    failure = Failure("error", "build", "Fail: job abc has failed", compiler="mine")
    assert normalized(failure) == "job X has failed"
    assert normalized(replace(failure, compiler="onnxruntime")) == "job abc has failed"
