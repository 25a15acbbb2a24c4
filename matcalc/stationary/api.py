"""`critical_points`: it chooses between the solver for scalars and the one for matrices."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from matcalc.algebra.budget import budget
from matcalc.budget import Undecided
from matcalc.calculus.derive import rate
from matcalc.critical.finding import find
from matcalc.critical.posing import pose
from matcalc.critical.problem import Problem
from matcalc.critical.records import Extreme, Findings, Point
from matcalc.critical.result import CriticalPoints
from matcalc.critical.solving.smooth_pieces import kink_arguments
from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import symbols_in
from matcalc.guard import guarded
from matcalc.notation.formula import Formula
from matcalc.notation.printing import show
from matcalc.notation.sentences import say
from matcalc.stationary.constraints import read_question

if TYPE_CHECKING:
    from matcalc.stationary.records import MatrixCriticalPoints

_CONVEXITY = 4_000  # units of work
_CURVATURES = {"minimum": "convex", "maximum": "concave"}
_MULTIPLIERS = ("λ", "μ", "ν")


@guarded
def critical_points(
    expr: Any,
    wrt: Any = None,
    let: str = "",
    at: Mapping[str, Any] | Sequence[Any] | float | None = None,
    box: Mapping[str, Any] | Sequence[Any] | None = None,
) -> CriticalPoints | MatrixCriticalPoints:
    """Every real critical point of a function, with its kind.

    `at` maps names to numbers, or to text such as "pi/2", and examines that point alone; its
    coordinates may also be given in the variables' order.
    `box` maps names to (low, high), or is one such pair for every variable.
    """
    formula = read_question(expr, wrt, let)
    if all(symbol.is_scalar and not symbol.over for symbol in formula.symbols):
        if wrt is None:
            formula = replace(formula, warnings=[*formula.warnings, *_about_multipliers(formula)])
        return of_scalars(formula, at, box)
    return _of_arrays(formula, at, box)


def _of_arrays(formula: Formula, at: Any, box: Any) -> CriticalPoints | MatrixCriticalPoints:
    from matcalc.stationary import by_entries
    from matcalc.stationary.lagrange import with_lengths_stated
    from matcalc.stationary.members import for_one_member

    formula = with_lengths_stated(for_one_member(formula))
    if (scalar := by_entries.in_scalars(formula)) is not None:
        at, box = by_entries.spread(at, formula), by_entries.spread(box, formula, is_box=True)
        return of_scalars(scalar, at, box)
    if at is not None or box is not None:
        raise MatcalcError(
            "a point or a box needs fixed sizes, and numbers for the other symbols",
            hint='give them in `let`, as in "A = [2 1; 1 3]; b = [1; 0]"',
        )
    from matcalc.stationary.closed_forms import matrix_critical_points

    return matrix_critical_points(formula)


def _about_multipliers(formula: Formula) -> list[str]:
    """A Lagrangian is affine in its multipliers, which are not variables by default."""
    others = [x for x in formula.symbols if x not in formula.variables]
    named = [x for x in others if show(x).startswith(_MULTIPLIERS)]
    if not named or any(x in symbols_in(rate(formula.expr, x)) for x in named):
        return []
    every = ",".join(map(show, (*formula.variables, *named)))
    return [f"for a Lagrangian, make the multipliers variables too: --wrt {every}"]


def of_scalars(
    formula: Formula, at: Any = None, box: Any = None, is_patient: bool = True
) -> CriticalPoints:
    """For a formula whose variables are all scalar symbols."""
    problem = pose(formula, at, box)
    findings = find(problem, is_patient)
    if set(formula.symbols) <= set(problem.variables):
        if not problem.constraints:
            _use_convexity(problem, findings, formula)
        _settle_by_convexity(problem, findings, formula)
    return CriticalPoints(problem, findings, formula)


def _use_convexity(problem: Problem, findings: Findings, formula: Formula) -> None:
    """A convex function's strict local minimum is global, and its only critical point."""
    points = findings.points or findings.rough_points
    if findings.families or len(findings.points + findings.rough_points) != 1:
        return
    (point,) = points
    is_smooth = not problem.edges and not kink_arguments(problem.formula)
    may_complete = is_smooth and point.strict and problem.at is None and not findings.complete
    is_open = point.is_global is None or (point.is_global and may_complete)
    if is_open and _has_curvature_for(point.kind, formula):
        points[0] = replace(point, is_global=True)
        if may_complete:
            findings.doubts, findings.searched = [], {}


def _settle_by_convexity(problem: Problem, findings: Findings, formula: Formula) -> None:
    """A strict local minimum is absolute if its Lagrangian, which is at most f, is convex."""
    for kind, extreme in findings.extremes.items():
        found = [point for point in findings.points if point.kind == kind and point.strict]
        if extreme.attained is not None or len(found) != 1:
            continue
        lagrangian = _lagrangian_at(problem, found[0])
        if lagrangian and _has_curvature_for(
            kind, replace(formula, expr=lagrangian, hypotheses=())
        ):
            point = replace(found[0], is_global=True)
            findings.points[findings.points.index(found[0])] = point
            reason = (
                "$f$ is {}, on a convex feasible set"
                if problem.has_flat_sides
                else "with these multipliers the Lagrangian is {}"
            )
            findings.extremes[kind] = Extreme(
                True, say(reason, _CURVATURES[kind]), point.value, [point]
            )


def _lagrangian_at(problem: Problem, point: Point) -> Expr | None:
    """Linear constraints add no curvature, and need no multipliers."""
    if problem.has_flat_sides:
        return problem.written
    if point.multipliers is None:
        return None
    terms = []
    for constraint, name in problem.multipliers.items():
        if multiplier := point.multipliers.get(name.name):
            if multiplier.exact is None:
                return None
            terms.append(build.mul(multiplier.exact, build.sub(constraint.right, constraint.left)))
    return build.add(problem.written, *terms)


def _has_curvature_for(kind: str, formula: Formula) -> bool:
    if kind not in _CURVATURES:
        return False
    from matcalc.convex.api import certified_if_plausible

    with contextlib.suppress(MatcalcError, Undecided), budget(_CONVEXITY):
        shape = certified_if_plausible(formula)
        return bool(shape and shape.verdict == _CURVATURES[kind] and shape.has_convex_domain)
    return False
