"""Checking a document: its stages, in order."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from matcalc.checker import kinds, random_symbols
from matcalc.checker.conclusions import Concluded
from matcalc.checker.deciding import Decider, final_result
from matcalc.checker.explanations import explain_conclusion
from matcalc.checker.lines import Line, Supposition
from matcalc.checker.outline import Part
from matcalc.checker.planning import Entry, Planner
from matcalc.checker.qualities import Attributed
from matcalc.checker.uses import note_uses
from matcalc.documents import records
from matcalc.documents.reading import read_file, read_text
from matcalc.errors import MatcalcError
from matcalc.guard import guarded
from matcalc.reports.records import INTERNAL_ERROR, Claim
from matcalc.reports.report import Report

Key = TypeVar("Key")


def check(text: Any, let: str = "", layout: str | None = None, macros: str = "") -> Report:
    """Check a claim, a derivation or a document, given as text, a `Path` or SymPy's `Eq`."""
    if not isinstance(text, (str, os.PathLike)):
        from matcalc.notation.objects import claim_of

        text, declarations = claim_of(text)
        let = f"{declarations}\n{let}"
    document = read_text(text, macros) if isinstance(text, str) else read_file(text, macros)
    return check_document(document, let, layout)


@guarded
def check_document(document: records.Document, let: str = "", layout: str | None = None) -> Report:
    claims = list(decided(plan(document, let, layout)))
    order: dict[tuple[str | None, int | None], int] = {}
    for claim in claims:
        order.setdefault((claim.file, claim.cell), len(order))
    claims.sort(key=lambda claim: (order[claim.file, claim.cell], claim.line, claim.column))
    return Report(claims, list(document.notes), document.file, let, layout)


def plan(document: records.Document, let: str = "", layout: str | None = None) -> list[Entry]:
    """The document's lines, each with its role and reading. None has been judged."""
    if layout not in (None, "numerator", "denominator"):
        raise MatcalcError(f"unknown layout {layout!r}", hint="it is numerator or denominator")
    entries = Planner(document, let, layout).plan()
    lines = [entry for entry in entries if isinstance(entry, Line)]
    for problem in _grouped(lines, lambda line: line.context.part.problem):
        note_uses(problem)
        random_symbols.settle(problem)
        habits: dict[str, str] = {}
        for part in _grouped(problem, lambda line: line.context.part):
            kinds.settle(part, habits)
    return entries


def _grouped(lines: Iterable[Line], key: Callable[[Line], Part]) -> Iterator[list[Line]]:
    return (list(group) for _, group in itertools.groupby(lines, key))


def decided(entries: list[Entry]) -> Iterator[Claim]:
    decider, section = Decider(), None
    for entry in entries:
        if isinstance(entry, Supposition):
            decider.suppose(entry)
        elif isinstance(entry, Concluded):
            yield explain_conclusion(entry)
        elif isinstance(entry, Attributed):
            yield entry.claim(decider.record)
        elif isinstance(entry, Claim):
            yield entry
        else:
            if entry.context.part.section is not section:
                decider.count_votes()
                section = entry.context.part.section
            yield _decided_safely(decider, entry)
    decider.count_votes()


def _decided_safely(decider: Decider, line: Line) -> Claim:
    try:
        claim = guarded(decider.decide)(line)
        if line is line.chain.lines[-1]:
            guarded(final_result)(line.chain)
        return claim
    except MatcalcError as error:
        reason = error.message
    except Exception as fault:  # a fault of ours costs this step, and not the whole document
        reason = f"{INTERNAL_ERROR} ({type(fault).__name__}: {fault})"
    line.claim = line.link.claim("unchecked", reason)
    return line.claim
