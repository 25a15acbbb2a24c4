"""A system of equations in lifted form, and the coordinates in which it may be purely algebraic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from matcalc.algebra import polynomials as poly
from matcalc.algebra.groebner import remainder
from matcalc.algebra.numbers import elementary, linear
from matcalc.algebra.numbers.bounds import Box, range_of
from matcalc.algebra.numbers.evaluation import Place, apply, evaluate, integers_in
from matcalc.algebra.numbers.reals import ONE, ZERO, Real, formula_of, sign
from matcalc.algebra.polynomials import Poly
from matcalc.algebra.varieties import Region, real_solutions
from matcalc.budget import Undecided
from matcalc.critical.solving.lifting import Lifting, Ratio
from matcalc.critical.solving.solutions import Locus
from matcalc.expr import build
from matcalc.expr.conditions import Condition
from matcalc.expr.nodes import Expr

Values = dict[int, Real]  # of some generators


class System:
    """Formulas and the conditions on their domain, lifted together."""

    def __init__(
        self, formulas: Sequence[Expr], unknowns: Sequence[Expr], conditions: Sequence[Condition]
    ) -> None:
        self.formulas, self.unknowns = list(formulas), list(unknowns)
        self.conditions = list(conditions)
        self.lifting = Lifting([*formulas, *(c.subject for c in conditions)], unknowns)
        self.ratios = self.lifting.ratios[: len(formulas)]
        self.positive: list[Poly] = []
        self.nonzero: list[Poly] = []
        for condition, ratio in zip(conditions, self.lifting.ratios[len(formulas) :], strict=True):
            if condition.requirement == "positive":
                self.positive.append(ratio.signed)
            else:
                self.nonzero.append(ratio.numerator)
        self.positive += [p for generator in self.lifting.generators for p in generator.positive]
        self.walls = poly.factors(*self.positive, *self.nonzero)

    def region(self, used: Sequence[int]) -> Region:
        """The conditions that speak of these generators alone."""
        known = set(used).issuperset
        groups = self.positive, self.nonzero
        return Region(*([p for p in polys if known(poly.variables_in(p))] for polys in groups))

    def factors(self, p: Poly, box: Box) -> list[Poly] | None:
        """The factors of p that may vanish; None if p is zero everywhere."""
        lifting = self.lifting
        if lifting.is_rational:
            return None if p.is_zero() else [f for f in poly.factors(p) if f not in self.walls]
        reduced = remainder(p, lifting.relations(lifting.closure(p)))
        if reduced.is_zero():
            return None
        kept = []
        for factor in poly.factors(reduced if len(reduced) < len(p) else p):
            if not lifting.variables_under(factor):
                if sign(evaluate(lifting.formula(factor))) == 0:
                    return None
            elif factor not in self.walls and not self.keeps_sign(factor, box):
                kept.append(factor)
        return kept

    def keeps_sign(self, p: Poly, box: Box) -> bool:
        """True proves that p is positive throughout the box, or negative."""
        return (
            self.lifting.is_plainly_positive(p, self.positive)
            or range_of(self.lifting.formula(p), box).excludes_zero
        )

    def coordinates(self, used: Sequence[int]) -> list[int]:
        """The generators whose values fix those of the others; an angle goes by its cosine."""
        kinds = ("variable", "exp", "log", "cos")
        return [at for at in used if self.lifting.generators[at].kind in kinds]

    def units(self, used: Sequence[int]) -> list[list[int]]:
        """The generators that take a value together: each alone, but a cosine with its sine."""
        kinds = [generator.kind for generator in self.lifting.generators]
        return [[at, at + 1] if kinds[at] == "cos" else [at] for at in self.coordinates(used)]

    def values(self, polys: Sequence[Poly], unit: list[int]) -> list[Values]:
        """The values of a unit at which equations in it alone hold."""
        lifting = self.lifting
        used = sorted({*lifting.closure(*polys), *unit})
        if self.is_algebraic(used):
            found = real_solutions([*polys, *lifting.relations(used)], used, self.region(used))
            if found.families:
                raise Undecided("an equation holds on a whole interval")
            return [{at: point[at] for at in unit} for point in found.points]
        (p,) = polys
        varying = [at for at in poly.variables_in(p) if lifting.generators[at].variables]
        if len(varying) > 1 or varying[0] not in unit:
            raise Undecided("an equation has no closed-form solution")
        coefficients = [evaluate(lifting.formula(c)) for c in poly.coefficients_in(p, varying[0])]
        if not any(map(sign, coefficients)):
            raise Undecided("an equation holds on a whole interval")
        roots = linear.real_roots(coefficients)
        if lifting.generators[unit[0]].kind == "exp":
            roots = [root for root in roots if sign(root) > 0]
        if len(unit) == 1:
            return [{unit[0]: root} for root in roots]
        partner = sum(unit) - varying[0]
        return [
            {varying[0]: root, partner: other}
            for root in roots
            for other in linear.real_roots([root * root - 1, 0 * ONE, ONE])
        ]

    def formula(self, p: Poly) -> Expr:
        """A multiple of p, as it was written if it was: intervals are tighter on that."""
        for formula, (top, bottom) in [
            *zip(self.formulas, self.ratios, strict=True),
            *self.lifting.parts,
        ]:
            if (
                len(top) == len(p) > 0
                and top * p.leading_coefficient() == p * top.leading_coefficient()
                and (bottom.is_one() or (formula in self.formulas and integers_in(formula)))
            ):
                return formula
        return self.lifting.formula(p)

    def argument(self, at: int) -> Ratio:
        ring = self.lifting.ring
        return self.lifting.generators[at].argument or Ratio(ring.gen(at), ring.constant(1))

    def inverted(self, at: int, point: dict[int, Real]) -> Real:
        """The u for which a generator such as eᵘ or cos u has its value. An angle is in (−π, π]."""
        kind = self.lifting.generators[at].kind
        if kind == "cos":
            return elementary.angle(point[at], point[at + 1])
        return (
            point[at] if kind == "variable" else apply("log" if kind == "exp" else "exp", point[at])
        )

    def is_algebraic(self, used: Sequence[int]) -> bool:
        return all(self.lifting.generators[at].kind not in ("constant", "other") for at in used)

    def chart(self, used: Sequence[int]) -> Chart | None:
        """New coordinates in which the system is algebraic, such as u = eˣ⁺ʸ and v = x − y.

        They exist if the generators' arguments are independent affine functions of the unknowns.
        Then lifting has lost no relation between them.
        """
        lifting = self.lifting
        if not self.is_algebraic(used):
            return None
        coordinates, count = self.coordinates(used), len(self.unknowns)
        if all(at < count for at in coordinates):
            return Chart(self, coordinates, coordinates, None, [], [])
        origin = dict.fromkeys(self.unknowns, ZERO)
        rows, offsets = [], []
        for argument in map(self.argument, coordinates):
            inner = [at for at in poly.variables_in(*argument) if at >= count]
            slopes = [argument.derivative(v) for v in range(count)]
            if any(lifting.generators[at].variables for at in inner) or any(
                lifting.variables_under(*slope) for slope in slopes
            ):
                return None
            rows.append([evaluate(lifting.ratio_formula(slope)) for slope in slopes])
            offsets.append(evaluate(lifting.ratio_formula(argument), origin))
        pivots: list[int] = []
        for v in range(count):
            if linear.rank([[row[at] for at in [*pivots, v]] for row in rows]) > len(pivots):
                pivots.append(v)
        if len(pivots) < len(rows):
            return None
        inverse = linear.inverse([[row[at] for at in pivots] for row in rows])
        return Chart(self, coordinates, pivots, inverse, rows, offsets)


class Chart(NamedTuple):
    """The way back from the coordinates' arguments, rows·x + offsets, to the unknowns."""

    system: System
    coordinates: list[int]
    pivots: list[int]  # the unknowns that the arguments fix; the others are free
    inverse: linear.Matrix | None  # None if the arguments are those unknowns themselves
    rows: linear.Matrix
    offsets: list[Real]

    @property
    def free(self) -> list[int]:
        return [v for v in range(len(self.system.unknowns)) if v not in self.pivots]

    def _solved(self, right_side: Sequence[Real]) -> list[Real]:
        assert self.inverse is not None
        return [linear.dot(row, right_side) for row in self.inverse]

    def place(self, arguments: Sequence[Real]) -> Place:
        """With the free unknowns at 0."""
        if self.inverse is not None:
            arguments = self._solved([a - b for a, b in zip(arguments, self.offsets, strict=True)])
        fixed = dict(zip(self.pivots, arguments, strict=True))
        return {v: fixed.get(at, ZERO) for at, v in enumerate(self.system.unknowns)}

    def sample(self, point: dict[int, Real]) -> Place:
        return self.place([self.system.inverted(at, point) for at in self.coordinates])

    def subspace(self, arguments: Sequence[Real]) -> Locus:
        unknowns, place = self.system.unknowns, self.place(arguments)
        terms = {unknowns[v]: [formula_of(place[unknowns[v]])] for v in self.pivots}
        for v in self.free if self.inverse is not None else ():
            slopes = self._solved([-ONE * row[v] for row in self.rows])
            for parts, slope in zip(terms.values(), slopes, strict=True):
                parts.insert(-1, build.mul(formula_of(slope), unknowns[v]))
        return Locus(
            {v: build.add(*parts) for v, parts in terms.items()}, [], len(self.free), [place]
        )
