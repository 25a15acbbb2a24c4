"""The writer's way of spelling things, so that a repair looks like the line it repairs."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction

from matcalc.expr.nodes import Expr
from matcalc.notation.printing import StyleName, show
from matcalc.parsing.lexer import is_numpy

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class WritersNotation:
    def __init__(self, line: str) -> None:
        self.is_numpy = is_numpy(line)
        is_latex = "\\" in line or "^{" in line
        is_ascii = re.sub("[∇∂]", "", line).isascii()
        self.style: StyleName = "latex" if is_latex else "ascii" if is_ascii else "unicode"
        self.has_decimals = re.search(r"\d\.\d", line) is not None
        self.is_spaced = re.search(r"[^\W\d_] [^\W\d_]", line) is not None
        # Without a backslash, the line may still stand in a TeX file, where ^-1 raises only the −.
        self.has_braces = is_latex or not re.search(r"\*|\^[-(]", line)
        self.raises = self.style == "unicode" and "^" not in line
        self.minus = "−" if "−" in line or (self.style == "unicode" and "-" not in line) else "-"
        self.times = " * " if self.is_numpy else "*" if "*" in line and not is_latex else " "
        used = re.search(r"\^\\top\b|\^\{\\top\}|\^\{T\}|\^T|ᵀ|\.T\b|'", line)
        usual = {"latex": "^T", "unicode": "ᵀ", "ascii": "^T" if self.times == " " else "'"}
        self.transpose = used[0] if used else ".T" if self.is_numpy else usual[self.style]
        self.transpose += " " if self.transpose.endswith(r"\top") else ""

    def raised(self, exponent: int) -> str:
        if self.raises:
            return str(exponent).translate(_RAISED)
        if self.is_numpy:
            return f"**{exponent}"
        return f"^{exponent}" if 0 <= exponent <= 9 or not self.has_braces else f"^{{{exponent}}}"

    def number(self, value: Fraction) -> str:
        """3/2, or 1.5 for a writer of decimals."""
        if self.has_decimals and 10**6 % value.denominator == 0:
            return f"{Decimal(value.numerator) / value.denominator:f}"
        return str(value)

    def product(self, left: str, right: str) -> str:
        """Side by side, with a space only where they would run together."""
        if not left or self.times != " ":
            return left + self.times * bool(left) + right
        if right[0].isdigit():
            return left + (r" \cdot " if self.style == "latex" else " · ") + right
        is_word = re.search(r"[A-Za-z]{2}$|[\^_]\w$", left) or (
            left[-1].isalpha() and (self.is_spaced or re.match(r"[a-z]{2}|\\|\(", right))
        )
        is_named = left[-1].isdigit() and re.match("[a-z]{3}|e", right) and self.style != "latex"
        return left + " " * bool(is_word or is_named) + right

    def coefficient(self, value: Expr) -> str:
        text = show(value, self.style)
        return f"({text})" if "/" in text or text[0] in "-−" else text

    def write(self, value: Expr, names: Mapping[Expr, str], declared: Collection[str]) -> str:
        text = show(value, self.style, names, declared=declared)
        if self.style == "ascii" and not self.is_numpy:
            text = re.sub(r"(?<![.*])\*", self.times, text.replace("'", self.transpose))
        is_raised = self.transpose.startswith("^") and not self.transpose.endswith(" ")
        return text.replace(r"^\top", self.transpose) if is_raised else text
