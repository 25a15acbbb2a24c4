"""Limits of elementary functions of one variable, and their signs on an interval.

A limit is moved to t → ∞, where each part has a leading term c·exp(e)·tᵖ·log(t)^q. What cannot be
shown raises `Unworked`. A sign of the parameters that was taken for granted is noted in `needs`.
"""

from __future__ import annotations

import contextlib
import functools
import math
from typing import NamedTuple

from matcalc.algebra.numbers import reals
from matcalc.algebra.numbers.bounds import Range, range_of
from matcalc.budget import Undecided
from matcalc.calculus.derive import rate
from matcalc.errors import MatcalcError
from matcalc.expr import build, facts
from matcalc.expr.build import MINUS_ONE, ONE, ZERO, add, apply, mul, neg, power, sub
from matcalc.expr.conditions import Condition, Relation, domain_conditions
from matcalc.expr.nodes import Add, Expr, Mul, Number, Power, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.traverse import substitute, symbols_in, walk, with_args
from matcalc.notation.meaning.integrals import INFINITY
from matcalc.numeric.refute import Agreed, refute
from matcalc.simplify import tidy

INFINITE = {INFINITY: 1, neg(INFINITY): -1}
WAVES = ("sin", "cos")
_T = build.symbol("t#", properties=[Property.POSITIVE])  # no user can write this name

short = functools.lru_cache(maxsize=1024)(tidy)  # the diagnosis reads one line again and again


class Unworked(MatcalcError):
    def __init__(self) -> None:
        super().__init__("this is not worked out")


class _Lead(NamedTuple):
    c: Expr | None  # None if it is only known to be bounded, as sin t is
    e: Expr = ZERO  # 0, or grows at least as a power of t
    p: Expr = ZERO
    q: Expr = ZERO

    def times(self, other: _Lead) -> _Lead:
        return _Lead(self.c and other.c and mul(self.c, other.c), *map(_sum, self[1:], other[1:]))

    def raised(self, k: Expr) -> _Lead:
        if self.c is None and not (facts.is_positive(k) and facts.is_integer(k)):
            raise Unworked
        return _Lead(self.c and power(self.c, k), *(short(mul(k, x)) for x in self[1:]))


def _sum(left: Expr, right: Expr) -> Expr:
    return short(add(left, right))


def has(formula: Expr, x: Expr) -> bool:
    return x in walk(formula)


def slope(formula: Expr, x: Expr) -> Expr:
    return short(rate(formula, x))


@functools.lru_cache(maxsize=1024)
def vanishes(x: Expr) -> bool:
    return short(x) is ZERO or isinstance(refute(Relation(x, "=", ZERO)), Agreed)


def _shown_sign(x: Expr, box: dict[Expr, Range] | None = None, strictly: bool = True) -> int:
    """0 if neither sign is shown."""
    for sign, signed in ((1, x), (-1, neg(x))):
        if facts.is_positive(signed) or facts.is_positive(short(signed)):
            return sign
        with contextlib.suppress(Undecided, reals.Undefined):
            low = range_of(signed, box).low
            if low is not None and reals.sign(low) >= strictly:
                return sign
    return 0


