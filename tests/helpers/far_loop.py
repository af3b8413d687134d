"""A model that needs a flow, with proofs that are worked by hand.

State 0 earns 1/2 for ever, or moves to state 1, which earns 1/4 by staying or moves back. Moving earns 0.
"""

from dataclasses import replace
from fractions import Fraction as F

import structured_rl as srl
from structured_rl.exact.distributions import Vector, bernoulli
from structured_rl.spec.kernel import Kernel
from structured_rl.witness.proofs import Alternative, FlowProof, Multipliers

MDP = srl.MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], [["1/2", 0], ["1/4", 0]])
HOME, OUT, LOOP, BACK = MDP.pairs
FREE = srl.bounds(MDP).problem
KNOWN = srl.bounds(MDP, srl.KnownTransitions.of(MDP)).problem
FLAT = Vector([F(0), F(0)])


def paying(z, mean):
    return {z: Kernel(MDP[z].p, bernoulli(F(mean)))}


def tilt(z, rate, lam, nu1):
    return Multipliers(rate * lam, {}, {}, {z: (rate * nu1, F(rate))})


# KL(1/4, 3/4) = 0.549, so the loop's gap of 1/4 pays a price of 0.45. Kinf is 0.1308 at the loop and log 2 elsewhere.
BETTER_LOOP = Alternative(LOOP, paying(LOOP, "3/4"), (1, 0))
PROOF = FlowProof(
    rates={OUT: F(2), LOOP: F(8), BACK: F(3)},
    travel={OUT: F(1)},
    upper_potential=FLAT,
    arguments={OUT: tilt(OUT, 2, 2, 2), LOOP: tilt(LOOP, 8, 1, F(3, 2)), BACK: tilt(BACK, 3, 2, 2)},
    class_arguments=None,
    lower_potential=FLAT,
    alternatives=[BETTER_LOOP],
    prices=[F(45, 100)],
)
# One play of each move tells log 2 + log 2, which covers their cycle.
CYCLE = Multipliers(F(4), {}, {}, {OUT: (F(2), F(1)), BACK: (F(2), F(1))})
BY_CLASS = replace(
    PROOF,
    rates={OUT: F(1), LOOP: F(8), BACK: F(1)},
    travel={},
    arguments={},
    class_arguments={(LOOP,): PROOF.arguments[LOOP], (OUT, BACK): CYCLE},
)
