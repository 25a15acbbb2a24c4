"""The worked solution, in the order in which a course sets it out."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence

from flint import arb_mat

from matcalc.algebra import polynomials as poly
from matcalc.algebra.budget import budget
from matcalc.algebra.groebner import groebner
from matcalc.algebra.numbers.evaluation import evaluate
from matcalc.algebra.numbers.linear import determinant
from matcalc.algebra.numbers.reals import Undefined
from matcalc.budget import Undecided
from matcalc.calculus.entries import written_out
from matcalc.critical.objective import Objective
from matcalc.critical.problem import Problem
from matcalc.critical.recording import value_of
from matcalc.critical.records import Findings, Point, Value
from matcalc.critical.report import described, equated_hessian, position, verdict
from matcalc.critical.solving.lifting import Lifting, rational_function
from matcalc.critical.solving.smooth_pieces import kink_arguments
from matcalc.critical.solving.systems import System
from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import symbols_in
from matcalc.notation.lines import BLANK, Line
from matcalc.notation.printing import show
from matcalc.notation.sentences import Grid, Subscripted, Text, joined, say
from matcalc.simplify import tidy

_BUDGET = 20_000
_LONGEST = 300  # characters in an intermediate result


class Worked:
    def __init__(self, problem: Problem, findings: Findings) -> None:
        self._problem, self._findings = problem, findings
        self._variables = problem.variables
        self._symbols = [*problem.variables, *problem.parameters]
        self._function = Objective(problem.formula, problem.variables)

    def stages(self) -> Iterator[tuple[Text, Iterator[Text]]]:
        yield say("The first derivatives"), self._gradient()
        if self._problem.at is None:
            yield say("Set them to zero, and solve"), self._equations()
        if self._findings.points or self._findings.families:
            yield say("The second derivatives"), self._hessian()
        if any(point.hessian for point in self._findings.points):
            yield say("The second-derivative test"), self._tests()

    def lines(self) -> list[Line]:
        stages = [(title, list(body)) for title, body in self.stages()]
        lines = []
        for number, (title, body) in enumerate(stages, 1):
            lines += [
                Line(say("{}. {}", number, title), tone="heading"),
                *(Line(text, 1) for text in body),
                BLANK,
            ]
        return [*lines, Line(say("{}. Conclusion", len(stages) + 1), tone="heading")]

    def _tidied(self, formula: Expr) -> Expr:
        """Multiplied out if it is a polynomial that is no longer so."""
        forms = [tidy(formula)]
        with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
            if (ratio := rational_function(formula, self._symbols)) is not None:
                lifting = Lifting([], self._symbols)
                forms.insert(
                    0,
                    build.div(
                        lifting.formula(ratio.numerator),
                        lifting.factored_formula(ratio.denominator),
                    ),
                )
        return forms[0] if len(show(forms[0])) <= 1.5 * len(show(forms[-1])) else forms[-1]

    def _derivative(self, *by: Expr) -> Text:
        if len(self._variables) == 1:
            return say("f{}", "′″"[len(by) - 1])
        return say("{}", Subscripted("f", by))

    def _gradient(self) -> Iterator[Text]:
        for v, slope in zip(self._variables, self._function.gradient, strict=True):
            yield say("${} = {}$", self._derivative(v), self._tidied(slope))

    def _equations(self) -> Iterator[Text]:
        with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
            yield from list(self._simplified_equations())
        findings = self._findings
        found = [(say("${}$", position(p)), p.conditions) for p in findings.points]
        found += [(described(family), family.conditions) for family in findings.families]
        if any(x.exact is None for point in findings.points for x in point.coordinates.values()):
            yield say("there is no closed form; interval arithmetic encloses each solution")
        where = (
            " in the box" if self._problem.box else " in the domain" * bool(self._problem.domain)
        )
        where += " away from the kinks" * bool(kink_arguments(self._problem.formula))
        if not found:
            yield say(
                "there is no real solution{}" if findings.complete else "no solution was found{}",
                where,
            )
        for text, conditions in found:
            yield say(
                "solution{}: {}", say(" for ${}$", conditions[0]) if conditions else where, text
            )

    def _simplified_equations(self) -> Iterator[Text]:
        system = System(self._function.gradient, self._symbols, self._problem.smooth_conditions)
        lifting, equations = system.lifting, []
        for v, (top, bottom) in zip(self._variables, system.ratios, strict=True):
            factors = system.factors(top, {})
            if factors is None:
                yield say("${} = 0$ holds everywhere", self._derivative(v))
            elif not factors:
                yield say("${}$ is never 0", self._derivative(v))
                return
            else:
                equations.append(math.prod(factors))
                product = lifting.factored_formula(math.prod(factors))
                is_cut = len(factors) < len(poly.factors(top)) or not bottom.is_one()
                remark = ", leaving out factors that are never 0" * is_cut
                yield say("${} = 0$ when ${} = 0${}", self._derivative(v), product, remark)
        last = len(self._variables) - 1
        if (
            lifting.is_rational
            and all(len(poly.variables_in(p)) > 1 for p in equations)
            and last
            and equations
        ):
            with contextlib.suppress(Undecided):
                lowest = groebner(equations, range(len(self._symbols)))[0]
                if lowest.is_constant():
                    yield say("these equations contradict one another")
                    return
                formula = lifting.factored_formula(math.prod(poly.factors(lowest)))
                if poly.variables_in(lowest)[:1] == [last] and len(show(formula)) < _LONGEST:
                    yield say(
                        "eliminating ${}$ leaves ${} = 0$", joined(self._variables[:-1]), formula
                    )

    def _hessian(self) -> Iterator[Text]:
        variables = self._variables
        rows = [list(map(self._tidied, row)) for row in self._function.hessian]
        if len(variables) > 2:
            yield say("$H = {}$", Grid(tuple(map(tuple, rows))))
            return
        for i, j in [(0, 0), (1, 1), (0, 1)][: 2 * len(variables) - 1]:
            yield say("${} = {}$", self._derivative(variables[i], variables[j]), rows[i][j])
        if len(variables) == 2:
            x, y = variables
            whole = self._tidied(
                build.sub(build.mul(rows[0][0], rows[1][1]), build.power(rows[0][1], build.TWO))
            )
            value = say(" = {}", whole) if len(show(whole)) < _LONGEST else Text("")
            yield say(
                "$D = {} {} − {}²{}$",
                self._derivative(x, x),
                self._derivative(y, y),
                self._derivative(x, y),
                value,
            )

    def _tests(self) -> Iterator[Text]:
        for point in self._findings.points:
            if point.hessian is not None:
                evidence = self._evidence(point, point.hessian)
                facts = say("{}at ${}$: {}", case_of(point), position(point), evidence)
                if point.test == "inconclusive":
                    yield say("{}, so the test is inconclusive", facts)
                    yield say("  {}: {}", point.reason, verdict(point))
                else:
                    yield say("{}, so it is a {}", facts, verdict(point))

    def _evidence(self, point: Point, hessian: Sequence[Sequence[Value]]) -> Text:
        signs, x = point.eigenvalue_signs, self._variables[0]
        if signs is None:
            return say("the signs of the Hessian's eigenvalues could not be told")
        corner = say(
            "${} {}{}$", self._derivative(x, x), hessian[0][0].equated(), compared(signs[0])
        )
        if len(hessian) == 1:
            return corner
        minors = [
            self._minor([row[:size] for row in hessian[:size]])
            for size in range(1, len(hessian) + 1)
        ]
        if 0 in signs:
            minors[-1] = Value(0.0, build.ZERO)
        if len(hessian) == 2:
            whole = say("$D {}{}$", minors[1].equated(), compared(math.prod(signs)))
            return say("{} and {}", whole, corner) if math.prod(signs) > 0 else whole
        listed = joined(
            (
                say("{} {}", Subscripted("Δ", (size,)), minor.equated())
                for size, minor in enumerate(minors, 1)
            ),
            "$, $",
        )
        pattern = {
            "minimum": "all positive",
            "maximum": "alternating from negative",
            "saddle": "and $H$ has eigenvalues of both signs",
            "inconclusive": "and $H$ is semidefinite",
        }[point.test]
        return say(
            "$H {}$ has the leading minors ${}$, {}", equated_hessian(point), listed, say(pattern)
        )

    def _minor(self, rows: Sequence[Sequence[Value]]) -> Value:
        entries = [x for row in rows for x in row]
        if any(x.exact is not None and symbols_in(x.exact) for x in entries):
            matrix = build.explicit([[x.exact or build.ZERO for x in row] for row in rows])
            return Value(None, self._tidied(written_out(build.det(matrix), {})))
        with contextlib.suppress(Undecided), budget(_BUDGET):
            if all(x.exact is not None for x in entries):
                return value_of(
                    determinant([[evaluate(x.exact) for x in row if x.exact] for row in rows])
                )
        return Value(float(arb_mat([[x.decimal or 0.0 for x in row] for row in rows]).det()), None)


def case_of(point: Point) -> Text:
    return say("for ${}$, ", point.conditions[0]) if point.conditions else Text("")


def compared(side: int) -> str:
    return ("", " > 0", " < 0")[side]
