"""Why a line fails: a slip, or one of its rivals. This is the only place that says `wrong`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from matcalc.checker import costs, verdicts
from matcalc.checker.conclusions import Concluded
from matcalc.checker.examining import Examination
from matcalc.checker.excuses import Excuses
from matcalc.checker.lines import Line, Role
from matcalc.checker.rivals import Rival
from matcalc.checker.tries import Try
from matcalc.expr.properties import Property
from matcalc.expr.traverse import symbols_in
from matcalc.judge.diagnosis import Depth, Diagnosis, diagnose
from matcalc.judge.judging import judge_literally
from matcalc.notation.meaning.arithmetic import constant
from matcalc.reports.records import Claim


@dataclass
class Explanation:
    attempt: Try
    rivals: list[Rival]
    diagnosis: Diagnosis | None = None  # not sought where no repair could win
    slip: float = costs.NO_EDIT

    @property
    def rival(self) -> Rival:
        return min(self.rivals, key=lambda one: one.cost)

    @property
    def is_redefinition(self) -> bool:
        """If it is far from the old formula, later lines go on from it, be it a slip or not."""
        likely = max(self.rival.cost, costs.REUSED_IN_NEW_PART, self.slip)
        return any(one.is_redefinition and one.cost <= likely for one in self.rivals)

    @property
    def margin(self) -> float:
        return self.rival.cost - self.slip

    @property
    def is_likely(self) -> bool:
        """Some other symbol or number mends most lines, so that is no ground for a suspicion."""
        is_swap = self.diagnosis is not None and self.diagnosis.cause == "other"
        is_swap &= costs.SYMBOL_EDIT <= self.slip < costs.NO_EDIT
        return self.margin >= (costs.MARGIN if is_swap else costs.SUSPICION)

    def claim(self, line: Line) -> Claim:
        if self.diagnosis is None or not self.is_likely:
            return verdicts.unchecked(line.link, self.rival.reason, self.attempt.finding.error)
        claim = verdicts.slip(line.link, self.attempt.finding, self.diagnosis)
        if source := self.attempt.unchecked_source:
            claim.warnings.append(verdicts.or_else_in(source.link))
        line.mended = self.diagnosis.fix if self.diagnosis.is_near else None
        if self.margin >= costs.MARGIN and self.attempt.finding.fails:
            claim.verdict = "wrong"
        else:
            claim.suspect = True
            claim.warnings.append(self.rival.reason.removeprefix("it fails as read, but "))
        return claim


def explain(examination: Examination) -> Explanation | None:
    """Of all the failing tries, the one on which a slip is likeliest."""
    best = None
    for attempt in _worth_explaining(examination):
        found = _explained(examination, attempt)
        if best is None or found.margin > best.margin:
            best = found
        if best.margin >= costs.MARGIN:
            break
    return best


def explain_objection(examination: Examination, explanation: Explanation | None) -> Claim | None:
    """A line that a complete answer contradicts is wrong, though no repair of it was found."""
    objection = examination.objection
    if objection is None or objection.rival - costs.OTHER_NUMBER < costs.MARGIN:
        return None
    if explanation and explanation.margin >= costs.MARGIN:
        return None  # that has a repair to offer
    claim = examination.line.link.claim("wrong", objection.reason)
    claim.cause = "other"
    return claim


def explain_accident(examination: Examination, passed: Try) -> Claim | None:
    """A wrong sign or number may hide in a term that a special value makes vanish, as at λ = 0."""
    if not passed.equations or examination.line.step.sign != "=":
        return None
    line, general = examination.line, examination.tries[0]
    if general.footing != "alone" or general.finding.status != "refuted":
        return None
    if general.finding.has_stray_symbol or passed.is_rearrangement:
        return None
    diagnosis = _diagnosis(line, general, "small")
    is_at_zero = any(
        constant(one.right.tree) == 0 and one.left.tree.kind == "name"
        for one in passed.finding.step.given
    )
    is_slip = diagnosis.is_small and (is_at_zero or diagnosis.cause in ("sign", "factor"))
    is_slip |= is_at_zero and diagnosis.is_of_index
    # The facts alone may make the sides of a calculation proportional.
    is_rescaled = diagnosis.is_rescaled and passed.footing == "facts"
    if not is_slip or diagnosis.is_repetition or is_rescaled:
        return None
    rival = Rival(costs.VALUE_AT_A_POINT, "it holds for the special values that were given")
    return Explanation(general, [rival], diagnosis, costs.SMALL_EDIT).claim(line)


def explain_hypothesis(examination: Examination) -> Claim | None:
    """Nobody supposes a long formula that one sign or number would make an identity."""
    line, attempt = examination.line, examination.tries[0]
    if attempt.finding.status != "refuted" or attempt.finding.has_stray_symbol:
        return None
    if line.step.sign != "=" or line.has_zero_side or line.has_derivative:
        return None
    diagnosis = _diagnosis(line, attempt, "small")
    is_slip = diagnosis.is_small and diagnosis.is_amid_work
    if not is_slip or diagnosis.is_repetition or diagnosis.needs:
        return None
    rival = Rival(costs.CALLED_GIVEN, "it may be meant as a hypothesis")
    return Explanation(attempt, [rival], diagnosis, costs.SMALL_EDIT).claim(line)


def explain_conclusion(concluded: Concluded) -> Claim:
    """A conclusion in words is wrong if an engine's complete answer contradicts it."""
    place, (status, reason, is_omission) = concluded.said.place, concluded.outcome()
    verdict = "unchecked" if status == "open" or status == "false" else status
    claim = Claim(*place[1:3], concluded.said.text, verdict, place.file, place.cell, reason)
    if status != "false":
        return claim
    slip = costs.LOST_SOLUTION if is_omission else costs.OTHER_NUMBER
    return explain_contradicted(claim, concluded.rivals(), slip)


