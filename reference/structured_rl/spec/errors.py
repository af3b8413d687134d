"""Why a question about a model has no answer."""

from structured_rl.exact.errors import InputError


class InvalidModel(InputError):
    """The tables do not describe an MDP."""


class InvalidPolicy(InputError):
    """The policy does not choose among each state's actions."""


class InvalidStructure(InputError):
    """The structure is malformed, or does not fit the model's states and actions."""


class NotApplicable(InputError):
    """The model is valid, but the paper does not define this quantity for it."""
