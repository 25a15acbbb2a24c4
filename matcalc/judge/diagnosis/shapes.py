"""Repairs for a line whose shapes do not fit: the commonest real slip."""

from __future__ import annotations

import itertools
from dataclasses import replace

from matcalc.errors import MatcalcError, Span
from matcalc.judge.diagnosis import rewriting
from matcalc.judge.diagnosis.edits import Edit, Editor, start_with_sizing
from matcalc.judge.diagnosis.search import Diagnosis, Search, Which, with_side
from matcalc.judge.steps import Step
from matcalc.notation.meaning.attempt import Misfit

_MOST_MISFITS = 3  # in one line


def misfit(search: Search) -> Diagnosis:
    error, step = search.finding.error, search.step
    assert error is not None
    side: Which = "left" if error.text == step.left != step.right else "right"
    editor = search.editors[side]
    kinds = (
        editor.transposes,
        editor.orders,
        editor.each_occurrence,
        editor.powers,
        editor.brackets,
        editor.removals,
        editor.other_products,
    )
    found = search.first(itertools.chain.from_iterable(kind() for kind in kinds), side)
    found = found or search.first(editor.other_indices(search.scripts()), side)
    found = found or search.first(editor.other_symbols(search.spellings()), side)
    span = error.span if error.text in (step.left, step.right) else None
    if found is None and (fix := _mended(search, step, side, span, _MOST_MISFITS)):
        text = getattr(fix, side)
        fix = search.neatest(fix, side, text, Edit("transpose", (0, len(text)), text, ""))
        return Diagnosis("shape", error.message, fix, True, side, span)
    found = found or search.copying
    if found is None:
        return Diagnosis("shape", error.message, rewriting.worked_out(search), False, side, span)
    reason = f"{error.message}: {found.reason}"
    changes_symbols = found.changes_symbols or found.cause in ("other", "term")
    return replace(found, cause="shape", reason=reason, changes_symbols=changes_symbols)


def _mended(search: Search, step: Step, side: Which, span: Span | None, most: int) -> Step | None:
    """Mends several misfits in turn: an edit counts if the next misfit lies further on."""
    if span is None or most == 0:
        return None
    editor = Editor(step.parse(getattr(step, side)), search.notation)
    for edit in itertools.chain(editor.transposes(), editor.orders()):
        if not start_with_sizing(editor.text, span[0]) <= edit.span[0] <= edit.span[1] <= span[1]:
            continue
        candidate = with_side(step, side, edit.applied_to(editor.text))
        fix = None
        try:
            search.read(candidate)
            fix = search.works(candidate)
        except Misfit as error:
            if error.text == getattr(candidate, side) and error.span and error.span[0] > span[0]:
                fix = _mended(search, candidate, side, error.span, most - 1)
        except MatcalcError:
            continue
        if fix:
            return fix
    return None
