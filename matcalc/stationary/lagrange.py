"""Equations on vectors and matrices of any size: the Lagrangian, and eigenvalues on a sphere."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from matcalc.calculus.derive import gradient
from matcalc.convex.api import certified_if_plausible
from matcalc.convex.reading import whole_variables, with_twins
from matcalc.convex.region import Region
from matcalc.critical.kinds.verdicts import extremum
from matcalc.errors import MatcalcError
from matcalc.expr import build, facts, nodes
from matcalc.expr.conditions import Condition, Relation
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property, essential
from matcalc.expr.traverse import free_indices, substitute, symbols_in
from matcalc.notation.formula import Formula
from matcalc.notation.printing import show, show_relation
from matcalc.notation.sentences import Text, say
from matcalc.simplify import tidy
from matcalc.stationary import kinds
from matcalc.stationary.gradient_equation import is_unit
from matcalc.stationary.kinds import Judgement
from matcalc.stationary.records import MatrixCriticalPoints, MatrixPoint
from matcalc.stationary.solving import Solution

_LONGEST_VALUE = 60  # characters


def with_lengths_stated(formula: Formula) -> Formula:
    """xᵀx = 1 is read as a property of x. For a variable, it is a constraint."""
    units = [
        x
        for x in formula.variables
        if isinstance(x, Symbol)
        and x.is_vector
        and list(essential(x.properties)) == [Property.ORTHONORMAL_COLUMNS]
    ]
    if not units:
        return formula
    twins = {x: build.symbol(x.name, x.shape) for x in units}
    plain = with_twins(formula, twins)
    lengths = (Relation(build.inner(x, x), "=", build.ONE) for x in twins.values())
    return replace(
        plain,
        variables=tuple(substitute(x, twins) for x in formula.variables),
        hypotheses=(*plain.hypotheses, *lengths),
    )


def equations_of(formula: Formula) -> list[Relation]:
    variables = set(formula.variables)
    stated = (one for one in formula.hypotheses if one.sign == "=")
    return [one for one in stated if variables & set(symbols_in(one.left, one.right))]


def under_equations(
    formula: Formula, solve: Callable[[Formula], MatrixCriticalPoints]
) -> MatrixCriticalPoints:
    """`solve` finds the critical points of a function without constraints."""
    equations, variables = equations_of(formula), whole_variables(formula)
    free = replace(formula, hypotheses=tuple(h for h in formula.hypotheses if h not in equations))
    multipliers: list[Symbol] = []
    terms = []
    equations = [_without_norm(one) for one in equations]
    for left, _, right in equations:
        if free_indices(left, right):
            raise MatcalcError(
                f"{show_relation(Relation(left, '=', right))} is a whole family of constraints",
                hint="write them as one equation between vectors",
            )
        taken = {x.name for x in (*formula.symbols, *multipliers)}
        name = next(
            name
            for name in [*"λνηκξ", *(f"λ_{k}" for k in range(len(taken) + 1))]
            if name not in taken
        )
        multipliers.append(build.symbol(name, left.shape))
        terms.append(build.inner(multipliers[-1], build.sub(left, right)))
    objective = _squared_norm(formula.expr) or formula.expr  # it has the same extrema
    lagrangian = build.add(objective, *map(build.neg, terms))
    found = solve(
        replace(
            free,
            expr=lagrangian,
            variables=(*variables, *multipliers),
            symbols=(*formula.symbols, *multipliers),
        )
    )
    found = replace(found, formula=formula, lagrangian=lagrangian, convexity=None, summary=None)
    slopes = [tidy(gradient(term, x)) for term in terms for x in variables]
    if set(variables).isdisjoint(symbols_in(*slopes)):
        return _on_a_flat(found, free)
    if sphere := _on_a_sphere(found, free, equations):
        return sphere
    judgement = Judgement("undecided", say("its kind is undecided"))
    found.notes.append(say("points where the constraints' gradients are dependent are not sought"))
    return replace(_judged(found, judgement), complete=False)


def _squared_norm(formula: Expr) -> Expr | None:
    is_root = isinstance(formula, nodes.Power) and formula.exponent is build.HALF
    is_norm = is_root or isinstance(formula, nodes.Norm)
    return (
        tidy(build.power(formula, build.TWO)) if is_norm and facts.is_nonnegative(formula) else None
    )


def _without_norm(equation: Relation) -> Relation:
    """‖x‖ = r is ‖x‖² = r², if r is positive."""
    square = _squared_norm(equation.left) if facts.is_positive(equation.right) else None
    return Relation(square, "=", build.power(equation.right, build.TWO)) if square else equation


def _judged(found: MatrixCriticalPoints, judgement: Judgement) -> MatrixCriticalPoints:
    """The solutions' kinds were the Lagrangian's. They are written out, the variables first."""

    def judged(point: MatrixPoint) -> MatrixPoint:
        solution = point.solution
        if solution.slack is None and len(solution.values) == 2:
            solution = solution._replace(steps=dict(solution.values))
        is_short = all(map(kinds.if_short, solution.values.values()))
        value = tidy(substitute(found.formula.expr, solution.values)) if is_short else None
        if value and len(show(value)) > _LONGEST_VALUE:
            value = None
        return replace(point, solution=solution, judgement=judgement, exact_value=value)

    distinct = {id(point.solution): point for point in found.points}.values()
    return replace(found, points=[*map(judged, distinct)], families=[*map(judged, found.families)])


def _on_a_flat(found: MatrixCriticalPoints, free: Formula) -> MatrixCriticalPoints:
    """Under linear equations Lagrange's condition is necessary, and for a convex f sufficient."""
    convexity = certified_if_plausible(free)
    if not (convexity and convexity.sign and convexity.has_convex_domain):
        reason = say("its kind depends on the Hessian along the constraints")
        return _judged(found, Judgement("undecided", reason))
    kind = extremum(convexity.sign)
    reason = say(
        "f is {} and the constraints are linear, so this is the global {}", convexity.verdict, kind
    )
    return replace(_judged(found, Judgement(kind, reason, True)), convexity=convexity)


