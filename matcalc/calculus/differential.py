"""Applying the rules from the leaves up. A shared part is differentiated once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from matcalc import limits
from matcalc.calculus.rules import Rule, rule_for
from matcalc.errors import LimitError, MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Condition, domain_conditions
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.traverse import walk
from matcalc.notation.printing import show_name


class Differentiation(NamedTuple):
    """A differential, with the record of how it was found."""

    result: Expr
    rules: dict[Expr, Rule]  # for each part to which one was applied, inner parts first
    differentials: dict[Expr, Expr]


def differentiate(expr: Expr, seeds: Mapping[Expr, Expr]) -> Differentiation:
    """The differential of `expr`, given those of the parts that vary."""
    varying = varying_parts(expr, seeds)
    wanted = {expr}
    chosen: list[tuple[Expr, Rule]] = []
    written = 0  # the product rule writes a product out again for each factor that varies
    for node in reversed(varying):
        if node in wanted and node not in seeds:
            rule = rule_for(node)
            chosen.append((node, rule))
            wanted.update(node.args[0].args if rule.spans_two else node.args)
            if type(node) is nodes.Mul or type(node) is nodes.MatMul:
                written += len(node.args) * sum(map(varying.__contains__, node.args))
    if written > limits.PRODUCT_RULE:
        raise LimitError(
            f"the product rule would write out more than {limits.PRODUCT_RULE:,} factors here",
            hint="write equal factors as a power, or differentiate the logarithm",
        )
    chosen.reverse()
    d = dict(seeds)
    for node, rule in chosen:
        d[node] = rule.formula(node, d)
    return Differentiation(d.get(expr) or build.zero(expr.shape), dict(chosen), d)


def varying_parts(expr: Expr, sources: Iterable[Expr]) -> dict[Expr, None]:
    """The parts that are or contain one of the sources, each after its arguments."""
    varying = dict.fromkeys(sources)
    known = varying.keys()
    for node in walk(expr):
        if not known.isdisjoint(node.args):
            varying[node] = None
    return varying


def owner_of(variable: Expr) -> Symbol:
    """The symbol of which a variable is the whole, an entry or a member."""
    owner = variable.args[0] if isinstance(variable, nodes.Entry) else variable
    owner = owner.family if isinstance(owner, nodes.Member) else owner
    if not isinstance(owner, Symbol):
        raise MatcalcError("a variable must be a symbol, an entry of one, or a member of a family")
    if Property.INTEGER in owner.properties:
        raise MatcalcError(f"cannot differentiate by the integer {show_name(owner.name)}")
    return owner


def differentiate_by(expr: Expr, variables: Iterable[Expr]) -> Differentiation:
    owners = map(owner_of, variables)
    return differentiate(expr, {owner: build.differential_of(owner) for owner in owners})


def differential(expr: Expr, variables: Iterable[Expr]) -> Expr:
    """df, in the symbols `build.differential_of(X)`."""
    return differentiate_by(expr, variables).result


def conditions(expr: Expr, variables: Iterable[Expr], order: int = 1) -> list[Condition]:
    """What must hold, beyond what is declared, for derivatives up to this order to be as derived.

    That is where the formula is defined, and what each rule needs: no kink, no root of 0.
    """
    variables = list(variables)
    needed = domain_conditions(expr)
    for _ in range(order):
        expr, rules, d = differentiate_by(expr, variables)
        needed += [condition for node, rule in rules.items() for condition in rule.needs(node, d)]
    unknown = dict.fromkeys(_plainer(one) for one in needed if not one.is_known)
    return [one for one in unknown if not one.is_known and not _is_implied(one, unknown)]


def _plainer(condition: Condition) -> Condition:
    """|u| > 0, √u ≠ 0 and u² ≠ 0 are said of u itself, and det X ≠ 0 of X."""
    subject, requirement = condition
    if requirement not in ("positive", "nonzero"):
        return condition
    if isinstance(subject, nodes.Apply) and subject.name == "abs":
        return _plainer(Condition(subject.arg, "nonzero"))
    if isinstance(subject, nodes.Det) and requirement == "nonzero":
        return Condition(subject.arg, "invertible")
    if isinstance(subject, nodes.Norm):
        return Condition(subject, "nonzero")
    if isinstance(subject, nodes.Power) and isinstance(subject.exponent, nodes.Number):
        exponent = subject.exponent.value
        if exponent.denominator != 1:
            return _plainer(Condition(subject.base, "positive"))
        return _plainer(Condition(subject.base, requirement if exponent % 2 else "nonzero"))
    if isinstance(subject, nodes.Mul):
        doubtful = [arg for arg in subject.args if not Condition(arg, requirement).is_known]
        if len(doubtful) == 1:
            return _plainer(Condition(doubtful[0], requirement))
    return condition


def _is_implied(condition: Condition, others: Mapping[Condition, None]) -> bool:
    subject, requirement = condition
    if requirement == "positive" and _is_gap_to_bound(subject):
        return True
    if requirement == "positive semidefinite":
        return Condition(subject, "positive definite") in others
    if requirement == "invertible":
        return Condition(build.det(subject), "positive") in others
    return requirement in ("nonzero", "nonnegative") and Condition(subject, "positive") in others


def _is_gap_to_bound(x: Expr) -> bool:
    """As 1 − σ(z) is, where the function never reaches 1."""
    one = build.ones(x.shape)
    values = (part for part in walk(x) if isinstance(part, nodes.Apply) and part.shape == x.shape)
    return any(
        FUNCTIONS[value.name].bounds[1] <= 1
        and not FUNCTIONS[value.name].attains_bounds
        and x is build.sub(one, value)
        for value in values
    )
