"""The kind of the points of a family, which may change along it.

Across a hypersurface one derivative decides; across a thinner set, the coefficients of the
Hessian's characteristic polynomial do. The kind is constant wherever these keep their signs, so
one point in each such piece is classified, and then the places where they vanish.
"""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, get_args

from flint import fmpq

from matcalc.algebra import polynomials as poly
from matcalc.algebra.budget import budget
from matcalc.algebra.cells import is_nonnegative
from matcalc.algebra.numbers.evaluation import (
    Place,
    evaluate,
    integers_in,
    integers_of,
    sign_at,
    written,
)
from matcalc.algebra.numbers.reals import Real, Undefined, is_exact, known_sign
from matcalc.algebra.polynomials import Poly
from matcalc.budget import Undecided
from matcalc.calculus.derive import gradient
from matcalc.critical.kinds.degenerate import level_polynomial
from matcalc.critical.kinds.extremes import Extremes
from matcalc.critical.kinds.points import Classified, classify
from matcalc.critical.kinds.restriction import Restriction, is_constant_on, order_across
from matcalc.critical.kinds.sample_points import Sheets, completed, cut_by, in_domain, usable
from matcalc.critical.kinds.verdicts import Kind, directions
from matcalc.critical.objective import Objective
from matcalc.critical.relations import relation
from matcalc.critical.solving.lifting import Lifting, rational_function
from matcalc.critical.solving.solutions import Locus, replaced
from matcalc.critical.solving.solver import Solver
from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import symbols_in
from matcalc.notation.sentences import Text, bracketed, joined, say

_BUDGET = 100_000
MOST_SAMPLES = 12  # where they prove nothing anyway

# Whether every point of a locus inside the family is a saddle, given one of its points.
Crossing = Callable[[Locus, Place], bool]


class Piece(NamedTuple):
    where: Text  # empty for the whole family
    example: Classified

    @property
    def kind(self) -> Kind:
        return self.example.verdict.kind


class FamilyKind(NamedTuple):
    pieces: list[Piece]
    is_proved: bool  # else the pieces speak only of their examples
    reason: Text
    value: Real | None = None  # if it is proved to be the same everywhere
    is_global: bool | None = None


def from_examples(examples: Sequence[Classified]) -> FamilyKind:
    pieces = [Piece(_at(point.place), point) for point in _by_kind(examples).values()]
    reason = say(
        "the kind was found at {} of its points, and not proved for the others", len(examples)
    )
    return FamilyKind(pieces, False, reason)


def _at(place: Place) -> Text:
    return say("at ${}$", bracketed([written(x) for x in place.values()]))


def _by_kind(points: Sequence[Classified]) -> dict[Kind, Classified]:
    """The first point of each kind, with minima first."""
    firsts = {point.verdict.kind: point for point in reversed(points)}
    return {kind: firsts[kind] for kind in get_args(Kind) if kind in firsts}


