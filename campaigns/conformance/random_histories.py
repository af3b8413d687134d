"""Histories for DEL: made-up counts that reach its rare branches, and the steps of real runs."""

import math
from fractions import Fraction
from itertools import pairwise

from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.conformance.inputs.del_inputs import HistoryInput, PairCounts


def log_uniform(random, low, high):
    return round(math.exp(random.uniform(math.log(low), math.log(high))))


def pair_counts(plays, row, mean):
    """Exactly this many plays, shared out as nearly as can be in proportion to the row."""
    ends = [round(plays * sum(row[:y]) / sum(row)) for y in range(len(row) + 1)]
    return PairCounts(tuple(high - low for low, high in pairwise(ends)), round(plays * mean))


def random_row(random, states, x):
    """Even, sticky or with zeros."""
    row = [random.uniform(0.1, 1) for _ in range(states)]
    kind = random.random()
    if kind < 0.3:
        row[x] += random.uniform(0, 4)
    elif kind < 0.55 and states > 1:
        row[x if states == 2 else random.randrange(states)] = 0
    return row


def random_gamma(random):
    return random.choice([Fraction(1), Fraction(1), Fraction(log_uniform(random, 1, 64), 16)])


def random_structure(random, states, actions):
    """Near enough that most pairs tell something about others."""

    def points(count):
        dimension = random.choice([1, 1, 2])
        return [[Fraction(random.randint(0, 8), 4) for _ in range(dimension)] for _ in range(count)]

    constants = [Fraction(log_uniform(random, 2, 128), 512) for _ in range(2)]
    exponents = [random.choice([1, 1, 1, Fraction(1, 2), 2]) for _ in range(2)]
    return Lipschitz(points(states), points(actions), *constants, *exponents)


def made_up_history(random, variant):
    """One good and well-known action in each state, and the others poor. Then up to three pairs are made unusual."""
    states = random.choice([1, 1, 2, 2, 2, 3, 3, 4])
    actions = random.choice([2, 3, 3, 4] if states < 3 else [2, 2, 3])
    often = log_uniform(random, 10, random.choice([40, 400, 40_000]))
    seldom = log_uniform(random, 4, min(often, 300) + 10)
    draw_laws = laws_that_differ_in_rows if states > 1 and random.random() < 0.3 else laws_that_differ_in_rewards
    rows = []
    for x in range(states):
        best, *others = draw_laws(random, states, actions, x)
        row = [pair_counts(log_uniform(random, often, 3 * often), *best)]
        row += [pair_counts(log_uniform(random, seldom, 3 * seldom), *other) for other in others]
        rows.append(tuple(random.sample(row, actions)))
    structure = random_structure(random, states, actions) if variant == "del-lip" else None
    history = HistoryInput(tuple(rows), random.randrange(states), random_gamma(random), structure)
    for _ in range(random.choice([0, 0, 1, 1, 2, 3])):
        history = with_unusual_pair(random, history)
    return history


def early_bandit(random, variant):
    """An arm that always pays, one that never does, and one whose gap is near ζ_t, after a few dozen steps."""
    plays = random.randint(7, 20)
    arms = [
        pair_counts(random.randint(18, 50), [1], 1),
        pair_counts(random.randint(2, 6), [1], 0),
        pair_counts(plays, [1], random.uniform(0.56, 0.6)),
    ]
    structure = random_structure(random, 1, 3) if variant == "del-lip" else None
    return HistoryInput((tuple(random.sample(arms, 3)),), 0, random_gamma(random), structure)


def crowded_history(random):
    """Many little-played pairs with different gaps, some near and some far, so that P(δ_t, F_lip) has a real choice."""
    states, actions = random.choice([(1, 4), (1, 5), (1, 6), (2, 3), (3, 3)])
    rows = []
    for x in range(states):
        shared = random_row(random, states, x)
        row = [pair_counts(log_uniform(random, 2000, 50_000), shared, random.uniform(0.95, 1))]
        row += [pair_counts(random.randint(5, 30), shared, random.uniform(0, 0.6)) for _ in range(actions - 1)]
        rows.append(tuple(random.sample(row, actions)))
    places = ([Fraction(random.randint(0, 16), 8) for _ in range(count)] for count in (states, actions))
    structure = Lipschitz(*places, *(Fraction(log_uniform(random, 16, 256), 512) for _ in range(2)))
    return HistoryInput(tuple(rows), random.randrange(states), random_gamma(random), structure)


