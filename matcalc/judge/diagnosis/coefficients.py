"""Wrong constants. They are solved for, not guessed: the ratio of two values gives them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from matcalc.errors import MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.traverse import free_indices, symbols_in, walk
from matcalc.judge.diagnosis.edits import Edit, unsigned
from matcalc.judge.diagnosis.monomials import Monomial, is_product
from matcalc.judge.diagnosis.search import Diagnosis, Search
from matcalc.judge.steps import Read, read_alone
from matcalc.notation.meaning.arithmetic import constant
from matcalc.notation.printing import show
from matcalc.parsing.syntax import Syntax
from matcalc.reports.records import Cause
from matcalc.simplify import tidy

_ODD = 100  # nobody forgets so large a factor
_WRONG_COEFFICIENT = "the coefficient of {} is wrong"


def scalars_in(read: Read) -> list[Expr]:
    """Those that a coefficient may hold. The unknown of an equation is not among them."""
    left, _, right = read.relation
    # Any scalar is a multiple of any other, so there only a symbol is a telling factor.
    composite = () if left.is_scalar else (nodes.Det, nodes.Trace, nodes.Norm, nodes.Total)
    return [
        x
        for x in walk(left, right)
        if x.is_scalar and not (read.premises and x is left)
        if (isinstance(x, Symbol) and not x.over)
        or (isinstance(x, composite) and not free_indices(x))
    ]


def rescaled(search: Search, read: Read) -> Diagnosis | None:
    """The right side as a whole is a multiple of the left."""
    right, editor = read.relation.right, search.editors["right"]
    ratio = search.screen(read).ratio(right, scalars_in(read)) if read.step.sign == "=" else None
    # Any number is a multiple of any other, so in arithmetic only a wrong sign tells.
    is_number = right.is_scalar and not symbols_in(right)
    is_identity = bool(symbols_in(read.relation.left)) and isinstance(ratio, nodes.Number)
    is_identity &= not (read.premises or read.hypotheses)  # as sin² + cos² = 1 is
    if ratio is None or (ratio is not build.MINUS_ONE and is_number and not is_identity):
        return None
    found = None
    if ratio is build.MINUS_ONE:
        found = search.first(editor.signs())
    elif set(symbols_in(ratio)) & set(symbols_in(right)):
        found = search.first(editor.powers())
    found = found or search.first(_scaled(search, editor.tree, ratio))
    if found is None:
        return None
    is_odd = isinstance(ratio, nodes.Number) and not 1 / _ODD < abs(Fraction(ratio.value)) < _ODD
    is_odd |= (
        isinstance(ratio, nodes.Number)
        and min(abs(ratio.value.numerator), ratio.value.denominator) > _ODD / 5
    )
    is_absurd = found.cause == "factor" and (is_odd or len(symbols_in(ratio)) > 1)
    return replace(found, is_rescaled=True, is_absurd=is_absurd)


def of_terms(search: Search, read: Read, scalars: list[Expr]) -> Iterator[Edit]:
    """Where the claim is linear in a term, at any depth, its right coefficient follows."""
    editor, (left, sign, right) = search.editors["right"], read.relation
    for term in reversed(editor.terms() if sign == "=" else []):
        if search.budget < 0:
            return
        body = unsigned(term)
        dropped = Edit("term", body.span, f"0{search.notation.times}({editor.source(body)})", "")
        without = search.try_reading(replace(search.step, right=dropped.applied_to(editor.text)))
        if without is None or without.relation.left is not left:
            continue
        rest = without.relation.right
        if search.screen(read).agrees(rest):
            return  # the term does not belong at all
        screen = search.screen(read, build.sub(left, rest))
        if ratio := screen.ratio(build.sub(right, rest), scalars):
            yield from _scaled(search, body, ratio)


def _scaled(search: Search, node: Syntax, ratio: Expr) -> Iterator[Edit]:
    """Ways to multiply a term by the ratio, the neatest first."""
    editor, notation = search.editors["right"], search.notation
    says, neater = _described(search, unsigned(node), ratio)
    if ratio is build.MINUS_ONE:
        says = "the sign of {} is wrong"
        yield from (edit for edit in editor.signs() if edit.span[1] == node.end)
        yield Edit("sign", node.span, f"({notation.minus}{editor.factor(node)})", says)
    cause: Cause = "sign" if ratio is build.MINUS_ONE else "factor"
    first = node = unsigned(node)
    while is_product(first):
        first = first.parts[0]
    if (value := constant(first)) is not None:
        merged = tidy(build.mul(build.number(value), ratio))
        rest = editor.text[first.end : node.end]
        is_dropped = merged is build.ONE and bool(rest)
        written = rest.lstrip("*· ") if is_dropped else notation.coefficient(merged) + rest
        yield Edit(cause, node.span, written, says, neater)
    front = notation.coefficient(ratio)
    glue = "" if notation.times == " " and front[-1] in "0123456789)}½¼" else notation.times
    yield Edit(cause, node.span, front + glue + editor.factor(node), says, neater)
    yield Edit(cause, node.span, f"{front}{notation.times}({editor.source(node)})", says)


def _described(search: Search, node: Syntax, ratio: Expr) -> tuple[str, str | None]:
    """The slip in words, and the repaired term if the ratio is better written by its name."""
    editor, notation = search.editors["right"], search.notation
    term = Monomial(editor, node)
    if isinstance(ratio, nodes.Number):
        if rooted := _with_root(search, term, Fraction(ratio.value)):
            return rooted
        named = _named(search, term, Fraction(ratio.value))
        if named is None:
            return _of_number(term, ratio), None
        name, is_divisor = named
        if not is_divisor:
            return f"{{}} lacks a factor of {name}", notation.product(name, editor.factor(node))
        inverse = rf"\frac{{1}}{{{name}}}" if notation.style == "latex" else f"(1/{name})"
        return f"{{}} should be divided by {name}", notation.product(inverse, editor.factor(node))
    try:
        scaled = search.editor_of(
            notation.coefficient(ratio) + notation.times + editor.factor(node)
        )
    except MatcalcError:
        return _as_lacking(ratio), None
    right = Monomial(scaled, scaled.tree)
    if len(right.merged) == 1 == len(symbols_in(ratio)) and right.number == term.number:
        return f"the power of {right.merged[0]} in {{}} is wrong", None
    if right.merged or not term.factors or 1 != abs(term.number) != abs(right.number):
        written = right.written()
        return (f"{{}} should be {written}" if len(written) < 40 else _WRONG_COEFFICIENT), None
    return _as_lacking(ratio), None


def _of_number(term: Monomial, ratio: nodes.Number) -> str:
    old, new = term.number, term.number * ratio.value
    if not term.factors:
        return "the number {} is wrong"
    if old == 1:
        return _as_lacking(ratio)
    old_text, new_text = map(term.editor.notation.number, (old, new))
    if new == 1:
        return f"the factor {old_text} does not belong in {{}}"
    return f"the coefficient in {{}} should be {new_text}, not {old_text}"


def _with_root(search: Search, term: Monomial, ratio: Fraction) -> tuple[str, str] | None:
    """1/(3² + 4²) is a fifth of what it should be, because it has lost a square root."""
    editor = term.editor
    for factor in term.factors if ratio > 0 else ():
        node = factor.node.bare
        if _value(search, editor.source(node)) != ratio ** (-2 * factor.side):
            continue
        inside, is_latex = editor.source(node), editor.notation.style == "latex"
        root = rf"\sqrt{{{inside}}}" if is_latex else f"sqrt({inside})"
        start, end = (node if factor.node.value == "{" else factor.node).span
        written = editor.text[term.term.start : start] + root + editor.text[end : term.term.end]
        return f"{inside} lacks its square root in {{}}", written
    return None


def _value(search: Search, text: str) -> Fraction | None:
    """Of plain arithmetic, or of a symbol that was defined as a number."""
    step = replace(search.step, scope=search.pinned)
    try:
        value = read_alone(step, step.parse(text), effort=1).exprs[0]
    except MatcalcError:
        return None
    value = value if symbols_in(value) else tidy(value)
    return Fraction(value.value) if isinstance(value, nodes.Number) else None


def _named(search: Search, term: Monomial, ratio: Fraction) -> tuple[str, bool] | None:
    """A symbol or root that only the left side has, if the ratio is it or (True) its inverse."""
    left, on_right = search.editors["left"], set(map(repr, term.editor.tree.walk()))
    defined = search.step.scope.definitions
    for node in left.tree.walk():
        is_root = node.kind == "function" and node.value == "sqrt"
        is_symbol = node.kind == "name" and node.value.name in defined and bool(term.factors)
        if (is_root or is_symbol) and repr(node) not in on_right:
            value = _value(search, left.source(node))
            if value in (ratio, 1 / ratio):
                return left.source(node), value != ratio
    return None


def _as_lacking(ratio: Expr) -> str:
    if isinstance(ratio, nodes.Number) and 1 not in (
        abs(ratio.value.numerator),
        ratio.value.denominator,
    ):
        return _WRONG_COEFFICIENT
    inverse = show(tidy(build.power(ratio, build.MINUS_ONE)))
    if len(inverse) < len(show(ratio)):
        return f"{{}} should be divided by {inverse}"
    return f"{{}} lacks a factor of {show(ratio)}"
