"""Standard models that are communicating but not ergodic: a Garnet, an admission queue and a gridworld."""

from collections import Counter
from fractions import Fraction
from itertools import product

from structured_rl.errors import InvalidModel
from structured_rl.exact.distributions import Distribution, bernoulli
from structured_rl.formats.examples.draws import Draws
from structured_rl.mdp import MDP
from structured_rl.reading.names import Names
from structured_rl.spec.kernel import Kernel

_MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def garnet(states: int = 6, actions: int = 2, branching: int = 2, seed: int = 0) -> MDP:
    """Each pair has `branching` random next states, whose probabilities are the pieces of a randomly cut [0, 1].

    One random action of each state x can lead to x + 1, round a ring, which makes the model communicating.
    """
    if actions < 1 or not 1 <= branching <= states:
        raise InvalidModel("garnet needs at least one action, and a branching from 1 to the number of states")
    draws = Draws(seed)

    def kernel(successors: set[int]) -> Kernel:
        while len(successors) < branching:
            successors.add(draws.integer(0, states - 1))
        p = draws.row(sorted(successors), units=100 * branching)
        return Kernel(p, bernoulli(Fraction(draws.integer(1, 99), 100)))

    def kernels_of(x: int) -> list[Kernel]:
        on_ring = draws.integer(0, actions - 1)
        return [kernel({(x + 1) % states} if a == on_ring else set()) for a in range(actions)]

    return MDP.of(map(kernels_of, range(states)))


def queue(states: int = 5) -> MDP:
    """Admission to an M/M/1 queue, uniformised: each step is an arrival (2/5) or a service (3/5).

    The state is the number of jobs, and a full queue turns arrivals away. An admitted job pays 1, and each job
    present costs 1/(2·states) a step. Adding 1/2 brings the mean rewards into [0, 1].
    """
    if states < 2:
        raise InvalidModel(f"queue needs at least 2 states, not {states}")
    arrival = Fraction(2, 5)

    def kernel(jobs: int, admit: bool) -> Kernel:
        admitted = int(admit and jobs + 1 < states)
        weights = Counter({max(jobs - 1, 0): 3})
        weights[jobs + admitted] += 2
        mean = Fraction(1, 2) + arrival * admitted - Fraction(jobs, 2 * states)
        return Kernel(Distribution(weights), bernoulli(mean))

    kernels = [[kernel(jobs, admit=False), kernel(jobs, admit=True)] for jobs in range(states)]
    return MDP.of(kernels, Names(actions=(("reject", "admit"),) * states))


def gridworld(side: int = 3) -> MDP:
    """A square room. A move goes as meant 8 times in 10, and otherwise to either side; a wall stops it.

    Only the far corner pays, with mean 9/10, and every action there leads back to the first corner.
    """
    if side < 2:
        raise InvalidModel(f"gridworld needs a side of at least 2, not {side}")
    cells = {cell: x for x, cell in enumerate(product(range(side), repeat=2))}

    def kernel(cell: tuple[int, ...], move: tuple[int, int]) -> Kernel:
        (row, column), (down, right) = cell, move
        if row == column == side - 1:
            return Kernel(Distribution({0: 1}), bernoulli(Fraction(9, 10)))
        weights = Counter[int]()
        for weight, i, j in (8, down, right), (1, right, down), (1, -right, -down):
            weights[cells.get((row + i, column + j), cells[cell])] += weight
        return Kernel(Distribution(weights), bernoulli(Fraction(0)))

    kernels = [[kernel(cell, move) for move in _MOVES.values()] for cell in cells]
    return MDP.of(kernels, Names([f"r{row}c{column}" for row, column in cells], [list(_MOVES)] * len(cells)))
