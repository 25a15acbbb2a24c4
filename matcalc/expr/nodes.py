"""The nodes of a formula: immutable data, interned so that equal formulas are the same object.

Nodes are made by the functions of `build`, which check shapes. What a node means for printing,
evaluating, differentiating or proving lives in each of those passes, not here.
"""

from __future__ import annotations

import itertools
import threading
import weakref
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, TypeVar

from matcalc import limits
from matcalc.errors import LimitError
from matcalc.expr.properties import Property
from matcalc.expr.sizes import SCALAR, UNIT, Index, Shape, Size

Rational = int | Fraction

_kind_numbers = itertools.count()


class Expr:
    """Compare with `is`. Hashes follow addresses, so never let a set's order reach a result."""

    __slots__ = ("__weakref__", "_kinds", "args", "data", "is_scalar", "shape")
    args: tuple[Expr, ...]
    data: Any
    shape: Shape
    is_scalar: bool
    _kinds: int  # the bits of its own kind and of those of all its parts
    _bit: ClassVar[int]

    def __init_subclass__(cls) -> None:
        cls._bit = 1 << next(_kind_numbers)

    def has(self, kind: type[Expr]) -> bool:
        """Whether it or any part of it is of just this kind. Asking costs no walk."""
        return self._kinds & kind._bit != 0

    @property
    def is_vector(self) -> bool:
        return self.shape.cols == UNIT and not self.is_scalar

    @property
    def is_square(self) -> bool:
        return self.shape.rows == self.shape.cols

    def __repr__(self) -> str:
        parts = [*map(repr, self.args), *([] if self.data is None else [str(self.data)])]
        return f"{type(self).__name__}({', '.join(parts)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return intern, (type(self), self.args, self.data, self.shape)


Node = TypeVar("Node", bound=Expr)


class _Entry(weakref.ref[Any]):
    """Weak, so that a long-running process forgets the formulas that nobody holds."""

    __slots__ = ("key",)
    key: tuple[Any, ...]


_interned: dict[tuple[Any, ...], _Entry] = {}
_FORGETTING = threading.RLock()


def _forget(entry: _Entry, table: Any = _interned, turn: Any = _FORGETTING) -> None:
    # The defaults outlive the module's names, and nodes also die as the interpreter ends.
    with turn:
        if table.get(entry.key) is entry:  # or else the node has been made again
            del table[entry.key]


def intern(kind: type[Node], args: tuple[Expr, ...], data: Any, shape: Shape) -> Node:
    """The one node with these parts."""
    key = (kind, args, data, shape)
    known = _interned.get(key)
    node: Node | None = None if known is None else known()
    if node is not None:
        return node
    if len(args) > limits.TERMS:
        raise LimitError(f"written out, a sum or product is limited to {limits.TERMS:,} terms")
    node, kinds = kind(), kind._bit
    for arg in args:
        kinds |= arg._kinds
    node.args, node.data, node.shape, node.is_scalar = args, data, shape, shape == SCALAR
    node._kinds = kinds
    entry = _Entry(node, _forget)
    entry.key = key
    while (first := (known := _interned.setdefault(key, entry))()) is None:
        _forget(known)  # its node has died, and it has not been told yet
    return first  # type: ignore[no-any-return]  # which another thread may have made


class Unary(Expr):
    __slots__ = ()

    @property
    def arg(self) -> Expr:
        return self.args[0]


# Leaves


class Number(Expr):
    """An exact scalar. Whole numbers are held as `int`."""

    __slots__ = ()
    data: Rational

    @property
    def value(self) -> Rational:
        return self.data


class SymbolData(NamedTuple):
    name: str
    properties: frozenset[Property]
    over: tuple[Size, ...]


