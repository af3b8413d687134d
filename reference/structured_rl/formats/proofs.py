"""Proofs as JSON. Each class of `witness.proofs` is an object of its fields, and a mapping is a list of [key, value].

Only kernels have a form of their own, which stands beside the pair that they change.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import msgspec

from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.random_variables import RandomVariable
from structured_rl.exact.rationals import exact_text, rational
from structured_rl.formats.files import UnreadableFile
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.kinf import KinfWitness
from structured_rl.spec.model import Pair
from structured_rl.structures.known import as_law
from structured_rl.witness.proofs import CoveringProof, FlowProof, Multipliers, Split, StructuredProof, require

_KINDS: Mapping[object, str] = {
    CoveringProof: "covering",
    StructuredProof: "structured",
    FlowProof: "flow",
    Multipliers: "multipliers",
    Split: "split",
}
_KEYS = {"lam": "lambda", "sums": "nu", "alternatives": "confusing_models"}
"""The fields whose key is not their name."""


class _Change(msgspec.Struct, forbid_unknown_fields=True):
    pair: Pair
    p: dict[int, Fraction]
    q: dict[str, Fraction]


class _Kinf(_Change, rename=_KEYS):
    target: Pair
    lam: Fraction
    nu: tuple[Fraction, Fraction]


def document_of(value: Any) -> Any:
    """A proof, or any part of one."""
    if isinstance(value, Fraction):
        return exact_text(value)
    if isinstance(value, Mapping):
        return [_entry_document(key, entry) for key, entry in value.items()]
    if isinstance(value, Sequence):
        return [document_of(entry) for entry in value]
    if not is_dataclass(value):
        return value
    document: dict[str, Any] = {"kind": _KINDS[type(value)]} if type(value) in _KINDS else {}
    for field in fields(value):
        if (entry := getattr(value, field.name)) is not field.default:
            document[_KEYS.get(field.name, field.name)] = document_of(entry)
    if "changes" in document:
        document["changes"] = sorted(document["changes"], key=lambda change: change["pair"])
    return document


def _entry_document(key: Any, entry: object) -> Any:
    if isinstance(entry, KinfWitness):
        multipliers = {"lambda": exact_text(entry.lam), "nu": document_of([entry.nu1, entry.nu2])}
        return _entry_document(key[0], entry.alternative) | {"target": list(key[1])} | multipliers
    if isinstance(entry, Kernel):
        p, q = RandomVariable.of(entry.p).texts(), as_law(entry.reward)
        return {
            "pair": list(key),
            "p": {str(y): p[y] for y in sorted(p)},
            "q": {exact_text(value): exact_text(q[value]) for value in sorted(q)},
        }
    return document_of([key, entry])


def read_as(kind: Any, document: object) -> Any:
    """The value of this type. Raises UnreadableFile for a wrong form, and FalseProof for what no model can have."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return _read_one_of(parts, document)
    if origin is Mapping:
        return _once(_read_entry(parts[0], parts[1], entry) for entry in plain(list, document))
    if origin is Sequence:
        return [read_as(parts[0], entry) for entry in plain(list, document)]
    if kind is Vector:
        return Vector(plain(list[Fraction], document))
    return _read_fields(kind, plain(dict, document)) if is_dataclass(kind) else plain(kind, document)


def plain(kind: Any, document: object) -> Any:
    """What msgspec reads by itself."""
    try:
        return msgspec.convert(document, kind, str_keys=True, dec_hook=lambda _, number: rational(number))
    except msgspec.ValidationError as cause:
        raise UnreadableFile(f"this is not a certificate: {cause}") from None


def _read_one_of(kinds: Sequence[object], document: object) -> Any:
    if NoneType in kinds:
        return None if document is None else read_as(kinds[0], document)
    keys = dict(plain(dict, document))
    name = keys.pop("kind", None)
    for kind in kinds:
        if name == _KINDS[kind]:
            return _read_fields(kind, keys)
    raise UnreadableFile(f"this is not a certificate: the kind {name!r} does not belong where it stands")


def _read_fields(kind: Any, document: Mapping[str, object]) -> Any:
    types = _types_by_key(kind)
    needed = {_KEYS.get(field.name, field.name) for field in fields(kind) if field.default is not None}
    if wrong := (needed - set(document)) | (set(document) - set(types)):
        raise UnreadableFile(f"this is not a certificate: the key {min(wrong)!r} is missing or unknown")
    return kind(*(read_as(part, document.get(key)) for key, part in types.items()))


@cache
def _types_by_key(kind: Any) -> dict[str, object]:
    return {_KEYS.get(name, name): part for name, part in get_type_hints(kind).items()}


def _read_entry(key_kind: object, kind: object, document: object) -> tuple[object, object]:
    if kind is KinfWitness:
        entry = plain(_Kinf, document)
        return (entry.pair, entry.target), KinfWitness(_kernel(entry), entry.lam, *entry.nu)
    if kind is Kernel:
        entry = plain(_Change, document)
        return entry.pair, _kernel(entry)
    key, value = plain(tuple[Any, Any], document)
    return plain(key_kind, key), read_as(kind, value)


def _kernel(change: _Change) -> Kernel:
    q = _once((plain(Fraction, value), chance) for value, chance in change.q.items())
    for law in change.p, q:
        is_law = all(chance >= 0 for chance in law.values()) and sum(law.values()) == 1
        require(is_law, f"the alternative at {change.pair} is not a kernel: each law must sum to 1")
    return Kernel(Distribution.proportional_to(change.p), Distribution.proportional_to(q))


def _once(entries: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    entries = list(entries)
    require(len(mapping := dict(entries)) == len(entries), "an entry is listed twice")
    return mapping
