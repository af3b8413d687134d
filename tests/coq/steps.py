"""Coq goals that say which actions `algorithm.step` may take after stored histories."""

import json
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import log
from pathlib import Path

from structured_rl.exact.enclosures import interval
from structured_rl.search.tilting import propose_kinf
from structured_rl.simulation.steps import make_algorithm
from structured_rl.spec import algorithm
from structured_rl.spec.estimates import Counts
from structured_rl_check.coq.tables import Spaces, listed, rational, rationals
from tests.coq.tie import REWARDS, Goal

SHAPE = 3, 2
GAMMA = Fraction(1, 10)
HAIR = Fraction(1, 10**12)
STORED = json.loads(Path(__file__).with_name("histories.json").read_text(encoding="utf-8"))
"""Each walk has three digits for a step: the state, the action, and the number of the reward."""

_KINF, _UN, _GAMMA = "(F_Phi_within unstructured)", "F_un_within", "(1 / 10)"
VERSIONS = {
    "printed": ("del", {}, f"(printed {_KINF} {_GAMMA})"),
    "printed un": ("del-un", {}, f"(printed {_UN} {_GAMMA})"),
    "repaired": ("del", {"repaired": True}, f"(repaired {_KINF} {_GAMMA} printed_zeta (/ 2 ^ 62) false)"),
    "repaired un": ("del-un", {"repaired": True}, f"(repaired {_UN} {_GAMMA} printed_zeta (/ 2 ^ 62) false)"),
    "tight": ("del-tight", {}, f"(repaired {_KINF} {_GAMMA} (fun _ => 0) (/ 2 ^ 62) true)"),
    "tight, not lazy": ("del-tight", {"lazy": False}, f"(repaired {_KINF} {_GAMMA} (fun _ => 0) (/ 2 ^ 62) false)"),
}
"""A learner of the Python with changes to its fields, and the same algorithm in Coq."""


