"""A second look at a line that stayed open, with numbers for its symbols.

What the text has made of its letters may be stale, ill-shaped or unread. A sketch needs none of it.
If the line holds there, the sketch has found what it rests on, and the line is judged anew on just
that. If one edit would make it hold, that is evidence of a slip.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from matcalc.budget import EFFORT, OutOfBudget
from matcalc.checker import costs, results, verdicts
from matcalc.checker.examining import Examination
from matcalc.checker.excuses import BIG_O, OWN_POWER_LETTERS, Excuses
from matcalc.checker.explanations import Explanation, explain
from matcalc.checker.lines import Chain, Line, Role, is_literal, leaves
from matcalc.checker.record import Equation, Record
from matcalc.checker.rivals import FAILS, NO_IDENTITY, Rival
from matcalc.checker.sources import Source, Sources
from matcalc.checker.tries import Footing, Try
from matcalc.errors import MatcalcError
from matcalc.judge.diagnosis import MUCH_WORK, Diagnosis, diagnose
from matcalc.judge.diagnosis.changes import as_edits
from matcalc.judge.diagnosis.edits import Editor, start_with_sizing
from matcalc.judge.diagnosis.search import Which, with_side
from matcalc.judge.diagnosis.writers_notation import WritersNotation
from matcalc.judge.differences import work_between
from matcalc.judge.judging import Finding
from matcalc.judge.steps import Step, names_in
from matcalc.notation import statements
from matcalc.notation.printing import show_name
from matcalc.parsing.syntax import Syntax
from matcalc.reports.records import Example
from matcalc.sketches.edits import Change
from matcalc.sketches.search import Trial
from matcalc.sketches.values import Fact, key_of, spelling

_EFFORT = 25_000
_DOTS = re.compile(r"(?:\\[cl]?dots|[⋯…])\s*[^-+,\s]")  # in a product


def examine(line: Line, record: Record) -> Try | Explanation | None:
    """The try on which it holds, or else why it fails."""
    trees = [side.tree for side in line.statement[::2]] if line.statement else []
    if leaves(*trees) < 3 or all(map(is_literal, trees)):
        return None
    sources, explanations = Sources(line), list[Explanation]()
    with np.errstate(all="ignore"):
        for trial in _trials(sources):
            sketched = Sketched(sources, trial, record)
            if trial.holds:
                return sketched.judged_anew()
            explanations += filter(None, [sketched.explanation()])
    return max(explanations, key=lambda one: one.margin, default=None)


def _trials(sources: Sources) -> list[Trial]:
    with contextlib.suppress(OutOfBudget, RecursionError, ArithmeticError), EFFORT.allow(_EFFORT):
        return list(sources.setting.search(sources.claims()))
    return []


class Sketched:
    def __init__(self, sources: Sources, trial: Trial, record: Record) -> None:
        self.line, self.trial, self.record = sources.line, trial, record
        self.source: Source = sources.of_claim[trial.claim]
        self.facts = {fact: sources.texts[fact] for fact in trial.facts}
        origins = (self.source.chain, *(fact.origin for fact in self.facts))
        self.chains = [one for one in origins if isinstance(one, Chain)]
        self.known = sources.setting.facts

    @property
    def note(self) -> str:
        lines = sorted({one.sides[0].line for one in self.chains})
        plural = "s" * (len(lines) > 1)
        return f"it is taken to rest on line{plural} {', '.join(map(str, lines))}" if lines else ""

    @property
    def replaces_left_side(self) -> bool:
        """So that it is only compared with an earlier right side."""
        chosen = (fact for fact in self.facts if fact not in self.trial.claim.facts)
        return any(fact.key == key_of(self.trial.claim.sides[0]) for fact in chosen)

    @property
    def lines_used(self) -> list[Line]:
        return [line for chain in self.chains for line in chain.lines]

    # If it holds with numbers

    def judged_anew(self) -> Try | Explanation | None:
        # At λ = 0 a slip beside λ would not show.
        has_values = any(is_literal(fact.right) for fact in self.facts) and self.trial.symbols
        if has_values or self.source.kind == "inside" or (anew := self._examined()) is None:
            return None
        if (tried := anew.tries[-1]).finding.holds:
            # To agree with some line that is itself open is no evidence.
            is_copy = self.replaces_left_side or self._work(tried.finding.step) == 0
            is_far = self.source.chain not in (None, *self.line.context.chains[-2:])
            is_copy = (is_copy or is_far) and any(one.is_in_doubt for one in self.lines_used)
            is_sound = not (tried.finding.doubts or is_copy) and anew.holds_both_ways(tried)
            return tried if is_sound else None
        # Then only a transpose or the order of factors can be at fault.
        explanation = explain(anew) if self.chains else None
        if not (explanation and explanation.diagnosis and explanation.diagnosis.is_small):
            return None
        explanation.rivals += self._doubts_of_source()
        return explanation

    def _examined(self) -> Examination | None:
        """With the shapes that the line and its sources suggest by themselves."""
        if (step := self._with_facts_alone()) is None:
            return None
        anew, context = Examination(self.line, self.record), self.line.context
        sources = tuple(
            Equation(one, "derived", frozenset(), context, self.source.chain)
            for one in step.premises
        )
        footing: Footing = "solving" if sources else "facts" if self.chains else "alone"
        anew.attempt(footing, step, sources, self.note)
        return anew if anew.tries else None

    def _with_facts_alone(self) -> Step | None:
        """The step in a scope that has the facts that were used, and no other definition."""
        step, given = self.source.step, self.line.context.given
        sides = [x for one in (step.statement(), *step.premises) for x in one[::2]]
        try:
            sides += [step.parse(text) for pair in self.facts.values() for text in pair]
            names = names_in(step.scope, *sides) - given
            step = step.without_meanings(names)
            for fact, (left, right) in self.facts.items():
                head = statements.head_in(left, whole_words=False)
                if head and fact.left.bare.kind in ("name", "call"):
                    statements.define(step.scope, left, *head, step.parse(right))
                else:
                    texts = [_put_in(step, x, fact.key, right) for x in (step.left, step.right)]
                    step = replace(step, left=texts[0], right=texts[1])
        except MatcalcError:
            return None
        return step

    # If one edit would mend it

    def explanation(self) -> Explanation | None:
        step = self.source.step
        found = next(filter(None, map(self._mended, self.trial.changes[:3])), None)
        if found is None:
            return None
        change, diagnosis = found
        assert diagnosis.fix is not None
        slip = self._cost_of(change, self._work(diagnosis.fix))
        finding = Finding("refuted", step, warnings=list(filter(None, [self.note])))
        if open_lines := [one for one in self.lines_used if one.is_in_doubt]:
            finding.warnings.append(verdicts.or_else_in(open_lines[-1].link))
        if example := self.trial.counterexample():
            values, *sides = example
            shown = {show_name(name): f"{value:.4g}" for name, value in sorted(values.items())}
            finding.example = Example(shown, *(f"{value:.4g}" for value in sides))
        attempt = Try("sketched", finding)
        excuses = Excuses(Examination(self.line, self.record), attempt)
        every = [*excuses.not_claimed(), *self._doubts_of_source(), *self._doubts_of_edit(change)]
        every += excuses.rescalings(diagnosis) if self._is_rescaled(change) else ()
        explanation = Explanation(attempt, every, diagnosis, slip)
        has_arrays = any(side.survey.has_arrays for side in step.statement()[::2])
        if explanation.is_likely and has_arrays:
            self._mend_with_matrices(explanation)
        return explanation

    def _cost_of(self, change: Change, work: int) -> float:
        is_of_numbers = isinstance(change.by, Fraction)
        # An equation with one other symbol may be its premise's sibling.
        if not work or (self.source.step.premises and not is_of_numbers):
            return costs.REPETITION
        if is_of_numbers and not change.is_of_sign and self.trial.is_of_fixed_numbers:
            return costs.OTHER_NUMBER
        if is_of_numbers:
            return costs.SMALL_EDIT
        if change.is_of_label:
            return costs.INDEX_EDIT
        return costs.AMID_WORK if work >= MUCH_WORK else costs.SYMBOL_EDIT

    def _mend_with_matrices(self, explanation: Explanation) -> None:
        """An edit that mends the line for numbers may put a matrix in the wrong place."""
        assert explanation.diagnosis is not None
        sketched, anew = explanation.diagnosis, self._examined()
        finding = anew.tries[-1].finding if anew else None
        if finding and finding.fails and finding.step.text == self.source.step.text:
            diagnosis = diagnose(finding, self.line.fixed, depth="near")
            if diagnosis.is_near:
                finding.warnings += explanation.attempt.finding.warnings
                explanation.attempt, explanation.diagnosis = Try("sketched", finding), diagnosis
                return
        reason = f"it fails even if every matrix is a number, and then {sketched.reason}"
        explanation.diagnosis = replace(sketched, reason=reason, fix=None)

    def _work(self, step: Step) -> int:
        """How much is done between what the step rests on and what it comes to."""
        left, right = (side.tree for side in step.statement()[::2])
        earlier = [(fact.left, fact.right) for fact in self.facts]
        earlier += filter(None, [self.trial.claim.premise])
        return min(
            [work_between([left], [right]), *(work_between(x, (left, right)) for x in earlier)]
        )

    def _doubts_of_source(self) -> Iterator[Rival]:
        line, source = self.line, self.source
        yield Rival(costs.SKETCHED, f"{FAILS} what it rests on was only guessed")
        before = self.lines_used + line.earlier[-1:]
        if any(one.is_blamed for one in before):
            yield Rival(costs.NOT_CLAIMED, "it rests on an earlier line that is in doubt")
        if any(one.context.part.section is not line.context.part.section for one in before):
            yield Rival(costs.REUSED_IN_NEW_PART, f"{FAILS} rests on a line of an earlier part")
        if any(map(self._is_of_one_case, self.facts)):
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} one of its symbols may have another value")
        if self.replaces_left_side and line.is_first:
            yield Rival(
                costs.RESCALED_NAME, "it is not what an earlier line has for the same left side"
            )
        if source.kind == "itself" and line.role is Role.OPENING and line.has_zero_side:
            yield Rival(costs.CALLED_GIVEN, NO_IDENTITY)
        is_marked = results.is_marked(line)
        if source.kind == "optimum" and not (is_marked or line.link.is_concluded):
            yield Rival(costs.RESCALED_NAME, "it may not be meant as an optimum")
        if source.kind == "premise" and source.chain:
            is_next = source.chain in line.context.chains[-2:]
            is_in_block = source.chain.sides[-1].formula.block == line.link.formula.block
            is_said = line.link.is_concluded or line.role is Role.SOLUTION or is_marked
            if not (is_said or (is_next and (is_in_block or line.role is not Role.DEFINITION))):
                yield Rival(
                    costs.NOT_CLAIMED, "it does not follow from an earlier equation, as read"
                )

    def _is_of_one_case(self, fact: Fact) -> bool:
        """The text has v = u for a while, or gives λ now one value and now another."""
        if fact in self.trial.claim.facts or fact.left.bare.kind not in ("name", "opaque"):
            return False
        has_others = len(self.known.get(fact.key, ())) > 1
        return fact.right.bare.kind in ("name", "opaque") or (has_others and is_literal(fact.right))

    def _is_rescaled(self, change: Change) -> bool:
        return change.node is self.trial.claim.sides[1] and change.how in ("times", "over")

    def _doubts_of_edit(self, change: Change) -> Iterator[Rival]:
        if self._is_rescaled(change) and self.source.kind in ("unnamed", "inside", "rewritten"):
            yield Rival(costs.SAME_ZEROS, "it is off by a factor, which may not matter")
        nodes = [node for side in self.trial.claim.sides for node in side.walk()]
        counts_rows = any(x.kind in ("ones", "bars") or x.value in ("tr", "det") for x in nodes)
        if counts_rows and not change.is_of_sign and change.how != "instead":
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} it may rest on the size of a matrix")
        if self._is_of_customary_power(change):
            yield Rival(costs.CUSTOMARY_PROPERTY, f"{FAILS} a matrix may be its own power")
        if BIG_O.search(spelling(change.node)):
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} terms such as O(h) are not worked out")
        if _DOTS.search(self.line.step.text) and not change.is_of_sign:
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} its dots may stand for more or fewer factors")
        if not isinstance(change.by, Syntax):
            return
        names = [one for one in (change.by, change.node) if one.kind == "name"]
        if {key_of(one) for one in names} & {fact.key for fact in self.facts}:
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} one of its symbols may have another value")
        if len(names) == 2 and len({results.unmarked(one.value) for one in names}) == 1:
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} its marks may be used loosely")
        if change.how == "instead":
            return
        if any(node.kind == "group" and spelling(node) == spelling(change.by) for node in nodes):
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} a symbol in brackets may be an argument")

    def _is_of_customary_power(self, change: Change) -> bool:
        """Numbers cannot show that P² = P of a projection, or U⁻¹ = Uᵀ of a rotation."""
        nodes = (node for side in self.trial.claim.sides for node in side.walk())
        powers = (x for x in nodes if x.kind == "power" and change.node in x.parts[1].walk())
        base = change.node if change.how == "power" else next(powers, None)
        stems = {name.partition("_")[0] for name in base.names()} - {"I"} if base else set()
        return self.line.has_arrays and len(stems) == 1 and stems <= OWN_POWER_LETTERS

    def _mended(self, change: Change) -> tuple[Change, Diagnosis] | None:
        """The change, made in the text and tried again."""
        step = self.source.step
        side: Which = "right" if change.node in self.trial.claim.sides[1].walk() else "left"
        text = getattr(step, side)
        editor = Editor(step.parse(text), WritersNotation(step.text))
        for edit in as_edits(change, editor):
            fix = with_side(step, side, edit.applied_to(text))
            with contextlib.suppress(MatcalcError):
                left, _, right = fix.statement()
                if self.trial.with_sides((left.tree, right.tree)).holds:
                    return change, Diagnosis(
                        edit.cause, edit.in_words(text), fix, True, side, edit.span
                    )
        return None


def _put_in(step: Step, side: str, key: str, value: str) -> str:
    pending, spans = [step.parse(side).tree], []
    while pending:
        node = pending.pop()
        if node.kind != "group" and key_of(node) == key:
            spans.append((start_with_sizing(side, node.start), node.end))
        else:
            pending += node.parts
    for start, end in sorted(spans, reverse=True):
        side = f"{side[:start]}({value}){side[end:]}"
    return side
