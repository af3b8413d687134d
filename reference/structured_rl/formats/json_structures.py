"""The file form of each kind of structure."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar, Self, TypeVar, cast

from structured_rl.errors import InputError, InvalidStructure
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.formats.fields import Form, document_of, inside, unknown, validated
from structured_rl.formats.json_tables import read_tables, reward_document, row_document, tables_document
from structured_rl.formats.options import Options
from structured_rl.reading.floats import as_meant
from structured_rl.reading.tables import index, listed, nested
from structured_rl.spec.lipschitz import Embedding
from structured_rl.spec.model import MDP, Pair, Table
from structured_rl.spec.structure import Coordinate, Mean, NextState, Reward, Structure, Unstructured
from structured_rl.structures.constraints import LinearConstraints, Relation
from structured_rl.structures.intersection import Intersection, placed_on
from structured_rl.structures.known import FiniteSet, KnownRewards, KnownSupport, KnownTransitions, require_shape
from structured_rl.structures.linear import LinearInFeatures, LinearMixture, Part, read_part
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl.structures.shapes import Concave, Unimodal
from structured_rl.structures.tied import Tied

Entry = TypeVar("Entry")


def read_structure(document: object, mdp: MDP, options: Options) -> Structure:
    if not isinstance(document, dict) or "kind" not in document:
        raise InvalidStructure(f'a structure is an object whose "kind" is one of {", ".join(KINDS)}')
    keys = dict(document)
    name = keys.pop("kind")
    if not isinstance(name, str) or name not in KINDS:
        raise InvalidStructure(f"the structure has the unknown kind {unknown(name, KINDS)}")
    with inside(f"the {name} structure"):
        return placed_on(mdp, validated(keys, KINDS[name]).read(mdp, options))


def structure_document(structure: Structure, mdp: MDP) -> dict[str, object]:
    if getattr(structure, "action_numbers", None) and mdp.names.actions is None:
        raise InvalidStructure("the structure was placed by the names of actions, which this model lacks")
    for name, kind in KINDS.items():
        if type(structure) is kind.type:
            return {"kind": name} | document_of(kind.of(structure, mdp))
    raise InvalidStructure(f"a structure of the class {type(structure).__name__} has no file form")


class _Kind(Form):
    """The keys of a structure beside "kind". One that has none needs only its `type`."""

    type: ClassVar[Callable[..., Structure]]

    def read(self, mdp: MDP, options: Options) -> Structure:
        return self.__class__.type()

    @classmethod
    def of(cls, structure: Any, mdp: MDP) -> Self:
        return cls()


class _Unstructured(_Kind):
    type = Unstructured


class _Concave(_Kind):
    type = Concave


class _Unimodal(_Kind):
    type = Unimodal


class _Lipschitz(_Kind):
    type = Lipschitz
    states: list[Any]
    actions: list[Any]
    L: Fraction
    L_prime: Fraction
    alpha: Fraction | None = None
    alpha_prime: Fraction | None = None

    def read(self, mdp: MDP, options: Options) -> Structure:
        exponents = [ONE if alpha is None else alpha for alpha in (self.alpha, self.alpha_prime)]
        return Lipschitz(self.states, self.actions, self.L, self.L_prime, *exponents)

    @classmethod
    def of(cls, structure: Lipschitz, mdp: MDP) -> Self:
        def positions(space: Embedding) -> list[object]:
            return [point[0] if len(point) == 1 else list(point) for point in space.points]

        constants = structure.L, structure.L_prime, structure.alpha, structure.alpha_prime
        return cls(positions(structure.states), positions(structure.actions), *constants)


class _KnownRewards(_Kind):
    type = KnownRewards
    rewards: list[Any] | None = None

    def read(self, mdp: MDP, options: Options) -> Structure:
        if self.rewards is not None:
            mdp = read_tables(mdp.table(lambda z: {0: 1}), self.rewards, mdp.names, options)
        return KnownRewards.of(mdp)

    @classmethod
    def of(cls, structure: KnownRewards, mdp: MDP) -> Self:
        if structure == KnownRewards.of(mdp):
            return cls()
        return cls([list(map(reward_document, state)) for state in structure.laws])


class _KnownTransitions(_Kind):
    type = KnownTransitions
    transitions: list[Any] | None = None

    def read(self, mdp: MDP, options: Options) -> Structure:
        if self.transitions is not None:
            mdp = read_tables(self.transitions, mdp.table(lambda z: 0), mdp.names, options)
        return KnownTransitions.of(mdp)

    @classmethod
    def of(cls, structure: KnownTransitions, mdp: MDP) -> Self:
        if structure == KnownTransitions.of(mdp):
            return cls()
        return cls([[row_document(p, len(mdp.states)) for p in state] for state in structure.laws])


class _KnownSupport(_Kind):
    type = KnownSupport
    successors: list[Any] | None = None

    def read(self, mdp: MDP, options: Options) -> Structure:
        def states(value: object) -> frozenset[int]:
            return frozenset(index(y, len(mdp.states), "next state") for y in listed(value, "they"))

        if self.successors is None:
            return KnownSupport.of(mdp)
        return KnownSupport(_by_pair(self.successors, mdp, "successors", states))

    @classmethod
    def of(cls, structure: KnownSupport, mdp: MDP) -> Self:
        if structure == KnownSupport.of(mdp):
            return cls()
        return cls([list(map(sorted, state)) for state in structure.successors])


class _Linear(_Kind):
    type = LinearInFeatures
    features: list[Any]
    applies_to: str | None = None

    def read(self, mdp: MDP, options: Options) -> Structure:
        def vector(value: object) -> list[Fraction]:
            return list(map(as_meant, value if isinstance(value, list) else [value]))

        return LinearInFeatures(_by_pair(self.features, mdp, "features", vector), _part(self.applies_to))

    @classmethod
    def of(cls, structure: LinearInFeatures, mdp: MDP) -> Self:
        return cls([list(map(list, state)) for state in structure.features], structure.applies_to)


class _LinearMixture(_Kind):
    type = LinearMixture
    bases: list[Any]

    def read(self, mdp: MDP, options: Options) -> Structure:
        return _fitting(LinearMixture(self.bases), mdp)

    @classmethod
    def of(cls, structure: LinearMixture, mdp: MDP) -> Self:
        def sparse(row: Mapping[int, Fraction]) -> object:
            return {str(y): row[y] for y in sorted(row)}

        return cls([[list(map(sparse, state)) for state in basis] for basis in structure.bases])


class _Member(Form):
    state: Any
    action: Any
    next_states: list[Any] | None = None


class _Tied(_Kind):
    type = Tied
    classes: list[list[Any]]
    applies_to: str | None = None

    def read(self, mdp: MDP, options: Options) -> Structure:
        classes = []
        for number, documents in enumerate(self.classes):
            with inside(f"class {number}"):
                members = [validated(document, _Member) for document in documents]
                classes.append({_pair(each.state, each.action, mdp): each.next_states for each in members})
                if len(classes[-1]) < len(members):
                    raise InputError("a pair is listed twice")
        return _fitting(Tied(classes, _part(self.applies_to)), mdp)

    @classmethod
    def of(cls, structure: Tied, mdp: MDP) -> Self:
        def member(z: Pair, order: Sequence[int] | None) -> _Member:
            return _Member(*z, None if order is None else list(order))

        return cls([list(map(member, tied, tied.values())) for tied in structure.classes], structure.applies_to)


class _Tables(Form):
    transitions: list[Any]
    rewards: list[Any]


class _FiniteSet(_Kind):
    type = FiniteSet
    models: list[Any]

    def read(self, mdp: MDP, options: Options) -> Structure:
        models = []
        for number, document in enumerate(self.models):
            with inside(f"model {number}"):
                tables = validated(document, _Tables)
                models.append(read_tables(tables.transitions, tables.rewards, mdp.names, options))
                require_shape(models[-1].kernels, mdp, "it")
        return FiniteSet(models)

    @classmethod
    def of(cls, structure: FiniteSet, mdp: MDP) -> Self:
        return cls(list(map(tables_document, structure.models)))


class _Term(Form, kw_only=True):
    coefficient: Fraction | None = None
    state: Any
    action: Any
    next_state: Any = None
    reward: Fraction | None = None

    def coordinate(self, mdp: MDP) -> Coordinate:
        z = _pair(self.state, self.action, mdp)
        if self.reward is not None:
            if self.next_state is not None or not 0 <= self.reward <= 1:
                raise InputError("a term may name a next state or a reward in [0, 1], but not both")
            return Reward(z, self.reward)
        if self.next_state is not None:
            return NextState(z, index(self.next_state, len(mdp.states), "next state"))
        return Mean(z)

    @classmethod
    def of(cls, name: Coordinate, coefficient: Fraction) -> Self:
        next_state = name.y if isinstance(name, NextState) else None
        reward = name.value if isinstance(name, Reward) else None
        return cls(coefficient=coefficient, state=name.z[0], action=name.z[1], next_state=next_state, reward=reward)


class _Constraint(Form):
    terms: list[Any]
    relation: str
    bound: Fraction


class _LinearConstraints(_Kind):
    type = LinearConstraints
    constraints: list[Any]

    def read(self, mdp: MDP, options: Options) -> Structure:
        rows = []
        for number, document in enumerate(self.constraints):
            with inside(f"constraint {number}"):
                row = validated(document, _Constraint)
                terms: dict[Coordinate, Fraction] = {}
                for entry in row.terms:
                    term = validated(entry, _Term)
                    name = term.coordinate(mdp)
                    terms[name] = terms.get(name, ZERO) + (ONE if term.coefficient is None else term.coefficient)
                rows.append((terms, cast(Relation, row.relation), row.bound))
        return LinearConstraints(rows)

    @classmethod
    def of(cls, structure: LinearConstraints, mdp: MDP) -> Self:
        constraints = []
        for terms, relation, bound in structure.rows:
            forms = [_Term.of(name, coefficient) for name, coefficient in terms.items()]
            constraints.append(_Constraint(forms, relation, bound))
        return cls(constraints)


class _Intersection(_Kind):
    type = Intersection
    parts: list[Any]

    def read(self, mdp: MDP, options: Options) -> Structure:
        return Intersection([read_structure(part, mdp, options) for part in self.parts])

    @classmethod
    def of(cls, structure: Intersection, mdp: MDP) -> Self:
        return cls([structure_document(part, mdp) for part in structure.parts])


KINDS: Mapping[str, type[_Kind]] = {
    "unstructured": _Unstructured,
    "lipschitz": _Lipschitz,
    "known-rewards": _KnownRewards,
    "known-transitions": _KnownTransitions,
    "known-support": _KnownSupport,
    "linear": _Linear,
    "linear-mixture": _LinearMixture,
    "tied": _Tied,
    "finite-set": _FiniteSet,
    "linear-constraints": _LinearConstraints,
    "concave": _Concave,
    "unimodal": _Unimodal,
    "intersection": _Intersection,
}


def _fitting(structure: Structure, mdp: MDP) -> Structure:
    """A structure that does not fit its model is refused as the file is read."""
    structure.conditions(mdp)
    return structure


def _pair(state: object, action: object, mdp: MDP) -> Pair:
    x = index(state, len(mdp.states), "state")
    return x, index(action, len(mdp.actions(x)), "action")


def _part(written: str | None) -> Part:
    return "both" if written is None else read_part(written)


def _by_pair(value: object, mdp: MDP, what: str, read: Callable[[object], Entry]) -> Table[Entry]:
    rows = nested(value, what)
    require_shape(rows, mdp, f"the {what}")

    def entry(z: Pair) -> Entry:
        with inside(f"the {what} of {mdp.names.pair(z)}"):
            return read(rows[z[0]][z[1]])

    return mdp.table(entry)
