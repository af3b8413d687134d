"""The model file: model ⇄ document ⇄ text. It is the one format that holds everything."""

import json
from decimal import Decimal
from typing import Any

from structured_rl.errors import InputError
from structured_rl.exact.rationals import exact_text
from structured_rl.formats.fields import Form, inside, validated
from structured_rl.formats.files import parse_json
from structured_rl.formats.json_structures import read_structure, structure_document
from structured_rl.formats.json_tables import read_tables, refuse_two_readings, tables_document
from structured_rl.formats.options import DEFAULTS, Options
from structured_rl.mdp import MDP
from structured_rl.reading.names import Names
from structured_rl.spec import model
from structured_rl.spec.structure import Structure

VERSION = 1


class _ModelFile(Form):
    transitions: list[Any]
    rewards: list[Any]
    format: Any = None
    description: Any = None
    states: list[Any] | None = None
    actions: list[Any] | None = None
    structure: Any = None


def from_text(text: str, source: str, options: Options = DEFAULTS) -> tuple[MDP, Structure | None]:
    document = parse_json(text, source)
    with inside(source):
        return from_document(document, options)


def from_document(document: object, options: Options = DEFAULTS) -> tuple[MDP, Structure | None]:
    if isinstance(document, dict) and "proofs" in document:
        raise InputError("this is a certificate, where a model is due")
    if isinstance(document, dict) and document.get("format") not in (None, VERSION, str(VERSION)):
        raise InputError(f'"format" must be {VERSION}; a higher number needs a later release of structured-rl')
    given = validated(document, _ModelFile)
    names = _read_names(given)
    if given.format is None:
        refuse_two_readings(given.transitions, names)
    mdp = read_tables(given.transitions, given.rewards, names, options)
    if given.structure is None:
        return mdp, None
    return mdp, read_structure(given.structure, mdp, options)


def to_document(mdp: model.MDP, structure: Structure | None = None) -> dict[str, object]:
    """Only dicts, lists, strings and small integers."""
    document: dict[str, object] = {"format": VERSION}
    if mdp.names.states:
        document["states"] = list(mdp.names.states)
    if actions := mdp.names.actions:
        document["actions"] = list(actions[0]) if len(set(actions)) == 1 else list(map(list, actions))
    document |= tables_document(mdp)
    return document if structure is None else document | {"structure": structure_document(structure, mdp)}


def to_text(mdp: model.MDP, structure: Structure | None = None) -> str:
    return _laid_out(to_document(mdp, structure), "") + "\n"


def _laid_out(value: object, indent: str) -> str:
    """On one line if it fits or holds nothing nested, and otherwise one entry a line."""
    line = json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        entries = [(f"{json.dumps(key)}: ", entry) for key, entry in value.items()]
    elif isinstance(value, list):
        entries = [("", entry) for entry in value]
    else:
        return line
    if (indent and len(line) <= 100) or not any(isinstance(entry, list | dict) for _, entry in entries):
        return line
    inner = indent + "  "
    body = ",\n".join(inner + key + _laid_out(entry, inner) for key, entry in entries)
    return f"{line[0]}\n{body}\n{indent}{line[-1]}"


def _read_names(given: _ModelFile) -> Names:
    states = None if given.states is None else _labels(given.states, "states")
    if given.actions is None:
        return Names(states)
    if all(isinstance(entry, list) for entry in given.actions):
        return Names(states, [_labels(entry, "actions") for entry in given.actions])
    return Names(states, [_labels(given.actions, "actions")] * len(given.transitions))


def _labels(labels: list[Any], key: str) -> list[str]:
    if not all(type(label) in (str, int, Decimal) for label in labels):
        raise InputError(f"the names of the {key} must be text or numbers")
    return [exact_text(label) if isinstance(label, int) else str(label) for label in labels]
