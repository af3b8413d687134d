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

# The deaf command stands for one long call into FLINT: neither reaches Python's signal handler.
PROGRAM = """
import os, signal, time
from pathlib import Path
from structured_rl.cli.interrupts import say_if_killed
from structured_rl.cli.shell import application, require_writable, run, warn
from structured_rl.formats.files import replacing

app = application("")

@app.command()
def work(deaf: bool = False):
    require_writable(Path("out"))
    say_if_killed("killed")
    try:
        with replacing(Path("out")) as temporary:
            temporary.write_text("half")
            if deaf:
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            print(os.getpid(), flush=True)
            time.sleep(600)
    except KeyboardInterrupt:
        time.sleep(1)
        warn("cleaned up")
        raise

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


def started(folder, *options):
    (folder / "out").write_text("precious")
    command = subprocess.Popen(
        [sys.executable, "-c", PROGRAM, "work", *options],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert int(command.stdout.readline()) != command.pid
    return command


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["kill", "terminal"])
@pytest.mark.parametrize(("options", "note"), [([], "cleaned up"), (["--deaf"], "killed")])
def test_ctrl_c_leaves_the_files_as_they_were(send, options, note, tmp_path):
    command = started(tmp_path, *options)
    send(command.pid, signal.SIGINT)
    assert command.communicate(timeout=60) == ("", f"note: {note}\n") and command.returncode == 130
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "precious"}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_ending_the_command_ends_its_child(number, tmp_path):
    command = started(tmp_path, "--deaf")
    command.send_signal(number)
    # The pipes close only when the child has ended too.
    assert command.communicate(timeout=60) == ("", "") and command.returncode == -number
