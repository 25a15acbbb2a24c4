"""Quick comparisons for the diagnosis, which tries hundreds of near misses of one formula.

Passing the screen is no verdict: the few candidates that do still go to the refuter.
"""

from __future__ import annotations

import contextlib
import copy
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Any, TypeVar

from flint import arb, fmpq

from matcalc import limits
from matcalc.expr import build
from matcalc.expr.conditions import Relation, domain_conditions
from matcalc.expr.nodes import Expr, Signature, Symbol
from matcalc.expr.sizes import size
from matcalc.expr.traverse import size_names_in
from matcalc.numeric import draws
from matcalc.numeric.balls import Evaluator
from matcalc.numeric.draws import GENERIC, Style
from matcalc.numeric.examining import Judge, compare
from matcalc.numeric.large_sizes import Reduction
from matcalc.numeric.matrices import (
    Matrix,
    NoValue,
    Real,
    TooLarge,
    Undefined,
    approximate,
    entries,
)
from matcalc.numeric.points import Point, Ridges, Slot, length
from matcalc.numeric.precision import working_precision
from matcalc.numeric.sampling import Sampler

# The last is for candidates whose logarithms and roots are undefined at the others.
_STYLES = (GENERIC, GENERIC, Style(sign=1))
_LARGEST_TERM = 10**21  # of a fraction recognised in a ball
_MOST_FACTORS = 6

# How a number varies: the logarithm of its size at each later point over that at the first.
Spread = list[float]


