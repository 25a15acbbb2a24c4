"""The refuter. It says "false" only where exact or ball arithmetic separates the two sides at a
point that certainly satisfies every declared fact, hypothesis and domain condition."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from matcalc.expr import build
from matcalc.expr.conditions import Condition, Relation
from matcalc.expr.nodes import Expr
from matcalc.expr.sizes import size
from matcalc.expr.traits import has_jumps, traits_of
from matcalc.notation.printing import show_name, show_relation
from matcalc.numeric import matrices, trials, wording
from matcalc.numeric.balls import Evaluator
from matcalc.numeric.counterexamples import Counterexample, describe, enlarged
from matcalc.numeric.draws import GENERIC, Style
from matcalc.numeric.examining import Finding, Judge
from matcalc.numeric.large_sizes import Reduction
from matcalc.numeric.points import Point, Sizes
from matcalc.numeric.precision import working_precision
from matcalc.numeric.sampling import Sampler
from matcalc.numeric.shrinking import shrink

_ENOUGH_TRIALS = 3
_RARE_ROUNDS = 5
_GENERIC_TRIALS = 6  # these come first
_TOO_FEW = "too few values were found that satisfy the hypotheses"
_ANY_SIZES: Sequence[Sizes] = ({},)


class Refuted:
    """The claim is false. Its counterexample is made small only when somebody asks for it."""

    def __init__(self, describe: Callable[[], Counterexample]) -> None:
        self._describe = describe

    @functools.cached_property
    def counterexample(self) -> Counterexample:
        return self._describe()

    def __repr__(self) -> str:
        return f"Refuted({self.counterexample})"


class _Failure(NamedTuple):
    judge: Judge
    found: Finding

    def refuted(self, *, fixed: Sizes | None = None, padded: Sizes | None = None) -> Refuted:
        return Refuted(lambda: describe(self.judge, self.shrunk(fixed or {}), padded or {}))

    def shrunk(self, fixed: Sizes) -> Finding:
        with working_precision(self.judge.sampler.bits):
            return shrink(self.judge, self.found, fixed)


@dataclass(frozen=True)
class Agreed:
    trials: int
    forced: tuple[Relation, ...] = ()  # what the conditions demand of the sizes, such as m = n


@dataclass(frozen=True)
class Inconclusive:
    reason: str


@dataclass(frozen=True)
class Witness:
    """A point at which the formulas are defined and all conditions hold: they are not vacuous."""

    point: Point
    forced: tuple[Relation, ...]


Outcome = Refuted | Agreed | Inconclusive


def refute(
    claim: Relation,
    hypotheses: Sequence[Relation] = (),
    conditions: Sequence[Condition] = (),
    *,
    thoroughly: bool = False,
    proof: Callable[[], Any] = lambda: None,
) -> Outcome:
    """Look for values at which the claim is false. Free indices stand for all their positions.

    The conditions for both sides to be defined are always added. A ⪰ B is false only if
    xᵀ(A − B)x < 0 for some x, and A ≠ B only if all entries are equal.
    `thoroughly` adds many special points. It is for a claim that could not be proved.
    `proof` is asked for before equations are solved for special points, and may spare that.
    """
    reduction = _reduction([claim.left, claim.right], hypotheses, conditions)
    if reduction is None:
        outcome = _search(claim, hypotheses, conditions, _ANY_SIZES, False, thoroughly, proof)
        return outcome.refuted() if isinstance(outcome, _Failure) else outcome
    claim, *hypotheses = map(reduction.relation, (claim, *hypotheses))
    return _refute_reduced(claim, hypotheses, list(map(reduction.condition, conditions)), reduction)


def _refute_reduced(
    claim: Relation, hypotheses: list[Relation], conditions: list[Condition], reduction: Reduction
) -> Outcome:
    outcome = _search(claim, hypotheses, conditions, [reduction.small(t) for t in range(3)])
    if isinstance(outcome, _Failure):
        # It failed at stand-in sizes. Only values of the declared sizes can refute it.
        is_unconditional = not hypotheses and not conditions
        if is_unconditional and reduction.survives_padding([claim.left, claim.right]):
            return outcome.refuted(padded=reduction.actual)
        with working_precision(outcome.judge.sampler.bits):
            example = enlarged(outcome.judge, outcome.shrunk({}), reduction.actual)
        if example is not None:
            return Refuted(lambda: example)
        outcome = _search(claim, hypotheses, conditions, [reduction.actual], briefly=True)
        if isinstance(outcome, _Failure):
            return outcome.refuted(fixed=reduction.actual)
        if isinstance(outcome, Inconclusive):
            return Inconclusive(f"it fails at smaller sizes than declared, but {outcome.reason}")
    if isinstance(outcome, Agreed):
        return replace(outcome, forced=_without_stand_ins(outcome.forced))
    return outcome


def witness(
    formulas: Sequence[Expr],
    hypotheses: Sequence[Relation] = (),
    conditions: Sequence[Condition] = (),
) -> Witness | Inconclusive:
    """Show that the conditions can hold together, with no size forced to be 1."""
    fixed = _ANY_SIZES
    if reduction := _reduction(formulas, hypotheses, conditions):
        formulas, fixed = list(map(reduction, formulas)), [reduction.small(0)]
        hypotheses = list(map(reduction.relation, hypotheses))
        conditions = list(map(reduction.condition, conditions))
    for sampler in _samplers(formulas, hypotheses, conditions):
        with working_precision(sampler.bits):
            for evaluator in sampler.points([GENERIC], fixed):
                forced = _without_stand_ins(sampler.dimensions.forced())
                return _only_size_one(sampler, [evaluator]) or Witness(evaluator.point, forced)
    return Inconclusive(wording.show_obstacle(sampler.obstacle))


def _reduction(
    formulas: Sequence[Expr], hypotheses: Sequence[Relation], conditions: Sequence[Condition]
) -> Reduction | None:
    sides = [side for relation in hypotheses for side in (relation.left, relation.right)]
    return Reduction.of([*formulas, *sides, *(condition.subject for condition in conditions)])


def _without_stand_ins(forced: Sequence[Relation]) -> tuple[Relation, ...]:
    return tuple(relation for relation in forced if "#" not in repr(relation))


def _samplers(
    formulas: Sequence[Expr], hypotheses: Sequence[Relation], conditions: Sequence[Condition]
) -> Iterator[Sampler]:
    """A sampler; then, if the caller goes on and precision was the trouble, a sharper one."""
    sampler = Sampler(formulas, hypotheses, conditions)
    yield sampler
    if sampler.was_imprecise:
        sharper = Sampler(formulas, hypotheses, conditions)
        sharper.bits *= 16
        yield sharper


def _search(
    claim: Relation,
    hypotheses: Sequence[Relation],
    conditions: Sequence[Condition],
    fixed: Sequence[Sizes],
    briefly: bool = False,
    thoroughly: bool = False,
    proof: Callable[[], Any] = lambda: None,
) -> _Failure | Agreed | Inconclusive:
    for sampler in _samplers([claim.left, claim.right], hypotheses, conditions):
        judge = Judge(claim, sampler)
        seen: list[Evaluator] = []
        clear = 0
        with working_precision(sampler.bits):
            for found in _findings(judge, fixed, seen, briefly):
                if found.status == "fails":
                    return _Failure(judge, found)
                clear += found.status == "holds"
                if clear == len(seen) == _GENERIC_TRIALS and _is_settled(judge, proof):
                    break
        if seen:
            break
    else:
        return Inconclusive(wording.show_obstacle(sampler.obstacle))
    is_strict = claim.sign in "≠<>" and not briefly
    if is_strict and (failure := _refute_by_equality(judge, hypotheses, conditions, fixed)):
        return failure
    is_doubtful = (sampler.was_imprecise or sampler.solver.budget.is_spent) and not briefly
    if clear < (_ENOUGH_TRIALS if is_doubtful else min(_ENOUGH_TRIALS, len(seen))):
        if sampler.solver.budget.is_spent:
            return Inconclusive(_TOO_FEW)
        return Inconclusive("the two sides could be neither told apart nor seen to coincide")
    if stuck := sampler.solver.stuck_at_zero([x.point for x in seen[:_GENERIC_TRIALS]]):
        return Inconclusive(f"the hypotheses were met only with {show_name(stuck.name)} = 0")
    if thoroughly and (failure := _refute_in_rare_cases(claim, hypotheses, conditions)):
        return failure
    if thoroughly and sampler.solver.budget.is_spent and clear < _GENERIC_TRIALS:
        return Inconclusive(_TOO_FEW)
    if thoroughly and trials.has_hidden_ranks(sampler):
        return Inconclusive("it held in all trials, but they may miss where a rank drops")
    if thoroughly and trials.misses_a_case(sampler, seen):
        return Inconclusive("it held in all trials, but they did not reach all its cases")
    if thoroughly and (zeros := sampler.solver.zero_by_turns([x.point for x in seen])):
        cases = " or ".join(f"{show_name(x.name)} = 0" for x in zeros)
        return Inconclusive(f"the hypotheses were met only with {cases}")
    return _only_size_one(sampler, seen) or Agreed(clear, tuple(sampler.dimensions.forced()))


def _is_settled(judge: Judge, proof: Callable[[], Any]) -> bool:
    """A smooth equation whose proof adds no condition holds at special solutions too."""
    sampler = judge.sampler
    is_rough = any(traits_of(x).has_branches or has_jumps(x) for x in sampler.parts)
    found = None if is_rough or judge.inequality or not sampler.solver.equations else proof()
    return found is not None and {x.source for x in sampler.constraints} >= set(found.conditions)


def _findings(
    judge: Judge, fixed: Sequence[Sizes], seen: list[Evaluator], briefly: bool
) -> Iterator[Finding]:
    """One for each trial. The valid points are added to `seen`."""
    sampler, is_equation = judge.sampler, judge.inequality is None
    styles = [Style("whole")] * 2 if briefly else trials.styles_for(sampler, is_equation)
    for evaluator in sampler.points(styles if sampler.can_vary else styles[:1], fixed):
        seen.append(evaluator)
        yield judge.examine(evaluator)
    if not seen or briefly:
        return
    if not is_equation:
        yield from map(judge.examine, trials.pressed(judge, seen, fixed))
        yield from map(judge.examine, trials.at_large_sizes(sampler, fixed[0]))
    elif not all(matrices.is_exact(seen[0].value(side)) for side in sampler.formulas):
        # A last, much closer look, for a difference such as exp(−300).
        yield judge.examine(seen[0], factors=(8,))


def _refute_in_rare_cases(
    claim: Relation, hypotheses: Sequence[Relation], conditions: Sequence[Condition]
) -> _Failure | None:
    """Su = au and Sv = bv give uᵀv = 0 at almost every solution, but not where a = b."""
    for seed in range(1, 1 + _RARE_ROUNDS):
        sampler = Sampler([claim.left, claim.right], hypotheses, conditions, seed=-seed)
        judge = Judge(claim, sampler)
        with working_precision(sampler.bits):
            points = sampler.points(trials.rare_styles(sampler, claim.sign == "="))
            for evaluator in points if claim.sign == "=" else trials.with_one_zero(sampler, points):
                if (found := judge.examine(evaluator, factors=(1,))).status == "fails":
                    return _Failure(judge, found)
    return None


def _refute_by_equality(
    judge: Judge,
    hypotheses: Sequence[Relation],
    conditions: Sequence[Condition],
    fixed: Sequence[Sizes],
) -> _Failure | None:
    """A strict claim is false where its sides are equal, which no random point would hit."""
    left, _, right = judge.claim
    sampler = Sampler([left, right], [*hypotheses, Relation(left, "=", right)], conditions)
    sampler.solver.budget.left //= 5
    on_boundary = Judge(judge.claim, sampler)
    with working_precision(sampler.bits):
        for evaluator in sampler.points([Style("whole")] * 3, fixed):
            found = on_boundary.examine(evaluator, (1,))
            if found.status == "fails":
                return _Failure(on_boundary, found)
            if found.status == "unclear" and not on_boundary.has_jumps:
                # The balls enclose a solution, and that is the counterexample.
                return _Failure(on_boundary, found._replace(positions=evaluator.point.positions))
    return None


def _only_size_one(sampler: Sampler, seen: Sequence[Evaluator]) -> Inconclusive | None:
    """As when (uuᵀ)⁻¹ occurs: such a formula says nothing about vectors or matrices."""
    if any(relation.sign == "=" for relation in sampler.dimensions.relations):
        return None
    names = [n for n in sampler.dimensions.names if all(x.point.sizes[n] == 1 for x in seen)]
    if not names:
        return None
    ones = [Relation(build.size_value(size(name)), "=", build.ONE) for name in names]
    where = " and ".join(map(show_relation, ones))
    if cause := sampler.dimensions.cause_of_size_one(names):
        return Inconclusive(f"{wording.show_demand(cause)} is possible only with {where}")
    return Inconclusive(f"except with {where}, {wording.show_obstacle(sampler.obstacle)}")