def explain_contradicted(claim: Claim, rivals: Iterable[Rival], slip: float) -> Claim:
    """For words, of which no repair is sought. The claim's reason says what is true instead."""
    rival = min([*rivals, Rival(costs.MISREADING, "it may have been misread")])
    if rival.cost - slip >= costs.MARGIN:
        claim.verdict, claim.cause = "wrong", "other"
    else:
        claim.reason = f"{claim.reason}, but {rival.reason}"
        claim.suspect = rival.cost - slip >= costs.SUSPICION
    return claim


def _worth_explaining(examination: Examination) -> Iterator[Try]:
    """A counterexample must meet every hypothesis in use, so the try with the most stands in."""
    line = examination.line
    failed = [one for one in examination.tries if one.finding.fails]

    def widest(*footings: str) -> list[Try]:
        some = [one for one in failed if one.footing in footings]
        return (
            [max(some, key=lambda one: (one.finding.read is not None, len(one.equations)))]
            if some
            else []
        )

    was_blamed = any(one.is_blamed for one in line.earlier[-1:])
    by_itself = widest("in a case") or widest("alone", "facts", "implicit")
    error = by_itself[0].finding.error if by_itself else None
    if (
        error is not None
        and line.earlier
        and line.earlier[-1].is_in_doubt
        and error.text == line.step.left
    ):
        by_itself = []  # the misfit is in the line before
    solved = widest("solving", "converse")
    # A near repair is best seen against the one equation that the line was rearranged from.
    sources = [one for one in failed if one.footing == "solving" and one.finding.read][:2]
    solved += [one for one in sources if one not in solved and one.has_one_source]
    solved += [one for one in failed if one.footing == "optimum"]
    is_concluded = bool(line.link.arrow) or line.role is Role.SOLUTION
    yield from (solved + by_itself) if is_concluded else (by_itself + solved)
    yield from widest("repeated") + widest("rewritten") + widest("carried")
    yield from [] if was_blamed else widest("past a gap")
    yield from (one for one in failed if one.footing in ("announced", "inside"))


def _explained(examination: Examination, attempt: Try) -> Explanation:
    rivals = Excuses(examination, attempt)
    every = rivals.weighed(rivals.of_context())
    rival = min(every, key=lambda one: one.cost)
    is_brief = rival.cost <= costs.SYMBOL_EDIT  # only the smallest edits could convict
    is_hopeless = rival.cost <= costs.UNUSED_EQUATION and attempt.finding.has_stray_symbol
    may_be_typo = attempt.footing in ("alone", "carried") and len(attempt.finding.lone_symbols) == 1
    if rival.cost < costs.SMALL_EDIT + costs.SUSPICION or (is_hopeless and not may_be_typo):
        return Explanation(attempt, every)
    depth: Depth = "small" if is_brief else "near" if rival.cost <= costs.NO_EDIT else "any"
    depth = "letter" if is_hopeless else depth
    diagnosis = _simplest_diagnosis(examination, attempt, depth)
    every += rivals.weighed(rivals.of_repair(diagnosis))
    found = Explanation(attempt, every, diagnosis, _cost_of(diagnosis, attempt))
    if examination.line.link.has_cue("eigenvalue", "singular value"):
        found.slip = costs.OTHER_NUMBER  # the formula is ours, so no edit of it means anything
    if found.is_likely and (alone := _without_premises(examination, attempt, diagnosis)):
        rivals = Excuses(examination, alone)
        found.rivals += rivals.weighed(rivals.no_identity())
    return found


