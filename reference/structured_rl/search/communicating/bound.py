"""A proof of both ends: by recurrent classes where the transitions are known, and otherwise by potentials."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from structured_rl.exact.distributions import Vector
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.search.communicating.arrays import Arrays, Known, flow_program
from structured_rl.search.communicating.candidates import single_pair_models
from structured_rl.search.communicating.lower import LowerEnd, Pool, priced, with_policy
from structured_rl.search.communicating.potentials import cheap_potential, strict_potential
from structured_rl.search.communicating.routes import Routes
from structured_rl.search.progress import Progress
from structured_rl.search.structured.bound import search_by_pair, theorem_2
from structured_rl.search.structured.cases import Answer, Question, Subproblem
from structured_rl.search.structured.planes import CuttingPlanes, Feasible, search_bits
from structured_rl.search.structured.regions import Region
from structured_rl.search.structured.scaling import within_float_range
from structured_rl.spec.beyond.communicating import CommunicatingClass
from structured_rl.spec.structure import Condition, Structure, Unstructured
from structured_rl.structures.intersection import parts_of
from structured_rl.structures.known import FiniteSet, KnownRewards, KnownSupport, KnownTransitions
from structured_rl.structures.linear import LinearMixture
from structured_rl.witness.flows import class_targets
from structured_rl.witness.lagrangian import target_at
from structured_rl.witness.problem import Constant, Problem
from structured_rl.witness.proofs import Alternative, FlowProof

MAX_CLASSES = 500
"""Past this many recurrent classes, known transitions get an interval like any other structure."""
_WIDTH_FOR_A_POTENTIAL = Fraction(1, 100)
"""The ends stay far apart, so the best rates for one potential need not be found more closely than this."""


def find_flow_proof(problem: Problem, constant: Constant, width: Fraction, progress: Progress) -> FlowProof:
    communicating = problem.communicating
    is_structured = constant == "K_structured"
    conditions = problem.conditions if is_structured else communicating.stays_closed
    with within_float_range():
        if proof := _nothing_is_better(communicating, conditions):
            return proof
    parts = [part for part in parts_of(problem.structure) if is_structured and not isinstance(part, Unstructured)]
    kinds = set(map(type, parts))
    known = Known(is_structured and problem.has_known_transitions, KnownSupport in kinds, KnownRewards in kinds)
    model = Arrays(communicating, communicating.setting(strict_potential(communicating, problem.setting)), known)
    proof = _by_classes(model, conditions, width, progress) if known.transitions else None
    return proof or _by_potentials(model, parts, conditions, progress)


def _nothing_is_better(communicating: CommunicatingClass, conditions: Sequence[Condition]) -> FlowProof | None:
    """No gain exceeds the largest reward. So K is 0 if no pair can pay more than g, as a constant potential shows."""
    flat = communicating.setting(Vector(ZERO for _ in communicating.model.states))
    if any(flat.gap(z) < 0 for z in flat.pairs):
        return None
    region = Region(flat, conditions if flat.gain < 1 else ())
    question = Question(dict.fromkeys(flat.suboptimal, ONE), 1e-6)
    arguments = {}
    for z in flat.suboptimal:
        answer = Subproblem(region, target_at(flat, z)).answer(question)
        if answer.bound is not INFINITY:
            return None
        arguments[z] = answer.argument
    return FlowProof({}, {}, flat.bias, arguments, None, flat.bias, [], [])


def _by_classes(
    model: Arrays, conditions: Sequence[Condition], width: Fraction, progress: Progress
) -> FlowProof | None:
    """None if there are too many classes, or floating point cannot make a start."""
    progress("listing the recurrent classes")
    communicating = model.communicating
    targets = dict(islice(class_targets(communicating, model.setting), MAX_CLASSES + 1))
    if len(targets) > MAX_CLASSES:
        return None
    with np.errstate(all="ignore"):
        strict = cheap_potential(model, progress)  # Any would do, but this one starts near the answer.
    program = flow_program(communicating, strict)
    region = Region(strict, conditions)
    cases = [Subproblem(region, target) for target in targets.values()]
    rates = theorem_2(program, search_bits(width))[0].rates
    answers = [Answer()]
    with within_float_range():
        answers = [case.answer(Question(rates, 1e-6)) for case in cases]
    arguments = [answer.argument for answer in answers]
    level = min((answer.bound for answer in answers), default=INFINITY)
    if level == 0:
        return None
    if level is INFINITY:
        return FlowProof({}, {}, strict.bias, {}, dict(zip(targets, arguments)), strict.bias, [], [])

    planes = CuttingPlanes(program, width, Feasible(rates, arguments, level, program.cost(rates) / level))
    planes.narrow(cases, progress)
    confusing = [with_policy(communicating, cut.alternative) for _, cut in planes.binding_cuts()]
    lower = priced(communicating, strict, confusing, planes.bits)
    rates, arguments = planes.rates_and_arguments()
    by_class = dict(zip(targets, arguments))
    travel = program.travel(rates)
    return FlowProof(rates, travel, strict.bias, {}, by_class, lower.potential, lower.alternatives, lower.prices)


def _by_potentials(
    model: Arrays, parts: Sequence[Structure], conditions: Sequence[Condition], progress: Progress
) -> FlowProof:
    # Threads gain nothing on these many small systems, and on a busy machine they make them several times slower.
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        lower = _lower_end(model, parts, conditions, progress)
        setting = cheap_potential(model, progress)
    program = flow_program(model.communicating, setting)
    if parts:
        planes = search_by_pair(program, conditions, _WIDTH_FOR_A_POTENTIAL, progress)
        rates, arguments = planes.rates_and_arguments()
    else:
        feasible, _ = theorem_2(program, search_bits(_WIDTH_FOR_A_POTENTIAL))
        rates, arguments = feasible.rates, list(feasible.arguments)
    by_pair = dict(zip(setting.suboptimal, arguments))
    travel = program.travel(rates)
    return FlowProof(rates, travel, setting.bias, by_pair, None, lower.potential, lower.alternatives, lower.prices)


def _lower_end(
    model: Arrays, parts: Sequence[Structure], conditions: Sequence[Condition], progress: Progress
) -> LowerEnd:
    pool, routes, phi = Pool(model, conditions, progress), Routes(model), model.setting.model
    listed = [psi for part in parts if isinstance(part, FiniteSet) for psi in part.models]
    # A mixture that the optimal pairs reveal says no more than that the transitions are known.
    parts_known = (KnownTransitions, KnownSupport, KnownRewards, *([LinearMixture] if model.known.transitions else []))
    if listed:
        changes = [{z: psi[z] for z in phi.pairs if psi[z] != phi[z]} for psi in listed]
        pool.add_exact(Alternative(min(each), each) for each in changes if each)
    elif not parts:
        pool.add_exact(routes.single_pair_models())
        pool.spread_changes(routes)
    elif all(isinstance(part, parts_known) for part in parts):
        pool.add(single_pair_models(routes))
        pool.spread_changes(routes)
    else:
        pool.search_within_structure(routes)
    return pool.lower_end()
