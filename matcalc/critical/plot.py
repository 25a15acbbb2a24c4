"""Pictures of a function and its critical points. Nothing here touches pyplot's global state."""

from __future__ import annotations

import io
import itertools
import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from matcalc.critical.canvas import Figure, default_settings

# isort: split
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.lines import Line2D
from mpl_toolkits.mplot3d.art3d import Poly3DCollection  # type: ignore[import-untyped]

from matcalc.critical.plot_constraints import has_room, outlines, touching_levels
from matcalc.critical.plot_data import Field, Mark, curves, marks_of, traced, window_for
from matcalc.critical.problem import Problem
from matcalc.critical.records import Findings
from matcalc.errors import MatcalcError
from matcalc.notation.printing import show

FORMATS = ("png", "svg", "pdf")

# Okabe and Ito's colours, and a shape for each kind, so that colour is never the only sign.
_STYLES = {
    "minimum": ("#0072B2", "v"),
    "maximum": ("#D55E00", "^"),
    "saddle": ("#009E73", "X"),
    "undecided": ("#555555", "o"),
}
_GUIDES: dict[str, dict[str, Any]] = {
    "constraint": {"color": "#111111", "linewidth": 2},
    "level of an extremum": {"color": "#555555", "linewidth": 1.3, "linestyle": "--"},
}
_MOST_LABELS = 12
_GRID = 301


@default_settings()
def draw(problem: Problem, findings: Findings) -> Figure:
    if problem.parameters:
        name = show(problem.parameters[0], "ascii")
        raise MatcalcError(
            "a plot needs a value for the parameter", hint=f'as in --let "{name} = 1"'
        )
    if len(problem.variables) > 2:
        raise MatcalcError("only functions of one or two variables can be plotted")
    field = Field(problem)
    window = window_for(problem, findings, field)
    marks = marks_of(problem, findings, field, window)
    is_graph = len(window) == 1
    figure = Figure(figsize=(7.5, 4.8) if is_graph else (11.5, 5.4), layout="constrained")
    title = f"f({', '.join(map(show, problem.variables))}) = {show(problem.written)}"
    if problem.constraints:
        title += f"  subject to  {', '.join(str(c.text) for c in problem.constraints)}"
    figure.suptitle(title if len(title) < 110 else f"{title[:108]}…", parse_math=False)
    with np.errstate(all="ignore"):
        fill = _graph if is_graph else _map_and_surface
        drawn = fill(figure, problem, findings, field, window, marks)
    handles = _legend(marks, drawn)
    if handles:
        figure.legend(
            handles=handles, loc="outside lower center", ncols=min(len(handles), 5), frameon=False
        )
    return figure


@default_settings()
def encoded(figure: Figure, format: str) -> bytes:
    if format not in FORMATS:
        raise MatcalcError(
            f"a plot cannot be written as {format[:20]!r}",
            hint="end the file's name in .png, .svg or .pdf",
        )
    contents = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    figure.savefig(contents, format=format, dpi=130, metadata=undated)
    return contents.getvalue()


def save(figure: Figure, path: str | PathLike[str]) -> None:
    contents = encoded(figure, Path(path).suffix.lower().lstrip("."))
    try:
        Path(path).write_bytes(contents)
    except OSError as fault:
        raise MatcalcError(f"cannot write {path}: {fault.strerror}") from None


def _marker(mark: Mark, size: float) -> dict[str, Any]:
    colour, shape = _STYLES[mark.kind]
    face, edge = ("white", colour) if mark.is_rough else (colour, "white")
    return {
        "marker": shape,
        "markersize": size,
        "markerfacecolor": face,
        "markeredgecolor": edge,
        "markeredgewidth": 1.5 if mark.is_rough else 0.8,
        "linestyle": "none",
    }


def _legend(marks: Sequence[Mark], drawn: Sequence[str]) -> list[Line2D]:
    examples = {(mark.kind, mark.is_rough): mark for mark in marks}
    handles = [
        Line2D(
            [],
            [],
            label=kind + ", no derivative" * is_rough,
            **_marker(examples[kind, is_rough], 10),
        )
        for is_rough, kind in itertools.product((False, True), _STYLES)
        if (kind, is_rough) in examples
    ]
    plurals = {
        "minimum": "minima",
        "maximum": "maxima",
        "saddle": "saddles",
        "undecided": "critical points",
    }
    handles += [
        Line2D([], [], color=_STYLES[k][0], linewidth=3, label=f"{plurals[k]}, not isolated")
        for k in _STYLES
        if k in drawn
    ]
    handles += [
        Line2D([], [], label=name, **style) for name, style in _GUIDES.items() if name in drawn
    ]
    if "kink" in drawn:
        handles.append(
            Line2D([], [], color="black", linestyle="--", linewidth=1, label="kink or edge")
        )
    return handles


