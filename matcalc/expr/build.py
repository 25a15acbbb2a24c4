"""Making nodes. Shapes are checked, and only what is true without any condition is simplified.

Sums and products are flattened, numbers are folded, and zeros and identities vanish. Nothing is
collected, cancelled or reordered, and no declared fact is used: A⁻¹A stays as written.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from fractions import Fraction

from matcalc import limits
from matcalc.errors import LimitError, MatcalcError, ShapeError
from matcalc.expr import nodes
from matcalc.expr.nodes import Expr, Mul, Number, Rational, Signature, Symbol, intern
from matcalc.expr.properties import Property, implied
from matcalc.expr.sizes import SCALAR, UNIT, Index, Shape, Size, derivative_shape

_NUMBER_BITS = limits.NUMBER_DIGITS * 10 // 3
_MOST_WRITTEN_OUT = 144  # entries
_FEW = 32
_SMALL = [intern(Number, (), value, SCALAR) for value in range(-_FEW, _FEW + 1)]  # always in use


def number(value: Rational) -> Number:
    if type(value) is int and -_FEW <= value <= _FEW:
        return _SMALL[value + _FEW]
    numerator, denominator = value.numerator, value.denominator
    if numerator.bit_length() > _NUMBER_BITS or denominator.bit_length() > _NUMBER_BITS:
        raise _number_too_large()
    return intern(Number, (), numerator if denominator == 1 else value, SCALAR)


def _number_too_large() -> LimitError:
    return LimitError(f"a number here has more than {limits.NUMBER_DIGITS} digits")


ZERO, ONE, TWO, MINUS_ONE = number(0), number(1), number(2), number(-1)
HALF = number(Fraction(1, 2))
PI = intern(nodes.Pi, (), None, SCALAR)


def symbol(
    name: str,
    shape: Shape = SCALAR,
    properties: Iterable[Property] = (),
    over: tuple[Size, ...] = (),
) -> Symbol:
    known = implied(properties, square=shape.rows == shape.cols) if properties else frozenset()
    if known and Property.ONE_HOT in known and shape.cols == UNIT:
        known = known - {Property.ONE_HOT} | {Property.ONE_HOT_COLUMNS}
    return intern(Symbol, (), nodes.SymbolData(name, known, over), shape)


def differential_of(variable: Symbol) -> Symbol:
    """The symbol dX. It keeps the linear constraints on X: dX is symmetric if X is."""
    linear = {Property.SYMMETRIC, Property.SKEW, Property.DIAGONAL}
    linear |= {Property.UPPER_TRIANGULAR, Property.LOWER_TRIANGULAR}
    return symbol(f"d{variable.name}", variable.shape, variable.properties & linear, variable.over)


def size_value(size: Size) -> Expr:
    if size.terms:
        return add(*(size_value(Size(*term)) for term in size.terms))
    named = [intern(nodes.SizeValue, (), name, SCALAR) for name in size.names]
    return mul(number(size.factor), *named)


def zero(shape: Shape) -> Expr:
    return ZERO if shape == SCALAR else intern(nodes.Zero, (), None, shape)


def is_zero(x: Expr) -> bool:
    return x is ZERO or type(x) is nodes.Zero


def ones(shape: Shape) -> Expr:
    return ONE if shape == SCALAR else intern(nodes.Ones, (), None, shape)


def positions(size: Size) -> Expr:
    return ONE if size == UNIT else intern(nodes.Positions, (), None, Shape(size, UNIT))


def filled(value: Expr, shape: Shape) -> Expr:
    """A scalar repeated to fill the shape. An array is returned as it is."""
    return mul(value, ones(shape)) if value.is_scalar and shape != SCALAR else value


def identity(size: Size) -> Expr:
    return ONE if size == UNIT else intern(nodes.Identity, (), None, Shape(size, size))


def commutation(of: Shape) -> Expr:
    if UNIT in of:
        return identity(of.entries)
    return intern(nodes.Commutation, (), of, Shape(of.entries, of.entries))


def _clash(action: str, left: Shape, right: Shape) -> ShapeError:
    return ShapeError(f"cannot {action} shapes {left} and {right}")


def _require_square(x: Expr, what: str) -> None:
    if not x.is_square:
        raise ShapeError(f"{what} needs a square matrix, not {x.shape}")


def add(*terms: Expr) -> Expr:
    """The sum of one or more terms of one shape. Numbers are folded into the first of them."""
    shape = terms[0].shape
    kept: list[Expr] = []
    number_at = None
    for term in terms:
        if term.shape != shape:
            raise _clash("add", shape, term.shape)
        for part in term.args if type(term) is nodes.Add else (term,):
            if type(part) is Number:
                if number_at is not None:
                    kept[number_at] = number(kept[number_at].data + part.data)
                    continue
                number_at = len(kept)
            if type(part) is not nodes.Zero:
                kept.append(part)
    if number_at is not None and kept[number_at] is ZERO:
        del kept[number_at]
    if len(kept) < 2:
        return kept[0] if kept else zero(shape)
    return intern(nodes.Add, tuple(kept), None, shape)


def neg(x: Expr) -> Expr:
    return mul(MINUS_ONE, x)


def sub(left: Expr, right: Expr) -> Expr:
    return add(left, neg(right))


def mul(*factors: Expr) -> Expr:
    """The entrywise product. Scalars multiply every entry."""
    if len(factors) == 2 and factors[0] is ONE:  # as where a derivative's weight begins
        return factors[1]
    coefficient: Rational = 1
    scalars: list[Expr] = []
    arrays: list[Expr] = []
    shape = SCALAR
    for factor in factors:
        for part in factor.args if type(factor) is Mul else (factor,):
            if type(part) is Number:
                coefficient = (
                    part.data if coefficient == 1 else number(coefficient * part.data).data
                )
            elif part.is_scalar:
                scalars.append(part)
            else:
                if shape is not SCALAR and part.shape != shape:
                    raise _clash("multiply, entry by entry,", shape, part.shape)
                shape = part.shape
                if type(part) is nodes.Zero:
                    coefficient = 0
                elif type(part) is not nodes.Ones:
                    arrays.append(part)
    if coefficient == 0:
        return zero(shape)
    if shape is not SCALAR and not arrays:
        arrays.append(ones(shape))
    parts = scalars + arrays
    if coefficient != 1 or not parts:
        parts.insert(0, number(coefficient))
    return parts[0] if len(parts) == 1 else intern(Mul, tuple(parts), None, shape)


def split_scalars(x: Expr) -> tuple[tuple[Expr, ...], Expr]:
    """An array's scalar factors, and the array without them: 2λA gives (2, λ) and A."""
    if type(x) is not Mul or x.is_scalar or not x.args[0].is_scalar:
        return (), x
    count = sum(part.is_scalar for part in x.args)
    rest = x.args[count:]
    return x.args[:count], rest[0] if len(rest) == 1 else intern(Mul, rest, None, x.shape)


