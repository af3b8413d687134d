"""What to call states and actions. Names change no answer, except that a structure may place actions by them."""

import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from structured_rl.errors import InvalidModel

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(init=False, unsafe_hash=True)
class Names:
    """Optional labels: one per state, and one per state and action. Without them, indices are the names."""

    states: tuple[str, ...] | None
    actions: tuple[tuple[str, ...], ...] | None

    def __init__(self, states: Sequence[str] | None = None, actions: Sequence[Sequence[str]] | None = None) -> None:
        self.states = None if states is None else _checked(states, "states")
        self.actions = None if actions is None else tuple(_checked(state, "actions of one state") for state in actions)

    def state(self, x: int) -> str:
        return str(x) if self.states is None else self.states[x]

    def action(self, x: int, a: int) -> str:
        return str(a) if self.actions is None else self.actions[x][a]

    def pair(self, z: tuple[int, int]) -> str:
        return f"(state {self.state(z[0])}, action {self.action(*z)})"


def _checked(labels: Sequence[str], what: str) -> tuple[str, ...]:
    if isinstance(labels, str) or not all(isinstance(label, str) for label in labels):
        raise InvalidModel(f"the names of the {what} must be a list of strings")
    for label, count in Counter(labels).items():
        if not label or _UNPRINTABLE.search(label):
            raise InvalidModel(f"the name {reprlib.repr(label)} is empty or holds a control character")
        if count > 1:
            raise InvalidModel(f"{count} {what} are named {reprlib.repr(label)}")
    return tuple(labels)


def labelled(states: Sequence[str], actions: Sequence[Sequence[str]]) -> Names:
    """Labels that only count from 0 are no names."""

    def counts(labels: Sequence[str]) -> bool:
        return all(label == str(place) for place, label in enumerate(labels))

    return Names(None if counts(states) else states, None if all(map(counts, actions)) else actions)


def tidy(label: str) -> str:
    """Spacing and the encoding of accents do not tell labels apart."""
    return " ".join(unicodedata.normalize("NFC", label).split())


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
