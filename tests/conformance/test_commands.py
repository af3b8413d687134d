"""The three ways in, and adapters that misbehave."""

import json
import shlex
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from structured_rl_check.conformance.reporting import document

from examples.adapters import numpy_policy_iteration as howard
from structured_rl import InputError
from structured_rl_check.conformance import Settings, conform
from tests.helpers.commands import run, run_json
from tests.helpers.right_adapters import EXAMPLES

CHECK = "structured-rl-check"
BANDITS = ["one-pair", "bandit", "tied-arms"]


def adapter_file(folder, text):
    (file := folder / "my adapter.py").write_text(text)
    return file


def replying(reply):
    """A command that shakes hands, and then answers each request with this expression."""
    hello = '{"id": 0, "result": {"operations": ["gain"]}}'
    return [
        sys.executable,
        "-uc",
        f"import sys\ninput(); print({hello!r})\nfor i, _ in enumerate(sys.stdin, 1): print({reply})",
    ]


def result(text):
    return f"""'{{"id": %d, "result": %s}}' % (i, {text})"""


def test_a_failure_is_saved_and_its_line_replays_it(tmp_path):
    text = "import os\nprint('loading')\ndef gain(p, r):\n    os.write(1, b'{noise')\n    return {}(r[0])\n"
    file = adapter_file(tmp_path, text.replace("{}", "min"))
    report = run_json(CHECK, "conform", file, "--examples", 0, "--tolerance", "1e-6", status=1, cwd=tmp_path)
    (finding,) = report["findings"]
    assert (report["passed"], report["first_failure"], report["not_tested"]["kl"]) == (False, "gain", "not implemented")
    assert sorted(finding["model"]["rewards"][0]) == ["0", "1"]
    assert (finding["expected"], finding["received"]) == (["1"], "0.0")
    assert run_json("structured-rl", "analyze", finding["model_file"], cwd=tmp_path)["gain"] == ["1"]
    replayed = run(*shlex.split(finding["replay"]), status=1, cwd=tmp_path)
    assert "--tolerance 1e-6" in replayed.stdout and "loading" in replayed.stderr
    file.write_text(text.replace("{}", "max"))
    run(*shlex.split(finding["replay"]), cwd=tmp_path)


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
    report = json.loads(json.dumps(document(conform(file, settings), file, settings), allow_nan=False))
    (finding,) = report["findings"]
    (gain,) = report["operations"]
    assert (finding["kind"], gain["failed"]) == (kind, ["bandit"])
    assert gain["passed"] == 2 or (kind == "hang" and gain["not_judged"])  # The wait after a hang is short.
    assert message in finding["message"]
    assert "7/8" in finding["model"]["rewards"][0]


def test_a_hang_in_this_process_is_interrupted_and_then_given_up():
    (outcome,) = conform(SimpleNamespace(gain=lambda *_: time.sleep(60)), Settings(timeout=0.1)).results
    assert [failure.kind for failure in outcome.failures] == ["hang"]
    assert len(outcome.not_judged["not run, after 4 hangs or crashes"]) > 100


def test_slowness_on_a_large_model_is_not_an_accusation():
    adapter = SimpleNamespace(gain=lambda _, r: time.sleep(60) if len(r) > 1 else max(r[0]))
    report = conform(adapter, Settings(timeout=1, only=["bandit", "long-improvement"]))
    assert report.passed
    assert list(report.results[0].not_judged.values()) == [["long-improvement"]]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("""'[INFO] {"a": 1}\\nhalf a line ' + """ + result("0.75"), None),
        (result("""'"3/4"'"""), None),
        (result("'NaN'"), "the gain is nan"),
        (result("'[0.75'"), "this is not JSON"),
        ("""'{"result": 0.75}'""", 'lacks the "id"'),
        ("""'{"id": %d, "error": "\\\\u001b[2J"}' % i""", "\x1b[2J"),
    ],
)
def test_replies_of_a_command(reply, message):
    (outcome,) = conform(replying(reply), Settings(only=["one-pair"])).results
    assert outcome.verdict == "pass" if message is None else message in outcome.failures[0].message


@pytest.mark.parametrize(
    "reply",
    [
        result("'1e-999999999'"),
        result("""'"1e-999999999"'"""),
        "'[' * 200_000",
        result("'9' * 2_000_000"),
        "'x' * 10**8",
    ],
)
def test_a_reply_past_a_limit_is_refused(reply):
    with pytest.raises(InputError, match="adapter's reply"):
        conform(replying(reply))


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("def solve(p, r): pass", {}, "implements no operation"),
        ("import no_such_module", {}, r"No module named 'no_such_module' \(my adapter.py, line 1\)"),
        ("def gain(:", {}, "SyntaxError"),
        ("gain = max\ndomain = 'unichain'", {}, "unichain.*domain"),
        ("gain = max", {"only": ["kl"]}, "nothing was judged"),
        ("gain = max", {"tolerance": "nan"}, "not a finite number"),
        ("gain = max", {"timeout": 0}, "timeout"),
    ],
)
def test_usage_errors(text, settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        conform(adapter_file(tmp_path, text), Settings(**settings))


@pytest.mark.parametrize(
    "arguments", [["missing.py"], ["--", "./missing"], ["--", sys.executable, "-c", "pass"], ["a", "b"]]
)
def test_what_cannot_be_run_has_status_2(arguments, tmp_path):
    assert run(CHECK, "conform", *arguments, status=2, cwd=tmp_path).stderr.startswith("error: ")


def test_the_starter_passes_and_is_never_overwritten(tmp_path):
    run(CHECK, "starter", cwd=tmp_path)
    assert conform(tmp_path / "adapter.py").passed
    text = (tmp_path / "adapter.py").read_text()
    (tmp_path / "adapter.py").write_text(text.replace("\n# ", "\n"))
    run(CHECK, "starter", cwd=tmp_path, status=2)
    assert conform(tmp_path / "adapter.py", Settings(only=["kl-plain"])).not_tested["gain"] == "no chosen case applies"


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_adapter_passes_with_a_model_of_the_users(tmp_path):
    options = "--json", "--model", "random:9", "--only", "model-1", "--only", "kl"
    report = json.loads(run(CHECK, "conform", *options, "--", "node", EXAMPLES / "solver.js", cwd=tmp_path).stdout)
    assert [each["passed"] for each in report["operations"]] == [1, 1, 1, 43]


def test_the_pytest_helper_gives_one_test_per_operation(tmp_path):
    adapter_file(tmp_path, "def gain(p, r): return min(r[0])\ndef bias(p, r): return [0]\ndef gaps(p, r): return r")
    (tmp_path / "test_mine.py").write_text(
        "from structured_rl_check.conformance import Settings, parametrize_with_checks\n"
        "@parametrize_with_checks('my adapter.py', Settings(only=['bandit'], known_failures=['gaps']))\n"
        "def test_conformance(check): check()\n"
    )
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed, 20 skipped, 1 xfailed" in done.stdout
    assert "test_conformance[gain]" in done.stdout and "it minimises the reward" in done.stdout


def test_a_bias_that_hangs_does_not_stall_the_operations_that_consult_it():
    calls = []
    adapter = SimpleNamespace(bias=lambda *_: calls.append(1) or time.sleep(60), gaps=howard.gaps)
    report = conform(adapter, Settings(timeout=1, only=["gaps/bandit", "gaps/gain-tie-*", "gaps/communicating-*"]))
    assert len(calls) == 4 < len(report.results[0].case_ids)
