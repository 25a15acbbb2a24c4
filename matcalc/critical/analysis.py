"""The whole job for a function without parameters: solve, keep what counts, classify."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence

from matcalc import limits
from matcalc.algebra.budget import budget
from matcalc.algebra.finite import NotFinite, finite_solutions
from matcalc.algebra.numbers.bounds import Box
from matcalc.algebra.numbers.evaluation import Place, integers_in, integers_of, written
from matcalc.algebra.numbers.reals import Real, Undefined
from matcalc.budget import OutOfBudget, Undecided
from matcalc.critical.collected import Collected, Found, named, with_shortest_periods
from matcalc.critical.kinds.extremes import Extremes
from matcalc.critical.kinds.families import Survey
from matcalc.critical.kinds.periodic import periodic_kind
from matcalc.critical.kinds.points import Classified, classify, shows_isolation
from matcalc.critical.kinds.sample_points import usable
from matcalc.critical.kinds.verdicts import Kind
from matcalc.critical.nondifferentiable import add_kinks
from matcalc.critical.objective import Objective
from matcalc.critical.problem import Problem
from matcalc.critical.recording import family_record, point_record
from matcalc.critical.records import Family, Findings, Point, point_order
from matcalc.critical.solving.smooth_pieces import kink_arguments, smooth_pieces
from matcalc.critical.solving.solutions import (
    Doubts,
    Solutions,
    as_locus,
    satisfies,
    too_many_points,
)
from matcalc.critical.solving.solver import Solver
from matcalc.critical.solving.systems import System
from matcalc.errors import LimitError

_CLASSIFYING_BUDGET = 1_500_000  # for all points together, and again for all families
_LEAST_ALLOWANCE = 2_000


def stationary(objective: Objective, box: Box, doubts: Doubts, effort: float) -> Solutions:
    """Where the gradient of a smooth function is zero: exactly if that can be, else by search."""
    solver, variables = Solver(box), objective.variables
    try:
        with budget(effort):
            if objective.polynomial is not None and not objective.conditions:
                with contextlib.suppress(NotFinite):
                    every = range(len(variables))
                    points = finite_solutions([top for top, _ in objective.slopes], every)
                    return Solutions([{variables[at]: p[at] for at in every} for p in points], [])
            system = System([], variables, objective.conditions) if objective.ratio else None
            if system and system.lifting.ring is objective.slopes[0].numerator.context():
                found = solver.solve_lifted(system, [slope.numerator for slope in objective.slopes])
            else:
                found = solver.solve(objective.gradient, variables, objective.conditions)
        doubts.absorb(solver.doubts)
        return found
    except Undecided as reason:
        doubts.ran_out |= solver.doubts.ran_out or isinstance(reason, OutOfBudget)
        failure = str(reason)
    from matcalc.critical.solving.numerical import search

    own = Doubts()
    positive = [c.subject for c in objective.conditions if c.requirement == "positive"]
    places = search(objective.gradient, variables, positive, [], box, own)
    if own:
        doubts.add(failure)
    doubts.absorb(own)
    return Solutions(places, [])


def analyse(problem: Problem, effort: float) -> Findings:
    collected = Collected(problem)
    function, doubts = collected.function, collected.doubts
    _refuse_if_hopeless(function)
    subjects = [c.subject for c in function.conditions]
    has_kinks = bool(kink_arguments(problem.formula, *subjects))
    if has_kinks:
        with budget(effort):
            pieces = list(smooth_pieces([problem.formula], problem.variables, function.conditions))
        for (formula,), conditions in pieces:
            piece = Objective(formula, problem.variables, conditions, function)
            _add_smooth(collected, piece, effort, 1 / len(pieces))
    else:
        _add_smooth(collected, function, effort, 1)
    if has_kinks or problem.edges:
        collected.has_all_levels = False
        try:
            with budget(effort):
                add_kinks(collected)
        except Undecided as reason:
            doubts.add(f"not all kinks were examined: {reason}")
    with budget(_CLASSIFYING_BUDGET / 10):
        _mark_global(collected)

    def points(found: Sequence[Classified]) -> list[Point]:
        return sorted([point_record(problem, point) for point in found], key=point_order)

    def families(found: Sequence[Found]) -> list[Family]:
        records = [family_record(problem, *one) for one in with_shortest_periods(found)]
        return sorted(records, key=_family_order)

    named_variables = zip(problem.names, problem.variables, strict=True)
    return Findings(
        points(collected.points),
        families(collected.families),
        points(collected.rough_points),
        families(collected.rough_sets),
        doubts.reasons,
        {name: doubts.searched[v] for name, v in named_variables if v in doubts.searched},
        ran_out=doubts.ran_out,
    )


def _refuse_if_hopeless(function: Objective) -> None:
    """A long polynomial whose Bézout number is large is beyond both algebra and search."""
    if (
        function.polynomial is not None
        and len(function.formula.args) > limits.CRITICAL_WRITTEN_TERMS
    ):
        most = math.prod(max(int(top.total_degree()), 1) for top, _ in function.slopes)
        if most > limits.CRITICAL_POINTS:
            raise LimitError(
                f"a polynomial of more than {limits.CRITICAL_WRITTEN_TERMS:,} terms is solved only"
                f" if its degrees allow at most {limits.CRITICAL_POINTS:,} critical points",
                hint="--at examines one point",
            )


def _add_smooth(collected: Collected, objective: Objective, effort: float, share: float) -> None:
    doubts = collected.doubts
    found = stationary(objective, collected.box, doubts, effort * share)
    if len(found.places) + len(found.loci) > limits.CRITICAL_POINTS and not collected.window:
        raise too_many_points()
    within = [c for c in objective.conditions if c not in collected.function.conditions]
    is_isolated = None if doubts.reasons else True
    allowance = _CLASSIFYING_BUDGET * share / (len(found.places) + len(found.loci) + 4)
    for unordered in found.places:
        place = {v: unordered[v] for v in objective.variables}
        try:
            if objective.ratio or not integers_of(place):
                _add_point(collected, objective, place, is_isolated, allowance)
                continue
            with budget(allowance + _LEAST_ALLOWANCE):
                if kind := periodic_kind(objective, place, is_isolated):
                    unsure = [c for c in within if not satisfies(place, [c])]
                    _add_family(collected, Found(as_locus(place), kind, unsure))
        except Undefined:
            continue
        except Undecided as reason:
            doubts.add(str(reason))
    for locus in found.loci:
        try:
            with budget(allowance + _LEAST_ALLOWANCE):
                if kind := Survey(objective, locus, found.loci).kind():
                    _add_family(collected, Found(locus, kind, within))
        except (Undecided, Undefined):
            if usable(objective, locus.samples):
                _add_family(collected, Found(locus, None, within))
            else:
                doubts.add("it stayed open whether a set of solutions meets the domain")


def _add_point(
    collected: Collected,
    objective: Objective,
    place: Place,
    is_isolated: bool | None,
    allowance: float,
) -> None:
    if (is_inside := satisfies(place, objective.conditions)) is None:
        raise Undecided(f"it stayed open whether {named(place)} is in the domain")
    if not is_inside:
        return
    if satisfies(place, collected.window) is False:
        collected.levels.append(objective.best_value_at(place))
        return
    if len(collected.points) >= limits.CRITICAL_POINTS:
        raise too_many_points()
    point = classify(objective, place, is_isolated, allowance=allowance)
    collected.levels.append(point.value)
    if not is_isolated and not shows_isolation(objective, point, allowance):
        kind = point.verdict.kind
        raise Undecided(
            f"{named(place)} is critical ({kind}), but may lie on a curve of critical points"
        )
    if point.verdict.kind != "saddle" and not point.verdict.strict:
        point = point._replace(verdict=point.verdict._replace(strict=True))
    collected.points.append(point)


def _add_family(collected: Collected, found: Found) -> None:
    kind = found.kind
    if kind and kind.value is not None and not integers_in(written(kind.value)):
        collected.levels.append(kind.value)
    else:
        collected.levels += [piece.example.value for piece in kind.pieces] if kind else []
        collected.has_all_levels = False
    if collected.meets_window(found):
        collected.families.append(found)


def _mark_global(collected: Collected) -> None:
    function, doubts = collected.function, collected.doubts
    is_algebraic = (
        function.polynomial is not None and not function.conditions and not doubts.was_searched
    )
    is_exhaustive = (
        collected.has_all_levels and not doubts and (is_algebraic or not collected.window)
    )
    is_finite = not collected.families and len(collected.points) == len(collected.levels)
    extremes = Extremes(function, collected.levels, is_exhaustive, collected.points * is_finite)

    def reach(kind: Kind, value: Real) -> bool | None:
        if kind not in ("minimum", "maximum"):
            return None
        return extremes.is_global(value, 1 if kind == "minimum" else -1)

    for points in (collected.points, collected.rough_points):
        for at, point in enumerate(points):
            if point.verdict.is_global is None and point.verdict.kind != "saddle":
                verdict = point.verdict._replace(is_global=reach(point.verdict.kind, point.value))
                points[at] = point._replace(verdict=verdict)
    for at, (locus, kind, within) in enumerate(collected.families):
        if kind and kind.is_proved and not kind.is_global and len(kind.pieces) == 1:
            is_global = None if kind.value is None else reach(kind.pieces[0].kind, kind.value)
            collected.families[at] = Found(locus, kind._replace(is_global=is_global), within)


def _family_order(family: Family) -> tuple[int, list[float | None]]:
    return -family.dimension, point_order(family.parts[0].example) if family.parts else []
