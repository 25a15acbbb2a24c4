"""Antiderivatives by the rules of a first course. `integrals` differentiates them back."""

from __future__ import annotations

import contextlib
import functools
from typing import NamedTuple

from matcalc.calculus.asymptotics import WAVES, Unworked, has, short, slope, vanishes
from matcalc.expr import build, facts
from matcalc.expr.build import ONE, TWO, ZERO, add, apply, div, mul, power, sub
from matcalc.expr.nodes import Add, Apply, Expr, Mul, Number, Power, Symbol
from matcalc.expr.traverse import substitute, walk

_HIGHEST_POWER = 12  # that is multiplied out, or lowered by parts
_MOST_STEPS = 300


class Term(NamedTuple):
    """constant · Π baseᵉˣᵖᵒⁿᵉⁿᵗ · exp(growth), where each base has the variable."""

    constant: Expr
    powers: dict[Expr, Expr]
    growth: Expr

    @property
    def varying(self) -> Expr:
        grown = ONE if self.growth is ZERO else apply("exp", self.growth)
        return mul(*(power(*pair) for pair in self.powers.items()), grown)


def term_of(f: Expr, x: Expr) -> Term:
    constants, powers, growth = [], dict[Expr, Expr](), add(ZERO)
    pending: list[tuple[Expr, Expr]] = [(f, ONE)]
    while pending:
        base, k = pending.pop()
        is_whole = facts.is_integer(k)
        if not has(base, x):
            constants.append(power(base, k))
        elif isinstance(base, Apply) and base.name == "exp":
            growth = add(growth, mul(k, base.arg))
        elif isinstance(base, Power) and has(base.exponent, x):
            growth = add(growth, mul(k, base.exponent, apply("log", base.base)))
        elif isinstance(base, Power) and (is_whole or not facts.is_integer(base.exponent)):
            pending.append((base.base, mul(k, base.exponent)))  # but √(x²) is not x
        elif isinstance(base, Mul) and (is_whole or _is_scaled(base, x)):
            pending += ((factor, k) for factor in base.args)
        else:
            powers[base] = short(add(powers.get(base, ZERO), k))
    return Term(mul(*constants), {b: k for b, k in powers.items() if k is not ZERO}, short(growth))


def _is_scaled(product: Mul, x: Expr) -> bool:
    return sum(has(factor, x) for factor in product.args) == 1 and not any(
        isinstance(factor, Number) and factor.value < 0 for factor in product.args
    )


def _count(k: Expr) -> int:
    """0 unless it is a small natural number."""
    return int(k.value) if isinstance(k, Number) and k.value in range(_HIGHEST_POWER + 1) else 0


@functools.lru_cache(maxsize=256)
def antiderivative(f: Expr, x: Symbol) -> Expr | None:
    with contextlib.suppress(Unworked):
        return _Search().of(f, x, 0)
    return None


class _Search:
    def __init__(self) -> None:
        self.steps = 0

    def of(self, f: Expr, x: Symbol, depth: int) -> Expr:
        """`depth` counts the substitutions so far."""
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise Unworked
        term = term_of(f, x)
        if term.constant is ZERO or not has(term.varying, x):
            return mul(term.constant, term.varying, x)
        for rule in (self._by_table, self._by_terms, self._by_substitution, self._by_parts):
            with contextlib.suppress(Unworked):
                if found := rule(term._replace(constant=ONE), x, depth):
                    return mul(term.constant, found)
        raise Unworked

    def _by_table(self, term: Term, x: Symbol, depth: int) -> Expr | None:
        f, speed = term.varying, slope(term.growth, x)
        if len(term.powers) != 1:
            return None if term.powers or has(speed, x) else div(f, speed)
        ((u, k),) = term.powers.items()
        if u.data in WAVES and k is ONE:  # with or without an exponential
            size = add(power(speed, TWO), power(slope(u.args[0], x), TWO))
            turned = div(mul(f, slope(u, x)), u)
            return None if has(size, x) else short(div(sub(mul(speed, f), turned), size))
        if term.growth is not ZERO or has(slope(u, x), x) or vanishes(slope(u, x)):
            return None
        higher = short(add(k, ONE))
        value = apply("log", apply("abs", u)) if higher is ZERO else div(power(u, higher), higher)
        return div(value, slope(u, x))

    def _by_terms(self, term: Term, x: Symbol, depth: int) -> Expr | None:
        for u in (u for u, k in term.powers.items() if isinstance(u, Add) and _count(k)):
            return add(*(self.of(mul(one, div(term.varying, u)), x, depth) for one in u.args))
        return None

    def _by_substitution(self, term: Term, x: Symbol, depth: int) -> Expr | None:
        f, y = term.varying, build.symbol(f"u{depth}#")
        for u in walk(f)[:-1] if depth < 2 else ():
            if u is x or not has(u, x) or vanishes(speed := slope(u, x)):
                continue
            quotient = term_of(div(f, speed), x)
            g = mul(quotient.constant, quotient.varying)
            g = min((substitute(one, {u: y}) for one in (g, short(g))), key=lambda z: has(z, x))
            if has(g, x) and isinstance(u, Add) and not has(speed, x):
                g = substitute(g, {x: div(sub(y, substitute(u, {x: ZERO})), speed)})
            with contextlib.suppress(Unworked):
                if not has(g, x):
                    return substitute(self.of(g, y, depth + 1), {y: u})
        return None

    def _by_parts(self, term: Term, x: Symbol, depth: int) -> Expr | None:
        """A logarithm is differentiated, and else a power of x."""
        simpler = [u for u in term.powers if u.data == "log"] or [x]
        k = term.powers.get(simpler[0], ZERO)
        if not _count(k) or (
            simpler[0] is x and any(u.data not in WAVES for u in term.powers if u is not x)
        ):
            return None
        u = power(simpler[0], k)
        v = self.of(div(term.varying, u), x, depth)
        return sub(mul(u, v), self.of(mul(slope(u, x), v), x, depth))
