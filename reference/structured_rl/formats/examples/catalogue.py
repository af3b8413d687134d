"""Built-in models by name, with arguments after a colon: `two-cluster:16`, `bandit:1/2,2/5`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from structured_rl.errors import InvalidModel
from structured_rl.exact.rationals import rational
from structured_rl.formats.examples import classic, communicating, seeded, structured
from structured_rl.mdp import MDP
from structured_rl.spec.structure import Structure

Built: TypeAlias = MDP | tuple[MDP, Structure]

MAX_TRANSITIONS = 2_000_000
"""The most that states² · actions may be."""


@dataclass(frozen=True)
class Example:
    build: Callable[..., Built]
    parameters: Sequence[str]
    summary: str

    @property
    def has_size(self) -> bool:
        """Whether the first argument says how large the model is."""
        return bool({"STATES", "ARMS", "SIDE"} & set(self.parameters))


CATALOGUE: Mapping[str, Example] = {
    "two-cluster": Example(classic.two_cluster, ["STATES"], "two Lipschitz clusters of any even size; 4 states"),
    "river-swim": Example(classic.river_swim, ["STATES"], "RiverSwim, communicating but not ergodic; 6 states"),
    "river-swim-ergodic": Example(classic.ergodic_river_swim, ["STATES"], "RiverSwim with a 1% random restart"),
    "garnet": Example(
        communicating.garnet, ["STATES", "ACTIONS", "BRANCHING", "SEED"], "sparse and communicating; 6, 2, 2 and 0"
    ),
    "queue": Example(communicating.queue, ["STATES"], "admission to an M/M/1 queue; 5 states"),
    "gridworld": Example(communicating.gridworld, ["SIDE"], "a slippery square room with one goal; 3 by 3"),
    "bandit": Example(classic.bandit, ["MEAN", "…"], "Bernoulli arms; 1/10, 1/2 and 9/10"),
    "lipschitz-bandit": Example(classic.lipschitz_bandit, ["ARMS"], "arms on a line with L′ = 1/2; 5 arms"),
    "random": Example(seeded.random_ergodic, ["STATES", "ACTIONS", "SEED"], "dense and ergodic; 5, 2 and 0"),
    "random-lipschitz": Example(seeded.random_lipschitz, ["STATES", "ACTIONS", "SEED"], "on a line; 8, 2 and 0"),
    "unstructured": Example(structured.unstructured, [], "two-cluster with the structure of all MDPs"),
    "known-rewards": Example(structured.known_rewards, [], "two-cluster with known reward laws"),
    "known-transitions": Example(structured.known_transitions, [], "two-cluster with known transitions"),
    "known-support": Example(structured.known_support, [], "a ring whose possible next states are known"),
    "linear": Example(structured.linear, [], "a bandit whose means are linear in three features"),
    "linear-mixture": Example(structured.linear_mixture, ["STATES"], "the queue with unknown rates; 5 states"),
    "tied": Example(structured.tied, ["STATES"], "RiverSwim whose inner states share their laws; 6 states"),
    "finite-set": Example(structured.finite_set, [], "a bandit that is one of three"),
    "linear-constraints": Example(structured.linear_constraints, [], "two states under two written constraints"),
    "concave": Example(structured.concave, [], "a bandit with concave means"),
    "unimodal": Example(structured.unimodal, [], "the same bandit, known only to have one peak"),
    "intersection": Example(structured.intersection, [], "two-cluster, Lipschitz and with known rewards"),
}


def is_built_in(name: str) -> bool:
    return name.partition(":")[0] in CATALOGUE


def usage(name: str) -> str:
    parameters = CATALOGUE[name].parameters
    return f"{name}[:{','.join(parameters)}]" if parameters else name


def built_in(name: str) -> tuple[MDP, Structure | None]:
    family, _, written = name.partition(":")
    example = CATALOGUE[family]
    arguments = written.replace(":", ",").split(",") if written else []
    built: Built
    if family == "bandit":
        built = classic.bandit(arguments) if arguments else classic.bandit()
    else:
        built = example.build(*_sizes(family, arguments))
    return (built, None) if isinstance(built, MDP) else built


def _sizes(family: str, arguments: Sequence[str]) -> list[int]:
    parameters = CATALOGUE[family].parameters
    if len(arguments) > len(parameters) or not all(argument.strip().isdecimal() for argument in arguments):
        kind = ", with whole numbers" if parameters else ""
        raise InvalidModel(f"write this model as {usage(family)}{kind}")
    sizes = [int(rational(argument)) for argument in arguments]
    given = dict(zip(parameters, sizes))
    states, actions = given.get("STATES", given.get("ARMS", 1)), given.get("ACTIONS", 2)
    if "SIDE" in given:
        states, actions = given["SIDE"] ** 2, 4
    if states**2 * actions > MAX_TRANSITIONS:
        raise InvalidModel(f"a built-in model is limited to states² · actions ≤ {MAX_TRANSITIONS:,}")
    return sizes