def _without_premises(examination: Examination, attempt: Try, diagnosis: Diagnosis) -> Try | None:
    """A repair that makes an identity of the line is no sign that it follows from another."""
    alone, fix = examination.tries[0], diagnosis.fix
    if attempt.footing != "solving" or alone.footing != "alone" or not alone.finding.fails:
        return None
    return alone if fix and judge_literally(replace(fix, premises=())).holds else None


def _simplest_diagnosis(examination: Examination, attempt: Try, depth: Depth) -> Diagnosis:
    """A repair that needs few of the facts, or none, is quicker to find and says more."""
    refuted = (one for one in examination.tries if one.finding.status == "refuted")
    narrower = [one for one in refuted if one.footing in ("alone", "facts") and one is not attempt]
    first, *others = [*narrower[:2], attempt] if attempt.footing == "facts" else [attempt]
    best = _diagnosis(examination.line, first, depth)
    for other in others:
        if best.is_small and not best.is_repetition:
            break
        found = _diagnosis(examination.line, other, "any" if depth == "any" else "small")
        best = found if found.is_small or not best.is_near else best
    return best


def _diagnosis(line: Line, attempt: Try, depth: Depth) -> Diagnosis:
    if attempt.footing == "converse":
        return Diagnosis("assumption", "this holds one way only: ⇒, not ⇔")
    # The left side may be blamed where it is the writer's own, and no link has borne it out.
    is_own = attempt.finding.step.left == line.step.left
    may_edit_left = is_own and not any(x.is_verified or x.is_blamed for x in line.earlier[-1:])
    may_edit_left &= line.head is None
    return diagnose(attempt.finding, line.fixed, may_edit_left, depth)


def _cost_of(diagnosis: Diagnosis, attempt: Try) -> float:
    if attempt.footing == "converse" or attempt.finding.is_one_solution:
        return costs.LOST_SOLUTION
    if diagnosis.is_mostly_right and not diagnosis.is_small:
        return costs.FEW_ENTRIES
    if diagnosis.is_repetition:
        return costs.FEW_ENTRIES if diagnosis.is_mostly_right else costs.REPETITION
    read = attempt.finding.read
    if diagnosis.is_near and not diagnosis.is_absurd:
        is_found = any(one.standing not in ("supposed", "given") for one in attempt.equations)
        is_found |= attempt.footing == "optimum" and bool(
            read and len(symbols_in(*read.relation[::2])) == 1
        )
        is_fixed = diagnosis.is_of_one_number and is_found
        if is_fixed or (
            read and diagnosis.cause == "factor" and not symbols_in(read.relation.left)
        ):
            return costs.FEW_ENTRIES if diagnosis.is_mostly_right else costs.OTHER_NUMBER
        if attempt.finding.step.sign != "=" and attempt.footing != "solving":
            return costs.TURNED_INEQUALITY
        if diagnosis.is_rescaled and diagnosis.fix and diagnosis.fix.given:
            return costs.SYMBOL_EDIT  # the facts alone may make the sides proportional
        if diagnosis.is_typo:
            return costs.SMALL_EDIT
        if diagnosis.is_of_index:
            return costs.INDEX_EDIT
        if diagnosis.is_small:
            return costs.SMALL_EDIT
        return costs.AMID_WORK if diagnosis.is_amid_work else costs.SYMBOL_EDIT
    if {needed for _, needed in diagnosis.needs} == {
        Property.SYMMETRIC
    } or attempt.finding.is_narrowed:
        return costs.MISSING_CONDITION
    return costs.OTHER_NUMBER if attempt.misses_every_root else costs.NO_EDIT
