"""Claims that hold on every model of a finite grid."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, product

import structured_rl as srl
from structured_rl.api import lower_bounds
from structured_rl.exact.distributions import Distribution, bernoulli
from structured_rl.exact.rationals import ZERO
from structured_rl.formats.examples.classic import two_cluster
from structured_rl.search.policies import solve
from structured_rl.spec.connectivity import communicating, ergodic, is_communicating, is_ergodic
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP
from structured_rl.spec.optimality import Pi_star, g_star, h_star
from structured_rl_check.claims.claim import Exhausted, Grid
from structured_rl_check.claims.sampling import Outcome

_KERNELS = [
    Kernel(Distribution({0: 2 - halves, 1: halves}), bernoulli(Fraction(mean)))
    for halves in range(3)
    for mean in (0, 1)
]
_TWO_BY_TWO = "two states and two actions, probabilities in {0, 1/2, 1}, means in {0, 1}"


def _models(kernels: Sequence[Kernel], shape: Sequence[int]) -> Iterator[MDP]:
    """Every model with these kernels, up to the order of each state's actions."""
    return map(srl.MDP.of, product(*(combinations_with_replacement(kernels, count) for count in shape)))


@Exhausted(
    "connectivity",
    "3",
    "Preliminaries",
    "The polynomial tests for communicating and ergodic models agree with the definitions.",
    "every pattern of supports on three states with 2, 2 and 1 actions",
)
def connectivity() -> Grid:
    supports = [support for size in (1, 2, 3) for support in combinations(range(3), size)]
    for phi in _models([Kernel(Distribution(dict.fromkeys(s, 1)), bernoulli(ZERO)) for s in supports], (2, 2, 1)):
        same = is_ergodic(phi) == ergodic(phi) and is_communicating(phi) == communicating(phi)
        yield {"phi": phi}, Outcome(same)


@Exhausted(
    "optimality-grid",
    "3",
    "Preliminaries",
    "Policy iteration gives the g*, h* and |Π*| that enumeration gives, on periodic, multichain and tied models alike.",
    _TWO_BY_TWO,
)
def optimality_grid() -> Grid:
    for phi in _models(_KERNELS, (2, 2)):
        solution = solve(phi)
        computed = solution.gain, solution.bias, lower_bounds.optimal_policies(phi).count()
        literal = g_star(phi), h_star(phi), len(Pi_star(phi))
        yield {"phi": phi}, Outcome(computed == literal, nontrivial=literal[2] < 4)


@Exhausted(
    "decoupling-grid",
    "4.1",
    "Lemma 1",
    "If changing both suboptimal pairs leaves no shared optimal policy, then changing one of them leaves none.",
    f"φ ergodic with two suboptimal pairs, and every ψ₀; {_TWO_BY_TWO}",
)
def decoupling_grid() -> Grid:
    optimal = cache(Pi_star)
    for phi in filter(is_ergodic, _models(_KERNELS, (2, 2))):
        pairs = lower_bounds.setting(phi).suboptimal
        for kernels in product(_KERNELS, repeat=2) if len(pairs) == 2 else ():
            changes = list(zip(pairs, kernels))
            models = [phi.changed(dict(part)) for part in (changes, changes[:1], changes[1:])]
            both, first, second = (optimal(phi).isdisjoint(optimal(psi)) for psi in models)
            yield {"phi": phi, "psi0": models[0]}, Outcome(first or second or not both, nontrivial=both)


@Exhausted(
    "size-independence",
    "4.2",
    "After Theorem 3",
    "H and δ_min stay fixed as S grows. K_un = 169 S / 16 grows with it, while K_lip stays below 70.",
    "the two-cluster model, for every even S from 2 to 24",
)
def size_independence() -> Grid:
    for size in range(2, 25, 2):
        phi, structure = two_cluster(size)
        solution, found = solve(phi), lower_bounds.bounds(phi, structure)
        assert found.K_un and found.K_lip
        fixed = (solution.span, solution.min_gap) == (Fraction(4, 9), Fraction(16, 45))
        holds = fixed and found.K_un.lower == found.K_un.upper == Fraction(169 * size, 16) and found.K_lip.upper < 70
        yield {"phi": phi, "structure": structure}, Outcome(holds, nontrivial=found.K_un.lower >= 70)
