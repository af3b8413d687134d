"""A structure's conditions, indexed by the laws that they tie together, and what its cases have learnt so far."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from structured_rl.search.conic import Array
from structured_rl.search.structured.systems import Law, laws_of
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import AnyOf, Condition, Linear
from structured_rl.witness.proofs import Alternative

_FIRST_CONSTRAINTS = 48
_SMALL_MODEL = 400
"""Up to this many transition probabilities, each round is as accurate as the last, and each case starts afresh."""


def is_large(setting: Setting) -> bool:
    return len(setting.model.pairs) * len(setting.model.states) > _SMALL_MODEL


def is_hasty(setting: Setting) -> bool:
    """Whether to take shortcuts. DEL takes none: they move the rates within the width, and so its trajectories."""
    return not setting.ties_count


class Region:
    """The models that meet the conditions. Optimal and pinned pairs cannot move."""

    def __init__(self, setting: Setting, conditions: Sequence[Condition], pinned: Collection[Pair] = ()) -> None:
        self.setting = setting
        self.conditions = conditions
        self.pinned = {*pinned, *filter(setting.is_optimal, setting.pairs)}
        self.constraints = {i: each for i, each in enumerate(conditions) if not isinstance(each, AnyOf)}
        self.equalities = {i for i, each in self.constraints.items() if isinstance(each, Linear) and each.equality}
        self.unions = [i for i, each in enumerate(conditions) if isinstance(each, AnyOf)]
        self.laws: dict[int, list[Law]] = {}
        self.touching: dict[Law, list[int]] = defaultdict(list)
        for i, constraint in self.constraints.items():
            self.laws[i] = sorted(law for law in laws_of(constraint) if law[0] not in self.pinned)
            for law in self.laws[i]:
                self.touching[law].append(i)
        self.broken_by_phi = [i for i, each in self.constraints.items() if not each.holds(setting.model)]
        self.last_steps: dict[Law, Array] = {}
        """In a large model, the steps of the laws that the last solution moved. The next case starts from them."""
        self.useful: set[int] = set()
        """The equalities that mattered to the last model. They are often enough to prove that a case needs none."""
        self._pieces: dict[int, list[Region]] = {}

    def pieces(self, position: int) -> list["Region"]:
        """This region within each piece of a union."""
        union = self.conditions[position]
        if position not in self._pieces and isinstance(union, AnyOf):
            within = [Region(self.setting, [*self.conditions, *piece], self.pinned) for piece in union.pieces]
            for region in within:
                region.unions = [i for i in self.unions if i != position]
            self._pieces[position] = within
        return self._pieces[position]

    def around(self, seeds: Iterable[int], known: Collection[int], all_equalities: bool = True) -> set[int]:
        """The seeds, the equalities linked to them, and their nearest neighbours until the set has doubled."""
        queue = list(seeds)
        chosen = {*known, *queue}
        budget = max(2 * len(chosen), _FIRST_CONSTRAINTS)
        visited: set[Law] = set()
        for i in queue:
            neighbours = [j for law in self.laws[i] if law not in visited for j in self.touching[law]]
            visited.update(self.laws[i])
            for j in neighbours:
                wanted = (all_equalities or j in self.useful) if j in self.equalities else len(chosen) < budget
                if wanted and j not in chosen:
                    chosen.add(j)
                    queue.append(j)
        return chosen

    def broken_by(self, alternative: Alternative, met: Collection[int] = ()) -> list[int]:
        """The positions of the conditions that a model breaks, apart from some that it is known to meet."""
        psi = self.setting.model.changed(alternative.changes)
        touched = [i for z in alternative.changes for i in (*self.touching[z, "p"], *self.touching[z, "q"])]
        in_doubt = {*touched, *self.broken_by_phi, *self.unions}.difference(met)
        return [i for i in sorted(in_doubt) if not _holds(self.conditions[i], psi)]


def _holds(condition: Condition, psi: MDP) -> bool:
    """The pieces of a union often share their constraints, so a piece with one that is known to fail is skipped."""
    if not isinstance(condition, AnyOf):
        return condition.holds(psi)
    failed: set[int] = set()
    for piece in condition.pieces:
        if failed.isdisjoint(map(id, piece)):
            broken = next((constraint for constraint in piece if not constraint.holds(psi)), None)
            if broken is None:
                return True
            failed.add(id(broken))
    return False
