"""The learners of statisticalrl-learners, by the names that it gives them."""

import inspect
import pkgutil

from structured_rl.errors import InputError
from structured_rl.formats.environment_names import import_statisticalrl
from structured_rl.simulation.base_learner import Agent

DELTA = 0.05
"""The confidence parameter of StatisticalRL's own example."""


def make_statisticalrl(name: str, states: int, actions: int | tuple[int, ...], /, **options: object) -> Agent:
    """The name may also be an import path in that package."""
    try:
        registry = import_statisticalrl("statisticalrl_learners").registerStatisticalRLlearners
    except ImportError:
        raise InputError(f"statisticalrl:{name} needs: pip install --no-deps statisticalrl-learners") from None
    paths = {entry["name"]: entry["entry_point"] for entry in registry}
    path = paths.get(name, name)
    if not path.startswith("statisticalrl_learners."):
        raise InputError(f"StatisticalRL has no learner {name!r}. It has {', '.join(paths)}")
    if isinstance(actions, tuple):
        raise InputError(f"statisticalrl:{name} needs the same number of actions in every state")
    factory = pkgutil.resolve_name(path)
    if "delta" in inspect.signature(factory).parameters:
        options.setdefault("delta", DELTA)
    agent: Agent = factory(states, actions, **options)
    return agent
