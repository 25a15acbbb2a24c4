"""Derivatives of det(M) that have a value where M is singular.

The answer det(M)M⁻ᵀ has none there, although a determinant is a polynomial. So the derivative is
taken again, of a formula in which each determinant is written in another way.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import comb
from typing import TYPE_CHECKING

from matcalc.calculus import derive
from matcalc.calculus.differential import differential
from matcalc.codegen.routines import routine
from matcalc.expr import build, facts, nodes
from matcalc.expr.build import add, matmul, mul, sub, total, transpose
from matcalc.expr.conditions import domain_conditions
from matcalc.expr.nodes import Expr
from matcalc.expr.sizes import Index
from matcalc.expr.traverse import free_indices, reindex, rewrite, walk, with_args
from matcalc.simplify import tidy

if TYPE_CHECKING:
    from matcalc.calculus.result import Derivative, Part


def may_vanish(function: Expr) -> list[nodes.Det]:
    """The determinants that can be 0 where the function has a value."""
    found = [node for node in walk(function) if isinstance(node, nodes.Det)]
    demands = domain_conditions(function) if found else []
    nonzero = {x for x, needed in demands if needed in ("invertible", "positive", "nonzero")}
    return [x for x in found if not (facts.is_invertible(x.arg) or {x, x.arg} & nonzero)]


def rewritten(function: Expr, ways: Mapping[nodes.Det, Callable[[Expr], Expr]]) -> Expr:
    """With each of these determinants written in its own way, as a function of its matrix."""
    done: dict[Expr, Expr] = {}
    for node in walk(function):
        args = [done[arg] for arg in node.args]
        way = ways.get(node) if isinstance(node, nodes.Det) else None
        done[node] = way(*args) if way else with_args(node, args)
    return done[function]


def derived_again(derivative: Derivative, function: Expr) -> list[Expr]:
    """The same parts, of another function."""

    def derived(part: Part) -> Expr:
        if derivative.operation == "differential":
            return differential(function, part.by)
        return derive.by_group(derivative.operation, function, part.by, part.then_by)

    return [transpose(derived(x)) if x.is_transposed else derived(x) for x in derivative.parts]


def interpolated(matrix: Expr, side: int, step: int) -> Expr:
    """det(M), exactly, from the polynomial t ↦ det(M + tI) at t = step, 2·step, …"""
    identity = build.identity(matrix.shape.rows)
    terms = []
    for k in range(1, side + 2):
        shifted = add(matrix, mul(build.number(k * step), identity))
        weight = Fraction((-1) ** (k + 1) * comb(side + 1, k))
        terms.append(mul(build.number(weight), build.det(shifted)))
    return add(*terms)


def for_floats(derivative: Derivative) -> list[Expr]:
    """The parts, as they are best computed in floating point."""
    doubtful = may_vanish(derivative.formula.expr)
    kinds = {type(node) for node in walk(*derivative.exprs)} if doubtful else set()
    if not {nodes.Det, nodes.Inverse} <= kinds:
        return derivative.exprs
    taylor = _Taylor(order=2 if derivative.operation == "hessian" else 1)
    function = rewritten(derivative.formula.expr, {x: taylor.about(x.arg) for x in doubtful})
    return [taylor.at_the_centre(part) for part in derived_again(derivative, function)]


class _Taylor:
    """Taylor polynomials of det. Their coefficients are symbols until the derivative is taken."""

    def __init__(self, order: int) -> None:
        self.order = order
        self.meanings: dict[Expr, tuple[Expr, list[Index]]] = {}

    def _constant(self, meaning: Expr) -> Expr:
        indices = free_indices(meaning)
        over = tuple(index.size for index in indices)
        symbol = build.symbol(f"c_#{len(self.meanings)}", meaning.shape, over=over)
        self.meanings[symbol] = (meaning, indices)
        return build.member(symbol, tuple(indices)) if indices else symbol

    def about(self, centre: Expr) -> Callable[[Expr], Expr]:
        def coefficient(op: str) -> Expr:
            return self._constant(routine(op, centre.shape, centre))

        def polynomial(matrix: Expr) -> Expr:
            change = sub(matrix, self._constant(centre))
            linear = total(mul(coefficient("cofactors"), change))
            terms = [self._constant(build.det(centre)), linear]
            if self.order == 2:
                # With the centre UΣVᵀ and F = Uᵀ(change)V, this is Σᵢ<ⱼ Pᵢⱼ(FᵢᵢFⱼⱼ − FᵢⱼFⱼᵢ).
                Ut, Vt = transpose(coefficient("left vectors")), coefficient("right vectors")
                F, P = matmul(Ut, change, transpose(Vt)), coefficient("pair cofactors")
                diagonal = build.diagonal_of(F)
                pairs = sub(
                    matmul(transpose(diagonal), P, diagonal), total(mul(P, F, transpose(F)))
                )
                terms.append(mul(build.HALF, pairs))
            return add(*terms)

        return polynomial

    def at_the_centre(self, expr: Expr) -> Expr:
        def meant(node: Expr) -> Expr:
            if isinstance(node, nodes.Member) and node.family in self.meanings:
                meaning, indices = self.meanings[node.family]
                return reindex(meaning, dict(zip(indices, node.indices, strict=True)))
            meaning, indices = self.meanings.get(node, (node, []))
            return node if indices else meaning

        return tidy(rewrite(expr, meant))