class Survey:
    """One locus of critical points, among all of them."""

    def __init__(self, objective: Objective, locus: Locus, loci: Sequence[Locus]) -> None:
        self._objective, self._locus, self._loci = objective, locus, loci
        self._codimension = len(objective.variables) - locus.dimension
        self._sheets = in_domain(objective, locus)

    def kind(self) -> FamilyKind | None:
        """None if the locus misses the domain."""
        if not (samples := self._sheets.samples):
            if self._sheets.is_exhaustive:
                return None
            raise Undecided("it stayed open whether a set of solutions meets the domain")
        example = self._classify(samples[0])
        value = None
        with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
            value = example.value if self._has_one_level(example.value) else None
        best = None
        for method in (
            self._by_bound,
            self._by_symmetry,
            self._by_derivatives,
            self._by_odd_factors,
            self._by_lines,
        ):
            with contextlib.suppress(Undecided, Undefined), budget(_BUDGET):
                found = method(example, value)
                if found and found.is_proved:
                    return found._replace(value=value)
                best = best or found
        best = best or from_examples([example, *map(self._classify, samples[1:MOST_SAMPLES])])
        return best._replace(value=value)

    def _classify(self, place: Place) -> Classified:
        is_isolated = False if self._locus.dimension else None
        return classify(self._objective, place, is_isolated, [self._locus, *self._loci])

    def _has_one_level(self, level: Real) -> bool:
        """f is constant on each connected piece."""
        objective, (samples, is_exhaustive) = self._objective, self._sheets
        if (
            is_exhaustive
            and not integers_in(*self._locus.residuals)
            and (objective.ratio or not self._locus.equations)
        ):
            return all(known_sign(objective.value_at(p) - level) == 0 for p in samples[1:])
        return is_exact(level) and is_constant_on(objective, self._locus, level)

    def _by_bound(self, example: Classified, level: Real) -> FamilyKind | None:
        kind = example.verdict.kind
        if level is None or kind not in ("minimum", "maximum") or not self._codimension:
            return None
        side = 1 if kind == "minimum" else -1
        extremes = Extremes(self._objective.whole)
        if not (example.verdict.is_global or extremes.is_global(level, side)):
            return None
        reason = say(
            "$f {} {}$ everywhere, with equality on this set",
            "≥" if side > 0 else "≤",
            written(level),
        )
        return FamilyKind([Piece(Text(""), example)], True, reason, is_global=True)

    def _by_symmetry(self, example: Classified, level: Real) -> FamilyKind | None:
        """Where f does not depend on the free variables, one point stands for all."""
        objective, locus = self._objective, self._locus
        free = [v for v in objective.variables if v not in locus.values]
        used = symbols_in(objective.formula, *locus.values.values())
        if not self._codimension:
            reason = say("each of these points is a non-strict minimum and maximum at once")
        elif locus.equations or integers_in(*locus.residuals) or set(free) & set(used):
            return None
        else:
            reason = say(
                "$f$ does not depend on ${}$, and {}", joined(free), example.verdict.reason
            )
        return FamilyKind([Piece(Text(""), example)], example.verdict.kind != "undecided", reason)

    def _by_derivatives(self, example: Classified, level: Real) -> FamilyKind | None:
        objective, locus = self._objective, self._locus
        if not locus.dimension:
            return None
        if self._codimension > 1:
            restriction = Restriction(
                objective, locus, [e for row in objective.hessian for e in row]
            )
            signs = restriction.characteristic(self._codimension)
            if len(signs) < self._codimension and example.test != "saddle":
                return None
            reason = say("the signs of the Hessian's eigenvalues across the set decide")
            is_short = len(signs) < self._codimension
            is_crossed = functools.partial(self._is_crossed, restriction, [] if is_short else signs)
            return self._by_signs(example, restriction, signs, reason, is_crossed, is_short)
        order, derivatives = order_across(objective, locus)
        total = build.add(*(build.power(d, build.number(1 + order % 2)) for d in derivatives))
        restriction = Restriction(objective, locus, [total])
        signs = [restriction.reduced(restriction.ratios[0].signed)]
        reason = say(
            "across the set, the first derivative of $f$ that is not 0 has order {}", order
        )
        return self._by_signs(
            example,
            restriction,
            signs,
            reason,
            functools.partial(self._is_crossed, restriction, signs),
        )

    def _by_odd_factors(self, example: Classified, level: Real) -> FamilyKind | None:
        """f − level is a square times other factors, which change sign where they are smooth."""
        objective = self._objective
        if not objective.ratio or not isinstance(level, fmpq):
            return None
        factors = poly.factors_with_powers(level_polynomial(objective.ratio, level))
        lifting = Lifting([], objective.variables)
        odd = build.mul(*(lifting.formula(factor) for factor, power in factors if power % 2))
        restriction = Restriction(objective, self._locus, [odd])
        if (restricted := restriction.reduced(restriction.ratios[0].signed)).is_zero():
            return None

        def is_crossed(inner: Locus, sample: Place) -> bool:
            slopes = (gradient(odd, v) for v in objective.variables)
            return not inner.equations and any(sign_at(slope, sample) for slope in slopes)

        reason = say("$f$ differs from its value there by a multiple of a square times ${}$", odd)
        return self._by_signs(example, restriction, [restricted], reason, is_crossed)

    def _by_lines(self, example: Classified, level: Real) -> FamilyKind | None:
        """Saddles, if from almost every point f rises along one line and falls along another."""
        objective, locus = self._objective, self._locus
        if locus.equations or example.verdict.kind != "saddle":
            return None
        t, sides = build.symbol("step"), set()
        free = [v for v in objective.variables if v not in locus.values]
        for direction in directions(len(objective.variables)):
            line = {
                v: build.add(locus.restrict(v), build.mul(build.number(step), t))
                for v, step in zip(objective.variables, direction, strict=True)
            }
            change = build.sub(replaced(objective.formula, line), locus.restrict(objective.formula))
            if (ratio := rational_function(change, [t, *free])) is None:
                return None
            terms = enumerate(poly.coefficients_in(ratio.signed, 0))
            for power, size in [(power, c) for power, c in terms if not c.is_zero()][:1]:
                sides |= {side for side in (1, -1) if power % 2 or is_nonnegative(size * side)}
            if len(sides) == 2:
                reason = say("from almost all of it, $f$ rises along one line and falls along one")
                return FamilyKind([Piece(Text(""), example)], True, reason)
        return None

    def _by_signs(
        self,
        example: Classified,
        restriction: Restriction,
        signs: Sequence[Poly],
        reason: Text,
        is_crossed: Crossing,
        needs_both_signs: bool = False,
    ) -> FamilyKind | None:
        """The signs decide the kind wherever the last of them is not zero."""
        lifting = restriction.system.lifting
        constants = [f for f in poly.factors(*signs) if not lifting.variables_under(f)]
        if not signs or any(known_sign(evaluate(lifting.formula(f))) is None for f in constants):
            return None
        cuts = [restriction.changing(p) for p in signs]
        sheets = Sheets([example.place], True)
        if any(cuts):
            every_cut = poly.distinct(f for factors in cuts for f in factors)
            sheets = cut_by(self._objective, self._locus, restriction, every_cut)
        last = lifting.formula(signs[-1])
        if not sheets.is_exhaustive or not all(sign_at(last, p) for p in sheets.samples):
            return None
        examples = [self._classify(p) for p in sheets.samples]
        kinds = _by_kind(examples)
        if "undecided" in kinds or (needs_both_signs and any(p.test != "saddle" for p in examples)):
            return None
        # A limit of saddles on one level is a saddle, and a graph is the limit of its open cells.
        is_closed = set(kinds) == {"saddle"} and not self._locus.equations
        special, is_proved = (
            ([], True) if is_closed else self._special(restriction, cuts[-1], is_crossed)
        )
        usual = "saddle" if "saddle" in kinds else next(iter(kinds)) if len(kinds) == 1 else None
        sides = {
            k: _inequalities(restriction, signs, p, examples)
            for k, p in kinds.items()
            if k != usual
        }
        pieces = [Piece(_where(sides[kind], kinds[kind]), kinds[kind]) for kind in sides]
        pieces += [p for p in special if p.kind != usual and not _is_covered(p, sides.get(p.kind))]
        if usual:
            pieces.append(Piece(say("elsewhere" if pieces else ""), kinds[usual]))
        return FamilyKind(pieces, is_proved, reason)

    def _special(
        self, restriction: Restriction, cuts: Sequence[Poly], is_crossed: Crossing
    ) -> tuple[list[Piece], bool]:
        """The places where the deciding quantity vanishes, and whether their kinds are proved."""
        if not cuts:
            return [], True
        objective, solver = self._objective, Solver(may_search=False)
        equations = [*self._locus.equations, restriction.system.lifting.formula(math.prod(cuts))]
        found = completed(
            solver.solve(equations, restriction.free, restriction.conditions), self._locus
        )
        pieces, is_proved = [], not solver.doubts
        for unordered in found.places:
            place = {v: unordered[v] for v in objective.variables}
            for point in map(self._classify, usable(objective, [place])[:1]):
                pieces.append(Piece(_at(place), point))
                if integers_of(place):
                    is_proved &= self._classify(place).verdict.kind == point.verdict.kind
        for inner in found.loci:
            where = say("where ${}$", joined(equations_of(inner, objective.variables), "$, $"))
            samples, is_exhaustive = in_domain(objective, inner)
            if is_exhaustive and not samples:
                continue
            samples = samples[:MOST_SAMPLES]
            kinds = _by_kind([self._classify(p) for p in samples])
            pieces += [Piece(where if len(kinds) == 1 else _at(p.place), p) for p in kinds.values()]
            is_proved &= set(kinds) == {"saddle"} and is_crossed(inner, samples[0])
        return pieces, is_proved and all(piece.kind != "undecided" for piece in pieces)

    def _is_crossed(
        self, restriction: Restriction, signs: Sequence[Poly], inner: Locus, sample: Place
    ) -> bool:
        """Whether the deciding quantity changes sign all along a subset of an explicit locus.

        Beside that subset lie saddles, or both minima and maxima. So f takes values above and below
        its level near each point of it, which is thus a saddle.
        """
        if self._locus.equations or not signs:
            return False
        deciding = poly.factors_with_powers(signs[-1])
        formulas = [restriction.system.lifting.formula(factor) for factor, _ in deciding]
        on_inner = Restriction(self._objective, inner, formulas)
        through = [
            (formula, power)
            for formula, (_, power), ratio in zip(formulas, deciding, on_inner.ratios, strict=True)
            if on_inner.vanishes(ratio.numerator)
        ]
        if len(through) != 1 or through[0][1] % 2 == 0:
            return False
        wall = through[0][0]
        slopes = [gradient(wall, v) for v in restriction.free]
        if not inner.equations:
            return any(sign_at(slope, sample) for slope in slopes)
        singular = Solver(may_search=False).solve([wall, *slopes], restriction.free, [])
        return not (singular.places or singular.loci)


