"""Models as CSV or TSV, one transition a row."""

import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from structured_rl.errors import InputError
from structured_rl.exact.rationals import rational
from structured_rl.formats.fields import inside
from structured_rl.formats.options import DEFAULTS, Options
from structured_rl.formats.reward_laws import law_name, means_by_next_state
from structured_rl.formats.sheets import LIKE_THOUSANDS, Cell, Headings, Sheet, parse_sheet, sheet_text
from structured_rl.mdp import MDP
from structured_rl.reading.laws import Row, check_size, marks_unavailable
from structured_rl.reading.names import Names, labelled
from structured_rl.reading.rows import Repairs
from structured_rl.spec import model

COLUMNS: Headings = {
    "state": ["idstatefrom", "state_from", "from_state", "from", "source", "current_state", "s", "x"],
    "action": ["idaction", "a"],
    "next_state": ["idstateto", "state_to", "to_state", "to", "target", "next", "s'", "s_next", "next_s", "sp", "y"],
    "probability": ["prob", "p", "transition_probability"],
    "reward": ["r", "mean_reward", "expected_reward"],
}
OPTIONAL_COLUMNS: Headings = {"reward_law": [], "idoutcome": [], "terminated": ["done"]}
CRAAM_HEADER = ["idstatefrom", "idaction", "idstateto", "probability", "reward"]

_INTEGER = re.compile(r"-?[0-9]{1,18}")
_FLOAT = re.compile(r"-?[0-9]{1,18}[.,][0-9]{0,20}([eE][-+]?[0-9]{1,2})?")
_NOTHING = re.compile(r"|-|na|n/a|nan|false|f|no|n|-?[0.,]+(e[-+]?[0-9]+)?", re.IGNORECASE)


def from_csv(text: str, source: str, options: Options = DEFAULTS) -> MDP:
    sheet = parse_sheet(text, source, COLUMNS, OPTIONAL_COLUMNS)
    origins, targets = _whole(sheet.labels("state"), sheet.labels("next_state"))
    (actions,) = _whole(sheet.labels("action"))
    chances = sheet.numerals("probability")
    rewards = sheet.numerals("reward", also=marks_unavailable)
    with inside(source):
        check_size(len(set(origins)), len(set(zip(origins, actions))))
    states = {label: x for x, label in enumerate(_ordered(origins))}
    by_action: list[dict[str, list[int]]] = [{} for _ in states]
    for i, (origin, action, target) in enumerate(zip(origins, actions, targets)):
        if target not in states:
            cause = f"state {reprlib.repr(target)} has no action; if it is final, add a row from it to itself"
            raise sheet.error(i, cause)
        by_action[states[origin]].setdefault(action, []).append(i)
    _refuse_episodes(sheet, origins, targets, rewards)
    labels = [_ordered(state) for state in by_action]
    with inside(source):
        names = labelled(list(states), labels)

    def row(places: Sequence[int]) -> Row:
        """That of the pair which has these rows of the sheet."""
        successors = [states[targets[i]] for i in places]
        _one_per_pair(sheet, places, "idoutcome")
        law = _one_per_pair(sheet, places, "reward_law")
        place = f"{source}, line {sheet.lines[places[0]]}: "
        found = Row(successors, [chances[i] for i in places], [rewards[i] for i in places], law, place)
        _refuse_duplicates(sheet, places, found)
        return found

    rows = [[row(state[action]) for action in ordered] for state, ordered in zip(by_action, labels)]
    return MDP.from_rows(rows, names, Repairs(options.normalize))


def to_csv(mdp: model.MDP, suffix: str) -> str:
    """CRAAM's header if there are no names. It ignores the column that keeps the reward law."""
    laws = {z: law_name(mdp[z]) for z in mdp.pairs}
    header = list(CRAAM_HEADER if mdp.names == Names() else COLUMNS)
    if any(laws.values()):
        header.append("reward_law")

    def rows() -> Iterator[Sequence[Cell]]:
        for x, a in mdp.pairs:
            state, action, p = mdp.names.state(x), mdp.names.action(x, a), mdp[x, a].p
            for y, mean in means_by_next_state(mdp[x, a]).items():
                yield (state, action, mdp.names.state(y), p[y], mean, laws[x, a])[: len(header)]

    return sheet_text(header, rows(), suffix)


def _refuse_episodes(sheet: Sheet, origins: Sequence[str], targets: Sequence[str], rewards: Sequence[str]) -> None:
    """A table of Gymnasium's may end an episode in a state whose own rows go on."""
    if "terminated" not in sheet.columns:
        return
    going_on = {x for x, y, reward in zip(origins, targets, rewards) if x != y or not _NOTHING.fullmatch(reward)}
    for i, ends in enumerate(sheet.columns["terminated"]):
        if not _NOTHING.fullmatch(ends) and targets[i] in going_on:
            cause = (
                f"this row ends an episode, but state {reprlib.repr(targets[i])} is not final; lead such rows to "
                "the state that follows, such as the start, and remove the column that marks them"
            )
            raise sheet.error(i, cause)


def _one_per_pair(sheet: Sheet, places: Sequence[int], column: str) -> str:
    """The one word that a pair's rows have in an optional column, or empty."""
    word = ""
    for i in places if column in sheet.columns else ():
        cell = sheet.columns[column][i].lower()
        if word and cell not in ("", word):
            cause = f"the column {column} gives this pair several values, but an MDP has one law for each pair"
            raise sheet.error(i, f"{cause}; keep the rows of one")
        word = word or cell
    return word


def _refuse_duplicates(sheet: Sheet, places: Sequence[int], row: Row) -> None:
    """A transition may be listed again, such as with another reward, only if the pair's rows then sum to 1."""
    if len(set(row.successors)) == len(row.successors):
        return
    try:
        Repairs().weights(row.chances, "")
    except InputError:
        first: dict[int, int] = {}
        again, y = next((i, y) for i, y in zip(places, row.successors) if first.setdefault(y, i) != i)
        cause = (
            f"the transition is a duplicate of line {sheet.lines[first[y]]}, "
            "and with it the pair's probabilities do not sum to 1"
        )
        raise sheet.error(again, cause) from None


def _whole(*columns: list[str]) -> Sequence[list[str]]:
    """Programs that hold every number as a float write the index 1 as 1.0. But beside a 1, 1,000 is a thousand."""
    labels = set(chain(*columns))
    others = {label for label in labels if not _INTEGER.fullmatch(label)}
    if not all(map(_FLOAT.fullmatch, others)) or (others < labels and any(map(LIKE_THOUSANDS.fullmatch, others))):
        return columns
    floats = {label: rational(label.replace(",", ".")) for label in others}
    if any(value.denominator != 1 for value in floats.values()):
        return columns
    return [[str(floats.get(label, label)) for label in column] for column in columns]


def _ordered(labels: Iterable[str]) -> list[str]:
    """Whole numbers in increasing order, and other labels as they first appear."""
    distinct = list(dict.fromkeys(labels))
    return sorted(distinct, key=int) if all(map(_INTEGER.fullmatch, distinct)) else distinct
