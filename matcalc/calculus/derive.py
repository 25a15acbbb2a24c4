"""Gradients, Jacobians and Hessians: right, but not yet tidy.

A variable is a symbol, an entry, row or column of one (xₖ, Aᵢⱼ), or a member of a family (μₖ).
Jacobians and Hessians are in numerator layout, with matrices stacked by vec.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

from matcalc.calculus.adjoint import coefficient, placed
from matcalc.calculus.differential import differentiate, owner_of, varying_parts
from matcalc.calculus.linear_map import matrix_of
from matcalc.errors import MatcalcError, ShapeError
from matcalc.expr import build, nodes, spectra
from matcalc.expr.build import HALF, mul, transpose
from matcalc.expr.derivatives import derivative
from matcalc.expr.nodes import Derivative, Expr, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.sizes import UNIT, Index, Size
from matcalc.expr.traverse import (
    free_indices,
    fresh_index,
    index_names_in,
    reindex,
    rewrite,
    substitute,
    walk,
    with_args,
)
from matcalc.simplify import tidy, untangled


def carried_out(expr: Expr) -> Expr:
    """The formula with each `Derivative` node replaced by its value."""
    if not expr.has(Derivative):
        return expr

    def value(node: Expr) -> Expr:
        if not isinstance(node, Derivative):
            return node
        _, everywhere = _worked(node.data)
        return substitute(everywhere, node.point) if node.point else everywhere

    return rewrite(expr, value)


def derivatives_in(*formulas: Expr) -> dict[Derivative, Expr]:
    """Each differentiation that `carried_out` relies on, with its result, for checking them.

    Each is taken by itself: with inner derivatives carried out, and before a point is put in.
    """
    found: dict[Derivative, Expr] = {}
    for node in walk(*formulas):
        if isinstance(node, Derivative):
            found |= derivatives_in(node.function)
            alone, value = _worked(node.data)
            found[alone] = value
    return found


@functools.lru_cache(maxsize=256)  # the diagnosis reads one line again and again
def _worked(data: nodes.DerivativeData) -> tuple[Derivative, Expr]:
    function, variable = carried_out(data.function), data.variable
    if variable.is_scalar:
        value = rate(function, variable, project=False)
    elif function.is_scalar:
        value = gradient(function, variable, project=not data.free_entries)
    else:
        value = jacobian(function, variable)
    return derivative(function, variable, data.free_entries), value


def gradient(expr: Expr, variable: Expr, project: bool = True) -> Expr:
    """G of the variable's shape with df = ⟨G, dX⟩.

    If X is declared symmetric, skew or diagonal then so is G. Without `project`, the entries of X
    count as independent. For triangular X see `projected`.
    """
    if not expr.is_scalar:
        raise ShapeError(
            f"a gradient needs a scalar, and this has shape {expr.shape}",
            hint="the derivative of a vector or matrix is its Jacobian",
        )
    if variable.is_scalar:
        return rate(expr, variable, project)
    probe = probe_for(variable)
    if type(variable) is not Symbol:
        return coefficient(directional(expr, variable, probe, project), probe)
    free = coefficient(directional(expr, variable, probe), probe)
    return projected(free, variable) if project else free


def rate(expr: Expr, variable: Expr, project: bool = True) -> Expr:
    """The derivative by a scalar variable, in the shape of `expr`."""
    return directional(expr, variable, build.ONE, project)


def jacobian(expr: Expr, variable: Expr) -> Expr:
    """J with vec(dF) = J vec(dX), the entries of X counting as independent."""
    if variable.is_scalar:
        return build.vec(rate(expr, variable, project=False))
    probe = probe_for(variable)
    linear = directional(expr, variable, probe)
    varying = varying_parts(linear, (probe,))
    if any(type(node) in _TANGLES and UNIT not in node.shape for node in varying):
        linear = _with_distinct_indices(untangled(linear, probe), _names(free_indices(linear)))
    return matrix_of(linear, probe)


# Matrices of these kinds can often be moved off dX, which spares the answer Kronecker products.
_TANGLES = (nodes.Add, nodes.Mul, nodes.DiagonalMatrix, nodes.Kron)


def hessian(expr: Expr, variable: Expr, other: Expr | None = None) -> Expr:
    """The Jacobian of the gradient. Rows belong to `variable`, and columns to `other` if given."""
    other = other or variable
    return jacobian(free_gradient(expr, variable, other), other)


def free_gradient(expr: Expr, variable: Expr, other: Expr) -> Expr:
    """A tidy gradient that may be differentiated again, by `other`.

    It uses no declared fact about either variable: X may be orthogonal while X + dX is not.
    """
    owners = dict.fromkeys([owner_of(variable), owner_of(other)])
    twins = {x: build.symbol(f"{x.name}_#", x.shape, over=x.over) for x in owners if x.properties}
    if not twins:
        return tidy(gradient(expr, variable))
    if any(spectra.is_a(x, *spectra.OF_EIGENVALUES) for x in varying_parts(expr, tuple(twins))):
        raise MatcalcError("there is no rule for differentiating eigenvectors")
    slope = tidy(gradient(substitute(expr, twins), substitute(variable, twins)))
    return substitute(slope, {twin: x for x, twin in twins.items()})


def by_group(operation: str, expr: Expr, by: Sequence[Expr], then_by: Sequence[Expr] = ()) -> Expr:
    """The "grad", "jacobian" or "hessian" by one variable, or by several scalar ones together."""
    if operation == "grad":
        slopes = [[gradient(expr, variable)] for variable in by]
        return build.explicit(slopes) if by[1:] else slopes[0][0]
    if operation == "jacobian":
        return explicit_jacobian(expr, by) if by[1:] else jacobian(expr, by[0])
    return explicit_hessian(expr, by) if by[1:] else hessian(expr, by[0], then_by[0])


def explicit_jacobian(expr: Expr, variables: Sequence[Expr]) -> Expr:
    """One matrix with a column for each of several scalar variables."""
    _require_scalars(variables)
    if expr.is_scalar or isinstance(expr, nodes.Explicit):
        rows = expr.rows if isinstance(expr, nodes.Explicit) else [(expr,)]
        stacked = [entry for column in zip(*rows, strict=True) for entry in column]
        return build.explicit([[rate(entry, x, False) for x in variables] for entry in stacked])
    return build.block([[jacobian(expr, variable) for variable in variables]])


def explicit_hessian(expr: Expr, variables: Sequence[Expr]) -> Expr:
    """The matrix of second partial derivatives by several scalar variables."""
    _require_scalars(variables)
    upper = {
        (row, col): hessian(expr, variables[row], variables[col])
        for col in range(len(variables))
        for row in range(col + 1)
    }
    places = range(len(variables))
    return build.explicit([[upper[min(i, j), max(i, j)] for j in places] for i in places])


def _require_scalars(variables: Sequence[Expr]) -> None:
    if not all(variable.is_scalar for variable in variables):
        raise ShapeError("only derivatives by scalar variables make up one explicit matrix")


def probe_for(variable: Expr) -> Symbol:
    """A stand-in for dX, free of constraints, under a name that no user can write."""
    return build.symbol("d#", variable.shape)


def directional(expr: Expr, variable: Expr, step: Expr, project: bool = False) -> Expr:
    """The differential of `expr` when the variable alone changes, by `step`."""
    owner = owner_of(variable)
    if expr.has(nodes.Sum):
        expr = _with_distinct_indices(expr, _names(free_indices(expr, variable)))
    if isinstance(variable, nodes.Entry):
        step = placed(step, variable.row, variable.col)
        variable = variable.arg
    if project:
        step = projected(step, owner)
    if not owner.over:
        return differentiate(expr, {owner: step}).result
    if not isinstance(variable, nodes.Member):
        hint = f"name one of them, as in {owner.name}_k"
        raise MatcalcError(f"{owner.name} is a whole family of variables", hint=hint)
    seeds: dict[Expr, Expr] = {}
    for node in walk(expr):
        if isinstance(node, nodes.Member) and node.family is owner:
            pairs = zip(node.indices, variable.indices, strict=True)
            deltas = [build.entry(build.identity(i.size), i, k) for i, k in pairs if i != k]
            seeds[node] = mul(*deltas, step)
    return differentiate(expr, seeds).result


def _names(indices: Sequence[Index]) -> set[str]:
    return {index.name for index in indices}


def _with_distinct_indices(expr: Expr, in_use: set[str]) -> Expr:
    """Rename each Σ whose index is in use outside the formula, or is bound again inside it."""
    taken = in_use | index_names_in(expr)
    done: dict[Expr, Expr] = {}
    bound: dict[Expr, frozenset[str]] = {}
    for node in walk(expr):
        new = with_args(node, [done[arg] for arg in node.args])
        inside = frozenset().union(*[bound[arg] for arg in node.args])
        if isinstance(new, nodes.Sum):
            index = new.index
            if index.name in in_use or index.name in inside:
                index = fresh_index(index, taken | inside)
                new = build.summation(index, reindex(new.arg, {new.index: index}))
            inside |= {index.name}
        done[node], bound[node] = new, inside
    return done[expr]


def projected(matrix: Expr, variable: Symbol) -> Expr:
    """The nearest matrix that has the variable's declared linear structure.

    No formula cuts a triangle out of a matrix of unknown size. There the matrix is left whole:
    df = ⟨G, dX⟩ still holds, and the entries of G outside the triangle play no part in it.
    """
    known = variable.properties
    if not known or matrix.is_scalar:
        return matrix
    if Property.DIAGONAL in known:
        return mul(build.identity(matrix.shape.rows), matrix)
    if Property.SYMMETRIC in known:
        return mul(HALF, build.add(matrix, transpose(matrix)))
    if Property.SKEW in known:
        return mul(HALF, build.sub(matrix, transpose(matrix)))
    size = matrix.shape.rows
    is_upper = Property.UPPER_TRIANGULAR in known
    if (is_upper or Property.LOWER_TRIANGULAR in known) and size in _WRITTEN_OUT:
        places = range(size.factor)
        rows = [[build.number(int(i <= j if is_upper else i >= j)) for j in places] for i in places]
        return mul(build.explicit(rows), matrix)
    return matrix


_WRITTEN_OUT = {Size(count) for count in range(2, 7)}
