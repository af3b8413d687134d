"""What a source leaves open, and the user says."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, get_args

from structured_rl.errors import InputError
from structured_rl.exact.rationals import Number

Law = Literal["bernoulli", "deterministic"]
Layout = Literal["SAS", "ASS", "SSA"]
RewardLayout = Literal["SA", "AS"]
Termination = Literal["restart", "sink"]


@dataclass(frozen=True)
class Options:
    """`load` describes each."""

    rewards: Law | None = None
    layout: Layout | None = None
    normalize: bool = False
    termination: Termination | None = None
    start: int | Collection[Number] | None = None
    reward_model: str | None = None
    constants: str | None = None
    reward_layout: RewardLayout | None = None

    def __post_init__(self) -> None:
        kinds = {"rewards": Law, "layout": Layout, "reward_layout": RewardLayout, "termination": Termination}
        for name, kind in kinds.items():
            value = getattr(self, name)
            if value not in (None, *get_args(kind)):
                raise InputError(f"{name} is {' or '.join(get_args(kind))}, not {value!r}")
        if not isinstance(self.constants, str | None):
            raise InputError('constants is one string, such as "N=3,p=1/3"')


DEFAULTS = Options()


class ReadingNote(UserWarning):
    """Something that the user should know about how a source was read."""
