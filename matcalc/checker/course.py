"""Planning for a calculus course: what the words around the formulas say, and partials like L_x."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from matcalc.checker import roots
from matcalc.checker.conclusions import Concluded
from matcalc.checker.context import Context
from matcalc.checker.givens import are_parallel
from matcalc.checker.lines import Line, Role, differentiates
from matcalc.checker.points import decimal_of, unrounded
from matcalc.checker.qualities import Attributed
from matcalc.checker.questions import MULTIPLIERS, Question, key_of
from matcalc.documents import records
from matcalc.errors import MatcalcError
from matcalc.judge.steps import free_names, same_text, written_names
from matcalc.notation import statements
from matcalc.parsing.scope import Declaration, Definition, Form
from matcalc.parsing.syntax import Written

_PARTIAL = re.compile(r"(?<![\\\w])([fghFLzwu])\}?\s*_\s*\{?\s*(\\?[a-zλμ]+)")
_AT_A_POINT = re.compile(r"(?<![\\\w])([fgzDHL])\s*(?:\\left)?\([^()]*,")
_ALIAS = re.compile(r"([a-z]) ?= ?\\?(sigmoid|tanh|relu|ReLU|softplus)")
_OF_HESSIAN = re.compile(r"\\?(?:det|tr) ?\(?H\)? ?[=<>]")
_EULER = re.compile(r"(?<![\\a-zA-Z])e(?![\w^])")
_DISCRIMINANT = re.compile(r"D\s*(?:(?:\\left)?\([^xy]*,[^xy]*\)\s*=|=[^a-z]*[<>]\s*0$)")
_ORDER = ("x", "y", "z", "w", *MULTIPLIERS)


@dataclass
class Course:
    suppose: Callable[[str, str, str], None]
    taken: set[records.Place] = field(default_factory=set)  # formulas that only name a point
    supposed: set[records.Place] = field(default_factory=set)
    point: dict[str, str] = field(default_factory=dict)  # at which the present formulas hold
    multipliers: dict[tuple[str, ...], dict[str, str]] = field(default_factory=dict)  # by point
    expansion: records.Expansion | None = None  # for the next ≈
    local: list[str] = field(default_factory=list)  # names that were given a number there
    is_at_a_spot: bool = False  # even one that is not understood
    values: list[Line] = field(default_factory=list)  # the latest list such as x = 4, y = 2
    edges: set[records.Place] = field(default_factory=set)  # formulas that name an edge
    last: Line | None = None

    def take(self, said: records.Said, context: Context) -> Concluded | Attributed | None:
        if isinstance(said, records.Restriction):
            context.questions = context.questions.restricted(said, context.scope, context.part)
            question = context.questions.about()
            self.supposed.update(said.covers if question and question.is_numeric else ())
            self.edges.update(said.covers if said.kind == "piece" else ())
            if question and said.kind == "piece" and not said.covers and question.only_edge:
                self.suppose(question.only_edge[0], "=", question.only_edge[1])
        elif isinstance(said, records.Expansion):
            self.expansion = said
            self.taken.update(said.covers)
        elif isinstance(said, records.At):
            for name in self.local:
                context.forget(name)
            self.local.clear()
            self.is_at_a_spot = said.spot is not None
            self.point = self._values_at(said.spot, context) if said.spot else {}
            self.taken.update(said.covers if self.point else ())
        elif said.kind != "property" and (concluded := Concluded.of(said, context)):
            self.taken.update(said.covers)
            self.last = self.last if said.kind == "candidate" else None
            for spot in said.points:
                values = self._values_at(spot, context)
                for name, value in values.items() if len(said.points) == 1 else ():
                    self.suppose(name, "=", value)
            return concluded
        elif said.kind == "candidate" and len(said.covers) > 1 and not said.curve:  # x = kπ, y = 0
            question = context.questions.about()
            self.supposed.update(said.covers if question and question.has_families else ())
        else:
            return Attributed.of(said, context, self.point)
        return None

    def _values_at(self, spot: records.Spot, context: Context) -> dict[str, str]:
        question = context.questions.about()
        coordinates = question and question.coordinates(spot)
        if not question or not coordinates or not question.is_numeric:
            return {}
        multipliers = self.multipliers.setdefault((question.body, *coordinates), {})
        multipliers.update(spot.multipliers)
        if any("." in one for one in coordinates):
            coordinates = unrounded(coordinates, question)
        return dict(zip(question.by, coordinates, strict=True)) | multipliers

    def as_meant(self, formula: records.Formula, context: Context) -> records.Formula | None:
        """None for one that a conclusion speaks for."""
        question = context.questions.about()
        if question and question.constrained_in in context.part.lineage and question.constraints:
            context.variables |= {*question.variables, "lambda"}
            context.variables |= {"mu"} if len(question.equations) > 1 else set()
        if question:
            self._define_customary(formula.text, question, context)
        if alias := _ALIAS.fullmatch(formula.text):
            text = f"{alias[1]}(t) = {alias[2]}(t)"
            return replace(formula, text=text, places=[formula.place()] * len(text))
        if formula.place() in self.taken:
            return None
        formula = roots.written_out(formula, lambda name: self._is_unknown(name, formula, context))
        if formula.place() in self.supposed:
            return replace(formula, cues=frozenset({"supposes", "worded"}))
        if self.point and formula.text.startswith("Hessian"):
            formula = replace(formula, text=formula.text.replace("Hessian", "∇²f".ljust(7), 1))
        if self._is_rounded:
            return replace(formula, cues=formula.cues | {"approximates"})
        return formula

    def _define_customary(self, text: str, question: Question, context: Context) -> None:
        """In a calculus exercise, e is Euler's number, H the Hessian, and D its determinant."""
        meanings: dict[tuple[str, tuple[str, ...]], str] = {}
        if _EULER.search(text) and question.is_numeric:
            meanings["e", ()] = "exp(1)"
        rows = ([f"∂²({question.body})/∂{a}∂{b}" for a in question.by] for b in question.by)
        is_at_point = _DISCRIMINANT.match(text) or (self.point and re.match(r"D\s*=[^a-z]*$", text))
        hessian = f"[{'; '.join(map(', '.join, rows))}]"
        if len(question.variables) == 2 and not question.equations:
            if is_at_point and question.is_numeric:
                meanings["D", question.variables] = f"det({hessian})"
            if _OF_HESSIAN.match(text) and question.variables == ("x", "y"):
                meanings["H", ()] = hessian
        for (name, parameters), meaning in meanings.items():
            if not (context.scope.knows(name) or name in question.variables):
                with contextlib.suppress(MatcalcError):
                    body = question.step(meaning).parse(meaning)
                    statements.define(context.edit(), name, Written(name), parameters, body)
                    context.origins[name] = context.part

    @property
    def _is_rounded(self) -> bool:
        return any("." in one for one in self.point.values())

    def _is_unknown(self, name: str, formula: records.Formula, context: Context) -> bool:
        """Whether the line before is an equation for it, from which its values are found."""
        last = self.last
        if last is None or last.context.part is not context.part or last.step.sign != "=":
            return False
        is_equation = last.role in (Role.OPENING, Role.SOLUTION) or last.has_zero_side
        is_solved = "follows" in formula.cues and name in context.variables
        return is_equation and name in last.names and (len(last.names) == 1 or is_solved)

    def _enter_case(self, line: Line, context: Context) -> None:
        """In solving a system, "if x = 0" lasts until the next such hypothesis or a conclusion."""
        last, self.last, question = self.last, line, context.questions.about()
        if last and (last.context.part, last.context.questions.about()) == (context.part, question):
            line.case = last.case[:-1] if last.is_absurd else last.case
        is_of_indices = re.fullmatch(r"[a-z] [=≠] [a-z]", line.step.text)  # when k ≠ j
        if (
            is_of_indices
            and line.link.has_cue("supposes")
            and not (question and question.is_numeric)
        ):
            line.case = (line,)
        if line.role is not Role.HYPOTHESIS or line.has_derivative or question is None:
            return
        opens_case = line.opens_part and context.part.is_case
        is_own = line.names and line.names <= {*question.variables, *MULTIPLIERS}
        is_given = any(same_text(line.link.formula.text, one) for one in question.constraints)
        line.is_edge = line.link.formula.place() in self.edges and line.step.sign == "="
        is_supposed = opens_case or line.link.has_cue("supposes")
        if not (is_own and is_supposed and question.is_numeric) or (is_given and not line.is_edge):
            return
        is_joined = last and last in line.case and last.link.left.line == line.link.left.line
        heading = (one for one in line.case if one.opens_part and context.part.is_case)
        line.case = (*(line.case if is_joined else heading), line)

    def follow(self, line: Line, context: Context) -> None:
        """Once the line has its role."""
        if self.last:
            roots.join_branches(self.last, line)
        self._enter_case(line, context)
        if minor := (self.point or line.link.has_cue("minor")) and _leading_minor(line):
            context.scope, context.objectives = line.context.scope, line.context.objectives
            line.role = Role.STEP if line.step.sign == "=" else line.role
            line.head = None
            line.reread(replace(line.step, left=minor))
            self._put_point_in(line)
        if line.step.right.startswith("root(") and (
            known := self.point.get(key_of(line.step.left))
        ):
            with contextlib.suppress(MatcalcError):
                root = f"{decimal_of(line.step.right):.12f}"
                line.reread(replace(line.step, left=known, sign="≈", right=root))
                line.role = Role.APPROXIMATION
        line.point = self.point if self._is_rounded else {}
        if self.expansion and (function := _approximated_by(line, context)):
            line.role = Role.APPROXIMATION
            line.reread(replace(line.step, left=function, sign="≈"))
        if self.point and line.role is Role.DEFINITION and _is_value_of_function(line):
            context.scope, context.objectives = line.context.scope, line.context.objectives
            line.role = Role.STEP
        if line.role is Role.OPENING and (said := _restriction_in(line)):
            line.role = Role.HYPOTHESIS
            context.questions = context.questions.restricted(said, context.scope, context.part)
        if line.role is Role.APPROXIMATION:
            line.expansion, self.expansion = self.expansion, None
        if line.role is Role.DEFINITION and line.head:
            name = line.head.written.name
            if definition := context.scope.definitions.get(name):
                questions = context.questions
                context.questions = questions.defining(
                    name, definition, context.scope, context.part
                )
        elif line.role is Role.RESTATEMENT and line.head and line.head.parameters:
            context.questions = context.questions.restating(line.head.written.name, line)
        # In f_xx = f_yy = −2, the first link too is meant at the point.
        is_equated = (
            line.has_derivative and line.statement and differentiates(line.statement.right.tree)
        )
        value = line.link.formula.text.rpartition("=")[2] if is_equated else line.step.right
        is_value = line.statement is not None and set(written_names(value)) <= {"e", "pi"}
        is_local = (is_value and self.point) or (self.is_at_a_spot and not self.point)
        if is_local and line.role is Role.DEFINITION and line.head and not line.head.parameters:
            self.local.append(line.head.written.name)
        elif is_value and line.role is Role.SOLUTION:
            last = self.values[-1].link if self.values else None
            is_listed = last and (
                last.formula is line.link.formula or line.link.has_cue("alternative")
            )
            self.values = self.values if is_listed and not line.link.has_cue("or") else []
            self.values.append(line)
            line.beside = self.values
        elif is_value and self.point and line.role is not Role.DEFINITION:
            unknowns = set(map(key_of, self.point))
            if line.earlier or not set(written_names(line.step.left)) <= unknowns:
                self._put_point_in(line)

    def _put_point_in(self, line: Line) -> None:
        point = {key_of(name): value for name, value in self.point.items()}
        # An exact value at a rounded point is set against the exact point, later.
        is_exact = line.step.sign == "=" and not re.search(r"[.[]|matrix", line.step.right)
        if line.point and is_exact and line.role is Role.RESTATEMENT:
            return
        if line.names and line.names <= point.keys():
            with contextlib.suppress(MatcalcError):
                for name, value in point.items():
                    line.reread(line.step.with_definition(name, Definition(line.step.parse(value))))
                line.role = line.role if line.role is Role.APPROXIMATION else Role.STEP
                line.chain.variable = None