def _heights(
    values: Any, findings: Findings, marks: Sequence[Mark], share: float
) -> tuple[float, float]:
    """A range that shows the critical values, and is not swamped by the far field or a pole."""
    finite = values[np.isfinite(values)]
    if not finite.size:
        raise MatcalcError("the function has no values to draw in this window", hint="give a --box")
    levels = [mark.height for mark in marks if math.isfinite(mark.height)]
    values_on_families = (family.value and family.value.number for family in findings.families)
    levels += [x for x in values_on_families if x is not None and finite.min() <= x <= finite.max()]
    low, high = np.quantile(finite, [share, 1 - share])
    if len(levels) > 1 and (span := max(levels) - min(levels)) > 1e-9 * (high - low):
        low, high = max(low, min(levels) - 2 * span), min(high, max(levels) + 2 * span)
    low, high = min([low, *levels]), max([high, *levels])
    reach = (high - low) / 2
    low, high = (
        (finite.min() if finite.min() > low - reach else low),
        (finite.max() if finite.max() < high + reach else high),
    )
    return (
        (float(low), float(high))
        if high - low > 1e-12 * max(abs(low), 1e-300)
        else (float(low) - 1, float(high) + 1)
    )


def _label(axes: Any, mark: Mark, position: Sequence[float]) -> None:
    text = f"({', '.join(f'{x + 0.0:.3g}' for x in position)})".replace("-", "−")
    axes.annotate(
        text,
        position,
        xytext=(0, -17 if mark.kind == "minimum" else 9),
        textcoords="offset points",
        ha="center",
        fontsize=8,
        bbox={"facecolor": "white", "alpha": 0.7, "edgecolor": "none", "pad": 1},
    )


def _graph(
    figure: Figure,
    problem: Problem,
    findings: Findings,
    field: Field,
    window: Sequence[tuple[float, float]],
    marks: Sequence[Mark],
) -> list[str]:
    axes = figure.add_subplot()
    xs = np.union1d(np.linspace(*window[0], 3001), [mark.position[0] for mark in marks])
    ys = field.values(xs)
    if problem.constraints:
        is_feasible = has_room(problem, [xs]) & (not problem.equations)
        axes.plot(xs, np.where(is_feasible, np.nan, ys), color="#999999", linestyle=":")
        ys = np.where(is_feasible, ys, np.nan) if is_feasible.any() else ys
    low, high = _heights(ys, findings, marks, 0.04)
    is_jump = np.abs(np.diff(ys, append=ys[-1])) > (high - low) / 4
    axes.plot(
        xs,
        np.where(is_jump & (np.diff(ys, append=ys[-1]) * field.slopes(xs)[0] <= 0), np.nan, ys),
        color="#333333",
    )
    is_flat = (field.slopes(xs)[0] == 0) & np.isfinite(ys)
    has_plateau = any(family.dimension for family in findings.families)
    if has_plateau:
        axes.plot(xs, np.where(is_flat, ys, np.nan), color=_STYLES["undecided"][0], linewidth=3)
    for mark in marks:
        axes.plot(
            *mark.position,
            mark.height,
            **_marker(mark, 11 if len(marks) < 40 else 6),
            zorder=5,
            clip_on=False,
        )
        if len(marks) <= _MOST_LABELS:
            _label(axes, mark, (*mark.position, mark.height))
    margin = (high - low) / 8
    axes.set(
        xlim=window[0],
        ylim=(low - margin, high + margin),
        xlabel=show(problem.variables[0]),
        ylabel="f",
    )
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return ["undecided"] * has_plateau


def _in_reach(heights: Any, low: float, high: float) -> Any:
    slack = (high - low) / 100
    return np.where((heights >= low - slack) & (heights <= high + slack), heights, np.nan)


