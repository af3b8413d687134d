"""K_Φ under a structure, and membership in F_Φ. By the key lemma, the confusing models are the alternatives."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from structured_rl.exact.distributions import Distribution
from structured_rl.exact.enclosures import Operand, Real
from structured_rl.exact.infinity import INFINITY
from structured_rl.spec.confusing import is_challenging
from structured_rl.spec.covering import Covering, Rates, divergences
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Condition
from structured_rl.witness.duality import cost_of_rates, value_of_prices
from structured_rl.witness.lagrangian import Target, proved_information, target_at
from structured_rl.witness.proofs import Alternative, Argument, StructuredProof, both_ends, require


def check_structured(
    setting: Setting, conditions: Sequence[Condition], proof: StructuredProof
) -> tuple[Fraction, Fraction]:
    """Some of the constraints of F_Φ give a lower bound on K_Φ, and a member of F_Φ an upper bound."""

    def lower() -> Fraction:
        cuts = [check_alternative(setting, conditions, alternative) for alternative in proof.alternatives]
        return value_of_prices(setting, Covering(cuts), proof.prices)

    def upper() -> Fraction:
        cost = cost_of_rates(setting, proof.rates)
        check_feasible(setting, conditions, proof.rates, proof.arguments)
        return cost

    return both_ends(lower, upper)


def check_feasible(
    setting: Setting, conditions: Sequence[Condition], eta: Rates, arguments: Mapping[Pair, Argument]
) -> None:
    """η ∈ F_Φ: every V_z(η) is at least 1."""
    for z in setting.suboptimal:
        where = setting.model.names.pair(z)
        require(z in arguments, f"{where} has no argument")
        holds = rules_out(setting, conditions, target_at(setting, z), eta, arguments[z], 1)
        require(holds, f"the multipliers do not rule out every alternative at {where}")


def rules_out(
    setting: Setting, conditions: Sequence[Condition], target: Target, eta: Rates, argument: Argument, level: Operand
) -> bool:
    """Whether the argument proves V_z(η) ≥ level."""
    return all(bound >= level for bound in proved_information(setting, conditions, target, eta, argument))


def check_alternative(setting: Setting, conditions: Sequence[Condition], alternative: Alternative) -> dict[Pair, Real]:
    """The weights KL_{φ|ψ} of a model that is confusing."""
    require(alternative.policy is None, "a policy belongs to no flow proof")
    psi = model_of(setting, alternative.changes)
    verdict = is_challenging(setting, psi, lambda model: all(condition.holds(model) for condition in conditions))
    require(verdict, f"a model is not confusing: {verdict.reason}")
    require(alternative.pair in setting.suboptimal, "a confusing model names no suboptimal pair")
    require(setting.challenges(alternative.pair, psi[alternative.pair]), "a model does not challenge at its own pair")
    return weights_of(setting, alternative)


def model_of(setting: Setting, changes: Mapping[Pair, Kernel]) -> MDP:
    for z, kernel in changes.items():
        check_change(setting, z, kernel)
    return setting.model.changed(changes)


def check_change(setting: Setting, z: Pair, kernel: Kernel) -> None:
    """That an alternative may have this kernel at z."""
    phi, (x, a) = setting.model, z
    require(x in phi.states and a in phi.actions(x), f"the model has no pair {z}")
    require(all(y in phi.states for y in kernel.p), "an alternative leads to a state that does not exist")
    if x not in setting.left_out:
        require(setting.left_out.isdisjoint(kernel.p), "an alternative leads to a state that is left out")
        is_law = isinstance(kernel.reward, Distribution) and all(0 <= value <= 1 for value in kernel.reward)
        require(is_law, f"the alternative at {z} is not a kernel: its reward needs a law on [0, 1]")


def weights_of(setting: Setting, alternative: Alternative) -> dict[Pair, Real]:
    """KL_{φ|ψ} for a ψ ≫ φ, at the pairs that a learner can play."""
    changes = {z: kernel for z, kernel in alternative.changes.items() if z[0] not in setting.left_out}
    every = divergences(setting.model, setting.model.changed(changes))
    return {z: weight for z, weight in every.items() if weight is not INFINITY}
