"""A change that a sketch made to a value, written as an edit of the text."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from matcalc.errors import Span
from matcalc.judge.diagnosis.edits import Edit, Editor, start_with_sizing
from matcalc.notation.printing import show_name
from matcalc.parsing.syntax import Syntax
from matcalc.sketches.edits import Change


def as_edits(change: Change, editor: Editor) -> Iterator[Edit]:
    """Those that may spell it, the most readable first. The last one always does."""
    node, by = change.node, change.by
    span = start_with_sizing(editor.text, node.start), node.end
    if isinstance(by, Syntax):
        yield _with_symbol(
            change.how, show_name(by.value.name, editor.notation.style), editor, span
        )
        return
    kinds = (editor.signs(),) if change.is_of_sign else ()
    for edits in (*kinds, editor.powers(), editor.multiples(())):
        yield from (edit for edit in edits if edit.span[1] == node.end)
    if node.kind == "number" and change.how != "power":
        number = editor.notation.number(
            node.value * by if change.how == "times" else node.value + by
        )
        is_script = editor.text[: node.start].endswith(("^", "_"))
        written = f"{{{number}}}" if is_script else number
        yield Edit("factor", span, written, f"the number {{}} should be {number}")
    yield _with_number(change.how, by, editor, span)


def _with_symbol(how: str, name: str, editor: Editor, span: Span) -> Edit:
    part = editor.text[slice(*span)]
    plus = "+ " if part[0] in "-−" else ""
    if how == "instead":
        return Edit("other", span, f"{name} ", "{} is the wrong symbol")
    if how == "times":
        return Edit("factor", span, f"{plus}{name} ({part})", f"{{}} lacks a factor of {name}")
    return Edit("factor", span, f"{plus}({part})/{name} ", f"{{}} should be divided by {name}")


def _with_number(how: str, by: Fraction, editor: Editor, span: Span) -> Edit:
    part, number = editor.text[slice(*span)], editor.notation.number(by)
    if how == "power":
        return Edit("power", span, f"({part})^{{{number}}}", "the power of {} is wrong")
    if how == "plus":
        sign = "+" if by > 0 else ""
        return Edit("power", span, f"{{{part.strip('{}')}{sign}{number}}}", "the power {} is wrong")
    multiple = f"{'+ ' if part[0] in '-−' else ''}{{({number})({part})}}"
    if by == -1:
        return Edit("sign", span, multiple, "the sign of {} is wrong")
    return Edit("factor", span, multiple, "the coefficient of {} is wrong")
