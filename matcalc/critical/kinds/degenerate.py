"""Deciding a critical point at which the Hessian is semidefinite and singular."""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb, fmpq, fmpq_poly

from matcalc.algebra import polynomials as poly
from matcalc.algebra.algebraic import sign_at
from matcalc.algebra.cells import cells_around, is_nonnegative
from matcalc.algebra.numbers import linear
from matcalc.algebra.numbers.evaluation import Place, written
from matcalc.algebra.numbers.linear import Inertia, Matrix
from matcalc.algebra.numbers.reals import ONE, ZERO, Real, is_plain_zero, sign
from matcalc.algebra.numbers.series import Series, expand, units
from matcalc.algebra.polynomials import Monomial, Poly
from matcalc.budget import Undecided
from matcalc.critical.kinds.newton_polygons import Terms, signs_near_origin
from matcalc.critical.kinds.verdicts import (
    Curve,
    Path,
    Verdict,
    curve_along,
    extremum,
    saddle_by,
    shortened,
    straight_curves,
)
from matcalc.critical.objective import Objective, is_algebraic
from matcalc.critical.solving.lifting import Lifting, Ratio
from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.notation.sentences import Text, joined, say

_BOTH_WAYS = say("$f$ rises in some of the regions that meet at the point, and falls in others")
SADDLE_BY_CELLS = Verdict("saddle", _BOTH_WAYS)


def by_straight_lines(objective: Objective, place: Place) -> Verdict | None:
    """Lines can show a saddle, but never an extremum: think of Peano's surface."""
    curves: list[Curve] = []
    for curve in straight_curves(objective, place, 7):
        curves.append(curve)
        if verdict := saddle_by(objective, place, curves):
            return verdict
    return None


def by_first_derivative(objective: Objective, place: Place) -> Verdict | None:
    """In one variable, at an isolated point that is known only as a ball."""
    ((x, position),) = place.items()
    step = (1 + abs(position.mid())) / 2**60
    if not position.rad() < step / 2:
        return None
    objective.gradient_at({x: position + arb(0, 1) * step})  # raises unless f is smooth there
    left, right = (
        sign(objective.gradient_at({x: position.mid() + way * step})[0]) for way in (-1, 1)
    )
    if left == right:
        return Verdict("saddle", say("$f′$ has the same sign on both sides of it"))
    return Verdict(
        extremum(right), say("$f′$ changes sign there, from ${}$ to ${}$", *"−+"[::right]), True
    )


