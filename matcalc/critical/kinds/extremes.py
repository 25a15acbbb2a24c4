"""Whether a local extremum is a global one, over the whole domain."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from functools import cached_property

from flint import fmpq

from matcalc.algebra import polynomials as poly
from matcalc.algebra.budget import budget
from matcalc.algebra.cells import is_nonnegative, open_cells
from matcalc.algebra.numbers.bounds import Box, Range, range_of
from matcalc.algebra.numbers.reals import Real, Undefined, as_float, ball, compare, known_sign
from matcalc.algebra.polynomials import Poly
from matcalc.budget import Undecided
from matcalc.critical.kinds.degenerate import level_polynomial
from matcalc.critical.kinds.points import Classified
from matcalc.critical.kinds.verdicts import directions, extremum
from matcalc.critical.objective import Objective, is_algebraic
from matcalc.critical.solving.lifting import Lifting, rational_function
from matcalc.critical.solving.solutions import satisfies
from matcalc.expr import build

_BUDGET = 3_000
_FAR = fmpq(1000)


def grows(p: Poly, variables: Sequence[int]) -> bool:
    """True proves that p → ∞ far away: its heaviest terms form a definite weighted form."""
    terms = dict(zip(poly.monomials(p), p.coeffs(), strict=True))
    pure = [max((m for m in terms if 0 < m[v] == sum(m)), default=None) for v in variables]
    if not all(m and sum(m) % 2 == 0 and terms[m] > 0 for m in pure):
        return False
    powers = [sum(m or ()) for m in pure]
    whole = math.lcm(*powers)
    weights = {
        m: sum(m[v] * (whole // k) for v, k in zip(variables, powers, strict=True)) for m in terms
    }
    if max(weights.values()) > whole:
        return False
    top = {
        m: c * fmpq(1023, 1024) if m in pure else c for m, c in terms.items() if weights[m] == whole
    }
    return len(top) == len(pure) or is_nonnegative(p.context().from_dict(top))


class Extremes:
    """`levels` are values of f. If `is_exhaustive`, every critical value is among them.

    `points` are all the critical points, if they are finitely many and f is smooth.
    """

    def __init__(
        self,
        objective: Objective,
        levels: Sequence[Real] = (),
        is_exhaustive: bool = False,
        points: Sequence[Classified] = (),
    ) -> None:
        self._objective, self._levels, self._is_exhaustive = objective, levels, is_exhaustive
        self._points = points
        self._known: list[tuple[Real, int, bool | None]] = []

    def is_global(self, level: Real, side: int) -> bool | None:
        """For a minimum (side 1) or a maximum (side −1) with this value. None if it stays open."""
        for known, known_side, answer in self._known:
            if known_side == side and _order(known, level) == 0:
                return answer
        answer = None
        with contextlib.suppress(Undecided, Undefined), budget(_BUDGET + 3 * len(self._levels)):
            answer = self._decide(level, side)
        self._known = [*self._known[-3:], (level, side, answer)]
        return answer

    @cached_property
    def _balls(self) -> list[Real]:
        return [ball(level) for level in self._levels]

    def _decide(self, level: Real, side: int) -> bool | None:
        objective = self._objective
        p = None if objective.conditions else objective.polynomial
        if p is not None and (p.total_degree() <= 2 or p.total_degree() % 2):
            return bool(p.total_degree() <= 2)
        own = ball(level)
        if any(other < own if side > 0 else other > own for other in self._balls):
            return False
        bound = objective.bounds[side < 0]
        if bound is not None and known_sign(level - bound) == 0:
            return True
        if self._is_exhaustive and self._has_extremum(level, side):
            close = [
                x for x, other in zip(self._levels, self._balls, strict=True) if other.overlaps(own)
            ]
            orders = [0 if x is level else _order(x, level) for x in close]
            if None not in orders:
                return -side not in orders
        if self._is_beaten(level, side, self._trial_points()):
            return False
        if objective.ratio is None or not is_algebraic(level):
            return None
        return self._by_cells(level, side)

    def _trial_points(self) -> list[list[fmpq]]:
        ways = list(directions(len(self._objective.variables)))[:12]
        return [[size * step for step in way] for size in (_FAR, -_FAR) for way in ways]

    def _is_beaten(self, level: Real, side: int, points: Sequence[Sequence[fmpq]]) -> bool:
        objective = self._objective
        for point in points:
            place = dict(
                zip(
                    objective.variables, point if objective.ratio else map(ball, point), strict=True
                )
            )
            with contextlib.suppress(Undefined, ZeroDivisionError):
                if (
                    satisfies(place, objective.conditions)
                    and _order(objective.value_at(place), level) == -side
                ):
                    return True
        return False

    def _by_cells(self, level: Real, side: int) -> bool | None:
        objective = self._objective
        assert objective.ratio is not None
        p = level_polynomial(objective.ratio, level)
        if isinstance(level, fmpq) and is_nonnegative(p * side):
            return True
        walls = [rational_function(c.subject, objective.variables) for c in objective.conditions]
        if None in walls:
            return None
        count = len(objective.variables)
        cells = open_cells(
            [p, objective.ratio.denominator, *(q for wall in walls if wall for q in wall)],
            range(count),
        )
        return not self._is_beaten(level, side, [[cell[v] for v in range(count)] for cell in cells])

    def _has_extremum(self, level: Real, side: int) -> bool:
        """True proves that f has a global extremum on this side, which is then a critical point."""
        objective = self._objective
        everything = range(len(objective.variables))
        p = None if objective.conditions else objective.polynomial
        if p is not None:
            return grows(p * side, poly.variables_in(p))
        if self._rises_outwards(side):
            return True
        if any(not range_of(c.subject).excludes_zero for c in objective.conditions):
            return False
        if is_worse_far_away(objective, level, side, {}):
            return True
        if objective.ratio is not None:
            return False
        lifting = Lifting([objective.formula], objective.variables)
        top, bottom = lifting.ratios[0]
        varying = [at for at in lifting.closure(top, bottom) if lifting.generators[at].variables]
        generators = [lifting.generators[at] for at in varying]
        if all(g.kind in ("cos", "sin") for g in generators):
            arguments = [g.argument for g in generators if g.argument and g.kind == "cos"]
            # f is periodic if its angles are linear.
            return all(
                a.denominator.is_one()
                and a.numerator.total_degree() == 1
                and poly.variables_in(a.numerator)[-1] in everything
                for a in arguments
            )
        return False

    def _has_convex_domain(self) -> bool:
        for subject, requirement in self._objective.conditions:
            ratio = rational_function(subject, self._objective.variables)
            is_side = ratio and ratio.denominator.is_one() and ratio.numerator.total_degree() == 1
            is_side = is_side and ratio and len(poly.variables_in(ratio.numerator)) == 1
            if not (is_side and requirement == "positive") and not range_of(subject).excludes_zero:
                return False
        return True

    def _rises_outwards(self, side: int) -> bool:
        """For a sum of functions of one variable each: whether f grows beyond its outermost points.

        It does if the first and the last critical point are minima, as the slopes keep their signs
        there.
        """
        if not self._points or not self._has_convex_domain():
            return False
        ordered = sorted(self._points, key=lambda point: list(map(as_float, point.place.values())))
        if {ordered[0].verdict.kind, ordered[-1].verdict.kind} != {extremum(side)}:
            return False
        hessian = self._objective.hessian
        return all(entry is build.ZERO for i, row in enumerate(hessian) for entry in row[:i])


def is_worse_far_away(objective: Objective, level: Real, side: int, box: Box) -> bool:
    """True proves that, far enough out in the box, f stays on the worse side of the level."""
    far = Range(_FAR, None)
    outer = (
        {**box, v: half.within(box.get(v, Range()))}
        for v in objective.variables
        for half, end in zip((-far, far), box.get(v, Range()), strict=True)
        if end is None
    )
    bounds = (range_of(objective.formula, part)[side < 0] for part in outer)
    if all(bound is not None and _order(bound, level) == side for bound in bounds):
        return True
    return objective.ratio is None and known_sign(level) == -side and _dies_away(objective, box)


def _dies_away(objective: Objective, box: Box) -> bool:
    """True proves that f → 0 far out in the box, as a polynomial times a Gaussian does."""
    lifting = Lifting([objective.formula], objective.variables)
    everything = range(len(objective.variables))
    top, bottom = lifting.ratios[0]
    atoms = [
        at
        for at in lifting.closure(top, bottom)
        if lifting.generators[at].variables and at not in everything
    ]
    if len(atoms) != 1 or (g := lifting.generators[atoms[0]]).kind != "exp" or not g.argument:
        return False
    exponent, scale = g.argument
    decay = 1 if not top.degrees()[atoms[0]] else -1
    carrier = bottom if decay > 0 else top
    if not (
        scale.is_one()
        and set(poly.variables_in(exponent)) <= set(everything)
        and poly.coefficients_in(carrier, atoms[0])[0].is_zero()
        and len(bottom) == 1
        and not set(poly.variables_in(bottom)) & set(everything)
    ):
        return False
    if exponent.total_degree() > 1:
        return grows(exponent * decay, everything)
    slopes = (poly.value_at(exponent.derivative(at), {}) * decay for at in everything)
    sides = (box.get(v, Range()) for v in objective.variables)
    return all(
        (low is not None or slope < 0) and (high is not None or slope > 0)
        for slope, (low, high) in zip(slopes, sides, strict=True)
    )


def _order(a: Real, b: Real) -> int | None:
    try:
        return compare(a, b)
    except Undecided:
        return None
