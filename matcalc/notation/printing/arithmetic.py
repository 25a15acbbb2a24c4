"""Numbers, sums, entrywise products and powers, with the signs and fractions of a textbook."""

from __future__ import annotations

import operator
from collections.abc import Sequence

from matcalc.expr import build, nodes
from matcalc.expr.nodes import Expr, Number, Rational
from matcalc.expr.sizes import UNIT
from matcalc.notation.printing.pieces import (
    ATOM,
    DOTTED,
    ENTRYWISE,
    LOWERED,
    PRODUCT,
    QUOTIENT,
    RAISED,
    SUMMATION,
    TERMS,
    Piece,
    Writer,
)
from matcalc.notation.printing.style import Style


def whole_number(style: Style, value: int) -> str:
    return style.negative * (value < 0) + style.number(str(abs(value)))


def number(out: Writer, node: Number) -> Piece:
    if type(value := node.data) is int:
        return whole_number(out.style, value), TERMS if value < 0 else ATOM
    return _with_sign(out, *_term(out, (node,)))


def mul(out: Writer, node: Expr) -> Piece:
    return _with_sign(out, *_term(out, node.args))


def add(out: Writer, node: Expr) -> Piece:
    # A scalar beside a vector needs no 𝟏, as in x − mean(x). Beside a matrix it might pass for cI.
    may_fill = node.has(nodes.Ones) and not node.is_scalar
    has_array = may_fill and any(_filling(out, term) is None for term in node.args)
    style = out.style
    texts: list[str] = []
    for term in node.args:
        filling = _filling(out, term) if has_array else None
        if filling and (UNIT in node.shape or type(filling) is Number):
            term = filling
        kind = out.kind(term)
        if kind is nodes.Mul or kind is Number:
            is_negative, piece = _term(out, term.args or (term,))
        else:
            is_negative, piece = False, out.piece(term)
        if texts:
            texts.append(style.operator("−" if is_negative else "+"))
        elif is_negative:
            texts.append(style.negative)
        texts.append(out.enclosed(piece, SUMMATION))
    return "".join(texts), TERMS


def power(out: Writer, node: nodes.Power) -> Piece:
    if _is_reciprocal(node):
        return _term(out, (node,))[1]
    return _raised(out, node.base, node.exponent)


def _filling(out: Writer, node: Expr) -> Expr | None:
    """The scalar c, if the node is c𝟏."""
    kind = out.kind(node)
    if kind is nodes.Ones:
        return build.ONE
    if kind is nodes.Mul and type(node.args[-1]) is nodes.Ones:
        return build.mul(*node.args[:-1])
    return None


def _is_reciprocal(node: Expr) -> bool:
    exponent = node.args[1]
    return isinstance(exponent, Number) and exponent.value < 0


def _raised(out: Writer, base: Expr, exponent: Expr) -> Piece:
    style = out.style
    if exponent is build.ONE:
        return out.piece(base)
    if exponent is build.HALF:
        if not (base.is_scalar and style.has_symbols):
            return out.call("sqrt", base)
        if style.is_stacked:
            return style.root(out.piece(base)[0]), RAISED
        is_compound = base.args and base not in out.names
        return style.root(out.operand(base, ATOM + 1 if is_compound else LOWERED)), RAISED
    if isinstance(exponent, Number) and type(exponent.value) is not int and style.is_stacked:
        above = style.number(f"{exponent.value.numerator}/{exponent.value.denominator}")
    else:
        above = out.exponent(exponent)
    if base.is_scalar:
        return style.power(out.operand(base, LOWERED), above), RAISED
    if not exponent.is_scalar:
        base = _filling(out, base) or base
    text = style.entrywise_power(out.operand(base, LOWERED), above)
    return text, RAISED if style.is_stacked else DOTTED


def _with_sign(out: Writer, is_negative: bool, piece: Piece) -> Piece:
    return (out.style.negative + out.enclosed(piece, SUMMATION), TERMS) if is_negative else piece


