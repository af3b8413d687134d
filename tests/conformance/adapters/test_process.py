import json
import shutil
import sys

import pytest

from structured_rl import InputError
from structured_rl_check.conformance import Settings, conform
from tests.helpers.commands import run
from tests.helpers.conformance import CHECK
from tests.helpers.right_adapters import EXAMPLES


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
    "arguments", [["missing.py"], ["--", "./missing"], ["--", sys.executable, "-c", "pass"], ["a", "b"]]
)
def test_what_cannot_be_run_has_status_2(arguments, tmp_path):
    assert run(CHECK, "conform", *arguments, status=2, cwd=tmp_path).stderr.startswith("error: ")


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_adapter_passes_with_a_model_of_the_users(tmp_path):
    options = "--json", "--model", "random:9", "--only", "model-1", "--only", "kl"
    report = json.loads(run(CHECK, "conform", *options, "--", "node", EXAMPLES / "solver.js", cwd=tmp_path).stdout)
    assert [each["passed"] for each in report["operations"]] == [1, 1, 1, 43]


def test_a_command_declines_a_case():
    (outcome,) = conform(replying("""'{"id": %d, "declined": true}' % i"""), Settings(only=["one-pair"])).results
    assert (outcome.verdict, outcome.declined) == ("declined", ["one-pair"])
