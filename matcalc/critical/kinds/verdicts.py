"""What can be concluded about one point, and the curves that show a saddle."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from matcalc.algebra.numbers.evaluation import Place, written
from matcalc.algebra.numbers.reals import ONE, Real, sign
from matcalc.algebra.numbers.series import Series, expand
from matcalc.budget import OutOfBudget, Undecided
from matcalc.critical.objective import Objective
from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.notation.sentences import Text, bracketed, say

Kind = Literal["minimum", "maximum", "saddle", "undecided"]

# For each variable, the coefficients of t, t², … in its distance from the point.
Path = list[dict[int, Real]]


class Curve(NamedTuple):
    """For small t > 0, f changes along it by `size`·t^`power` and smaller terms."""

    path: Path
    power: int
    size: Real

    @property
    def side(self) -> int:
        return sign(self.size)

    def reversed(self) -> Curve:
        path = [{k: c * (-1) ** k for k, c in steps.items()} for steps in self.path]
        return Curve(path, self.power, self.size * (-1) ** self.power)


class Verdict(NamedTuple):
    kind: Kind
    reason: Text
    strict: bool | None = None
    is_isolated: bool = False  # the argument also shows that no other critical point is near
    is_global: bool | None = None
    rises_along: tuple[Expr, ...] = ()
    falls_along: tuple[Expr, ...] = ()


def extremum(side: int) -> Kind:
    """The kind of a point near which f − f(point) has this sign."""
    return "minimum" if side > 0 else "maximum"


def change_along(objective: Objective, place: Place, path: Path, order: int) -> Series:
    """f − f(point) on a curve. Of a critical point the linear term is known to be 0."""
    arguments = {
        v: Series.of({(0,): place[v], **{(k,): c for k, c in steps.items()}}, 1, order)
        for v, steps in zip(objective.variables, path, strict=True)
    }
    return expand([objective.formula], arguments)[0].above(1)


def curve_along(objective: Objective, place: Place, path: Path, order: int) -> Curve | None:
    lead = change_along(objective, place, path, order).leading()
    return lead and Curve(path, *lead)


def directions(count: int) -> Iterator[list[int]]:
    """The axes, the diagonals of their planes, and the main diagonal; one way along each."""
    for i in range(count):
        yield [int(k == i) for k in range(count)]
    for (i, j), side in itertools.product(itertools.combinations(range(min(count, 6)), 2), (1, -1)):
        yield [1 if k == i else side if k == j else 0 for k in range(count)]
    if count > 2:
        yield [1] * count


def straight_curves(objective: Objective, place: Place, order: int) -> Iterator[Curve]:
    for direction in directions(len(objective.variables)):
        path = [{1: ONE * step} if step else {} for step in direction]
        try:
            if curve := curve_along(objective, place, path, order):
                yield curve
        except OutOfBudget:
            raise
        except Undecided:
            continue


def shortened(objective: Objective, place: Place, curve: Curve) -> Curve:
    """The curve without its higher powers of t, as far as f still starts out the same way."""
    for last in range(1, max(k for steps in curve.path for k in steps)):
        path = [{k: c for k, c in steps.items() if k <= last} for steps in curve.path]
        with contextlib.suppress(Undecided):
            shorter = curve_along(objective, place, path, curve.power)
            if shorter and (shorter.side, shorter.power) == (curve.side, curve.power):
                return shorter
    return curve


def saddle_by(objective: Objective, place: Place, curves: Sequence[Curve]) -> Verdict | None:
    """A saddle, if f rises along one of the curves and falls along one, either way."""
    t = objective.new_symbol("tsu")

    def formulas(curve: Curve) -> tuple[Expr, ...]:
        return tuple(
            build.add(written(place[v]), *(_term(c, t, k) for k, c in sorted(steps.items())))
            for v, steps in zip(objective.variables, curve.path, strict=True)
        )

    def course(curve: Curve) -> Text:
        where = say("{} = {}", bracketed(objective.variables), bracketed(formulas(curve)))
        return say("along ${}$, $f$ changes by ${} + …$", where, _term(curve.size, t, curve.power))

    if odd := next((curve for curve in curves if curve.power % 2), None):
        up, down = sorted([odd, odd.reversed()], key=lambda curve: -curve.side)
        ways = ("rises", "falls")[:: odd.side]
        reason = say(
            "{}, so it {} for ${} > 0$ and {} for ${} < 0$", course(odd), ways[0], t, ways[1], t
        )
    else:
        sides = {curve.side: curve for curve in reversed(curves)}
        if len(sides) < 2:
            return None
        up, down = sides[1], sides[-1]
        reason = say("{} and rises; {} and falls", course(up), course(down))
    return Verdict("saddle", reason, rises_along=formulas(up), falls_along=formulas(down))


def _term(coefficient: Real, t: Expr, power: int) -> Expr:
    return build.mul(written(coefficient), build.power(t, build.number(power)))
