"""The relations that a text has supposed or arrived at, and which of them a line may rest on."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from matcalc.checker import carrying
from matcalc.checker.context import Context
from matcalc.checker.lines import Chain, Line, Role
from matcalc.checker.outline import Part
from matcalc.errors import MatcalcError
from matcalc.judge.steps import Step, free_names, read_step, same_text, written_names
from matcalc.parsing.scope import Definition, Statement

# A "stationary" one is a gradient that was worked out, and that a later line may set to zero.
Standing = Literal["supposed", "given", "derived", "unchecked", "wrong", "stationary"]

_REMEMBERED = 40  # the latest relations; a reader does not look further back either
_TOGETHER = 4  # more equations than this can seldom be solved at once


@dataclass(frozen=True, eq=False)
class Equation:
    """Or an inequality. It is no identity, so it says something of its symbols."""

    statement: Statement
    standing: Standing
    names: frozenset[str]
    context: Context
    chain: Chain | None

    def reaches(self, line: Line) -> bool:
        """A hypothesis ends with its part, and any equation with its problem or its meaning."""
        part = self.context.part
        if (part if self.standing == "supposed" else part.problem) not in line.context.part.lineage:
            return False
        if self.chain and not self.chain.lines[0].is_in_case_of(line):
            return False
        names = {**self.statement.left.survey.names, **self.statement.right.survey.names}
        return _means_the_same(self.context, line.context, names)

    def may_lead_to(self, line: Line, names: set[str]) -> bool:
        """A gradient is taken to be set to zero only by an equation in its variable."""
        if (
            self.chain is not None
            and line.alternatives
            and self.chain.lines[0] in line.alternatives
        ):
            return False
        if self.standing != "stationary" or self.chain is None:
            return True
        variables = {self.chain.variable} if self.chain.variable else self.context.variables
        is_calculation = line.chain.variable is not None or line.has_derivative
        if line.role is Role.RESTATEMENT:  # y = sin x is no consequence of y′ = 0
            is_calculation |= not variables.isdisjoint(written_names(line.step.right))
        return not is_calculation and (not variables or not names.isdisjoint(variables))

    @property
    def is_bound(self) -> bool:
        """As x > 0 and the condition of a case are: it matters even to an equation."""
        return self.statement.sign != "=" and (len(self.names) <= 2 or self.standing == "supposed")

    @property
    def is_value(self) -> bool:
        return self.statement.sign == "=" and self.statement.left.tree.kind == "name"

    @property
    def subject(self) -> str:
        return f"{''.join(self.statement.left.text.split())} {self.statement.sign}"


class Record:
    def __init__(self) -> None:
        self.equations: list[Equation] = []
        self.lines: list[Line] = []  # those that have been decided
        self.intractable: list[set[Equation]] = []  # with these, a line was left undecided
        self.redefinitions: dict[
            int, tuple[str, Definition, Definition]
        ] = {}  # by the old one's id

    def add(self, step: Step, standing: Standing, context: Context, chain: Chain | None) -> None:
        names = free_names(step, step.left, step.right)
        try:
            equation = Equation(step.statement(), standing, frozenset(names), context, chain)
            if standing != "derived":
                _require_readable(step)
        except MatcalcError:
            unread = {*written_names(step.left), *written_names(step.right)}
            if unread:
                context.note_unread(unread, "line", "occurs in a line that could not be read")
            return
        if names:
            self.equations = [*self.equations[1 - _REMEMBERED :], equation]

    def withdraw(self, chain: Chain, standing: Standing) -> None:
        """As a chain goes on, its latest side takes the place of the earlier ones."""
        self.equations = [
            one for one in self.equations if one.chain is not chain or one.standing != standing
        ]

    def lines_of(self, part: Part) -> list[Line]:
        return [line for line in self.lines[-_REMEMBERED:] if line.context.part is part]

    def lines_of_problem(self, line: Line) -> list[Line]:
        problem = line.context.part.problem
        return [one for one in self.lines[-_REMEMBERED:] if one.context.part.problem is problem]

    def chains_before(self, line: Line) -> list[Chain]:
        """Those of its problem that only state equalities, the latest first."""
        lineage = line.context.part.lineage
        recent = reversed(self.lines[-_REMEMBERED:])
        chains = dict.fromkeys(one.chain for one in recent if one.context.part.problem in lineage)
        return [
            chain
            for chain in chains
            if chain is not line.chain and all(one.step.sign == "=" for one in chain.lines)
            if chain.lines[0].is_in_case_of(line)
        ]

    def is_latest(self, equation: Equation, line: Line) -> bool:
        """Whether nothing but definitions and side conditions stands between the two."""
        if equation.chain is None:
            return equation is self.equations[-1]
        for earlier in reversed(self.lines_of(line.context.part)):
            if earlier.chain is equation.chain:
                return True
            is_listed = earlier.link.formula is line.link.formula and not line.link.arrow
            is_listed |= earlier in line.alternatives
            if not (
                is_listed
                or earlier.link.formula.aside
                or (
                    earlier.claim
                    and earlier.claim.verdict == "assumed"
                    and not earlier.claim.trusted
                )
            ):
                return False
        return False

    def last_value_of(self, line: Line) -> str | None:
        """The side with which the latest chain that has the same left side ends."""
        left = line.step.left.strip()
        for chain in self.chains_before(line):
            first = chain.lines[0]
            if same_text(first.step.left, left) and first.role is not Role.QUOTATION:
                is_same_meaning = _means_the_same(
                    first.context, line.context, written_names(first.step.left)
                )
                is_listed = first in line.alternatives or not left or left == "0"
                return carrying.last_side(chain) if is_same_meaning and not is_listed else None
        return None

    def doubted(self, line: Line) -> list[Chain]:
        """The latest chains with a step that is wrong or unchecked."""
        chains = self.chains_before(line)
        return [chain for chain in chains if any(one.is_in_doubt for one in chain.lines)][:4]

    # Names that the text has silently defined anew

    def redefine(self, line: Line) -> None:
        with contextlib.suppress(MatcalcError):
            rewritten = carrying.as_rewritten(Chain(line.chain.sides, [line]), line.step.right)
            old = line.context.scope.definitions.get(rewritten[0]) if rewritten else None
            if rewritten and old:
                self.redefinitions[id(old)] = (rewritten[0], old, rewritten[1])

    def with_redefinitions(self, step: Step) -> Step:
        for key, old, new in self.redefinitions.values():
            if step.scope.definitions.get(key) is old:
                step = step.with_definition(key, new)
        return step

    def replaced(self, line: Line, name: str) -> Definition | None:
        """What the name meant before it was silently defined anew."""
        planned = line.context.scope.definitions.get(name)
        return planned if id(planned) in self.redefinitions else None

    # Equations that a line may rest on

    def bearing_on(self, line: Line, names: set[str]) -> list[Equation]:
        """Those in reach that share a symbol with the line, the latest first."""
        found: dict[str, Equation] = {}
        for one in reversed(self.equations):
            is_usable = one.statement.sign == "=" or line.step.sign != "=" or one.is_bound
            if is_usable and not one.names.isdisjoint(names) and one.reaches(line):
                # Of two values for x, or two right sides for one left side, the latest counts.
                found.setdefault(one.subject, one)
        return list(found.values())

    def facts_for(self, line: Line, names: set[str]) -> list[Equation]:
        """What a calculation may use: equations with at most one symbol that it lacks."""
        usable = [
            one
            for one in _at_hand(line, self.bearing_on(line, names))
            if one.standing not in ("stationary", "wrong")
            and len(one.names - names) <= (len(one.names) > 2)
            if one.chain is not line.chain or one.standing in ("supposed", "given")
        ]
        # A derivative that still has its x is not meant at x = 0, where much holds by accident.
        kept = {line.chain.variable}.intersection(written_names(line.step.right))
        usable = [
            one
            for one in usable
            if not (one.is_value and len(one.names) == 1 and one.names <= kept)
        ]
        return usable[:_TOGETHER]

    def premises_for(self, line: Line, names: set[str]) -> Iterator[tuple[Equation, ...]]:
        """What an equation may follow from: the one before, the one most like it, or several."""
        related = [one for one in self.bearing_on(line, names) if one.chain is not line.chain]
        related = _at_hand(line, [one for one in related if one.may_lead_to(line, names)])
        if line.earlier:  # the 0 of ∇f = 0 = …
            related = [one for one in self.equations[-2:] if one.chain is line.chain][-1:]
        equations = [one for one in related if not one.is_bound or line.step.sign != "="]
        if not equations:
            return
        covering = [one for one in equations if names <= one.names]
        is_near = bool(covering) and covering[0] in equations[:3]
        latest = covering[0] if is_near else equations[0]
        reached = names | latest.names
        bounds = [one for one in related if one not in equations and one.names <= reached]
        del bounds[_TOGETHER:]
        values = [
            one
            for one in _at_hand(line, self.bearing_on(line, reached - names))
            if one.is_value
            and one is not latest
            and one.statement.left.survey.names.keys() <= reached - names
        ][:_TOGETHER]
        # In the case x = 0, no step may cancel an x.
        cases = [one for one in values if one.standing == "supposed" and len(one.names) == 1]
        bounds += cases
        yield (latest, *bounds)
        alike = max(covering, key=lambda one: _likeness(line, one), default=latest)
        if alike is not latest:
            yield (alike, *bounds)
        if values := [one for one in values if one not in cases]:
            yield (latest, *values, *bounds)
        system = [
            one
            for one in _at_hand(line, self.bearing_on(line, reached))
            if one.standing not in ("derived", "wrong") and not one.is_bound
            if one.chain is not line.chain and one.chain is not latest.chain
            if one.may_lead_to(line, reached) and one not in cases
        ][: _TOGETHER - 1]
        if system:
            yield (latest, *system, *bounds)
        others = [one for one in equations if one not in (latest, alike)][:3]
        yield from ((one, *bounds) for one in others if names <= one.names)
        yield from ((latest, one, *bounds) for one in others[:1] if [one] != system)


def _at_hand(line: Line, equations: list[Equation]) -> list[Equation]:
    """Those of the line's own section. Only if it has none does it go on from the one before."""
    lineage = line.context.part.lineage
    own = [one for one in equations if one.context.part.section in lineage]
    return own or [
        x for x in equations if x.context.part.section is equations[0].context.part.section
    ]


def _require_readable(step: Step) -> None:
    """One that cannot be read would spoil every set of premises that it is in."""
    try:
        read_step(step, effort=20)
    except MatcalcError as error:
        if error.text in (step.left, step.right):
            raise


@functools.lru_cache(maxsize=256)
def _fragments(text: str) -> frozenset[str]:
    plain = re.sub(r"\\(left|right|[dt]?frac|math\w+|boldsymbol)|[\s{}\\]", "", text)
    return frozenset(plain[at : at + 3] for at in range(len(plain) - 2))


def _likeness(line: Line, equation: Equation) -> float:
    """The share of the line's text that it may have copied from the equation."""
    ours = _fragments(line.step.left) | _fragments(line.step.right)
    theirs = _fragments(equation.statement.left.text) | _fragments(equation.statement.right.text)
    return len(ours & theirs) / (len(ours) + 1)


def _means_the_same(earlier: Context, later: Context, names: Iterable[str]) -> bool:
    before, after = earlier.scope.definitions, later.scope.definitions
    return all(after.get(name) is before[name] for name in names if name in before)
