"""Gröbner bases by Buchberger's algorithm, with every reduction paid for from the budget."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Sequence
from typing import Any

from flint import fmpq_poly, fmpz, fmpz_mpoly_ctx, fmpz_mpoly_vec

from matcalc.algebra.budget import spend
from matcalc.algebra.polynomials import Monomial, Poly, ring, variables_in


def divides(a: Monomial, b: Monomial) -> bool:
    return all(map(operator.le, a, b))


def _lcm(a: Monomial, b: Monomial) -> Monomial:
    return tuple(map(max, a, b))


def leading_monomial(p: Any) -> Monomial:
    return tuple(map(int, p.monomial(0)))


def whole_terms(p: Poly) -> dict[Any, fmpz]:
    """The terms of a multiple of p that has whole coefficients."""
    whole = fmpq_poly(p.coeffs()).numer()
    return dict(zip(p.monoms(), whole.coeffs(), strict=True))


def _reduced(p: Any, basis: Sequence[Any], context: Any) -> Any:
    if not basis or p.is_zero():
        return p.primitive()[1]
    terms = len(p) + max(map(len, basis))
    bits = p.leading_coefficient().bit_length() + basis[-1].leading_coefficient().bit_length()
    spend(3 + terms * (terms + len(basis)) * (1 + bits / 150) ** 1.5 / 60)
    return p.reduction_primitive_part(fmpz_mpoly_vec(basis, context))


def _buchberger(generators: Sequence[Any], context: Any, graded: bool) -> list[Any]:
    polys: list[Any] = []
    leads: list[Monomial] = []
    sugars: list[int] = []
    active: list[int] = []
    pairs: list[tuple[Any, Monomial, int, int]] = []

    def insert(p: Any, sugar: int) -> None:
        """Gebauer and Möller's update, which keeps only the pairs that may matter."""
        nonlocal pairs, active
        lead, new = leading_monomial(p), len(polys)
        spend((len(pairs) + len(active) ** 2) / 8)
        pairs = [
            (rank, both, i, j)
            for rank, both, i, j in pairs
            if not divides(lead, both) or both in (_lcm(leads[i], lead), _lcm(leads[j], lead))
        ]
        partners: dict[Monomial, list[int]] = {}
        for i in active:
            partners.setdefault(_lcm(leads[i], lead), []).append(i)
        for both, group in partners.items():
            coprime = any(sum(both) == sum(leads[i]) + sum(lead) for i in group)
            if not coprime and not any(m != both and divides(m, both) for m in partners):
                i = group[0]
                degree = sum(both) + max(sugars[i] - sum(leads[i]), sugar - sum(lead))
                order = (sum(both), tuple(-e for e in reversed(both))) if graded else both
                pairs.append(((degree, order) if graded else (0, order), both, i, new))
        active = [i for i in active if not divides(lead, leads[i])] + [new]
        polys.append(p)
        leads.append(lead)
        sugars.append(sugar)

    waiting = sorted(generators, key=lambda p: (p.total_degree(), len(p)), reverse=True)
    while waiting or pairs:
        if waiting:
            p = waiting.pop()
            sugar = int(p.total_degree())
        else:
            (sugar, _), _, i, j = pairs.pop(pairs.index(min(pairs)))
            p = polys[i].spoly(polys[j])
        p = _reduced(p, [polys[i] for i in active], context)
        if p.is_constant() and not p.is_zero():
            return [context.constant(1)]
        if not p.is_zero():
            insert(p, sugar)
            _shorten_tails(polys, active, context)
    return [polys[i] for i in sorted(active, key=lambda i: (sum(leads[i]) * graded, leads[i]))]


def _shorten_tails(polys: list[Any], active: Sequence[int], context: Any) -> None:
    """Keep the basis reduced, which keeps its coefficients as short as they can be."""
    newest = leading_monomial(polys[active[-1]])
    for i in active[:-1]:
        spend(len(polys[i]) / 10)
        if any(divides(newest, monomial) for monomial in polys[i].monoms()):
            polys[i] = _reduced(polys[i], [polys[j] for j in active if j != i], context)


def groebner(polys: Sequence[Poly], lexicographic: Sequence[int] = ()) -> list[Poly]:
    """The reduced basis: by degree, or else lexicographic with these variables, greatest first."""
    polys = [p for p in polys if not p.is_zero()]
    if not polys:
        return []
    home = polys[0].context()
    order = list(lexicographic) or variables_in(*polys)
    if not order:
        return [home.constant(1)]
    context = fmpz_mpoly_ctx.get(("g", len(order)), "lex" if lexicographic else "degrevlex")
    generators = [
        context.from_dict({tuple(map(m.__getitem__, order)): c for m, c in whole_terms(p).items()})
        for p in polys
    ]
    places = [order.index(v) if v in order else -1 for v in range(home.nvars())]
    basis = [
        home.from_dict({tuple(map((*m, 0).__getitem__, places)): c for m, c in p.terms()})
        for p in _buchberger(generators, context, graded=not lexicographic)
    ]
    return [p if p.leading_coefficient() > 0 else -p for p in basis]


def remainder(p: Poly, basis: Sequence[Poly]) -> Poly:
    """The normal form by a basis in the degree order. It equals p wherever the basis vanishes."""
    while True:
        before = p
        for divisor in basis:
            spend(1 + len(p) * len(divisor) / 100)
            p %= divisor
        if p == before or p.is_zero():
            return p


def is_inconsistent(basis: Sequence[Poly]) -> bool:
    return any(p.is_constant() for p in basis)


def free_variables(basis: Sequence[Poly], unknowns: Sequence[int]) -> tuple[int, ...]:
    """A largest set of unknowns that the equations leave free. Later unknowns are preferred."""
    supports = [{v for v, e in enumerate(leading_monomial(p)) if e} for p in basis]
    unbound = [v for v in reversed(unknowns) if {v} not in supports]
    for size in range(len(unbound), 0, -1):
        for chosen in itertools.combinations(unbound, size):
            spend(1)
            if not any(support <= set(chosen) for support in supports):
                return chosen[::-1]
    return ()


def saturation(basis: Sequence[Poly], by: Poly, order: Sequence[int]) -> list[Poly]:
    """The basis, by degree, of what is left without the components on which `by` vanishes."""
    home = by.context()
    wider = ring(home.nvars() + 1)
    *lifted, divisor = (wider.from_dict({(*m, 0): c for m, c in p.terms()}) for p in (*basis, by))
    spare = home.nvars()
    whole = groebner([*lifted, divisor * wider.gen(spare) - 1], [spare, *order])
    kept = [p for p in whole if not p.degrees()[spare]]
    return groebner([home.from_dict({m[:-1]: c for m, c in p.terms()}) for p in kept])
