"""The solutions of a problem's whole system, and at which of them a line is true."""

from __future__ import annotations

import contextlib
import functools
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from flint import arb

from matcalc.algebra.budget import budget
from matcalc.algebra.numbers.evaluation import evaluate, roughly
from matcalc.algebra.numbers.reals import BITS, Real, Undefined, as_float, ball, known_sign
from matcalc.budget import Undecided
from matcalc.checker import roots
from matcalc.checker.lines import Line
from matcalc.checker.points import Match, compare
from matcalc.checker.questions import MULTIPLIERS, Question, with_unknowns
from matcalc.critical.records import Point, Value
from matcalc.critical.scalar_form import in_scalars
from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import symbols_in
from matcalc.judge.steps import read_step
from matcalc.numeric.precision import working_precision

_BUDGET = 5_000
_SIDES = {"=": (0,), "≠": (-1, 1), "<": (-1,), "≤": (-1, 0), ">": (1,), "≥": (0, 1)}


class Truth(IntEnum):
    FALSE = 0
    NUMERICAL = 1
    EXACT = 2


class Root(NamedTuple):
    """A relation, or one of several of which one holds."""

    left: Expr
    sign: str
    right: Expr
    digits: str  # the right side, if it is a rounded number


@functools.lru_cache(maxsize=64)
def roots_of(line: Line, variables: tuple[str, ...]) -> list[Root]:
    """None at all if the line is about anything but these variables and their multipliers."""
    scope, found = with_unknowns(line.step.scope, (*variables, *MULTIPLIERS)), []
    try:
        for step in roots.every_root(line):
            relation = read_step(replace(step, scope=scope)).relation
            left, right = in_scalars(relation.left), in_scalars(relation.right)
            names = {one.name for one in symbols_in(left, right)}
            if not (names <= {*variables, *MULTIPLIERS, "e"} and step.sign in _SIDES):
                return []
            is_rounded = step.sign == "=" and "." in step.right and not symbols_in(right)
            found.append(Root(left, step.sign, right, step.right * is_rounded))
    except MatcalcError:
        return []
    return found if all(one.left.is_scalar for one in found) else []


@dataclass(frozen=True, eq=False)
class Solution:
    point: Point
    variables: tuple[str, ...]
    values: dict[str, Real]

    @classmethod
    def at(
        cls, point: Point, question: Question, multipliers: dict[str, Value], sign: str
    ) -> Solution:
        """With the sign "-", the multipliers are those of ∇f + λ∇g = 0."""
        coordinates = zip(question.variables, point.coordinates.values(), strict=True)
        with working_precision(BITS):
            values = {"e": evaluate(build.apply("exp", build.ONE))}
            values |= {name: _real(x) for name, x in coordinates}
            for name, x in multipliers.items():
                values[name] = _real(x) if sign == "+" else -_real(x)
        return cls(point, question.variables, values)

    def truth(self, line: Line) -> Truth:
        return max(map(self.of_root, roots_of(line, self.variables)), default=Truth.FALSE)

    def of_root(self, root: Root) -> Truth:
        difference = build.sub(root.left, root.right)
        symbols = symbols_in(root.left, root.right)
        place: dict[Expr, Real] = {x: self.values[x.name] for x in symbols if x.name in self.values}
        with working_precision(BITS), contextlib.suppress(Undefined):
            try:
                rough = ball(evaluate(difference, roughly(place)))
            except Undecided:
                raise MatcalcError("its value at a solution was not found") from None
            if not rough.contains(0):
                value = Value(as_float(evaluate(root.left, roughly(place))), None)
                if root.digits and compare(root.digits, value) >= Match.ROUNDED:
                    return Truth.NUMERICAL
                return Truth.EXACT if known_sign(rough) in _SIDES[root.sign] else Truth.FALSE
            if not rough.rad() < 1e-9:
                raise MatcalcError("its value at a solution is not known well enough")
            with contextlib.suppress(Undecided), budget(_BUDGET):
                if (side := known_sign(evaluate(difference, place))) is not None:
                    return Truth.EXACT if side in _SIDES[root.sign] else Truth.FALSE
            return Truth.NUMERICAL if 0 in _SIDES[root.sign] else Truth.FALSE
        return Truth.FALSE


def _real(value: Value) -> Real:
    decimal = value.decimal or 0.0
    return arb(decimal, 1e-15 * abs(decimal)) if value.exact is None else evaluate(value.exact)
