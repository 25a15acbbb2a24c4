"""The whole job under constraints: find the candidates, classify them, and compare their values."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from matcalc.algebra.budget import budget
from matcalc.algebra.numbers import linear
from matcalc.algebra.numbers.bounds import Box, Range
from matcalc.algebra.numbers.elementary import sqrt
from matcalc.algebra.numbers.evaluation import Place, evaluate, sign_at
from matcalc.algebra.numbers.reals import Real, Undefined, ball, known_sign
from matcalc.budget import Undecided
from matcalc.critical.collected import Collected, Found
from matcalc.critical.constrained import extent
from matcalc.critical.constrained.attainment import Absolute, Attainment
from matcalc.critical.constrained.candidates import Candidate, Candidates, Plateau
from matcalc.critical.constrained.faces import Face, faces_of
from matcalc.critical.constrained.kinds import Examined, examined, looked_closer
from matcalc.critical.constrained.multipliers import ALONE
from matcalc.critical.constrained.plateaus import by_slope_inwards
from matcalc.critical.kinds.families import FamilyKind, Piece, Survey, from_examples
from matcalc.critical.kinds.periodic import periodic_kind
from matcalc.critical.kinds.points import Classified
from matcalc.critical.kinds.verdicts import Verdict, extremum
from matcalc.critical.objective import Objective
from matcalc.critical.problem import Problem
from matcalc.critical.recording import family_record, point_record, value_of
from matcalc.critical.records import Extreme, Family, Findings, Point, Value, point_order
from matcalc.critical.relations import inequality
from matcalc.critical.solving.lifting import rational_function
from matcalc.critical.solving.solutions import satisfies
from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.conditions import Condition
from matcalc.notation.sentences import Text, say

_SIDES = (1, -1)
_BUDGET = 100_000
_NONE_BETTER = {
    1: say("$f$ is smaller at no feasible point"),
    -1: say("$f$ is larger at no feasible point"),
}


def constrained(problem: Problem, effort: float) -> Findings:
    with budget(effort):
        faces = faces_of(problem)
    if problem.at is not None:
        return _at_one_point(problem, faces)
    box = _reach(problem, effort)
    whole = _Analysis(problem, faces, box, effort).findings()
    if not problem.box:
        return whole
    box = {
        v: box.get(v, Range()).within(problem.ranges().get(v, Range())) for v in problem.variables
    }
    boxed = _Analysis(problem, faces, box, effort)
    boxed.extremes = {}
    inside = boxed.findings(problem.box_conditions)
    known = {tuple(point.exact.values()): point for point in whole.points}
    points = [known.get(tuple(point.exact.values()), point) for point in inside.points]
    return replace(inside, points=points, extremes=whole.extremes)


def _reach(problem: Problem, effort: float) -> Box:
    """A box around the feasible set, for a search or a periodic function. Algebra needs none."""
    limits = [*(c.slack for c in problem.constraints), *(c.subject for c in problem.domain)]
    is_rational = all(rational_function(f, problem.variables) for f in limits)
    if is_rational and rational_function(problem.formula, problem.variables):
        return {}
    box = extent.bounding_box(problem)
    if is_rational and not all(side.is_bounded for side in box.values()):
        distance = build.add(*(build.power(v, build.TWO) for v in problem.variables))
        by_distance = replace(problem, formula=distance, box={})
        with contextlib.suppress(Undecided), budget(_BUDGET):
            farthest = _Analysis(by_distance, faces_of(by_distance), {}, effort).extremes[-1]
            if farthest.is_attained:
                radius = ball(sqrt(ball(farthest.value) + 1)).upper().ceil().fmpq()
                return {v: side.within(Range(-radius, radius)) for v, side in box.items()}
    return box


class _Analysis:
    def __init__(self, problem: Problem, faces: Sequence[Face], box: Box, effort: float) -> None:
        self._problem, self._faces = problem, faces
        self._found = found = Candidates(problem.variables, box)
        for face in faces:
            found.search(face, effort)
        is_isolated = True if found.has_all_values and not found.plateaus else None
        self._examined = {id(one): examined(found, one, is_isolated) for one in found.points}
        absolute = Absolute(problem, faces, found)
        self.extremes = {side: absolute.decide(side, self._verdict_at) for side in _SIDES}

    def _verdict_at(self, candidate: Candidate) -> Verdict | None:
        one = self._examined.get(id(candidate))
        return one and one.verdict

    def _global_sides(self, candidate: Candidate) -> list[int]:
        return [
            side
            for side, extreme in self.extremes.items()
            if not extreme.is_tied and any(best is candidate for best in extreme.best)
        ]

    def _is_beaten(self, candidate: Candidate, side: int) -> bool:
        if side in self.extremes and self.extremes[side].is_attained is False:
            return True
        own = ball(candidate.value) * side
        return any(ball(other.value) * side < own for other in self._found.examples)

    def _settled(self, one: Examined) -> Examined:
        sides = self._global_sides(one.candidate)
        if one.verdict.kind == "undecided" and sides:
            one = one.judged(Verdict(extremum(sides[0]), _NONE_BETTER[sides[0]]))
        one = looked_closer(self._problem, self._faces, one)
        verdict = one.verdict
        if verdict.kind not in ("minimum", "maximum"):
            return one
        if verdict is ALONE and sides == [-1]:
            verdict = Verdict("maximum", say("no other feasible point is near"))
        side = 1 if verdict.kind == "minimum" else -1
        is_global = side in sides or (False if self._is_beaten(one.candidate, side) else None)
        strict = verdict.strict
        if strict is None and self._found.has_all_values:
            # An extremum that is not strict has others beside it, and they are candidates too.
            levels = (x.value for plateau in self._found.plateaus for x in plateau.examples)
            strict = all(known_sign(level - one.candidate.value) for level in levels) or None
        return one.judged(verdict._replace(is_global=is_global, strict=strict))

    def findings(self, window: Sequence[Condition] = ()) -> Findings:
        found, problem = self._found, self._problem
        points = {
            key: _point_record(problem, self._settled(one))
            for key, one in self._examined.items()
            if satisfies(one.candidate.place, window) is not False
        }
        families = [
            (plateau, self._family(plateau))
            for plateau in found.plateaus
            if not window
            or Collected(problem).meets_window(Found(plateau.locus, None, plateau.face.conditions))
        ]

        def record(attainment: Attainment) -> Extreme:
            best = {id(one) for one in attainment.best} if attainment.is_attained else set()
            return Extreme(
                attainment.is_attained,
                attainment.reason,
                value_of(attainment.value) if best else None,
                sorted((x for key, x in points.items() if key in best), key=point_order),
                [family for plateau, family in families if best & set(map(id, plateau.examples))],
            )

        names = dict(zip(problem.variables, problem.names, strict=True))
        return Findings(
            sorted(points.values(), key=point_order),
            [family for _, family in families],
            doubts=found.doubts.reasons,
            searched={names[v]: ends for v, ends in found.doubts.searched.items()},
            ran_out=found.doubts.ran_out,
            extremes={extremum(side): record(one) for side, one in self.extremes.items()},
        )

    def _family(self, plateau: Plateau) -> Family:
        face, locus, examples, has_all_values = plateau
        within = [c for c in face.conditions if c not in self._problem.conditions]
        within = [c for c in within if not _holds_all_along(plateau, c)]
        value = examples[0].value if has_all_values and len(examples) == 1 else None
        kind = None
        with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
            kind = self._proved_kind(plateau, value)
        kind = kind or from_examples([self._member(face, one.place) for one in examples])
        family = family_record(self._problem, locus, kind._replace(value=value), within)
        return replace(family, active=tuple(c.text for c in face.active))

    def _member(self, face: Face, place: Place) -> Classified:
        candidate = Candidate(face, place, self._found.function(face.formula).best_value_at(place))
        one = examined(self._found, candidate, False)
        return looked_closer(self._problem, self._faces, one).point

    def _proved_kind(self, plateau: Plateau, value: Real | None) -> FamilyKind | None:
        face, locus, (example, *_), _ = plateau
        if value is not None and (sides := self._global_sides(example)):
            verdict = Verdict(extremum(sides[0]), _NONE_BETTER[sides[0]], is_global=True)
            point = Classified(example.place, value, None, None, verdict)
            return FamilyKind([Piece(Text(""), point)], True, verdict.reason, value, True)
        if not face.is_rough and plateau.periods():
            point = self._member(face, example.place)
            return FamilyKind([Piece(Text(""), point)], True, point.verdict.reason)
        if face.equations:
            return by_slope_inwards(plateau, lambda place: self._member(face, place))
        objective = Objective(face.formula, self._problem.variables, face.conditions)
        if locus.dimension:
            others = [other.locus for other in self._found.plateaus if other.face is face]
            kind = Survey(objective, locus, others).kind()
        else:
            place = {v: evaluate(locus.values[v]) for v in objective.variables}
            kind = periodic_kind(Objective(face.formula, objective.variables), place, None)
        return kind and kind._replace(is_global=None)


def _holds_all_along(plateau: Plateau, condition: Condition) -> bool:
    with contextlib.suppress(Undecided, Undefined):
        return bool(sign_at(plateau.locus.restrict(condition.subject), {}))
    return False


def _point_record(problem: Problem, one: Examined) -> Point:
    face, regular = one.candidate.face, one.regular
    point = point_record(problem, one.point)
    multipliers: dict[str, Value] | None = None if face.active or face.is_rough else {}
    if regular:
        names = (problem.multipliers[c].name for c in face.active)
        multipliers = dict(zip(names, map(value_of, regular.multipliers), strict=True))
    return replace(
        point,
        active=tuple(c.text for c in face.active),
        multipliers=multipliers,
        irregular="no derivative" if face.is_rough else "singular point" if one.is_singular else "",
        test=point.kind if one.is_by_test and point.kind != "undecided" else point.test,
    )


def _at_one_point(problem: Problem, faces: Sequence[Face]) -> Findings:
    assert problem.at is not None
    place = {v: evaluate(x) for v, x in problem.at.items()}
    needs = [(inequality(c), [c]) for c in (*problem.domain, *problem.box_conditions)]
    needs += [(c.text, c.conditions) for c in problem.constraints]
    for text, conditions in needs:
        if satisfies(place, conditions) is False:
            raise MatcalcError(f"the point is not feasible: it breaks {text}")
    homes = (
        face
        for face in faces
        if satisfies(place, face.conditions) and all(sign_at(e, place) == 0 for e in face.equations)
    )
    if (face := next(homes, None)) is None:
        raise Undecided("it stayed open which constraints are active at the point")
    found = Candidates(problem.variables, {})
    function = found.function(face.formula)
    normals = [found.function(equation).gradient_at(place) for equation in face.equations]
    slopes = function.gradient_at(place)
    if linear.rank([*normals, slopes]) > len(normals):
        return Findings(gradient=tuple(map(value_of, slopes)))
    one = examined(found, Candidate(face, place, function.value_at(place)), None)
    return Findings([_point_record(problem, looked_closer(problem, faces, one))])
