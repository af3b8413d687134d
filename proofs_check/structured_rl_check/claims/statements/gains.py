"""Section 3: gains, biases and optimal policies."""

from fractions import Fraction
from itertools import product

from hypothesis import strategies as st

import structured_rl as srl
from structured_rl.api import lower_bounds
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.reading.rewards import MeanOnly
from structured_rl.search.policies import solve
from structured_rl.spec.connectivity import Pi_D, is_communicating, is_ergodic
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, distance
from structured_rl.spec.optimality import O_star, Pi_star, delta_star, g_star, h_star
from structured_rl.spec.policies import Policy, bellman, evaluate, optimal_bellman
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Proved, Sampled
from structured_rl_check.claims.sampling import Outcome, SampledCase
from structured_rl_check.generator.random_models import made_communicating

ANY_MODEL = strategies.all_models()
_ERGODIC = strategies.all_ergodic_models()
_SMALL = strategies.all_models(states=(1, 3))
_MULTICHAIN = strategies.multichain_models(states=(2, 3), actions=(2, 3))
_COMMUNICATING = [strategies.all_ergodic_models(states=(1, 3)), _MULTICHAIN.map(made_communicating)]
"""Two kinds, to be drawn equally often."""
_SPARSE = strategies.multichain_models(states=(2, 3)) | strategies.tied_models(states=(2, 3))


def solves_optimality_equation(mdp: MDP, f: Policy) -> bool:
    """g^f + h^f = B* h^f."""
    values = evaluate(mdp, f)
    return [g + h for g, h in zip(values.gain, values.bias)] == list(optimal_bellman(mdp, values.bias))


@Sampled(
    "evaluation-equation",
    "3",
    "Preliminaries",
    "g^f(x) + h^f(x) = (B^f(x) h^f)(x), Pg^f = g^f, and h^f averages to 0 on each recurrent class.",
    "any model, f ∈ Π_D",
    twin="g^f is the same in every state.",
)
def evaluation_equation(case: SampledCase) -> Outcome:
    phi = case.draw(ANY_MODEL, "phi")
    f = case.draw(strategies.policies(phi), "f")
    values = evaluate(phi, f)
    g, h, q = values.gain, values.bias, bellman(phi, values.bias)
    solved = all(g[x] + h[x] == q[x][a] and phi[x, a].p @ g == g[x] for x, a in enumerate(f))
    centred = all(sum(m * value for m, value in zip(mu, h)) == 0 for mu in values.stationary_distributions)
    return Outcome(solved and centred, nontrivial=any(h), twin=lambda: g.is_constant)


@Sampled(
    "optimal-gain",
    "3",
    "Preliminaries",
    "One policy attains g* in every state. Policy iteration gives the g*, h* and Π* that enumeration gives.",
    "any model",
    twin="Π* is the product of the sets O(x), ergodic or not.",
)
def optimal_gain(case: SampledCase) -> Outcome:
    phi = case.draw(_SMALL, "phi")
    solution, literal, computed = solve(phi), Pi_star(phi), lower_bounds.optimal_policies(phi)
    return Outcome(
        solution.policy in literal
        and solution.gain == g_star(phi)
        and solution.bias == h_star(phi)
        and computed.count() == len(literal),
        nontrivial=len(phi.states) > 1 and max(phi.shape) > 1,
        twin=lambda: literal == set(product(*solution.optimal_actions)),
    )


@Proved(
    "constant-gain",
    "3",
    "Preliminaries",
    "The optimal gain is the same in every state.",
    "φ communicating",
    theorems=("optimality_equation_communicating",),
    tested="The same, for g* found by listing every policy.",
    twin="The same for any model.",
)
def constant_gain(case: SampledCase) -> Outcome:
    phi = case.draw(_MULTICHAIN, "phi")
    constant, premise = g_star(phi).is_constant, is_communicating(phi)
    return Outcome(constant or not premise, nontrivial=premise, twin=lambda: constant)


@Sampled(
    "optimality-equation",
    "3",
    "Preliminaries",
    "f ∈ Π* iff g^f + h^f = B* h^f.",
    "φ ergodic",
    twin="The same for communicating models, as printed.",
)
def optimality_equation(case: SampledCase) -> Outcome:
    phi = case.draw(case.draws.choice(_COMMUNICATING), "phi")
    solving = {f for f in Pi_D(phi) if solves_optimality_equation(phi, f)}
    same, premise = solving == Pi_star(phi), is_ergodic(phi)
    return Outcome(same or not premise, nontrivial=premise and max(phi.shape) > 1, twin=lambda: same)


