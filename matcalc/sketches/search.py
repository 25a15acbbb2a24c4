"""Finding what a line rests on, and the one edit that would make it hold if it does not."""

from __future__ import annotations

import functools
import heapq
import itertools
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from matcalc.parsing.syntax import Syntax
from matcalc.sketches.edits import FACTORS, Change, Lanes, changes_to
from matcalc.sketches.values import Fact, Place, Sketch, Value, key_of

Sides = tuple[Syntax, Syntax]

_SIZES = (3, 4, 2)  # one for each point; a further point has negative numbers too
_TOLERANCE = 1e-6  # that of a second derivative by differences
_MOST_CHOICES = 8  # of facts, for one claim
_MOST_MENDED = 2  # of those, in which edits are tried
_SECANT_STEPS = 12
_LARGEST_FACTOR = 200


class Claim(NamedTuple):
    """Two sides that may be equal, perhaps only where those of a premise are."""

    sides: Sides
    editable: tuple[Syntax, ...]
    premise: Sides | None = None
    facts: tuple[Fact, ...] = ()  # that it always uses
    origin: Hashable = None  # the facts of the same origin are no help to it


@dataclass
class Setting:
    facts: Mapping[str, Sequence[Fact]]  # by key, the likeliest first
    sizes: frozenset[str]
    variable: str | None  # of a bare ∇
    labels: dict[str, str]  # of the indices by which something is differentiated

    def search(self, claims: Iterable[Claim]) -> Iterator[Trial]:
        """The first trial that holds; or, if there is none, those that one edit would mend."""
        near: list[Trial] = []
        for claim in claims:
            trials = []
            for trial in self._trials(claim):
                if trial.holds:
                    yield trial.with_fewest_facts()
                    return
                trials.append(trial)
            near += sorted(trials, key=lambda one: one.strays)[:_MOST_MENDED]
        yield from (trial for trial in near if trial.changes)

    def _trials(self, claim: Claim) -> Iterator[Trial]:
        """With more and more facts put in, first those about what only one side has."""
        order = itertools.count()
        queue = [(False, 0, next(order), claim.facts)]
        seen: set[frozenset[Fact]] = set()
        for _ in range(_MOST_CHOICES):
            if not queue:
                return
            facts = heapq.heappop(queue)[-1]
            trial = Trial(self, claim, facts)
            if trial.is_worth_trying:
                yield trial
            offers = {
                key: some
                for key in trial.met
                if all(one.key != key for one in facts)
                if (some := [x for x in self.facts.get(key, ()) if x.origin is not claim.origin])
            }
            needed = list(filter(trial.is_one_sided, offers))
            choices = [[offers[key][0] for key in keys] for keys in (needed, offers) if keys]
            choices += [[fact] for key in (*needed, *offers) for fact in offers[key]]
            for rank, more in enumerate((*facts, *choice) for choice in choices):
                if frozenset(more) not in seen:
                    seen.add(frozenset(more))
                    heapq.heappush(queue, (rank > 1, trial.unmatched, next(order), more))


