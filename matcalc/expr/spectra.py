"""Eigenvalues, singular values, operator norms and functions of a matrix: the `Spectral` nodes.

No other operations can express these. Eigenvalues and singular values come largest first, with
their multiplicities. An m×n matrix has n singular values, of which those after the m-th are 0.
"""

from __future__ import annotations

from fractions import Fraction

from matcalc.errors import ShapeError
from matcalc.expr import build, nodes
from matcalc.expr.nodes import Expr
from matcalc.expr.sizes import SCALAR, UNIT, Shape

EIGENVALUES, LAMBDA_MAX, LAMBDA_MIN = "eigenvalues", "lambda_max", "lambda_min"
EIGENVECTORS, V_MAX, V_MIN = "eigenvectors", "v_max", "v_min"  # of length 1, and of either sign
SINGULAR_VALUES, SIGMA_MAX, SIGMA_MIN = "svdvals", "sigma_max", "sigma_min"
NUCLEAR, NORM_1, NORM_INF = "nuclear norm", "largest column sum", "largest row sum"
EXPM, LOGM = "expm", "logm"
WHOLE_POWER, REAL_POWER = "whole power", "real power"  # the second is of a semidefinite matrix
# Df(A)[E], from the arguments of f(A) and then E. Its name is that of f after this.
FRECHET = "derivative of "

OF_EIGENVALUES = (EIGENVALUES, LAMBDA_MAX, LAMBDA_MIN)
OF_EIGENVECTORS = (EIGENVECTORS, V_MAX, V_MIN)
VALUES_OF_VECTORS = dict(zip(OF_EIGENVECTORS, OF_EIGENVALUES, strict=True))
NORMS = (SIGMA_MAX, NUCLEAR, NORM_1, NORM_INF)
OF_ANY_SHAPE = (*NORMS, SIGMA_MIN, SINGULAR_VALUES)
FUNCTIONS = (EXPM, LOGM, WHOLE_POWER, REAL_POWER)
_COLUMNS = (EIGENVALUES, SINGULAR_VALUES, V_MAX, V_MIN)


def is_a(node: Expr, *names: str) -> bool:
    return type(node) is nodes.Spectral and node.data in names


def is_frechet(node: Expr) -> bool:
    return type(node) is nodes.Spectral and node.data.startswith(FRECHET)


def has_spectra(*formulas: Expr) -> bool:
    return any(formula.has(nodes.Spectral) for formula in formulas)


def spectral(name: str, a: Expr, *more: Expr) -> Expr:
    if not (a.is_square or name in OF_ANY_SHAPE):
        raise ShapeError(f"{name} needs a square matrix, not {a.shape}")
    if name.startswith(FRECHET):
        return frechet(spectral(name.removeprefix(FRECHET), a, *more[:-1]), more[-1])
    if a.is_scalar:
        return build.ONE if name in OF_EIGENVECTORS else _of_number(name, a, *more)
    if more and isinstance(more[0], nodes.Number):
        if more[0].value.denominator == 1:
            return build.matrix_power(a, int(more[0].value))
        name = REAL_POWER
    if name in FUNCTIONS or name == EIGENVECTORS:
        shape = a.shape
    else:
        shape = Shape(a.shape.cols, UNIT) if name in _COLUMNS else SCALAR
    return nodes.intern(nodes.Spectral, (a, *more), name, shape)


def _of_number(name: str, x: Expr, *exponent: Expr) -> Expr:
    if name in FUNCTIONS:
        return on_entries(name, x, *exponent)
    return x if name in OF_EIGENVALUES else build.apply("abs", x)


def on_entries(name: str, x: Expr, *exponent: Expr) -> Expr:
    """What a function of a matrix does to each of its eigenvalues."""
    return build.power(x, *exponent) if exponent else build.apply(name.removesuffix("m"), x)


def root(a: Expr, exponent: Fraction = Fraction(1, 2)) -> Expr:
    return spectral(REAL_POWER, a, build.number(exponent))


def gram(a: Expr) -> Expr:
    return build.matmul(build.transpose(a), a)


def by_line_sums(norm: Expr) -> Expr:
    """The norms that the 1-norm and the ∞-norm of vectors induce."""
    a = norm.args[0] if norm.data == NORM_INF else build.transpose(norm.args[0])
    return build.largest(build.matmul(build.apply("abs", a), build.ones(Shape(a.shape.cols, UNIT))))


# Derivatives of functions of a matrix


def slope(function: Expr) -> Expr:
    """f′(A), from f(A)."""
    a = function.args[0]
    if function.data in (EXPM, LOGM):
        return function if function.data == EXPM else build.inverse(a)
    exponent = function.args[1]
    return build.mul(exponent, spectral(function.data, a, build.add(exponent, build.MINUS_ONE)))


def function_in(derivative: Expr) -> Expr:
    return spectral(derivative.data.removeprefix(FRECHET), *derivative.args[:-1])


def frechet(function: Expr, step: Expr) -> Expr:
    """Df(A)[E], which is f′(A)E only if E commutes with A."""
    if type(function) is not nodes.Spectral:
        raise ShapeError("the derivative of a matrix function was specialized too late")
    if build.is_zero(step) or commute(function.args[0], step):
        return build.matmul(slope(function), step)
    return nodes.intern(nodes.Spectral, (*function.args, step), FRECHET + function.data, step.shape)


def commute(a: Expr, b: Expr) -> bool:
    """Whether their form shows that both are functions of one matrix."""
    core = build.split_scalars(a)[1]
    whole = _generators(core, False, core)
    return _generators(b, False, core) <= whole or (
        len(_generators(a, False, None) | _generators(b, False, None)) <= 1
    )


def _generators(x: Expr, is_turned: bool, atom: Expr | None) -> set[tuple[Expr, bool]]:
    """The matrices, each perhaps transposed, of which x is a rational or a matrix function."""
    from matcalc.expr.facts import is_symmetric  # which asks about the nodes of this module

    x = build.split_scalars(x)[1]
    if isinstance(x, (nodes.Identity, nodes.Zero)):
        return set()
    if isinstance(x, nodes.Transpose):
        return _generators(x.arg, not is_turned, atom)
    is_atom = atom is not None and x in (atom, build.transpose(atom))
    is_built = isinstance(x, (nodes.Add, nodes.MatMul, nodes.Inverse)) or is_a(x, *FUNCTIONS)
    parts = [arg for arg in x.args if not arg.is_scalar]
    if is_atom or not is_built or any(part.shape != x.shape for part in parts):
        return {(x, is_turned and not is_symmetric(x))}
    return set().union(*(_generators(part, is_turned, atom) for part in parts))
