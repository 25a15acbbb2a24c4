"""The points and families found so far, in exact numbers, and the bounds that apply."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from matcalc.algebra.numbers.evaluation import Place, evaluate, integers_in, written
from matcalc.algebra.numbers.reals import (
    ONE,
    ZERO,
    Real,
    Undefined,
    as_float,
    formula_of,
    known_sign,
    sign,
)
from matcalc.budget import Undecided
from matcalc.critical.kinds.families import FamilyKind
from matcalc.critical.kinds.points import Classified
from matcalc.critical.problem import Problem
from matcalc.critical.solving.solutions import Doubts, Locus, satisfies
from matcalc.expr.conditions import Condition
from matcalc.notation.sentences import Text, bracketed

_MOST_JOINED = 100


class Found(NamedTuple):
    """A family before it is recorded."""

    locus: Locus
    kind: FamilyKind | None
    within: Sequence[Condition] = ()  # the smooth piece on which it lies


class Collected:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.function = problem, problem.objective()
        self.box, self.doubts = problem.ranges(), Doubts()
        self.window = problem.box_conditions if problem.box else []
        self.points: list[Classified] = []
        self.families: list[Found] = []
        self.rough_points: list[Classified] = []
        self.rough_sets: list[Found] = []
        self.levels: list[Real] = []  # critical values, also of points outside the window
        self.has_all_levels = True

    def meets_window(self, found: Found) -> bool:
        """False only if it is proved not to."""
        if not self.window or any(
            satisfies(p, [*self.window, *found.within]) for p in found.locus.samples
        ):
            return True
        from matcalc.critical.solving.numerical import misses_box

        conditions = [*self.function.conditions, *found.within, *self.window]
        positive = [c.subject for c in conditions if c.requirement != "nonzero"]
        unknowns = [*self.problem.variables, *integers_in(*found.locus.residuals)]
        with contextlib.suppress(Undecided):
            return not misses_box(found.locus.residuals, positive, unknowns, self.box)
        return True


def named(place: Place) -> Text:
    return bracketed([written(x) for x in place.values()])


def with_shortest_periods(families: Sequence[Found]) -> list[Found]:
    """Join x = 2kπ and x = π + 2kπ into x = kπ, if they have one kind and one value."""
    kept: list[Found] = []
    for family in families:
        at = 0
        while at < len(kept) < _MOST_JOINED:
            if both := _joined(kept[at], family):
                del kept[at]
                family, at = both, 0
            else:
                at += 1
        kept.append(family)
    return kept


def _is_alike(a: FamilyKind | None, b: FamilyKind | None) -> bool:
    """Each has one proved kind and one value, and they are the same."""
    if not (a and b and a.is_proved and b.is_proved and len(a.pieces) == len(b.pieces) == 1):
        return False
    if a.pieces[0].kind != b.pieces[0].kind or a.value is None or b.value is None:
        return False
    return known_sign(a.value - b.value) == 0 and not integers_in(written(a.value))


def _joined(a: Found, b: Found) -> Found | None:
    p, q = a.locus, b.locus
    if p.equations or q.equations or p.values.keys() != q.values.keys() or a.within != b.within:
        return None
    differing = [v for v in p.values if p.values[v] is not q.values[v]]
    if len(differing) != 1 or len(integers := integers_in(p.values[v := differing[0]])) != 1:
        return None
    (k,) = integers
    if k in integers_in(*(x for w, x in p.values.items() if w is not v)):
        return None
    with contextlib.suppress(Undecided, Undefined):
        starts = [evaluate(locus.values[v], {k: ZERO}) for locus in (p, q)]
        half = (evaluate(p.values[v], {k: ONE}) - starts[0]) / 2
        differences = [
            evaluate(locus.values[v]) - start - 2 * half * evaluate(k)
            for locus, start in zip((p, q), starts, strict=True)
        ]
        gap = starts[1] - starts[0]
        if all(sign(x) == 0 for x in [*differences, gap * gap - half * half]) and _is_alike(
            a.kind, b.kind
        ):
            start = min(starts, key=lambda x: (round(abs(as_float(x)), 9), -as_float(x)))
            return a._replace(
                locus=p._replace(values=p.values | {v: formula_of(start + half * evaluate(k))})
            )
    return None
