"""The lower ends of a verified certificate, as Coq theorems about the regret of every learner on that model."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor
from pathlib import Path
from tempfile import TemporaryDirectory

from structured_rl.errors import NotApplicable, PastLimit
from structured_rl.exact.enclosures import total
from structured_rl.exact.functions import round_down
from structured_rl.exact.infinity import INFINITY
from structured_rl.formats.files import write_file
from structured_rl.spec.covering import divergences
from structured_rl.spec.optimality import solve
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import LOWER_BOUNDS, Problem
from structured_rl.witness.proofs import Alternative, CoveringProof
from structured_rl_check.certificates import Verified
from structured_rl_check.coq import development
from structured_rl_check.coq.tables import Spaces, in_decimal, listed, rational, rationals

MAX_ENTRIES = 2_000_000
"""Confusing models × pairs × states: Coq reads each confusing model whole."""
MAX_LOGARITHMS = 10_000
"""One for each outcome of each changed pair."""

_HEADER = """\
(* A lower bound on the regret in one model. Coq 8.16 or 8.20 checks this file alone, with Coquelicot and Interval.

   It holds for every learner whose regret is o(T^α), for all α > 0, on each confusing model that is listed. These
   models are communicating. So it holds for a learner that is uniformly good on a structure that contains them:
   good on its ergodic models if this model is ergodic, and on its communicating models otherwise.

   The model and its theorems are at the end. To audit them, read the definitions of the paper, which come first,
   then "What a table means", and "regret_is_at_least". Everything else is proof. *)

"""

_THEOREM = """
(* Each confusing model, with its price and a potential which shows that its gain is larger. *)
Definition confusing_for_{name} : list alternative :=
  {alternatives}.

(* {name} is {ends}. *)
Theorem regret_above_{name} : regret_is_at_least model confusing_for_{name} {lower}.
Proof.
  apply (certificate_sound rewards _ _ _ optimal_gain optimal_bias {potential} distances
    {budgets} {bits}).
  - reflexivity.
  - exact model_is_solved.
  - passes.
  - passes.
  - passes.
