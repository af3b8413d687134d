"""One-line bugs of the kind that people make, planted in examples/adapters/numpy_del.py.

Each is the clause that it breaks, the text and its replacement, and the variants whose actions it changes.
"""

from pathlib import Path
from types import ModuleType

from examples.adapters import numpy_del

SOURCE = Path(numpy_del.__file__).read_text(encoding="utf-8")
EVERY = "del", "del-un", "del-lip"
KL, UN, LIP, TIGHT = ("del",), ("del-un",), ("del-lip",), ("del-tight",)

_C = "N[y] >= log(visits[y]) ** 2"
_MONOTONIZE = "all(N[x][optimal[x]] < log(visits[x]) ** 2 + 1)"
_ESTIMATE = "any(N[x] < log(visits[x]) / (1 + log(log(visits[x]))))"
_ZETA = "zeta = 1 / (1 + log(log(t)))"
_LEVEL = "(1 + gamma) * (1 + log(t))"
_EXPLOIT = "all(weights @ N[ys, actions] / gamma_t >= 1)"
_EXPLORE = "least_played(N[x] <= eta[x] * gamma_t)"
_SPAN = "H = h.max() - h.min()"
_LIP = "np.maximum(gaps[:, None] / (H + 1) - 2 * c, 0) ** 2 / 2"
_PROGRAM = "linprog(gaps, -weights,"