class Asymptotics:
    def __init__(self) -> None:
        self.needs: list[Condition] = []

    # Signs

    def sign(self, x: Expr, hope: int = 0) -> int:
        """Parameters are positive by custom. If that does not settle it, the hope is granted."""
        return _shown_sign(x) or (0 if vanishes(x) else self.by_custom(x, hope))

    def by_custom(self, x: Expr, hope: int) -> int:
        free = [one for one in symbols_in(x) if one.is_scalar and not one.over]
        free = [one for one in free if Property.NEGATIVE not in one.properties]
        twins = {one: build.symbol(one.name, properties=[Property.POSITIVE]) for one in free}
        if sign := _shown_sign(substitute(x, twins)):
            self.needs += (Condition(one, "positive") for one in free)
            return sign
        if not hope or not symbols_in(x):
            raise Unworked
        self.needs.append(Condition(short(mul(build.number(hope), x)), "positive"))
        return hope

    def sign_between(self, g: Expr, x: Symbol, a: Expr, b: Expr, depth: int = 0) -> int:
        """The sign that a smooth g has everywhere strictly between a and b."""
        if not has(g, x):
            return self.sign(g, 1)
        ends = [Range() if end in INFINITE else range_of(end) for end in (a, b)]
        low, high = ends if self.direction(a, b, is_shown=True) > 0 else ends[::-1]
        box: dict[Expr, Range] = {x: Range(low.low, high.high)}
        # Of a derivative, only that it keeps its sign is asked.
        if sign := _shown_sign(g, box if self.direction(a, b, is_shown=True) else None, not depth):
            return sign
        if isinstance(g, Mul):
            return math.prod(self.sign_between(one, x, a, b, depth) for one in g.args)
        if isinstance(g, Power) and isinstance(g.exponent, Number):
            return self.sign_between(g.base, x, a, b, depth) if g.exponent.value % 2 else 1
        values = self.at_end(g, x, a, b), self.at_end(g, x, b, a)
        shown = [INFINITE.get(value) or _shown_sign(value) for value in values]
        sign = shown[0] or shown[1] or self.sign(values[0], 1) or self.sign(values[1], 1)
        if depth > 2 or any((INFINITE.get(y) or self.sign(y, sign)) * sign < 0 for y in values):
            raise Unworked
        # Between such ends it cannot cross zero if it is monotone, or less than half a wave.
        first = slope(g.args[0] if g.data in WAVES else g, x)
        if g.data in WAVES:
            is_kept = _shown_sign(sub(build.PI, apply("abs", mul(first, sub(b, a))))) > 0
        else:
            is_kept = not has(first, x) or self.sign_between(first, x, a, b, depth + 1) != 0
        if not (sign and is_kept):
            raise Unworked
        return sign

    def direction(self, a: Expr, b: Expr, is_shown: bool = False) -> int:
        """1 if a < b."""
        known = INFINITE.get(b) or -INFINITE.get(a, 0)
        return known or (_shown_sign(sub(b, a)) if is_shown else self.sign(sub(b, a), 1))

    # Limits

    def at_end(self, g: Expr, x: Symbol, end: Expr, other: Expr) -> Expr:
        return self._by_continuity(g, x, end) or self.from_side(
            g, x, end, self.direction(end, other)
        )

    def _by_continuity(self, g: Expr, x: Symbol, point: Expr) -> Expr | None:
        if point in INFINITE:
            return None
        for subject, requirement in domain_conditions(g):  # the inner ones come first
            if requirement != "nonnegative" and vanishes(substitute(subject, {x: point})):
                return None
        return substitute(g, {x: point})

    def from_side(self, g: Expr, x: Symbol, point: Expr, side: int) -> Expr:
        """The limit from above if `side` is 1. It may be infinite."""
        if value := self._by_continuity(g, x, point):
            return value
        if isinstance(g, (Add, Mul)):
            with contextlib.suppress(Unworked):
                parts = [self.from_side(y, x, point, side) if has(y, x) else y for y in g.args]
                if INFINITE.keys().isdisjoint(parts):
                    return with_args(g, parts)
        lead = self.near(g, x, point, side)
        growth = self._growth(lead, hope=-1)
        if growth < 0:
            return ZERO
        if lead.c is None:
            raise Unworked
        return mul(build.number(self.sign(lead.c)), INFINITY) if growth else lead.c

    def near(self, g: Expr, x: Symbol, point: Expr, side: int) -> _Lead:
        step = mul(build.number(INFINITE.get(point, side)), _T)
        moved = step if point in INFINITE else add(point, power(step, MINUS_ONE))
        return self._lead(short(substitute(g, {x: moved})))

    def _growth(self, lead: _Lead, hope: int = 0) -> int:
        if lead.e is ZERO:
            return self.sign(lead.p, hope) or self.sign(lead.q, hope)
        inner = self._lead(lead.e)
        if inner.c is None or self._growth(inner._replace(q=ZERO)) <= 0:
            raise Unworked
        return self.sign(inner.c, hope)

    def _lead(self, g: Expr) -> _Lead:
        if not has(g, _T):
            if vanishes(g):
                raise Unworked
            return _Lead(g)
        if g is _T:
            return _Lead(ONE, p=ONE)
        if isinstance(g, Power) and has(g.exponent, _T):
            return self._lead(apply("exp", mul(g.exponent, apply("log", g.base))))
        leads = [self._lead(one) for one in g.args]
        if isinstance(g, Mul):
            return functools.reduce(_Lead.times, leads)
        if isinstance(g, Power):
            if not facts.is_integer(g.exponent):
                self.require_positive(leads[0])
            return leads[0].raised(g.exponent)
        if isinstance(g, Add):
            return self._of_sum(leads)
        inner, name = leads[0], g.data
        growth = self._growth(inner)
        if name in WAVES and (growth > 0 or inner.c is None):
            return _Lead(None)
        if name == "abs":
            return inner._replace(c=inner.c and apply("abs", inner.c))
        if name == "log" and growth and inner.e is ZERO:
            self.require_positive(inner)
            return self._lead(inner.p)._replace(q=ONE)
        if growth > 0 and name == "exp" and inner.c:
            return _Lead(ONE, e=g.args[0])
        if growth > 0 or inner.c is None:
            raise Unworked
        return self._lead(with_args(g, [ZERO if growth else inner.c]))

    def require_positive(self, lead: _Lead) -> None:
        if lead.c is None or self.sign(lead.c, 1) <= 0:
            raise Unworked

    def _of_sum(self, leads: list[_Lead]) -> _Lead:
        best = leads[0]
        for lead in leads[1:]:
            gap = self._growth(lead.times(best._replace(c=ONE).raised(MINUS_ONE)))
            tied = best._replace(c=best.c and lead.c and add(best.c, lead.c))
            best = lead if gap > 0 else best if gap else tied
        if best.c is not None and vanishes(best.c):
            raise Unworked
        return best
