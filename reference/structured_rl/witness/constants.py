"""What a proof of each named constant establishes."""

from fractions import Fraction
from functools import partial

from structured_rl.spec.covering import P
from structured_rl.spec.model import MDP
from structured_rl.spec.optimality import Solution, improve
from structured_rl.spec.policies import Policy
from structured_rl.spec.relaxations import K_lip, K_un
from structured_rl.witness.flows import check_flow
from structured_rl.witness.problem import Constant, Problem
from structured_rl.witness.proofs import CoveringProof, FalseProof, FlowProof, Proof, StructuredProof, require
from structured_rl.witness.relaxed import check_covering, kl_coverings
from structured_rl.witness.structured import check_structured


def check_constant(problem: Problem, constant: Constant, proof: Proof) -> tuple[Fraction, Fraction]:
    """The bounds on the constant that the proof establishes."""
    if reason := problem.why_not(constant):
        raise FalseProof(f"{constant} does not apply: {reason}")
    kind = FlowProof if problem.needs_flow else StructuredProof if constant == "K_structured" else CoveringProof
    require(isinstance(proof, kind), "the proof is of the wrong kind")
    if isinstance(proof, FlowProof) and constant == "K_structured":
        pinned = proof.class_arguments is not None and problem.has_known_transitions
        return check_flow(problem.communicating, problem.conditions, pinned, proof)
    if isinstance(proof, FlowProof):
        return check_flow(problem.communicating, problem.communicating.stays_closed, False, proof)
    if isinstance(proof, StructuredProof):
        return check_structured(problem.setting, problem.conditions, proof)
    setting, lipschitz = problem.setting, problem.geometry(constant)
    if constant == "K_un":
        low = high = partial(K_un, setting)
    elif constant == "K_lip" and lipschitz:
        low = high = partial(K_lip, setting, lipschitz)
    elif explicit := problem.explicit_set(constant):
        low = high = partial(P, setting, explicit)
    else:
        low, high = (partial(P, setting, F) for F in kl_coverings(setting, lipschitz, proof.kinf))
    require(low is not high or not proof.kinf, "a witness belongs to no weight")
    return check_covering(low, high, proof)


def check_policy(mdp: MDP, policy: Policy) -> Solution:
    """The gain, bias and gaps, from a policy that one step of policy iteration cannot improve."""
    require(len(policy) == len(mdp.states), "the policy does not have one action for each state")
    require(all(a in mdp.actions(x) for x, a in enumerate(policy)), "the policy uses an action that does not exist")
    solution = improve(mdp, policy)
    if not isinstance(solution, Solution):
        raise FalseProof("the policy can be improved")
    return solution
