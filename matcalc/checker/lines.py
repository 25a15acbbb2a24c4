"""A line is one relation sign with its role, and all that is known where it stands."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from matcalc.checker.clauses import Side
from matcalc.checker.context import Context
from matcalc.checker.links import Link
from matcalc.documents.records import Expansion
from matcalc.errors import MatcalcError
from matcalc.judge.steps import Step, free_names
from matcalc.notation.meaning.arithmetic import constant
from matcalc.parsing.scope import Convention, Statement
from matcalc.parsing.syntax import Syntax, Written
from matcalc.reports.records import Claim

INDEX_LETTERS = frozenset("ijkl")


class Role(Enum):
    """What a sign is doing. It follows from form alone, never from whether the line holds."""

    # These cannot be false.
    DEFINITION = auto()  # of a name that has no meaning yet, or that the prose defines anew
    UPDATE = auto()  # θ = θ − α∇J
    SIDE_CONDITION = auto()  # i = 1, …, n
    QUOTATION = auto()  # "it is tempting to write …"
    HYPOTHESIS = auto()  # after "if" or "suppose"; x > 0; a gradient that is set to zero
    # These claim something.
    STEP = auto()  # a later link of a chain
    OPENING = auto()  # a first link: an identity, a consequence, or a problem's given equation
    RESTATEMENT = auto()  # a defined name is set equal to something else
    SOLUTION = auto()  # an unknown, or w* for the unknown w, is given a value
    RESULT = auto()  # "the Hessian is H = …"
    APPROXIMATION = auto()  # ≈ and ∝


class Head(NamedTuple):
    """A left side that could be defined: a name, or a function with its parameters."""

    written: Written
    parameters: tuple[str, ...]


@dataclass(eq=False)
class Chain:
    sides: list[Side]
    lines: list[Line] = field(default_factory=list)
    variable: str | None = None  # if it begins with a first derivative: by this, or "" for all
    other_left: str = ""  # for its next link


@dataclass(eq=False)
class Line:
    link: Link
    chain: Chain
    context: Context
    step: Step
    fixed: frozenset[Convention]  # stated, and so not to be varied
    earlier: list[Line]  # the links of its chain before it
    role: Role = Role.STEP
    head: Head | None = None
    subject: str = ""  # of a result: what it is announced to be, such as a derivative
    other_subjects: list[str] = field(default_factory=list)  # that the words may mean instead
    alternatives: list[Line] = field(default_factory=list)  # in "x = 2 or x = 3", both
    beside: list[Line] = field(default_factory=list)  # in "x = 4, y = 2", both
    case: tuple[Line, ...] = ()  # the hypotheses of the case in which it stands: "if λ = 1, …"
    index_cases: tuple[Step, ...] = ()  # "if i = j" before it, and "for i ≠ j" after it
    is_edge: bool = False  # a hypothesis that names an edge of the region
    point: dict[str, str] = field(default_factory=dict)  # the rounded one at which it holds
    other_left: str = ""  # the last side of a remark before it, which it may continue instead
    is_declaration: bool = False  # a property such as x > 0, which the scope now has
    expansion: Expansion | None = None  # the order and centre of its ≈
    opens_part: bool = False
    precedes_equivalence: bool = False  # ⇔ comes next
    # What the rest of its part does with it.
    solved_for: frozenset[str] = frozenset()  # those of its symbols that a later line isolates
    passing_values: frozenset[tuple[str, str]] = frozenset()  # λ = 1 here, and λ = −1 there
    is_final_result: bool = False  # its name is new, but no word introduces it and no line uses it
    has_arrays: bool = True  # some line shows one of its symbols to be a vector or a matrix
    is_whole_problem: bool = False  # there is no other line, and there are no words
    stands_alone: bool = False  # there are no words before it, and no line shares a symbol
    # Once it is decided.
    claim: Claim | None = None
    proof: Step | None = None  # the step as it was verified, with all that it rests on
    mended: Step | None = None  # after a slip: the nearest step that holds
    may_be_given: bool = False  # it is trusted once a later line uses it
    is_identity: bool = False  # so it tells later lines nothing

    @property
    def is_first(self) -> bool:
        return not self.earlier

    def is_in_case_of(self, later: Line) -> bool:
        """What is found in one case says nothing of the next."""
        part = self.context.part
        is_over = part.is_case and part not in later.context.part.lineage
        is_over |= self.chain in later.context.ended
        return not is_over and self.case == later.case[: len(self.case)]

    def reread(self, step: Step) -> None:
        self.step = step
        for cached in ("statement", "names"):
            vars(self).pop(cached, None)

    @cached_property
    def statement(self) -> Statement | None:
        try:
            return self.step.statement()
        except MatcalcError:
            return None

    @cached_property
    def names(self) -> set[str]:
        """The undefined names that it rests on, as far as it can be read."""
        return free_names(self.step, self.step.left, self.step.right)

    @property
    def is_verified(self) -> bool:
        return self.claim is not None and self.claim.verdict in ("proved", "agrees")

    @property
    def is_in_doubt(self) -> bool:
        return self.claim is not None and self.claim.verdict in ("wrong", "unchecked")

    @property
    def is_blamed(self) -> bool:
        return self.claim is not None and (self.claim.verdict == "wrong" or self.claim.suspect)

    @property
    def has_derivative(self) -> bool:
        sides = (self.statement.left, self.statement.right) if self.statement else ()
        return any(differentiates(side.tree) for side in sides)

    @property
    def is_one_of_the_partials(self) -> bool:
        """The first link of L_x = … = 0, which is meant to hold at every point."""
        later = self.chain.lines[1:]
        is_set_to_zero = bool(later) and later[-1].role is Role.HYPOTHESIS
        return self.is_first and self.chain.variable is not None and is_set_to_zero

    @property
    def is_absurd(self) -> bool:
        """As 1 = 0 is, with which a case ends."""
        values = {constant(side.tree) for side in self.statement[::2]} if self.statement else set()
        return self.step.sign == "=" and len(values) == 2 and None not in values

    @property
    def has_zero_side(self) -> bool:
        sides = (self.statement.left, self.statement.right) if self.statement else ()
        return any(constant(side.tree) == 0 for side in sides)


@dataclass(eq=False)
class Supposition:
    """A relation that is taken to hold without a sign of its own, as in x ∈ [0, 1]."""

    step: Step
    context: Context


def differentiates(tree: Syntax) -> bool:
    return any(
        node.kind in ("derivative", "differential") or (node.kind == "call" and node.value)
        for node in tree.walk()
    )


def is_literal(tree: Syntax) -> bool:
    """A number, or a vector or matrix of numbers."""
    return not any(node.kind in ("name", "opaque") for node in tree.walk())


def leaves(*trees: Syntax) -> int:
    return sum(not node.parts for tree in trees for node in tree.walk())
