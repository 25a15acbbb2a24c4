"""Real algebraic numbers: polynomials in one real root of an irreducible polynomial.

A rational number is always an `fmpq`, never an `Algebraic`, so an `Algebraic` is never zero.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpq_mat, fmpq_poly, fmpz

from matcalc.algebra.budget import spend
from matcalc.algebra.isolation import root_ball, root_count
from matcalc.algebra.polynomials import Poly, value_at
from matcalc.budget import Undecided
from matcalc.numeric.precision import working_precision

Number: TypeAlias = Any  # fmpq or Algebraic
Point = dict[int, Number]

BITS = 128
_MOST_BITS = 1 << 20
_GENERATOR = fmpq_poly([0, 1])


class Field:
    """ℚ(α), where α is the real root number `index`, from 0, of an irreducible polynomial."""

    __slots__ = ("coefficients", "degree", "index", "modulus")

    def __init__(self, modulus: fmpq_poly, index: int) -> None:
        self.modulus = modulus
        self.coefficients = tuple(modulus.numer().coeffs())
        self.degree = modulus.degree()
        self.index = index

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Field)
            and (self.index, self.coefficients) == (other.index, other.coefficients)
        )

    def __hash__(self) -> int:
        return hash((self.coefficients, self.index))

    def ball(self, bits: int) -> arb:
        if self.degree == 1:
            return enclosure(-self.modulus[0] / self.modulus[1], bits)
        if self.degree == 2 and not self.coefficients[1]:
            with working_precision(bits):
                root = (arb(-self.coefficients[0]) / self.coefficients[2]).sqrt()
                return root if self.index else -root
        return root_ball(self.coefficients, self.index, bits)

    def element(self, p: fmpq_poly) -> Number:
        if p.degree() >= self.degree:
            p %= self.modulus
        return Algebraic(self, p) if p.degree() > 0 else p[0]

    @property
    def generator(self) -> Number:
        return Algebraic(self, _GENERATOR)


class Algebraic:
    __slots__ = ("_ball", "_minimal", "annihilator", "field", "poly")

    def __init__(self, field: Field, poly: fmpq_poly) -> None:
        self.field, self.poly = field, poly
        # Where its maker knows a short way to the irreducible polynomials that it may be a root of.
        self.annihilator: Callable[[], list[fmpq_poly]] | None = None
        self._ball: arb | None = None
        self._minimal: Field | None = None

    def __repr__(self) -> str:
        return f"Algebraic({float(self)})"

    def __float__(self) -> float:
        return float(self.ball(60))

    def ball(self, accuracy: int) -> arb:
        """A ball with this many correct leading bits."""
        bits = BITS
        while self._ball is None or self._ball.rel_accuracy_bits() < accuracy:
            if bits > _MOST_BITS:
                raise Undecided("an algebraic number is too close to zero")
            if bits > accuracy:
                with working_precision(bits):
                    self._ball = self.poly.numer()(self.field.ball(bits)) / self.poly.denom()
            bits *= 2
        return self._ball

    def _combine(self, other: Any, operation: Callable[[Any, Any], fmpq_poly]) -> Any:
        if isinstance(other, (fmpq, int, fmpz)):
            return self.field.element(operation(self.poly, other))
        if isinstance(other, arb):
            return operation(self.ball(ctx.prec), other)
        if not isinstance(other, Algebraic):
            return NotImplemented
        field, left, right = _in_one_field(self, other)
        if field.degree > 4:
            spend(field.degree**2 * (50 + left.numer().height_bits()) / 2000)
        return field.element(operation(left, right))

    def __add__(self, other: Any) -> Any:
        return self._combine(other, operator.add)

    def __sub__(self, other: Any) -> Any:
        return self._combine(other, operator.sub)

    def __rsub__(self, other: Any) -> Any:
        return self._combine(other, lambda a, b: b - a)

    def __mul__(self, other: Any) -> Any:
        return self._combine(other, operator.mul)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Algebraic:
        return Algebraic(self.field, -self.poly)

    def __truediv__(self, other: Any) -> Any:
        return self * (fmpq(1) / other)

    def __rtruediv__(self, other: Any) -> Any:
        spend(self.field.degree**3 * (50 + self.poly.numer().height_bits()) / 5000)
        _, inverse, _ = self.poly.xgcd(self.field.modulus)
        return Algebraic(self.field, inverse) * other

    @property
    def own_field(self) -> Field:
        """The field that this very number generates: its minimal polynomial and its place."""
        if self._minimal is None:
            if self.poly == _GENERATOR:
                self._minimal = self.field
            else:
                candidates = self.annihilator() if self.annihilator else [self._minimal_poly()]
                self._minimal = _field_of(candidates, self.ball)
        return self._minimal

    def _minimal_poly(self) -> fmpq_poly:
        degree = self.field.degree
        spend(degree**3 * (1 + degree * self.poly.numer().height_bits() / 2000) / 10)
        return irreducible_factors(_multiplication(self.field, self.poly).charpoly())[0]


def irreducible_factors(p: fmpq_poly) -> list[fmpq_poly]:
    spend(2 + p.degree() ** 2 * (1 + p.numer().height_bits() / 500) / 10)
    return [factor for factor, _ in p.factor()[1]]


def _fields(p: fmpq_poly) -> list[Field]:
    count = 1 if p.degree() == 1 else root_count(tuple(p.numer().coeffs()))
    return [Field(p, index) for index in range(count)]


def _field_of(candidates: Sequence[fmpq_poly], enclose: Callable[[int], arb]) -> Field:
    """Which root of which of the polynomials a number is, given that it is one of them."""
    near = [field for p in candidates for field in _fields(p)]
    bits = BITS
    while bits <= _MOST_BITS:
        target = enclose(bits // 2)
        near = [field for field in near if field.ball(bits).overlaps(target)]
        if len(near) == 1:
            return near[0]
        bits *= 2
    raise Undecided("two roots are too close to tell apart")


def root_near(p: fmpq_poly, enclose: Callable[[int], arb]) -> Number:
    """The root of p that `enclose(bits)` closes in on."""
    field = _field_of(irreducible_factors(p), enclose)
    return roots_of_irreducible(field.modulus)[field.index]


def square_part(n: fmpz) -> fmpz:
    """A large whole number whose square divides n; the largest, unless n is huge."""
    if n.is_square():
        return n.isqrt()
    found = n.factor() if n.bit_length() < 64 else n.factor_smooth(15)
    return functools.reduce(lambda a, b: a * b, (p ** (k // 2) for p, k in found), fmpz(1))


def roots_of_irreducible(p: fmpq_poly) -> list[Number]:
    """From left to right. Roots of quadratics share the fields ℚ(√d)."""
    if p.degree() == 1:
        return [-p[0] / p[1]]
    if p.degree() == 2:
        c, b, a = p.numer().coeffs()
        if (under_root := b * b - 4 * a * c) < 0:
            return []
        outside = square_part(under_root)
        field = Field(fmpq_poly([-under_root // outside**2, 0, 1]), 1)
        half_gap = fmpq(outside, 2 * abs(a))
        return [Algebraic(field, fmpq_poly([fmpq(-b, 2 * a), s * half_gap])) for s in (-1, 1)]
    return [field.generator for field in _fields(p)]


def real_roots(p: fmpq_poly) -> list[Number]:
    """The distinct real roots, from left to right."""
    roots = [root for factor in irreducible_factors(p) for root in roots_of_irreducible(factor)]
    return sorted(roots, key=functools.cmp_to_key(compare))


def enclosure(x: Number, bits: int = BITS) -> arb:
    if isinstance(x, Algebraic):
        return x.ball(bits)
    with working_precision(bits + 8):
        return arb(x)


def sign(x: Number) -> int:
    value = x.ball(2) if isinstance(x, Algebraic) else x.numerator
    return 1 if value > 0 else -1 if value < 0 else 0


def compare(a: Number, b: Number) -> int:
    if not isinstance(a, Algebraic) or not isinstance(b, Algebraic) or a.field == b.field:
        return sign(a - b)
    bits = 60
    while a.ball(bits).overlaps(b.ball(bits)):
        if a.own_field == b.own_field:
            return 0
        bits *= 2
    return 1 if a.ball(bits) > b.ball(bits) else -1


def sign_at(p: Poly, point: Mapping[int, Number]) -> int:
    """The exact sign of a polynomial. Balls settle all but a zero."""
    if any(isinstance(x, Algebraic) for x in point.values()):
        with working_precision(BITS):
            rough = value_at(p, {v: enclosure(x, 100) for v, x in point.items()})
        if rough > 0 or rough < 0:
            return 1 if rough > 0 else -1
    return sign(value_at(p, point))


def nth_root(x: Number, n: int) -> Number:
    """The positive n-th root of a positive number."""
    own = x.own_field.modulus if isinstance(x, Algebraic) else fmpq_poly([-x, 1])
    spend((own.degree() * n) ** 2)

    def enclose(bits: int) -> arb:
        with working_precision(bits):
            return enclosure(x, bits).root(n)

    return root_near(own(_GENERATOR**n), enclose)


def _multiplication(field: Field, p: fmpq_poly) -> fmpq_mat:
    columns = []
    for _ in range(field.degree):
        columns.append([p[row] for row in range(field.degree)])
        p = p.left_shift(1) % field.modulus
    return fmpq_mat(columns).transpose()


def in_powers_of(form: fmpq_mat, elements: Sequence[Sequence[fmpq]]) -> list[fmpq_poly]:
    """Elements of an algebra, whose first basis vector is 1, as polynomials in one generator.

    The generator is given by the matrix that multiplies by it.
    """
    size = form.nrows()
    power = fmpq_mat(size, 1, [1] + [0] * (size - 1))
    powers = []
    for _ in range(size):
        powers.append(power.entries())
        power = form * power
    bits = max(entry.height_bits() for entry in powers[-1])
    spend(size**3 * (1 + size * bits / 3000) / 30)
    solved = fmpq_mat(powers).transpose().solve(fmpq_mat([list(e) for e in elements]).transpose())
    return [fmpq_poly(row) for row in solved.transpose().tolist()]


def is_squarefree(p: fmpq_poly) -> bool:
    return bool(p.gcd(p.derivative()).degree() == 0)


def _in_one_field(a: Algebraic, b: Algebraic) -> tuple[Field, fmpq_poly, fmpq_poly]:
    if a.field == b.field:
        return a.field, a.poly, b.poly
    field, alpha, beta = _compositum(a.field, b.field)
    return field, a.poly(alpha) % field.modulus, b.poly(beta) % field.modulus


@functools.lru_cache(maxsize=256)
def _compositum(first: Field, second: Field) -> tuple[Field, fmpq_poly, fmpq_poly]:
    """ℚ(α, β), with α and β in it. It is one of the given fields where that holds the other."""
    m, n = first.degree, second.degree
    spend((m * n) ** 3 / 10)
    a, b = _multiplication(first, _GENERATOR), _multiplication(second, _GENERATOR)
    pairs = [(i, j) for i in range(m) for j in range(n)]
    by_alpha = fmpq_mat([[a[i, k] if j == l else 0 for k, l in pairs] for i, j in pairs])
    by_beta = fmpq_mat([[b[j, l] if i == k else 0 for k, l in pairs] for i, j in pairs])
    weight = 1
    while not is_squarefree(whole := (by_alpha + weight * by_beta).charpoly()):
        weight += 1

    def enclose(bits: int) -> arb:
        with working_precision(bits):
            return first.ball(bits) + weight * second.ball(bits)

    field = _field_of(irreducible_factors(whole), enclose)
    units = [[fmpq(int(pair == wanted)) for pair in pairs] for wanted in ((1, 0), (0, 1))]
    alpha, beta = (p % field.modulus for p in in_powers_of(by_alpha + weight * by_beta, units))
    if field.degree not in (m, n):
        return field, alpha, beta
    larger, smaller = (alpha, beta) if field.degree == m else (beta, alpha)
    coordinates = [smaller[row] for row in range(field.degree)]
    (inside,) = in_powers_of(_multiplication(field, larger), [coordinates])
    return (first, _GENERATOR, inside) if field.degree == m else (second, inside, _GENERATOR)
