"""From a document's items to its lines, each with its role and context. Nothing is judged yet."""

from __future__ import annotations

import contextlib
import re
from dataclasses import replace

from matcalc.checker import (
    dependence,
    instances,
    letters,
    random_symbols,
    recurrences,
    results,
    roles,
)
from matcalc.checker.cases import Cases
from matcalc.checker.clauses import Clause, Membership, Side, clauses_of
from matcalc.checker.conclusions import Concluded
from matcalc.checker.context import Context
from matcalc.checker.course import Course, name_arguments
from matcalc.checker.establishing import Establisher
from matcalc.checker.layouts import conventions_for
from matcalc.checker.lines import Chain, Line, Role, Supposition
from matcalc.checker.links import Link
from matcalc.checker.objectives import Objective, Optimization
from matcalc.checker.outline import Items, Part, begins_solution
from matcalc.checker.qualities import Attributed
from matcalc.documents import records, terms
from matcalc.errors import MatcalcError
from matcalc.expr.properties import Property
from matcalc.judge.steps import Step, written_names
from matcalc.notation import forms, statements
from matcalc.notation.meaning.signals import undotted
from matcalc.notation.quantities import numbers_among
from matcalc.parsing.lexer import Token
from matcalc.parsing.scope import Convention, Declaration, Scope
from matcalc.reports.records import Claim

Entry = Line | Supposition | Concluded | Attributed | Claim  # a claim, for what was not read

_VARIABLE = r"(\\[a-zA-Z]+|\w|\{[^{}]*(\{[^{}]*\})?\})"
_BARE_OPERATOR = re.compile(
    rf"(\\nabla|∇)_{_VARIABLE}|\\[dt]?frac\s*\{{\s*\\partial\s*\}}\s*\{{\s*\\partial\s*{_VARIABLE}\s*\}}"
)
_TUPLE = r"\{\s*\\partial\s*\(([^()]*,[^()]*)\)\s*\}"
_JACOBIAN = re.compile(rf"\\[dt]?frac\s*{_TUPLE}\s*{_TUPLE}")  # as a number, its determinant
_MATRIX_SIGNS = re.compile(r"(?<!\\)[A-Z]|ᵀ|\\(top|vec|mathbf|bm|boldsymbol)|‖|\\\||norm")
_PRIMED_FUNCTION = re.compile(r"(?<![a-z\\])[a-z]?[fgh]\s*['′](?!\s*\*)|[)\]]\s*['′]\s*(=|$)")
_PRIMED_VECTOR = re.compile(r"[a-ei-tw-z]['′]")
_INTERVAL = re.compile(r"\s*(?:\\left)?([\[(])([^,]+),([^,]+?)(?:\\right)?([\])])[\s.]*")
_COMPLEX_SPACE = re.compile(r"\\mathbb\s*\{?\s*C|ℂ|\\C\b")
_ONLY_A_NUMBER = re.compile(r"[-\d.,\s]+(e[-+]?\d+)?")
_OF_A_MATRIX = ("det", r"\det", "trace", "tr", "rank")
_CLAIMS_NOTHING = (Role.DEFINITION, Role.UPDATE, Role.SIDE_CONDITION, Role.HYPOTHESIS)


