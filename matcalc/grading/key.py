"""The key: an ordinary solution, which is checked, and whose answers are picked out."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from matcalc.checker import results
from matcalc.checker.context import Context
from matcalc.checker.lines import Line, Role, is_literal
from matcalc.checker.outline import begins_solution
from matcalc.documents import records
from matcalc.documents.located import Switch
from matcalc.documents.passages import Passage
from matcalc.documents.structure import PART
from matcalc.errors import MatcalcError
from matcalc.grading.outline import Address, Entry, is_within, outline_of
from matcalc.grading.points import Point, is_tuple, points_in
from matcalc.grading.records import KeyAnswer
from matcalc.grading.subjects import Subject, subject_of
from matcalc.grading.work import Result, Work
from matcalc.judge.steps import Step, free_names, names_in, read_step, written_names
from matcalc.parsing.scope import Definition, Statement

_ASKS_FOR_POINTS = re.compile(
    r"\b(?:find|determine|classify)\b.*\b(?:critical|stationary) points", re.I
)
_KINDS = ("scalar", "vector", "row", "matrix")


@dataclass(eq=False)
class Expected:
    """One answer of the key, with all that is known where it stands."""

    result: Result
    context: Context
    step: Step  # subject = value
    hypotheses: list[Step]
    examples: dict[str, Definition]  # numbers that earlier parts gave to its symbols

    @property
    def is_verified(self) -> bool:
        claims = [line for line in self.result.lines if line.role is not Role.DEFINITION]
        return bool(claims) and all(line.is_verified for line in claims)

    @cached_property
    def subject(self) -> Subject | None:
        return subject_of(self.step, self.step.left)

    @property
    def may_be_a_step(self) -> bool:
        """Without a box, an identity or an unverified line may only be where one proof ends."""
        subject = self.subject
        is_identity = subject is not None and subject.is_formula and not subject.by
        return not self.result.is_boxed and (is_identity or not self.is_verified)

    @cached_property
    def stated(self) -> set[str]:
        """The names of the question. The key's other names are its own abbreviations."""
        texts = [self.step.left]
        for line in self.result.lines[-1:]:
            texts += [objective.text for objective in results.objectives(line)]
        if not self.result.lines:
            texts += [objective.text for objective in self.context.objectives]
        readable = [self.step.parse(text) for text in texts if not self.step.obstacle(text)]
        return names_in(self.step.scope, *readable)

    @cached_property
    def symbols(self) -> set[str]:
        """What the problem is given in terms of. No submission can define these."""
        names = self.stated | free_names(self.step, self.step.right)
        return (names | self.step.scope.declarations.keys()) - self.step.scope.definitions.keys()

    @cached_property
    def written(self) -> set[str]:
        """Every name that means something to the key here."""
        names = {*written_names(self.step.left), *written_names(self.step.right)}
        return names | self.symbols | self.step.scope.definitions.keys()

    @cached_property
    def given(self) -> tuple[Statement, ...]:
        found = []
        for step in self.hypotheses:
            with contextlib.suppress(MatcalcError):
                found += [step.statement()] * bool(free_names(step, step.left) & self.symbols)
        return tuple(found)


@dataclass(eq=False)
class Problem:
    name: str
    address: Address
    answers: list[Expected] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)  # if the answer is a point, or a set of them
    source: str = ""
    is_concluded: bool = False  # its points are those of a conclusion that was verified

    @property
    def variables(self) -> tuple[str, ...]:
        return _variables(self.answers[0].context)

    @property
    def is_one_formula(self) -> bool:
        """Its point is written as w = (1, 2), and not as x = 1 and y = 2."""
        return is_tuple(self.answers[-1].result.value)

    @property
    def summary(self) -> KeyAnswer:
        line = self.answers[0].result.place.line if self.answers else None
        is_verified = bool(self.answers) and all(one.is_verified for one in self.answers)
        return KeyAnswer(self.name, self.source, line, is_verified or self.is_concluded)


