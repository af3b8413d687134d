"""From the labels that a source gives to states and actions to their names."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from structured_rl.reading.names import Names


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