def _term(out: Writer, factors: Sequence[Expr]) -> tuple[bool, Piece]:
    """Whether a product has a minus sign, and its text without that sign."""
    coefficient: Rational = 1
    scalars: list[Piece] = []
    below: list[Piece] = []
    arrays: list[Piece] = []
    arrays_below: list[Piece] = []
    total, count = _mean_in(out, factors)
    for factor in factors:
        if type(factor) is Number:
            coefficient = factor.value
        elif factor is total:
            scalars.append(out.call("mean", factor.args[0]))
        elif factor is count:
            continue
        elif type(factor) is nodes.Power and _is_divisor(out, factor, factors):
            piece = _raised(out, factor.base, build.number(-factor.exponent.data))
            (below if factor.is_scalar else arrays_below).append(piece)
        else:
            (scalars if factor.is_scalar else arrays).append(out.piece(factor))

    is_negative = coefficient < 0
    if is_negative:
        coefficient = -coefficient
    array = _entrywise(out, arrays, arrays_below) if arrays or arrays_below else None
    style = out.style
    above, divisor = str(coefficient.numerator), coefficient.denominator
    if divisor != 1 and (decimal := _as_decimal(coefficient)) and not _is_surd(factors):
        above, divisor = decimal, 1
    elif divisor == 2 and above == "1" and style.half and not below:
        parts = [*scalars, array] if array else scalars
        # ½xᵀAx, but x/2 and (A + Aᵀ)/2.
        if len(parts) != 1 or TERMS < parts[0][1] < LOWERED or len(parts[0][0]) > 20:
            above, divisor = style.half, 1
    if divisor != 1:
        below.insert(0, (style.number(str(divisor)), ATOM))
    if above != "1":
        scalars.insert(0, (style.number(above), ATOM if above != style.half else RAISED))
    if array and not arrays and not below and len(scalars) == 1:
        return is_negative, _entrywise(out, scalars, arrays_below)
    if arrays[1:] and not below and not arrays_below and above != "1" and len(scalars) == 1:
        # 2u ⊙ v has the same value whichever product is taken first.
        first = out.join([scalars[0][0], out.enclosed(arrays[0], DOTTED)]), DOTTED
        return is_negative, _entrywise(out, [first, *arrays[1:]], [])
    return is_negative, _quotient(out, scalars, array, below)


def _is_surd(factors: Sequence[Expr]) -> bool:
    roots = factors[1:]
    return bool(roots) and all(type(x) is nodes.Power and type(x.base) is Number for x in roots)


def _mean_in(out: Writer, factors: Sequence[Expr]) -> tuple[Expr, Expr] | tuple[None, None]:
    """The factors sum(x) and 1/n, where x has n entries."""
    for total in factors:
        if type(total) is nodes.Total and total not in out.names:
            count = build.inverse(build.size_value(total.arg.shape.entries))
            is_plain = type(count) is nodes.Power and count not in out.names
            if is_plain and factors.count(count) == factors.count(total) == 1:
                return total, count
    return None, None


def _is_divisor(out: Writer, factor: nodes.Power, factors: Sequence[Expr]) -> bool:
    # A reciprocal that stands alone is being written out, even if it has a name.
    return _is_reciprocal(factor) and (len(factors) == 1 or factor not in out.names)


def _as_decimal(value: Rational) -> str:
    """0.37 for 37/100, as it was most likely typed. Halves, fifths and the like stay fractions."""
    if value.denominator % 5 or value.denominator == 5:
        return ""
    fraction_length = len(str(value.numerator)) + len(str(value.denominator)) + 1
    for places in range(1, fraction_length):
        if 10**places % value.denominator == 0:
            digits = str(value * 10**places).rjust(places + 1, "0")
            return f"{digits[:-places]}.{digits[-places:]}"
    return ""


def _entrywise(out: Writer, above: list[Piece], below: list[Piece]) -> Piece:
    def hadamard(pieces: list[Piece]) -> Piece:
        if len(pieces) == 1:
            return pieces[0]
        return out.style.operator("⊙").join(out.enclosed(p, DOTTED) for p in pieces), ENTRYWISE

    top = hadamard(above or [(out.style.number("1"), ATOM)])
    if not below:
        return top
    operands = (out.enclosed(piece, DOTTED) for piece in (top, hadamard(below)))
    return out.style.operator("⊘").join(operands), ENTRYWISE


def _quotient(out: Writer, scalars: list[Piece], array: Piece | None, below: list[Piece]) -> Piece:
    style = out.style
    above = [*scalars, array] if array else scalars
    if not below:
        return _product(out, above, array is not None)
    denominator = _product(out, below, False)
    # A long numerator is easier to read behind the fraction, as in (1/n)Σᵢ xᵢ.
    last = above[-1] if above else None
    is_long = style.is_stacked and array is not None and array[1] < RAISED
    if last and (last[1] == SUMMATION or is_long):
        fraction = _quotient(out, above[:-1], None, below)
        return _product(out, [fraction, last], array is not None)
    numerator = _product(out, above, array is not None)
    if style.is_stacked:
        return style.fraction(numerator[0], denominator[0]), RAISED
    texts = out.enclosed(numerator, PRODUCT), out.enclosed(denominator, RAISED)
    return style.fraction(*texts), QUOTIENT


def _product(out: Writer, factors: list[Piece], ends_in_array: bool) -> Piece:
    """Scalars side by side, and then perhaps one array."""
    if len(factors) < 2:
        return factors[0] if factors else (out.style.number("1"), ATOM)
    *leading, last = factors
    texts = [out.enclosed(factor, RAISED) for factor in leading]
    if last[1] == SUMMATION:
        return out.join([*texts, last[0]]), SUMMATION
    # 2xᵀy and (xᵀy)Ax, but (xᵀy)(aᵀb).
    follows_product = not ends_in_array and PRODUCT in map(operator.itemgetter(1), leading)
    return out.join([*texts, out.enclosed(last, RAISED if follows_product else PRODUCT)]), PRODUCT
