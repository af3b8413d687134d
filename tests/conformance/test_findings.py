import shlex

import pytest

from structured_rl_check.conformance import Settings, conform
from tests.helpers.commands import run, run_json
from tests.helpers.conformance import CHECK, adapter_file, failed
from tests.helpers.wrong_adapters import BUGS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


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


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_is_caught_shrunk_and_replayed(name, tmp_path):
    adapter, operation, size, told = BUGS[name]
    (result,) = conform(adapter, Settings(only=[operation], save_to=tmp_path)).results
    (finding,) = result.findings
    assert finding.smallest.case.input.size[0] <= size
    assert finding.cause is None if told is None else told in (finding.cause or str(finding.shared))
    assert failed(adapter, replay=finding.replay_file) == [f"{operation}/{finding.smallest.case.id}"]
