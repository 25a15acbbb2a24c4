"""Finding the parts of a claim that are not understood, but whose extent is plain.

Such a part, like E[…] or an integral with its dx, becomes one node of the kind `opaque`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from matcalc.parsing import vocabulary as words
from matcalc.parsing.cursor import CLOSERS, Cursor
from matcalc.parsing.lexer import Token, tokenize
from matcalc.parsing.names import GREEK
from matcalc.parsing.syntax import Opaque, Syntax

if TYPE_CHECKING:
    from matcalc.parsing.parser import Parser

_BRACKETS = ("(", "[", "\\{")
_REACHING = ("an integral", "a limit", "an extreme value", "an optimal point", "a sum or product")
_MOMENTS = {"an expectation": "E", "a variance": "Var", "a covariance": "Cov"}
_BY_FIRST_TOKEN = {
    "∑": "a sum or product",
    "∏": "a sum or product",
    "‖": "a norm",
    "⟨": "an inner product",
    "frac": "a fraction",
    "begin": "an array",
    "ones": "an indicator",
    **dict.fromkeys((*_BRACKETS, "{"), "a bracket that is not understood"),
}
_GLYPHS = {r"\int": "∫", r"\Pr": "P", "ℙ": "P", "!": "!", r"\arg": "arg"}
_CONDITION_SIGNS = words.RELATIONS | {"∈", "→"}
_SET_SIGNS = (r"\cap", r"\cup", r"\notin")
_LOW_LINE = "ˍ"  # stands for _, which in a name would begin a subscript


def foreseen(parser: Parser) -> Syntax | None:
    """A term that could be parsed, but wrongly: Δx and p(x | θ) are no products."""
    token, first = parser.token, parser.at
    if token.kind not in ("name", "ones") and (token.kind, token.value) != ("number", 1):
        return None
    if token.value in ("Delta", "delta") and (end := _increment_end(parser)):
        return _take(parser, first, end, "an increment", body=(first + 1, end))
    opener = past_scripts(parser, first + 1)
    if parser.tokens[opener].kind not in _BRACKETS or token.value in parser.scope.functions:
        return None
    inside = [parser.tokens[at] for at in parser.level(opener + 1)]
    kinds = [one.kind for one in inside]
    is_event = any(one.kind in _CONDITION_SIGNS or one.spelling in _SET_SIGNS for one in inside)
    if token.value == "E" and (is_event or kinds.count("|") % 2):
        what = "an expectation"
    elif is_event and not parser.numpy:
        what = "a probability" if token.value in ("p", "P", "Pr") else "an indicator"
    elif kinds.count("|") % 2 or (token.value == "N" and {",", ";"} & set(kinds)):
        what = "a probability"
    else:
        return None
    end = _past_bracket(parser, opener)
    return _take(parser, first, end, what, body=(opener + 1, end - 1)) if end else None


def _increment_end(parser: Parser) -> int | None:
    sign, following, tokens = parser.token.value, parser.peek(), parser.tokens
    if parser.scope.knows(sign) or following.kind not in ("name", "accent", "{"):
        return None
    uses = [at for at, one in enumerate(tokens) if one.value == sign and one.kind == "name"]
    if any(tokens[at + 1].kind not in ("name", "accent", "{", "_") for at in uses):
        return None  # it stands alone elsewhere
    at = parser.at + 1
    while tokens[at].kind == "accent":
        at += 1
    end = min(parser.matching(at) + 1, len(tokens) - 1)
    while tokens[end].kind == "_" or _is_raised_label(parser, end):
        end = min(parser.matching(end + 1) + 1, len(tokens) - 1)
    if sign == "delta":  # in δaᵀ and δσ′(z), δ is the error of a network's layer
        same = [at + 2 for at in uses if tokens[at + 1].value == following.value]
        if sign in parser.scope.habits or all(tokens[at].kind in "^'(" for at in same):
            return None
    return end


def _is_raised_label(parser: Parser, at: int) -> bool:
    return [one.kind for one in parser.tokens[at : at + 3]] in (["^", "{", "("], ["^", "{", "["])


def factorial(parser: Parser, first: int) -> Syntax:
    return _take(parser, first, parser.at + 1, "a factorial")


def with_dots(parser: Parser, first: int) -> Syntax:
    return _take(parser, first, parser.at, "a formula with dots")


def evaluated(parser: Parser, first: int) -> Syntax:
    """All that stands before the bar of f(x)|₀¹."""
    return _take(parser, first, past_scripts(parser, parser.at + 1), "a value at a point")


def instead(parser: Parser, first: int, trouble: int) -> Syntax | None:
    """The term that begins with the token `first`, where parsing failed at the place `trouble`."""
    tokens, token = parser.tokens, parser.tokens[first]
    what = _what(parser, first)
    if what is None:
        return None
    if what in _REACHING:
        start = _past_operator(parser, first)
        is_call = token.kind == "function" and start == first + 1
        end = _past_bracket(parser, start) if is_call else _reach(parser, first, start, what)
        return _take(parser, first, end, what, body=(start, end)) if end and end > start else None
    end, body = _past_head(parser, first, what)
    while end and tokens[end - 1].end <= trouble and tokens[end].kind in ("_", "^", *_BRACKETS):
        end = (
            _past_bracket(parser, end) if tokens[end].kind in CLOSERS else _past_script(parser, end)
        )
    if not end or tokens[end - 1].end <= trouble:
        return None
    if token.kind in ("name", "accent") and body is None and tokens[end].kind == "(":
        end = _past_bracket(parser, end)  # x(1) and f⁻¹(y) are not known to be products
        if end is None:
            return None
        end = past_scripts(parser, end)
    # An undefined macro is better reported by name, since its definition can be supplied.
    is_named = token.kind == "unknown" or what.startswith("the undefined")
    if any(_is_undefined(one) for one in tokens[first + 1 : end]) and not is_named:
        return None
    return _take(parser, first, end, what, body)


def _is_undefined(token: Token) -> bool:
    return token.kind == "unknown" and token.value.endswith("is not defined")


def _what(parser: Parser, first: int) -> str | None:
    token = parser.tokens[first]
    if token.kind == "{" and parser.matching(first) == first + 2:  # so the macro takes no argument
        inside = parser.tokens[first + 1]
        token = inside if _is_undefined(inside) else token
    if token.kind == "unknown":
        what = words.OUT_OF_SCOPE.get(token.spelling)
        if _is_undefined(token) or token.value.startswith("unknown function"):
            return f"the undefined {token.spelling}"
        if token.spelling == r"\underset":
            script = parser.tokens[first : _past_operator(parser, first)]
            return "an optimal point" if "arg" in _spelled(script) else "an extreme value"
        return what if what not in words.NEVER_TERMS else None
    if token.kind == "function":
        is_extreme = token.value in ("max", "min")
        is_sum = token.value in ("sum", "prod") and parser.tokens[first + 1].kind == "_"
        return _REACHING[2] if is_extreme else _REACHING[4] if is_sum else "a function's value"
    if token.kind == "frac" and parser.tokens[first + 1].kind == "{":
        top = parser.tokens[first + 2]
        return None if top.kind == "∂" or top.value == "d" else "a fraction"
    if token.kind in ("name", "accent"):
        if token.value in ("d", "Sigma"):
            return None  # operators, whose reach is unknown
        return "an expectation" if token.value == "E" else "a marked symbol or function"
    return _BY_FIRST_TOKEN.get(token.kind)


# Extents. Each is the position after the last token, or None if there is no telling.


def _past_bracket(cursor: Cursor, at: int) -> int | None:
    end = cursor.matching(at)
    return end + 1 if cursor.tokens[end].kind == CLOSERS.get(cursor.tokens[at].kind) else None


def _past_script(cursor: Cursor, at: int) -> int:
    return min(cursor.matching(at + 1) + 1, len(cursor.tokens) - 1)


def past_scripts(cursor: Cursor, at: int) -> int:
    while cursor.tokens[at].kind in ("_", "^"):
        at = _past_script(cursor, at)
    return at


def _past_operator(cursor: Cursor, first: int) -> int:
    """An operator with its scripts; arg min counts as one."""
    at = first + 1
    if cursor.tokens[first].spelling == r"\underset":
        return _past_script(cursor, _past_script(cursor, first) - 1)
    if cursor.tokens[first].spelling in (r"\arg", "arg") and cursor.tokens[at].kind == "function":
        at += 1
    return past_scripts(cursor, at)


def _past_head(parser: Parser, first: int, what: str) -> tuple[int | None, tuple[int, int] | None]:
    """The least that the term can be, and the place of its argument if it has one."""
    tokens, kind = parser.tokens, parser.tokens[first].kind
    if kind in CLOSERS:
        return _past_bracket(parser, first), None
    if kind == "‖":
        return next(
            (at + 1 for at in parser.level(first + 1) if tokens[at].kind == "‖"), None
        ), None
    if kind == "frac" or tokens[first].spelling.endswith("binom"):
        return _past_script(parser, _past_script(parser, first) - 1), None
    if kind == "accent":
        return _past_script(parser, first), None
    if kind in ("name", "ones") and what != "an expectation":
        return first + 1, None
    opener = past_scripts(parser, first + 1)
    end = _past_bracket(parser, opener)
    if end is None and what in _MOMENTS and kind == "unknown":
        end = _reach(parser, first, opener, what)
        return (end, (opener, end)) if end > opener else (None, None)
    if end is None or end == opener + 2:
        return None, None
    body = opener + 1, end - 1
    while end and tokens[opener].kind == tokens[end].kind == "{":
        end = _past_bracket(parser, end)
    return end, body


def _reach(parser: Parser, first: int, start: int, what: str) -> int:
    """To the dx of an integral; otherwise over the terms that have the operator's variable."""
    tokens = parser.tokens
    level: list[int] = []
    cuts: list[int] = []  # the signs between terms
    bars = 0
    for at in parser.level(start):
        kind = tokens[at].kind
        is_outer_bar = kind == parser.open_bar and bars % 2 == 0
        if kind in (",", ";", "&", "\\\\", *words.RELATIONS) or is_outer_bar:
            break
        bars += kind in ("|", "‖")
        if kind in ("+", "-") and level and bars % 2 == 0 and tokens[at - 1].kind != "^":
            cuts.append(at)
        level.append(at)
    end = min(parser.matching(level[-1]) + 1, len(tokens) - 1) if level else start
    if what == "an integral":
        return _past_differentials(parser, level) or end
    below = [one.value for one in tokens[first + 1 : start] if one.kind == "name"]
    if what == "an optimal point" or (not below and what not in _MOMENTS):
        return end
    uses = [at for at in range(start, end) if tokens[at].value in below[:1]]
    return next((cut for cut in cuts if cut > max(uses, default=start)), end)


