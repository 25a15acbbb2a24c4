"""The rivals that a repair itself suggests, as a missing transpose suggests symmetry."""

from __future__ import annotations

import re
from collections.abc import Iterator

from matcalc.checker import costs, givens
from matcalc.checker.lines import Role, differentiates, is_literal, leaves
from matcalc.checker.rivals import FAILS, Rival, Rivals, in_words
from matcalc.documents.records import ANNOUNCEMENTS
from matcalc.expr.properties import Property
from matcalc.judge.diagnosis import Diagnosis
from matcalc.judge.differences import work_between
from matcalc.judge.steps import written_names
from matcalc.notation.printing import show_name

# Writers do not say that a covariance Σ is symmetric, or a label y one of two values.
# The Q and R of a factorization are not the symmetric Q and R of a cost or a filter.
_OF_FACTORS = (
    *(Property.ORTHOGONAL, Property.ORTHONORMAL_COLUMNS),
    *(Property.UPPER_TRIANGULAR, Property.LOWER_TRIANGULAR),
)
_CUSTOMARY_LETTERS = {
    Property.SYMMETRIC: "Sigma Lambda Omega S P Q R C K H V D M".split(),
    Property.ORTHONORMAL_COLUMNS: "U V Q u v q".split(),
    Property.IDEMPOTENT: "P H M".split(),
    Property.SIGNS: "y t".split(),
    Property.BINARY: "y t".split(),
}
OWN_POWER_LETTERS = {*_CUSTOMARY_LETTERS[Property.IDEMPOTENT], "U"}
# Such a distribution makes −X as good as X, or Y as good as X, so that a repair proves no slip.
_EXCUSED_BY_LAW = {
    "sign": ("symmetric",),
    "other": ("same", "identically"),
    "power": ("binary", "indicator"),
}
BIG_O = re.compile(r"(?:(?<![A-Za-z_\\])[Oo]|\{O\})(_\w)?\s*(\\left|\\[bB]ig+l?)?\(")
_SHORT_STEP, _SHORT_CLAIM = 4, 8  # symbols and numbers
_LINES_IN_MIND = 8
_OWN_POWERS = (Property.SIGNS, Property.IDEMPOTENT)


