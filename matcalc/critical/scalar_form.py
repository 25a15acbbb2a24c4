"""A formula in scalar arithmetic alone, with abs and sign as its only kinks."""

from __future__ import annotations

from matcalc.algebra.numbers.evaluation import ARGUMENT, DEFINITIONS
from matcalc.errors import MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.traverse import rewrite, substitute, symbols_in, walk
from matcalc.notation.printing import show

SCALAR_NODES = (nodes.Number, Symbol, nodes.Pi, nodes.Add, nodes.Mul, nodes.Power, nodes.Apply)


def is_plain(formula: Expr) -> bool:
    """Whether it is made of scalars alone, by operations on scalars."""
    return all(node.is_scalar and isinstance(node, SCALAR_NODES) for node in walk(formula))


def is_composite_kink(node: Expr) -> bool:
    return isinstance(node, nodes.Apply) and FUNCTIONS[node.name].kink and node.name in DEFINITIONS


def in_scalars(formula: Expr) -> Expr:
    def plainer(node: Expr) -> Expr:
        if node.is_scalar and not isinstance(node, SCALAR_NODES):
            return _opened(node)
        if is_composite_kink(node):
            return (
                substitute(DEFINITIONS[node.data], {ARGUMENT: node.args[0]})
                if node.is_scalar
                else node
            )
        return node

    for symbol in symbols_in(formula):
        if not symbol.is_scalar or symbol.over:
            raise MatcalcError(
                f"{show(symbol)} was read as a vector or matrix, and has no value",
                hint=f'define it, or declare it with --let "{show(symbol, "ascii")}: scalar"',
            )
    return rewrite(formula, plainer)


def _opened(node: Expr) -> Expr:
    """A scalar made from explicit vectors and matrices, in terms of their entries."""
    from matcalc.calculus.entries import written_out

    sides = (side for part in walk(node) for side in part.shape)
    if not isinstance(node, (nodes.Call, nodes.SizeValue)) and not any(
        side.names for side in sides
    ):
        if isinstance(node, nodes.Largest):
            entries = [in_scalars(entry) for entry in written_out(node.arg, {}).args]
            largest = entries[0]
            for entry in entries[1:]:
                gap = build.apply("abs", build.sub(largest, entry))
                largest = build.mul(build.HALF, build.add(largest, entry, gap))
            return largest
        plain = written_out(node, {})
        if all(isinstance(part, SCALAR_NODES) for part in walk(plain)):
            return in_scalars(plain)
    raise MatcalcError(
        f"critical points need a formula that is written out, which {show(node)} is not"
    )
