"""The absolute minimum and maximum. If one is attained, it is at the best of the candidates."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from flint import arb, fmpq

from matcalc.algebra.budget import budget
from matcalc.algebra.cells import simplest_between
from matcalc.algebra.numbers import linear
from matcalc.algebra.numbers.bounds import Box, Range, range_of
from matcalc.algebra.numbers.evaluation import (
    Place,
    evaluate,
    integers_in,
    integers_of,
    roughly,
    written,
)
from matcalc.algebra.numbers.reals import ZERO, Real, Undefined, ball, compare, is_exact, known_sign
from matcalc.budget import Undecided
from matcalc.critical.collected import named
from matcalc.critical.constrained import extent
from matcalc.critical.constrained.candidates import Candidate, Candidates
from matcalc.critical.constrained.comparison import Comparison
from matcalc.critical.constrained.faces import Face
from matcalc.critical.kinds.extremes import grows, is_worse_far_away
from matcalc.critical.kinds.restriction import Restriction
from matcalc.critical.kinds.sample_points import completed
from matcalc.critical.kinds.verdicts import Verdict, extremum
from matcalc.critical.objective import Objective
from matcalc.critical.problem import Problem
from matcalc.critical.solving.solutions import Locus, Solutions, satisfies
from matcalc.critical.solving.solver import Solver
from matcalc.expr import build
from matcalc.notation.sentences import Text, say

_METHOD_BUDGET = 150_000
_TRIALS = [fmpq(1), fmpq(-1), *(fmpq(s) * x for x in (30, fmpq(1, 1000), 10**6) for s in (1, -1))]
_MOST_TRIALS = 300
_BETTER = {1: "smaller", -1: "larger"}


class Attainment(NamedTuple):
    is_attained: bool | None
    reason: Text
    best: Sequence[Candidate] = ()
    value: Real = None
    is_tied: bool = False  # the best could not be told apart, so one of them may be a little worse


EMPTY = Attainment(False, say("no point is feasible"))


class Absolute:
    """A side is 1 for the minimum, and −1 for the maximum."""

    def __init__(self, problem: Problem, faces: Sequence[Face], found: Candidates) -> None:
        self._problem, self._faces, self._found = problem, faces, found

    def decide(self, side: int, verdict_at: Callable[[Candidate], Verdict | None]) -> Attainment:
        has_all_values = self._found.has_all_values
        unknown = Attainment(None, say("the values at all candidates are not known"))
        if not (close := self._close_to_best(side)):
            return self._without_candidates() if has_all_values else unknown
        try:
            best, is_tied = self._best_of(close, side), False
            level = best[0].value
        except Undecided:
            best, is_tied = sorted(close, key=lambda one: not is_exact(one.value)), True
            level = functools.reduce(arb.union, (ball(one.value) for one in best))
        methods: list[Callable[[], Attainment | None]] = [
            lambda: None if is_tied else _by_kind(best, side, verdict_at),
            self._by_compactness,
            lambda: self._by_growth(level, side),
            by_form := lambda: self._by_form(best[0].value, side),
            self._by_periods,
            lambda: self._as_a_parabola(verdict_at(best[0]), side),
            lambda: None if is_tied else self._by_cells(best[0], side),
            lambda: self._along_a_curve(level, side),
            lambda: self._by_trials(level, side),
        ]
        for method in methods if has_all_values else [by_form]:
            with contextlib.suppress(Undecided, Undefined), budget(_METHOD_BUDGET):
                if not (answer := method()):
                    continue
                if not answer.is_attained:
                    return answer
                remark = "; these values agree to many digits, but were not proved equal" * is_tied
                value = best[0].value if method is by_form else level
                return Attainment(True, say(f"{{}}{remark}", answer.reason), best, value, is_tied)
        if not has_all_values:
            return unknown
        reason = "if there is one, it is ${}$, but $f$ may be {} far out or near an open boundary"
        return Attainment(None, say(reason, written(level), _BETTER[side]))

    def _close_to_best(self, side: int) -> list[Candidate]:
        every = self._found.examples
        balls = [ball(one.value) * side for one in every]
        ceiling = min((x.upper() for x in balls), default=arb(0))
        return [one for one, x in zip(every, balls, strict=True) if not x > ceiling]

    def _best_of(self, close: Sequence[Candidate], side: int) -> list[Candidate]:
        best = [close[0]]
        with budget(_METHOD_BUDGET):
            for one in close[1:]:
                order = compare(self._exact_value(one), self._exact_value(best[0])) * side
                best = [one] if order < 0 else best if order else [*best, one]
        return best

    def _exact_value(self, one: Candidate) -> Real:
        function = self._found.function(one.face.formula)
        return one.value if is_exact(one.value) else function.value_at(one.place)

    @cached_property
    def _box(self) -> Box:
        return self._found.box or extent.bounding_box(self._problem)

    @cached_property
    def _is_closed(self) -> bool:
        return not self._problem.conditions or extent.is_closed(self._problem, self._box)

    def _by_compactness(self) -> Attainment | None:
        is_bounded = extent.lies_in_an_oval(self._problem) or all(
            side.is_bounded for side in self._box.values()
        )
        reason = say("the feasible set is closed and bounded")
        return Attainment(True, reason) if is_bounded and self._is_closed else None

    def _without_candidates(self) -> Attainment:
        with contextlib.suppress(Undecided, Undefined), budget(_METHOD_BUDGET):
            origin = dict.fromkeys(self._problem.variables, ZERO)
            flat = (face._replace(formula=build.ZERO) for face in self._faces)
            if self._by_compactness() or not any(
                any(Comparison(build.ZERO, face, origin).anywhere()) for face in flat
            ):
                return EMPTY
        return Attainment(False, say("it would be at a candidate, and there is none"))

    def _by_growth(self, level: Real, side: int) -> Attainment | None:
        function = self._found.function(self._problem.formula)
        p, every = function.polynomial, range(len(function.variables))
        is_worse = (p is not None and grows(p * side, every)) or (
            p is None and is_worse_far_away(function, level, side, self._box)
        )
        reason = say("the feasible set is closed, and $f$ is {} far out", _BETTER[-side])
        return Attainment(True, reason) if is_worse and self._is_closed else None

    def _by_periods(self) -> Attainment | None:
        problem = self._problem
        if not self._found.plateaus or problem.feasibility or not problem.has_flat_sides:
            return None
        periods = (p.periods() for p in self._found.plateaus if not p.face.is_rough)
        if (
            len(self._faces) > 1
            or linear.rank([x for p in periods for x in p or ()]) < self._graph.dimension
        ):
            return None
        return Attainment(True, say("$f$ is periodic in every feasible direction"))

    def _as_a_parabola(self, verdict: Verdict | None, side: int) -> Attainment | None:
        """On each feasible line through a local extremum, f is a line or a parabola."""
        problem, p = self._problem, self._found.function(self._problem.formula).polynomial
        highest = 1 if problem.feasibility else 2
        if p is None or p.total_degree() > highest or not problem.has_flat_sides:
            return None
        if verdict is None or verdict.kind != extremum(side):
            return None
        return Attainment(
            True, say("$f$ has degree {}, and the constraints are linear", int(p.total_degree()))
        )

    def _by_form(self, level: Real, side: int) -> Attainment | None:
        bound = range_of(self._problem.formula, self._box)[side < 0]
        if bound is None or known_sign(level - bound) != 0:
            return None
        reason = "by its form, $f {} {}$ at every feasible point"
        return Attainment(True, say(reason, "≥" if side > 0 else "≤", written(bound)))

    def _by_cells(self, best: Candidate, side: int) -> Attainment:
        for face in self._faces:
            for sign, place in Comparison(self._problem.formula, face, best.place).anywhere():
                if sign == -side:
                    return _beaten(place, side)
        reason = "exact elimination shows that $f$ is {} at no feasible point"
        return Attainment(True, say(reason, _BETTER[side]))

    @cached_property
    def _graph(self) -> Locus:
        """All solutions of the equations, with some variables given by the others."""
        problem, solver = self._problem, Solver(may_search=False)
        slacks = [c.slack for c in problem.equations]
        if not slacks:
            return Locus({}, [], len(problem.variables), [])
        if any(face.is_rough for face in self._faces):
            raise Undecided("the equations may have solutions on a kink")
        places, loci = solver.solve(slacks, problem.variables, problem.conditions)
        if places or len(loci) != 1 or solver.doubts or integers_in(*loci[0].residuals):
            raise Undecided("the equations do not describe a graph")
        return extent.as_graph(loci[0], problem, self._box)

    def _feasible(self, free: Place) -> Place | None:
        problem = self._problem
        for place in completed(Solutions([free], []), self._graph).places:
            if (is_inside := satisfies(place, problem.feasibility)) is None:
                raise Undecided("a point is too near the boundary")
            return {v: place[v] for v in problem.variables} if is_inside else None
        return None

    def _along_a_curve(self, level: Real, side: int) -> Attainment | None:
        """Between a candidate and the next open end, f is monotonic, so one value tells how."""
        problem, graph = self._problem, self._graph
        if graph.dimension != 1 or self._found.plateaus:
            return None
        on_curve = Restriction(
            Objective(problem.formula, problem.variables, problem.conditions), graph, []
        )
        (t,), solver = on_curve.free, Solver()
        ends = Solutions.union([solver.solve([c.subject], [t], []) for c in on_curve.conditions])
        if solver.doubts or ends.loci or any(map(integers_of, ends.places)) or problem.edges:
            return None
        stops = [(p[t], None) for p in ends.places]
        stops += [(one.place[t], one.value) for one in self._found.points]
        position = functools.cmp_to_key(compare)
        stops.sort(key=lambda stop: position(stop[0]))
        for (a, at_a), (b, at_b) in itertools.pairwise([(None, None), *stops, (None, None)]):
            if (at_a is not None and at_b is not None) or (
                a is not None and b is not None and not compare(a, b)
            ):
                continue
            low = None if a is None else ball(a).upper().fmpq()
            high = None if b is None else ball(b).lower().fmpq()
            if (place := self._feasible({t: simplest_between(low, high)})) is None:
                continue
            start = at_b if at_a is None else at_a
            if start is None or compare(evaluate(problem.formula, place), start) != side:
                bound = range_of(graph.restrict(problem.formula), {t: Range(a, b)})[side < 0]
                if bound is None or compare(bound, level) == -side:
                    return None
        reason = "beyond the outermost candidates $f$ is monotonic, and never gets {}"
        return Attainment(True, say(reason, _BETTER[side]))

    def _by_trials(self, level: Real, side: int) -> Attainment | None:
        for place in self._trials():
            with contextlib.suppress(Undecided, Undefined):
                if compare(evaluate(self._problem.formula, roughly(place)), level) == -side:
                    return _beaten(place, side)
        return None

    def _trials(self) -> Iterator[Place]:
        """Feasible points that are far out, or near a bound."""
        free = [v for v in self._problem.variables if v not in self._graph.values]
        ranges = [self._box[v] for v in free]
        options = [
            [*_TRIALS, *(end + step for end in r if end is not None for step in _TRIALS[4:6])]
            for r in ranges
        ]
        options = [[x for x in xs if r.holds(x)] for xs, r in zip(options, ranges, strict=True)]
        for chosen in itertools.islice(itertools.product(*options), _MOST_TRIALS):
            with contextlib.suppress(Undecided):
                if place := self._feasible(dict(zip(free, chosen, strict=True))):
                    yield place


def _by_kind(
    best: Sequence[Candidate], side: int, verdict_at: Callable[[Candidate], Verdict | None]
) -> Attainment | None:
    for one in best:
        verdict = verdict_at(one)
        if verdict and (
            verdict.kind == "saddle" or (verdict.kind == extremum(-side) and verdict.strict)
        ):
            reason = "no candidate has a {} value than ${}$, which is no local {}"
            return Attainment(False, say(reason, _BETTER[side], named(one.place), extremum(side)))
    return None


def _beaten(place: Place, side: int) -> Attainment:
    reason = "$f$ is {} at the feasible point ${}$ than at any candidate"
    return Attainment(False, say(reason, _BETTER[side], named(place)))
