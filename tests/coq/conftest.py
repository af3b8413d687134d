"""Coq is optional, so these tests skip without it. In CI they fail instead."""

import os
from pathlib import Path

import pytest

from structured_rl_check.coq import development


@pytest.fixture(scope="session")
def coq():
    if not development.is_installed():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"Coq is not installed: {development.INSTALL}")


@pytest.fixture(scope="session")
def compiled(coq, tmp_path_factory):
    """A folder with the whole development compiled, and the lemmas of these tests.

    Its tests are in the xdist group "coq", so that only one process compiles it.
    """
    folder = tmp_path_factory.mktemp("coq")
    development.compile_development(folder)
    lemmas = {path.stem: path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("*.v")}
    development.compile_files(folder, lemmas)
    return folder
