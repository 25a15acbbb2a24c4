"""What goes into a plot, in floating point: the window, the points in it, and the curves."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from contourpy import contour_generator

from matcalc.algebra.numbers.bounds import Range
from matcalc.algebra.numbers.evaluation import evaluate
from matcalc.algebra.numbers.reals import as_float
from matcalc.calculus.derive import gradient
from matcalc.critical.constrained.extent import bounding_box
from matcalc.critical.problem import Problem
from matcalc.critical.records import Family, Findings
from matcalc.critical.solving.intervals import Program
from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import substitute

Array = Any
Window = Sequence[tuple[float, float]]

_TURNS = 12  # whole numbers tried each way, for a periodic set
_TRACING_GRID = 400


class Mark(NamedTuple):
    position: tuple[float, ...]
    height: float
    kind: str
    is_rough: bool = False


def values_of(
    formulas: Sequence[Expr], variables: Sequence[Expr], coordinates: Sequence[Array]
) -> list[Array]:
    """NaN outside the domain. Intervals of no width serve, and know the numbered roots."""
    shape = np.shape(coordinates[0])
    points = np.stack([np.ravel(axis) for axis in coordinates], axis=1).astype(float)
    enclosures, outside, _ = Program(formulas, variables)(points, points)
    with np.errstate(all="ignore"):
        return [
            np.where(
                outside | ~np.isfinite(high - low),
                np.nan,
                np.where(low * high <= 0, 0, (low + high) / 2),
            ).reshape(shape)
            for low, high in enclosures
        ]


class Field:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._gradient = [gradient(problem.formula, v) for v in problem.variables]

    def values(self, *coordinates: Array) -> Array:
        problem = self._problem
        signs = [c.subject for c in problem.domain if c.requirement != "nonzero"]
        values, *sides = values_of([problem.formula, *signs], problem.variables, coordinates)
        return np.where(np.all([side >= 0 for side in sides], axis=0), values, np.nan)

    def slopes(self, *coordinates: Array) -> list[Array]:
        return values_of(self._gradient, self._problem.variables, coordinates)


def window_for(problem: Problem, findings: Findings, field: Field) -> Window:
    """The box; or else around the critical points, with a margin."""
    families = findings.families + findings.rough_sets
    points = [
        *findings.points,
        *findings.rough_points,
        *(p.example for f in families for p in f.parts),
    ]
    places = [list(at.values()) for point in points if (at := point.at)]
    places += [[as_float(evaluate(x)) for x in problem.at.values()]] if problem.at else []
    columns = np.array(places or [[0.0] * len(problem.variables)]).T
    spread = max(np.ptp(columns, axis=1))
    window = []
    reach_of = bounding_box(problem) if problem.constraints else {}
    for v, column in zip(problem.variables, columns, strict=True):
        low, high = column.min(), column.max()
        if (own := reach_of.get(v, Range())).is_bounded:
            low, high = map(as_float, own)
        margin = (
            0.3 * max(high - low, 0.75 * spread) if spread or high > low else max(2, abs(low) / 2)
        )
        if problem.constraints and not own.is_bounded:
            margin = max(3 * margin, 1)
        if families and not own.is_bounded:
            reach = max(abs(columns).max() * 1.25, 7 if any(f.integers for f in families) else 2)
            low, high, margin = -reach, reach, 0
        ends = [low - margin, high + margin]
        given = [end and as_float(evaluate(end)) for end in problem.box.get(v, (None, None))]
        width = ends[1] - ends[0]
        if given[0] is not None:
            ends = [given[0], max(ends[1], given[0] + width / 2)]
        if given[1] is not None:
            ends = [min(ends[0], given[1] - width / 2) if given[0] is None else given[0], given[1]]
        window.append((float(ends[0]), float(ends[1])))
    return window if problem.box else _without_empty_margins(window, field)


def _without_empty_margins(window: Window, field: Field) -> Window:
    grid = np.meshgrid(*(np.linspace(low, high, 101) for low, high in window))
    is_defined = np.isfinite(field.values(*grid))
    if is_defined.sum() < 2:
        return window
    return [
        (
            max(low, axis[is_defined].min() - (high - low) / 25),
            min(high, axis[is_defined].max() + (high - low) / 25),
        )
        for axis, (low, high) in zip(grid, window, strict=True)
    ]


def _choices(family: Family) -> Iterator[list[Expr]]:
    """The residuals, for each choice of the whole numbers."""
    reach = _TURNS if len(family.integers) < 2 else _TURNS // 3
    for chosen in itertools.product(range(-reach, reach + 1), repeat=len(family.integers)):
        values = dict(zip(family.integers, map(build.number, chosen), strict=True))
        yield [substitute(residual, values) for residual in family.residuals]


def marks_of(problem: Problem, findings: Findings, field: Field, window: Window) -> list[Mark]:
    varying = [f for f in findings.families if f.kind == "varies" and f.dimension]
    parts = [part for family in varying for part in family.parts]
    points = [(p, p.irregular == "no derivative") for p in findings.points]
    points += [(p, True) for p in findings.rough_points]
    points += [(part.example, False) for part in parts if part.where.template.startswith("at")]
    marks = [
        Mark(tuple(at.values()), point.value.decimal or 0.0, point.kind, is_rough)
        for point, is_rough in points
        if (at := point.at)
    ]
    for families, is_rough in ((findings.families, False), (findings.rough_sets, True)):
        for family in (family for family in families if not family.dimension):
            for position in _periodic_points(family, problem, window):
                kind = _kind_by_bends(field, position) if family.kind == "varies" else family.kind
                height = float(field.values(*position[:, None])[0])
                marks.append(Mark(tuple(map(float, position)), height, kind, is_rough))
    return [
        mark
        for mark in marks
        if math.isfinite(mark.height)
        and all(low <= x <= high for x, (low, high) in zip(mark.position, window, strict=True))
    ]


def _periodic_points(family: Family, problem: Problem, window: Window) -> Iterator[Array]:
    """Those that formulas give; in one variable also those that an equation does."""
    line = np.linspace(*window[0], _TRACING_GRID * 10)
    for residuals in _choices(family):
        if family.is_explicit:
            origin = [np.zeros(1)] * len(window)
            points = -np.hstack(values_of(residuals, problem.variables, origin))[None]
        elif len(window) == 1:
            values = values_of(residuals, problem.variables, [line])[0]
            (at,) = np.nonzero(values[:-1] * values[1:] < 0)
            share = values[at] / (values[at] - values[at + 1])
            points = (line[at] + share * (line[1] - line[0]))[:, None]
        else:
            return
        yield from points[np.isfinite(points).all(axis=1) & _is_within(family, problem, points.T)]


def _kind_by_bends(field: Field, position: Array) -> str:
    """Only for colouring: the second-derivative test, by differences."""
    steps = 1e-5 * np.eye(len(position))
    ahead, behind = (np.array(field.slopes(*(position + way * steps).T)) for way in (1, -1))
    bends = np.linalg.eigvalsh(np.nan_to_num(ahead - behind)) / 2e-5
    if np.abs(bends).min() < 1e-6:
        return "undecided"
    return "minimum" if bends[0] > 0 else "maximum" if bends[-1] < 0 else "saddle"


def _is_within(family: Family, problem: Problem, coordinates: Array) -> Array:
    sides = values_of([build.ONE, *family.positive], problem.variables, coordinates)
    return np.all([side > 0 for side in sides], axis=0)


def curves(xs: Array, ys: Array, values: Array, level: float) -> list[Array]:
    lines = contour_generator(xs, ys, np.ma.masked_invalid(values)).lines(level)
    return [np.asarray(line) for line in lines]


def traced(
    problem: Problem, findings: Findings, field: Field, window: Window
) -> Iterator[tuple[str, Array]]:
    """The curves of a function of two variables, in stretches of one kind."""
    # A little off centre, so that no curve runs along a line of the grid.
    grid = np.meshgrid(
        *(np.linspace(low - 1e-4 * (high - low), high, _TRACING_GRID) for low, high in window)
    )
    for families, is_rough in ((findings.families, False), (findings.rough_sets, True)):
        for family in families:
            if family.dimension != 1 or len(family.residuals) != 1:
                continue
            for residuals in _choices(family):
                (values,) = values_of(residuals, problem.variables, grid)
                for points in curves(grid[0], grid[1], values, 0):
                    is_drawn = _is_within(family, problem, points.T) & (
                        is_rough | np.isfinite(field.values(*points.T))
                    )
                    kinds = np.full(
                        len(points),
                        "kink" if is_rough and family.kind == "undecided" else family.kind,
                        dtype=object,
                    )
                    if family.kind == "varies":
                        kinds = _kinds_across(field, points, (window[0][1] - window[0][0]) / 100)
                    for kind in dict.fromkeys(kinds[is_drawn]):
                        yield kind, np.where((is_drawn & (kinds == kind))[:, None], points, np.nan)


def _kinds_across(field: Field, points: Array, step: float) -> Array:
    """Only for colouring: whether f bends up or down across a curve, at each of its points."""
    normals = np.gradient(points, axis=0)[:, ::-1] * [1, -1]
    normals *= step / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    left, middle, right = (field.values(*(points + way * normals).T) for way in (-1, 0, 1))
    return np.where(left + right > 2 * middle, "minimum", "maximum").astype(object)
