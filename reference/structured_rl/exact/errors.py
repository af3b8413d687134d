"""The two ways in which a question goes unanswered."""


class InputError(ValueError):
    """The input is malformed or past a limit. The message is written for the person who supplied it."""


class InvalidNumber(InputError):
    """A value is not a number that can be read exactly."""


class InvalidDistribution(InputError):
    """Probabilities are negative or do not sum to 1."""


class Undecided(ArithmeticError):
    """Refinement reached its cap without deciding. No guess is made."""


class PastLimit(InputError):
    """The input is larger than a documented limit."""
