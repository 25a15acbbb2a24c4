"""A point on a kink or a root's edge: whether f has a gradient there, and its kind."""

from __future__ import annotations

import contextlib
import math
from typing import Literal, NamedTuple

from flint import fmpq

from matcalc.algebra.budget import budget
from matcalc.algebra.cells import cells_around
from matcalc.algebra.numbers.bounds import range_of
from matcalc.algebra.numbers.evaluation import Place, evaluate, evaluate_all, sign_at
from matcalc.algebra.numbers.linear import dot, inertia, inverse
from matcalc.algebra.numbers.reals import ONE, ZERO, Real, Undefined, known_sign, sign
from matcalc.algebra.numbers.series import Series, around, expand
from matcalc.budget import Undecided
from matcalc.calculus.derive import gradient
from matcalc.critical.kinds.along_kinks import Crease
from matcalc.critical.kinds.degenerate import SADDLE_BY_CELLS, level_polynomial
from matcalc.critical.kinds.points import (
    Classified,
    by_bound,
    by_separate_terms,
    classify,
    first_verdict,
)
from matcalc.critical.kinds.verdicts import Verdict, directions, extremum
from matcalc.critical.objective import Objective, is_algebraic
from matcalc.critical.solving.lifting import rational_function
from matcalc.critical.solving.smooth_pieces import is_kink, is_root, kink_arguments, smooth_pieces
from matcalc.critical.solving.solutions import replaced
from matcalc.expr import build, nodes
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import walk
from matcalc.notation.sentences import bracketed, say

_BUDGET = 40_000

Slope = Literal["zero", "nonzero", "none", "unknown"]  # what the gradient is


class _Ray(NamedTuple):
    """f changes by size·t^power and smaller terms. Without a power, it leaves the domain."""

    direction: list[int]
    power: fmpq | None
    size: Real = ZERO

    @property
    def slope(self) -> Real:
        return self.size if self.power == 1 else ZERO


