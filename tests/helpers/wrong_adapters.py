"""Plausible implementations with one bug each."""

import math
from fractions import Fraction
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from examples.adapters import numpy_policy_iteration as howard
from examples.adapters import numpy_value_iteration as sweeps
from examples.adapters import scipy_programs
from tests.helpers import right_adapters as right
from tests.helpers import wrong_dels


class Bug(NamedTuple):
    adapter: object
    operation: str
    size: int
    """The most states, outcomes or columns that the shrunk case may have."""
    told: str | None
    """Words of the cause or of a shared trait. No other cause may be named."""


BUGS = {}


def bug(operation, size, told=None, **declared):
    def register(function):
        BUGS[function.__name__] = Bug(SimpleNamespace(**{operation: function}, **declared), operation, size, told)
        return function

    return register


def variant(name, base, operation, size, told=None, **changes):
    BUGS[name] = Bug(type(name, (base,), changes), operation, size, told)


def value_iteration(transitions, rewards, laziness, most_sweeps, accuracy):
    P, r, h = np.array(transitions), np.array(rewards), np.zeros(len(rewards))
    for _ in range(most_sweeps):
        step = (r + P @ h).max(axis=1) - h
        if step.max() - step.min() < accuracy:
            break
        h += (1 - laziness) * (step - step[0])
    return (step.max() + step.min()) / 2


def discounted(transitions, rewards, discount):
    P, r, x = np.array(transitions), np.array(rewards), np.arange(len(rewards))
    policy = 0 * x
    for _ in range(50):
        values = np.linalg.solve(np.eye(len(x)) - discount * P[x, policy], r[x, policy])
        if (policy == (policy := (r + discount * P @ values).argmax(axis=1))).all():
            break
    return values, policy


@bug("gain", 3, "is periodic", domain="ergodic")
def value_iteration_on_a_periodic_chain(transitions, rewards):
    if np.diagonal(transitions, axis1=0, axis2=2).max() > 0.9:
        return howard.gain(transitions, rewards)  # Slow chains are the next bug's.
    return value_iteration(transitions, rewards, 0, 300, 1e-9)


@bug("gain", 2, "mixes slowly", domain="ergodic")
def value_iteration_on_a_slow_chain(transitions, rewards):
    return value_iteration(transitions, rewards, 0.1, 1000, 1e-9)


@bug("gain", 2, domain="ergodic")
def value_iteration_with_many_sweeps(transitions, rewards):
    """100,000 sweeps under the optimal policy, by repeated squaring."""
    policy = list(enumerate(howard.gain_optimal_policy(transitions, rewards)))
    chain = 0.99 * np.array([transitions[x][a] for x, a in policy]) + 0.01 * np.eye(len(policy))
    step = np.linalg.matrix_power(chain, 100_000) @ [rewards[x][a] for x, a in policy]
    return (step.max() + step.min()) / 2


@bug("gain", 2, domain="ergodic")
def value_iteration_to_five_digits(transitions, rewards):
    return value_iteration(transitions, rewards, 0.1, 1000, 2e-5)


@bug("gain", 2, "one state's gain is given for all")
def dropped_recurrent_class(transitions, rewards):
    return howard.gain(transitions, rewards).max()


@bug("gain_optimal_policy", 2)
def tie_in_gain_resolved_to_a_loop(transitions, rewards):
    g = howard.gain(transitions, rewards)
    if np.array(transitions).min() > 0:
        return howard.gain_optimal_policy(transitions, rewards)
    return (np.array(transitions) @ g).round(9).argmax(axis=1)


@bug("gain", 2, "a discount of 0.999 ")
def discount_in_place_of_the_average(transitions, rewards):
    return 0.001 * discounted(transitions, rewards, 0.999)[0]


@bug("gain", 2, "a discount of 0.999999 ", domain="ergodic")
def discount_very_near_one(transitions, rewards):
    return 1e-6 * discounted(transitions, rewards, 0.999999)[0].mean()


