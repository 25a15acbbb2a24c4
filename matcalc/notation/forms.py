"""The right side of a declaration, such as `n×n symmetric` or `R^n -> R^m`, in both directions."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable
from dataclasses import replace

from matcalc.errors import MatcalcError
from matcalc.expr import properties
from matcalc.expr.nodes import Signature, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.sizes import SCALAR, UNIT, Shape
from matcalc.notation.distributions import split_off_law
from matcalc.notation.printing import show_name
from matcalc.parsing.scope import Declaration, Form, Kind
from matcalc.parsing.written_sizes import read_size

_EITHER_WAY = "one hot rows or columns"
_PROPERTY_WORDS = {str(one): one for one in Property} | {
    "skew symmetric": Property.SKEW,
    "antisymmetric": Property.SKEW,
    "nonsingular": Property.INVERTIBLE,
    "non singular": Property.INVERTIBLE,
    "spd": Property.POSITIVE_DEFINITE,
    "pd": Property.POSITIVE_DEFINITE,
    "psd": Property.POSITIVE_SEMIDEFINITE,
    "positive semi definite": Property.POSITIVE_SEMIDEFINITE,
    "negative semi definite": Property.NEGATIVE_SEMIDEFINITE,
    "non negative": Property.NONNEGATIVE,
    "one hot": Property.ONE_HOT,
    "onehot": Property.ONE_HOT,
    "one hot rows": Property.ONE_HOT,
    "one hot columns": Property.ONE_HOT_COLUMNS,
    _EITHER_WAY: Property.ONE_HOT,
    "orthonormal": Property.ORTHONORMAL_COLUMNS,
    "unit": Property.ORTHONORMAL_COLUMNS,
    "nonzero": Property.FULL_COLUMN_RANK,
    "full rank": Property.FULL_COLUMN_RANK,
}
_KIND_WORDS: dict[str, Kind] = {
    "scalar": "scalar",
    "number": "scalar",
    "vector": "vector",
    "column": "vector",
    "row vector": "row",
    "row": "row",
    "matrix": "matrix",
    "matrices": "matrix",
    "square": "matrix",
}
_FILLERS = ("and", "an", "real", "with", "of", "constant")
_WORD = re.compile(
    r"(?<![\w×])("
    + "|".join(sorted([*_PROPERTY_WORDS, *_KIND_WORDS, *_FILLERS], key=len, reverse=True))
    + r")s?(?![\w×])",
    re.IGNORECASE,
)
_REALS = re.compile(
    r"\\(?:mathbb|mathbf|mathcal|mathds|Bbb|mathrm|bm|mathbbm)\s*\{?\s*R\s*\}?|\\R(?:eals?|R|e)?\b|ℝ"
)
_COMPLEX = re.compile(
    r"ℂ|\\(?:math\w+|Bbb)\s*\{?\s*C\b|\\CC?\b|\bC\s*(?:\^|[ⁿᵐᵖᵈᵏᴺ²³])|(?i:complex|hermitian|unitary)"
)
# Symmetric matrices, with one plus if they are semidefinite and two if they are definite.
SYMMETRIC_SPACE = re.compile(
    r"(?:\\(?:math\w+|Bbb)\s*\{?\s*S\s*\}?|[S𝕊])(?:_\{?(?P<before>\+\+?)\}?)?"
    r"\^\{?\s*(?P<size>\w+)(?:\s*(?:\\times|×)\s*(?P=size))?\s*\}?(?:_\{?(?P<after>\+\+?)\}?)?$"
)
_RAISED_SIZE = re.compile(r"R([⁰¹²³⁴⁵⁶⁷⁸⁹ⁿᵐᵖᵈᵏˣᴺᴰ]+)")
_ARROW = re.compile(r"->|→|\\to\b|\\rightarrow|\\mapsto|\\longrightarrow")
_SPACING = re.compile(r"\\[,;! ]|\\left|\\right|[{}\s]")
_BY = re.compile(r"[×*,]|(?<=[\w)])x(?=[\w(])")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿᵐᵖᵈᵏˣᴺᴰ", "0123456789nmpdk×ND")


@functools.lru_cache(maxsize=256)  # a few, such as `n×n symmetric`, are said again and again
def read_declaration(text: str) -> Declaration:
    text, law = split_off_law(text)
    if _COMPLEX.search(text):
        raise MatcalcError("complex numbers are not handled")
    if "^" in text and (space := SYMMETRIC_SPACE.match(text.strip())):
        kind = ("symmetric", "psd", "spd")[len(space["before"] or space["after"] or "")]
        text = f"{space['size']}×{space['size']} {kind}"
    text = _REALS.sub("R", text).replace(r"\times", "×")
    if "R" in text:
        text = _RAISED_SIZE.sub(lambda raised: f"R^{raised[1].translate(_RAISED)}", text)
    sides = _ARROW.split(text)
    if len(sides) == 2:
        spaces = re.split(r"[×x,]\s*(?=\{?R)", sides[0])
        parameters = tuple(_form(space) for space in spaces)
        return Declaration(_form(sides[1]), parameters=parameters)
    text, *ranges = re.split(r"\bfor\b", text, maxsplit=1) if "for" in text else [text]
    over = re.findall(r"(?:≤|<=|\.\.|…,?)\s*([\w·]+)", ranges[0]) if ranges else []
    text = re.sub(r"(?<=[a-z]{2})-(?=[a-z]{3})", " ", text) if "-" in text else text
    pieces = _WORD.split(text)
    words = list(map(str.lower, pieces[1::2]))
    form = _form(" ".join(pieces[::2]).strip(" ,"))
    stated = {_PROPERTY_WORDS[word] for word in words if word in _PROPERTY_WORDS}
    is_wide = (
        form.rows
        and form.cols
        and not (form.rows.names or form.cols.names)
        and form.rows < form.cols
    )
    if "full rank" in words and is_wide:
        stated = stated - {Property.FULL_COLUMN_RANK} | {Property.FULL_ROW_RANK}
    kinds = [_KIND_WORDS[word] for word in words if word in _KIND_WORDS]
    if kinds == ["row"] and form.kind == "vector":
        form = Form("row", UNIT, form.rows)
    elif kinds and form.kind and kinds[-1] != form.kind and UNIT not in (form.rows, form.cols):
        raise MatcalcError(f"a {kinds[-1]} cannot have these sizes")
    form = Form(form.kind or (kinds[-1] if kinds else None), *form[1:3], "square" in words)
    sizes, is_open = tuple(map(read_size, over)), _EITHER_WAY in words
    return merged(Declaration(form, over=sizes, law=law, may_be_turned=is_open), stated)


def merged(declaration: Declaration, stated: Iterable[Property]) -> Declaration:
    """The declaration with more properties, and with the shape that they call for."""
    known = properties.implied([*declaration.properties, *stated])
    if Property.POSITIVE in known and Property.TRIANGULAR in known:
        if Property.DIAGONAL not in known:
            raise MatcalcError("a triangular matrix has entries that are not positive")
        known = properties.implied([*known - {Property.POSITIVE}, Property.POSITIVE_DEFINITE])
    if clash := properties.contradiction(known):
        raise MatcalcError(f"nothing is both {clash[0]} and {clash[1]}")
    form = declaration.form
    if known & properties.NEEDS_SQUARE and form.kind != "scalar":
        if form.kind in ("vector", "row") or (form.rows and form.cols and form.rows != form.cols):
            needy = properties.essential(known & properties.NEEDS_SQUARE)[0]
            raise MatcalcError(f"only a square matrix can be {needy}")
        form = Form("matrix", form.rows, form.cols, square=True)
    if form.rows and form.cols and not (form.rows.names or form.cols.names):
        rows, cols = form.rows.factor, form.cols.factor
        too_few_rows = Property.FULL_COLUMN_RANK in known and rows < cols
        if too_few_rows or (Property.FULL_ROW_RANK in known and cols < rows):
            raise MatcalcError(f"a {rows}×{cols} matrix cannot have that rank")
    return replace(declaration, form=form, properties=known)


def _form(text: str) -> Form:
    text = _SPACING.sub("", re.sub(r"\s+by\s+|-by-", "×", text) if "by" in text else text)
    if not text:
        return Form()
    if text == "R":
        return Form("scalar")
    text = text.removeprefix("R^")
    if text.startswith("(") and text.endswith(")") and not re.search(r"\).*\(", text):
        text = text[1:-1]
    sides = _BY.split(text.rstrip(","))
    if len(sides) > 2:
        raise MatcalcError("arrays have at most two sizes", hint="write `X: m×n`")
    rows, cols = [*map(read_size, sides), UNIT][:2]
    if cols == UNIT:
        return Form("scalar") if rows == UNIT else Form("vector", rows, UNIT)
    return Form("row" if rows == UNIT else "matrix", rows, cols)


def _sizes_text(shape: Shape) -> str:
    return str(shape.rows) if shape.cols == UNIT and shape != SCALAR else str(shape)


def describe(symbol: Symbol) -> str:
    """The declaration that gives this symbol."""
    stated = properties.essential(symbol.properties)
    words = " ".join([_sizes_text(symbol.shape), *map(str, stated)])
    if not symbol.over:
        return f"{show_name(symbol.name)}: {words}"
    letters = "ijk"[: len(symbol.over)]
    ranges = ", ".join(
        f"{letter} ≤ {size}" for letter, size in zip(letters, symbol.over, strict=False)
    )
    return f"{show_name('_'.join([symbol.name, *letters]))}: {words} for {ranges}"


def describe_function(function: Signature) -> str:
    def space(shape: Shape) -> str:
        if shape == SCALAR:
            return "R"
        return f"R^{shape.rows}" if shape.cols == UNIT else f"R^({shape})"

    domain = " × ".join(map(space, function.parameters))
    return f"{show_name(function.name)}: {domain} -> {space(function.result)}"
