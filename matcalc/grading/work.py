"""A document once it is checked: its results, each with what it is about, and its problem."""

from __future__ import annotations

import contextlib
import itertools
import math
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from matcalc.checker.api import decided, plan
from matcalc.checker.lines import Chain, Line, Role, Supposition, differentiates
from matcalc.checker.outline import begins_solution
from matcalc.checker.planning import Entry as Planned
from matcalc.documents import records, signs
from matcalc.documents.conclusions import with_conclusions
from matcalc.documents.located import Switch
from matcalc.documents.passages import Passage
from matcalc.documents.records import Document, Place
from matcalc.documents.structure import PROBLEM
from matcalc.errors import MatcalcError
from matcalc.grading.outline import Address, Entry, is_within, place_of
from matcalc.judge.steps import written_names
from matcalc.notation import statements
from matcalc.parsing.scope import Definition, Scope
from matcalc.reports.records import Claim

_ASKS = re.compile(
    r"(?:^\W*(?:what|which)|(?:^\W*|[,;:] (?:and |then )?)(?:please )?(?:find|compute|calculate"
    r"|derive|determine|evaluate|show|prove|verify|simplify|solve|classify))\b"
    r"(?!.*(?::|\b(?:get|obtain|gives|yields)\b))",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(
    r"(?:\b(?:is|are|equals?(?: to)?|(?:must|will|should|to) be|gives|get|obtain)|answer\W?)"
    r"\s*:?\s*$",
    re.IGNORECASE,
)
_SOLUTION = re.compile(r"^\W*(?i:solution|answer)\s*(?::|$)|\b(?:Solution|Answer) ?:")
_SUPPOSES = re.compile(r"\W*(?:let|suppose|assume|consider|where|here)\b", re.IGNORECASE)
_REASON = re.compile(r"\b(?:since|because|if)\b[^,;]*$", re.IGNORECASE)
_SIZE_OR_LABEL = re.compile(r"\w+\s*(?:\\times|×)\s*\w+|\([a-h]\)")
_NUMERAL = r"[-−]?\d+(?:\.\d+)?(?:/\d+)?"
_NUMBER = re.compile(
    rf"(?:{_NUMERAL}|\({_NUMERAL}(?:, *{_NUMERAL})+\))(?=\s*(?:[,;]|$|(?:and|at|when)\b))"
)
_NO_TIME = "there was no time left for it"
_SAYS_NOTHING = (Role.HYPOTHESIS, Role.SIDE_CONDITION, Role.QUOTATION)


@dataclass(eq=False)
class Result:
    """`subject = value`. The subject of "the maximum is 1/2" is empty."""

    subject: str
    value: str
    place: Place
    address: Address
    position: float  # among the document's entries
    passage: Passage | None
    is_boxed: bool = False
    lines: Sequence[Line] = ()  # of its chain, as far as the value

    @property
    def source(self) -> str:
        left = self.lines[0].link.left.text if self.lines and self.subject else ""
        return f"{left or self.subject} = {self.value}".removeprefix(" = ")

    @property
    def sentence(self) -> str:
        return self.passage.text if self.passage else ""

    @property
    def is_in_question(self) -> bool:
        """Or it defines something that the solution leans on."""
        if self.is_boxed or len(self.lines) > 1:
            return False
        is_defining = any(
            one.role is Role.DEFINITION
            and (one.link.has_cue("defines", "supposes") or one.link.formula.aside)
            for one in self.lines
        )
        return is_defining or (self.passage is not None and _is_question(self.passage))

    @property
    def variables(self) -> set[str]:
        """What its writer takes for variables."""
        own = self.lines[0].context.variables if self.lines else ()
        return {*own, *written_names(self.subject)}

    @cached_property
    def turned_round(self) -> Result | None:
        """Of a chain that ends with what it is about: … = w."""
        if not self.lines:
            return None
        last = self.lines[-1]
        return replace(self, subject=last.step.right, value=last.step.left, lines=())


class Work:
    def __init__(
        self,
        document: Document,
        entries: Sequence[tuple[Address | None, Entry]],
        let: str,
        layout: str | None,
        deadline: float = math.inf,
    ) -> None:
        """An entry without an address is lent by the key. It is read, but not reported on.

        Steps are not checked past the deadline, so that there is time left for the answers.
        """
        self.entries = [(address, entry) for address, entry in entries if address is not None]
        self._positions = {
            (entry.block, entry.place()): at
            for at, (_, entry) in enumerate(self.entries)
            if isinstance(entry, records.Formula)
        }
        written = [entry for _, entry in entries]
        items = [one for one in written if not isinstance(one, Passage)]
        said = [one for one in with_conclusions(written) if not isinstance(one, Passage | Switch)]
        checked = plan(replace(document, items=said), let, layout)
        claims = list(itertools.takewhile(lambda _: time.monotonic() < deadline, decided(checked)))
        self.claims = list(self._placed(checked, claims))
        # A conclusion speaks for the formulas in it, which may be answers all the same.
        planned = checked if said == items else plan(replace(document, items=items), let, layout)
        self.lines = [one for one in planned if isinstance(one, Line) and self._is_own(one)]
        self.suppositions = [one for one in planned if isinstance(one, Supposition)]
        judged = {_whereabouts(one): one for one in checked if isinstance(one, Line)}
        for line in self.lines:
            if twin := judged.get(_whereabouts(line)):
                line.claim, line.proof = twin.claim, twin.proof

    def _placed(
        self, checked: Sequence[Planned], claims: Sequence[Claim]
    ) -> Iterator[tuple[Address, Claim]]:
        """The document's own claims, each with its problem."""
        lines = {place_of(one)._replace(column=0): address for address, one in self.entries}
        address: Address = ()
        remaining = iter(claims)
        for entry in (one for one in checked if not isinstance(one, Supposition)):
            claim = next(remaining, None)
            if isinstance(entry, Line) and self._is_own(entry):
                address = self.address_of(entry)
                entry.claim = entry.claim or entry.link.claim("unchecked", _NO_TIME)
                yield address, entry.claim
            elif claim and not isinstance(entry, Line):
                place = Place(claim.file, claim.line, 0, claim.cell)
                earlier = (place._replace(line=at) for at in range(place.line, 0, -1))
                yield next((lines[one] for one in earlier if one in lines), address), claim

    def _is_own(self, line: Line) -> bool:
        return _whereabouts(line)[0] in self._positions

    def position_of(self, line: Line) -> int:
        return self._positions[_whereabouts(line)[0]]

    def address_of(self, line: Line) -> Address:
        return self.entries[self.position_of(line)][0]

    def passages(self, region: Address) -> list[Passage]:
        """Those that do not put the question."""
        within = (
            entry
            for at, (address, entry) in enumerate(self.entries)
            if is_within(address, region) and self._is_solution(address, at)
        )
        return [one for one in within if isinstance(one, Passage) and not _is_question(one)]

    def formulas(self, region: Address) -> list[Result]:
        """Every result, and both sides of whatever else is claimed."""
        found = [one for one in self.results if is_within(one.address, region)]
        for line in self.lines:
            address, at = self.address_of(line), self.position_of(line)
            if is_within(address, region) and not line.link.has_cue("goal", "questioned"):
                sides = [line.link.left] * line.is_first
                if not any(line in one.lines for one in found):
                    sides.append(line.link.right)
                place = line.link.formula.place()
                found += [
                    Result("", one.text, place, address, at, None) for one in sides if one.text
                ]
        return sorted(found, key=lambda result: result.position)

    def definitions_for(self, result: Result) -> dict[str, Definition]:
        """Of each name the latest definition before the result, or else the first after it."""
        lines = [
            line
            for line in self.lines
            if self.address_of(line)[:1] in ((), result.address[:1]) and line not in result.lines
            if line.role in (Role.DEFINITION, Role.RESTATEMENT, Role.RESULT, Role.SOLUTION)
        ]
        before = [line for line in lines if self.position_of(line) <= result.position]
        scope = Scope()
        for line in [*reversed(lines[len(before) :]), *before]:
            with contextlib.suppress(MatcalcError):
                body = line.step.parse(line.step.right)
                if differentiates(body.tree):
                    body = line.step.parse(line.chain.sides[-1].text)
                if line.head:
                    statements.define(scope, line.step.left, *line.head, body)
        return scope.definitions

    def is_partly_unread(self, region: Address) -> bool:
        return any(
            isinstance(entry, records.Skipped) and is_within(address, region)
            for address, entry in self.entries
        )

    @cached_property
    def results(self) -> list[Result]:
        chains = dict.fromkeys(line.chain for line in self.lines)
        found = [result for chain in chains if (result := self._result_of(chain))]
        openings = {chain.sides[0].text for chain in chains}
        for at, (address, entry) in enumerate(self.entries):
            if isinstance(entry, Passage) and not self._is_heading(at):
                found += [
                    Result("", value, place, address, self._position(at, place), entry, is_boxed)
                    for value, place, is_boxed in _bare_values(entry)
                    if is_boxed or value not in openings
                    if not any(one.passage is entry and one.value == value for one in found)
                ]
        found = [one for one in found if self._is_solution(one.address, one.position)]
        return sorted(found, key=lambda result: result.position)

    @cached_property
    def _solution_starts(self) -> dict[Address, int]:
        return {
            address: at
            for at, (address, entry) in reversed(list(enumerate(self.entries)))
            if (isinstance(entry, records.Scope) and begins_solution(entry))
            or (isinstance(entry, Passage) and _SOLUTION.search(entry.text))
        }

    def _is_solution(self, address: Address, position: float) -> bool:
        """What stands before "Solution:" is the question."""
        return position >= self._solution_starts.get(address, 0)

    def _is_heading(self, at: int) -> bool:
        """The (b) of a heading is no formula."""
        before, passage = self.entries[max(at - 1, 0)][1], self.entries[at][1]
        assert isinstance(passage, Passage)
        if not isinstance(before, records.Scope):
            return False
        is_title = before.level < PROBLEM and passage.text.startswith(":")
        return is_title or passage.text.strip(".") in before.title

    def _position(self, passage: int, place: Place) -> float:
        """A bare value comes after the definitions in its sentence, up to the next display."""
        for at in range(passage + 1, len(self.entries)):
            entry = self.entries[at][1]
            is_display = isinstance(entry, records.Formula) and entry.display and not entry.aside
            is_later = is_display and place_of(entry)[1:3] > place[1:3]
            if is_later or isinstance(entry, Passage | records.Scope):
                return at - 0.5
        return len(self.entries) - 0.5

    def _passage_before(self, at: int) -> Passage | None:
        earlier = (self.entries[before][1] for before in range(at, -1, -1))
        return next((entry for entry in earlier if isinstance(entry, Passage)), None)

    def _is_boxed(self, line: Line) -> bool:
        side, passage = line.link.right, self._passage_before(self.position_of(line))
        places = {side.formula.place(side.start + at) for at in (0, len(side.text) - 1)}
        return passage is not None and any(places <= set(box.places) for box in passage.boxes)

    def _result_of(self, chain: Chain) -> Result | None:
        lines = [line for line in chain.lines if self._is_own(line)]
        if any(line.step.sign not in ("=", "≈") for line in lines):
            return None
        if lines[1:] and lines[0].step.left == "0":
            lines.pop(0)
        boxed = [line for line in lines if self._is_boxed(line)]
        if boxed:
            lines = lines[: lines.index(boxed[-1]) + 1]
        # It is set to zero, or given a name, or rounded, once it is worked out.
        while lines[1:] and (
            lines[-1].role in (Role.HYPOTHESIS, Role.DEFINITION, Role.APPROXIMATION)
            or lines[-1].step.right == lines[0].step.left
        ):
            if lines[-1].role is Role.APPROXIMATION and lines[-2].names:
                break
            lines.pop()
        if not lines or not lines[-1].link.right.text:
            return None
        first, last = lines[0], lines[-1]
        at = self.position_of(last)
        passage = self._passage_before(at)
        if not boxed and _is_given(lines):
            return None
        subject, value = first.subject or first.step.left, last.link.right
        place = value.formula.place(value.start)
        return Result(
            subject, value.text, place, self.address_of(last), at, passage, bool(boxed), lines
        )


def _whereabouts(line: Line) -> tuple[tuple[int, Place], int]:
    """Its formula, and its place in that. The planner may have a copy of the formula."""
    formula = line.link.formula
    return (formula.block, formula.place()), line.link.right.start


def _is_question(passage: Passage) -> bool:
    """The words ask for something, and no display or box goes on to give it."""
    is_answered = passage.boxes or any(block.display for block in passage.blocks[-1:])
    return not is_answered and (passage.is_asked or _ASKS.search(passage.text) is not None)


def _is_given(lines: Sequence[Line]) -> bool:
    """Whether the chain is only supposed, quoted, or to be shown."""
    link = lines[0].link
    is_goal = len(lines) == 1 and link.has_cue("goal")
    return lines[0].role in _SAYS_NOTHING or link.has_cue("questioned", "denies") or is_goal


def _bare_values(passage: Passage) -> Iterator[tuple[str, Place, bool]]:
    """Formulas with no relation sign that are boxed, stand alone, or follow a word such as "is"."""
    if _is_question(passage):
        return
    for box in passage.boxes:
        value = re.sub(r"^(\\approx|≈)\s*", "", box.text)
        if value and not signs.relations(value):
            yield value, box.places[0], True
    if passage.boxes or _SUPPOSES.match(passage.words[0]):
        return
    is_alone = not re.search(r"[^\W\d]", "".join(passage.words))
    for before, block, after in zip(passage.words, passage.blocks, passage.words[1:], strict=False):
        is_announced = _ANNOUNCES.search(before) and not re.match(r"\s*(times|-)", after)
        is_value = not block.has_relation and not _SIZE_OR_LABEL.fullmatch(block.text)
        if block.text and is_value and (is_alone or is_announced or block.display):
            yield block.text, passage.sources.place(block.source.origin()), False
    place = passage.place
    line = passage.sources.lines[place.file, place.cell][place.line - 1]  # not 0.5\linewidth
    for words in passage.words:
        for number in _NUMBER.finditer(words):
            before = words[: number.start()]
            is_stated = _ANNOUNCES.search(before) and not _REASON.search(before)
            is_whole = passage.text.lstrip(":. ") == number[0]
            if is_stated or (is_whole and line.rstrip(" .*").endswith(number[0])):
                yield number[0], place, False
