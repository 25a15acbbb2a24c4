"""Parsing a value at a point, f|_{x=1} and ∂f/∂x(1, 2), and a difference, F|₀¹ and [F]₀¹."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from matcalc.errors import LimitError, MatcalcError
from matcalc.parsing import conditions, opaque
from matcalc.parsing.lexer import Token
from matcalc.parsing.scope import Convention
from matcalc.parsing.syntax import Running, Syntax

if TYPE_CHECKING:
    from matcalc.parsing.parser import Parser

_UNSEEN_OPENER = re.compile(r"\\left\s*\.\s*")
_RUNNING = (*"rstuvwxyz", "theta", "phi")


def before_bar(parser: Parser, terms: list[Syntax], first: int) -> list[Syntax]:
    """The terms, with those that the bar applies to as one. They begin at the token `first`."""
    bar = parser.at
    start = max((at + 1 for at, term in enumerate(terms[:-1]) if _has_bar(term)), default=0)
    since = terms[start - 1].end if start else parser.tokens[first - 1].end if first else 0
    opened = [x.end() for x in _UNSEEN_OPENER.finditer(parser.text, since, parser.token.start)]
    starts = [term.start for term in terms]
    if opened and opened[0] in starts:
        start = starts.index(opened[0])
    elif terms[start + 1 :] and parser.follows(Convention.NARROW_REACH):
        start = len(terms) - 1
    elif terms[start + 1 :] and (start or opened):
        return [parser.product(opaque.evaluated(parser, first))]
    body = Syntax("sum", False, tuple(terms[start:]), starts[start], terms[-1].end)
    parser.take()
    brace_scripts(parser, parser.at)
    if node := at_scripts(parser, body if body.parts[1:] else terms[-1]):
        return [*terms[:start], parser.product(node)]
    parser.jump(bar)
    return [parser.product(opaque.evaluated(parser, first))]


def _has_bar(term: Syntax) -> bool:
    return any(node.kind == "at" for node in (term, *term.parts[:1]))


def has_limits(parser: Parser, node: Syntax) -> bool:
    """[F]₀¹ has, but [Ax]ᵢ² is the square of an entry."""
    if node.kind != "group" or node.value != "[" or not parser.scope.calculus:
        return False
    brace_scripts(parser, parser.at)
    level = parser.level(parser.at, opaque.past_scripts(parser, parser.at))
    is_indexed = any(parser.tokens[at].value in (*"ijk", *parser.bound) for at in level)
    has_both = sorted(parser.tokens[at].kind for at in level[::2]) == ["^", "_"]
    scripts = parser.tokens[parser.at : opaque.past_scripts(parser, parser.at)]
    is_no_place = any(one.value == 0 or one.kind == "∞" for one in scripts)
    is_no_place &= not parser.survey.has_arrays
    return has_both and (is_no_place or not (is_indexed or parser.survey.is_linear_algebra))


def at_scripts(parser: Parser, body: Syntax, *variable: str) -> Syntax | None:
    """The body at the point below, or between that and the point above."""
    mark, points, names = parser.at, {}, list(variable)
    try:
        while parser.token.kind in ("_", "^"):
            sign, end = parser.take().kind, parser.matching(parser.at) + 1
            is_braced = parser.token.kind == "{"
            if end >= len(parser.tokens) or sign in points:
                raise parser.unexpected()
            named, points[sign] = _point(parser, (parser.at + is_braced, end - is_braced))
            names = named or names
            parser.jump(end)
    except LimitError:
        raise
    except MatcalcError:
        points = {}
    names = names or _variables(parser, body, len(points.get("_", ())))
    values = (*points.get("^", ()), *points.get("_", ()))
    if len(points) == len(values) == 2:  # which letter runs may show only in the whole step
        letters = {*body.names()}.intersection(_RUNNING) - {x for y in values for x in y.names()}
        if running := Running(names or sorted(letters)):
            parser.survey.has_analysis = True
            return parser.node("at", running, (body, *values), body.start)
    if not names or "_" not in points or any(len(x) != len(names) for x in points.values()):
        parser.jump(mark)
        return None
    return parser.node("at", tuple(names), (body, *values), body.start)


def brace_scripts(parser: Parser, at: int) -> None:
    """TeX takes all of a fraction or a root in ^\\frac{π}{2}."""
    tokens = parser.tokens
    while tokens[at].kind in ("_", "^"):
        end = first = at + 1
        for _ in range({"frac": 2, "√": 1}.get(tokens[first].kind, 0)):
            end = parser.matching(min(end + 1, len(tokens) - 1))
        if first < end < len(tokens) - 1:
            tokens.insert(end + 1, Token("}", None, tokens[end].end, tokens[end].end))
            tokens.insert(first, Token("{", None, tokens[first].start, tokens[first].start))
        at = min(parser.matching(first) + 1, len(tokens) - 1)


def limits_at(parser: Parser, at: int, variable: str) -> tuple[Syntax, ...]:
    """The upper and the lower limit of an integral, if it has both."""
    mark, parser.survey.has_analysis = parser.at, True
    parser.jump(at)
    node = at_scripts(parser, Syntax("number", 1, (), 0, 0), variable)
    parser.jump(mark)
    return node.parts[1:] if node and node.value == (variable,) and node.parts[2:] else ()


def _point(parser: Parser, stretch: conditions.Stretch) -> tuple[list[str], list[Syntax]]:
    """The names and the values in `x = 1, y = 2`, `(x, y) = (1, 2)` or `(1, 2)`."""
    names, values = list[Syntax](), list[Syntax]()
    for item in conditions.cut(parser, stretch, conditions.is_and):
        *left, right = (
            conditions.formula_in(parser, side).bare
            for side in conditions.cut(parser, item, lambda token: token.kind == "=")
        )
        is_tuple = right.kind == "matrix" and all(one.kind == "matrix" for one in left)
        values += right.parts if is_tuple else [right]
        names += [part for one in left for part in (one.parts if is_tuple else [one])]
    if any(name.kind != "name" for name in names):
        raise parser.unexpected()
    return [name.value.name for name in names], values


def _variables(parser: Parser, body: Syntax, count: int) -> list[str]:
    """Those that a point must give values to, if it does not name them."""
    names = set(body.names()) - {"e", "pi"}
    definitions = filter(None, map(parser.scope.definitions.get, names))
    signatures = {one.parameters for one in definitions if one.parameters}
    is_lone = len(names) == 1 and not names & set("fgh") and min(names).islower()
    letters = sorted(names if is_lone else names & set("xyzt"))
    found = list(signatures.pop()) if len(signatures) == 1 else letters
    return found if len(found) == count else []


def at_arguments(parser: Parser, rate: Syntax) -> Syntax:
    """The brackets of ∂f/∂x(1, 2) are no factor."""
    is_of_name = rate.parts[0].bare.kind == "name" and parser.token.kind == "("
    inside = parser.level(parser.at + 1) if is_of_name else []
    count = 1 + sum(parser.tokens[at].kind == "," for at in inside)
    if count == 1 or not (names := _variables(parser, rate, count)):
        return rate
    return parser.node("at", tuple(names), (rate, *parser.enclosed(parser.take(), ")")), rate.start)
