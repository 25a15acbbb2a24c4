"""A formula with a checked value for each of its constants, and its unknowns in one flat vector."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from matcalc import limits
from matcalc.calculus.counts import counts_in
from matcalc.codegen.lowering import axes_of
from matcalc.convex.reading import (
    read_objective,
    whole_variables,
    with_twins,
)
from matcalc.errors import LimitError, MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Relation, Sign
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property, essential
from matcalc.expr.sizes import Size
from matcalc.expr.traverse import size_names_in, symbols_in, walk
from matcalc.notation.formula import Formula, read
from matcalc.notation.printing import show, show_name, show_relation
from matcalc.numeric import properties
from matcalc.numeric.floats import Binder, Floats, compile_function, real_array, sort_keywords
from matcalc.parsing.names import from_keyword

_KINDS = ("scalar", "vector", "matrix")
_SIDES: tuple[Sign, Sign] = ("≥", "≤")
_LARGEST_BOUND = 10
_TIE = "this formula can be read in two ways"


def read_for(expr: Any, wrt: Any, let: str, values: Mapping[str, Any]) -> Formula:
    """Where `let` leaves the kind of a symbol open, the values decide it."""
    ranks = {
        from_keyword(str(word)): real_array(value, str(word)).ndim for word, value in values.items()
    }
    guesses: list[str] = []
    try:
        formula = read_objective(expr, wrt, let, "one")
    except MatcalcError as refusal:
        # With columns alone for data, as in a·exp(b·x) − y, the unknowns are a curve's numbers.
        if not (refusal.message == _TIE and isinstance(wrt, str)) or max([0, *ranks.values()]) > 1:
            raise
        guesses = [f"{wrt}: scalar"]
        try:
            formula = read_objective(expr, wrt, "\n".join([*guesses, let]), "one")
        except MatcalcError:
            raise refusal from None
    amendments = (_kinds_of_values, _numbers_among_variables, _kinds_of_values)
    for amend in amendments if isinstance(expr, str) else ():
        kinds = [
            f"{show_name(x.name, 'ascii')}: {_KINDS[rank]}" for x, rank in amend(formula, ranks)
        ]
        with contextlib.suppress(MatcalcError):
            if kinds:  # A later declaration overrules an earlier one.
                amended = "\n".join([*guesses, *kinds, let])
                formula = read(expr, wrt, amended, expect="scalar", variables="one")
                guesses += kinds
    return formula


def _kinds_of_values(formula: Formula, ranks: Mapping[str, int]) -> list[tuple[Symbol, int]]:
    """One column may still be a matrix, and an n×1 array a vector."""
    given = [(x, ranks[x.name]) for x in formula.symbols if ranks.get(x.name, 3) < 3 and not x.over]
    return [(x, rank) for x, rank in given if x.is_scalar != (rank == 0)]


def _numbers_among_variables(
    formula: Formula, ranks: Mapping[str, int]
) -> list[tuple[Symbol, int]]:
    """In Xw + b − y, a b with an entry for each row would fit any data: it is meant as a number."""
    sides = [side for one in formula.hypotheses for side in (one.left, one.right)]
    rows = {x.shape.rows for x in formula.symbols if ranks.get(x.name) == 1 and x.is_vector}
    uses = Counter(arg for node in walk(formula.expr, *sides) for arg in node.args)
    for node in walk(formula.expr):
        if isinstance(node, nodes.Mul) and node.args[0] is build.MINUS_ONE:
            uses[node.args[-1]] += uses[node] - 1
    # The x of bᵀx is multiplied by the rows, and so does not repeat for each.
    products = [node for node in walk(formula.expr) if isinstance(node, nodes.MatMul)]
    factors = {x for node in products for y in node.args for x in (y, build.transpose(y))}
    return [
        (x, 0)
        for x in whole_variables(formula)
        if x.name not in ranks and uses[x] == 1
        if len(formula.variables) > 1 or not x.properties  # Else it is a projection onto a set.
        if x.shape.rows in rows and (x.is_square or (x.is_vector and x not in factors))
    ]


class Binding:
    def __init__(self, formula: Formula, given: Mapping[str, Any]) -> None:
        self.formula, self.variables = formula, whole_variables(formula)
        if formula.expr.has(nodes.Call):
            raise MatcalcError("an unspecified function has no value", hint="define it in `let`")
        values, sizes = sort_keywords(
            formula.keywords, given, size_names_in(*formula.symbols, formula.expr)
        )
        sides = [side for one in formula.hypotheses for side in (one.left, one.right)]
        missing = [
            x
            for x in symbols_in(formula.expr, *sides)
            if x not in values and x not in self.variables
        ]
        if missing:
            hint = f"the formula was read with {'; '.join(formula.declarations)}"
            if counts := [x.name for x in counts_in(formula) if x in missing]:
                hint += f". If {counts[0]} counts the rows, declare it as a size: `y: {counts[0]}`"
            raise MatcalcError(f"no value is given for {', '.join(map(show, missing))}", hint=hint)
        shaped = [self._with_column_axis(x, value) for x, value in values.items()]
        arrays, self.sizes = Binder(list(values), sizes, formula.keywords).bind(shaped)
        self.values = dict(zip(values, arrays, strict=True))
        self.starts = {x: self.values[x] for x in self.variables if x in self.values}
        self.column_names = {x: names for x, value in values.items() if (names := _names_in(value))}
        for symbol, array in self.values.items():
            self._check(symbol, array)
        self.values = {x: array for x, array in self.values.items() if x not in self.variables}
        self.shapes = {x: self._shape(x) for x in self.variables}
        self.count = sum(map(math.prod, self.shapes.values()))
        if self.count > limits.MINIMIZE_UNKNOWNS:
            raise LimitError(
                f"there are {self.count:,} unknowns; the limit is {limits.MINIMIZE_UNKNOWNS:,}"
            )
        self._functions: dict[Expr, Callable[..., tuple[Floats, ...]]] = {}
        self.constraints: list[Relation] = []
        for hypothesis in formula.hypotheses:
            if set(self.variables) & set(symbols_in(hypothesis.left, hypothesis.right)):
                self.constraints.append(hypothesis)
            elif not self.meets([hypothesis]):
                raise MatcalcError(f"the values do not satisfy {show_relation(hypothesis)}")

    def _with_column_axis(self, symbol: Symbol, value: Any) -> Floats:
        array = real_array(value, self.formula.keywords[symbol])
        return array[:, None] if array.ndim == 1 and len(axes_of(symbol)) == 2 else array

    def _check(self, symbol: Symbol, array: Floats) -> None:
        if not (np.isfinite(array.min()) and np.isfinite(array.max())):
            place = tuple(np.argwhere(~np.isfinite(array))[0])
            names = self.column_names.get(symbol, [])
            where = [f"in row {place[0] + 1}"] if place else []
            where += [f"column {names[at] if names else at + 1}" for at in place[1:2]]
            raise MatcalcError(
                f"{show(symbol)} has the value {array[place]} {', '.join(where)}".rstrip(),
                hint="every value must be a finite number",
            )
        for declared in essential(symbol.properties):
            if not properties.has(array, declared, symbol):
                is_unit = symbol.is_vector and declared is Property.ORTHONORMAL_COLUMNS
                word = "a unit vector" if is_unit else declared
                raise MatcalcError(f"{show(symbol)} is declared {word}, but its value is not")

    def _shape(self, variable: Symbol) -> tuple[int, ...]:
        unknown = [name for name in size_names_in(variable) if name not in self.sizes]
        if unknown:
            raise MatcalcError(
                f"the values do not tell the size {unknown[0]} of {show(variable)}",
                hint=f"give {unknown[0]} a value, or give {show(variable)} a starting value",
            )
        return tuple(size.value(self.sizes) for size in axes_of(variable))

    def function(
        self, exprs: Sequence[Expr], more: Sequence[Symbol] = ()
    ) -> Callable[..., tuple[Floats, ...]]:
        """Of the flat unknowns, and of a value for each further symbol."""
        symbols = [*self.values, *self.variables, *more]
        compiled = compile_function(exprs, symbols, self.sizes, self.formula.keywords)
        return lambda x, *rest: compiled(*self.values.values(), *self.split(x).values(), *rest)

    def value(self, expr: Expr, x: Floats | None = None) -> Floats:
        """With the unknowns at 0, unless they are given."""
        if isinstance(expr, Symbol) and expr in self.values:
            return self.values[expr]
        if expr not in self._functions:
            self._functions[expr] = self.function([expr])
        return self._functions[expr](np.zeros(self.count) if x is None else x)[0]

    def meets(self, relations: Sequence[Relation], x: Floats | None = None) -> bool:
        return all(
            properties.relation_holds(self.value(left, x), sign, self.value(right, x))
            for left, sign, right in relations
        )

    def split(self, x: Floats) -> dict[Symbol, Floats]:
        """A matrix is stacked by columns, as in Jacobians and Hessians."""
        ends = np.cumsum([math.prod(shape) for shape in self.shapes.values()])
        pieces = zip(self.shapes.items(), np.split(x, ends[:-1]), strict=True)
        return {symbol: piece.reshape(shape, order="F") for (symbol, shape), piece in pieces}

    @staticmethod
    def join(arrays: Sequence[Floats]) -> Floats:
        return np.concatenate([np.ravel(array, order="F") for array in arrays])

    def labels(self, size: Size) -> list[str] | None:
        """The names of the columns that run along this size."""
        for symbol, names in self.column_names.items():
            if len(axes := axes_of(symbol)) == 2 and axes[1] == size and symbol in self.values:
                return names
        return None

    def informed(self) -> Formula:
        """The formula, with what the values show of its constants: λ > 0, say."""
        twins = {
            x: build.symbol(x.name, x.shape, x.properties | properties.shown_by(array, x), x.over)
            for x, array in self.values.items()
        }
        formula = with_twins(self.formula, twins)
        hypotheses = list(formula.hypotheses)
        for symbol, array in self.values.items():
            # Whole bounds are enough for p ≥ 1 and 0 ≤ y ≤ 1.
            low, high = math.floor(array.min()), math.ceil(array.max())
            if array.ndim <= 1 and not symbol.over and 0 <= low <= high <= _LARGEST_BOUND:
                for sign, bound in zip(_SIDES, (low, high), strict=True):
                    limit = build.filled(build.number(bound), symbol.shape)
                    hypotheses.append(Relation(twins[symbol], sign, limit))
        return replace(formula, hypotheses=tuple(hypotheses))


def _names_in(value: Any) -> list[str]:
    """Of a data frame's columns, or of a series."""
    if hasattr(value, "columns"):
        return [str(name) for name in value.columns]
    return [value.name] if isinstance(getattr(value, "name", None), str) else []
