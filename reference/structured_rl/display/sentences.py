"""What is said of a model and of its solution, in every medium alike."""

from collections.abc import Container

from structured_rl.display.numbers import number, shortened
from structured_rl.exact.distributions import Distribution, is_bernoulli
from structured_rl.spec.connectivity import trap_of_some_policy
from structured_rl.spec.model import MDP
from structured_rl.spec.optimality import Solution

NO_GAPS = "the optimal gain differs by state, so gaps are not defined"
NO_POSITIVE_GAP = "no gap is positive"


def reward_law_note(mdp: MDP, left_out: Container[int] = ()) -> str:
    """The reward law that results about this model assume, such as "Bernoulli rewards"."""
    rewards = [mdp[x, a].reward for x, a in mdp.pairs if x not in left_out]
    laws = [reward for reward in rewards if isinstance(reward, Distribution)]
    if len(laws) < len(rewards):
        return "mean rewards only"
    if all(map(is_bernoulli, laws)):
        return "Bernoulli rewards"
    if all(len(law) == 1 for law in laws):
        return "deterministic rewards"
    return "the model's reward laws"


def why_not_ergodic(mdp: MDP) -> str | None:
    trap = trap_of_some_policy(mdp)
    if trap is None:
        return None
    names = mdp.names
    policy = shortened((names.action(x, a) for x, a in enumerate(trap.policy)), 20)
    start = names.state(min(trap.states))
    return f"not ergodic: under policy ({policy}), state {start} never reaches state {names.state(trap.avoided)}"


def solution_facts(solution: Solution) -> str:
    span = f"bias span H = {number(solution.span)}"
    if solution.gaps is None:
        return f"{NO_GAPS}; {span}"
    least = f"least gap {number(solution.min_gap)}" if solution.min_gap else NO_POSITIVE_GAP
    return f"gain {number(solution.gain[0])}; {span}; {least}"