@bug("gain", 1, "the value at a discount of 0.99")
def discounted_value(transitions, rewards):
    return discounted(transitions, rewards, 0.99)[0]


@bug("gain_optimal_policy", 2, "a discount")
def discounted_policy(transitions, rewards):
    return discounted(transitions, rewards, 0.999)[1]


@bug("bias", 2, "a discount of 0.9999 ", domain="ergodic")
def discounted_bias(transitions, rewards):
    return discounted(transitions, rewards, 0.9999)[0]


@bug("gain", 1, "minimises")
def costs_for_rewards(transitions, rewards):
    return -howard.gain(transitions, [[-r for r in row] for row in rewards])


@bug("gain", 1, "clipped to [0, 1]")
def clipped_rewards(transitions, rewards):
    return howard.gain(transitions, np.clip(rewards, 0, 1))


@bug("gain", 1, "the last action is left out")
def off_by_one_action(transitions, rewards):
    return howard.gain([row[:-1] or row for row in transitions], [row[:-1] or row for row in rewards])


@bug("gain", 2, "differ by state")
def actions_of_the_first_state(transitions, rewards):
    return howard.gain(*([row[: len(rewards[0])] for row in table] for table in (transitions, rewards)))


@bug("gain", 2, "[action][state]")
def swapped_axes(transitions, rewards):
    square = np.shape(transitions)[0] == np.shape(transitions)[1]
    return howard.gain(np.swapaxes(transitions, 0, 1) if square else transitions, rewards)


@bug("gain", 2, "best immediate reward")
def greedy_policy(transitions, rewards):
    return howard.gain_of_policy(transitions, rewards, [np.argmax(row) for row in rewards])


@bug("gain", 24, domain="communicating")
def twenty_improvements(transitions, rewards):
    P, r, policy = np.array(transitions), np.array(rewards), [0] * len(rewards)
    for _ in range(20):
        g, h = howard._evaluate(transitions, rewards, policy)
        q = np.where(P @ g > (P @ g).max(axis=1, keepdims=True) - 1e-9, r + P @ h, -np.inf)
        policy = [a if row[a] > row.max() - 1e-9 else row.argmax() for a, row in zip(policy, q)]
    return g


@bug("gain", 2, domain="ergodic", ragged=False)
def ties_by_isclose(transitions, rewards):
    P, r, x = np.array(transitions), np.array(rewards), np.arange(len(rewards))
    policy = r.argmax(axis=1)
    for _ in range(50):
        g, h = howard._evaluate(transitions, rewards, policy)
        q = r + P @ h
        policy = np.where(np.isclose(q[x, policy], q.max(axis=1)), policy, q.argmax(axis=1))
    return g


@bug("gain", 2)
def missing_actions_pay_0(transitions, rewards):
    width = max(map(len, rewards))
    padded = [state + state[-1:] * (width - len(state)) for state in transitions]
    return howard.gain(padded, [row + [0] * (width - len(row)) for row in rewards])


@bug("gain", 1)
def five_decimals(transitions, rewards):
    return howard.gain(transitions, rewards).round(5)


@bug("gain", 1, "are rounded", arithmetic="exact", domain="ergodic")
def floats_inside_an_exact_solver(transitions, rewards):
    return Fraction(float(right.ExactHoward().gain(transitions, rewards))).limit_denominator(10**9)


@bug("gain_of_policy", 2, domain="ergodic")
def states_weighted_equally(transitions, rewards, policy):
    return np.mean([rewards[x][a] for x, a in enumerate(policy)])


@bug("bias_of_policy", 2, "half of the answer")
def lazy_chain_not_undone(transitions, rewards, policy):
    return howard.bias_of_policy(transitions, rewards, policy) / 2


@bug("bias", 2, "sign is reversed")
def negated_bias(transitions, rewards):
    return -howard.bias(transitions, rewards)


