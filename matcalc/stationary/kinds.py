"""What a solution is: by convexity of the whole, or of one variable at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from matcalc.calculus.derive import hessian
from matcalc.calculus.differential import conditions
from matcalc.convex.analysis import Analysis
from matcalc.convex.api import certified_if_plausible
from matcalc.convex.definiteness import by_structure
from matcalc.convex.findings import curved, semidefinite
from matcalc.convex.products import factors_of
from matcalc.convex.reading import whole_variables
from matcalc.convex.records import Convexity
from matcalc.convex.region import Region
from matcalc.convex.signs import has_sign
from matcalc.critical.kinds.verdicts import Kind, extremum
from matcalc.errors import MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Condition, Relation, Requirement
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.traverse import substitute, symbols_in, walk
from matcalc.notation.formula import Formula
from matcalc.notation.sentences import Text, listed, say
from matcalc.numeric.constraints import Constraint
from matcalc.prover.scheduler import prove
from matcalc.stationary.solving import Solution

_LONGEST_VALUE = 40  # parts


class Judgement(NamedTuple):
    kind: Kind
    reason: Text
    is_global: bool | None = None
    provided: tuple[Text, ...] = ()
    is_by_hessian: bool = False  # the second-derivative test alone gives the kind


def if_short(value: Expr) -> Expr | None:
    return value if len(walk(value)) <= _LONGEST_VALUE else None


def by_convexity(
    convexity: Convexity | None, matrix: Expr | None, region: Region
) -> Judgement | None:
    """What holds for every solution. `matrix` is the Hessian, where that is worth showing."""
    if convexity is None:
        return None
    if convexity.sign is None:
        return Judgement(
            "minimum", say("f is affine, so it is constant if it has a critical point"), True
        )
    sign, count = (
        convexity.sign,
        "a solution is the unique" if convexity.is_strict else "every solution is a",
    )
    reason = say(f"f is {'strictly ' * convexity.is_strict}{curved(sign)}")
    if (
        matrix is not None
        and not matrix.is_scalar
        and by_structure(matrix, sign, region) is not None
    ):
        quality = semidefinite(sign).replace("semi", "" if convexity.is_strict else "semi")
        reason = say(f"Hessian {{}} is {quality}, so {{}} and", matrix, reason)
    else:
        reason = say("{}, so", reason)
    reason = say(f"{{}} {count} global {extremum(sign)}", reason)
    return Judgement(extremum(sign), reason, True, is_by_hessian=matrix is not None)


def by_inner_part(formula: Formula, region: Region) -> Judgement | None:
    """exp(−xᵀAx) has the critical points of xᵀAx, as the outer function's slope is never 0."""
    analysis = Analysis(whole_variables(formula), region)
    inner, trend = formula.expr, 1
    while len(varying := analysis.split(inner.args)[1]) == 1 and varying[0].is_scalar:
        turn = _steady_trend(inner, varying[0], analysis)
        if turn is None:
            return None
        inner, trend = varying[0], trend * turn
        is_new = not isinstance(inner, (nodes.Apply, nodes.Power))
        answer = certified_if_plausible(replace(formula, expr=inner)) if is_new else None
        if answer is not None and answer.sign is not None:
            kind = extremum(answer.sign * trend)
            template = (
                f"f {'rises' if trend > 0 else 'falls'} with {{}}, which is {answer.verdict},"
                f" so every solution is a global {kind}"
            )
            return Judgement(kind, say(template, inner), True)
    return None


def _steady_trend(node: Expr, inner: Expr, analysis: Analysis) -> int | None:
    """The sign of the node's slope in its one varying argument, if that slope is never 0."""
    if isinstance(node, nodes.Add):
        return 1
    if isinstance(node, nodes.Apply):
        return 1 if FUNCTIONS[node.name].monotonicity == "increasing" else None
    is_power = isinstance(node, nodes.Power) and inner is node.base
    if isinstance(node, nodes.Mul) or (is_power and analysis.has_sign(inner, strictly=True)):
        factor = build.mul(*analysis.split(node.args)[0])
        return next((x for x in (1, -1) if analysis.has_sign(factor, x, strictly=True)), None)
    return None


def constant_hessian(function: Expr, variables: Sequence[Symbol], region: Region) -> Expr | None:
    """That of a quadratic in one variable whose entries are free."""
    variable, *others = variables
    if others or Property.SYMMETRIC in variable.properties or Property.SKEW in variable.properties:
        return None
    matrix = region.tidy(hessian(function, variable))
    return None if Analysis(variables, region).varies(matrix) else matrix


def by_definiteness(matrix: Expr) -> Iterator[Judgement]:
    """The cases for a quadratic with this Hessian, or with a positive multiple of it."""
    scalars, core = build.split_scalars(matrix)
    if isinstance(core, nodes.Commutation) and all(isinstance(x, nodes.Number) for x in scalars):
        # It keeps symmetric matrices, and negates skew ones, which exist from size 2 on.
        order, kind = build.size_value(core.of.rows), extremum(1 if matrix is core else -1)
        if core.of.rows.names:
            yield Judgement(
                kind, say(f"the strict global {kind}"), True, (say("{} = 1", order),), True
            )
        provided = (say("{} ≥ 2", order),) if core.of.rows.names else ()
        reason = say("a saddle, as the Hessian is a multiple of {}, with eigenvalues ±1", core)
        yield Judgement("saddle", reason, False, provided, True)
        return
    matrix = build.mul(*scalars) if scalars and isinstance(core, nodes.Identity) else matrix
    cases = ["> 0", "< 0"] if matrix.is_scalar else ["positive definite", "negative definite"]
    if matrix.is_scalar and matrix.args[:1] == (build.MINUS_ONE,) and isinstance(matrix, nodes.Mul):
        matrix, cases = build.neg(matrix), cases[::-1]  # a < 0 reads better than −a > 0
    for sign, case in zip((1, -1), cases, strict=True):
        reason = say(f"the strict global {extremum(sign)}")
        yield Judgement(extremum(sign), reason, True, (say(f"{{}} {case}", matrix),), True)
    if not matrix.is_scalar:
        mixed = say("{} has eigenvalues of both signs", matrix)
        yield Judgement("saddle", say("a saddle"), False, (mixed,), True)


