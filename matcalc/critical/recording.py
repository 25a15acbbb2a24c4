"""From exact numbers and verdicts to the records of an answer."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flint import fmpq

from matcalc.algebra.algebraic import Algebraic
from matcalc.algebra.budget import budget
from matcalc.algebra.numbers.evaluation import integer_symbol, integers_in
from matcalc.algebra.numbers.radicals import rational_formula
from matcalc.algebra.numbers.reals import Real, Symbolic, as_float, formula_of, is_exact
from matcalc.budget import Undecided
from matcalc.critical.kinds.families import FamilyKind, equations_of
from matcalc.critical.kinds.points import Classified
from matcalc.critical.problem import Problem
from matcalc.critical.records import Family, Part, Point, Value
from matcalc.critical.relations import inequality
from matcalc.critical.solving.solutions import Locus
from matcalc.errors import LimitError
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Condition
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import substitute, walk
from matcalc.notation.sentences import Text

_LONGEST = 30  # nodes in the formula of a value that is not a coordinate


def value_of(x: Real, is_wanted: bool = False) -> Value:
    """With a formula if it is short, or if one is wanted whatever its length."""
    if type(x) is fmpq and x.height_bits() < 1000:
        return Value(float(x), rational_formula(x))
    exact = None
    if is_exact(x) and (is_wanted or not isinstance(x, Algebraic) or x.field.degree <= 8):
        with contextlib.suppress(Undecided, LimitError), budget(200_000 if is_wanted else 2000):
            exact = formula_of(x)
    if isinstance(x, Symbolic) and exact is not None and integers_in(exact):
        return Value(None, exact)
    if exact is not None and not is_wanted:
        parts = walk(exact)
        if len(parts) > _LONGEST or any(isinstance(part, nodes.Call) for part in parts):
            exact = None
    return Value(as_float(x), exact)


def _without_roots(x: Real) -> Value:
    return value_of(x) if type(x) is fmpq else Value(as_float(x), None)


def point_record(problem: Problem, point: Classified) -> Point:
    coordinates = {
        name: value_of(point.place[v], True)
        for name, v in zip(problem.names, problem.variables, strict=True)
    }
    is_short = nodes.Call not in [type(x.exact) for x in coordinates.values()]

    brief = value_of if is_short else _without_roots
    hessian = None
    if point.hessian is not None:
        rows: list[tuple[Value, ...]] = []
        for i, row in enumerate(point.hessian):  # it is symmetric
            rows.append((*map(operator.itemgetter(i), rows), *map(brief, row[i:])))
        hessian = tuple(rows)
    signs, verdict = point.signs, point.verdict
    is_extremum = verdict.kind in ("minimum", "maximum")
    return Point(
        coordinates,
        brief(point.value),
        point.test,
        verdict.kind,
        verdict.reason,
        verdict.strict if is_extremum else None,
        verdict.is_global if is_extremum else None,
        hessian,
        signs and (1,) * signs.positive + (0,) * signs.zero + (-1,) * signs.negative,
        verdict.rises_along,
        verdict.falls_along,
    )


def family_record(
    problem: Problem, locus: Locus, kind: FamilyKind | None, within: Sequence[Condition] = ()
) -> Family:
    taken = {symbol.data.name for symbol in (*problem.variables, *problem.parameters)}
    ordered = [locus.values[v] for v in problem.variables if v in locus.values]
    integers = integers_in(*ordered, *locus.equations)
    letters = [name for name in "kmnjl" if name not in taken]
    letters = (
        letters if len(integers) <= len(letters) else [f"k_{i + 1}" for i in range(len(integers))]
    )
    renaming: dict[Expr, Expr] = {
        old: integer_symbol(new) for old, new in zip(integers, letters, strict=False)
    }
    locus = locus.with_integers(renaming)
    family = Family(
        tuple(equations_of(locus, problem.variables)),
        locus.dimension,
        tuple(renaming.values()),
        within=tuple(map(inequality, within)),
        residuals=(
            *(build.sub(v, locus.values[v]) for v in problem.variables if v in locus.values),
            *locus.equations,
        ),
        positive=tuple(c.subject for c in within if c.requirement == "positive"),
        is_linear=problem.are_linear(locus.residuals),
        is_explicit=not locus.equations,
    )
    if kind is None:
        return family

    def renamed(part: Any) -> Any:
        if isinstance(part, Text):
            return Text(part.template, tuple(map(renamed, part.parts)))
        return substitute(part, renaming) if isinstance(part, Expr) and renaming else part

    value = None if kind.value is None else value_of(kind.value)
    return replace(
        family,
        parts=tuple(Part(renamed(p.where), point_record(problem, p.example)) for p in kind.pieces),
        is_proved=kind.is_proved,
        reason=renamed(kind.reason),
        value=value and Value(value.decimal, renamed(value.exact)),
        is_global=kind.is_global,
    )
