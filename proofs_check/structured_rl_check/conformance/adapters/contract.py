"""What an adapter says about itself, and the ways in which a call can fail."""

from collections.abc import Mapping, Sequence
from typing import Literal, Protocol, TypeAlias

import msgspec

from structured_rl.errors import InputError

PROTOCOL = 1

Domain: TypeAlias = Literal["all", "communicating", "ergodic"]
Variant: TypeAlias = Literal["del", "del-un", "del-lip", "del-tight"]
StructureKind: TypeAlias = Literal["lipschitz", "known-rewards", "known-transitions"]


class UnusableAdapter(InputError):
    """The adapter does not start, or offers nothing to check."""


class NoAnswer(Exception):
    """A call ended without a result."""

    kind = "error"


class Hang(NoAnswer):
    kind = "hang"

    def __init__(self, seconds: float) -> None:
        super().__init__(f"no answer within {seconds:g} s")


class Crash(NoAnswer):
    kind = "crash"


class NotJudged(Exception):
    """The case is not held against the adapter, for this reason."""


class Declined(NotJudged):
    """The case is outside what the adapter is for."""


class Declaration(msgspec.Struct, frozen=True):
    """The reply to the handshake. A Python adapter states the same as attributes."""

    operations: tuple[str, ...]
    protocol: Literal[1] = 1
    unmatched: tuple[str, ...] = ()
    """Public names that are neither an operation nor a declaration: helpers, or slips of the pen."""
    arithmetic: Literal["float", "exact"] = "float"
    domain: Domain = "all"
    ragged: bool | None = None
    """Whether action sets may differ by state. If it does not say, it may refuse such models but not get them wrong."""
    kinf_kind: Literal["independent", "joint"] = "independent"
    del_variant: Variant = "del"
    K_domain: Literal["ergodic", "communicating"] = "ergodic"
    structures: tuple[StructureKind, ...] = ("lipschitz",)


class Adapter(Protocol):
    def call(self, operation: str, arguments: Sequence[object], seconds: float) -> object:
        """The result as JSON data, or else `NoAnswer` or `Declined`."""

    def close(self) -> None: ...


def result_of(reply: Mapping[str, object]) -> object:
    if "result" in reply:
        return reply["result"]
    if "declined" in reply:
        raise Declined("the adapter declines")
    error = reply.get("error")
    raise NoAnswer(error if isinstance(error, str) else 'the reply has no "result", and no "error" as text')


def handshake(adapter: Adapter, known: Mapping[str, Sequence[str]], seconds: float) -> Declaration:
    try:
        reply = adapter.call("hello", [{"protocol": PROTOCOL, "operations": dict(known)}], seconds)
        declaration = msgspec.convert(reply, Declaration)
    except (NoAnswer, Declined) as cause:
        raise UnusableAdapter(f"the adapter did not complete the handshake: {cause}") from None
    except msgspec.ValidationError as cause:
        raise UnusableAdapter(f"the adapter's declaration is invalid: {cause}") from None
    offered = tuple(name for name in known if name in declaration.operations)
    if not offered:
        signatures = "".join(f"\n  {name}({', '.join(parameters)})" for name, parameters in known.items())
        learner = "Name a learner by its class, as in FILE.py:NAME; it is made as NAME(states, actions)"
        raise UnusableAdapter(f"the adapter implements no operation. {learner}. The operations are:{signatures}")
    unknown = (name for name in declaration.operations if name not in known)
    return msgspec.structs.replace(declaration, operations=offered, unmatched=(*declaration.unmatched, *unknown))