class Screen:
    """Compares candidates with one reference at three points. Shared parts are evaluated once.

    A candidate may bring symbols, sizes and indices of its own. They get values when first met.
    """

    def __init__(self, reference: Expr, hypotheses: Sequence[Relation] = ()) -> None:
        sides = [side for relation in hypotheses for side in (relation.left, relation.right)]
        self._reduction = reduction = Reduction.of([reference, *sides])
        if reduction is not None:
            reference, hypotheses = reduction(reference), list(map(reduction.relation, hypotheses))
        self._reference = reference
        self.was_overtaxed = False  # a candidate was too large to evaluate
        self._sampler = Sampler([reference], hypotheses)
        fixed = [reduction.small(trial) if reduction else {} for trial in range(len(_STYLES))]
        self._sought = self._sampler.points(_STYLES, fixed)
        self._found: list[Evaluator] = []

    @property
    def _evaluators(self) -> Iterator[Evaluator]:
        """Each is sought when first needed, since nearly all candidates fail at the first."""
        for at in itertools.count():
            if at == len(self._found):
                with working_precision(self._sampler.bits):
                    found = next(self._sought, None)
                if found is None:
                    return
                self._found.append(Evaluator(_open(found.point, at)))
            yield self._found[at]

    def against(self, reference: Expr) -> Screen | None:
        """For another reference, if these points will do. Meeting the hypotheses anew is dear."""
        met = {one.source for one in self._sampler.constraints}
        if self._reduction or Reduction.of([reference]) or set(domain_conditions(reference)) - met:
            return None
        other = copy.copy(self)
        other._reference = reference
        with working_precision(self._sampler.bits):
            return other if not self.has_points or any(other._pairs(reference)) else None

    @property
    def has_points(self) -> bool:
        """If not, as when the hypotheses cannot be met, nothing agrees."""
        return any(self._evaluators)

    def agrees(self, candidate: Expr) -> bool:
        """It has a value at one point at least, and nowhere a different one."""
        with working_precision(self._sampler.bits):
            compared = False
            for ours, theirs in self._pairs(candidate):
                if compare(ours, theirs, 0) == "fails":
                    return False
                compared = True
            return compared

    def vanishes(self, candidate: Expr) -> bool:
        """It is zero wherever it has a value, at one point at least. Its shape may be any."""
        candidate = self._reduction(candidate) if self._reduction else candidate
        statuses = set()
        with working_precision(self._sampler.bits):
            for evaluator in self._evaluators:
                with contextlib.suppress(NoValue):
                    pairs = evaluator.side_by_side(candidate, build.zero(candidate.shape))
                    statuses |= {compare(ours, zero, 0) for ours, zero in pairs}
                if "fails" in statuses:
                    return False
        return bool(statuses)

    def fixes(self, x: Expr) -> bool:
        """It is one and the same number at all the points."""
        with working_precision(self._sampler.bits), contextlib.suppress(NoValue):
            values = [one.values(x)[0] for one in self._evaluators] if x.is_scalar else []
            return len(values) > 1 and all(compare(values[0], y, 0) != "fails" for y in values[1:])
        return False

    def by_entry(self, candidate: Expr, by_columns: bool = False) -> list[str]:
        """For each entry, row by row: "differs", "agrees", or "zero" if both sides are 0 there."""
        with working_precision(self._sampler.bits):
            pair = next(self._pairs(candidate), ())
            turned = (entries(x.transpose() if by_columns else x) for x in pair)
            return [
                "differs" if ours != theirs else "agrees" if ours != 0 else "zero"
                for ours, theirs in zip(*turned, strict=True)
            ]

    def ratio(self, candidate: Expr, scalars: Sequence[Expr] = ()) -> Expr | None:
        """The nonzero c with reference = c · candidate, if there is one.

        It is a fraction, times powers of sizes and of up to two of these scalars.
        """
        with working_precision(self._sampler.bits):
            quotients: dict[Evaluator, Real] = {}
            for evaluator in self._evaluators:
                if (quotient := self._quotient(candidate, evaluator)) is not None:
                    quotients[evaluator] = quotient
                elif any(
                    x != 0 for ours, _ in self._pairs(candidate, [evaluator]) for x in entries(ours)
                ):
                    return None
            if not quotients:
                return None
            usable, target = list(quotients), _spread(list(quotients.values()))
            for factor in self._monomials(candidate, scalars, usable, target):
                quotient = self._quotient(build.mul(factor, candidate), usable[0])
                constant = None if quotient is None else _fraction(quotient)
                if constant and self.agrees(build.mul(build.number(constant), factor, candidate)):
                    return build.mul(build.number(constant), factor)
        return None

    def _quotient(self, candidate: Expr, evaluator: Evaluator) -> Real | None:
        """The reference over the candidate, if at this point one is a multiple of the other."""
        pairs = [
            pair
            for ours, theirs in self._pairs(candidate, [evaluator])
            for pair in zip(entries(ours), entries(theirs), strict=True)
        ]
        quotient: Real | None = next((a / b for a, b in pairs if a != 0 and b != 0), None)
        if quotient is None or any(a - quotient * b != 0 for a, b in pairs):
            return None
        return quotient

    def _monomials(
        self, candidate: Expr, scalars: Sequence[Expr], where: Sequence[Evaluator], target: Spread
    ) -> Iterator[Expr]:
        """Products of powers that vary from point to point as the target does, simplest first."""
        if _is_near(target, [0.0] * len(target)):
            yield build.ONE
        names = [name for name in size_names_in(candidate, self._reference) if name[0] != "#"]
        sizes = [build.size_value(size(name)) for name in names[:_MOST_FACTORS]]
        of_sizes = list(self._products(sizes, (1, -1, 2, -2), where))
        powers = (1, -1, 2, -2, 3, -3, 4, -4)
        for factors, spread in self._products(scalars[:_MOST_FACTORS], powers, where):
            rest = [a - b for a, b in zip(target, spread, strict=True)]
            for more, other in of_sizes:
                if _is_near(rest, other):
                    yield build.mul(*(build.power(x, build.number(k)) for x, k in more + factors))

    def _products(
        self, scalars: Sequence[Expr], powers: Sequence[int], where: Sequence[Evaluator]
    ) -> Iterator[tuple[list[tuple[Expr, int]], Spread]]:
        """Of none, one or two of the scalars."""
        spreads: dict[Expr, Spread] = {}
        for x in scalars:
            with contextlib.suppress(NoValue):
                reduced = self._reduction(x) if self._reduction else x
                values = [evaluator.values(reduced)[0][0, 0] for evaluator in where]
                if all(value != 0 for value in values):
                    spreads[x] = _spread(values)
        for count in range(3):
            for chosen in itertools.combinations(spreads, count):
                for exponents in itertools.product(powers, repeat=count):
                    factors = list(zip(chosen, exponents, strict=True))
                    places = range(len(where) - 1)
                    yield factors, [sum(k * spreads[x][at] for x, k in factors) for at in places]

    def _pairs(
        self, candidate: Expr, evaluators: Sequence[Evaluator] | None = None
    ) -> Iterator[tuple[Matrix, Matrix]]:
        candidate = self._reduction(candidate) if self._reduction else candidate
        if candidate.shape != self._reference.shape:
            return
        for evaluator in evaluators or self._evaluators:
            try:
                yield from evaluator.side_by_side(self._reference, candidate)
            except NoValue as error:
                self.was_overtaxed |= isinstance(error, TooLarge)
                continue


