"""Seeded cases, by family. The id FAMILY-SEED-INDEX fixes a case, on any machine.

Hypothesis's strategies cannot promise that from one release to the next, so these draw on `Random.random` alone.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from random import Random

from structured_rl.exact.distributions import Distribution, Vector, mixture
from structured_rl.exact.functions import round_up
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import MDP, Pair
from structured_rl_check.conformance.adapters.contract import Variant
from structured_rl_check.conformance.cases.vectors import HALF, corridor
from structured_rl_check.conformance.inputs.base import Case, Input, Item
from structured_rl_check.conformance.inputs.decisions import DecisionInput, Seen
from structured_rl_check.conformance.inputs.information import CoveringInput, KinfInput, KlInput
from structured_rl_check.conformance.inputs.models import ModelInput, kernel


class Draws:
    def __init__(self, seed: str) -> None:
        self._random = Random(seed).random

    def integer(self, low: int, high: int) -> int:
        return low + int(self._random() * (high - low + 1))

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.integer(0, len(items) - 1)]

    def mean(self) -> Fraction:
        return Fraction(self.integer(1, 60), 64)

    def row(self, support: Sequence[int], units: int = 32) -> Distribution[int]:
        """A positive multiple of 1/units on each state of the support."""
        cuts = sorted(self.integer(0, units - len(support)) for _ in support[1:])
        parts = (high - low + 1 for low, high in zip([0, *cuts], [*cuts, units - len(support)]))
        return Distribution(dict(zip(support, parts)))

    def sparse_row(self, among: Sequence[int]) -> Distribution[int]:
        return self.row(sorted({self.choice(among) for _ in range(self.integer(1, 2))}), 8)


def generated(kind: type, seed: int, count: int) -> Iterator[Case]:
    for index in range(count):
        for family, build in FAMILIES[kind].items():
            yield _case(f"{family}-{seed}-{index}", build)


@lru_cache(maxsize=1024)
def _case(name: str, build: Callable[[Draws], Input]) -> Case:
    return Case(name, "", build(Draws(name)))


def _model(shape: Sequence[int], pair: Callable[[Pair], Kernel]) -> ModelInput:
    return ModelInput.of(MDP.of([pair((x, a)) for a in range(count)] for x, count in enumerate(shape)))


def _shape(draws: Draws, least: int = 2, most: int = 4) -> list[int]:
    return [draws.integer(2, 3)] * draws.integer(least, most)


def _dense(draws: Draws, shape: Sequence[int] = (), reward: Callable[[Draws], Fraction] = Draws.mean) -> ModelInput:
    shape = shape or _shape(draws)
    return _model(shape, lambda _: kernel(draws.row(range(len(shape))), reward(draws)))


def _sparse(draws: Draws) -> ModelInput:
    shape = _shape(draws, 2, 5)
    return _model(shape, lambda _: kernel(draws.sparse_row(range(len(shape))), Fraction(draws.integer(0, 4), 4)))


def _ring(draws: Draws, ergodic: bool) -> ModelInput:
    """Sparse rows. Every action may lead on to the next state, or else only one does."""
    mdp, way = _sparse(draws).mdp, draws.integer(0, 1)

    def pair(z: Pair) -> Kernel:
        onward = Distribution({(z[0] + 1) % len(mdp.states): 1})
        return kernel(mixture([(ONE, mdp[z].p), (Fraction(ergodic or z[1] == way), onward)]), mdp[z].r)

    return _model(mdp.shape, pair)


def _multichain(draws: Draws) -> ModelInput:
    """Two closed blocks, and states before them that may go anywhere."""
    shape = [2] * (size := draws.integer(3, 6))
    second = draws.integer(2, size - 1)
    blocks = range(first := draws.integer(0, second - 1), second), range(second, size)
    reach = [range(size) if x < first else blocks[x >= second] for x in range(size)]
    return _model(shape, lambda z: kernel(draws.sparse_row(reach[z[0]]), draws.mean()))


def _periodic(draws: Draws) -> ModelInput:
    period = draws.integer(2, 5)
    size = draws.integer(period, 6)
    return _model([2] * size, lambda z: kernel(draws.row(range((z[0] + 1) % period, size, period)), draws.mean()))


def _slow(draws: Draws) -> ModelInput:
    mdp, leak = _dense(draws, _shape(draws, 2, 3)).mdp, HALF ** draws.integer(4, 8)
    return _model(
        mdp.shape, lambda z: kernel(mixture([(1 - leak, Distribution({z[0]: 1})), (leak, mdp[z].p)]), mdp[z].r)
    )


def _with_gaps(draws: Draws, small: Sequence[Fraction], span: Fraction = HALF**2) -> ModelInput:
    """The gain, bias and gaps are drawn first, and the rewards follow from them."""
    mdp = _dense(draws).mdp
    h, best = Vector(draws.mean() * span for _ in mdp.states), [draws.choice(mdp.actions(x)) for x in mdp.states]

    def pair(z: Pair) -> Kernel:
        gap = ZERO if z[1] == best[z[0]] else draws.choice([*small, Fraction(1, 8)])
        return kernel(mdp[z].p, Fraction(5, 8) + h[z[0]] - mdp[z].p @ h - gap)

    return _model(mdp.shape, pair)


def _long_fractions(draws: Draws) -> ModelInput:
    def long() -> int:
        return draws.integer(10**14, 10**15) * 10**9 + draws.integer(0, 10**9)

    shape = _shape(draws, 2, 3)
    rows = range(len(shape))
    return _model(shape, lambda _: kernel(Distribution({y: long() for y in rows}), Fraction(long(), 10**24 + long())))


def _lipschitz(draws: Draws) -> ModelInput:
    """Nearby states differ little, and L and L′ lie just above the least that fit."""
    size, actions = draws.integer(1, 3), draws.integer(2, 3)
    shared = [draws.row(range(size)) for _ in range(actions)]
    means = [Fraction(7, 8), *(draws.mean() / 4 + Fraction(1, 16) for _ in range(actions - 1))]
    mdp = _model([actions] * size, lambda z: kernel(shared[z[1]], means[z[1]] + draws.mean() / 32)).mdp
    places = [Fraction(4 * x + draws.integer(0, 2), 16) for x in range(size)], [8, *range(actions - 1)]
    least = Lipschitz(*places, 0, 0).least_constants(mdp)
    return ModelInput.of(mdp, Lipschitz(*places, *(round_up(L * 257 / 256, 12) for L in least if L is not INFINITY)))


def _alternative(draws: Draws) -> ModelInput:
    """Mostly suboptimal pairs change, and a new row may lose support."""
    model = _dense(draws, _shape(draws, 1, 3))
    phi, optimal = model.mdp, model.solution.optimal_actions
    pool = [z for z in phi.pairs if z[1] not in optimal[z[0]] or draws.integer(0, 5) == 0] or phi.pairs
    row = draws.sparse_row if draws.integer(0, 4) == 0 else draws.row
    changes = {draws.choice(pool): kernel(row(phi.states), draws.mean()) for _ in range(draws.integer(1, 3))}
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


def _covering(draws: Draws, levels: int) -> CoveringInput:
    def level(least: int) -> Fraction:
        return Fraction(draws.integer(least, levels), levels)

    columns = range(draws.integer(2, 6))
    rows = (Vector(level(1) if i == j else level(0) * draws.integer(0, 1) for j in columns) for i in columns)
    return CoveringInput(Vector(level(1) for _ in columns), tuple(rows))


def _decision(draws: Draws, bits: int, lipschitz: bool = False) -> DecisionInput:
    """Action 0 is good and well known. The others are mostly poor, and were played up to 2^bits times."""
    size, actions = draws.integer(1, 3), draws.integer(2, 3)

    def seen(a: int) -> Seen:
        most = 2 ** draws.integer(0, bits) if a else 2**bits
        arrivals = tuple(draws.integer(1, 2 + most // size) for _ in range(size))
        return Seen(arrivals, round(sum(arrivals) * (draws.mean() / 4 if a else 1 - draws.mean() / 8)))

    table = tuple(tuple(map(seen, range(actions))) for _ in range(size))
    structure = Lipschitz(range(size), range(actions), HALF**5, draws.choice([HALF**4, ONE])) if lipschitz else None
    return DecisionInput(table, draws.integer(0, size - 1), draws.choice([HALF, ONE, Fraction(3)]), structure)


def _border(draws: Draws, variant: Variant) -> DecisionInput:
    """Just before or just after the number of plays of the poor actions at which DEL starts to exploit."""
    step = _decision(draws, 14, variant == "del-lip")

    def played(n: int) -> DecisionInput:
        rows = ((best, *(pair.times(Fraction(n, sum(pair.arrivals))) for pair in rest)) for best, *rest in step.seen)
        return replace(step, seen=tuple(rows))

    first = bisect_left(range(2**10), True, 4, key=lambda n: played(n).decision(variant).phase == "exploit")
    return played(first - draws.integer(0, 1))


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
        "negative": partial(_dense, reward=lambda draws: 8 * draws.mean() - 6),
        "large": partial(_dense, reward=lambda draws: Fraction(draws.integer(0, 10**4))),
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
    CoveringInput: {"cover": partial(_covering, levels=64), "cover-ties": partial(_covering, levels=2)},
    DecisionInput: {
        "del-early": partial(_decision, bits=3),
        "del-middle": partial(_decision, bits=7),
        "del-late": partial(_decision, bits=12),
        "del-border": partial(_border, variant="del"),
        "del-un-border": partial(_border, variant="del-un"),
        "del-lip-early": partial(_decision, bits=4, lipschitz=True),
        "del-lip-late": partial(_decision, bits=10, lipschitz=True),
        "del-lip-border": partial(_border, variant="del-lip"),
    },
}
