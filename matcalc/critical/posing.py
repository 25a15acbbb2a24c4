"""From a formula as it was read to a problem: its domain is found, and its kinks simplified."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from matcalc import limits
from matcalc.algebra.budget import budget
from matcalc.algebra.numbers.reals import BITS, Undefined
from matcalc.budget import Undecided
from matcalc.critical.point_and_box import box_sides, with_point
from matcalc.critical.problem import Constraint, Problem
from matcalc.critical.scalar_form import in_scalars, is_composite_kink, is_plain
from matcalc.errors import LimitError, MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Condition, Relation, Requirement, needed_by
from matcalc.expr.facts import is_nonnegative
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.traverse import rewrite, symbols_in, walk
from matcalc.notation.formula import Formula
from matcalc.notation.printing import show, show_relation
from matcalc.notation.statements import MIRRORED
from matcalc.numeric.precision import working_precision

_DECLARED: dict[Property, tuple[int, Requirement]] = {
    Property.POSITIVE: (1, "positive"),
    Property.NEGATIVE: (-1, "positive"),
    Property.NONNEGATIVE: (1, "nonnegative"),
}
_STATED: dict[str, tuple[int, Requirement]] = {
    ">": (1, "positive"),
    "<": (-1, "positive"),
    "≥": (1, "nonnegative"),
    "≤": (-1, "nonnegative"),
    "≠": (1, "nonzero"),
}
_TOTAL = (nodes.Number, Symbol, nodes.Add, nodes.Mul)  # these always have a value
_CONSTANT_BUDGET = 100_000


def pose(formula: Formula, at: Any = None, box: Any = None) -> Problem:
    """Raises a refusal for whatever the methods here do not cover."""
    variables = formula.variables
    if len(variables) > limits.CRITICAL_VARIABLES:
        raise LimitError(
            f"critical points are sought in at most {limits.CRITICAL_VARIABLES} variables"
        )
    if not all(isinstance(v, Symbol) and v.is_scalar for v in variables):
        raise MatcalcError("the variables must be scalars", hint="name them, as in --wrt x,y")
    scalar, needed = _smoothed(formula.expr)
    symbols = list(dict.fromkeys([*variables, *symbols_in(formula.expr)]))
    domain: dict[str, Any] = {}
    warnings = formula.warnings
    if needed or formula.hypotheses or any(symbol.data.properties for symbol in symbols):
        domain, symbols, warnings = _domain(formula, scalar, needed, symbols)
    names = {v: formula.keywords.get(v, v.data.name).removesuffix("_") for v in symbols}  # type: ignore[call-overload]
    problem = Problem(
        written=formula.expr,
        formula=scalar,
        variables=variables,
        names=tuple(map(names.__getitem__, variables)),
        parameters=tuple(symbol for symbol in symbols if symbol not in variables),
        warnings=tuple(warnings),
        **domain,
    )
    if not domain and at is None and box is None:
        return problem
    try:
        with working_precision(BITS), budget(_CONSTANT_BUDGET):
            problem = with_point(problem.without_constant_conditions(), names, at)
            return (
                problem if box is None else replace(problem, box=box_sides(box, names, variables))
            )
    except Undefined:
        raise MatcalcError("the function is not defined anywhere, with these values") from None
    except Undecided as reason:
        raise LimitError(f"a constant here is out of reach: {reason}") from None


def _smoothed(written: Expr) -> tuple[Expr, list[Condition]]:
    """The formula in scalars and without needless kinks, and what it needs to have a value."""
    scalar, needed = written, _needs(written)
    has_composite = written.has(nodes.Apply) and any(map(is_composite_kink, walk(written)))
    if has_composite or not is_plain(written):
        scalar = in_scalars(written)
        needed = [c for c in needed if all(n.is_scalar for n in walk(c.subject))]
        needed = [Condition(in_scalars(subject), requirement) for subject, requirement in needed]
        needed += _needs(scalar)
    has_abs = scalar.has(nodes.Apply) and any(n.data == "abs" for n in walk(scalar))
    smooth = rewrite(scalar, _without_needless_kink) if needed or has_abs else scalar
    if smooth is not scalar:
        still = dict.fromkeys(_needs(smooth))
        needed = [*(c for c in needed if c in still or not c.is_known), *still]
    return smooth, needed


def _domain(
    formula: Formula, scalar: Expr, needed: list[Condition], symbols: list[Expr]
) -> tuple[dict[str, Any], list[Expr], list[str]]:
    """The fields of a problem that limit its variables, with all their symbols and warnings."""
    variables = formula.variables
    constraints, hypotheses = _constraints(formula)
    limiting = [c.slack for c in constraints] + [c.subject for c in hypotheses]
    sides = [side for c in constraints for side in (c.left, c.right)]
    needed = needed + _needs(*limiting, *filter(is_plain, sides))
    has_jumps = any(node.data == "sign" for node in walk(scalar, *limiting))
    if constraints and has_jumps:
        raise MatcalcError("under constraints the functions must be continuous, and sign is not")
    needed = [c for c in dict.fromkeys(needed) if not c.is_known or _can_be_zero(c)]
    others = symbols_in(*(f for f in limiting if set(symbols_in(f)) & set(variables)))
    symbols = list(dict.fromkeys([*symbols, *others]))
    stated = [c for symbol in symbols for c in _declared(symbol)]
    stated = [c for c in stated if c.requirement != "nonnegative" or c.subject not in variables]
    stated += [c for c in hypotheses if set(symbols_in(c.subject)) <= set(symbols)]
    positive = [c.subject for c in needed + stated if c.requirement == "positive"]
    needed = [c for c in needed if c.requirement == "positive" or c.subject not in positive]
    strict = (c.subject for c in stated if c.requirement == "positive")
    fields = {
        "conditions": tuple(c for c in needed + stated if c.requirement != "nonnegative"),
        "edges": tuple(c.subject for c in needed if c.requirement == "nonnegative"),
        "parameter_bounds": tuple(c.subject for c in stated if c.requirement == "nonnegative"),
        "constraints": tuple(constraints),
        "is_narrowed": not has_jumps and not set(variables).isdisjoint(symbols_in(*strict)),
    }
    odd_roots = _odd_root_warnings(walk(formula.expr), [*positive, *limiting])
    return fields, symbols, formula.warnings + odd_roots


def _needs(*formulas: Expr) -> list[Condition]:
    return [c for node in walk(*formulas) if type(node) not in _TOTAL for c in needed_by(node)]


def _odd_root_warnings(parts: Sequence[Expr], positive: Sequence[Expr]) -> list[str]:
    for node in parts:
        if isinstance(node, nodes.Power) and isinstance(node.exponent, nodes.Number):
            exponent = node.exponent.value
            if exponent.denominator not in (3, 7, 9) or node.base in positive:
                continue
            if not Condition(node.base, "nonnegative").is_known and symbols_in(node.base):
                real = build.power(build.apply("abs", node.base), node.exponent)
                if exponent.numerator % 2:
                    real = build.mul(build.apply("sign", node.base), real)
                advice = f"for the real root, write {show(real, 'ascii')}"
                return [f"{show(node)} has no value for a negative base; {advice}"]
    return []


def _without_needless_kink(node: Expr) -> Expr:
    """|u|² is u², and ‖u‖² is the sum of the squares."""
    if isinstance(node, nodes.Power) and isinstance(node.exponent, nodes.Number):
        base, exponent = node.base, node.exponent.value
        if isinstance(base, nodes.Apply) and base.name == "abs" and exponent % 2 == 0:
            return build.power(base.arg, node.exponent)
        if isinstance(base, nodes.Power) and is_nonnegative(base.base):
            return build.power(base.base, build.mul(base.exponent, node.exponent))
    return node


def _can_be_zero(condition: Condition) -> bool:
    """A root's argument that is known to be at least 0 may still make a cone."""
    return (
        condition.requirement == "nonnegative"
        and not Condition(condition.subject, "positive").is_known
    )


