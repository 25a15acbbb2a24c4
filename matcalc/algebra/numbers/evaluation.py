"""A scalar formula's value at real numbers: exact if they are, and a ball if one of them is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flint import arb, fmpq, fmpq_poly

from matcalc.algebra.algebraic import roots_of_irreducible
from matcalc.algebra.budget import spend
from matcalc.algebra.numbers import elementary
from matcalc.algebra.numbers.arithmetic import Arithmetic
from matcalc.algebra.numbers.radicals import ROOT, ROOT_VARIABLE, rational_formula
from matcalc.algebra.numbers.reals import (
    ZERO,
    Real,
    Undefined,
    atoms_in,
    ball,
    formula_of,
    integer_atom,
    is_exact,
    is_plain_zero,
    known_sign,
    product,
    total,
)
from matcalc.budget import Undecided
from matcalc.expr import build, nodes
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.nodes import Expr, Rational, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.traverse import symbols_in
from matcalc.notation.sentences import ENCLOSED
from matcalc.numeric.reals import rational

Place = dict[Expr, Real]

# The argument of a function's definition, in formulas that stand for the function.
ARGUMENT = build.symbol("argument")
DEFINITIONS = {
    name: row.definition(ARGUMENT) for name, row in FUNCTIONS.items() if row.definition is not None
}


def integer_symbol(name: str) -> Symbol:
    """A parameter that runs over all whole numbers, as k does in 2kπ."""
    return build.symbol(name, properties=[Property.INTEGER])


def is_integer_symbol(node: Expr) -> bool:
    return isinstance(node, Symbol) and Property.INTEGER in node.properties


def integers_in(*formulas: Expr) -> list[Symbol]:
    return [symbol for symbol in symbols_in(*formulas) if is_integer_symbol(symbol)]


def integers_of(place: Mapping[Expr, Real]) -> list[Symbol]:
    return integers_in(*(atom.formula for x in place.values() for atom in atoms_in(x)))


def decimal_formula(x: arb) -> Expr:
    """A number that is only enclosed, as a formula that evaluates to an enclosure again."""
    parts = [rational_formula(part.fmpq()) for part in (x.mid(), x.rad())]
    return build.call(ENCLOSED, parts)


def written(x: Real) -> Expr:
    return formula_of(x) if is_exact(x) else decimal_formula(x)


def is_numbered_root(node: Expr) -> bool:
    return isinstance(node, nodes.Call) and node.function == ROOT


def evaluate(formula: Expr, place: Mapping[Expr, Real] | None = None) -> Real:
    """Raises Undefined outside the domain."""
    return evaluate_all([formula], place or {})[0]


def evaluate_all(formulas: Sequence[Expr], place: Mapping[Expr, Real]) -> list[Real]:
    # Among balls alone, nothing is gained by keeping a constant exact.
    has_only_balls = bool(place) and all(isinstance(x, arb) for x in place.values())
    numbers = _Balls(place) if has_only_balls else _Numbers(place)
    values = list(map(numbers.of, formulas))
    spend(len(numbers.known) / 3)
    return values


class _Numbers(Arithmetic[Real]):
    def leaf(self, node: Expr) -> Real:
        if isinstance(node, nodes.Number):
            return rational(node.value)
        if node is build.PI:
            return elementary.PI
        if is_integer_symbol(node):
            return integer_atom(node)
        if isinstance(node, nodes.Call) and node.function == ENCLOSED:
            middle, radius = map(evaluate, node.args)
            return arb(middle) + arb(0, 1) * radius
        if is_numbered_root(node):
            polynomial, place = node.args
            p = evaluate(polynomial, {ROOT_VARIABLE: fmpq_poly([0, 1])})
            return roots_of_irreducible(p)[place.data - 1]
        raise Undecided(f"{node!r} has no value")

    def add(self, terms: list[Real]) -> Real:
        return total(terms)

    def multiply(self, factors: list[Real]) -> Real:
        return ZERO if any(map(is_plain_zero, factors)) else product(factors)

    def power(self, base: Real, exponent: Rational) -> Real:
        return elementary.power(base, rational(exponent))

    def real_power(self, base: Real, exponent: Real) -> Real:
        if isinstance(exponent, fmpq):
            return elementary.power(base, exponent)
        if is_plain_zero(base) and known_sign(exponent) == 1:
            return ZERO
        return super().real_power(base, exponent)

    def apply(self, name: str, argument: Real) -> Real:
        return apply(name, argument)


class _Balls(_Numbers):
    def work_out(self, node: Expr) -> Real:
        x = super().work_out(node)
        return x if type(x) is fmpq else ball(x)


def apply(name: str, x: Real) -> Real:
    row = FUNCTIONS[name]
    if isinstance(x, arb) and row.ball:
        value = getattr(x, row.ball)()
        if value.is_finite():
            return value
        if (row.domain == "positive" and x <= 0) or (row.domain != "real" and x < -1):
            raise Undefined
        if row.domain == "between -1 and 1" and x > 1:
            raise Undefined
        raise Undecided("a point is too near the edge of the domain")
    if name in elementary.EXACT_RULES:
        return elementary.EXACT_RULES[name](x)
    if name in DEFINITIONS:
        return evaluate(DEFINITIONS[name], {ARGUMENT: x})
    return elementary.opaque(row.ball, x).to_the()


def roughly(place: Mapping[Expr, Real]) -> Place:
    """The place with balls for its irrational coordinates, which is quick to evaluate at."""
    return {v: x if type(x) is fmpq else ball(x) for v, x in place.items()}


def sign_at(formula: Expr, place: Mapping[Expr, Real]) -> int | None:
    """The formula's sign, or None if that stays open. Raises Undefined outside the domain."""
    for candidate in (roughly(place), place):
        try:
            if (side := known_sign(evaluate(formula, candidate))) is not None:
                return side
        except Undecided:
            continue
    return None
