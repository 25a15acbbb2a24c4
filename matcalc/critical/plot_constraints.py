"""The feasible set in a plot, with the level curves of f that touch it at the candidates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from matcalc.critical.plot_data import Array, Mark, curves, values_of
from matcalc.critical.problem import Problem


def has_room(problem: Problem, coordinates: Sequence[Array]) -> Array:
    """Where every inequality holds."""
    sides = values_of([c.slack for c in problem.inequalities], problem.variables, coordinates)
    return np.all([np.ones_like(coordinates[0], bool), *(x >= 0 for x in sides)], axis=0)


def outlines(problem: Problem, xs: Array, ys: Array) -> Iterator[Array]:
    """The feasible stretches of the equations' curves; without equations, of the boundary."""
    for constraint in problem.equations or problem.inequalities:
        (values,) = values_of([constraint.slack], problem.variables, [xs, ys])
        others = [c.slack for c in problem.inequalities if c is not constraint]
        for line in curves(xs, ys, values, 0):
            sides = values_of([constraint.slack, *others], problem.variables, line.T)[1:]
            is_shown = np.all([np.ones(len(line), bool), *(x >= 0 for x in sides)], axis=0)
            yield np.where(is_shown[:, None], line, np.nan)


def touching_levels(marks: Sequence[Mark]) -> dict[float, str]:
    """The values of f at the extrema, each with its kind."""
    return {float(f"{m.height:.9g}"): m.kind for m in marks if m.kind in ("minimum", "maximum")}