class Splitting:
    """The splitting lemma: f is a definite form in some variables plus a function of the rest.

    That function is f on the surface where its derivatives by the first variables vanish.
    """

    def __init__(self, objective: Objective, place: Place, hessian: Matrix, signs: Inertia) -> None:
        self._objective, self._place = objective, place
        self._solved = list(signs.pivots)
        self._rest = [at for at in range(len(hessian)) if at not in self._solved]
        self._inverse = linear.inverse(
            [[hessian[i][j] for j in self._solved] for i in self._solved]
        )
        self._side = int(signs.positive > 0) - int(signs.negative > 0)

    def _surface(self, rest: list[Series], order: int) -> dict[Expr, Series]:
        """The point moved by `rest`, and by what solves the equations, found order by order."""
        variables, zero = self._objective.variables, rest[0].number(ZERO)
        steps = dict(zip(self._rest, rest, strict=True)) | dict.fromkeys(self._solved, zero)

        def arguments(known: int) -> dict[Expr, Series]:
            return {
                v: Series.of(
                    steps[at].plus(zero.number(self._place[v])).terms, zero.variables, known
                )
                for at, v in enumerate(variables)
            }

        slopes = [self._objective.gradient[at] for at in self._solved]
        # An error beyond half the order changes f only beyond the order, as f is stationary.
        for known in range(1, order // 2 + 1 if slopes else 0):
            errors = [e.above(0)._replace(order=order) for e in expand(slopes, arguments(known))]
            for at, row in zip(self._solved, self._inverse, strict=True):
                for weight, error in zip(row, errors, strict=True):
                    steps[at] = steps[at].plus(error.scaled(-weight))
        return arguments(order)

    def _lifted(self, path: Path, order: int) -> Curve | None:
        rest = [Series.of({(k,): c for k, c in steps.items()}, 1, order) for steps in path]
        surface = self._surface(rest, order).values()
        whole = [{m[0]: c for m, c in series.above(0).terms.items()} for series in surface]
        curve = curve_along(self._objective, self._place, whole, order)
        return curve and shortened(self._objective, self._place, curve)

    def verdict(self, order: int) -> Verdict | None:
        count = len(self._rest)
        basis = linear.identity(count)
        reduced = self._reduced(basis, order)
        verdict = self._judged(reduced, basis)
        if verdict is None and count > 2 and len(rows := _linear_forms(reduced.lowest())) < count:
            # With the lowest form's flat directions as axes, they can get weights of their own.
            basis = linear.adapted_basis(rows, count)
            return self._judged(self._reduced(basis, order), basis) if rows else None
        return verdict

    def _reduced(self, basis: Matrix, order: int) -> Series:
        count = len(basis)
        rest = [Series.of(dict(zip(units(count), row, strict=True)), count, order) for row in basis]
        return expand([self._objective.formula], self._surface(rest, order))[0].above(2)

    def _judged(self, reduced: Series, basis: Matrix) -> Verdict | None:
        found = signs_near_origin(reduced)
        sides = {*found.witnesses, self._side} - {0}
        if len(sides) == 2:
            witnesses = [(_turned(path, basis), order) for path, order in found.witnesses.values()]
            return self._saddle(witnesses, len(basis) == 1 or _is_squarefree(reduced.lowest()))
        if not found.is_exhaustive:
            return None
        (side,) = sides
        reason = self._reason(side, found.form, basis)
        return Verdict(extremum(side), reason, strict=True, is_isolated=True)

    def _saddle(self, witnesses: list[tuple[Path, int]], is_isolated: bool) -> Verdict | None:
        count = len(self._objective.variables)
        axes = [[{1: ONE} if at == i else {} for at in range(count)] for i in self._solved[:1]]
        curves = [curve_along(self._objective, self._place, path, 2) for path in axes]
        curves += [self._lifted(path, order) for path, order in reversed(witnesses)]
        verdict = saddle_by(self._objective, self._place, [curve for curve in curves if curve])
        return verdict and verdict._replace(is_isolated=is_isolated)

    def _reason(self, side: int, form: Terms | None, basis: Matrix) -> Text:
        variables, way = self._objective.variables, "positive" if side > 0 else "negative"
        if form is None:
            change = say("the change in $f$ is {} on every branch of its Newton polygon", way)
        else:
            steps = [
                build.sub(variables[at], written(self._place[variables[at]])) for at in self._rest
            ]
            steps = [
                build.add(*map(build.mul, map(written, row), steps))
                for row in linear.inverse(basis)
            ]
            terms = [
                build.mul(
                    written(c),
                    *(build.power(s, build.number(e)) for s, e in zip(steps, m, strict=True)),
                )
                for m, c in sorted(form.items(), reverse=True)
            ]
            change = say(
                "$f$ changes by ${}$, which is {}, and by smaller terms", build.add(*terms), way
            )
        if not self._solved:
            return say("near the point {}", change)
        solved = joined(variables[at] for at in self._solved)
        bend, best = ("up", "least") if side > 0 else ("down", "greatest")
        return say(
            "$f$ curves {} in ${}$; with ${}$ chosen to make it {}, {}",
            bend,
            solved,
            solved,
            best,
            change,
        )


def _linear_forms(form: Terms) -> Matrix:
    """The fewest linear forms in which a form can be written: its derivatives of degree 1."""
    rows: dict[Monomial, list[Real]] = {}
    for m, c in form.items():
        for at in (at for at, e in enumerate(m) if e):
            by = (*m[:at], m[at] - 1, *m[at + 1 :])
            rows.setdefault(by, [ZERO] * len(m))[at] = c * m[at]
    return linear.reduced_rows(list(rows.values()))


def _turned(path: Path, basis: Matrix) -> Path:
    powers = {k for steps in path for k in steps}
    columns = {k: [steps.get(k, ZERO) for steps in path] for k in powers}
    return [
        {k: c for k, column in columns.items() if not is_plain_zero(c := linear.dot(row, column))}
        for row in basis
    ]


def _is_squarefree(form: Terms) -> bool:
    """In two variables, a lowest form with no repeated factor makes the point isolated."""
    scale = next(iter(form.values()))
    scaled = {m: c / scale for m, c in form.items()}
    if len(next(iter(form))) != 2 or not all(isinstance(c, fmpq) for c in scaled.values()):
        return False
    return all(power == 1 for _, power in poly.factors_with_powers(poly.ring(2).from_dict(scaled)))


def level_polynomial(ratio: Ratio, level: Real) -> Poly:
    """A polynomial with the sign of f − level wherever f is near that algebraic number."""
    minimal = fmpq_poly([-level, 1]) if isinstance(level, fmpq) else level.own_field.modulus
    top, bottom = ratio
    p = top * 0
    for k, c in enumerate(minimal.coeffs()):
        p += poly.times(poly.raised(top, k), poly.raised(bottom, minimal.degree() - k)) * c
    slope = linear.horner(minimal.derivative().coeffs(), level)
    return (poly.times(p, bottom) if minimal.degree() % 2 else p) * sign(slope)


class Factored:
    """f − f(point) for a rational f, by those of its factors that vanish at the point."""

    def __init__(self, objective: Objective, place: Place) -> None:
        if objective.ratio is None or not is_algebraic(*place.values()):
            raise Undecided("the function is not rational")
        self._objective, self._point = objective, objective.point(place)
        self._level = objective.value_at(place)
        self._whole = level_polynomial(objective.ratio, self._level)
        if self._whole.is_zero():
            raise Undecided("the function is constant")
        self._side = sign(self._whole.leading_coefficient())
        self._changing, self._vanishing = [], []
        for factor, power in poly.factors_with_powers(self._whole):
            if side := sign_at(factor, self._point):
                self._side *= side**power
            else:
                self._vanishing.append((factor, power))
                self._changing += [factor] * (power % 2)

    def by_squares(self) -> Verdict | None:
        if self._changing:
            return None
        lifting = Lifting([], self._objective.variables)
        square = build.mul(
            *(build.power(lifting.formula(p), build.number(k)) for p, k in self._vanishing)
        )
        way = "positive" if self._side > 0 else "negative"
        reason = say(
            "the change in $f$ is ${}$ times a factor that is {} near the point", square, way
        )
        return Verdict(extremum(self._side), reason)

    def by_definite_factors(self) -> Verdict | None:
        if not all(map(is_nonnegative, self._changing)):
            return None
        reason = say(
            "each factor of the change in $f$ that is 0 at the point keeps its sign everywhere"
        )
        return Verdict(extremum(self._side), reason)

    def by_cells(self) -> Verdict | None:
        sides = set(self._signs_in_cells())
        if len(sides) > 1:
            return SADDLE_BY_CELLS
        (side,) = sides
        way = "above" if side > 0 else "below"
        reason = (
            "in every region that meets the point, off its level set, $f$ is {} its value there"
        )
        return Verdict(extremum(side), say(reason, way))

    def _signs_in_cells(self) -> Iterator[int]:
        if any(sign_at(p.derivative(v), self._point) for p in self._changing for v in self._point):
            yield from (1, -1)  # a factor with a nonzero gradient changes sign
            return
        for cell in cells_around(self._changing or [self._whole], self._point):
            side = self._side
            for p in self._changing:
                side *= sign_at(p, cell)
            yield side
