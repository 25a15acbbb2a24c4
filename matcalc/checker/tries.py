"""One try to verify a line: on what footing, with which earlier equations, and to what end."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from matcalc.checker.lines import Line, Role
from matcalc.checker.record import Equation
from matcalc.expr import build
from matcalc.expr.nodes import Symbol
from matcalc.expr.traverse import symbols_in
from matcalc.judge.judging import Finding
from matcalc.numeric.constraints import residual
from matcalc.numeric.screen import ratio

Footing = Literal[
    "alone",  # as an identity
    "facts",  # in a calculation that uses earlier equations
    "repeated",  # against the last right side of the same left side
    "rewritten",  # its left side against that of the line before, which has the same right side
    "in a case",  # for i = j, or for i ≠ j
    "inside",  # what differs within the same operator or bracket, as an identity
    "announced",  # as another thing that the words before it may speak of
    "past a gap",  # against the last side that was sound
    "solving",  # as a consequence of earlier equations
    "optimum",  # as a stationary point of the objective
    "implicit",  # with dy/dx taken from the equation of a curve
    "converse",  # of a ⇔
    "carried",  # with an earlier slip put in
    "sketched",  # with numbers for its symbols
]


@dataclass
class Try:
    footing: Footing
    finding: Finding
    equations: tuple[Equation, ...] = ()  # that it was allowed to use
    note: str = ""

    @property
    def is_rearrangement(self) -> bool:
        """It solves an equation, or is a multiple of the one that it was taken from."""
        read = self.finding.read
        if read is None or not read.premises:
            return False
        if any(build.is_zero(x) or isinstance(x, Symbol) for x in read.relation[::2]):
            return True
        return ratio(residual(read.relation), residual(read.premises[0])) is not None

    @property
    def unchecked_source(self) -> Line | None:
        """The line that it was taken from, if that should follow from something, but is open."""
        chain = self.equations[0].chain if self.equations and self.footing == "solving" else None
        line = chain.lines[-1] if chain else None
        if line is None or not line.is_in_doubt or line.is_blamed:
            return None
        return line if line.link.arrow or line.role is not Role.OPENING else None

    @property
    def has_one_source(self) -> bool:
        return sum(not one.is_bound for one in self.equations) == 1

    @property
    def misses_every_root(self) -> bool:
        """A number does not solve equations that fix every unknown. No fact could change that."""
        finding, step = self.finding, self.finding.step
        if self.footing != "solving" or finding.read is None or finding.is_one_solution:
            return False
        (left, _, right), reading = finding.read.relation, finding.read.reading
        is_value = isinstance(left, Symbol) and step.sign == "=" and not symbols_in(right)
        count = sum(not one.is_bound for one in self.equations)
        is_fixed = len(reading.symbols) <= count and all(x.is_scalar for x in reading.symbols)
        return is_value and is_fixed and not (finding.undefined or reading.opaque)


@dataclass
class Objection:
    """How an engine's complete answer contradicts a line."""

    reason: str
    rival: float  # the cost of its cheapest innocent explanation
