"""Which capitals of a section are numbers, like a mass M or a constant C, and no matrices.

Only the way they are written counts. Numbers commute, so a capital that is written like a matrix
needs evidence: it, or one that shares its formulas, is divided by or set equal to a number.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

from matcalc.errors import MatcalcError
from matcalc.notation.meaning.strain import SELDOM_COEFFICIENTS
from matcalc.parsing.calls import LINEAR_ALGEBRA
from matcalc.parsing.cursor import Cursor, require_shallow
from matcalc.parsing.lexer import Token, tokenize
from matcalc.parsing.opaque import past_scripts
from matcalc.parsing.scripts import SCALAR_LETTERS, is_transpose, is_word

_OF_ARRAYS = frozenset("⊤ .T † ‖ ⟨ ∇ ∇² ⪰ ≻ ⪯ ≺ ⊗ ⊙ @ × ℝ ones begin".split())
_OF_NUMERALS = frozenset("number frac { } - / stop".split())


def numbers_among(texts: Iterable[str]) -> frozenset[str]:
    arrays, beside_arrays, applied = set[str](), set[str](), set[str]()
    shown, divisors = set[str](), set[str]()
    groups: list[set[str]] = []  # of the capitals that share formulas with no sign of arrays
    for text in texts:
        try:
            formula = Cursor(text, tokenize(text if text != text.lower() else ""))
            require_shallow(text, formula.tokens)
        except MatcalcError:
            continue
        tokens = formula.tokens
        capitals = {at: x.value for at, x in enumerate(tokens) if _is_capital(formula, at)}
        if not capitals:
            continue
        signs = {at for at in range(len(tokens)) if _shows_array(formula, at)}
        below = _places_of_numbers(formula)
        arrays.update(letter for at, letter in capitals.items() if at in signs)
        applied.update(letter for at, letter in capitals.items() if _is_applied(formula, at))
        if signs:
            starts = [at for at in signs if tokens[at].kind == "begin"]
            below.update(*(range(at, formula.matching(at)) for at in starts))
            beside_arrays.update(letter for at, letter in capitals.items() if at not in below)
            continue
        group = set(capitals.values())
        shown |= group if _is_numeric(formula) else set()
        divisors.update(letter for at, letter in capitals.items() if at in below)
        linked = [one for one in groups if one & group]
        groups = [*(one for one in groups if not one & group), group.union(*linked)]
    shown |= divisors - (applied & SELDOM_COEFFICIENTS)  # AB/A is a slip
    doubtful = applied | SELDOM_COEFFICIENTS
    arrays |= (beside_arrays | {"I"}) - shown | beside_arrays & SELDOM_COEFFICIENTS
    numbers = shown - arrays
    for group in groups:
        if not group & arrays and (group & shown - {"N"} or not group & doubtful):
            numbers |= group
    return frozenset(numbers)


def _is_capital(formula: Cursor, at: int) -> bool:
    """Not the head of E[X] or P(A), nor a script."""
    tokens, token = formula.tokens, formula.tokens[at]
    if token.kind != "name" or not token.value[0].isupper() or is_word(token.value):
        return False
    before = tokens[at - 1 - (at > 1 and tokens[at - 1].kind == "{")]
    is_head = token.value in "EP" and tokens[past_scripts(formula, at + 1)].kind in ("(", "[")
    return not (is_head or before.kind == "_" or (before.kind == "^" and token.value == "T"))


def _shows_array(formula: Cursor, at: int) -> bool:
    tokens, token = formula.tokens, formula.tokens[at]
    if token.kind == "function":
        return token.value in LINEAR_ALGEBRA - {"sum", "var", "mean", "prod"}
    if token.bold or token.kind in _OF_ARRAYS:
        is_arithmetic = token.kind == "×" and "number" in (tokens[at - 1].kind, tokens[at + 1].kind)
        return not is_arithmetic and token.value not in ("cases", "dcases")
    if token.kind not in ("name", ")", "]", "}"):
        return False
    end = past_scripts(formula, at + 1)
    if "".join(str(x.value or "") for x in tokens[at + 1 : end]) in ("ij", "ji", "12", "21"):
        return token.kind != "name" or token.value[0].isupper()  # an entry of a matrix
    scripts = [one for one in formula.level(at + 1, end) if tokens[one].kind == "^"]
    if any(is_transpose(formula, tokens[one]) for one in scripts):
        return True
    raised = [x.value or x.kind for x in tokens[scripts[0] + 1 : end]] if scripts else []
    is_primed = tokens[end].kind == "'" and tokens[end + 1].kind not in "('"
    if is_primed and (tokens[end + 1].kind == "name" or tokens[at - 1].value == token.value):
        return True  # x′y and xx′
    is_marked = is_primed or raised in (["{", "-", 1, "}"], ["-"], ["H"], ["+"])
    return is_marked and (token.kind != "name" or token.value[0].isupper())


def _places_of_numbers(formula: Cursor) -> set[int]:
    """In a denominator, or under a root."""
    tokens, places = formula.tokens, set[int]()
    for at, token in enumerate(tokens[:-1]):
        if token.kind in ("frac", "/", "√"):
            start = formula.matching(at + 1) + 1 if token.kind == "frac" else at + 1
            inside = range(start, formula.matching(start) + 1)
            if not any(tokens[one].kind == "∂" or tokens[one].value == "d" for one in inside):
                places.update(inside)
    return places


def _is_numeric(formula: Cursor) -> bool:
    """Whether it has a sine or a statistic of a sample, or ends in a number, as no matrix does."""
    tokens = formula.tokens
    is_statistic = any(token.value == "bar" for token in tokens) or _is_sum_of_squares(tokens)
    if is_statistic and any(token.kind == "_" for token in tokens):
        return True
    last = list(itertools.takewhile(lambda token: token.kind != "=", reversed(tokens)))
    is_number = len(last) < len(tokens) and all(x.kind in _OF_NUMERALS for x in last)
    is_number &= any(token.value not in (None, 0, 1) for token in last)
    return is_number or any(token.value in ("sin", "cos") for token in tokens)


def _is_sum_of_squares(tokens: Sequence[Token]) -> bool:
    marks = [token.value or token.kind for token in tokens if token.kind != "{"]
    is_squared = any(marks[at : at + 3] == [")", "^", 2] for at in range(len(marks)))
    return is_squared and any(mark in ("∑", "Sigma", "sum") for mark in marks)


def _is_applied(formula: Cursor, at: int) -> bool:
    following = itertools.dropwhile(_is_dress, formula.tokens[past_scripts(formula, at + 1) :])
    factor = next(following)
    return factor.kind == "name" and factor.value not in (*SCALAR_LETTERS, "e")


def _is_dress(token: Token) -> bool:
    return token.kind in ("accent", "{", "·", "*", "(")
