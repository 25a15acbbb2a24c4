"""Implicit derivatives. On the curve F(x, y) = 0, dy/dx stands for −F_x/F_y."""

from __future__ import annotations

import re
from dataclasses import replace

from matcalc.checker.examining import Examination
from matcalc.checker.lines import differentiates
from matcalc.checker.questions import with_unknowns
from matcalc.checker.record import Equation
from matcalc.checker.tries import Try

_D = r"(?:d|∂|\\partial|\\mathrm\s*\{d\})\s*"
_RATE = re.compile(
    rf"\\[dt]?frac\s*\{{\s*{_D}(?P<of>[yz])\s*\}}\s*\{{\s*{_D}(?P<by>[xy])\s*\}}"
    rf"|{_D}(?P<slashed>[yz])\s*/\s*{_D}(?P<under>[xy])\b|y['′](?!['′(])"
)


def curve_of(examination: Examination) -> Equation | None:
    """The latest equation in x and y, if the line has dy/dx and no other derivative."""
    line, step = examination.line, examination.line.step
    rates = {_names(match) for match in _RATE.finditer(step.text)}
    if len(rates) != 1 or step.sign != "=" or line.link.has_cue("supposes", "solves", "defines"):
        return None
    ((of, by),) = rates
    if of in step.scope.definitions or re.search(
        r"∂|\\partial|\bd[A-Z]?\b", _RATE.sub("", step.text)
    ):
        return None
    curves = (
        one
        for one in examination.record.bearing_on(line, {of})
        if one.context.part.problem is line.context.part.problem
        if one.statement.sign == "=" and {of, by} <= one.names and one.standing != "stationary"
        if not any(
            _RATE.search(side.text) or differentiates(side.tree) for side in one.statement[::2]
        )
        if not any(side.survey.is_linear_algebra for side in one.statement[::2])
    )
    return next(curves, None)


def examine(examination: Examination, curve: Equation) -> Try | None:
    step = examination.line.step
    of, by = _names(next(_RATE.finditer(step.text)))
    zero = f"(({curve.statement.left.text}) - ({curve.statement.right.text}))"
    rate = f"(-(∇_{{{by}}} {zero}) / (∇_{{{of}}} {zero}))"
    left, right = (_RATE.sub(lambda _: rate, side) for side in (step.left, step.right))
    # y′ may have made y look like a vector.
    scope = with_unknowns(step.scope, (x for x in (of, by) if not step.scope.knows(x)))
    step = replace(step, left=left, right=right, scope=scope)
    found = examination.attempt("implicit", step, (curve,))
    return found or examination.attempt(
        "implicit", replace(step, given=(curve.statement,)), (curve,)
    )


def _names(match: re.Match[str]) -> tuple[str, str]:
    return match["of"] or match["slashed"] or "y", match["by"] or match["under"] or "x"
