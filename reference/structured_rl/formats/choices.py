"""What PRISM programs and DRN files share: each state lists choices, and there may be several reward models."""

from collections import Counter
from collections.abc import Sequence

from structured_rl.formats.files import UnreadableFile
from structured_rl.reading.rewards import LAWS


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


def law_of(reward_model: str) -> str:
    """A reward model that is named after a law has that law."""
    return reward_model if reward_model in LAWS else ""


def action_names(actions: Sequence[str]) -> list[str]:
    """Those of one state's choices, which may share an action or have none. Their place then tells them apart."""
    counts = Counter(actions)
    names = []
    for a, action in enumerate(actions):
        if not action:
            names.append(str(a))
        else:
            names.append(action if counts[action] == 1 else f"{action}#{a}")
    return names
