"""Formulas whose sizes are still being worked out, and the unification that works them out."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from matcalc.expr.sizes import UNIT, Index, Shape, Size, product


class Dim:
    """A size: stated, a product or a sum of others, or free. A free size is never 1."""

    __slots__ = ("factors", "parent", "size", "terms")

    def __init__(
        self, size: Size | None = None, factors: tuple[Dim, ...] = (), terms: tuple[Dim, ...] = ()
    ) -> None:
        self.size = size
        self.factors = factors
        self.terms = terms
        self.parent: Dim | None = None

    def root(self) -> Dim:
        dim = self
        while dim.parent is not None:
            dim = dim.parent
        if self.parent is not None:
            self.parent = dim
        return dim

    def atoms(self) -> list[Dim]:
        root = self.root()
        parts = root.factors or root.terms
        return [atom for part in parts for atom in part.atoms()] if parts else [root]

    def summands(self) -> list[Dim]:
        """Its terms in order, with products of sums multiplied out."""
        root = self.root()
        if root.terms:
            return [one for term in root.terms for one in term.summands()]
        choices = [factor.summands() for factor in root.factors]
        if all(len(choice) == 1 for choice in choices):
            return [root]
        return [functools.reduce(times, choice) for choice in itertools.product(*choices)]

    @property
    def is_free(self) -> bool:
        return self.size is None and not (self.factors or self.terms)

    def resolved(self) -> Size:
        """Its size, once every free size has been named."""
        root = self.root()
        if root.size is not None:
            return root.size
        if root.terms:
            return functools.reduce(Size.plus, (term.resolved() for term in root.terms))
        if root.factors:
            return product(map(Dim.resolved, root.factors))
        return Size(1, (f"?{id(root)}",))  # for now, to compute with


ONE = Dim(UNIT)


def stated(size: Size | None) -> Dim:
    return ONE if size == UNIT else Dim(size)


def times(left: Dim, right: Dim) -> Dim:
    return right if left is ONE else left if right is ONE else Dim(factors=(left, right))


def plus(dims: Sequence[Dim]) -> Dim:
    return dims[0] if len(dims) == 1 else Dim(terms=tuple(dims))


def unify(left: Dim, right: Dim) -> bool | None:
    """Make two sizes equal. With products and sums it may be too early to tell: then None."""
    left, right = left.root(), right.root()
    if left is right:
        return True
    if left is ONE or right is ONE:
        return False
    if left.size is not None and right.size is not None:
        return left.size == right.size
    if not left.is_free:
        left, right = right, left
    if not left.is_free:
        return None
    if (right.factors or right.terms) and left in right.atoms():
        return False
    left.parent = right
    return True


def unify_products(left: Dim, right: Dim, guess: bool) -> bool | None:
    """Cancel what two products share and match the rest; with `guess`, by position."""
    if len(left.summands()) + len(right.summands()) > 2:
        return _unify_sums(left.summands(), right.summands(), guess)
    lefts, rights = left.atoms(), right.atoms()
    for atom in list(lefts):
        twin = next((o for o in rights if o is atom or (o.size and o.size == atom.size)), None)
        if twin is not None:
            lefts.remove(atom)
            rights.remove(twin)
    free = [atom for atom in lefts + rights if atom.size is None]
    if not free:
        return left.resolved() == right.resolved()
    if not lefts or not rights:
        return False
    if len(free) == 1:
        own, other = (lefts, rights) if free[0] in lefts else (rights, lefts)
        quotient = _quotient(other, [atom for atom in own if atom.size])
        return quotient is not None and unify(free[0], stated(quotient))
    if len(lefts) == 1 or len(rights) == 1:
        single, several = (lefts, rights) if len(lefts) == 1 else (rights, lefts)
        whole = several[0] if len(several) == 1 else Dim(factors=tuple(several))
        return unify(single[0], whole) or (False if guess else None)
    if not guess:
        return None
    if len(lefts) != len(rights):
        return False
    # Stated sizes that did not cancel differ, so each must meet a free one.
    for atom in sorted(lefts, key=lambda dim: dim.size is None):
        partner = next((o for o in rights if atom.size is None or o.size is None), None)
        if partner is None or not unify(atom, partner):
            return False
        rights.remove(partner)
    return True


def _unify_sums(lefts: list[Dim], rights: list[Dim], guess: bool) -> bool | None:
    """Blocks are meant to conform, so terms are matched by position wherever they can be."""
    if len(lefts) == 1:
        lefts, rights = rights, lefts
    if len(rights) == 1 and (equal_part := _equal_part(rights[0], len(lefts))):
        rights = [equal_part] * len(lefts)
    is_alike = len(lefts) == len(rights)
    if is_alike and all(map(_may_match, lefts, rights)) and all(map(_matched, lefts, rights)):
        return True
    difference = plus(lefts).resolved().minus(plus(rights).resolved())
    free = [atom for dim in (*lefts, *rights) for atom in dim.atoms() if atom.is_free]
    free = [atom for atom in dict.fromkeys(free) if atom.resolved().name in difference.names]
    if not free:
        return not difference.factor
    if len(free) > 1 and not guess:
        return None
    if len(rights) > 1 and (is_alike or len(free) > 1):
        return False if guess else None
    return any(_solved_for(atom, free, difference) for atom in reversed(free))


def _equal_part(whole: Dim, count: int) -> Dim | None:
    """The n of 2n, as in I₂ ⊗ A, whose blocks are of one size."""
    if len(whole.factors) == 2 and whole.factors[0].root().size == Size(count):
        return whole.factors[1]
    return None


def _may_match(left: Dim, right: Dim) -> bool:
    left, right = left.root(), right.root()
    if left.size and right.size:
        return left.size == right.size
    return ONE not in (left, right)


def _matched(left: Dim, right: Dim) -> bool:
    outcome = unify(left, right)
    return bool(unify_products(left, right, True) if outcome is None else outcome)


def _solved_for(unknown: Dim, free: list[Dim], difference: Size) -> bool:
    """Gives one free size the value, in terms of the others, that makes the difference 0."""
    linear = difference.linear_in(str(unknown.resolved().name))
    value = linear and linear[1].times(Size(-1)).over(linear[0])
    if not value:
        return False
    dims = {atom.resolved().name: atom for atom in free}
    # A part is cut from a whole whose size is stated. Two free wholes are not made to fit so.
    has_negative = any(factor < 0 for factor, _ in value.monomials)
    stated_part = value.substituted(dict.fromkeys(map(str, dims), Size(2)))
    if has_negative and not stated_part.names and stated_part.factor < 2:
        return False
    if value == UNIT or all(factor <= 0 for factor, _ in stated_part.monomials):
        return False
    terms = [
        functools.reduce(
            times,
            (dims[name] for name in names if name in dims),
            stated(Size(factor, tuple(name for name in names if name not in dims))),
        )
        for factor, names in value.monomials
    ]
    return bool(unify(unknown, plus(terms) if set(value.names) & dims.keys() else Dim(value)))


def _quotient(numerator: list[Dim], denominator: list[Dim]) -> Size | None:
    top = product(dim.resolved() for dim in numerator)
    bottom = product(dim.resolved() for dim in denominator)
    return top.over(bottom)


class Position:
    """An index whose range is still being worked out."""

    __slots__ = ("dim", "name")

    def __init__(self, name: str, dim: Dim) -> None:
        self.name = name
        self.dim = dim

    def resolved(self) -> Index:
        return Index(self.name, self.dim.resolved())


class Draft:
    """A node to be: `make(*parts)`, once the drafts and sizes among its parts are resolved."""

    __slots__ = (
        "cols",
        "has_arrays",
        "is_2d",
        "is_column",
        "is_matrix",
        "is_row",
        "is_scalar",
        "make",
        "parts",
        "rows",
        "value",
        "where",
    )
    value: Any  # the node, once it is made

    def __init__(
        self, rows: Dim, cols: Dim, make: Callable[..., Any], parts: tuple[Any, ...], where: Any
    ) -> None:
        self.rows = rows
        self.cols = cols
        self.make = make
        self.parts = parts
        self.where = where
        self.is_scalar = rows is ONE and cols is ONE
        self.is_column = cols is ONE and rows is not ONE
        self.is_row = rows is ONE and cols is not ONE
        self.is_matrix = rows is not ONE and cols is not ONE
        self.has_arrays: bool = not self.is_scalar  # as xᵀx has, but not ab
        for part in parts:
            if type(part) is Draft and part.has_arrays:
                self.has_arrays = True
        self.is_2d = False  # to NumPy, this column has the shape (n, 1) and not (n,)

    @property
    def entries(self) -> Dim:
        return times(self.cols, self.rows)

    @property
    def shape(self) -> Shape:
        return Shape(self.rows.resolved(), self.cols.resolved())

    def finish(self) -> None:
        parts = []
        for part in self.parts:
            if type(part) is Draft:
                parts.append(part.value)
            else:
                parts.append(part.resolved() if isinstance(part, (Dim, Position)) else part)
        self.value = self.make(*parts)
