"""The solving steps after "set the gradient to zero": does an equation follow from earlier ones?

The refuter looks for values that satisfy the premises and not the conclusion. Then the step is
turned into an identity for the prover: the conclusion's left − right is a multiple of a premise's,
or it vanishes once a solved premise is substituted. Numbers only suggest the multiplier.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matcalc.errors import MatcalcError
from matcalc.expr import build, facts, nodes
from matcalc.expr.conditions import Condition, Relation, domain_conditions
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.rearranging import isolated, substitute_in
from matcalc.expr.traverse import free_indices, symbols_in, walk
from matcalc.numeric.constraints import residual
from matcalc.numeric.refute import Agreed, Inconclusive, Refuted, Witness, refute, witness
from matcalc.numeric.screen import Screen, ratio
from matcalc.prover.scheduler import Proof, prove

_MOST_MULTIPLIERS = 120  # tried on each premise


@dataclass(frozen=True)
class Proved:
    """`proof` is of the identity to which the step comes down."""

    proof: Proof
    conditions: tuple[Condition, ...]  # the proof's, and that any factor cancelled is not 0
    forced: tuple[Relation, ...] = ()  # what they demand of the sizes


@dataclass(frozen=True)
class OneSolution:
    """The conclusion satisfies the premises, but so do other values: x = 1 from x² = 1."""

    unknown: Symbol
    another: Refuted  # its counterexample is another solution


@dataclass(frozen=True)
class Follows:
    """It held at every solution of the premises that was tried, but was not proved."""

    trials: int
    conditions: tuple[Condition, ...]
    forced: tuple[Relation, ...] = ()


Step = Proved | Follows | OneSolution | Refuted | Inconclusive


def follows(
    conclusion: Relation,
    premises: Sequence[Relation],
    hypotheses: Sequence[Relation] = (),
    unknowns: Sequence[Symbol] = (),
) -> Step:
    """`unknowns` are the symbols being solved for, if the text has said which they are."""
    given = [*hypotheses, *premises]
    cancelled: list[Condition] = []
    found: Iterator[Proof | None]
    found, ahead = itertools.tee(itertools.starmap(prove, _tasks(conclusion, premises, hypotheses)))
    outcome = refute(conclusion, given, proof=lambda: next(filter(None, ahead), None))
    if isinstance(outcome, Refuted):
        cancelled = _cancelled_factors(conclusion, premises, unknowns)
        generic = refute(conclusion, given, cancelled) if cancelled else outcome
        if not isinstance(generic, Agreed):
            outcome = generic if isinstance(generic, Refuted) else outcome
            unknown = _solved_for(conclusion, unknowns)
            if unknown is not None and _is_a_solution(conclusion, unknown, premises, hypotheses):
                return OneSolution(unknown, outcome)
            return outcome
        outcome = generic
    sides = [conclusion.left, conclusion.right]
    if isinstance(outcome, Inconclusive):
        # No solution of the premises was found. A proof needs none, but its formulas must exist.
        sides, given = [*sides, *map(residual, premises)], list(hypotheses)
        if not isinstance(witness(sides, given), Witness):
            return outcome
    if any(map(_is_impossible, premises)):  # anything would follow from it
        is_multiple = any(ratio(residual(conclusion), residual(one)) for one in premises[:1])
        if not is_multiple:
            return Inconclusive("the equation before it has no real solution")
    if isinstance(outcome, Inconclusive):
        # With no sign that the step is right, only the cheap way is worth trying.
        ours = set(symbols_in(conclusion.left, conclusion.right))
        equations = [x for x in premises if x.sign == "=" and ours <= set(symbols_in(*x[::2]))]
        found = (prove(one, hypotheses) for one in _as_multiples(conclusion, equations, hypotheses))
    for proof in filter(None, found):
        conditions = tuple(dict.fromkeys([*proof.conditions, *cancelled]))
        shown = witness(sides, given, conditions)
        is_vacuous = isinstance(outcome, Inconclusive) and any(
            _rules_out(one, conditions, hypotheses) for one in premises
        )
        if isinstance(shown, Witness) and not is_vacuous:
            return Proved(proof, conditions, shown.forced)
    if isinstance(outcome, Inconclusive):
        return _put_back(conclusion, premises, hypotheses) or outcome
    if isinstance(harder := refute(conclusion, given, cancelled, thoroughly=True), Refuted):
        unknown = _solved_for(conclusion, unknowns)
        is_solution = unknown is not None and _is_a_solution(
            conclusion, unknown, premises, hypotheses
        )
        return OneSolution(unknown, harder) if unknown and is_solution else harder
    return Follows(outcome.trials, (*domain_conditions(*sides), *cancelled), outcome.forced)


def _is_impossible(premise: Relation) -> bool:
    gap = residual(premise)
    return premise.sign == "=" and gap.is_scalar and Condition(gap, "nonzero").is_known


def _rules_out(
    premise: Relation, conditions: Sequence[Condition], hypotheses: Sequence[Relation]
) -> bool:
    """Whether a proof's conditions fail wherever the premise holds, as y ≠ 0 does for yeʸ = 0."""
    sides, given = [residual(premise)], [*hypotheses, premise]
    can_be_met = bool(conditions) and isinstance(witness(sides, given), Witness)
    return can_be_met and not isinstance(witness(sides, given, conditions), Witness)