BUGS = [
    ("restriction", _C, "N[y] >= 0", EVERY),
    ("restriction", _C, "N[y] >= log(visits[y])", EVERY),
    ("restriction", _C, "N[y] >= min(N[y].max(), log(t) ** 2)", EVERY),
    ("restriction", _C, "N[y] >= min(N[y].max(), log(visits[x]) ** 2)", EVERY),
    ("restriction", _C, "N[y] >= log(N[y].sum()) ** 2", EVERY),
    ("restriction", _C, "N[y] >= min(N[y].max(), log(N[y].sum() + 1) ** 2)", EVERY),
    ("restriction", _C, "N[y] >= min(N[y].max(), log(visits[y]) ** 2 + 1)", EVERY),
    ("restriction", _C, "N[y] >= int(log(visits[y]) ** 2)", EVERY),
    ("restriction", _C, "N[y] >= (y == x) * log(visits[y]) ** 2", EVERY),
    ("restriction", "    visits[x] += 1\n    t = visits.sum()", "    t = visits.sum() + 1", EVERY),
    ("restriction", "visits[x] += 1\n    t = visits.sum()", "visits += 1\n    t = N.sum() + 1", EVERY),
    ("restriction", "optimal = C & (shortfall < TIE)", "optimal = shortfall < TIE", EVERY),
    ("optimal", "optimal = C & (shortfall < TIE)", "optimal = C & (shortfall < 0.02)", EVERY),
    ("optimal", "C & (shortfall < TIE)", "(C & (shortfall < TIE)) & ((C & (shortfall < TIE)).cumsum(1) == 1)", EVERY),
    ("optimal", "C & (shortfall < TIE)", "np.where(C, r, -1) == np.where(C, r, -1).max(1)[:, None]", EVERY),
    ("optimal", "range(100)", "range(2)", EVERY),
    ("optimal", "np.eye(len(r)) - P", "np.eye(len(r)) - 0.99 * P", EVERY),
    ("optimal", "system = np.eye(len(r)) - P", "system = np.eye(len(r)) - 0.9 * P", EVERY),
    ("optimal", "earned / np.maximum(N, 1)", "earned / (N + 1)", EVERY),
    ("optimal", "counts / np.maximum(N, 1)[..., None]", "(counts + 1) / (N + len(N))[..., None]", EVERY),
    ("optimal", "r = earned / np.maximum(N, 1)", "r = np.where(N > 0, earned / np.maximum(N, 1), 1)", EVERY),
    ("optimal", "r = earned / np.maximum(N, 1)", "r = np.where(N > 0, earned / np.maximum(N, 1), 0.5)", EVERY),
    ("optimal", "1 / len(N))", "np.eye(len(N))[0])", EVERY),
    ("optimal", "earned / np.maximum(N, 1)", "earned / np.maximum(N, 2)", EVERY),
    ("optimal", "counts / np.maximum(N, 1)", "counts / np.maximum(N, 2)", EVERY),
    ("optimal", "N[..., None] > 0", "N[..., None] > 1", EVERY),
    ("optimal", "1 / len(N))", "0)", EVERY),
    ("optimal", "1 / len(N))", "1 / N.shape[1])", EVERY),
    ("monotonize", _MONOTONIZE, "False", EVERY),
    ("monotonize", _MONOTONIZE, _MONOTONIZE.replace("all", "any"), EVERY),
    ("monotonize", _MONOTONIZE, _MONOTONIZE.replace("+ 1", "+ 2"), EVERY),
    ("monotonize", _MONOTONIZE, _MONOTONIZE.replace("visits[x]", "t"), EVERY),
    ("monotonize", _MONOTONIZE, _MONOTONIZE.replace("visits[x]", "visits[x] - 1"), EVERY),
    ("monotonize", _MONOTONIZE, _MONOTONIZE.replace("visits[x]", "visits[x] + 1"), EVERY),
    ("monotonize", _MONOTONIZE, f"{_MONOTONIZE} and not {_ESTIMATE}", EVERY),
    ("least-played", "Exploit\n            return least_played(", "E\n            return np.argmax(", EVERY),
    ("least-played", "Monotonize\n        return least_played(optimal", "M\n        return least_played(C", EVERY),
    ("least-played", _EXPLORE, "np.argmax(N[x] <= eta[x] * gamma_t)", EVERY),
    ("least-played", _EXPLORE, "np.argmin(N[x] / np.clip(eta[x] * gamma_t, 1e-9, 1e9))", EVERY),
    (
        "least-played",
        _EXPLORE,
        "least_played((w := N[x] <= eta[x] * gamma_t) & ~(optimal[x] & (w > optimal[x]).any()))",
        EVERY,
    ),
    (
        "estimate",
        "Estimate\n        return N[x].argmin()",
        "E\n        return np.argmax(N[x] < log(visits[x]) / (1 + log(log(visits[x]))))",
        EVERY,
    ),
    ("estimate", _ESTIMATE, _ESTIMATE.replace("N[x]", "N[x] + 1"), EVERY),
    ("estimate", _ESTIMATE, "any(N[x] < min(2.5, log(visits[x]) / (1 + log(log(visits[x])))))", EVERY),
    ("estimate", _ESTIMATE, "False", EVERY),
    ("estimate", _ESTIMATE, _ESTIMATE.replace("any", "all"), EVERY),
    ("estimate", _ESTIMATE, "any(N[x] < log(visits[x]))", EVERY),
    ("estimate", _ESTIMATE, "any(N[x] < log(visits[x]) * zeta)", EVERY),
    ("estimate", _ESTIMATE, _ESTIMATE.replace("N[x]", "N.ravel()"), EVERY),
    ("estimate", _ESTIMATE, _ESTIMATE.replace("visits[x]", "t"), EVERY),
    ("estimate", _ESTIMATE, _ESTIMATE.replace("visits[x]", "visits[x] - 1"), EVERY),
    ("estimate", _ESTIMATE, _ESTIMATE.replace("visits[x]", "visits[x] + 1"), EVERY),
    ("zeta", _ZETA, "zeta = 1e-6", EVERY),
    ("zeta", _ZETA, "zeta = 1 / (1 + log(t))", EVERY),
    ("zeta", _ZETA, _ZETA.replace("(t)", "(visits[x])"), EVERY),
    ("zeta", _ZETA, _ZETA.replace("(t)", "(t - 1)"), EVERY),
    ("zeta", _ZETA, _ZETA.replace("(t)", "(t + 1)"), EVERY),
    ("zeta", "shortfall > zeta, shortfall", "abs(shortfall) > zeta, abs(shortfall)", EVERY),
    ("zeta", "shortfall > zeta, shortfall", "C & (shortfall > zeta), shortfall", EVERY),
    ("zeta", "np.nonzero(~optimal)", "np.nonzero(delta)", EVERY),
    ("zeta", "np.nonzero(~optimal)", "np.nonzero(~optimal & (C | (delta > 0)))", EVERY),
    ("zeta", "np.nonzero(~optimal)", "np.nonzero(~optimal & ((delta > 0) | (np.arange(len(N)) == x)[:, None]))", EVERY),
    ("zeta", "np.where(delta == 0, np.inf, 0)", "np.where(optimal, np.inf, 0)", EVERY),
    ("zeta", "np.where(delta == 0, np.inf, 0)", "np.where(delta == 0, np.inf, 1)", EVERY),
    ("rates", "shortfall > zeta, shortfall", "shortfall > zeta, shortfall - zeta", UN + LIP),
    ("rates", _LEVEL, "(1 + gamma) * log(t)", EVERY),
    ("rates", _LEVEL, "2 * (1 + log(t))", EVERY),
    ("rates", _LEVEL, _LEVEL.replace("(t)", "(visits[x])"), EVERY),
    ("rates", _LEVEL, _LEVEL.replace("(t)", "(t - 1)"), EVERY),
    ("rates", _LEVEL, _LEVEL.replace("(t)", "(t + 1)"), EVERY),
    ("rates", _LEVEL, _LEVEL + " * 1.01", EVERY),
    ("rates", _LEVEL, _LEVEL + " * 0.99", EVERY),
    ("rates", _EXPLORE, "least_played(N[x] + 1 <= eta[x] * gamma_t)", EVERY),
    ("rates", _EXPLORE, "least_played(N[x] <= np.ceil(eta[x] * gamma_t))", EVERY),
    ("rates", _EXPLORE, "least_played(N[x] <= eta[x] * log(t))", EVERY),
    ("rates", "np.nonzero(~optimal)", "np.nonzero(~optimal & (C | (delta == 0)))", EVERY),
    ("rates", "shortfall > zeta, shortfall", "shortfall > zeta, np.minimum(shortfall, 1)", UN + LIP),
    ("rates", _EXPLORE, "least_played((N[x] <= np.minimum(eta[x], 40) * gamma_t) | (delta[x] == 0))", EVERY),
    ("rates", _SPAN, "H = min(np.ptp(h), 1)", UN + LIP),
    ("rates", _SPAN, "H = h.max() - h[x]", UN + LIP),
    ("rates", _SPAN, "H = min(np.ptp(h), 2)", UN + LIP),
    ("rates", _SPAN, "H = 0", UN + LIP),
    ("rates", _SPAN, "H = h.max()", UN + LIP),
    ("rates", _SPAN, "H = abs(h).max()", UN + LIP),
    ("rates", "g + own - zeta", "min(g + own, 1 + h.max() - 1e-4)", KL),
    ("rates", "if excess(1e-12) > 0 else 0", "if excess(1e-12) > 1 else 0", KL),
    ("rates", "if excess(1e-12) > 0 else 0", "if excess(1e-12) > 0 else 1e-2", KL),
    ("rates", "kinf_of(p, mean, h.tolist(),", "kinf_of(p, mean, np.where(np.array(p) > 0, h, h.min()).tolist(),", KL),
    ("rates", "tilt(rewards, price)[0] + tilt(states, price)[0]", "tilt(rewards, price)[0]", KL),
    ("rates", _LIP, _LIP.replace("2 * c", "c"), LIP),
    ("rates", _LIP, _LIP.replace("gaps[:, None]", "gaps"), LIP),
    ("rates", _LIP, "(gaps[:, None] / (H + 1) - 2 * c) ** 2 / 2", LIP),
    ("rates", _LIP, f"({_LIP}) * (ys[:, None] == ys)", LIP),
    ("rates", _LIP, f"({_LIP}) * (actions[:, None] == actions)", LIP),
    ("rates", _PROGRAM, "linprog(np.ones(len(gaps)), -weights,", LIP),
    ("rates", _PROGRAM, "linprog(gaps - zeta, -weights,", LIP),
    ("rates", _PROGRAM, "linprog(gaps**0.5, -weights,", LIP),
    ("rates", _PROGRAM, "linprog(gaps**2, -weights,", LIP),
    ("rates", _PROGRAM, "linprog(gaps, -weights.T,", LIP),
    ("rates", 'structure["alpha"]', "1", LIP),
    ("rates", 'structure["alpha_prime"]', 'structure["alpha"]', LIP),
    ("rates", 'structure["L_prime"]', 'structure["L"]', LIP),
    ("rates", "points, axis=2)", "points, 1, axis=2)", LIP),
    ("rates", "points, axis=2)", "points, np.inf, axis=2)", LIP),
    ("exploit", _EXPLOIT, "False or not len(gaps)", LIP),
    ("exploit", _EXPLOIT, _EXPLOIT.replace("all", "not len(gaps) or any"), EVERY),
    ("exploit", _EXPLOIT, _EXPLOIT.replace("gamma_t", "log(t)"), EVERY),
    ("exploit", _EXPLOIT, _EXPLOIT.replace("gamma_t", "(1.02 * gamma_t)"), LIP),
    ("exploit", _EXPLOIT, _EXPLOIT.replace("N[ys, actions]", "(N[ys, actions] + 1)"), EVERY),
    ("exploit", _EXPLOIT, _EXPLOIT.replace("N[ys, actions]", "(N[ys, actions] - 1)"), LIP),
    ("exploit", _EXPLOIT, _EXPLOIT.replace("weights", "weights.T"), LIP),
    ("exploit", _EXPLOIT, "all((weights @ N[ys, actions])[ys == x] >= gamma_t)", LIP),
    ("zeta", "        zeta = TIE", "        pass", TIGHT),
    ("zeta", "        zeta = TIE", "        zeta = 0.01", TIGHT),
    ("zeta", "ys, actions = np.nonzero(delta > 0)", "pass", TIGHT),
    ("zeta", "not F_is_empty and ", "", TIGHT),
    ("rates", _LEVEL, _LEVEL + " * 1.01", TIGHT),
    ("rates", _LEVEL, _LEVEL.replace("(t)", "(t - 1)"), TIGHT),
    ("rates", "if excess(1e-12) > 0 else 0", "if excess(1e-12) > 1 else 0", TIGHT),
    ("restriction", _C, "N[y] >= log(N[y].sum()) ** 2", TIGHT),
]


def mutant(old, new):
    assert SOURCE.count(old) == 1, old
    module = ModuleType("mutant")
    exec(SOURCE.replace(old, new), vars(module))
    return module


def adapter(variant, old, new):
    module = mutant(old, new)
    return {"del": module, "del-un": module.Un(), "del-lip": module.Lip(), "del-tight": module.Tight()}[variant]
