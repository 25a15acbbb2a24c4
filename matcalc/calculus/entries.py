"""A formula written out entry by entry, at small sizes."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from matcalc import limits
from matcalc.calculus.result import Derivative
from matcalc.errors import LimitError, MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.blocks import Grid, entry_at, mapped, times
from matcalc.expr.cofactors import adjugate, determinant
from matcalc.expr.definitions import in_known_operations
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.sizes import Index, Shape, Size
from matcalc.expr.traits import traits_of
from matcalc.expr.traverse import (
    free_indices,
    reindex,
    rewrite,
    size_names_in,
    sizes_of,
    substitute,
    walk,
    with_args,
)
from matcalc.simplify import tidy

_USUAL_SIZE = 2
_LARGEST_BY_COFACTORS = 3
_TRUTH = {True: build.ONE, False: build.ZERO}


def at_sizes(derivative: Derivative, given: Mapping[str, int]) -> tuple[Derivative, dict[str, int]]:
    """The derivative written out, and all the sizes and free indices that were fixed for that."""
    exprs = derivative.exprs
    known = size_names_in(*exprs, *derivative.formula.symbols)
    for name, size in given.items():
        if name not in known:
            hint = f"its sizes are {', '.join(known)}" if known else "all its sizes are fixed"
            raise MatcalcError(f"the formula has no size {name}", hint=hint)
        if not isinstance(size, int) or size < 1:
            raise MatcalcError(f"the size {name} must be a whole number, at least 1")
    sizes = {name: given.get(name, _USUAL_SIZE) for name in size_names_in(*exprs)}
    parts = [part._replace(expr=written_out(part.expr, sizes)) for part in derivative.parts]
    small = Derivative(derivative.operation, derivative.formula, parts, derivative.layout)
    return small, sizes | {index.name: 1 for index in free_indices(*exprs)}


def written_out(expr: Expr, sizes: Mapping[str, int]) -> Expr:
    """An explicit matrix of scalar formulas in x₁, A₁₂ and so on. A free index is taken to be 1."""
    for side in dict.fromkeys(side for node in walk(expr) for side in sizes_of(node)):
        if side.value(sizes) < 1:
            raise MatcalcError(f"the size {side} must be at least 1", hint="choose larger sizes")
    expr = reindex(expr, {index: Index("1", index.size) for index in free_indices(expr)})
    return _Expansion(sizes).of(expr)


class _Expansion:
    def __init__(self, sizes: Mapping[str, int]) -> None:
        self.sizes = sizes
        self.grids: dict[Expr, Grid] = {}
        # Entries are tidied as plain scalars, so that nothing folds them back into matrices.
        self.stand_ins: dict[Expr, Symbol] = {}
        self.work = 0

    def of(self, expr: Expr) -> Expr:
        expr = rewrite(in_known_operations(expr, _is_opened_by_definition), self.unrolled)
        for node in walk(expr):
            self.spend(node.shape.entries.value(self.sizes) * max(1, len(node.args)))
            self.grids[node] = self.expanded(node)
        meanings = {stand_in: entry for entry, stand_in in self.stand_ins.items()}
        return build.explicit(mapped(lambda x: substitute(tidy(x), meanings), self.grids[expr]))

    def spend(self, entries: int) -> None:
        self.work += entries
        if self.work > limits.WRITTEN_OUT_ENTRIES:
            raise LimitError(
                "this has too many entries to write out", hint="choose smaller sizes, such as 2"
            )

    def unrolled(self, node: Expr) -> Expr:
        if not isinstance(node, nodes.Sum):
            return node
        index, count = node.index, node.index.size.value(self.sizes)
        self.spend(count * len(walk(node)))
        places = (Index(str(place + 1), index.size) for place in range(count))
        return build.add(*(reindex(node.arg, {index: place}) for place in places))

    def fixed(self, shape: Shape) -> Shape:
        return Shape(*(Size(side.value(self.sizes)) for side in shape))

    def table(self, shape: Shape, entry: Callable[[int, int], Expr]) -> Grid:
        rows, cols = (side.value(self.sizes) for side in shape)
        return [[entry(i, j) for j in range(cols)] for i in range(rows)]

    def expanded(self, node: Expr) -> Grid:
        if isinstance(node, (Symbol, nodes.Member)):
            return self.symbol(node)
        if isinstance(node, nodes.SizeValue):
            return [[build.number(self.sizes[node.name])]]
        if isinstance(node, nodes.Commutation):
            rows, cols = (side.value(self.sizes) for side in node.of)
            return self.table(node.shape, lambda i, j: _TRUTH[j == i % cols * rows + i // cols])
        grids = [self.grids[arg] for arg in node.args]
        if node.is_scalar and not node.args:
            return [[node]]
        if isinstance(node, nodes.Block):
            bands = [grids[at : at + node.data] for at in range(0, len(grids), node.data)]
            return [
                [x for line in lines for x in line]
                for band in bands
                for lines in zip(*band, strict=True)
            ]
        if traits_of(node).is_entrywise:
            return self.table(node.shape, lambda i, j: _at_position(node, grids, i, j))
        if isinstance(node, nodes.Reshape):
            stacked = [entry for column in zip(*grids[0], strict=True) for entry in column]
            height = node.shape.rows.value(self.sizes)
            return self.table(node.shape, lambda i, j: stacked[j * height + i])
        if type(node) in _BY_POSITION:
            rule = _BY_POSITION[type(node)]
            return self.table(node.shape, lambda i, j: rule(node, grids, i, j))
        is_small = len(grids[0]) <= _LARGEST_BY_COFACTORS
        if type(node) in _WHOLE and (is_small or type(node) not in (nodes.Det, nodes.Inverse)):
            return _WHOLE[type(node)](*grids)
        return self.entries_of(self.unopened(node))

    def symbol(self, node: Symbol | nodes.Member) -> Grid:
        owner = node if isinstance(node, Symbol) else node.family
        if owner.is_scalar and not owner.over:
            return [[owner]]
        if node is owner and owner.over:
            return []  # a family has entries only in its members
        return self.entries_of(self.resized(node), owner.properties)

    def resized(self, node: Symbol | nodes.Member) -> Expr:
        if isinstance(node, Symbol):
            return build.symbol(node.name, self.fixed(node.shape))
        family = build.symbol(node.family.name, self.fixed(node.shape), over=node.family.over)
        return build.member(family, node.indices)

    def unopened(self, node: Expr) -> Expr:
        """An operation that stays as it is, such as a rank, with its arguments written out."""
        meanings = {stand_in: entry for entry, stand_in in self.stand_ins.items()}
        args = [
            self.resized(arg)
            if isinstance(arg, (Symbol, nodes.Member))
            else substitute(build.explicit(mapped(tidy, self.grids[arg])), meanings)
            for arg in node.args
        ]
        if not isinstance(node, nodes.Call):
            return with_args(node, args)
        name, parameters, result = node.function
        function = nodes.Signature(name, tuple(map(self.fixed, parameters)), self.fixed(result))
        return build.call(function, args, node.partials)

    def entries_of(self, array: Expr, known: frozenset[Property] = frozenset()) -> Grid:
        def entry(i: int, j: int) -> Expr:
            is_cut = Property.UPPER_TRIANGULAR if i > j else Property.LOWER_TRIANGULAR
            if (i != j and is_cut in known) or (i == j and Property.SKEW in known):
                return build.ZERO
            if i > j and Property.SYMMETRIC in known:
                return entry(j, i)
            if i > j and Property.SKEW in known:
                return build.neg(entry(j, i))
            stand_in = build.symbol(f"#{len(self.stand_ins):05}")
            return self.stand_ins.setdefault(entry_at(array, i, j), stand_in)

        return self.table(array.shape, entry)


def _is_opened_by_definition(node: Expr) -> bool:
    traits = traits_of(node)
    return traits.definition is not None and not traits.is_entrywise


def _total(grid: Grid) -> Expr:
    return build.add(*itertools.chain(*grid))


def _product(*grids: Grid) -> Grid:
    return functools.reduce(lambda right, left: times(left, right), reversed(grids))


def _inverse(grid: Grid) -> Grid:
    det = determinant(grid)
    return mapped(lambda entry: build.div(entry, det), adjugate(grid))


def _norm(grid: Grid, order: Grid) -> Grid:
    p = order[0][0]
    is_even = isinstance(p, nodes.Number) and p.value % 2 == 0
    powers = mapped(lambda x: build.power(x if is_even else build.apply("abs", x), p), grid)
    return [[build.power(_total(powers), build.div(build.ONE, p))]]


def _at_position(node: Expr, grids: Sequence[Grid], i: int, j: int) -> Expr:
    pairs = zip(node.args, grids, strict=True)
    return with_args(node, [grid[0][0] if arg.is_scalar else grid[i][j] for arg, grid in pairs])


def _picked(node: nodes.Entry, grids: Sequence[Grid], i: int, j: int) -> Expr:
    row, col = (
        place if index is None else index.position or 0
        for place, index in zip((i, j), node.data, strict=True)
    )
    if row >= len(grids[0]) or col >= len(grids[0][0]):
        raise LimitError("the formula has an entry beyond these sizes", hint="choose larger sizes")
    return grids[0][row][col]


def _kron(node: Expr, grids: Sequence[Grid], i: int, j: int) -> Expr:
    left, right = grids
    rows, cols = len(right), len(right[0])
    return build.mul(left[i // rows][j // cols], right[i % rows][j % cols])


_BY_POSITION: dict[type[Expr], Callable[[Any, Sequence[Grid], int, int], Expr]] = {
    nodes.Zero: lambda node, grids, i, j: build.ZERO,
    nodes.Ones: lambda node, grids, i, j: build.ONE,
    nodes.Positions: lambda node, grids, i, j: build.number(i + 1),
    nodes.Identity: lambda node, grids, i, j: _TRUTH[i == j],
    nodes.Transpose: lambda node, grids, i, j: grids[0][j][i],
    nodes.DiagonalMatrix: lambda node, grids, i, j: grids[0][i][0] if i == j else build.ZERO,
    nodes.DiagonalOf: lambda node, grids, i, j: grids[0][i][i],
    nodes.Explicit: lambda node, grids, i, j: grids[i * node.shape.cols.factor + j][0][0],
    nodes.Entry: _picked,
    nodes.Kron: _kron,
}
_WHOLE: dict[type[Expr], Callable[..., Grid]] = {
    nodes.MatMul: _product,
    nodes.Trace: lambda grid: [[build.add(*(row[i] for i, row in enumerate(grid)))]],
    nodes.Det: lambda grid: [[determinant(grid)]],
    nodes.Inverse: _inverse,
    nodes.Total: lambda grid: [[_total(grid)]],
    nodes.Norm: _norm,
}
