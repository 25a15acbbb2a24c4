"""Rewriting spectral operations. Each rule's result is equal, and defined wherever the node is."""

from __future__ import annotations

from collections.abc import Callable

from matcalc.expr import build, facts, nodes, spectra
from matcalc.expr.build import HALF, MINUS_ONE, ONE, TWO, add, div, matmul, mul, sub, transpose
from matcalc.expr.conditions import is_natural
from matcalc.expr.nodes import Expr
from matcalc.expr.properties import Property
from matcalc.expr.spectra import (
    EIGENVALUES,
    EXPM,
    LAMBDA_MAX,
    LAMBDA_MIN,
    LOGM,
    NORM_1,
    NORM_INF,
    REAL_POWER,
    SIGMA_MAX,
    SIGMA_MIN,
    SINGULAR_VALUES,
    WHOLE_POWER,
    is_a,
    on_entries,
    spectral,
)
from matcalc.expr.traverse import rewrite

# Whether two formulas are shown to be equal, under the problem's hypotheses.
Equal = Callable[[Expr, Expr], bool]

OTHER_END = {
    LAMBDA_MAX: LAMBDA_MIN,
    LAMBDA_MIN: LAMBDA_MAX,
    SIGMA_MAX: SIGMA_MIN,
    SIGMA_MIN: SIGMA_MAX,
}
_SINGULAR = {EIGENVALUES: SINGULAR_VALUES, LAMBDA_MAX: SIGMA_MAX, LAMBDA_MIN: SIGMA_MIN}
_EIGEN = {singular: eigen for eigen, singular in _SINGULAR.items()}


def standard_form(formula: Expr, equal: Equal) -> Expr:
    def step(node: Expr) -> Expr:
        found = None
        if is_a(node, *spectra.FUNCTIONS):
            found = _of_function(node, equal)
        elif is_a(node, *spectra.OF_EIGENVALUES):
            found = _of_eigenvalues(node)
        elif is_a(node, *spectra.OF_ANY_SHAPE):
            found = _of_singular_values(node)
        elif isinstance(node, nodes.Det):
            found = _of_determinant(node.arg)
        elif isinstance(node, nodes.Trace) and is_a(node.arg, LOGM):
            found = build.apply("log", build.det(node.arg.args[0]))
        return node if found is None else rewrite(found, step)

    return rewrite(formula, step)


def factors(x: Expr) -> tuple[Expr, ...]:
    """Of a product, also one that stands under a transpose."""
    if isinstance(x, nodes.Transpose) and isinstance(x.arg, nodes.MatMul):
        return tuple(transpose(one) for one in reversed(x.arg.args))
    return x.args if isinstance(x, nodes.MatMul) else (x,)


def _has_orthonormal_columns(x: Expr) -> bool:
    if isinstance(x, nodes.Transpose):
        return facts.declared(x.arg, Property.ORTHONORMAL_ROWS)
    return isinstance(x, nodes.Identity) or facts.declared(x, Property.ORTHONORMAL_COLUMNS)


def _similar(a: Expr, orthogonally: bool) -> tuple[Expr, Expr, Expr] | None:
    """U, B and U⁻¹, where the matrix is written as their product."""
    left, *middle = factors(a)
    if len(middle) < 2 or not left.is_square:
        return None
    right = middle.pop()
    is_rotation = _has_orthonormal_columns(left) and facts.are_transposes(left, right)
    is_inverse = any(
        isinstance(x, nodes.Inverse) and x.arg is y for x, y in ((left, right), (right, left))
    )
    is_similar = is_rotation or (is_inverse and not orthogonally)
    return (left, matmul(*middle), right) if is_similar else None


def _shifted(a: Expr) -> tuple[Expr, Expr] | None:
    """The c and B of cI + B."""
    terms = [build.split_scalars(term) for term in (a.args if isinstance(a, nodes.Add) else [a])]
    shifts = [mul(*scalars) for scalars, rest in terms if isinstance(rest, nodes.Identity)]
    others = [mul(*scalars, x) for scalars, x in terms if not isinstance(x, nodes.Identity)]
    return (add(*shifts), add(build.zero(a.shape), *others)) if shifts else None


# Functions of a matrix


def _acts_on_numbers(function: Expr) -> bool:
    """Whether it is defined at each eigenvalue. As a number, 0ᵏ⁻¹ counts as undefined."""
    if function.data != WHOLE_POWER:
        return True
    k = function.args[1]
    return facts.is_integer(k) and (facts.is_nonnegative(k) or not is_natural(k))


