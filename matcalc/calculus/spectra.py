"""Differentials of eigenvalues, singular values and functions of a matrix."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction

from matcalc.errors import MatcalcError
from matcalc.expr import facts, nodes, spectra
from matcalc.expr.build import (
    add,
    diagonal_of,
    div,
    inner,
    inverse,
    matmul,
    pseudo_inverse,
    transpose,
)
from matcalc.expr.conditions import Condition
from matcalc.expr.nodes import Expr
from matcalc.expr.spectra import gram, spectral
from matcalc.expr.traverse import walk

_VECTOR_OF = {
    **dict.fromkeys([spectra.LAMBDA_MAX, spectra.SIGMA_MAX], spectra.V_MAX),
    **dict.fromkeys([spectra.LAMBDA_MIN, spectra.SIGMA_MIN], spectra.V_MIN),
    **dict.fromkeys([spectra.EIGENVALUES, spectra.SINGULAR_VALUES], spectra.EIGENVECTORS),
}


def no_closed_form() -> MatcalcError:
    return MatcalcError(
        "this derivative has no closed form, as a matrix need not commute with its change",
        hint="tr(f(X)) has one, and so has f(tA) by t; a power such as X^3 is multiplied out",
    )


def require_closed_form(derivative: Expr) -> None:
    if derivative.has(nodes.Spectral) and any(map(spectra.is_frechet, walk(derivative))):
        raise no_closed_form()


def rule_name(node: Expr) -> str:
    if node.data in spectra.FUNCTIONS:
        return "rule for a function of a matrix"
    return "eigenvalue rule" if node.data in spectra.OF_EIGENVALUES else "singular value rule"


def _is_wide(node: Expr) -> bool:
    """Then the singular values are better taken from AAᵀ."""
    a = node.args[0]
    is_same = node.data in (spectra.NUCLEAR, spectra.SIGMA_MIN, spectra.SIGMA_MAX)
    rows, cols = a.shape
    is_shorter = not (rows.names or cols.names) and rows.factor < cols.factor
    return is_same and not a.is_square and (is_shorter or facts.has_full_row_rank(a))


def _is_of_open_shape(node: Expr) -> bool:
    """Then the least eigenvalue of AᵀA may be a 0 that is no singular value."""
    a = node.args[0]
    rows, cols = a.shape
    is_known = a.is_square or not (rows.names or cols.names)
    is_known = is_known or facts.has_full_column_rank(a) or facts.has_full_row_rank(a)
    return node.data == spectra.SIGMA_MIN and not is_known


def differential(node: nodes.Spectral, d: Mapping[Expr, Expr]) -> Expr:
    name, a = node.name, node.args[0]
    if name in spectra.FUNCTIONS:
        terms = [spectra.frechet(node, d[a])] if a in d else []
        if node.args[1:] and node.args[1] in d:
            if name == spectra.WHOLE_POWER:
                raise MatcalcError(
                    "cannot differentiate by the exponent of a matrix",
                    hint="declare the matrix positive definite, which gives it real powers",
                )
            terms.append(matmul(d[node.args[1]], node, spectral(spectra.LOGM, a)))
        return add(*terms)
    if spectra.is_frechet(node):
        raise no_closed_form()
    if name not in (*_VECTOR_OF, spectra.NUCLEAR):
        what = "eigenvectors" if name in spectra.OF_EIGENVECTORS else f"the {name} of a matrix"
        raise MatcalcError(f"there is no rule for differentiating {what}")
    da = d[a]
    if name in spectra.OF_EIGENVALUES:
        return _of_eigenvalues(name, a, da)
    if _is_wide(node):
        a, da = transpose(a), transpose(da)
    if name == spectra.NUCLEAR:  # with A = UΣVᵀ, this factor is UVᵀ
        return inner(matmul(a, spectra.root(gram(a), Fraction(-1, 2))), da)
    if _is_of_open_shape(node):
        v = spectral(spectra.V_MAX, gram(transpose(pseudo_inverse(a))))
    else:
        v = spectral(_VECTOR_OF[name], gram(a))
    return div(diagonal_of(matmul(transpose(v), transpose(a), da, v)), node)


def _of_eigenvalues(name: str, a: Expr, da: Expr) -> Expr:
    v = spectral(_VECTOR_OF[name], a)
    if facts.is_symmetric(a):
        return diagonal_of(matmul(transpose(v), da, v))
    if name == spectra.EIGENVALUES:
        return diagonal_of(matmul(inverse(v), da, v))
    raise MatcalcError(
        "the derivative of an extreme eigenvalue is given only for a symmetric matrix",
        hint="declare the matrix symmetric",
    )


def needs(node: nodes.Spectral, d: Mapping[Expr, Expr]) -> Iterator[Condition]:
    name, a = node.name, node.args[0]
    if name == spectra.REAL_POWER:
        yield Condition(a, "positive definite")
    elif name in spectra.OF_EIGENVALUES:
        yield Condition(node, "simple")
    elif name in spectra.OF_ANY_SHAPE:
        if _is_of_open_shape(node):
            yield Condition(node, "nonzero")
        elif name != spectra.SIGMA_MAX:
            yield Condition(a, "full row rank" if _is_wide(node) else "full column rank")
        if name != spectra.NUCLEAR:
            yield Condition(node, "simple")


def adjoint(node: nodes.Spectral, at: int, weight: Expr) -> Expr:
    """⟨G, Df(A)[E]⟩ = ⟨Df(A)[Gᵀ]ᵀ, E⟩."""
    return transpose(spectra.frechet(spectra.function_in(node), transpose(weight)))


def jacobian(node: Expr, found: Mapping[Expr, Expr]) -> Expr:
    raise no_closed_form()