def _past_differentials(parser: Parser, level: list[int]) -> int | None:
    tokens, end = parser.tokens, None
    for at in level[1:]:
        if end and at > end:
            break
        if tokens[at].value == "d" and tokens[at + 1].kind in ("name", "{"):
            end = past_scripts(parser, _past_script(parser, at))
    return end


# The term itself


def _take(
    parser: Parser, first: int, end: int, what: str, body: tuple[int, int] | None = None
) -> Syntax:
    tokens = parser.tokens
    start, stop = tokens[first].start, max(one.end for one in tokens[first:end])
    inside = ""
    if body and body[0] < body[1]:
        level = [at for at in parser.level(body[0]) if at < body[1]]
        is_conditional = sum(tokens[at].kind == "|" for at in level) % 2
        marks = (",", ";", "|") if is_conditional else (",", ";")
        last = next((at for at in level if tokens[at].kind in marks), body[1])
        after = tokens[last].start if last < end else stop
        inside = parser.text[tokens[body[0] - 1].end : after]
    term = term_of(tokens[first:end], what, inside)
    parser.survey.opaque[term.text] = term
    parser.jump(end)
    return Syntax("opaque", term, (), start, stop)


def term_in(text: str, known: set[str], what: str) -> Opaque:
    """The term for a text that could be parsed, but to which no meaning can be given."""
    return term_of(tokenize(text, known)[:-1], what, "")


