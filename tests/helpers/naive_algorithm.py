"""A second transcription of Algorithm 1. It shares no code with the package, and enumerates where that one iterates.

Gains, biases and programs are exact. Logarithms have 60 digits, and Kinf is a floating-point minimum.
"""

from decimal import Context, Decimal
from fractions import Fraction
from itertools import combinations, product
from math import inf, log

from flint import fmpq, fmpq_mat
from scipy.optimize import brentq, minimize_scalar


def ln(u):
    context, u = Context(prec=60), Fraction(u)
    return Fraction(context.ln(context.divide(Decimal(u.numerator), Decimal(u.denominator)))) if u >= 1 else Fraction(0)


def dot(left, right):
    return sum(u * v for u, v in zip(left, right))


def reduce(rows):
    matrix = fmpq_mat([[fmpq(v.numerator, v.denominator) for v in row] for row in rows]).rref()[0]
    return [[Fraction(int(v.p), int(v.q)) for v in row] for row in matrix.tolist()]


def gain_and_bias(P, r):
    """(I − P)g = 0, g + (I − P)h = r and h + (I − P)w = 0 fix g and h."""
    n = len(r)
    one = [[int(x == y) for y in range(n)] for x in range(n)]
    rest, zero = [[one[x][y] - P[x][y] for y in range(n)] for x in range(n)], [0] * n
    rows = [rest[x] + zero + zero + [0] for x in range(n)]
    rows += [one[x] + rest[x] + zero + [r[x]] for x in range(n)]
    rows += [zero + one[x] + rest[x] + [0] for x in range(n)]
    solved = [row[-1] for row in reduce(rows)]
    return solved[:n], solved[n : 2 * n]


def cheapest_vertices(costs, rows):
    """Every optimal vertex of min costs·η over η ≥ 0 and rows·η ≥ 1, in lexicographic order."""
    n = len(costs)
    walls = [[*row, 1] for row in rows] + [[int(i == j) for j in range(n)] + [0] for i in range(n)]
    solved = (reduce(tight) for tight in combinations(walls, n))
    points = {tuple(row[-1] for row in system) for system in solved if system[-1][-2] == 1}
    feasible = [eta for eta in points if all(dot(wall[:-1], eta) >= wall[-1] for wall in walls)]
    least = min(dot(costs, eta) for eta in feasible)
    return sorted(eta for eta in feasible if dot(costs, eta) == least)


def kinf_of_mean(p, values, top, mean):
    """The least KL(p, ·) of a law on values up to `top` with this mean (Honda and Takemura)."""
    terms = [(float(chance), float(value)) for chance, value in zip(p, values) if chance]
    if mean <= sum(chance * value for chance, value in terms) + 1e-15:
        return 0.0

    def slope(lam):
        return sum(chance * (mean - value) / (1 + lam * (mean - value)) for chance, value in terms)

    most = (1 - 1e-13) / (top - mean)
    lam = most if slope(most) >= 0 else brentq(slope, 0, most)
    return sum(chance * log(1 + lam * (mean - value)) for chance, value in terms)


def kinf(p, r, h, u):
    """Share the threshold between the reward and the next state."""
    if u >= 1 + max(h):
        return inf
    u, top = float(u), float(max(h))

    def cost(mean):
        return kinf_of_mean([1 - r, r], [0, 1], 1, mean) + kinf_of_mean(p, h, top, u - mean)

    low, high = max(float(r), u - top), min(1, u - float(dot(p, h)))
    if high - low < 1e-12:
        return kinf_of_mean([1 - r, r], [0, 1], 1, high) if r < 1 else kinf_of_mean(p, h, top, u - 1)
    return minimize_scalar(cost, bounds=(low, high), method="bounded", options={"xatol": 1e-10}).fun


def decide(name, moves, earned, state, t, gamma=1, c=None):
    """(phase, action, branch), from moves[x][a][y] and the sums of rewards earned[x][a]."""
    S = range(len(moves))
    A = [range(len(moves[x])) for x in S]
    N = [[sum(moves[x][a]) for a in A[x]] for x in S]
    visits = [sum(N[x]) + (x == state) for x in S]
    p = [[[Fraction(n, N[x][a]) if N[x][a] else Fraction(1, len(S)) for n in moves[x][a]] for a in A[x]] for x in S]
    r = [[Fraction(earned[x][a], N[x][a] or 1) for a in A[x]] for x in S]

    C = [[a for a in A[x] if N[x][a] >= ln(visits[x]) ** 2] or [a for a in A[x] if N[x][a] == max(N[x])] for x in S]
    values = [gain_and_bias([p[x][f[x]] for x in S], [r[x][f[x]] for x in S]) for f in product(*C)]
    g = [max(gain[x] for gain, _ in values) for x in S]
    h = [max(bias[x] for gain, bias in values if gain == g) for x in S]
    Q = [[r[x][a] + dot(p[x][a], h) for a in A[x]] for x in S]
    score = [{a: (dot(p[x][a], g), Q[x][a]) for a in C[x]} for x in S]
    best = [[a for a in C[x] if score[x][a] == max(score[x].values())] for x in S]
    zeta, level = 1 / (1 + ln(ln(t))), (1 + gamma) * (1 + ln(t))

    def least(actions):
        return sorted(actions, key=lambda a: (N[state][a], a))[0]

    zeta = 0 if name == "del-tight" else zeta
    multichain = "multichain" if len(set(g)) > 1 else None
    if all(N[state][a] < ln(visits[state]) ** 2 + 1 for a in best[state]):
        return "monotonize", least(best[state]), multichain
    if multichain or any(n < ln(visits[state]) / (1 + ln(ln(visits[state]))) for n in N[state]):
        return "estimate", least(A[state]), multichain

    delta = {(x, a): max(Q[x][b] for b in C[x]) - Q[x][a] for x in S for a in A[x]}
    delta = {z: gap if gap > zeta else 0 for z, gap in delta.items()}
    others = [(x, a) for x, a in delta if a not in best[x]]
    if name in ("del", "del-tight"):
        own = {(x, a): delta[x, a] and kinf(p[x][a], r[x][a], h, g[x] + h[x] - zeta) for x, a in others}
        rows = [[Fraction(own[z]) * (z == w) for z in others] for w in others if own[w] != inf]
    else:
        c = c if name == "del-lip" else lambda z, w: 0 if z == w else 1
        rows = [
            [max(delta[w] / (max(h) - min(h) + 1) - 2 * c(z, w), 0) ** 2 / Fraction(2) for z in others] for w in others
        ]
    if all(dot(row, [N[x][a] for x, a in others]) >= level for row in rows):
        return "exploit", least(best[state]), None

    empty = not all(map(any, rows))
    eta = {} if empty else dict(zip(others, cheapest_vertices([delta[z] for z in others], rows)[0]))
    if empty and name == "del-tight":
        eta = {z: 1 / own[z] for z in others if delta[z]}
    wanted = [a for a in A[state] if delta[state, a] == 0 or N[state][a] <= eta.get((state, a), 0) * level]
    return "explore", least(wanted), "empty" if empty else None