def sticky_history(random, variant):
    """A poor and a rich state that are seldom left, so that H is well above 1 and the rates are in the hundreds."""
    rows = []
    for x, best in enumerate(random.sample([random.uniform(0.5, 0.6), 1], 2)):
        row = [random.uniform(0.04, 0.2)] * 2
        row[x] = 1
        pairs = [pair_counts(log_uniform(random, 20_000, 100_000), row, best)]
        pairs += [pair_counts(log_uniform(random, 100, 10_000), row, best - random.uniform(0.35, 0.5))]
        rows.append(tuple(random.sample(pairs, 2)))
    structure = random_structure(random, 2, 2) if variant == "del-lip" else None
    return HistoryInput(tuple(rows), random.randrange(2), random_gamma(random), structure)


def far_history(random):
    """Millions of steps, a large H, gaps just above ζ_t and rates in the thousands. A cap or a floor shows here."""
    states, actions = random.choice([(1, 3), (2, 2), (2, 2), (2, 3), (3, 2)])
    leak = random.choice([0.01, 0.015, 0.03, 0.1, 1])
    rows = []
    for x in range(states):
        row = [1 if y == x else leak * random.uniform(0.7, 1.3) for y in range(states)]
        best = random.uniform(0.9, 1) if x else random.uniform(0.4, 0.6)
        pairs = [pair_counts(log_uniform(random, 100_000, 50_000_000), row, best)]
        for _ in range(actions - 1):
            gap = random.uniform(0.25, min(best, random.choice([0.35, 0.9])))
            pairs.append(pair_counts(log_uniform(random, 100, 100_000), row, best - gap))
        rows.append(tuple(random.sample(pairs, actions)))
    history = HistoryInput(tuple(rows), random.randrange(states), random_gamma(random))
    return with_unusual_pair(random, history) if random.random() < 0.2 else history


def steep_structure(random, states, actions):
    """Large constants and close points, which have up to three coordinates of either sign."""
    constant = Fraction(log_uniform(random, 8, 128), 8)
    grain = Fraction(1, 2 ** random.randint(6, 12))

    def points(count):
        dimension = random.choice([1, 2, 3])
        return [[grain * random.randint(-4, 4) for _ in range(dimension)] for _ in range(count)]

    return Lipschitz(points(states), points(actions), constant, constant * random.choice([Fraction(1, 2), 1, 2]))


def sparse_history(random):
    """The poor action of the current state has never led to the rich state, where Kinf may still move mass."""
    states = random.choice([2, 3, 3])
    rich, current = random.randrange(states), random.randrange(states)
    rows = []
    for x in range(states):
        good, poor = ([random.uniform(0.1, 1) for _ in range(states)] for _ in range(2))
        good[rich] *= random.uniform(0.5, 4)
        poor[rich] = 0
        mean = random.uniform(0.8, 1) if x == rich else random.uniform(0, 0.5)
        plays = log_uniform(random, 5, 80) if x == current else 50
        pairs = [pair_counts(20_000, good, mean), pair_counts(plays, poor, mean * random.random())]
        rows.append(tuple(random.sample(pairs, 2)))
    return HistoryInput(tuple(rows), current, Fraction(1, 256))


def laws_that_differ_in_rewards(random, states, actions, x):
    """The row and the mean of each action, the best first."""
    best = random.choice([1, 1, random.uniform(0.7, 1), random.uniform(0.35, 1)])
    yield random_row(random, states, x), best
    for _ in range(actions - 1):
        yield random_row(random, states, x), random.choice([0, random.uniform(0, best - 0.35), random.uniform(0, 0.2)])


def laws_that_differ_in_rows(random, states, actions, x):
    """One state pays well, and the best action is the one that leads there. So H is large."""
    rich = states % 2
    for a in range(actions):
        row = random_row(random, states, x)
        row[rich] *= random.uniform(1, 8) if a == 0 else random.choice([0.2, 0.05 * (x != rich)])
        row[rich] += a == 0 and x == rich
        row[x - 1] += 0.05
        yield row, random.uniform(0.7, 1) if x == rich else random.uniform(0, 0.3)