def term_of(tokens: list[Token], what: str, body: str) -> Opaque:
    tokens = _without_idle_braces(tokens)
    pieces = [_piece(token) for token in tokens]
    if what in _MOMENTS and tokens[0].kind != "{":
        pieces[0] = _MOMENTS[what]
        cursor = Cursor("", [*tokens, Token("stop", None, 0, 0)])
        opener = past_scripts(cursor, 1)
        if _past_bracket(cursor, opener) == len(tokens):
            pieces[opener], pieces[-1] = "[]" if what == "an expectation" else "()"
        else:
            pieces[opener:] = ["[", *pieces[opener:], "]"]
    names = [one.value for one in tokens[what in _MOMENTS :] if one.kind == "name"]
    is_binding = what == "a sum or product" and len(tokens) > 1 and tokens[1].kind == "_"
    own = names[:1] if is_binding else []
    if is_binding and any(one.kind == "∞" for one in tokens):
        what = "an infinite series"
    return Opaque(tuple(pieces), what, tuple(dict.fromkeys(n for n in names if n not in own)), body)


def _without_idle_braces(tokens: list[Token]) -> list[Token]:
    """x^{2} is x^2, and \\hat{x} is \\hat x."""
    kept: list[Token] = []
    for token in tokens:
        is_single = token.kind == "}" and len(kept) > 2 and kept[-2].kind == "{"
        if is_single and kept[-3].kind in ("^", "_", "accent"):
            del kept[-2]
        else:
            kept.append(token)
    return kept


def _spelled(tokens: list[Token]) -> str:
    return "".join(map(_piece, tokens))


def _piece(token: Token) -> str:
    if token.kind == "name":
        return str(GREEK.get(token.value, token.value))
    if token.kind == "number":
        return str(token.value) if token.value == int(token.value) else f"({token.value})"
    if token.kind in ("begin", "end"):
        is_matrix = token.value in words.MATRIX_ENVIRONMENTS and token.value != "vmatrix"
        return "[]"[token.kind == "end"] if is_matrix else f"\\{token.kind}{{{token.value}}}"
    if token.kind == "unknown":
        return _GLYPHS.get(token.spelling, token.spelling.lstrip("\\") + " ")
    if token.kind in ("function", "text", "mark", "accent"):
        return "\\" * (token.kind == "accent") + f"{token.value} "
    spellings = {"_": _LOW_LINE, "⊤": "T", "&": ",", "\\\\": ";", "frac": r"\frac", "ones": "𝟏"}
    return spellings.get(token.kind, token.kind)
