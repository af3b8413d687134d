import os
import sys
import threading

import pytest

from structured_rl.simulation.processes import ChildDied, call_in_child, can_be_sent


@pytest.fixture(params=["alone", "beside a thread"])
def either_start(request):
    """A worker is forked in the first case, and is a new interpreter in the second."""
    done = threading.Event()
    thread = threading.Thread(target=done.wait)
    if request.param != "alone":
        thread.start()
    yield
    done.set()
    if thread.is_alive():
        thread.join()


def test_a_child_returns_raises_or_dies(either_start):
    offset = 3
    pid, total = call_in_child(lambda n: (os.getpid(), n + offset), 4)
    assert total == 7 and pid != os.getpid()
    with pytest.raises(ZeroDivisionError):
        call_in_child(divmod, 1, 0)
    with pytest.raises(ChildDied) as death:
        call_in_child(os._exit, 7)
    assert death.value.status == 7


def test_what_a_child_prints_never_reaches_standard_output(either_start, capfd):
    call_in_child(os.write, 1, b"heard")
    assert tuple(capfd.readouterr()) == ("", "heard")


def test_a_child_sees_a_setting_changed_in_the_users_module(either_start, tmp_path, monkeypatch):
    (tmp_path / "tuned.py").write_text("RATE = 1\ndef rate(): return RATE\n")
    monkeypatch.syspath_prepend(tmp_path)
    import tuned

    try:
        tuned.RATE = 2
        assert call_in_child(tuned.rate) == 2
    finally:
        del sys.modules["tuned"]


def test_a_lock_cannot_be_sent():
    lock = threading.Lock()
    assert can_be_sent(lambda: 0)
    assert not can_be_sent(lambda: lock)