class Planner:
    def __init__(self, document: records.Document, let: str, layout: str | None) -> None:
        self.document = document
        self.context = Context.starting_with(let, layout, [one.text for one in document.formulas])
        self.layout, self.stated_layouts = layout, set[str]()
        self.before_problem: dict[Part, Context] = {}
        self.after_part: dict[tuple[Part, str], Context] = {}  # by section and label
        self.label = ""  # of the part at hand
        self.items = Items()
        self.chain: Chain | None = None  # the one that a row starting with = continues
        self.displayed: Chain | None = None  # the latest that was not in a sentence
        self.aside: Chain | None = None  # a remark's own chain, while the remark lasts
        self.opening: Line | None = None  # the latest first link of this part
        self.asked: Line | None = None  # the formula of the latest "compute …"
        self.seen: set[str] = set()  # the names of this problem so far
        self.is_before_equivalence = False
        self.sections = letters.formulas_by_heading(document)
        self.entries: list[Entry] = []
        self.course = Course(self.suppose)
        self.cases = Cases()

    def plan(self) -> list[Entry]:
        self.declare_coefficients(None)
        for item in self.document.items:
            self.take(item)
        return self.entries

    def take(self, item: records.Item) -> None:
        context = self.context
        match item:
            case records.Formula():
                if formula := self.course.as_meant(item, context):
                    self.take_formula(formula)
            case records.Conclusion() | records.Restriction() | records.At() | records.Expansion():
                self.entries += filter(None, [self.course.take(item, context)])
                for fact in getattr(item, "facts", ()):
                    self.take(fact)
            case records.Fact():
                self.take_fact(item)
            case records.Parts():
                context.take_parts(item)
            case records.DependsOn():
                context.take_dependence(item)
            case records.Relationship():
                self.take_relationship(item)
            case records.Remark():
                names = {name for text in item.subjects for name in written_names(text)}
                context.note_unread(names, item.topic, item.words)
            case records.Layout():
                context.layout = item.layout
                self.stated_layouts.add(item.layout)
            case records.Let():
                self.take_let(item)
            case records.Skipped():
                self.chain = self.displayed = None
                self.skip(item.place, item.text, item.reason)
            case records.Scope():
                self.chain = self.displayed = None
                label = self.items.label_of(item)
                if not begins_solution(item):
                    self.take_heading(item, label)

    def skip(self, place: records.Place, text: str, reason: str) -> None:
        claim = Claim(place.line, place.column, text, "unchecked", place.file, place.cell, reason)
        self.entries.append(claim)

    def suppose(self, left: str, sign: str, right: str) -> None:
        step = Step(left, sign, right, self.context.scope)
        self.entries.append(Supposition(step, self.context.copy()))

    @property
    def establisher(self) -> Establisher:
        return Establisher(self.context, self.opening, self.seen, self.suppose)

    # The outline

    def take_heading(self, heading: records.Scope, label: str) -> None:
        context, old = self.context, self.context.part
        part = old.enter(heading)
        if self.label:
            self.after_part[old.section, self.label] = context.copy()
        self.label = label
        ended = [one for one in old.lineage if one not in part.lineage]
        if ended:
            context.end_cases(ended)
        if problems := [one for one in ended if one.is_problem]:
            layout = context.layout
            self.context = context = self.before_problem[problems[-1]].copy()
            context.layout, self.seen = context.layout or layout, set()
        # If the text has shown both layouts, the last one need not hold on.
        if len(self.stated_layouts) > 1 and not heading.part:
            context.layout = self.layout
        if part.is_problem:
            self.before_problem[part] = context.copy()
        context.part, self.opening, self.course.expansion = part, None, None
        if not heading.part:
            context.end_section()
            self.declare_coefficients(heading)
        is_answer = self.items.are_answers or not heading.title.startswith("\\")
        if is_answer and not part.is_case and (asked := self.after_part.get((part.section, label))):
            context.resume(asked)

    def declare_coefficients(self, heading: records.Scope | None) -> None:
        self.context.edit().numbers = numbers_among(self.sections[id(heading)])
        letters.note_coined(self.context.scope, self.sections[id(heading)])
        for name in letters.coefficients(self.sections[id(heading)]):
            if not self.context.scope.knows(name):
                self.context.edit().declare(name, Declaration())

    # What the prose says

    def take_let(self, item: records.Let) -> None:
        before, scope = self.context.scope, self.context.scope.copy()
        try:
            statements.take_let(scope, item.text)
        except MatcalcError as error:
            self.skip(item.place, item.text, f"this declaration was not used: {error.message}")
            return
        self.context.scope = scope
        for table in ("declarations", "definitions"):
            old, new = getattr(before, table), getattr(scope, table)
            for name in (name for name in new if new[name] != old.get(name)):
                self.context.given |= {name}
                self.context.origins.pop(name, None)

    def take_fact(self, fact: records.Fact) -> None:
        subject = fact.subject
        if records.SUMS_TO_ONE in fact.words:
            self.suppose(f"sum({subject})", "=", "1")
        try:
            declaration = forms.read_declaration(fact.words.replace(records.SUMS_TO_ONE, ""))
        except MatcalcError:
            return
        if declaration.law is not None:
            for claimed in random_symbols.claims_in(fact, declaration.law, self.context.scope):
                self.take_formula(claimed)
        if written := statements.name_in(subject, whole_words=False):
            if fact.is_new and self.context.is_inherited(written.name):
                self.context.forget(written.name)
            self.context.declare(written, declaration, fact.resets)
        elif head := statements.head_in(subject, whole_words=False):
            self.context.declare_value(*head, declaration)
        elif Property.SYMMETRIC in declaration.properties:
            self.suppose(f"({subject})^T", "=", subject)
        elif Property.ORTHONORMAL_COLUMNS in declaration.properties:
            self.suppose(f"({subject})^T ({subject})", "=", "I")

    def take_relationship(self, stated: records.Relationship) -> None:
        if stated.sign != ":=":
            self.suppose(stated.left, stated.sign, stated.right)
        elif written := statements.name_in(stated.left, whole_words=False):
            with contextlib.suppress(MatcalcError):
                body = Step("", "=", stated.right, self.context.scope).parse(stated.right)
                self.context.define(stated.left, written, (), body)

    def take_membership(self, membership: Membership, formula: records.Formula) -> None:
        context, interval = self.context, _INTERVAL.fullmatch(membership.space)
        for name in membership.names:
            written = statements.name_in(name, whole_words=False)
            if written is None or context.take_space(written, membership.space):
                continue
            if _COMPLEX_SPACE.search(membership.space):
                context.note_unread({written.name}, "complex", "complex")
            elif interval is None and written.name not in ("i", "j", "k", "n", "t"):
                context.note_unread({written.name}, "set", "lies in a set that could not be read")
            elif interval is not None and "follows" not in formula.cues:
                opener, low, high, closer = interval.groups()
                if "inf" not in low and "∞" not in low:
                    self.suppose(name, "≥" if opener == "[" else ">", low.strip())
                if "inf" not in high and "∞" not in high:
                    self.suppose(name, "≤" if closer == "]" else "<", high.strip())

    # Formulas

    def take_formula(self, formula: records.Formula) -> None:
        try:
            clauses = [*random_symbols.apart(clauses_of(formula, self.context.scope.stems))]
        except MatcalcError as error:
            self.skip(formula.place(), formula.text[:200], error.message)
            return
        if "zeroes" in formula.cues and self.chain and self.chain.variable is None:
            self.suppose(self.chain.sides[-1].text, "=", "0")
        is_optimized = bool(clauses) and {"optimizes", "follows"} <= formula.cues
        if is_optimized and self.chain and self.chain is self.displayed:
            stated = Objective(self.chain.sides[-1].text, (), True)  # "minimising, we find"
            self.context.objectives = [*self.context.objectives, stated]
        if not clauses and self.is_next_side(formula):
            sides = [Side("", formula, 0), Side(formula.text.strip(" .,"), formula, 0)]
            clauses = [Clause(sides, [Token("=", None, 0, 0)], "", False)]
        if not clauses and formula.aside and formula.display:
            self.aside = Chain([Side(formula.text.strip(), formula, 0)])
        elif not clauses and not formula.aside:
            self.take_optimization(formula.text.strip())
            if formula.display:
                self.displayed = self.chain = Chain([Side(formula.text.strip(), formula, 0)])
                self.take_announced(self.chain)
                self.context.remember(self.chain)
            elif formula.text.strip(" .,") != "0":  # "the gradient is 0" is a condition
                self.take_announced(Chain([Side(formula.text.strip(), formula, 0)]))
        for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
            self.is_before_equivalence = isinstance(following, Clause) and following.arrow == "⇔"
            if isinstance(clause, Membership):
                self.take_membership(clause, formula)
            else:
                self.take_clause(clause, formula)

    def is_next_side(self, formula: records.Formula) -> bool:
        """After "which simplifies to", a formula in the same symbols goes on with the chain."""
        if "equals" not in formula.cues or self.chain is None:
            return False
        ours, theirs = (set(written_names(x)) for x in (formula.text, self.chain.sides[-1].text))
        return bool(ours) and ours <= theirs and all(x.step.sign == "=" for x in self.chain.lines)

    def take_announced(self, chain: Chain) -> None:
        """After "its gradient is", a formula with no sign in it is claimed to be that gradient."""
        (side,) = chain.sides
        link = Link(replace(side, text=""), side, Token("=", None, 0, 0), self.document)
        line = self.line_of(link, chain)
        if line.step.obstacle(side.text):
            return
        if link.has_cue("asks"):
            self.asked = line
            return
        subjects = results.announced(line, line.step.parse(side.text))
        subjects = subjects or results.answered(line, self.asked)
        if subjects:
            chain.sides[:] = [replace(side, text=subjects[0]), side]
            line = self.take_link(replace(link, left=chain.sides[0]), chain)
            if not link.has_cue("gradient", "hessian"):
                line.role, (line.subject, *line.other_subjects) = Role.RESULT, subjects
            chain.lines.append(line)
            self.entries.append(line)
        elif link.has_cue("optimizes") and not _is_name_or_problem(side.text):
            self.context.objectives = [*self.context.objectives, Objective(side.text, (), True)]

    def take_optimization(self, text: str) -> None:
        problem = Optimization.written(text)
        if problem is not None and problem.objective:
            names = tuple(name for one in problem.variables for name in written_names(one)[:1])
            stated = Objective(problem.objective, names, True, problem.is_constrained)
            self.context.objectives = [*self.context.objectives, stated]
            if names:
                self.context.vary(names)

    def take_clause(self, clause: Clause, formula: records.Formula) -> None:
        current = self.aside if formula.aside and self.aside else self.chain
        # In "the batch size $= 100$", the left side is a word, and not the formula before.
        is_value = not formula.display and _ONLY_A_NUMBER.fullmatch(clause.sides[1].text)
        # After "f(x) when $x = 1$", a displayed "= 3" is not about x.
        last = current.lines[-1].link if current and current.lines else None
        is_after_condition = last and not last.formula.display and last.has_cue("supposes")
        end = current.sides[0].text or current.sides[-1].text if current else ""
        is_in_list = current and not current.sides[0].text and _ONLY_A_NUMBER.fullmatch(end)
        continues = bool(end) and not (clause.sides[0].text or is_in_list)
        continues &= not (is_value or (formula.display and is_after_condition))
        chain = current if current and continues else Chain(clause.sides[:1])
        if (
            continues
            and formula.display
            and self.displayed
            and chain is not self.displayed
            and not formula.aside
        ):
            # A remark between two displayed rows may or may not have broken their chain.
            chain, self.displayed.other_left = self.displayed, chain.sides[-1].text
        if clause.label:
            self.take_label(clause.label)
        for sign, right in zip(clause.signs, clause.sides[1:], strict=True):
            arrow = "" if chain.lines else clause.arrow
            link = Link(chain.sides[-1], right, sign, self.document, arrow)
            chain.sides.append(right)
            take = self.take_list if clause.is_list else self.take_link
            chain.lines.append(take(link, chain))
            chain.other_left = ""
            self.entries.append(chain.lines[-1])
        self.context.remember(chain)
        self.aside = chain if formula.aside else None
        is_remark = not formula.display and all(one.role in _CLAIMS_NOTHING for one in chain.lines)
        if not formula.aside and not (is_remark and self.chain and self.chain is self.displayed):
            self.chain = chain
            self.displayed = chain if formula.display else self.displayed
        elif self.chain and not formula.aside:
            self.chain.other_left = chain.sides[-1].text

    def take_label(self, label: str) -> None:
        """`∂L/∂x:` and `[x]:` stand before what comes of setting that derivative to zero."""
        if statements.name_in(label, whole_words=False) is None:
            self.suppose(label, "=", "0")
        elif self.context.objectives:
            self.suppose(f"∇_{{{label}}} ({self.context.objectives[-1].text})", "=", "0")

    def take_list(self, link: Link, chain: Chain) -> Line:
        """`i = 1, …, n` says nothing to check; `a, b > 0` says the same of each."""
        if link.sign.kind != "=":
            for name in link.left.text.split(","):
                single = self.line_of(
                    replace(link, left=replace(link.left, text=name.strip())), chain
                )
                self.establisher.take_hypothesis(single)
                if not single.is_declaration:
                    self.suppose(name.strip(), link.sign.kind, link.right.text)
        line = self.line_of(link, chain)
        line.role = Role.SIDE_CONDITION
        return line

    def line_of(self, link: Link, chain: Chain) -> Line:
        left, right, scope = link.left.text, link.right.text, self.context.scope
        if _BARE_OPERATOR.fullmatch(left) and self.context.objectives:
            left = f"{left} ({self.context.objectives[-1].text})"
        if (tuples := _JACOBIAN.fullmatch(left)) and not re.search(r"[bp]matrix|array|\[", right):
            left = _determinant_of_partials(*(one.split(",") for one in tuples.groups()))
        if left in _OF_A_MATRIX and (matrix := self.context.latest_matrix):
            left = f"{left}({matrix.text})"
        conventions, fixed = conventions_for(self.context.layout)
        if _primes_are_derivatives(f"{left} = {right}", scope):
            conventions |= {Convention.PRIMES_DIFFERENTIATE}
        if re.match(r"H\s*(\\left)?\(", left) and "H" not in right and not scope.knows("H"):
            conventions |= {Convention.H_IS_HESSIAN}
        sign = "=" if link.sign.kind == ":=" else link.sign.kind
        step = Step(left, sign, terms.with_sign(right, "+"), scope, conventions)
        line = Line(link, chain, self.context.copy(), step, fixed, list(chain.lines))
        line.other_left = chain.other_left
        return line

    def take_link(self, link: Link, chain: Chain) -> Line:
        line, scope = self.line_of(link, chain), self.context.scope
        for side in (link.left, link.right) if line.is_first else (link.right,):
            self.take_optimization(side.text)
        instances.define_those_used(line, self.context)
        instances.define_labelled(line, self.context)
        if name_arguments(line, self.context):
            line = self.line_of(link, chain)
        dependence.note_derivatives(line, self.context)
        self.establisher.release_zeros(line)
        if self.context.scope is not scope:
            line = self.line_of(link, chain)
        line.precedes_equivalence = self.is_before_equivalence
        line.opens_part = self.opening is None
        line.head = None if recurrences.unroll(line) else roles.head_of(line)
        line.role = roles.role_of(line, self.opening)
        self.establisher.follow(line)
        self.course.follow(line, self.context)
        self.cases.follow(line, self.context)
        if line.role in (Role.OPENING, Role.SOLUTION, Role.HYPOTHESIS) and line.step.sign == "=":
            self.context.unknowns |= line.names if not line.has_derivative else set()
        if line.is_first and not link.formula.aside:
            self.opening = line
        self.seen |= {*written_names(link.left.text), *written_names(link.right.text)}
        if (rates := frozenset(filter(undotted, self.seen))) != self.context.scope.rates:
            self.context.edit().rates = rates
        return line


