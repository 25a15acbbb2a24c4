"""Linear algebra and roots of polynomials over the real numbers, with exact signs."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from matcalc.algebra import algebraic
from matcalc.algebra import polynomials as poly
from matcalc.algebra.budget import spend
from matcalc.algebra.numbers.elementary import power, sqrt
from matcalc.algebra.numbers.reals import (
    ONE,
    ZERO,
    Real,
    compare,
    is_plain_zero,
    known_sign,
    sign,
    total,
)
from matcalc.budget import Undecided
from matcalc.expr import cofactors

Matrix = list[list[Real]]

_REALS = cofactors.Ring(fmpq, lambda *terms: total(terms), operator.mul, is_plain_zero)


class Inertia(NamedTuple):
    """How many eigenvalues of a symmetric matrix have each sign."""

    positive: int
    negative: int
    zero: int
    pivots: tuple[int, ...] = ()  # of a semidefinite matrix: a definite block of its full rank


def dot(a: Sequence[Real], b: Sequence[Real]) -> Real:
    return total(x * y for x, y in zip(a, b, strict=True))


def inertia(matrix: Matrix) -> Inertia:
    """By symmetric elimination, which keeps the signs by Sylvester's law."""
    rows = {i: dict(enumerate(row)) for i, row in enumerate(matrix)}
    spend(len(rows) ** 3 / 10)
    signs, pivots = [], []
    while rows:
        for pivot, row in rows.items():
            if side := known_sign(row[pivot]):
                break
        else:
            pair = next(((i, j) for i in rows for j in rows if known_sign(rows[i][j])), None)
            if pair is None:
                if any(sign(rows[i][j]) for i in rows for j in rows):
                    raise Undecided("a number could not be told from zero")
                break
            pivot, other = pair
            rows[pivot] = {j: rows[pivot][j] + rows[other][j] for j in rows}
            for row in rows.values():
                row[pivot] = row[pivot] + row[other]
            side = sign(rows[pivot][pivot])
        top = rows.pop(pivot)
        signs.append(side)
        pivots.append(pivot)
        if len(rows) == 1:  # only a sign is left to find, which needs no division
            ((last, row),) = rows.items()
            row[last] = (row[last] * top[pivot] - row[pivot] * top[last]) * side
            continue
        for row in rows.values():
            if not is_plain_zero(row[pivot]):
                ratio = row[pivot] / top[pivot]
                row.update({j: row[j] - ratio * top[j] for j in rows})
    return Inertia(signs.count(1), signs.count(-1), len(rows), tuple(sorted(pivots)))


def _echelon(matrix: Matrix) -> tuple[Matrix, Real]:
    """The nonzero rows of the reduced echelon form, and the signed product of the pivots."""
    rest, scale = [list(row) for row in matrix], ONE
    done: Matrix = []
    for column in range(len(matrix[0]) if matrix else 0):
        at = next((i for i, row in enumerate(rest) if known_sign(row[column])), None)
        if at is None:
            any(sign(row[column]) for row in rest)  # raises unless they are known to be zero
            continue
        spend(len(matrix) * len(matrix[0]) / 5)
        top = rest.pop(at)
        scale = scale * top[column] * (-1) ** at
        reciprocal = ONE / top[column]
        top = [x * reciprocal for x in top]
        for row in rest + done:
            ratio = row[column]
            row[:] = [x - ratio * y for x, y in zip(row, top, strict=True)]
            row[column] = ZERO
        done.append(top)
    return done, scale


def reduced_rows(matrix: Matrix) -> Matrix:
    return _echelon(matrix)[0]


def rank(matrix: Matrix) -> int:
    return len(reduced_rows(matrix))


def identity(size: int) -> Matrix:
    return [[fmpq(int(i == j)) for j in range(size)] for i in range(size)]


def adapted_basis(rows: Matrix, size: int) -> Matrix:
    """Its columns are a basis in which each row of a reduced echelon form is one coordinate.

    It differs from its inverse only by the signs off the diagonal.
    """
    basis = identity(size)
    for row in rows:
        if (pivot := next((j for j in range(size) if known_sign(row[j]) != 0), None)) is not None:
            basis[pivot][pivot + 1 :] = [-x for x in row[pivot + 1 : size]]
    return basis


def inverse(matrix: Matrix) -> Matrix:
    size = len(matrix)
    beside = [[*row, *unit] for row, unit in zip(matrix, identity(size), strict=True)]
    return [row[size:] for row in reduced_rows(beside)]


def determinant(matrix: Matrix) -> Real:
    if len(matrix) > 3:
        rows, scale = _echelon(matrix)
        return scale if len(rows) == len(matrix) else ZERO
    return cofactors.determinant(matrix, _REALS)


def horner(coefficients: Sequence[Real], x: Real) -> Real:
    return functools.reduce(lambda value, c: value * x + c, reversed(coefficients), ZERO)


def real_roots(coefficients: Sequence[Real]) -> list[Real]:
    """The distinct real roots, in order, of a nonzero polynomial given from its constant up."""
    return sorted(_roots(list(coefficients)), key=functools.cmp_to_key(compare))


def _roots(coefficients: list[Real]) -> list[Real]:
    while sign(coefficients[-1]) == 0:
        coefficients.pop()
    *lower, _ = monic = [c / coefficients[-1] for c in coefficients[:-1]] + [ONE]
    if len(lower) < 2:
        return [-c for c in lower]
    if all(isinstance(c, (fmpq, algebraic.Algebraic)) for c in lower):
        return [
            root for root in algebraic.real_roots(_norm(monic)) if not sign(horner(monic, root))
        ]
    if sign(lower[0]) == 0:
        return [ZERO, *(root for root in _roots(monic[1:]) if sign(root))]
    if len(lower) == 2:
        centre = -lower[1] / 2
        side = sign(square := centre * centre - lower[0])
        return [centre + sqrt(square) * s for s in (-1, 1)] if side > 0 else [centre] * (side + 1)
    if not any(map(sign, lower[1:])):
        side = -sign(lower[0])
        size = power(lower[0] * -side, fmpq(1, len(lower)))
        return [size * side] if len(lower) % 2 else [-size, size] if side > 0 else []
    raise Undecided("an equation has no closed-form solution")


def _norm(coefficients: Sequence[Real]) -> fmpq_poly:
    """A rational polynomial among whose roots are those of one with algebraic coefficients."""
    fields = list(dict.fromkeys(c.field for c in coefficients if not isinstance(c, fmpq)))
    if not fields:
        return fmpq_poly(list(coefficients))
    t, *generators = poly.ring(1 + len(fields)).gens()
    lifted = [
        c
        if isinstance(c, fmpq)
        else poly.from_univariate(c.poly, generators[fields.index(c.field)])
        for c in coefficients
    ]
    p = horner(lifted, t)
    for at, field in enumerate(fields):
        p = poly.resultant(p, poly.from_univariate(field.modulus, generators[at]), at + 1)
    return poly.as_univariate(p, 0)
