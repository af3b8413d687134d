"""Running collected tests in a fork, so that no source file changes and nothing is imported twice without need."""

import gc
import os
import pickle
import resource
import signal
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from importlib.machinery import SourceFileLoader
from multiprocessing.process import BaseProcess
from types import CodeType, FunctionType

import pytest
from coverage import Coverage

OPTIONS = ["-qq", "-s", "--assert=plain", "-o", "tmp_path_retention_policy=none"]
OPTIONS += ["-p", "no:cacheprovider", "-p", "no:faulthandler"]


@dataclass(frozen=True, eq=False)
class Measured:
    """A test, with the lines of each file that it reached before it passed or was cut short."""

    item: pytest.Item
    lines: dict[str, set[int]]
    seconds: float
    finished: bool


class Session:
    """A pytest plugin that hands the collected tests to `work`. The first failure ends the process."""

    def __init__(self, work):
        self.work = work

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            raise session.Interrupted("a test file cannot be imported")
        self.work(session.items)
        return True

    def pytest_runtest_makereport(self, call):
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            os._exit(1)


def measure(item, paths, seconds):
    """None if the test fails, or starts a process, which would not see the mutant."""

    def work(report):
        def stop(finished):
            tracer.stop()
            spent, data = time.process_time() - start, tracer.get_data()
            report(({path: set(data.lines(path)) for path in data.measured_files()}, spent, finished))
            os._exit(0)

        sys.addaudithook(lambda event, _: event in ("os.fork", "subprocess.Popen") and os._exit(1))
        BaseProcess.start = lambda _: os._exit(1)
        signal.signal(signal.SIGPROF, lambda *_: stop(False))
        tracer.start()
        start = time.process_time()
        _run(item, seconds)
        signal.setitimer(signal.ITIMER_PROF, 0)
        stop(True)

    tracer = _tracer(paths)
    status, found = _in_fork(work)
    return None if status else Measured(item, *found)


def killer(mutant, needs_import, tests, seconds):
    """The first test that fails or hangs on the compiled mutant. No test starts once the seconds are spent."""

    def run(test, item, report):
        left = seconds - time.process_time()
        if left <= 0:
            os._exit(0)
        report(tests.index(test))
        _run(item, 1 + 3 * test.seconds if test.finished else left)

    def with_new_bodies(report):
        bodies = {_key(code): code for code in _codes(mutant)}
        for function in functions:
            function.__code__ = bodies.get(_key(function.__code__), function.__code__)
        for test in tests:
            run(test, test.item, report)

    def with_new_modules(report):
        def run_file(items):
            by_name = {item.nodeid: item for item in items}
            for test in tests:
                if test.item.nodeid in by_name:
                    run(test, by_name[test.item.nodeid], report)

        _import_again(mutant)
        for file in dict.fromkeys(test.item.path for test in tests):
            report(next(i for i, test in enumerate(tests) if test.item.path == file))
            signal.setitimer(signal.ITIMER_PROF, 10)
            if pytest.main([*OPTIONS, str(file)], [Session(run_file)]):
                os._exit(1)

    if not tests:
        return None
    functions = _functions(mutant.co_filename)
    status, last = _in_fork(with_new_modules if needs_import else with_new_bodies)
    assert status == 0 or last is not None, f"a mutant of {mutant.co_filename} could not be put in place"
    if status == 0 or (status == -signal.SIGPROF and not tests[last].finished):
        return None
    return tests[last]


def _in_fork(work):
    """The exit status of `work(report)`, and the last thing that it reported."""
    with tempfile.TemporaryFile() as file:
        if child := os.fork():
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            return status, pickle.loads(file.read() or pickle.dumps(None))
        try:
            resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            for stream in 1, 2:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            work(lambda value: os.pwrite(file.fileno(), pickle.dumps(value), 0))
            os._exit(0)
        finally:
            os._exit(1)


def _run(item, seconds):
    signal.setitimer(signal.ITIMER_PROF, seconds)
    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)


@cache
def _tracer(paths):
    tracer = Coverage(data_file=None, config_file=False, include=paths)
    tracer.start()  # The first start is slow, so it is made before any fork.
    tracer.stop()
    return tracer


@cache
def _functions(path):
    named = (each for each in gc.get_objects() if type(each) is FunctionType and each.__name__ != "<lambda>")
    return [function for function in named if function.__code__.co_filename == path]


def _codes(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _key(code):
    return code.co_name, code.co_firstlineno, code.co_freevars


def _import_again(mutant):
    for name in list(sys.modules):
        if name.startswith(("structured_rl", "tests")):
            del sys.modules[name]
    original = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda loader, name: (
        mutant if loader.path == mutant.co_filename else original(loader, name)
    )
