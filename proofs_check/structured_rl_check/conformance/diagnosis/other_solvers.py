"""Known mistakes in discounted and finite-horizon values, and in the optimistic steps."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from structured_rl.exact.distributions import Vector
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl_check.conformance.diagnosis.mistakes import Mistake, Trait, answers_instead, right_for, times
from structured_rl_check.conformance.inputs.flat_inputs import BallInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations import AnyOperation
from structured_rl_check.conformance.operations.judging import Terms, read_vector

_RADIUS_FACTORS = {
    Fraction(2): "the whole radius moves, where an ℓ₁ distance of radius moves only half of it",
    ONE / 2: "the radius is halved once too often",
    ZERO: "the radius is ignored",
}


def mistakes(name: str) -> Iterator[tuple[str, Mistake]]:
    if name == "discounted_values":
        yield "the values are scaled by 1 − discount", partial(_scaled_values, lambda model: 1 - model.discount)
        yield "the first reward is discounted too", partial(_scaled_values, lambda model: model.discount)
        for written in "0.9", "0.95", "0.99":
            yield f"the discount is always {written}", right_for(partial(replace, discount=Fraction(written)))
        yield "all states are off by the same amount: the sweeps stop too early, as on a test of the span", _shifted
    if name == "horizon_values":
        yield "it takes one step too many", right_for(lambda model: replace(model, horizon=model.horizon + 1))
        yield "it takes one step too few", right_for(lambda model: replace(model, horizon=model.horizon - 1))
        yield "the values are divided by the horizon", partial(_scaled_values, lambda m: ONE / (m.horizon or 1))
    if name == "optimistic_mean":
        for factor, cause in _RADIUS_FACTORS.items():
            yield cause, right_for(partial(_wider_ball, factor))
        yield "the ball is that of KL", answers_instead("kl_optimistic_mean")
    if name == "kl_optimistic_mean":
        yield "the radius is ignored", right_for(partial(_wider_ball, ZERO))
        yield "logarithms are to base 2, not natural", right_for(partial(_wider_ball, Fraction("0.6931471805599453")))
        yield "the ball is that of ℓ₁", answers_instead("optimistic_mean")
    if name in ("optimistic_mean", "kl_optimistic_mean"):
        yield "p′ is confined to the support of p", right_for(_on_support)
        yield "it finds the least mean", right_for(lambda b: replace(b, values=Vector(-v for v in b.values)), -ONE)
    if name == "optimistic_gain":
        for factor, cause in _RADIUS_FACTORS.items():
            yield cause, right_for(partial(_wider_radii, factor)) if factor else answers_instead("gain")


def traits(name: str) -> Iterator[tuple[str, Trait]]:
    if name == "discounted_values":
        yield "every failing discount is 0.9 or more: the sweeps stop too early", lambda model: model.discount > 0.89
    if name == "horizon_values":
        yield "every failing horizon is above 1: the best action depends on the steps left", lambda m: m.horizon > 1
    if name in ("optimistic_mean", "kl_optimistic_mean"):
        yield "p has a zero in every failing case", lambda ball: len(ball.p) < len(ball.values)
    if name == "optimistic_mean":
        yield "in every failing case the worst outcome has less than radius / 2 to give", _drains_the_worst


def _scaled_values(
    factor: Callable[[ModelInput], Fraction], operation: AnyOperation, model: ModelInput, answer: object, terms: Terms
) -> bool:
    return factor(model) != 0 and operation.accepts(model, times(answer, 1 / factor(model)), terms)


def _shifted(operation: AnyOperation, model: ModelInput, answer: object, terms: Terms) -> bool:
    """The differences between states are right."""
    size = len(model.mdp.states)
    theirs, ours = read_vector(answer, size, ""), read_vector(operation.expected(model, terms.declared), size, "")
    return operation.accepts(model, [value - theirs[0] + ours[0] for value in theirs], terms)


def _wider_ball(factor: Fraction, ball: BallInput) -> BallInput:
    return replace(ball, radius=factor * ball.radius)


def _wider_radii(factor: Fraction, model: ModelInput) -> ModelInput:
    return replace(model, radii=tuple(tuple(factor * radius for radius in row) for row in model.radii))


def _on_support(ball: BallInput) -> BallInput:
    return replace(ball, values=Vector(v if y in ball.p else ball.values.lowest for y, v in enumerate(ball.values)))


def _drains_the_worst(ball: BallInput) -> bool:
    return min(ball.p[y] for y, value in enumerate(ball.values) if value == ball.values.lowest) < ball.radius / 2
