"""Classifying one critical point: the second-derivative test, and then whatever it takes."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from matcalc.algebra.budget import budget
from matcalc.algebra.finite import independent_blocks
from matcalc.algebra.numbers.evaluation import Place, roughly, written
from matcalc.algebra.numbers.linear import Inertia, Matrix, inertia
from matcalc.algebra.numbers.reals import Real, Undefined, is_exact, known_sign
from matcalc.budget import Undecided
from matcalc.critical.kinds.degenerate import (
    Factored,
    Splitting,
    by_first_derivative,
    by_straight_lines,
)
from matcalc.critical.kinds.restriction import across
from matcalc.critical.kinds.verdicts import Verdict, extremum
from matcalc.critical.objective import Objective, degree_of
from matcalc.critical.solving.solutions import Locus
from matcalc.expr import build, nodes
from matcalc.expr.traverse import symbols_in
from matcalc.notation.sentences import joined, say

Test = Literal["minimum", "maximum", "saddle", "inconclusive"]

_METHOD_BUDGET = 60_000
_ORDERS = (6, 12, 24, 48)

OPEN = Verdict("undecided", say("no test here settles it"))
_BY_TEST = {
    "minimum": Verdict("minimum", say("the Hessian is positive definite"), True, True),
    "maximum": Verdict("maximum", say("the Hessian is negative definite"), True, True),
    "saddle": Verdict("saddle", say("the Hessian has eigenvalues of both signs"), None, True),
}


class Classified(NamedTuple):
    place: Place
    value: Real
    hessian: Matrix | None  # None where there is none, or it is not known to exist
    signs: Inertia | None  # None where they could not be told
    verdict: Verdict

    @property
    def test(self) -> Test:
        return outcome(self.signs)


def outcome(signs: Inertia | None) -> Test:
    if signs is not None and signs.positive and signs.negative:
        return "saddle"
    if signs is None or signs.zero:
        return "inconclusive"
    return "minimum" if signs.positive else "maximum"


def classify(
    objective: Objective,
    place: Place,
    is_isolated: bool | None,
    loci: Sequence[Locus] = (),
    allowance: float = 4 * _METHOD_BUDGET,
) -> Classified:
    """`is_isolated` among critical points, if that is known; the `loci` may pass through it."""
    value = objective.best_value_at(place)
    hessian, signs = _hessian(objective, place)
    if (test := outcome(signs)) != "inconclusive":
        assert signs is not None
        verdict = _BY_TEST[test]._replace(is_isolated=False) if signs.zero else _BY_TEST[test]
        return Classified(place, value, hessian, signs, verdict)
    with budget(allowance):
        verdict = first_verdict(
            _methods(objective, place, value, hessian, signs, is_isolated, loci)
        )
    if verdict.kind in ("minimum", "maximum") and verdict.strict is None:
        # An analytic function is constant on its critical set nearby, and nowhere else extreme.
        verdict = verdict._replace(strict=is_isolated)
    return Classified(place, value, hessian, signs, verdict)


def first_verdict(methods: Iterable[Callable[[], Verdict | None]]) -> Verdict:
    for method in methods:
        with contextlib.suppress(Undecided, Undefined), budget(_METHOD_BUDGET):
            if verdict := method():
                return verdict
    return OPEN


def _hessian(objective: Objective, place: Place) -> tuple[Matrix | None, Inertia | None]:
    """In balls where exact arithmetic is costly, unless only that can tell the signs."""
    hessian = None
    for is_rough in (False, True) if degree_of(place) <= 4 else (True, False):
        candidate = roughly(place) if is_rough else place
        with contextlib.suppress(Undecided), budget(_METHOD_BUDGET):
            hessian = objective.hessian_at(candidate)
            return hessian, inertia(hessian)
    return hessian, None


def by_bound(objective: Objective, value: Real) -> Verdict | None:
    """The formula's own structure bounds it, and the bound is reached."""
    for side, bound in zip((1, -1), objective.bounds, strict=True):
        if bound is not None and known_sign(value - bound) == 0:
            reason = say(
                "$f {} {}$ everywhere, by its form, with equality here",
                "≥" if side > 0 else "≤",
                written(bound),
            )
            return Verdict(extremum(side), reason, is_global=True)
    return None


