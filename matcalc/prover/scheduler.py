"""The only place that can say `proved`. It shares a budget among the ways to attack a claim.

It is no small kernel: a proof rests on every rewriting in this package, and on `expr.facts`.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, NoReturn

from matcalc.budget import Budget, Undecided
from matcalc.calculus.derive import carried_out
from matcalc.errors import MatcalcError
from matcalc.expr import build, facts, nodes
from matcalc.expr.blocks import has_blocks
from matcalc.expr.conditions import Condition, Relation, domain_conditions
from matcalc.expr.nodes import Expr
from matcalc.expr.properties import Property
from matcalc.expr.sizes import UNIT, Shape
from matcalc.expr.spectra import has_spectra
from matcalc.expr.traverse import walk
from matcalc.prover import restating, sequences
from matcalc.prover.blocks import without_blocks
from matcalc.prover.cases import by_signs, cases
from matcalc.prover.inequalities import search
from matcalc.prover.proof_attempt import Attempt
from matcalc.prover.restating import Problem
from matcalc.prover.spectra.restatements import inductions, restatements

_STEPS = 130_000  # for one claim
_MANY_PARTS = 50
_SEAL = object()


class Proof:
    """The claim holds for all sizes, wherever the conditions and these hypotheses hold.

    The conditions are those under which the claim and the hypotheses are defined: nothing else is
    ever assumed. That they can be met is not part of a proof.
    """

    __slots__ = ("claim", "conditions", "hypotheses")
    claim: Relation
    conditions: tuple[Condition, ...]
    hypotheses: tuple[Relation, ...]

    def __init__(self, seal: object, problem: Problem) -> None:
        if seal is not _SEAL:
            raise TypeError("only `prove` makes a Proof")
        object.__setattr__(self, "claim", problem.claim)
        object.__setattr__(self, "hypotheses", problem.hypotheses)
        object.__setattr__(self, "conditions", tuple(domain_conditions(*problem.sides)))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Proof cannot be changed")

    def __repr__(self) -> str:
        return f"Proof({self.claim}, conditions={self.conditions})"


class _Plan(NamedTuple):
    proves: Problem
    by_way_of: list[Problem]  # all of these
    share: int  # of the budget, in percent
    entrywise: bool
    is_quick: bool = False  # no completion for an equation, and no search for an inequality


def prove(claim: Relation, hypotheses: Sequence[Relation] = ()) -> Proof | None:
    """A proof, or None if none was found within the budget. None says nothing about the claim."""
    if claim.left.shape != claim.right.shape:
        return None
    claim, *hypotheses = (
        Relation(carried_out(left), sign, carried_out(right))
        for left, sign, right in (claim, *hypotheses)
    )
    find = _proved_by_blocks if has_blocks(*Problem(claim, tuple(hypotheses)).sides) else _proved
    if has_spectra(*Problem(claim, tuple(hypotheses)).sides):
        find = functools.partial(_proved_by_spectra, find)
    proved = find(claim, hypotheses, _STEPS)
    return proved and Proof(_SEAL, proved)


def _proved_by_spectra(
    find: Callable[..., Problem | None], claim: Relation, hypotheses: Sequence[Relation], steps: int
) -> Problem | None:
    given = Problem(claim, restating.relevant(claim, hypotheses))
    if not has_spectra(*given.sides):
        return find(*given, steps)

    def holds(problem: Problem, share: int) -> bool:
        restated = restatements(problem, lambda side: bool(find(*side, steps // 100)))
        return any(find(*one, share) for one in restated)

    with contextlib.suppress(MatcalcError, RecursionError):
        for problem in dict.fromkeys([Problem(claim, ()), given]):
            if holds(problem, steps // 2 if problem == given else steps // 10):
                return problem
        if any(all(holds(part, steps // 10) for part in parts) for parts in inductions(given)):
            return given
    return None


def _proved_by_blocks(
    claim: Relation, hypotheses: Sequence[Relation], steps: int
) -> Problem | None:
    given = Problem(claim, restating.relevant(claim, hypotheses))
    if not has_blocks(*given.sides):
        return _proved(*given, steps)
    with contextlib.suppress(MatcalcError, RecursionError):
        for problem in dict.fromkeys([Problem(claim, ()), given]):
            share = steps // 2 if problem == given else steps // 20
            for parts in without_blocks(problem):
                if all(_proved(*part, share) for part in parts):
                    return problem
    return None


def _proved(claim: Relation, hypotheses: Sequence[Relation], steps: int) -> Problem | None:
    """The claim with the hypotheses that its proof may use, if one is found."""
    if claim.left is claim.right and claim.sign in "=≤≥":
        return Problem(claim, ())
    left: float = steps
    # A refusal means that a restated part is nowhere defined, or too large.
    with contextlib.suppress(MatcalcError, RecursionError):
        for plan in _plans(claim, hypotheses):
            allowed = min(left, steps * plan.share // 100)
            budget = Budget(allowed)
            with contextlib.suppress(Undecided, MatcalcError, RecursionError):
                if all(_holds(problem, plan, budget) for problem in plan.by_way_of):
                    return plan.proves
            left -= allowed - max(budget.left, 0)
            if left <= 0:
                break
    return None


def _plans(claim: Relation, hypotheses: Sequence[Relation]) -> Iterator[_Plan]:
    """Cheapest first. Without hypotheses a proof says more, so that is tried first too."""
    bare = Problem(claim, ())
    given = Problem(claim, restating.relevant(claim, hypotheses))
    parts = walk(*given.sides)
    is_explicit = any(isinstance(part, (nodes.Explicit, nodes.Named)) for part in parts)
    for problems in sequences.restatements(given):
        yield _Plan(given, problems, 25, False)
    if piecewise := by_signs(given):
        yield _Plan(given, [piecewise], 25, False)
        yield _Plan(given, cases(piecewise) or [piecewise], 25, False)
    if given.hypotheses:
        yield _Plan(bare, [bare], 10, is_explicit, is_quick=True)
    problem = restating.with_symbols_eliminated(given)
    if invertible := restating.with_invertible_symbols(problem):
        yield _Plan(given, [invertible], 25, is_explicit)
    if len(parts) > _MANY_PARTS:
        for general in reversed(list(restating.generalizations(problem))):
            yield _Plan(given, [general], 10, is_explicit, is_quick=True)
    if claim.sign != "=":
        yield _Plan(given, [problem], 10, is_explicit, is_quick=True)
        for shifted in restating.shifts(problem):
            yield _Plan(given, [shifted], 8, is_explicit, is_quick=True)
    elif other := restating.multiplied_through(problem) or restating.squared(problem):
        yield _Plan(given, [other], 20, is_explicit, is_quick=True)
    for statement in dict.fromkeys([problem, given]):
        yield _Plan(given, [statement], 65, is_explicit)
    sizes = [size for part in parts for size in part.shape]
    sizes += [part.index.size for part in parts if isinstance(part, nodes.Sum)]
    if any(not size.names and size != UNIT for size in sizes):
        yield _Plan(given, [problem], 65, not is_explicit)
    for general in restating.generalizations(problem):
        yield _Plan(given, [general], 25, is_explicit)
    if split := cases(problem):
        yield _Plan(given, [*map(restating.with_symbols_eliminated, split)], 25, is_explicit)


def _holds(problem: Problem, plan: _Plan, budget: Budget) -> bool:
    (left, sign, right), hypotheses = problem
    difference = build.sub(right, left) if sign in "≤<" else build.sub(left, right)

    def attempt(*more: Expr) -> Attempt:
        formulas = [left, right, *more]
        return Attempt(formulas, hypotheses, budget, plan.entrywise, plan.is_quick)

    def is_nonnegative(formula: Expr, strictly: bool) -> bool:
        if (facts.is_positive if strictly else facts.is_nonnegative)(formula):
            return True
        return search.is_nonnegative(attempt(formula), formula, strictly)

    if sign == "=":
        return attempt().vanishes(difference)
    if sign == "≠":
        return is_nonnegative(build.power(difference, build.TWO), strictly=True) or any(
            is_nonnegative(side, strictly=True) for side in (difference, build.neg(difference))
        )
    if sign in "⪰≻" and not difference.is_scalar:
        if (facts.is_positive_definite if sign == "≻" else facts.is_positive_semidefinite)(
            difference
        ):
            return True
        if not difference.is_square:
            return False
        name = restating.unused_name("z", *problem.sides)
        probe = build.symbol(name, Shape(left.shape.rows, UNIT), [Property.FULL_COLUMN_RANK])
        is_symmetric = attempt().vanishes(build.sub(difference, build.transpose(difference)))
        form = build.matmul(build.transpose(probe), difference, probe)
        return is_symmetric and is_nonnegative(form, strictly=sign == "≻")
    return is_nonnegative(difference, strictly=sign in "<>≻")