def _of_function(node: Expr, equal: Equal) -> Expr | None:
    name, (a, *exponent) = node.data, node.args
    is_entire = name in (EXPM, WHOLE_POWER)
    scalars, core = build.split_scalars(a)
    scale, unit = mul(*scalars), build.identity(a.shape.rows)

    def of(x: Expr) -> Expr:
        return spectral(name, x, *exponent)

    if build.is_zero(a):
        return unit if name == EXPM else None
    if isinstance(core, nodes.Transpose):
        return transpose(of(mul(scale, core.arg)))
    if isinstance(core, nodes.Identity) and _acts_on_numbers(node):
        return mul(on_entries(name, scale, *exponent), unit)
    is_whole = name == WHOLE_POWER and facts.is_integer(exponent[0])
    if facts.is_diagonal(a) and not (scalars and is_whole) and _acts_on_numbers(node):
        entries = core.arg if isinstance(core, nodes.DiagonalMatrix) else build.diagonal_of(core)
        return build.diagonal_matrix(on_entries(name, mul(scale, entries), *exponent))
    if similar := _similar(core, orthogonally=not is_entire):
        return matmul(similar[0], of(mul(scale, similar[1])), similar[2])
    if name == EXPM:
        return _of_exponential(a, equal)
    if name == LOGM and is_a(a, EXPM) and facts.is_symmetric(a.args[0]):
        return a.args[0]
    if (
        scalars
        and _acts_on_numbers(node)
        and (is_whole or (not is_entire and facts.is_positive(scale)))
    ):
        if name == LOGM:
            return add(mul(build.apply("log", scale), unit), of(core))
        return mul(build.power(scale, *exponent), of(core))
    if isinstance(a, nodes.Inverse):
        return build.neg(of(a.arg)) if name == LOGM else build.inverse(of(a.arg))
    if is_a(a, REAL_POWER) and name == REAL_POWER:
        return spectral(name, a.args[0], mul(a.args[1], *exponent))
    return _of_whole_power(a, exponent[0], equal) if is_whole else None


def _of_whole_power(a: Expr, k: Expr, equal: Equal) -> Expr | None:
    square, unit = matmul(a, a), build.identity(a.shape.rows)
    if facts.is_positive(k) and equal(square, a):
        return a
    if equal(square, unit):
        return mul(HALF, add(unit, a, mul(build.power(MINUS_ONE, k), sub(unit, a))))
    if isinstance(a, nodes.MatMul) and all(one.is_square for one in a.args):
        first, rest = a.args[0], matmul(*a.args[1:])
        if equal(a, matmul(rest, first)):
            return matmul(spectral(WHOLE_POWER, first, k), spectral(WHOLE_POWER, rest, k))
    return None


def _of_exponential(a: Expr, equal: Equal) -> Expr | None:
    scalars, core = build.split_scalars(a)
    scale, unit = mul(*scalars), build.identity(a.shape.rows)
    grown = build.apply("exp", scale)
    if is_a(core, LOGM):
        return spectral(REAL_POWER, core.args[0], scale)
    if isinstance(core, nodes.Add):
        first, rest = core.args[0], add(*core.args[1:])
        if spectra.commute(first, rest) or equal(matmul(first, rest), matmul(rest, first)):
            return matmul(*(spectral(EXPM, mul(scale, x)) for x in (first, rest)))
    for at, scalar in enumerate(scalars):
        others = *scalars[:at], *scalars[at + 1 :], core
        if isinstance(scalar, nodes.Add):
            return matmul(*(spectral(EXPM, mul(term, *others)) for term in scalar.args))
        if isinstance(scalar, nodes.Number) and scalar.value in (-3, -2, -1, 2, 3):
            return build.matrix_power(spectral(EXPM, mul(*others)), int(scalar.value))
    square = matmul(core, core)
    if equal(square, build.zero(a.shape)):
        return add(unit, a)
    if equal(square, core):
        return add(unit, mul(sub(grown, ONE), core))
    if equal(square, unit):
        return mul(HALF, add(mul(grown, add(unit, core)), div(sub(unit, core), grown)))
    if equal(square, build.neg(unit)):
        return add(mul(build.apply("cos", scale), unit), mul(build.apply("sin", scale), core))
    return None


def _of_determinant(a: Expr) -> Expr | None:
    if isinstance(a, nodes.Inverse) and is_a(a.arg, *spectra.FUNCTIONS):
        return div(ONE, build.det(a.arg))
    if isinstance(a, nodes.MatMul) and all(factor.is_square for factor in a.args):
        return mul(*map(build.det, a.args)) if spectra.has_spectra(a) else None
    if is_a(a, EXPM):
        return build.apply("exp", build.trace(a.args[0]))
    if is_a(a, REAL_POWER, WHOLE_POWER) and _acts_on_numbers(a):
        return build.power(build.det(a.args[0]), a.args[1])
    if isinstance(a, nodes.Add) and len(a.args) == 2 and (shifted := _shifted(a)):
        shift, rest = shifted
        for matrix, value in ((rest, build.neg(shift)), (build.neg(rest), shift)):
            whole = value.arg if isinstance(value, nodes.Entry) else value
            if is_a(whole, *spectra.OF_EIGENVALUES) and whole.args[0] is matrix:
                return build.ZERO
    return None


