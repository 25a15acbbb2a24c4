"""Critical points by vectors and matrices of any size: the equation, its solutions, their kind."""

from __future__ import annotations

from dataclasses import replace

from matcalc.algebra.budget import budget
from matcalc.algebra.numbers.reals import BITS
from matcalc.budget import Undecided
from matcalc.calculus.derive import gradient
from matcalc.convex.api import certified_if_plausible
from matcalc.convex.domain import CONVEX_PROPERTIES, setting
from matcalc.convex.reading import undeclared_signs, whole_variables, with_positive_counts
from matcalc.errors import LimitError, MatcalcError
from matcalc.expr.conditions import Condition, Relation, Requirement
from matcalc.expr.nodes import Commutation, Expr
from matcalc.expr.properties import Property, essential
from matcalc.expr.traverse import substitute, symbols_in, walk
from matcalc.notation.formula import Formula
from matcalc.notation.sentences import in_words, say
from matcalc.numeric.precision import working_precision
from matcalc.stationary import kinds
from matcalc.stationary.demands import Demand, without_implied
from matcalc.stationary.eigenproblems import as_eigenproblem, as_form_on_sphere
from matcalc.stationary.gradient_equation import as_equation, without_positive_factors
from matcalc.stationary.kinds import Judgement
from matcalc.stationary.lagrange import equations_of, under_equations
from matcalc.stationary.nonsmooth import kinks_of, notes_on
from matcalc.stationary.records import MatrixCriticalPoints, MatrixPoint
from matcalc.stationary.solving import Solution, Solved, Solver

_WORK = 2_000_000
_MOST_PARTS = 400  # of a gradient that is worth trying to solve
_WITH_EDGES = {Property.NONNEGATIVE, Property.POSITIVE_SEMIDEFINITE, Property.NEGATIVE_SEMIDEFINITE}
_RANKS: dict[Property, Requirement] = {
    Property.INVERTIBLE: "invertible",
    Property.FULL_COLUMN_RANK: "full column rank",
    Property.FULL_ROW_RANK: "full row rank",
}


def matrix_critical_points(formula: Formula) -> MatrixCriticalPoints:
    try:
        with working_precision(BITS), budget(_WORK):
            if eigenproblem := as_eigenproblem(formula):
                return eigenproblem
            _refuse_constraints(formula)
            formula = with_positive_counts(as_form_on_sphere(formula))
            return under_equations(formula, _solved) if equations_of(formula) else _solved(formula)
    except (RecursionError, Undecided):
        raise LimitError("the function is too large for its critical points") from None


def _solved(formula: Formula) -> MatrixCriticalPoints:
    question = _Question(formula)
    result = question.answer()
    bounds = [one for one in question.limits if isinstance(one, Relation) and one.sign in "≤≥"]
    if bounds or any(
        Property.NONNEGATIVE in essential(x.properties) for x in whole_variables(formula)
    ):
        result.notes.append(
            say("points on the boundary are sought only with numbers and fixed sizes")
        )
        return replace(result, complete=False)
    return result


def _refuse_constraints(formula: Formula) -> None:
    variables = whole_variables(formula)
    hint = "state it as an equation after `subject to`, or give numbers and fixed sizes"
    for variable in variables:
        triangles = {Property.UPPER_TRIANGULAR, Property.LOWER_TRIANGULAR}
        for declared in essential(variable.properties):
            if declared in triangles or declared not in CONVEX_PROPERTIES.union(_RANKS):
                raise MatcalcError(
                    f"critical points are not sought where {in_words(variable, declared)}",
                    hint=hint,
                )


