"""Conclusions in words that nothing else has read. They must not pass in silence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from matcalc.documents import cues, facts, signs
from matcalc.documents.glossary import in_english
from matcalc.documents.located import MATH
from matcalc.documents.passages import Passage
from matcalc.documents.predicates import DRAWN
from matcalc.documents.records import Conclusion, Formula, Scope, Skipped

if TYPE_CHECKING:
    from matcalc.documents.sentences import Entry

_VALUE = re.compile(
    rf"\b(?:is|are|equals)(?: \w+(?:ly|ed|en|re)| thus| at| by)*:? (?:(?P<math>{MATH})|[-−(]*\d)"
)
_PREDICATE = re.compile(r"\b(?:is|are|has|have)\b")
_BARE_KIND = re.compile(r"\b(?:so|hence|thus) an? (?:(?:strict|local|global) )*(?:min|max|saddle)")
_LONGEST = 200  # characters that are quoted


def with_unread_endings(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Each is an unchecked claim."""
    has_work = False
    for at, entry in enumerate(entries):
        yield entry
        has_work = isinstance(entry, Formula) or (has_work and not isinstance(entry, Scope))
        if not isinstance(entry, Passage) or entry.is_asked:
            continue
        own, following = _until_next_sentence(entries, at)
        if not (has_work or (own and _BARE_KIND.search(entry.text))):
            continue
        prose = in_english(entry.prose.string)
        if any(isinstance(one, Conclusion | Skipped) for one in own):
            continue
        if _BARE_KIND.search(prose):
            yield Skipped(
                entry.place, "this conclusion in words was not read", entry.text[:_LONGEST]
            )
            continue
        if _is_read(entry, prose, own):
            continue
        is_last, said = not isinstance(following, Passage), cues.leading(prose)
        is_concluded = "follows" in said
        if _states_value(entry, prose) and (is_concluded or (is_last and said <= {"worded"})):
            yield Skipped(entry.place, "this result in words was not read", entry.text[:_LONGEST])
        elif DRAWN.search(prose) and _PREDICATE.search(prose) and not DRAWN.search(entry.text):
            # It is in another language.
            yield Skipped(entry.place, "this conclusion in words was not read", entry.text)


def _until_next_sentence(entries: Sequence[Entry], at: int) -> tuple[list[Entry], Entry | None]:
    own: list[Entry] = []
    for index in range(at + 1, len(entries)):
        if isinstance(entries[index], Passage | Scope):
            return own, entries[index]
        own.append(entries[index])
    return own, None


def _is_read(passage: Passage, prose: str, own: list[Entry]) -> bool:
    """It has a formula, and does not go on to a value in words: "… the least error is 2λ"."""
    formulas = [one.text for one in own if isinstance(one, Formula)]
    ends_in_value = re.search(rf"\bis {MATH}\W*$", prose) and passage.maths[-1] not in formulas
    return bool(formulas) and not (ends_in_value and not signs.relations(passage.maths[-1]))


def _states_value(passage: Passage, prose: str) -> bool:
    """As "the area is 20" does, but not "the matrix is A" or "A is 2×2"."""
    for match in _VALUE.finditer(prose):
        if not match["math"]:
            return not re.match(r"\d* ?(?:×|x|by|-)", prose[match.end() :])
        text = passage.maths[prose.count(MATH, 0, match.end()) - 1]
        if not (facts.subjects(text) or re.search(r"×|\\times", text)):
            return True
    return False