def _inequalities(
    restriction: Restriction,
    signs: Sequence[Poly],
    point: Classified,
    examples: Sequence[Classified],
) -> dict[Expr, int | None]:
    """Signs that hold on the sheets of this point's kind, and on no others."""
    lifting, products = restriction.system.lifting, []
    for p in signs:
        changing = restriction.changing(p)
        odd = (
            [f for f, power in poly.factors_with_powers(p) if power % 2 and f in changing]
            if changing
            else []
        )
        mixed = [
            f for f in odd if len({sign_at(lifting.formula(f), e.place) for e in examples}) > 1
        ]
        if mixed:
            products.append(lifting.factored_formula(math.prod(mixed)))
    sides = {product: sign_at(product, point.place) for product in products}

    def set_apart(chosen: Sequence[Expr]) -> bool:
        others = (e for e in examples if e.verdict.kind != point.verdict.kind)
        return all(any(sign_at(p, e.place) != sides[p] for p in chosen) for e in others)

    kept = list(sides)
    for product in sides:
        if set_apart(fewer := [p for p in kept if p is not product]):
            kept = fewer
    return {p: sides[p] for p in kept}


def _where(sides: dict[Expr, int | None], point: Classified) -> Text:
    inequalities = [relation(p, ">" if side == 1 else "<") for p, side in sides.items()]
    return say("where ${}$", joined(inequalities, "$ and $")) if sides else _at(point.place)


def _is_covered(piece: Piece, sides: dict[Expr, int | None] | None) -> bool:
    place = piece.example.place
    return bool(
        sides
        and piece.where == _at(place)
        and all(sign_at(p, place) == side for p, side in sides.items())
    )


def equations_of(locus: Locus, variables: Sequence[Expr]) -> list[Text]:
    values = [say("{} = {}", v, locus.values[v]) for v in variables if v in locus.values]
    return values + [relation(equation, "=") for equation in locus.equations]