class RoughPoint:
    """A point of the domain at which an absolute value's or a root's argument is zero."""

    def __init__(self, objective: Objective, place: Place) -> None:
        self._objective, self._place = objective, place
        self._value = evaluate(objective.formula, place)
        self._roots = list(filter(is_root, walk(objective.formula)))
        self._rays: list[_Ray] = []
        self._has_all_rays = True
        for direction in directions(len(place)):
            for way in (direction, [-step for step in direction]):
                try:
                    with budget(_BUDGET):
                        self._rays.append(self._ray(way))
                except Undefined:
                    self._rays.append(_Ray(way, None))
                except Undecided:
                    self._has_all_rays = False

    def _ray(self, direction: list[int]) -> _Ray:
        # With t = sᵏ, every root of a power of t is a whole power of s.
        stretch = 2 * math.lcm(*(node.args[1].data.denominator for node in self._roots))
        if stretch > 60:
            raise Undecided("the roots are too high")
        arguments = {
            v: Series.of({(0,): self._place[v], (stretch,): ONE * step}, 1, 8 * stretch)
            for v, step in zip(self._objective.variables, direction, strict=True)
        }
        (series,) = expand([self._objective.formula], arguments)
        if lead := series.plus(series.number(-self._value)).leading():
            return _Ray(direction, fmpq(lead[0], stretch), lead[1])
        if series.order < stretch:
            raise Undecided("the expansion is too short")
        return _Ray(direction, fmpq(series.order + 1, stretch))

    def slope(self) -> Slope:
        rays = {tuple(ray.direction): ray for ray in self._rays}
        for direction, ray in rays.items():
            if ray.power is None or ray.power < 1:
                return "none"
            opposite = rays.get(tuple(-step for step in direction))
            if opposite and known_sign(ray.slope + opposite.slope):
                return "none"
        with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
            if Crease(self._objective, self._place).has_no_gradient:
                return "none"
        if any(known_sign(ray.slope) for ray in self._rays):
            return "nonzero"  # if there is a gradient at all
        if len(self._place) == 1 and self._has_all_rays:
            return "zero"
        with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
            if self._flatness(self._objective.formula) > 1:
                return "zero"
        return "unknown"

    @property
    def first_slope(self) -> Real:
        return self._rays[0].slope

    def _is_rough(self, formula: Expr) -> bool:
        return any(
            (is_kink(node) or node in self._roots) and not sign_at(node.args[0], self._place)
            for node in walk(formula)
        )

    def _flatness(self, node: Expr) -> Real:
        """A ν such that the formula changes by O(|h|^ν) when the point moves by h."""
        place = self._place
        if not self._is_rough(node):
            lowest = expand([node], around(place, 4))[0].above(0).lowest()
            return fmpq(sum(next(iter(lowest))) if lowest else 5)
        if isinstance(node, nodes.Add):
            smooth = [term for term in node.args if not self._is_rough(term)]
            rough = [term for term in node.args if term not in smooth]
            return min(map(self._flatness, [build.add(build.ZERO, *smooth), *rough]))
        vanishes = [sign_at(arg, place) == 0 for arg in node.args]
        orders = [self._flatness(arg) for arg in node.args]
        if isinstance(node, nodes.Mul) and any(vanishes):
            return sum(
                (order for order, is_zero in zip(orders, vanishes, strict=True) if is_zero), ZERO
            )
        if isinstance(node, nodes.Power) and vanishes[0]:
            if node in self._roots and not range_of(node.base).is_nonnegative:
                raise Undecided("the point may be on the edge of the domain")
            return orders[0] * evaluate(node.exponent)
        return ZERO if node.data == "sign" and vanishes[0] else min(orders)

    def classified(self) -> Classified:
        objective = self._objective
        with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
            if (point := self._by_hessian()) and point.test != "inconclusive":
                return point
        verdict = first_verdict(
            [
                self._by_rays,
                lambda: by_separate_terms(objective, self._place, self._judge_part),
                lambda: Crease(objective, self._place).verdict(),
                self._by_cone,
                self._by_cells,
                lambda: by_bound(objective, self._value),
            ]
        )
        if verdict.kind in ("minimum", "maximum") and (
            bound := by_bound(self._objective, self._value)
        ):
            verdict = verdict._replace(is_global=bound.kind == verdict.kind or None)
        return Classified(self._place, self._value, None, None, verdict)

    def _by_hessian(self) -> Classified | None:
        """The second-derivative test still holds if the terms that are not smooth are o(|h|²)."""
        formula = self._objective.formula
        terms = formula.args if isinstance(formula, nodes.Add) else (formula,)
        rough = [term for term in terms if self._is_rough(term)]
        smooth = build.add(build.ZERO, *(term for term in terms if term not in rough))
        if (
            kink_arguments(smooth)
            or self.slope() != "zero"
            or any(self._flatness(term) <= 2 for term in rough)
        ):
            return None
        point = classify(
            Objective(smooth, self._objective.variables), self._place, None, allowance=0
        )
        return point._replace(value=self._value)

    def _judge_part(self, part: Objective, place: Place) -> Classified:
        if self._is_rough(part.formula):
            return RoughPoint(part, place).classified()
        if any(map(sign, part.gradient_at(place))) or kink_arguments(part.formula):
            raise Undecided("a smooth term is not stationary")
        return classify(part, place, None)

    def _by_rays(self) -> Verdict | None:
        inside = [ray for ray in self._rays if ray.power is not None]
        sides = {sign(ray.size): ray for ray in reversed(inside)}
        if 1 in sides and -1 in sides:
            if len(self._place) == 1:
                return Verdict("saddle", say("$f$ rises on one side of it and falls on the other"))
            up, down = (
                bracketed([build.number(s) for s in sides[side].direction]) for side in (1, -1)
            )
            reason = "$f$ rises in the direction ${}$ and falls in the direction ${}$"
            return Verdict("saddle", say(reason, up, down))
        if len(self._place) > 1 or not self._has_all_rays or len(sides) != 1 or 0 in sides:
            return None
        (side,) = sides
        where = "on both sides of it" if len(inside) == 2 else "into the domain"
        return Verdict(
            extremum(side), say("$f$ {} {}", "rises" if side > 0 else "falls", where), True
        )

    def _by_cone(self) -> Verdict | None:
        """For f = F(x, w) with F smooth and one root w, which outweighs |h|² for small h.

        An example is w = √(x² + y²) at the origin, where h is the step from the point.
        """
        variables, place = self._objective.variables, self._place
        cones = [node for node in self._roots if sign_at(node.args[0], place) == 0]
        if len(cones) != 1:
            return None
        base, exponent = (cone := cones[0]).args
        if self._is_rough(base) or exponent.data >= 1:
            return None
        w = build.symbol("cone")
        outer = replaced(self._objective.formula, {cone: w})
        if any(is_kink(node) for node in walk(outer)):
            return None
        radicand = Objective(base, variables)
        bowl = radicand.hessian_at(place)
        if any(map(sign, radicand.gradient_at(place))) or inertia(bowl).positive < len(variables):
            return None
        *tilt, pull = evaluate_all([gradient(outer, v) for v in [*variables, w]], place | {w: ZERO})
        if not sign(pull) or (exponent.data * 2 > 1 and any(map(sign, tilt))):
            return None
        if exponent.data * 2 == 1:
            # f changes by tilt·h + pull·√(hᵀBh/2), and the tilt does most along B⁻¹·tilt.
            steepest = [dot(row, tilt) for row in inverse(bowl)]
            if (excess := sign(2 * dot(steepest, tilt) - pull * pull)) >= 0:
                reason = say("the rest of $f$ is steeper than the cone ${}$", cone)
                return Verdict("saddle", reason) if excess else None
        reason = say(
            "near the point, the term in ${}$ outweighs the rest of the change in $f$", cone
        )
        return Verdict(extremum(sign(pull)), reason, True)

    def _by_cells(self) -> Verdict | None:
        """For a continuous function whose pieces are rational."""
        objective, variables = self._objective, self._objective.variables
        if not is_algebraic(*self._place.values()) or not isinstance(self._value, fmpq):
            return None
        if any(node.data == "sign" for node in walk(objective.formula)):
            return None
        polys = []
        for (formula,), conditions in smooth_pieces([objective.formula], variables, []):
            ratio, *walls = (
                rational_function(e, variables) for e in (formula, *(c.subject for c in conditions))
            )
            if ratio is None or None in walls:
                return None
            polys += [
                level_polynomial(ratio, self._value),
                *(wall.signed for wall in walls if wall),
            ]
        cells = cells_around([p for p in polys if not p.is_zero()], objective.point(self._place))
        places = [{v: cell[at] for at, v in enumerate(variables)} for cell in cells]
        sides = {sign(evaluate(objective.formula, p) - self._value) for p in places} - {0}
        if len(sides) > 1:
            return SADDLE_BY_CELLS
        side = next(iter(sides), 1)
        reason = say(
            "$f$ {} in none of the regions that meet at the point", "falls" if side > 0 else "rises"
        )
        return Verdict(extremum(side), reason)