def _surface(axes: Any, xs: Any, ys: Any, zs: Any, reach: tuple[float, float], colour: Any) -> None:
    """Facets out of reach, and those across a pole, are left out rather than flattened."""
    low, high = reach
    nodes = np.stack([xs, ys, zs], axis=-1)[::3, ::3]
    facets = np.stack(
        [nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]], axis=2
    ).reshape(-1, 4, 3)
    least, most = facets[..., 2].min(axis=1), facets[..., 2].max(axis=1)
    facets = facets[(most >= low) & (least <= high) & (most - least < high - low)]
    if not len(facets):
        return
    facets[..., 2] = np.clip(facets[..., 2], low, high)
    scaled = facets / [np.ptp(xs), np.ptp(ys), 1.5 * (high - low)]
    normals = np.cross(scaled[:, 2] - scaled[:, 0], scaled[:, 3] - scaled[:, 1])
    light = np.abs(normals @ [-0.3, -0.5, 0.81]) / np.linalg.norm(normals, axis=1)
    shades = colour(facets[..., 2].mean(axis=1))[:, :3] * (0.62 + 0.38 * light[:, None])
    axes.add_collection3d(
        Poly3DCollection(
            facets, facecolors=shades, edgecolors=shades, linewidth=0.2, rasterized=True
        )
    )


def _map_and_surface(
    figure: Figure,
    problem: Problem,
    findings: Findings,
    field: Field,
    window: Sequence[tuple[float, float]],
    marks: Sequence[Mark],
) -> list[str]:
    plan, solid = (
        figure.add_subplot(1, 2, 1),
        figure.add_subplot(1, 2, 2, projection="3d", computed_zorder=False),
    )
    xs, ys = np.meshgrid(*(np.linspace(*side, _GRID) for side in window))
    zs = field.values(xs, ys)
    low, high = _heights(zs, findings, marks, 0.06)
    # Levels by area as well as by height, so that shallow features show beside steep walls.
    shown, steps = zs[(zs >= low) & (zs <= high)], np.linspace(0, 1, 23)
    by_area = np.quantile(shown, steps) if shown.size else low
    levels = np.unique(0.8 * by_area + 0.2 * (low + (high - low) * steps))
    colours = ListedColormap(colormaps["RdYlBu_r"](np.linspace(0.17, 0.74, len(levels) + 1)))
    scale = BoundaryNorm(levels, colours.N, extend="both")
    filled = plan.contourf(xs, ys, zs, levels, cmap=colours, norm=scale, extend="both")
    plan.contour(xs, ys, zs, levels, colors="#444444", linewidths=0.35, linestyles="solid")
    figure.colorbar(filled, ax=plan, format="%.3g", shrink=0.9, pad=0.02, ticks=levels[1::4])
    is_feasible = has_room(problem, [xs, ys])
    raised = np.where(is_feasible, zs, np.nan)
    _surface(solid, xs, ys, raised, (low, high), lambda heights: colours(scale(heights)))

    drawn = []
    if problem.constraints:
        plan.contourf(xs, ys, is_feasible, [-1, 0.5], colors="white", alpha=0.7, zorder=2)
        for level, kind in list(touching_levels(marks).items())[:_MOST_LABELS]:
            for points in curves(xs, ys, zs, level):
                plan.plot(*points.T, color=_STYLES[kind][0], linewidth=1.3, linestyle="--")
                drawn.append("level of an extremum")
        for points in outlines(problem, xs, ys):
            heights = field.values(*np.nan_to_num(points).T)
            points = np.where(np.isfinite(heights)[:, None], points, np.nan)
            plan.plot(*points.T, **_GUIDES["constraint"])
            solid.plot(*points.T, _in_reach(heights, low, high), **_GUIDES["constraint"], zorder=4)
            drawn.append("constraint")
    for kind, points in traced(problem, findings, field, window):
        style: dict[str, Any] = (
            {"color": "black", "linestyle": "--", "linewidth": 1}
            if kind == "kink"
            else {"color": _STYLES[kind][0], "linewidth": 3}
        )
        plan.plot(*points.T, **style)
        solid.plot(*points.T, _in_reach(field.values(*points.T), low, high), **style, zorder=4)
        drawn.append(kind)
    size = 11 if len(marks) < 30 else 8 if len(marks) < 100 else 4
    for mark in marks:
        plan.plot(*mark.position, **_marker(mark, size), zorder=5, clip_on=False)
        solid.plot(*mark.position, mark.height, **_marker(mark, size * 0.85), zorder=5)
        if len(marks) <= _MOST_LABELS:
            _label(plan, mark, mark.position)
    x, y = map(show, problem.variables)
    plan.set(xlim=window[0], ylim=window[1], xlabel=x, ylabel=y)
    widths = [side[1] - side[0] for side in window]
    if max(widths) < 2 * min(widths):
        plan.set_aspect("equal")
    solid.set(xlim=window[0], ylim=window[1], zlim=(low, high), xlabel=x, ylabel=y, zlabel="f")
    solid.set_box_aspect((1, 1, 0.65), zoom=0.95)
    solid.view_init(elev=38, azim=-62)
    solid.locator_params(nbins=5)
    return drawn
