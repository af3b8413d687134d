from pathlib import Path

import pytest

from structured_rl import Simulation
from structured_rl.formats.runs import read_runs
from tests.helpers.simulations import (
    drawn,
)


@pytest.mark.parametrize("file", ["runs-1.json", "kept-run-1.json"])
def test_stored_runs_of_format_1_open_and_plot(file):
    (run,) = read_runs(Path(__file__).parent / "stored" / file)
    assert (run.learner, run.counts) == ("del-un", ((5, 1),))
    assert drawn(Simulation([run])) == {"del-un": 0.5}
