"""The kind of a candidate, relative to the feasible set."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from matcalc.algebra.budget import budget
from matcalc.algebra.numbers.evaluation import roughly
from matcalc.algebra.numbers.reals import Undefined
from matcalc.budget import Undecided
from matcalc.critical.constrained.candidates import Candidate, Candidates
from matcalc.critical.constrained.comparison import Comparison
from matcalc.critical.constrained.faces import Face
from matcalc.critical.constrained.multipliers import ALONE, Regular, Singular
from matcalc.critical.kinds.at_kinks import RoughPoint
from matcalc.critical.kinds.points import OPEN, Classified, classify, first_verdict
from matcalc.critical.kinds.verdicts import Verdict, extremum
from matcalc.critical.objective import degree_of
from matcalc.critical.problem import Problem
from matcalc.notation.sentences import say

_BUDGET = 60_000


class Examined(NamedTuple):
    candidate: Candidate
    point: Classified
    regular: Regular | None = None  # if it has multipliers
    is_singular: bool = False
    is_by_test: bool = False  # the multipliers and second derivatives gave the verdict

    @property
    def verdict(self) -> Verdict:
        return self.point.verdict

    def judged(self, verdict: Verdict) -> Examined:
        return self._replace(point=self.point._replace(verdict=verdict))


def examined(found: Candidates, candidate: Candidate, is_isolated: bool | None) -> Examined:
    """By the tests that look at the point's own derivatives alone."""
    face, place, value = candidate
    function = found.function(face.formula)
    best = Examined(candidate, Classified(place, value, None, None, OPEN))
    if face.is_rough:
        return best
    if not face.active:
        point = classify(function, place, is_isolated, allowance=_BUDGET)
        return best._replace(point=point).judged(point.verdict._replace(is_global=None))
    slacks = [found.function(equation) for equation in face.equations]
    for attempt in (place, roughly(place))[:: 1 if degree_of(place) <= 8 else -1]:
        try:
            with budget(_BUDGET):
                regular = Regular(function, slacks, face.active, attempt)
                best = best._replace(regular=regular)
                if verdict := regular.by_second_order():
                    return best._replace(is_by_test=True).judged(verdict)
                return best
        except Singular:
            return best._replace(is_singular=True)
        except (Undecided, Undefined):
            continue
    return best


def looked_closer(problem: Problem, faces: Sequence[Face], one: Examined) -> Examined:
    """Where those tests are silent."""
    if one.verdict.kind != "undecided":
        return one
    methods: list[Callable[[], Verdict | None]] = [
        lambda: one.regular.by_series() if one.regular else None,
        lambda: _by_cells(problem, faces, one.candidate),
        lambda: _without_constraints(problem, one.candidate),
    ]
    return one.judged(first_verdict(methods))


def _by_cells(problem: Problem, faces: Sequence[Face], candidate: Candidate) -> Verdict:
    signs: set[int] = set()
    for face in faces:
        if set(face.active) <= set(candidate.face.active):
            signs |= Comparison(problem.formula, face, candidate.place).nearby()
            if signs >= {1, -1}:
                reason = "$f$ rises on some feasible pieces that meet here, and falls on others"
                return Verdict("saddle", say(reason))
    if not signs:
        return ALONE
    if signs == {0}:
        return Verdict("minimum", say("$f$ is constant here, so this is a maximum as well"), False)
    (side,) = signs - {0}
    reason = "$f$ {} on none of the pieces of the feasible set that meet here"
    strict = False if 0 in signs else None
    return Verdict(extremum(side), say(reason, "falls" if side > 0 else "rises"), strict)


def _without_constraints(problem: Problem, candidate: Candidate) -> Verdict | None:
    """An extremum over the whole domain is one over the feasible set too."""
    if not candidate.face.is_rough:
        return None
    with contextlib.suppress(Undecided, Undefined):
        verdict = RoughPoint(problem.objective(), candidate.place).classified().verdict
        if not candidate.face.active:
            return verdict._replace(is_global=None)
        if verdict.kind in ("minimum", "maximum"):
            return Verdict(verdict.kind, verdict.reason)
    return None