def div(numerator: Expr, denominator: Expr) -> Expr:
    """The entrywise quotient."""
    return mul(numerator, power(denominator, MINUS_ONE))


def power(base: Expr, exponent: Expr) -> Expr:
    """The entrywise power."""
    if not exponent.is_scalar:
        base = filled(base, exponent.shape)
        if base.shape != exponent.shape:
            raise _clash("raise to a power, entry by entry,", base.shape, exponent.shape)
    if exponent is ONE:
        return base
    if exponent is ZERO:
        return ones(base.shape)
    if type(exponent) is Number:
        if not -limits.EXPONENT <= exponent.data <= limits.EXPONENT:
            raise LimitError(f"exponents are limited to {limits.EXPONENT}")
        if exponent.data < 0 and is_zero(base):
            raise MatcalcError("division by zero")
        if type(base) is Number and type(exponent.data) is int:
            bits = max(base.data.numerator.bit_length(), base.data.denominator.bit_length())
            if (bits - 1) * abs(exponent.data) > _NUMBER_BITS:
                raise _number_too_large()
            return number(Fraction(base.data) ** exponent.data)
    return intern(nodes.Power, (base, exponent), None, base.shape)


def sqrt(x: Expr) -> Expr:
    return power(x, HALF)


def apply(name: str, x: Expr) -> Expr:
    return intern(nodes.Apply, (x,), name, x.shape)


