"""Seeded cases, by family. The id FAMILY-SEED-INDEX fixes a case, on any machine.

Hypothesis's strategies cannot promise that from one release to the next, so these draw on `Random.random` alone.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

import structured_rl as srl
from structured_rl.exact.distributions import Distribution, Vector, mixture
from structured_rl.exact.functions import round_up
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.formats.examples.classic import two_cluster
from structured_rl.formats.examples.draws import Draws
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import Pair
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.conformance.cases.vectors import HALF, corridor, nested_leaks
from structured_rl_check.conformance.inputs.del_inputs import HistoryInput, PairCounts, RunInput
from structured_rl_check.conformance.inputs.flat_inputs import BallInput, CoveringInput, KinfInput, KlInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.inputs.simplifying import Case, Input
from structured_rl_check.generator.random_models import (
    kernel_with_mean,
    made_communicating,
    multichain_model,
    periodic_model,
    random_model,
    renumbered,
    slowed,
    with_gaps,
)
from structured_rl_check.generator.random_structures import lipschitz_around


def generated(kind: type, seed: int, count: int) -> Iterator[Case]:
    for index in range(count):
        for family, build in FAMILIES[kind].items():
            yield _case(f"{family}-{seed}-{index}", build)


@lru_cache(maxsize=1024)
def _case(name: str, build: Callable[[Draws], Input]) -> Case:
    return Case(name, "", build(Draws(name)))


def _shape(draws: Draws, least: int = 2, most: int = 4) -> list[int]:
    return [draws.integer(2, 3)] * draws.integer(least, most)


def _dense(draws: Draws, shape: Sequence[int] = (), reward: Callable[[Draws], Fraction] = Draws.mean) -> ModelInput:
    mdp = random_model(shape or _shape(draws), lambda states: kernel_with_mean(draws.row(states), reward(draws)))
    return ModelInput.of(mdp)


def _sparse(draws: Draws) -> ModelInput:
    def kernel(states: Sequence[int]) -> Kernel:
        return kernel_with_mean(draws.sparse_row(states), Fraction(draws.integer(0, 4), 4))

    return ModelInput.of(random_model(_shape(draws, 2, 5), kernel))


def _ring(draws: Draws, ergodic: bool) -> ModelInput:
    """Sparse rows. Every action may lead on to the next state, or else only one does."""
    mdp, way = _sparse(draws).mdp, draws.integer(0, 1)

    def onward(z: Pair) -> Kernel:
        following = Distribution({(z[0] + 1) % len(mdp.states): 1})
        return Kernel(mixture([(ONE, mdp[z].p), (ONE, following)]), mdp[z].reward)

    return ModelInput.of(mdp.changed({z: onward(z) for z in mdp.pairs if ergodic or z[1] == way}))


def _multichain(draws: Draws) -> ModelInput:
    shape = [2] * draws.integer(3, 6)
    mdp = multichain_model(draws, shape, lambda states: kernel_with_mean(draws.sparse_row(states), draws.mean()))
    return ModelInput.of(mdp)


def _periodic(draws: Draws) -> ModelInput:
    period = draws.integer(2, 5)
    shape = [2] * draws.integer(period, 6)
    mdp = periodic_model(shape, lambda states: kernel_with_mean(draws.row(states), draws.mean()), period)
    return ModelInput.of(mdp)


def _slow(draws: Draws) -> ModelInput:
    mdp = _dense(draws, _shape(draws, 2, 3)).mdp
    return ModelInput.of(slowed(mdp, HALF ** draws.integer(4, 8)))


def _with_gaps(draws: Draws, small: Sequence[Fraction], span: Fraction = HALF**2) -> ModelInput:
    """The gain, bias and gaps are drawn first, and the rewards follow from them."""
    mdp = _dense(draws).mdp
    h = Vector(draws.mean() * span for _ in mdp.states)
    best = [draws.choice(mdp.actions(x)) for x in mdp.states]

    def gap(z: Pair) -> Fraction:
        return ZERO if z[1] == best[z[0]] else draws.choice([*small, Fraction(1, 8)])

    return ModelInput.of(with_gaps(mdp, Fraction(5, 8), h, gap))


def _leaks(draws: Draws) -> ModelInput:
    mdp = nested_leaks(draws.integer(0, 5), draws.mean() / 4)
    return ModelInput.of(renumbered(mdp, draws.sample(mdp.states, len(mdp.states))))


def _mirror(draws: Draws, stray: Fraction) -> ModelInput:
    """Two copies of a chain, and an action that leads into each. All policies tie, and only rounding parts them."""
    size = draws.integer(3, 4)
    chain = [kernel_with_mean(draws.row(range(size)), Fraction(draws.integer(1, 9), 10)) for _ in range(size)]
    swapped = draws.integer(0, 1)

    def into(copy: int, k: Kernel) -> Kernel:
        rows = [Distribution({y + size * side: weight for y, weight in k.p.weights.items()}) for side in (0, 1)]
        return Kernel(mixture([(1 - stray, rows[copy]), (stray, rows[1 - copy])]), k.reward)

    states = ([into(a ^ (side * swapped), k) for a in (0, 1)] for side in (0, 1) for k in chain)
    return ModelInput.of(srl.MDP.of(states))


def _long_fractions(draws: Draws) -> ModelInput:
    def long() -> int:
        return draws.integer(10**14, 10**15) * 10**9 + draws.integer(0, 10**9)

    def kernel(states: Sequence[int]) -> Kernel:
        return kernel_with_mean(Distribution({y: long() for y in states}), Fraction(long(), 10**24 + long()))

    return ModelInput.of(random_model(_shape(draws, 2, 3), kernel))


def _lipschitz(draws: Draws) -> ModelInput:
    """Nearby states differ little, and L and L′ lie just above the least that fit."""
    size, actions = draws.integer(1, 3), draws.integer(2, 3)
    rows = [draws.row(range(size)) for _ in range(actions)]
    means = [Fraction(7, 8), *(draws.mean() / 4 + Fraction(1, 16) for _ in range(actions - 1))]
    mdp = srl.MDP.of([kernel_with_mean(p, r + draws.mean() / 32) for p, r in zip(rows, means)] for _ in range(size))
    places = [Fraction(4 * x + draws.integer(0, 2), 16) for x in range(size)]
    structure = lipschitz_around(mdp, places, [8, *range(actions - 1)], lambda L: round_up(L * 257 / 256, 12))
    return ModelInput.of(mdp, structure)


def _alternative(draws: Draws) -> ModelInput:
    """Mostly suboptimal pairs change, and a new row may lose support."""
    model = _dense(draws, _shape(draws, 1, 3))
    phi, optimal = model.mdp, model.solution.optimal_actions
    pool = [z for z in phi.pairs if z[1] not in optimal[z[0]] or draws.integer(0, 5) == 0] or phi.pairs
    row = draws.sparse_row if draws.integer(0, 4) == 0 else draws.row
    changes = {draws.choice(pool): kernel_with_mean(row(phi.states), draws.mean()) for _ in range(draws.integer(1, 3))}
    return replace(model, psi=phi.changed(changes))


def _kl(draws: Draws, zeros: bool = False, units: int = 64) -> KlInput:
    outcomes = range(draws.integer(2, 6))
    p, q = (draws.row([y for y in outcomes if not zeros or draws.integer(0, 3)] or [0], units) for _ in range(2))
    return KlInput(p, q, len(outcomes))


def _kl_skewed(draws: Draws) -> KlInput:
    pair, leak = _kl(draws), HALF ** draws.integer(8, 44)
    return replace(pair, q=mixture([(1 - leak, Distribution({0: 1})), (leak, pair.q)]))


def _kinf(draws: Draws, zeros: bool = False, span: int = 1) -> KinfInput:
    states = range(draws.integer(1, 4))
    p, h = draws.sparse_row(states) if zeros else draws.row(states), Vector(span * draws.mean() for _ in states)
    mean = draws.choice([ZERO, ONE, HALF]) if zeros else draws.mean()
    return KinfInput(p, mean, h, (value := mean + p @ h) + draws.mean() * (1 + h.highest - value))


def _ball(draws: Draws, zeros: bool = False, scale: int = 1) -> BallInput:
    """With zeros, some values tie as well."""
    outcomes = range(draws.integer(2, 6))
    p = draws.sparse_row(outcomes) if zeros else draws.row(outcomes)
    values = Vector(Fraction(draws.integer(0, 4), 4) if zeros else 1 + scale * (draws.mean() - 1) for _ in outcomes)
    return BallInput(p, values, draws.mean() * draws.choice([HALF**5, HALF, Fraction(2)]))


def _covering(draws: Draws, levels: int) -> CoveringInput:
    def level(least: int) -> Fraction:
        return Fraction(draws.integer(least, levels), levels)

    columns = range(draws.integer(2, 6))
    rows = (Vector(level(1) if i == j else level(0) * draws.integer(0, 1) for j in columns) for i in columns)
    return CoveringInput(Vector(level(1) for _ in columns), tuple(rows))


def _decision(draws: Draws, bits: int, lipschitz: bool = False) -> HistoryInput:
    """Action 0 is good and well known. The others are mostly poor, and were played up to 2^bits times."""
    size, actions = draws.integer(1, 3), draws.integer(2, 3)

    def seen(a: int) -> PairCounts:
        most = 2 ** draws.integer(0, bits) if a else 2**bits
        arrivals = tuple(draws.integer(1, 2 + most // size) for _ in range(size))
        return PairCounts(arrivals, round(sum(arrivals) * (draws.mean() / 4 if a else 1 - draws.mean() / 8)))

    table = tuple(tuple(map(seen, range(actions))) for _ in range(size))
    structure = Lipschitz(range(size), range(actions), HALF**5, draws.choice([HALF**4, ONE])) if lipschitz else None
    return HistoryInput(table, draws.integer(0, size - 1), draws.choice([HALF, ONE, Fraction(3)]), structure)


def _run(draws: Draws) -> RunInput:
    """Most gaps exceed ζ_t from the start, so that a short run meets every phase."""
    size, actions = draws.integer(1, 4), draws.integer(2, 3)
    row = draws.row if draws.integer(0, 1) else draws.sparse_row

    def state() -> list[Kernel]:
        means = [1 - draws.mean() / 8, *(draws.mean() / draws.choice([8, 8, 8, 1]) for _ in range(actions - 1))]
        return [kernel_with_mean(row(range(size)), mean) for mean in draws.sample(means, actions)]

    structure = Lipschitz(range(size), range(actions), HALF**5, draws.choice([HALF**4, ONE]))
    model = ModelInput.of(made_communicating(srl.MDP.of([state() for _ in range(size)])), structure)
    return RunInput(model, draws.choice([HALF**3, HALF, ONE]), 200)


def _two_cluster_run(draws: Draws) -> RunInput:
    return RunInput(ModelInput.of(*two_cluster(2 * draws.integer(1, 3))), steps=draws.integer(20, 60))


FAMILIES: Mapping[type, Mapping[str, Callable[[Draws], Input]]] = {
    ModelInput: {
        "dense": _dense,
        "sparse": _sparse,
        "ring": partial(_ring, ergodic=True),
        "communicating": partial(_ring, ergodic=False),
        "multichain": _multichain,
        "periodic": _periodic,
        "slow": _slow,
        "ties": partial(_with_gaps, small=[ZERO]),
        "wide-ties": partial(_with_gaps, small=[ZERO] * 3, span=Fraction(8)),
        "near-ties": partial(_with_gaps, small=[HALF**14, HALF**44]),
        "small-gaps": partial(_with_gaps, small=[HALF**18] * 7),
        "ragged-negative": lambda draws: _dense(draws, draws.sample([1, 2, 3], 3), lambda draws: -draws.mean()),
        "negative": partial(_dense, reward=lambda draws: 8 * draws.mean() - 6),
        "large": partial(_dense, reward=lambda draws: Fraction(draws.integer(0, 10**4))),
        "whole": partial(_dense, reward=lambda draws: Fraction(draws.integer(0, 1))),
        "leaks": _leaks,
        "mirror": partial(_mirror, stray=ZERO),
        "mirror-ergodic": partial(_mirror, stray=HALF**3),
        "many-actions": lambda draws: _dense(draws, [draws.integer(8, 14)] * 2),
        "ragged": lambda draws: _dense(draws, [draws.integer(1, 3) for _ in range(3)]),
        "corridor": lambda draws: ModelInput.of(corridor(draws.integer(3, 8), draws.mean() / 2 + Fraction(3, 8))),
        "long-fractions": _long_fractions,
        "lipschitz": _lipschitz,
        "psi": _alternative,
    },
    KlInput: {
        "kl": _kl,
        "kl-zeros": partial(_kl, zeros=True),
        "kl-skewed": _kl_skewed,
        "kl-fine": partial(_kl, units=10**15),
    },
    KinfInput: {"kinf": _kinf, "kinf-zeros": partial(_kinf, zeros=True, span=4), "kinf-wide": partial(_kinf, span=16)},
    BallInput: {"ball": _ball, "ball-zeros": partial(_ball, zeros=True), "ball-wide": partial(_ball, scale=16)},
    CoveringInput: {"cover": partial(_covering, levels=64), "cover-ties": partial(_covering, levels=2)},
    RunInput: {"run": _run, "run-two-cluster": _two_cluster_run},
    HistoryInput: {
        "del-early": partial(_decision, bits=3),
        "del-middle": partial(_decision, bits=7),
        "del-late": partial(_decision, bits=12),
        "del-lip-early": partial(_decision, bits=4, lipschitz=True),
        "del-lip-late": partial(_decision, bits=10, lipschitz=True),
    },
}
