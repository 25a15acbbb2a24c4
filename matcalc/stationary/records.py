"""What `critical_points` returns for vectors and matrices of any size."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

from matcalc.convex.records import Convexity, reading_of
from matcalc.critical.kinds.verdicts import Kind
from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.conditions import Condition, Relation
from matcalc.expr.nodes import Expr, Symbol
from matcalc.notation.formula import Formula
from matcalc.notation.lines import Line, Printable, as_text
from matcalc.notation.printing import show, show_relation
from matcalc.notation.sentences import Text, listed, say
from matcalc.stationary.demands import Demand
from matcalc.stationary.kinds import Judgement
from matcalc.stationary.solving import Solution, Solved
from matcalc.stationary.textbook_form import Means

_WIDEST_LABEL = 44  # characters, for the solution to follow on the same line


@dataclass(frozen=True)
class MatrixPoint:
    """A solution in closed form; with slack, an affine family of them."""

    solution: Solution
    demands: tuple[Demand, ...]
    judgement: Judgement
    names: dict[Symbol, str]
    exact_value: Expr | None = None
    at = None  # it has no numbers

    @property
    def exact(self) -> dict[str, str]:
        return {self.names[x]: show(value) for x, value in self.solution.values.items()}

    @property
    def kind(self) -> Kind:
        return self.judgement.kind

    @property
    def conditions(self) -> list[str]:
        return [str(say("{}", one)) for one in (*self.demands, *self.judgement.provided)]

    def to_dict(self) -> dict[str, Any]:
        slack = self.solution.slack
        test = self.kind if self.judgement.is_by_hessian else None
        record = {
            "exact": self.exact,
            "conditions": self.conditions,
            "value": None,
            "exact_value": self.exact_value and show(self.exact_value),
            "test": test if slack is None else "inconclusive",
            "kind": self.kind,
            "global": self.judgement.is_global,
            "reason": str(self.judgement.reason),
            "proved": self.solution.is_proved,
        }
        if slack is None:
            return record
        *others, last = (Relation(x, "=", value) for x, value in self.solution.steps.items())
        offset = build.matmul(slack.left, build.sub(last.left, last.right), slack.right)
        equations = [Relation(offset, "=", build.zero(offset.shape))] * (not build.is_zero(offset))
        equations += others
        return record | {"equations": list(map(show_relation, equations))}


@dataclass(frozen=True, repr=False)
class MatrixCriticalPoints(Printable):
    formula: Formula
    gradients: dict[Symbol, Expr]
    equations: list[Relation]
    convexity: Convexity | None
    summary: Text | None  # what holds for every solution
    solved: Solved | None = None
    points: list[MatrixPoint] = field(default_factory=list)
    families: list[MatrixPoint] = field(default_factory=list)
    complete: bool = False
    notes: list[Text] = field(default_factory=list)
    kinks: list[Condition] = field(default_factory=list)  # what the gradient needs
    lagrangian: Expr | None = None  # under constraints, the gradients are its own
    extremes: dict[str, Text] = field(default_factory=dict)  # where, if they have no formula

    @property
    def is_decided(self) -> bool:
        return self.complete and all(point.kind != "undecided" for point in self.points)

    def lines(self, steps: bool = False) -> list[Line]:
        lines = list(self._worked()) if steps else []
        lines += [Line(say("L = {}", self.lagrangian))] if self.lagrangian else []
        name = "$∇L = 0$" if self.lagrangian else "∇f = 0"
        heading = say(f"{name}  ⇔  {{}}", listed(map(Means.plain, self.equations)))
        if self.kinks:
            heading = say("where {}:  {}", listed(self.kinks), heading)
        lines.append(Line(heading, tone="heading"))
        lines += [Line(self.summary)] if self.summary else []
        lines += [Line(text, 1, kind) for kind, text in self.extremes.items()]
        lines += self._solutions()
        lines += [Line(say("note: {}", note), tone="doubt") for note in self.notes]
        return lines + reading_of(self.formula)

    def _worked(self) -> Iterator[Line]:
        yield Line(say("f = {}", self.formula.expr))
        for variable, gradient in self.gradients.items():
            yield Line(
                say(
                    f"the gradient{' of $L$' * bool(self.lagrangian)} by {{}} is {{}}",
                    variable,
                    gradient,
                )
            )
        for variable, equation, _ in self.solved.stages if self.solved else ():
            if equation.relation not in self.equations:
                yield Line(say("for {}, that comes to {}", variable, equation.relation))
        if self.convexity and self.convexity.certificate:
            yield Line(self.convexity.headline)
            yield from (Line(sentence, 1) for sentence in self.convexity.certificate)
        solutions = [one.solution for one in (*self.points, *self.families)]
        if solutions and all(solution.is_proved for solution in solutions):
            name = "$∇L = 0$" if self.lagrangian else "∇f = 0"
            yield Line(say(f"each solution below, put back in, is proved to give {name}"))

    @property
    def steps(self) -> list[str]:
        return as_text(list(self._worked()))

    def _solutions(self) -> Iterator[Line]:
        distinct = list({id(point.solution): point for point in self.points}.values())
        means = Means(self.formula)
        labels = [means.label(point.demands) for point in distinct]
        labels += [means.label(x.solution.needs, bool(distinct)) for x in self.families]
        width = max((len(str(label)) for label in labels), default=0)
        for label, point in zip(labels, [*distinct, *self.families], strict=True):
            is_unique = len(distinct) == 1 and point.solution.slack is None
            assignments = means.assignments(point.solution, is_unique)
            if width > _WIDEST_LABEL or len(assignments) > 1:
                yield from [Line(label, 1)] if str(label) else []
                yield from (Line(one, 1 + bool(str(label))) for one in assignments)
            else:
                gap = " " * (width - len(str(label)) + 2 * bool(width))
                yield Line(say(f"{{}}{gap}{{}}", label, assignments[0]), 1)
            for one in (*self.points, *self.families) if self.summary is None else ():
                if one.solution is point.solution:
                    provided, reason = one.judgement.provided, one.judgement.reason
                    yield Line(
                        say("{}: {}", listed(provided), reason) if provided else reason, 2, one.kind
                    )
            if self.lagrangian and point.exact_value:
                yield Line(say("f = {}", point.exact_value), 2)
        if means.used:
            yield Line(say("where {}", listed(means.used.values())), 1)
        if self.complete and any(one.solution.needs for one in self.families or self.points):
            yield Line(say("in any other case there is no critical point"), 1)

    def to_dict(self, steps: bool = False) -> dict[str, Any]:
        record: dict[str, Any] = {
            "function": show(self.formula.expr),
            "variables": [show(variable) for variable in self.formula.variables],
            "gradient": {show(x): show(gradient) for x, gradient in self.gradients.items()},
            "equations": list(map(show_relation, self.equations)),
            "convexity": self.convexity and self.convexity.verdict,
            "summary": self.summary and str(self.summary),
            "points": [point.to_dict() for point in self.points],
            "families": [family.to_dict() for family in self.families],
            "complete": self.complete,
            "doubts": list(map(str, self.notes)),
            "warnings": list(self.formula.warnings),
            "let": self.formula.let,
        }
        if self.lagrangian:
            record["lagrangian"] = show(self.lagrangian)
        if self.lagrangian or self.extremes:
            record |= {kind: self._extreme(kind) for kind in ("minimum", "maximum")}
        return record | {"steps": self.steps} if steps else record

    def _extreme(self, kind: str) -> dict[str, Any]:
        best = [x for x in self.points if x.kind == kind and x.judgement.is_global]
        is_attained = kind in self.extremes or any(not point.conditions for point in best)
        return {
            "attained": is_attained or None,
            "value": None,
            "exact_value": best[0].to_dict()["exact_value"] if best else None,
            "points": [point.to_dict() for point in best],
        }

    def to_sympy(self) -> list[dict[Any, Any]]:
        """For each isolated solution, SymPy's symbols with their closed forms."""
        from matcalc.notation.to_sympy import to_sympy

        def converted(expr: Expr) -> Any:
            return to_sympy(expr, self.formula.keywords, self.formula.originals)

        solutions = {id(point.solution): point.solution.values for point in self.points}
        return [{converted(x): converted(v) for x, v in one.items()} for one in solutions.values()]

    def figure(self) -> NoReturn:
        raise MatcalcError(
            "only functions of one or two numbers can be plotted",
            hint="to see a fit to data, use `matcalc minimize --plot`",
        )

    def image(self, format: str = "svg") -> NoReturn:
        self.figure()

    def plot(self, path: Any) -> NoReturn:
        self.figure()
