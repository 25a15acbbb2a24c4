"""From nodes to the normal form."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from matcalc.expr import nodes
from matcalc.expr.layers import layer_of
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import walk, with_args
from matcalc.simplify import (
    assumptions,
    diagonals,
    entrywise,
    expanding,
    explicit,
    functions,
    indices,
    inverses,
    kronecker,
    scalars,
    shortening,
    words,
    writing,
)
from matcalc.simplify.atoms import ones
from matcalc.simplify.workspace import ONE, ZERO, Sum, Term, Workspace

_DEEPEST = 30
_LINE_TOTALS = {"softmax": 1, "standardized": 0}


def term_of(ws: Workspace, node: Expr) -> Term:
    """The node as one term: a sum is shortened and put in brackets."""
    term = ws.terms.get(node)
    if term is None:
        if ws.depth == _DEEPEST:
            _read_from_the_leaves(ws, node)
        ws.depth += 1
        term = _READERS[type(node)](ws, node)
        if ws.probe is not None:
            term = expanding.untangled(ws, term, node.shape)
        ws.depth -= 1
        ws.terms[node] = term
    return term


def _read_from_the_leaves(ws: Workspace, node: Expr) -> None:
    """In this order each node finds its arguments read, so depth costs no stack."""
    ws.depth += 1
    for part in walk(*node.args):
        term_of(ws, part)
    ws.depth -= 1


def sum_of(ws: Workspace, node: Expr) -> Sum:
    """The node with like terms collected."""
    total: Sum = {}
    for part in node.args if type(node) is nodes.Add else (node,):
        ws.add(total, term_of(ws, part), node.shape)
    return total


def argument(ws: Workspace, node: Expr) -> Expr:
    """The node as it is to stand inside a function: collected, and otherwise as it was typed."""
    if not node.args:
        return node
    if node not in ws.arguments:
        ws.arguments[node] = writing.of_sum(ws, sum_of(ws, node), node.shape)
    return ws.arguments[node]


def _symbol(ws: Workspace, node: nodes.Symbol | nodes.Member) -> Term:
    term = ws.atom(node)
    properties = (node.args[0] if node.args else node).data.properties
    return assumptions.declare(ws, node, properties) if properties else term


def _sum(ws: Workspace, node: nodes.Add) -> Term:
    return shortening.as_term(ws, sum_of(ws, node), node.shape)


def _entrywise_product(ws: Workspace, node: nodes.Mul) -> Term:
    factors = list(map(ws.term_of, node.args))
    if node.is_scalar or node.args[-2].is_scalar:
        term = words.product(ws, factors)
    else:
        flagged = [(factors[at], 1, not arg.is_scalar) for at, arg in enumerate(node.args)]
        term = entrywise.product(ws, flagged, node.shape)
    return shortening.with_fractions_cleared(ws, term, node.shape) if ws.lively else term


def _opaque(ws: Workspace, node: Expr) -> Term:
    tidied = with_args(node, [argument(ws, arg) for arg in node.args])
    return ws.atom(tidied) if type(tidied) is type(node) else term_of(ws, tidied)


def _named(ws: Workspace, node: nodes.Named) -> Term:
    term, layer = _opaque(ws, node), layer_of(node)
    if layer and layer[0] in _LINE_TOTALS:
        assumptions.lines_add_up(ws, term[2][0], layer[1], _LINE_TOTALS[layer[0]])
    return term


def _of_argument(operation: Callable[[Workspace, Term, Any], Term]) -> Callable[..., Term]:
    return lambda ws, node: operation(ws, term_of(ws, node.args[0]), node.args[0].shape)


def _kron(ws: Workspace, node: nodes.Kron) -> Term:
    left, right = node.args
    return kronecker.kron(ws, term_of(ws, left), left.shape, term_of(ws, right), right.shape)


_READERS: dict[type[Expr], Callable[[Workspace, Any], Term]] = {
    nodes.Number: lambda ws, node: (node.data, (), ()),
    nodes.Symbol: _symbol,
    nodes.Member: _symbol,
    nodes.SizeValue: Workspace.atom,
    nodes.Pi: Workspace.atom,
    nodes.Positions: Workspace.atom,
    nodes.Zero: lambda ws, node: ZERO,
    nodes.Identity: lambda ws, node: ONE,
    nodes.Ones: lambda ws, node: (1, (), ones(ws, node.shape)),
    nodes.Commutation: lambda ws, node: kronecker.commutation(ws, node.data),
    nodes.Add: _sum,
    nodes.Mul: _entrywise_product,
    nodes.Power: functions.power,
    nodes.Apply: functions.apply,
    nodes.MatMul: lambda ws, node: words.product(ws, map(ws.term_of, node.args)),
    nodes.Transpose: lambda ws, node: words.transposed(ws, term_of(ws, node.args[0])),
    nodes.Inverse: _of_argument(inverses.inverse),
    nodes.PseudoInverse: lambda ws, node: inverses.pseudo_inverse(ws, node.args[0]),
    nodes.Trace: _of_argument(scalars.trace),
    nodes.Det: lambda ws, node: scalars.determinant(ws, node.args[0]),
    nodes.Total: _of_argument(scalars.total),
    nodes.Norm: scalars.norm,
    nodes.DiagonalMatrix: _of_argument(diagonals.matrix),
    nodes.DiagonalOf: _of_argument(diagonals.diagonal_of),
    nodes.Kron: _kron,
    nodes.Reshape: lambda ws, node: kronecker.reshape(
        ws, term_of(ws, node.args[0]), node.args[0].shape, node.shape
    ),
    nodes.Explicit: explicit.read,
    nodes.Block: explicit.read_blocks,
    nodes.Entry: indices.entry,
    nodes.Sum: lambda ws, node: indices.summation(ws, node.data, sum_of(ws, node.arg), node.shape),
    nodes.Rank: _opaque,
    nodes.Spectral: _opaque,
    nodes.Largest: _opaque,
    nodes.Softmax: _opaque,
    nodes.LogSumExp: _opaque,
    nodes.Call: _opaque,
    nodes.Named: _named,
}
