"""Trying candidate repairs of one step, within a budget: read, screen by numbers, then confirm."""

from __future__ import annotations

import contextlib
import difflib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from matcalc.errors import MatcalcError, Span
from matcalc.expr.conditions import Relation
from matcalc.expr.nodes import Expr
from matcalc.expr.properties import Property
from matcalc.expr.sizes import UNIT
from matcalc.expr.traverse import symbols_in, walk
from matcalc.judge.diagnosis import polishing
from matcalc.judge.diagnosis.edits import (
    LACKS_TRANSPOSE,
    WRONG_INDEX,
    Edit,
    Editor,
    factors_of,
    unsigned,
)
from matcalc.judge.diagnosis.writers_notation import WritersNotation
from matcalc.judge.judging import LAYOUTS, Finding, judge_literally, picks_one
from matcalc.judge.steps import STRAIN, Read, Step, names_in, read_alone, read_step
from matcalc.notation.meaning.inference import Reading
from matcalc.numeric.constraints import residual
from matcalc.numeric.refute import Agreed, refute
from matcalc.numeric.screen import Screen, fails_for_numbers
from matcalc.parsing.scope import Convention
from matcalc.parsing.syntax import Syntax
from matcalc.reports.records import Cause

Which = Literal["left", "right"]

# The budget counts the characters of the candidates read. Dearer work has its price in them.
_BUDGET = 30_000
_RESERVE = 4_000
_PRICE_OF_REFUTING = 400
_PRICE_OF_SOLVING = 1_000  # each hypothesis, for a new screen
_PRICE_OF_FALSE_HOPE = 8_000  # a candidate that passed the screen, but not the checker
_EFFORT = 4


@dataclass
class Diagnosis:
    cause: Cause
    reason: str
    fix: Step | None = None
    is_near: bool = False  # the fix is one small edit, and does not just copy the other side
    side: Which = "right"  # the one that `span` is in
    span: Span | None = None
    fix_let: str | None = None
    needs: tuple[tuple[str, Property], ...] = ()  # properties under which the step would hold
    holds_if: str = ""  # the same in words
    is_absurd: bool = False  # such as a coefficient 160000/1939, which shows a misreading instead
    is_rescaled: bool = False  # the sides differ by a constant factor
    changes_symbols: bool = False  # so it may only show that one of them has a special value
    is_repetition: bool = False  # the fix only repeats the other side or a premise, as λv = λv
    is_of_one_number: bool = False  # all its symbols are fixed, so that some number must mend it
    is_of_index: bool = False
    is_amid_work: bool = False  # the rest of the line does much, and all of that is right
    is_typo: bool = False  # amid such work, one letter should be another that its side still has
    is_mostly_right: bool = False  # of an explicit matrix, most entries are

    @property
    def is_small(self) -> bool:
        """One edit mends it, and adds or removes no term or symbol."""
        return self.is_near and self.cause not in ("term", "other") and not self.changes_symbols


def with_side(step: Step, side: Which, text: str) -> Step:
    return replace(step, left=text) if side == "left" else replace(step, right=text)