# Eigenvalues and singular values


def _of_eigenvalues(node: Expr) -> Expr | None:
    name, (a,) = node.data, node.args
    scalars, core = build.split_scalars(a)
    chain = factors(a)
    if build.is_zero(a):
        return build.zero(node.shape)
    if shifted := _shifted(a):
        return add(build.filled(shifted[0], node.shape), spectral(name, shifted[1]))
    if scalars:
        # Without a factor of 0, the core has real eigenvalues just as the multiple has.
        scale = mul(*scalars)
        if not (facts.is_nonzero(scale) or facts.is_symmetric(core)):
            return None
        if facts.is_nonnegative(scale):
            return mul(scale, spectral(name, core))
        if name in OTHER_END and facts.is_nonnegative(build.neg(scale)):
            return mul(scale, spectral(OTHER_END[name], core))
        return None
    if isinstance(a, nodes.Transpose):
        return spectral(name, a.arg)
    if isinstance(a, nodes.Inverse) and name in OTHER_END and facts.is_positive_definite(a):
        return div(ONE, spectral(OTHER_END[name], a.arg))
    if similar := _similar(a, orthogonally=False):
        return spectral(name, similar[1])
    if is_a(a, *spectra.FUNCTIONS) and (found := _of_monotone_function(name, a)):
        return found
    half = len(chain) // 2
    if half and len(chain) == 2 * half:
        left, right = matmul(*chain[:half]), matmul(*chain[half:])
        is_tall = right.is_square or facts.has_full_column_rank(right)
        is_gram = all(map(facts.are_transposes, chain[:half], reversed(chain[half:])))
        if is_gram and (name != LAMBDA_MIN or is_tall):
            return build.power(spectral(_SINGULAR[name], right), TWO)
        if left.is_square and repr(right) < repr(left):  # AB and BA have the same eigenvalues
            return spectral(name, matmul(right, left)) if half == 1 else None
    if name in OTHER_END and str(a.shape.rows) == "2":
        trace = build.trace(a)
        gap = build.sqrt(sub(build.power(trace, TWO), mul(build.number(4), build.det(a))))
        return mul(HALF, add(trace, gap) if name == LAMBDA_MAX else sub(trace, gap))
    return None


def _of_monotone_function(name: str, function: Expr) -> Expr | None:
    a, *exponent = function.args
    if not facts.is_symmetric(a) or (exponent and not facts.is_positive_semidefinite(a)):
        return None
    if not _acts_on_numbers(function):
        return None
    if exponent and not facts.is_positive(exponent[0]):
        if name not in OTHER_END or not facts.is_positive(build.neg(exponent[0])):
            return None
        name = OTHER_END[name]
    return on_entries(function.data, spectral(name, a), *exponent)


def _of_singular_values(node: Expr) -> Expr | None:
    name, (a,) = node.data, node.args
    scalars, core = build.split_scalars(a)
    if build.is_zero(a):
        return build.zero(node.shape)
    if scalars:
        return mul(build.apply("abs", mul(*scalars)), spectral(name, core))
    if name in (NORM_1, NORM_INF):
        is_turned = isinstance(a, nodes.Transpose)
        return (
            spectral(NORM_1 if name == NORM_INF else NORM_INF, transpose(a)) if is_turned else None
        )
    keeps_length = a.is_square or name != SINGULAR_VALUES
    if isinstance(a, nodes.Transpose) and keeps_length:
        return spectral(name, a.arg)
    if _has_orthonormal_columns(a):
        is_nuclear = name == spectra.NUCLEAR
        return build.size_value(a.shape.cols) if is_nuclear else build.ones(node.shape)
    if isinstance(a, nodes.Inverse) and name in OTHER_END:
        return div(ONE, spectral(OTHER_END[name], a.arg))
    first, *others = chain = factors(a)
    if others:
        keeps_least = name != SIGMA_MIN
        if _has_orthonormal_columns(first) and (keeps_least or first.is_square):
            return spectral(name, matmul(*others))
        is_isometry = _has_orthonormal_columns(transpose(chain[-1]))
        if is_isometry and (chain[-1].is_square or name in spectra.NORMS):
            return spectral(name, matmul(*chain[:-1]))
    if facts.is_positive_semidefinite(a):
        return build.trace(a) if name == spectra.NUCLEAR else spectral(_EIGEN[name], a)
    if a.is_vector or transpose(a).is_vector:
        return build.norm(a) if name != SINGULAR_VALUES or a.is_vector else None
    if len(chain) == 2 and first.is_vector and name in spectra.NORMS:
        return mul(*map(build.norm, chain))
    return None
