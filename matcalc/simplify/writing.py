"""From the normal form back to nodes, in the order and with the signs that people write."""

from __future__ import annotations

from matcalc.expr import build, nodes
from matcalc.expr.nodes import Expr, Rational
from matcalc.expr.sizes import UNIT, Index, Shape
from matcalc.simplify import words
from matcalc.simplify.atoms import is_ones, is_unit_vector, unit_index
from matcalc.simplify.workspace import Powers, Sum, Term, Word, Workspace, is_row, terms_in


def is_negative(node: Expr) -> bool:
    """Whether it is written with a minus sign in front."""
    first = node.args[0] if type(node) is nodes.Mul else node
    return type(first) is nodes.Number and first.data < 0


def of_sum(ws: Workspace, terms: Sum, shape: Shape) -> Expr:
    if len(terms) < 2:
        return of_term(ws, terms_in(terms)[0], shape) if terms else build.zero(shape)
    key = ("written", shape, frozenset(terms.items()))
    written: Expr | None = ws.found.get(key)
    if written is None:
        parts = _ordered(ws, terms_in(terms))
        written = ws.found[key] = build.add(*[of_term(ws, term, shape) for term in parts])
    return written


def _ordered(ws: Workspace, terms: list[Term]) -> list[Term]:
    """As they arose; but A before Aᵀ, and a positive term first."""
    first_word, second_word = terms[0][2], terms[1][2]
    is_transpose = len(first_word) == 1 and type(first_word[0]) is nodes.Transpose
    if is_transpose and second_word == first_word[0].args:
        terms[:2] = terms[1], terms[0]
    if terms[0][0] < 0:
        first = next((at for at, term in enumerate(terms) if term[0] > 0), 0)
        terms.insert(0, terms.pop(first))
    return terms


def of_term(ws: Workspace, term: Term, shape: Shape) -> Expr:
    number, powers, word = term
    if not number:
        return build.zero(shape)
    array = of_word(ws, word, shape)
    if number == 1 and not powers:
        return array
    written = build.mul(build.number(number), *(of_powers(ws, powers) if powers else ()), array)
    ws.terms.setdefault(written, term)
    return written


def of_word(ws: Workspace, word: Word, shape: Shape) -> Expr:
    if not word:
        return build.identity(shape.rows)
    if len(word) == 1:
        written = ws.spelling.get(word[0], word[0])
    elif is_ones(word):
        written = build.ones(shape)
    else:
        written = build.matmul(*_spelled(ws, word))
    ws.terms[written] = (1, (), word)
    return written


def _spelled(ws: Workspace, word: Word) -> list[Expr]:
    factors = [ws.spelling.get(atom, atom) for atom in word] if ws.spelling else list(word)
    if not ws.has_entries:
        return factors
    # Aeⱼ is column j of A.
    joined: list[Expr] = []
    for factor in factors:
        index = unit_index(factor)
        if joined and index and factor.is_vector and _is_named(joined[-1]):
            joined[-1] = _line(joined[-1], None, index)
        elif (
            joined and _is_named(factor) and is_row(joined[-1].shape) and is_unit_vector(joined[-1])
        ):
            joined[-1] = _line(factor, unit_index(joined[-1]), None)
        else:
            joined.append(factor)
    return joined


def _is_named(matrix: Expr) -> bool:
    plain = matrix.args[0] if type(matrix) is nodes.Transpose else matrix
    return type(plain) in (nodes.Symbol, nodes.Member) and UNIT not in plain.shape


def _line(matrix: Expr, row: Index | None, col: Index | None) -> Expr:
    if type(matrix) is nodes.Transpose:
        return build.transpose(build.entry(matrix.args[0], col, row))
    return build.entry(matrix, row, col)


def of_inner(ws: Workspace, word: Word) -> Expr:
    """A word from a row to a column: an entry, a total, or a plain product."""
    row, col = unit_index(word[0]), unit_index(word[-1])
    if row or col:
        middle = word[bool(row) : len(word) - bool(col)]
        array = build.matmul(*_spelled(ws, middle))
        if is_row(array.shape):
            _, _, upright = flipped = words.transposed_word(ws, middle)
            column = of_term(ws, flipped, array.shape.transposed)
            return build.entry(column, col, None) if upright else _line(array, row, col)
        return _line(array, row, col)
    start, end = type(word[0]) is nodes.Ones, type(word[-1]) is nodes.Ones
    if start:
        return build.total(build.matmul(*_spelled(ws, word[1 : len(word) - end])))
    return build.matmul(*_spelled(ws, word))


def of_powers(ws: Workspace, powers: Powers) -> list[Expr]:
    """The factors of a product: constants, then letters, then the rest, and denominators last."""
    if len(powers) > 1:
        powers = tuple(sorted(powers, key=_place_in_product))
    factors = []
    roots: dict[Rational, list[Expr]] = {}
    for base, exponent in powers:
        written = ws.spelling.get(base, base)
        if exponent == 1:
            factors.append(written)
        elif type(base) is nodes.Apply and base.data == "exp":
            scaled = {key: own * exponent for key, own in ws.sum_of(base.arg).items()}
            factors.append(build.apply("exp", of_sum(ws, scaled, base.shape)))
        elif exponent.denominator == 2 and exponent.numerator in (1, -1):
            roots.setdefault(exponent, []).append(written)
        elif (square := ws.squares.get(base)) and exponent % 2 == 0:
            factors.append(build.power(square, build.number(exponent // 2)))
        else:
            factors.append(build.power(written, build.number(exponent)))
    rooted = [build.power(build.mul(*bases), build.number(sign)) for sign, bases in roots.items()]
    return factors + rooted


_PLACES: dict[type[Expr] | str, int] = {
    nodes.Number: 0,
    nodes.Pi: 1,
    nodes.SizeValue: 2,
    nodes.Symbol: 3,
    nodes.Det: 4,
    "entry of a matrix": 5,
    nodes.Entry: 6,
    "other": 7,
    nodes.Add: 8,
    "exp": 9,
    "entry of a sample": 9,
    nodes.Power: 9,
    nodes.Sum: 10,
}


def _place_in_product(power: tuple[Expr, Rational]) -> tuple[bool, int, bool, str]:
    base, exponent = power
    kind: type[Expr] | str = type(base)
    if kind is nodes.Apply and base.data == "exp":
        kind = "exp"
    elif kind is nodes.Entry and type(base.args[0]) is nodes.Member:
        kind = "entry of a sample"
    elif kind is nodes.Entry and all(base.data):
        kind = "entry of a matrix"
    name = base.data.name if kind is nodes.Symbol and base.is_scalar else ""
    if type(base) is nodes.Entry and type(base.arg) is nodes.Symbol:
        name = "_".join([base.arg.name, *[index.name for index in base.data if index]])
    # Greek letters, whose names are words, are mostly constants: λx.
    is_latin = len(name.partition("_")[0]) == 1
    return exponent < 0, _PLACES.get(kind, _PLACES["other"]), is_latin, name
