"""Which rewards of a source to use and with which law, as the user says, and the word for a law in a file."""

import warnings
from collections.abc import Sequence
from fractions import Fraction

from structured_rl.display.numbers import counted
from structured_rl.errors import InvalidModel
from structured_rl.exact.distributions import Distribution
from structured_rl.formats.files import UnreadableFile
from structured_rl.formats.options import ReadingNote
from structured_rl.mdp import MDP
from structured_rl.reading.rewards import LAWS, OUTSIDE, ByNextState, MeanOnly, awaits_law
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import Pair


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


def means_by_next_state(kernel: Kernel) -> dict[int, Fraction]:
    if isinstance(kernel.reward, ByNextState):
        return {y: law.mean() for y, law in kernel.reward.laws}
    return dict.fromkeys(sorted(kernel.p), kernel.r)


def law_name(kernel: Kernel) -> str:
    if isinstance(kernel.reward, MeanOnly):
        return ""
    return next((name for name, law in LAWS.items() if law(kernel.r) == kernel.reward), "")


def with_law(mdp: MDP, law: str | None) -> MDP:
    """Give the law that the user named to the rewards that it is for, each with the same mean."""
    if law is None:
        waiting = [z for z in mdp.pairs if awaits_law(mdp[z].reward)]
        if all(0 <= mdp[z].r <= 1 for z in waiting):
            return mdp
        # Naming a law would not bring K, so do not ask for one.
        return mdp.changed({z: Kernel(mdp[z].p, MeanOnly(mdp[z].r, OUTSIDE)) for z in waiting})
    rewards = {z: LAWS[law](mdp[z].r) for z in _pairs_open_to(law, mdp)}
    rewards = {z: new for z, new in rewards.items() if isinstance(new, Distribution) and new != mdp[z].reward}
    if replaced := [z for z in rewards if not awaits_law(mdp[z].reward)]:
        pairs = counted(len(replaced), "pair")
        note = (
            f"the reward law of {pairs}, such as {mdp.names.pair(replaced[0])}, became {law} with the same mean, "
            "as asked. Gains and gaps are those of the source; K and simulations are those of the new law"
        )
        warnings.warn(note, ReadingNote, stacklevel=4)
    return mdp.changed({z: Kernel(mdp[z].p, reward) for z, reward in rewards.items()})


def _pairs_open_to(law: str, mdp: MDP) -> Sequence[Pair]:
    """All pairs, if one has a law that the paper cannot use or none is random. Otherwise those with no law."""
    rewards = [mdp[z].reward for z in mdp.pairs]
    if any(isinstance(reward, MeanOnly) and not awaits_law(reward) for reward in rewards):
        return mdp.pairs
    if all(isinstance(reward, Distribution) and len(reward) == 1 for reward in rewards):
        return mdp.pairs
    waiting = [z for z in mdp.pairs if awaits_law(mdp[z].reward)]
    if not waiting and (others := [z for z in mdp.pairs if mdp[z].reward != LAWS[law](mdp[z].r)]):
        raise InvalidModel(
            f"the source states its own reward law, which is not {law} at {mdp.names.pair(others[0])}; "
            "leave out --rewards (rewards=… when loading)"
        )
    return waiting