def _declared(symbol: Expr) -> list[Condition]:
    properties = symbol.data.properties
    if properties & {Property.BINARY, Property.SIGNS}:
        raise MatcalcError(f"{show(symbol)} is declared to take only two values")
    if Property.INTEGER in properties:
        raise MatcalcError(
            f"critical points are not sought with the integer {show(symbol)}",
            hint="give it a value, or leave it real",
        )
    found = [(side, need) for one, (side, need) in _DECLARED.items() if one in properties][:1]
    return [Condition(build.mul(build.number(side), symbol), need) for side, need in found]


def _constraints(formula: Formula) -> tuple[list[Constraint], list[Condition]]:
    """What is stated of the variables with =, ≤ or ≥; and all else that is stated."""
    variables = set(formula.variables)
    relations = list(formula.hypotheses)
    for v in formula.variables:
        if Condition(v, "nonnegative") in _declared(v):
            relations.append(Relation(v, "≥", build.ZERO))
        if {Property.ORTHONORMAL_COLUMNS, Property.ORTHONORMAL_ROWS} & v.data.properties:
            relations.append(Relation(build.power(v, build.TWO), "=", build.ONE))
    constraints: dict[tuple[Expr, bool], Constraint] = {}
    others = []
    for relation in relations:
        left, sign, right = relation
        if sign not in "=≤≥" or not left.is_scalar or not variables & set(symbols_in(left, right)):
            others.append(_stated(relation))
            continue
        if not variables & set(symbols_in(left)):
            left, sign, right = right, MIRRORED.get(sign, sign), left  # type: ignore[assignment]
        slack = in_scalars(build.sub(right, left) if sign == "≤" else build.sub(left, right))
        slack = rewrite(slack, _without_needless_kink)
        constraints.setdefault((slack, sign == "="), Constraint(left, sign, right, slack))

    def place(c: Constraint) -> tuple[int, bool]:
        """Bounds on one variable come last, each lower one before its upper one."""
        is_bound = (
            c.left in variables and c.sign != "=" and not variables & set(symbols_in(c.right))
        )
        return (formula.variables.index(c.left), c.sign == "≤") if is_bound else (-1, False)

    return sorted(constraints.values(), key=place), others


def _stated(hypothesis: Relation) -> Condition:
    if hypothesis.sign not in _STATED or not hypothesis.left.is_scalar:
        raise MatcalcError(
            f"cannot use {show_relation(hypothesis)} here",
            hint="a constraint compares two numbers, and has a variable in it",
        )
    side, requirement = _STATED[hypothesis.sign]
    difference = build.mul(build.number(side), build.sub(hypothesis.left, hypothesis.right))
    return Condition(in_scalars(difference), requirement)
