"""One attempt to read some formulas together, under one set of choices.

A choice is a symbol's kind or a doubtful sign's meaning. An attempt either ends in a `Mismatch`,
or has a cost; both name the choices that could be to blame, and `inference` tries others.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from matcalc.errors import MatcalcError, ShapeError
from matcalc.expr import build
from matcalc.expr.sizes import Shape, Size
from matcalc.notation.meaning.drafts import ONE, Dim, Draft, Position, unify, unify_products
from matcalc.parsing.scope import Convention, Parsed, Scope, Survey
from matcalc.parsing.syntax import Opaque, Syntax

if TYPE_CHECKING:
    from matcalc.notation.meaning.measures import Chance

Costs = Mapping[str, float]
Rule = Callable[["Attempt", Syntax], Draft]
RULES: dict[str, Rule] = {}
IN_CLAIM: dict[str, Rule] = {}  # these try the node's own rule, and else take it as opaque


def reads(*kinds: str) -> Callable[[Rule], Rule]:
    """Registers the rule that gives meaning to these kinds of syntax."""

    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(kinds, rule))
        return rule

    return register


class SlightDoubt(str):
    """A doubt that is gone if one small edit makes the line right."""


class GraveDoubt(str):
    """A doubt that even a small repair does not lift: the reading is more likely ours."""


class Mismatch(Exception):
    """The attempt failed. `message` has a {} for the shape of each of `drafts`."""

    def __init__(
        self, message: str, drafts: tuple[Draft, ...], hint: str, where: Any, blamed: list[str]
    ) -> None:
        self.message = message
        self.drafts = drafts
        self.hint = hint
        self.where = where
        self.blamed = blamed
        self.doubts: list[str] = []
        self.is_out_of_scope = False  # so a claim may take the part as an opaque term
        self.is_strain = False  # the shapes fit, but only by a guess that `strain` rules out


class Attempt:
    def __init__(
        self,
        scope: Scope,
        survey: Survey,
        choices: Mapping[str, str],
        conventions: Collection[Convention],
        variables: Collection[str],
    ) -> None:
        self.scope = scope
        self.survey = survey
        self.choices = choices
        self.conventions = conventions
        self.variables = variables
        self.prefers_vector_variable = False
        self.is_lenient = False  # set to learn which `let` would force a strained reading
        self.is_last_resort = False  # no guess has helped, so what is not handled may be opaque
        # What the search learns.
        self.offered: dict[str, Costs] = {}
        self.chosen: dict[str, str] = {}
        self.trail: list[str] = []  # the choices consulted, in order
        self.since = 0  # where the current node's part of the trail begins
        self.penalty = 0.0
        self.suspects: list[str] = []
        # What the reading reports.
        self.mattered: set[Convention] = set()
        self.warnings: list[str] = []
        self.doubts = [*survey.doubts, *map(SlightDoubt, survey.guesses)]
        self.undefined: list[str] = []
        self.opaque: dict[str, Opaque] = {}  # by the names of their symbols
        self.symbols: dict[str, Draft] = {}
        self.functions: dict[str, Draft] = {}
        self.used_definitions: dict[str, Draft] = {}
        self.differentiated: list[Draft] = []  # what stands under a ∇, ∂ or d
        self.chance: Chance | None = None  # once a moment has been made
        # Work in progress.
        self.drafts: list[Draft] = []
        self.postponed: list[tuple[Dim, Dim, Mismatch]] = []
        self.reaches: list[Any] = []  # the uses of parts of arrays, which `places` settles
        self.cuts: list[Any] = []  # NumPy's slices, whose lengths follow from their arrays'
        self.fixed_lengths: list[tuple[Dim, int]] = []
        self.constants: list[tuple[Dim, bool]] = []  # sizes of I, and (True) of 𝟏, left unsaid
        self.counted: set[str] = set()  # sizes used as numbers
        self.text = ""
        self.where: tuple[str, Syntax] | None = None
        self.bindings: dict[str, Draft] = {}
        self.outside: set[str] = set()  # the names that the statement has outside any integral
        self.bound: dict[str, Position] = {}
        self.free: dict[str, Position] = {}
        self.ranges: dict[str, Dim] = {}  # of the first Σ over each letter
        self.carried: set[str] = set()  # the index letters that something was picked by
        self.expanded: dict[str, tuple[Draft, list[str]]] = {}
        self.expanding: list[str] = []
        self.opaque_names: dict[tuple[str | int, ...], str] = {}  # by pattern, whatever the indices
        self._growing: tuple[Any, ...] = (  # what `roll_back` cuts back; none is ever replaced
            *(self.drafts, self.symbols, self.functions, self.used_definitions, self.opaque),
            *(self.differentiated, self.doubts, self.undefined, self.expanding),
            *(self.reaches, self.cuts),
        )

    def read_whole(self, parsed: Parsed) -> Draft:
        outer, self.text = self.text, parsed.text
        draft = self.read(parsed.tree)
        self.text = outer
        return draft

    def read(self, node: Syntax) -> Draft:
        since, where = self.since, self.where
        self.since, self.where = len(self.trail), (self.text, node)
        rules = IN_CLAIM if self.scope.calculus and node.kind in IN_CLAIM else RULES
        draft = rules[node.kind](self, node)
        self.since, self.where = since, where
        return draft

    def discard(self) -> None:
        """Some drafts refer back to it. Freeing them now spares the collector of cycles."""
        vars(self).clear()

    def checkpoint(self) -> tuple[Any, ...]:
        place = self.text, self.where, self.since, self.bindings, self.bound, self.expanded
        return place, len(self.expanded), list(map(len, self._growing))

    def roll_back(self, checkpoint: tuple[Any, ...]) -> None:
        """Forgets what was drafted since the checkpoint. The choices that were made stay."""
        place, count, lengths = checkpoint
        self.text, self.where, self.since, self.bindings, self.bound, self.expanded = place
        for table, length in zip((self.expanded, *self._growing), (count, *lengths), strict=True):
            while len(table) > length:
                table.popitem() if isinstance(table, dict) else table.pop()

    @contextmanager
    def binding(
        self, values: Mapping[str, Draft], indices: Mapping[str, Position]
    ) -> Iterator[None]:
        """Gives names and index letters a meaning, also inside the definitions that use them."""
        outer = self.bindings, self.bound, self.expanded
        self.bindings, self.bound = {**self.bindings, **values}, {**self.bound, **indices}
        self.expanded = {}
        yield
        self.bindings, self.bound, self.expanded = outer

    # Choices and their costs

    def choose(self, key: str, costs: Costs) -> str:
        self.trail.append(key)
        if key not in self.chosen:
            habit = self.scope.habits.get(key)
            if (settled := self.scope.settled.get(key, "")) in costs:
                costs = {settled: 0}
            elif habit in costs:
                costs = {
                    option: 0 if option == habit else cost + 1 for option, cost in costs.items()
                }
            self.offered[key] = costs
            wanted = self.choices.get(key)
            is_offered = wanted is not None and wanted in costs
            self.chosen[key] = str(wanted) if is_offered else min(costs, key=costs.__getitem__)
        return self.chosen[key]

    def penalize(self, cost: float) -> None:
        """The node can be read so, but another reading of its symbols would be more natural."""
        self.penalty += cost
        self.suspects += self.trail[self.since :]

    def follows(self, convention: Convention) -> bool:
        self.mattered.add(convention)
        return convention in self.conventions

    def mismatch(self, message: str, *drafts: Draft, hint: str = "") -> Mismatch:
        mismatch = Mismatch(message, drafts, hint, self.where, self.trail[self.since :])
        mismatch.is_out_of_scope = not drafts and self.is_last_resort
        return mismatch

    def refusal(self, message: str, hint: str = "", is_final: bool = False) -> Mismatch:
        """No other kinds are worth trying. A final refusal is not turned into an opaque term."""
        mismatch = Mismatch(message, (), hint, self.where, [])
        mismatch.is_out_of_scope = not is_final
        return mismatch

    # Drafts and their sizes

    def draft(self, rows: Dim, cols: Dim, make: Callable[..., Any], *parts: Any) -> Draft:
        draft = Draft(rows, cols, make, parts, self.where)
        self.drafts.append(draft)
        return draft

    def scalar(self, make: Callable[..., Any], *parts: Any) -> Draft:
        draft = Draft(ONE, ONE, make, parts, self.where)
        self.drafts.append(draft)
        return draft

    def like(self, model: Draft, make: Callable[..., Any], *parts: Any) -> Draft:
        draft = Draft(model.rows, model.cols, make, parts, self.where)
        self.drafts.append(draft)
        draft.is_2d = model.is_2d
        return draft

    def transposed(self, x: Draft) -> Draft:
        return x if x.is_scalar else self.draft(x.cols, x.rows, build.transpose, x)

    def ones(self, rows: Dim, cols: Dim) -> Draft:
        return self.draft(rows, cols, lambda *sides: build.ones(Shape(*sides)), rows, cols)

    def filled(self, x: Draft, model: Draft) -> Draft:
        if not x.is_scalar or model.is_scalar:
            return x
        return self.like(model, build.mul, x, self.ones(model.rows, model.cols))

    def equate(self, left: Dim, right: Dim, message: str, *drafts: Draft, hint: str = "") -> None:
        outcome = left is right or unify(left, right)
        if outcome is None:
            self.postponed.append((left, right, self.mismatch(message, *drafts, hint=hint)))
        elif not outcome:
            raise self.mismatch(message, *drafts, hint=hint)

    def equate_shapes(self, left: Draft, right: Draft, message: str, hint: str = "") -> None:
        self.equate(left.rows, right.rows, message, left, right, hint=hint)
        self.equate(left.cols, right.cols, message, left, right, hint=hint)

    def require_square(self, x: Draft, what: str, hint: str = "") -> None:
        self.equate(x.rows, x.cols, f"{what} needs a square matrix, but this is {{}}", x, hint=hint)

    def settle(self) -> None:
        """Solves the equations between products of sizes, guessing only when nothing is forced."""
        guess = False
        while self.postponed:
            for at, (left, right, mismatch) in enumerate(self.postponed):
                outcome = unify_products(left, right, guess)
                if outcome is False:
                    raise mismatch
                if outcome:
                    del self.postponed[at]
                    guess = False
                    break
            else:
                guess = True
        if self.constants:
            self._anchor_floating()
        for dim, length in sorted(self.fixed_lengths, key=lambda pair: -pair[1]):
            if dim.root().is_free:
                unify(dim, Dim(Size(max(length, 2))))

    def _anchor_floating(self) -> None:
        """In I − 𝟏𝟏ᵀ𝟏𝟏ᵀ/n², no symbol fixes a size: every 𝟏 is the same, and has n entries."""
        fixed = {
            atom for x in self.symbols.values() for dim in (x.rows, x.cols) for atom in dim.atoms()
        }
        roots = [dim.root() for dim, _ in self.constants]
        ones = [dim.root() for dim, is_ones in self.constants if is_ones]
        floating = [root for root in roots if root.is_free and root not in fixed]
        anchors = [root for root in ones if root not in floating]
        if len(self.counted) == 1:
            anchors.append(Dim(Size(1, tuple(self.counted))))
        for root in floating:
            if root in ones or (self.counted and len(self.counted) == 1 and not ones):
                unify(root, (anchors or ones)[0])

    def free_sizes(self) -> dict[Dim, None]:
        """Those that nothing has fixed; first the ones of the matrices."""
        owners = self.symbols.values()
        free: dict[Dim, None] = {}
        seen = {ONE}
        for draft in dict.fromkeys([*[x for x in owners if x.is_matrix], *owners, *self.drafts]):
            for side in (draft.rows, draft.cols, *draft.parts):
                dim = side.dim if type(side) is Position else side
                if type(dim) is Dim and dim not in seen:
                    seen.add(dim)
                    for atom in dim.atoms():
                        if atom.size is None:
                            free[atom] = None
        return free

    def name_sizes(self, free: dict[Dim, None], taken: Collection[str]) -> list[str]:
        """Names them as a textbook would: a matrix is m×n, and the unknown has n."""
        unknowns = map(self.symbols.get, self.variables)
        main = [x.rows.root() for x in unknowns if x and x.is_column and x.rows.root() in free]
        main = main[:1] or (list(free) if len(free) == 1 else [])
        names = []
        if main and "n" not in taken:
            del free[main[0]]
            main[0].size = Size(1, ("n",))
            names.append("n")
        supply = itertools.chain("mnpqrsMNPQ", map("n_{}".format, itertools.count(1)))
        for dim in free:
            while (name := next(supply)) in taken or name in names:
                pass
            names.append(name)
            dim.size = Size(1, (name,))
        return names

    def finish(self) -> None:
        for draft in self.drafts:
            try:
                draft.finish()
            except MatcalcError as error:
                if draft.where and not error.span:
                    error.text, error.span = draft.where[0], draft.where[1].span
                raise


class Misfit(ShapeError):
    """No reading has shapes that fit. `doubts` are reasons not to blame the writer for it."""

    doubts: tuple[str, ...] = ()
    mattered: frozenset[Convention] = frozenset()
    undefined: tuple[str, ...] = ()
    opaque: Mapping[str, str] = MappingProxyType({})
