import multiprocessing
import random
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import pytest

import structured_rl
from structured_rl import InputError, simulate
from structured_rl.simulation.executors import InProcess, as_finished, open_executor
from tests.helpers.outsiders import Dice
from tests.helpers.simulations import DICE, MODEL, QUITTING


def compare_on(executor):
    return simulate(*MODEL, learners=["del-un", "del-repaired", DICE], steps=200, seeds=2, executor=executor).runs


def draw_until(stop):
    return sum(random.random() for _ in iter(lambda: stop.wait(0.001), True))


def test_runs_depend_on_the_seed_alone():
    state = random.getstate()
    expected = compare_on(InProcess())
    assert random.getstate() == state
    assert len({run.counts for run in expected}) == 6
    assert compare_on(None) == expected
    with ThreadPoolExecutor(4) as pool:
        noise = pool.submit(draw_until, stop := threading.Event())
        try:
            assert compare_on(pool) == expected
        finally:
            stop.set()
        assert noise.result() > 0


def test_a_dask_cluster_gives_the_same_runs():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 3, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    expected = compare_on(InProcess())
    with distributed.LocalCluster(**options) as cluster, open_executor(dask=cluster.scheduler_address) as executor:
        assert compare_on(executor) == expected


def test_a_failed_job_ends_the_workers_in_the_middle_of_theirs():
    with pytest.raises(ValueError, match="non-negative"), open_executor(2) as executor:
        list(as_finished(executor, time.sleep, [-1] + [3600] * 20))


def test_a_worker_that_dies_is_reported():
    with pytest.raises(InputError, match="a worker process crashed"), open_executor(2) as executor:
        simulate(*MODEL, learners={"dying": f"{QUITTING}(when='crash')"}, executor=executor)


def favouring(action):
    class Local(Dice):
        def play(self, x):
            return action

    return lambda states, actions: Local(states, actions)


def regrets_of_closures(executor=None):
    learners = [favouring(0), favouring(1), partial(Dice, favourite=0), partial(Dice, favourite=1)]
    bandit, _ = structured_rl.load("bandit:1/4,1/2")
    done = simulate(bandit, learners=learners, steps=8, seeds=1, executor=executor)
    return {run.learner: run.regret for run in done.runs}


REGRETS_OF_CLOSURES = {"<lambda>": 2, "<lambda> 2": 0, "Dice(favourite=0)": 2, "Dice(favourite=1)": 0}


def test_closures_and_partials_reach_any_process():
    with open_executor(2) as ours:
        assert regrets_of_closures(ours) == REGRETS_OF_CLOSURES
    with ProcessPoolExecutor(1) as theirs:
        assert regrets_of_closures(theirs) == REGRETS_OF_CLOSURES


def test_simulating_inside_a_multiprocessing_pool():
    with multiprocessing.Pool(1) as pool:
        assert pool.apply(regrets_of_closures) == REGRETS_OF_CLOSURES


def test_workers_can_start_while_another_thread_is_in_a_run():
    playing, may_finish = threading.Event(), threading.Event()

    class Waiting(Dice):
        def reset(self, x):
            playing.set()
            may_finish.wait()

    options = {"learners": Waiting, "steps": 1, "seeds": 1}
    other = threading.Thread(target=simulate, args=MODEL, kwargs=options, daemon=True)
    other.start()
    playing.wait()
    with open_executor(2) as executor:
        may_finish.set()
        assert regrets_of_closures(executor) == REGRETS_OF_CLOSURES
    other.join()
