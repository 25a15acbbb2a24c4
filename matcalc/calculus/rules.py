"""The table of differential rules: for each operation, a name, a formula and its conditions.

A formula takes the node and `d`, which holds the differentials of the parts that vary. Whatever is
missing from `d` is constant. An operation without a rule is refused, and never treated as constant.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from matcalc.calculus import spectra
from matcalc.errors import MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.build import (
    MINUS_ONE,
    ONE,
    TWO,
    add,
    apply,
    div,
    inner,
    inverse,
    matmul,
    mul,
    neg,
    power,
    sub,
    trace,
    transpose,
)
from matcalc.expr.conditions import Condition, needed_by
from matcalc.expr.definitions import generic_form
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.layers import layer_of
from matcalc.expr.nodes import Expr, Number
from matcalc.expr.operations import OPERATIONS
from matcalc.expr.traits import TRAITS
from matcalc.expr.traverse import walk, with_args

Differentials = Mapping[Expr, Expr]
Formula = TypeVar("Formula", bound=Callable[[Any, Differentials], Expr])
Needs = Callable[[Any, Differentials], Iterable[Condition]]


class Rule(NamedTuple):
    name: str
    formula: Callable[[Any, Differentials], Expr]
    needs: Needs  # beyond what the node needs in order to have a value
    spans_two: bool  # it covers the node and its first argument, and uses what is inside that


RULES: dict[type[Expr] | str, Rule] = {}


def _rule(
    name: str, *keys: type[Expr] | str, needs: Needs = lambda node, d: ()
) -> Callable[[Formula], Formula]:
    """Enter a rule for kinds of node, or, under a text, for a composition that `rule_for` finds."""

    def enter(formula: Formula) -> Formula:
        for key in keys:
            RULES[key] = Rule(name, formula, needs, spans_two=isinstance(key, str))
        return formula

    return enter


def rule_for(node: Expr) -> Rule:
    kind = type(node)
    if kind is nodes.Power or kind is nodes.Apply:
        composition = _composition(node)
        if composition:
            return RULES[composition]
    if kind is nodes.Named and (layer := layer_of(node)):
        return RULES[kind]._replace(name=_LAYER_RULES[layer[0]])
    if kind is nodes.Spectral:
        return RULES[kind]._replace(name=spectra.rule_name(node))
    if kind not in RULES:
        what = _NOT_DIFFERENTIABLE.get(kind, kind.__name__)
        raise MatcalcError(
            f"there is no rule for differentiating {what}", hint=_HINTS.get(kind, "")
        )
    return RULES[kind]


_LAYER_RULES = {
    "softmax": "softmax rule",
    "logsumexp": "log-sum-exp rule",
    "spread": "chain rule",
    "standardized": "quotient rule",
}
_NOT_DIFFERENTIABLE: dict[type[Expr], str] = {
    nodes.Rank: "the rank of a matrix that varies",
    nodes.Largest: "the largest entry of an array that varies",
}
_HINTS: dict[type[Expr], str] = {
    nodes.Rank: "the rank jumps; tr(A⁺A) equals it, and is differentiated at constant rank",
    nodes.Largest: "logsumexp is a smooth stand-in for max, and a p-norm for the ∞-norm",
}


def _composition(node: Expr) -> str:
    """Pairs of operations that people differentiate as one, mostly with fewer conditions."""
    inside = node.args[0]
    kind = type(inside)
    if type(node) is nodes.Apply:
        if node.data == "log" and kind is nodes.Mul and any(map(_is_likelihood, inside.args)):
            return "log product"
        return _LOGARITHMS.get(kind, "") if node.data == "log" else ""
    exponent = node.args[1]
    if type(exponent) is not Number:
        return ""
    if kind is nodes.Norm and exponent is TWO and inside.args[1] is TWO:
        return "squared norm"
    if kind is nodes.Apply and inside.data in ("abs", "relu") and exponent.data > 1:
        return "smoothed kink"
    if kind is nodes.Power and exponent is TWO and inside.args[1] is build.HALF:
        return "squared root"
    return ""


def _is_likelihood(factor: Expr) -> bool:
    """As pʸ is in pʸ(1 − p)¹⁻ʸ."""
    return isinstance(factor, nodes.Power) and not isinstance(factor.exponent, Number)


_LOGARITHMS: dict[type[Expr], str] = {nodes.Det: "log det", nodes.Softmax: "log softmax"}


# Linear and multilinear operations


@_rule("sum rule", nodes.Add)
def _sum(node: nodes.Add, d: Differentials) -> Expr:
    return add(*[d[term] for term in node.args if term in d])


@_rule("block by block", nodes.Block)
@_rule("entry by entry", nodes.Explicit)
def _linear(node: Expr, d: Differentials) -> Expr:
    return with_args(node, [d.get(arg) or build.zero(arg.shape) for arg in node.args])


def _product(node: Expr, d: Differentials) -> Expr:
    factors, terms = node.args, []
    for at, factor in enumerate(factors):
        if factor in d:
            terms.append(with_args(node, (*factors[:at], d[factor], *factors[at + 1 :])))
    return terms[0] if len(terms) == 1 else add(*terms)


_rule("product rule", *(kind for kind in TRAITS if TRAITS[kind].linear == "in each"))(_product)
_rule("linearity", *(kind for kind in TRAITS if TRAITS[kind].linear and kind not in RULES))(_linear)


# Entry by entry


def _less_one(x: Expr) -> Expr:
    return add(x, build.filled(MINUS_ONE, x.shape))


@_rule("log of a product", "log product")
def _log_product(node: nodes.Apply, d: Differentials) -> Expr:
    """d log(uᵛw) = v du/u + log(u) dv + dw/w."""
    terms = []
    for factor in (one for one in node.arg.args if one in d):
        if not _is_likelihood(factor):
            terms.append(div(d[factor], factor))
            continue
        base, exponent = factor.args
        terms += [mul(exponent, div(d[base], base))] if base in d else []
        terms += [mul(apply("log", base), d[exponent])] if exponent in d else []
    return add(*(build.filled(term, node.shape) for term in terms))


def _power_needs(node: nodes.Power, d: Differentials) -> Iterable[Condition]:
    if node.exponent in d:
        yield Condition(node.base, "positive")
    if node.base in d:
        yield from needed_by(power(node.base, _less_one(node.exponent)))


@_rule("power rule", nodes.Power, needs=_power_needs)
def _power(node: nodes.Power, d: Differentials) -> Expr:
    base, exponent = node.args
    terms = []
    if base in d:
        terms.append(mul(exponent, power(base, _less_one(exponent)), d[base]))
    if exponent in d:
        terms.append(mul(node, apply("log", base), d[exponent]))
    return add(*terms)


def _function_needs(node: nodes.Apply, d: Differentials) -> Iterable[Condition]:
    row = FUNCTIONS[node.name]
    if row.kink:
        yield Condition(node.arg, "nonzero")
    if row.domain == "between -1 and 1":
        yield Condition(sub(build.ones(node.shape), power(node.arg, TWO)), "positive")


@_rule("chain rule", nodes.Apply, needs=_function_needs)
def _function(node: nodes.Apply, d: Differentials) -> Expr:
    return mul(FUNCTIONS[node.name].derivative(node.arg), d[node.arg])


@_rule("power rule", "smoothed kink")
def _smoothed_kink(node: nodes.Power, d: Differentials) -> Expr:
    """|u|ᵖ and relu(u)ᵖ have a derivative at 0 when p > 1."""
    base, exponent = node.args
    u = base.args[0]
    if base.data == "abs" and exponent is TWO:
        return mul(TWO, u, d[u])
    slope = apply("sign", u) if base.data == "abs" else ONE
    return mul(exponent, power(base, _less_one(exponent)), slope, d[u])


@_rule("square of a root", "squared root")
def _squared_root(node: nodes.Power, d: Differentials) -> Expr:
    return d[node.base.args[0]]


# Matrices


@_rule("inverse rule", nodes.Inverse)
def _inverse(node: nodes.Inverse, d: Differentials) -> Expr:
    """From differentiating XX⁻¹ = I."""
    return matmul(MINUS_ONE, node, d[node.arg], node)


@_rule(
    "pseudo-inverse rule",
    nodes.PseudoInverse,
    needs=lambda node, d: [Condition(node.arg, "constant rank")],
)
def _pseudo_inverse(node: nodes.PseudoInverse, d: Differentials) -> Expr:
    """Golub and Pereyra's formula."""
    a, da = node.arg, d[node.arg]
    off_columns = sub(build.identity(a.shape.rows), matmul(a, node))
    off_rows = sub(build.identity(a.shape.cols), matmul(node, a))
    return add(
        neg(matmul(node, da, node)),
        matmul(node, transpose(node), transpose(da), off_columns),
        matmul(off_rows, transpose(da), transpose(node), node),
    )


