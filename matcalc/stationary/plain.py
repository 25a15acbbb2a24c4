"""The commonest question, plain arithmetic on x, y, z and w, needs no search for kinds and sizes.

Whatever could have two readings, such as x2, x(y), x/2y or x^1/2, is left to the general reader.
That gives the same `Formula` for every text that is taken here.
"""

from __future__ import annotations

import re
from fractions import Fraction

from matcalc import limits
from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.traverse import symbols_in
from matcalc.notation.formula import Formula

_VARIABLES = re.compile("[xyzw](?:, ?[xyzw])*")
_PIECE = re.compile(  # a sign; then a bracket, number or letter; then a power
    r" *(?P<sign>[-−+*/]?) *(?P<atom>\((?=[^)]*[-−+])|[0-9]+(?:\.[0-9]+)?|[xyzw)])"
    r"(?:(?<!\()(?:\^|\*\*|(?=[²³⁴-⁹]))(?P<power>[2-9][0-9]?|1[0-9]|(?<![*^])[²³⁴-⁹]))?"
)
_LOWERED = str.maketrans("²³⁴⁵⁶⁷⁸⁹", "23456789")


def read_plain(text: str, wrt: str | None) -> Formula | None:
    names = wrt.replace(" ", "").split(",") if wrt and _VARIABLES.fullmatch(wrt) else []
    is_small = len(text) <= limits.NUMBER_DIGITS and 2 * text.count("(") < limits.NESTING
    if not (is_small and (names or wrt is None) and len(set(names)) == len(names)):
        return None
    symbols: dict[str, Symbol] = {}
    try:
        expr = _arithmetic(text, symbols)
    except MatcalcError:  # the general reader says where
        return None
    if expr and not names:
        names = [x for x in "xyzw" if symbols.get(x) in symbols_in(expr)]
    if expr is None or symbols.keys().isdisjoint(names):
        return None
    variables = tuple([symbols.get(x) or symbols.setdefault(x, build.symbol(x)) for x in names])
    return Formula(text.strip(), expr, variables, tuple(symbols.values()), {}, (), [], spellings={})


def _arithmetic(text: str, symbols: dict[str, Symbol]) -> Expr | None:
    outer: list[tuple[list[list[Expr]], str]] = []  # each open bracket, and the sign before it
    terms: list[list[Expr]] = []  # as lists of factors
    at, last = 0, ""
    while at < len(text):
        if not (piece := _PIECE.match(text, at)):
            return None
        at, (sign, atom, power) = piece.end(), piece.groups()
        if atom == ")":
            if sign or not (outer and terms):
                return None
            factor, (terms, sign) = _total(terms), outer.pop()
        elif (not sign and (last == "/" or atom[0].isdigit())) if terms else sign in ("*", "/"):
            return None
        elif atom == "(":
            outer.append((terms, sign))
            terms = []
            continue
        elif atom.isalpha():
            factor = symbols.get(atom) or symbols.setdefault(atom, build.symbol(atom))
        else:
            factor = build.number(Fraction(atom) if "." in atom else int(atom))
        if power:
            factor = build.power(factor, build.number(int(power.translate(_LOWERED))))
        if not terms or sign not in "*/":
            terms.append([build.MINUS_ONE] if sign in ("-", "−") else [])
        terms[-1].append(build.inverse(factor) if sign == "/" else factor)
        last = sign
    return _total(terms) if terms and not outer else None


def _total(terms: list[list[Expr]]) -> Expr:
    return build.add(*[build.mul(*factors) for factors in terms])