def _methods(
    objective: Objective,
    place: Place,
    value: Real,
    hessian: Matrix | None,
    signs: Inertia | None,
    is_isolated: bool | None,
    loci: Sequence[Locus],
) -> Iterator[Callable[[], Verdict | None]]:
    """Those with the plainest reasons first."""
    factored = functools.cache(lambda: Factored(objective, place))
    yield lambda: by_bound(objective, value)
    if not is_isolated:
        yield lambda: factored().by_squares()
    yield lambda: by_straight_lines(objective, place)
    if hessian is not None and signs is not None:
        for locus in loci:
            yield functools.partial(across, objective, place, locus, signs)
        orders = _ORDERS if is_isolated is not False else _ORDERS[:2]
        yield functools.partial(_by_splitting, objective, place, signs, orders)
    yield lambda: by_separate_terms(
        objective, place, lambda part, own: classify(part, own, is_isolated or None)
    )
    if is_isolated and len(place) == 1 and not is_exact(*place.values()):
        yield lambda: by_first_derivative(objective, place)
    yield lambda: factored().by_squares()
    yield lambda: factored().by_definite_factors()
    yield lambda: factored().by_cells()


def _by_splitting(
    objective: Objective, place: Place, signs: Inertia, orders: Sequence[int]
) -> Verdict | None:
    splitting = Splitting(objective, place, objective.hessian_at(place), signs)
    return next(filter(None, map(splitting.verdict, orders)), None)


def by_separate_terms(
    objective: Objective, place: Place, judge: Callable[[Objective, Place], Classified]
) -> Verdict | None:
    """A sum of functions of different variables has an extremum where each has one, of one kind."""
    formula, variables = objective.formula, objective.variables
    terms = [
        t for t in (formula.args if isinstance(formula, nodes.Add) else [formula]) if symbols_in(t)
    ]
    blocks = independent_blocks([[variables.index(v) for v in symbols_in(term)] for term in terms])
    if len(blocks) == 1 and len(blocks[0][1]) == len(variables):
        return None
    parts = [
        Objective(build.add(*(terms[at] for at in members)), [variables[at] for at in own])
        for members, own in blocks
    ]
    verdicts = [judge(part, {v: place[v] for v in part.variables}).verdict for part in parts]
    reasons = [
        say("${}$ has a {}", part.formula, v.kind)
        for part, v in zip(parts, verdicts, strict=True)
        if v.kind != "undecided"
    ]
    kinds = {verdict.kind for verdict in verdicts}
    # A part whose extremum is not strict may be constant, and have both kinds at once.
    if "saddle" in kinds or {v.kind for v in verdicts if v.strict} >= {"minimum", "maximum"}:
        return Verdict("saddle", joined(reasons, " and "))
    if len(kinds) != 1 or "undecided" in kinds:
        return None
    is_strict = all(v.strict for v in verdicts) and sum(len(own) for _, own in blocks) == len(
        variables
    )
    return Verdict(kinds.pop(), joined(reasons, " and "), is_strict or None)


def shows_isolation(
    objective: Objective, point: Classified, allowance: float = _METHOD_BUDGET
) -> bool:
    """Whether the point's own expansion proves that no other critical point is near."""
    if point.verdict.is_isolated:
        return True
    if point.hessian is not None and point.signs is not None and point.test != "saddle":
        with contextlib.suppress(Undecided, Undefined), budget(min(allowance, _METHOD_BUDGET)):
            splitting = Splitting(objective, point.place, point.hessian, point.signs)
            verdicts = map(splitting.verdict, _ORDERS[:2])
            return any(verdict and verdict.is_isolated for verdict in verdicts)
    return False
