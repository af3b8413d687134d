import time
from types import SimpleNamespace

import structured_rl
from examples.adapters import numpy_policy_iteration as howard
from structured_rl.display.report import as_text
from structured_rl_check.conformance import Settings, conform
from tests.helpers import right_adapters as right
from tests.helpers import wrong_dels
from tests.helpers.commands import run


def test_a_model_of_the_users_that_was_never_judged_is_no_pass():
    settings = Settings(models=["two-cluster", "river-swim"], only=["gain/model-*"])
    outside = conform(right.ExactHoward, settings)
    assert (outside.passed, outside.first_failure) == (False, None)
    assert "model-2" in outside.conclusion and "model-1" not in outside.conclusion
    assert conform(SimpleNamespace(gain=howard.gain), settings).passed


def test_a_hang_on_a_model_of_the_users_is_no_pass_though_another_operation_judges_it():
    slow = SimpleNamespace(gain=howard.gain, bias=lambda *_: time.sleep(60))
    report = conform(slow, Settings(models=["two-cluster:10"], only=["model-1"], timeout=1))
    assert report.conclusion == "Not passed: model-1 was not judged by bias."


def test_declined_cases_are_counted_and_declining_all_is_no_pass():
    def kl(p, q):
        if len(p) > 2:
            raise NotImplementedError
        return right.kl(p, q)

    cases = Settings(only=["kl-plain", "kl-three", "gain/bandit"])
    report = conform(SimpleNamespace(kl=kl), cases)
    assert (report.passed, report.document()["operations"][0]["declined"]) == (True, ["kl-three"])
    assert report.conclusion == "Passed, with 1 case declined."
    report = conform(SimpleNamespace(kl=kl, gain=lambda *_: kl([0] * 3, [])), cases)
    assert (report.passed, report.conclusion) == (False, "Not passed: gain declined every case.")


def test_names_that_match_no_operation_are_listed_with_the_likeliest_slips_first():
    names = dict.fromkeys(["alpha", "beta", "c", "d", "e", "f", "_private", "gian", "KL"], max)
    report = conform(SimpleNamespace(bias=howard.bias, del_varient="del-un", **names), Settings(only=["bandit"]))
    text = as_text(report.report())
    assert "no operation: KL (like kl), del_varient (like del_variant), gian (like gain), alpha" in text
    assert "_private" not in text and "Not tested: 23 operations" in text


def test_the_largest_error_stands_beside_the_smallest_case():
    """It is off by a hundredth of the gain, which is 3/4 on one-pair, and 1 once that is shrunk."""
    adapter = SimpleNamespace(gain=lambda _, r: 1.01 * max(r[0]))
    with_large = Settings(models=[structured_rl.MDP([[[1], [1]]], [[0, 50]])], only=["one-pair", "model-1"])
    assert "largest error   0.5, on model-1" in as_text(conform(adapter, with_large).report())
    assert "largest error   0.01, on this case" in as_text(conform(adapter, Settings(only=["one-pair"])).report())


def test_the_report_of_a_del_without_estimate(tmp_path):
    source = wrong_dels.SOURCE.replace("if any(N[x] < log(visits[x]) / ", "if any(N[x] < 0 / ")
    (tmp_path / "mine.py").write_text(source)
    text = run("structured-rl-check", "conform", "mine.py:Un", "--examples", 0, status=1, cwd=tmp_path).stdout
    assert "the phase is Estimate" in text
    assert "in common       the phase is Estimate" in text and "likely cause" not in text
    assert "Explore with F empty" in text


def test_an_adapters_message_stays_text_in_a_notebook():
    def kl(p, q):
        raise ValueError("<script>" + " long" * 1000)

    report = conform(SimpleNamespace(kl=kl), Settings(only=["kl-plain"]))
    assert "&lt;script&gt;" in report._repr_html_()
    assert len(repr(report)) < 400
