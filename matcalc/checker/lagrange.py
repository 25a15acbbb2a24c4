"""Lines that rest on a problem's whole system: Lagrange's equations, or the gradient's."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from matcalc.checker import costs
from matcalc.checker.examining import Examination
from matcalc.checker.lines import Line, Role, is_literal
from matcalc.checker.points import locate, written
from matcalc.checker.questions import MULTIPLIERS, Question, with_unknowns
from matcalc.checker.results import unknown_behind
from matcalc.checker.tries import Objection, Try
from matcalc.errors import MatcalcError
from matcalc.judge.judging import Finding, judge_literally
from matcalc.judge.steps import Step, free_names
from matcalc.notation.printing import show_name
from matcalc.parsing.scope import Scope

if TYPE_CHECKING:
    from matcalc.checker.solutions import Solution
    from matcalc.critical.records import Point, Value

_AT_SOLUTIONS = "it was checked against the solutions of the whole system"
_AT_SOME = "it holds at some solutions of the system, but not at all"
_MOST_NAMED = 6


def _multipliers_in(names: Collection[str], count: int) -> list[str]:
    """One for each equation: as the text has named them, or else λ and μ, or λ₁, λ₂, …."""
    own = [name for name in MULTIPLIERS if name in names]
    if len(own) == count:
        return own
    is_numbered = count > 2 or any("_" in name for name in own)
    return [f"lambda_{at + 1}" for at in range(count)] if is_numbered else ["lambda", "mu"][:count]


def multipliers_at(point: Point, names: Collection[str]) -> dict[str, Value]:
    """By the text's names. Where it has one for each active constraint, they are in that order."""
    known = point.multipliers or {}
    return dict(zip(_multipliers_in(names, len(known)), known.values(), strict=True))


def _lagrangian(question: Question, sign: str, names: Collection[str]) -> str:
    """With "+", ∇f = λ∇g."""
    pairs = zip(_multipliers_in(names, len(question.equations)), question.equations, strict=True)
    terms = (f" {'-' if sign == '+' else '+'} {name} * ({one})" for name, one in pairs)
    return f"({question.body}){''.join(terms)}"


def signs(question: Question, scope: Scope) -> list[str]:
    """The multipliers' signs: that of the text's own Lagrangian, and either if it has none."""
    own = scope.definitions.get("L")
    if not question.equations:
        return ["+"]
    if own is None:
        return ["+", "-"]
    text, names = own.body.text, own.body.survey.names
    steps = {sign: Step(text, "=", _lagrangian(question, sign, names), scope) for sign in "+-"}
    return [sign for sign, step in steps.items() if judge_literally(step).holds]


def examine(examination: Examination) -> Try | None:
    """For a line that does not follow from the few equations before it."""
    line = examination.line
    question = line.context.questions.about()
    if question and line.role is Role.SOLUTION and line.head:
        name = unknown_behind(line, line.head.written, question.variables)
        if name:  # x* = 10
            step = replace(line.step, left=show_name(name, "ascii"))
            plain = replace(examination, line=replace(line, step=step, head=None))
            found, examination.objection = examine(plain), plain.objection
            return found
    is_along = line.role is Role.RESTATEMENT and bool(free_names(line.step, line.step.right))
    if question and is_along and line.case and line.case[-1].is_edge:
        return _on_the_edge(examination, question)
    if question is None or not _is_about_unknowns(line, question):
        return None
    if question.has_unread or not question.is_meant_in(line.context.part):
        return None
    before = examination.record.lines_of_problem(line)
    before = [one for one in before if one.context.questions.about() is question]
    is_solved = len(question.variables) > 1 and any(map(_is_set_to_zero, before))
    if not (question.constraints or line.point or is_solved) or not question.is_numeric:
        return None
    with contextlib.suppress(MatcalcError):
        before = [one for one in before if one.is_in_case_of(line)]
        return _System(examination, question, before).examine()
    return None


