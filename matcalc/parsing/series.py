"""Parsing Σ and ∏: their indices and limits, and how far they reach."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from matcalc.expr.sizes import Size
from matcalc.parsing import conditions
from matcalc.parsing.conditions import Stretch
from matcalc.parsing.cursor import CLOSING
from matcalc.parsing.lexer import Token
from matcalc.parsing.limits import note_runs, size_in, syntax_of
from matcalc.parsing.names import is_letter
from matcalc.parsing.scope import Convention
from matcalc.parsing.syntax import Partner, Syntax

if TYPE_CHECKING:
    from matcalc.parsing.parser import Parser


def sigma_is_sum(parser: Parser) -> bool:
    """Σᵢ xᵢ and Σ xᵢ are sums; Σₖ⁻¹, xᵢᵀΣxᵢ, and Σ with no index after it, are matrices."""
    if parser.peek().kind == "^":  # the upper limit comes first
        below = parser.matching(parser.at + 2) + 1
        has_range = below + 1 < len(parser.tokens) and parser.tokens[below].kind == "_"
        script = parser.tokens[below : parser.matching(below + 1)] if has_range else []
        return any(token.kind == "=" for token in script)
    if parser.peek().kind != "_":
        return _is_bare_sum(parser)
    end = parser.matching(parser.at + 2)
    script = parser.tokens[parser.at + 2 : end + 1]
    if any(token.kind == "=" for token in script):
        return True
    letters = [token.value for token in script if token.kind == "name"]
    if not letters or letters[0] in parser.bound or parser.scope.knows("Sigma_·"):
        return False
    following = parser.peek(end + 1 - parser.at).kind
    if following in ("^", "stop", "+", "-", "'", *CLOSING):
        return False
    is_command = parser.text[parser.token.start] == "\\"
    if not set(letters) <= set("ijklpqrsn"):
        return not is_command and set(letters) <= set(_subscript_letters(parser, end + 1))
    return not is_command or _mentions(parser, end + 1, letters)


def _is_bare_sum(parser: Parser) -> bool:
    """Those who type Σ for lack of ∑ often leave out its index too."""
    before = [token.kind for token in parser.tokens[max(parser.at - 2, 0) : parser.at]]
    if parser.text[parser.token.start] != "Σ" or parser.scope.knows("Sigma"):
        return False
    if before[-1:] == ["'"] or before[:1] == ["^"] or parser.peek().kind not in ("name", "(", "["):
        return False
    return bool(set(_subscript_letters(parser, parser.at + 1)) & set("ijk") - set(parser.bound))


def _subscript_letters(parser: Parser, start: int) -> list[str]:
    """The letters that stand below a name or a bracket, from `start` on."""
    tokens = parser.tokens
    return [
        token.value
        for at in range(start + 1, len(tokens))
        if tokens[at].kind == "_" and tokens[at - 1].kind in ("name", *CLOSING)
        for token in tokens[at + 1 : parser.matching(at + 1) + 1]
        if token.kind == "name" and is_letter(token.value)
    ]


def is_sigma_matrix(parser: Parser) -> bool:
    """\\sum typed for \\Sigma: it is inverted, or nothing follows it."""
    kinds = [parser.peek(ahead).kind for ahead in (1, 2, 3)]
    return kinds == ["^", "{", "-"] or kinds[0] in ("stop", "|", *CLOSING)


def _mentions(parser: Parser, start: int, letters: list[str]) -> bool:
    """Whether the term that begins at `start` uses one of the letters outside a sum of its own."""
    end = start
    for at in parser.along(start):
        if at > start and parser.tokens[at].kind in ("+", "-", ","):
            break
        end = parser.matching(at) + 1
    for at in range(start, end):
        token = parser.tokens[at]
        if token.kind == "name" and token.value in letters:
            before = parser.tokens[max(at - 3, 0) : at]
            return not (any(map(_is_sum_sign, before)) and "_" in [one.kind for one in before])
        if token.kind == "∑" and parser.tokens[at + 1].kind not in "_^":
            return False  # with no index below it, it takes the first one after it
    return False


def _is_sum_sign(token: Token) -> bool:
    return token.kind == "∑" or token.value in ("Sigma", "sum")


def series(parser: Parser) -> Syntax:
    sign = parser.take()
    below, high = _Range([]), None
    while parser.token.kind in ("_", "^"):
        if parser.take().kind == "^":
            high = parser.argument()
        else:
            below = _range(parser)
    if high and below.high:
        raise parser.error("this sum has two upper limits", sign)
    low, high = below.low, high or below.high
    if high is not None:
        low = low or Syntax("number", 1, (), *high.span)
    letters = below.letters or _implied_index(parser)
    parser.survey.indices.update(letters)
    parser.bound += letters
    masks = [one for clause in below.clauses for one in conditions.conditions_in(parser, clause)]
    terms = [parser.signed_term()]
    while parser.token.kind in ("+", "-") and _reaches_next_term(parser, letters):
        terms.append(parser.signed_term())
    del parser.bound[len(parser.bound) - len(letters) :]
    body = terms[0] if len(terms) == 1 else parser.node("sum", None, tuple(terms), terms[0].start)
    is_product = sign.kind == "∏"
    if not letters:
        parser.survey.has_arrays = True
        return parser.node("function", "prod" if is_product else "sum", (body,), sign.start)
    limits = tuple(limit for limit in (low, high) if limit is not None)
    body, *beside = _without_other_products(body, letters) if is_product else [body]
    body = Syntax("where", None, (body, *masks), *body.span) if masks else body
    first, last = (size_in(limit) if limit else None for limit in (low, high))
    for letter in letters:
        note_runs(parser, body, letter, first, last)
    if high is not None:  # also where it cannot be read, as n/2
        names = set(high.names())
        parser.survey.sizes |= names - parser.survey.counters
    if not is_product:
        return parser.node("series", tuple(letters), (body, *limits), sign.start)
    product = Syntax("series product", tuple(letters), (body, *limits), sign.start, body.end)
    return parser.node("product", None, (product, *beside), sign.start) if beside else product


def _without_other_products(body: Syntax, letters: list[str]) -> list[Syntax]:
    """In ∏ᵢ xᵢ ∏ⱼ yⱼ, the second product stands beside the first, not inside it."""
    last = body.parts[-1] if body.kind == "product" else body
    if last is body or all(node.kind != "series product" for node in (last, *last.parts[:1])):
        return [body]
    used = {label for node in last.walk() if node.kind == "name" for label in node.value.scripts}
    own = {one for node in last.walk() if node.kind == "series product" for one in node.value}
    if (used - own) & set(letters):
        return [body]
    return [Syntax("product", None, body.parts[:-1], body.start, body.parts[-2].end), last]


def _reaches_next_term(parser: Parser, letters: list[str]) -> bool:
    if _mentions(parser, parser.at + 1, letters):
        return not parser.follows(Convention.NARROW_REACH)
    return parser.follows(Convention.WIDE_REACH)


@dataclass
class _Range:
    letters: list[str]
    low: Syntax | None = None
    high: Syntax | None = None
    clauses: list[Stretch] = field(default_factory=list)  # the conditions, still to be parsed


def _range(parser: Parser) -> _Range:
    """What stands below the sign: i; i, j = 1; i = 1, …, n; 1 ≤ i < j ≤ n; i: yᵢ = 1; i ∈ C."""
    tokens, opener = parser.tokens, parser.token
    unreadable = parser.error("cannot read the range of this sum", opener)
    start, after = parser.at, parser.matching(parser.at) + 1
    end = after
    while tokens[start].kind in "{(" and parser.matching(start) == end - 1:
        start, end = start + 1, end - 1
    if after >= len(tokens) or start >= end:
        raise unreadable
    parser.jump(after)
    found = _Range([])
    clauses = conditions.cut(parser, (start, end), _parts_clauses)
    while clauses and (names := _names(parser, clauses[0])):
        found.letters += names
        if tokens[clauses.pop(0)[1]].kind != ",":
            break
    else:
        if clauses:
            clauses = _leading_clause(parser, found, clauses)
    for clause in clauses:
        left, *others = conditions.sides(parser, clause)
        is_new_index = conditions.letter_in(parser, left) not in (
            None,
            *found.letters,
            *parser.bound,
        )
        if not others or (is_new_index and tokens[left[1]].kind in "=∈"):
            raise unreadable
    if not found.letters:
        raise unreadable
    found.letters, found.clauses = list(dict.fromkeys(found.letters)), clauses
    return found


def _parts_clauses(token: Token) -> bool:
    return token.kind in (":", ";", "\\\\") or conditions.is_and(token)


def _names(parser: Parser, stretch: Stretch) -> list[str]:
    tokens = parser.tokens[slice(*stretch)]
    return [token.value for token in tokens] if all(x.kind == "name" for x in tokens) else []


def _leading_clause(parser: Parser, found: _Range, clauses: list[Stretch]) -> list[Stretch]:
    """Takes the letters and limits that the first clause gives, and returns what is left."""
    tokens, (clause, *rest) = parser.tokens, clauses
    sides = conditions.sides(parser, clause)
    letters = [conditions.letter_in(parser, side) for side in sides]
    signs = [tokens[side[1]].kind for side in sides[:-1]]
    if signs == ["="] and (names := _names(parser, sides[0])):
        found.letters += names
        found.low = conditions.formula_in(parser, sides[1])
        kinds = [tokens[start].kind for start, _ in rest]
        is_by_ones = len(rest) == 2 or _values(parser, [sides[1], *rest[:1]]) == ["1", "2"]
        if kinds[-2:-1] == ["…"] and len(rest) < 4 and is_by_ones:
            found.high, rest = conditions.formula_in(parser, rest[-1]), []
        return rest
    if len(sides) > 2 and set(signs) <= set("<≤") and all(letters[1:-1]):
        found.letters += filter(None, letters[1:-1])
        found.low = _limit(parser, sides[0], int(signs[0] == "<"))
        found.high = _limit(parser, sides[-1], -int(signs[-1] == "<"))
        return [(sides[1][0], sides[-2][1]), *rest] if len(sides) > 3 else rest
    if len(sides) != 2:
        return clauses
    left, right = letters
    if left is None:  # the index of yᵢ = 1, or of xᵢ ∈ C
        inside = [token.value for token in tokens[slice(*sides[0])][1:] if token.kind == "name"]
        found.letters += [one for one in inside if one in "ijknt" and one not in parser.bound][:1]
        return clauses
    found.letters.append(right if right and left in parser.bound else left)
    last = tokens[sides[1][0]]
    if signs == ["∈"] and last.kind == "[" and sides[1][1] - sides[1][0] == 3:
        found.high = conditions.formula_in(parser, (sides[1][0] + 1, sides[1][1] - 1))
        return rest
    is_size = last.kind == "number" or last.value in ("n", "m", "N", *parser.scope.sizes)
    if signs[0] in "<≤" and is_size and last.value not in parser.bound:
        found.high = _limit(parser, sides[1], -int(signs[0] == "<"))
        return rest
    if right and signs[0] in conditions.COMPARISONS and not is_size:
        parser.survey.note_counters([right])
        is_pair = (left, right) == ("i", "j") or (left < right and signs[0] != "≠")
        if is_pair and not {left, right} & set(parser.bound):
            found.letters.append(Partner(right))
    return clauses


def _values(parser: Parser, stretches: list[Stretch]) -> list[str]:
    return ["".join(str(token.value) for token in parser.tokens[slice(*one)]) for one in stretches]


def _limit(parser: Parser, stretch: Stretch, shift: int) -> Syntax:
    limit = conditions.formula_in(parser, stretch)
    return Syntax("sum", False, (limit, syntax_of(Size(shift), limit)), *limit.span)


def _implied_index(parser: Parser) -> list[str]:
    """A Σ with no index runs over the first index after it, if possible one not yet bound."""
    found = []
    for at in range(parser.at + 1, len(parser.tokens)):
        token = parser.tokens[at]
        is_script = any(before.kind in ("_", "^") for before in parser.tokens[max(at - 3, 0) : at])
        if token.kind == "name" and token.value in ("i", "j", "k", "n", "t") and is_script:
            found.append(token.value)
    found = found or _subscript_letters(parser, parser.at)
    is_enclosed = (
        bool(found) and found[0] in parser.bound and not set(found) & set("ijk") - {found[0]}
    )
    return found[:1] if is_enclosed else [one for one in found if one not in parser.bound][:1]
