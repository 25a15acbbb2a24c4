"""Choosing sizes: unequal where that is allowed, and large enough for every rank and position."""

from __future__ import annotations

import bisect
import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from matcalc.expr import build, facts, nodes
from matcalc.expr.conditions import Condition, Relation
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.sizes import UNIT, Size, product
from matcalc.expr.traits import traits_of
from matcalc.expr.traverse import free_indices_of_parts, size_names_in, sizes_of, walk
from matcalc.numeric.balls import Evaluator
from matcalc.numeric.constraints import Constraint, relation_holds
from matcalc.numeric.points import Point, Sizes
from matcalc.numeric.structure import Properties

COMFORTABLE = 6_000  # entries in the largest part: beyond this, sizes are lowered where they can be
AFFORDABLE = 120_000  # and beyond this, nothing is evaluated
_AFFORDABLE_INVERSE = 64
_WEIGHTS, _AFFORDABLE_WEIGHTS = 400, 1_000_000  # the same two limits, for a stand-in function
_AFFORDABLE_COST = 400_000  # which nested sums reach though all their parts are small
_ENTRIES_PER_UNIT, _WEIGHTS_PER_UNIT = 20, 100

# One row for each trial. Any two of the first four names are met both ways round, and in both
# parities; the first name reaches 6, since some identities hold up to size 5.
_PATTERNS = (
    (3, 2, 4, 5, 6),
    (2, 5, 3, 4, 6),
    (5, 4, 3, 2, 6),
    (4, 3, 5, 6, 2),
    (3, 4, 2, 5, 6),
    (6, 2, 4, 3, 5),
    (3, 3, 3, 3, 3),
    (2, 3, 5, 4, 6),
)


class AtLeast(NamedTuple):
    """A demand on sizes: the terms add up to at least `needed`, as in m ≥ n for a full rank."""

    terms: tuple[Size, ...]
    needed: Size

    def holds(self, sizes: Sizes) -> bool:
        return sum(term.value(sizes) for term in self.terms) >= self.needed.value(sizes)

    @property
    def is_trivial(self) -> bool:
        surplus = functools.reduce(Size.plus, self.terms).minus(self.needed)
        has_surplus = all(factor >= 0 for factor, _ in surplus.monomials)
        return has_surplus or self.needed == UNIT or self.needed in self.terms


Bounds = list[tuple[Size, ...]]


def rank_bounds(root: Expr) -> Bounds:
    """Sums of sizes, none of which the rank can exceed."""
    found: dict[Expr, Bounds] = {}
    for node in walk(root):
        inner = [found[arg] for arg in node.args if not arg.is_scalar]
        bounds: Bounds = [(node.shape.rows,), (node.shape.cols,)]
        if isinstance(node, nodes.Ones):
            bounds.append((UNIT,))
        elif isinstance(node, (nodes.MatMul, nodes.Transpose, nodes.PseudoInverse)):
            bounds += itertools.chain(*inner)
        elif isinstance(node, nodes.Mul) and len(inner) == 1:
            bounds += inner[0]
        elif isinstance(node, nodes.Add) and inner:
            choices = itertools.islice(itertools.product(*map(reversed, inner)), 8)
            bounds += [
                sum(choice, ()) for choice in choices if node.shape.rows not in sum(choice, ())
            ]
        elif isinstance(node, nodes.Sum) and inner:
            bounds += [tuple(map(node.index.size.times, terms)) for terms in inner[0]]
        elif isinstance(node, nodes.Kron):
            pairs = itertools.product(*inner)
            bounds += [tuple(a.times(b) for a in left for b in right) for left, right in pairs]
        elif isinstance(node, nodes.Block):
            for at, cell in enumerate(node.args):
                if build.is_zero(cell):  # the other rows and columns hold all the rest
                    (i, j), down, across = divmod(at, node.data), node.heights, node.widths
                    bounds.append(down[:i] + down[i + 1 :] + across[:j] + across[j + 1 :])
        found[node] = list(dict.fromkeys(bounds))[:16]
    return found[root]


def _needs_rank(subject: Expr, needed: Size) -> Iterator[AtLeast]:
    return (AtLeast(terms, needed) for terms in rank_bounds(subject))


def _declared_needs(symbol: Symbol, properties: Properties) -> Iterator[AtLeast]:
    rows, cols = symbol.shape
    if Property.FULL_COLUMN_RANK in properties:
        yield AtLeast((rows,), cols)
    if Property.FULL_ROW_RANK in properties:
        yield AtLeast((cols,), rows)


def _needs_of(constraint: Constraint) -> Iterable[AtLeast]:
    subject = constraint.subject
    if constraint.kind in ("invertible", "positive definite", "full column rank"):
        return _needs_rank(subject, subject.shape.cols)
    if constraint.kind == "full row rank":
        return _needs_rank(subject, subject.shape.rows)
    if constraint.kind in ("positive", "nonzero"):
        while isinstance(subject, nodes.Apply) and subject.name == "abs":
            subject = subject.arg
        if isinstance(subject, nodes.Det):
            return _needs_rank(subject.arg, subject.arg.shape.rows)
    return ()