@Proved(
    "bias-unique",
    "3",
    "Preliminaries",
    "The biases of any two optimal policies differ by a constant.",
    "φ ergodic",
    theorems=("bias_is_unique",),
    tested="The same, for Π* found by listing every policy.",
    twin="The same for any model.",
)
def bias_unique(case: SampledCase) -> Outcome:
    phi = case.draw(_SPARSE, "phi")
    biases = [evaluate(phi, f).bias for f in Pi_star(phi)]
    unique, premise = len({tuple(value - h[0] for value in h) for h in biases}) == 1, is_ergodic(phi)
    return Outcome(unique or not premise, nontrivial=premise and len(biases) > 1, twin=lambda: unique)


@Proved(
    "policies-product",
    "3",
    "Preliminaries",
    "Π* = {f : f(x) ∈ O(x) for every x}, where O(x) holds the actions with δ* = 0.",
    "φ ergodic",
    theorems=("optimal_policies",),
    tested="The same, and that policy iteration finds the δ* and O(x) of the definitions.",
    twin="The same for communicating models.",
)
def policies_product(case: SampledCase) -> Outcome:
    phi = case.draw(case.draws.choice(_COMMUNICATING), "phi")
    solution, optimal = solve(phi), O_star(phi)
    found = solution.optimal_actions == optimal and solution.gaps == delta_star(phi)
    same, premise = Pi_star(phi) == set(product(*optimal)), is_ergodic(phi)
    return Outcome(found and (same or not premise), nontrivial=premise and max(phi.shape) > 1, twin=lambda: same)


@Sampled(
    "reward-scale",
    "3",
    "Rewards in [0, 1], w.l.o.g.",
    "Replacing each mean r by s r + b keeps O(x), turns g* into s g* + b, and multiplies h* by s.",
    "any model, s > 0",
    twin="It keeps h*.",
)
def reward_scale(case: SampledCase) -> Outcome:
    phi = case.draw(_SMALL, "phi")
    scale, shift = Fraction(case.draw(st.integers(2, 9), "s")), case.draw(st.integers(-9, 9), "b")
    old, new = solve(phi), solve(srl.MDP(phi.transitions, phi.table(lambda z: scale * phi[z].r + shift)))
    return Outcome(
        new.optimal_actions == old.optimal_actions
        and list(new.gain) == [scale * g + shift for g in old.gain]
        and list(new.bias) == [scale * h for h in old.bias],
        nontrivial=old.span > 0,
        twin=lambda: new.bias == old.bias,
    )


@Sampled(
    "norm",
    "3",
    "Preliminaries",
    "‖φ − ψ‖ is symmetric, is 0 only for equal models, and obeys the triangle inequality.",
    "Bernoulli rewards",
    twin="‖φ − χ‖ ≤ max(‖φ − ψ‖, ‖ψ − χ‖).",
)
def norm(case: SampledCase) -> Outcome:
    models = strategies.models(case.draw(st.integers(1, 3)), case.draw(st.integers(1, 2)))
    phi, psi, chi = (case.draw(models, name) for name in ("phi", "psi", "chi"))
    first, second, direct = distance(phi, psi), distance(psi, chi), distance(phi, chi)
    moves = {z: max(abs(phi[z].p[y] - psi[z].p[y]) for y in phi.states) for z in phi.pairs}
    literal = max(abs(phi[z].r - psi[z].r) + moves[z] for z in phi.pairs)
    return Outcome(
        direct <= first + second and literal == first == distance(psi, phi) and (first == 0) == (phi == psi),
        nontrivial=min(first, second, direct) > 0,
        slack=first + second - direct,
        twin=lambda: direct <= max(first, second),
    )


@Sampled(
    "span-and-diameter",
    "4.2",
    "After Theorem 3",
    "H ≤ g* D, where the diameter D is the longest expected time that the best route between two states takes.",
    "φ ergodic",
    twin="H ≤ g* D / 2.",
)
def span_and_diameter(case: SampledCase) -> Outcome:
    phi = case.draw(_ERGODIC, "phi")
    solution = solve(phi)
    bound = solution.gain[0] * max(_times_to_reach(phi, y).highest for y in phi.states)
    return Outcome(
        solution.span <= bound,
        nontrivial=solution.span > 0,
        slack=1 - solution.span / bound if bound else None,
        twin=lambda: 2 * solution.span <= bound,
    )


def _times_to_reach(phi: MDP, y: int) -> Vector:
    """Charge 1 per step until y, which absorbs. The bias is then minus the least expected time."""
    free, charge = MeanOnly(Fraction(0), "a time"), MeanOnly(Fraction(-1), "a time")
    arrived = Kernel(Distribution({y: 1}), free)
    h = solve(srl.MDP.of(phi.table(lambda z: arrived if z[0] == y else Kernel(phi[z].p, charge)))).bias
    return Vector(h[y] - value for value in h)
