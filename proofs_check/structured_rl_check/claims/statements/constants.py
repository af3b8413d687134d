"""Section 4: the constants K, and how they compare. Bounds from witnesses are held to the literal definitions."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import structured_rl as srl
from structured_rl.api import lower_bounds
from structured_rl.api.bounds import Bounds
from structured_rl.exact.enclosures import total
from structured_rl.exact.infinity import INFINITY
from structured_rl.spec.covering import K_Phi
from structured_rl.spec.decoupling import Kinf
from structured_rl.spec.model import MDP
from structured_rl.spec.relaxations import (
    A_lip,
    K_lip,
    K_un,
    S_lip,
    printed_lipschitz_bound,
    printed_unstructured_bound,
)
from structured_rl.spec.structure import Structure, Unstructured
from structured_rl.structures.intersection import Intersection
from structured_rl.structures.known import KnownRewards
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl.witness.problem import Constant
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Proved, Sampled
from structured_rl_check.claims.sampling import VACUOUS, Outcome, SampledCase
from structured_rl_check.claims.statements.confusion import ERGODIC, STRUCTURED
from structured_rl_check.claims.statements.inclusions import LIPSCHITZ
from structured_rl_check.claims.statements.intervals import WIDTH, Quantity, narrow, not_above, overlap
from structured_rl_check.generator.random_models import renumbered
from structured_rl_check.strategies.nearby_models import confusing_model

_HARD_MODELS = strategies.all_ergodic_models((1, 3), 2)
_CROWDED = strategies.crowded_models((2, 5)) | strategies.crowded_models((2, 3), 3)


@Proved(
    "theorem-1",
    "4",
    "Theorem 1",
    "lim inf R^π_T(x) / log T ≥ K_Φ(φ).",
    "φ ergodic and in Φ, π uniformly good",
    theorems=("theorem_1",),
    tested="No run can test a limit, so the property tests the K_Φ that we report. Its interval holds the value of "
    "program (2) over the confusing models of its proof and a constructed one.",
    twin="The constructed model alone gives K_Φ.",
    share=Fraction(1, 3),
)
def theorem_1(case: SampledCase) -> Outcome:
    found = _bounds(case, *case.draw(STRUCTURED))
    setting, bound = found.problem.setting, found.K_structured
    assert bound is not None
    psi = case.show("psi", confusing_model(case.draws, setting, found.problem.structure))
    constructed = [psi] if psi else []
    listed = [model for _, model in bound.confusing_models()]
    return Outcome(
        overlap(bound, K_Phi(setting, listed + constructed)),
        nontrivial=bound.lower > 0,
        twin=lambda: overlap(bound, K_Phi(setting, constructed)),
    )


@Proved(
    "unstructured-constant",
    "4.1",
    "After Theorem 2",
    "K_Φ = Σ δ*(z) / Kinf(z), over the suboptimal pairs.",
    "φ ergodic, no structure",
    theorems=("unstructured_constant",),
    tested="K_unstructured, the search that solves (2) under any structure, and that sum over the search's own "
    "confusing models all agree.",
    twin="K_Φ is the largest term of that sum.",
    share=Fraction(1, 2),
)
def unstructured_constant(case: SampledCase) -> Outcome:
    phi = case.draw(ERGODIC)
    found = _bounds(case, phi, Unstructured())
    setting, searched = found.problem.setting, found.K_structured
    assert searched is not None
    Phi = [model for _, model in searched.confusing_models()]
    terms = [setting.gap(z) / kinf for z in setting.suboptimal if (kinf := Kinf(setting, z, Phi)) is not INFINITY]
    return Outcome(
        overlap(found.K_unstructured, searched) and overlap(searched, total(terms)),
        nontrivial=bool(terms),
        twin=lambda: not terms or any(overlap(searched, term) for term in terms),
    )


@Sampled(
    "known-rewards",
    "4",
    "After Theorem 1",
    "With known rewards, K_Φ is Σ δ*(z) / Kinf(z) where only p may change: the bound of Burnetas and Katehakis (1997).",
    "φ ergodic",
    twin="It is the same as with unknown rewards.",
    share=Fraction(1, 2),
)
def known_rewards(case: SampledCase) -> Outcome:
    phi = case.draw(strategies.ergodic_models((2, 3), 2))
    found = _bounds(case, phi, KnownRewards.of(phi))
    setting = found.problem.setting
    # A certain reward of 1 cannot rise, so Kinf then moves p alone.
    capped = srl.MDP(phi.transitions, phi.table(lambda _: 1))
    levels = {z: setting.gain + setting.bias[z[0]] + 1 - phi[z].r for z in setting.suboptimal}
    costs = {z: lower_bounds.kinf(capped, z, level, setting.bias) for z, level in levels.items()}
    terms = [setting.gap(z) / kinf for z, kinf in costs.items() if kinf is not INFINITY]
    return Outcome(
        overlap(found.K_structured, total(terms)),
        nontrivial=bool(setting.suboptimal) and setting.span > 0,
        twin=lambda: overlap(found.K_structured, found.K_unstructured),
    )


@Proved(
    "unstructured-bound",
    "4.1",
    "After Theorem 2",
    "K_Φ ≤ K_un ≤ 2 (H + 1)² SA / δ_min, where K_un is the value of P(φ, F_un).",
    "φ ergodic, with a suboptimal pair; no structure",
    theorems=("un_bound",),
    tested="The same, and two things that are only sampled: 4 K_Φ ≤ K_un, and K_un = Σ 2 (H + 1)² / δ*(z).",
    twin="8 K_Φ ≤ K_un.",
)
def unstructured_bound(case: SampledCase) -> Outcome:
    phi = case.draw(ERGODIC)
    found = _bounds(case, phi, None)
    setting = found.problem.setting
    formula = total(2 * (setting.span + 1) ** 2 / setting.gap(z) for z in setting.suboptimal)
    if K_un(setting) != formula or not overlap(found.K_un, formula):
        return Outcome(False)
    chain = [4 * narrow(found.K_unstructured), formula, printed_unstructured_bound(setting)]
    return _ascending(chain, twin=not_above(2 * chain[0], formula))


@Proved(
    "covering-bound",
    "4.2",
    "Theorem 3",
    "K_lip ≤ 8 (H + 1)³ S_lip A_lip / δ_min², as printed. Also K_lip ≤ 8 (H + 1)² S_lip A_lip / δ_min.",
    "φ ergodic and Lipschitz, with a suboptimal pair; L, L′ > 0",
    theorems=("covering_bound", "sharp_covering_bound"),
    tested="The same, and that the second bound is the smaller. A case counts only if S_lip A_lip < SA.",
    twin="K_lip ≤ (H + 1)² S_lip A_lip / δ_min.",
)
def covering_bound(case: SampledCase) -> Outcome:
    phi, structure = case.draw(_CROWDED)
    found = _bounds(case, phi, structure)
    setting = found.problem.setting
    if not setting.suboptimal:
        return VACUOUS
    cells = S_lip(setting, structure) * A_lip(setting, structure)
    ours = 8 * (setting.span + 1) ** 2 * cells / setting.min_gap
    chain = [found.K_lip, ours, printed_lipschitz_bound(setting, structure)]
    return _ascending(chain, twin=not_above(found.K_lip, ours / 8), premise=cells < len(phi.pairs))


@Sampled(
    "relaxations-order",
    "4.2",
    "Beyond Theorem 3",
    "K(KL) ≤ K(sharp) ≤ K_lip / 4 ≤ K_un / 4, for the covering programs with those weights.",
    "φ ergodic and Lipschitz",
    twin="K(sharp) ≤ K_lip / 5.",
)
def relaxations_order(case: SampledCase) -> Outcome:
    found = _bounds(case, *case.draw(LIPSCHITZ))
    chain = [4 * narrow(found.K_kl), 4 * narrow(found.K_sharp), found.K_lip, found.K_un]
    return _ascending(chain, twin=not_above(5 * narrow(found.K_sharp), found.K_lip))


@Proved(
    "constants-order",
    "4.2",
    "Theorem 3",
    "K_Φ ≤ K_lip.",
    "φ ergodic and Lipschitz",
    theorems=("K_Phi_below_K_lip",),
    tested="That the K_lip which we report is the value of P(φ, F_lip). And more than is proved: K_Φ ≤ K(KL) ≤ K_lip, "
    "and K(KL) is at most the K_Φ of no structure.",
    twin="K_Φ = K(KL).",
    share=Fraction(1, 2),
)
def constants_order(case: SampledCase) -> Outcome:
    phi, structure = case.draw(LIPSCHITZ)
    found = _bounds(case, phi, structure)
    literal = K_lip(found.problem.setting, structure)
    if not (overlap(found.K_lip, literal) and not_above(found.K_kl, found.K_unstructured)):
        return Outcome(False)
    chain = [found.K_structured, found.K_kl, found.K_lip]
    return _ascending(chain, twin=overlap(found.K_structured, found.K_kl))


@Sampled(
    "lipschitz-bandits",
    "4.2",
    "Beyond Theorem 3",
    "K_Φ = K(KL), which is the linear program of Magureanu, Combes and Proutiere (2014).",
    "one state, φ Lipschitz, α′ ≤ 1",
    twin="K_Φ is the same as with no structure.",
    share=Fraction(1, 2),
)
def lipschitz_bandits(case: SampledCase) -> Outcome:
    phi, structure = case.draw(strategies.lipschitz_models(1, (3, 4)))
    if structure.alpha_prime > 1:
        return VACUOUS
    found = _bounds(case, phi, structure)
    return Outcome(
        overlap(found.K_structured, found.K_kl),
        nontrivial=narrow(found.K_structured).lower > 0,
        twin=lambda: overlap(found.K_structured, found.K_unstructured),
    )


@Sampled(
    "more-structure",
    "4",
    "After Theorem 1",
    "Φ′ ⊂ Φ implies K_Φ′ ≤ K_Φ: knowing more never raises the bound.",
    "φ ergodic, in structures of any kind",
    twin="Knowing more never changes the bound.",
    share=Fraction(1, 2),
)
def more_structure(case: SampledCase) -> Outcome:
    if case.draws.choice([False, True]):
        phi = case.draw(_HARD_MODELS)
        structure = case.draw(strategies.structures_around(phi))
    else:
        phi, structure = case.draw(STRUCTURED)
    larger = _bounds(case, phi, structure)
    smaller = _bounds(case, phi, Intersection([structure, case.draw(strategies.structures_around(phi))]))
    chain = [smaller.K_structured, larger.K_structured, larger.K_unstructured]
    return _ascending(chain, twin=overlap(chain[0], chain[1]), premise=narrow(larger.K_structured).lower > 0)


@Sampled(
    "relabelling",
    "4.2",
    "Implicit throughout",
    "Renumbering states and actions renumbers h* and δ*, and keeps g*, K_un, K_lip and the unstructured K_Φ.",
    "φ ergodic and Lipschitz",
    twin="It leaves the table of gaps as it is.",
)
def relabelling(case: SampledCase) -> Outcome:
    phi, structure = case.draw(LIPSCHITZ)
    states = case.show("old states", case.draws.sample(phi.states, len(phi.states)))
    actions = case.show("old actions", case.draws.sample(phi.actions(0), phi.shape[0]))
    psi = renumbered(phi, states, actions)
    points = [structure.states.points[x] for x in states], [structure.actions.points[a] for a in actions]
    moved = Lipschitz(*points, structure.L, structure.L_prime, structure.alpha, structure.alpha_prime)
    after, before = _bounds(case, psi, moved), _bounds(case, phi, structure)
    new, old = after.problem.setting, before.problem.setting
    names: list[Constant] = ["K_un", "K_lip", "K_unstructured"]
    return Outcome(
        new.gain == old.gain
        and list(new.bias) == [old.bias[x] for x in states]
        and all(new.gap((x, a)) == old.gap((states[x], actions[a])) for x, a in psi.pairs)
        and all(overlap(before[name], after[name]) for name in names),
        nontrivial=phi != psi and bool(old.suboptimal),
        twin=lambda: old.gaps == new.gaps,
    )


def _bounds(case: SampledCase, phi: MDP, structure: Structure | None) -> Bounds:
    """A failure shows the last model and structure that came here."""
    return lower_bounds.bounds(
        case.show("phi", phi), case.show("structure", structure), width=WIDTH, structured_width=WIDTH
    )


def _ascending(chain: Sequence[Quantity], twin: bool, premise: bool = True) -> Outcome:
    """The slack is that of the first inequality, relative to its right side."""
    low, high = narrow(chain[0]).lower, narrow(chain[1]).upper
    return Outcome(
        all(not_above(left, right) for left, right in pairwise(chain)),
        nontrivial=premise and high > 0,
        slack=1 - low / high if high else None,
        twin=lambda: twin,
    )
