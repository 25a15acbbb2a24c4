"""Algebraic numbers as formulas: radicals where they are short, else a numbered root."""

from __future__ import annotations

from fractions import Fraction

from flint import fmpq, fmpq_poly, fmpz

from matcalc.algebra.algebraic import Algebraic, Field, Number, compare, roots_of_irreducible
from matcalc.expr import build
from matcalc.expr.nodes import Expr, Signature
from matcalc.expr.properties import Property
from matcalc.expr.sizes import SCALAR

# root(p, k) is the k-th real root, from the left, of a polynomial in t.
ROOT = Signature("root", (SCALAR, SCALAR), SCALAR)
# Its mark keeps it apart from a variable of the same name, so that no substitution reaches it.
ROOT_VARIABLE = build.symbol("t", properties=[Property.IDEMPOTENT])

_LONGEST_RADICAL_BITS = 60


def rational_formula(value: fmpq | fmpz | int) -> Expr:
    above, below = int(value.numerator), int(value.denominator)
    return build.number(above if below == 1 else Fraction(above, below))


def algebraic_formula(x: Number) -> Expr:
    """Equal numbers get the same formula."""
    if not isinstance(x, Algebraic):
        return rational_formula(x)
    if x.field.degree == 2 and not x.field.coefficients[1] and x.field.index:
        return _surd(x.poly[0], x.poly[1], -x.field.coefficients[0])
    field = x.own_field
    if field.degree == 2:
        return algebraic_formula(roots_of_irreducible(field.modulus)[field.index])
    return _nested_radical(field) or _numbered_root(field)


def _surd(rational: fmpq, multiple: fmpq, radicand: fmpz) -> Expr:
    root = build.sqrt(rational_formula(radicand))
    if not rational:
        return build.mul(rational_formula(multiple), root)
    shared = rational.q if rational.q == multiple.q else 1
    inner = build.mul(rational_formula(multiple * shared), root)
    total = build.add(rational_formula(rational * shared), inner)
    return build.mul(rational_formula(fmpq(1, shared)), total)


def _nested_radical(field: Field) -> Expr | None:
    """centre ± ⁿ√r, where r is rational or the root of a quadratic."""
    p, degree = field.modulus, field.degree
    centre = -p[degree - 1] / (degree * p[degree])
    inner, order = p(fmpq_poly([centre, 1])).deflation()
    if inner.degree() > 2 or (
        inner.degree() == 2 and inner.numer().height_bits() > _LONGEST_RADICAL_BITS
    ):
        return None
    offset = field.generator - centre
    side = compare(offset, fmpq(0))
    radicand = fmpq(1)
    for _ in range(order):
        radicand = radicand * offset * side
    outside = fmpq(1)
    if isinstance(radicand, fmpq):
        outside = fmpq(_power_part(radicand.p, order), _power_part(radicand.q, order))
        radicand /= outside**order
    root = build.power(algebraic_formula(radicand), rational_formula(fmpq(1, order)))
    return build.add(rational_formula(centre), build.mul(rational_formula(side * outside), root))


def _power_part(n: fmpz, order: int) -> fmpz:
    part = fmpz(1)
    for prime, power in n.factor_smooth(15):
        part *= prime ** (power // order)
    return part


def _numbered_root(field: Field) -> Expr:
    terms = [
        build.mul(rational_formula(c), build.power(ROOT_VARIABLE, build.number(power)))
        for power, c in reversed(list(enumerate(field.coefficients)))
        if c
    ]
    return build.call(ROOT, [build.add(*terms), build.number(field.index + 1)])
