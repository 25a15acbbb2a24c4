"""How long a formula looks on the page, roughly: the measure by which forms are compared."""

from __future__ import annotations

from matcalc.expr import nodes
from matcalc.expr.nodes import Expr, Rational

GLYPH = 2  # a letter, a sign, a number or a function's name
BRACKETS = 1
IDENTITY = 3  # a little more than a letter, so that x + Ax is not turned into (I + A)x


def number_cost(value: Rational) -> int:
    """Without its sign."""
    if value.denominator == 1:
        return GLYPH
    return 2 * GLYPH if value.numerator in (1, -1) else 3 * GLYPH


def power_cost(exponent: Rational) -> int:
    """Without the stroke of a fraction."""
    return 0 if exponent == -1 else GLYPH if 2 * exponent in (1, -1) else number_cost(exponent)


class Costs(dict[Expr, int]):
    """The cost of each node, worked out when it is first asked for."""

    def __missing__(self, node: Expr) -> int:
        kind, args = type(node), node.args
        if not args:
            cost = number_cost(node.data) if kind is nodes.Number else GLYPH
        elif kind is nodes.Transpose:
            cost = self[args[0]] + _TRANSPOSING.get(type(args[0]), GLYPH)
        elif kind is nodes.Power and type(args[1]) is nodes.Number:
            exponent = args[1].data
            marks = (exponent < 0) + (not node.is_scalar and exponent != -1)
            cost = self[args[0]] + power_cost(exponent) + GLYPH * marks
        elif kind is nodes.MatMul:
            cost = self.of_product(args)
        else:
            cost = 0
            for arg in args:
                cost += self[arg]
            if kind is nodes.Add:
                signed = sum(map(_is_negated, args[1:]))
                cost += GLYPH * (len(args) - 1 - signed) + BRACKETS
            elif kind is nodes.Mul:
                arrays = sum([not arg.is_scalar for arg in args])
                cost += GLYPH * (arrays - 1) + BRACKETS if arrays > 1 else 0
            else:
                cost += _OWN_COSTS.get(kind, GLYPH + BRACKETS)
        self[node] = cost
        return cost

    def of_product(self, factors: tuple[Expr, ...]) -> int:
        """A run of equal factors is written as a power."""
        total, previous, is_run = 0, None, False
        for factor in factors:
            if factor is not previous:
                total += self[factor]
                previous, is_run = factor, False
            elif not is_run:
                total += GLYPH
                is_run = True
        return total


def _is_negated(term: Expr) -> bool:
    """Its factor −1, counted already, is the sign between two terms."""
    return type(term) is nodes.Mul and term.args[0].data == -1


_TRANSPOSING: dict[type[Expr], int] = {nodes.Inverse: 0, nodes.MatMul: GLYPH + BRACKETS}
_OWN_COSTS: dict[type[Expr], int] = {
    nodes.Inverse: GLYPH,
    nodes.PseudoInverse: GLYPH,
    nodes.Norm: GLYPH,
    nodes.Entry: GLYPH,
    nodes.Member: GLYPH,
    nodes.Sum: 2 * GLYPH,
}
