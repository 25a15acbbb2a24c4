"""The function under study, with its derivatives and its domain."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from functools import cached_property

from flint import fmpq

from matcalc.algebra import polynomials as poly
from matcalc.algebra.algebraic import Algebraic
from matcalc.algebra.budget import budget
from matcalc.algebra.numbers.bounds import Range, range_of
from matcalc.algebra.numbers.evaluation import Place, evaluate_all, roughly
from matcalc.algebra.numbers.linear import Matrix
from matcalc.algebra.numbers.reals import Real
from matcalc.algebra.polynomials import Poly
from matcalc.budget import Undecided
from matcalc.calculus.derive import gradient
from matcalc.critical.solving.lifting import Ratio, rational_function
from matcalc.expr import build
from matcalc.expr.conditions import Condition
from matcalc.expr.nodes import Expr

_EXPANSION_BUDGET = 50_000


class Objective:
    """`conditions` ask for things to be positive or nonzero; where they hold, f is smooth."""

    def __init__(
        self,
        formula: Expr,
        variables: Sequence[Expr],
        conditions: Sequence[Condition] = (),
        whole: Objective | None = None,
        as_written: Expr | None = None,
    ) -> None:
        self.formula, self.variables, self.conditions = formula, list(variables), list(conditions)
        self._whole, self._as_written = whole, as_written or formula
        count = len(self.variables)
        self._pairs = [(i, j) for i in range(count) for j in range(i + 1)]
        self.ratio: Ratio | None = None  # if f is a rational function of a reasonable size
        with contextlib.suppress(Undecided), budget(_EXPANSION_BUDGET):
            if (ratio := rational_function(formula, variables)) is not None:
                self.slopes = [ratio.derivative(v) for v in range(count)]
                self._bends = [self.slopes[i].derivative(j) for i, j in self._pairs]
                self.ratio = ratio

    @property
    def whole(self) -> Objective:
        """The function of which this is one smooth piece, or else this one."""
        return self._whole or self

    @cached_property
    def bounds(self) -> Range:
        """Of the whole function, from its form."""
        if self._whole:
            return self._whole.bounds
        is_odd = self.polynomial and self.polynomial.total_degree() % 2
        return Range() if is_odd and not self.conditions else range_of(self._as_written)

    @property
    def polynomial(self) -> Poly | None:
        return self.ratio.numerator if self.ratio and self.ratio.denominator.is_one() else None

    @cached_property
    def gradient(self) -> list[Expr]:
        return [gradient(self.formula, v) for v in self.variables]

    @cached_property
    def hessian(self) -> list[list[Expr]]:
        return self._symmetric(
            [gradient(self.gradient[j], self.variables[i]) for i, j in self._pairs]
        )

    def _symmetric(self, entries: Sequence[Real]) -> Matrix:
        rows: Matrix = [[] for _ in self.variables]
        for (i, j), entry in zip(self._pairs, entries, strict=True):
            rows[i].append(entry)
            if i != j:
                rows[j].append(entry)
        return rows

    def point(self, place: Place) -> dict[int, Real]:
        return dict(enumerate(map(place.__getitem__, self.variables)))

    def _values(self, ratios: Sequence[Ratio], place: Place) -> list[Real]:
        point, (tops, bottoms) = self.point(place), zip(*ratios, strict=True)
        values = poly.values_at(tops, point)
        for at, bottom in enumerate(bottoms):
            if not bottom.is_one():
                values[at] /= poly.value_at(bottom, point)
        return values

    def value_at(self, place: Place) -> Real:
        if self.ratio:
            return self._values([self.ratio], place)[0]
        return evaluate_all([self.formula], place)[0]

    def gradient_at(self, place: Place) -> list[Real]:
        return (
            self._values(self.slopes, place) if self.ratio else evaluate_all(self.gradient, place)
        )

    def hessian_at(self, place: Place) -> Matrix:
        if self.ratio:
            return self._symmetric(self._values(self._bends, place))
        return self._symmetric(evaluate_all([self.hessian[i][j] for i, j in self._pairs], place))

    def best_value_at(self, place: Place) -> Real:
        """Exact, where that is cheap."""
        if degree_of(place) <= 32:
            with contextlib.suppress(Undecided), budget(5000):
                return self.value_at(place)
        return self.value_at(roughly(place))

    def new_symbol(self, names: str) -> Expr:
        """The first of these letters that no variable has."""
        taken = {v.data.name for v in self.variables}
        return build.symbol(next((name for name in names if name not in taken), f"{names[0]}_star"))


def degree_of(place: Place) -> int:
    """A measure of how costly exact arithmetic is here; joining fields counts heavily."""
    if Algebraic not in map(type, place.values()):
        return 1
    fields = {x.field for x in place.values() if isinstance(x, Algebraic)}
    degree = math.prod(field.degree for field in fields)
    return degree if len(fields) < 2 or degree <= 8 else 4 * degree


def is_algebraic(*numbers: Real) -> bool:
    return all(isinstance(x, (fmpq, Algebraic)) for x in numbers)