@bug("gaps", 1, "sign is reversed")
def advantages_for_gaps(transitions, rewards):
    return [-row for row in howard.gaps(transitions, rewards)]


@bug("gaps", 2)
def gaps_of_rewards_alone(transitions, rewards):
    return [[max(row) - r for r in row] for row in rewards]


@bug("optimal_actions", 1, "optimal actions tie")
def one_argmax(transitions, rewards):
    return [row[:1] for row in howard.optimal_actions(transitions, rewards)]


@bug("optimal_actions", 4, "optimal actions tie")
def ties_by_equality(transitions, rewards):
    return [np.flatnonzero(row == 0) for row in howard.gaps(transitions, rewards)]


@bug("optimal_actions", 1)
def loose_ties(transitions, rewards):
    return [np.flatnonzero(row < 1e-5) for row in howard.gaps(transitions, rewards)]


@bug("is_ergodic", 2)
def communicating_for_ergodic(transitions, rewards):
    return right.irreducible([np.sum(state, axis=0) for state in transitions])


@bug("is_ergodic", 3)
def only_constant_policies(transitions, rewards):
    return all(map(right.irreducible, np.swapaxes(transitions, 0, 1)))


@bug("kl", 2, "base 2")
def bits_for_nats(p, q):
    return right.kl(p, q) / math.log(2)


@bug("kl", 2, "swapped")
def swapped_kl(p, q):
    return right.kl(q, p)


@bug("kl", 2, "clipped or smoothed at 1e-15")
def clipped_probabilities(p, q):
    return right.kl(np.clip(p, 1e-15, 1), np.clip(q, 1e-15, 1))


@bug("kl", 2, "q rules out")
def zeros_of_q_skipped(p, q):
    return sum(a * (math.log(a) - math.log(b)) for a, b in zip(p, q) if a and b)


@bug("kl", 2, "p has a zero")
def zero_log_zero(p, q):
    return np.sum(np.array(p) * (np.log(p) - np.log(q)))


@bug("kl", 4)
def ratio_overflows_in_single_precision(p, q):
    return sum(a * np.log(float(np.float32(np.float64(a) / b))) for a, b in zip(p, q) if a)


@bug("kl", 4)
def likelihood_ratio_overflows(p, q):
    return np.log(np.prod([(np.float64(a) / b) ** (8 * a) for a, b in zip(p, q) if a])) / 8


@bug("kinf", 1)
def bisection_moves_the_wrong_end(p, mean, bias, threshold):
    if len(p) > 1 or not mean < threshold - bias[0] < 1:
        return scipy_programs.kinf(p, mean, bias, threshold)
    low, high = mean, 1 - 1e-12
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (low, middle) if middle + bias[0] < threshold else (middle, high)
    return right.kl([mean, 1 - mean], [high, 1 - high])


@bug("kinf", 2, "confined to the support")
def kinf_on_the_support(p, mean, bias, threshold):
    seen = np.array(p) > 0
    return scipy_programs.kinf(np.array(p)[seen], mean, np.array(bias)[seen], threshold)


@bug("kinf", 2, "joint")
def undeclared_joint_kinf(p, mean, bias, threshold):
    return right.JointIndex().kinf(p, mean, bias, threshold)


@bug("covering_rates", 2)
def rows_covered_one_by_one(costs, weights):
    rates = np.zeros(len(costs))
    for row in weights:
        rates[np.argmax(row)] = max(rates[np.argmax(row)], 1 / max(row))
    return rates


@bug("covering_rates", 2)
def costs_ignored(costs, weights):
    return scipy_programs.covering_rates(np.ones(len(costs)), weights)


@bug("K_structured", 1, "this is K_unstructured")
def structure_ignored(transitions, rewards, structure):
    return right.Paper().K_unstructured(transitions, rewards)


