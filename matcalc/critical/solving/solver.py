"""All real solutions of equations in elementary functions, with a doubt wherever proof is lacking.

A system is lifted to polynomials and factored. If it is algebraic in suitable coordinates, it is
solved outright. Otherwise it is taken apart: by factors, by a function whose value some equation
fixes, or by an unknown that some equation gives. What is left at the end is searched.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from matcalc.algebra import polynomials as poly
from matcalc.algebra.budget import budget, spend
from matcalc.algebra.finite import independent_blocks
from matcalc.algebra.groebner import groebner, remainder
from matcalc.algebra.numbers import elementary
from matcalc.algebra.numbers.bounds import Box, range_of
from matcalc.algebra.numbers.evaluation import Place, evaluate, integer_symbol, integers_of, sign_at
from matcalc.algebra.numbers.reals import Real, Undefined, as_float, formula_of
from matcalc.algebra.polynomials import Poly
from matcalc.algebra.varieties import Component, real_solutions
from matcalc.budget import OutOfBudget, Undecided
from matcalc.critical.solving.lifting import rational_function
from matcalc.critical.solving.reductions import REDUCTIONS
from matcalc.critical.solving.solutions import (
    Doubts,
    Locus,
    Solutions,
    as_locus,
    branch_through,
    replaced,
    same_place,
    satisfies,
)
from matcalc.critical.solving.systems import Chart, System, Values
from matcalc.critical.solving.unreduced import by_search
from matcalc.expr import build
from matcalc.expr.conditions import Condition, domain_conditions
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import symbols_in

Choices = list[list[Poly]]  # one factor from each list must vanish

_DEEPEST = 30
_MOST_TURNS = 500  # listed one by one
_ELIMINATION_BUDGET = 20_000


class Solver:
    """Solutions may lie outside the box, or break a condition; none inside is left out silently."""

    def __init__(self, box: Box | None = None, may_search: bool = True) -> None:
        self.box = box or {}
        self.doubts = Doubts()
        self.may_search = may_search
        self._integers: dict[Expr, Expr] = {}  # for each angle, its number of turns
        self._depth = 0

    def fresh(self, closed_form: bool = False) -> Solver:
        """Another solver, whose doubts are its own. Without searching, it needs no box."""
        return Solver(may_search=False) if closed_form else Solver(self.box)

    @contextlib.contextmanager
    def in_closed_form(self) -> Iterator[None]:
        """Inside the block, what would be searched raises Undecided."""
        before, self.may_search = self.may_search, False
        try:
            yield
        finally:
            self.may_search = before

    def solve(
        self, equations: Sequence[Expr], unknowns: Sequence[Expr], conditions: Sequence[Condition]
    ) -> Solutions:
        """Raises Undecided if the budget does not even suffice to lift the equations."""
        mine = [c for c in conditions if set(symbols_in(c.subject)) <= set(unknowns)]
        if self._depth > _DEEPEST:
            raise Undecided("the equations are nested too deeply")
        self._depth += 1
        try:
            system = System(equations, unknowns, mine)
            found = self.solve_lifted(system, [ratio.numerator for ratio in system.ratios])
            return found.settled() if self._depth == 1 else found
        except Undefined:
            return Solutions.none()
        finally:
            self._depth -= 1

    def solve_lifted(self, system: System, polys: Sequence[Poly]) -> Solutions:
        if system.lifting.is_rational:
            return self._by_factors(system, [[p] for p in polys if not p.is_zero()])
        try:
            factored = [system.factors(p, self.box) for p in polys]
        except OutOfBudget:
            raise
        except Undecided:
            return by_search(self, system, [p for p in polys if not p.is_zero()])
        choices = [factors for factors in factored if factors is not None]
        if not all(choices):
            return Solutions.none()
        supports = [system.lifting.variables_under(*factors) for factors in choices]
        blocks = independent_blocks(supports)
        absent = [v for v in range(len(system.unknowns)) if not any(v in s for s in supports)]
        if len(blocks) + bool(absent) < 2:
            return self._by_factors(system, choices)
        parts = [
            self.solve(
                [system.formula(math.prod(choices[at])) for at in members],
                [system.unknowns[v] for v in variables],
                system.conditions,
            )
            for members, variables in blocks + [([], absent)] * bool(absent)
        ]
        return functools.reduce(Solutions.product, parts)

    def _by_factors(self, system: System, choices: Choices) -> Solutions:
        polys = [math.prod(factors[1:], start=factors[0]) for factors in choices]
        try:
            used = system.lifting.closure(*polys)
            if (chart := system.chart(used)) is not None:
                return self._algebraic(system, polys, used, chart)
            if any(len(factors) > 1 for factors in choices):
                return self._branches(system, choices)
            for reduction in REDUCTIONS:
                if (solutions := reduction(self, system, polys)) is not None:
                    return solutions
        except Undecided as reason:
            self.doubts.ran_out |= isinstance(reason, OutOfBudget)
            if system.lifting.is_rational and self._depth <= 1:
                raise
        return by_search(self, system, polys)

    # Algebraic systems

    def _algebraic(
        self, system: System, polys: Sequence[Poly], used: list[int], chart: Chart
    ) -> Solutions:
        found = real_solutions([*polys, *system.lifting.relations(used)], used, system.region(used))
        solutions, has_free = Solutions.none(), bool(chart.free)
        for point in found.points:
            for arguments in self._arguments(system, chart.coordinates, point):
                if has_free:
                    solutions.loci.append(chart.subspace(arguments))
                else:
                    solutions.places.append(chart.place(arguments))
        for component in found.families:
            solutions.loci.extend(self._described(system, component, used, chart))
        return solutions

    def _arguments(
        self, system: System, coordinates: Sequence[int], point: Values
    ) -> Iterable[tuple[Real, ...]]:
        """Every choice of the coordinates' arguments that gives the generators these values."""
        options = []
        for at in coordinates:
            value = system.inverted(at, point)
            if system.lifting.generators[at].kind == "cos":
                options.append(
                    self._turns(system.lifting.ratio_formula(system.argument(at)), value)
                )
            else:
                options.append([value])
        spend(20 * (math.prod(map(len, options)) - 1))
        return itertools.product(*options)

    def _turns(self, argument: Expr, value: Real) -> list[Real]:
        """value + 2kπ: for each k that the argument can reach, or for all k at once."""
        reach = range_of(argument, self.box)
        first, last = -math.inf, math.inf
        if reach.is_bounded:
            first, last = ((as_float(end) - as_float(value)) / math.tau for end in reach)
        if not last - first < _MOST_TURNS:
            name = f"k_{len(self._integers) + 1}"
            turns = self._integers.setdefault(argument, integer_symbol(name))
            return [value + 2 * elementary.PI * evaluate(turns)]
        steps = range(math.ceil(first - 1e-6), math.floor(last + 1e-6) + 1)
        return [value + 2 * k * elementary.PI for k in steps]

    def _described(
        self, system: System, component: Component, used: list[int], chart: Chart
    ) -> list[Locus]:
        lifting, unknowns = system.lifting, system.unknowns
        dimension = component.dimension + len(chart.free)
        samples = [chart.sample(point) for point in component.samples]
        if lifting.is_rational and component.is_flat:
            values = {
                unknowns[v]: lifting.formula(lifting.ring.gen(v) - p / p.derivative(v))
                for v, p in component.tower.items()
            }
            return [Locus(values, [], dimension, samples)]
        fixed = [v for v, p in component.eliminants.items() if poly.variables_in(p) == [v]]
        for unit in system.units(used):
            if set(unit) <= set(fixed) and lifting.generators[unit[0]].kind != "root":
                own = [
                    p
                    for p in groebner(
                        component.equations, [*(v for v in used if v not in unit), *unit]
                    )
                    if set(poly.variables_in(p)) <= set(unit)
                ]
                return self.with_values(system, component.equations, system.values(own, unit)).loci
        relations = lifting.relations(used)
        equations = [p for p in component.equations if not remainder(p, relations).is_zero()]
        with contextlib.suppress(OutOfBudget), budget(_ELIMINATION_BUDGET):
            for p in sorted(equations, key=lambda p: (-p.total_degree(), -len(p))):
                others = [q for q in equations if q != p]
                is_spare = len(others) + len(relations) >= len(component.tower)
                if is_spare and remainder(p, groebner(others + relations)).is_zero():
                    equations = others
        locus = Locus({}, [lifting.formula(p) for p in equations], dimension, samples)
        return [locus.solved_for(unknowns)]

    # Taking a system apart

    def _branches(self, system: System, choices: Choices) -> Solutions:
        """Either the most common factor vanishes, or the equations hold without it."""
        candidates = [f for factors in choices if len(factors) > 1 for f in factors]
        chosen = max(candidates, key=lambda f: sum(f in factors for factors in choices))
        branches = [[[chosen], *(factors for factors in choices if chosen not in factors)]]
        branches.append([[f for f in factors if f != chosen] for factors in choices])
        systems = [[math.prod(factors) for factors in branch] for branch in branches if all(branch)]
        parts = [self.solve_lifted(system, polys) for polys in systems]

        def is_on_a_locus(place: Place) -> bool:
            """It solves a branch that does not list it as isolated."""
            doubtful = () if integers_of(place) else (None,)
            with contextlib.suppress(Undefined):
                return any(
                    part.loci
                    and all(sign_at(system.formula(p), place) in (0, *doubtful) for p in polys)
                    and not any(same_place(place, other) for other in part.places)
                    for polys, part in zip(systems, parts, strict=True)
                )
            return False

        solutions = Solutions.none()
        for part in parts:
            spend(len(part.places) * len(solutions.places) / 2)
            solutions.places.extend(
                [
                    place
                    for place in part.places
                    if not any(same_place(place, other) for other in solutions.places)
                    and not is_on_a_locus(place)
                ]
            )
            known = [locus.residuals for locus in solutions.loci]
            solutions.loci.extend(locus for locus in part.loci if locus.residuals not in known)
        periodic = [as_locus(place) for place in solutions.places if integers_of(place)]
        spend(10 * len(periodic) * len(solutions.places))
        alone = [
            place
            for place in solutions.places
            if integers_of(place) or not any(branch_through(locus, place) for locus in periodic)
        ]
        return Solutions(alone, solutions.loci)

    def with_values(
        self, system: System, polys: Sequence[Poly], choices: Sequence[Values]
    ) -> Solutions:
        lifting, parts = system.lifting, []
        for values in choices:
            at = min(values)
            formulas = {at: formula_of(x) for at, x in values.items()}
            rest = [lifting.formula(p, formulas) for p in polys]
            if at < len(system.unknowns):
                parts.append(self.substituting(system, rest, system.unknowns[at], formulas[at]))
                continue
            argument = lifting.ratio_formula(system.argument(at))
            if len(values) > 1 and self._has_plain_equation(system, rest):
                # That one first, or else it would become an equation for the number of turns.
                fixed = [build.sub(lifting.generators[g].formula, x) for g, x in formulas.items()]
                parts.append(self.solve([*rest, *fixed], system.unknowns, system.conditions))
                continue
            for (value,) in self._arguments(system, [at], values):
                equations = [build.sub(argument, formula_of(value)), *rest]
                parts.append(self.solve(equations, system.unknowns, system.conditions))
        return Solutions.union(parts)

    @staticmethod
    def _has_plain_equation(system: System, equations: Sequence[Expr]) -> bool:
        """Whether one of them is a polynomial in a single unknown."""
        ratios = (rational_function(equation, system.unknowns) for equation in equations)
        return any(r and len(poly.variables_in(r.numerator)) == 1 for r in ratios)

    def substituting(
        self, system: System, equations: Sequence[Expr], unknown: Expr, value: Expr
    ) -> Solutions:
        try:
            equations = [replaced(equation, {unknown: value}) for equation in equations]
            conditions = [
                Condition(replaced(subject, {unknown: value}), requirement)
                for subject, requirement in system.conditions
            ]
        except Undefined:
            return Solutions.none()
        conditions += [c for c in domain_conditions(value) if c.requirement != "nonnegative"]
        settled = [c for c in conditions if not set(symbols_in(c.subject)) & set(system.unknowns)]
        if satisfies({}, settled) is False:
            return Solutions.none()
        conditions = [c for c in conditions if c not in settled]
        others = [v for v in system.unknowns if v is not unknown]
        return self.solve(equations, others, conditions).extended(unknown, value)
