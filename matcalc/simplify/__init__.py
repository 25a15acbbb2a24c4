"""Putting a formula into the form that a textbook would print.

A formula is read into a normal form (`workspace` describes it), in which like terms meet and
factors cancel. Sums stay closed inside products. `shortening` then weighs that form against the
ones found by multiplying out and by factoring, and `writing` turns the shortest back into nodes.
"""

from __future__ import annotations

from collections.abc import Sequence

from matcalc.errors import LimitError
from matcalc.expr.blocks import Pivots, blockwise
from matcalc.expr.conditions import Relation
from matcalc.expr.nodes import Block, Expr
from matcalc.expr.traverse import walk
from matcalc.simplify import assumptions, finishing, hadamard, reading, scalars, shortening, writing
from matcalc.simplify.cost import Costs
from matcalc.simplify.workspace import Workspace

__all__ = ["collected", "tidy", "untangled"]


class _Tidier(Workspace):
    """The workspace with every rule in place."""

    term_of = reading.term_of
    sum_of = reading.sum_of
    argument = reading.argument
    inner_product = scalars.inner
    array_product = hadamard.array_product
    bracketed = shortening.bracketed
    as_term = shortening.as_term
    finished = finishing.finished


def tidy(expr: Expr, hypotheses: Sequence[Relation] = ()) -> Expr:
    """A short form with the same value wherever `expr` is defined and the hypotheses hold.

    It is defined at all of those points too: tidying may drop a condition, and never adds one.
    """
    if not expr.has(Block):
        return _shortest(expr, hypotheses)
    forms = dict.fromkeys([blockwise(expr, Pivots()), blockwise(expr), expr])
    return min((_shortest(form, hypotheses) for form in forms), key=_length)


def _length(expr: Expr) -> int:
    costs = Costs()
    return [costs[node] for node in walk(expr)][-1]


def _shortest(expr: Expr, hypotheses: Sequence[Relation]) -> Expr:
    if not expr.args:
        return expr
    try:
        ws = _Tidier()
        result = _tidied(ws, expr, hypotheses)
        if ws.normalised:
            again = _Tidier()
            again.softmaxes = ws.normalised
            folded = _tidied(again, result, hypotheses)
            if again.cost(folded) < ws.cost(result):
                return folded
    except LimitError:
        # Multiplying out would give a number or an exponent too large to hold.
        return expr
    return result


def _tidied(ws: Workspace, expr: Expr, hypotheses: Sequence[Relation]) -> Expr:
    for hypothesis in hypotheses:
        assumptions.assume(ws, hypothesis)
    return finishing.finished(ws, reading.sum_of(ws, expr), expr.shape)


def collected(expr: Expr) -> Expr:
    """Halfway to tidy: products are simplified and like terms added, but nothing is factored."""
    ws = _Tidier()
    expr = blockwise(expr) if expr.has(Block) else expr
    try:
        return writing.of_sum(ws, reading.sum_of(ws, expr), expr.shape)
    except LimitError:
        return expr


def untangled(linear: Expr, probe: Expr) -> Expr:
    """A formula linear in `probe`, with as few matrices as possible that contain it."""
    ws = _Tidier()
    ws.probe = probe
    return writing.of_sum(ws, reading.sum_of(ws, linear), linear.shape)