@_rule("Jacobi's formula", nodes.Det, needs=lambda node, d: [Condition(node.arg, "invertible")])
def _determinant(node: nodes.Det, d: Differentials) -> Expr:
    return mul(node, trace(matmul(inverse(node.arg), d[node.arg])))


@_rule("Jacobi's formula", "log det")
def _log_determinant(node: nodes.Apply, d: Differentials) -> Expr:
    matrix = node.arg.args[0]
    return trace(matmul(inverse(matrix), d[matrix]))


_rule("spectral rule", nodes.Spectral, needs=spectra.needs)(spectra.differential)


# Functions of all entries together


def _norm_needs(node: nodes.Norm, d: Differentials) -> Iterable[Condition]:
    is_smooth = isinstance(node.order, Number) and node.order.value > 1
    yield Condition(node if is_smooth else node.arg, "nonzero")


@_rule("norm rule", nodes.Norm, needs=_norm_needs)
def _norm(node: nodes.Norm, d: Differentials) -> Expr:
    u, p = node.args
    sizes = apply("abs", u)
    terms = []
    if u in d:
        slopes = u if p is TWO else mul(apply("sign", u), power(sizes, _less_one(p)))
        terms.append(div(inner(slopes, d[u]), power(node, _less_one(p))))
    if p in d:
        mean_log = div(inner(power(sizes, p), apply("log", sizes)), power(node, p))
        terms.append(mul(div(node, p), sub(mean_log, apply("log", node)), d[p]))
    return add(*terms)