def _restriction_in(line: Line) -> records.Restriction | None:
    question, place = line.context.questions.about(), line.link.formula.place()
    # "If the budget rises, then x + 2y = 12" changes the constraint x + 2y = 8.
    constraints = question.constraints if question and line.link.has_cue("conditional") else ()
    if any(are_parallel(line.step.text, one) for one in constraints):
        return records.Restriction("constraints", (line.step.text,), place)
    return records.Restriction("mention", (), place) if _is_lagranges_condition(line) else None


def _is_lagranges_condition(line: Line) -> bool:
    """∇f = λ∇g, or f_x = λg_x, is what is to be solved."""
    if line.statement is None or line.step.sign != "=" or "lambda" not in line.names:
        return False
    left, _, right = line.statement
    if left.tree.kind != "derivative" or right.tree.kind == "sum" or not differentiates(right.tree):
        return False
    return "lambda" not in free_names(line.step, left.text)


def _leading_minor(line: Line) -> str:
    """In "the leading minors are Δ₁ = 2, Δ₂ = 3", those of the latest matrix."""
    scope, left = line.context.scope, line.statement and line.statement.left.tree
    name = left.value.name if left and left.kind == "name" else ""
    match = re.fullmatch(
        r"(?:Delta|[DM])_([1-9])" if line.link.has_cue("minor") else "Delta_([1-9])", name
    )
    body = line.context.latest_matrix
    if not (match and line.is_first and body) or scope.knows(name):
        return ""
    size = int(match[1])
    tree = body.tree.bare
    if tree.kind != "matrix" or not size <= tree.value.width == len(tree.parts) ** 0.5:
        return ""
    entries = [body.text[one.start : one.end] for one in tree.parts]
    rows = (entries[at * tree.value.width :][:size] for at in range(size))
    return f"det([{'; '.join(map(', '.join, rows))}])"