def _put_back(
    conclusion: Relation, premises: Sequence[Relation], hypotheses: Sequence[Relation]
) -> Refuted | Follows | None:
    """Where the premise cannot be solved numerically, a claimed solution can still be put in."""
    unknown, value = conclusion.left, conclusion.right
    if len(premises) != 1 or not isinstance(unknown, Symbol) or unknown in walk(value):
        return None
    if conclusion.sign != "=" or unknown not in walk(premises[0].left, premises[0].right):
        return None
    outcome = refute(substitute_in(premises[0], {unknown: value}), hypotheses)
    if isinstance(outcome, Agreed):
        return Follows(outcome.trials, tuple(domain_conditions(value)), outcome.forced)
    return outcome if isinstance(outcome, Refuted) else None


# Steps that lose solutions


def _factors(x: Expr) -> tuple[Expr, ...]:
    return x.args if isinstance(x, nodes.Mul) else (x,)


def _terms(x: Expr) -> tuple[Expr, ...]:
    return x.args if isinstance(x, nodes.Add) else (x,)


def _cancelled_factors(
    conclusion: Relation, premises: Sequence[Relation], unknowns: Sequence[Symbol]
) -> list[Condition]:
    """Scalars that multiply a whole premise, and that the conclusion lacks: λ in λ(x − a) = 0."""
    staying = {*symbols_in(conclusion.left, conclusion.right), *unknowns}
    found = []
    for premise in premises:
        sides = [side for side in (premise.left, premise.right) if not build.is_zero(side)]
        products = [_factors(term) for side in sides for term in _terms(side)]
        for factor in products[0] if products and premise.sign == "=" else ():
            is_common = factor.is_scalar and all(factor in product for product in products)
            if is_common and staying.isdisjoint(symbols_in(factor)):
                found.append(Condition(factor, "nonzero"))
    return [condition for condition in dict.fromkeys(found) if not condition.is_known]


def _solved_for(conclusion: Relation, unknowns: Sequence[Symbol]) -> Symbol | None:
    """The one symbol of a side such as θ, θᵀ or σ², if the other side is free of it.

    Xθ = y also satisfies XᵀXθ = Xᵀy, but it is a demand on the data, not a solution.
    """
    left, right = symbols_in(conclusion.left), symbols_in(conclusion.right)
    orders = [(left, right), (right, left)] if unknowns or not left else [(left, right)]
    for ours, theirs in orders if conclusion.sign == "=" else ():
        if len(ours) == 1 and ours[0] not in theirs and (not unknowns or ours[0] in unknowns):
            return ours[0]
    return None


def _is_a_solution(
    conclusion: Relation,
    unknown: Symbol,
    premises: Sequence[Relation],
    hypotheses: Sequence[Relation],
) -> bool:
    about = [one for one in premises if unknown in symbols_in(one.left, one.right)]
    given = [*hypotheses, *(one for one in premises if one not in about), conclusion]
    sides = [side for one in about for side in (one.left, one.right)]
    if not set(symbols_in(conclusion.left, conclusion.right)) <= set(
        symbols_in(*sides, *(x for one in given[:-1] for x in one[::2]))
    ):
        return False
    unmet = [one for one in about if not _holds_at(one, unknown, conclusion, given)]
    if len(unmet) == len(about):
        return False
    # The others may be there to fix further unknowns, as y = x does beside x² = 1.
    return not unmet or isinstance(witness([residual(conclusion)], [*given, *unmet]), Witness)


def _holds_at(
    premise: Relation, unknown: Symbol, solution: Relation, given: Sequence[Relation]
) -> bool:
    """A plain value is put in, which is much quicker than solving for it."""
    if solution.left is unknown and not unknown.over and not free_indices(solution.right):
        with contextlib.suppress(MatcalcError):
            others = [
                substitute_in(one, {unknown: solution.right})
                for one in given
                if one is not solution
            ]
            return isinstance(
                refute(substitute_in(premise, {unknown: solution.right}), others), Agreed
            )
    return isinstance(refute(premise, given), Agreed)


