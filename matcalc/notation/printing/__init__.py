"""Formulas as text: Unicode, ASCII, LaTeX or MathML.

`layout` decides what is written and where brackets go; a style from `plain` or `markup` spells it.
All but MathML read back to the same value, given the declarations.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Literal

from matcalc.expr.conditions import Condition, Relation
from matcalc.expr.nodes import Expr
from matcalc.notation.printing.arithmetic import whole_number
from matcalc.notation.printing.habits import Habits
from matcalc.notation.printing.layout import Layout, Printer
from matcalc.notation.printing.markup import Latex, MathML
from matcalc.notation.printing.plain import Ascii, Unicode
from matcalc.notation.printing.style import Style

__all__ = ["STYLES", "Layout", "StyleName", "show", "show_condition", "show_name", "show_relation"]

StyleName = Literal["unicode", "ascii", "latex", "mathml"]
STYLES: dict[str, Style] = {
    "unicode": Unicode(),
    "ascii": Ascii(),
    "latex": Latex(),
    "mathml": MathML(),
}

_USUAL = Habits()
_COMPARISONS_WITH_ZERO = {"positive": ">", "nonnegative": "≥", "nonzero": "≠"}


def show(
    expr: Expr,
    style: StyleName = "unicode",
    names: Mapping[Expr, str] | None = None,
    *,
    layout: Layout = "numerator",
    declared: Collection[str] = (),
    sized: bool = True,
    habits: Habits | None = None,
) -> str:
    """The formula's text. MathML comes as one `<mrow>`, to be put inside `<math>`.

    `names` gives parts to print by a name; the whole formula is always written out. `layout` says
    what ∂F/∂z stands for. `declared` lists names in use besides the formula's own, so that σ, say,
    is not used for two things. Without `sized`, a reader is taken not to know the formula's shape,
    and gets Iₙ for I where nothing else gives the size. `habits` follows a user's way with indices.
    """
    spelling = STYLES[style]
    if type(expr.data) is int and not expr.args:  # results are full of them
        return spelling.finish(whole_number(spelling, expr.data))
    printer = Printer(expr, spelling, names or {}, layout, declared, sized, habits or _USUAL)
    return spelling.finish(printer.whole())


def show_name(name: str, style: StyleName = "unicode") -> str:
    """A symbol's name: `theta_hat_1` is θ̂₁."""
    return STYLES[style].finish(STYLES[style].name(name))


def show_relation(
    relation: Relation,
    style: StyleName = "unicode",
    names: Mapping[Expr, str] | None = None,
    *,
    layout: Layout = "numerator",
    declared: Collection[str] = (),
) -> str:
    spelling = STYLES[style]
    left, right = (
        show(side, style, names, layout=layout, declared=declared)
        for side in (relation.left, relation.right)
    )
    return spelling.finish(left + spelling.operator(relation.sign) + right)


def show_condition(
    condition: Condition,
    style: StyleName = "unicode",
    names: Mapping[Expr, str] | None = None,
    *,
    declared: Collection[str] = (),
) -> str:
    """`XᵀX invertible`, `det(X) > 0`, or `Xθ − y ≠ 0 in every entry`."""
    subject, requirement = condition
    spelling = STYLES[style]
    if names and subject in names:
        text = spelling.name(names[subject])
    else:
        text = show(subject, style, names, declared=declared)
    sign = _COMPARISONS_WITH_ZERO.get(requirement)
    if sign is None:
        return spelling.finish(text + spelling.words(f" {requirement}"))
    text += spelling.operator(sign) + spelling.number("0")
    return spelling.finish(text if subject.is_scalar else text + spelling.words(" in every entry"))
