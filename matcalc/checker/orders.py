"""≈ to a stated order: the two sides have the same Taylor polynomial."""

from __future__ import annotations

import math
import re
from dataclasses import replace

from matcalc.calculus.derive import gradient
from matcalc.checker.lines import Line
from matcalc.checker.questions import key_of
from matcalc.expr import build
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.traverse import substitute, symbols_in
from matcalc.judge.steps import Step, read_alone
from matcalc.notation.printing import show
from matcalc.simplify import tidy

_REMAINDER = re.compile(
    r"(?P<rest>.+?)\s*\+\s*(?:O|\\mathcal\s*\{?O\}?)\s*(?:\\left)?\(\s*"
    r"(?P<small>[xhtε]|\\(?:var)?epsilon)\s*\^?\{?(?P<order>[1-9²³⁴⁵⁶⁷⁸]?)\}?\s*(?:\\right)?\)"
)
_DIGITS = str.maketrans("²³⁴⁵⁶⁷⁸", "2345678")


def expanded(line: Line) -> Step | None:
    """With the left side's polynomial in its place, if the order and centre are stated."""
    said, step = line.expansion, line.step
    if said is None or step.sign != "≈" or not line.names:
        return None
    left, right = (read_alone(step, step.parse(side)).exprs[0] for side in (step.left, step.right))
    variables = sorted(symbols_in(left), key=lambda one: one.name)
    given = [
        (name if name.isdigit() else key_of(name), one) for name, one in said.centre.coordinates
    ]
    texts = [one for _, one in sorted(given)] or ["0"] * len(variables)
    is_named = all(name.isdigit() for name, _ in given) or {x for x, _ in given} == line.names
    if len(texts) != len(variables) or not is_named or not all(x.is_scalar for x in variables):
        return None
    if not given and not line.names <= {*"xyzthuv", "theta", "epsilon"}:
        return None  # which of them is small?
    centre = {
        x: read_alone(step, step.parse(one)).exprs[0]
        for x, one in zip(variables, texts, strict=True)
    }
    # Terms of higher order on the right are neither asked for nor wrong.
    beyond = build.sub(right, _polynomial(right, centre, said.order))
    polynomial = tidy(build.add(_polynomial(left, centre, said.order), beyond))
    return replace(step, left=show(polynomial, "ascii"), sign="=")


def with_remainder(line: Line) -> Step | None:
    """The same for f = p + O(hᵏ), where the polynomial p has only lower powers of h."""
    step = line.step
    match = _REMAINDER.fullmatch(step.right)
    if match is None or step.sign != "=" or _REMAINDER.fullmatch(step.left):
        return None
    order = int(match["order"].translate(_DIGITS) or 1) - 1
    left, right, small = (
        read_alone(step, step.parse(x)).exprs[0] for x in (step.left, match["rest"], match["small"])
    )
    is_plain = all(x.is_scalar for x in (left, right, *symbols_in(left, right)))
    if not (
        is_plain and isinstance(small, Symbol) and set(symbols_in(right)) <= set(symbols_in(left))
    ):
        return None
    centre: dict[Symbol, Expr] = {small: build.ZERO}
    if not build.is_zero(tidy(build.sub(right, _polynomial(right, centre, order)))):
        return None  # as in x³ + O(x²), where x is large
    polynomial = show(tidy(_polynomial(left, centre, order)), "ascii")
    return replace(step, left=polynomial, right=match["rest"])


def _polynomial(function: Expr, centre: dict[Symbol, Expr], order: int) -> Expr:
    t = build.symbol("t_0'")
    path: dict[Expr, Expr] = {
        x: build.add(a, build.mul(t, build.sub(x, a))) for x, a in centre.items()
    }
    rate, terms = substitute(function, path), []
    for count in range(order + 1):
        term = substitute(rate, {t: build.ZERO})
        terms.append(build.div(term, build.number(math.factorial(count))))
        rate = gradient(rate, t) if count < order else rate
    return build.add(*terms)
