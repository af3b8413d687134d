"""Reading JSON within the limits, and writing a file whole."""

import signal
import subprocess
import sys
from decimal import Decimal

import pytest

import structured_rl as srl
from structured_rl.errors import PastLimit
from structured_rl.formats import files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_numbers_stay_as_written(encoding):
    text = '{"é": [0.1, 1e-400, "[[", 1' + "0" * 5000 + "]}\r\n"
    assert files.parse_json(text.encode(encoding), "") == {"é": [Decimal("0.1"), Decimal("1e-400"), "[[", 10**5000]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            b'{"a": {"a": 1, "b": "\\"}"},\n"b": 1,\n"\\u0061": 2}',
            "the key 'a' appears twice in the object with keys .'a', 'b', 'a'",
        ),
        (b'{"a": 1,\n?}', "line 2, column 1"),
        (b'{"a":\n"\xe9"}', "line 2: this is not UTF-8"),
        (b" \n", "is empty"),
    ],
)
def test_bad_json_names_the_place(data, message):
    with pytest.raises(files.UnreadableFile, match=message):
        files.parse_json(data, "m.json")


@pytest.mark.parametrize(
    "text",
    ["[" * 200_000, "[" * 101 + "]" * 101, "1e-999999999", "1e" + "9" * 5000, "9" * 1_000_001],
    ids=["brackets", "nesting", "exponent", "long exponent", "digits"],
)
def test_limits(text):
    with pytest.raises(PastLimit):
        files.parse_json(text, "m.json")


def test_size_limits(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(PastLimit, match="100 MB"):
        srl.load(tmp_path / "big.json")
    with pytest.raises(PastLimit, match="200,000 states"):
        srl.MDP([[{0: 1}]] * 200_001, [[0]] * 200_001)


def test_writing_keeps_the_old_file_its_mode_and_links(tmp_path):
    path, link = tmp_path / "a", tmp_path / "link"
    path.write_text("old")
    path.chmod(0o640)
    link.symlink_to(path)
    with pytest.raises(KeyboardInterrupt), files.writing(link) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    files.write_file(link, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o640, True)
    assert sorted(tmp_path.iterdir()) == [path, link]


@pytest.mark.parametrize("existed", [False, True])
def test_a_kill_while_writing_leaves_the_folder_as_it_was(existed, tmp_path):
    if existed:
        (tmp_path / "out").write_text("old")
    code = """
import os, pathlib, signal
from structured_rl.formats.files import writing
with writing(pathlib.Path("out")) as file:
    file.write(bytes(10**6))
    os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -signal.SIGKILL
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == ({"out": "old"} if existed else {})
