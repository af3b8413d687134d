"""Not in the paper: the optimal discounted value."""

from fractions import Fraction

from structured_rl.exact.distributions import Distribution, Vector, mixture
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP
from structured_rl.spec.optimality import Solver, solve


def discounted_values(mdp: MDP, discount: Fraction, solver: Solver = solve) -> Vector:
    """The V with V(x) = max_a r(x, a) + discount · p(·|x, a)·V.

    That is the optimality equation of the restarting model, with the gain (1 − discount) V(0) and the bias V.
    """
    solution = solver(restarting(mdp, discount))
    first = solution.gain[0] / (1 - discount)
    return Vector(first + h - solution.bias[0] for h in solution.bias)


def restarting(mdp: MDP, discount: Fraction) -> MDP:
    """Each step leads to state 0 with the probability 1 − discount, and otherwise follows the model."""

    def kernel(old: Kernel) -> Kernel:
        return Kernel(mixture([(discount, old.p), (1 - discount, Distribution({0: 1}))]), old.reward)

    return MDP.of(map(kernel, row) for row in mdp.kernels)