class Key:
    def __init__(
        self, document: records.Document, let: str, layout: str | None, deadline: float
    ) -> None:
        self.let, self.layout = let, layout
        self.texts = [one.text for one in document.formulas]
        self.outline = outline_of(document, list(_obeying(document)), {})
        self.work = Work(document, self.outline.entries, let, layout, deadline)
        self.wrong_steps = [claim for _, claim in self.work.claims if claim.verdict == "wrong"]
        self.problems = [self._problem(address) for address in self._addresses()]

    def _addresses(self) -> list[Address]:
        """The innermost parts, and others with a box of their own. "Instructions" is none."""
        outline = self.outline
        boxed = {one.address for one in self.work.results if one.is_boxed}
        worked = {one.address for one in self.work.results} | {at for at, _ in self.work.claims}
        return [
            address
            for address, name in outline.names.items()
            if address in boxed or not outline.children(address)
            if address in worked or name[0].isdigit()
        ] or [()]

    def _problem(self, address: Address) -> Problem:
        problem = Problem(self.outline.names.get(address, "1"), address)
        found = [one for one in self.work.results if one.address == address or not address]
        stated = [one for one in found if not (one.is_in_question or _defines_function(one))]
        boxed = [one for one in found if one.is_boxed]
        boxed = [one for one in boxed if not any(_is_entry(one, other) for other in boxed)]
        # Where the box holds an inequality or words, the last equation is only a step.
        has_box = any(one.boxes for one in self.work.passages(address))
        chosen = boxed if has_box or boxed else stated[-1:]
        context = self._context_before(boxed[-1].position if boxed else math.inf, address)
        if boxed:
            passages = list(dict.fromkeys(one.passage for one in boxed if one.passage))
            problem.points = _points([box.text for one in passages for box in one.boxes], context)
        elif not has_box and (passages := self._stating_points(address, chosen, context)):
            problem.points = _points([one.text for one in passages], context)
            last = passages[-1]
            said = (one for _, one in self.work.claims if one.line == last.place.line)
            problem.is_concluded = {one.verdict for one in said} == {"proved"}
            if not (chosen and chosen[0].passage is last):
                chosen = [Result("", str(problem.points[0]), last.place, address, math.inf, last)]
        if len(problem.points) == 1 and not is_tuple(value := chosen[-1].value):
            # In "the maximum is 5, at (3, 4)" the point is not the answer.
            is_coordinate = chosen[-1].subject and value in problem.points[0].coordinates
            problem.points = problem.points if is_coordinate else []
        elif problem.points and chosen[-1].subject:
            # Nor are the values in "y = 0 or y = 1, so the loss is …".
            is_listed = points_in(chosen[-1].source, ()) or not problem.points[0].name
            problem.points = problem.points if is_listed else []
        problem.answers = [self._expected(one) for one in chosen]
        problem.source = "; ".join(one.source for one in chosen)
        if problem.points[1:] or (problem.points and not problem.is_one_formula):
            problem.source = ", ".join(map(str, problem.points))
        return problem

    def _stating_points(
        self, address: Address, last: list[Result], context: Context
    ) -> list[Passage]:
        """The last sentence with points, if no result follows; or all, if all are asked for."""
        passages = self.work.passages(address)
        stating = [one for one in passages if _points([one.text], context)]
        words = (
            one.text for at, one in self.work.entries if at == address and isinstance(one, Passage)
        )
        if any(map(_ASKS_FOR_POINTS.search, words)):
            return [one for one in stating if not one.words[0].strip().lower().startswith("let")]
        start = next((at for at, one in enumerate(passages) if last and one is last[0].passage), 0)
        return [one for one in stating[-1:] if one in passages[start:]]

    def quotes(self, result: Result) -> bool:
        """Whether a submission's formula is one of the key's that is no answer."""
        return "".join(result.source.split()) in self._questions

    @cached_property
    def _questions(self) -> set[str]:
        answers = {one.result.source for problem in self.problems for one in problem.answers}
        found = {one.source for one in self.work.results if one.subject} - answers
        return {"".join(source.split()) for source in found}

    def _context_before(self, position: float, address: Address) -> Context:
        work = self.work
        for line in reversed(work.lines):
            own = work.address_of(line)
            if work.position_of(line) <= position and own[:1] in ((), address[:1]):
                context = line.context.copy()
                if line.head and line.role is Role.DEFINITION:
                    with contextlib.suppress(MatcalcError):
                        context.define(line.step.left, *line.head, line.step.parse(line.step.right))
                return context
        return Context.starting_with(self.let, self.layout, self.texts)

    def _expected(self, result: Result) -> Expected:
        if result.lines:
            first, last = result.lines[0], result.lines[-1]
            context = first.context
            step = replace(first.step, left=result.subject, sign="=", right=result.value)
            step = _with_kinds(replace(step, conventions=(last.proof or step).conventions))
        else:
            context = self._context_before(result.position, result.address)
            step = Step("", "=", result.value, context.scope)
        examples = _examples(step, context)
        step = step.without_definitions(examples)
        lineage, work = context.part.lineage, self.work
        hypotheses = [one.step for one in work.suppositions if one.context.part in lineage]
        hypotheses += [
            line.step
            for line in work.lines
            if work.position_of(line) < result.position and line not in result.lines
            if line.context.part in lineage and _is_hypothesis(line)
        ]
        return Expected(result, context, step, hypotheses, examples)

    def statement_of(self, address: Address) -> list[Entry]:
        """What the key says under this heading before it begins to work, without abbreviations."""
        problems = (one for one in self.problems if is_within(one.address, address))
        answers = [answer for problem in problems for answer in problem.answers]
        stated = {name for answer in answers for name in answer.stated}
        lines: dict[int, list[Line]] = {}
        for line in self.work.lines:
            lines.setdefault(id(self.work.entries[self.work.position_of(line)][1]), []).append(line)
        answering = {line for answer in answers for line in answer.result.lines}
        items: list[Entry] = []
        for entry in (entry for own, entry in self.work.entries if own == address):
            if isinstance(entry, records.Formula):
                own = lines.get(id(entry), [])
                if any(one in answering or not _is_premise(one) for one in own):
                    break
                is_private = any(one.head and one.head.written.base not in stated for one in own)
                if not is_private and (own or not entry.display):
                    items.append(replace(entry, block=-1 - entry.block))
            elif isinstance(entry, records.Scope) and begins_solution(entry):
                break
            elif isinstance(entry, Passage):  # for its constraints; a question concludes nothing
                items.append(replace(entry, is_asked=True))
            elif not isinstance(entry, records.Scope | records.Skipped):
                items.append(entry)
        # With this, no row of the submission continues a chain of the key.
        end = records.Scope(PART, "Solution", records.Place(None, 0, 0), part=True)
        return [] if all(isinstance(one, Passage) for one in items) else [*items, end]