Qed.
"""


def write_theorems(verified: Verified, path: Path, progress: development.Progress | None = None) -> dict[str, Bound]:
    """Have Coq check a theorem for each lower bound, with its axioms, and then write the file. Returns the bounds."""
    bounds = [bound for name in LOWER_BOUNDS if (bound := verified.bounds.get(name))]
    if not bounds:
        reason = verified.problem.why_absent("K_unstructured")
        raise NotApplicable(f"the certificate has no lower bound on the regret to write in Coq: {reason}")
    _require_small(bounds)
    text = _HEADER + development.as_one_file("Certificate") + "\n" + theorems_text(bounds)
    theorems = {f"regret_above_{bound.name}": bound for bound in bounds}
    with TemporaryDirectory() as folder:
        development.compile_files(Path(folder), {"Regret": text}, progress)
        development.axioms_of(Path(folder), "Regret", list(theorems), development.ARITHMETIC_AXIOMS, progress)
    write_file(path, text)
    return theorems


def theorems_text(bounds: Sequence[Bound]) -> str:
    """The part of the file that follows proofs/Certificate.v. The bounds belong to one problem."""
    problem = bounds[0].problem
    spaces = _spaces(problem, [alternative for bound in bounds for alternative, _ in _priced(bound)])
    distances = listed(listed(_distances(spaces, goal)) for goal in spaces.states)
    subject = "The model" if problem.is_communicating else "The closed communicating class of the model"
    model = (
        f"(** * {subject} *)\n\nImport ListNotations.\n\n{spaces.definitions()}\n"
        f"Definition optimal_gain := {rational(problem.setting.gain)}.\n"
        f"Definition optimal_bias := {spaces.potential(problem.setting.bias)}.\n"
        f"Definition distances := {distances}%nat.\n\n"
        "Lemma model_is_solved : model_passes rewards model optimal_gain optimal_bias distances = true.\n"
        "Proof. passes. Qed.\n"
    )
    return model + "".join(_theorem(spaces, bound) for bound in bounds)


def _theorem(spaces: Spaces, bound: Bound) -> str:
    alternatives = [
        f"Alternative {spaces.changed(alternative.changes)}\n"
        f"      {rational(price)} {spaces.potential(_advantage(bound.problem, alternative))}"
        for alternative, price in _priced(bound)
    ]
    bits = _precision(bound)
    gaps = bound.problem.communicating.setting(bound.potential).gaps
    budgets = [[_floor_to(gap, bits) for gap in gaps[x]] for x in spaces.states]
    return _THEOREM.format(
        name=bound.name,
        alternatives=listed(alternatives, ";\n   "),
        ends=bound.ends(),
        lower=in_decimal(bound.lower),
        potential=spaces.potential(bound.potential),
        budgets=listed(map(rationals, budgets), ";\n     "),
        bits=bits,
    )


def _priced(bound: Bound) -> list[tuple[Alternative, Fraction]]:
    """The confusing models with a positive price, within the class. The theorem assumes nothing about the others."""
    alternatives = bound.alternatives
    if isinstance(bound.proof, CoveringProof):
        alternatives = sorted(alternatives, key=lambda alternative: alternative.pair)  # The order of its rows.
    states = bound.problem.communicating.states
    return [
        (replace(each, changes={z: kernel for z, kernel in each.changes.items() if z[0] in states}), price)
        for each, price in zip(alternatives, bound.proof.prices, strict=True)
        if price > 0
    ]


def _require_small(bounds: Sequence[Bound]) -> None:
    problem = bounds[0].problem
    states = problem.communicating.states
    pairs = sum(len(problem.mdp.actions(x)) for x in states)
    alternatives = [alternative for bound in bounds for alternative, _ in _priced(bound)]
    # Checking that every state reaches every other costs as much as one more model for each state.
    entries = (len(alternatives) + len(states)) * pairs * len(states)
    if entries > MAX_ENTRIES:
        raise PastLimit(
            f"too large for --coq: ({len(alternatives):,} confusing models + {len(states):,} states) × {pairs:,} pairs "
            f"× {len(states):,} states is {entries:,}, and the limit is {MAX_ENTRIES:,}"
        )
    logarithms = sum(len(problem.mdp[z].p) + len(problem.mdp[z].q) for each in alternatives for z in each.changes)
    if logarithms > MAX_LOGARITHMS:
        raise PastLimit(
            f"too large for --coq: the confusing models need {logarithms:,} logarithms, "
            f"and the limit is {MAX_LOGARITHMS:,}"
        )


def _spaces(problem: Problem, alternatives: Sequence[Alternative]) -> Spaces:
    states = sorted(problem.communicating.states)
    kernels = [kernel for x in states for kernel in problem.mdp.kernels[x]]
    kernels += [kernel for alternative in alternatives for kernel in alternative.changes.values()]
    return Spaces(problem.mdp, states, sorted({value for kernel in kernels for value in kernel.q}))


def _distances(spaces: Spaces, goal: int) -> list[int]:
    """The fewest steps in which each state can reach the goal."""
    distances = {goal: 0}
    reached = [goal]
    for y in reached:
        for x in spaces.states:
            if x not in distances and any(y in kernel.p for kernel in spaces.model.kernels[x]):
                distances[x] = distances[y] + 1
                reached.append(x)
    return [distances[x] for x in spaces.states]


def _advantage(problem: Problem, alternative: Alternative) -> list[Fraction]:
    """The bias of ψ, rounded by less than ψ's gain exceeds g. Some action of each state then passes g + bias."""
    psi = problem.mdp.changed(alternative.changes)
    solution = solve(psi, problem.solution.policy)
    excess = solution.gain[min(problem.communicating.states)] - problem.setting.gain
    return [_floor_to(value, _bits_to_see(excess)) for value in solution.bias]


def _precision(bound: Bound) -> int:
    """Enough bits for Coq's intervals to see that the prices charge each pair less than its gap."""
    phi = bound.problem.mdp
    setting = bound.problem.communicating.setting(bound.potential)
    weights = [(divergences(phi, phi.changed(alternative.changes)), price) for alternative, price in _priced(bound)]
    least_slack = Fraction(1)
    for z in setting.suboptimal:
        charge = total(price * kl for row, price in weights if (kl := row.get(z, INFINITY)) is not INFINITY)
        if charge:
            least_slack = min(least_slack, round_down(setting.gap(z) - charge, 4))
    return 32 + _bits_to_see(least_slack / (1 + bound.lower + max(bound.potential) - min(bound.potential)))


def _bits_to_see(amount: Fraction) -> int:
    return ceil(1 / amount).bit_length()


def _floor_to(value: Fraction, bits: int) -> Fraction:
    return Fraction(floor(value * 2**bits), 2**bits)