class Excuses(Rivals):
    def of_repair(self, diagnosis: Diagnosis) -> Iterator[Rival]:
        line = self.line
        if diagnosis.needs == (("sigma", Property.POSITIVE),):
            yield Rival(costs.SPOKEN_PROPERTY, f"{diagnosis.holds_if}, as a deviation is")
        if self.may_be_at_a_point:
            yield Rival(costs.VALUE_AT_A_POINT, "it is no identity; it may be a value at one point")
        if line.stands_alone:
            return
        sources = (one.statement for one in self.attempt.equations[:1] if diagnosis.is_of_index)
        if any(
            givens.are_parallel(
                _unscripted(line.step.text), _unscripted(f"{a.text} {sign} {b.text}")
            )
            for a, sign, b in sources
        ):
            yield Rival(costs.NOT_CLAIMED, "it may be the same equation for another index")
        if diagnosis.cause in ("transpose", "order") and self.difference.opaque:
            yield Rival(costs.CUSTOMARY_PROPERTY, f"{FAILS} an unread term may be symmetric")
        if not (diagnosis.is_small or self.attempt.misses_every_root) and self.is_among_unchecked:
            cost = costs.AMONG_UNCHECKED + (not diagnosis.is_near) * costs.AND_FAR_FROM_RIGHT
            yield Rival(cost, f"{FAILS} much of the text before it was not understood")
        if self.is_short_amid_unchecked:
            yield Rival(costs.SHORT_AMID_UNCHECKED, f"{FAILS} it may rest on an unchecked line")
        for said in line.context.part.all_unread if diagnosis.cause == "order" else ():
            if said.words.startswith(("diagonal", "commut")) and said.topic == "structure":
                yield Rival(costs.CUSTOMARY_PROPERTY, in_words(said.topic, said.words, said.names))
        mended = written_names(diagnosis.fix.right) if diagnosis.fix else ()
        for name in sorted(self.difference.lost.intersection(mended) - line.context.given):
            yield Rival(costs.UNREAD_MEANING, f"{FAILS} {show_name(name)} may have a value")
        for words in self.finding.unread_of_law:
            if any(word in words for word in _EXCUSED_BY_LAW.get(diagnosis.cause, ())):
                yield Rival(costs.SPOKEN_PROPERTY, in_words("structure", f"{words}…", frozenset()))
        edited = getattr(self.finding.step, diagnosis.side)[slice(*diagnosis.span or (None,))]
        for said in line.context.part.all_unread if diagnosis.cause == "transpose" else ():
            is_of_edit = diagnosis.is_small and not said.names.isdisjoint(written_names(edited))
            if said.words.startswith("symm") and is_of_edit:
                yield Rival(costs.SPOKEN_PROPERTY, in_words("structure", said.words, said.names))
        is_of_whole_terms = diagnosis.cause == "term" or not diagnosis.is_small
        if line.link.has_cue("partial") and is_of_whole_terms and not line.stands_alone:
            yield Rival(costs.OTHER_READING, "the words may limit it to a part of the function")
        if BIG_O.search(edited if diagnosis.is_small else self.finding.step.text):
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} terms such as O(h) are not worked out")
        if diagnosis.changes_symbols and self.attempt.footing == "repeated":
            yield Rival(costs.UNCHECKED_LINE, "the earlier line may have the slip instead")
        if diagnosis.fix and self.attempt.footing == "facts":
            dropped = set(written_names(line.step.right)).difference(
                mended, written_names(line.step.left), line.context.given
            )
            for name in sorted(dropped & self.difference.names):
                reason = f"it brings in {show_name(name)}, which may be defined elsewhere"
                yield Rival(costs.UNREAD_MEANING, reason)
        if diagnosis.is_absurd:
            yield Rival(costs.ABSURD_REPAIR, f"{FAILS} only an unlikely number would mend it")
        for name, needed in diagnosis.needs:
            definition = line.step.scope.definitions.get(name)  # which this try has set aside
            if definition and definition.body.tree.bare.kind != "matrix":
                yield Rival(costs.SPOKEN_PROPERTY, f"{diagnosis.holds_if}, as it may be defined")
            is_unknown = line.role is Role.SOLUTION and name == self.finding.step.scope.variable
            if not is_unknown and name not in line.context.arbitrary | line.context.given:
                reason = f"{diagnosis.holds_if}, which the text may take for granted"
                # Where an edit mends it too, only a square matrix's symmetry is no accident.
                is_accident = diagnosis.is_near and diagnosis.fix_let is None
                is_accident &= not (needed in _OWN_POWERS and diagnosis.cause == "power")
                yield Rival(
                    costs.UNREAD_MENTION
                    if is_accident and diagnosis.cause != "term"
                    else self.cost_of_property(name, needed),
                    reason,
                )
        if diagnosis.is_rescaled:
            yield from self.rescalings(diagnosis)
        defined = line.head and line.step.scope.definitions.get(line.head.written.name)
        is_alike = defined and givens.are_parallel(line.step.right, defined.body.text)
        if defined and line.statement and line.link.has_cue("defines"):  # "where d = (m + n)/2"
            is_alike = (
                is_alike or work_between([defined.body.tree], [line.statement.right.tree]) < 3
            )
        if is_alike and not line.link.is_concluded:
            reason = f"{FAILS} it may be another example, with the same name"
            yield Rival(costs.REUSED_IN_NEW_PART, reason)

    @property
    def is_among_unchecked(self) -> bool:
        """Where several lines with its symbols were left open, we have likely missed a fact."""
        line = self.line
        before = self.examination.record.lines_of_problem(line)
        is_open = [
            one
            for one in before
            if one.is_in_doubt and not one.is_blamed and one.names & line.names
        ]
        follows_one = any(one.is_in_doubt and not one.is_blamed for one in line.earlier[-1:])
        return (follows_one and bool(self.shaped_names)) or len(is_open) > 1

    @property
    def is_short_amid_unchecked(self) -> bool:
        """In real homework, such a failure is a slip less often than not."""
        line = self.line
        if line.statement is None or line.has_derivative or not self.shaped_names:
            return False
        is_bare_claim = line.is_first and self.attempt.footing == "alone"
        count = leaves(line.statement.left.tree, line.statement.right.tree)
        before = self.examination.record.lines_of_problem(line)[-_LINES_IN_MIND:]
        sources = {one.chain for one in self.attempt.equations}
        others = (x for x in before if x.chain not in sources and not x.may_be_given)
        is_open = any(one.is_in_doubt and not one.is_blamed for one in others)
        return is_open and count <= (_SHORT_CLAIM if is_bare_claim else _SHORT_STEP)

    @property
    def may_be_at_a_point(self) -> bool:
        """A formula is set equal to a number, though not all its symbols have a known value."""
        line, attempt = self.line, self.attempt
        if not (line.statement and line.step.sign == "=" and is_literal(line.statement.right.tree)):
            return False
        # A system is often set out in matrices, with no word around it.
        is_system = line.statement.right.tree.kind == "matrix" and not line.has_derivative
        if line.stands_alone and line.is_first and not is_system:
            return False
        if attempt.footing == "repeated":
            return bool(line.names)
        known = {name for equation in attempt.equations for name in equation.names}
        return attempt.footing in ("alone", "facts") and bool(self.difference.names - known)

    def cost_of_property(self, name: str, needed: Property) -> float:
        stem, said = name.partition("_")[0], self.line.context.part.all_unread
        topic = "symmetry" if needed is Property.SYMMETRIC else "structure"
        if any(one.topic in (topic, "definition") and one.speaks_of({name, stem}) for one in said):
            return costs.SPOKEN_PROPERTY
        is_customary = stem in _CUSTOMARY_LETTERS.get(needed, [stem])
        is_customary |= self.is_among_unchecked
        if needed is Property.SYMMETRIC and (known := self.line.step.scope.declarations.get(name)):
            is_customary &= known.properties.isdisjoint(_OF_FACTORS)
        return costs.CUSTOMARY_PROPERTY if is_customary else costs.TACIT_PROPERTY

    def rescalings(self, diagnosis: Diagnosis) -> Iterator[Rival]:
        line = self.line
        if line.link.has_cue("approximates"):
            yield Rival(costs.NOT_CLAIMED, "the text says that it drops constants")
        if self.attempt.footing == "inside":
            yield Rival(costs.SAME_ZEROS, "its parts differ by a factor, which may not matter")
        later = line.chain.lines[len(line.earlier) + 1 :]
        is_worked_out = line.statement is not None and differentiates(line.statement.left.tree)
        is_worked_out &= diagnosis.cause != "sign"
        beside = (*line.earlier[:1], *([] if is_worked_out else later[:1]))
        if any(one.has_zero_side and one.step.sign == "=" for one in beside):
            reason = "the sides differ by a factor, which does not matter where both are zero"
            yield Rival(costs.SAME_ZEROS, reason)
        is_rewritten = line.role is Role.RESULT and not (self.is_derived or self.attempt.equations)
        if is_rewritten and not line.link.has_cue(*ANNOUNCEMENTS):
            yield Rival(costs.NOT_CLAIMED, "it may define another function")
        is_objective = line.link.has_cue("optimizes") and not line.link.arrow
        if line.role is Role.RESTATEMENT and is_objective:
            yield Rival(costs.NOT_CLAIMED, "it has the same optimum", is_redefinition=True)
        is_general = line.role is Role.RESTATEMENT and line.head and line.head.parameters
        inherited = any(map(line.context.is_inherited, self.definitions_used))
        if (is_general and not line.link.is_concluded) or (inherited and is_general):
            reason = "it differs by a constant factor from the earlier definition"
            yield Rival(costs.RESCALED_NAME, reason, is_redefinition=True)


def _unscripted(text: str) -> str:
    return re.sub(r"_\s*(\w|\{[^{}]*\})", "", text)