def _on_the_edge(examination: Examination, question: Question) -> Try | None:
    """After "on y = 1:", f = … holds along that edge."""
    line = examination.line
    case = tuple(one.statement for one in line.case if one.statement)
    step = replace(line.step, given=case, scope=with_unknowns(line.step.scope, question.variables))
    trial = Examination(line, examination.record)
    found = trial.attempt("facts", step)
    if line.case[-1].link.left.line == line.link.left.line:
        examination.tries[:] = trial.tries
    return found


def _is_set_to_zero(line: Line) -> bool:
    return line.chain.variable is not None and line.has_zero_side


def _is_about_unknowns(line: Line, question: Question) -> bool:
    """An equation for them, and no identity in them."""
    if line.statement is None or not line.names <= {*question.variables, *MULTIPLIERS}:
        return False
    left, _, right = line.statement
    if line.has_derivative:  # f_x = 2λx is one. L_x = y − 2λx only works out a derivative.
        is_of_lagrangian = not free_names(line.step, left.text).isdisjoint(MULTIPLIERS)
        has_multiplier = not set(MULTIPLIERS).isdisjoint(right.survey.names)
        return line.is_first and has_multiplier and not is_of_lagrangian
    if line.role is Role.RESTATEMENT:  # f = 25
        return left.tree.kind == "name" and is_literal(right.tree)
    if line.role is Role.STEP:  # x = y = 2z and y² − y = y(y − 1) = 0, but no simplification
        is_equation = "name" in (left.tree.kind, right.tree.kind) or is_literal(right.tree)
        first = line.chain.lines[0]
        is_plain = line.earlier and line.names and not first.has_derivative
        return bool(is_equation and is_plain) and _is_about_unknowns(first, question)
    is_call = left.tree.kind == "call" and not left.survey.names.keys() <= line.names
    is_equation = (bool(line.names) and not is_call) or line.is_absurd
    return is_equation and line.role in (Role.OPENING, Role.SOLUTION, Role.HYPOTHESIS)


