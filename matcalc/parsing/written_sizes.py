"""Sizes as they are written in declarations and subscripts."""

from __future__ import annotations

import re

from matcalc.errors import MatcalcError
from matcalc.expr.properties import Property
from matcalc.expr.sizes import Size, fixed_size, possible, product
from matcalc.parsing.names import GREEK_NAMES, from_keyword

_TERM = re.compile(r"([-+]?)((?:\([^()]*\)|[^-+()])+)")
_SIZE = re.compile(r"(\d*)·?((?:[^\W\d]\w*+·?)*)")


def read_size(text: str) -> Size:
    """Such as 3, mn, (d+1) or 2(n-1)."""
    if text.isascii() and text.isalnum():
        return Size(1, (text,)) if len(text) == 1 and text.isalpha() else _monomial(text)
    text = text.replace("\\", "").replace("−", "-")
    return possible(_polynomial(re.sub(r"^\(((?:[^()]|\([^()]*\))*)\)$", r"\1", text)))


def _polynomial(text: str) -> Size:
    terms = _TERM.findall(text)
    if not terms or "".join(sign + term for sign, term in terms) != text:
        return _monomial(text)  # which refuses it
    total = Size(0)
    for sign, term in terms:
        factors = re.findall(r"\(([^()]*)\)|([^()·]+)", term)
        value = product(_monomial(plain) if plain else _polynomial(sum_) for sum_, plain in factors)
        total = total.minus(value) if sign == "-" else total.plus(value)
    return total


def _monomial(text: str) -> Size:
    match = _SIZE.fullmatch(text)
    names = match[2].strip("·").split("·") if match and match[2] else []
    is_plausible = all(
        len(name.split("_")[0]) < 3 or name in GREEK_NAMES.values() for name in names
    )
    if not text or match is None or not is_plausible:
        known = ", ".join(str(one) for one in Property)
        raise MatcalcError(
            f"cannot read {text!r} as a size or a property",
            hint=f"sizes look like n, m×n or 3x2; the properties are {known}",
        )
    factor = fixed_size(match[1] or "1").factor
    letters = [list(name) if re.fullmatch("[a-zA-Z]{2}", name) else [name] for name in names]
    return Size(factor, tuple(sorted(from_keyword(name) for group in letters for name in group)))