def near_an_edge(judgement: Judgement) -> Judgement:
    """An edge of the domain may cut off every direction in which f falls, or in which it rises."""
    if judgement.kind != "saddle":
        return judgement
    reason = say("a saddle if it is inside the domain; on an edge it may be an extremum")
    return Judgement("undecided", reason, provided=judgement.provided)


def is_odd_about(function: Expr, solution: Solution, region: Region) -> bool:
    """Then f rises on one side as it falls on the other, and an isolated point is no extremum."""
    values = solution.values
    mirror = {x: build.sub(build.mul(build.TWO, value), x) for x, value in values.items()}
    both = build.add(function, substitute(function, mirror))
    centre = build.mul(build.TWO, substitute(function, values))
    return not solution.needs and bool(prove(Relation(both, "=", centre), region.hypotheses))


def by_stages(formula: Formula, solution: Solution, region: Region) -> Judgement:
    """Each variable in turn is at its best for all values of the later ones, or at its worst.

    That needs curvature in one variable at a time only, and the variable may be changed to get it:
    a Gaussian's log-likelihood is concave in Σ⁻¹, though not in Σ.
    """
    function, signs, is_global = formula.expr, [], True
    reasons: list[Text] = []
    later = list(solution.steps)
    for variable, step in solution.steps.items():
        found = _curvature(formula, function, variable, step, region)
        if found is None:
            return _by_second_derivative(formula.expr, solution, region) or Judgement(
                "undecided", say("its kind is undecided: no certificate of convexity was found")
            )
        sign, name, is_whole = found
        signs.append(sign)
        reasons.append(say(f"{'then ' * bool(reasons)}{curved(sign)} in {{}}", name))
        is_global &= is_whole
        later.remove(variable)
        if not set(later).isdisjoint(symbols_in(step)):  # Otherwise it is just one more constant.
            function = region.tidy(substitute(function, {variable: step}))
    why = say("f is {}", listed(reasons))
    if len(set(signs)) > 1:
        return Judgement("saddle", say("{}, so this is a saddle", why), False)
    scope = "the global" if is_global else "a local"
    reason = say(f"{{}}, so this is {scope} {extremum(signs[0])}", why)
    return Judgement(extremum(signs[0]), reason, is_global or None)


def _by_second_derivative(function: Expr, solution: Solution, region: Region) -> Judgement | None:
    """A Poisson likelihood is not concave for all data, but is so where its estimate exists."""
    variable, *others = solution.values
    if others or not variable.is_scalar:
        return None
    given = region.within(*map(Constraint.of, solution.needs))
    try:
        bend = region.tidy(substitute(region.tidy(hessian(function, variable)), solution.values))
        needs = {*conditions(function, [variable], order=2)} - {*conditions(function, [variable])}
    except MatcalcError:
        return None
    if any(variable in symbols_in(one.subject) for one in needs):
        return None  # the formula for f″ may not apply there
    for sign in (1, -1):
        if has_sign(bend, sign, given, strictly=True):
            words = f"f″ is {'positive' if sign > 0 else 'negative'} there"
            reason = say(f"{words}, so this is a local {extremum(sign)}")
            return Judgement(extremum(sign), reason, is_by_hessian=True)
    return None


def _curvature(
    formula: Formula, function: Expr, variable: Symbol, value: Expr, region: Region
) -> tuple[int, Expr, bool] | None:
    """The sign, the variable in which it holds, and whether that covers the whole domain."""
    about_others = tuple(
        x for x in formula.hypotheses if variable not in symbols_in(x.left, x.right)
    )
    for new, old, name, is_whole in _changes(variable, value, region):
        changed = (
            function if old is variable else region.tidy(substitute(function, {variable: old}))
        )
        answer = certified_if_plausible(
            replace(formula, expr=changed, variables=(new,), hypotheses=about_others)
        )
        if answer is not None and answer.sign is not None:
            return answer.sign, name, is_whole
    return None


def _changes(
    variable: Symbol, value: Expr, region: Region
) -> Iterator[tuple[Symbol, Expr, Expr, bool]]:
    """A new variable, the old one in it, the new one in the old, and whether it reaches all."""
    yield variable, variable, variable, True
    name = f"{variable.name}_new"
    if Property.POSITIVE_DEFINITE in variable.properties and not variable.is_scalar:
        precision = build.symbol(name, variable.shape, [Property.POSITIVE_DEFINITE])
        yield precision, build.inverse(precision), build.inverse(variable), True
    if not variable.is_scalar:
        return
    is_positive = region.meets(Condition(variable, "positive"))
    reciprocal = build.symbol(name, properties=[Property.POSITIVE])
    # 1/x is a new variable only about a point that is not 0.
    divisors = [
        x for one in region.constraints if one.kind == "nonzero" for x in factors_of(one.subject)
    ]
    bases = [x.base if isinstance(x, nodes.Power) else x for x in divisors]
    beside_zero: Requirement = "nonnegative" if variable in bases else "positive"
    for side in (build.ONE, build.MINUS_ONE):
        if (is_positive and side is build.ONE) or region.meets(
            Condition(build.mul(side, value), beside_zero)
        ):
            yield reciprocal, build.div(side, reciprocal), build.inverse(variable), is_positive
