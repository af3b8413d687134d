"""The potential u of the upper end: δ_u is 0 on Z* and positive elsewhere, and the rates 1/Kinf under it are cheap."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from heapq import heappop, heappush

import numpy as np
from scipy import sparse

from structured_rl.exact.distributions import Vector
from structured_rl.exact.functions import round_down
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.reading.rewards import MeanOnly
from structured_rl.search.communicating.arrays import Arrays, Flow, shifted
from structured_rl.search.communicating.tilts import Tilted, tilt_each_pair
from structured_rl.search.conic import Array, ConeProgram
from structured_rl.search.policies import solve
from structured_rl.search.progress import Progress
from structured_rl.spec.beyond.communicating import CommunicatingClass
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import Pair
from structured_rl.spec.policies import evaluate
from structured_rl.spec.setting import Setting

_MOST_STEPS = 60
_TINY_GAP = Fraction(1, 10**6)


def strict_potential(communicating: CommunicatingClass, setting: Setting) -> Vector:
    """The bias of φ with a bonus on every pair outside Z*, small enough to leave the gain at g. Then δ_u ≥ bonus.

    Beside a near tie, each bonus is in proportion to the pair's toll. Otherwise all would be as tiny as δ_min.
    """
    phi, g, x = setting.model, setting.gain, min(communicating.states)
    is_near_tie = any(0 < setting.gap(z) < _TINY_GAP for z in setting.suboptimal)
    scales = _tolls(setting) if is_near_tie else dict.fromkeys(setting.suboptimal, ONE)
    bonus = ONE
    while True:
        means = {z: phi[z].r + bonus * scales[z] for z in setting.suboptimal}
        raised = {z: Kernel(phi[z].p, MeanOnly(mean, "it holds a bonus")) for z, mean in means.items()}
        solution = solve(phi.changed(raised))
        if solution.gain[x] == g:
            return shifted(communicating, solution.bias, [ZERO] * len(communicating.places))
        # Take half of the bonus at which this policy would earn exactly g.
        without_bonus = evaluate(phi, solution.policy).gain[x]
        bonus = round_down(bonus * (g - without_bonus) / (solution.gain[x] - without_bonus) / 2, 4)


def _tolls(setting: Setting) -> dict[Pair, Fraction]:
    """For each pair, about the largest gap on the cheapest way from Z* to playing it, and at least δ_min."""
    tolls: dict[Pair, Fraction] = {}
    waiting = [(setting.min_gap, z) for z in setting.pairs if setting.is_optimal(z)]
    while waiting:
        toll, z = heappop(waiting)
        if z not in tolls:
            tolls[z] = round_down(toll, 4)
            for pair in ((y, a) for y in setting.model[z].p for a in setting.model.actions(y)):
                heappush(waiting, (max(toll, setting.gap(pair)), pair))
    return tolls


@dataclass(frozen=True)
class _Point:
    """A shift for each place, the rate that each pair then needs, and the cheapest flow above those."""

    shifts: Array
    tilted: Tilted
    needs: Array
    flow: Flow


def cheap_potential(model: Arrays, progress: Progress) -> Setting:
    """Descend from the model's own potential. Each step minimises the cost with Kinf replaced by its tangent."""
    shifts = np.zeros(model.places.shape[1])
    with suppress(ArithmeticError):
        point = _evaluate(model, shifts)
        for _ in range(_MOST_STEPS):
            if not point.flow.cost:
                break
            progress(f"the upper end is about {point.flow.cost:.4g}")
            before = point.flow.cost
            point = _descend(model, point)
            shifts = point.shifts
            if not point.flow.cost < (1 - 1e-4) * before:
                break
    communicating = model.communicating
    setting = communicating.setting(shifted(communicating, model.setting.bias, map(Fraction, shifts.tolist())))
    return setting if all(setting.gap(z) > 0 for z in setting.suboptimal) else model.setting


def _evaluate(model: Arrays, shifts: Array, units: Array | None = None) -> _Point:
    u = model.potential + model.places @ shifts
    tilted, needs = tilt_each_pair(model, np.broadcast_to(u, (len(model.costly), len(u))))
    if not np.isfinite(needs).all():
        raise FloatingPointError("the rates are beyond the range of floats")
    if not needs.any():  # Under this potential no pair can rise enough.
        return _Point(shifts, tilted, needs, Flow(0, needs, needs))
    if units is None:
        units = model.flow_above(np.where(needs > 0, needs, needs.mean()))
    cuts = sparse.diags_array(1 / np.where(needs > 0, needs, np.inf), format="csr")[np.flatnonzero(needs)]
    return _Point(shifts, tilted, needs, model.cheapest_flow(cuts, units))


def _descend(model: Arrays, point: _Point) -> _Point:
    direction = _direction(model, point)
    for length in 1, 1 / 2, 1 / 8, 1 / 32:
        trial = _evaluate(model, point.shifts + length * direction, point.flow.rates)
        if trial.flow.cost < point.flow.cost:
            return trial
    return point


def _direction(model: Arrays, point: _Point) -> Array:
    """The variables are the rates, a move of each place but the first, and a move of max u.

    With ρ = Kinf's tangent over its present value, a pair needs η ρ ≥ its present need, which is a cone.
    """
    units, count = point.flow.rates, len(model.costly)
    u = model.potential + model.places @ point.shifts
    gaps = model.gaps[model.costly] + model.balances.T @ point.shifts
    balances, sizes = model.scaled_balances(units)
    nothing = sparse.csr_array((count, 1))
    rates = sparse.eye_array(count, format="csr")
    linear = sparse.block_array(
        [
            [balances, None, None],
            [-rates, None, nothing],
            [None, -model.balances[1:].T / gaps[:, None], None],  # No gap loses more than nine tenths.
            [None, sparse.csr_array(model.places[:, 1:]), -np.ones((len(u), 1))],
        ]
    )
    linear_bounds = np.concatenate([np.zeros(len(sizes) + count), np.full(count, 0.9), u.max() - u])

    # η ρ ≥ c² is ‖(η − ρ, 2c)‖ ≤ η + ρ.
    needy = np.flatnonzero(point.needs)
    eta, rho = rates[needy], sparse.csr_array(_relative_slopes(model, point)[needy])
    blocks = sparse.block_array([[-eta, -rho], [-eta, rho], [0 * eta, None]], format="csr")
    block_bounds = np.concatenate([np.ones(len(needy)), -np.ones(len(needy)), 2 * np.sqrt(point.needs / units)[needy]])
    by_cone = np.arange(3 * len(needy)).reshape(3, -1).T.ravel()

    costs = np.concatenate([gaps * units / point.flow.cost, np.zeros(len(sizes) + 1)])
    rows = sparse.csc_array(sparse.vstack([linear, blocks[by_cone]]))
    bounds = np.concatenate([linear_bounds, block_bounds[by_cone]])
    primal, _ = ConeProgram(costs, rows, bounds, len(sizes), len(needy)).solve()
    return np.concatenate([[0], primal[count:-1]])


def _relative_slopes(model: Arrays, point: _Point) -> Array:
    """∂Kinf/∂u = λ (e_x − p_ψ), over Kinf. The last column is for the further mass on the best state."""
    tilted, count = point.tilted, len(model.costly)
    moves = np.eye(len(model.states))[model.state[model.costly]]
    np.subtract.at(moves, (np.arange(count)[:, None], model.successors[model.costly]), tilted.p.masses[:, 0])
    slopes = np.hstack([moves @ model.places[:, 1:], -tilted.p.to_best])
    return slopes * tilted.prices * point.needs[:, None]