@dataclass(frozen=True)
class Case:
    """One version of Algorithm 1, after the first steps of a walk."""

    version: str
    walk: str
    length: int

    @cached_property
    def steps(self):
        """The steps so far, and the next one, which gives the present state."""
        return _walk(self.walk)[: self.length + 1]

    @cached_property
    def counts(self):
        """At each time so far."""
        counts = [Counts.start(SHAPE)]
        for (x, a, v), (y, _, _) in zip(self.steps, self.steps[1:]):
            counts.append(counts[-1].after(x, a, REWARDS[v], y))
        return counts

    @cached_property
    def algorithm(self):
        name, changes, _ = VERSIONS[self.version]
        return replace(make_algorithm(name, gamma=GAMMA), **changes)

    @cached_property
    def decision(self):
        return algorithm.step(self.algorithm, self.counts[-1], self.steps[-1][0], self.length + 1)

    @property
    def branch(self):
        is_empty = self.decision.phase == "explore" and self.decision.feasible is None
        return "empty F" if is_empty else self.decision.phase

    @property
    def actions(self):
        """The action of `step`, and the candidates that tie with it."""
        plays = self.decision.plays
        return [a for a in self.decision.candidates if plays[a] == plays[self.decision.action]]

    def goal(self):
        """Coq's algorithm allows these actions and no others. The evidence only helps Coq to evaluate it."""
        past = f"(rev (firstn {self.length} walk_{self.walk}))"
        coq_algorithm = VERSIONS[self.version][2]
        statement = f"allows_these {coq_algorithm} {past} x{self.decision.state} {listed(self.actions)}%nat"
        if _UN in coq_algorithm:
            rates = f"F_un_decouples (un_rates_sound rewards listed e {rational(self.decision.setting.span)})"
        else:
            rates = f"F_Phi_decouples (kinf_rates_sound rewards listed e {self._table(self._witness)})"
        return Goal(self.branch, statement, f"pose (e := {self._evidence()}); check_step listed e {rates}")

    def _evidence(self):
        decision, setting = self.decision, self.decision.setting
        spaces = Spaces(setting.model, setting.model.states, REWARDS)
        visits = self.counts[-1].visits(decision.state)
        log_visits = log(visits[decision.state])
        fields = [
            self._table(lambda z: f"({spaces.kernel(setting.model[z])})"),
            self._table(self._age),
            rational(setting.gain),
            rationals(setting.bias),
            _range(decision.zeta),
            _range(decision.gamma_t),
            _range(1),
            listed(_range(log(n) ** 2) for n in visits),
            _range(log_visits / (1 + log(log_visits))),
            self._table(self._rate),
        ]
        return f"Build_Evidence {' '.join(fields)}"

    def _age(self, z):
        x, a = z
        used = self.decision.setting.model[z]
        tallies = (counts.tallies[x][a] for counts in reversed(self.counts))
        return f"{next((age for age, tally in enumerate(tallies) if tally.plays and tally.kernel == used), 0)}%nat"

    def _rate(self, z):
        """The rate that the Python asks of z, which Coq then confirms to a relative 10⁻⁶."""
        setting = self.decision.setting
        rate = self.algorithm.feasible(setting.gapless_as_optimal).rate(z) if setting.gap(z) else 0
        return _range(rate, Fraction(1, 10**6))

    def _witness(self, z):
        setting = self.decision.setting
        kernel, numbers = setting.model[z], [0, 0, 0]
        if setting.gap(z):
            level = setting.gain + setting.bias[z[0]] - _ends(self.decision.zeta, HAIR)[0]
            found = propose_kinf(kernel, setting.bias, level, 40)
            kernel, numbers = found.alternative, [found.lam, found.nu1 + HAIR, found.nu2 + HAIR]
        spaces = Spaces(setting.model, setting.model.states, REWARDS)
        return f"(Build_Witness ({spaces.kernel(kernel)}) {' '.join(map(rational, numbers))})"

    def _table(self, entry):
        rows = listed(listed(entry((x, a)) for a in range(count)) for x, count in enumerate(SHAPE))
        return f"(fun y a => nth a (nth y {rows} nil) {entry((0, 0))})"


def stored_cases():
    return [Case(*case) for case in STORED["cases"]]


def file(lemmas):
    """The spaces, with a name for each state, pair, reward and walk, and then the lemmas."""
    lines = [
        f"Import ListNotations.\nDefinition rewards := {rationals(REWARDS)}.",
        f"#[local] Instance spaces : Spaces := spaces_of {listed(SHAPE)}%nat rewards Logic.eq_refl.",
        "Definition listed : reward_value = entry rewards := Logic.eq_refl.",
    ]
    for v in range(len(REWARDS)):
        lines.append(f"Definition v{v} : Reward := @Ordinal {len(REWARDS)} {v} Logic.eq_refl.")
    for x, count in enumerate(SHAPE):
        lines.append(f"Definition x{x} : State := @Ordinal {len(SHAPE)} {x} Logic.eq_refl.")
        lines += [f"Definition z{x}{a} := at_state x{x} (@Ordinal {count} {a} Logic.eq_refl)." for a in range(count)]
    for name in STORED["walks"]:
        lines.append(f"Definition walk_{name} : History := {listed(f'(z{x}{a}, v{v})' for x, a, v in _walk(name))}.")
    return "\n".join([*lines, *lemmas])


def _walk(name):
    digits = [int(digit) for digit in STORED["walks"][name]]
    return list(zip(digits[::3], digits[1::3], digits[2::3]))


def _ends(value, share):
    lower, upper = interval(Fraction(value) if isinstance(value, int | float) else value, HAIR)
    return Fraction(float(lower * (1 - share))), Fraction(float(upper * (1 + share)))


def _range(value, share=HAIR):
    return f"({', '.join(map(rational, _ends(value, share)))})"
