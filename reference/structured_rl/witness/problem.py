"""A solved model with its structure, and which constants apply to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias, get_args

from structured_rl.display.sentences import why_not_ergodic
from structured_rl.errors import InvalidStructure, NotApplicable
from structured_rl.spec import relaxations
from structured_rl.spec.beyond.communicating import CommunicatingClass
from structured_rl.spec.connectivity import closed_classes
from structured_rl.spec.covering import Covering
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import MDP
from structured_rl.spec.optimality import Solution
from structured_rl.spec.setting import Setting, require_reward_laws, setting_of
from structured_rl.spec.structure import Condition, Structure
from structured_rl.structures.fit import why_outside
from structured_rl.structures.intersection import DistantRewards, lipschitz_part, parts_of, placed_on
from structured_rl.structures.known import KnownTransitions
from structured_rl.witness.pinning import pins_transitions

Constant: TypeAlias = Literal["K_un", "K_lip", "K_unstructured", "K_structured", "K_sharp", "K_kl"]
CONSTANTS: tuple[Constant, ...] = get_args(Constant)
MAIN_CONSTANTS = CONSTANTS[:4]
LOWER_BOUNDS: tuple[Constant, ...] = ("K_unstructured", "K_structured")
"""These are K_Φ. The others bound one of them from above."""
WITHOUT_STRUCTURE: tuple[Constant, ...] = ("K_un", "K_unstructured")

MAX_STATES = 200
MAX_PAIRS = 1000
"""Past these, the constants of a model that is not ergodic wait until they are asked for."""
TOO_LARGE = (
    f"the model is not ergodic and has more than {MAX_STATES} states or {MAX_PAIRS:,} pairs, so this may take long; "
    "--any-size (any_size=True) computes it"
)
NEEDS_CONNECTED = "it is defined where the optimal pairs connect every state, and here they do not; use K_Φ itself"


@dataclass(frozen=True)
class Problem:
    """A solved model and the structure that is claimed for it."""

    mdp: MDP
    claimed: Structure | None
    solution: Solution

    def __post_init__(self) -> None:
        if isinstance(self.claimed, type):
            raise InvalidStructure(f"give a structure and not its class, as in {self.claimed.__name__}(…)")
        if self.structure is not None and not isinstance(self.structure, Structure):
            raise InvalidStructure("the constants need a structure that is given by constraints, such as Lipschitz")

    @cached_property
    def structure(self) -> Structure | None:
        return placed_on(self.mdp, self.claimed)

    @cached_property
    def not_ergodic(self) -> str | None:
        return why_not_ergodic(self.mdp)

    @cached_property
    def closed_classes(self) -> list[frozenset[int]]:
        return closed_classes(self.mdp) if self.not_ergodic else [frozenset(self.mdp.states)]

    @property
    def is_communicating(self) -> bool:
        return len(self.closed_classes[0]) == len(self.mdp.states)

    @cached_property
    def communicating(self) -> CommunicatingClass:
        """The states that the constants are about."""
        first, *others = self.closed_classes
        if others:
            one, another = self.mdp.names.state(min(first)), self.mdp.names.state(min(others[0]))
            raise NotApplicable(
                f"the model has {len(others) + 1:,} closed classes: states {one} and {another} never reach each other; "
                "let its final states lead back to the start (--termination restart), or keep one class"
            )
        return CommunicatingClass(self.mdp, first, self.solution)

    @cached_property
    def needs_flow(self) -> bool:
        """Whether a learner must pay to reach some state. If not, Section 4 applies as it stands."""
        return self.not_ergodic is not None and len(self.communicating.places) > 1

    @property
    def is_large(self) -> bool:
        states = self.closed_classes[0]
        pairs = sum(len(self.mdp.actions(x)) for x in states)
        return self.not_ergodic is not None and (len(states) > MAX_STATES or pairs > MAX_PAIRS)

    @cached_property
    def setting(self) -> Setting:
        """(φ, g*, h*, O, δ*). Beyond the paper, O holds only the pairs that an optimal policy keeps playing."""
        if not self.not_ergodic:
            return setting_of(self.mdp, self.solution)
        require_reward_laws(self.mdp, self.communicating.pairs)
        return self.communicating.setting(self.communicating.bias)

    @cached_property
    def conditions(self) -> Sequence[Condition]:
        """Those of the structure, then those that the left-out states add."""
        own = self.structure.conditions(self.mdp) if self.structure else ()
        if len(self.closed_classes) > 1:
            return own
        distant = DistantRewards(self.structure, self.communicating.left_out).conditions(self.mdp)
        return (*own, *self.communicating.stays_closed, *distant)

    @cached_property
    def outside_structure(self) -> str | None:
        """Why φ ∉ Φ, if it is not."""
        return why_outside(self.mdp, self.structure, self.conditions)

    @cached_property
    def has_known_transitions(self) -> bool:
        """Whether every confusing model has φ's transitions, because Φ says so or the optimal pairs reveal them."""
        declared = any(isinstance(part, KnownTransitions) for part in parts_of(self.structure))
        return declared or pins_transitions(self.setting, self.conditions)

    def why_not(self, constant: Constant) -> str | None:
        """Why the constant does not apply, if it does not."""
        if self._why_no_constant:
            return self._why_no_constant
        if constant == "K_structured" and self.structure is None:
            return "the model has no structure, so its K_Φ is K_unstructured"
        if constant == "K_lip" and lipschitz_part(self.structure) is None:
            return "the model has no Lipschitz structure"
        if constant not in LOWER_BOUNDS and self.needs_flow:
            return NEEDS_CONNECTED
        return None if constant in WITHOUT_STRUCTURE else self.outside_structure

    def why_absent(self, constant: Constant) -> str:
        """The reason to give for a constant that has no value."""
        return self.why_not(constant) or (TOO_LARGE if self.is_large else "the certificate holds no proof of it")

    def geometry(self, constant: Constant) -> Lipschitz | None:
        """The distances that the constant's covering set uses."""
        return None if constant in WITHOUT_STRUCTURE else lipschitz_part(self.structure)

    def explicit_set(self, constant: Constant) -> Covering | None:
        """The constant's set F, if its weights are formulas. Those of K_unstructured and K_kl are Kinf."""
        lipschitz = self.geometry(constant)
        if constant == "K_un":
            return relaxations.F_un(self.setting)
        if constant == "K_lip" and lipschitz:
            return relaxations.F_lip(self.setting, lipschitz)
        if constant == "K_sharp":
            return relaxations.covering_set(self.setting, relaxations.sharp_weight, lipschitz)
        return None

    @cached_property
    def _why_no_constant(self) -> str | None:
        try:
            require_reward_laws(self.mdp, self.communicating.pairs)
        except NotApplicable as reason:
            return str(reason)
        return None
