"""Models of each kind in Section 3. Each is built to be of its kind, and nothing is filtered out."""

from fractions import Fraction

from hypothesis import strategies as st

import structured_rl as srl
from structured_rl.exact.distributions import bernoulli
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP
from structured_rl.spec.optimality import solve
from structured_rl.spec.policies import Policy
from structured_rl_check.generator.random_models import (
    leading_to,
    made_communicating,
    made_ergodic,
    multichain_model,
    periodic_model,
    random_model,
    renumbered,
    slowed,
    with_gaps,
)
from structured_rl_check.strategies.laws import HypothesisDraws, RewardLaws, Size


@st.composite
def models(draw: st.DrawFn, states: Size = (1, 4), actions: Size = (1, 3), rewards: RewardLaws = None) -> MDP:
    """Any model."""
    draws = HypothesisDraws(draw, rewards)
    return random_model(draws.shape(states, actions), draws.kernel)


@st.composite
def ergodic_models(draw: st.DrawFn, states: Size = (1, 4), actions: Size = (1, 3), rewards: RewardLaws = None) -> MDP:
    """Every policy is irreducible. Rows may be sparse."""
    return ergodic_model(HypothesisDraws(draw, rewards), states, actions)


def communicating_models(
    states: Size = (1, 4), actions: Size = (1, 3), rewards: RewardLaws = None
) -> st.SearchStrategy[MDP]:
    """Each state reaches each other under some policy. Many are not ergodic."""
    return models(states, actions, rewards).map(made_communicating)


@st.composite
def multichain_models(
    draw: st.DrawFn, states: Size = (2, 4), actions: Size = (1, 3), rewards: RewardLaws = None
) -> MDP:
    """Some policy has several recurrent classes. In about half, no action joins them."""
    draws = HypothesisDraws(draw, rewards)
    shape = draws.shape(draws.size(states, least=2), actions)
    mdp = multichain_model(draws, shape, draws.kernel, sealed=draws.choice([False, True]))
    return renumbered(mdp, draws.sample(mdp.states, len(shape)))


@st.composite
def periodic_models(draw: st.DrawFn, states: Size = (2, 4), actions: Size = (1, 3), rewards: RewardLaws = None) -> MDP:
    """Ergodic, and every policy has a period above 1."""
    draws = HypothesisDraws(draw, rewards)
    count = draws.size(states, least=2)
    period = draws.choice([divisor for divisor in range(2, count + 1) if count % divisor == 0])
    mdp = periodic_model(draws.shape(count, actions), draws.kernel, period)
    return srl.MDP.of(mdp.table(lambda z: leading_to(mdp[z], (z[0] + 1) % count)))


@st.composite
def tied_models(draw: st.DrawFn, states: Size = (1, 4), actions: Size = (2, 3)) -> MDP:
    """Ergodic, and some state has several optimal actions."""
    return _with_gap(HypothesisDraws(draw), states, actions, ZERO)


@st.composite
def nearly_tied_models(draw: st.DrawFn, states: Size = (1, 4), actions: Size = (2, 3)) -> MDP:
    """Ergodic, with 0 < δ_min ≤ 10⁻³. The gap goes down to 10⁻³⁰, far below what a double resolves."""
    draws = HypothesisDraws(draw)
    return _with_gap(draws, states, actions, Fraction(1, 10 ** draws.integer(3, 30)))


@st.composite
def slowly_mixing_models(
    draw: st.DrawFn, states: Size = (2, 4), actions: Size = (1, 3), rewards: RewardLaws = None
) -> MDP:
    """Ergodic, but each step leaves its state with a probability of at most 10⁻³, and down to 10⁻¹²."""
    draws = HypothesisDraws(draw, rewards)
    mdp = ergodic_model(draws, draws.size(states, least=2), actions)
    return slowed(mdp, Fraction(1, 10 ** draws.integer(3, 12)))


def all_models(states: Size = (1, 4), actions: Size = (1, 3)) -> st.SearchStrategy[MDP]:
    """A mixture of all the kinds above. The sizes must allow two states and two actions."""
    kinds = models, communicating_models, multichain_models
    return st.one_of(*(kind(states, actions) for kind in kinds), all_ergodic_models(states, actions))


def all_ergodic_models(states: Size = (1, 4), actions: Size = (1, 3)) -> st.SearchStrategy[MDP]:
    """A mixture of the ergodic kinds. The sizes must allow two states and two actions."""
    kinds = ergodic_models, periodic_models, tied_models, nearly_tied_models, slowly_mixing_models
    return st.one_of(*(kind(states, actions) for kind in kinds))


@st.composite
def policies(draw: st.DrawFn, mdp: MDP) -> Policy:
    """The deterministic stationary policies of a model."""
    draws = HypothesisDraws(draw)
    return tuple(draws.choice(mdp.actions(x)) for x in mdp.states)


def ergodic_model(draws: HypothesisDraws, states: Size, actions: Size) -> MDP:
    return made_ergodic(random_model(draws.shape(states, actions), draws.kernel))


def _with_gap(draws: HypothesisDraws, states: Size, actions: Size, gap: Fraction) -> MDP:
    """Give up to three pairs off the optimal policy this gap."""
    mdp = ergodic_model(draws, states, draws.size(actions, least=2))
    solution = solve(mdp)
    gaps = solution.gaps
    assert gaps is not None
    others = [(x, a) for x, a in mdp.pairs if a != solution.policy[x]]
    moved = draws.sample(others, draws.integer(1, min(3, len(others))))
    mdp = with_gaps(mdp, solution.gain[0], solution.bias, lambda z: gap if z in moved else gaps[z[0]][z[1]])
    return _squeezed(mdp)


def _squeezed(mdp: MDP) -> MDP:
    """The means, shifted and scaled into [0, 1] if they lie outside it."""
    means = [mdp[z].r for z in mdp.pairs]
    low, high = min(ZERO, *means), max(ONE, *means)
    if high - low == 1:
        return mdp
    return srl.MDP.of(mdp.table(lambda z: Kernel(mdp[z].p, bernoulli((mdp[z].r - low) / (high - low)))))
