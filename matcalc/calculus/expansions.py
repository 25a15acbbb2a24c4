"""Directional derivatives, and Taylor polynomials of first and second order."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from matcalc.calculus import derive
from matcalc.calculus.differential import conditions
from matcalc.calculus.entries import written_out
from matcalc.calculus.positions import named_values
from matcalc.errors import MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Condition
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.traverse import size_names_in, substitute, symbols_in
from matcalc.guard import guarded
from matcalc.notation.formula import Formula, read
from matcalc.notation.lines import Line, Printable
from matcalc.notation.printing import show
from matcalc.notation.sentences import Text, bracketed, joined, listed, say
from matcalc.numeric import balls
from matcalc.numeric.constraints import Constraint
from matcalc.numeric.matrices import NoValue, Undefined
from matcalc.numeric.points import Point
from matcalc.numeric.precision import working_precision
from matcalc.simplify import tidy

Values = dict[Symbol, Expr]


@dataclass(frozen=True, repr=False)
class Expansion(Printable):
    """A Taylor polynomial or a directional derivative."""

    heading: Text
    label: Text  # what stands before the formula
    expr: Expr
    conditions: Sequence[Condition]

    def lines(self, steps: bool = False) -> list[Line]:
        lines = [Line(say("{}:", self.heading)), Line(say("${} {}$", self.label, self.expr), 1)]
        if self.conditions:
            lines.append(Line(say("provided {}", listed(self.conditions)), 1))
        return lines

    def to_dict(self) -> dict[str, Any]:
        return {
            "description": str(self.heading),
            "result": show(self.expr),
            "latex": show(self.expr, "latex"),
            "conditions": [str(say("{}", one)) for one in self.conditions],
        }


@guarded
def taylor(expr: Any, wrt: Any = None, let: str = "", at: str = "", order: int = 2) -> Expansion:
    """The Taylor polynomial of a scalar formula, about a point such as "(1, 0)" or "X = I".

    Without a point it is for a step dx from x.

    >>> print(taylor("x^3 y^2", at="(1, 1)", order=1))
    to first order, about (x, y) = (1, 1):
      f ≈ 1 + 3(x − 1) + 2(y − 1)
    """
    if order not in (1, 2):
        raise MatcalcError("a Taylor polynomial has order 1 or 2 here")
    formula, (centre,) = _read(expr, wrt, let, at)
    variables = _variables(formula)
    if centre and (missing := [x for x in variables if x not in centre]):
        raise MatcalcError(f"the point has no value for {', '.join(map(show, missing))}")
    needs = _still_open(formula, order, centre)
    terms = [_at(formula, formula.expr, centre)]
    for count in range(1, order + 1):
        choices = itertools.combinations_with_replacement(variables, count)
        terms += [_term(formula, chosen, centre) for chosen in choices]
    heading = say("to {} order", ("first", "second")[order - 1])
    label = say("f ≈")
    if centre:
        heading = say("{}, about {}", heading, _place(variables, centre))
    else:
        label = say("f({}) ≈", joined(build.add(x, build.differential_of(x)) for x in variables))
    return Expansion(heading, label, build.add(*terms), needs)


@guarded
def directional(
    expr: Any, wrt: Any = None, let: str = "", *, direction: str, at: str = ""
) -> Expansion:
    """The rate of change of a scalar formula in a direction.

    A direction in numbers is scaled to length 1, as a calculus course does. One in symbols is not.

    >>> print(directional("x^2 y", direction="(3, 4)", at="(1, 2)"))
    along the unit vector (3/5, 4/5), at (x, y) = (1, 2):
      D_u f = 16/5
    """
    formula, (centre, way) = _read(expr, wrt, let, at, direction)
    variables = _variables(formula)
    if set(way) != set(variables):
        raise MatcalcError(
            f"a direction has one entry for each of {', '.join(map(show, variables))}"
        )
    steps = [way[x] for x in variables]
    is_numeric = not symbols_in(*steps) and not size_names_in(*steps)
    if is_numeric:
        square = _plain(build.add(*(build.inner(step, step) for step in steps)))
        if build.is_zero(square):
            raise MatcalcError("the direction is zero")
        steps = [_plain(build.div(step, build.power(square, build.HALF))) for step in steps]
    needs = _still_open(formula, 1, centre)
    slopes = (substitute(derive.gradient(formula.expr, x), centre) for x in variables)
    rate = _at(formula, build.add(*map(build.inner, slopes, steps)), {})
    heading = say("along {}${}$", "the unit vector " * is_numeric, bracketed(steps))
    if centre:
        heading = say("{}, at {}", heading, _place(list(centre), centre))
    return Expansion(heading, say("D_u f ="), rate, needs)


def _read(expr: Any, wrt: Any, let: str, *texts: str) -> tuple[Formula, list[Values]]:
    """Each value is read as the other side of an equation, which gives I and 0 their sizes."""
    first = read(expr, wrt, let, expect="scalar", variables="one")
    given = [named_values(text, first.variables) if text.strip() else {} for text in texts]
    if not any(given):
        return first, [{} for _ in texts]
    kinds = [
        f"{show(x, 'ascii')}: {'scalar' if x.is_scalar else 'vector' if x.is_vector else 'matrix'}"
        for x in first.symbols
        if not x.over
    ]
    equations = [f"1 {name} = {value}" for values in given for name, value in values.items()]
    names = ",".join(show(x, "ascii") for x in first.variables)
    formula = read(expr, names, "\n".join([let, *kinds, *equations]), expect="scalar")
    stated = formula.hypotheses[: -len(equations)]
    found = iter(formula.hypotheses[-len(equations) :])
    points = [
        {left: right for left, _, right in itertools.islice(found, len(values))} for values in given
    ]
    for left, right in (pair for point in points for pair in point.items()):
        if left not in symbols_in(formula.expr, *formula.variables):
            raise MatcalcError(f"the formula has no {show(left)}")
        if set(symbols_in(right)) & set(formula.variables):
            raise MatcalcError(f"the value for {show(left)} may not have a variable in it")
    return replace(formula, hypotheses=stated), points  # type: ignore[return-value]


def _variables(formula: Formula) -> list[Symbol]:
    variables = [x for x in formula.variables if isinstance(x, Symbol) and not x.over]
    if len(variables) < len(formula.variables):
        raise MatcalcError("name whole scalars, vectors or matrices as the variables")
    return variables


def _step(x: Symbol, centre: Values) -> Expr:
    if not centre:
        return build.differential_of(x)
    is_origin = isinstance(centre[x], nodes.Explicit) and all(map(build.is_zero, centre[x].args))
    return x if is_origin else build.sub(x, centre[x])


def _term(formula: Formula, by: Sequence[Symbol], centre: Values) -> Expr:
    """The term with the derivative by these variables. A mixed one stands for both orders."""
    is_square = len(set(by)) < len(by)
    function = build.mul(build.HALF if is_square else build.ONE, formula.expr)
    steps = [_step(x, centre) for x in by]
    if any(not (x.is_scalar or x.is_vector) for x in by):
        probes = [build.symbol(f"{x.name}#step", x.shape) for x in by]
        for x, probe in zip(by, probes, strict=True):
            function = derive.directional(function, x, probe)
        return substitute(_at(formula, function, centre), dict(zip(probes, steps, strict=True)))
    if len(by) == 1:
        return build.inner(_at(formula, derive.gradient(function, by[0]), centre), steps[0])
    bend = _at(formula, derive.hessian(function, *by), centre)
    if bend.is_scalar:
        return build.mul(bend, *([build.power(steps[0], build.TWO)] if is_square else steps))
    return build.matmul(build.transpose(steps[0]), bend, steps[1])


def _place(symbols: Sequence[Symbol], values: Values) -> Text:
    return say("${} = {}$", bracketed(symbols), bracketed([values[x] for x in symbols]))


def _plain(formula: Expr) -> Expr:
    """With arrays of numbers multiplied out."""
    is_explicit = not size_names_in(formula) and all(x.is_scalar for x in symbols_in(formula))
    return tidy(written_out(formula, {}) if is_explicit else formula)


def _at(formula: Formula, part: Expr, centre: Values) -> Expr:
    return tidy(_plain(substitute(part, centre)), formula.hypotheses)


def _still_open(formula: Formula, order: int, centre: Values) -> list[Condition]:
    """What the derivatives need at the point. One that fails is a refusal."""
    left_open = []
    for need in conditions(formula.expr, formula.variables, order):
        try:
            there = need._replace(subject=_plain(substitute(need.subject, centre)))
            is_number = not symbols_in(there.subject) and not size_names_in(there.subject)
            with working_precision(balls.BITS):
                fails = build.is_zero(there.subject) and need.requirement != "nonnegative"
                fails = fails or (
                    is_number and not Constraint.of(there).holds(balls.Evaluator(Point({}, {})))
                )
        except (MatcalcError, NoValue, Undefined):
            fails = True
        if fails:
            raise MatcalcError(f"the derivative needs {say('{}', need)}, which fails here")
        left_open += [there] * (not is_number and not there.is_known)
    return list(dict.fromkeys(left_open))
