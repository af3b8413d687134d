"""Functions and classes as bytes for another process, those of a notebook and closures included."""

import io
import pickle
import sys
import sysconfig
import threading
from functools import lru_cache
from types import FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

_OUR_PACKAGES = ("structured_rl", "structured_rl_check")
_REGISTRY = threading.RLock()
"""cloudpickle has one list of modules for all threads."""


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """cloudpickle sends functions and classes by value. Nothing else of the user's may go by name."""
        own = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
        if not isinstance(value, type | FunctionType | MethodType) and getattr(value, "__module__", None) in own:
            if hasattr(value, "cache_parameters"):
                return _cached, (value.__wrapped__, value.cache_parameters())
            if isinstance(value.__reduce_ex__(pickle.HIGHEST_PROTOCOL), str):
                raise pickle.PicklingError(f"{value!r} can be sent only by its name")
        return super().reducer_override(value)


def _cached(function: FunctionType, parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


def pickled(value: object) -> bytes:
    """The user's own modules go along as they are in memory. Importing them afresh would lose a changed setting."""
    with _REGISTRY:
        modules = _own_modules()
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            file = io.BytesIO()
            _Pickler(file).dump(value)
            return file.getvalue()
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def can_be_sent(value: object) -> bool:
    """Lambdas, closures and a notebook's classes can reach a worker. An open file or a lock cannot."""
    try:
        pickled(value)
    except Exception:  # An object may refuse with any error.
        return False
    return True


def _own_modules() -> list[ModuleType]:
    """The imported Python files that are not installed, and that cloudpickle would send by name."""
    registered = cloudpickle.list_registry_pickle_by_value()
    standard_library = sysconfig.get_path("stdlib")
    found = []
    for name, module in sys.modules.copy().items():
        attributes = getattr(module, "__dict__", {})
        file = attributes.get("__file__") or ""
        if not file.endswith(".py") or attributes["__name__"] != name or name in registered:
            continue
        is_installed = file.startswith(standard_library) or "site-packages" in file or "dist-packages" in file
        if not is_installed and name.partition(".")[0] not in _OUR_PACKAGES:
            found.append(module)
    return found
