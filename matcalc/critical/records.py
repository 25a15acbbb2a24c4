"""The parts of an answer. They hold only formulas, floats and text, so they can be pickled."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from matcalc.expr import nodes
from matcalc.expr.nodes import Expr
from matcalc.notation.printing import show
from matcalc.notation.sentences import Text, say


class Value(NamedTuple):
    """Without `decimal` it depends on a parameter; without `exact` it has no short formula."""

    decimal: float | None
    exact: Expr | None

    @property
    def shortest(self) -> Expr | float | None:
        return self.decimal if self.exact is None else self.exact

    @property
    def needs_no_decimal(self) -> bool:
        """It has none, or its formula is one already."""
        if isinstance(self.exact, nodes.Number):
            return re.fullmatch(r"−?[\d.]+", show(self.exact)) is not None
        return self.decimal is None

    def equated(self) -> Text:
        """As in `= 3/8 ≈ 0.375`."""
        if self.exact is None:
            return say("≈ {}", self.decimal)
        if self.needs_no_decimal:
            return say("= {}", self.exact)
        return say("= {} ≈ {}", self.exact, self.decimal)

    @property
    def number(self) -> float | None:
        """For JSON, which has no infinity."""
        return self.decimal if self.decimal is not None and math.isfinite(self.decimal) else None

    @property
    def text(self) -> str | None:
        return None if self.exact is None else show(self.exact)


@dataclass(frozen=True)
class Point:
    coordinates: dict[str, Value]
    value: Value
    test: Literal["minimum", "maximum", "saddle", "inconclusive"]
    kind: Literal["minimum", "maximum", "saddle", "undecided"]
    reason: Text
    strict: bool | None = None
    is_global: bool | None = None
    hessian: tuple[tuple[Value, ...], ...] | None = None
    eigenvalue_signs: tuple[int, ...] | None = None
    rises_along: tuple[Expr, ...] = ()
    falls_along: tuple[Expr, ...] = ()
    conditions: tuple[Text, ...] = ()
    active: tuple[Text, ...] | None = None  # the constraints that hold with equality, if any is set
    multipliers: dict[str, Value] | None = None  # one for each of those, if they are unique
    irregular: str = ""  # why there are none

    @property
    def at(self) -> dict[str, float] | None:
        """None if the point depends on a parameter."""
        decimals = {
            name: x.decimal for name, x in self.coordinates.items() if x.decimal is not None
        }
        return decimals if len(decimals) == len(self.coordinates) else None

    @property
    def numbers(self) -> dict[str, float | None] | None:
        """`at`, for JSON."""
        numbers = {name: x.number for name, x in self.coordinates.items()}
        return None if None in numbers.values() and self.at is None else numbers

    @property
    def exact(self) -> dict[str, str]:
        """A coordinate that was only enclosed is given as `≈ 2.028757838110434`."""
        return {name: x.text or f"≈ {x.decimal!r}" for name, x in self.coordinates.items()}

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {} if (at := self.numbers) is None else {"at": at}
        record |= {
            "exact": self.exact,
            "value": self.value.number,
            "exact_value": self.value.text,
            "test": self.test,
            "kind": self.kind,
            "strict": self.strict,
            "global": self.is_global,
            "reason": str(self.reason),
            "hessian": self.hessian
            and [[x.text if x.decimal is None else x.number for x in row] for row in self.hessian],
            "eigenvalue_signs": self.eigenvalue_signs and list(self.eigenvalue_signs),
            "conditions": list(map(str, self.conditions)),
        }
        if self.active is not None:
            record["active"] = list(map(str, self.active))
            known = self.multipliers
            record["multipliers"] = known and {name: x.number for name, x in known.items()}
            record["exact_multipliers"] = known and {name: x.text for name, x in known.items()}
        for key, curve in (("rises_along", self.rises_along), ("falls_along", self.falls_along)):
            if curve:
                record[key] = dict(zip(self.coordinates, map(show, curve), strict=True))
        return record


def point_order(point: Point) -> list[float | None]:
    decimals = [x.decimal for x in point.coordinates.values()]
    return [] if None in decimals else decimals


class Part(NamedTuple):
    """The points of a family that have one kind. An empty `where` means all of them."""

    where: Text
    example: Point

    def to_dict(self) -> dict[str, Any]:
        example = {"at": self.example.numbers, "exact": self.example.exact}
        return {"kind": self.example.kind, "where": str(self.where), "example": example}


@dataclass(frozen=True)
class Family:
    """A curve, surface or periodic set."""

    equations: tuple[Text, ...]
    dimension: int
    integers: tuple[Expr, ...] = ()  # parameters that run over all whole numbers
    parts: tuple[Part, ...] = ()
    is_proved: bool = False  # else each part's kind is known only at its example
    reason: Text = field(default_factory=lambda: Text(""))
    value: Value | None = None
    is_global: bool | None = None
    within: tuple[Text, ...] = ()  # inequalities that its points satisfy too
    conditions: tuple[Text, ...] = ()  # on a parameter
    residuals: tuple[Expr, ...] = ()  # the equations' left sides less their right, for drawing
    positive: tuple[Expr, ...] = ()  # what `within` says is positive, for drawing
    active: tuple[Text, ...] | None = None
    is_linear: bool = False
    is_explicit: bool = False  # each equation gives one variable, in the variables' order

    @property
    def kind(self) -> str:
        kinds = {part.example.kind for part in self.parts}
        if len(kinds - {"undecided"}) > 1:
            return "varies"
        return kinds.pop() if self.is_proved and len(kinds) == 1 else "undecided"

    @property
    def is_decided(self) -> bool:
        return self.is_proved and all(part.example.kind != "undecided" for part in self.parts)

    def to_dict(self) -> dict[str, Any]:
        return {
            "equations": list(map(str, self.equations)),
            "dimension": self.dimension,
            "integers": list(map(show, self.integers)),
            "within": list(map(str, self.within)),
            "kind": self.kind,
            "parts": [part.to_dict() for part in self.parts],
            "proved": self.is_proved,
            "global": self.is_global,
            "value": self.value and self.value.number,
            "exact_value": self.value and self.value.text,
            "reason": str(self.reason),
            "conditions": list(map(str, self.conditions)),
        } | ({} if self.active is None else {"active": list(map(str, self.active))})


class Extreme(NamedTuple):
    """The absolute minimum or maximum, over the whole feasible set."""

    attained: bool | None  # None if that stays open
    reason: Text
    value: Value | None = None
    points: Sequence[Point] = ()
    families: Sequence[Family] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "attained": self.attained,
            "value": self.value and self.value.number,
            "exact_value": self.value and self.value.text,
            "points": [point.to_dict() for point in self.points],
            "families": [family.to_dict() for family in self.families],
            "reason": str(self.reason),
        }


@dataclass
class Findings:
    points: list[Point] = field(default_factory=list)
    families: list[Family] = field(default_factory=list)
    rough_points: list[Point] = field(default_factory=list)  # where f has no derivative
    rough_sets: list[Family] = field(default_factory=list)  # where a part of f has none
    doubts: list[str] = field(default_factory=list)  # why the list may be incomplete
    searched: dict[str, tuple[float, float]] = field(default_factory=dict)  # a default box
    gradient: tuple[Value, ...] | None = None  # at a given point that is not critical
    cases: list[tuple[Text, Findings]] = field(default_factory=list)  # of a parameter
    ran_out: bool = False  # of budget
    extremes: dict[str, Extreme] = field(default_factory=dict)  # "minimum" and "maximum"

    @property
    def complete(self) -> bool:
        return not (self.doubts or self.searched)
