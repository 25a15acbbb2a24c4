"""Solving ∇f = 0 for one variable after another. Each solution is put back in and proved."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from matcalc.convex.analysis import Analysis, is_quadratic
from matcalc.convex.products import chain_of
from matcalc.convex.region import Region
from matcalc.convex.scalar_curvature import holds
from matcalc.errors import MatcalcError
from matcalc.expr import build, facts, ranges
from matcalc.expr.conditions import Condition, Relation, Sign
from matcalc.expr.nodes import Expr, Symbol, Total
from matcalc.expr.rearranging import substitute_in
from matcalc.expr.traverse import rewrite, substitute, symbols_in, walk
from matcalc.numeric.refute import Agreed, Witness, refute, witness
from matcalc.prover.consequences import Proved, follows
from matcalc.prover.scheduler import prove
from matcalc.stationary.demands import (
    Demand,
    declared_demands,
    gram_factor,
    plainer,
    structure_claims,
    with_values,
    without_implied,
)
from matcalc.stationary.gradient_equation import (
    Linear,
    is_unit,
    linear_forms,
    with_equal_entries_shown,
)
from matcalc.stationary.inverse_functions import Root, undone
from matcalc.stationary.linear import Sandwich

_MOST_ORDERS = 6
_CONTRARY: dict[Sign, Sign] = {"<": "≥", "≤": ">", ">": "≤", "≥": "<", "≠": "="}

Steps = dict[Symbol, Expr]


class Stage(NamedTuple):
    """One variable's equation, with the solutions for the earlier variables put in."""

    variable: Symbol
    equation: Linear
    source: Symbol  # the variable whose gradient gave the equation

    @property
    def is_crossed(self) -> bool:
        return self.source is not self.variable


class Solution(NamedTuple):
    steps: dict[Symbol, Expr]  # in the order found; each may mention the others
    values: dict[Symbol, Expr]
    needs: tuple[Demand, ...]
    is_proved: bool
    slack: Sandwich | None = None  # for a family: any Z with left·Z·right = 0 may be added


class Solved(NamedTuple):
    stages: list[Stage]
    regular: tuple[Condition, ...]  # under which `points` are all the critical points
    points: list[Solution]
    family: Solution | None  # the critical points otherwise
    is_exhaustive: bool


