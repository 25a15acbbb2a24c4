"""Computing with block matrices block by block, as one does by hand.

`blockwise` moves the brackets outwards, so that [A B][x; y] becomes Ax + By. An operation whose
operands do not split along the same lines stays as it is.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Sequence
from typing import Any

from matcalc.expr import build, facts, nodes
from matcalc.expr.build import block, matmul, transpose
from matcalc.expr.nodes import Block, Expr
from matcalc.expr.sizes import UNIT, Index, Shape, Size
from matcalc.expr.traits import traits_of
from matcalc.expr.traverse import rewrite, with_args

Partition = tuple[Size, ...]  # the lengths of the parts of one side
Grid = Sequence[Sequence[Expr]]


def has_blocks(*formulas: Expr) -> bool:
    return any(formula.has(Block) for formula in formulas)


def injection(parts: Partition, at: int) -> Expr:
    """[0; I; 0], which puts a vector into that part."""
    own = parts[at]
    return block(
        [
            [build.identity(own) if place == at else build.zero(Shape(part, own))]
            for place, part in enumerate(parts)
        ]
    )


def as_sum(x: Block, inject: Callable[[Partition, int], Expr] = injection) -> Expr:
    """Σ Eᵢ Aᵢⱼ Eⱼᵀ, with the injections E."""
    return build.add(
        *(
            matmul(inject(x.heights, i), cell, transpose(inject(x.widths, j)))
            for i, row in enumerate(x.rows)
            for j, cell in enumerate(row)
        )
    )


# Cutting an array along given lines


def cut(x: Expr, heights: Partition, widths: Partition) -> Grid | None:
    """Its blocks, if its form shows them."""

    def table(cell: Callable[[int, int, Shape], Expr]) -> Grid:
        return [
            [cell(i, j, Shape(height, width)) for j, width in enumerate(widths)]
            for i, height in enumerate(heights)
        ]

    if len(heights) == len(widths) == 1:
        return [[x]]
    if isinstance(x, Block) and (x.heights, x.widths) == (heights, widths):
        return x.rows
    if isinstance(x, (nodes.Zero, nodes.Ones)):
        return table(lambda i, j, shape: (build.zero if build.is_zero(x) else build.ones)(shape))
    if isinstance(x, nodes.Identity) and heights == widths:
        return table(
            lambda i, j, shape: build.identity(shape.rows) if i == j else build.zero(shape)
        )
    if isinstance(x, nodes.Explicit) and not any(size.names for size in heights + widths):
        down, across, rows = _ranges(heights), _ranges(widths), x.rows
        return table(lambda i, j, _: build.explicit([row[across[j]] for row in rows[down[i]]]))
    if set(heights + widths) == {UNIT}:
        return table(lambda i, j, _: entry_at(x, i, j))
    if isinstance(x, nodes.Transpose):
        turned = cut(x.arg, widths, heights)
        return turned and _transposed(turned)
    if isinstance(x, nodes.Kron):
        left, right = x.args
        counts = Shape(Size(len(heights)), Size(len(widths)))
        if left.shape == counts and ({*heights}, {*widths}) == tuple({s} for s in right.shape):
            return table(lambda i, j, _: build.mul(entry_at(left, i, j), right))
    if isinstance(x, nodes.MatMul):
        inner = x.args[0].shape.cols
        first = cut(x.args[0], heights, (inner,))
        rest = cut(matmul(*x.args[1:]), (inner,), widths)
        return first and rest and times(first, rest)
    if traits_of(x).is_entrywise:
        return _each_entrywise(x, heights, widths)
    return None


def _ranges(parts: Partition) -> list[slice]:
    ends = itertools.accumulate((part.factor for part in parts), initial=0)
    return [slice(*pair) for pair in itertools.pairwise(ends)]


def entry_at(x: Expr, i: int, j: int) -> Expr:
    row, col = (
        None if side == UNIT else Index(str(place + 1), side)
        for place, side in zip((i, j), x.shape, strict=True)
    )
    return build.entry(x, row, col)


def mapped(function: Callable[[Expr], Expr], grid: Grid) -> Grid:
    return [[function(cell) for cell in row] for row in grid]


def _transposed(grid: Grid) -> Grid:
    return mapped(transpose, list(zip(*grid, strict=True)))


def times(left: Grid, right: Grid) -> Grid:
    columns = list(zip(*right, strict=True))
    return [[build.add(*map(matmul, row, column)) for column in columns] for row in left]


def _each_entrywise(node: Expr, heights: Partition, widths: Partition) -> Grid | None:
    grids = []
    for arg in node.args:
        grid = [[arg] * len(widths)] * len(heights) if arg.is_scalar else cut(arg, heights, widths)
        if grid is None:
            return None
        grids.append(grid)
    return [
        [with_args(node, cells) for cells in zip(*rows, strict=True)]
        for rows in zip(*grids, strict=True)
    ]


def _diagonal(x: Block) -> list[Expr] | None:
    return [row[at] for at, row in enumerate(x.rows)] if x.heights == x.widths else None


# Operations on block matrices


def blockwise(formula: Expr, pivots: Pivots | None = None) -> Expr:
    """The same value, wherever the formula has one. Only with `pivots` are inverses opened."""
    return _Opening(pivots).of(formula)


class Pivots:
    """Which diagonal blocks may be inverted, to form Schur complements."""

    def __init__(self, invertible: Collection[Expr] = (), last_first: bool = False) -> None:
        self.invertible, self.last_first = invertible, last_first

    def admit(self, x: Expr) -> bool:
        return x in self.invertible or facts.is_invertible(x)

    def choose(self, x: Block) -> int | None:
        """A block alone in its row or column is invertible if the whole is, so it comes first."""
        diagonal = _diagonal(x) or []
        places = list(range(len(diagonal)))[:: -1 if self.last_first else 1]
        known = (at for at in places if self.admit(diagonal[at]))
        return next(itertools.chain((at for at in places if _is_alone(x.rows, at)), known), None)


def _is_alone(grid: Grid, at: int) -> bool:
    others = [place for place in range(len(grid)) if place != at]
    return all(build.is_zero(grid[at][j]) for j in others) or all(
        build.is_zero(grid[i][at]) for i in others
    )


def _is_scattered(x: Block) -> bool:
    """No two blocks other than 0 share a row or a column."""
    lines = [*x.rows, *zip(*x.rows, strict=True)]
    return all(sum(not build.is_zero(cell) for cell in line) < 2 for line in lines)


class _Opening:
    def __init__(self, pivots: Pivots | None) -> None:
        self.pivots = pivots

    def of(self, formula: Expr) -> Expr:
        return rewrite(formula, self._opened)

    def _opened(self, node: Expr) -> Expr:
        x = next((arg for arg in node.args if isinstance(arg, Block)), None)
        if x is None:
            return node
        if traits_of(node).is_entrywise:
            grid = _each_entrywise(node, x.heights, x.widths)
            found = block(grid) if grid else None
        elif type(node) in _BY_ELIMINATION:
            found = _BY_ELIMINATION[type(node)](self, x, self.pivots) if self.pivots else None
        else:
            found = _RULES[type(node)](node, x) if type(node) in _RULES else None
        return self.of(found) if found and found is not node else node  # blocks may nest

    def _complement(self, x: Block, at: int) -> Expr:
        """The Schur complement of one diagonal block."""
        rows, others = x.rows, [place for place in range(len(x.rows)) if place != at]
        if _is_alone(rows, at):
            return block([[rows[i][j] for j in others] for i in others])
        pivot = build.inverse(rows[at][at])
        return self.of(
            block(
                [
                    [build.sub(rows[i][j], matmul(rows[i][at], pivot, rows[at][j])) for j in others]
                    for i in others
                ]
            )
        )

    def determinant(self, x: Block, pivots: Pivots) -> Expr | None:
        at = pivots.choose(x)
        if at is None:
            return None
        return build.mul(build.det(x.rows[at][at]), build.det(self._complement(x, at)))

    def inverse(self, x: Block, pivots: Pivots) -> Expr | None:
        """[A B; C D]⁻¹ = [A⁻¹ + A⁻¹BS⁻¹CA⁻¹, −A⁻¹BS⁻¹; −S⁻¹CA⁻¹, S⁻¹], for S = D − CA⁻¹B."""
        at = pivots.choose(x)
        if at is None:
            return None
        rows, others = x.rows, [place for place in range(len(x.rows)) if place != at]
        parts = tuple(x.heights[place] for place in others)
        inner = cut(self.of(build.inverse(self._complement(x, at))), parts, parts)
        if inner is None:
            return None
        pivot = build.inverse(rows[at][at])
        left = [[matmul(build.MINUS_ONE, pivot, rows[at][j]) for j in others]]
        right = [[matmul(build.MINUS_ONE, rows[i][at], pivot)] for i in others]
        across, down = times(left, inner), times(inner, right)
        corner = build.add(pivot, times(across, right)[0][0])
        grid = [[*row[:at], edge[0], *row[at:]] for row, edge in zip(inner, down, strict=True)]
        grid.insert(at, [*across[0][:at], corner, *across[0][at:]])
        return block(grid)

    def pseudo_inverse(self, x: Block, pivots: Pivots) -> Expr | None:
        """Block by block if they are scattered; else M⁺ = (MᵀM)⁺Mᵀ."""
        if _is_scattered(x):
            turned = list(zip(*x.rows, strict=True))
            return block(mapped(_pseudo_inverse, turned))
        for gram, is_left in ((matmul(transpose(x), x), True), (matmul(x, transpose(x)), False)):
            gram = self.of(gram)
            if not isinstance(gram, Block):
                inverse = build.inverse(gram) if pivots.admit(gram) else build.pseudo_inverse(gram)
                return matmul(inverse, transpose(x)) if is_left else matmul(transpose(x), inverse)
        return None

    def rank(self, x: Block, pivots: Pivots) -> Expr | None:
        if _is_scattered(x):
            return build.add(*(build.rank(cell) for cell in x.args if not build.is_zero(cell)))
        for at, row in enumerate(x.rows if len(x.rows) == len(x.widths) else ()):
            cell = row[at]
            if pivots.admit(cell):
                return build.add(
                    build.size_value(cell.shape.rows), build.rank(self._complement(x, at))
                )
        return None


def _pseudo_inverse(x: Expr) -> Expr:
    return transpose(x) if build.is_zero(x) else build.pseudo_inverse(x)


def _multiplied(node: Expr, x: Block) -> Expr | None:
    """The first two neighbours that can be multiplied by blocks, with those that join them."""
    factors = node.args
    for at, (left, right) in enumerate(itertools.pairwise(factors)):
        if not (isinstance(left, Block) or isinstance(right, Block)):
            continue
        heights, inner = _partitions(left)
        joints, widths = _partitions(right)
        inner = max(inner, joints, key=len)
        grids = cut(left, heights, inner), cut(right, inner, widths)
        if grids[0] and grids[1]:
            product = block(times(grids[0], grids[1]))
            return matmul(matmul(*factors[:at]), product, matmul(*factors[at + 2 :]))
    return None


def _partitions(x: Expr) -> tuple[Partition, Partition]:
    return (x.heights, x.widths) if isinstance(x, Block) else ((x.shape.rows,), (x.shape.cols,))


def _norm(node: nodes.Norm, x: Block) -> Expr | None:
    order = node.order
    if not isinstance(order, nodes.Number):
        return None
    powers = [
        build.power(build.norm(cell, order), order) for cell in x.args if not build.is_zero(cell)
    ]
    return build.power(build.add(*powers), build.div(build.ONE, order))


def _diagonal_matrix(node: Expr, x: Block) -> Expr:
    return block(
        [
            [
                build.diagonal_matrix(cell) if i == j else build.zero(Shape(cell.shape.rows, width))
                for j, width in enumerate(x.heights)
            ]
            for i, cell in enumerate(x.args)
        ]
    )


def _picked(node: nodes.Entry, x: Block) -> Expr | None:
    """Along a side that is not split, any row; along one that is, a row of known position."""
    grid: Grid = x.rows
    for index, parts in zip(node.data, (x.heights, x.widths), strict=True):
        if index is not None:
            found = _place_of(index, parts)
            if found is None:
                return None
            grid = [[build.entry(cell, found[1], None) for cell in grid[found[0]]]]
        grid = _transposed(grid)
    return block(grid)


def _place_of(index: Index, parts: Partition) -> tuple[int, Index] | None:
    if len(parts) == 1:
        return 0, index
    position = index.position
    for at, part in enumerate(parts):
        if position is None or (part.names and position):
            break
        if position < part.factor or part.names:
            return at, Index(str(position + 1), part)
        position -= part.factor
    return None


def _stacked_columns(node: Expr, x: Block) -> Expr | None:
    if node.is_vector and len(x.rows) == 1:
        return block([[build.vec(cell)] for cell in x.args])
    return None


def _kronecker(node: Expr, x: Block) -> Expr | None:
    is_first = x is node.args[0]
    return block(mapped(lambda cell: build.kron(cell, node.args[1]), x.rows)) if is_first else None


_RULES: dict[type[Expr], Callable[[Any, Block], Expr | None]] = {
    nodes.Transpose: lambda node, x: block(_transposed(x.rows)),
    nodes.MatMul: _multiplied,
    nodes.Kron: _kronecker,
    nodes.Reshape: _stacked_columns,
    nodes.Entry: _picked,
    nodes.Norm: _norm,
    nodes.DiagonalMatrix: _diagonal_matrix,
    nodes.DiagonalOf: lambda node, x: (
        block([[build.diagonal_of(cell)] for cell in cells]) if (cells := _diagonal(x)) else None
    ),
    nodes.Trace: lambda node, x: (
        build.add(*map(build.trace, cells)) if (cells := _diagonal(x)) else None
    ),
    nodes.Total: lambda node, x: build.add(*map(build.total, x.args)),
    nodes.Sum: lambda node, x: with_args(x, [with_args(node, [cell]) for cell in x.args]),
}
_BY_ELIMINATION: dict[type[Expr], Callable[[_Opening, Block, Pivots], Expr | None]] = {
    nodes.Inverse: _Opening.inverse,
    nodes.Det: _Opening.determinant,
    nodes.PseudoInverse: _Opening.pseudo_inverse,
    nodes.Rank: _Opening.rank,
}