def _obeying(document: records.Document) -> Iterator[Entry]:
    is_on = True
    for entry in document.transcript:
        if isinstance(entry, Switch):
            is_on = entry.on
        elif is_on or not isinstance(entry, records.Formula | records.Skipped | Passage):
            yield entry


def _is_hypothesis(line: Line) -> bool:
    is_supposed = line.role is Role.HYPOTHESIS and line.chain.variable is None
    return is_supposed and not line.is_declaration and not line.context.part.is_case


def _is_premise(line: Line) -> bool:
    is_stated = line.role in (Role.DEFINITION, Role.HYPOTHESIS, Role.SIDE_CONDITION)
    return is_stated and line.is_first and line.chain.variable is None


def _examples(step: Step, context: Context) -> dict[str, Definition]:
    """An answer that is still written with w is not meant only for the w = (1, 2) of part (a)."""
    used = {name: step.scope.definitions.get(name) for name in written_names(step.right)}
    return {
        name: one
        for name, one in used.items()
        if one and context.is_inherited(name) and is_literal(one.body.tree)
    }


def _is_entry(part: Result, whole: Result) -> bool:
    """(∇f)ₖ = … beside ∇f = … is the same answer once more."""
    step = part.lines[0].step if part.lines and whole.subject else None
    if step is None or step.obstacle(part.subject) or step.obstacle(whole.subject):
        return False
    tree = step.parse(part.subject).tree
    return tree.kind == "entry" and repr(tree.parts[0].bare) == repr(step.parse(whole.subject).tree)


def _defines_function(result: Result) -> bool:
    if len(result.lines) != 1:
        return False
    (line,) = result.lines
    is_function = line.head is not None and bool(line.head.parameters)
    is_first = line.opens_part and not line.link.is_concluded and not line.context.objectives
    is_moment = line.statement is not None and line.statement.left.tree.kind == "moment"
    return line.role is Role.DEFINITION and is_function and is_first and not is_moment


def _variables(context: Context) -> tuple[str, ...]:
    return next((one.variables for one in reversed(context.objectives) if one.variables), ())


def _points(texts: list[str], context: Context) -> list[Point]:
    """Those with the most coordinates. A lone number is an ordinary answer."""
    found = points_in(" ; ".join(texts), _variables(context))
    size = max((len(point.coordinates) for point in found), default=0)
    found = [point for point in dict.fromkeys(found) if len(point.coordinates) == size]
    return found if size > 1 or len(found) > 1 else []


def _with_kinds(step: Step) -> Step:
    """The key's symbols keep their kinds, so that no wrong answer fits by making them scalars."""
    try:
        choices = read_step(step).reading.choices
    except MatcalcError:
        return step
    kinds = {name: kind for name, kind in choices.items() if kind in _KINDS}
    return replace(step, scope=replace(step.scope, settled={**kinds, **step.scope.settled}))