def ratio(left: Expr, right: Expr, hypotheses: Sequence[Relation] = ()) -> Expr | None:
    """The constant c, such as −2 or 1/n, with left = c · right, if there is one."""
    return Screen(left, hypotheses).ratio(right)


def fails_for_numbers(claim: Relation, hypotheses: Sequence[Relation]) -> bool:
    """Whether it was seen to fail with every matrix 1×1, where all of them commute."""
    sampler = Sampler([claim.left, claim.right], hypotheses)
    ones = dict.fromkeys(sampler.dimensions.names, 1)
    if sampler.dimensions.load(ones) > 1 or sampler.dimensions.conflicts(ones):
        return False
    with working_precision(sampler.bits):
        found = sampler.attempt(ones, GENERIC) or sampler.attempt(ones, Style(sign=1))
        return found is not None and Judge(claim, sampler).examine(found, (1,)).status == "fails"


def _spread(values: Sequence[Any]) -> Spread:
    return [approximate(abs(arb(value) / values[0]).log()) for value in values[1:]]


def _is_near(ours: Spread, theirs: Spread) -> bool:
    return math.dist(ours, theirs) < 1e-9


def _fraction(value: Real) -> Fraction | None:
    """For a ball, the simple fraction near it."""
    if isinstance(value, fmpq):
        is_short = value.height_bits() < limits.NUMBER_DIGITS
        return Fraction(int(value.p), int(value.q)) if is_short else None
    if not fmpq(1, _LARGEST_TERM) < abs(value) < _LARGEST_TERM:
        return None
    middle = value.mid().fmpq()
    return Fraction(int(middle.p), int(middle.q)).limit_denominator(_LARGEST_TERM)


def _open(point: Point, seed: int) -> Point:
    """The same point, but drawing whatever is asked of it and missing."""

    def new_size(name: str) -> int:
        return Random(f"{seed} {name}").randint(2, 5)

    def new_function(function: Signature) -> Ridges:
        rng = Random(f"{seed} {function.name}")
        found, values[Slot(function)] = draws.draw_function(rng, function, sizes, GENERIC, None)
        return found

    def new_value(slot: Slot) -> Matrix:
        assert isinstance(slot.owner, Symbol)
        rng = Random(f"{seed} {slot.owner.name} {slot.at}")
        rows, cols = (length(side, sizes) for side in slot.owner.shape)
        value = draws.draw(rng, rows, cols, slot.owner.properties, _STYLES[seed])
        if value is None:
            raise Undefined
        return value

    sizes = _OnDemand(point.sizes, new_size)
    values = _OnDemand(point.values, new_value)
    return Point(sizes, values, _OnDemand(point.ridges, new_function))


Key = TypeVar("Key")
Value = TypeVar("Value")


class _OnDemand(dict[Key, Value]):
    def __init__(self, known: Mapping[Key, Value], make: Callable[[Key], Value]) -> None:
        super().__init__(known)
        self._make = make

    def __missing__(self, key: Key) -> Value:
        return self.setdefault(key, self._make(key))
