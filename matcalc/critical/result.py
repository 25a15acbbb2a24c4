"""What `critical_points` returns."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

from matcalc.algebra.numbers.reals import BITS
from matcalc.critical import report
from matcalc.critical.problem import Problem
from matcalc.critical.records import Extreme, Family, Findings, Point
from matcalc.critical.relations import inequality
from matcalc.errors import MatcalcError
from matcalc.notation.formula import Formula
from matcalc.notation.lines import BLANK, Line, Printable, as_text
from matcalc.notation.printing import show
from matcalc.numeric.precision import working_precision

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class CriticalPoints(Printable):
    problem: Problem
    findings: Findings
    formula: Formula

    @property
    def points(self) -> list[Point]:
        """The isolated critical points, ordered by their coordinates."""
        return self.findings.points

    @property
    def families(self) -> list[Family]:
        return self.findings.families

    @property
    def minimum(self) -> Extreme | None:
        """The absolute minimum over the feasible set. None if no constraint is given."""
        return self.findings.extremes.get("minimum")

    @property
    def maximum(self) -> Extreme | None:
        return self.findings.extremes.get("maximum")

    @property
    def complete(self) -> bool:
        """Whether it is proved that no critical point is missing."""
        return self.findings.complete

    @property
    def is_decided(self) -> bool:
        """Whether the list is complete and every kind in it is proved."""
        kinds = [point.kind for point in self.points + self.findings.rough_points]
        every = [self.findings, *(case for _, case in self.findings.cases)]
        every = every if self.problem.constraints else []
        return (
            self.complete
            and "undecided" not in kinds
            and all(family.is_decided for family in self.families)
            and all(one.attained is not None for case in every for one in case.extremes.values())
        )

    def lines(self, steps: bool = False) -> list[Line]:
        lines = report.report(self.problem, self.findings)
        start = lines.index(BLANK) + 1
        return lines[:start] + self._worked() + lines[start:] if steps else lines

    def _worked(self) -> list[Line]:
        from matcalc.critical.constrained.steps import WorkedWithConstraints
        from matcalc.critical.steps import Worked

        worked = WorkedWithConstraints if self.problem.constraints else Worked
        with working_precision(BITS):
            return worked(self.problem, self.findings).lines()

    @property
    def steps(self) -> list[str]:
        """The worked solution: gradient, equations, Hessian and test."""
        return as_text([line for line in self._worked() if line.text])

    def to_dict(self, steps: bool = False) -> dict[str, Any]:
        problem, findings = self.problem, self.findings
        record: dict[str, Any] = {
            "function": show(problem.written),
            "variables": list(problem.names),
            "domain": list(dict.fromkeys(str(inequality(c)) for c in problem.domain)),
            **_listed(findings),
            "doubts": list(findings.doubts),
            "searched": {name: list(ends) for name, ends in findings.searched.items()},
            "warnings": list(problem.warnings),
        }
        if problem.constraints:
            record["constraints"] = [str(c.text) for c in problem.constraints]
        if problem.at is not None:
            record["critical"] = bool(findings.points) if findings.complete else None
        if findings.gradient is not None:
            slopes = list(zip(problem.names, findings.gradient, strict=True))
            record["gradient"] = {name: x.number for name, x in slopes}
            record["exact_gradient"] = {name: x.text for name, x in slopes}
        if findings.cases:
            record["cases"] = [
                {"condition": str(text), **_listed(case)} for text, case in findings.cases
            ]
        return record | {"steps": self.steps} if steps else record

    def to_sympy(self) -> list[dict[Any, Any]]:
        """The points as `sympy.solve(..., dict=True)` gives them; an enclosed one has floats."""
        if self.families or self.findings.cases:
            what = "cases in a parameter" if self.findings.cases else "families of critical points"
            raise MatcalcError(f"a list of solutions cannot hold {what}", hint="see `to_dict()`")
        from matcalc.critical.sympy_values import in_sympy

        return [
            {
                in_sympy(v, self.formula): in_sympy(x.shortest, self.formula)
                for v, x in zip(self.problem.variables, point.coordinates.values(), strict=True)
            }
            for point in self.points
        ]

    def figure(self) -> Figure:
        """For one variable the graph; for two, contours and the surface."""
        from matcalc.critical.plot import draw

        return draw(self.problem, self.findings)

    def image(self, format: str = "svg") -> bytes:
        """The figure as the contents of an SVG, PNG or PDF file."""
        from matcalc.critical.plot import encoded

        return encoded(self.figure(), format)

    def plot(self, path: str | PathLike[str]) -> None:
        """Write the figure to a file, whose ending chooses the format."""
        from matcalc.critical.plot import save

        save(self.figure(), path)


def _listed(findings: Findings) -> dict[str, Any]:
    return {
        "points": list(map(Point.to_dict, findings.points)),
        "families": list(map(Family.to_dict, findings.families)),
        "nondifferentiable": {
            "points": list(map(Point.to_dict, findings.rough_points)),
            "sets": list(map(Family.to_dict, findings.rough_sets)),
        },
        "complete": findings.complete,
        **{kind: extreme.to_dict() for kind, extreme in findings.extremes.items()},
    }
