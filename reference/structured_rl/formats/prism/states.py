"""The model of a program: the states that it can reach, and what each may do.

Stored certificates rely on the order of the states and of their choices.
"""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Generic, NamedTuple, TypeVar

from structured_rl.errors import InputError, PastLimit
from structured_rl.exact.distributions import Distribution, mixture, over_common_denominator
from structured_rl.exact.rationals import ONE, plain_text
from structured_rl.formats.files import UnreadableFile
from structured_rl.formats.options import Options, ReadingNote
from structured_rl.formats.prism.expressions import Expression, State
from structured_rl.formats.prism.program import Command, Program, RewardItem, read_program
from structured_rl.formats.reward_laws import law_of
from structured_rl.mdp import MDP
from structured_rl.reading.laws import check_size
from structured_rl.reading.names import action_names, labelled
from structured_rl.reading.rewards import LAWS
from structured_rl.reading.rows import Repairs
from structured_rl.spec.kernel import Kernel

MAX_VALUATIONS = 2_000_000
"""Those tried in the search for the states that satisfy init … endinit."""

Guarded = TypeVar("Guarded", Command, RewardItem)


class _Choice(NamedTuple):
    action: str
    p: Distribution[int]
    reward: Fraction | int


def from_prism(text: str, options: Options) -> MDP:
    repairs = Repairs(options.normalize)
    try:
        mdp, deadlocks = _Exploration(read_program(text, options, repairs), repairs).run()
    except RecursionError:
        raise PastLimit("its expressions nest too deep") from None
    repairs.report()
    if deadlocks:
        example = mdp.names.state(deadlocks[0])
        note = f"states with no enabled command got a self-loop, as in PRISM: {len(deadlocks):,}, such as {example}"
        warnings.warn(note, ReadingNote, stacklevel=5)
    return mdp


class _Guards(Generic[Guarded]):
    """Commands or rewards, filed by the value that their guard requires of a variable, so that few are tested."""

    def __init__(self, items: Sequence[Guarded]) -> None:
        self.items: Sequence[Guarded] = items
        self.requiring: dict[tuple[int, object] | None, list[int]] = defaultdict(list)
        for place, item in enumerate(items):
            self.requiring[item.guard.requires].append(place)

    def enabled(self, state: State) -> list[Guarded]:
        """In the order of the program."""
        requirements_met = [None, *enumerate(state)]
        places = sorted(place for met in requirements_met for place in self.requiring.get(met, ()))
        return [self.items[place] for place in places if self.items[place].guard.at(state)]