class Symbol(Expr):
    """A named real scalar, vector or matrix; or a family of them, which occurs only in `Member`."""

    __slots__ = ()
    data: SymbolData

    @property
    def name(self) -> str:
        """In ASCII, with marks after underscores: `theta`, `W_1`, `beta_hat`, `w_star`, `dX`."""
        return self.data.name

    @property
    def properties(self) -> frozenset[Property]:
        """Those declared, and all that they imply."""
        return self.data.properties

    @property
    def over(self) -> tuple[Size, ...]:
        """For a family, the size of each of its indices. `shape` is that of one member."""
        return self.data.over

    def __repr__(self) -> str:
        return self.name


class SizeValue(Expr):
    """A named size used as a number, as in 1/n. It is a whole number, at least 1."""

    __slots__ = ()
    data: str

    @property
    def name(self) -> str:
        return self.data


class Pi(Expr):
    __slots__ = ()


class Zero(Expr):
    """A zero vector or matrix. The scalar zero is a `Number`."""

    __slots__ = ()


class Ones(Expr):
    """A vector or matrix of ones."""

    __slots__ = ()


class Positions(Expr):
    """The column 1, 2, …, n. Its entry i is the index i as a number."""

    __slots__ = ()


class Identity(Expr):
    __slots__ = ()


class Commutation(Expr):
    """K with K vec(X) = vec(Xᵀ) for every X of the shape `of`."""

    __slots__ = ()
    data: Shape

    @property
    def of(self) -> Shape:
        return self.data


# Entry by entry


class Add(Expr):
    """Two or more terms of one shape, in the order written."""

    __slots__ = ()


class Mul(Expr):
    """An entrywise product: at most one number, then scalars, then arrays of one shape.

    So 2λA is Mul(2, λ, A), and u ⊙ v is Mul(u, v).
    """

    __slots__ = ()


class Power(Expr):
    """An entrywise power, so also 1/x and √x. The exponent is a scalar or has the base's shape."""

    __slots__ = ()

    @property
    def base(self) -> Expr:
        return self.args[0]

    @property
    def exponent(self) -> Expr:
        return self.args[1]


class Apply(Unary):
    """A row of `functions.FUNCTIONS`, applied to each entry."""

    __slots__ = ()
    data: str

    @property
    def name(self) -> str:
        return self.data


# Linear algebra


class MatMul(Expr):
    """Two or more factors, none of them a scalar or a scalar multiple. A³ is MatMul(A, A, A)."""

    __slots__ = ()


class Transpose(Unary):
    __slots__ = ()


class Inverse(Unary):
    __slots__ = ()


class PseudoInverse(Unary):
    __slots__ = ()


class Trace(Unary):
    __slots__ = ()


class Det(Unary):
    """logdet(X) is log applied to this."""

    __slots__ = ()


class Rank(Unary):
    __slots__ = ()


class DiagonalMatrix(Unary):
    """diag(v): the square matrix with the column v on its diagonal."""

    __slots__ = ()


class DiagonalOf(Unary):
    """diag(A): the diagonal of a square matrix, as a column."""

    __slots__ = ()


class Kron(Expr):
    """The Kronecker product of two factors, neither a scalar."""

    __slots__ = ()


class Reshape(Unary):
    """The same entries, column by column, in another shape: vec and its inverse."""

    __slots__ = ()


class Explicit(Expr):
    """A vector or matrix written out. `args` are its scalar entries, row by row."""

    __slots__ = ()

    @property
    def rows(self) -> list[tuple[Expr, ...]]:
        width = self.shape.cols.factor
        return [self.args[start : start + width] for start in range(0, len(self.args), width)]


class Block(Expr):
    """A matrix of blocks, not all of them scalars. `args` are the blocks, row by row."""

    __slots__ = ()
    data: int  # how many are in a row

    @property
    def rows(self) -> list[tuple[Expr, ...]]:
        return [self.args[at : at + self.data] for at in range(0, len(self.args), self.data)]

    @property
    def heights(self) -> tuple[Size, ...]:
        return tuple(cell.shape.rows for cell in self.args[:: self.data])

    @property
    def widths(self) -> tuple[Size, ...]:
        return tuple(cell.shape.cols for cell in self.args[: self.data])


# Functions of all entries together


class Total(Unary):
    """The sum of all entries."""

    __slots__ = ()


