from structured_rl_check.conformance import Settings, conform
from tests.helpers.commands import run
from tests.helpers.conformance import CHECK


def test_the_starter_passes_and_is_never_overwritten(tmp_path):
    run(CHECK, "starter", cwd=tmp_path)
    assert conform(tmp_path / "adapter.py").passed
    text = (tmp_path / "adapter.py").read_text()
    (tmp_path / "adapter.py").write_text(text.replace("\n# ", "\n"))
    run(CHECK, "starter", cwd=tmp_path, status=2)
    assert conform(tmp_path / "adapter.py", Settings(only=["kl-plain"])).not_tested["gain"] == "no chosen case applies"
