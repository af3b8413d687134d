"""The counts of Algorithm 1, from tables."""

from fractions import Fraction

from structured_rl.spec.estimates import Counts, Tally


def counts_of(moves, earned):
    def tally(row, paid):
        rewards = {Fraction(0): sum(row) - paid, Fraction(1): paid} if any(row) else {}
        return Tally(sum(row), Fraction(paid), {y: n for y, n in enumerate(row) if n}, rewards)

    return Counts(tuple(tuple(map(tally, rows, paid)) for rows, paid in zip(moves, earned)))


def bandit_counts(*arms):
    """From (plays, successes) of each arm."""
    return counts_of([[[plays] for plays, _ in arms]], [[paid for _, paid in arms]])
