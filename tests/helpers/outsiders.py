"""Learners as other people write them."""

import os
import random
import sys
import time

import numpy as np


class Dice:
    """Plays at random from both global generators, and chatters."""

    def __init__(self, states, actions, favourite=None):
        self.actions, self.favourite = actions, favourite
        print("made a learner")

    def reset(self, x):
        pass

    def play(self, x):
        if self.favourite is not None:
            return self.favourite
        time.sleep(0)
        return (np.random.randint(self.actions) + np.int64(random.randrange(self.actions))) % self.actions

    def update(self, x, a, reward, y):
        assert type(reward) is float


class Stalling(Dice):
    """Notes each run that it starts, and hangs in the third for as long as a file says so."""

    def reset(self, x):
        with open("started", "a+") as started:
            print(os.getpid(), file=started, flush=True)
            started.seek(0)
            runs = len(started.readlines())
        while runs >= 3 and os.path.exists("stall"):
            time.sleep(0.05)


class Quitting(Dice):
    def __init__(self, states, actions, when):
        super().__init__(states, actions)
        self.when = when
        if when == "made":
            sys.exit(0)

    def update(self, x, a, reward, y):
        if self.when == "crash":
            os._exit(0)
        sys.exit(0)
