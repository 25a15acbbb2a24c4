"""Mending one bracket that is unclosed, surplus or of the wrong kind, if there is but one way."""

from __future__ import annotations

from matcalc.parsing.cursor import CLOSERS, CLOSING, Cursor
from matcalc.parsing.lexer import Token

_ROUND = {"(": ")", "[": "]"}


def mend_brackets(text: str, tokens: list[Token]) -> str | None:
    """Changes the tokens, and says how; or leaves them alone."""
    kinds = [token.kind for token in tokens]
    excess = sum(kinds.count(opener) - kinds.count(closer) for opener, closer in _ROUND.items())
    braces: list[tuple[int, int]] = []  # that are open, each with the depth of brackets there
    depth = 0
    for at, kind in enumerate(kinds if abs(excess) == 1 else ()):
        depth += (kind in _ROUND) - (kind in _ROUND.values())
        if kind == "{":
            braces.append((at + 1, depth))
        elif kind == "}" and braces and (group := braces.pop())[1] != depth:
            # TeX has made sure of the braces, so the typo is between them.
            inside = [
                *tokens[group[0] : at],
                Token("stop", None, tokens[at].start, tokens[at].start),
            ]
            note = _mend(text, inside) if depth - group[1] == excess else None
            tokens[group[0] : at] = inside[:-1]
            return note
    return _mend(text, tokens)


def sign_dots(tokens: list[Token]) -> None:
    """x₁ + … xₙ and x₁ + x₂ … + xₙ lack a plus."""
    for at in reversed(range(1, len(tokens) - 1)):
        sides = tokens[at - 1].kind, tokens[at + 1].kind
        is_after = sides[0] == "+" and sides[1] in ("name", "number", "frac", "(")
        is_before = sides[1] == "+" and sides[0] in ("name", "number", "}", ")")
        if tokens[at].kind == "…" and (is_after or is_before):
            tokens.insert(at + is_after, Token("+", None, tokens[at].start, tokens[at].end))


def _mend(text: str, tokens: list[Token]) -> str | None:
    openers: list[int] = []
    surplus: list[int] = []
    unlike: list[tuple[int, int]] = []
    for at, token in enumerate(tokens):
        if token.kind in CLOSERS:
            openers.append(at)
        elif token.kind in CLOSING and not openers:
            surplus.append(at)
        elif (
            token.kind in CLOSING and CLOSERS[tokens[(opener := openers.pop())].kind] != token.kind
        ):
            unlike.append((opener, at))
    if len(openers) + len(surplus) + len(unlike) != 1:
        return None
    cursor = Cursor(text, tokens)
    if unlike:
        return _match(cursor, *unlike[0])
    return _close(cursor, openers[0]) if openers else _drop(cursor, surplus[0])


def _match(cursor: Cursor, first: int, last: int) -> str | None:
    opener, closer = cursor.tokens[first], cursor.tokens[last]
    is_interval = any(cursor.tokens[at].kind == "," for at in cursor.level(first + 1))
    if opener.kind not in _ROUND or closer.kind not in _ROUND.values() or is_interval:
        return None
    note = f"a {closer.kind} is read as the {_ROUND[opener.kind]} that closes {opener.kind}"
    closer.kind = _ROUND[opener.kind]
    return note


def _close(cursor: Cursor, first: int) -> str | None:
    """At the end, unless a sum could end sooner, as in 2(a + b + c and (y − z^T(y − z)."""
    tokens, opener = cursor.tokens, cursor.tokens[first]
    level = cursor.level(first + 1)
    if opener.kind not in _ROUND or not level:
        return None
    signs = [at for at in level[1:] if tokens[at].kind in ("+", "-")]
    is_argument = first > 0 and tokens[first - 1].kind == "function"
    if len(signs) > (0 if is_argument else 1) and first > 0:
        return None
    for at in level[2:] if is_argument or not signs else [at for at in level if at > signs[0] + 1]:
        is_last_power = tokens[at].kind == "^" and cursor.matching(at + 1) + 2 >= len(tokens)
        if tokens[at].kind in (*_ROUND, "function", "/", "frac") or is_last_power:
            return None
    end = tokens[-2].end
    tokens.insert(-1, Token(_ROUND[opener.kind], None, end, end))
    return f"an unclosed {opener.kind} is closed at the end"


def _drop(cursor: Cursor, last: int) -> str | None:
    """Only where no lost opening bracket would change the meaning."""
    tokens = cursor.tokens
    if tokens[last].kind not in _ROUND.values() or not last:
        return None
    if tokens[last].kind == "]" and tokens[last + 1].kind in "_^":
        tokens[last].kind = "|"  # F]₀¹ is no slip
        return None
    level = cursor.level(0)
    has_sum = any(tokens[at].kind in ("+", "-") for at in level[1:])
    ends_term = tokens[last + 1].kind in ("stop", "+", "-")
    is_doubled = tokens[last - 1].kind == tokens[last].kind
    if not (ends_term and (is_doubled or not has_sum)) and len(level) > 1:
        return None
    return f"a surplus {tokens.pop(last).kind} is left out"
