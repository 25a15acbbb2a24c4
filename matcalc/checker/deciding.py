"""The verdict on each line: by its role, by examining it, or by explaining its failure."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from matcalc.checker import (
    carrying,
    costs,
    givens,
    implicit,
    lagrange,
    optima,
    orders,
    results,
    roles,
    roots,
    rounding,
    verdicts,
)
from matcalc.checker.examining import Examination
from matcalc.checker.explanations import (
    explain,
    explain_accident,
    explain_hypothesis,
    explain_objection,
)
from matcalc.checker.layouts import Votes
from matcalc.checker.lines import Chain, Line, Role, Supposition
from matcalc.checker.record import Record, Standing
from matcalc.checker.rivals import NO_IDENTITY
from matcalc.checker.tries import Try
from matcalc.documents.records import ANNOUNCEMENTS
from matcalc.errors import MatcalcError
from matcalc.judge.judging import judge
from matcalc.judge.safeguards import has_wrong_antiderivative
from matcalc.judge.steps import Step, free_names, is_ill_shaped
from matcalc.notation.printing import show_name
from matcalc.parsing.scope import Convention
from matcalc.reports.records import Claim

_CANNOT_BE_FALSE = {
    Role.DEFINITION: "a definition",
    Role.UPDATE: "an update",
    Role.SIDE_CONDITION: "a side condition",
}
_GIVEN = "an equation to solve, or a condition"


class Decider:
    def __init__(self) -> None:
        self.record = Record()
        self.votes = Votes()

    def suppose(self, supposition: Supposition) -> None:
        self.record.add(supposition.step, "supposed", supposition.context, None)

    def decide(self, line: Line) -> Claim:
        line.step = self.record.with_redefinitions(line.step)
        if line.earlier and (before := line.earlier[-1].proof):
            # The side that two links share keeps the reading in which the first of them held.
            kept = before.conventions & {Convention.THROUGH_ARGUMENT}
            line.step = replace(line.step, conventions=line.step.conventions | kept)
        line.claim, passed = self.verdict(line)
        line.claim, passed = self.sketched(line, line.claim) or (line.claim, passed)
        line.proof = passed.finding.step if passed else None
        self.remember(line, passed)
        for equation in passed.equations if passed else ():
            _trust_if_given(equation.chain)
        return line.claim

    def verdict(self, line: Line) -> tuple[Claim, Try | None]:
        link, step = line.link, line.step
        if line.role is Role.UPDATE and (decided := self.of_descent(line)):
            return decided
        if line.role in _CANNOT_BE_FALSE:
            return self.of_definition(line) or _as_stipulated(
                line, _CANNOT_BE_FALSE[line.role]
            ), None
        if line.role in (Role.HYPOTHESIS, Role.QUOTATION):
            return self.of_hypothesis(line)
        if not step.left or not step.right:
            return link.claim("unchecked", "one side is missing"), None
        if roots.has_both_signs(line) and not line.is_first:
            return link.claim("unchecked", "± is read only in a list of roots"), None
        if line.role is Role.APPROXIMATION:
            return self.of_approximation(line), None
        examination = Examination(line, self.record)
        if claim := self.of_expansion(line):
            return claim, None
        if curve := implicit.curve_of(examination):
            passed = implicit.examine(examination, curve)
        elif optima.compares_problems(line):
            passed = optima.examine(examination)
        elif value := optima.of_value(line):
            passed = examination.attempt("optimum", value)
        else:
            passed = roots.examine(examination) if roots.is_listed(line) else examination.run()
        passed = passed or lagrange.examine(examination)
        if passed is None:
            return self.of_failure(examination), None
        if claim := explain_accident(examination, passed):
            return claim, None
        if has_wrong_antiderivative(passed.finding):
            claim = link.claim("unchecked", "the value is right, but the antiderivative is not")
            claim.suspect = True
            return claim, None
        if name := _complex_name(line):  # a real counterexample would have been a complex one too
            reason = f"it holds for real values, but {name} is complex"
            return link.claim("unchecked", reason), None
        self.votes.cast(line, passed.finding)
        return verdicts.passed(link, passed.finding, passed.note), passed

    def sketched(self, line: Line, claim: Claim) -> tuple[Claim, Try | None] | None:
        """What a second look adds to a verdict that is no verdict."""
        is_open = claim.verdict == "unchecked" or (
            claim.trusted and line.role is not Role.HYPOTHESIS
        )
        is_open |= line.role is Role.DEFINITION and (
            line.link.is_concluded or results.is_marked(line)
        )
        is_equation = line.role is not Role.APPROXIMATION and len(line.alternatives) < 2
        if not (is_open and is_equation) or claim.verdict == "wrong" or _complex_name(line):
            return None
        from matcalc.checker import sketching  # it needs NumPy, which is slow to import

        found = sketching.examine(line, self.record)
        if isinstance(found, Try):
            line.may_be_given = False
            return (
                None
                if claim.suspect
                else (verdicts.passed(line.link, found.finding, found.note), found)
            )
        is_better = found and (found.margin >= costs.MARGIN if claim.suspect else found.is_likely)
        return (found.claim(line), None) if found and is_better else None

    def of_descent(self, line: Line) -> tuple[Claim, Try | None] | None:
        """An update that is called gradient descent has the gradient in it, up to a factor."""
        if not (subject := results.descent_step(line)):
            return None
        examination = Examination(line, self.record)
        if passed := examination.attempt("announced", replace(line.step, left=subject, sign="=")):
            return verdicts.passed(line.link, passed.finding), passed
        explanation = explain(examination)
        diagnosis = explanation.diagnosis if explanation else None
        if explanation and diagnosis and diagnosis.is_small and diagnosis.cause != "factor":
            return explanation.claim(line), None
        return None

    def of_definition(self, line: Line) -> Claim | None:
        """Even a definition is wrong if it cannot be multiplied out at the declared sizes."""
        if line.role is not Role.DEFINITION or line.head is None:
            return None
        step = line.step
        if error := step.obstacle(step.right):
            return verdicts.unchecked(line.link, error.message, error)
        is_notation = line.statement and line.statement.left.tree.kind in ("inner", "norm")
        if is_notation or not is_ill_shaped(step, step.right):
            return None
        # Set against itself, it can fail only by its shapes, and then in every reading.
        examination = Examination(line, self.record)
        examination.attempt("alone", replace(step, left=step.right))
        explanation = explain(examination)
        return explanation.claim(line) if explanation and explanation.margin > 0 else None

    def of_hypothesis(self, line: Line) -> tuple[Claim, Try | None]:
        """One that holds anyway needs no trust."""
        step, is_stationary = line.step, line.chain.variable is not None and line.has_zero_side
        is_about_the_same = free_names(step, step.right) <= free_names(step, step.left)
        if line.statement and is_about_the_same and line.statement.left.tree.kind != "name":
            examination = Examination(line, self.record)
            passed = examination.attempt("alone", step)
            if passed is not None:
                return verdicts.passed(line.link, passed.finding), passed
            if line.role is Role.HYPOTHESIS and (claim := explain_hypothesis(examination)):
                return claim, None
        if line.role is Role.QUOTATION:
            return line.link.claim("assumed", "it is quoted, not claimed"), None
        reason = "the gradient is set to zero" if is_stationary else "a hypothesis"
        return verdicts.trusted(line.link, reason), None

    def of_expansion(self, line: Line) -> Claim | None:
        """A Taylor polynomial with its remainder. If that is not read, O(h) stays opaque."""
        examination = Examination(line, self.record)
        with contextlib.suppress(MatcalcError):
            exact = orders.with_remainder(line)
            if exact and (passed := examination.attempt("alone", exact)):
                return verdicts.passed(line.link, passed.finding)
        explanation = explain(examination)
        return explanation.claim(line) if explanation and explanation.is_likely else None

    def of_approximation(self, line: Line) -> Claim:
        """≈ is checked to a stated order or to its digits, and ∝ in the variable at hand."""
        step = replace(line.step, sign="=")
        is_proportional = line.step.sign == "∝"
        if (
            exact := step.under(Convention.UP_TO_A_FACTOR)
            if is_proportional
            else orders.expanded(line)
        ):
            examination = Examination(line, self.record)
            if passed := examination.attempt("alone", exact):
                return verdicts.passed(line.link, passed.finding)
            if explanation := explain(examination):
                return explanation.claim(line)
            return line.link.claim("unchecked", examination.tries[0].finding.reason)
        is_decimal = line.step.sign == "≈" and not line.names
        examination = Examination(line, self.record)
        if is_decimal and (passed := examination.attempt("alone", step)):
            return verdicts.passed(line.link, passed.finding)
        if is_decimal and rounding.is_to_units(examination.tries[0].finding):
            return line.link.claim("agrees", "to the precision written")
        is_far = is_decimal and rounding.is_far_off(examination.tries[0].finding)
        is_far = is_far and not step.parse(step.left).survey.has_analysis  # a rule of quadrature
        if is_far and (explanation := explain(examination)):
            return explanation.claim(line)
        return line.link.claim("unchecked", f"{line.step.sign} is not tested as an equality")

    def of_failure(self, examination: Examination) -> Claim:
        line, link = examination.line, examination.line.link
        if line.step.sign == "≠" and (claim := self.of_inequation(examination)):
            return claim
        explanation = explain(examination)
        if claim := explain_objection(examination, explanation):
            return claim
        if explanation is not None and explanation.is_likely:
            return explanation.claim(line)
        line.may_be_given = givens.is_possible(examination) and not examination.objection
        if line.may_be_given and givens.is_evident(line):
            return verdicts.trusted(link, _GIVEN)
        if line.role is Role.RESULT and line.head and not link.has_cue(*ANNOUNCEMENTS):
            return _as_stipulated(line, "a definition")
        if explanation is not None and explanation.is_redefinition:
            self.record.redefine(line)
            if line.opens_part and not link.is_concluded and line.head:
                return link.claim(
                    "assumed", f"a new definition of {show_name(line.head.written.name)}"
                )
        if explanation is not None:
            return explanation.claim(line)
        findings = [one.finding for one in examination.tries if not one.finding.fails]
        if findings:
            return verdicts.unchecked(link, findings[0].reason, findings[0].error)
        is_after_misfit = bool(examination.tries) and not line.is_first
        return link.claim(
            "unchecked", "the line before it is ill-shaped" if is_after_misfit else NO_IDENTITY
        )

    def of_inequation(self, examination: Examination) -> Claim | None:
        """AB ≠ BA means that the two are not always equal."""
        line, first = examination.line, examination.tries[0].finding
        if first.read is None or givens.has_form(line) or not line.names:
            return None
        if not judge(replace(line.step, sign="="), line.fixed).fails:
            return None
        return line.link.claim("agrees", "the sides differ in general, though not for all values")

    # What later lines may build on

    def remember(self, line: Line, passed: Try | None) -> None:
        assert line.claim is not None
        record, chain, step = self.record, line.chain, line.step
        record.lines.append(line)
        if line.claim.trusted:
            is_supposed = line.role is Role.HYPOTHESIS and chain.variable is None
            record.withdraw(chain, "stationary")
            self.add_true_gradient(line)
            if not (line.is_declaration or roles.is_of_some_entries(line)):
                record.add(step, "supposed" if is_supposed else "given", line.context, chain)
        elif line.role in (Role.SIDE_CONDITION, Role.QUOTATION, Role.APPROXIMATION):
            return
        elif chain.variable is not None and step.sign == "=" and not _is_set_to_zero(chain, line):
            record.withdraw(chain, "stationary")
            self.add_true_gradient(line)
            record.add(replace(step, left=step.right, right="0"), "stationary", line.context, chain)
        elif whole := _as_a_whole(line, passed):
            is_sound = not any(one.is_in_doubt for one in (*line.earlier, line))
            is_slip = any(one.is_blamed for one in (*line.earlier, line))
            standing: Standing = "derived" if is_sound else "wrong" if is_slip else "unchecked"
            if passed and passed.footing == "optimum":
                standing = "given"  # nothing else on the record implies it
            for earlier in ("derived", "unchecked", "wrong"):
                record.withdraw(chain, earlier)
            record.add(whole, standing, line.context, chain)

    def add_true_gradient(self, line: Line) -> None:
        """After a slip in a gradient, a later line may go on from the right one."""
        chain = line.chain
        if chain.variable is not None and any(one.is_in_doubt for one in (*line.earlier, line)):
            true = replace(line.step, left=chain.sides[0].text, right="0")
            self.record.add(true, "stationary", line.context, chain)

    def count_votes(self) -> None:
        """At the end of a part, the lines that break with the layout of most others are wrong."""
        for line, finding in self.votes.outvoted():
            line.fixed |= self.votes.conventions
            examination = Examination(line, self.record, [Try("alone", finding)])
            explanation = explain(examination)
            if explanation and explanation.diagnosis and line.claim:
                explanation.slip = costs.SMALL_EDIT
                explanation.diagnosis.cause = "transpose"
                explanation.diagnosis.reason = (
                    "this is in the other layout than most derivatives near it"
                )
                vars(line.claim).update(vars(explanation.claim(line)))


def _as_stipulated(line: Line, reason: str) -> Claim:
    if line.is_final_result:
        return line.link.claim(
            "unchecked", "it states a result, and what that follows from was not found"
        )
    return line.link.claim("assumed", reason)


def _trust_if_given(chain: Chain | None) -> None:
    for line in chain.lines if chain else ():
        if line.may_be_given and line.claim is not None:
            vars(line.claim).update(vars(verdicts.trusted(line.link, _GIVEN)))


def _complex_name(line: Line) -> str | None:
    said = (one for one in line.context.part.all_unread if one.topic == "complex")
    names = {name for one in said for name in one.names & line.names}
    return show_name(min(names)) if names else None


def _is_set_to_zero(chain: Chain, line: Line) -> bool:
    return any(one.claim is not None and one.claim.trusted for one in line.earlier)


def _as_a_whole(line: Line, passed: Try | None) -> Step | None:
    """The first side of the chain against the latest, unless that says nothing new."""
    lines = [*line.earlier, line]
    is_identity = passed is not None and passed.footing == "alone"
    line.is_identity = is_identity or (
        line.role in (Role.DEFINITION, Role.UPDATE) and not line.is_in_doubt
    )
    if all(one.is_identity for one in lines) or lines[0].role is Role.UPDATE:
        return None
    if len(line.alternatives) > 1 or roots.has_both_signs(line):
        return roots.as_one_equation(line)
    signs = {one.step.sign for one in lines} - {"="}
    if len(signs) > 1 or signs & {"∝", "≈"} or line.step.left == "0":
        return line.step
    return replace(line.step, left=lines[0].step.left, sign=next(iter(signs), "="))


def final_result(chain: Chain) -> None:
    """Says on the last step whether the chain, slips and all, ends at the right result."""
    lines = [line for line in chain.lines if line.claim and line.claim.verdict != "assumed"]
    claims = [line.claim for line in lines if line.claim]
    if len(lines) < 2 or any(line.step.sign != "=" for line in lines):
        return
    if claims[-1].verdict == "unchecked":
        claims[-1].final_result = "undecided"
    elif all(line.is_verified for line in lines):
        claims[-1].final_result = "right"
    else:
        first = lines[0].subject or lines[0].step.left
        finding = judge(replace(lines[-1].step, left=first, right=carrying.last_side(chain)))
        is_blamed = finding.fails and any(claim.verdict == "wrong" for claim in claims)
        claims[-1].final_result = (
            "right" if finding.holds else "wrong" if is_blamed else "undecided"
        )
