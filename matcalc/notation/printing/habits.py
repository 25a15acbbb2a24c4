"""How a user wrote indices and sums, so that an answer can be written in the same way."""

from __future__ import annotations

import re
from typing import NamedTuple

from matcalc.parsing.lexer import tokenize

_RAISED_INDEX = re.compile(r"\^\s*\{?\s*(?:\\left)?\(\s*[ij]\s*(?:\\right)?\)|⁽[ⁱʲ]⁾")
_UPPER_LIMIT = re.compile(r"_\s*\{\s*\w\s*=\s*1\s*\}\s*\^")


class Habits(NamedTuple):
    raised: frozenset[str] = frozenset()  # the names whose index stands above, as in x⁽ⁱ⁾
    limits: bool = False  # whether sums show their limits, where there is room for them


def habits_in(text: str) -> Habits:
    raised = set()
    for match in _RAISED_INDEX.finditer(text) if "^" in text or "⁽" in text else ():
        before = tokenize(text[max(0, match.start() - 30) : match.start()])
        raised.update([token.value for token in before if token.kind == "name"][-1:])
    return Habits(frozenset(raised), "=" in text and _UPPER_LIMIT.search(text) is not None)