class Trial:
    """One claim, with one choice of facts."""

    def __init__(self, setting: Setting, claim: Claim, facts: tuple[Fact, ...]) -> None:
        self.setting, self.claim, self._facts = setting, claim, facts
        self._constants = frozenset(key for side in claim.sides for key in _outside_moments(side))
        self._place = Place(setting.labels)
        self._points: dict[int, Sketch | None] = {}
        # The claim is set against its premise, or else its left side against its right.
        self._ours, self._theirs = self._sketch(0), self._sketch(0)
        if claim.premise:
            is_void = self._agrees(self._ours, claim.sides) | self._agrees(
                self._theirs, claim.premise
            )
        else:
            self._ours.value(claim.sides[0], self._place)
            self._theirs.value(claim.sides[1], self._place)
            is_void = False
        ours, theirs = self._ours.uses, self._theirs.uses
        self.met = {**self._ours.met, **self._theirs.met}
        self.symbols = {*ours, *theirs}
        self.unmatched = len(unmatched := ours.keys() ^ theirs.keys())
        self.strays = sum(len(ours.get(key) or theirs[key]) < 2 for key in unmatched)
        self.is_worth_trying = self.strays <= 2 and not is_void

    @property
    def facts(self) -> list[Fact]:
        return [one for one in self._facts if one.key in self.met]

    def is_one_sided(self, key: str) -> bool:
        return (key in self._ours.met) != (key in self._theirs.met)

    def with_sides(self, sides: Sides) -> Trial:
        return Trial(self.setting, self.claim._replace(sides=sides), self._facts)

    def with_fewest_facts(self) -> Trial:
        """Those without which it would not hold."""
        best = self
        for fact in (one for one in self.facts if one not in self.claim.facts):
            fewer = Trial(self.setting, self.claim, tuple(x for x in best.facts if x is not fact))
            best = fewer if fewer.is_worth_trying and fewer.holds else best
        return best

    def _sketch(self, seed: int) -> Sketch:
        setting, facts = self.setting, {one.key: one for one in self._facts}
        sketch = Sketch(seed, _SIZES[seed % len(_SIZES)], setting.sizes, facts, setting.variable)
        sketch.has_negatives, sketch.constants = seed >= len(_SIZES), self._constants
        return sketch

    def _gap(self, sketch: Sketch, sides: Sides) -> tuple[Value, Value]:
        """The difference of the sides, and the size of the terms that make it up."""
        sketch.largest_term = 0.0
        left, right = (sketch.value(side, self._place) for side in sides)
        is_zero = any(side.bare.kind == "number" and not side.bare.value for side in sides)
        return left - right, abs(left) + abs(right) + is_zero * (sketch.largest_term or 1e-3)

    def _agrees(self, sketch: Sketch, sides: Sides) -> Value:
        """Sides that are both zero, though neither is written so, show nothing."""
        gap, scale = self._gap(sketch, sides)
        return (abs(gap) <= _TOLERANCE * scale) & (scale > 1e-9) & (scale < np.inf)

    def _solved(self, sketch: Sketch, sides: Sides) -> Sketch | None:
        """With one symbol of both the claim and the premise moved to where the sides are equal."""
        keys, uses = self._theirs.symbols, self._theirs.uses
        shared = [name for name in keys if name in self._ours.symbols]
        for name in sorted(shared, key=lambda one: len(uses[keys[one]]))[:2]:
            places, gaps = [0.6 + 0j, 0.7 + 0j], list[Value]()
            for step in range(_SECANT_STEPS):
                sketch.fixed = {name: np.complex128(at := places[step])}
                gap, scale = self._gap(sketch, sides)
                if abs(gap) < _TOLERANCE / 50 * scale and step > 1 and 1e-6 < abs(at) < 1e6:
                    return sketch
                if not np.isfinite(gap) or gap in gaps:
                    break
                if gaps:
                    places.append(at - gap * (at - places[step - 1]) / (gap - gaps[-1]))
                gaps.append(gap)
        return None

    def _point(self, seed: int) -> Sketch | None:
        if seed not in self._points:
            premise, sketch = self.claim.premise, self._sketch(seed)
            self._points[seed] = self._solved(sketch, premise) if premise else sketch
        return self._points[seed]

    @cached_property
    def holds(self) -> bool:
        sides, premise = self.claim.sides, self.claim.premise
        if self.strays and not premise:
            return False
        points = (self._point(seed) for seed in range(2))
        if all(one is not None and self._agrees(one, sides) for one in points):
            return True
        if premise is None or self.strays:
            return False
        # It may be another of the premise's solutions.
        solutions = (self._solved(self._sketch(seed), sides) for seed in range(2))
        return all(one is not None and self._agrees(one, premise) for one in solutions)

    @cached_property
    def changes(self) -> list[Change]:
        """Each of these would make it hold."""
        claim, first = self.claim, self._point(0)
        if first is None or not (claim.editable and self.symbols):
            return []
        trees = (*claim.sides, *(claim.premise or ()), *(fact.right for fact in self.facts))
        names = [x for tree in trees for x in tree.walk() if x.kind == "name"]
        changes = changes_to(claim.editable, names)
        if self.strays:  # no other edit can make up for a symbol that nothing else has
            changes = [one for one in changes if one.is_of_label]
        changes += self._coefficients(first, changes)
        for seed in range(len(_SIZES)):
            point = self._point(seed) if changes else None
            if point is None or self._agrees(point, claim.sides):
                return []
            changes = list(itertools.compress(changes, self._tried(point, changes)))
        if changes and claim.premise:  # an equation that holds everywhere follows from nothing
            changes = list(itertools.compress(changes, ~self._tried(self._sketch(0), changes)))
        signed = self._point(len(_SIZES)) if changes else None
        return [] if signed and self._agrees(signed, claim.sides) else changes

    @property
    def is_of_fixed_numbers(self) -> bool:
        """Its facts leave no symbol of its right side free, so that some number must mend it."""
        points = [one for one in map(self._point, range(2)) if one is not None]
        values = [one.value(self.claim.sides[1], self._place) for one in points]
        is_fixed = len(values) == 2 and bool(np.isclose(values[0], values[1], rtol=_TOLERANCE))
        return is_fixed and len(self.symbols) <= bool(self.claim.premise)

    def _tried(self, sketch: Sketch, changes: list[Change]) -> Value:
        sketch.turn = Lanes(changes)
        found = self._agrees(sketch, self.claim.sides)
        sketch.turn = None
        return np.broadcast_to(found, len(changes))

    def _coefficients(self, sketch: Sketch, changes: list[Change]) -> list[Change]:
        """Where the claim is linear in a term, the factor that it lacks follows from two values."""
        doubled = [one for one in changes if one.how == "times" and one.by == 2]
        if not doubled:
            return []
        gap = self._gap(sketch, self.claim.sides)[0]
        sketch.turn = Lanes(doubled)
        factors = 1 - gap / (self._gap(sketch, self.claim.sides)[0] - gap)
        sketch.turn = None
        found = []
        for change, factor in zip(doubled, np.broadcast_to(factors, len(doubled)), strict=True):
            if (
                abs(factor.imag) < _TOLERANCE
                and 1 / _LARGEST_FACTOR < abs(factor) < _LARGEST_FACTOR
            ):
                simple = Fraction(factor.real).limit_denominator(_LARGEST_FACTOR)
                is_new = (
                    change.node.kind == "number" and (simple * change.node.value).denominator == 1
                )
                if is_new and simple not in FACTORS and abs(simple - factor.real) < _TOLERANCE:
                    found.append(change._replace(by=simple))
        return found

    def counterexample(self) -> tuple[dict[str, float], float, float] | None:
        """Small whole numbers at which the sides differ, if every symbol is a plain name."""
        for seed in range(len(_SIZES)):
            sketch: Sketch | None = self._sketch(seed)
            assert sketch is not None
            sketch.is_whole = True
            sketch = self._solved(sketch, self.claim.premise) if self.claim.premise else sketch
            if sketch is None:
                continue
            left, right = (sketch.value(side, self._place) for side in self.claim.sides)
            values = {name: sketch.drawn(name) for name in sketch.symbols} | sketch.counted
            is_real = all(abs(x.imag) < 1e-9 for x in (left, right, *values.values()))
            if is_real and not sketch.has_unknowns and abs(left - right) / abs(left + 1e-9) > 1e-2:
                return {name: x.real for name, x in values.items()}, left.real, right.real
        return None


@functools.lru_cache(maxsize=256)
def _outside_moments(node: Syntax) -> frozenset[str]:
    """What stands outside every E is taken for a constant."""
    if node.kind == "moment" and not node.value.is_integral:
        return frozenset()
    return frozenset([key_of(node)]).union(*map(_outside_moments, node.parts))
