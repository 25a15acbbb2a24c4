"""The question as asked: a function, its variables, its domain, and a box or a point."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from matcalc.algebra.numbers.bounds import Range
from matcalc.algebra.numbers.evaluation import evaluate
from matcalc.algebra.numbers.reals import Undefined, known_sign
from matcalc.calculus.derive import gradient
from matcalc.critical.objective import Objective
from matcalc.critical.scalar_form import is_plain
from matcalc.errors import LimitError, MatcalcError
from matcalc.expr import build
from matcalc.expr.conditions import Condition
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.traverse import substitute, symbols_in
from matcalc.notation.sentences import Text, say

Sides = dict[Expr, tuple[Expr | None, Expr | None]]


class Constraint(NamedTuple):
    """An equation, or an inequality that includes its boundary. A variable is on the left."""

    left: Expr
    sign: str  # =, ≤ or ≥
    right: Expr
    slack: Expr  # in scalars: 0 where the sides are equal, and positive where there is room

    @property
    def text(self) -> Text:
        return say("{} {} {}", self.left, self.sign, self.right)

    @property
    def inside(self) -> Text:
        return say("${} {} {}$", self.left, "<" if self.sign == "≤" else ">", self.right)

    @property
    def conditions(self) -> list[Condition]:
        sides = [self.slack, build.neg(self.slack)][: 1 + (self.sign == "=")]
        return [Condition(side, "nonnegative") for side in sides]


@dataclass(frozen=True)
class Problem:
    written: Expr  # as it is shown
    formula: Expr  # in scalars, and with no kinks but abs and sign
    variables: tuple[Expr, ...]
    names: tuple[str, ...]  # the variables' keys in results
    conditions: tuple[Condition, ...] = ()  # open: positive or nonzero
    edges: tuple[Expr, ...] = ()  # under roots: f is defined, but not smooth, where they are 0
    parameter_bounds: tuple[Expr, ...] = ()  # stated to be at least 0
    constraints: tuple[Constraint, ...] = ()
    is_narrowed: bool = False  # by a strict inequality that was stated of a variable
    parameters: tuple[Expr, ...] = ()
    box: Sides = field(default_factory=dict)
    at: dict[Expr, Expr] | None = None
    warnings: tuple[str, ...] = ()

    @cached_property
    def equations(self) -> list[Constraint]:
        return [c for c in self.constraints if c.sign == "="]

    @cached_property
    def inequalities(self) -> list[Constraint]:
        return [c for c in self.constraints if c.sign != "="]

    @cached_property
    def walls(self) -> list[Expr]:
        """What may be 0 or more: the inequalities' slacks, and then the other edges."""
        slacks = [c.slack for c in self.inequalities]
        return [*slacks, *(edge for edge in self.edges if edge not in slacks)]

    @property
    def feasibility(self) -> list[Condition]:
        """All that a point must satisfy besides the equations."""
        return [*self.conditions, *(Condition(wall, "nonnegative") for wall in self.walls)]

    @property
    def has_flat_sides(self) -> bool:
        """Whether all that limits the variables is linear, so that the feasible set is convex."""
        sides = [*(c.slack for c in self.equations), *(c.subject for c in self.feasibility)]
        return all(c.requirement != "nonzero" for c in self.conditions) and self.are_linear(sides)

    def are_linear(self, formulas: Sequence[Expr]) -> bool:
        slopes = (gradient(formula, v) for formula in formulas for v in self.variables)
        return set(self.variables).isdisjoint(symbols_in(*slopes))

    @cached_property
    def multipliers(self) -> dict[Constraint, Symbol]:
        """λ for the equations and μ for the inequalities, numbered where there are several."""
        taken = {x.data.name.partition("_")[0] for x in (*self.variables, *self.parameters)}
        letters = [letter for letter in "λμνηκξζ" if letter not in taken] + ["Λ", "Θ"]
        return {
            constraint: build.symbol(letter if len(group) == 1 else f"{letter}_{number}")
            for letter, group in zip(letters, (self.equations, self.inequalities), strict=False)
            for number, constraint in enumerate(group, 1)
        }

    @property
    def smooth_conditions(self) -> list[Condition]:
        return [*self.conditions, *(Condition(edge, "positive") for edge in self.edges)]

    @property
    def domain(self) -> list[Condition]:
        closed = [
            Condition(subject, "nonnegative") for subject in (*self.edges, *self.parameter_bounds)
        ]
        return [*self.conditions, *closed]

    @property
    def box_conditions(self) -> list[Condition]:
        sides = [build.sub(v, low) for v, (low, _) in self.box.items() if low]
        sides += [build.sub(high, v) for v, (_, high) in self.box.items() if high]
        return [Condition(side, "nonnegative") for side in sides]

    def objective(self) -> Objective:
        is_scalar = self.written is self.formula or is_plain(self.written)
        as_written = self.written if is_scalar else None
        return Objective(self.formula, self.variables, self.smooth_conditions, None, as_written)

    def ranges(self) -> dict[Expr, Range]:
        return {v: Range(*(end and evaluate(end) for end in ends)) for v, ends in self.box.items()}

    def with_values(self, values: Mapping[Expr, Expr]) -> Problem:
        """With numbers for some parameters. Raises Undefined if they are outside the domain."""
        try:
            written, formula = (substitute(f, values) for f in (self.written, self.formula))
            conditions = [Condition(substitute(s, values), r) for s, r in self.conditions]
            edges, parameter_bounds = (
                tuple(substitute(s, values) for s in group)
                for group in (self.edges, self.parameter_bounds)
            )
            constraints = tuple(
                Constraint(
                    substitute(a, values), sign, substitute(b, values), substitute(s, values)
                )
                for a, sign, b, s in self.constraints
            )
        except LimitError:
            raise
        except MatcalcError as error:
            raise Undefined from error
        return replace(
            self,
            written=written,
            formula=formula,
            conditions=tuple(conditions),
            edges=edges,
            parameter_bounds=parameter_bounds,
            constraints=constraints,
            parameters=tuple(p for p in self.parameters if p not in values),
        ).without_constant_conditions()

    def without_constant_conditions(self) -> Problem:
        for subject, requirement in self.domain:
            if not symbols_in(subject):
                side = known_sign(evaluate(subject))
                if (side == 0 and requirement != "nonnegative") or (
                    side == -1 and requirement != "nonzero"
                ):
                    raise Undefined
        return replace(
            self,
            conditions=tuple(c for c in self.conditions if symbols_in(c.subject)),
            edges=tuple(filter(symbols_in, self.edges)),
            parameter_bounds=tuple(filter(symbols_in, self.parameter_bounds)),
        )
