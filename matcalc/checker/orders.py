"""≈ to a stated order: the two sides have the same Taylor polynomial."""

from __future__ import annotations

import math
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
