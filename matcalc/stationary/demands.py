"""What a solution must satisfy besides its equation, in the plainest form."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from matcalc.convex.products import as_congruence
from matcalc.expr import build, facts, nodes
from matcalc.expr.conditions import Condition, Relation, Requirement
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property, essential
from matcalc.expr.rearranging import substitute_in
from matcalc.expr.traverse import substitute

Demand = Condition | Relation


_REQUIRED: dict[Property, tuple[int, Requirement]] = {
    Property.POSITIVE_DEFINITE: (1, "positive definite"),
    Property.NEGATIVE_DEFINITE: (-1, "positive definite"),
    Property.POSITIVE: (1, "positive"),
    Property.NEGATIVE: (-1, "positive"),
    Property.NONNEGATIVE: (1, "nonnegative"),
    Property.INVERTIBLE: (1, "invertible"),
}


def with_values(demand: Demand, values: Mapping[Symbol, Expr]) -> Demand:
    if isinstance(demand, Condition):
        return demand._replace(subject=substitute(demand.subject, values))
    return substitute_in(demand, values)


def declared_demands(variable: Symbol) -> Iterator[Demand]:
    for wanted, (side, requirement) in _REQUIRED.items():
        if wanted in essential(variable.properties):
            yield Condition(build.mul(build.number(side), variable), requirement)
    for wanted, side in ((Property.POSITIVE_SEMIDEFINITE, 1), (Property.NEGATIVE_SEMIDEFINITE, -1)):
        if wanted in variable.properties and Property.INVERTIBLE not in variable.properties:
            yield Relation(build.mul(build.number(side), variable), "⪰", build.zero(variable.shape))


def structure_claims(variable: Symbol, value: Expr) -> Iterator[Relation]:
    """A solution for a symmetric matrix must be symmetric, and so on."""
    if Property.DIAGONAL in variable.properties:
        yield Relation(value, "=", build.diagonal_matrix(build.diagonal_of(value)))
    elif Property.SYMMETRIC in variable.properties:
        yield Relation(build.transpose(value), "=", value)
    elif Property.SKEW in variable.properties:
        yield Relation(build.transpose(value), "=", build.neg(value))


def without_implied(demands: list[Demand]) -> list[Demand]:
    stronger = {"invertible": "positive definite", "nonzero": "positive", "nonnegative": "positive"}
    stated = [(x.subject, str(x.requirement)) for x in demands if isinstance(x, Condition)]
    return [
        x
        for x in demands
        if isinstance(x, Relation) or (x.subject, stronger.get(x.requirement)) not in stated
    ]


def plainer(condition: Condition) -> Condition:
    """XᵀX is invertible exactly when X has full column rank, and positive factors do not matter."""
    subject, requirement = condition
    if isinstance(subject, nodes.Mul) and subject.args[0].is_scalar:
        is_idle = (
            facts.is_nonzero if requirement in ("nonzero", "invertible") else facts.is_positive
        )
        kept = [x for x in subject.args if not (x.is_scalar and is_idle(x))]
        if 0 < len(kept) < len(subject.args):
            return plainer(Condition(build.mul(*kept), requirement))
    scalars, core = build.split_scalars(subject)
    if scalars and isinstance(core, nodes.Identity) and requirement == "invertible":
        return plainer(Condition(build.mul(*scalars), "nonzero"))
    if isinstance(subject, nodes.Transpose) and requirement == "invertible":
        return plainer(Condition(subject.arg, requirement))
    if isinstance(subject, nodes.Inverse) and requirement in ("positive definite", "invertible"):
        return plainer(Condition(subject.arg, requirement))
    if isinstance(subject, nodes.Power) and subject.exponent in (build.HALF, build.MINUS_ONE):
        is_root = subject.exponent is build.HALF and requirement == "nonzero"
        return plainer(Condition(subject.base, "positive" if is_root else requirement))
    if (
        isinstance(subject, nodes.Power)
        and subject.exponent is build.TWO
        and requirement != "nonnegative"
    ):
        return plainer(Condition(subject.base, "nonzero"))
    if isinstance(subject, nodes.Det) and facts.is_positive_semidefinite(subject.arg):
        return plainer(Condition(subject.arg, "positive definite"))
    if requirement in ("invertible", "positive definite") and (
        factor := gram_factor(subject, True)
    ):
        if isinstance(factor, nodes.Transpose):
            return Condition(factor.arg, "full row rank")
        return Condition(factor, "full column rank")
    return Condition(subject, requirement)


def gram_factor(matrix: Expr, may_be_weighted: bool = False) -> Expr | None:
    """B, if the matrix is BᵀB, or BᵀWB with W positive definite."""
    outside, inside = as_congruence(matrix) or (None, None)
    is_gram = inside is None or (may_be_weighted and facts.is_positive_definite(inside))
    return outside if is_gram else None
