"""Configs for gates on the planted compiler, and their reports."""

import yaml
from junitparser import JUnitXml

from testkit.examples import planted_config


def outcomes(report):
    cases = (case for suite in JUnitXml.fromfile(str(report)) for case in suite)
    return {(c.classname, c.name): [type(r).__name__ for r in c.result] for c in cases}


def one_build(folder, cases=60, **faults):
    config = yaml.safe_load(planted_config(folder, {"cases": cases}, **faults).read_text())
    return config | {"fail_on_new": True}


def two_builds(folder, main, mine, cases=60):
    config = one_build(folder, cases, **main)
    config["graph"]["exclude_ops"] = sorted(set(config["graph"]["exclude_ops"]) - {*mine.values()})
    config["compilers"] = [
        config["compilers"][0] | {"label": label, "options": faults}
        for label, faults in (("main", main), ("mine", mine))
    ]
    return config | {"against": "main"}
