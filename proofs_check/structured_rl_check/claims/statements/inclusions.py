"""Sections 4.1 and 4.2: each covering set lies inside F_Φ. The test is that of `check_conjecture`."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations

from hypothesis import strategies as st

from structured_rl.search.tilting import propose_kinf
from structured_rl.spec.covering import Covering
from structured_rl.spec.model import MDP
from structured_rl.spec.relaxations import F_lip, F_un, Weight, covering_set, kl_weight, sharp_weight
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Structure, violation
from structured_rl.structures.intersection import lipschitz_part
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Proved, Sampled
from structured_rl_check.claims.sampling import Outcome, Property, SampledCase
from structured_rl_check.claims.statements.confusion import ERGODIC
from structured_rl_check.conjectures import Problems, RateSet, inclusion
from structured_rl_check.generator.random_models import between
from structured_rl_check.strategies.laws import HypothesisDraws, reward_laws

UNSTRUCTURED = st.tuples(ERGODIC, st.none())
LIPSCHITZ = (
    strategies.lipschitz_models(1, (3, 4)) | strategies.lipschitz_models((2, 3), 2) | strategies.crowded_models((2, 3))
)


@st.composite
def _estimates(draw: st.DrawFn) -> tuple[MDP, Lipschitz]:
    """A Lipschitz model with noise on one pair, which often takes it out of its structure."""
    phi, structure = draw(LIPSCHITZ)
    draws = HypothesisDraws(draw, reward_laws())
    noisy = phi.changed({draws.choice(phi.pairs): draws.kernel(phi.states)})
    return between(phi, noisy, Fraction(1, draws.choice([2, 4, 10]))), structure


_ESTIMATES = _estimates()


def _F_un(setting: Setting, structure: Structure) -> Covering:
    return F_un(setting)


def _F_lip(setting: Setting, structure: Structure) -> Covering:
    assert isinstance(structure, Lipschitz)
    return F_lip(setting, structure)


def _weighted(weight: Weight, setting: Setting, structure: Structure) -> Covering:
    return covering_set(setting, weight, lipschitz_part(structure))


def _inside(problems: Problems, rate_set: RateSet, twin_factor: int, certify: bool = False) -> Property:
    return partial(inclusion, problems, rate_set, certify=certify, twin_factor=twin_factor)


_sharp_set = partial(_weighted, sharp_weight)
_kl_set = partial(_weighted, partial(kl_weight, propose_kinf))
_CONSTRUCTED = "Every vertex of the set has Σ η KL ≥ 1 against a constructed confusing model."
_CERTIFIED = "Multipliers prove a vertex of the set feasible against every confusing model."

un_inclusion = Proved(
    "un-inclusion",
    "4.1",
    "After Theorem 2",
    "F_un ⊂ F_Φ.",
    "φ ergodic, no structure",
    theorems=("un_inclusion",),
    tested=_CONSTRUCTED,
    twin="The same with 1/4 for the constant 2.",
)(_inside(UNSTRUCTURED, _F_un, 8))

un_inclusion_certified = replace(un_inclusion, id="un-inclusion-certified", tested=_CERTIFIED)(
    _inside(UNSTRUCTURED, _F_un, 8, certify=True)
)

kinf_rates = Sampled(
    "kinf-rates",
    "4.1",
    "After Theorem 2",
    "The rates η(z) = 1 / Kinf(z) have Σ η KL ≥ 1 against a constructed confusing model.",
    "φ ergodic, no structure",
    twin="The same with half those rates.",
)(_inside(UNSTRUCTURED, _kl_set, 2))

lip_inclusion = Proved(
    "lip-inclusion",
    "4.2",
    "Theorem 3",
    "F_lip ⊂ F_Φ.",
    "φ ergodic and Lipschitz",
    theorems=("lip_inclusion",),
    tested=_CONSTRUCTED,
    twin="The same with 1/4 for the constant 2.",
)(_inside(LIPSCHITZ, _F_lip, 8))

lip_inclusion_certified = replace(lip_inclusion, id="lip-inclusion-certified", tested=_CERTIFIED, share=Fraction(1, 2))(
    _inside(LIPSCHITZ, _F_lip, 8, certify=True)
)

sharp_inclusion = Proved(
    "sharp-inclusion",
    "4.2",
    "Beyond Theorem 3",
    "The covering set with the weights 2 [u − (Bᵃ_φ h*)(x)]₊² / (1 + H²) lies inside F_Φ.",
    "φ ergodic, Φ Lipschitz, φ inside Φ or not",
    theorems=("sharp_inclusion",),
    tested=_CERTIFIED,
    twin="The same with twice those weights.",
    share=Fraction(1, 2),
)(_inside(_ESTIMATES, _sharp_set, 2, certify=True))

kl_inclusion = Proved(
    "kl-inclusion",
    "4.2",
    "Beyond Theorem 3",
    "The covering set with the weights Kinf(z; u) lies inside F_Φ.",
    "φ ergodic, Φ Lipschitz, φ inside Φ or not",
    theorems=("kl_inclusion",),
    tested=_CONSTRUCTED,
    twin="The same with twice those weights.",
    share=Fraction(1, 2),
)(_inside(_ESTIMATES, _kl_set, 2))


@Sampled(
    "lipschitz-conditions",
    "4.2",
    "(L1) and (L2)",
    "The membership test, which moves the state or the action alone, agrees with (L1)–(L2) at every two pairs.",
    "any model, positions in one or two dimensions",
    twin="It agrees with (L2) alone.",
)
def lipschitz_conditions(case: SampledCase) -> Outcome:
    phi, structure = case.draw(_ESTIMATES)
    case.show("phi", phi)
    inside = violation(phi, case.show("structure", structure)) is None
    links = [(phi[z], phi[other], structure.c(z, other)) for z, other in combinations(phi.pairs, 2)]
    l1 = all(one.p.l1_distance(other.p) <= c for one, other, c in links)
    l2 = all(abs(one.r - other.r) <= c for one, other, c in links)
    return Outcome(inside == (l1 and l2), nontrivial=any(c < 1 for _, _, c in links), twin=lambda: inside == l2)
