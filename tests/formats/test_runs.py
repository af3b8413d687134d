from pathlib import Path

import pytest

from structured_rl import Simulation
from structured_rl.formats.runs import read_runs
from tests.helpers.simulations import drawn


@pytest.mark.parametrize(
    ("file", "regret"), [("runs-1.json", 0.5), ("kept-run-1.json", 0.5), ("kept-run-0.2.json", 0.25)]
)
def test_stored_runs_of_format_1_open_and_plot(file, regret):
    (run,) = read_runs(Path(__file__).parent / "stored" / file)
    assert (run.learner, run.counts) == ("del-un", ((5, 1),))
    assert drawn(Simulation([run])) == {"del-un": regret}
