"""What both commands do when their output fails, and on Ctrl-C."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.helpers.commands import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and signals")

# Python hears no signal until this one call into FLINT returns, which takes minutes.
PROGRAM = """
from pathlib import Path
from flint import fmpz
from structured_rl.cli.shell import application, run
from structured_rl.formats.files import writing

app = application("")

@app.command()
def work():
    with writing(Path("out")) as file:
        file.write(b"half")
        print("started", flush=True)
        (fmpz(2) ** 1_000_003 - 1).is_probable_prime()

run(app)
"""


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    run("structured-rl", "analyze", "bandit", "--certificate", folder / "valid.json")
    document = json.loads((folder / "valid.json").read_text())
    document["results"]["gain"] = ["1"]
    (folder / "false.json").write_text(json.dumps(document))
    return folder


def verify(certificate, redirection="", **streams):
    script = Path(sysconfig.get_path("scripts"), "structured-rl-check")
    command = ["sh", "-c", f'"$@" {redirection}', "sh", script, "verify", "bandit", certificate]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, **streams)
    return done.returncode, done.stderr


@pytest.mark.parametrize(("name", "status"), [("valid.json", 0), ("false.json", 1)])
def test_the_verdict_outlives_its_reader(name, status, certificates):
    reader, writer = os.pipe()
    os.close(reader)
    assert verify(certificates / name, stdout=writer) == (status, "")
    os.close(writer)


@pytest.mark.parametrize(
    ("name", "redirection", "status", "message"),
    [
        ("valid.json", ">/dev/full", 2, "error: cannot write to standard output: No space left on device\n"),
        ("false.json", ">/dev/full", 1, "error: cannot write to standard output: No space left on device\n"),
        ("valid.json", ">&-", 2, "error: cannot write to standard output: it is closed\n"),
        ("valid.json", ">/dev/null 2>&-", 0, ""),
        ("missing.json", "2>/dev/full", 2, ""),
    ],
)
def test_output_that_cannot_be_written(name, redirection, status, message, certificates):
    assert verify(certificates / name, redirection) == (status, message)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_the_command_inside_flint_and_leaves_the_old_file(number, tmp_path):
    (tmp_path / "out").write_text("precious")
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM, "work"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        try:
            assert command.stdout.readline() == "started\n"
            command.send_signal(number)
            assert command.communicate(timeout=60) == ("", "")
        finally:
            command.kill()
    assert command.returncode == -number
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "precious"}
