"""What to call states and actions in messages. Names never change an answer."""

import re
import reprlib
from collections import Counter
from dataclasses import dataclass

from structured_rl.spec.errors import InvalidModel

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Names:
    """Optional labels: one per state, and one per state and action. Without them, indices are the names."""

    states: tuple[str, ...] | None = None
    actions: tuple[tuple[str, ...], ...] | None = None

    def __post_init__(self) -> None:
        _check(self.states or (), "states")
        for labels in dict.fromkeys(map(tuple, self.actions or ())):
            _check(labels, "actions of one state")

    def state(self, x: int) -> str:
        return str(x) if self.states is None else self.states[x]

    def action(self, x: int, a: int) -> str:
        return str(a) if self.actions is None else self.actions[x][a]

    def pair(self, z: tuple[int, int]) -> str:
        return f"(state {self.state(z[0])}, action {self.action(*z)})"


def _check(labels: tuple[str, ...], what: str) -> None:
    for label, count in Counter(labels).items():
        if not label or _UNPRINTABLE.search(label):
            raise InvalidModel(f"the name {reprlib.repr(label)} is empty or holds a control character")
        if count > 1:
            raise InvalidModel(f"{count} {what} are named {reprlib.repr(label)}")