@dataclass
class _System:
    examination: Examination
    whole: Question
    before: list[Line]  # the problem's earlier lines, without those of other cases

    @property
    def line(self) -> Line:
        return self.examination.line

    @cached_property
    def names(self) -> set[str]:
        """The text's multipliers."""
        own = self.line.step.scope.definitions.get("L")
        lines = (*self.before, self.line)
        names = set(own.body.survey.names) if own else {x for one in lines for x in one.names}
        return names.intersection(MULTIPLIERS)

    @cached_property
    def question(self) -> Question:
        """On a region: the problem of the edge at hand, or else that of the inside."""
        walls = tuple(one.step.text for one in self.line.case if one.is_edge)
        return self.whole.on_face(walls, len(self.names))

    def examine(self) -> Try | None:
        line, examination = self.line, self.examination
        if not self.solutions:
            return self.from_the_equations()
        for sign in self.signs:
            if found := self.at_solutions(self.solutions[sign]):
                return found
        in_case = [one for sign in self.signs for one in self.in_case(self.solutions[sign])]
        if any(one.is_in_doubt and not one.is_blamed for one in self.general):
            examination.tries[:] = [self.left_open("the system before it was not understood")]
            return None
        if not in_case:  # the case leads nowhere, and what it gives is true of no solution
            if not (line.link.arrow and line.names):
                examination.tries[:] = [self.left_open("the system has no solution in this case")]
            is_shown = not line.names and self.is_case_firm
            return self.passed(True) if is_shown else self.from_the_equations(may_fail=False)
        every = [one for sign in self.signs for one in self.solutions[sign]]
        own = replace(line, alternatives=[])
        if not any(one.truth(own) for one in (in_case if self.is_case_firm else every)):
            examination.objection = None if line.alternatives else self.objection(in_case)
            if line.case:
                return None
        elif line.case or line.role is not Role.OPENING:  # it may be meant of fewer solutions
            lost = [one for one in examination.tries if one.finding.is_one_solution]
            examination.tries[:] = lost or [self.left_open(_AT_SOME)]
            return None
        return self.from_the_equations(may_fail=not line.case)

    # At the solutions

    @cached_property
    def solutions(self) -> dict[str, list[Solution]]:
        """By the sign of the multipliers. Nothing, unless they are known to be all."""
        from matcalc.checker.solutions import Solution, roots_of

        line = self.line
        question = self.whole if line.point else self.question
        findings = question.findings
        points = [one for one in findings.points if not one.irregular]
        if line.point:
            point, _ = locate([line.point[name] for name in question.by], findings)
            points = [point] if point else []
        elif not findings.complete or findings.families:
            return {}
        if not (points and roots_of(line, question.variables)):
            return {}
        has_multipliers = any(one.names & self.names for one in (*line.case, line))
        found = {}
        for sign in signs(question, line.step.scope) or ["+"] * (not has_multipliers):
            known = ((one, multipliers_at(one, self.names)) for one in points)
            found[sign] = [Solution.at(one, question, values, sign) for one, values in known]
        return found

    def usable(self, lines: Iterable[Line]) -> list[Line]:
        from matcalc.checker.solutions import roots_of

        known = {*self.whole.variables, *_multipliers_in(self.names, len(self.question.equations))}
        return [
            one
            for one in lines
            if one.names and one.names <= known and one.role is not Role.QUOTATION
            if roots_of(one, self.whole.variables)
        ]

    @cached_property
    def general(self) -> list[Line]:
        """The earlier equations with a multiplier that were to hold at every solution."""
        stated = (one for one in self.before if not one.case and not one.beside)
        return self.usable(one for one in stated if one.names & self.names)

    @cached_property
    def signs(self) -> list[str]:
        """Those under which most of the text's own equations hold."""
        counts = {
            sign: sum(all(x.truth(one) for x in every) for one in self.general)
            for sign, every in self.solutions.items()
        }
        return [sign for sign in counts if counts[sign] == max(counts.values())]

    def in_case(self, every: list[Solution]) -> list[Solution]:
        supposed = self.usable(self.line.case)
        return [one for one in every if all(map(one.truth, supposed))]

    @cached_property
    def is_case_firm(self) -> bool:
        """A case has no visible end. It surely lasts for its line, and while no words follow."""
        if not self.line.case or self.line.case[-1] not in self.before:
            return False
        since = [*self.before[self.before.index(self.line.case[-1]) :], self.line]
        return all(
            one.link.left.line in (since[0].link.left.line, since[1].link.left.line)
            or one.link.formula.block == since[1].link.formula.block
            or not one.link.has_cue("worded")
            for one in since
        )

    def at_solutions(self, every: list[Solution]) -> Try | None:
        """It follows if it holds wherever the case and the lines before it do."""
        from matcalc.checker.solutions import Truth, roots_of

        line, left = self.line, self.in_case(every) or every
        together = self.usable(line.beside)
        if len({name for one in together for name in one.names}) == len(together) > 1:
            # x = 4, y = 2 names a solution, and need not be all of them.
            among = left if self.is_case_firm else every
            left = [one for one in among if all(map(one.truth, together))] or left
        own = [one for one in self.before if one.chain is not line.chain or one.is_verified]
        own = [one for one in own if one not in line.alternatives and not one.is_blamed]
        rest = iter(reversed(self.usable(own)))
        while left and not all(one.truth(line) for one in left):
            if (earlier := next(rest, None)) is None:
                return None
            if _is_about_unknowns(earlier, self.whole):
                left = [one for one in left if one.truth(earlier)] or left
        listed = roots_of(line, self.whole.variables)
        among = [*left, *(self.in_case(every) or every)]
        if not left or not all(any(one.of_root(root) for one in among) for root in listed):
            return None
        return self.passed(all(one.truth(line) is Truth.EXACT for one in left))

    def passed(self, is_exact: bool) -> Try:
        finding = Finding("proved" if is_exact else "agrees", self.line.step)
        finding.reason = "" if is_exact else "numerically, at each solution"
        finding.conditions = [one.step.text for one in self.line.case]
        return Try("optimum", finding, note=_AT_SOLUTIONS)

    def left_open(self, reason: str) -> Try:
        return Try("optimum", Finding("undecided", self.line.step, reason=reason))

    def objection(self, in_case: list[Solution]) -> Objection:
        """Against a line that holds at no solution."""
        points = ", ".join(list(dict.fromkeys(written(x.point) for x in in_case))[:_MOST_NAMED])
        where = " and ".join(one.step.text for one in self.line.case)
        reason = f"it holds at no solution of the system{f' with {where}' * bool(where)}: {points}"
        return Objection(reason, min(self.rivals(in_case)))

    def rivals(self, in_case: list[Solution]) -> Iterator[float]:
        """The costs of all the ways in which it may not go on solving this system."""
        from matcalc.checker.solutions import roots_of

        line, question, questions = self.line, self.whole, self.line.context.questions
        part, earlier = line.context.part, self.usable(self.before)
        is_on_boundary = self.is_case_firm and bool(self.general and self.question.equations)
        is_whole = self.question is question or is_on_boundary
        is_whole &= question.constrained_in in (None, *part.lineage)
        is_whole &= bool(question.constraints) or not questions.is_mentioned("region", part)
        yield costs.MISREADING
        if not is_whole or questions.rivals_of(question):
            yield costs.UNREAD_MEANING
        if line.link.has_cue("denies", "questioned", "conditional", "approximates"):
            yield costs.NOT_CLAIMED
        if not (self.is_case_firm or any(x.link.is_concluded for x in (*line.beside, line))):
            yield costs.ANOTHER_EQUATION
        is_next = bool(earlier) and earlier[-1] is self.before[-1]
        if not is_next or any(one.is_in_doubt for one in self.before):
            yield costs.UNCHECKED_LINE
        # After "x = 0 or λ = 1", or a product that is zero, it may be of a dead branch.
        since = [one for one in earlier if one.case == line.case]
        is_branch = any(
            not any(x.of_root(root) for x in in_case)
            for one in since
            for root in roots_of(one, question.variables)
        )
        is_branch |= any(one.has_zero_side and one.role is Role.OPENING for one in since[-1:])
        if is_branch:
            yield costs.CONCLUDED_OTHERWISE
        # A constraint may have been rescaled, and its multiplier with it.
        if any(one.names & self.names for one in (*line.case, line)) and not self.general:
            yield costs.RESCALED_NAME

    # From the equations

    def from_the_equations(self, may_fail: bool = True) -> Try | None:
        examination, question = self.examination, self.question
        line, step = self.line, self.line.step
        if line.link.arrow == "⇔" or line.alternatives or line.point or not line.names:
            return None
        case = tuple(one.statement for one in line.case if one.statement)
        if case and line.role is Role.RESTATEMENT:
            step = replace(step, given=case, scope=with_unknowns(step.scope, question.variables))
            return Examination(line, examination.record).attempt("facts", step)
        if step.sign != "=" or line.role not in (Role.OPENING, Role.SOLUTION):
            return None
        if not (question.equations or self.solutions == {}) or (line.beside and not line.case):
            return None
        tries: list[Try] = []
        for sign in self.signs if self.solutions else signs(question, step.scope):
            lagrangian = _lagrangian(question, sign, self.names)
            texts = [f"∇_{{{name}}} ({lagrangian})" for name in question.by] + question.equations
            system = [replace(step, left=text, right="0").statement() for text in texts]
            alone = [(one,) for one in system if line.names <= free_names(step, one.left.text)]
            trial = Examination(line, examination.record)
            for premises in [*alone, tuple(system)]:
                unknowns = line.context.variables
                candidate = replace(step, premises=(*premises, *case), unknowns=unknowns)
                if found := trial.attempt("optimum", candidate):
                    return found
            tries += trial.tries[-1:]
        # The constraint alone was never meant to give an equation with λ in it.
        is_refuted = all(one.finding.fails for one in tries)
        is_sure = may_fail and question is self.whole and bool(question.equations)
        if tries and is_sure and not (is_refuted and line.names.isdisjoint(MULTIPLIERS)):
            examination.tries[:] = [one for one in tries if one.finding.fails == is_refuted][:1]
            if examination.objection and not is_refuted:
                examination.tries[:] = [self.left_open(examination.objection.reason)]
        return None
