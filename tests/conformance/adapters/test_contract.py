import pytest

from structured_rl import InputError
from structured_rl_check.conformance import Settings, conform
from tests.helpers.conformance import adapter_file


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
