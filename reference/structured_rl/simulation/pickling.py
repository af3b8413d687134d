"""Functions and classes as bytes for another process, those of a notebook and closures included."""

import sys
import sysconfig
import threading
from types import ModuleType

import cloudpickle  # type: ignore[import-untyped]

_OUR_PACKAGES = ("structured_rl", "structured_rl_check")
_REGISTRY = threading.RLock()
"""cloudpickle has one list of modules for all threads."""


def pickled(value: object) -> bytes:
    """The user's own modules go along as they are in memory. Importing them afresh would lose a changed setting."""
    with _REGISTRY:
        modules = _own_modules()
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(value))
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
