"""The worked solution under constraints: Lagrangian, systems, bordered Hessians and candidates."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence

from flint import arb

from matcalc.algebra.budget import budget
from matcalc.algebra.numbers.evaluation import evaluate, evaluate_all
from matcalc.algebra.numbers.linear import determinant
from matcalc.algebra.numbers.reals import Real, Undefined, known_sign
from matcalc.budget import Undecided
from matcalc.calculus.derive import gradient
from matcalc.critical import report
from matcalc.critical.problem import Constraint
from matcalc.critical.recording import value_of
from matcalc.critical.records import Family, Point
from matcalc.critical.solving.dependence import dependent_gradients
from matcalc.critical.solving.smooth_pieces import kink_arguments
from matcalc.critical.solving.solutions import replaced
from matcalc.critical.solving.systems import System
from matcalc.critical.steps import Worked, case_of, compared
from matcalc.expr import build, nodes
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import symbols_in
from matcalc.notation.sentences import Grid, Subscripted, Text, joined, say

_BUDGET = 20_000
_MOST_ROWS = 60

Active = tuple[Constraint, ...]


class WorkedWithConstraints(Worked):
    def stages(self) -> Iterator[tuple[Text, Iterator[Text]]]:
        problem, points = self._problem, self._findings.points
        equations, most = tuple(problem.equations), len(self._variables)
        if problem.at is not None:
            yield from self._at_one_point()
            return
        yield from self._lagrange(equations)
        for wall in problem.inequalities if len(equations) + 1 < most else ():
            edge = say("${} = {}$", wall.left, wall.right)
            yield say("On the boundary {}", edge), self._on_boundary((*equations, wall))
        wider = dict.fromkeys(
            [*map(self._active, points), *map(self._active, self._findings.families)]
        )
        for active in (one for one in wider if len(equations) + 1 < len(one) < most):
            edges = joined(
                (say("${} = {}$", c.left, c.right) for c in active if c.sign != "="), " and "
            )
            yield say("Where {}", edges), self._on_boundary(active)
        regular = [p for p in points if not p.irregular or len(p.active or ()) > most]
        if corners := [p for p in regular if len(p.active or ()) >= max(most, len(equations) + 1)]:
            yield (
                say("The ends" if most - len(equations) == 1 else "The corners"),
                map(_with_multipliers, corners),
            )
        if irregular := [p for p in points if p not in regular]:
            yield say("Where Lagrange's method fails"), map(_why_irregular, irregular)
        if any(map(self._has_bordered_test, points)):
            yield say("The bordered Hessian"), self._bordered(equations)
        if points or self._findings.families:
            yield say("The candidates"), self._table()

    def _at_one_point(self) -> Iterator[tuple[Text, Iterator[Text]]]:
        yield say("The first derivatives"), self._gradient()
        for point in self._findings.points:
            if point.multipliers:
                yield say("The Lagrangian"), self._lagrange_system(self._active(point))
            if self._has_bordered_test(point):
                yield say("The bordered Hessian"), self._bordered(self._active(point))

    def _has_bordered_test(self, point: Point) -> bool:
        problem = self._problem
        is_numeric = not problem.inequalities and not problem.parameters
        return is_numeric and 0 < len(point.multipliers or ()) < len(self._variables)

    def _lagrange_system(self, active: Active) -> Iterator[Text]:
        yield say("$L = {}$", self._lagrangian(active))
        yield from self._system(active)

    def _active(self, found: Point | Family) -> Active:
        return tuple(c for c in self._problem.constraints if c.text in (found.active or ()))

    def _lagrangian(self, active: Active) -> Expr:
        names = self._problem.multipliers
        terms = (build.mul(names[c], build.sub(c.left, c.right)) for c in active)
        return build.add(self._problem.formula, *map(build.neg, terms))

    def _lagrange(self, equations: Active) -> Iterator[tuple[Text, Iterator[Text]]]:
        inside = " inside the region" * bool(self._problem.inequalities)
        if equations:
            yield say("The Lagrangian"), iter([say("$L = {}$", self._lagrangian(equations))])
            yield say("Set its derivatives to zero"), self._system(equations)
        else:
            yield say("The first derivatives"), self._gradient()
        title = say("Solve{}" if equations else "Where they are zero{}", inside)
        yield title, itertools.chain(self._eliminated(equations), self._solutions(equations))

    def _eliminated(self, active: Active) -> Iterator[Text]:
        problem, left = self._problem, []
        with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
            slacks = [c.slack for c in active]
            minors = dependent_gradients(problem.formula, slacks, self._variables, len(active))
            system = System(
                minors, [*self._variables, *problem.parameters], problem.smooth_conditions
            )
            factored = (system.factors(ratio.numerator, {}) for ratio in system.ratios)
            one = system.lifting.ring.constant(1)
            left = [
                system.lifting.factored_formula(math.prod(f, start=one))
                for f in factored
                if f is not None
            ]
        if not active or not 0 < len(left) <= 3 or build.ONE in left or kink_arguments(*left):
            return
        names = joined(problem.multipliers[c] for c in active)
        yield say(
            "eliminating ${}$ leaves ${} = 0$", names, joined(dict.fromkeys(left), " = 0$, $")
        )

    def _system(self, active: Active) -> Iterator[Text]:
        multipliers = [self._problem.multipliers[c] for c in active]
        self._symbols = [*self._variables, *self._problem.parameters, *multipliers]
        lagrangian = self._lagrangian(active)
        for v in (*self._variables, *multipliers):
            slope = self._tidied(gradient(lagrangian, v))
            yield say("${} = {} = 0$", Subscripted("L", (v,)), slope)

    def _solutions(self, active: Active) -> Iterator[Text]:
        findings = self._findings
        points = [p for p in findings.points if p.multipliers is not None]
        found = [_with_multipliers(p) for p in points if set(self._active(p)) == set(active)]
        found += [
            report.described(f) for f in findings.families if set(self._active(f)) == set(active)
        ]
        if not found:
            yield say(
                ("no feasible solution" if findings.complete else "no solution was found")
                + " in the box" * bool(self._problem.box)
            )
        yield from (say("solution: {}", one) for one in found[:_MOST_ROWS])

    def _on_boundary(self, active: Active) -> Iterator[Text]:
        """By substitution where the boundary is given by one variable, else by multipliers."""
        values = {c.left: c.right for c in active}
        if set(values) <= set(self._variables) and not set(values) & set(
            symbols_in(*values.values())
        ):
            with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
                restricted = self._tidied(replaced(self._problem.formula, values))
                yield say("there $f$ is ${}$", restricted)
                for v in (v for v in self._variables if v not in values):
                    slope = self._tidied(gradient(restricted, v))
                    yield say("whose derivative by ${}$ is ${}$", v, slope)
        else:
            yield from self._lagrange_system(active)
            yield from self._eliminated(active)
        yield from self._solutions(active)

    def _bordered(self, equations: Active) -> Iterator[Text]:
        variables, count = self._variables, len(equations)
        lagrangian = self._lagrangian(equations)
        border = [[gradient(build.sub(c.left, c.right), v) for v in variables] for c in equations]
        rows = [[build.ZERO] * count + row for row in border]
        for v, *side in zip(variables, *border, strict=True):
            rows.append([*side, *(gradient(gradient(lagrangian, v), w) for w in variables)])
        yield say("$H = {}$", Grid(tuple(tuple(map(self._tidied, row)) for row in rows)))
        sizes = range(2 * count + 1, count + len(variables) + 1)
        unknowns = [*variables, *(self._problem.multipliers[c] for c in equations)]
        for point in filter(self._has_bordered_test, self._findings.points[:_MOST_ROWS]):
            numbers = [*point.coordinates.values(), *(point.multipliers or {}).values()]
            is_short = all(x.exact and not isinstance(x.exact, nodes.Call) for x in numbers)
            verdict = say("{}: {}", point.reason, report.verdict(point))
            with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
                values = (
                    evaluate(x.exact)
                    if is_short and x.exact
                    else arb(x.decimal or 0, 1e-14 * abs(x.decimal or 0))
                    for x in numbers
                )
                place = dict(zip(unknowns, values, strict=True))
                matrix = [evaluate_all(row, place) for row in rows]
                minors = [determinant([row[:size] for row in matrix[:size]]) for size in sizes]
                verdict = _tested(point, sizes, minors, verdict)
            yield say("at ${}$: {}", report.position(point), verdict)

    def _table(self) -> Iterator[Text]:
        """From the least value to the greatest."""
        rows = [
            (p.value, say("{}${}$", case_of(p), report.position(p)), report.verdict(p))
            for p in self._findings.points
        ]
        rows += [
            (family.value, report.described(family), report.family_verdict(family))
            for family in self._findings.families
            if family.value
        ]
        rows = sorted(rows, key=lambda row: row[0].decimal or 0)[:_MOST_ROWS]
        cells = [(say("{}:", where), say("$f {}$;", value.equated())) for value, where, _ in rows]
        widths = [max((len(str(row[at])) for row in cells), default=0) for at in (0, 1)]
        for row, (*_, kind) in zip(cells, rows, strict=True):
            padded = [
                say("{}{}", x, " " * (width + 2 - len(str(x))))
                for x, width in zip(row, widths, strict=True)
            ]
            yield say("{}{}{}", *padded, kind)


def _with_multipliers(point: Point) -> Text:
    values = joined([report.position(point), *report.multipliers(point)], "$, $")
    return say("{}${}$", case_of(point), values)


def _why_irregular(point: Point) -> Text:
    why = "a derivative is missing"
    if point.irregular == "singular point":
        is_alone = len(point.active or ()) == 1
        why = (
            "the constraint's gradient is 0"
            if is_alone
            else "the constraints' gradients are dependent"
        )
    return say("at ${}$: {}, so it is a candidate too", report.position(point), why)


def _tested(point: Point, sizes: Sequence[int], minors: Sequence[Real], otherwise: Text) -> Text:
    """The leading minors' signs decide only if none is 0."""
    names = (
        [say("det H")] if len(sizes) == 1 else [say("{}", Subscripted("Δ", (k,))) for k in sizes]
    )
    signs = [known_sign(minor) or 0 for minor in minors]
    facts = zip(names, minors, signs, strict=True)
    shown = joined(
        say("${} {}{}$", name, value_of(x).equated(), compared(s)) for name, x, s in facts
    )
    if all(signs) and point.test != "inconclusive":
        return say("{}, so it is a {}", shown, report.verdict(point))
    return say("{}; {}", shown, otherwise)