@_rule("squared norm rule", "squared norm")
def _squared_norm(node: nodes.Power, d: Differentials) -> Expr:
    u = node.base.args[0]
    return mul(TWO, inner(u, d[u]))


@_rule("softmax rule", nodes.Softmax)
def _softmax(node: nodes.Softmax, d: Differentials) -> Expr:
    return matmul(sub(build.diagonal_matrix(node), matmul(node, transpose(node))), d[node.arg])


@_rule("log-softmax rule", "log softmax")
def _log_softmax(node: nodes.Apply, d: Differentials) -> Expr:
    dv = d[node.arg.args[0]]
    return sub(dv, build.filled(inner(node.arg, dv), node.shape))


@_rule("log-sum-exp rule", nodes.LogSumExp)
def _logsumexp(node: nodes.LogSumExp, d: Differentials) -> Expr:
    return inner(build.softmax(node.arg), d[node.arg])


# Named operations


def _through_definition(node: nodes.Named, d: Differentials) -> tuple[Expr, list[Condition]]:
    """Its row's differential, or else that of its generic form; and what that needs."""
    if own := OPERATIONS[node.name].differential:
        return own(*node.args, *(d.get(arg) or build.zero(arg.shape) for arg in node.args)), []
    form, needed = generic_form(node)
    inside = set(walk(*node.args))
    found = {part: d[part] for part in inside if part in d}
    for part in walk(form):
        if part not in inside and any(arg in found for arg in part.args):
            rule = RULES[type(part)]
            found[part] = rule.formula(part, found)
            needed += rule.needs(part, found)
    return found.get(form) or build.zero(node.shape), needed


@_rule("by its definition", nodes.Named, needs=lambda node, d: _through_definition(node, d)[1])
def _named(node: nodes.Named, d: Differentials) -> Expr:
    return _through_definition(node, d)[0]


# Unspecified functions


@_rule("chain rule", nodes.Call)
def _call(node: nodes.Call, d: Differentials) -> Expr:
    terms = []
    for position, argument in enumerate(node.args):
        if argument not in d:
            continue
        slope = build.call(node.function, node.args, (*node.partials, position))
        if node.function.is_entrywise or argument.is_scalar:
            terms.append(mul(slope, d[argument]))
        elif node.is_scalar:
            terms.append(inner(slope, d[argument]))
        else:
            terms.append(build.reshape(matmul(slope, build.vec(d[argument])), node.shape))
    return add(*terms)
