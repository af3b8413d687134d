"""Beyond the paper: K_Φ where the optimal pairs do not connect every state.

The checks are those of `structured`, with a free potential in place of h* and one more constraint: η is a flow.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial

from structured_rl.exact.backend import exact_sum
from structured_rl.exact.choices import recurrent_classes
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.enclosures import Real
from structured_rl.exact.graphs import reachable
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.beyond.communicating import CommunicatingClass
from structured_rl.spec.confusing import is_admissible
from structured_rl.spec.covering import Covering
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.policies import Evaluation, evaluate
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Condition, Mean
from structured_rl.witness.duality import cost_of_rates, value_of_prices
from structured_rl.witness.lagrangian import Target
from structured_rl.witness.proofs import Alternative, FlowProof, RecurrentClass, both_ends, require
from structured_rl.witness.structured import check_feasible, model_of, rules_out, weights_of


def check_flow(
    communicating: CommunicatingClass, conditions: Sequence[Condition], known_transitions: bool, proof: FlowProof
) -> tuple[Fraction, Fraction]:
    return both_ends(
        partial(_lower_end, communicating, conditions, proof),
        partial(_upper_end, communicating, conditions, known_transitions, proof),
    )


def _lower_end(communicating: CommunicatingClass, conditions: Sequence[Condition], proof: FlowProof) -> Fraction:
    """A flow costs Σ η δ_v for every v. So prices that charge no pair more than δ_v bound its cost from below."""
    setting = _setting(communicating, proof.lower_potential)
    require(all(setting.gap(z) >= 0 for z in setting.model.pairs), "the lower potential leaves a negative gap")
    cuts = Covering([check_better_policy(setting, conditions, alternative) for alternative in proof.alternatives])
    return value_of_prices(setting, cuts, proof.prices)


def _upper_end(
    communicating: CommunicatingClass, conditions: Sequence[Condition], known_transitions: bool, proof: FlowProof
) -> Fraction:
    """If δ_u = 0 on Z*, a confusing ψ has (Bᵃ_ψ u)(x) > g + u(x) at another pair, or u would bound its gain by g."""
    setting = _setting(communicating, proof.upper_potential)
    free = filter(setting.is_optimal, setting.model.pairs)
    require(all(setting.gap(z) == 0 for z in free), "the upper potential leaves a gap at an optimal pair")
    cost = cost_of_rates(setting, proof.rates) + cost_of_rates(setting, proof.travel)
    for balance in communicating.balances(setting.suboptimal):
        net = [k * (proof.rates.get(z, ZERO) + proof.travel.get(z, ZERO)) for z, k in balance.items()]
        require(exact_sum(net) == 0, "the rates are not a flow")
    if proof.class_arguments is None:
        check_feasible(setting, conditions, proof.rates, proof.arguments)
        return cost
    require(known_transitions, "an argument by recurrent classes needs known transitions")
    for pairs, target in class_targets(communicating, setting):
        where = f"a recurrent class through {setting.model.names.pair(target.pair)}"
        require(pairs in proof.class_arguments, f"{where} has no argument")
        holds = rules_out(setting, conditions, target, proof.rates, proof.class_arguments[pairs], 1)
        require(holds, f"the multipliers do not rule out every alternative on {where}")
    return cost


def check_better_policy(
    setting: Setting, conditions: Sequence[Condition], alternative: Alternative
) -> Mapping[Pair, Real]:
    """The weights KL_{φ|ψ} of a model that is confusing, because its policy earns more than g."""
    phi, policy = setting.model, alternative.policy or ()
    psi = model_of(setting, alternative.changes)
    verdict = is_admissible(setting, psi, lambda model: all(condition.holds(model) for condition in conditions))
    require(verdict, f"a model is not confusing: {verdict.reason}")
    is_policy = len(policy) == len(phi.states) and all(a in phi.actions(x) for x, a in enumerate(policy))
    require(is_policy, "a confusing model has no policy")
    x, a = alternative.pair
    require((x, a) in setting.suboptimal and policy[x] == a, "a confusing model names no suboptimal pair of its policy")
    reached = reachable({y: psi[y, b].p for y, b in enumerate(policy)}, x)
    played = [(y, policy[y]) for y in (x, *sorted(reached - {x}))]
    require(_evaluated(psi, played).gain[0] > setting.gain, "a model is not confusing: its policy earns at most g")
    return weights_of(setting, alternative)


def class_targets(communicating: CommunicatingClass, setting: Setting) -> Iterator[tuple[RecurrentClass, Target]]:
    """With known transitions, ψ is confusing iff Σ ν r_ψ > g for the stationary law ν of some recurrent class.

    A class inside Z* earns g under every ψ, and is left out.
    """
    phi = communicating.model
    choices = {x: tuple(phi.actions(x)) for x in communicating.states}
    for actions in recurrent_classes(phi.supports, choices):
        pairs = tuple(sorted(actions.items()))
        suboptimal = [z for z in pairs if not setting.is_optimal(z)]
        if suboptimal:
            nu = _evaluated(phi, pairs).stationary_distributions[0]
            yield pairs, Target(suboptimal[0], {Mean(z): share for z, share in zip(pairs, nu)}, setting.gain)


def _evaluated(mdp: MDP, pairs: Sequence[Pair]) -> Evaluation:
    """The policy that plays these pairs, which lead only to each other's states. States are numbered in this order."""
    index = {x: i for i, (x, _) in enumerate(pairs)}
    rows = [Distribution({index[y]: weight for y, weight in mdp[z].p.weights.items()}) for z in pairs]
    chain = MDP.of([Kernel(row, mdp[z].reward)] for row, z in zip(rows, pairs))
    return evaluate(chain, [0] * len(pairs))


def _setting(communicating: CommunicatingClass, potential: Vector) -> Setting:
    require(len(potential) == len(communicating.model.states), "a potential does not have one entry for each state")
    return communicating.setting(potential)