class _Exploration:
    """A breadth-first search, which numbers each state when it first meets it."""

    def __init__(self, program: Program, repairs: Repairs) -> None:
        self.program = program
        self.repairs = repairs
        self.states = _initial_states(program)
        self.numbers = {state: x for x, state in enumerate(self.states)}
        self.deadlocks: list[int] = []
        self.transitions = 0
        self.weights: dict[tuple[str, ...], list[int]] = {}
        self.commands = _Guards(program.commands)
        self.rewards = {
            action: _Guards([item for item in program.rewards if item.action == action])
            for action in {item.action for item in program.rewards}
        }
        self.modules_with: dict[str, set[str]] = defaultdict(set)
        """The modules that take part in each action."""
        for command in program.commands:
            self.modules_with[command.action].add(command.module)
        self.shared = [action for action, modules in self.modules_with.items() if action and len(modules) > 1]
        self.by_name = sorted((variable.name, index) for index, variable in enumerate(program.variables))

    def run(self) -> tuple[MDP, list[int]]:
        """The model, and its deadlocks."""
        table, pairs = [], 0
        for state in self.states:
            try:
                table.append(self._choices(state))
            except UnreadableFile as cause:
                raise UnreadableFile(f"{cause}, in state {self._name(state)}") from None
            pairs += len(table[-1])
            check_size(len(self.states), pairs)
        names = list(map(self._name, self.states)) if self.program.variables else []
        actions = [action_names([choice.action for choice in choices]) for choices in table]
        law = cache(lambda mean: LAWS[law_of(self.program.reward_model)](Fraction(mean)))
        kernels = [[Kernel(choice.p, law(choice.reward)) for choice in choices] for choices in table]
        return MDP.of(kernels, labelled(names, actions)), self.deadlocks

    def _name(self, state: State) -> str:
        return ",".join([f"{name}={str(state[index]).lower()}" for name, index in self.by_name])

    def _choices(self, state: State) -> list[_Choice]:
        """A deadlock keeps its state reward. A DTMC takes each of its choices with the same probability."""
        earned = self._reward(state, None)
        choices = []
        for commands in self._moves(state):
            action = commands[0].action
            choices.append(_Choice(action, self._next_states(state, commands), earned + self._reward(state, action)))
        if not choices:
            self.deadlocks.append(self.numbers[state])
            return [_Choice("", Distribution({self.numbers[state]: 1}), earned)]
        if self.program.is_chain and len(choices) > 1:
            action = "+".join(sorted({choice.action for choice in choices} - {""}))
            p = mixture((ONE, choice.p) for choice in choices)
            reward = Fraction(sum(choice.reward for choice in choices), len(choices))
            return [_Choice(action, _in_order(p.weights), reward)]
        return list(dict.fromkeys(choices))  # As in PRISM, an MDP's choices with one action and distribution merge.

    def _reward(self, state: State, action: str | None) -> Fraction | int:
        items = self.rewards[action].enabled(state) if action in self.rewards else []
        return sum(item.value.at(state) for item in items)

    def _moves(self, state: State) -> Iterator[Sequence[Command]]:
        """A command moves alone, or with one command of each other module that has its action."""
        offers: dict[str, dict[str, list[Command]]] = {}  # By action and module.
        for command in self.commands.enabled(state):
            if command.action and len(self.modules_with[command.action]) > 1:
                offers.setdefault(command.action, {}).setdefault(command.module, []).append(command)
            else:
                yield [command]
        for action in sorted(offers, key=self.shared.index):
            if len(offers[action]) == len(self.modules_with[action]):
                yield from product(*offers[action].values())

    def _next_states(self, state: State, commands: Sequence[Command]) -> Distribution[int]:
        """The commands draw their updates independently."""
        draws = [self._updates(state, command) for command in commands]
        self.transitions += math.prod(map(len, draws))
        check_size(transitions=self.transitions)
        row: dict[int, int] = {}
        for outcome in product(*draws):
            following = list(state)
            chance = 1
            updated: set[int] = set()
            for command, (weight, update) in zip(commands, outcome):
                if not updated.isdisjoint(update):
                    raise UnreadableFile(f"line {command.line}: two modules update a global variable at once")
                updated.update(update)
                chance *= weight
                for index, value in update.items():
                    following[index] = value
            y = self._number(tuple(following))
            row[y] = row.get(y, 0) + chance
        return _in_order(row)

    def _number(self, state: State) -> int:
        if state not in self.numbers:
            self.numbers[state] = len(self.states)
            self.states.append(state)
        return self.numbers[state]

    def _updates(self, state: State, command: Command) -> list[tuple[int, dict[int, int]]]:
        """The new values under each branch that can occur, with a weight in proportion to its probability."""
        updates = []
        for weight, assignments in zip(self._weights(state, command), command.updates):
            if weight:
                update = {index: expression.at(state) for index, expression in assignments.items()}
                for index, value in update.items():
                    if value not in (variable := self.program.variables[index]).values:
                        raise UnreadableFile(f"line {command.line}: an update takes {variable.name} out of its range")
                updates.append((weight, update))
        return updates

    def _weights(self, state: State, command: Command) -> list[int]:
        """Probabilities that were written as plain numbers, or that miss 1, fall under the rule for rows."""
        written = command.probabilities
        if isinstance(written, list):
            probabilities = [expression.at(state) for expression in written]
            weights, total = over_common_denominator(probabilities)
            if sum(weights) == total and min(weights) >= 0:
                return weights
            written = tuple(map(plain_text, probabilities))
        if written not in self.weights:
            try:
                self.weights[written] = self.repairs.weights(written, f"line {command.line}")
            except InputError as cause:
                raise UnreadableFile(f"line {command.line}: {cause}") from None
        return self.weights[written]


def _in_order(weights: dict[int, int]) -> Distribution[int]:
    return Distribution(dict(sorted(weights.items())))


def _initial_states(program: Program) -> list[State]:
    """Variables get their values one by one, and a partial state is dropped as soon as a condition fails."""
    variables = program.variables
    if program.initial is None:
        return [tuple(variable.initial for variable in variables)]
    required = dict(condition.requires for condition in program.initial if condition.requires)
    states: list[State] = [()]
    tried = 0
    for index, variable in enumerate(variables):
        values = variable.values[: MAX_VALUATIONS + 1]
        if isinstance(value := required.get(index), int) and value in variable.values:
            values = [value]
        tried += len(states) * len(values)
        if tried > MAX_VALUATIONS:
            raise PastLimit(f"init … endinit needs more than {MAX_VALUATIONS:,} trials; give each variable an init")
        conditions = [each for each in program.initial if index in each.variables or not each.variables]
        longer = ((*state, value) for state in states for value in values)
        states = [state for state in longer if all(_may_hold(condition, state) for condition in conditions)]
    if not states:
        raise UnreadableFile("no state satisfies init … endinit")
    # The first integer variable changes fastest, and the last Boolean one slowest.
    order = sorted(range(len(variables)), key=lambda index: isinstance(variables[index].initial, bool))
    return sorted(states, key=lambda state: [state[index] for index in reversed(order)])


def _may_hold(condition: Expression, partial_state: State) -> bool:
    try:
        return bool(condition.at(partial_state))
    except IndexError:  # It needs a variable that has no value yet.
        return True
