"""Every real solution of a polynomial system that has finitely many complex ones."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Sequence

from flint import fmpq, fmpq_mat, fmpq_poly

from matcalc.algebra import polynomials as poly
from matcalc.algebra.algebraic import (
    Algebraic,
    Point,
    compare,
    in_powers_of,
    irreducible_factors,
    is_squarefree,
    real_roots,
    roots_of_irreducible,
)
from matcalc.algebra.budget import spend
from matcalc.algebra.groebner import (
    divides,
    free_variables,
    groebner,
    is_inconsistent,
    leading_monomial,
    remainder,
)
from matcalc.algebra.polynomials import Monomial, Poly
from matcalc.budget import Undecided


class NotFinite(Undecided):
    """The complex solutions may fill a curve or more."""


def finite_solutions(
    equations: Sequence[Poly], unknowns: Sequence[int], nonzero: Sequence[Poly] = ()
) -> list[Point]:
    """The distinct real solutions. Those on a factor in `nonzero` may be left out."""
    choices = [poly.factors(p) for p in equations if not p.is_zero()]
    if nonzero:
        choices = [[f for f in factors if f not in nonzero] for factors in choices]
    return _by_factors(choices, unknowns, nonzero)


def _by_factors(
    choices: list[list[Poly]], unknowns: Sequence[int], nonzero: Sequence[Poly]
) -> list[Point]:
    """Solutions at which some factor from each list vanishes."""
    if not all(choices):
        return []
    if not unknowns:
        return [{}]
    if len(choices) < len(unknowns):
        raise NotFinite
    if len(unknowns) == 1:
        (v,), points = unknowns, []
        for factor in choices[0]:
            if all(factor in factors for factors in choices[1:]):
                points += [{v: x} for x in roots_of_irreducible(poly.as_univariate(factor, v))]
        return points
    blocks = independent_blocks([poly.variables_in(*factors) for factors in choices])
    if sum(len(variables) for _, variables in blocks) < len(unknowns):
        raise NotFinite
    if len(blocks) > 1:
        parts = [
            _by_factors([choices[at] for at in members], variables, nonzero)
            for members, variables in blocks
        ]
        spend(5 * math.prod(map(len, parts)))
        return [functools.reduce(operator.or_, chosen) for chosen in itertools.product(*parts)]
    certain = [factors[0] for factors in choices if len(factors) == 1]
    for equation in sorted(certain, key=lambda p: (p.total_degree(), len(p))):
        is_sure_to_help = equation.total_degree() == 1 or len(unknowns) == 2
        if is_sure_to_help and (variable := poly.solvable_for(equation)) is not None:
            value = equation.context().gen(variable) - equation / equation.derivative(variable)
            others = [math.prod(f[1:], start=f[0]) for f in choices if f != [equation]]
            rest = [poly.substituted(p, variable, value) for p in others]
            points = finite_solutions(rest, [v for v in unknowns if v != variable], nonzero)
            return [point | {variable: poly.value_at(value, point)} for point in points]
    if len(certain) == len(choices):
        return _by_groebner(certain, unknowns)
    at = next(at for at, factors in enumerate(choices) if len(factors) > 1)
    return merged(
        _by_factors([*choices[:at], [factor], *choices[at + 1 :]], unknowns, nonzero)
        for factor in choices[at]
    )


def independent_blocks(supports: Sequence[Sequence[int]]) -> list[tuple[list[int], list[int]]]:
    """Groups of equations that share no variable: their positions, and their variables."""
    blocks: list[tuple[set[int], set[int]]] = []
    for at, support in enumerate(supports):
        members, variables = {at}, set(support)
        for block in blocks[:]:
            if not block[1].isdisjoint(support):
                blocks.remove(block)
                members |= block[0]
                variables |= block[1]
        blocks.append((members, variables))
    return sorted((sorted(members), sorted(variables)) for members, variables in blocks)


def merged(groups: Iterable[Sequence[Point]]) -> list[Point]:
    """The union of lists of distinct points."""
    points: list[Point] = []
    for group in groups:
        spend(len(group) * len(points) / 4)
        points += [p for p in group if not any(_same(p, q) for q in points)]
    return points


def _same(p: Point, q: Point) -> bool:
    return all(compare(x, q[v]) == 0 for v, x in p.items())


def _by_groebner(equations: Sequence[Poly], unknowns: Sequence[int]) -> list[Point]:
    basis = groebner(equations)
    if is_inconsistent(basis):
        return []
    if free_variables(basis, unknowns):
        raise NotFinite
    return solutions_of_basis(basis, unknowns)


def solutions_of_basis(basis: Sequence[Poly], unknowns: Sequence[int]) -> list[Point]:
    """Write each unknown as a polynomial in one linear form, and take that form's real values.

    A form does this exactly when its characteristic polynomial on the quotient ring is
    squarefree. If the first forms fail, there may be multiple solutions: Seidenberg's lemma
    removes the multiplicities, after which all but finitely many forms succeed.
    """
    matrices = _multiplication_matrices(basis, unknowns)
    size = matrices[0].nrows()
    bits = max(poly.height(p) for p in basis)
    for attempt in itertools.count():
        if attempt == 2:
            context = basis[0].context()
            simple = [
                poly.from_univariate(
                    math.prod(_factor_list(matrix)(), start=fmpq_poly([1])), context.gen(v)
                )
                for v, matrix in zip(unknowns, matrices, strict=True)
            ]
            radical = groebner([*basis, *(remainder(p, basis) for p in simple)])
            if radical != list(basis):
                return solutions_of_basis(radical, unknowns)
        form = matrices[-1]
        for power, matrix in enumerate(matrices[:-1], 1):
            form = form + matrix * (2 * attempt + 1) ** power * min(attempt, 1)
        spend(size**3 * (1 + size * bits / 1000) / 50)
        if is_squarefree(characteristic := form.charpoly()):
            break
    roots = real_roots(characteristic)
    if not roots:
        return []
    shapes = in_powers_of(form, [[matrix[row, 0] for row in range(size)] for matrix in matrices])
    annihilators = [_factor_list(matrix) if size > 6 else None for matrix in matrices]
    points = []
    for root in roots:
        point = {}
        for v, shape, annihilator in zip(unknowns, shapes, annihilators, strict=True):
            if isinstance(root, Algebraic):
                point[v] = root.field.element(shape(root.poly))
                if isinstance(point[v], Algebraic) and root.field.degree > 6:
                    point[v].annihilator = annihilator
            else:
                point[v] = shape(root)
        points.append(point)
    return points


def _factor_list(matrix: fmpq_mat) -> Callable[[], list[fmpq_poly]]:
    return functools.cache(lambda: irreducible_factors(matrix.charpoly()))


def _multiplication_matrices(basis: Sequence[Poly], unknowns: Sequence[int]) -> list[fmpq_mat]:
    """For each unknown, multiplication by it on the monomials that no leading monomial divides."""
    context = basis[0].context()
    leads = [leading_monomial(p) for p in basis]

    def step(monomial: Monomial, v: int) -> Monomial:
        return (*monomial[:v], monomial[v] + 1, *monomial[v + 1 :])

    standard: list[Monomial] = [(0,) * context.nvars()]
    place = {standard[0]: 0}
    for monomial in standard:
        spend(len(standard) / 5)
        for v in unknowns:
            above = step(monomial, v)
            if above not in place and not any(divides(lead, above) for lead in leads):
                place[above] = len(standard)
                standard.append(above)

    forms: dict[Monomial, list[tuple[int, fmpq]]] = {m: [(at, fmpq(1))] for m, at in place.items()}
    matrices = []
    for v in unknowns:
        matrix = fmpq_mat(len(standard), len(standard))
        for column, monomial in enumerate(standard):
            if (above := step(monomial, v)) not in forms:
                normal = remainder(context.from_dict({above: 1}), basis)
                rows = [place[m] for m in poly.monomials(normal)]
                forms[above] = list(zip(rows, normal.coeffs(), strict=True))
            for row, entry in forms[above]:
                matrix[row, column] = entry
        matrices.append(matrix)
    return matrices
