"""What only a whole document or section shows of its notation, as whether g(s − 1) is a call."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

from matcalc.documents import records
from matcalc.errors import MatcalcError
from matcalc.parsing.calls import FUNCTION_LETTERS
from matcalc.parsing.lexer import Token, tokenize
from matcalc.parsing.scope import Scope

_TRANSPOSE_SIGN = re.compile(r"\^\s*\{?\s*(\\\w+\s*\{?\s*)?(T|\\top|\\intercal)|ᵀ")
_DRESS = re.compile(r"\\(?:math[a-z]+|bm|pmb|boldsymbol|vec|hat|left|right)(?![a-z])|[{}\s]")
_STAR = r"\^(?:\*|\\star|\\ast)"
_GRAM_WITH_STAR = re.compile(rf"([A-Zuvq]){_STAR}\1|([A-Zuvq])\2{_STAR}")
_SMALL_LETTER = r"(?:\\(?=[a-z]{2,7}\^)([a-z]+)|(?<![\\_])([a-df-z]))"
_REAL_I = re.compile(r"(?:\\partial|∂|[{/]d) ?(?:\\mathrm\{)?i\b|(?<![\w\\])i\}?\^\{?-?\d*\.\d")
_ALL_BUT_LETTERS = re.compile(r"\\(?!chi)[A-Za-z]+|[{}\\]|\^\{?T")
_OF_CHANCE = re.compile(r"Cov|Var|(?<![A-Za-z])E\[|\\sim(?![a-z])|[~∼]N\(")
_E_ALONE = re.compile(r"(?<![A-Z])E(?:[-+=,)^'ᵀ]|$)")
_SQUARE = r"(?<![A-Za-z])([RrSs]|chi)(?:\s*_\s*\w+)?\s*(?:\^\s*2(?!\d)|²)"
_COINED = re.compile(rf"\s*(?:([A-Z]{{2,4}})|{_SQUARE})(?:\s*_\s*\w+)?\s*=(.*)")
# A small letter with a raised k is an iterate if it is updated, transposed, or an argument.
_ITERATES = [
    re.compile(pattern)
    for pattern in (
        rf"^{_SMALL_LETTER}\^[kt](?:\+1)?:?=(?!\d)",
        rf"\({_SMALL_LETTER}\^[kt](?:[-+]1)?\)\^(?:T|\\top)",
        rf"\\nabla\w\({_SMALL_LETTER}\^[kt](?:[-+]1)?\)",
    )
]


def note_habits(scope: Scope, texts: list[str]) -> None:
    """From all the formulas of a document: what its primes, stars and raised letters mean."""
    plain = [_DRESS.sub("", text) for text in texts]
    # A writer who has ᵀ for transposes keeps the prime for names.
    scope.primes_are_names = any(map(_TRANSPOSE_SIGN.search, texts))
    scope.stars_are_adjoints = any(map(_GRAM_WITH_STAR.search, plain))
    is_of_chance = any(_OF_CHANCE.search(text) for text in plain)
    scope.e_averages = is_of_chance and not any(_E_ALONE.search(text) for text in plain)
    scope.i_is_real = any(map(_REAL_I.search, texts))
    found = [[one[1] or one[2] for x in plain for one in way.finditer(x)] for way in _ITERATES]
    updates = (re.match(rf"{_SMALL_LETTER}\^([kt])\+1:?=.*\^\3.*[-+]", text) for text in plain)
    stepped = {one[1] or one[2] for one in updates if one}
    if stepped or any(found[1:]):
        scope.iterates = frozenset(stepped.union(*found))


def formulas_by_heading(document: records.Document) -> dict[int, list[str]]:
    """By the `id` of the heading that begins their section, or of None before the first."""
    texts: list[str] = []
    sections = {id(None): texts}
    for item in document.items:
        if isinstance(item, records.Scope) and not item.part:
            texts = sections[id(item)] = []
        elif isinstance(item, records.Formula):
            texts.append(item.text)
    return sections


def note_coined(scope: Scope, texts: list[str]) -> None:
    """TP = 40 and R² = 0.8 give names, in the sections where their letters mean nothing alone."""
    plain = [_ALL_BUT_LETTERS.sub(" ", text) for text in texts]
    heads = [one for text in plain if (one := _COINED.match(text)) and "matrix" not in text]
    runs = {x[1] for x in heads if x[1] and not re.fullmatch(r"\s*0|\D*[A-Z]\D*", x[3])}
    runs |= {x for x in scope.stems - scope.declarations.keys() if re.fullmatch("[A-Z]{2,4}", x)}
    words = set(re.findall("chi|[A-Z]+|[a-z]", re.sub(_SQUARE, " ", " ".join(plain)))) - runs
    alone = {*words, *"".join(words), *scope.declarations, *scope.definitions}
    scope.stems |= {f"{x[2]}²" for x in heads if x[2]} | runs
    scope.stems -= {f"{x}²" for x in alone} | {x for x in runs if set(x) <= alone}


def coefficients(texts: list[str]) -> set[str]:
    """The letters that are a term or a factor somewhere, and are applied only to sums."""
    uses: dict[str, set[str]] = {}
    for text in texts:
        with contextlib.suppress(MatcalcError):
            for letter, use in _uses(tokenize(text)) if "(" in text or "+" in text else ():
                uses.setdefault(letter, set()).add(use)
    return {letter for letter, some in uses.items() if some == {"alone", "before a sum"}}


def _uses(tokens: list[Token]) -> Iterator[tuple[str, str]]:
    for at, token in enumerate(tokens):
        if token.kind != "name" or token.value not in FUNCTION_LETTERS:
            continue
        before, after = tokens[at - 1].kind, [one.kind for one in tokens[at + 1 :]]
        if after[0] == "(":
            inside = after[: after.index(")")] if ")" in after else after
            is_sum = "," not in inside and not {"+", "-"}.isdisjoint(inside)
            yield token.value, "before a sum" if is_sum else "as a function"
        elif before in ("∇", "∇²", "∂") or after[0] in ("'", ":"):
            yield token.value, "as a function"
        elif before != "_" and after[0] != "_":
            yield token.value, "alone"
