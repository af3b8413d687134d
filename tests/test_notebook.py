import copy
from pathlib import Path

import pytest


def test_the_example_notebook_runs(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    stored = nbformat.read(Path(__file__).parents[1] / "examples" / "regret-against-the-bound.ipynb", as_version=4)
    fresh = nbclient.execute(copy.deepcopy(stored), cwd=str(tmp_path))

    def outputs(notebook):
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    def printed(notebook):
        return [output.text for output in outputs(notebook) if output.get("name") == "stdout"]

    assert printed(fresh) == printed(stored) != []
    kinds = [kind for output in outputs(fresh) for kind in output.get("data", {})]
    assert (kinds.count("image/png"), kinds.count("text/html")) == (1, 4)