def random_pair(random, history):
    """More often than not, one of the current state."""
    x = random.choice([history.state, random.randrange(len(history.pairs))])
    return x, random.randrange(len(history.pairs[x]))


def with_unusual_pair(random, history):
    x, a = random_pair(random, history)
    own = history.pairs[x][a]
    best = max(history.pairs[x], key=lambda pair: pair.earned / (pair.plays + 1))
    row = random_row(random, len(history.pairs), x)
    mean = own.earned / max(own.plays, 1)
    barely = round(math.log(1 + sum(pair.plays for pair in history.pairs[x])) ** 2)
    divisor = math.gcd(*best.arrivals, best.earned) or 1
    unusual = {
        "unplayed": pair_counts(0, row, 0),
        "played once": pair_counts(1, row, random.random()),
        "hardly played": pair_counts(random.randint(2, 4), row, mean),
        "good but outside C": pair_counts(random.randint(1, barely + 1), row, random.uniform(0.7, 1)),
        "just inside C": pair_counts(barely + random.randint(0, 2), row, random.choice([mean, 1])),
        "a small gap": pair_counts(own.plays, row, random.uniform(0.3, 0.9)),
        "a gap near ζ": pair_counts(own.plays, row, random.uniform(0.52, 0.64)),
        "much played": pair_counts(log_uniform(random, 20, 5000), row, mean),
        "an exact tie": best.times(Fraction(log_uniform(random, 1, 2 * divisor), divisor)),
    }
    if random.random() < 0.06:  # A state that was visited once or never.
        for other in range(len(history.pairs[x])):
            history = history.changed((x, other), unusual["unplayed"])
        return history.changed((x, a), pair_counts(random.randint(0, 1), row, random.random()))
    return history.changed((x, a), random.choice(list(unusual.values())))


def with_zeros(random, history):
    """Each pair has led to one or two states only."""
    states = range(len(history.pairs))

    def narrowed(pair):
        return pair_counts(pair.plays, sparse_row(random, states), pair.earned / max(pair.plays, 1))

    pairs = tuple(tuple(map(narrowed, row)) for row in history.pairs)
    return HistoryInput(pairs, history.state, history.gamma, history.lipschitz)


def sparse_row(random, states):
    chosen = random.choices(states, k=random.choice([1, 2]))
    return [random.uniform(0.2, 1) * (y in chosen) for y in states]


def run(random, variant, steps, act, sparse=False):
    """The history before each step of a run on a random model, where `act(history)` chooses the action."""
    states, actions = random.choice([1, 2, 2, 2, 3]), random.choice([2, 3])
    transitions = [[random_row(random, states, x) for _ in range(actions)] for x in range(states)]
    if sparse:
        states, actions = random.choice([2, 3, 4, 6]), random.choice([1, 2, 2, 2, 2, 3, 3])
        leak = random.choice([0, 0.02, 0.1])
        rows = [[sparse_row(random, range(states)) for _ in range(actions)] for _ in range(states)]
        transitions = [[[weight + leak for weight in row] for row in state] for state in rows]
    means = [[random.uniform(0, random.choice([0.2, 0.2, 0.7])) for _ in range(actions)] for _ in range(states)]
    for row in means:
        row[random.randrange(actions)] = random.uniform(0.7, 1)
    unplayed = PairCounts((0,) * states, 0)
    structure = random_structure(random, states, actions) if variant == "del-lip" else None
    history = HistoryInput(((unplayed,) * actions,) * states, random.randrange(states), random_gamma(random), structure)
    for _ in range(steps):
        yield history
        x, a = history.state, act(history)
        (y,) = random.choices(range(states), transitions[x][a])
        arrivals, earned = history.pairs[x][a]
        arrivals = tuple(count + (y == other) for other, count in enumerate(arrivals))
        played = history.changed((x, a), PairCounts(arrivals, earned + (random.random() < means[x][a])))
        history = HistoryInput(played.pairs, y, history.gamma, structure)
