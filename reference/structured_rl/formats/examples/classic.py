"""Models from the literature, and the two-cluster benchmark."""

from collections.abc import Sequence
from fractions import Fraction

from structured_rl.errors import InvalidModel
from structured_rl.exact.distributions import Distribution, bernoulli, mixture
from structured_rl.exact.rationals import Number
from structured_rl.mdp import MDP
from structured_rl.reading.names import Names
from structured_rl.spec.kernel import Kernel
from structured_rl.structures.lipschitz import Lipschitz


def two_cluster(states: int = 4) -> tuple[MDP, Lipschitz]:
    """Half the states lie in [−1/10, 0] and half in [1, 11/10]. Moving out of the first cluster pays best."""
    if states < 2 or states % 2:
        raise InvalidModel(f"two-cluster needs an even number of states, at least 2, not {states}")
    half = states // 2
    towards = [Distribution({y: 9 if y // half == cluster else 1 for y in range(states)}) for cluster in (0, 1)]
    low, high = bernoulli(Fraction(1, 10)), bernoulli(Fraction(9, 10))
    first = [Kernel(towards[0], low), Kernel(towards[1], high)]
    second = [Kernel(towards[1], low), Kernel(towards[0], low)]
    offsets = [Fraction(i, 10 * max(half - 1, 1)) for i in range(half)]
    mdp = MDP.of([first] * half + [second] * half, Names(actions=(("stay", "move"),) * states))
    return mdp, Lipschitz([-offset for offset in offsets] + [1 + offset for offset in offsets], [0, 1], 2, 2)


def river_swim(states: int = 6) -> MDP:
    """Swimming left is certain and pays little. The reward of 1 lies upstream, against the current."""
    if states < 2:
        raise InvalidModel(f"river-swim needs at least 2 states, not {states}")
    last = states - 1
    right = [{0: "2/5", 1: "3/5"}]
    right += [{x - 1: "1/20", x: "3/5", x + 1: "7/20"} for x in range(1, last)]
    right += [{last - 1: "2/5", last: "3/5"}]
    return MDP(
        [[{max(x - 1, 0): 1}, right[x]] for x in range(states)],
        [["1/200" if x == 0 else 0, int(x == last)] for x in range(states)],
        Names(actions=(("left", "right"),) * states),
    )


def ergodic_river_swim(states: int = 6) -> MDP:
    """RiverSwim in which, once in a hundred steps, the swimmer lands in a uniformly random state."""
    river, anywhere = river_swim(states), Distribution(dict.fromkeys(range(states), 1))
    swept = river.table(lambda z: Kernel(mixture([(Fraction(99), river[z].p), (Fraction(1), anywhere)]), river[z].q))
    return MDP.of(swept, river.names)


def bandit(means: Sequence[Number] = ("1/10", "1/2", "9/10")) -> MDP:
    """One state, and a Bernoulli arm for each mean."""
    return MDP([[[1] for _ in means]], [means])


def lipschitz_bandit(arms: int = 5) -> tuple[MDP, Lipschitz]:
    """Arms spread evenly over [0, 1], whose means fall from 9/10 to 1/2."""
    if arms < 2:
        raise InvalidModel(f"lipschitz-bandit needs at least 2 arms, not {arms}")
    places = [Fraction(a, arms - 1) for a in range(arms)]
    return bandit([Fraction(9, 10) - place * Fraction(2, 5) for place in places]), Lipschitz([0], places, 1, "1/2")
