"""What to call states and actions in messages. Names never change an answer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Names:
    """Optional labels: one per state, and one per state and action. Without them, indices are the names."""

    states: tuple[str, ...] | None = None
    actions: tuple[tuple[str, ...], ...] | None = None

    def state(self, x: int) -> str:
        return str(x) if self.states is None else self.states[x]

    def action(self, x: int, a: int) -> str:
        return str(a) if self.actions is None else self.actions[x][a]

    def pair(self, z: tuple[int, int]) -> str:
        return f"(state {self.state(z[0])}, action {self.action(*z)})"
