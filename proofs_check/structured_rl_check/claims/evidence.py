"""The values of a failed case, in a form that can be saved and loaded again."""

import json
from collections.abc import Mapping
from fractions import Fraction

from structured_rl.exact.rationals import exact_text
from structured_rl.formats.json_models import to_document
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure


def printable(values: Mapping[str, object]) -> dict[str, object]:
    """Each model becomes a model file that carries the case's structure. Everything else becomes text."""
    given = values.get("structure")
    structure = given if isinstance(given, Structure) else None
    has_model = any(isinstance(value, MDP) for value in values.values())
    return {
        name: to_document(value, structure) if isinstance(value, MDP) else _text(value)
        for name, value in values.items()
        if name != "structure" or not has_model
    }


def lines(values: Mapping[str, object]) -> list[str]:
    """Printable values, one to a line."""
    return [f"{name} = {v}" if isinstance(v, str) else f"{name}.json: {json.dumps(v)}" for name, v in values.items()]


def _text(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_text(entry)}" for key, entry in value.items()) + "}"
    return exact_text(value) if isinstance(value, Fraction) else str(value)
