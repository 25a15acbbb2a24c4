"""Choosing the shortest form of a sum, and closing a sum into a bracket."""

from __future__ import annotations

from matcalc.expr import nodes
from matcalc.expr.nodes import Rational
from matcalc.expr.sizes import SCALAR, Shape
from matcalc.simplify import commutative, expanding, explicit, factoring, functions, words, writing
from matcalc.simplify.cost import GLYPH
from matcalc.simplify.workspace import (
    ZERO,
    Powers,
    Sum,
    Term,
    Word,
    Workspace,
    content_of,
    divided,
    is_row,
    ratio,
    terms_in,
)


def as_term(ws: Workspace, terms: Sum, shape: Shape) -> Term:
    if len(terms) < 2:
        return bracketed(ws, terms, shape)
    if is_row(shape):
        return words.transposed(ws, as_term(ws, _transposed(ws, terms, shape), shape.transposed))
    key = ("shortest", shape, *terms.items())
    known: Term | None = ws.found.get(key)
    if known is None:
        known = ws.found[key] = bracketed(ws, shortest(ws, terms, shape), shape)
    return known


def _transposed(ws: Workspace, terms: Sum, shape: Shape) -> Sum:
    return ws.collect([words.transposed(ws, term) for term in terms_in(terms)], shape.transposed)


def shortest(ws: Workspace, terms: Sum, shape: Shape) -> Sum:
    """The best of: factored as it stands, factored after multiplying out, and as one fraction."""
    if ws.probe is not None or not terms:
        return terms
    if is_row(shape):
        column = shortest(ws, _transposed(ws, terms, shape), shape.transposed)
        return _transposed(ws, column, shape.transposed)
    if ws.has_entries and (array := explicit.written_out(ws, terms, shape)) is not None:
        return array
    has_brackets = bool(ws.sums)
    if len(terms) == 1 and not (has_brackets or ws.lively):
        return terms
    candidates = [factoring.factored(ws, terms, shape)]
    flat = terms
    if has_brackets and _is_worth_opening(ws, terms):
        events = ws.events
        for chosen in (ws.lively.__contains__, expanding.everything)[not ws.lively :]:
            opened = expanding.expanded(ws, flat, shape, chosen)
            if opened is not None:
                flat = opened
                if ws.events != events or shape == SCALAR:
                    candidates.append(factoring.factored(ws, opened, shape))
                    events = ws.events
    if (len(flat) > 1 or ws.lively) and (shape == SCALAR or ws.products):
        candidates += commutative.alternatives(ws, terms, flat, shape)
    if len(candidates) == 1:
        return candidates[0]
    costs = [ws.sum_cost(candidate, shape) for candidate in candidates]
    if shape == SCALAR and ws.lively:
        costs = [cost + _nesting(ws, form) for cost, form in zip(costs, candidates, strict=True)]
    costs[0] -= costs[0] // 16  # the form that keeps the user's brackets is worth a little more
    return candidates[costs.index(min(costs))]


def _nesting(ws: Workspace, terms: Sum) -> int:
    """What a scalar formula is charged for fractions inside fractions."""
    fractions = [powers for powers, _ in terms if any(exponent < 0 for _, exponent in powers)]
    return 3 * GLYPH * sum([base in ws.lively for powers in fractions for base, _ in powers])


def _is_worth_opening(ws: Workspace, terms: Sum) -> bool:
    """One product is multiplied out only if something in it might cancel."""
    if len(terms) > 1 or ws.lively:
        return True
    ((powers, word),) = terms
    if sum([base in ws.sums for base, _ in powers]) > 1:
        return True
    return any(expanding.may_cancel(ws, word, atom) for atom in word)


def with_fractions_cleared(ws: Workspace, term: Term, shape: Shape) -> Term:
    """(a/p + b/q)pq, as from a logarithm and the chain rule, is shortened on the spot."""
    number, powers, word = term
    if len(powers) > 1 and any(base in ws.lively for base, _ in powers):
        scalar = bracketed(ws, shortest(ws, {(powers, ()): 1}, SCALAR), SCALAR)
        number, powers, word = term = words.product(ws, [scalar, (number, (), word)])
    if len(word) == 1 and any(base in ws.lively for base, _ in ws.products.get(word[0], ())):
        array = bracketed(ws, shortest(ws, {((), word): 1}, shape), shape)
        return words.product(ws, [(number, powers, ()), array])
    return term


def bracketed(ws: Workspace, terms: Sum, shape: Shape) -> Term:
    """The sum as a number times one atom, which all of its multiples share."""
    if len(terms) < 2:
        return terms_in(terms)[0] if terms else ZERO
    if is_row(shape):
        return words.transposed(ws, bracketed(ws, _transposed(ws, terms, shape), shape.transposed))
    if not any(word for _, word in terms):
        shape = SCALAR
    if ws.has_entries and (array := explicit.written_out(ws, terms, shape)) is not None:
        return bracketed(ws, array, shape)
    content = content_of(terms)
    primitive = divided(terms, content)
    for sign in (1, -1) if ws.sums else ():
        signed = primitive if sign == 1 else divided(primitive, -1)
        known = ws.found.get(("bracket", frozenset(signed.items())))
        if known:
            return _scaled(known, sign * content)
    scale = _natural_scale(terms, content)
    inside = primitive if scale == content else divided(terms, scale)
    atom = writing.of_sum(ws, inside, shape)
    ws.sums[atom] = inside
    term = ws.terms[atom] = ws.atom(atom)
    ws.found["bracket", frozenset(primitive.items())] = _scaled(term, ratio(scale, content))
    if any(_is_lively(ws, key) for key in inside):
        ws.lively.add(atom)
    if ws.power_rules or ws.has_sigmoid:
        functions.note_sum(ws, atom, inside)
    return _scaled(term, scale)


def _scaled(term: Term, factor: Rational) -> Term:
    return term if factor == 1 else (factor * term[0], term[1], term[2])


def _natural_scale(terms: Sum, content: Rational) -> Rational:
    """1 + x/100 is left so, and −a − b becomes −(a + b)."""
    numbers = terms.values()
    scale = content
    # 0.001x + 2.5y is better than (x + 2500y)/1000.
    would_swell = content.denominator != 1 and max(max(numbers), -min(numbers)) > 100 * content
    if would_swell or 1 in numbers or -1 in numbers:
        scale = 1
    return -scale if max(numbers) < 0 else scale


def _is_lively(ws: Workspace, key: tuple[Powers, Word]) -> bool:
    powers, word = key
    for atom in word:
        if atom in ws.reactions:
            return True
        powers += ws.products.get(atom, ())
    for base, exponent in powers:
        if base in ws.lively or (exponent < 0 and type(base) is not nodes.SizeValue):
            return True
    return len(word) > 1 and type(word[-1]) is nodes.Ones
