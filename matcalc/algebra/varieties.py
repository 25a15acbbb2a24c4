"""The real solutions of any polynomial system: isolated points, and families.

The solutions are split into components over which some unknowns are free and the others are
simple roots. A component's real points are those of its sheets over open cells, their limits,
and real points of its singular locus, which is split in turn. What remains at the end are points,
and each is isolated unless some sheet reaches it.
"""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from matcalc.algebra import polynomials as poly
from matcalc.algebra.algebraic import Point, compare, sign_at
from matcalc.algebra.budget import spend
from matcalc.algebra.cells import (
    VanishingFibre,
    cells_around,
    clear_radius,
    interval_around,
    open_cells,
    shears,
)
from matcalc.algebra.finite import NotFinite, finite_solutions, merged, solutions_of_basis
from matcalc.algebra.groebner import (
    free_variables,
    groebner,
    is_inconsistent,
    remainder,
    saturation,
)
from matcalc.algebra.polynomials import Poly
from matcalc.algebra.towers import eliminated
from matcalc.budget import Undecided


class Region(NamedTuple):
    """The open set in which solutions count."""

    positive: Sequence[Poly] = ()
    nonzero: Sequence[Poly] = ()

    def contains(self, point: Point) -> bool:
        return all(sign_at(p, point) > 0 for p in self.positive) and all(
            sign_at(p, point) for p in self.nonzero
        )


@dataclass
class Component:
    """A radical ideal on each of whose irreducible parts the same unknowns are free."""

    equations: list[Poly]  # a Gröbner basis by degree
    free: tuple[int, ...]
    tower: dict[int, Poly]  # for each other unknown, greatest first, its lowest equation
    eliminants: dict[int, Poly]  # for each other unknown, an equation in it and the free ones
    boundary: list[Poly]  # in the free unknowns: off these, the sheets are smooth and apart
    samples: list[Point] = field(default_factory=list)  # on every sheet over every open cell
    shadows: list[Poly] = field(default_factory=list)  # of the cuts, which divide those cells

    @property
    def dimension(self) -> int:
        return len(self.free)

    def shadow(self, p: Poly) -> Poly:
        """A polynomial in the free unknowns that vanishes under each zero of p here."""
        shadow = eliminated(p, self.tower)
        if shadow.is_zero():
            lowest = groebner([*self.equations, p], [*self.tower, *self.free])[0]
            if set(poly.variables_in(lowest)) <= set(self.free):
                return lowest
        return shadow

    def over(self, base: Point) -> list[Point]:
        slices = [p.subs(base) for p in self.equations]
        return [base | point for point in finite_solutions(slices, sorted(self.tower))]

    def singular_locus(self) -> list[Poly]:
        unknowns = poly.variables_in(*self.equations)
        jacobian = [[p.derivative(v) for v in unknowns] for p in self.equations]
        return [*self.equations, *poly.minors(jacobian, len(self.tower))]

    @property
    def is_flat(self) -> bool:
        """Whether it is the graph of polynomials in the free unknowns, and so smooth."""
        return all(p.derivative(v).is_constant() for v, p in self.tower.items())

    def reaches(self, point: Point) -> bool:
        """Whether the point is a limit of the real sheets."""
        if any(sign_at(p, point) for p in self.equations):
            return False
        if self.is_flat or any(sign_at(p, point) for p in self.singular_locus()):
            return True
        return any(self.around(point))

    def around(self, point: Point, cuts: Sequence[Poly] = ()) -> Iterator[Point]:
        """A point on each sheet that reaches this one, over each cell between the cuts."""
        if any(sign_at(p, point) for p in self.equations):
            return
        window = {
            v: interval_around(point[v], clear_radius(p, v, point))
            for v, p in self.eliminants.items()
        }
        walls = [self.eliminants[v].subs({v: end}) for v, ends in window.items() for end in ends]
        for base in cells_around([*self.boundary, *walls, *cuts], {v: point[v] for v in self.free}):
            for near in self.over(base):
                if all(
                    compare(near[v], low) > 0 > compare(near[v], high)
                    for v, (low, high) in window.items()
                ):
                    yield near


class RealSolutions(NamedTuple):
    points: list[Point]  # isolated
    families: list[Component]  # with real points that are not isolated; none inside another


def real_solutions(
    equations: Sequence[Poly], unknowns: Sequence[int], region: Region | None = None
) -> RealSolutions:
    region = region or Region()
    walls = poly.factors(*region.positive, *region.nonzero)
    try:
        points = finite_solutions(equations, unknowns, walls)
        return RealSolutions(list(filter(region.contains, points)), [])
    except NotFinite:
        strata = Strata(equations, unknowns, region)
    isolated = [point for point in strata.points if not _is_reached(point, strata.components)]
    families: list[Component] = []
    for component in sorted(strata.components, key=lambda c: -c.dimension):
        if not any(_is_inside(component, other) for other in families):
            families = [other for other in families if not _is_inside(other, component)]
            families.append(component)
    return RealSolutions(isolated, families)


def _is_inside(inner: Component, outer: Component) -> bool:
    return all(remainder(p, inner.equations).is_zero() for p in outer.equations)


def _is_reached(point: Point, components: Sequence[Component]) -> bool:
    return any(_reaches(c, point) for c in sorted(components, key=lambda c: not c.is_flat))


