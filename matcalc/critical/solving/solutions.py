"""What solving gives: places, continuous sets of them, and doubts about having found them all."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from matcalc import limits
from matcalc.algebra.budget import spend
from matcalc.algebra.numbers.evaluation import (
    Place,
    evaluate,
    integers_in,
    integers_of,
    is_integer_symbol,
    sign_at,
    written,
)
from matcalc.algebra.numbers.reals import (
    ONE,
    Real,
    Symbolic,
    Undefined,
    ball,
    formula_of,
    is_exact,
    known_sign,
)
from matcalc.budget import Undecided
from matcalc.calculus.derive import gradient
from matcalc.errors import LimitError, MatcalcError
from matcalc.expr import build
from matcalc.expr.conditions import Condition
from matcalc.expr.nodes import Expr, Number
from matcalc.expr.traverse import substitute, walk

DEFAULT_REACH = 10  # without a box, each variable is searched from −10 to 10

_ALLOWED = {"positive": (1,), "nonnegative": (0, 1), "nonzero": (-1, 1)}


class Locus(NamedTuple):
    """The points where some variables have these values, and the others solve these equations.

    Whole-number parameters may occur in both. The dimension is that for one choice of them.
    """

    values: dict[Expr, Expr]
    equations: list[Expr]
    dimension: int
    samples: list[Place]

    @property
    def residuals(self) -> list[Expr]:
        return [build.sub(v, value) for v, value in self.values.items()] + self.equations

    def restrict(self, formula: Expr) -> Expr:
        return replaced(formula, self.values)

    def solved_for(self, unknowns: Sequence[Expr]) -> Locus:
        """With a value for each unknown that an equation gives outright, as in y − eˣ = 0."""
        for equation, v in itertools.product(self.equations, reversed(unknowns)):
            slope = gradient(equation, v)
            if isinstance(slope, Number) and slope.value and _occurs_once(v, equation):
                value = {v: build.div(build.neg(replaced(equation, {v: build.ZERO})), slope)}
                with contextlib.suppress(Undefined):
                    values = {w: replaced(x, value) for w, x in self.values.items()} | value
                    rest = [replaced(e, value) for e in self.equations if e is not equation]
                    return self._replace(values=values, equations=rest).solved_for(unknowns)
        return self

    def with_integers(self, choice: Mapping[Expr, Expr]) -> Locus:
        values = {v: replaced(value, choice) for v, value in self.values.items()}
        return self._replace(values=values, equations=[replaced(e, choice) for e in self.equations])


def _occurs_once(v: Expr, formula: Expr) -> bool:
    return sum(v in node.args for node in walk(formula)) <= 1


def _combined(first: Sequence[Place], second: Sequence[Place]) -> list[Place]:
    return [p | q for p in first for q in second if all(p[k] == q[k] for k in p.keys() & q.keys())]


class Solutions(NamedTuple):
    """While solving goes on, a place may also hold the whole numbers for which it was found."""

    places: list[Place]  # isolated; one with whole-number parameters stands for a periodic set
    loci: list[Locus]

    @staticmethod
    def none() -> Solutions:
        return Solutions([], [])

    @staticmethod
    def union(parts: Sequence[Solutions]) -> Solutions:
        """Of sets that do not touch."""
        return Solutions([p for s in parts for p in s.places], [l for s in parts for l in s.loci])

    def product(self, other: Solutions) -> Solutions:
        """Of solutions for separate unknowns."""
        spend(5 * (len(self.places) + len(self.loci)) * (len(other.places) + len(other.loci)))
        pairs = [(a, b) for a in self.loci for b in other.loci]
        pairs += [(a, as_locus(q)) for a in self.loci for q in other.places]
        pairs += [(as_locus(p), b) for p in self.places for b in other.loci]
        loci = [
            Locus(
                a.values | b.values,
                a.equations + b.equations,
                a.dimension + b.dimension,
                _combined(a.samples, b.samples),
            )
            for a, b in pairs
        ]
        return Solutions(_combined(self.places, other.places), loci)

    def settled(self) -> Solutions:
        """With the whole numbers that a place holds put into its coordinates."""

        def plain(places: Sequence[Place]) -> Iterator[Place]:
            for place in places:
                choice = {k: x for k, x in place.items() if is_integer_symbol(k)}
                own = {v: x for v, x in place.items() if v not in choice}
                with contextlib.suppress(Undefined):
                    yield member(own, choice) if choice else own

        loci = [locus._replace(samples=list(plain(locus.samples))) for locus in self.loci]
        return Solutions(list(plain(self.places)), loci)

    def extended(self, variable: Expr, value: Expr) -> Solutions:
        """With one more variable, which is given by the others."""

        def completed(places: Sequence[Place]) -> Iterator[Place]:
            for place in places:
                try:
                    yield place | {variable: evaluate(value, place)}
                except Undefined:
                    continue

        loci = []
        for locus in self.loci:
            try:
                values = locus.values | {variable: locus.restrict(value)}
            except Undefined:
                continue
            loci.append(locus._replace(values=values, samples=list(completed(locus.samples))))
        return Solutions(list(completed(self.places)), loci)


@dataclass
class Doubts:
    """Why a list of solutions may be incomplete. With none, it is proved complete."""

    reasons: list[str] = field(default_factory=list)
    searched: dict[Expr, tuple[float, float]] = field(default_factory=dict)  # and no further
    was_searched: bool = False  # so nothing is known of solutions outside a given box
    ran_out: bool = False  # an exact method might succeed with a larger budget

    def __bool__(self) -> bool:
        return bool(self.reasons or self.searched)

    def absorb(self, other: Doubts) -> None:
        self.reasons += [reason for reason in other.reasons if reason not in self.reasons]
        self.searched |= other.searched
        self.was_searched |= other.was_searched
        self.ran_out |= other.ran_out

    def add(self, reason: str) -> None:
        if reason not in self.reasons:
            self.reasons.append(reason)


def too_many_points() -> LimitError:
    return LimitError(
        f"there are more than {limits.CRITICAL_POINTS} critical points to list",
        hint="give a smaller box",
    )


def as_locus(place: Place) -> Locus:
    """A coordinate that is only enclosed gets a decimal for its formula."""
    return Locus({v: written(x) for v, x in place.items()}, [], 0, [place])


def replaced(formula: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    try:
        return substitute(formula, replacements) if replacements else formula
    except LimitError as error:
        raise Undecided(error.message) from error
    except MatcalcError as error:  # a division by zero
        raise Undefined from error


def satisfies(place: Mapping[Expr, object], conditions: Sequence[Condition]) -> bool | None:
    """None if it stays open."""
    verdict: bool | None = True
    for subject, requirement in conditions:
        try:
            side = sign_at(subject, place)
        except Undefined:
            return False
        if side is None:
            verdict = None
        elif side not in _ALLOWED[requirement]:
            return False
    return verdict


def same_place(p: Place, q: Place) -> bool:
    """Where one is only enclosed, to forty digits or so, overlapping counts as being the same."""
    pairs = [(v, x, q[v]) for v, x in p.items() if v in q]
    if not all(ball(x).overlaps(ball(y)) for _, x, y in pairs):
        return False
    for v, x, y in pairs:
        is_periodic = integers_of({v: x}) or integers_of({v: y})  # its ball is the whole line
        side = known_sign(x - y) if is_exact(x) and is_exact(y) else None
        if side or (side is None and is_periodic):
            return False
    return True


def choices_of(integers: Sequence[Expr], reach: int = 2) -> list[dict[Expr, Expr]]:
    """Small values for whole-number parameters, the smallest first."""
    reach = reach if len(integers) < 3 else 1
    values = sorted(range(-reach, reach + 1), key=lambda k: (abs(k), -k))
    combinations = itertools.islice(itertools.product(values, repeat=len(integers)), 2000)
    return [
        dict(zip(integers, map(build.number, chosen), strict=True))
        for chosen in sorted(combinations, key=lambda chosen: sum(map(abs, chosen)))
    ]


def member(place: Place, choice: Mapping[Expr, Real]) -> Place:
    """The place, with values for some of its whole numbers."""
    return {
        v: evaluate(formula_of(x), choice) if isinstance(x, Symbolic) else x
        for v, x in place.items()
    }


def members(place: Place, reach: int = 2) -> list[Place]:
    """Some of the places that a periodic one stands for."""
    if not (integers := integers_of(place)):
        return [place]
    found = []
    for choice in choices_of(integers, reach):
        with contextlib.suppress(Undefined):
            found.append(member(place, {k: ONE * number.data for k, number in choice.items()}))
    return found


def branch_through(locus: Locus, place: Place) -> Locus | None:
    """The locus, with its whole numbers chosen, if it passes through the place."""
    choice: dict[Expr, Expr] = {}
    for residual in locus.residuals:
        try:
            if len(integers := integers_in(replaced(residual, choice))) == 1:
                at_zero, at_one = (
                    ball(evaluate(replaced(residual, choice), place | {integers[0]: ONE * k}))
                    for k in (0, 1)
                )
                nearest = (at_zero / (at_zero - at_one) + 0.5).floor().unique_fmpz()
                choice[integers[0]] = build.number(int(nearest or 0))
        except (Undecided, Undefined):
            return None
    try:
        branch = locus.with_integers(choice)
        return branch if all(sign_at(r, place) == 0 for r in branch.residuals) else None
    except Undefined:
        return None