def matmul(*factors: Expr) -> Expr:
    """The matrix product. Scalars may stand anywhere in it, and come out in front."""
    scalars: list[Expr] = []
    chain: list[Expr] = []
    rows = cols = None
    for factor in factors:
        if factor.is_scalar:
            scalars.append(factor)
            continue
        if cols is None:
            rows = factor.shape.rows
        elif cols != factor.shape.rows:
            raise _clash("multiply", Shape(rows or UNIT, cols), factor.shape)
        cols = factor.shape.cols
        if type(factor) is Mul:
            outside, factor = split_scalars(factor)
            scalars += outside
        if type(factor) is nodes.MatMul:
            chain += factor.args
        elif type(factor) is nodes.Zero:
            scalars.append(ZERO)
        elif type(factor) is not nodes.Identity:
            chain.append(factor)
    if rows is None or cols is None:
        return mul(*scalars)
    if ZERO in scalars:
        return zero(Shape(rows, cols))
    if len(chain) > 1:
        product: Expr = intern(nodes.MatMul, tuple(chain), None, Shape(rows, cols))
    else:
        product = chain[0] if chain else identity(rows)
    return mul(*scalars, product) if scalars else product


def matrix_power(base: Expr, exponent: int) -> Expr:
    if base.is_scalar:
        return power(base, number(exponent))
    _require_square(base, "a power")
    if abs(exponent) > limits.MATRIX_POWER:
        raise LimitError(f"powers of a matrix are limited to {limits.MATRIX_POWER}")
    factor = inverse(base) if exponent < 0 else base
    return matmul(identity(base.shape.rows), *[factor] * abs(exponent))


def transpose(x: Expr) -> Expr:
    kind = type(x)
    if x.is_scalar or kind is nodes.Identity or kind is nodes.DiagonalMatrix:
        return x
    if kind is nodes.Transpose:
        return x.args[0]
    if kind is nodes.Zero or kind is nodes.Ones:
        return intern(kind, (), None, x.shape.transposed)
    if kind is nodes.Commutation:
        return commutation(x.data.transposed)
    if kind is Mul and x.args[0].is_scalar:
        scalars, rest = split_scalars(x)
        return mul(*scalars, transpose(rest))
    return intern(nodes.Transpose, (x,), None, x.shape.transposed)


def inverse(x: Expr) -> Expr:
    if x.is_scalar:
        return power(x, MINUS_ONE)
    _require_square(x, "an inverse")
    if is_zero(x):
        raise MatcalcError("the zero matrix has no inverse")
    return x if type(x) is nodes.Identity else intern(nodes.Inverse, (x,), None, x.shape)


def pseudo_inverse(x: Expr) -> Expr:
    return intern(nodes.PseudoInverse, (x,), None, x.shape.transposed)


def _reduction(kind: type[Expr], x: Expr) -> Expr:
    """A scalar made from an array, which is 0 for a zero array and x for a scalar x."""
    if is_zero(x):
        return ZERO
    return x if x.is_scalar else intern(kind, (x,), None, SCALAR)


def trace(x: Expr) -> Expr:
    _require_square(x, "a trace")
    return _reduction(nodes.Trace, x)


def det(x: Expr) -> Expr:
    _require_square(x, "a determinant")
    return _reduction(nodes.Det, x)