# Identities to which a step comes down


def _tasks(
    conclusion: Relation, premises: Sequence[Relation], hypotheses: Sequence[Relation]
) -> Iterator[tuple[Relation, Sequence[Relation]]]:
    """Claims, each with what may be assumed, of which any one implies the conclusion."""
    equations = [premise for premise in reversed(premises) if premise.sign == "="]
    for identity in _as_multiples(conclusion, equations, hypotheses):
        yield identity, hypotheses
    try:
        substituted, rest = _eliminated(conclusion, equations)
    except MatcalcError:  # The solution divides by zero there.
        substituted, rest = conclusion, equations
    if substituted != conclusion or rest != equations:
        yield substituted, hypotheses
        for identity in _as_multiples(substituted, rest, hypotheses):
            yield identity, hypotheses
    yield conclusion, [*hypotheses, *premises]


def _eliminated(conclusion: Relation, equations: list[Relation]) -> tuple[Relation, list[Relation]]:
    """With each equation of the form θ = … substituted into the conclusion and the others."""
    pending, rest = list(equations), list[Relation]()
    while pending:
        equation = pending.pop(0)
        if solution := dict(itertools.islice(isolated(equation), 1)):
            conclusion = substitute_in(conclusion, solution)
            pending = [substitute_in(other, solution) for other in pending]
            rest = [substitute_in(other, solution) for other in rest]
        else:
            rest.append(equation)
    return conclusion, rest


def _as_multiples(
    conclusion: Relation, equations: Sequence[Relation], hypotheses: Sequence[Relation]
) -> Iterator[Relation]:
    """Likely identities: the conclusion's left − right = c · L · (a premise's) · R."""
    if conclusion.sign != "=" or not equations:
        return
    wanted = residual(conclusion)
    screen = Screen(wanted, hypotheses)
    for known in map(residual, equations):
        parts = walk(wanted, known)
        scalars = _scalar_multipliers(parts)
        multiples = _multiples(known, _matrix_multipliers(parts), wanted)
        for multiple in itertools.islice(multiples, _MOST_MULTIPLIERS):
            if (factor := screen.ratio(multiple, scalars)) is not None:
                yield Relation(wanted, "=", build.mul(factor, multiple))
                break


def _scalar_multipliers(parts: Sequence[Expr]) -> list[Expr]:
    """Denominators first, then other scalar factors."""
    powers = [x for x in parts if isinstance(x, nodes.Power) and x.is_scalar]
    found = [x.base for x in powers if not facts.is_nonnegative(x.exponent)]
    found += [factor for x in parts if isinstance(x, nodes.Mul) for factor in x.args]
    found += [x.base for x in powers]
    plain = (nodes.Number, nodes.SizeValue, nodes.Power)
    usable = [x for x in found if x.is_scalar and not isinstance(x, plain)]
    return [x for x in dict.fromkeys(usable) if not free_indices(x)]


def _matrix_multipliers(parts: Sequence[Expr]) -> list[Expr]:
    """The inverses and the factors that occur, and inverses that are known to exist."""
    inverses = [x for x in parts if isinstance(x, (nodes.Inverse, nodes.PseudoInverse))]
    factors = [x.arg for x in inverses]
    factors += [factor for x in parts if isinstance(x, nodes.MatMul) for factor in x.args]
    safe = [x for x in factors if facts.is_invertible(x) and not isinstance(x, nodes.Inverse)]
    found = [*inverses, *map(build.inverse, safe), *factors]
    found += [build.transpose(x) for x in found if not facts.is_symmetric(x)]
    return [x for x in dict.fromkeys(found) if not x.is_scalar and not free_indices(x)]


def _multiples(known: Expr, multipliers: Sequence[Expr], wanted: Expr) -> Iterator[Expr]:
    """Those of the wanted shape: alone, then with a factor on one side, then on both."""
    rows, cols = wanted.shape
    options = []
    for middle in dict.fromkeys([known, build.transpose(known)]):
        lefts = [x for x in multipliers if x.shape == (rows, middle.shape.rows)]
        rights = [x for x in multipliers if x.shape == (middle.shape.cols, cols)]
        options.append((lefts, middle, rights))
        if middle.shape == wanted.shape:
            yield middle
    for lefts, middle, rights in options:
        yield from (build.matmul(left, middle) for left in lefts if middle.shape.cols == cols)
        yield from (build.matmul(middle, right) for right in rights if middle.shape.rows == rows)
    for lefts, middle, rights in options:
        yield from (build.matmul(left, middle, right) for left in lefts for right in rights)
