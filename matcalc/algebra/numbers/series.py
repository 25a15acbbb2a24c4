"""Truncated power series with exact coefficients, and formulas expanded in them."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import arb, fmpq

from matcalc.algebra.budget import spend
from matcalc.algebra.numbers import elementary
from matcalc.algebra.numbers.arithmetic import Arithmetic
from matcalc.algebra.numbers.evaluation import ARGUMENT, DEFINITIONS, Place, apply, evaluate
from matcalc.algebra.numbers.linear import Matrix, identity
from matcalc.algebra.numbers.reals import ONE, ZERO, Real, is_plain_zero, sign
from matcalc.algebra.polynomials import Monomial
from matcalc.budget import Undecided
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.nodes import Expr, Rational
from matcalc.numeric.reals import rational


class Series(NamedTuple):
    """Every term of total degree up to `order` is right, and none beyond is kept."""

    terms: dict[Monomial, Real]
    variables: int
    order: int

    @staticmethod
    def of(terms: Mapping[Monomial, Real], variables: int, order: int) -> Series:
        kept = {m: c for m, c in terms.items() if sum(m) <= order and not _is_nothing(c)}
        return Series(kept, variables, order)

    def number(self, value: Real) -> Series:
        return Series.of({(0,) * self.variables: value}, self.variables, self.order)

    @property
    def constant(self) -> Real:
        return self.terms.get((0,) * self.variables, ZERO)

    @property
    def slopes(self) -> list[Real]:
        return [self.terms.get(unit, ZERO) for unit in units(self.variables)]

    def above(self, degree: int) -> Series:
        return self._replace(terms={m: c for m, c in self.terms.items() if sum(m) > degree})

    def plus(self, other: Series) -> Series:
        terms = dict(self.terms)
        for m, c in other.terms.items():
            terms[m] = terms[m] + c if m in terms else c
        return Series.of(terms, self.variables, min(self.order, other.order))

    def scaled(self, factor: Real) -> Series:
        return Series.of({m: c * factor for m, c in self.terms.items()}, self.variables, self.order)

    def times(self, other: Series) -> Series:
        spend(len(self.terms) * len(other.terms) / 8)
        order = min(self.order, other.order)
        right = [(sum(m), m, c) for m, c in other.terms.items()]
        terms: dict[Monomial, Real] = {}
        for left, a in self.terms.items():
            room = order - sum(left)
            for degree, m, b in right:
                if degree <= room:
                    both = tuple(map(int.__add__, left, m))
                    terms[both] = terms[both] + a * b if both in terms else a * b
        return Series.of(terms, self.variables, order)

    def into(self, coefficients: Sequence[Real]) -> Series:
        """The power series with these coefficients, at this series less its constant."""
        small, result = self.above(0), self.number(coefficients[0])
        power = self.number(ONE)
        for c in coefficients[1:]:
            if not (power := power.times(small)).terms:
                break
            result = result.plus(power.scaled(c))
        return result

    def lowest(self) -> dict[Monomial, Real]:
        """The terms of the lowest degree that has any."""
        for degree in sorted({sum(m) for m in self.terms}):
            if terms := {m: c for m, c in self.terms.items() if sum(m) == degree and sign(c)}:
                return terms
        return {}

    def leading(self) -> tuple[int, Real] | None:
        """In one variable, the first power that occurs, and its coefficient."""
        return next(((m[0], c) for m, c in self.lowest().items()), None)


def units(count: int) -> list[Monomial]:
    return [tuple(int(i == j) for j in range(count)) for i in range(count)]


def weight(monomial: Monomial, weights: Sequence[int]) -> int:
    return sum(e * w for e, w in zip(monomial, weights, strict=True))


def around(place: Place, order: int, steps: Matrix | None = None) -> dict[Expr, Series]:
    """The place moved by h, or by steps·h, as arguments for `expand`."""
    count = len(place)
    return {
        v: Series.of({(0,) * count: x, **dict(zip(units(count), row, strict=True))}, count, order)
        for (v, x), row in zip(place.items(), steps or identity(count), strict=True)
    }


def _is_nothing(c: Real) -> bool:
    return c.is_zero() if isinstance(c, arb) else is_plain_zero(c)


def expand(formulas: Sequence[Expr], arguments: Mapping[Expr, Series]) -> list[Series]:
    """In one variable t, kinks and roots of zero are expanded too, for t > 0."""
    return list(map(_Expansions(arguments).of, formulas))


class _Expansions(Arithmetic[Series]):
    def work_out(self, node: Expr) -> Series:
        spend(1)
        return super().work_out(node)

    def leaf(self, node: Expr) -> Series:
        first_argument = next(iter(self.known.values()))
        return first_argument.number(evaluate(node))

    def add(self, terms: list[Series]) -> Series:
        return functools.reduce(Series.plus, terms)

    def multiply(self, factors: list[Series]) -> Series:
        return functools.reduce(Series.times, factors)

    def power(self, base: Series, exponent: Rational) -> Series:
        return _raised(base, rational(exponent))

    def apply(self, name: str, argument: Series) -> Series:
        return _applied(name, argument)


def _raised(base: Series, exponent: fmpq) -> Series:
    if exponent.q == 1 and exponent > 0:
        if exponent == 1:
            return base
        half = _raised(base, fmpq(exponent.p // 2))
        return half.times(half).times(base) if exponent.p % 2 else half.times(half)
    if sign(base.constant) == 0:
        degree, _ = _one_sided_lead(base)
        shift = degree * exponent
        if shift.q != 1 or shift < 0:
            raise Undecided("a root has no expansion here")
        unit = Series.of(
            {(m[0] - degree,): c for m, c in base.above(degree - 1).terms.items()},
            1,
            base.order - degree,
        )
        root = _raised(unit, exponent)
        return Series.of(
            {(m[0] + int(shift.p),): c for m, c in root.terms.items()}, 1, root.order + int(shift.p)
        )
    coefficients, reciprocal = [elementary.power(base.constant, exponent)], ONE / base.constant
    for k in range(base.order if base.above(0).terms else 0):
        coefficients.append(coefficients[-1] * reciprocal * ((exponent - k) / (k + 1)))
    return base.into(coefficients)


def _one_sided_lead(series: Series) -> tuple[int, Real]:
    if series.variables > 1 or (lead := series.leading()) is None:
        raise Undecided("the function is not smooth here")
    return lead


def _applied(name: str, argument: Series) -> Series:
    if name in ("abs", "sign"):
        if name == "abs" and not argument.terms:
            return argument
        side = sign(argument.constant) or sign(_one_sided_lead(argument)[1])
        return (argument if name == "abs" else argument.number(ONE)).scaled(side)
    if name == "acos":  # its definition leads to the rule for the ends of asin
        return expand([DEFINITIONS[name]], {ARGUMENT: argument})[0]
    centre = argument.constant
    coefficients = [apply(name, centre)]
    if argument.above(0).terms:
        if name == "asin" and argument.variables == 1 and sign(1 - centre * centre) == 0:
            return _arc_sine_at_end(argument, coefficients[0])
        line = Series.of({(0,): centre, (1,): ONE}, 1, argument.order - 1)
        (slope,) = expand([FUNCTIONS[name].derivative(ARGUMENT)], {ARGUMENT: line})
        coefficients += [slope.terms.get((k,), ZERO) / (k + 1) for k in range(argument.order)]
    return argument.into(coefficients)


def _arc_sine_at_end(argument: Series, value: Real) -> Series:
    """asin u = ±(π/2 − asin √(1 − u²)) near u = ±1."""
    root = _raised(argument.number(ONE).plus(argument.times(argument).scaled(-1)), fmpq(1, 2))
    return argument.number(value).plus(_applied("asin", root).scaled(-sign(value)))
