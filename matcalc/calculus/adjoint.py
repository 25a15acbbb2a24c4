"""Reading off a gradient: the G with df = ⟨G, dX⟩, by transposing the linear map dX ↦ df.

The sweep runs from df down to dX. Each part gets a weight G, meaning that it adds ⟨G, part⟩ to df,
and hands weights on to the arguments that contain dX. A shared part gathers all of its weights
before it hands any on, so the cost is that of the formula with its sharing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from matcalc.calculus import spectra
from matcalc.calculus.differential import varying_parts
from matcalc.calculus.vectorised import kron_matrix
from matcalc.expr import build, nodes
from matcalc.expr.blocks import injection
from matcalc.expr.build import inner, matmul, mul, reshape, transpose
from matcalc.expr.nodes import Expr
from matcalc.expr.sizes import UNIT, Index, Shape
from matcalc.expr.traverse import free_indices
from matcalc.simplify import collected

# The indices of the sums that a weight has entered and not yet left.
Scope = tuple[Index, ...]


def coefficient(linear: Expr, probe: Expr) -> Expr:
    """G such that the scalar `linear` is ⟨G, probe⟩. No Σ may bind an index that is in use."""
    varying = varying_parts(linear, (probe,))
    weights: dict[Expr, dict[Scope, list[Expr]]] = {linear: {(): [build.ONE]}}
    for node in reversed(varying):
        if node is probe or node not in weights:
            continue
        kind = type(node)
        for scope, terms in weights.pop(node).items():
            weight = terms[0] if len(terms) == 1 else build.add(*reversed(terms))
            inside = (*scope, node.data) if kind is nodes.Sum else scope
            for at in range(len(node.args) - 1, -1, -1):
                arg = node.args[at]
                if arg in varying:
                    handed, open_sums = _ADJOINTS[kind](node, at, weight), inside
                    if inside:
                        handed, open_sums = _leave_sums(handed, inside, free_indices(arg))
                    weights.setdefault(arg, {}).setdefault(open_sums, []).append(handed)
    if probe not in weights:
        return build.zero(probe.shape)
    return build.add(*reversed(weights[probe][()]))


def _leave_sums(weight: Expr, scope: Scope, in_use: Iterable[Index]) -> tuple[Expr, Scope]:
    """Σᵢ ⟨Gᵢ, u⟩ = ⟨Σᵢ Gᵢ, u⟩, as soon as u does not depend on i."""
    for index in reversed(scope):
        if index not in in_use:
            weight = build.summation(index, weight)
    return weight, tuple(index for index in scope if index in in_use)


def _of_entrywise_product(node: nodes.Mul, at: int, weight: Expr) -> Expr:
    others = node.args[:at] + node.args[at + 1 :]
    if node.args[at].is_scalar and not node.is_scalar:
        return inner(mul(*others), weight)
    return mul(weight, *others)


def _of_matrix_product(node: nodes.MatMul, at: int, weight: Expr) -> Expr:
    """⟨G, L U R⟩ = ⟨Lᵀ G Rᵀ, U⟩."""
    left, right = node.args[:at][::-1], node.args[:at:-1]
    return matmul(*map(transpose, left), weight, *map(transpose, right))


def _of_kronecker_product(node: nodes.Kron, at: int, weight: Expr) -> Expr:
    varying, fixed = node.args[at], node.args[1 - at]
    left, right = node.args
    weight = collected(weight)  # to bring out its structure, on which the shape of the answer rests
    if type(weight) is nodes.Add:
        return build.add(*[_of_kronecker_product(node, at, term) for term in weight.args])
    scalars, bare = build.split_scalars(weight)
    if type(bare) is nodes.Identity and left.is_square and right.is_square:
        return mul(*scalars, build.trace(fixed), build.identity(varying.shape.rows))
    if type(bare) is nodes.Kron and bare.args[0].shape == left.shape:
        return mul(*scalars, inner(fixed, bare.args[1 - at]), bare.args[at])
    chain = bare.args if type(bare) is nodes.MatMul else (bare,)
    joint = next((k + 1 for k, factor in enumerate(chain) if factor.shape.cols == UNIT), None)
    if joint is not None or bare.shape.rows == UNIT:
        # The weight is uvᵀ, and uᵀ(A ⊗ B)v = ⟨U, BVAᵀ⟩ where u = vec(U) and v = vec(V).
        u = reshape(matmul(*chain[: joint or 0]), Shape(right.shape.rows, left.shape.rows))
        v = transpose(matmul(*chain[joint or 0 :]))
        v = reshape(v, Shape(right.shape.cols, left.shape.cols))
        if at == 0:
            return matmul(*scalars, transpose(u), right, v)
        return matmul(*scalars, u, left, transpose(v))
    return reshape(matmul(transpose(kron_matrix(node, at)), build.vec(weight)), varying.shape)


def _of_entry(node: nodes.Entry, at: int, weight: Expr) -> Expr:
    return placed(weight, node.row, node.col)


def placed(part: Expr, row: Index | None, col: Index | None) -> Expr:
    """The array that is `part` in this row and column, and 0 elsewhere."""
    before = [build.unit_vector(row)] if row else []
    after = [transpose(build.unit_vector(col))] if col else []
    return matmul(*before, part, *after)


def _of_explicit(node: nodes.Explicit, at: int, weight: Expr) -> Expr:
    row, col = divmod(at, node.shape.cols.factor)
    rows, cols = node.shape
    return build.entry(weight, Index(str(row + 1), rows), Index(str(col + 1), cols))


def _of_block(node: nodes.Block, at: int, weight: Expr) -> Expr:
    row, col = divmod(at, node.data)
    return matmul(transpose(injection(node.heights, row)), weight, injection(node.widths, col))


_ADJOINTS: dict[type[Expr], Callable[[Any, int, Expr], Expr]] = {
    nodes.Add: lambda node, at, weight: weight,
    nodes.Sum: lambda node, at, weight: weight,
    nodes.Mul: _of_entrywise_product,
    nodes.MatMul: _of_matrix_product,
    nodes.Kron: _of_kronecker_product,
    nodes.Transpose: lambda node, at, weight: transpose(weight),
    nodes.Trace: lambda node, at, weight: mul(weight, build.identity(node.arg.shape.rows)),
    nodes.Total: lambda node, at, weight: build.filled(weight, node.arg.shape),
    nodes.DiagonalMatrix: lambda node, at, weight: build.diagonal_of(weight),
    nodes.DiagonalOf: lambda node, at, weight: build.diagonal_matrix(weight),
    nodes.Reshape: lambda node, at, weight: reshape(weight, node.arg.shape),
    nodes.Entry: _of_entry,
    nodes.Explicit: _of_explicit,
    nodes.Block: _of_block,
    nodes.Spectral: spectra.adjoint,
}
