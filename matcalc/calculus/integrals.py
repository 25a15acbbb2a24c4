"""The values of definite integrals and evaluation bars, for one reading of a step.

An antiderivative counts only if it differentiates back, and if it and the integrand are continuous
strictly between the limits. At the limits themselves it is approached.
"""

from __future__ import annotations

from matcalc.calculus.antiderivatives import antiderivative
from matcalc.calculus.asymptotics import WAVES, Asymptotics, Unworked, has, slope, vanishes
from matcalc.calculus.derive import carried_out, rate
from matcalc.expr.build import PI, sub
from matcalc.expr.conditions import Condition, domain_conditions
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.nodes import Add, Apply, Expr, Mul, Power, Symbol
from matcalc.expr.traverse import rewrite, symbols_in, walk
from matcalc.notation.meaning.integrals import INFINITY

_LARGEST = 300  # parts of a formula that is worked on


def _elementary(formula: Expr, x: Symbol) -> Expr:
    """In the few functions that the rules know. None of them jumps where it is defined."""

    def plainer(node: Expr) -> Expr:
        if node is x or not has(node, x):
            return node
        if isinstance(node, Apply) and (definition := FUNCTIONS[node.name].definition):
            return rewrite(definition(node.arg), plainer)
        is_known = isinstance(node, (Add, Mul, Power, Apply)) and node.is_scalar
        if not is_known or node.data in ("sign", "lgamma"):
            raise Unworked
        return node

    if not formula.is_scalar or len(walk(formula)) > _LARGEST:
        raise Unworked
    return rewrite(carried_out(formula), plainer)


class Analysis(Asymptotics):
    has_periods = False  # cos(nx) up to π, or cos(ωt) up to T, may tacitly be over whole ones

    def integral(self, f: Expr, x: Symbol, a: Expr, b: Expr) -> Expr:
        inner = self._needs_of(x)
        f = _elementary(f, x)
        waves = (y.arg for y in walk(f) if isinstance(y, Apply) and y.name in WAVES and has(y, x))
        if any(set(symbols_in(slope(u, x))) - {x} for u in waves):
            self.has_periods |= PI in walk(f, a, b) or any(y.name.isupper() for y in symbols_in(b))
        primitive = antiderivative(f, x)
        if primitive is None or not vanishes(sub(rate(primitive, x), f)):
            raise Unworked
        self._require([*inner, *domain_conditions(f, primitive)], x, a, b)
        return self.difference(primitive, x, a, b)

    def difference(self, primitive: Expr, x: Symbol, a: Expr, b: Expr) -> Expr:
        self._require(self._needs_of(x), x, a, b)
        primitive = _elementary(primitive, x)
        value = sub(self.at_end(primitive, x, b, a), self.at_end(primitive, x, a, b))
        if has(value, INFINITY):
            raise Unworked
        return value

    def _needs_of(self, x: Symbol) -> list[Condition]:
        """What an inner integral took for granted of the outer variable must now be shown."""
        own = [one for one in self.needs if has(one.subject, x)]
        self.needs = [one for one in self.needs if one not in own]
        return own

    def _require(self, conditions: list[Condition], x: Symbol, a: Expr, b: Expr) -> None:
        for subject, requirement in (one for one in conditions if has(one.subject, x)):
            is_size = isinstance(subject, Apply) and subject.name == "abs"
            sign = self.sign_between(subject.args[0] if is_size else subject, x, a, b)
            if not sign or (sign < 0 and requirement != "nonzero" and not is_size):
                raise Unworked