def total(x: Expr) -> Expr:
    return _reduction(nodes.Total, x)


def largest(x: Expr) -> Expr:
    return _reduction(nodes.Largest, x)


def mean(x: Expr) -> Expr:
    return div(total(x), size_value(x.shape.entries))


def rank(x: Expr) -> Expr:
    return intern(nodes.Rank, (x,), None, SCALAR)


def inner(left: Expr, right: Expr) -> Expr:
    """⟨u, v⟩ = uᵀv, and ⟨A, B⟩ = tr(AᵀB)."""
    return trace(matmul(transpose(left), right))


def diagonal_matrix(v: Expr) -> Expr:
    if v.shape.cols != UNIT:
        raise ShapeError(f"a diagonal matrix is made from a column, not from {v.shape}")
    shape = Shape(v.shape.rows, v.shape.rows)
    if is_zero(v):
        return zero(shape)
    return v if v.is_scalar else intern(nodes.DiagonalMatrix, (v,), None, shape)


def diagonal_of(x: Expr) -> Expr:
    _require_square(x, "a diagonal")
    shape = Shape(x.shape.rows, UNIT)
    if is_zero(x):
        return zero(shape)
    return x if x.is_scalar else intern(nodes.DiagonalOf, (x,), None, shape)


def kron(left: Expr, right: Expr) -> Expr:
    if left.is_scalar or right.is_scalar:
        return mul(left, right)
    shape = Shape(left.shape.rows.times(right.shape.rows), left.shape.cols.times(right.shape.cols))
    if is_zero(left) or is_zero(right):
        return zero(shape)
    return intern(nodes.Kron, (left, right), None, shape)


def reshape(x: Expr, shape: Shape) -> Expr:
    if x.shape.entries != shape.entries:
        raise _clash("reshape between", x.shape, shape)
    if type(x) is nodes.Reshape:
        x = x.arg
    if x.shape == shape:
        return x
    if UNIT in x.shape and UNIT in shape:
        return transpose(x)
    return zero(shape) if is_zero(x) else intern(nodes.Reshape, (x,), None, shape)


def vec(x: Expr) -> Expr:
    return reshape(x, Shape(x.shape.entries, UNIT))


def explicit(rows: Sequence[Sequence[Expr]]) -> Expr:
    entries = tuple(entry for row in rows for entry in row)
    if not entries or any(len(row) != len(rows[0]) for row in rows):
        raise ShapeError("the rows of a matrix must have the same length")
    if not all(entry.is_scalar for entry in entries):
        raise ShapeError("the entries of a matrix must be scalars")
    if len(entries) == 1:
        return entries[0]
    return intern(nodes.Explicit, entries, None, Shape(Size(len(rows)), Size(len(rows[0]))))


def block(rows: Sequence[Sequence[Expr]]) -> Expr:
    """The blocks put together. If all their entries are written out, so is the whole."""
    cells = tuple(cell for row in rows for cell in row)
    if all(cell.is_scalar for cell in cells):
        return explicit(rows)
    heights, widths = [row[0].shape.rows for row in rows], [cell.shape.cols for cell in rows[0]]
    for height, row in zip(heights, rows, strict=True):
        if [cell.shape for cell in row] != [Shape(height, width) for width in widths]:
            raise ShapeError("the blocks of this matrix do not fit together")
    shape = Shape(functools.reduce(Size.plus, heights), functools.reduce(Size.plus, widths))
    if len(cells) == 1 or all(map(is_zero, cells)):
        return cells[0] if len(cells) == 1 else zero(shape)
    if inner := _merged(rows):
        return block(inner)
    if not shape.entries.names and shape.entries.factor <= _MOST_WRITTEN_OUT:
        grids = [[_written_out(cell) for cell in row] for row in rows]
        if all(grid for row in grids for grid in row):
            return explicit([sum(lines, ()) for row in grids for lines in zip(*row, strict=True)])
    return intern(nodes.Block, cells, len(widths), shape)


