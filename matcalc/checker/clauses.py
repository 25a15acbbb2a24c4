"""Splitting one row of a document into its clauses, and each clause at its relation signs."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from matcalc.documents.records import Formula
from matcalc.notation.statements import between, outermost
from matcalc.parsing.lexer import Token, is_numpy, tokenize
from matcalc.parsing.vocabulary import RELATIONS

_SEPARATORS = frozenset({"⇒", ",", ";", "∀", "→"})
_DECIMAL_COMMA = re.compile(r"\d,\d+\s*($|[-+=≈])")
_NUMBER = re.compile(r"[-\d.\s]+")
_CAPTION = re.compile(r"(?:\\\w+\{)?H\}?_\{?[01aA]\}?|\\text\w*\s*\{[^{}]*\}|[A-Z][a-z]{2,} *\d*")
_ONLY_DOTS = re.compile(r"(?:…|⋯|\\[lch]?dots[bc]?)?")
_NO_NAMES = re.compile(r"\\(?:sim|int|perp|bot)(?![a-z])|[∼~∫⊥]")
_BOTH_WAYS = re.compile(r"iff|eftright|[⇔⟺]|<=")
_DERIVATIVE = re.compile(r"\s*(\\[dt]?frac\s*\{\s*(\\partial|d)|\\nabla|\\partial|[∇∂])")


@dataclass(frozen=True)
class Side:
    """The text on one side of a relation sign, and where it stands."""

    text: str
    formula: Formula
    start: int

    @property
    def line(self) -> int:
        return self.formula.place(self.start).line


@dataclass(frozen=True)
class Clause:
    """`a = b ≤ c` has three sides and two signs. The first side is empty if it continues a row."""

    sides: list[Side]
    signs: list[Token]
    arrow: Literal["", "⇒", "⇔"]  # that stands before it
    is_list: bool  # `i = 1, …, n` or `x, y > 0`
    label: str = ""  # the derivative in `∂L/∂x: 2x − λ = 0`


@dataclass(frozen=True)
class Membership:
    """`x, y ∈ ℝⁿ`, or `F: ℝⁿ → ℝᵐ`."""

    names: list[str]
    space: str


def clauses_of(formula: Formula, known: Collection[str]) -> list[Clause | Membership]:
    text = formula.text
    tokens = tokenize(text, known, is_numpy(text))
    for token, following in itertools.pairwise(tokens):
        if token.spelling == r"\sim" and following.kind != "number" and "=" in text[: token.start]:
            token.kind = ";"  # the law after a = b ∼ N(0, 1) is no part of b
    marks = outermost(tokens, RELATIONS | _SEPARATORS | {"∈", ":"})
    has_signature = any(mark.kind == "→" for mark in marks) or not any(
        m.kind in RELATIONS for m in marks
    )
    if not _is_dots(text):  # 0,5 is a decimal in much of the world, and so is not cut
        marks = [mark for mark in marks if not _DECIMAL_COMMA.match(text, max(mark.start - 1, 0))]
    label = _label(text, marks)
    has_signature |= bool(label)
    if not has_signature:
        _settle_colons(text, marks)
        marks = [mark for mark in marks if mark.kind != ":"]
    breaks = _breaks(marks)
    found: list[Clause | Membership] = []
    waiting: int | None = None  # where a list of names began, as in `x, y ∈ ℝⁿ`
    arrow: Literal["", "⇒", "⇔"] = "⇒" if label else ""
    for at, (start, end) in enumerate(between(text, breaks)):
        inside = [mark for mark in marks if start <= mark.start < end]
        before = breaks[at - 1].kind if at else ""
        if before in ("⇒", "→"):
            arrow = "⇔" if _BOTH_WAYS.search(text, breaks[at - 1].start, start) else "⇒"
        waiting = waiting if before == "," else None
        signs = [mark for mark in inside if mark.kind in RELATIONS]
        if not inside:
            is_range = found and isinstance(found[-1], Clause) and text[start:end].strip(". ") != ""
            if is_range and before == "," and _is_dots(text[start:end]) and waiting is not None:
                last = found.pop()
                assert isinstance(last, Clause)
                found.append(replace(last, is_list=True))
            waiting = start if waiting is None else waiting
            continue
        first = start if waiting is None else waiting
        waiting = None
        if member := next((mark for mark in inside if mark.kind in ("∈", ":")), None):
            if not signs or member.start > signs[-1].start:
                subject = text[first : (signs[0] if signs else member).start]
                found.append(Membership(_names(subject), text[member.end : end]))
                end = member.start
            elif member.start < signs[0].start:
                if member.kind == "∈":  # A ∈ ℝⁿ = …
                    space = text[member.end : signs[0].start]
                    found.append(Membership(_names(text[first : member.start]), space))
                first = start = start if member.kind == "∈" else member.end
        if signs:
            is_list = first != start and len(signs) == 1 and len(text[start : signs[0].start]) < 20
            is_list = is_list and not _NO_NAMES.search(text, first, start)
            sides = _sides(formula, first if is_list else start, end, signs)
            if member and member.kind == "∈" and member.start < signs[0].start:
                sides[0] = replace(sides[0], text=text[sides[0].start : member.start].rstrip())
            for gap in reversed(range(1, len(signs))):  # a = … = c and a = = c say a = c
                if _ONLY_DOTS.fullmatch(sides[gap].text) and signs[gap - 1].kind == signs[gap].kind:
                    del sides[gap], signs[gap - 1]
            found.append(Clause(sides, signs, arrow, is_list, label))
            arrow, label = "", ""
    return found


def _label(text: str, marks: list[Token]) -> str:
    """A derivative, or [x], before a colon names the equation that comes of setting it to zero."""
    has_label = len(marks) > 1 and marks[0].kind == ":" and marks[1].kind == "="
    label = text[: marks[0].start].strip() if has_label else ""
    variable = re.fullmatch(r"[\[(](\\?\w+)[\])]", label)
    return variable[1] if variable else label if _DERIVATIVE.match(label) else ""


def _settle_colons(text: str, marks: list[Token]) -> None:
    """In `H₀: β = 0` and `y = 0: f = x` it parts two clauses. Others are products or ratios."""
    pieces = [text[start:end] for start, end in between(text, marks)]
    for at, mark in enumerate(marks):
        if mark.kind != ":" or at + 1 == len(marks) or marks[at + 1].kind not in RELATIONS:
            continue
        is_after, is_before = (bool(_NUMBER.fullmatch(one)) for one in pieces[at : at + 2])
        ends_clause = at > 0 and is_after and not is_before
        begins_bounds = is_before and not is_after and (not at or marks[at + 1].kind in "<≤")
        if ends_clause or begins_bounds or _CAPTION.fullmatch(pieces[at]):
            mark.kind = ";"


def _breaks(marks: list[Token]) -> list[Token]:
    """An arrow separates clauses, except in a signature such as F: ℝⁿ → ℝᵐ."""
    breaks, in_signature = [], False
    for mark in marks:
        if mark.kind == "→" and in_signature:
            in_signature = False
        elif mark.kind in _SEPARATORS:
            breaks.append(mark)
        elif mark.kind != "∈":
            in_signature = mark.kind == ":"
    return breaks


def _sides(formula: Formula, start: int, end: int, signs: list[Token]) -> list[Side]:
    text = formula.text
    spans = between(" " * start + text[start:end], signs)
    return [Side(text[a:b].rstrip(" ."), formula, a) for a, b in spans]


def _is_dots(text: str) -> bool:
    return re.search(r"…|⋯|\.\.|\\[lc]?dots", text) is not None


def _names(subject: str) -> list[str]:
    """x₁, …, x_N stand for the whole family xᵢ."""
    names = [name.strip() for name in subject.split(",")]
    if not _is_dots(subject):
        return names
    return [
        re.sub(r"(?<=[_{(])1(?=[})]*$)|₁$", lambda one: "ᵢ" if one[0] == "₁" else "i", names[0])
    ]
