"""Finding a softmax or a normalization in a formula, however it was spelled out.

With these as single operations, a derivative comes out in their terms, as in the papers: Xᵀ(P − Y).
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

from matcalc.expr import build, facts, nodes
from matcalc.expr.layers import AXES, Axis
from matcalc.expr.nodes import Expr
from matcalc.expr.properties import Property
from matcalc.expr.sizes import UNIT
from matcalc.expr.traverse import rewrite, symbols_in, walk
from matcalc.simplify import tidy

_MOST_FACTORS = 8


def with_layers(expr: Expr) -> Expr:
    # Every layer is made of a function or a quotient.
    return _with_layers(expr) if expr.has(nodes.Apply) or expr.has(nodes.Power) else expr


@functools.lru_cache(maxsize=64)
def _with_layers(expr: Expr) -> Expr:
    signs = (facts.declared(x, Property.BINARY) for x in symbols_in(expr))
    return rewrite(expr, _as_layer) if expr.has(nodes.Ones) or any(signs) else expr


def _as_layer(node: Expr) -> Expr:
    if isinstance(node, nodes.Apply) and node.name == "log" and node.is_scalar:
        return _log_of_picked(node.arg) or node
    if isinstance(node, nodes.Apply) and node.name == "log" and node.is_vector:
        first = node.arg.args[0] if isinstance(node.arg, nodes.MatMul) else node
        if (z := _exponent(first)) and node.arg is AXES[1].totals(first):
            return _along_rows("logsumexp", z)
    if not isinstance(node, nodes.Mul) or UNIT in node.shape or len(node.args) > _MOST_FACTORS:
        return node
    for at, other in itertools.permutations(range(len(node.args)), 2):
        if layer := _quotient_as_layer(node.args[at], node.args[other]):
            factors = [*node.args[:at], layer, *node.args[at + 1 :]]
            del factors[other]
            return _as_layer(build.mul(*factors))
    return node


def _log_of_picked(x: Expr) -> Expr | None:
    """log(yᵀp) = yᵀlog(p), for a one-hot y and positive p."""
    if not (x.is_scalar and isinstance(x, nodes.MatMul) and x.args[0].args):
        return None
    row, scores = x.args[0], build.matmul(*x.args[1:])
    if isinstance(row, nodes.Entry):
        is_one_hot = row.col is None and facts.declared(row.arg, Property.ONE_HOT)
    else:
        is_one_hot = facts.declared(build.transpose(row), Property.ONE_HOT_COLUMNS)
    if not (is_one_hot and facts.is_positive(scores)):
        return None
    return build.matmul(row, build.apply("log", scores))


def _exponent(x: Expr) -> Expr | None:
    is_exponential = isinstance(x, nodes.Apply) and x.name == "exp" and UNIT not in x.shape
    return x.args[0] if is_exponential else None


def _along_rows(operation: str, z: Expr) -> Expr:
    """The rows of Zᵀ are the columns of Z."""
    if not isinstance(z, nodes.Transpose):
        return AXES[1].named(operation, z)
    found = AXES[0].named(operation, z.arg)
    return found if found.is_vector else build.transpose(found)


def _quotient_as_layer(top: Expr, scale: Expr) -> Expr | None:
    """The layer that is top ⊙ scale, if there is one."""
    is_candidate = _exponent(top) or isinstance(top, nodes.Add)
    if top.is_scalar or scale.is_scalar or not is_candidate:
        return None
    if not scale.has(nodes.Power):
        return None
    for axis in AXES:
        if z := _exponent(top):
            if _is_reciprocal(scale, axis.repeated(axis.totals(top), top)):
                return _along_rows("softmax", z) if axis.number else axis.named("softmax", z)
            continue
        x = build.add(*top.args[:-1])
        if not _are_equal(top, axis.centred(x)):
            continue
        for epsilon in _added_scalars(scale, x):
            turned = AXES[1 - axis.number].spread(build.transpose(x), epsilon)
            spreads = (axis.repeated(sigma, x) for sigma in (axis.spread(x, epsilon), turned))
            if any(_is_reciprocal(scale, spread) for spread in spreads):
                return _standardized(axis, x, epsilon)
    return None


def _standardized(axis: Axis, x: Expr, epsilon: Expr) -> Expr:
    return axis.named("standardized", x, axis.named("spread", x, epsilon))


def _added_scalars(scale: Expr, x: Expr) -> Iterator[Expr]:
    """Each candidate for the ε under the root."""
    inside = set(walk(x))
    sums = [part for part in walk(scale) if isinstance(part, nodes.Add) and part not in inside]
    for term in (term for part in sums[-_MOST_FACTORS:] for term in part.args):
        scalars, array = build.split_scalars(term)
        if isinstance(array, nodes.Ones):
            yield build.mul(*scalars)
    yield build.ZERO


def _is_reciprocal(scale: Expr, array: Expr) -> bool:
    return _are_equal(scale, build.div(build.ONE, array))


def _are_equal(left: Expr, right: Expr) -> bool:
    return left is right or build.is_zero(tidy(build.sub(left, right)))
