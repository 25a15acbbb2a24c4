"""Exact bounds on a formula's values, read off its structure: squares ≥ 0, |sin| ≤ 1, and so on."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import NamedTuple

from flint import fmpq

from matcalc.algebra.numbers.arithmetic import Arithmetic
from matcalc.algebra.numbers.elementary import PI, power
from matcalc.algebra.numbers.evaluation import apply, evaluate
from matcalc.algebra.numbers.reals import ONE, ZERO, Real, Undefined, compare, sign
from matcalc.budget import Undecided
from matcalc.expr import nodes
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.nodes import Expr, Rational
from matcalc.numeric.reals import rational


class Range(NamedTuple):
    """A closed interval. None is no bound on that side."""

    low: Real = None
    high: Real = None

    def __neg__(self) -> Range:
        low, high = self
        return Range(None if high is None else -high, None if low is None else -low)

    def within(self, other: Range) -> Range:
        lows, highs = (
            [end for end in ends if end is not None] for ends in zip(self, other, strict=True)
        )
        return Range(max(lows, key=_ORDER, default=None), min(highs, key=_ORDER, default=None))

    def holds(self, x: Real) -> bool:
        return (self.low is None or compare(self.low, x) <= 0) and (
            self.high is None or compare(x, self.high) <= 0
        )

    @property
    def is_bounded(self) -> bool:
        return self.low is not None and self.high is not None

    @property
    def is_nonnegative(self) -> bool:
        return self.low is not None and sign(self.low) >= 0

    @property
    def excludes_zero(self) -> bool:
        return any(side.low is not None and sign(side.low) > 0 for side in (self, -self))


Box = Mapping[Expr, Range]

_ORDER = functools.cmp_to_key(compare)
_HALF_TURNS = {"atan": (-1, 1), "asin": (-1, 1), "acos": (0, 2)}


def range_of(formula: Expr, box: Box | None = None) -> Range:
    """Bounds that hold wherever in the box the formula is defined."""
    return _Ranges(box or {}).of(formula)


class _Ranges(Arithmetic[Range]):
    def work_out(self, node: Expr) -> Range:
        try:
            return super().work_out(node)
        except (Undecided, Undefined):
            return Range()

    def leaf(self, node: Expr) -> Range:
        if isinstance(node, nodes.Symbol):
            return Range()
        value = evaluate(node)
        return Range(value, value)

    def add(self, terms: list[Range]) -> Range:
        sides = zip(*terms, strict=True)
        return Range(*(None if any(e is None for e in ends) else sum(ends, ZERO) for ends in sides))

    def multiply(self, factors: list[Range]) -> Range:
        return functools.reduce(_times, factors)

    def power(self, base: Range, exponent: Rational) -> Range:
        return _raised(base, rational(exponent))

    def apply(self, name: str, argument: Range) -> Range:
        return _applied(name, argument)


def _times(a: Range, b: Range) -> Range:
    """The extremes are among the corners, of which some may be infinite."""
    finite, infinite = [], set()
    for x, x_side in zip(a, (-1, 1), strict=True):
        for y, y_side in zip(b, (-1, 1), strict=True):
            if x is not None and y is not None:
                finite.append(x * y)
            elif side := (x_side if x is None else sign(x)) * (y_side if y is None else sign(y)):
                infinite.add(side)
            else:
                finite.append(ZERO)
    return Range(
        None if -1 in infinite else min(finite, key=_ORDER),
        None if 1 in infinite else max(finite, key=_ORDER),
    )


def _size(a: Range) -> Range:
    if a.is_nonnegative or (-a).is_nonnegative:
        return a if a.is_nonnegative else -a
    return Range(ZERO, max(-a.low, a.high, key=_ORDER) if a.is_bounded else None)


def _raised(a: Range, exponent: fmpq) -> Range:
    if a.low is None and a.high is None and exponent.q == 1:
        return a if exponent.p % 2 else Range(ZERO)
    if exponent.q != 1:
        a = Range(a.low if a.is_nonnegative else ZERO, a.high)
    elif exponent.p % 2 == 0:
        a = _size(a)
    if exponent > 0:
        return Range(*(None if end is None else power(end, exponent) for end in a))
    if not a.is_nonnegative:
        return -_raised(-a, exponent) if (-a).is_nonnegative else Range()
    return Range(
        ZERO if a.high is None else power(a.high, exponent),
        power(a.low, exponent) if sign(a.low) else None,
    )


def _applied(name: str, a: Range) -> Range:
    row = FUNCTIONS[name]
    widest = [None if math.isinf(end) else ONE * int(end) for end in row.bounds]
    if name in _HALF_TURNS:
        widest = [PI * fmpq(count, 2) for count in _HALF_TURNS[name]]
    if row.parity == "even" and row.curvature == "convex":
        a = _size(a)
    elif row.monotonicity is None:
        return Range(*widest)
    for at, end in enumerate(a):
        try:
            widest[at] = widest[at] if end is None else apply(name, end)
        except Undefined:
            continue
    return Range(*widest)
