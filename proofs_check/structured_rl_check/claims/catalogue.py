"""Every claim, in the order of the paper's sections."""

from collections.abc import Sequence
from difflib import get_close_matches

from structured_rl.errors import InputError
from structured_rl_check.claims.claim import ERRATA, VERDICTS, Claim
from structured_rl_check.claims.statements import (
    algebra,
    communicating,
    confusion,
    constants,
    errata,
    gains,
    grids,
    histories,
    inclusions,
    learning,
    theorem_4,
)

_TOPICS = gains, histories, confusion, algebra, inclusions, constants, learning, grids, errata, theorem_4, communicating
_FOUND = [value for topic in _TOPICS for value in vars(topic).values() if isinstance(value, Claim)]
CLAIMS: dict[str, Claim] = {claim.id: claim for claim in sorted(_FOUND, key=lambda claim: claim.section)}


class UnknownClaim(InputError):
    """A name selects no claim."""


def select(names: Sequence[str] = ()) -> list[Claim]:
    """The claims with any of these ids, sections, verdicts or kinds of erratum, or all of them. 4 includes 4.1."""
    for name in names:
        if not any(_matches(claim, name) for claim in CLAIMS.values()):
            close = get_close_matches(name, [*CLAIMS, *VERDICTS, *ERRATA], 1)
            hint = f"did you mean {close[0]}?" if close else "--list shows them all"
            raise UnknownClaim(f"no claim has the id, section or verdict {name!r}; {hint}")
    return [claim for claim in CLAIMS.values() if not names or any(_matches(claim, name) for name in names)]


def _matches(claim: Claim, name: str) -> bool:
    chapter, _, _ = claim.section.partition(".")
    return name in (claim.id, claim.section, chapter, claim.verdict, claim.label)
