import ast
import json
import os
import sys
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

from structured_rl import InputError
from structured_rl.display.report import as_text
from structured_rl_check.conformance import Settings, conform
from structured_rl_check.conformance.adapters import host
from tests.helpers import right_adapters as right
from tests.helpers.commands import run
from tests.helpers.conformance import CHECK, adapter_file

BANDITS = ["one-pair", "bandit", "tied-arms"]


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        ("1 / 0", "error", "ZeroDivisionError: division by zero (my adapter.py, line 4)"),
        ("sys.exit(3)", "error", "SystemExit: 3"),
        ("input()", "error", "EOFError"),
        ("return float('nan')", "malformed", "the gain is 'nan', where a number is due"),
        ("return", "malformed", "the gain is None"),
        ("return [1, 2]", "malformed", "gain has length 2 in place of 1"),
        ("return 10**5000", "wrong", "off by 1.00e+5000"),
        ("while True: pass", "hang", "no answer within 2 s"),
        ("print('last words'); os._exit(7)", "crash", "status 7, after printing:\nlast words"),
    ],
)
def test_a_misbehaviour_is_a_finding_and_the_run_goes_on(body, kind, message, tmp_path):
    file = adapter_file(
        tmp_path, f"import os, sys\ndef gain(p, r):\n    if 0.875 in r[0]:\n        {body}\n    return max(r[0])"
    )
    settings = Settings(only=BANDITS, timeout=2)
    report = json.loads(json.dumps(conform(file, settings).document(), allow_nan=False))
    (finding,) = report["findings"]
    (gain,) = report["operations"]
    assert (finding["kind"], gain["failed"]) == (kind, ["bandit"])
    assert gain["passed"] == 2 or (kind == "hang" and gain["not_judged"])  # The wait after a hang is short.
    assert message in finding["message"]
    assert "7/8" in finding["model"]["rewards"][0]


def test_a_helper_with_the_name_of_an_operation_is_not_called():
    report = conform(SimpleNamespace(kl=right.kl, is_ergodic=lambda chain: True), Settings(examples=0))
    assert report.passed
    assert "is_ergodic (with other arguments)" in as_text(report.report())


def test_another_interpreter_needs_nothing_of_ours(tmp_path, monkeypatch):
    venv.create(tmp_path / "bare", symlinks=os.name == "posix")
    python = tmp_path / "bare" / ("bin" if os.name == "posix" else "Scripts") / "python"
    text = (
        "import sys, fractions\narithmetic = 'exact'\nassert 'bare' in sys.prefix\ndef gain(p, r): return max(r[0])\n"
    )
    file = adapter_file(tmp_path, text + "assert not any(name.startswith('structured') for name in sys.modules)")
    run(CHECK, "conform", file, "--python", python, "--only", "tie-below-doubles", cwd=tmp_path)
    assert (
        "--python" in run(CHECK, "conform", file, "--python", python, "--only", "square", status=1, cwd=tmp_path).stdout
    )
    monkeypatch.delenv("PYTHONPATH", raising=False)
    assert conform(file, Settings(python=python, only=["bandit"])).passed
    with pytest.raises(InputError, match="is a folder; name the interpreter"):
        conform(file, Settings(python=tmp_path / "bare"))
    with pytest.raises(InputError, match="cannot run"):
        conform(file, Settings(python=tmp_path / "absent"))
    with pytest.raises(InputError, match="given as a Python file"):
        conform(right.Paper, Settings(python=python))


def test_a_name_that_is_imported_is_not_listed_as_matching_no_operation(tmp_path):
    file = adapter_file(tmp_path, "from math import log\nbais = log\ndef helper(): pass\ndef gain(p, r): return 0.75")
    assert conform(file, Settings(only=["one-pair"])).declared.unmatched == ("bais", "helper")


def test_the_host_keeps_to_the_standard_library_and_to_old_syntax():
    tree = ast.parse(Path(host.__file__).read_text(encoding="utf-8"), feature_version=(3, 6))
    imported = [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    imported += [name.name for node in ast.walk(tree) if isinstance(node, ast.Import) for name in node.names]
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names
