"""Seeded points that certainly satisfy the declared facts, the hypotheses and the domain."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from flint import fmpq

from matcalc.expr import nodes
from matcalc.expr.conditions import Condition, Relation, domain_conditions
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property, implied
from matcalc.expr.traverse import free_indices, walk
from matcalc.numeric import draws, hypotheses, labels, local_search
from matcalc.numeric.balls import BITS, Evaluator
from matcalc.numeric.constraints import Constraint
from matcalc.numeric.dimensions import Dimensions, is_about_sizes
from matcalc.numeric.draws import GENERIC, Style
from matcalc.numeric.local_search import Moves, Owner
from matcalc.numeric.matrices import Imprecise, Matrix, TooLarge, Undefined
from matcalc.numeric.points import Point, Sizes, Slot
from matcalc.numeric.precision import working_precision
from matcalc.numeric.solver import Solver, owners_in

# Tried in turn where a point falls outside the domain: most domains hold one of these.
_SAFER_STYLES = (
    Style(sign=1),
    Style(sign=1, scale=fmpq(1, 16)),
    Style(dominant=True),
    Style(sign=1, scale=fmpq(16)),
)
_DRAWN_SO = ("positive definite", "positive semidefinite", "symmetric", "integer")  # rare by chance
# For the first point. Equations that can be solved at all nearly always are at the first sizes.
_TRIES, _TRIES_TO_SOLVE = 12, 4
_SEARCH_STEPS = 200
_PATIENCE = 900  # fruitless steps in a row, after which searching is given up
_DEEPEST_POLYNOMIAL = 8  # calls of unspecified functions; more would nest to a huge degree

Obstacle = Relation | Condition | str


def sample(
    formulas: Sequence[Expr], given: Sequence[Relation] = (), count: int = 3, seed: int = 0
) -> list[Point]:
    """Up to `count` generic points, of varied sizes, at which all the formulas have values."""
    sampler = Sampler(formulas, given, seed=seed)
    with working_precision(sampler.bits):
        return [evaluator.point for evaluator in sampler.points([GENERIC] * count)]


class Sampler:
    """Draws points for some formulas. Use it inside `working_precision(sampler.bits)`."""

    def __init__(
        self,
        formulas: Sequence[Expr],
        given: Sequence[Relation] = (),
        conditions: Sequence[Condition] = (),
        *,
        seed: int = 0,
        waves: bool = False,
    ) -> None:
        """With `waves`, unspecified functions are bounded and smooth rather than polynomials."""
        self.formulas = formulas
        self.rng = Random(seed)
        sides = [side for relation in given for side in (relation.left, relation.right)]
        roots = [*formulas, *sides, *(condition.subject for condition in conditions)]
        self.parts = walk(*roots)
        self.properties = {x: x.properties for x in self.parts if isinstance(x, Symbol)}
        self._labels = labels.labels_of(self.parts)
        calls = [node for node in self.parts if isinstance(node, nodes.Call)]
        self.functions = list(dict.fromkeys(call.function for call in calls))
        self._degree: int | None = 4 + max((len(call.partials) for call in calls), default=0)
        if waves or len({call.args for call in calls}) > _DEEPEST_POLYNOMIAL:
            self._degree = None
        is_indexed = any(isinstance(node, (nodes.Entry, nodes.Member)) for node in self.parts)
        self.indices = free_indices(*formulas) if is_indexed else []

        on_sizes = [relation for relation in given if is_about_sizes(relation)]
        rest = [one for one in given if one not in on_sizes and not self._absorb(one)]
        equations = [relation for relation in rest if relation.sign == "="]
        demands: list[Condition | Relation] = [*domain_conditions(*roots), *conditions]
        demands += [relation for relation in rest if relation.sign != "="]
        self.constraints = [Constraint.of(demand) for demand in dict.fromkeys(demands)]
        for subject, kind, source in self.constraints:
            if kind in _DRAWN_SO and isinstance(subject, Symbol) and isinstance(source, Condition):
                self.properties[subject] = implied(self.properties[subject] | {Property(kind)})
        self.dimensions = Dimensions(
            self.parts, self.properties, self.constraints, equations, on_sizes
        )
        self.moves = Moves(self.properties, self.rng)
        self.solver = Solver(equations, self.moves, self.dimensions.cost)
        self.obstacles: Counter[Obstacle] = Counter()
        self.was_imprecise = False
        self._patience = _PATIENCE

        self.numbers = [node.value for node in self.parts if isinstance(node, nodes.Number)]
        # A constant like 1e-20 or 1e100 can hide a difference that many bits further down.
        self.constant_bits = max(
            (max(abs(x.numerator), x.denominator).bit_length() for x in self.numbers), default=0
        )
        self.bits = BITS * (2 if equations else 1) + 3 * self.constant_bits

    def _absorb(self, hypothesis: Relation) -> bool:
        """Whether the hypothesis could be turned into a property of one symbol."""
        found = hypotheses.restated(hypothesis)
        symmetric = hypotheses.compared_for_definiteness(hypothesis)
        for symbol, more in [found] if found else [(x, Property.SYMMETRIC) for x in symmetric]:
            self.properties[symbol] = implied(self.properties[symbol] | {more}, symbol.is_square)
        return found is not None

    @property
    def can_vary(self) -> bool:
        return bool(self.properties or self.functions or self.dimensions.names)

    @property
    def obstacle(self) -> Obstacle:
        """What most often stood in the way of a point."""
        return self.obstacles.most_common(1)[0][0] if self.obstacles else "no point was tried"

    def points(
        self, styles: Sequence[Style], fixed: Sequence[Sizes] = ({},)
    ) -> Iterator[Evaluator]:
        """One point in each style if possible. Sizes vary, or take the fixed values in turn."""
        found, misses = 0, 0
        tries = _TRIES_TO_SOLVE if self.solver.equations else _TRIES
        while found < len(styles) and misses < (len(styles) + 6 if found else tries):
            # Size 1 hides too much, so it is the last resort.
            least = 1 if not found and 3 * misses >= 2 * tries else 2
            sizes = self.dimensions.choose(
                found + misses, self.rng, least, fixed[(found + misses) % len(fixed)]
            )
            if sizes is None:
                self.obstacles[self.dimensions.obstacle()] += 1
                if not found:
                    return
            evaluator = None if sizes is None else self.find(sizes, styles[found])
            if evaluator is None:
                misses += 1
                if self.solver.budget.is_spent:
                    return
            else:
                found += 1
                yield evaluator

    def find(self, sizes: Sizes, style: Style = GENERIC) -> Evaluator | None:
        """A valid point of these sizes: in this style if possible, else wherever one is found."""
        start = self.settled(sizes, style)
        if start is None or self.is_valid(start):
            return start or self._in_safer_style(sizes)
        return self._searched(start, _SEARCH_STEPS // 8) or (
            self._in_safer_style(sizes) or self._searched(self.settled(sizes), _SEARCH_STEPS)
        )

    def _in_safer_style(self, sizes: Sizes) -> Evaluator | None:
        styles = list(_SAFER_STYLES)
        if any(isinstance(node, nodes.Rank) for node in self.parts):
            styles += [Style(low_rank=True)] * 6
        if any(constraint.kind == "real" for constraint in self.constraints):
            styles = [GENERIC, Style(spread=True), *styles]
        tries = (self.attempt(sizes, style) for style in styles)
        return next(filter(None, tries), None)

    def _searched(self, start: Evaluator | None, steps: int) -> Evaluator | None:
        if start is None or self._patience <= 0:
            return None
        # Each step costs an evaluation, and with equations a solution too.
        cost = 1 + self.dimensions.cost(start.point.sizes) // 80
        self._patience -= steps
        steps //= cost * (4 if self.solver.equations else 1)
        best = local_search.enter_domain(
            start, self.constraints, _owners_of, self.moves, self.solver.settle, steps
        )
        if not self.is_valid(best):
            return None
        self._patience = _PATIENCE
        return best

    def attempt(self, sizes: Sizes, style: Style) -> Evaluator | None:
        """One draw in this style, if it turns out valid."""
        evaluator = self.settled(sizes, style)
        return evaluator if evaluator and self.is_valid(evaluator) else None

    def changed(self, evaluator: Evaluator, changes: Mapping[Slot, Matrix]) -> Evaluator | None:
        """The point with these values, and whatever else the equations need; if it is valid."""
        if not changes or not self.moves.allows(changes):
            return None
        moved = self.solver.settle(evaluator.changed(changes))
        return moved if moved and self.is_valid(moved) else None

    def settled(self, sizes: Sizes, style: Style = GENERIC) -> Evaluator | None:
        """A draw that satisfies the properties and the equations, but perhaps not the rest."""
        point = self.draw(sizes, style)
        if point is None:
            return None
        evaluator = self.solver.settle(Evaluator(point))
        if evaluator is None and self.solver.unsolved:
            self.obstacles[self.solver.unsolved] += 1
        return evaluator

    def draw(self, sizes: Sizes, style: Style) -> Point | None:
        if not self.dimensions.is_affordable(sizes):
            self.obstacles["the sizes are too large to evaluate"] += 1
            return None
        rng, values, ridges = self.rng, {}, {}
        for symbol, properties in self.properties.items():
            rows, cols = symbol.shape.rows.value(sizes), symbol.shape.cols.value(sizes)
            # Some claims fail only where one matrix is deficient and another is not.
            own = style._replace(low_rank=rng.random() < 0.7) if style.low_rank else style
            for slot in draws.slots_of(symbol, sizes):
                value = draws.draw(rng, rows, cols, properties, own)
                if value is None:
                    self.obstacles[f"no value of {symbol.name} has all its properties"] += 1
                    return None
                if symbol in self._labels:
                    value = labels.labelled(rng, value, self._labels[symbol], properties)
                values[slot] = value
        for function in self.functions:
            stand_in = draws.draw_function(rng, function, sizes, style, self._degree)
            ridges[function], values[Slot(function)] = stand_in
        positions = {index: rng.randrange(index.size.value(sizes)) for index in self.indices}
        return Point(sizes, values, ridges, positions)

    def is_valid(self, evaluator: Evaluator) -> bool:
        """Whether a settled point meets every constraint, and gives every formula a value."""
        try:
            for constraint in self.constraints:
                if not constraint.holds(evaluator):
                    self.obstacles[constraint.source] += 1
                    margins = constraint.margins(evaluator)
                    self.was_imprecise |= not any(map(constraint.is_missed_by, margins))
                    return False
            for formula in (*self.formulas, *(one.residual for one in self.solver.equations)):
                evaluator.values(formula)
        except TooLarge:
            self.obstacles["the sums have too many terms to evaluate"] += 1
        except Undefined:
            self.obstacles["no values were found at which it is defined"] += 1
        except Imprecise:
            self.obstacles["it could not be evaluated precisely enough"] += 1
            self.was_imprecise = True
        else:
            return True
        return False


@functools.lru_cache(maxsize=64)
def _owners_of(constraint: Constraint) -> list[Owner]:
    return owners_in(constraint.subject)
