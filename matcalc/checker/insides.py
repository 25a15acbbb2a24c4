"""The parts in which two sides differ, where the same operator or bracket stands around both.

A limit, a probability or an unknown command is not worked out. But if its argument is rewritten
rightly, the step holds; and if one sign would make it so, that sign is most likely a slip.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[\d.]+|\S")
_SPACING = re.compile(r"\\(left|right|[bB]igg?[lr]?|limits|displaystyle|[ ,;:!]|q?quad)$")
_OPENERS, _CLOSERS = ("(", "[", "{", r"\{"), (")", "]", "}", r"\}")
_SEPARATORS = frozenset(r", ; : = < > \le \leq \ge \geq \mid ≤ ≥".split())
_TO_THE_END = frozenset(r"\lim \sup \inf \max \min".split())
_OVER_ONE_TERM = frozenset(r"\sum \prod".split())
_SIGNS = ("+", "-", "−")

Tokens = list[re.Match[str]]


class Inside(NamedTuple):
    left: str
    right: str
    around: str  # the text before them, in which their variables may be bound


def of(left: str, right: str) -> Iterator[Inside]:
    """From the outermost to the innermost."""
    ours, theirs = _tokens(left), _tokens(right)
    while (cut := _by_operator(ours, theirs) or _by_bracket(ours, theirs)) is not None:
        before, after = cut
        ours, theirs = (side[before : len(side) - after] for side in (ours, theirs))
        if not (ours and theirs):
            return
        around = left[: ours[0].start()] + " " + left[ours[-1].end() :]
        yield Inside(_text(left, ours), _text(right, theirs), around)


def _tokens(text: str) -> Tokens:
    return [token for token in _TOKEN.finditer(text) if not _SPACING.match(token[0])]


def _text(whole: str, tokens: Tokens) -> str:
    return whole[tokens[0].start() : tokens[-1].end()]


def _shared(ours: Tokens, theirs: Tokens) -> tuple[int, int]:
    """How many tokens are the same at the start, and then at the end."""
    most = min(len(ours), len(theirs))
    before = next((at for at in range(most) if ours[at][0] != theirs[at][0]), most)
    ends = range(most - before)
    return before, next((at for at in ends if ours[~at][0] != theirs[~at][0]), len(ends))


def _depths(tokens: Tokens) -> list[int]:
    """A bracket has the depth of what is outside it."""
    depths, depth = [], 0
    for token in tokens:
        depth -= token[0] in _CLOSERS
        depths.append(depth)
        depth += token[0] in _OPENERS
    return depths


def _outermost(tokens: Tokens) -> list[str]:
    return [token[0] for token, depth in zip(tokens, _depths(tokens), strict=True) if depth == 0]


def _by_operator(ours: Tokens, theirs: Tokens) -> tuple[int, int] | None:
    """How many tokens to cut from each end, to leave the operand of a lim or a Σ."""
    shared, depths = _shared(ours, theirs)[0], _depths(ours)
    operators = _TO_THE_END | _OVER_ONE_TERM
    at = next((at for at in range(shared) if ours[at][0] in operators and not depths[at]), None)
    if at is None:
        return None
    start = at + 1
    while start + 2 < len(ours) and ours[start][0] in "_^":
        is_braced = ours[start + 1][0] == "{"
        start = (
            next((k + 1 for k in range(start + 2, len(ours)) if not depths[k]), 0)
            if is_braced
            else start + 2
        )
        if not start:
            return None
    has_terms = any(
        sign in _outermost(side[start:])[1:] for side in (ours, theirs) for sign in _SIGNS
    )
    is_whole = start <= shared and not (has_terms and ours[at][0] in _OVER_ONE_TERM)
    return (start, 0) if is_whole else None


def _by_bracket(ours: Tokens, theirs: Tokens) -> tuple[int, int] | None:
    """The same, to leave the one argument that holds every difference."""
    (before, after), depths = _shared(ours, theirs), _depths(ours)
    opened = next((at for at in reversed(range(before)) if not depths[at]), None)
    if opened is None or ours[opened][0] not in _OPENERS or ours[opened - 1][0] == "_":
        return None
    closed = next((at for at in range(opened + 1, len(ours)) if not depths[at]), 0)
    if not closed or closed < len(ours) - after:
        return None
    walls = [at for at in range(opened, closed) if depths[at] == 1 and ours[at][0] in _SEPARATORS]
    start = max(at for at in (opened, *walls) if at < before) + 1
    rest = len(ours) - min(at for at in (closed, *walls) if at >= len(ours) - after)
    insides = [side[start : len(side) - rest] for side in (ours, theirs)]
    is_one = all(
        min(_depths(x), default=0) >= 0 and _SEPARATORS.isdisjoint(_outermost(x)) for x in insides
    )
    return (start, rest) if is_one else None
