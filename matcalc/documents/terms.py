"""A sentence in which each point, value and formula is one letter, so that patterns can read it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from matcalc.documents import signs
from matcalc.documents.located import MATH, Text
from matcalc.documents.passages import Passage
from matcalc.documents.records import Place, Spot

POINT = "ⓟ"  # (1, 2), (x, y) = (1, 2), or one coordinate: x = 1
MULTIPLIER = "ⓜ"  # λ = 2
VALUE = "ⓥ"  # 9, f = 9 or f(3, 0) = 9
NAME = "ⓝ"  # f or f(x, y)
RELATION = "ⓡ"
OTHER = "ⓔ"

_CONSTANT_WORDS = re.compile(r"\\(?:[dt]?frac|pm|mp|cdot)|\\?(?:sqrt|pi|ln|log|exp)|π|\be\b|√")
_COORDINATE = re.compile(r"[p-z](?:_\{?\d\}?|[₁-₉\d])?")
_MULTIPLIER = re.compile(r"(?:[λμ]|\\?(?:lambda|mu))\s*(?:_\{?\d\}?|[₁-₉\d])?")
_FUNCTION = re.compile(r"[A-Za-z]\s*(?P<arguments>\(.*\))?")
_LABEL = re.compile(r"[A-CMP-R](?:_\{?\d\}?|[₁-₉\d])?")
_BETWEEN = re.compile(rf"[,;]|\\q?quad|(?P<arrow>{signs.ARROW})")
_IN_PROSE = re.compile(
    rf"{MATH}|\b[Tt]he origin\b|\([^(){MATH}]*,[^(){MATH}]*\)"
    rf"|(?:\[[^][{MATH}]*,[^][{MATH}]*\][ ×x]*)*"
    rf"\[[^][{MATH}]*,[^][{MATH}]*\]|(?<![\w.])[-−±]?[\d½√][\d½√./^*+−-]*(?<![.−-])"
)
# "The maximum is at 3", and "the critical numbers are 0 and 3".
_PLACE_FOLLOWS = re.compile(
    rf" at $|(?:critical|stationary) (?:number|point)s? (?:is|are):? (?:{POINT},? (?:and )?)*$"
)
_SIZING = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)(?![a-z])\s*")
_MOST_SIGNS = 4
EITHER_SIGN = re.compile(r"±|\\pm(?![a-z])")
_OPPOSITE_SIGN = re.compile(r"∓|\\mp(?![a-z])")


class Term(NamedTuple):
    letter: str
    text: str
    place: Place
    formula: Place | None = None  # where the formula that it is part of begins

    @property
    def sides(self) -> list[str]:
        """Without a decimal that only rounds the side before it."""
        exact, *rounded = cut(self.text, r"≈|\\approx")
        sides = cut(exact, "=")
        return sides if not rounded or is_constant(sides[-1]) else [*sides, rounded[0]]


def cut(text: str, pattern: str) -> list[str]:
    """At each match outside brackets."""
    edges = [edge for match in re.finditer(pattern, signs.outline(text)) for edge in match.span()]
    edges = [0, *edges, len(text)]
    return [text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]


def is_constant(text: str) -> bool:
    has_symbols = re.search(
        r"(?![½⅓⅔¼¾²³⁴⁵⁶⁷⁸⁹¹⁰])[^\W\d]|[<>≤≥=;∞]", _CONSTANT_WORDS.sub("", text)
    )
    return bool(text) and not has_symbols


def entries(text: str) -> list[str]:
    """Of a list in round brackets, which may have a label: P(1, 2)."""
    text = _LABEL.sub("", text, count=1).strip() if _LABEL.match(text) else text
    return cut(text[1:-1], ",") if re.fullmatch(r"\(_+\)", signs.outline(text)) else []


def _letter(text: str) -> str:
    sides = Term("", text, Place(None, 0, 0)).sides
    left, right = sides[0], sides[-1]
    if is_constant(right) and len(entries(right)) > 1:
        names = entries(left)
        is_named = _LABEL.fullmatch(left) or (left[:1] == "(" and not is_constant(left) and names)
        if len(sides) == 1 or (is_named and len(sides) == 2):
            return POINT
    elif len(sides) == 1 and len(entries(right)) > 1 and is_constant(",".join(entries(right))):
        return POINT
    elif is_constant(right) and "," not in right:
        if len(sides) == 2 and _COORDINATE.fullmatch(left):
            return POINT
        if len(sides) == 2 and _MULTIPLIER.fullmatch(left):
            return MULTIPLIER
        if len(sides) == 1 or _FUNCTION.fullmatch(left):
            return VALUE
    if signs.relations(text):
        return RELATION
    return NAME if re.fullmatch(r"[A-Za-z]\s*(\(_+\))?", signs.outline(text)) else OTHER


class Sentence:
    """`text` is in small letters, and `terms` says what stands behind each circled one."""

    def __init__(self, passage: Passage) -> None:
        self.terms: dict[int, Term] = {}
        self._sources = passage.sources
        self._said = passage.prose[:0]
        prose, blocks, done = passage.prose, iter(passage.blocks), 0
        for match in _IN_PROSE.finditer(prose.string):
            self._said += prose[done : match.start()]
            done = match.end()
            if match[0] == MATH:
                for number, row in enumerate(next(blocks).rows):
                    self._said += "\n" * bool(number)
                    for count, piece in enumerate(row.pieces):
                        self._said += " " * bool(count)
                        self._take(piece.text, piece.words)
            elif match[0].endswith("origin"):
                self._add(POINT, prose.made("()", match.start()), None)
            elif re.search(r"[a-z]{3}", _CONSTANT_WORDS.sub("", match[0])):
                self._said += prose.matched(match)
            else:
                self._add(_letter(match[0]), prose.matched(match), None)
        self._said += prose[done:]
        self.text = "".join(letter.lower()[0] for letter in self._said.string)

    def _take(self, text: Text, is_words: bool) -> None:
        """A list of points and values is taken apart. Any other formula is one term."""
        if is_words:
            self._said += text
            return
        formula, text = self._sources.place(text.origin()), text.sub(_SIZING, "")
        inner = text[2:-2] if re.fullmatch(r"\\\{_+\\\}", signs.outline(text.string)) else text
        marks = list(_BETWEEN.finditer(signs.outline(inner.string)))
        edges = [0, *(edge for mark in marks for edge in mark.span()), len(inner)]
        parts = [inner[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)]
        if any(_letter(one.string) not in (POINT, MULTIPLIER, VALUE) for one in parts if one):
            self._add(_letter(text.string), text, formula)
            return
        name = ""
        for part, mark in zip(parts, [*marks, None], strict=True):
            if part:
                is_listed = name and _letter(part.string) == VALUE and "=" not in part.string
                part = part.made(f"{name} = ", 0) + part if is_listed else part  # x = 1, 3
                name = part.string.partition("=")[0].strip() * ("=" in part.string)
                self._add(_letter(part.string), part, formula)
            self._said += "" if mark is None else " so " if mark["arrow"] else ", "

    def _add(self, letter: str, text: Text, formula: Place | None) -> None:
        place = self._sources.place(text.origin())
        if (
            letter == VALUE
            and "=" not in text.string
            and _PLACE_FOLLOWS.search(self._said.string[-80:])
        ):
            letter = POINT
        self.terms[len(self._said)] = Term(letter, text.string, place, formula)
        self._said += text.made(letter, 0)

    def within(self, start: int, end: int) -> list[Term]:
        return [term for at, term in self.terms.items() if start <= at < end]

    def place(self, offset: int) -> Place:
        return self._sources.place(self._said.origin(min(offset, len(self._said) - 1)))

    def marked(self, start: int, end: int) -> str:
        """In small letters, with each term between ⟦ and ⟧."""
        terms = {at: f"⟦{term.text}⟧" for at, term in self.terms.items()}
        return " ".join("".join(terms.get(at, self.text[at]) for at in range(start, end)).split())

    def quote(self, start: int, end: int) -> str:
        said = self._said.string
        written = (
            self.terms[at].text if at in self.terms else said[at] for at in range(start, end)
        )
        return " ".join("".join(written).split()).replace("()", "the origin")


def spots(terms: list[Term]) -> tuple[Spot, ...]:
    """The points of a list. x = 1, y = 2, λ = 3 is one of them, and (±1, 0) is two."""
    found: list[tuple[dict[str, str], dict[str, str]]] = []
    for term in terms:
        *left, right = term.sides
        if term.letter == MULTIPLIER:
            found[-1][1][left[0]] = right
        elif left and _COORDINATE.fullmatch(left[0]):
            if not found or left[0] in found[-1][0] or "0" in found[-1][0]:
                found.append(({}, {}))
            found[-1][0][left[0]] = right
        else:
            values, names = entries(right), entries(left[0]) if left else []
            values = values or [right] * (right != "()")
            names = names if len(names) == len(values) else list(map(str, range(len(values))))
            found.append((dict(zip(names, values, strict=True)), {}))
    return tuple(spot for point, multipliers in found for spot in each_sign(point, multipliers))


def with_each_sign(values: list[str]) -> list[list[str]]:
    """The values under every choice of their ±. A ∓ goes against the first."""
    text, found = "\n".join(values), []
    for chosen in itertools.product("+-", repeat=min(len(EITHER_SIGN.findall(text)), _MOST_SIGNS)):
        signed = _OPPOSITE_SIGN.sub("+" if chosen[:1] == ("-",) else "-", text)
        for sign in chosen:
            signed = EITHER_SIGN.sub(sign, signed, count=1)
        found.append([one.strip().removeprefix("+").strip() for one in signed.split("\n")])
    return found


def with_sign(text: str, sign: str) -> str:
    """For each ±. Spaces keep every other character in its place."""
    return EITHER_SIGN.sub(lambda match: sign.ljust(len(match[0])), text)


def each_sign(point: dict[str, str], multipliers: dict[str, str]) -> Iterator[Spot]:
    choices = with_each_sign([*point.values(), *multipliers.values()])
    for values in choices:
        yield Spot(
            tuple(zip(point, values, strict=False)),
            tuple(zip(multipliers, values[len(point) :], strict=False)),
            is_optional=len(choices) > 2,
        )