def _merged(rows: Sequence[Sequence[Expr]]) -> list[tuple[Expr, ...]]:
    """[[A, B]; [C, D]] has four blocks, if the inner lines run through."""
    grid = [[cell for cell in row if isinstance(cell, nodes.Block)] for row in rows]
    if list(map(len, grid)) != list(map(len, rows)):
        return []
    if any(x.heights != row[0].heights for row in grid for x in row):
        return []
    if any(x.widths != top.widths for row in grid for x, top in zip(row, grid[0], strict=True)):
        return []
    return [sum(lines, ()) for row in grid for lines in zip(*(x.rows for x in row), strict=True)]


def _written_out(x: Expr) -> list[tuple[Expr, ...]]:
    """The rows of an array whose entries are plain to see; of any other, none."""
    if isinstance(x, nodes.Explicit) or x.is_scalar:
        return x.rows if isinstance(x, nodes.Explicit) else [(x,)]
    if x.args or type(x) not in (nodes.Zero, nodes.Ones, nodes.Identity):
        return []
    rows, cols = (range(side.factor) for side in x.shape)
    if isinstance(x, nodes.Identity):
        return [tuple(ONE if i == j else ZERO for j in cols) for i in rows]
    return [(ZERO if is_zero(x) else ONE,) * len(cols)] * len(rows)


def norm(x: Expr, order: Expr = TWO) -> Expr:
    return apply("abs", x) if x.is_scalar else intern(nodes.Norm, (x, order), None, SCALAR)


def _require_vector(x: Expr, what: str) -> None:
    if UNIT not in x.shape:
        raise ShapeError(f"{what} needs a vector, not {x.shape}")


def softmax(v: Expr) -> Expr:
    _require_vector(v, "softmax")
    if v.shape.cols != UNIT:
        return transpose(softmax(transpose(v)))
    return ONE if v.is_scalar else intern(nodes.Softmax, (v,), None, v.shape)


def logsumexp(v: Expr) -> Expr:
    _require_vector(v, "logsumexp")
    return v if v.is_scalar else intern(nodes.LogSumExp, (vec(v),), None, SCALAR)


def entry(x: Expr, row: Index | None, col: Index | None = None) -> Expr:
    for index, side in zip((row, col), x.shape, strict=True):
        if index and index.size != side:
            raise ShapeError(f"the index {index.name} runs to {index.size}, not to {side}")
        if index and not side.names and not 0 <= (index.position or 0) < side.factor:
            raise ShapeError(f"there is no entry {index.name} among {side}")
    shape = Shape(UNIT if row else x.shape.rows, UNIT if col else x.shape.cols)
    if shape == x.shape:
        return x
    return zero(shape) if is_zero(x) else intern(nodes.Entry, (x,), (row, col), shape)


def unit_vector(index: Index) -> Expr:
    return entry(identity(index.size), None, index)


def member(family: Symbol, indices: tuple[Index, ...]) -> Expr:
    if tuple(index.size for index in indices) != family.over:
        raise ShapeError(f"the indices of {family.name} do not run over its members")
    return intern(nodes.Member, (family,), indices, family.shape)


def summation(index: Index, body: Expr) -> Expr:
    return body if is_zero(body) else intern(nodes.Sum, (body,), index, body.shape)


def call(function: Signature, args: Sequence[Expr], partials: tuple[int, ...] = ()) -> Expr:
    if function.is_entrywise and len(args) == 1:
        shape = args[0].shape
    elif tuple(arg.shape for arg in args) == function.parameters:
        shape = function.result
        for position in partials:
            shape = derivative_shape(shape, function.parameters[position])
    else:
        raise ShapeError(f"{function.name} takes {', '.join(map(str, function.parameters))}")
    return intern(nodes.Call, tuple(args), (function, partials), shape)
