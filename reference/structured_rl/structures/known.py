"""Structures in which part of the model, or a list of candidates for it, is known."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from structured_rl.display.numbers import brief_call
from structured_rl.errors import InvalidStructure, NotApplicable
from structured_rl.exact.distributions import Distribution
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import MeanOnly, certain
from structured_rl.reading.tables import Rewards, Transitions, nested, read_laws
from structured_rl.spec.connectivity import closed_classes
from structured_rl.spec.model import MDP, Pair, Table
from structured_rl.spec.setting import require_reward_laws
from structured_rl.spec.structure import AnyOf, Linear, NextState, Reward


@dataclass(init=False, unsafe_hash=True)
class KnownRewards:
    """Every reward law is known (Burnetas and Katehakis, 1997)."""

    laws: Table[Distribution[Fraction]]

    def __init__(self, rewards: Rewards) -> None:
        """Laid out as the rewards of an MDP."""
        anywhere = [[{0: 1}] * len(state) for state in nested(rewards, "known rewards")]
        laws, _ = read_laws(anywhere, rewards, Names(), False)
        self.laws = tuple(tuple(as_law(reward) for _, reward in state) for state in laws)

    @classmethod
    def of(cls, mdp: MDP) -> "KnownRewards":
        return cls(mdp.table(lambda z: mdp[z].reward))

    @property
    def rewards(self) -> Table[Distribution[Fraction]]:
        return self.laws

    def __repr__(self) -> str:
        return brief_call(self, rewards=self.laws)

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        require_shape(self.laws, mdp, "the known rewards")
        return [
            Linear({Reward((x, a), value): ONE}, chance, f"{mdp.names.pair((x, a))} has its known reward law", True)
            for x, a in mdp.pairs
            for value, chance in sorted(self.laws[x][a].items())
        ]


@dataclass(init=False, unsafe_hash=True)
class KnownTransitions:
    """Every next-state law is known."""

    laws: Table[Distribution[int]]

    def __init__(self, transitions: Transitions) -> None:
        """Laid out as the transitions of an MDP."""
        unpaid = [[0] * len(state) for state in nested(transitions, "known transitions")]
        laws, _ = read_laws(transitions, unpaid, Names(), False)
        self.laws = tuple(tuple(p for p, _ in state) for state in laws)

    @classmethod
    def of(cls, mdp: MDP) -> "KnownTransitions":
        return cls(mdp.table(lambda z: mdp[z].p))

    @property
    def transitions(self) -> Table[Distribution[int]]:
        return self.laws

    def __repr__(self) -> str:
        return brief_call(self, transitions=self.laws)

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        require_shape(self.laws, mdp, "the known transitions")
        return [
            Linear({NextState((x, a), y): ONE}, chance, f"{mdp.names.pair((x, a))} has its known transitions", True)
            for x, a in mdp.pairs
            for y, chance in sorted(self.laws[x][a].items())
        ]


@dataclass(frozen=True)
class KnownSupport:
    """Each pair can lead only to the given next states."""

    successors: Table[frozenset[int]]

    @classmethod
    def of(cls, mdp: MDP) -> "KnownSupport":
        return cls(mdp.table(lambda z: frozenset(mdp[z].p)))

    def __repr__(self) -> str:
        return brief_call(self, successors=self.successors)

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        require_shape(self.successors, mdp, "the known support")
        return [leads_only_to(self.successors[x][a], (x, a), mdp) for x, a in mdp.pairs]


@dataclass(init=False, unsafe_hash=True)
class FiniteSet:
    """The model is one of these."""

    models: tuple[MDP, ...]

    def __init__(self, models: Iterable[MDP]) -> None:
        self.models = tuple(models)

    def __repr__(self) -> str:
        return f"<FiniteSet of {len(self.models):,} models>"

    def conditions(self, mdp: MDP) -> Sequence[AnyOf]:
        return [AnyOf([list(_pin(model, mdp)) for model in self.models], "the model is one of the listed models")]


def _pin(model: MDP, mdp: MDP) -> Iterator[Linear]:
    require_shape(model.kernels, mdp, "a listed model")
    # If the model is confusing, the class that the constants are about is one of its closed classes.
    closed = set().union(*closed_classes(model))
    try:
        require_reward_laws(model, [z for z in model.pairs if z[0] in closed])
    except NotApplicable as cause:
        raise NotApplicable(f"in a listed model, {cause}") from None
    yield from KnownTransitions.of(model).conditions(mdp)
    yield from KnownRewards.of(model).conditions(mdp)


def as_law(reward: Distribution[Fraction] | MeanOnly) -> Distribution[Fraction]:
    """A reward without a law counts as paying its mean. The constants allow one only in a state that is left out."""
    return certain(reward.value) if isinstance(reward, MeanOnly) else reward


def leads_only_to(successors: Collection[int], z: Pair, mdp: MDP, which: str = "its known next states") -> Linear:
    others = sorted(set(mdp.states).difference(successors))
    meaning = f"{mdp.names.pair(z)} leads only to {which}"
    return Linear({NextState(z, y): ONE for y in others}, ZERO, meaning, True)


def require_shape(table: Sequence[Sequence[object]], mdp: MDP, what: str) -> None:
    if tuple(map(len, table)) != mdp.shape:
        raise InvalidStructure(f"{what} must have one entry for each state and action of the model")
