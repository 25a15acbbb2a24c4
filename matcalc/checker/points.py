"""Written numbers and points, set against those that the engine for critical points has found."""

from __future__ import annotations

import contextlib
import functools
import re
from enum import IntEnum
from typing import TYPE_CHECKING

from matcalc.checker.questions import Question
from matcalc.errors import MatcalcError
from matcalc.judge.judging import judge_literally
from matcalc.judge.steps import Step
from matcalc.notation.printing import show
from matcalc.parsing.scope import Scope

if TYPE_CHECKING:
    from matcalc.critical.records import Findings, Point, Value


class Match(IntEnum):
    NONE = 0
    NEAR = 1  # a decimal that is off in its last digit, as when inputs were rounded
    ROUNDED = 2
    EXACT = 3


@functools.lru_cache(maxsize=256)
def decimal_of(text: str) -> float:
    from matcalc.algebra.numbers.evaluation import evaluate
    from matcalc.algebra.numbers.reals import BITS, as_float
    from matcalc.critical.point_and_box import constant
    from matcalc.numeric.precision import working_precision

    with working_precision(BITS):
        return as_float(evaluate(constant(text, "a coordinate"), {}))


def compare(text: str, value: Value) -> Match:
    if value.decimal is None:
        return Match.NONE
    error = abs(decimal_of(text) - value.decimal)
    if error <= 1e-12 * abs(value.decimal):
        step = value.exact and Step(text, "=", show(value.exact, "ascii"), Scope())
        return Match.EXACT if step and judge_literally(step).status == "proved" else Match.ROUNDED
    digits = [len(one) for one in re.findall(r"\.(\d+)", text)]
    unit = 10.0 ** -min(digits) if digits else 0
    return (
        Match.ROUNDED if error < 0.501 * unit else Match.NEAR if error < 1.5 * unit else Match.NONE
    )


def locate(coordinates: list[str], findings: Findings) -> tuple[Point | None, Match]:
    best, found = Match.NONE, None
    for point in (*findings.points, *findings.rough_points):
        match = Match.EXACT
        for text, value in zip(coordinates, point.coordinates.values(), strict=True):
            match = match and min(match, compare(text, value))
        if match > best:
            best, found = match, point
    return (found if best > Match.NEAR else None), best


def unrounded(coordinates: list[str], question: Question) -> list[str]:
    """With all their digits, if they are those of a critical point."""
    with contextlib.suppress(MatcalcError):
        point, match = locate(coordinates, question.findings)
        if point and match is Match.ROUNDED:
            return [f"{one.decimal:.15f}" for one in point.coordinates.values()]
    return coordinates


def written(thing: Point | Value) -> str:
    if isinstance(thing, tuple):
        return thing.text or f"{thing.decimal:.6g}"
    coordinates = list(map(written, thing.coordinates.values()))
    return f"({', '.join(coordinates)})" if coordinates[1:] else coordinates[0]
