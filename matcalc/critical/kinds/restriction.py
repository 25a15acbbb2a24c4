"""Formulas on a locus of critical points, and the shape of f across it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from matcalc.algebra import polynomials as poly
from matcalc.algebra.groebner import groebner, remainder
from matcalc.algebra.numbers import linear
from matcalc.algebra.numbers.evaluation import (
    Place,
    evaluate,
    evaluate_all,
    integers_in,
    sign_at,
    written,
)
from matcalc.algebra.numbers.linear import Inertia
from matcalc.algebra.numbers.reals import Real, known_sign
from matcalc.algebra.polynomials import Poly
from matcalc.budget import Undecided
from matcalc.calculus.derive import gradient
from matcalc.critical.kinds.verdicts import Verdict, extremum
from matcalc.critical.objective import Objective
from matcalc.critical.solving.lifting import Lifting
from matcalc.critical.solving.smooth_pieces import rough_quantities, zeroed
from matcalc.critical.solving.solutions import Locus, branch_through, replaced
from matcalc.critical.solving.systems import System
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Condition, domain_conditions
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import symbols_in, walk
from matcalc.notation.sentences import say

_HIGHEST_ORDER = 24


class Restriction:
    """Formulas lifted on a locus, in the variables that it leaves free, modulo its equations."""

    def __init__(self, objective: Objective, locus: Locus, formulas: Sequence[Expr]) -> None:
        self._locus = locus
        self.free = [v for v in objective.variables if v not in locus.values]
        restricted = [Condition(locus.restrict(s), need) for s, need in objective.conditions]
        restricted += [
            c for c in domain_conditions(*locus.values.values()) if c.requirement != "nonnegative"
        ]
        self.conditions = [c for c in restricted if set(symbols_in(c.subject)) & set(self.free)]
        formulas = self._with_constant_atoms([locus.restrict(formula) for formula in formulas])
        self.system, self.basis = self._lifted(formulas)
        count = len(locus.equations)
        self.equations = [ratio.numerator for ratio in self.system.ratios[:count]]
        self.ratios = self.system.ratios[count:]

    def _lifted(self, formulas: Sequence[Expr]) -> tuple[System, list[Poly]]:
        system = System([*self._locus.equations, *formulas], self.free, self.conditions)
        equations = [ratio.numerator for ratio in system.ratios[: len(self._locus.equations)]]
        relations = system.lifting.relations(range(len(system.lifting.generators)))
        return system, groebner(equations + relations)

    def _with_constant_atoms(self, formulas: list[Expr]) -> list[Expr]:
        """On xy = π/2, sin(xy) is 1."""
        arguments = [node.arg for node in walk(*formulas) if isinstance(node, nodes.Apply)]
        if not (arguments and self._locus.equations):
            return formulas
        arguments = list(dict.fromkeys(arguments))
        parts = [self._moving_and_fixed(f) for f in (*self._locus.equations, *arguments)]
        lifting = Lifting([moving for moving, _ in parts], self.free)
        count = len(self._locus.equations)
        constants = {}
        for at, argument in enumerate(arguments, count):
            for equation in range(count):
                scale = lifting.ratios[at].times(lifting.ratios[equation].raised(-1))
                if not lifting.variables_under(*scale):
                    moved = build.mul(lifting.ratio_formula(scale), parts[equation][1])
                    constants[argument] = build.sub(parts[at][1], moved)
        return [replaced(formula, constants) for formula in formulas]

    def _moving_and_fixed(self, formula: Expr) -> tuple[Expr, Expr]:
        terms = formula.args if isinstance(formula, nodes.Add) else (formula,)
        moving = [term for term in terms if set(symbols_in(term)) & set(self.free)]
        fixed = [term for term in terms if term not in moving]
        return build.add(build.ZERO, *moving), build.add(build.ZERO, *fixed)

    def reduced(self, p: Poly) -> Poly:
        """On the locus it has the sign of p. A constant may lead an equation, as in e·x²."""
        lifting = self.system.lifting
        for at, generator in enumerate(lifting.generators):
            leads = [int(q.monomial(0)[at]) for q in self.basis]
            if generator.kind == "constant" and generator.positive and any(leads):
                p *= lifting.ring.gen(at) ** (max(leads) * max(int(p.total_degree()), 0))
        return remainder(p, self.basis)

    def vanishes(self, p: Poly) -> bool:
        if (rest := self.reduced(p)).is_zero():
            return True
        lifting = self.system.lifting
        constants = [f for f in poly.factors(rest) if not lifting.variables_under(f)]
        return any(known_sign(evaluate(lifting.formula(f))) == 0 for f in constants)

    def walls(self, p: Poly) -> list[Poly]:
        """The factors of p on the locus that may change sign, inside the domain or at its edge."""
        lifting = self.system.lifting
        varying = [f for f in poly.factors(self.reduced(p)) if lifting.variables_under(f)]
        return [f for f in varying if not lifting.is_plainly_positive(f)]

    def changing(self, p: Poly) -> list[Poly]:
        """Those of them that may change sign inside the domain."""
        return [f for f in self.walls(p) if not self.system.keeps_sign(f, {})]

    def characteristic(self, rank: int) -> list[Poly]:
        """The formulas being a square matrix's entries, the sums of its principal minors.

        They come by size, up to the last that is not zero, each times a square.
        """
        size = math.isqrt(len(self.ratios))
        common = math.prod(poly.distinct(ratio.denominator for ratio in self.ratios))
        entries = [
            poly.times(poly.times(top, common / bottom), common) for top, bottom in self.ratios
        ]
        entries = [remainder(entry, self.basis) for entry in entries]
        sums = [
            self.reduced(
                sum(
                    poly.determinant([[entries[i * size + j] for j in chosen] for i in chosen])
                    for chosen in itertools.combinations(range(size), count)
                )
            )
            for count in range(1, rank + 1)
        ]
        while sums and self.vanishes(sums[-1]):
            sums.pop()
        return sums


def is_constant_on(objective: Objective, locus: Locus, level: Real) -> bool:
    """True proves that f has this value on the whole locus."""
    change = build.sub(objective.formula, written(level))
    for quantity in rough_quantities([change], objective.variables):
        on_locus = Restriction(objective, locus, [quantity])
        if on_locus.vanishes(on_locus.ratios[0].numerator):
            change = zeroed(change, quantity)
    restriction = Restriction(objective, locus, [change])
    return restriction.vanishes(restriction.ratios[0].numerator)


def order_across(objective: Objective, locus: Locus) -> tuple[int, list[Expr]]:
    """On a hypersurface q = 0, the m with f = constant + qᵐ·W, and f's pure m-th derivatives.

    On the locus these are m!·W·(∂q/∂x)ᵐ, for each variable x.
    """
    derivatives = objective.gradient
    for order in range(2, _HIGHEST_ORDER + 1):
        derivatives = [
            gradient(d, v) for d, v in zip(derivatives, objective.variables, strict=True)
        ]
        restriction = Restriction(objective, locus, derivatives)
        if not all(restriction.vanishes(ratio.numerator) for ratio in restriction.ratios):
            return order, derivatives
    raise Undecided("the function is too flat across its critical set")


def across(objective: Objective, place: Place, locus: Locus, signs: Inertia) -> Verdict | None:
    """At a smooth point of a locus, on which f is constant, look only at the directions across."""
    codimension = len(objective.variables) - locus.dimension
    if integers_in(*locus.equations) and len(locus.residuals) != codimension:
        return None
    if (branch := branch_through(locus, place)) is None:
        return None
    if not codimension:
        return Verdict("minimum", say("$f$ is constant here, so this is a maximum as well"), False)
    slopes = [[gradient(residual, v) for v in objective.variables] for residual in branch.residuals]
    if linear.rank([evaluate_all(row, place) for row in slopes]) != codimension:
        return None
    if signs.zero == locus.dimension:
        side, order = (1 if signs.positive else -1), 2
    elif codimension == 1:
        order, derivatives = order_across(objective, branch)
        side = sign_at(build.add(*derivatives), place) or 0
    else:
        return None
    if order % 2 or not side:
        return None
    reason = "$f$ is constant on the critical set through the point, and {} across it, at order {}"
    return Verdict(extremum(side), say(reason, "rises" if side > 0 else "falls", order), False)
