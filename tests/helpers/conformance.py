"""What the tests of the conformance kit share."""

import json
from functools import cache
from pathlib import Path

from structured_rl.reading.names import Names
from structured_rl_check.conformance import Settings, conform
from structured_rl_check.conformance.cases.case_files import exported, to_text
from structured_rl_check.conformance.logs import read_logs

CHECK = "structured-rl-check"
STORED = Path(__file__).parents[1] / "conformance" / "cases" / "vectors-1.json"
NO_NAMES = Names()


def adapter_file(folder, text):
    (file := folder / "my adapter.py").write_text(text)
    return file


def failed(adapter, **settings):
    report = conform(adapter, Settings(**settings))
    return [f"{result.operation}/{failure.case.id}" for result in report.results for failure in result.failures]


def read_log(folder, text, name="log.csv", states=None, actions=None, names=NO_NAMES):
    (file := folder / name).write_text(text, encoding="utf-8", newline="")
    return read_logs(file, states, actions, names)[0]


@cache
def exported_vectors():
    return json.loads(to_text(exported(floats=False)))["vectors"]