class _Question:
    def __init__(self, formula: Formula) -> None:
        place = setting(formula.expr, whole_variables(formula), formula.hypotheses)
        self.asked, self.region = formula, place.analysis.region
        self.variables = list(place.analysis.variables)
        self.formula = replace(formula, expr=place.expr, variables=tuple(self.variables))
        self.names = {
            twin: formula.keywords.get(x, x.name).removesuffix("_")
            for x, twin in zip(whole_variables(formula), self.variables, strict=True)
        }
        self.gradients = {x: self.region.tidy(gradient(place.expr, x)) for x in self.variables}
        self.limits: list[Demand] = [
            one.source for one in self.region.constraints if place.analysis.varies(one.subject)
        ]
        self.limits += [
            Condition(twin, requirement)
            for x, twin in zip(whole_variables(formula), self.variables, strict=True)
            for declared, requirement in _RANKS.items()
            if declared in essential(x.properties)
        ]
        self.analysis = place.analysis
        self.kinks = kinks_of(place.expr, self.gradients.values(), place.analysis)

    def answer(self) -> MatrixCriticalPoints:
        region, function = self.region, self.formula.expr
        convexity = certified_if_plausible(self.asked)
        is_small = len(walk(*self.gradients.values())) <= _MOST_PARTS
        hessian = (
            kinds.constant_hessian(function, self.variables, region)
            if is_small and not self.kinks
            else None
        )
        overall = kinds.by_convexity(convexity, hessian, region) or kinds.by_inner_part(
            self.formula, region
        )
        equations = [as_equation(one, self.variables, region) for one in self.gradients.values()]
        equations = list(dict.fromkeys(equations))
        result = MatrixCriticalPoints(
            self.asked, self.gradients, equations, convexity, overall and overall.reason
        )
        result = replace(result, kinks=self.kinks)
        result.notes.extend(notes_on(self.kinks, function, self.analysis))
        if any(self._never_vanishes(one) for one in self.gradients.values()):
            return replace(
                result,
                summary=say(
                    f"that never holds, so there is no critical point{' there' * bool(self.kinks)}"
                ),
                complete=not self.kinks,
            )
        if not set(self.variables) & set(symbols_in(*self.gradients.values())):
            summary = say("f is affine: every point is critical if that holds, and none otherwise")
            return result if self.kinks else replace(result, summary=summary, complete=True)
        is_strict = convexity is not None and convexity.is_strict
        solved = (
            Solver(function, self.gradients, region, [*self.limits, *self.kinks], is_strict).solve()
            if is_small
            else None
        )
        if solved is None:
            is_convex = convexity is not None and convexity.sign == 1
            advice = "; `minimize` solves it on data" * is_convex
            result.notes.append(say(f"no closed form was found{advice}"))
            return result
        return self._with_solutions(result, solved, overall, hessian)

    def _never_vanishes(self, gradient: Expr) -> bool:
        return self.region.bounds(gradient).is_nonzero or self.region.is_definite(gradient)

    def _with_solutions(
        self,
        result: MatrixCriticalPoints,
        solved: Solved,
        overall: Judgement | None,
        hessian: Expr | None,
    ) -> MatrixCriticalPoints:
        for solution in solved.points:
            if overall:
                cases = [overall]
            elif hessian is not None:
                cases = list(kinds.by_definiteness(without_positive_factors(hessian, self.region)))
            else:
                cases = [self._kind_of(solution, solved)]
            if self._has_edges():
                cases = list(map(kinds.near_an_edge, cases))
            demands = tuple(without_implied([*solved.regular, *solution.needs]))
            value = self._value(solution)
            result.points.extend(
                MatrixPoint(solution, demands, one, self.names, value) for one in cases
            )
        if solved.family is not None:
            rule = (
                "minima if the Hessian is positive semidefinite, maxima if negative, else saddles"
            )
            judgement = overall or Judgement(
                "undecided",
                say(rule if hessian and not self._has_edges() else "their kind is undecided"),
            )
            family = solved.family
            result.families.append(
                MatrixPoint(family, family.needs, judgement, self.names, self._value(family))
            )
        if not result.points and not result.families and solved.is_exhaustive:
            where = "there" if self.kinks else "in the domain"
            result = replace(result, summary=say(f"that has no solution {where}"))
        if not solved.is_exhaustive:
            result.notes.append(say("the other cases are left open"))
        if any(point.kind == "undecided" for point in result.points):
            result.notes.extend(undeclared_signs(self.asked))
        is_proved = all(one.solution.is_proved for one in (*result.points, *result.families))
        if len(solved.stages) == 1:
            result = replace(result, equations=[solved.stages[0].equation.relation])
        shown = [x for one in result.equations for x in (one.left, one.right)]
        shown += [hessian] if hessian is not None and not overall else []
        if any(x.has(Commutation) for x in shown):
            result.notes.append(say("K is the commutation matrix: it turns vec(X) into vec(Xᵀ)"))
        return replace(
            result, solved=solved, complete=solved.is_exhaustive and is_proved and not self.kinks
        )

    def _has_edges(self) -> bool:
        """Whether the domain may include some of its boundary."""
        declared = [one for x in self.variables for one in essential(x.properties)]
        return not _WITH_EDGES.isdisjoint(declared) or any(
            one.sign in "≤≥⪰" if isinstance(one, Relation) else one.requirement == "nonnegative"
            for one in self.limits
        )

    def _kind_of(self, solution: Solution, solved: Solved) -> Judgement:
        is_free = not (self.limits or self.kinks or any(x.properties for x in self.variables))
        first = solved.stages[0]
        if first.is_crossed and is_free:
            template = "f is affine in {}, with a slope that changes with {}, so this is a saddle"
            return Judgement("saddle", say(template, first.variable, first.source), False)
        if is_free and kinds.is_odd_about(self.formula.expr, solution, self.region):
            return Judgement("saddle", say("f is odd about this point, so it is a saddle"), False)
        if any(stage.is_crossed for stage in solved.stages):
            return Judgement("undecided", say("its kind is undecided"))
        return kinds.by_stages(self.formula, solution, self.region)

    def _value(self, solution: Solution) -> Expr | None:
        try:
            value = self.region.tidy(substitute(self.formula.expr, solution.values))
        except MatcalcError:  # The solution is outside the domain, as its conditions say.
            return None
        return kinds.if_short(value)