class Search:
    def __init__(self, finding: Finding, fixed: frozenset[Convention], most_edits: int) -> None:
        self.finding = finding
        self.step = step = finding.step
        self.notation = WritersNotation(f"{step.left} {step.right}")
        statement = step.statement()
        self.left_alone: Reading | None = None
        with contextlib.suppress(MatcalcError):
            self.left_alone = finding.left or read_alone(step, statement.left)
        self.left = finding.read.relation.left if finding.read else None
        self.copying: Diagnosis | None = None  # a repair that only copies the other side
        self.nearest: Diagnosis | None = None  # the best so far, should the work be cut short
        self.budget = _BUDGET
        self._most_edits = most_edits // (1 if finding.read else 3)  # shapes mend early or never
        self._layouts = [one for one in LAYOUTS if one in finding.mattered - fixed]
        self._screens: dict[tuple[Expr, tuple[Relation, ...]], Screen] = {}
        # Candidates are read with the kinds of the original, which spares the search for them.
        known = finding.read.reading if finding.read else self.left_alone
        choices = known.choices if known else {}
        kinds = {key: choice for key, choice in choices.items() if key[0] not in "|["}
        settled = {**step.scope.settled, **kinds} if finding.read else step.scope.settled
        self.pinned = replace(step.scope, habits={**step.scope.habits, **choices}, settled=settled)
        # An integral that was not worked out is not mended by making it an easier one.
        self.pinned.may_analyse = finding.read is None or bool(finding.read.reading.analysis)
        numbers = (
            {x.name for x in finding.read.reading.symbols if x.is_scalar} if finding.read else set()
        )
        self._numbers = {*numbers, *step.scope.sizes}
        self.editors: dict[Which, Editor] = {
            "right": Editor(statement.right, self.notation, numbers),
            "left": Editor(statement.left, self.notation, numbers),
        }
        used = names_in(step.scope, statement.left, statement.right) & step.scope.definitions.keys()
        beside = [side for one in (*step.premises, *step.given) for side in one[::2]]
        beside += [step.scope.definitions[name].body for name in used]
        self._rereading = 20 + sum(len(side.text) for side in beside) // 2
        self._tried = {(side, editor.text) for side, editor in self.editors.items()}

    @cached_property
    def wrong_entries(self) -> list[Syntax]:
        """Those of a matrix on the right, if as many others are right without being 0."""
        read, tree = self.finding.read, self.editors["right"].tree
        if read is None or read.premises or self.step.sign != "=":
            return []
        last = factors_of(unsigned(tree.bare).bare)[-1].bare
        matrix = last.parts[0].bare if last.kind == "transpose" else last
        if matrix.kind != "matrix":
            return []
        right = read.relation.right
        marks = self.screen(read).by_entry(right, by_columns=matrix is not last)
        if len(marks) != len(matrix.parts) or marks.count("differs") > marks.count("agrees"):
            return []
        return [entry for entry, mark in zip(matrix.parts, marks, strict=True) if mark == "differs"]

    @cached_property
    def _is_beyond_reordering(self) -> bool:
        """No transpose and no order of factors mends what fails for plain numbers."""
        read = self.finding.read
        if read is None or read.reading.opaque:
            return False
        return fails_for_numbers(read.relation, [*read.hypotheses, *read.premises])

    @cached_property
    def _reads_alike_alone(self) -> bool:
        """Whether its premises leave the reading of the step as it is."""
        read, step = self.finding.read, self.step
        bare = replace(step, premises=(), given=())
        alone = self.try_reading(bare) if step.premises or step.given else None
        return bool(read and alone and alone.relation == read.relation)

    def _may_work(self, candidate: Step) -> bool:
        """A first look, which spares reading the premises again for each candidate."""
        ours = self.finding.read
        if ours is None or self._layouts or not self._reads_alike_alone:
            return True
        read = self.try_reading(replace(candidate, premises=(), given=()))
        if read is None or not set(symbols_in(*read.relation[::2])) <= set(ours.reading.symbols):
            return read is not None
        return self.looks_right(replace(ours, relation=read.relation))

    def replenish(self, shares: int = 1) -> None:
        """For the few tries that must be made even when the edits have used up the budget."""
        self.budget = max(self.budget, shares * _RESERVE)

    def read(self, step: Step) -> Read:
        self.budget -= len(step.text) + self._rereading
        if self.budget < 0:
            raise MatcalcError("the search for a repair is over")
        is_same_scope = step.scope is self.step.scope
        return read_step(replace(step, scope=self.pinned) if is_same_scope else step, _EFFORT)

    def try_reading(self, step: Step) -> Read | None:
        try:
            return self.read(step)
        except MatcalcError:
            return None

    def screen(self, read: Read, reference: Expr | None = None) -> Screen:
        key = (reference or read.relation.left, (*read.hypotheses, *read.premises))
        if key not in self._screens:
            self.budget -= _PRICE_OF_SOLVING * len(key[1])
            alike = (one.against(key[0]) for at, one in self._screens.items() if at[1] == key[1])
            self._screens[key] = next(filter(None, alike), None) or Screen(*key)
        if self._screens[key].was_overtaxed:
            self.budget -= _BUDGET  # its other edits will be as large
        return self._screens[key]

    @staticmethod
    def confirmed(step: Step) -> bool:
        finding = judge_literally(step)
        # A bound that only held in the trials may fail at a larger size.
        is_sure = finding.status == "proved" or (finding.holds and step.sign == "=")
        is_chosen = finding.is_one_solution and finding.read and picks_one(finding.read.relation)
        return is_sure or bool(is_chosen)

    def works(self, step: Step) -> Step | None:
        """The candidate, in a layout in which it is right."""
        cost = self.finding.read.reading.cost if self.finding.read else 0
        for candidate in (step, *map(step.under, self._layouts)):
            read = self.try_reading(candidate)
            is_natural = read is not None and read.reading.cost < cost + STRAIN
            # Many a line can be mended by making its matrices square, but not as it was meant.
            is_natural = is_natural and (
                step.scope is not self.step.scope or not self.makes_square(read)
            )
            if read and is_natural and self.looks_right(read):
                if self.confirmed(candidate):
                    return candidate
                self.budget -= _PRICE_OF_FALSE_HOPE
        return None

    def makes_square(self, read: Read | None) -> bool:
        return read is not None and bool(_squares(read) & _oblong(self.finding.read))

    def looks_right(self, read: Read) -> bool:
        left, sign, right = read.relation
        if read.premises:
            # An equation is tried where its premises hold, and if they cannot be met, or for an
            # inequality, it must be a multiple of the one before it.
            source = residual(read.premises[0])
            if sign == "=" and (solutions := self.screen(read, source)).has_points:
                return solutions.vanishes(residual(read.relation))
            plain = self.screen(replace(read, premises=[]), source)
            scalars = [x for x in read.reading.symbols if x.is_scalar and not x.over]
            return plain.ratio(residual(read.relation), scalars) is not None
        if sign != "=":
            self.budget -= _PRICE_OF_REFUTING
            return left is not right and isinstance(refute(read.relation, read.hypotheses), Agreed)
        if left is self.left or self.left is None:
            return self.screen(read).agrees(right)
        return self.screen(read, right).agrees(left)

    def first(self, edits: Iterable[Edit], side: Which = "right") -> Diagnosis | None:
        """The first edit that works, other than by copying the other side."""
        text, may_help = self.editors[side].text, self._where_to_edit(side)
        twins = self.editors[side].twins()
        for edit in filter(may_help, edits):
            if self.budget < 0 or len(self._tried) > self._most_edits:
                break
            if edit.cause == "sign" and any(
                a < edit.span[0] and edit.span[1] < b for a, b in twins
            ):
                continue  # ‖u − v‖² = ‖u‖² − ‖v‖² is Pythagoras, and no (u + v)ᵀ(u − v)
            if edit.cause in ("transpose", "order") and self._is_beyond_reordering:
                continue
            changed = edit.applied_to(text)
            if not changed or (side, changed) in self._tried:
                continue
            self._tried.add((side, changed))
            candidate = with_side(self.step, side, changed)
            fix = self.works(candidate) if self._may_work(candidate) else None
            if fix is None or self._transposes_a_scalar(edit, text):
                continue
            found = Diagnosis(edit.cause, edit.in_words(text), fix, True, side, edit.span)
            found.changes_symbols = _symbols_of(fix) != _symbols_of(self.step)
            found.is_repetition = is_repetition(fix)
            found.is_of_index = edit.says == WRONG_INDEX
            if not found.is_repetition:
                return self._as_offered(found, fix, edit)
            self.copying = self.copying or replace(found, fix=self.neatest(fix, side, text, edit))
        return None

    def _transposes_a_scalar(self, edit: Edit, text: str) -> bool:
        """Ψ(0, 0)ᵀ mends a line only by being read anew, as Ψ times a column."""
        if edit.says != LACKS_TRANSPOSE:
            return False
        with contextlib.suppress(MatcalcError):
            part = self.step.parse(text[edit.span[0] : edit.span[1]])
            if part.tree.kind == "call":
                return read_alone(replace(self.step, scope=self.pinned), part).exprs[0].is_scalar
        return False

    def _as_offered(self, found: Diagnosis, fix: Step, edit: Edit) -> Diagnosis:
        """In the best words and spelling. What the verdict rests on stays as it was found."""
        side, copying = found.side, self.copying
        is_turned = copying and {copying.cause, found.cause} <= {"transpose", "order"}
        if is_turned and copying and copying.fix and self._change(copying.fix) < self._change(fix):
            # ‖Ax‖ = ‖Aᵀx‖ has a transpose too many. ‖xᵀAᵀ‖ is only the left side in disguise.
            return replace(
                copying, fix=None, is_repetition=False, changes_symbols=found.changes_symbols
            )
        neatest = self.neatest(fix, side, self.editors[side].text, edit)
        is_idle = neatest is not fix and is_repetition(neatest)
        return replace(found, fix=None if is_idle else neatest)

    def _change(self, fix: Step) -> int:
        """How many characters it strikes out and adds."""
        old, new = ("".join(step.text.split()) for step in (self.step, fix))
        matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
        return sum(b - a + d - c for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal")

    def neatest(self, fix: Step, side: Which, text: str, edit: Edit) -> Step:
        """The fix that this edit of the text gave, or a better spelling of it."""
        with contextlib.suppress(MatcalcError):
            for other in polishing.neater(text, edit, self.editor_of):
                if self.also_works(fix, candidate := with_side(fix, side, other)):
                    return candidate
        return fix

    def also_works(self, fix: Step, other: Step) -> bool:
        """Whether another spelling of a fix is right too. This is not charged to the budget."""
        if other.text == fix.text:
            return True
        budget, self.budget = self.budget, _BUDGET
        ours, theirs = self.try_reading(fix), self.try_reading(other)
        is_right = (
            ours is not None
            and theirs is not None
            and (
                ours.relation == theirs.relation
                or (self.looks_right(theirs) and self.confirmed(other))
            )
        )
        self.budget = budget
        return is_right

    def editor_of(self, text: str) -> Editor:
        return Editor(self.step.parse(text), self.notation, self._numbers)

    def _where_to_edit(self, side: Which) -> Callable[[Edit], bool]:
        """Shapes are mended where they do not fit, and values outside the terms that cancel."""
        editor, error = self.editors[side], self.finding.error
        if error is not None and error.span and error.text == editor.text:
            start, end = error.span
            return lambda edit: edit.span[0] <= end and start <= edit.span[1]
        if self.wrong_entries:
            spans = [entry.span for entry in self.wrong_entries] if side == "right" else []
            return lambda edit: any(edit.span[0] < b and a < edit.span[1] for a, b in spans)
        other = self.editors["left" if side == "right" else "right"]
        theirs = [repr(term) for term in other.outer_terms()]
        ours = [repr(term) for term in editor.outer_terms()]
        cancelled = [
            term.span
            for term, written in zip(editor.outer_terms(), ours, strict=True)
            if ours.count(written) == 1 == theirs.count(written)
            and len(ours) > 1
            and not self.step.premises
        ]
        # In 2/p − 1/p = −1/p, the term that both sides have is still the one at fault.
        return lambda edit: (
            (edit.cause == "sign" and edit.span in cancelled)
            or not any(a <= edit.span[0] and edit.span[1] <= b for a, b in cancelled)
        )

    def numbers(self) -> list[Fraction]:
        """Those of the left side and the premises."""
        sides = [self.step.statement().left, *(x for one in self.step.premises for x in one[::2])]
        found = (node.value for side in sides for node in side.tree.walk() if node.kind == "number")
        return list(dict.fromkeys(found))[:4]

    def scripts(self) -> list[str]:
        """The subscripts and index letters in play."""
        sides = [side for one in (self.step.statement(), *self.step.premises) for side in one[::2]]
        names = (node.value for side in sides for node in side.tree.walk() if node.kind == "name")
        letters = (letter for side in sides for letter in sorted(side.survey.indices))
        symbols = self.finding.read.reading.symbols if self.finding.read else []
        numbers = (x for one in symbols for x in one.name.split("_") if x.isdigit())
        scripts = (script for name in names for script in name.scripts)
        return list(dict.fromkeys([*scripts, *letters, *numbers]))[:6]

    def spellings(self) -> list[str]:
        """The symbols in play, as the writer spells them."""
        definitions = self.step.scope.definitions
        used = list(self.left_alone.definitions if self.left_alone else definitions)
        used = [*used, *(self.finding.read.reading.definitions if self.finding.read else ())]
        used = [key for key in dict.fromkeys(used) if key in definitions][-4:]
        editors = [
            *self.editors.values(),
            *(Editor(definitions[k].body, self.notation) for k in used),
        ]
        editors += [Editor(side, self.notation) for one in self.step.premises for side in one[::2]]
        names = [e.source(node) for e in editors for node in e.tree.walk() if node.kind == "name"]
        return list(dict.fromkeys(names))[:12]


def _oblong(read: Read | None) -> set[str]:
    symbols = read.reading.symbols if read else []
    return {x.name for x in symbols if UNIT not in x.shape and not x.is_square}


def _squares(read: Read) -> set[str]:
    return {x.name for x in read.reading.symbols if x.is_square}


def _symbols_of(step: Step) -> Counter[str]:
    """How often each is written, but for the letters that count samples."""
    nodes = (node for side in (step.left, step.right) for node in step.parse(side).tree.walk())
    names = (node.value.name for node in nodes if node.kind == "name")
    return Counter(name for name in names if name not in ("n", "m", "N"))


def is_tautology(step: Step) -> bool:
    """Whether its sides are written alike."""
    return repr(step.parse(step.left).tree.bare) == repr(step.parse(step.right).tree.bare)


def is_repetition(step: Step) -> bool:
    """Whether it does no work: it repeats its own left side, a premise or a definition."""
    left, _, right = step.statement()
    written = [repr(side.tree.bare) for side in (left, right)]
    earlier = [[repr(side.tree.bare) for side in one[::2]] for one in step.premises]
    head = left.tree.parts[0] if left.tree.kind == "call" else left.tree
    if head.kind == "name" and (definition := step.scope.definitions.get(head.value.name)):
        earlier.append([written[0], repr(definition.body.tree.bare)])
    if written in earlier or written[0] == written[1]:
        return True
    read = read_step(step)
    is_worked_out = (
        bool(read.reading.differentiated or read.reading.definitions) or not read.reading.symbols
    )
    is_worked_out |= read.reading.chance is not None
    return (
        read.relation.left is read.relation.right
        and not is_worked_out
        and len(walk(read.relation.left)) < 5
    )
