"""Caches that live on one immutable object, so that they go when it goes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any, TypeVar

Owner = TypeVar("Owner")
Argument = TypeVar("Argument")
Value = TypeVar("Value")


class LazyDict(Mapping[Argument, Value]):
    """{key: compute(key) for key in keys}, where a value is computed when it is first read."""

    def __init__(self, keys: Iterable[Argument], compute: Callable[[Argument], Value]) -> None:
        self._keys = dict.fromkeys(keys)
        self._compute = compute
        self._values: dict[Argument, Value] = {}

    def __getitem__(self, key: Argument) -> Value:
        if key not in self._values and key in self._keys:
            self._values[key] = self._compute(key)
        return self._values[key]

    def get(self, key: Argument, default: Any = None) -> Any:
        """Unlike the inherited one, it does not mistake a KeyError inside `compute` for a missing key."""
        return self[key] if key in self._keys else default

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[Argument]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)


def remembers_last(method: Callable[[Owner, Argument], Value]) -> Callable[[Owner, Argument], Value]:
    """A method that is called again with the very same argument returns its last result."""
    key = f"_last_{method.__name__}"

    @wraps(method)
    def remembering(self: Owner, argument: Argument) -> Value:
        last: tuple[Argument, Value] | None = self.__dict__.get(key)
        if last is None or last[0] is not argument:
            last = self.__dict__[key] = argument, method(self, argument)
        return last[1]

    return remembering
