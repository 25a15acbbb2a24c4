"""The function whose extrema a problem asks for, with its constraints, as far as they were read."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from matcalc.checker.outline import Part
from matcalc.documents import records, signs, terms
from matcalc.errors import MatcalcError
from matcalc.judge.steps import Step, free_names, read_alone, written_names
from matcalc.notation import forms, statements
from matcalc.notation.printing import show, show_name
from matcalc.parsing.scope import Declaration, Definition, Form, Scope

if TYPE_CHECKING:
    from matcalc.checker.lines import Line
    from matcalc.critical.records import Findings

_COORDINATE = re.compile(r"[xyzwuvst](_\d)?")
_AUXILIARY = frozenset({"D", "H", "L", "Delta"})  # the discriminant, Hessian and Lagrangian
_INEQUALITY = r"<=|>=|[<>≤≥⩽⩾]|\\[lg](?:eq?(?:slant)?|t)(?![a-z])"
MULTIPLIERS = ("lambda", *(f"lambda_{at}" for at in range(1, 10)))
MULTIPLIERS += ("mu", *(f"mu_{at}" for at in range(1, 10)))
_BOX = re.compile(r"\[([^][,]+),([^][,]+)\]")


@dataclass(frozen=True, eq=False)
class Question:
    name: str  # empty in "maximize xy"
    body: str
    variables: tuple[str, ...]
    scope: Scope  # in which it was defined
    part: Part
    constraints: tuple[str, ...] = ()
    constrained_in: Part | None = None
    is_posed: bool = False  # the text asks about this one
    has_unread: bool = False  # some constraint could not be read

    has_namesake: bool = False  # another part of the problem has a function of this name
    restatements: tuple[Line, ...] = ()  # later lines with its left side

    def is_meant_in(self, part: Part) -> bool:
        """It is not, if the letter may have been given to another function."""
        is_one_of_several = self.has_namesake and self.part not in part.lineage
        return not is_one_of_several and all(one.is_verified for one in self.restatements)

    def step(self, left: str, right: str = "0") -> Step:
        return Step(left, "=", right, self.scope)

    @property
    def by(self) -> list[str]:
        return [show_name(name, "ascii") for name in self.variables]

    @cached_property
    def as_asked(self) -> tuple[str, str, str]:
        """The formula, its variables and its `let`, as the engines take them."""
        step = self.step(self.body)
        reading = read_alone(step, step.parse(self.body))
        if reading.functions or reading.opaque or reading.doubts:
            raise MatcalcError("the function is not known in full")
        let = "\n".join(map(forms.describe, reading.symbols))
        return show(reading.exprs[0], "ascii"), ",".join(self.by), let

    @cached_property
    def is_numeric(self) -> bool:
        """It has scalar variables, and no other symbols."""
        step = self.step(self.body)
        try:
            reading = read_alone(step, step.parse(self.body))
        except MatcalcError:
            return False
        is_plain = all(one.is_scalar and one.name in self.variables for one in reading.symbols)
        return is_plain and bool(reading.symbols) and not (reading.functions or reading.opaque)

    def find(self, at: list[str] | None = None) -> Findings:
        from matcalc.stationary.api import of_scalars
        from matcalc.stationary.constraints import read_question

        text, by, let = self.as_asked
        text += f" subject to {', '.join(self.constraints)}" if self.constraints else ""
        return of_scalars(read_question(text, by, let), at, is_patient=False).findings

    @cached_property
    def findings(self) -> Findings:
        return self.find()

    @property
    def equations(self) -> list[str]:
        """The g − c of each constraint g = c."""
        sides = (terms.cut(one, r"(?<![<>])=") for one in self.constraints)
        return [f"({one[0]}) - ({one[1]})" for one in sides if len(one) == 2]

    @property
    def has_families(self) -> bool:
        try:
            return self.is_numeric and bool(self.findings.families)
        except MatcalcError:
            return False

    @property
    def bounds(self) -> list[str]:
        return [one for one in self.constraints if re.search(_INEQUALITY, one)]

    @property
    def only_edge(self) -> list[str]:
        """The two sides of its one inequality, if that bounds a region such as a disk."""
        sides = [side for one in self.bounds for side in terms.cut(one, _INEQUALITY)]
        return sides if len(sides) == 2 and len(self.variables) > 1 and self.is_numeric else []

    def on_face(self, edges: tuple[str, ...], multipliers: int) -> Question:
        """On these edges of its region; else on its only one if it has a multiplier, or inside."""
        bounds = self.bounds
        equations = tuple(one for one in self.constraints if one not in bounds)
        if not edges and multipliers > len(equations) and self.only_edge:
            edges = (" = ".join(self.only_edge),)
        if not (edges or bounds):
            return self
        constraints = (*equations, *edges)
        return self._faces.setdefault(constraints, replace(self, constraints=constraints))

    @cached_property
    def _faces(self) -> dict[tuple[str, ...], Question]:
        return {}

    def coordinates(self, spot: records.Spot) -> list[str] | None:
        """In the order of the variables. None if it is no point of this function."""
        given = {name if name.isdigit() else key_of(name): one for name, one in spot.coordinates}
        if not given:
            return ["0"] * len(self.variables)
        names = list(map(str, range(len(self.variables)))) if "0" in given else self.variables
        return [given[name] for name in names] if set(given) == set(names) else None


def key_of(text: str) -> str:
    return next(iter(written_names(text)), "")


def with_unknowns(scope: Scope, names: Iterable[str]) -> Scope:
    """In which these are real numbers, and nothing more is known of them."""
    scope = scope.copy()
    for name in names:
        scope.definitions.pop(name, None)
        scope.settled.pop(name, None)
        scope.declarations[name] = Declaration(Form("scalar"))
    return scope


def variables_of(scope: Scope, body: str) -> tuple[str, ...]:
    """Of a formula that does not name them. It must have nothing but coordinates in it."""
    names = sorted(free_names(Step(body, "=", "0", scope), body), key=lambda x: (x < "x", x))
    return tuple(names) if all(map(_COORDINATE.fullmatch, names)) else ()


@dataclass(frozen=True)
class Questions:
    """The functions of a problem so far, the latest last."""

    every: tuple[Question, ...] = ()
    mentioned_in: dict[str, Part] = field(default_factory=dict)  # of a region, and of its pieces

    def about(self, owner: str = "") -> Question | None:
        if owner:
            return next((one for one in self.every if one.name == key_of(owner)), None)
        plain = [one for one in self.every if one.name not in _AUXILIARY]
        latest = [one for one in plain if one.part is plain[-1].part]
        chosen = [one for one in latest if one.is_posed] or [x for x in latest if x.name == "f"]
        return next(reversed(chosen or latest), None)

    def rivals_of(self, question: Question) -> list[Question]:
        """The other functions that a conclusion with no name in it may be about."""
        return [
            one
            for one in self.every
            if one is not question and one.name not in _AUXILIARY
            if one.part.section is question.part.section and not question.is_posed
        ]

    def is_ambiguous(self, line: Line) -> bool:
        """Whether it uses an f that several parts define, each in its own way."""
        names = written_names(line.step.left) + written_names(line.step.right)
        return any(
            (one.has_namesake and one.part not in line.context.part.lineage)
            or any(x.context.part is not one.part and not x.is_verified for x in one.restatements)
            for one in self.every
            if any(name.partition("_")[0] == one.name for name in names)
        )

    def leaves_gradient(self, line: Line) -> bool:
        """On a constraint, the gradient need not be zero at an extremum."""
        question = self.about()
        if question is None or question.constrained_in not in line.context.part.lineage:
            return False
        is_on_edge = any(one.is_edge for one in line.case) or not line.names.isdisjoint(MULTIPLIERS)
        return (bool(question.equations) or is_on_edge) and question.is_numeric

    def is_mentioned(self, what: str, part: Part) -> bool:
        return what in self.mentioned_in and self.mentioned_in[what].section in part.lineage

    def resumed(self, asked: Part, answer: Part) -> Questions:
        """The answer to (a) is about the functions and constraints of the question (a)."""
        every = (replace(one, part=answer) if one.part is asked else one for one in self.every)
        every = (
            replace(one, constrained_in=answer) if one.constrained_in is asked else one
            for one in every
        )
        return replace(self, every=tuple(every))

    def restating(self, name: str, line: Line) -> Questions:
        every = (
            replace(one, restatements=(*one.restatements, line)) if one.name == name else one
            for one in self.every
        )
        return replace(self, every=tuple(every))

    def _with(self, question: Question) -> Questions:
        others = (one for one in self.every[-20:] if one.name != question.name)
        return replace(self, every=(*others, question))

    def defining(self, name: str, definition: Definition, scope: Scope, part: Part) -> Questions:
        if len(name.partition("_")[0]) > 1 and not definition.parameters:
            return self
        body = definition.body.text
        variables = definition.parameters or variables_of(scope, body) * (name in "fzg")
        if not variables:
            return replace(self, every=tuple(one for one in self.every if one.name != name))
        scope = scope.copy()
        for variable in variables:
            scope.definitions.pop(variable, None)
        has_namesake = any(
            one.name == name and one.part is not part and one.part.section is part.section
            for one in self.every
        )
        return self._with(Question(name, body, variables, scope, part, has_namesake=has_namesake))

    def restricted(self, said: records.Restriction, scope: Scope, part: Part) -> Questions:
        if said.kind == "objective":
            (text,) = said.texts
            is_name = statements.head_in(text, whole_words=False) is not None
            question = self.about(text) if is_name else None
            if not is_name and (variables := variables_of(scope, text)):
                question = Question("", text, variables, scope, part)
            return self._with(replace(question, is_posed=True)) if question else self
        if said.kind == "supposed":
            return self
        topic = "piece" if said.kind == "piece" else "region"
        noted = replace(self, mentioned_in={**self.mentioned_in, topic: part})
        question = self.about()
        if question is None or said.kind in ("mention", "piece"):
            return noted
        read = [_constraints(text, question, scope) for text in said.texts]
        constraints = tuple(one for some in read for one in some)
        if question.constrained_in in part.lineage:
            # Later ones may add to the problem, or be those of one piece of its boundary.
            is_same = set(constraints) <= set(question.constraints)
            is_harmless = is_same or self.is_mentioned("piece", part)
            return noted if is_harmless else noted._with(replace(question, has_unread=True))
        question = replace(question, constraints=constraints, has_unread=not all(read))
        return noted._with(replace(question, constrained_in=part, is_posed=True))


def _constraints(text: str, question: Question, scope: Scope) -> list[str]:
    """As the engine takes them. Nothing, if the text is no constraint on these variables."""
    if re.fullmatch(rf"(?:{_BOX.pattern}|\\times|[×x ])+", text):
        ranges = _BOX.findall(text)
        pairs = zip(question.by, ranges, strict=False)
        bounds = [f"{low} <= {name} <= {high}" for name, (low, high) in pairs]
        return bounds if len(ranges) == len(question.by) else []
    if described := re.fullmatch(r"(?:\w\s*=\s*)?\\?\{\s*\(.*?\)\s*(?::|\||\\mid)(.*?)\\?\}", text):
        text = described[1]
    sides = terms.cut(text, r"(?<![<>])=")
    if len(sides) > 1 and "," not in "".join(sides[1:]):
        sides = sides[-2:]  # g(x, y) = x² + y² = 1
        head = statements.head_in(sides[0], whole_words=False)
        if head and (definition := scope.definitions.get(head[0].name)):
            sides[0] = definition.body.text if head[1] in ((), definition.parameters) else sides[0]
        text = " = ".join(sides)
    names = set(written_names(text)) - {"e", "pi"}
    return [text] if names and names <= set(question.variables) and signs.relations(text) else []
