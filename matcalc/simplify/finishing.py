"""The last touches to a whole formula: its order, its leading sign, and an outer transpose."""

from __future__ import annotations

from collections.abc import Iterator

from matcalc.expr import build, nodes
from matcalc.expr.nodes import Expr
from matcalc.expr.sizes import SCALAR, UNIT, Shape
from matcalc.expr.traverse import substitute, walk
from matcalc.simplify import shortening, words, writing
from matcalc.simplify.cost import BRACKETS, GLYPH
from matcalc.simplify.workspace import Sum, Workspace, content_of, terms_in


def finished(ws: Workspace, terms: Sum, shape: Shape) -> Expr:
    """The shortest form of the sum, as it is to be shown."""
    terms = shortening.shortest(ws, terms, shape)
    if len(terms) > 1:
        terms = _with_number_outside(ws, _by_degree(terms) if shape == SCALAR else terms, shape)
    if UNIT not in shape and _is_mostly_transposed(ws, terms):
        flipped = [words.transposed(ws, term) for term in terms_in(terms)]
        inside = ws.collect(flipped, shape.transposed)
        # An outer transpose costs one sign, so it pays only if it saves two.
        price = 2 * GLYPH + (BRACKETS if len(terms) == 1 else 0)
        if ws.sum_cost(inside, shape) + price < ws.sum_cost(terms, shape):
            return build.transpose(_signed(ws, inside, shape.transposed))
    return _signed(ws, terms, shape)


def _by_degree(terms: Sum) -> Sum:
    """A polynomial of three or more terms runs from its highest degree down."""
    bases = [base for powers, _ in terms for base, _ in powers]
    if len(terms) < 3 or not all(type(base) in (nodes.Symbol, nodes.Entry) for base in bases):
        return terms
    return dict(sorted(terms.items(), key=lambda term: -sum(power for _, power in term[0][0])))


def _with_number_outside(ws: Workspace, terms: Sum, shape: Shape) -> Sum:
    """(A + Aᵀ)/2 and 2(a + b − c); but 2a + 2b is left."""
    content = content_of(terms)
    if content == 1 or (content.denominator == 1 and len(terms) == 2):
        return terms
    if any(number not in (content, -content) for number in terms.values()):
        return terms
    number, powers, word = shortening.bracketed(ws, terms, shape)
    return {(powers, word): number}


def _is_mostly_transposed(ws: Workspace, terms: Sum) -> bool:
    atoms = [ws.spelling.get(atom, atom) for _, word in terms for atom in word]
    return 2 * list(map(type, atoms)).count(nodes.Transpose) > len(atoms) + 1


def _signed(ws: Workspace, terms: Sum, shape: Shape) -> Expr:
    """−A(y − x) + b is written A(x − y) + b."""
    if next(iter(terms.values()), 0) < 0:
        parts = terms_in(terms)
        number, powers, word = parts[0]
        unsigned = writing.of_term(ws, (-number, powers, word), shape)
        if unsigned.has(nodes.Add) and ws.is_open(unsigned) and (turned := _turned(unsigned)):
            return build.add(turned, *[writing.of_term(ws, part, shape) for part in parts[1:]])
    return writing.of_sum(ws, terms, shape)


def _turned(product: Expr) -> Expr | None:
    """The product with one difference turned round, unless that stands in it a second time."""
    for bracket in _linear_brackets(product):
        negative = [term for term in bracket.args if writing.is_negative(term)]
        positive = [term for term in bracket.args if not writing.is_negative(term)]
        is_complement = type(positive[0]) in _CONSTANTS if positive else True  # 1 − σ is best so
        if negative and not is_complement and _occurrences(bracket, product) == 1:
            opposite = build.add(*map(build.neg, negative + positive))
            return substitute(product, {bracket: opposite})
    return None


_CONSTANTS = (nodes.Number, nodes.Ones, nodes.Identity)


def _linear_brackets(node: Expr) -> Iterator[Expr]:
    if type(node) is nodes.Add:
        yield node
    elif type(node) in (nodes.Mul, nodes.MatMul, nodes.Transpose, nodes.DiagonalMatrix):
        for arg in node.args:
            yield from _linear_brackets(arg)


def _occurrences(part: Expr, root: Expr) -> int:
    counts = {part: 1}
    for node in walk(root):
        counts.setdefault(node, sum([counts[arg] for arg in node.args]))
    return counts[root]
