"""Layouts. A stated one binds; otherwise either will do, and in a problem the majority binds."""

from __future__ import annotations

from collections.abc import Iterator

from matcalc.checker.lines import Line
from matcalc.judge.judging import LAYOUTS, Finding, judge_literally
from matcalc.parsing.scope import Convention

Conventions = frozenset[Convention]
_ROWS, _DENOMINATOR, _TRANSPOSED, _RATES, _NABLAS = LAYOUTS


def conventions_for(layout: str | None) -> tuple[Conventions, Conventions]:
    """The conventions to read in, and those that may not be varied."""
    if layout == "denominator":
        return frozenset({_DENOMINATOR}), frozenset({_ROWS, _DENOMINATOR, _TRANSPOSED, _NABLAS})
    if layout == "numerator":
        # Even here many keep ∇f a column, and a matrix's gradient in its shape.
        return frozenset({_ROWS}), frozenset({_ROWS, _DENOMINATOR, _RATES})
    return frozenset(), frozenset()


class Votes:
    conventions = frozenset({_ROWS, _DENOMINATOR, _TRANSPOSED, _NABLAS})

    def __init__(self) -> None:
        self.passed: list[tuple[Line, Finding]] = []

    def cast(self, line: Line, finding: Finding) -> None:
        # With the same derivative on both sides, a line takes no side.
        is_open = line.fixed.isdisjoint(LAYOUTS) and line.step.left.strip() not in line.step.right
        if is_open and not self.conventions.isdisjoint(finding.mattered):
            self.passed.append((line, finding))

    def outvoted(self) -> Iterator[tuple[Line, Finding]]:
        """The lines that fail in the layout that most others need, with how they fail."""
        passed, self.passed = self.passed, []
        for convention in sorted(self.conventions):
            voters = [(line, one) for line, one in passed if convention in one.mattered]
            if len({convention in one.step.conventions for _, one in voters}) < 2:
                continue
            otherwise = [
                (line, judge_literally(one.step.under(convention))) for line, one in voters
            ]
            telling = [(line, other) for line, other in otherwise if other.fails]
            without = [pair for pair in telling if convention in pair[1].step.conventions]
            within = [pair for pair in telling if convention not in pair[1].step.conventions]
            if len(without) != len(within):
                yield from min(without, within, key=len)