class Largest(Unary):
    """The largest entry."""

    __slots__ = ()


class Norm(Unary):
    """(Σ |entry|^order)^(1/order): of order 2, the Euclidean or Frobenius norm."""

    __slots__ = ()

    @property
    def order(self) -> Expr:
        return self.args[1]


class Softmax(Unary):
    """exp(v) / sum(exp(v)), of a column."""

    __slots__ = ()


class LogSumExp(Unary):
    """log(sum(exp(v))), of a column."""

    __slots__ = ()


class Named(Expr):
    """A row of `operations.OPERATIONS`, such as the cross product, at the arguments `args`."""

    __slots__ = ()
    data: str

    @property
    def name(self) -> str:
        return self.data


class Spectral(Expr):
    """An operation of `spectra`, such as λ_max or expm, of the matrix `args[0]`."""

    __slots__ = ()
    data: str

    @property
    def name(self) -> str:
        return self.data


# Indices


class Entry(Unary):
    """A part of an array; None keeps an axis whole.

    So xᵢ is (i, None), Aᵢⱼ is (i, j), row i of A is (i, None) and column j is (None, j).
    Of the identity, (i, j) is Kronecker's δᵢⱼ and (None, j) is the unit vector eⱼ.
    """

    __slots__ = ()
    data: tuple[Index | None, Index | None]

    @property
    def row(self) -> Index | None:
        return self.data[0]

    @property
    def col(self) -> Index | None:
        return self.data[1]


class Member(Expr):
    """One vector or matrix of a family, such as the sample xᵢ. Scalars yᵢ are `Entry` nodes."""

    __slots__ = ()
    args: tuple[Symbol]
    data: tuple[Index, ...]

    @property
    def family(self) -> Symbol:
        return self.args[0]

    @property
    def indices(self) -> tuple[Index, ...]:
        return self.data


class Sum(Unary):
    """Σ of the argument, of any shape, over the whole range of an index."""

    __slots__ = ()
    data: Index

    @property
    def index(self) -> Index:
        return self.data


# Unspecified functions


class Signature(NamedTuple):
    """A smooth function of which only the shapes are known."""

    name: str
    parameters: tuple[Shape, ...]
    result: Shape

    @property
    def is_entrywise(self) -> bool:
        """A function from ℝ to ℝ applies to each entry of an array, as an activation does."""
        return self.parameters == (SCALAR,) and self.result == SCALAR


class Call(Expr):
    """An unspecified function, or one of its derivatives, at the arguments `args`.

    `partials` lists the positions of the arguments by which it was differentiated, in order. Each
    step gives the `derivative_shape`: ∇f is a column, ∇²f is its Jacobian, and the Jacobian of
    F: ℝⁿ → ℝᵐ is m×n (numerator layout).
    """

    __slots__ = ()
    data: tuple[Signature, tuple[int, ...]]

    @property
    def function(self) -> Signature:
        return self.data[0]

    @property
    def partials(self) -> tuple[int, ...]:
        return self.data[1]


# Derivatives that are written down, but not carried out


class DerivativeData(NamedTuple):
    function: Expr
    variable: Expr
    free_entries: bool  # the entries of a symmetric variable count as independent
    parameters: tuple[Symbol, ...]  # all the symbols of the function and the variable


class Derivative(Expr):
    """∂function/∂variable, in the `derivative_shape`, at the point where `parameters` = `args`.

    At first `args` are the parameters themselves. Substitution reaches only `args`, so putting
    Ax for u in ∇f(u) means "evaluated at Ax", and never brings in the chain rule.
    """

    __slots__ = ()
    data: DerivativeData

    @property
    def function(self) -> Expr:
        return self.data.function

    @property
    def variable(self) -> Expr:
        return self.data.variable

    @property
    def point(self) -> dict[Symbol, Expr]:
        """The values of those parameters for which something was substituted."""
        pairs = zip(self.data.parameters, self.args, strict=True)
        return {parameter: value for parameter, value in pairs if value is not parameter}