def _reaches(component: Component, point: Point) -> bool:
    """Where a whole fibre lies in the component, look at it again from another direction."""
    with contextlib.suppress(VanishingFibre):
        return component.reaches(point)
    changes = shears(component.equations[0].context(), point, sorted(point, reverse=True))
    for old, moved in itertools.islice(changes, 1, None):
        turned = Strata([p.compose(*old) for p in component.equations], sorted(point), Region())
        with contextlib.suppress(VanishingFibre):
            return any(part.reaches(moved) for part in turned.components)
    raise Undecided("it stayed open whether a singular point of a family is isolated")


class Strata:
    """Components with real sheets, and leftover points, which together hold every real solution.

    On each sheet over each sample's cell, every one of the `cuts` keeps its sign or is zero.
    """

    def __init__(
        self,
        equations: Sequence[Poly],
        unknowns: Sequence[int],
        region: Region,
        cuts: Sequence[Poly] = (),
    ) -> None:
        self.components: list[Component] = []
        self.points: list[Point] = []
        self._unknowns = list(unknowns)
        self._region = region
        self._walls = poly.factors(*region.positive, *region.nonzero)
        self._cuts = poly.distinct([*self._walls, *poly.factors(*cuts)])
        self._seen: list[list[Poly]] = []
        self._visit(equations)

    def _split(self, basis: Sequence[Poly], candidates: Sequence[Poly]) -> bool:
        """Visit each factor of one of these members of the ideal, if that makes it larger."""
        for p in candidates:
            factors = poly.factors(p)
            if not any(remainder(factor, basis).is_zero() for factor in factors):
                for factor in factors:
                    self._visit([*basis, factor])
                return True
        return False

    def _visit(self, equations: Sequence[Poly]) -> None:
        spend(20)
        equations = [p for p in equations if not p.is_zero()]
        if is_inconsistent(equations):
            return
        choices = [poly.factors(p) for p in equations]
        # Splitting first spares Buchberger's algorithm the products.
        certain = poly.distinct(factors[0] for factors in choices if len(factors) == 1)
        products = [f for f in choices if len(f) > 1 and not any(p in certain for p in f)]
        if products:
            shared = max(
                (p for factors in products for p in factors),
                key=lambda p: sum(p in factors for factors in products),
            )
            without = [math.prod(p for p in factors if p != shared) for factors in products]
            if shared not in self._walls:
                self._visit([*certain, shared, *map(math.prod, products)])
            self._visit([*certain, *without])
            return
        basis = groebner(certain)
        if is_inconsistent(basis) or basis in self._seen:
            return
        self._seen.append(basis)
        if any(remainder(wall, basis).is_zero() for wall in self._walls):
            return
        if self._split(basis, basis):
            return
        if free := free_variables(basis, self._unknowns):
            self._visit_family(basis, free)
        else:
            found = solutions_of_basis(basis, self._unknowns)
            self.points = merged([self.points, [p for p in found if self._region.contains(p)]])

    def _visit_family(self, basis: list[Poly], free: tuple[int, ...]) -> None:
        bound = [v for v in self._unknowns if v not in free]
        order = [*bound, *free]
        triangular = groebner(basis, order) if len(basis) > 1 else basis
        if len(basis) > 1 and self._split(basis, triangular):
            return
        tower: dict[int, Poly] = {}
        initials = []
        for p in triangular:
            initial, involved = p, []
            for v in bound:
                if initial.degrees()[v]:
                    involved.append(v)
                    initial = poly.coefficients_in(initial, v)[-1]
            initials.append(initial)
            if len(involved) == 1:
                tower.setdefault(involved[0], p)
        tower = {v: tower[v] for v in bound}
        boundary = poly.factors(*initials)
        if len(basis) > 1 and any(self._separates(basis, p, order) for p in boundary):
            return

        eliminants = {}
        for at, v in enumerate(bound):
            whole = eliminated(tower[v], {w: tower[w] for w in bound[at + 1 :]})
            if self._split(basis, [whole]):
                return
            eliminants[v] = next(f for f in poly.factors(whole) if remainder(f, basis).is_zero())
            boundary.append(poly.coefficients_in(eliminants[v], v)[-1])
            if poly.degree_in(eliminants[v], v) > 1:
                boundary.append(poly.discriminant(eliminants[v], v))
        component = Component(basis, free, tower, eliminants, boundary)

        shadows = component.shadows
        for cut in self._cuts:
            if not (cut := remainder(cut, basis)).is_constant():
                shadows.append(component.shadow(cut))
                if shadows[-1].is_zero() and self._separates(basis, cut, order):
                    return
        component.samples = [
            point
            for base in open_cells(boundary + shadows, free)
            for point in component.over(base)
            if self._region.contains(point)
        ]
        if component.samples:
            self.components.append(component)
        if not component.is_flat:
            self._visit(component.singular_locus())

    def _separates(self, basis: list[Poly], p: Poly, order: Sequence[int]) -> bool:
        """If p vanishes on a part of the variety, visit that part and the rest."""
        rest = saturation(basis, p, order)
        if rest == basis:
            return False
        self._visit(rest)
        self._visit([*basis, p])
        return True
