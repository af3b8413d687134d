"""Coq goals that say what the Python specification returns on small seeded models."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from random import Random

from structured_rl.exact.enclosures import interval
from structured_rl.exact.infinity import INFINITY
from structured_rl.mdp import MDP
from structured_rl.spec import confusing, divergence, optimality, relaxations
from structured_rl.spec.setting import setting_of
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.coq.tables import Spaces, listed, rational

TIE_LEMMAS = Path(__file__).with_name("Tie.v").read_text(encoding="utf-8")
REWARDS = (Fraction(0), Fraction(1, 3), Fraction(1))
TOLERANCE = Fraction(1, 10**9)


@dataclass(frozen=True)
class Goal:
    kind: str
    statement: str
    tactic: str

    def proved(self):
        return f"Goal {self.statement}.\nProof. {self.tactic}. Qed.\n"

    def fails(self):
        return f"Goal {self.statement}.\nProof. Fail solve [{self.tactic}]. Abort.\n"


class Example:
    """A dense model φ with irrational distances, and nearby models ψ."""

    def __init__(self, seed, shape):
        random = Random(seed)
        self.name = f"Seed{seed}"
        self.phi = _random_model(random, shape)
        self.solution = optimality.solve(self.phi)
        self.spaces = Spaces(self.phi, self.phi.states, REWARDS)
        self.structure = Lipschitz(
            states=[(Fraction(random.randrange(9), 8), Fraction(x, 4)) for x in self.phi.states],
            actions=[Fraction(a * a, 3) for a in range(max(shape))],
            L=Fraction(1, 90),
            L_prime=Fraction(1, 300),
            alpha=Fraction(1, 2),
            alpha_prime=Fraction(3, 2),
        )
        setting = setting_of(self.phi, self.solution)
        worse = setting.suboptimal[0]
        best = (0, self.solution.policy[0])
        size = len(shape)
        generous = _kernel([1 + 99 * (h == setting.span) for h in setting.bias], [1, 1, 98])
        self.changes = [
            {worse: generous},
            {worse: _kernel(setting.model.transitions[worse[0]][worse[1]], [98, 1, 1])},
            {worse: generous, best: _kernel([1] * size, [1, 1, 1])},
            {worse: _kernel([h == setting.span for h in setting.bias], [0, 0, 1])},
            {z: _random_model(random, shape)[z] for z in setting.suboptimal},
        ]

    def file(self, lemmas):
        """A module in which φ and each ψ are any models that the tables describe."""
        lines = [
            f"Module {self.name}.\nImport ListNotations.\n{self.spaces.definitions()}",
            f"Definition G := Build_Geometry {_embedding(self.structure.states)} {_embedding(self.structure.actions)}.",
            "Section Goals.\nVariable φ : MDP.\nHypothesis described : describes model φ.",
            f"Let given : solved rewards model {rational(self.solution.gain[0])}",
            f"  {self.spaces.potential(self.solution.bias)} φ.",
            "Proof. split; [reflexivity|split; [exact described|computes]]. Qed.",
        ]
        for i, changes in enumerate(self.changes):
            lines.append(f"Variable ψ{i} : MDP.\nHypothesis is_ψ{i} : describes {self.spaces.changed(changes)} ψ{i}.")
        return "\n".join([*lines, *lemmas, f"End Goals.\nEnd {self.name}.\n"])

    def goals(self):
        setting = setting_of(self.phi, self.solution)
        return [*self._section_3(setting), *self._alternatives(setting), *self._weights(setting)]

    def _section_3(self, setting):
        gaps = optimality.delta_star(self.phi)
        for z in self.phi.pairs:
            statement = f"delta_star φ {self._pair(z)} = Q2R {rational(gaps[z[0]][z[1]])}"
            yield Goal("gap", statement, f"rewrite {_given('delta_star_is')}; apply equal_sound; computes")
        statement = f"g_star φ {self._state(0)} = Q2R {rational(optimality.g_star(self.phi)[0])}"
        yield Goal("gain", statement, f"rewrite {_given('g_star_is')}; apply equal_sound; computes")
        yield Goal("span", f"span φ = Q2R {rational(setting.span)}", f"apply {self._span_is()}; computes")
        yield Goal("least gap", f"delta_min φ = Q2R {rational(setting.min_gap)}", f"apply {self._min_is()}; computes")

    def _alternatives(self, setting):
        for i, changes in enumerate(self.changes):
            psi = self.phi.changed(changes)
            literal = bool(confusing.Delta_Phi(setting, [psi]))
            for verdict in {literal, bool(confusing.is_confusing(setting, psi, None))}:
                statement = f"{'' if verdict else '¬ '}Delta_Phi unstructured φ ψ{i}"
                yield Goal("confusing", statement, f"rewrite {_given('Delta_Phi_is', f'_ _ is_ψ{i}')}; now vm_compute")
            for z in changes:
                if (kl := divergence.divergence(self.phi[z], psi[z])) is not INFINITY:
                    tactic = f"apply {_given('KL_between', f'_ _ is_ψ{i}')}; computes"
                    yield Goal("KL", _near(f"KL φ ψ{i} {self._pair(z)}", kl), tactic)

    def _weights(self, setting):
        structure = self.structure
        evaluate = (
            f"unfold c; cbn [G states actions]; rewrite ?separation_is, ?{_given('delta_star_is')}, "
            f"?{_given('h_star_is')}, ?{self._known(self._span_is(), self.solution.span)}, "
            f"?{self._known(self._min_is(), self.solution.min_gap)}; "
            "cbn [embedding dimension side constant exponent]; estimate"
        )
        restrict = f"rewrite {_given('on_suboptimal_is')}"
        un, lip, sharp = (
            dict(zip(setting.suboptimal, covering.rows, strict=True))
            for covering in (
                relaxations.F_un(setting),
                relaxations.F_lip(setting, structure),
                relaxations.covering_set(setting, relaxations.sharp_weight, structure),
            )
        )
        for z, row in un.items():
            yield Goal("F_un", _near(f"un_weight φ {self._pair(z)} / 2", row[z]), f"unfold un_weight; {evaluate}")
        # An irrational weight takes Coq half a second, so the pairs of least and largest gap stand for all.
        least, *_, largest = sorted(setting.suboptimal, key=setting.gap)
        best = (0, self.solution.policy[0])
        for z, target in (least, largest), (largest, least), (best, largest):
            weight = f"on_suboptimal φ (lip_weight G φ {self._pair(target)}) {self._pair(z)} / 2"
            yield Goal("F_lip", _near(weight, lip[target].get(z, 0)), f"{restrict}; unfold lip_weight; {evaluate}")
        z, target = self._pair(largest), self._pair(least)
        statement = _near(f"sharp_weight φ {target} {z} (c G {z} {target})", sharp[least].get(largest, 0))
        yield Goal("sharp", statement, f"rewrite {_given('sharp_weight_is')}; {evaluate}")
        for name in "S_lip", "A_lip":
            size = getattr(relaxations, name)(setting, structure)
            yield Goal("size", _near(f"{name} G φ", size), f"unfold {name}, effective_size; {evaluate}")

    def _known(self, lemma, value):
        return f"({lemma} {rational(value)} ltac:(computes))"

    def _span_is(self):
        h = list(self.solution.bias)
        return _given("span_is", f"{self._state(h.index(max(h)))} {self._state(h.index(min(h)))}")

    def _min_is(self):
        gaps = self.solution.gaps
        z = next((x, a) for x, a in self.phi.pairs if gaps[x][a] == self.solution.min_gap)
        return _given("delta_min_is", self._pair(z))

    def _state(self, x):
        return f"(@Ordinal {len(self.phi.states)} {x} Logic.eq_refl : @State spaces)"

    def _pair(self, z):
        x, a = z
        return f"(@at_state spaces {self._state(x)} (@Ordinal {self.phi.shape[x]} {a} Logic.eq_refl))"


def _given(lemma, arguments=""):
    return f"({lemma} _ _ _ _ _ given {arguments})"


def _near(expression, value):
    lower, upper = interval(value if value else Fraction(0), TOLERANCE)
    margin = upper * TOLERANCE or TOLERANCE**2
    return f"Q2R {rational(lower - margin)} <= {expression} <= Q2R {rational(upper + margin)}"


def _embedding(space):
    side = max(max(axis) - min(axis) for axis in zip(*space.points))
    points = listed(listed(map(rational, point)) for point in space.points)
    numbers = " ".join(map(rational, (side, space.constant, space.exponent)))
    return f"(embedding {len(space.points[0])} {numbers} {points})"


def _law(weights):
    return [Fraction(weight) / sum(weights) for weight in weights]


def _kernel(next_weights, reward_weights):
    size = len(next_weights)
    return MDP([[_law(next_weights)]] * size, [[dict(zip(REWARDS, _law(reward_weights)))]] * size)[0, 0]


def _random_model(random, shape):
    def weights(size):
        return [random.randint(1, 9) for _ in range(size)]

    return MDP.of([_kernel(weights(len(shape)), weights(len(REWARDS))) for _ in range(count)] for count in shape)