class Solver:
    def __init__(
        self,
        function: Expr,
        gradients: Mapping[Symbol, Expr],
        region: Region,
        limits: Sequence[Demand],
        is_strict: bool,
    ) -> None:
        """`limits` are what the domain and the hypotheses ask of the variables.

        `is_strict` says that the function is strictly convex, or strictly concave.
        """
        self.function, self.gradients = function, gradients
        self.region, self.limits = region, limits
        is_free = not limits and not any(x.properties for x in gradients)
        is_plain = is_free and is_quadratic(Analysis(list(gradients), region), function)
        # A quadratic that is bounded below on all of space has a minimum.
        self.has_a_solution = is_plain and (is_strict or facts.is_nonnegative(function))
        self.has_one_solution = is_plain and is_strict
        self.constant = Region(
            [x for x in region.constraints if gradients.keys().isdisjoint(symbols_in(x.subject))],
            hypotheses=region.hypotheses,
        )

    def solve(self) -> Solved | None:
        """The order of elimination that assumes least is preferred, and then scalars first."""
        plainest = sorted(self.gradients, key=lambda x: (not x.is_scalar, not x.is_vector))
        orders = itertools.islice(itertools.permutations(plainest), _MOST_ORDERS)
        ways = [
            way
            for order in orders
            for way in itertools.islice(self._eliminations(order, {}, order), 3)
        ]
        ways.sort(
            key=lambda stages: (
                any(x.is_crossed for x in stages),
                len(self._regularity(stages)),
                _entanglement(stages),
            )
        )
        return next(filter(None, map(self._solutions, ways)), None)

    def _stages(self, variable: Symbol, steps: Steps, unused: Sequence[Symbol]) -> Iterator[Stage]:
        """From its own gradient; or from another, if it is not in its own, as x is not in xᵀy's."""
        left = {
            x: self.region.tidy(_put_in(self.gradients[x], steps, self.gradients)) for x in unused
        }
        sources = [x for x in unused if variable in symbols_in(left[x])]
        for source in [variable] if variable in sources else sources:
            for equation in itertools.islice(linear_forms(left[source], variable, self.region), 3):
                yield Stage(variable, equation, source)
        if variable in unused and variable not in sources and not unused[1:]:
            for equation in linear_forms(left[variable], variable, self.region):
                yield Stage(variable, equation, variable)

    def _eliminations(
        self, order: Sequence[Symbol], steps: Steps, unused: Sequence[Symbol]
    ) -> Iterator[list[Stage]]:
        variable, *later = order
        for stage in self._stages(variable, steps, unused):
            if not later:
                yield [stage]
                continue
            roots = self._roots(stage)
            # To divide by a factor that depends on the later variables would lose its zeros.
            divisors = symbols_in(*(x.subject for x in self._regularity([stage])))
            if len(roots) == 1 and set(later).isdisjoint(divisors):
                others = [x for x in unused if x is not stage.source]
                for rest in self._eliminations(later, steps | {variable: roots[0][0]}, others):
                    yield [stage, *rest]

    def _regularity(self, stages: Sequence[Stage]) -> tuple[Condition, ...]:
        factors = [factor for stage in stages for factor in stage.equation.factors]
        needs = [Condition(x, "nonzero" if x.is_scalar else "invertible") for x in factors]
        # The entries of a positive definite matrix A add up to 𝟏ᵀA𝟏 > 0.
        needs = [plainer(one) for one in needs if not holds(one, self.region)]
        return tuple(
            dict.fromkeys(
                one
                for one in needs
                if not (
                    isinstance(one.subject, Total)
                    and holds(Condition(one.subject.arg, "positive definite"), self.region)
                )
            )
        )

    def _roots(self, stage: Stage) -> list[Root]:
        left, part, right, value = stage.equation
        if any(map(build.is_zero, (left, right))):
            return []
        solution = self.region.tidy(build.matmul(build.inverse(left), value, build.inverse(right)))
        try:
            found = undone(part, stage.variable, solution)
            roots = [
                (self.region.tidy(rewrite(root, with_equal_entries_shown)), needs)
                for root, needs in found
            ]
        except MatcalcError:  # Such as the inverse of 0.
            return []
        if any(build.is_zero(need.subject) for _, needs in roots for need in needs):
            return []
        side = self.region.bounds(stage.variable)
        if len(roots) == 2 and (side.is_nonnegative or (-side).is_nonnegative):
            return [roots[0] if side.is_nonnegative else roots[1]]
        return roots

    def _solutions(self, stages: list[Stage]) -> Solved | None:
        *first, last = stages
        steps = {stage.variable: self._roots(stage)[0][0] for stage in first}
        needs = [x for stage in first for x in self._roots(stage)[0][1]]
        earlier, regular = self._regularity(first), self._regularity(stages)
        points = []
        # A matrix such as aaᵀ is invertible only if it is 1×1.
        # That no trial meets a condition such as y > 1000 does not show that it cannot be met.
        is_conditional = any(map(ranges.is_indicator, walk(*(x.subject for x in regular))))
        if (
            not regular
            or is_conditional
            or isinstance(witness([self.function], self.region.hypotheses, regular), Witness)
        ):
            points = [
                self._confirmed(stages, steps | {last.variable: root}, [*needs, *more], regular)
                for root, more in self._roots(last)
            ]
            if None in points or not points:
                return None
        is_solved = bool(points)
        points = [one for one in points if one and not any(map(self._is_never_met, one.needs))]
        if points and self.has_one_solution:  # So every matrix on the way was invertible.
            return Solved(stages, (), list(filter(None, points)), None, True)
        family = None
        if regular != earlier and isinstance(last.equation.part, Symbol):
            with contextlib.suppress(MatcalcError):  # Its member 0 may be outside the domain.
                family = self._family(stages, steps, [*earlier, *needs])
        if not is_solved and not family:
            return None
        left = last.equation.left
        if family and not points and family.slack and build.is_zero(family.slack.left):
            # With no regular case before it, the family must name its own.
            case = [] if build.is_zero(left) else [_vanishing(left)]
            family = family._replace(needs=(*case, *family.needs))
        is_exhaustive = not regular or (family is not None and not earlier)
        return Solved(stages, regular, list(filter(None, points)), family, is_exhaustive)

    def _is_never_met(self, demand: Demand) -> bool:
        if isinstance(demand, Relation):
            contrary = _CONTRARY.get(demand.sign)
            return bool(contrary and prove(demand._replace(sign=contrary), self.region.hypotheses))
        if demand.requirement not in ("positive", "nonnegative"):
            return demand.requirement != "constant rank" and build.is_zero(demand.subject)
        opposite = -self.constant.bounds(demand.subject)
        return opposite.is_nonnegative if demand.requirement == "positive" else opposite.is_positive

    def _family(
        self, stages: list[Stage], steps: Steps, needs: Sequence[Demand]
    ) -> Solution | None:
        """LVR = C has the solutions L⁺CR⁺ + Z with LZR = 0, if it has any."""
        variable, (left, _, right, value), _ = stages[-1]
        if is_unit(right) and (left.is_scalar or is_unit(build.split_scalars(left)[1])):
            # The factor is a number, and here it is 0.
            anything = build.zero(variable.shape)
            slack = Sandwich(build.zero(left.shape), right)
            return self._if_solvable(
                stages, steps | {variable: anything}, needs, _vanishing(value), slack
            )
        if any(x.is_scalar for x in stages[-1].equation.factors):
            return None
        roots = Sandwich(gram_factor(left) or left, build.transpose(gram_factor(right) or right))
        if is_unit(right) or right is not roots.right:
            particular = _between(value, roots, Sandwich(left, right))
            found = particular and self._confirmed(
                stages, steps | {variable: particular}, needs, slack=roots
            )
            if found and found.is_proved:
                return found
        pseudo_left, pseudo_right = (
            x if is_unit(x) else build.pseudo_inverse(x) for x in (left, right)
        )
        particular = build.matmul(pseudo_left, value, pseudo_right)
        solvable = Relation(build.matmul(left, particular, right), "=", value)
        slack = Sandwich(left, right)
        return self._if_solvable(stages, steps | {variable: particular}, needs, solvable, slack)

    def _if_solvable(
        self,
        stages: list[Stage],
        steps: Steps,
        needs: Sequence[Demand],
        solvable: Relation,
        slack: Sandwich,
    ) -> Solution | None:
        found = self._confirmed(stages, steps, needs, given=[solvable], slack=slack)
        if found is None:
            return None
        at_values = substitute_in(solvable, found.values)
        if not (self.has_a_solution or prove(at_values, self.region.hypotheses)):
            found = found._replace(needs=(*found.needs, solvable))
        return found

    def _confirmed(
        self,
        stages: Sequence[Stage],
        steps: Steps,
        needs: Sequence[Demand],
        regular: Sequence[Condition] = (),
        given: Sequence[Relation] = (),
        slack: Sandwich | None = None,
    ) -> Solution | None:
        values = dict(steps)
        for _ in steps:
            values = {x: substitute(value, steps) for x, value in values.items()}
        values = {x: v if v is steps[x] else self.region.tidy(v) for x, v in values.items()}
        hypotheses = [*self.region.hypotheses, *given]
        demands = [*needs, *self.limits, *(one for x in values for one in declared_demands(x))]
        left_open = [x for one in demands if (x := self._still_open(one, steps))]
        if slack is None:  # A demand that still names a variable may hold at its value.
            left_open = [x for x in left_open if self._still_open(x, values)]
        conditions = [*regular, *(x for x in left_open if isinstance(x, Condition))]
        if slack is None and any(map(self._is_never_met, left_open)):
            return Solution(steps, values, tuple(left_open), False)  # The gradient may not exist.
        if slack is not None:  # One member of a family may fail a demand that others meet.
            fixed = dict(itertools.islice(steps.items(), len(steps) - 1))
            left_open = [x for one in demands if (x := self._still_open(one, fixed))]
        unproved = [
            claim
            for x, value in values.items()
            for claim in structure_claims(x, value)
            if prove(claim, hypotheses) is None
        ]
        for count, stage in enumerate(stages):
            before = dict(itertools.islice(steps.items(), count))
            gradient = _put_in(self.gradients[stage.source], before, self.gradients)
            claim = _vanishing(substitute(gradient, {stage.variable: steps[stage.variable]}))
            is_proved = self._follows(gradient, stage, steps[stage.variable], given) or prove(
                claim, hypotheses
            )
            unproved += [] if is_proved else [claim]
        if not all(isinstance(refute(x, hypotheses, conditions), Agreed) for x in unproved):
            return None
        kept = without_implied([x for x in dict.fromkeys(left_open) if x not in regular])
        return Solution(
            steps, {x: values[x] for x in self.gradients}, tuple(kept), not unproved, slack
        )

    def _follows(
        self, gradient: Expr, stage: Stage, value: Expr, given: Sequence[Relation]
    ) -> bool:
        """In two steps, where a long matrix would hide the cancellation from the prover.

        The gradient vanishes wherever the linear equation holds, and the value satisfies that.
        """
        equation, hypotheses = stage.equation, self.region.hypotheses
        if len(self.gradients) == 1 or not any(x.args for x in equation.factors):
            return False
        step = follows(_vanishing(gradient), [equation.relation], hypotheses, [stage.variable])
        if not isinstance(step, Proved):
            return False
        left, part, right, constant = equation
        invert = build.pseudo_inverse if given else build.inverse

        def solution(left: Expr, right: Expr) -> Expr:
            before, after = (x if is_unit(x) else invert(x) for x in (left, right))
            return build.matmul(before, constant, after)

        if part is not stage.variable or not prove(
            Relation(value, "=", solution(left, right)), hypotheses
        ):
            return False
        if given:  # That this value satisfies the equation is the very condition that is stated.
            return True
        left, right = (
            x if is_unit(x) else build.symbol(name, x.shape)
            for x, name in ((left, "L#"), (right, "R#"))
        )
        return (
            prove(Relation(build.matmul(left, solution(left, right), right), "=", constant))
            is not None
        )

    def _still_open(self, demand: Demand, steps: Steps) -> Demand | None:
        """What is left of a demand on the variables, as a demand on the rest."""
        sides = [demand.subject] if isinstance(demand, Condition) else [demand.left, demand.right]
        own = symbols_in(*sides)
        named = symbols_in(*steps.values())
        # A variable that other steps mention keeps its name, unless the demand is on it alone.
        demand = with_values(
            demand, {x: v for x, v in steps.items() if x not in named or own == [x]}
        )
        if isinstance(demand, Relation):
            return None if prove(demand, self.region.hypotheses) else demand
        condition = plainer(Condition(self.constant.tidy(demand.subject), demand.requirement))
        is_about_data = self.gradients.keys().isdisjoint(symbols_in(condition.subject))
        return None if is_about_data and holds(condition, self.constant) else condition


