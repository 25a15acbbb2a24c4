"""Small tools for polynomials in several variables, which are known by their positions."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly

from matcalc import limits
from matcalc.algebra.budget import spend
from matcalc.budget import Undecided
from matcalc.expr import cofactors

Poly: TypeAlias = Any  # flint.fmpq_mpoly
Monomial = tuple[int, ...]

_ZERO = fmpq(0)


@functools.lru_cache(maxsize=64)
def ring(count: int) -> Any:
    return fmpq_mpoly_ctx.get(("v", count), "degrevlex")


def monomials(p: Poly) -> list[Monomial]:
    return [tuple(map(int, monomial)) for monomial in p.monoms()]


def variables_in(*polys: Poly) -> list[int]:
    return sorted({v for p in polys for v, degree in enumerate(p.degrees()) if degree > 0})


def degree_in(p: Poly, variable: int) -> int:
    return int(p.degrees()[variable])


def height(p: Poly) -> int:
    """About how many bits the coefficients have."""
    if p.is_zero():
        return 0
    return int(max(p.coefficient(0).height_bits(), p.coefficient(len(p) - 1).height_bits()))


def coefficients_in(p: Poly, variable: int) -> list[Poly]:
    """The coefficients of p as a polynomial in one variable, from the constant one up."""
    rows: list[dict[Any, Any]] = [{} for _ in range(degree_in(p, variable) + 1)]
    for monomial, coefficient in zip(p.monoms(), p.coeffs(), strict=True):
        rest = (*monomial[:variable], 0, *monomial[variable + 1 :])
        rows[int(monomial[variable])][rest] = coefficient
    return list(map(p.context().from_dict, rows))


def as_univariate(p: Poly, variable: int) -> fmpq_poly:
    single = fmpq_poly()
    for monomial, coefficient in zip(p.monoms(), p.coeffs(), strict=True):
        single[int(monomial[variable])] = coefficient
    return single


def from_univariate(p: fmpq_poly, argument: Poly) -> Poly:
    result = argument * 0
    for coefficient in reversed(p.coeffs()):
        result = times(result, argument) + coefficient
    return result


def _most_terms(degree: int, variables: int) -> int:
    return math.comb(max(degree, 0) + variables, variables)


def _pay_for_terms(terms: int, degree: int, bits: int, like: Poly) -> None:
    """Before a polynomial is made, since flint ends the process when memory runs out."""
    if degree > limits.CRITICAL_DEGREE or terms > limits.CRITICAL_TERMS or terms * bits > 10**9:
        raise Undecided("multiplied out, the function is too large to be solved exactly")
    spend(terms * (1 + like.context().nvars() / 10 + bits / 500) / 10)


def times(p: Poly, q: Poly) -> Poly:
    pairs, degree = len(p) * len(q), int(p.total_degree() + q.total_degree())
    if pairs > 100 or degree > 100:
        bits = height(p) + height(q)
        _pay_for_terms(min(pairs, _most_terms(degree, len(variables_in(p, q)))), degree, bits, p)
        spend(pairs / 200 * (1 + bits / 500))
    return p * q


def raised(p: Poly, exponent: int) -> Poly:
    degree = int(p.total_degree()) * exponent
    if degree > 6 or exponent > 6 or len(p) > 10 or height(p) > 1000:
        choices = math.comb(max(len(p), 1) + exponent - 1, min(exponent, max(len(p) - 1, 0)))
        terms = min(choices, _most_terms(degree, len(variables_in(p))))
        bits = exponent * (height(p) + len(p).bit_length())
        _pay_for_terms(terms, degree, bits, p)
        spend(terms * len(p) / 100 * (1 + bits / 500))
    return p**exponent


def substituted(p: Poly, variable: int, value: Poly) -> Poly:
    if value.is_zero() or p.degrees()[variable] < 1:
        return p.subs({variable: 0})
    *lower, result = coefficients_in(p, variable)
    for coefficient in reversed(lower):
        result = times(result, value) + coefficient
    return result


def solvable_for(p: Poly) -> int | None:
    """The first variable that occurs only as a multiple of itself, as y does in x² − 2y."""
    for v, degree in enumerate(p.degrees()):
        if degree == 1 and p.derivative(v).is_constant():
            return v
    return None


def factors_with_powers(p: Poly) -> list[tuple[Poly, int]]:
    """The irreducible factors, with whole coefficients and a positive leading one."""
    if len(p) == 1 == len(used := variables_in(p)):
        return [(p.context().gen(used[0]), int(p.total_degree()))]
    if solvable_for(p) is not None:  # so it is irreducible
        spend(2 + len(p) / 20)
        content = functools.reduce(fmpq.gcd, p.coeffs(), _ZERO)
        return [(p / (content if p.coefficient(0).p > 0 else -content), 1)]
    degree = int(p.total_degree() - p.term_content().total_degree())
    spend(2 + len(p) * degree / 20 + degree**3 / 2000 + height(p) * len(p) / 500)
    return [(factor, int(power)) for factor, power in p.factor()[1]]


def factors(*polys: Poly) -> list[Poly]:
    """The distinct irreducible factors of them all."""
    return distinct([f for p in polys if not p.is_constant() for f, _ in factors_with_powers(p)])


def distinct(polys: Iterable[Poly]) -> list[Poly]:
    kept: list[Poly] = []
    for p in polys:
        if p not in kept:
            kept.append(p)
    return kept


def _pay_for_resultant(p: Poly, q: Poly, variable: int) -> None:
    size = degree_in(p, variable) + degree_in(q, variable)
    others = [v for v in variables_in(p, q) if v != variable]
    by_variable = math.prod(
        degree_in(p, v) * degree_in(q, variable) + degree_in(q, v) * degree_in(p, variable) + 1
        for v in others
    )
    by_degree = _most_terms(int(p.total_degree() * q.total_degree()), len(others))
    terms = min(by_variable, by_degree, len(p) ** min(size, 40) * len(q) ** min(size, 40), 10**9)
    spend(2 + terms**1.5 * size**2 / 1000 * (1 + size * (height(p) + height(q)) / 1000))


def resultant(p: Poly, q: Poly, variable: int) -> Poly:
    _pay_for_resultant(p, q, variable)
    return p.resultant(q, variable)


def discriminant(p: Poly, variable: int) -> Poly:
    _pay_for_resultant(p, p, variable)
    return p.discriminant(variable)


def determinant(rows: Sequence[Sequence[Poly]]) -> Poly:
    constant = rows[0][0].context().constant
    polynomials = cofactors.Ring(constant, lambda *terms: sum(terms), times, operator.not_, spend)
    return cofactors.determinant(rows, polynomials)


def minors(rows: Sequence[Sequence[Poly]], size: int) -> list[Poly]:
    spend(math.comb(len(rows), size) * math.comb(len(rows[0]), size))
    return distinct(
        determinant([[row[column] for column in columns] for row in chosen])
        for chosen in itertools.combinations(rows, size)
        for columns in itertools.combinations(range(len(rows[0])), size)
    )


def value_at(p: Poly, point: Mapping[int, Any]) -> Any:
    """p at a point whose coordinates are any numbers that add and multiply."""
    return values_at([p], point)[0]


def values_at(polys: Sequence[Poly], point: Mapping[int, Any]) -> list[Any]:
    """Polynomials of one ring at one point, whose powers they share."""
    spend(sum(map(len, polys)) / 2)
    if set(map(type, point.values())) <= {fmpq}:
        places = range(polys[0].context().nvars())
        coordinates = list(map(point.get, places, itertools.repeat(_ZERO)))
        return [p(*coordinates) for p in polys]
    powers = {v: [value] for v, value in point.items()}
    totals = []
    for p in polys:
        total = _ZERO
        for monomial, term in zip(p.monoms(), p.coeffs(), strict=True):
            for v, exponent in enumerate(monomial):
                if exponent:
                    known = powers[v]
                    while len(known) < exponent:
                        known.append(known[-1] * known[0])
                    term = known[int(exponent) - 1] * term
            total = term if total is _ZERO else term + total
        totals.append(total)
    return totals
