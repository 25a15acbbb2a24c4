"""A written term as a number and its factors, so that 2·(λ/2)·I can be written λI."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction

from matcalc.judge.diagnosis.edits import Editor
from matcalc.notation.meaning.arithmetic import constant
from matcalc.parsing.syntax import Syntax

_GLUE = re.compile(r"(?:[\s*@·]|\\cdot|\\times)*")


def is_quotient(node: Syntax) -> bool:
    return node.kind == "fraction" or (node.kind == "binary" and node.value in ("/", "np/"))


def is_product(node: Syntax) -> bool:
    if node.kind == "binary" and node.value == "×":
        return constant(node.parts[0]) is not None  # and so no cross product
    return node.kind == "product" or (
        node.kind == "binary" and node.value in ("*", "np*", "·", "@")
    )


def is_compound(node: Syntax) -> bool:
    """Whether it falls into a sign, numbers and factors."""
    return is_quotient(node) or is_product(node) or node.kind == "negative"


@dataclass
class Factor:
    node: Syntax
    side: int  # 1 above the line, −1 below, 0 if it has cancelled
    text: str
    is_trailing: bool = True  # it is written after the quotient, not in it


class Monomial:
    def __init__(self, editor: Editor, term: Syntax) -> None:
        self.editor, self.term = editor, term
        self.number = Fraction(1)
        self.factors: list[Factor] = []
        self.minus_signs = 0
        self.is_inverted = False
        self.merged: list[str] = []  # the symbols whose powers were put together
        self._collect(term, 1)
        self._merge_powers()

    def _collect(self, node: Syntax, side: int) -> None:
        inside, count = node.bare, len(self.factors)
        if inside.kind == "number" and inside.value:
            self.number *= Fraction(inside.value) ** side
        elif inside.kind == "negative":
            self.number, self.minus_signs = -self.number, self.minus_signs + 1
            self._collect(inside.parts[0], side)
        elif is_quotient(inside):
            self._collect(inside.parts[0], side)
            self._collect(inside.parts[1], -side)
            self._put_in_quotient(count)
        elif is_product(inside) and (inside is node or not _keeps_brackets(inside, side)):
            for part in inside.parts:
                self._collect(part, side)
        elif _is_inverse_of_quotient(node):
            self.is_inverted = True
            self._collect(node.parts[0].bare, -side)
            self._put_in_quotient(count)
        else:
            needs_brackets = inside.kind in ("sum", "binary") and node.value == "{"
            text = self.editor.source(inside if node.value == "{" else node)
            is_bare_sum = node.kind == "sum"
            self.factors.append(
                Factor(node, side, f"({text})" if needs_brackets or is_bare_sum else text)
            )

    def _put_in_quotient(self, first: int) -> None:
        """The factors from this one on, and the scalars before them."""
        for at, factor in enumerate(self.factors):
            factor.is_trailing &= at < first and not self.editor.is_number(factor.node)

    def _merge_powers(self) -> None:
        alike: dict[str, list[tuple[Factor, Syntax, int]]] = {}
        for factor in self.factors:
            base, exponent = _as_power(factor.node.bare)
            if base.kind in ("norm", "bars") or (
                base.kind in ("name", "group", "sum") and self.editor.is_number(base)
            ):
                alike.setdefault(repr(base.bare), []).append((factor, base, exponent * factor.side))
        for group in (group for group in alike.values() if len(group) > 1):
            total = sum(exponent for _, _, exponent in group)
            kept, base, _ = group[-1]
            for factor, _, _ in group:
                factor.side = 0
            raised = self.editor.notation.raised(abs(total))
            kept.side = (total > 0) - (total < 0)
            kept.text = (
                self.editor.base(base) + raised if abs(total) > 1 else self.editor.atom(base)
            )
            self.merged.append(self.editor.source(base))

    def written(self) -> str:
        notation, source = self.editor.notation, self.editor.source(self.term)
        above = [one for one in self.factors if one.side > 0]
        below = [one for one in self.factors if one.side < 0]
        top, bottom = notation.number(abs(self.number)).partition("/")[::2]
        bottom = bottom or "1"
        sign = notation.minus * (self.number < 0)
        if not below and bottom == "1":
            return sign + self._product(top, above)
        trailing = [one for one in above if one.is_trailing]
        numerator = self._product(top, [one for one in above if not one.is_trailing])
        denominator = self._product(bottom, below)
        if notation.style == "latex" and ("frac" in source or "/" not in source):
            command = (re.findall(r"\\[dt]?frac", source) or [r"\frac"])[-1]
            quotient = f"{command}{{{_unbracketed(numerator)}}}{{{_unbracketed(denominator)}}}"
        else:
            is_one_factor = len(below) + (bottom != "1") == 1
            quotient = f"{numerator}/{denominator if is_one_factor else f'({denominator})'}"
            quotient = quotient.replace("/", " / ") if " / " in source else quotient
            if trailing:
                is_half = quotient == "1/2" and notation.style == "unicode"
                quotient = "½" if is_half else f"({quotient})"
        return sign + self._product(quotient, trailing)

    def _product(self, front: str, factors: list[Factor]) -> str:
        """Factors that were neighbours keep what stood between them."""
        text = "" if front == "1" and factors else front
        for before, factor in zip([None, *factors], factors, strict=False):
            gap = self.editor.text[before.node.end : factor.node.start] if before else "?"
            would_merge = not gap and factor.text[0].isalpha() and re.search(r"\\[A-Za-z]+$", text)
            if _GLUE.fullmatch(gap) and not would_merge:
                text += gap + factor.text
            else:
                text = self.editor.notation.product(text, factor.text)
        return text


def _keeps_brackets(product: Syntax, side: int) -> bool:
    """Those of (xᵀAx)Ax are the writer's own, and say something."""
    return side > 0 and any(part.kind == "transpose" for part in product.walk())


def _is_inverse_of_quotient(node: Syntax) -> bool:
    if node.kind != "power" or constant(node.parts[1]) != -1:
        return False
    base = node.parts[0].bare
    return any(map(is_quotient, (base, *base.parts) if is_product(base) else (base,)))


def _as_power(node: Syntax) -> tuple[Syntax, int]:
    exponent = constant(node.parts[1]) if node.kind == "power" else None
    is_whole = exponent is not None and exponent.denominator == 1
    return (node.parts[0], int(exponent or 0)) if is_whole else (node, 1)


def _unbracketed(text: str) -> str:
    return text[1:-1] if re.fullmatch(r"\((?:[^()]|\([^()]*\))*\)", text) else text
