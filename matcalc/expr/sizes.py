"""Sizes, shapes and indices. Every value is a matrix: scalars are 1×1, and vectors are columns."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from matcalc import limits
from matcalc.errors import LimitError, MatcalcError

_MOST_TERMS = 100
_remembered = functools.lru_cache(maxsize=1024)  # a text has few sizes, and uses them often

Monomial = tuple[int, tuple[str, ...]]  # a whole number times a sorted product of names


class Size(NamedTuple):
    """A polynomial in named sizes with whole coefficients, such as 3, n, 2mn, m + n or n − 1.

    A single term is `Size(factor, names)`. A sum is made by `plus` and `minus`: it has its `terms`,
    its `names` are all those that occur, and its `factor` is 1. Every size is at least 1 wherever
    a formula has a meaning, so n − 1 says that n ≥ 2.
    """

    factor: int
    names: tuple[str, ...] = ()
    terms: tuple[Monomial, ...] = ()  # of highest degree first

    @property
    def monomials(self) -> tuple[Monomial, ...]:
        return self.terms or ((self.factor, self.names),)

    @property
    def degree(self) -> int:
        return len(self.monomials[0][1])

    @property
    def name(self) -> str | None:
        """If it is just one name."""
        is_bare = self.factor == 1 == len(self.names) and not self.terms
        return self.names[0] if is_bare else None

    @_remembered
    def plus(self, other: Size) -> Size:
        return _collected([*self.monomials, *other.monomials])

    @_remembered
    def minus(self, other: Size) -> Size:
        return self.plus(other.times(Size(-1)))

    @_remembered
    def times(self, other: Size) -> Size:
        if not (self.terms or other.terms):
            return Size(self.factor * other.factor, tuple(sorted(self.names + other.names)))
        return _collected(
            (a * b, tuple(sorted(left + right)))
            for a, left in self.monomials
            for b, right in other.monomials
        )

    def over(self, divisor: Size) -> Size | None:
        """The quotient, if it is a polynomial with whole coefficients."""
        quotient, rest = Size(0), self
        lead, lead_names = divisor.monomials[0]
        while rest.factor:
            factor, names = rest.monomials[0]
            left = Counter(names)
            left.subtract(lead_names)
            if factor % lead or min(left.values(), default=0) < 0:
                return None
            term = Size(factor // lead, tuple(sorted(left.elements())))
            quotient, rest = quotient.plus(term), rest.minus(term.times(divisor))
        return quotient

    def substituted(self, sizes: Mapping[str, Size]) -> Size:
        if sizes.keys().isdisjoint(self.names):
            return self
        total = Size(0)
        for factor, names in self.monomials:
            total = total.plus(product([Size(factor), *(sizes.get(x, size(x)) for x in names)]))
        return total

    def linear_in(self, name: str) -> tuple[Size, Size] | None:
        """The a and b, free of the name, for which this is a·name + b."""
        if max(names.count(name) for _, names in self.monomials) != 1:
            return None
        offset = self.substituted({name: Size(0)})
        return self.substituted({name: UNIT}).minus(offset), offset

    def solved(self, name: str, length: int, sizes: Mapping[str, int]) -> int:
        """The value of a name in which this is linear that comes nearest to giving the length."""
        offset = self.value({**sizes, name: 0})
        multiple = self.value({**sizes, name: 1}) - offset
        return max(1, (length - offset) // multiple) if multiple else 1

    def value(self, sizes: Mapping[str, int]) -> int:
        if self.terms:
            return sum(Size(*term).value(sizes) for term in self.terms)
        value = self.factor
        for name in self.names:
            value *= sizes[name]
        return value

    def __str__(self) -> str:
        if self.terms:
            terms = sorted(self.terms, key=lambda term: term[0] < 0)
            text = "".join(f"{'-+'[a > 0]}{Size(abs(a), names)}" for a, names in terms)
            return f"({text.removeprefix('+')})"
        number = [str(self.factor)] if self.factor != 1 or not self.names else []
        return "·".join([*number, *self.names])


def _collected(monomials: Iterable[Monomial]) -> Size:
    totals: Counter[tuple[str, ...]] = Counter()
    for factor, names in monomials:
        totals[names] += factor
    ordered = sorted(totals, key=lambda names: (-len(names), names))
    terms = tuple((totals[names], names) for names in ordered if totals[names])
    if len(terms) < 2:
        return Size(*terms[0]) if terms else Size(0)
    if len(terms) > _MOST_TERMS:
        raise LimitError(f"a size is limited to {_MOST_TERMS} terms")
    return Size(1, tuple(sorted({name for _, names in terms for name in names})), terms)


def product(sizes: Iterable[Size]) -> Size:
    return functools.reduce(Size.times, sizes, UNIT)


UNIT = Size(1)


def fixed_size(digits: str) -> Size:
    """A size that the user wrote as a number."""
    value = int(digits[:20])
    if not 0 < value <= limits.DECLARED_SIZE:
        raise LimitError(
            f"sizes are limited to 1, …, {limits.DECLARED_SIZE}",
            hint="leave a large size as a name, such as n: the result then holds for every size",
        )
    return Size(value)


def possible(written: Size) -> Size:
    """A size that the user wrote as a sum or product, unless no array can have it."""
    if all(factor <= 0 for factor, _ in written.monomials):
        raise MatcalcError(f"a size must be at least 1, which {written} is not")
    return written if written.names else fixed_size(str(written.factor))


def size(value: int | str) -> Size:
    return Size(value) if isinstance(value, int) else Size(1, (value,))


class Shape(NamedTuple):
    rows: Size
    cols: Size

    @property
    def entries(self) -> Size:
        return self.rows.times(self.cols)

    @property
    def transposed(self) -> Shape:
        rows, cols = self
        return self if rows == cols else Shape(cols, rows)

    def __str__(self) -> str:
        return "scalar" if self == SCALAR else f"{self.rows}×{self.cols}"


SCALAR = Shape(UNIT, UNIT)


def shape(rows: int | str = 1, cols: int | str = 1) -> Shape:
    return Shape(size(rows), size(cols))


def derivative_shape(value: Shape, argument: Shape) -> Shape:
    """A gradient has its argument's shape, a rate its value's; the rest are Jacobians of vec."""
    if value == SCALAR:
        return argument
    if argument == SCALAR:
        return value
    return Shape(value.entries, argument.entries)


class Index(NamedTuple):
    """A letter that ranges over 1, …, size; or, if its name is a numeral, that one position."""

    name: str
    size: Size

    @property
    def position(self) -> int | None:
        """The fixed position, counted from 0."""
        return int(self.name) - 1 if self.name.isdigit() else None
