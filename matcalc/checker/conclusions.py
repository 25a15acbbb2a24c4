"""Conclusions in words, set against what the engines for critical points and convexity find."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from matcalc.checker import costs, lagrange
from matcalc.checker.context import Context
from matcalc.checker.points import Match, compare, locate, written
from matcalc.checker.questions import Question, key_of, with_unknowns
from matcalc.checker.rivals import Rival
from matcalc.documents import terms
from matcalc.documents.records import Conclusion, Spot
from matcalc.errors import MatcalcError
from matcalc.judge.judging import judge_literally
from matcalc.judge.steps import Step, written_names
from matcalc.notation.statements import between, outermost
from matcalc.parsing.lexer import tokenize
from matcalc.parsing.vocabulary import RELATIONS

if TYPE_CHECKING:
    from matcalc.critical.records import Findings, Point

_CURVATURES = ("convex", "concave")


class Outcome(NamedTuple):
    """`false` needs a complete and exact answer. Anything less is `open`."""

    status: Literal["false", "open", "agrees", "proved"]
    reason: str = ""
    is_omission: bool = False


_ORDER = ("false", "open", "agrees", "proved")
_PROVED = Outcome("proved")
_BY_MATCH = {Match.EXACT: _PROVED, Match.ROUNDED: Outcome("agrees", "to the precision written")}


@dataclass(eq=False)
class Concluded:
    said: Conclusion
    question: Question
    context: Context

    @classmethod
    def of(cls, said: Conclusion, context: Context) -> Concluded | None:
        """None if it is not about a function that we know."""
        question = context.questions.about(said.owner)
        if question is None or (said.quantity and not question.constraints):
            return None
        if question.constrained_in not in (None, *context.part.lineage):
            question = replace(question, has_unread=True)
        if said.kind in _CURVATURES:
            return cls(said, question, context.copy())
        if said.curve and not _may_be_family(question, said.curve):
            return None
        fits = all(_split(question, spot) is not None for spot in said.points)
        return cls(said, question, context.copy()) if fits and question.is_numeric else None

    def outcome(self) -> Outcome:
        if not self.question.is_meant_in(self.context.part):
            return Outcome("open", "it is not clear which function this is about")
        try:
            if self.said.kind in _CURVATURES:
                return self._of_curvature()
            if self.said.curve:
                return self._of_curve()
            outcome = min(self._outcomes(), key=lambda one: _ORDER.index(one.status))
        except MatcalcError as refusal:
            return Outcome("open", refusal.message)
        if self.said.quantity and outcome.status != "open":
            # A distance is often the root of what was minimized.
            found = outcome.reason if outcome.status == "false" else "this is so of the function"
            return Outcome("open", f"{found}, but the {self.said.quantity} may be another quantity")
        is_local = self.said.scope == "local" and not self.said.is_complete
        if self._has_unread_region and outcome.status != "false" and not is_local:
            return Outcome("open", "the region of this problem could not be read")
        return outcome

    # How else a false one may be explained

    @property
    def _has_unread_region(self) -> bool:
        is_mentioned = self.context.questions.is_mentioned("region", self.context.part)
        return self.question.has_unread or (is_mentioned and not self.question.constraints)

    def rivals(self) -> Iterator[Rival]:
        said, question, context = self.said, self.question, self.context
        if self._has_unread_region or (said.kind in _CURVATURES and question.constraints):
            yield Rival(costs.UNREAD_MEANING, "it may be meant on a region that was not read")
        is_piece = context.questions.is_mentioned("piece", context.part) or context.part.is_case
        if is_piece and said.scope != "global":
            yield Rival(costs.UNREAD_MEANING, "it may be meant of one case or edge")
        if not said.owner and context.questions.rivals_of(question):
            yield Rival(costs.UNREAD_MEANING, "it may be about another function")
        if question.part.section not in context.part.lineage:
            yield Rival(costs.UNREAD_MEANING, "the function was defined under another heading")
        names = question.step(question.body).parse(question.body).survey.names.keys()
        now, then = context.scope.declarations, question.scope.declarations
        added = (now[name].properties for name in names & now.keys() if now[name] != then.get(name))
        if not question.constraints and any(added):
            yield Rival(costs.UNREAD_MEANING, "it may rest on what was said after the definition")
        if not question.is_numeric and any(
            one.speaks_of(set(names)) for one in context.part.all_unread
        ):
            yield Rival(costs.UNREAD_MEANING, "it may rest on what the text says")

    # Convexity

    def _of_curvature(self) -> Outcome:
        from matcalc.convex.api import convexity

        said = self.said
        question = replace(self.question, scope=self.question.scope.copy())
        question.scope.declarations.update(self.context.scope.declarations)
        answer = convexity(*question.as_asked)
        found = str(answer.headline)
        if answer.verdict == "undecided":
            return Outcome("open", found)
        holds = answer.verdict in (said.kind, "affine")
        if holds and said.is_strict and not answer.is_strict and answer.verdict != "affine":
            return Outcome("open", f"{found}, but it was not shown to be strictly so")
        holds &= not (said.is_strict and answer.verdict == "affine")
        if said.is_denied and question.constraints:
            return Outcome("open", "convexity is not decided on a region")
        if holds != said.is_denied:
            return _PROVED
        # "Neither" is for some values of the other symbols, which the writer may have excluded.
        has_parameters = any(
            name not in question.variables
            for name in question.step(question.body).parse(question.body).survey.names
        )
        return Outcome("open" if answer.verdict == "neither" and has_parameters else "false", found)

    # Points and values

    def _outcomes(self) -> Iterator[Outcome]:
        said, findings = self.said, self.question.findings
        outcomes = {spot: self._of_spot(spot) for spot in said.points}
        # (±1, ±1) is two points to some writers, and four to others.
        fitting = [
            one for spot, one in outcomes.items() if spot.is_optional and one.status != "false"
        ]
        for spot, outcome in outcomes.items():
            if not (spot.is_optional and outcome.status == "false" and len(fitting) > 1):
                yield outcome
        if said.kind == "critical" and said.is_complete:
            yield self._of_list(findings)
        elif said.is_denied:
            yield self._of_absence(findings)
        elif not said.points:
            yield self._of_value(findings)

    def _of_curve(self) -> Outcome:
        """Its points are critical if they all lie on one family."""
        premises = tuple(step.statement() for step in relations_in(self.question, self.said.curve))
        for family in self.question.findings.families:
            steps = relations_in(self.question, map(str, (*family.equations, *family.within)))
            if all(judge_literally(replace(one, premises=premises)).holds for one in steps):
                return _PROVED
        return Outcome("open", "it was not shown that all these points are critical")

    def _of_spot(self, spot: Spot) -> Outcome:
        question, findings = self.question, self.question.findings
        coordinates, extra = _split(question, spot) or ([], "")
        name = (
            f"({', '.join(coordinates)})"
            if coordinates[1:]
            else f"{question.by[0]} = {coordinates[0]}"
        )
        point, match = locate(coordinates, findings)
        if point is None and (findings.families or findings.rough_sets or not findings.complete):
            if any("." in one for one in coordinates):
                return Outcome("open", f"{name} is rounded, and the list of points is not finite")
            findings = question.find(coordinates)
            point, match = locate(coordinates, findings)
        if point is None:
            if match is Match.NEAR or not findings.complete or findings.rough_sets:
                return Outcome("open", f"it was not decided whether {name} is a critical point")
            what = "a candidate for an extremum" if question.constraints else "a critical point"
            listed = ", ".join(map(written, question.findings.points[:8]))
            return Outcome(
                "false", f"{name} is not {what}" + f"; those are {listed}" * bool(listed)
            )
        outcomes = [_BY_MATCH[match], self._of_kind(point, name)]
        if value := self.said.value or extra:
            outcome = _BY_MATCH.get(compare(value, point.value))
            status: Literal["open", "false"] = "open" if extra and question.constraints else "false"
            outcomes.append(
                outcome or Outcome(status, f"the value at {name} is {written(point.value)}")
            )
        outcomes += [self._of_multiplier(point, spot, *pair) for pair in spot.multipliers]
        return min(outcomes, key=lambda one: _ORDER.index(one.status))

    def _of_multiplier(self, point: Point, spot: Spot, name: str, value: str) -> Outcome:
        names = [key_of(one) for one, _ in spot.multipliers]
        known = lagrange.multipliers_at(point, names).get(key_of(name))
        signs = lagrange.signs(self.question, self.context.scope) or ["+", "-"]
        for sign in signs if known else ():
            if known and (outcome := _BY_MATCH.get(compare(f"{sign}({value})", known))):
                return outcome
        if known is None or len(self.question.constraints) > 1 or len(signs) != 1:
            return Outcome("open", f"{name} depends on how the Lagrangian is written")
        return Outcome("false", f"{signs[0].strip('+')}{name} is {written(known)} there")

    def _is_global(self, point: Point) -> bool | None:
        extreme = self.question.findings.extremes.get(self.said.kind)
        if extreme is None or extreme.attained is None or point.is_global is not None:
            return point.is_global
        return extreme.attained and extreme.value == point.value

    @property
    def _means_global(self) -> bool:
        """Under constraints, "the maximum" is the absolute one if there is one."""
        extreme = self.question.findings.extremes.get(self.said.kind)
        is_implied = self.said.scope == "best" and self.question.constraints
        return self.said.scope == "global" or bool(is_implied and extreme and extreme.attained)

    def _of_kind(self, point: Point, name: str) -> Outcome:
        said = self.said
        if said.kind in ("critical", "candidate"):
            return _PROVED
        if point.kind == "undecided":
            return Outcome("open", f"the kind of {name} was not decided")
        if point.kind != said.kind:
            kind = "saddle point" if point.kind == "saddle" else f"local {point.kind}"
            return Outcome("false", f"{name} is a {kind}")
        if said.kind == "saddle":
            return _PROVED
        demands = {"strict": point.strict} if said.is_strict else {}
        demands |= {"global": self._is_global(point)} if self._means_global else {}
        for quality, is_met in demands.items():
            if is_met is None:
                return Outcome(
                    "open", f"whether this local {said.kind} is {quality} was not decided"
                )
            if not is_met:
                return Outcome("false", f"{name} is a local {said.kind}, but not a {quality} one")
        return _PROVED

    def _of_list(self, findings: Findings) -> Outcome:
        """On a region, the critical points are those inside it."""
        listed = [_split(self.question, spot) for spot in self.said.points]
        named = [locate(one[0], findings)[0] for one in listed if one]
        is_region = len(self.question.equations) < len(self.question.constraints)
        for point in findings.points:
            if point not in named and not (point.irregular or (is_region and point.active)):
                return Outcome("false", f"the critical point {written(point)} is missing", True)
        if families := [one for one in findings.families if not (is_region and one.active)]:
            where = ", ".join(map(str, families[0].equations))
            status: Literal["open", "false"] = "open" if families[0].integers else "false"
            return Outcome(status, f"there are also critical points where {where}", True)
        return (
            _PROVED if findings.complete else Outcome("open", "there may be more critical points")
        )

    def _of_absence(self, findings: Findings) -> Outcome:
        said, extreme = self.said, findings.extremes.get(self.said.kind)
        is_global = said.scope == "global" or (said.scope == "best" and extreme is not None)
        if is_global and extreme and extreme.attained is not None:
            return (
                Outcome("false", f"the absolute {said.kind} is attained")
                if extreme.attained
                else _PROVED
            )
        points = [*findings.points, *findings.rough_points]
        alike = [one for one in points if one.kind in (said.kind, "undecided") and not one.active]
        alike = [one for one in alike if not is_global or one.is_global is not False]
        for point in alike:
            if point.kind == said.kind and (point.is_global or not is_global):
                return Outcome("false", f"there is one, at {written(point)}")
        is_open = alike or findings.families or findings.rough_sets or not findings.complete
        return (
            Outcome("open", "this was not decided")
            if is_open or self.question.constraints
            else _PROVED
        )

    def _of_value(self, findings: Findings) -> Outcome:
        said, extreme = self.said, findings.extremes.get(self.said.kind)
        points = [*findings.points, *findings.rough_points]
        points += [part.example for family in findings.families for part in family.parts]
        if self._means_global and extreme and extreme.attained is False:
            return Outcome("false", f"there is no absolute {said.kind}: {extreme.reason}")
        alike = [one for one in points if one.kind == said.kind]
        values = [one.value for one in alike if not self._means_global or self._is_global(one)]
        if self._means_global and extreme and extreme.value:
            values = [extreme.value]
        for value in values:
            if outcome := _BY_MATCH.get(compare(said.value, value)):
                return outcome
        places = (x for one in alike for x in one.coordinates.values() if len(one.coordinates) == 1)
        if any(compare(said.value, x) for x in places):
            return Outcome("open", f"{said.value} is where the {said.kind} is, and not its value")
        is_listed = findings.complete and not (findings.families or findings.rough_sets)
        is_listed &= all(one.kind != "undecided" for one in points)
        if values and (is_listed or self._means_global):
            return Outcome(
                "false", f"the {said.kind} is {' or '.join(dict.fromkeys(map(written, values)))}"
            )
        if is_listed and all(one.is_global is False for one in alike) and not extreme:
            return Outcome("false", f"there is no {'absolute' if alike else 'local'} {said.kind}")
        return Outcome("open", f"the {said.kind} was not decided")


def relations_in(question: Question, texts: Iterable[str]) -> Iterator[Step]:
    scope = with_unknowns(question.scope, question.variables)
    for text in terms.cut(", ".join(texts), ","):
        marks = outermost(tokenize(text), RELATIONS)
        sides = [text[start:end] for start, end in between(text, marks)]
        for mark, (left, right) in zip(marks, itertools.pairwise(sides), strict=True):
            yield Step(left, mark.kind, right, scope)


def _may_be_family(question: Question, texts: tuple[str, ...]) -> bool:
    """Fewer equations than variables, of a function whose critical points are not isolated."""
    with contextlib.suppress(MatcalcError):
        steps = list(relations_in(question, texts))
        names = {
            name for one in steps for name in written_names(one.left) + written_names(one.right)
        }
        count = sum(one.sign == "=" for one in steps)
        is_plain = all(one.sign in "=<>≤≥" and "," not in one.text for one in steps)
        if is_plain and names <= set(question.variables) and 0 < count < len(question.variables):
            return question.has_families
    return False


def _split(question: Question, spot: Spot) -> tuple[list[str], str] | None:
    """The coordinates, and the height if it is a point of the graph, as (1, 1, −1) is."""
    if (coordinates := question.coordinates(spot)) is not None:
        return coordinates, ""
    *others, (name, last) = spot.coordinates
    if re.fullmatch(r"\d|[yz]", name) and others:
        coordinates = question.coordinates(Spot(tuple(others)))
    return None if coordinates is None else (coordinates, last)
