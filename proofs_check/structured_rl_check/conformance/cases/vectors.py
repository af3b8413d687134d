"""The fixed cases, each with the bug that it is for. An id is permanent: add cases, and never change one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import TypeAlias

import structured_rl as srl
from structured_rl.api.planning import read_ball, read_radii
from structured_rl.exact.rationals import Number
from structured_rl.formats.examples import classic, structured
from structured_rl.spec.model import MDP
from structured_rl.structures.known import KnownTransitions
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.conformance.inputs.del_inputs import HistoryInput, PairCounts
from structured_rl_check.conformance.inputs.flat_inputs import BallInput, CoveringInput, KinfInput, KlInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.inputs.simplifying import Case

_State: TypeAlias = Sequence[tuple[Number, int | Collection[Number] | Mapping[int, Number]]]
"""For each action its mean reward, and its next state or its row."""

HALF = Fraction(1, 2)


@cache
def vectors() -> tuple[Case, ...]:
    groups = _models, _structures, _alternatives, _divergences, _indices, _programs, _decisions, _arguments, _balls
    return tuple(case for group in groups for case in group())


def corridor(length: int, prize: Fraction) -> MDP:
    """Waiting pays 1/2 and advancing 0. Policy iteration learns of the prize at the far end one state at a time."""
    way: list[_State] = [[(HALF, x), (0, x + 1)] for x in range(length - 1)]
    return _mdp(*way, [(prize, length - 1), (0, 0)])


def nested_leaks(depth: int, poor: Number = 0) -> MDP:
    """State 0 seems to share an end component with the prize in state 1. Each action that is dropped shows that the
    next leaks too, from the trap at the end back to state 0."""
    rungs: list[_State] = [[(0, x), (0, {x - 1 if x > 2 else 0: "1/4", x + 1: "3/4"})] for x in range(2, 2 + depth)]
    return _mdp([(poor, 0), (0, {1: HALF, 2: HALF})], [(1, 1), (0, 0)], *rungs, [(0, 2 + depth)] * 2)


def _mdp(*states: _State) -> MDP:
    rows = [[{row: 1} if isinstance(row, int) else row for _, row in state] for state in states]
    return srl.MDP(rows, [[reward for reward, _ in state] for state in states])


def _model(name: str, purpose: str, *states: _State) -> Case:
    return Case(name, purpose, ModelInput.of(_mdp(*states)))


def _arms(*means: Number) -> _State:
    return [(mean, 0) for mean in means]


def _sticky(bits: int) -> tuple[_State, _State]:
    leak = HALF**bits
    first: _State = [("1/8", [1 - leak / 2, leak / 2]), (0, [1 - leak, leak])]
    return first, [("7/8", [leak * 3 / 4, 1 - leak * 3 / 4]), (1, [2 * leak, 1 - 2 * leak])]


def _models() -> Iterator[Case]:
    even, sixteenth, leak = [HALF, HALF], Fraction(1, 16), HALF**12
    yield _model("one-pair", "a misread argument, or an answer of the wrong shape", _arms("3/4"))
    yield _model("bandit", "minimising, or taking the first or the last action", _arms("1/4", "7/8", "1/2"))
    yield _model("certain-arm", "a Kinf that is finite at a mean of 1", _arms(1, "1/2", 0))
    yield _model("no-reward", "dividing by a span or a least gap of 0", [(0, even), (0, even)], [(0, even), (0, even)])
    yield _model(
        "square",
        "axes in the wrong order, which goes unseen when states and actions are as many",
        [("1/8", ["3/4", "1/4"]), ("1/4", ["1/8", "7/8"])],
        [("7/8", ["5/8", "3/8"]), ("1/2", ["1/16", "15/16"])],
    )
    yield _model("tied-arms", "one optimal action in place of all", _arms("1/2", "1/4", "1/2"))
    yield _model(
        "tied-rows",
        "a tie between different rows, tested with ==",
        [("1/2", ["3/4", "1/4"]), ("27/64", ["1/8", "7/8"])],
        [("19/32", ["1/2", "1/2"]), ("1/4", ["1/2", "1/2"])],
    )
    yield _model("near-tie", "a tie tolerance of 1e-5 or more", _arms(sixteenth, sixteenth + HALF**17))
    yield _model("tie-below-doubles", "a float inside an exact solver", _arms(HALF, HALF + Fraction(1, 10**30)))
    yield _model("period-2", "value iteration that oscillates", [(0, 1)], [(1, 0)])
    yield _model(
        "period-3",
        "value iteration that oscillates, or an average of two sweeps",
        [(1, 1), ("1/8", 1)],
        [(0, 2), ("1/8", 2)],
        [("1/4", 0), ("1/8", 0)],
    )
    yield _model("slow-256", "a discount in place of the average", *_sticky(8))
    yield _model("slow-4096", "value iteration that stops after a few thousand sweeps", *_sticky(12))
    yield _model(
        "slow-32768",
        "value iteration that stops after 100,000 sweeps",
        [(0, [1 - leak / 8, leak / 8])],
        [(1, [leak / 64, 1 - leak / 64])],
    )
    yield _model(
        "patience",
        "a discount up to 0.99999, under which the way to a slightly better state does not pay",
        [("1/2", 0), (0, [1 - sixteenth, sixteenth])],
        [(HALF + HALF**14, 1), (0, 0)],
    )
    yield _model("two-classes", "one gain for all states", [("1/4", 0)], [("3/4", 1)])
    yield _model(
        "three-classes", "a dropped recurrent class", [(1, [0, "1/4", "1/4", "1/2"])], *_sinks("1/4", 1, "1/2")
    )
    yield _model("transient-start", "a transient reward counted in the gain", [(1, even)], [("1/4", 1)])
    yield _model("gain-tie-loop", "a tie in p·g resolved to a loop", [(0, 0), (0, 1)], [(1, 1), (1, 1)])
    yield _model("gain-tie-return", "the same in a communicating model", [(0, 0), (0, 1)], [(1, 1), (0, 0)])
    yield _model("equation-violated", "Π* taken for the product of the O(x)", [(1, 0), (0, 1)], [(0, 0), (1, 0)])
    yield _model(
        "lure",
        "improving r + p·h before p·g, and so trading gain for one reward",
        [(1, 1), (0, 2)],
        [("1/4", 1), ("1/4", 1)],
        [("1/2", 2), ("1/2", 2)],
    )
    yield _model("equal-classes", "a singular system for a constant gain", [("1/2", 0), (0, 1)], [("1/2", 1), (1, 0)])
    yield _model(
        "hidden-trap",
        "ergodicity tested on the policies that take one action everywhere",
        [(0, 1), (1, [0, HALF, HALF])],
        [(0, [HALF, 0, HALF]), (1, 0)],
        [(0, 0), (0, 0)],
    )
    yield _model("negative", "a maximum that starts at 0", [(-3, even), (-2, ["7/8", "1/8"])], [(-1, even), (-5, even)])
    yield _model("large", "rewards clipped to [0, 1]", [(1000, even), (990, ["1/4", "3/4"])], [(4096, even), (7, even)])
    yield _model("many-actions", "a cap on the actions", _arms(*(Fraction(a + 1, 128) for a in range(70))))
    yield _model("ragged", "the actions of state 0 taken for all", [(0, even)], [("1/4", even), ("3/4", even)])
    yield _model(
        "taxicab",
        "missing actions padded with zeros; this is Howard's taxicab problem, in costs",
        [(-8, ["1/2", "1/4", "1/4"]), ("-11/4", ["1/16", "3/4", "3/16"]), ("-17/4", ["1/4", "1/8", "5/8"])],
        [(-16, ["1/2", 0, "1/2"]), (-15, ["1/16", "7/8", "1/16"])],
        [(-7, ["1/4", "1/4", "1/2"]), (-4, ["1/8", "3/4", "1/8"]), ("-9/2", ["3/4", "1/16", "3/16"])],
    )
    rare = Fraction(1, 10**12 + 39)
    yield _model("long-fraction", "limit_denominator", [("1/3", ["1/3", "2/3"])], [(HALF + rare, ["2/7", "5/7"])])
    yield Case("leaky-component", "an end component that is not split again", ModelInput.of(nested_leaks(0)))
    yield Case("nested-leaks", "a cap on the splitting of end components", ModelInput.of(nested_leaks(10)))
    left, right = [("4/5", [HALF, HALF, 0])] * 2, [("4/5", [HALF, 0, HALF])] * 2
    yield _model("mirror-ties", "policy iteration that cycles between tied policies", [(0, 1), (0, 2)], left, right)
    almost = HALF - HALF**19
    purpose = "a relative tolerance of 1e-5 for ties, which keeps the action of the larger reward"
    yield _model("near-tie-cycle", purpose, [(almost, 0), (0, 1)], [(1, 0), (1, 0)])
    yield _model(
        "near-tie-rows", purpose, [(almost, ["3/4", "1/4"]), ("1/4", ["1/4", "3/4"])], [(1, ["3/4", "1/4"])] * 2
    )
    yield Case("river-swim", "a greedy policy", ModelInput.of(classic.river_swim()))
    yield Case("long-improvement", "a cap on policy iteration", ModelInput.of(corridor(24, Fraction(3, 4))))


def _sinks(*rewards: Number) -> Iterator[_State]:
    return ([(reward, x)] for x, reward in enumerate(rewards, 1))


def _structures() -> Iterator[Case]:
    arms = classic.bandit(["7/8", "1/8", "5/32", "3/16"])
    plane = Lipschitz([0], [[4, 4], [0, 0], ["1/16", "1/32"], ["1/8", "1/8"]], 1, "1/2")
    roots = Lipschitz([0], [4, 0, "1/64", "1/16"], 1, "7/16", 1, "1/2")
    yield Case("two-cluster", "a structure that is ignored", ModelInput.of(*classic.two_cluster(6)))
    yield Case("lipschitz-bandit", "L taken for L′", ModelInput.of(*classic.lipschitz_bandit()))
    yield Case("lipschitz-plane", "a distance that is not Euclidean", ModelInput.of(arms, plane))
    yield Case("lipschitz-roots", "an exponent that is ignored", ModelInput.of(arms, roots))
    yield Case("known-rewards", "known rewards that may still change", ModelInput.of(*structured.known_rewards()))
    yield Case("known-transitions", "known rows that may still change", ModelInput.of(*structured.known_transitions()))
    cycle = _mdp([(HALF, 0), ("1/4", 1)], [("1/4", 0)])
    loop = _mdp([(HALF, 0), (0, 1)], [("1/4", 1), (0, 0)])
    for name, purpose, mdp in (
        ("two-step-cycle", "confusing models that change only one pair", cycle),
        ("far-loop", "a K that leaves out the way to a transient state", loop),
    ):
        yield Case(name, purpose, ModelInput.of(mdp, KnownTransitions.of(mdp)))


def _alternatives() -> Iterator[Case]:
    def case(name: str, purpose: str, phi: MDP, psi: MDP) -> Case:
        return Case(name, purpose, replace(ModelInput.of(phi), psi=psi))

    arms = classic.bandit(["1/2", "1/4"])
    for name, purpose, means in (
        ("psi-better-arm", "a confusing model that is refused", ["1/2", "3/4"]),
        ("psi-tie", "a tie taken for a win", ["1/2", "1/2"]),
        ("psi-moves-optimum", "a change to an optimal pair", ["1/8", "1/4"]),
        ("psi-certain-reward", "φ ≪ ψ not tested on rewards", ["1/2", "1"]),
    ):
        yield case(name, purpose, arms, classic.bandit(means))
    even, rich = [HALF, HALF], [("7/8", [HALF, HALF])] * 2
    phi, moved, certain = (_mdp([("1/4", even), ("1/8", row)], rich) for row in (even, ["1/8", "7/8"], [0, 1]))
    yield case("psi-moves-row", "only rewards compared", phi, moved)
    yield case("psi-certain-row", "φ ≪ ψ not tested on transitions", phi, certain)


def _rare(exponent: int) -> list[Fraction]:
    """Doubles that add up to exactly 1, the last of which is 2^-exponent."""
    steps = [HALF**k for k in (*range(0, exponent, 50), exponent)]
    return [*(a - b for a, b in pairwise(steps)), steps[-1]]


def _divergences() -> Iterator[Case]:
    def ends(size: int) -> list[Number]:
        return [HALF, *[0] * (size - 2), HALF]

    table: list[tuple[str, str, Sequence[Number], Sequence[Number]]] = [
        ("kl-plain", "another base, or swapped arguments", ["1/2", "1/2"], ["1/8", "7/8"]),
        ("kl-equal", "a divergence that is not 0", ["1/4", "3/4"], ["1/4", "3/4"]),
        ("kl-three", "the Bernoulli formula for more outcomes", ["1/2", "1/8", "3/8"], ["1/4", "1/2", "1/4"]),
        ("kl-zero-p", "0 log 0 taken for NaN", [0, 1], ["1/2", "1/2"]),
        ("kl-zero-both", "0 / 0 taken for NaN or ∞", [0, "1/4", "3/4"], [0, "1/2", "1/2"]),
        ("kl-infinite", "clipping, or skipping the zeros of q", ["1/2", "1/2"], [0, 1]),
        ("kl-rare-p", "a tiny p taken for 0", _rare(50), [1, 0]),
        ("kl-rare-q", "q clipped at 1e-15 or more", ends(2), _rare(50)),
        ("kl-beyond-single", "p / q in single precision", ends(4), _rare(150)),
        ("kl-beyond-square", "a power or a product of likelihood ratios", ends(21), _rare(1000)),
        ("kl-subnormal", "p / q in doubles; this one is reported, but not held against it", ends(23), _rare(1060)),
    ]
    return (Case(name, purpose, KlInput.from_fields({"p": p, "q": q})) for name, purpose, p, q in table)


def _indices() -> Iterator[Case]:
    for name, purpose, *arguments in (
        ("kinf-arm", "a bisection that moves the wrong end", [1], "1/4", [0], "3/4"),
        ("kinf-reached", "a positive Kinf below the mean", [1], "3/4", [0], "1/4"),
        ("kinf-unreachable", "a finite Kinf beyond 1 + max h", ["1/2", "1/2"], "1/2", [0, 1], 3),
        ("kinf-both-move", "only the reward or only the row moved", ["3/4", "1/4"], "1/4", [0, 1], "5/4"),
        ("kinf-new-state", "a Kinf confined to the support", [1, 0], "1/2", [0, 4], "7/8"),
        ("kinf-new-reward", "rewards confined to the support", [1], 0, [0], "1/2"),
        ("kinf-steep", "a multiplier sought in a fixed interval", ["1/2", "1/2"], "1/2", [0, 1], "2047/1024"),
        ("kinf-shifted", "a bias taken to start at 0", ["1/2", "1/4", "1/4"], "1/4", [-3, -2, "-5/2"], "-7/4"),
    ):
        yield Case(name, purpose, KinfInput.from_fields(dict(zip(("p", "mean", "bias", "threshold"), arguments))))


def _programs() -> Iterator[Case]:
    for name, purpose, costs, weights in (
        ("cover-diagonal", "η = w in place of 1 / w", [1, "1/2"], [["1/4", 0], [0, "1/8"]]),
        ("cover-shared", "each row covered on its own", [1, 1], [["1/2", "1/2"], ["1/4", "1/2"]]),
        ("cover-costs", "Σ η minimised without the costs", [8, 1], [["1/2", "1/4"]]),
        ("cover-tie", "one optimum demanded of many", [1, 1], [["1/2", "1/2"]]),
        ("cover-transposed", "rows taken for columns", [1, 2], [["1/2", 0], ["1/4", "1/8"]]),
        ("cover-degenerate", "a simplex that stalls", [3, 1], [["1/2", 1], [0, 1], ["1/2", "1/2"]]),
        ("cover-small-weight", "a cap on the rates", [1, 1], [[HALF**20, 0], ["1/2", "1/4"]]),
    ):
        yield Case(name, purpose, CoveringInput.from_fields({"costs": costs, "weights": weights}))


def _decisions() -> Iterator[Case]:
    for name, purpose, *arms in (
        ("del-monotonize", "no Monotonize phase", (6, 6), (3, 0), (1, 0)),
        ("del-estimate", "no Estimate phase", (400, 300), (1, 0)),
        ("del-exploit", "exploring for ever", (2000, 1900), (900, 10)),
        ("del-explore", "exploiting too early", (2000, 1500), (10, 1)),
        ("del-gap-below-zeta", "ζ left out", (4000, 3000), (3000, 1800)),
        ("del-unsampled-best", "planning without the restriction C", (4000, 1000), (5, 5), (4, 0)),
    ):
        seen = (tuple(PairCounts((plays,), earned) for plays, earned in arms),)
        yield Case(name, purpose, HistoryInput(seen, 0, Fraction(1)))

    # The second arm is worse by 2⁻¹⁴, which makes F empty. If it counted as optimal, the third would be explored.
    near_tie = ((PairCounts((16384,), 15000), PairCounts((16384,), 14999), PairCounts((20,), 2)),)
    for name, structure in ("del-near-tie", None), ("del-lip-near-tie", Lipschitz([0], [0, 1, 2], 1, 1)):
        yield Case(name, "a loose tolerance for ties in O", HistoryInput(near_tie, 0, Fraction(1), structure))


def _arguments() -> Iterator[Case]:
    """Models with a chosen discount, horizon or radii."""
    young, old = ["1/10", "9/10", "0"], ["1/10", "0", "9/10"]
    forest = ModelInput.of(_mdp([(0, young), (0, 0)], [(0, old), (1, 0)], [(4, old), (2, 0)]))
    forest = replace(forest, discount=Fraction(9, 10), horizon=3)
    yield Case("forest", "sweeps that stop when the policy is right; this is pymdptoolbox's forest", forest)
    far = replace(ModelInput.of(corridor(4, Fraction(9, 16))), discount=Fraction(999, 1000), horizon=200)
    yield Case("far-sighted", "a cap on the sweeps, or one policy for every step", far)
    lazy, eager = (HALF, ["3/4", "1/4"]), (HALF - HALF**14, ["1/4", "3/4"])
    close = _mdp([lazy, eager], [(HALF + 3 * HALF**14, [HALF, HALF])] * 2)
    close_call = replace(ModelInput.of(close), discount=Fraction(999, 1000))
    yield Case("small-improvement", "an iteration that ignores a small improvement of the policy", close_call)
    nearly_one = replace(ModelInput.of(_mdp(_arms(1 - HALF**19))), horizon=200)
    yield Case("long-sum", "totals in single precision", nearly_one)
    sticky = _mdp(*_sticky(8))
    narrow = replace(ModelInput.of(sticky), radii=sticky.table(lambda _: HALF**12))
    yield Case("radii-tiny", "a floor on the radii, or a cap on the span of the values", narrow)
    steep = _mdp([("1/8", ["7/8", "1/8"]), (0, ["3/4", "1/4"])], [(1, ["5/8", "3/8"]), ("7/8", ["1/2", "1/2"])])
    for name, purpose, radii in (
        ("radii-zero", "a radius of 0 taken for no limit", [[0, 0], [0, 0]]),
        ("radii-whole", "a probability above 1, where a ball holds every law", [[3, 2], [2, 3]]),
        ("radii-by-pair", "radii read as [action][state]", [[0, "1/2"], ["1/16", 0]]),
    ):
        yield Case(name, purpose, replace(ModelInput.of(steep), radii=read_radii(radii, steep)))


def _balls() -> Iterator[Case]:
    for name, purpose, p, values, radius in (
        ("ball-arm", "a radius that is not halved, or KL's arguments swapped", ["3/4", "1/4"], [0, 1], "1/4"),
        ("ball-point", "a division by the radius", ["1/2", "1/4", "1/4"], [0, 1, 3], 0),
        ("ball-tiny", "a multiplier sought in a fixed interval", ["1/2", "1/2"], [0, 1], HALF**20),
        ("ball-whole", "a probability above 1", ["1/4", "1/4", "1/2"], [2, 0, 1], 8),
        ("ball-drains", "mass taken from the worst outcome only", ["1/8", "1/2", "1/8", "1/4"], [0, 2, 1, 3], 1),
        ("ball-new-outcome", "laws confined to the support of p", ["1/2", "1/2", 0], [0, 1, 4], "1/2"),
        ("ball-unused-outcome", "mass on a new outcome too soon", ["1/2", "1/2", 0], [0, 1, "17/16"], "1/16"),
        ("ball-certain", "an arm that has never paid", [1, 0], [0, 1], "1/2"),
        ("ball-at-best", "a search where p is already the best", [0, 1], [0, 1], "1/2"),
        ("ball-flat", "a division by a span of 0", ["1/2", "1/2"], [1, 1], "1/2"),
        ("ball-nearly-flat", "a small span taken for 0", ["1/2", "1/2"], [1, 1 + HALF**11], "1/2"),
        ("ball-rising", "close values taken to tie", ["1/2", "1/4", "1/4"], [1, 1 + HALF**14, 0], 1),
        ("ball-falling", "the same, in the other order", ["1/2", "1/4", "1/4"], [1 + HALF**14, 1, 0], "3/4"),
        ("ball-remainder", "a small excess left in place", ["1/4", "1/4", "1/2"], [1, 2, 4], HALF + HALF**14),
        ("ball-rare", "a small probability taken for 0", [1 - HALF**14, HALF**14], [0, 1], "1/4"),
        ("ball-negative", "values taken to be positive", ["1/4", "3/4", 0], [-2, -3, -1], 1),
    ):
        yield Case(name, purpose, BallInput(*read_ball(p, values, radius)))
