"""A derivation to hand in: the rules that fired, from the inside out, then the reading off."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from matcalc.calculus import derive
from matcalc.calculus.differential import differentiate_by, owner_of
from matcalc.calculus.rules import Rule
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Relation
from matcalc.expr.derivatives import derivative
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.sizes import UNIT
from matcalc.expr.traverse import rewrite, substitute, walk, with_args
from matcalc.simplify import collected, tidy

Operation = Literal["gradient", "jacobian", "hessian"]

_LONGEST_BY_HAND = 40  # operations; every line repeats the whole formula


class Step(NamedTuple):
    """One line. Its left side is d(subject), that derivative of the subject, or the line above."""

    kind: Literal["differential", "same"] | Operation
    subject: Expr
    value: Expr
    rule: str


def derivation(
    operation: Operation,
    expr: Expr,
    variable: Expr,
    hypotheses: Sequence[Relation] = (),
    other: Expr | None = None,
    varying: Sequence[Expr] = (),
) -> list[Step]:
    """The last line's value is the tidy answer, in numerator layout.

    A differential is that in all of `varying`, so that each line is true as it stands.
    """
    varying = varying or [variable]
    if operation == "gradient":
        return _gradient_steps(expr, variable, hypotheses, varying)
    if operation == "jacobian":
        return _jacobian_steps("jacobian", expr, expr, variable, hypotheses, varying)
    other = other or variable
    slope = derive.free_gradient(expr, variable, other)
    first = _gradient_steps(expr, variable, (), varying)
    return first + _jacobian_steps("hessian", expr, slope, other, hypotheses, varying)


def total_differential(expr: Expr, varying: Sequence[Expr]) -> list[Step]:
    """The rules that fired, and then the terms in each dX collected."""
    steps = _differential_steps(expr, varying)
    if not all(isinstance(x, Symbol) for x in varying):
        return steps
    are_vectors = all(x.shape.cols == UNIT for x in (expr, *varying))
    changes = [(x, build.differential_of(owner_of(x))) for x in varying]
    if expr.is_scalar:
        terms = [build.inner(collected(derive.gradient(expr, x, False)), dx) for x, dx in changes]
    elif are_vectors:
        terms = [build.matmul(collected(derive.jacobian(expr, x)), dx) for x, dx in changes]
    else:
        return steps
    if not expr.is_scalar or all(x.is_scalar for x in varying):
        rule = "collect"
    elif all(UNIT in x.shape for x in varying):
        rule = "transpose scalars and collect"
    else:
        rule = "cycle and transpose inside the trace, and collect"
    _continue(steps, build.add(*terms), rule)
    return steps


def _gradient_steps(
    expr: Expr, variable: Expr, hypotheses: Sequence[Relation], varying: Sequence[Expr]
) -> list[Step]:
    if lines := _from_the_outside("gradient", expr, expr, variable, hypotheses):
        return lines
    steps = total_differential(expr, varying)
    raw = derive.gradient(expr, variable)
    rule = "read off the coefficient"
    if not isinstance(variable, Symbol):
        rule = "let this part alone vary: read off its coefficient"
    elif not variable.is_scalar and (known := [x for x in _PARTS if x in variable.properties]):
        rule += f", and take its {_PARTS[known[0]]}"
    return [*steps, *_closing("gradient", expr, raw, rule, hypotheses)]


_PARTS = {
    Property.DIAGONAL: "diagonal",
    Property.SYMMETRIC: "symmetric part",
    Property.SKEW: "skew part",
}


def _jacobian_steps(
    kind: Operation,
    expr: Expr,
    function: Expr,
    variable: Expr,
    hypotheses: Sequence[Relation],
    varying: Sequence[Expr],
) -> list[Step]:
    raw = derive.jacobian(function, variable)
    if build.is_zero(raw):
        return [Step(kind, expr, raw, "constant")]
    if lines := _from_the_outside(kind, expr, function, variable, hypotheses):
        return lines
    steps = total_differential(function, varying)
    rule = "read off the coefficient"
    if UNIT not in function.shape or UNIT not in variable.shape:
        rule = "stack columns by the Kronecker rule, and " + rule
    return [*steps, *_closing(kind, expr, raw, rule, hypotheses)]


def _from_the_outside(
    kind: Operation, expr: Expr, function: Expr, variable: Expr, hypotheses: Sequence[Relation]
) -> list[Step]:
    """For a short formula in numbers, as a first course does it: (sin u)′ = cos(u)·u′ = …"""
    parts = walk(function)
    is_elementary = all(part.is_scalar and type(part) is not nodes.Call for part in parts)
    if not (is_elementary and isinstance(variable, Symbol) and len(parts) <= _LONGEST_BY_HAND):
        return []
    _, rules, d = differentiate_by(function, [variable])
    if function not in rules:
        rule = "definition" if function is variable else "constant"
        return [Step(kind, expr, derive.rate(function, variable), rule)]

    def by_its_rule(node: Expr) -> Expr:
        inputs = node.args[0].args if rules[node].spans_two else node.args
        return rules[node].formula(node, {arg: pending(arg) for arg in inputs if arg in d})

    def pending(node: Expr) -> Expr:
        if node is variable:
            return build.ONE
        is_linear = _is_linear_step(node, rules[node], d)
        return by_its_rule(node) if is_linear else derivative(node, variable)

    steps: list[Step] = []
    value: Expr = derivative(function, variable)
    while waiting := [node for node in walk(value) if isinstance(node, nodes.Derivative)]:
        value = substitute(value, {node: by_its_rule(node.function) for node in waiting})
        names = dict.fromkeys(_name_of(node.function, rules[node.function], d) for node in waiting)
        steps.append(Step("same" if steps else kind, expr, value, ", ".join(names)))
    _continue(steps, _cancelled(value), "cancel")
    return _tidied(steps, derive.rate(function, variable), hypotheses)


def _cancelled(value: Expr) -> Expr:
    """Without the factors that stand both above and below a stroke, as σ in σ(1 − σ)/σ."""

    def shorter(node: Expr) -> Expr:
        factors = list(node.args) if type(node) is nodes.Mul else [node]
        for below in [x for x in factors if isinstance(x, nodes.Power)]:
            if below.exponent is build.MINUS_ONE and below.base in factors:
                factors.remove(below)
                factors.remove(below.base)
        return build.filled(build.mul(*factors), node.shape)

    return rewrite(value, shorter)


def _closing(
    kind: Operation, expr: Expr, raw: Expr, rule: str, hypotheses: Sequence[Relation]
) -> list[Step]:
    return _tidied([Step(kind, expr, collected(raw), rule)], raw, hypotheses)


def _tidied(steps: list[Step], raw: Expr, hypotheses: Sequence[Relation]) -> list[Step]:
    _continue(steps, tidy(raw), "simplify")
    if hypotheses:
        _continue(steps, tidy(raw, hypotheses), "use the hypotheses")
    return steps


def _continue(steps: list[Step], value: Expr, rule: str) -> None:
    if value is not steps[-1].value:
        steps.append(Step("same", steps[-1].subject, value, rule))


def _differential_steps(expr: Expr, varying: Sequence[Expr]) -> list[Step]:
    """One line for each rule that fired, except that a run of linear ones shares a line."""
    result, rules, d = differentiate_by(expr, varying)
    owners = [owner_of(variable) for variable in varying]
    if expr not in rules:
        return [Step("differential", expr, result, "definition" if expr in owners else "constant")]
    shown = {expr}
    for node, rule in rules.items():
        if not _is_linear_step(node, rule, d):
            shown.add(node)
            inputs = node.args[0].args if rule.spans_two else node.args
            if type(node) is not nodes.Add:
                plain = map(_untransposed, inputs)  # nobody writes down d(uᵀ) = duᵀ or d(xᵢ) = dxᵢ
                shown.update(
                    part for part in plain if type(part) not in (nodes.Entry, nodes.Member)
                )
    steps: list[Step] = []
    for node, rule in rules.items():
        value = rule.formula(node, d)  # again, from what is left of the lines above
        d[node] = _cancelled(value) if node in shown else value
        if node in shown:
            steps.append(Step("differential", node, value, _name_of(node, rule, d)))
            _continue(steps, d[node], "cancel")
    readable = _readable([step.value for step in steps], map(build.differential_of, owners))
    return [step._replace(value=readable[step.value]) for step in steps]


def _name_of(node: Expr, rule: Rule, d: dict[Expr, Expr]) -> str:
    return "linearity" if _is_linear_step(node, rule, d) else rule.name


def _readable(values: list[Expr], changes: Iterable[Expr]) -> dict[Expr, Expr]:
    """The same formulas with y dx for dx y, and with −tr(A) for tr(−A)."""
    varying = set(changes)
    done: dict[Expr, Expr] = {}
    for node in walk(*values):
        args = node.args
        if not varying.isdisjoint(args):
            varying.add(node)
            if type(node) is nodes.Mul:
                args = tuple(sorted(args, key=varying.__contains__))
        new = with_args(node, [done[arg] for arg in args])
        if node in varying and type(new) in (nodes.Trace, nodes.Total):
            scalars, array = build.split_scalars(new.args[0])
            new = build.mul(*scalars, with_args(new, [array]))
        done[node] = new
    return done


def _is_linear_step(node: Expr, rule: Rule, d: dict[Expr, Expr]) -> bool:
    if rule.name in ("sum rule", "product rule"):
        return sum(arg in d for arg in node.args) == 1
    return rule.name == "linearity"


def _untransposed(part: Expr) -> Expr:
    return part.args[0] if type(part) is nodes.Transpose else part