def _needs_of_equation(equation: Relation) -> Iterator[AtLeast]:
    for side, other in itertools.permutations((equation.left, equation.right)):
        if not side.is_scalar and facts.is_invertible(other):
            yield from _needs_rank(side, side.shape.rows)


def _oddness(value: int, others: Sequence[int]) -> tuple[bool, int, bool]:
    """A size is best above 1, then small, then unlike the others."""
    return value == 1, max(value, 6), value in others


def is_about_sizes(relation: Relation) -> bool:
    parts = walk(relation.left, relation.right)
    has_sizes = any(isinstance(node, nodes.SizeValue) for node in parts)
    return has_sizes and not any(isinstance(node, (Symbol, nodes.Call)) for node in parts)


class Dimensions:
    """The named sizes of some formulas, and what they must satisfy."""

    def __init__(
        self,
        parts: Sequence[Expr],
        properties: Mapping[Symbol, Properties],
        constraints: Sequence[Constraint],
        equations: Sequence[Relation],
        relations: Sequence[Relation],
    ) -> None:
        self.names = size_names_in(*parts)
        self.relations = relations
        self._parts = parts
        self._loads = dict.fromkeys(node.shape for node in parts)
        self._counts = [
            product([*symbol.over, symbol.shape.entries]) for symbol in properties if symbol.over
        ]
        # The stand-in for a function has about as many ridges as inputs, and weighs each in each.
        called = [node.function for node in parts if isinstance(node, nodes.Call)]
        self._calls, functions = len(called), dict.fromkeys(called)
        self._inputs = [[shape.entries for shape in one.parameters] for one in functions]
        self._inverted = [node.args[0].shape for node in parts if traits_of(node).factorizes]
        declared = [need for item in properties.items() for need in _declared_needs(*item)]
        for node in parts:
            if isinstance(node, (nodes.Entry, nodes.Member)):
                fixed = [index for index in node.data if index and index.position is not None]
                declared += [AtLeast((index.size,), Size(int(index.name))) for index in fixed]
        self._causes: dict[AtLeast, Relation | Condition] = {
            **{need: one for one in equations for need in _needs_of_equation(one)},
            **{need: one.source for one in constraints for need in _needs_of(one)},
        }
        self.declared = [need for need in dict.fromkeys(declared) if not need.is_trivial]
        sides = dict.fromkeys(side for node in parts for side in sizes_of(node))
        self.declared += [AtLeast((side,), UNIT) for side in sides if side.terms]  # as n − 1 ≥ 1
        caused = [need for need in self._causes if not need.is_trivial]
        self.needs = list(dict.fromkeys([*self.declared, *caused]))
        # The entries x₁, …, x₉₀₀ make as many demands on one size, which are counted together.
        self._named_needs = [need for need in self.needs if need.needed.names]
        self._fixed_needs: dict[tuple[Size, ...], list[int]] = {}
        for terms, needed in self.needs:
            if not needed.names:
                bisect.insort(self._fixed_needs.setdefault(terms, []), needed.factor)

    def conflicts(self, sizes: Sizes) -> int:
        count = sum(not need.holds(sizes) for need in self._named_needs)
        for terms, least in self._fixed_needs.items():
            count += len(least) - bisect.bisect(least, sum(term.value(sizes) for term in terms))
        if self.relations:
            evaluator = Evaluator(Point(sizes, {}))
            count += sum(not relation_holds(relation, evaluator) for relation in self.relations)
        return count

    def load(self, sizes: Sizes) -> int:
        """The number of entries in the largest part."""
        shapes = [rows.value(sizes) * cols.value(sizes) for rows, cols in self._loads]
        return max(shapes + [count.value(sizes) for count in self._counts], default=1)

    def cost(self, sizes: Sizes) -> int:
        """Of one evaluation, in units of one small part."""
        return self._calls * (self._weights(sizes) // _WEIGHTS_PER_UNIT) + sum(
            count * positions.value(sizes) * (1 + entries.value(sizes) // _ENTRIES_PER_UNIT)
            for (positions, entries), count in self._work.items()
        )

    @functools.cached_property
    def _work(self) -> Counter[tuple[Size, Size]]:
        """How many parts there are with each number of positions, and of entries."""
        work: Counter[tuple[Size, Size]] = Counter()
        free = free_indices_of_parts(*self._parts)
        for node in self._parts:
            indices = free[node] | free[node.arg] if isinstance(node, nodes.Sum) else free[node]
            positions = product(index.size for index in indices)
            work[positions, node.shape.entries] += 1
        return work

    def _weights(self, sizes: Sizes) -> int:
        return max((sum(x.value(sizes) for x in one) ** 2 for one in self._inputs), default=0)

    def is_affordable(self, sizes: Sizes) -> bool:
        sides = [min(side.value(sizes) for side in shape) for shape in self._inverted]
        return (
            self.load(sizes) <= AFFORDABLE
            and self._weights(sizes) <= _AFFORDABLE_WEIGHTS
            and max(sides, default=1) <= _AFFORDABLE_INVERSE
            and self.cost(sizes) <= _AFFORDABLE_COST
        )

    def choose(self, trial: int, rng: Random, least: int, fixed: Sizes) -> Sizes | None:
        """Sizes for this trial. Those that can be are at least `least`."""
        pattern = list(_PATTERNS[trial % len(_PATTERNS)])
        if trial >= len(_PATTERNS):
            rng.shuffle(pattern)
        while len(pattern) < len(self.names):
            pattern += rng.sample(_PATTERNS[0], len(_PATTERNS[0]))
        sizes = dict(zip(self.names, pattern, strict=False))
        if least == 1:
            sizes = {name: rng.choice((1, value)) for name, value in sizes.items()}
        sizes = {name: value for name, value in sizes.items() if name not in fixed}
        while self._weights({**sizes, **fixed}) > _WEIGHTS and max(sizes.values(), default=0) > 3:
            sizes[max(sizes, key=sizes.__getitem__)] -= 1
        while self.load({**sizes, **fixed}) > COMFORTABLE and max(sizes.values(), default=0) > 2:
            sizes[max(sizes, key=sizes.__getitem__)] -= 1
        start = {**sizes, **fixed}
        if not self.conflicts(start):
            return start
        return self._repair(start, sizes, rng, least) or self._repair(start, sizes, rng, 1)

    def _candidates(self, least: int) -> list[int]:
        sizes = [size for need in self.needs for size in (*need.terms, need.needed)]
        named = [abs(factor) for size in sizes for factor, _ in size.monomials]
        sides = [side for relation in self.relations for side in (relation.left, relation.right)]
        named += [abs(int(node.value)) for node in walk(*sides) if isinstance(node, nodes.Number)]
        near = {value + step for value in named for step in (-1, 0, 1, 2) if value > 6}
        return [*range(least, 7), *sorted(near | {7, 8, 9, 10, 12})]

    def _repair(self, start: Sizes, free: Iterable[str], rng: Random, least: int) -> Sizes | None:
        """Change one size at a time, to the value with the fewest conflicts."""
        sizes, candidates = dict(start), self._candidates(least)
        involved = [
            name
            for name in free
            if self.relations
            or any(name in size.names for need in self.needs for size in (*need.terms, need.needed))
        ]
        for _ in range(12):
            for name in rng.sample(involved, len(involved)):
                others = [value for other, value in sizes.items() if other != name]
                costs = {
                    value: (self.conflicts({**sizes, name: value}), _oddness(value, others), luck)
                    for value in candidates
                    for luck in [rng.random()]
                }
                sizes[name] = min(candidates, key=costs.__getitem__)
                if costs[sizes[name]][0] == 0:
                    return sizes
        return None

    def obstacle(self) -> Relation | Condition | str:
        """The likeliest reason that no sizes will do."""
        causes = [self._causes[need] for need in self.needs if need in self._causes]
        return next(iter([*self.relations, *causes]), "no sizes suit the declarations")

    def cause_of_size_one(self, names: Sequence[str]) -> Relation | Condition | None:
        """A condition that would fail if these sizes were 2, and all others large."""
        sizes = {name: 2 if name in names else 100 for name in self.names}
        return next((cause for need, cause in self._causes.items() if not need.holds(sizes)), None)

    def forced(self) -> list[Relation]:
        """What the conditions demand of the sizes, beyond what was declared."""
        pairs = [(need.terms[0], need.needed) for need in self.needs if len(need.terms) == 1]
        reached = set(pairs)
        for middle in dict.fromkeys(size for pair in pairs for size in pair):
            above = [big for big, small in reached if small == middle]
            reached |= {(big, small) for big in above for mid, small in reached if mid == middle}
        found: dict[frozenset[Expr], Relation] = {}
        for need in self.needs:
            if need in self.declared or not any(size.names for size in (*need.terms, need.needed)):
                continue
            big, small = (
                build.add(*map(build.size_value, need.terms)),
                build.size_value(need.needed),
            )
            is_pinned = len(need.terms) == 1 and (need.needed, need.terms[0]) in reached
            if is_pinned or big is build.ONE:
                ends = (small, big) if isinstance(big, nodes.Number) else (big, small)
                relation = Relation(ends[0], "=", ends[1])
            elif isinstance(big, nodes.Number):
                relation = Relation(small, "≤", big)
            else:
                relation = Relation(big, "≥", small)
            found.setdefault(frozenset((big, small)), relation)
        return list(found.values())
