"""Why a step chose its action, in words."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from structured_rl.display.numbers import decimal, shortened
from structured_rl.display.report import Report, Table, as_text
from structured_rl.exact.distributions import Vector
from structured_rl.exact.infinity import INFINITY
from structured_rl.reading.names import Names
from structured_rl.simulation.base_learner import Agent
from structured_rl.simulation.del_learner import DELLearner, finds_nothing_confusing
from structured_rl.simulation.repaired import Repaired
from structured_rl.spec.algorithm import Decision, estimation_level, log_squared
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.setting import Setting

_text = partial(decimal, digits=5)


def reasons(agent: Agent, x: int, names: Names) -> str:
    """What lies behind the learner's next action in state x."""
    if isinstance(agent, DELLearner):
        return as_text(_algorithm_1(agent, x, names))
    if isinstance(agent, Repaired):
        return as_text(_repaired(agent, x, names))
    return "An outside learner gives no reasons."


def _algorithm_1(learner: DELLearner, x: int, names: Names) -> Report:
    decision = learner.decision(x)
    restriction, setting, visits = decision.restriction, decision.setting, sum(decision.plays) + 1
    yield _estimates(names, x, decision.plays, restriction.model.kernels[x], restriction.bias)
    if learner.algorithm.lazy:
        yield "The estimates of C date from each pair's last power of two of plays (our change)."
    yield f"C, the well-sampled set, has {_actions(names, x, restriction.allowed[x])}."
    yield f"Within C, the estimates have {_solution(names, restriction.gain, restriction.bias)}."
    yield f"O, the optimal set, has {_actions(names, x, restriction.optimal_actions[x])}."
    if setting is None:
        yield "The paper assumes one gain. So O goes by gain and then by bias, and there are no gaps (our ruling 8)."
    if decision.phase == "monotonize":
        yield f"Monotonize: each action of O has fewer than log² N(x) + 1 = {_text(log_squared(visits) + 1)} plays."
    elif setting is None:
        yield "Estimate: the gain differs between states (our ruling 8)."
    elif decision.phase == "estimate":
        bar = _text(estimation_level(visits))
        yield f"Estimate: an action has fewer than log N(x) / (1 + log log N(x)) = {bar} plays."
    else:
        gaps = _by_action(names, x, {a: _text(gap) for a, gap in enumerate(setting.gaps[x])})
        yield f"The gaps, once those up to ζ = {_text(decision.zeta)} are cut to 0, are {gaps}."
        if learner.name() in ("del-un", "del-lip"):
            yield "The paper defines this learner's set F in its supplement, so F is as in our ruling 6."
        yield from _exploit_or_explore(decision, setting, learner.counts.plays, names)
    is_tied = sum(decision.plays[a] == decision.plays[decision.action] for a in decision.candidates) > 1
    tie = " In a tie it takes the first (our ruling 7)." if is_tied else ""
    yield f"So it plays {_choice(names, x, decision.candidates)}.{tie}"


def _exploit_or_explore(
    decision: Decision, setting: Setting, N: Sequence[Sequence[int]], names: Names
) -> Iterator[str]:
    x, eta, level = decision.state, decision.eta, f"γ_t = {_text(decision.gamma_t)}"
    if finds_nothing_confusing(decision):
        yield "Exploit: no model of the structure is confusing, so F is everything."
        return
    if eta is None:
        yield f"Exploit: at {level}, the counts already rule out every confusing model (N / γ_t is in F)."
        return
    if decision.feasible is None:
        rival = names.pair(next(z for z in setting.suboptimal if setting.gap(z) == 0))
        yield f"Explore: F is empty, because {rival} is not in O and has the gap 0 (our ruling 13)."
    elif decision.undecided == "membership":
        yield f"Explore: at {level}, it is undecided whether the counts rule out every confusing model."
        yield "If they do, the paper's DEL would exploit here (our ruling 7)."
    else:
        yield f"Explore: at {level}, the counts of all states do not yet rule out every confusing model."
    if decision.F_t is None:
        yield "Then η is ∞ where the gap is 0, and 0 elsewhere."
        return
    if decision.feasible is None:
        yield "The paper would stop exploring the pairs that have a gap. They keep their rates (our repair)."
    asked = {z: rate if rate is INFINITY else rate * decision.gamma_t for z, rate in eta.items()}
    here = _by_action(names, x, {a: _text(asked[x, a]) for a in setting.model.actions(x)})
    yield f"The cheapest rates ask for these numbers of plays, η γ_t: {here}."
    if not decision.F_t.cheapest_is_proved():
        yield "Undecided: the search proved that these rates are in F, but not that they are the cheapest."
    if decision.feasible is not None:
        y, b = max(setting.suboptimal, key=lambda z: float(asked[z]) - N[z[0]][z[1]])
        yield f"Furthest behind is {names.pair((y, b))}, with {N[y][b]} of {_text(asked[y, b])}."


def _repaired(learner: Repaired, x: int, names: Names) -> Report:
    review = learner.review(x)
    yield _estimates(names, x, learner.counts.plays[x], review.estimates, review.plan.bias)
    yield f"These pooled estimates date from step {review.t}."
    yield f"The plan of step {review.plan.t} has {_solution(names, review.plan.gain, review.plan.bias)}."
    if review.gaps is None and review.plan.gain.is_constant:
        yield "Estimate: some actions have not been played yet, here or nearby."
    elif review.gaps is None:
        yield "Estimate: the gain of the estimates differs between states, so there are no gaps yet."
    else:
        for a, (evidence, level) in review.coverage.items():
            verdict = "is not above" if a in review.candidates else "exceeds"
            gap = f"Action {names.action(x, a)} has the gap {_text(review.gaps[a])}"
            yield f"{gap}, and the evidence against it, {_text(evidence)}, {verdict} the level {_text(level)}."
    yield f"{learner.phase.capitalize()}: it plays {_choice(names, x, review.candidates)}."


def _estimates(names: Names, x: int, plays: Sequence[int], kernels: Sequence[Kernel], h: Vector) -> Table:
    rows = []
    for a, kernel in enumerate(kernels):
        likeliest_first = sorted(kernel.p, key=lambda y: (-kernel.p[y], y))
        moves = shortened((f"{decimal(kernel.p[y], 3)} to state {names.state(y)}" for y in likeliest_first), 4)
        rows.append([names.action(x, a), f"{plays[a]:,}", _text(kernel.r), _text(kernel.value(h)), moves])
    return Table(["action", "plays", "reward r", "r + p·h", "transitions p"], rows)


def _solution(names: Names, gain: Vector, bias: Vector) -> str:
    gains = f"the gain {_text(gain[0])}" if gain.is_constant else "a gain that differs between states"
    biases = shortened(f"h({names.state(y)}) = {_text(h)}" for y, h in enumerate(bias))
    return f"{gains} and the bias {biases}"


def _by_action(names: Names, x: int, texts: Mapping[int, str]) -> str:
    return ", ".join(f"{text} for action {names.action(x, a)}" for a, text in texts.items())


def _actions(names: Names, x: int, actions: Sequence[int]) -> str:
    listed = ", ".join(names.action(x, a) for a in actions)
    return f"action {listed}" if len(actions) == 1 else f"the actions {{{listed}}}"


def _choice(names: Names, x: int, candidates: Sequence[int]) -> str:
    among = _actions(names, x, candidates)
    return among if len(candidates) == 1 else f"the least-played of {among}"