def _entanglement(stages: Sequence[Stage]) -> int:
    """How many variables are given in terms of later ones."""
    return sum(
        any(later.variable in symbols_in(stage.equation.value) for later in stages[at + 1 :])
        for at, stage in enumerate(stages)
    )


def _put_in(formula: Expr, steps: Steps, variables: Iterable[Symbol]) -> Expr:
    """A variable whose value is already known keeps its name, as μ does in the covariance."""
    later = list(variables)
    for variable, step in steps.items():
        later.remove(variable)
        if not set(later).isdisjoint(symbols_in(step)):
            formula = substitute(formula, {variable: step})
    return formula


def _vanishing(formula: Expr) -> Relation:
    return Relation(formula, "=", build.zero(formula.shape))


def _between(value: Expr, roots: Sandwich, grams: Sandwich) -> Expr | None:
    """B⁺YD⁺, if the equation is BᵀB·V·DDᵀ = BᵀYDᵀ. Either side may be missing."""
    scalars, core = build.split_scalars(value)
    chain = list(chain_of(core))
    for end, root, gram in zip((0, -1), roots, grams, strict=True):
        if not is_unit(gram):
            if not facts.are_transposes(chain[end], root):
                return None
            chain[end] = build.pseudo_inverse(root)
    return build.matmul(*scalars, *chain)
