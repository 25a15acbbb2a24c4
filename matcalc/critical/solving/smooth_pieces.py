"""Where a function with absolute values and roots is not smooth, and its smooth pieces.

At a local extremum, or a critical point, on a set of kinks, f is stationary along that set. So the
points to look at are the sets' crossings, and the stationary points of f restricted to each set.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from matcalc import limits
from matcalc.algebra.budget import spend
from matcalc.algebra.numbers.bounds import range_of
from matcalc.algebra.numbers.evaluation import Place, integers_in, sign_at
from matcalc.algebra.numbers.reals import Undefined
from matcalc.calculus.derive import gradient
from matcalc.critical.solving.dependence import dependent_gradients
from matcalc.critical.solving.lifting import Lifting
from matcalc.critical.solving.solutions import Locus, Solutions, replaced, satisfies
from matcalc.critical.solving.solver import Solver
from matcalc.errors import LimitError
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Condition, needed_by
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import symbols_in, walk


def is_kink(node: Expr) -> bool:
    return isinstance(node, nodes.Apply) and node.name in ("abs", "sign") and bool(symbols_in(node))


def is_root(node: Expr) -> bool:
    return (
        isinstance(node, nodes.Power)
        and isinstance(node.exponent, nodes.Number)
        and node.exponent.value.denominator > 1
    )


def kink_arguments(*formulas: Expr) -> list[Expr]:
    """Inner ones first."""
    applying = [formula for formula in formulas if formula.has(nodes.Apply)]
    return applying and list(dict.fromkeys(x.args[0] for x in walk(*applying) if is_kink(x)))


def on_side(formulas: Sequence[Expr], argument: Expr, side: int) -> list[Expr]:
    """The formulas where the argument of some kinks has this sign."""
    unit = build.number(side)
    pieces = {
        build.apply("abs", argument): build.mul(unit, argument),
        build.apply("sign", argument): unit,
    }
    return [replaced(formula, pieces) for formula in formulas]


def smooth_near(formula: Expr, place: Place) -> Expr:
    """The formula without those of its kinks that miss the place."""
    for argument in kink_arguments(formula):
        if side := sign_at(argument, place):
            return smooth_near(on_side([formula], argument, side)[0], place)
    return formula


def smooth_pieces(
    formulas: Sequence[Expr], variables: Sequence[Expr], conditions: Sequence[Condition]
) -> Iterator[tuple[list[Expr], list[Condition]]]:
    """The formulas without kinks, on each open set where the kinks' arguments keep their signs."""
    everything = [*formulas, *(c.subject for c in conditions)]
    arguments = kink_arguments(*everything)
    if not arguments:
        yield list(formulas), list(conditions)
        return
    if len(arguments) > limits.CRITICAL_KINKS:
        raise LimitError(
            f"the function has more than {limits.CRITICAL_KINKS} different absolute values"
        )
    is_zero = Lifting(arguments[:1], variables).ratios[0].numerator.is_zero()
    for side in (0,) if is_zero else (1, -1):
        try:
            chosen = on_side(everything, arguments[0], side)
        except Undefined:
            continue
        kept = [
            Condition(s, c.requirement)
            for s, c in zip(chosen[len(formulas) :], conditions, strict=True)
        ]
        kept += [Condition(build.mul(build.number(side), arguments[0]), "positive")] * abs(side)
        yield from smooth_pieces(chosen[: len(formulas)], variables, kept)


def rough_quantities(formulas: Sequence[Expr], variables: Sequence[Expr]) -> list[Expr]:
    """What stands under absolute values and roots, and may be zero; inner ones first."""
    found = []
    for node in walk(*formulas):
        found += [node.args[0]] if is_kink(node) else []
        found += [c.subject for c in needed_by(node) if c.requirement == "nonnegative"]
    varying = [q for q in dict.fromkeys(found) if set(symbols_in(q)) & set(variables)]
    return [q for q in varying if not range_of(q).excludes_zero]


def zeroed(formula: Expr, quantity: Expr) -> Expr:
    """The formula where the quantity is zero."""

    def rule(node: Expr) -> Expr:
        needs = [c.subject for c in needed_by(node) if c.requirement == "nonnegative"]
        if isinstance(node, nodes.Apply) and quantity in needs:
            # At u = ±1, asin u is uπ/2, and acos u is (1 − u)π/2.
            turns = node.arg if node.name == "asin" else build.sub(build.ONE, node.arg)
            return build.mul(build.HALF, build.PI, turns)
        is_zero = quantity in needs or (is_kink(node) and node.args[0] is quantity)
        return build.ZERO if is_zero else node

    return replaced(
        formula, {node: new for node in walk(formula) if (new := rule(node)) is not node}
    )


