"""What PRISM programs and DRN files share: each state lists choices, and there may be several reward models."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from structured_rl.exact.distributions import Distribution
from structured_rl.formats.assembly import labelled
from structured_rl.formats.files import UnreadableFile
from structured_rl.formats.rewards import LAWS
from structured_rl.mdp import MDP
from structured_rl.spec.kernel import Kernel


class Choice(NamedTuple):
    action: str
    """Empty if it has no name."""
    p: Distribution[int]
    reward: Fraction | int


def chosen_reward_model(names: Sequence[str], asked: str | None) -> int:
    """Its index. It is asked for by name, or by its number from 1, as in PRISM's R{2}."""
    if not names:
        raise UnreadableFile("it has no rewards")
    if asked is None and len(names) == 1:
        return 0
    if asked is not None and names.count(asked) == 1:
        return names.index(asked)
    numbers = [str(number) for number in range(1, len(names) + 1)]
    if str(asked) in numbers:
        return numbers.index(str(asked))
    listed = ", ".join(f"{number} ({name or 'unnamed'})" for number, name in zip(numbers, names))
    cause = "it has several reward models" if asked is None else f"it has no single reward model {asked!r}"
    raise UnreadableFile(f"{cause}: say --reward-model (reward_model=… when loading) with a name or number of {listed}")


def model_of(table: Sequence[Sequence[Choice]], states: Sequence[str], reward_model: str) -> MDP:
    """A reward model that is named after a law has that law."""
    law = cache(lambda mean: LAWS[reward_model if reward_model in LAWS else ""](Fraction(mean)))
    kernels = [[Kernel(_sorted(choice.p), law(choice.reward)) for choice in choices] for choices in table]
    return MDP.of(kernels, labelled(states, [_action_names(choices) for choices in table]))


def _sorted(p: Distribution[int]) -> Distribution[int]:
    return p if len(p) == 1 else Distribution(dict(sorted(p.weights.items())))


def _action_names(choices: Sequence[Choice]) -> list[str]:
    """Choices may share an action or have none. Their place then tells them apart."""
    actions = [choice.action for choice in choices]
    counts = Counter(actions)
    names = []
    for a, action in enumerate(actions):
        if not action:
            names.append(str(a))
        else:
            names.append(action if counts[action] == 1 else f"{action}#{a}")
    return names