def as_form(formula: Expr, x: Symbol) -> tuple[Expr, Expr, Expr] | None:
    """M, c and d, if the formula is xᵀMx + cᵀx + d. M is symmetric."""
    slope = tidy(gradient(formula, x))
    origin = {x: build.zero(x.shape)}
    bend = (
        kinds.constant_hessian(formula, [x], Region([])) if x in symbols_in(slope) else build.ZERO
    )
    if bend is None:
        return None
    return (
        tidy(build.mul(build.HALF, bend)),
        tidy(substitute(slope, origin)),
        tidy(substitute(formula, origin)),
    )


def _on_a_sphere(
    found: MatrixCriticalPoints, free: Formula, equations: Sequence[Relation]
) -> MatrixCriticalPoints | None:
    """A quadratic or a linear form, where xᵀBx = r with B positive definite and r > 0."""
    (x, *others), ((left, _, right), *more) = whole_variables(free), equations
    limits = [side for one in free.hypotheses for side in (one.left, one.right)]
    if (
        others
        or more
        or not x.is_vector
        or x.properties
        or x in symbols_in(*limits)
        or not left.is_scalar
    ):
        return None
    if not facts.is_positive(right) or x in symbols_in(right):
        return None
    shape = as_form(left, x)
    if shape is None or (function := as_form(free.expr, x)) is None:
        return None
    (metric, *rest), (matrix, slope, constant) = shape, function
    if not (all(map(build.is_zero, rest)) and Condition(metric, "positive definite").is_known):
        return None
    multiplier = next(symbol for symbol in found.gradients if symbol is not x)
    found = replace(found, notes=[], kinks=[], points=[], families=[], solved=None, complete=True)
    if build.is_zero(matrix):
        return replace(
            found,
            points=_farthest(
                found.formula, x, tidy(build.matmul(build.inverse(metric), slope)), metric, right
            ),
            complete=False,
            notes=[say("if {} = 0, f is constant", slope)],
        )
    if not build.is_zero(slope):
        return None
    operator = tidy(build.matmul(build.inverse(metric), matrix))
    value = build.add(build.mul(right, multiplier), constant)

    def at_end(kind: str, word: str) -> Text:
        return say("the global {} is at the eigenvectors of the {} eigenvalue", kind, word)

    stretched = x if is_unit(metric) else build.matmul(metric, x)
    return replace(
        found,
        equations=[
            Relation(build.matmul(matrix, x), "=", build.mul(multiplier, stretched)),
            equations[0],
        ],
        summary=say(
            "the critical points are the feasible eigenvectors of {}, with f = {};"
            " all but these are saddles:",
            operator,
            value,
        ),
        extremes={"minimum": at_end("minimum", "least"), "maximum": at_end("maximum", "greatest")},
    )


def _farthest(
    formula: Formula, x: Symbol, way: Expr, metric: Expr, size: Expr
) -> list[MatrixPoint]:
    length = tidy(
        build.power(build.div(build.inner(way, build.matmul(metric, way)), size), build.HALF)
    )
    points = []
    for side in (1, -1):
        values = {x: build.mul(build.number(-side), build.div(way, length))}
        reason = say("the global {}, by the Cauchy–Schwarz inequality", extremum(side))
        demands = (Condition(length, "nonzero"),)
        value = kinds.if_short(tidy(substitute(formula.expr, values)))
        judgement = Judgement(extremum(side), reason, True)
        points.append(
            MatrixPoint(Solution(values, values, (), True), demands, judgement, {x: x.name}, value)
        )
    return points
