"""A claim about moments is refuted only by values that come from a real distribution."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from matcalc.expr.traverse import symbols_in
from matcalc.judge.steps import Read
from matcalc.notation.printing import show_name

if TYPE_CHECKING:
    from matcalc.judge.judging import Finding


def confirm(finding: Finding, read: Read, decide: Callable[[Finding, Read], None]) -> None:
    """Withdraws the counterexample, unless there is one within the bounds that moments keep to."""
    chance = read.reading.chance
    if chance is None or finding.status != "refuted":
        return
    given = [side for one in (*read.hypotheses, *read.premises) for side in one[::2]]
    obstacle = chance.obstacle(given)
    finding.unread_of_law = read.step.scope.guess.unread if chance.has_unstated else ()
    finding.doubts += [f"it may rest on what the text says ({x}…)" for x in finding.unread_of_law]
    if obstacle is None and (bounds := chance.bounds()):
        decide(finding, replace(read, hypotheses=[*read.hypotheses, *bounds]))
        if finding.status != "refuted":
            finding.status, finding.refutation = "undecided", None
            finding.reason = "it was seen to fail only at moments that no distribution has"
            return
    if obstacle is not None:
        finding.refutation = None
        finding.doubts.insert(0, obstacle)
    else:
        left, right = (set(symbols_in(side)) for side in read.relation[::2])
        for table in (one for one in chance.tables if one in left ^ right):
            finding.doubts.append(f"something of the {show_name(table.name)} may be known")
