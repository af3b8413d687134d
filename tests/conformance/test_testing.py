import subprocess
import sys

from tests.helpers.conformance import adapter_file


def test_the_pytest_helper_gives_one_test_per_operation(tmp_path):
    adapter_file(tmp_path, "def gain(p, r): return min(r[0])\ndef bias(p, r): return [0]\ndef gaps(p, r): return r")
    (tmp_path / "test_mine.py").write_text(
        "from structured_rl_check.conformance import Settings, parametrize_with_checks\n"
        "@parametrize_with_checks('my adapter.py', Settings(only=['bandit'], known_failures=['gaps']))\n"
        "def test_conformance(check): check()\n"
    )
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed, 21 skipped, 1 xfailed" in done.stdout
    assert "test_conformance[gain]" in done.stdout and "the gain of state 0 is off" in done.stdout


def test_a_model_that_no_operation_judges_fails_a_test_of_its_own(tmp_path):
    adapter_file(tmp_path, "domain = 'ergodic'\ndef gain(p, r): return max(r[0])")
    (tmp_path / "test_mine.py").write_text(
        "from structured_rl_check.conformance import Settings, parametrize_with_checks\n"
        "@parametrize_with_checks('my adapter.py', Settings(only=['bandit', 'model-1'], models=['river-swim']))\n"
        "def test_conformance(check): check()\n"
    )
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed" in done.stdout and "test_conformance[models]" in done.stdout
