"""Where in a document a line stands, and how far what is said there reaches."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from matcalc.documents import records

_PROBLEM = re.compile(
    r"^\W*((problem|exc?ercise|question|task|homework|exercice|aufgabe|übung|ex|q|p)(?![a-z])"
    r"|([A-D]\.?)?\d+\W*(\([a-z]\))?\W*$|[问習习]?题|問題)",
    re.IGNORECASE,
)
_CASE = re.compile(r"(for |in )?case", re.IGNORECASE)
_SOLUTION = re.compile(r"\W*(solution|answer|proof|réponse|preuve|[解证答])\D{0,3}$", re.IGNORECASE)


class Unread(NamedTuple):
    """Something was said of these names, or of any if there are none, that we cannot use."""

    names: frozenset[str]
    topic: str
    words: str

    def speaks_of(self, names: set[str]) -> bool:
        return not self.names or not self.names.isdisjoint(names)


@dataclass(eq=False)
class Part:
    """The text under one heading, problem number or label such as (b)."""

    heading: records.Scope | None = None  # the whole document has none
    parent: Part | None = None
    unread: list[Unread] = field(default_factory=list)  # also what is said after a line counts

    @cached_property
    def lineage(self) -> list[Part]:
        """This part, and then those around it."""
        return [self, *(self.parent.lineage if self.parent else ())]

    @property
    def is_problem(self) -> bool:
        heading = self.heading
        return heading is None or (not heading.part and bool(_PROBLEM.match(heading.title)))

    @property
    def is_case(self) -> bool:
        return self.heading is not None and bool(_CASE.match(self.heading.title))

    @property
    def problem(self) -> Part:
        """Nothing that a problem establishes outlasts it."""
        return next(part for part in self.lineage if part.is_problem)

    @property
    def section(self) -> Part:
        """The problem or heading of which this is (a), (b) or the solution."""
        return next(part for part in self.lineage if not (part.heading and part.heading.part))

    def enter(self, heading: records.Scope) -> Part:
        """The part that this heading begins."""
        return Part(heading, next(part for part in self.lineage if part._contains(heading)))

    def _contains(self, inner: records.Scope) -> bool:
        """A part belongs to the problem before it, whatever the levels of their headings."""
        if self.heading is None or (inner.part and not self.heading.part):
            return True
        around = self.lineage if not inner.part else [self]
        return all(inner.level > part.heading.level for part in around if part.heading)

    @property
    def all_unread(self) -> list[Unread]:
        return [one for part in self.section.lineage for one in part.unread]


def begins_solution(heading: records.Scope) -> bool:
    """A solution is part of its question, and so no part of its own."""
    return heading.part and _SOLUTION.match(heading.title) is not None


@dataclass
class Items:
    """LaTeX numbers its items itself. The second of a solution answers the second question."""

    counts: dict[int, int] = field(default_factory=dict)  # by level, for the open lists
    are_answers: bool = False

    def label_of(self, heading: records.Scope) -> str:
        if not heading.part or begins_solution(heading):
            self.counts, self.are_answers = {}, heading.part
            return ""
        if not heading.title.startswith("\\"):
            return heading.title
        self.counts = {level: n for level, n in self.counts.items() if level <= heading.level}
        self.counts[heading.level] = count = self.counts.get(heading.level, 0) + 1
        return f"({chr(ord('a') + count - 1)})" if len(self.counts) == 1 else ""
