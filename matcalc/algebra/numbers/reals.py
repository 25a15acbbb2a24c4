"""Real numbers: rational, algebraic, made from constants such as π and e², or just a ball.

All four kinds add, multiply and divide with one another. A `Symbolic` is a sum of products of
powers of atoms. Its sign comes from a ball, and it is zero only if its terms cancel, so an
identity that is not known here leaves a sign undecided, never wrong.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpz

from matcalc.algebra import algebraic
from matcalc.algebra.algebraic import Algebraic, Number
from matcalc.algebra.budget import spend
from matcalc.algebra.numbers.radicals import algebraic_formula, rational_formula
from matcalc.budget import Undecided
from matcalc.expr import build
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.traverse import walk
from matcalc.numeric.precision import working_precision

Real: TypeAlias = Any  # fmpq, Algebraic, Symbolic or arb

ZERO, ONE = fmpq(0), fmpq(1)
BITS = 160


class Undefined(Exception):
    """A formula has no real value here."""


def _spelled(formula: Expr) -> list[tuple[str, str, list[int]]]:
    """A key to sort formulas by, which is short however much they share."""
    places = {node: at for at, node in enumerate(walk(formula))}
    spend(len(places) / 2)
    return [
        (
            type(n).__name__,
            str(n.data.name if isinstance(n, Symbol) else n.data),
            [places[arg] for arg in n.args],
        )
        for n in places
    ]


class Atom:
    """A constant that is not taken apart. Two atoms are the same if their formulas are."""

    __slots__ = ("enclose", "formula", "kind", "order", "parts")

    def __init__(self, kind: str, formula: Expr, enclose: Callable[[], arb], *parts: Real) -> None:
        # kind: pi, exp, log, sin, cos, angle, base (a sum under a power), integer or other
        self.kind, self.formula, self.enclose, self.parts = kind, formula, enclose, parts
        self.order = (kind != "integer", _spelled(formula))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Atom) and self.formula is other.formula

    def __hash__(self) -> int:
        return hash(self.formula)

    @property
    def is_positive(self) -> bool:
        return self.kind in ("pi", "exp", "base", "angle")

    def to_the(self, exponent: fmpq | int = 1) -> Real:
        return from_term(((self, fmpq(exponent)),), ONE)


Term = tuple[tuple[Atom, fmpq], ...]


class Symbolic:
    __slots__ = ("terms",)

    def __init__(self, terms: dict[Term, Number]) -> None:
        self.terms = terms

    def __repr__(self) -> str:
        return repr(formula_of(self))

    def __add__(self, other: Real) -> Real:
        if isinstance(other, arb):
            return ball(self) + other
        if not isinstance(other, _EXACT):
            return NotImplemented
        return _collected([self, other])

    def __mul__(self, other: Real) -> Real:
        if isinstance(other, arb):
            return ball(self) * other
        if not isinstance(other, _EXACT):
            return NotImplemented
        if not isinstance(other, Symbolic):
            return from_terms({term: c * other for term, c in self.terms.items()})
        spend(6 * len(self.terms) * len(other.terms))
        return _collected(
            from_term(left + right, a * b)
            for left, a in self.terms.items()
            for right, b in other.terms.items()
        )

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Real:
        return self * -1

    def __sub__(self, other: Real) -> Real:
        return self + -other

    def __rsub__(self, other: Real) -> Real:
        return -self + other

    def __truediv__(self, other: Real) -> Real:
        return self * (ONE / other)

    def __rtruediv__(self, other: Real) -> Real:
        if len(self.terms) == 1:
            ((term, coefficient),) = self.terms.items()
            return from_term(tuple((atom, -e) for atom, e in term), ONE / coefficient) * other
        side = sign(self)
        return base_atom(self * side).to_the(-1) * side * other


_EXACT = (int, fmpz, fmpq, Algebraic, Symbolic)


def terms_of(x: Real) -> dict[Term, Number]:
    return x.terms if isinstance(x, Symbolic) else {} if is_plain_zero(x) else {(): x * ONE}


def from_terms(terms: dict[Term, Number]) -> Real:
    kept = {term: c for term, c in terms.items() if not is_plain_zero(c)}
    return Symbolic(kept) if any(kept) else kept.get((), ZERO)


def _collected(numbers: Iterable[Real]) -> Real:
    """The sum of exact numbers."""
    terms: dict[Term, Number] = {}
    for x in numbers:
        for term, coefficient in terms_of(x).items():
            terms[term] = terms.get(term, ZERO) + coefficient
    spend(len(terms) / 4)
    return from_terms(terms)


def from_term(factors: Term, coefficient: Number) -> Real:
    """The product, with whole powers of sums multiplied out and cos² written as 1 − sin²."""
    powers: dict[Atom, fmpq] = {}
    for atom, exponent in factors:
        powers[atom] = powers.get(atom, ZERO) + exponent
    expansions = []
    for atom, exponent in powers.items():
        if atom.kind == "base" and exponent >= 1:
            expansions += [atom.parts[0]] * int(exponent.floor())
            powers[atom] -= exponent.floor()
        elif atom.kind == "cos" and exponent >= 2:
            sine = atom.parts[0]
            expansions += [1 - sine * sine] * int((exponent / 2).floor())
            powers[atom] -= 2 * (exponent / 2).floor()
    term = tuple(sorted(((a, e) for a, e in powers.items() if e), key=lambda f: f[0].order))
    return product([from_terms({term: coefficient}), *expansions])


def base_atom(x: Real) -> Atom:
    """A positive number that is to be raised to a power."""
    return Atom("base", formula_of(x), lambda: ball(x), x)


def integer_atom(symbol: Expr) -> Real:
    """Any whole number: whatever is decided about it holds for all of them."""
    return Atom("integer", symbol, lambda: arb(0, "inf")).to_the()


PI_ATOM = Atom("pi", build.PI, arb.pi)


def total(numbers: Iterable[Real]) -> Real:
    return sum(numbers, ZERO)


def product(numbers: Iterable[Real]) -> Real:
    return math.prod(numbers, start=ONE)


def whole_power(x: Real, exponent: int) -> Real:
    """By squaring, since flint's power of a ball around zero is not a number."""
    if exponent < 0:
        return ONE / whole_power(x, -exponent)
    if type(x) is fmpq:
        spend(x.height_bits() * exponent / 1000)
        return x**exponent
    if exponent < 2:
        return x if exponent else ONE
    if isinstance(x, Algebraic):
        spend(x.poly.numer().height_bits() * exponent / 500)
    half = whole_power(x, exponent // 2)
    return half * half * x if exponent % 2 else half * half


def is_plain_zero(x: Real) -> bool:
    """Zero at a glance. `sign` looks harder."""
    return isinstance(x, (fmpq, int, fmpz)) and not x


def is_exact(x: Real) -> bool:
    return not isinstance(x, arb)


def ball(x: Real) -> arb:
    """An enclosure at the working precision."""
    if isinstance(x, arb):
        return x
    if isinstance(x, Algebraic):
        return x.ball(ctx.prec - 40)
    if not isinstance(x, Symbolic):
        return arb(x)
    enclosure = arb(0)
    for term, coefficient in x.terms.items():
        spend(len(term))
        powers = (
            whole_power(atom.enclose(), int(e.p)) if e.q == 1 else atom.enclose() ** arb(e)
            for atom, e in term
        )
        enclosure += product(powers) * ball(coefficient)
    return enclosure


def as_float(x: Real) -> float:
    if isinstance(x, Algebraic):
        return float(x)
    for bits in (BITS, 8 * BITS):
        with working_precision(bits):
            enclosure = ball(x)
        if enclosure.rel_accuracy_bits() > 55:
            break
    return 0.0 if enclosure.is_finite() and enclosure.contains(0) else float(enclosure) + 0.0


def sign(x: Real) -> int:
    if type(x) is fmpq or not isinstance(x, (Symbolic, arb)):
        return algebraic.sign(x)
    for bits in (BITS, 8 * BITS):
        with working_precision(bits):
            enclosure = ball(x)
        if enclosure > 0 or enclosure < 0 or enclosure.is_zero():
            return int(enclosure > 0) - int(enclosure < 0)
        if isinstance(x, arb):
            break
        if (simpler := _without_common_factors(x)) is not None:
            factor_sign, rest = simpler
            return factor_sign * sign(rest)
    raise Undecided("a number could not be told from zero")


def _without_common_factors(x: Symbolic) -> tuple[int, Real] | None:
    """Multiply by powers of atoms so as to clear denominators and shared positive factors."""
    terms = [dict(term) for term in x.terms]
    factors, factor_sign = [], 1
    for atom in dict.fromkeys(atom for term in terms for atom in term):
        lowest = min(term.get(atom, ZERO) for term in terms)
        if atom.is_positive and lowest:
            factors.append((atom, -lowest))
        elif lowest < 0:
            factor_sign *= sign(atom.to_the()) ** int(-lowest.p)
            factors.append((atom, -lowest))
    if not factors:
        return None
    spend(20)
    return factor_sign, total(from_term((*term, *factors), c) for term, c in x.terms.items())


def known_sign(x: Real) -> int | None:
    try:
        return sign(x)
    except Undecided:
        return None


def compare(a: Real, b: Real) -> int:
    if isinstance(a, (fmpq, Algebraic)) and isinstance(b, (fmpq, Algebraic)):
        return algebraic.compare(a, b)
    return sign(a - b)


def atoms_in(x: Real) -> list[Atom]:
    return [atom for term in x.terms for atom, _ in term] if isinstance(x, Symbolic) else []


def formula_of(x: Real) -> Expr:
    """Equal sums of terms get the same formula."""
    if isinstance(x, arb):
        raise Undecided("a number is known only approximately")
    if not isinstance(x, Symbolic):
        return algebraic_formula(x)

    def place(term: Term) -> Any:
        periodic = any(atom.kind == "integer" for atom, _ in term)
        return periodic, [(atom.order, exponent) for atom, exponent in term]

    return build.add(*(_term_formula(term, x.terms[term]) for term in sorted(x.terms, key=place)))


def _term_formula(term: Term, coefficient: Number) -> Expr:
    factors = [
        build.power(atom.formula, rational_formula(e)) for atom, e in term if atom.kind != "exp"
    ]
    exponents = [atom.parts[0] * e for atom, e in term if atom.kind == "exp"]
    if exponents:
        factors.append(build.apply("exp", formula_of(total(exponents))))
    return build.mul(algebraic_formula(coefficient), *factors)
