"""The unit vectors i, j and k, as calculus courses write them: bold, or under a hat or an arrow."""

from __future__ import annotations

from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.expr.sizes import Index, Size
from matcalc.notation.meaning.attempt import Attempt, reads
from matcalc.notation.meaning.drafts import ONE, Dim, Draft
from matcalc.parsing.scope import Definition, Parsed, Scope, Survey
from matcalc.parsing.syntax import Syntax

_PLACES = {f"{letter}{mark}": at for at, letter in enumerate("ijk", 1) for mark in ("", "_hat")}


def with_axes(scope: Scope, survey: Survey) -> Scope:
    """The scope in which they are defined, if two are written. One alone may be any vector."""
    written = list(filter(survey.names.__contains__, _PLACES))
    if len(written) < 2:
        return scope
    marked = [name for name in written if name in survey.bold or name.endswith("_hat")]
    axes = [name for name in marked if not scope.knows(name)]
    if len({_PLACES[name] for name in axes}) < 2:
        return scope
    scope = scope.copy()
    for name in axes:
        tree = Syntax("axis", _PLACES[name], (), 0, 1)
        scope.define(name, Definition(Parsed(tree, name, Survey())))
    return scope


@reads("axis")
def _axis(attempt: Attempt, node: Syntax) -> Draft:
    """In the plane, unless k or something else says otherwise."""
    length = Dim()
    attempt.fixed_lengths.append((length, node.value))
    return attempt.draft(length, ONE, _unit_vector, node.value, length)


def _unit_vector(place: int, length: Size) -> Expr:
    unit = build.unit_vector(Index(str(place), length))
    if length.names or length.factor > 3:
        return unit
    return build.explicit([[build.number(int(at + 1 == place))] for at in range(length.factor)])