def _primes_are_derivatives(text: str, scope: Scope) -> bool:
    """(fg)′ = f′g + fg′ and (sin x)′ = cos x are not about transposes."""
    primed = re.match(r"(\w)['′″‴]+\s*=", text)
    if primed and (definition := scope.definitions.get(primed[1])):
        right = text[primed.end() :]
        is_transposed = primed[1].isupper() and re.search(r"\w['′]|ᵀ|\^\W*(T|top)", right)
        return not (definition.body.survey.is_linear_algebra or is_transposed)
    if re.search(r"(?<![A-Za-z])[a-z](''|′′|″)(?!\s*[A-Za-z\\])", text):
        return True  # nobody transposes twice
    if _MATRIX_SIGNS.search(text) or _PRIMED_VECTOR.search(text):
        return False
    return _PRIMED_FUNCTION.search(text) is not None


def _is_name_or_problem(text: str) -> bool:
    return bool(Optimization.written(text) or statements.head_in(text, whole_words=False))


def _determinant_of_partials(functions: list[str], variables: list[str]) -> str:
    rows = (
        " & ".join(rf"\frac{{\partial {f}}}{{\partial {x}}}" for x in variables) for f in functions
    )
    return r"\begin{vmatrix}" + r" \\ ".join(rows) + r"\end{vmatrix}"