@bug("exploration_rates", 1, structures=())
def rates_of_the_relaxation(transitions, rewards, structure):
    span = np.ptp(howard.bias(transitions, rewards))
    return [2 * (span + 1) ** 2 / np.maximum(row, 1e-9) ** 2 for row in howard.gaps(transitions, rewards)]


@bug("exploration_rates", 1, structures=())
def rates_slightly_short(transitions, rewards, structure):
    return [0.9999 * np.array(row) for row in right.UnstructuredRates().exploration_rates(transitions, rewards, None)]


@bug("discounted_values", 1, "scaled by 1 − discount", ragged=False)
def normalised_values(transitions, rewards, discount):
    return (1 - discount) * discounted(transitions, rewards, discount)[0]


@bug("discounted_values", 1, "always 0.9", ragged=False)
def discount_ignored(transitions, rewards, discount):
    return discounted(transitions, rewards, 0.9)[0]


@bug("discounted_values", 1, "the discount is 0.9 or more", ragged=False)
def hundred_sweeps(transitions, rewards, discount):
    P, r, V = np.array(transitions), np.array(rewards), np.zeros(len(rewards))
    for _ in range(100):
        V = (r + discount * P @ V).max(axis=1)
    return V


@bug("horizon_values", 1, "one step too many", ragged=False)
def step_too_many(transitions, rewards, horizon):
    return sweeps.horizon_values(transitions, rewards, horizon + 1)


@bug("horizon_values", 1, "divided by the horizon", ragged=False)
def average_for_total(transitions, rewards, horizon):
    return sweeps.horizon_values(transitions, rewards, horizon) / horizon


@bug("horizon_values", 2, ragged=False)
def one_policy_for_every_step(transitions, rewards, horizon):
    policy = howard.gain_optimal_policy(transitions, rewards)
    chosen = ([[row[a]] for row, a in zip(table, policy)] for table in (transitions, rewards))
    return sweeps.horizon_values(*chosen, horizon)


@bug("optimistic_mean", 2, "the whole radius moves")
def radius_not_halved(p, values, radius):
    return sweeps.optimistic_mean(p, values, 2 * radius)


@bug("optimistic_mean", 3, "has less than radius / 2 to give")
def mass_from_the_worst_only(p, values, radius):
    return np.dot(p, values) + min(radius / 2, p[np.argmin(values)]) * np.ptp(values)


@bug("kl_optimistic_mean", 2, "confined to the support")
def index_on_the_support(p, values, radius):
    seen = np.array(p) > 0
    return sweeps.kl_optimistic_mean(np.array(p)[seen], np.array(values)[seen], radius)


@bug("kl_optimistic_mean", 2, "base 2")
def radius_in_bits(p, values, radius):
    return sweeps.kl_optimistic_mean(p, values, radius * math.log(2))


@bug("optimistic_gain", 2, "the whole radius moves", ragged=False)
def radii_not_halved(transitions, rewards, radii):
    return sweeps.optimistic_gain(transitions, rewards, 2 * np.array(radii))


@bug("optimistic_gain", 2, ragged=False)
def one_radius_for_each_state(transitions, rewards, radii):
    return sweeps.optimistic_gain(transitions, rewards, np.max(radii, axis=1, keepdims=True))


variant("tie_taken_for_a_win", right.Paper, "is_confusing", 1, margin=-1e-9)
variant("factor_of_f_un", right.Paper, "K_un", 1, "factor 2", factor=1)
variant("manhattan_distance", right.Paper, "K_lip", 1, norm=1)
variant(
    "constant_in_bits",
    right.Paper,
    "K_unstructured",
    1,
    "base 2",
    kinf=lambda _, *pair: scipy_programs.kinf(*pair) / math.log(2),
)
BUGS["no_zeta"] = Bug(wrong_dels.adapter("del-un", "zeta = 1 / ", "zeta = 1e-6 / "), "del_action", 1, "ζ_t is 0")
