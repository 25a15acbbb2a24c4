"""The cross-check: a claimed derivative against finite differences of the input formula alone.

Differences are taken along random directions, so the cost does not grow with the variable's size.
At p bits the step is h = 2^(−p/(order + 2)), which balances rounding, 2^(−p)/h^order, against
truncation, h². Rounding is bounded by the balls. Truncation is measured: a one-sided difference of
the same order errs twice as much the other way, so its distance from the central one is three
times the error. A kink pulls the two far apart, and then the point is not used.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from flint import arb, fmpq

from matcalc.expr import nodes
from matcalc.expr.conditions import Relation
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.sizes import UNIT, Shape, Size, derivative_shape
from matcalc.notation.printing import show_name
from matcalc.numeric import draws, matrices, structure
from matcalc.numeric.balls import Evaluator, Positions, position_of, selected
from matcalc.numeric.draws import GENERIC, Style
from matcalc.numeric.large_sizes import Reduction
from matcalc.numeric.matrices import Matrix, NoValue, entries, magnitude
from matcalc.numeric.points import Sizes, Slot
from matcalc.numeric.precision import working_precision
from matcalc.numeric.sampling import Sampler
from matcalc.numeric.wording import show_obstacle

_POINTS = 3
_SPARE_POINTS = 9  # for those that land on a kink, or where the derivative vanishes
_SHARPNESS = 64  # bits to which a difference must be known before it counts
_SAFETY = 16  # the measured truncation error is an estimate, not a bound

_CENTRAL = {-1: fmpq(-1, 2), 1: fmpq(1, 2)}
_ONE_SIDED = {0: fmpq(-3, 2), 1: fmpq(2), 2: fmpq(-1, 2)}


@dataclass(frozen=True)
class CrossCheck:
    outcome: Literal["agrees", "disagrees", "no valid point"]
    error: float = 0.0  # the largest relative error; absolute where the derivative is 0
    sizes: tuple[Sizes, ...] = ()  # at each point that was compared
    reason: str = ""  # why there was no valid point
    note: str = ""  # that declared sizes were reduced, or that only size 1 is possible

    @property
    def agrees(self) -> bool:
        return self.outcome == "agrees"

    def __str__(self) -> str:
        if self.outcome == "no valid point":
            return f"finite differences could not check this: {self.reason}"
        if self.outcome == "disagrees":
            return f"finite differences disagree (relative error {self.error:.0e})"
        different = len({tuple(sizes.items()) for sizes in self.sizes})
        count, noun = (different, "sizes") if different > 1 else (len(self.sizes), "points")
        error = f"largest relative error {self.error:.0e}" if self.error else "exactly"
        details = [f"{count} {noun if count > 1 else 'point'}", error, self.note]
        return f"finite differences agree ({', '.join(filter(None, details))})"


def cross_check(
    function: Expr,
    variables: Expr | Sequence[Expr],
    claimed: Expr,
    order: Literal[1, 2] = 1,
    hypotheses: Sequence[Relation] = (),
    *,
    others: Expr | Sequence[Expr] | None = None,
    project: bool = True,
) -> CrossCheck:
    """Check a gradient, a rate, a Jacobian of vec (in numerator layout) or a Hessian.

    Several variables are stacked into one column. A Hessian's rows belong to `variables`, and its
    columns to `others` if they are given. A symmetric, skew, diagonal or triangular variable moves
    within its kind; without `project`, its entries count as independent.
    """
    groups = [_several(variables), _several(others or variables)][:order]
    if not _has_a_derivatives_shape(function, groups, claimed):
        return CrossCheck("disagrees", math.inf)
    task = _Task(function, groups, claimed, hypotheses, project)
    sides = [side for relation in hypotheses for side in (relation.left, relation.right)]
    reduction = Reduction.of([function, claimed, *itertools.chain(*groups), *sides])
    return task.run([{}]) if reduction is None else _check_reduced(task, reduction)


def confirms(derivatives: Mapping[nodes.Derivative, Expr]) -> bool:
    """Whether differences bear out the value that the rules gave for each derivative.

    A verdict on a claim with derivatives, for or against, counts only if they do.
    """
    return all(itertools.starmap(_is_confirmed, derivatives.items()))


@functools.lru_cache(maxsize=256)
def _is_confirmed(node: nodes.Derivative, value: Expr) -> bool:
    is_confined = node.function.is_scalar and not node.data.free_entries
    return cross_check(node.function, node.variable, value, project=is_confined).agrees


def _several(variables: Expr | Sequence[Expr]) -> list[Expr]:
    return [variables] if isinstance(variables, Expr) else list(variables)


def _has_a_derivatives_shape(function: Expr, groups: list[list[Expr]], claimed: Expr) -> bool:
    if any(len(group) > 1 and not all(x.is_scalar for x in group) for group in groups):
        raise ValueError("only scalar variables can be stacked")
    shapes = [g[0].shape if len(g) == 1 else Shape(Size(len(g)), UNIT) for g in groups]
    value, argument = shapes if len(shapes) == 2 else (function.shape, shapes[0])
    return claimed.shape in (
        derivative_shape(value, argument),
        Shape(value.entries, argument.entries),
    )


def _check_reduced(task: _Task, reduced: Reduction) -> CrossCheck:
    small = _Task(
        reduced(task.function),
        [list(map(reduced, group)) for group in task.groups],
        reduced(task.claimed),
        list(map(reduced.relation, task.hypotheses)),
        task.project,
    )
    note = "smaller than declared"
    result = small.run([reduced.small(trial) for trial in range(_POINTS)])
    if result.outcome != "disagrees":
        return replace(result, note=note)
    # The derivative may contain a declared size as a number, as when 𝟏ᵀ𝟏 has become 5000.
    for sizes in reduced.partly_actual():
        result = small.run([sizes])
        if result.agrees:
            return replace(result, note="" if sizes is reduced.actual else note)
    if result.outcome == "disagrees" or not _may_hold_a_size(small, reduced.actual.values()):
        return small.run([reduced.small(0)])
    reason = "the declared sizes are too large to evaluate at, and the result may depend on them"
    return CrossCheck("no valid point", reason=reason)


def _may_hold_a_size(task: _Task, sizes: Iterable[int]) -> bool:
    """Whether one formula has a constant that the other lacks, large enough to be from a size."""
    least = min(sizes) // 4
    ours, theirs = (
        {abs(x) for x in Sampler([formula]).numbers if max(abs(x.numerator), x.denominator) > least}
        for formula in (task.function, task.claimed)
    )
    return ours != theirs


class _Comparison(NamedTuple):
    agrees: bool
    error: float
    vanishes: bool


class _Direction(NamedTuple):
    stacked: Matrix  # as the claimed derivative sees it
    moves: list[tuple[Slot, Matrix]]


@dataclass
class _Task:
    function: Expr
    groups: list[list[Expr]]
    claimed: Expr
    hypotheses: Sequence[Relation]
    project: bool

    def run(self, fixed: Sequence[Sizes]) -> CrossCheck:
        formulas = [self.function, self.claimed, *itertools.chain(*self.groups)]
        sampler = Sampler(formulas, self.hypotheses, waves=True)
        styles = [GENERIC] * _POINTS + [Style(scale=fmpq(1, 4)), Style(sign=1), GENERIC] * 3
        used: list[tuple[Sizes, _Comparison]] = []
        found = 0
        with working_precision(sampler.bits):
            for evaluator in sampler.points(styles[: _POINTS + _SPARE_POINTS], fixed):
                found += 1
                # A rule that errs at some pattern of indices does so at any point.
                most = None if all(one.vanishes for _, one in used) else 1
                places = itertools.islice(_positions(evaluator), most)
                results = [self._compare(sampler, evaluator, at) for at in places]
                compared = [result for result in results if result is not None]
                if not compared:
                    continue
                agrees, errors, vanishes = zip(*compared, strict=True)
                if not all(agrees):
                    return CrossCheck("disagrees", max(errors), (evaluator.point.sizes,))
                used.append((evaluator.point.sizes, _Comparison(True, max(errors), all(vanishes))))
                if sum(not one.vanishes for _, one in used) == _POINTS:
                    break
        if used:
            error = max(comparison.error for _, comparison in used)
            tried = tuple(sizes for sizes, _ in used)
            ones = [name for name in tried[0] if all(sizes[name] == 1 for sizes in tried)]
            note = f"defined only for {' = '.join(map(show_name, ones))} = 1" if ones else ""
            return CrossCheck("agrees", error, tried, note=note)
        unsettled = "they did not settle at any point, as at a kink or the edge of the domain"
        return CrossCheck(
            "no valid point", reason=unsettled if found else show_obstacle(sampler.obstacle)
        )

    def _compare(self, sampler: Sampler, start: Evaluator, at: Positions) -> _Comparison | None:
        directions = [self._direction(sampler, start, group, at) for group in self.groups]
        for factor in (1, 4, 16):
            bits = sampler.bits * factor
            with working_precision(bits):
                try:
                    evaluator = start if factor == 1 else Evaluator(start.point)
                    result = self._compare_at(evaluator, directions, at, bits)
                except NoValue:
                    continue
            if result is not None:
                return result
        return None

    def _compare_at(
        self, evaluator: Evaluator, directions: Sequence[_Direction], at: Positions, bits: int
    ) -> _Comparison | None:
        step = fmpq(1, 1 << bits // (len(directions) + 2))
        values: dict[tuple[int, ...], Matrix] = {}

        def difference(stencil: dict[int, fmpq]) -> Matrix:
            terms = []
            for counts in itertools.product(stencil, repeat=len(directions)):
                if counts not in values:
                    moved = _moved(evaluator, directions, [count * step for count in counts])
                    values[counts] = matrices.vec(moved.value(self.function, at))
                terms.append(values[counts] * math.prod(stencil[count] / step for count in counts))
            result: Matrix = matrices.total(terms)
            return result

        central, claimed = difference(_CENTRAL), evaluator.value(self.claimed, at)
        along = directions[-1].stacked
        count = claimed.nrows() * claimed.ncols() // along.nrows()
        expected = matrices.reshape(claimed, count, along.nrows()) * along
        if len(directions) == 2:
            expected = directions[0].stacked.transpose() * expected
        gap = central - expected
        if self._must_be_symmetric():
            gap = matrices.column(entries(gap) + entries(claimed - claimed.transpose()))
        doubt = magnitude(difference(_ONE_SIDED) - central) + matrices.radius(gap)
        scale = max(magnitude(central), magnitude(expected))
        vanishes = not scale > doubt * _SAFETY
        if not doubt * 2**_SHARPNESS <= (arb(2) ** (bits // -16) if vanishes else scale):
            return None
        agrees = not any(abs(x) > doubt * _SAFETY for x in entries(gap))
        error = magnitude(gap) if vanishes else magnitude(gap) / scale
        return _Comparison(agrees, matrices.approximate(error), vanishes)

    def _is_gradient(self) -> bool:
        (variable, *more), *second = self.groups
        is_first = not more and not second and self.function.is_scalar
        return self.project and is_first and self.claimed.shape == variable.shape

    def _must_be_symmetric(self) -> bool:
        variable = self.groups[0][0]
        is_whole = not isinstance(variable, nodes.Entry)
        return (
            is_whole and self._is_gradient() and Property.SYMMETRIC in _owner(variable).properties
        )

    def _direction(
        self, sampler: Sampler, evaluator: Evaluator, group: Sequence[Expr], at: Positions
    ) -> _Direction:
        stacked, moves = [], []
        for variable in group:
            whole = variable.arg if isinstance(variable, nodes.Entry) else variable
            indices = whole.indices if isinstance(whole, nodes.Member) else ()
            slot = Slot(_owner(whole), tuple(position_of(index, at) for index in indices))
            value = evaluator.point.values[slot]
            basis = structure.coordinates(value, _owner(whole).properties)
            move = draws.draw(sampler.rng, value.nrows(), value.ncols(), frozenset(), GENERIC)
            assert move is not None
            if isinstance(variable, nodes.Entry):
                rows, cols = selected(variable, value, at)
                seen = matrices.part(move, rows, cols)
                cells = [(row, col, move[row, col]) for row in rows for col in cols]
                move = matrices.sparse(value.nrows(), value.ncols(), cells, exact=True)
                move = structure.project(move, basis) if self._is_gradient() else move
            else:
                is_confined = self.project and _owner(whole).properties & structure.LINEAR
                seen = move = structure.project(move, basis) if is_confined else move
            stacked += entries(matrices.vec(seen))
            moves.append((slot, move))
        return _Direction(matrices.column(stacked), moves)


def _owner(variable: Expr) -> Symbol:
    return variable if isinstance(variable, Symbol) else _owner(variable.args[0])


def _moved(
    evaluator: Evaluator, directions: Sequence[_Direction], steps: Sequence[fmpq]
) -> Evaluator:
    changes: dict[Slot, Matrix] = {}
    for direction, step in zip(directions, steps, strict=True):
        for slot, move in direction.moves:
            changes[slot] = changes.get(slot, evaluator.point.values[slot]) + move * step
    return evaluator.changed(changes) if any(steps) else evaluator


def _positions(evaluator: Evaluator) -> Iterator[Positions]:
    """Free indices at random; and if there are several, at each pattern of equal and unequal."""
    drawn = evaluator.point.positions
    yield drawn
    if len(drawn) > 1:
        for choice in itertools.islice(itertools.product((0, 1), repeat=len(drawn)), 16):
            counts = [index.size.value(evaluator.point.sizes) for index in drawn]
            yield {
                index: at % count for index, at, count in zip(drawn, choice, counts, strict=True)
            }