class Kinks:
    """The sets of kinks of one function, and the points on them that deserve a look."""

    def __init__(self, formula: Expr, variables: Sequence[Expr], solver: Solver) -> None:
        self._solver, self._formula, self._variables = solver, formula, list(variables)
        self.sets: list[tuple[Expr, Locus]] = []  # each with the quantity that is zero on it
        self.corners: list[Place] = []  # isolated kinks, and crossings
        self.stationary: list[Place] = []
        self.critical_loci: list[Locus] = []  # on which f has the gradient zero after all
        self._is_flat = False  # f is constant along some stretch of kinks
        self._seen: set[tuple[Expr, frozenset[Expr]]] = set()
        self._quantities = rough_quantities([formula], variables)
        for quantity in self._quantities:
            self.sets += [(quantity, locus) for locus in self._solve([quantity], variables).loci]
            self._visit(formula, [], quantity, self._variables, [])
        if self._is_flat:
            self._look_along_flat_stretches()

    def _solve(self, equations: Sequence[Expr], variables: Sequence[Expr]) -> Solutions:
        parts = []
        for smooth, conditions in smooth_pieces(equations, variables, []):
            found = self._solver.solve(smooth, variables, conditions)
            parts.append(
                Solutions(
                    [p for p in found.places if satisfies(p, conditions) is not False], found.loci
                )
            )
        return Solutions.union(parts)

    def _keep(
        self, home: list[Place], places: list[Place], values: Sequence[tuple[Expr, Expr]]
    ) -> None:
        solutions = Solutions(places, [])
        for v, value in reversed(values):
            solutions = solutions.extended(v, value)
        home += [{v: place[v] for v in self._variables} for place in solutions.places]

    def _visit(
        self,
        formula: Expr,
        constraints: list[Expr],
        quantity: Expr,
        variables: list[Expr],
        values: list[tuple[Expr, Expr]],
    ) -> None:
        """Where the quantity is zero as well. `values` gives the variables already eliminated."""
        try:
            formula, *constraints = (zeroed(f, quantity) for f in (formula, *constraints))
        except Undefined:
            return
        constraints.append(quantity)
        key = (formula, frozenset([*constraints, *(build.sub(*pair) for pair in values)]))
        if key in self._seen:
            return
        self._seen.add(key)
        spend(200)
        found = self._solve(constraints, variables)
        self._keep(self.corners, found.places, values)
        graphs = [l for l in found.loci if not l.equations and not integers_in(*l.residuals)]
        for graph in graphs:
            try:
                restricted = graph.restrict(formula)
            except Undefined:
                continue
            free = [v for v in variables if v not in graph.values]
            self._on_set(restricted, [], free, [*values, *graph.values.items()])
        if len(graphs) < len(found.loci):
            self._on_set(formula, constraints, variables, values)
        else:
            for inner in rough_quantities(constraints, variables):
                self._visit(formula, constraints, inner, variables, values)

    def _on_set(
        self,
        formula: Expr,
        constraints: list[Expr],
        variables: list[Expr],
        values: list[tuple[Expr, Expr]],
    ) -> None:
        """Lagrange's condition: the gradients of f and of the constraints are dependent."""
        for quantity in rough_quantities([formula, *constraints], variables):
            if Lifting([quantity], variables).ratios[0].numerator.is_zero():
                formula = zeroed(formula, quantity)
            else:
                self._visit(formula, constraints, quantity, variables, values)
        minors = dependent_gradients(formula, constraints, variables, len(constraints))
        found = self._solve([*constraints, *minors], variables)
        self._keep(self.stationary, found.places, values)
        self._is_flat |= bool(found.loci)

    def _look_along_flat_stretches(self) -> None:
        """Find critical points on a set of kinks along which f is constant.

        Where a root is 0, f has a gradient only if the radicand is stationary. On a kink, the
        gradient is 0 only if it is so for the smooth pieces on both sides.
        """
        variables, doubts = self._variables, self._solver.doubts
        has_jumps = any(node.data == "sign" for node in walk(self._formula))
        is_clear = not has_jumps and (len(variables) < 3 or len(self._quantities) == 1)
        for quantity in dict.fromkeys(quantity for quantity, _ in self.sets):
            sides = [on_side([self._formula], quantity, side)[0] for side in (1, -1)]
            is_edge = quantity not in kink_arguments(self._formula)
            slopes = [gradient(f, v) for f in ([quantity] if is_edge else sides) for v in variables]
            is_clear &= (
                not rough_quantities([quantity], variables)
                if is_edge
                else quantity not in rough_quantities(sides, variables)
            )
            found = self._solve([quantity, *slopes], variables)
            self._keep(self.stationary, found.places, [])
            if is_edge or has_jumps:
                is_clear &= not found.loci
            else:
                self.critical_loci += found.loci
        if not is_clear:
            doubts.add("f may have the gradient zero at points of its kinks")
