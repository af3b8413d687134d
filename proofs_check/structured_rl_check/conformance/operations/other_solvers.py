"""Not in the paper: discounted and finite-horizon values, and the optimistic steps of UCRL2 and KL-UCRL."""

from fractions import Fraction
from functools import lru_cache

from structured_rl.api.planning import horizon_values
from structured_rl.exact.distributions import Vector
from structured_rl.exact.enclosures import Real
from structured_rl.search.kl_indices import propose_kl_index
from structured_rl.search.policies import solve
from structured_rl.search.tilting import propose_kinf
from structured_rl.spec.beyond import discounting, optimism
from structured_rl_check.conformance.adapters.contract import Declaration
from structured_rl_check.conformance.inputs.flat_inputs import BallInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations.conditioning import Conditioning
from structured_rl_check.conformance.operations.divergences import require_between
from structured_rl_check.conformance.operations.judging import Terms, operation, read_vector, too_far, worst
from structured_rl_check.conformance.operations.planning import MODEL, require_gain

BALL = "p", "values", "radius"


def discounted_values(model: ModelInput) -> Vector:
    return discounting.discounted_values(model.mdp, model.discount, solve)


@operation(ModelInput, (*MODEL, "discount"), lambda model, _: discounted_values(model))
def judge_discounted_values(model: ModelInput, answer: object, terms: Terms) -> None:
    """The optimal discounted value of each state, not scaled by 1 − discount."""
    _require_values(answer, discounted_values(model), 1 / (1 - model.discount), Conditioning(model, terms.rounding))


@operation(ModelInput, (*MODEL, "horizon"), lambda model, _: horizon_values(model.mdp, model.horizon))
def judge_horizon_values(model: ModelInput, answer: object, terms: Terms) -> None:
    """V*_T by state: the most that T = horizon steps collect, with no discount and no final reward."""
    values = horizon_values(model.mdp, model.horizon)
    _require_values(answer, values, Fraction(model.horizon), Conditioning(model, terms.rounding))


def _require_values(answer: object, values: Vector, steps: Fraction, conditioning: Conditioning) -> None:
    """Each step's reward may be off by the tolerance."""
    received = read_vector(answer, len(values), "values")
    x, error = worst(theirs - ours for theirs, ours in zip(received, values))
    if error > (allowed := conditioning.tolerance * conditioning.scale * steps):
        raise too_far(f"the value of state {x} is off", error, allowed)


def _l1_mean(ball: BallInput) -> Fraction:
    return optimism.optimistic_mean(ball.p, ball.values, ball.radius)


@lru_cache(maxsize=256)
def _kl_mean(ball: BallInput) -> Real:
    return optimism.kl_optimistic_mean(ball.p, ball.values, ball.radius, propose_kl_index, propose_kinf)


@operation(BallInput, BALL, lambda ball, _: _l1_mean(ball))
def judge_optimistic_mean(ball: BallInput, answer: object, terms: Terms) -> None:
    """The largest p′·values over the distributions with ‖p′ − p‖₁ ≤ radius."""
    require_between(answer, _l1_mean(ball), _l1_mean(ball), terms.rounding, "the mean", ball.scale)


@operation(BallInput, BALL, lambda ball, _: _kl_mean(ball))
def judge_kl_optimistic_mean(ball: BallInput, answer: object, terms: Terms) -> None:
    """The largest p′·values over the distributions with KL(p, p′) ≤ radius."""
    require_between(answer, _kl_mean(ball), _kl_mean(ball), terms.tolerance, "the mean", ball.scale)


def _optimistic(model: ModelInput) -> ModelInput:
    return ModelInput(optimism.optimistic_model(model.mdp, model.radii, solve))


def _iteration_converges(model: ModelInput, declared: Declaration) -> bool:
    """As in UCRL2, rewards lie in [0, 1] and each pair may lead to every state."""
    mdp = model.mdp
    return model.is_bernoulli and all(model.radii[x][a] or len(mdp[x, a].p) == len(mdp.states) for x, a in mdp.pairs)


@operation(ModelInput, (*MODEL, "radii"), lambda model, _: _optimistic(model).solution.gain, _iteration_converges)
def judge_optimistic_gain(model: ModelInput, answer: object, terms: Terms) -> None:
    """The largest gain when each row may move by radii[x][a] in ℓ₁: one number, or one per state."""
    best = _optimistic(model)
    require_gain(answer, best.solution.gain, Conditioning(best, terms.rounding))


OPERATIONS = (
    judge_discounted_values,
    judge_horizon_values,
    judge_optimistic_mean,
    judge_kl_optimistic_mean,
    judge_optimistic_gain,
)