def _is_value_of_function(line: Line) -> bool:
    """In "at x = π: f = 2π", f gets no new meaning."""
    head = line.head
    is_function = head and not head.parameters and line.context.questions.about(head.written.name)
    return bool(is_function) and not free_names(line.step, line.step.right)


def _approximated_by(line: Line, context: Context) -> str | None:
    """In "the linearization at (1, 2) is L(x, y) = …", the function in scope."""
    question, head = context.questions.about(), line.head
    if not (question and head and line.role is Role.DEFINITION and line.statement):
        return None
    names = free_names(line.step, line.step.right)
    is_alike = head.parameters == question.variables and names <= set(question.variables)
    return question.body if is_alike and head.written.base in tuple("LPQTp") else None


def name_arguments(line: Line, context: Context) -> bool:
    """After L = xy − λ(x + y − 1), writing L_x or L(1, 2, 3) makes L a function of x, y and λ."""
    if line.link.has_cue("defines"):
        return False
    text, scope = line.step.text, context.scope
    used = [(match[1], match[2]) for match in _PARTIAL.finditer(text)]
    for name, by in [*used, *((match[1], "x") for match in _AT_A_POINT.finditer(text))]:
        definition = context.scope.definitions.get(name)
        if definition is None or definition.parameters or definition.body.survey.is_linear_algebra:
            continue
        names = free_names(line.step, definition.body.text)
        question = context.questions.about()
        if question and name in "DH":  # a constant discriminant has the arguments of f too
            names |= set(question.variables)
        arguments = tuple(one for one in _ORDER if one in names)
        if len(arguments) > 1 and set(written_names(by)) <= set(arguments):
            context.edit().define(name, replace(definition, parameters=arguments))
            for one in arguments if question and question.is_numeric else ():
                context.scope.declarations.setdefault(one, Declaration(Form("scalar")))
    return context.scope is not scope
