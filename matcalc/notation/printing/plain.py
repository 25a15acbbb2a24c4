"""The two styles that are one line of plain text."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

from matcalc.notation.printing.style import Style, needs_commas, split_differential
from matcalc.parsing import names, vocabulary

RAISED = str.maketrans("0123456789−(ij)", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁽ⁱʲ⁾")
_LOWERED = {plain: lowered for lowered, plain in names.SUBSCRIPTS.items()}
_MARKS = names.ACCENTS | {"star": "⋆", "prime": "′"}

# The space between two factors. It is a dot inside [ ], where a space would part two entries.
_GAP = "\0"

_WORDS = frozenset(
    {*vocabulary.FUNCTION_WORDS, *vocabulary.GREEK_WORDS, *vocabulary.OPERATOR_WORDS}
    | {*vocabulary.OUT_OF_SCOPE}
)
_LOOK_BACK = 24  # characters, which is more than any word has
_LAST_LETTERS = re.compile(r"[A-Za-z]+$")
_FIRST_LETTERS = re.compile(r"[A-Za-z]+")
# After these, the next factor would be taken for more of the same root, exponent or name.
_OPEN_ROOT = re.compile(r"√[^\s()\0]+$")
_OPEN_END = re.compile(r"(?:[\^_]|[A-Za-z]{2}|d[A-Za-zΑ-ω])[^\s()‖|{}\0]*$")
_DIFFERENTIAL = re.compile(r"d[A-Za-zΑ-ω](?![a-z])")
RAISED_ENDINGS = frozenset("ᵀ⁺⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOOK_LIKE_FUNCTIONS = frozenset("fghσφψ")


class Unicode(Style):
    half = "½"

    def name(self, name: str) -> str:
        return _unicode_name(name)

    def operator(self, sign: str) -> str:
        return ", " if sign == "," else f" {sign} "

    def glyph(self, glyph: str) -> str:
        return "'" if glyph == "′" else glyph

    def product(self, factors: Sequence[str], declared: Callable[[], Collection[str]]) -> str:
        text = previous = factors[0]
        for factor in factors[1:]:
            text += _separator(text, previous, factor, declared) + factor
            previous = factor
        return text

    def power(self, base: str, exponent: str) -> str:
        digits = exponent.strip("()")
        if digits.removeprefix("−").isdecimal():
            return base + digits.translate(RAISED)
        return f"{base}^{exponent}"

    def entrywise_power(self, base: str, exponent: str) -> str:
        return f"{base}.^{exponent}"

    def raised_index(self, base: str, index: str) -> str:
        return base + f"({index})".translate(RAISED)

    def mark(self, base: str, mark: str) -> str:
        return base + mark

    def subscript(self, base: str, indices: Sequence[str], commas: bool = False) -> str:
        return base + _unicode_subscript(indices, commas)

    def summation(self, index: str, limit: str, body: str, sigma_is_taken: bool) -> str:
        sign = "∑" if sigma_is_taken else "Σ"
        if limit:
            return f"{sign}_{{{self.name(index)}=1}}^{limit} {body}"
        return self.subscript(sign, [index]) + ("" if body[0] == "(" else " ") + body

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        return _in_square_brackets(rows).replace(_GAP, "·")

    def bars(self, text: str, double: bool) -> str | None:
        bar = "‖" if double else "|"
        return None if bar in text else bar + text + bar

    def finish(self, text: str) -> str:
        return text.replace(_GAP, " ")


@functools.lru_cache(maxsize=1024)
def _unicode_name(name: str) -> str:
    stem, marks, subscripts = names.parts(name)
    prefix, stem = split_differential(stem)
    letter = names.GREEK.get(stem, stem)
    if len(letter) > 1 and marks:
        return name
    accents = "".join(_MARKS[mark] for mark in marks if mark in names.ACCENTS)
    after = "".join(_MARKS[mark] for mark in marks if mark not in names.ACCENTS)
    lowered = _unicode_subscript(subscripts, commas=True) if subscripts else ""
    return prefix + unicodedata.normalize("NFC", letter + accents) + lowered + after


def _unicode_subscript(indices: Sequence[str], commas: bool) -> str:
    text = ("," if commas or needs_commas(indices) else "").join(
        names.GREEK.get(i, i) for i in indices
    )
    is_word = len(indices) == 1 and len(text) > 1 and not text.isdigit()
    if not is_word and all(letter in _LOWERED for letter in text):
        return "".join(_LOWERED[letter] for letter in text)
    return f"_{text}" if len(text) == 1 else f"_{{{text}}}"


def _in_square_brackets(rows: Sequence[Sequence[str]]) -> str:
    return "[" + "; ".join(", ".join(row) for row in rows) + "]"


def _separator(text: str, left: str, right: str, declared: Callable[[], Collection[str]]) -> str:
    """What must stand between two factors so that they are read, and seen, as two."""
    last, first = left[-1], right[0]
    if first in "0123456789½[" or last == first == "|":
        return "·"
    is_differential = first == "d" and _DIFFERENTIAL.match(right)
    if last in ")‖|]" or left.replace(".", "").isnumeric():
        return _GAP if is_differential else ""
    if "√" in left and _OPEN_ROOT.search(left[-_LOOK_BACK:]):
        return "·"
    is_open = len(left) > 1 and _OPEN_END.search(left[-_LOOK_BACK:])
    if first == "(":
        return "·" if left in _LOOK_LIKE_FUNCTIONS or is_open else ""
    if is_open or left == "d" or is_differential:
        return _GAP
    after = _FIRST_LETTERS.match(right)
    if after is None or last in RAISED_ENDINGS:
        return ""
    ending = after.group()
    if len(ending) > 1 and (ending in _WORDS or ending in declared()):
        return _GAP
    before = _LAST_LETTERS.search(text[-_LOOK_BACK:])
    if before is None:
        return ""
    run, joint, taken = before.group() + ending[:_LOOK_BACK], len(before.group()), declared()
    for start in range(joint):
        for end in range(joint + 1, len(run) + 1):
            if run[start:end] in _WORDS or run[start:end] in taken:
                return _GAP
    return ""


_ASCII_OPERATORS = {
    ",": ", ",
    "−": " - ",
    "⊙": " .* ",
    "⊘": " ./ ",
    "≠": " != ",
    "≈": " ~ ",
    "≤": " <= ",
    "≥": " >= ",
    "⪰": r" \succeq ",
    "≻": r" \succ ",
}
_ASCII_GLYPHS = {"𝟏": "ones", "∇": "grad ", "∂": "d", "′": "'"}
_ASCII_MARKS = {"ᵀ": "{}'", "⁻¹": "inv({})", "⁻ᵀ": "inv({})'", "⁺": "pinv({})"}


class Ascii(Style):
    """As MATLAB writes it, with every product's sign."""

    has_symbols = False
    negative = "-"

    def name(self, name: str) -> str:
        return name

    def operator(self, sign: str) -> str:
        return _ASCII_OPERATORS.get(sign) or f" {sign} "

    def glyph(self, glyph: str) -> str:
        return _ASCII_GLYPHS.get(glyph, glyph)

    def nabla(self, order: int, variables: str, function: str) -> str:
        below = variables if variables.isalpha() else f"{{{variables}}}"
        return f"{'grad' if order == 1 else 'hess'}_{below} {function}"

    def product(self, factors: Sequence[str], declared: Callable[[], Collection[str]]) -> str:
        return "*".join(factors)

    def power(self, base: str, exponent: str) -> str:
        return f"{base}^{exponent}"

    def entrywise_power(self, base: str, exponent: str) -> str:
        return f"{base}.^{exponent}"

    def mark(self, base: str, mark: str) -> str:
        return _ASCII_MARKS[mark].format(base)

    def subscript(self, base: str, indices: Sequence[str], commas: bool = False) -> str:
        text = ("," if commas or needs_commas(indices) else "").join(indices)
        return f"{base}_{text}" if len(text) == 1 else f"{base}_{{{text}}}"

    def summation(self, index: str, limit: str, body: str, sigma_is_taken: bool) -> str:
        sign = f"sum_{{{index}=1}}^{limit}" if limit else self.subscript("sum", [index])
        return f"{sign} {body}"

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        return _in_square_brackets(rows)
