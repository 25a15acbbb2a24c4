"""What a document says, as the checker needs it: formulas and facts, in reading order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from matcalc.documents.sentences import Entry

Cue = Literal[
    "defines",  # let, define, put, where, the model is
    "supposes",  # if, suppose, given, subject to, true or false
    "solves",  # we solve, the equation, the system
    "stationary",  # set the gradient to zero, at the minimum, the normal equation
    "zeroes",  # setting this to zero
    "follows",  # so, hence, gives, multiplying
    "updates",  # update, iterate, repeat
    "approximates",  # up to constants, dropping, ignoring
    "denies",  # not true in general, wrong, counterexample
    "goal",  # show that, prove
    "cites",  # since, because, using: offered as known, whether an identity or a hypothesis
    "gradient",  # its gradient is, the Jacobian is
    "hessian",  # the Hessian is
    "derivative",  # the derivative, slope or score is; the partial derivatives are
    "curvature",  # the second derivative is
    "inverse",  # its inverse is
    "determinant",
    "characteristic",  # polynomial
    "asks",  # "compute …", before a formula with no sign
    "answers",  # "answer: …"
    "minor",  # the leading principal minors
    "unfinished",  # more values follow in words: "x = 1 or −1", "x = 1 if …"
    "descends",  # gradient descent
    "questioned",  # one of the options of a multiple-choice question
    "differentiates",  # taking the derivative, we get
    "equals",  # "which simplifies to"
    "rewrites",  # write, substitute, where: this defines a new name, but restates a known one
    "partial",  # it is about a part of the function, or one path through it
    "conditional",  # it holds under a condition that is put in words
    "optimizes",  # "this is the same as minimising"
    "universal",  # for all, for every
    "alternative",  # joined to the formula before by a comma, "or" or "and"
    "or",  # … by "or"
    "eigenvalue",  # it was not written, but stands for "… is an eigenvalue"
    "eigenvector",  # likewise
    "singular value",  # likewise
    "worded",  # some words lead up to it
]
# These say what the formula after them is.
ANNOUNCEMENTS: tuple[Cue, ...] = (
    *("gradient", "hessian", "derivative", "curvature"),
    *("inverse", "determinant", "characteristic"),
)

Kind = Literal[
    "critical", "candidate", "minimum", "maximum", "saddle", "convex", "concave", "property"
]

SUMS_TO_ONE = "sums to one"  # may stand among a `Fact`'s words


class Place(NamedTuple):
    """Lines and columns count from 1. In a notebook so do cells, and lines restart in each."""

    file: str | None
    line: int
    column: int
    cell: int | None = None


@dataclass(frozen=True)
class Formula:
    """One logical row of mathematics, with macros expanded and layout removed.

    A row that starts with a relation sign or an arrow is a Formula of its own.
    """

    text: str
    places: Sequence[Place] = field(repr=False, compare=False)  # one for each character
    display: bool = False
    block: int = 0  # shared by the rows of one environment, or one pair of delimiters
    cues: frozenset[Cue] = frozenset()
    remarks: tuple[str, ...] = ()  # the `\text{…}` beside it
    row: int = 0  # within the block; equations side by side have the same row
    aside: bool = False  # a side remark: a following `= …` continues the formula before it

    def place(self, offset: int = 0) -> Place:
        """Where `text[offset]` was written; for a macro's body, where the macro was used."""
        return self.places[max(0, min(offset, len(self.text) - 1))]

    def extent(self, start: int, end: int) -> tuple[Place, Place]:
        """The first and last source characters behind `text[start:end]`."""
        places = [self.place(offset) for offset in range(start, max(end, start + 1))]
        return min(places, key=_position), max(places, key=_position)


def _position(place: Place) -> tuple[int, int]:
    return place.line, place.column


@dataclass(frozen=True)
class Fact:
    """What the prose says of a symbol: `Fact("W", "n×n symmetric", …)`."""

    subject: str  # as written, such as `\mathbf{X}` or `x_i`; rarely an expression, as in `X^T X`
    words: str  # in the syntax of `let`; may be empty if `resets`
    place: Place
    resets: bool = False  # "any matrix": properties stated earlier no longer hold
    is_new: bool = False  # as a factor of a decomposition is, whatever its letter meant before


@dataclass(frozen=True)
class Parts:
    """The prose names the rows, columns or entries of a symbol."""

    subject: str
    part: str  # as written, such as `(x^{(i)})^T` or `a_{ij}`
    which: Literal["rows", "columns", "entries"]
    place: Place


@dataclass(frozen=True)
class DependsOn:
    """The prose says that `subject` is a function of `variables`."""

    subject: str
    variables: tuple[str, ...]
    place: Place


@dataclass(frozen=True)
class Relationship:
    """The prose states a relation, as "u and v are orthogonal" does."""

    left: str
    sign: str
    right: str
    place: Place


@dataclass(frozen=True)
class Remark:
    """Something that could not be read was said about the symbols in `subjects`, or about any."""

    subjects: tuple[str, ...]  # the mathematics of its sentence, as written
    topic: Literal["symmetry", "structure", "description", "complex", "chance"]
    words: str
    place: Place


@dataclass(frozen=True)
class Scope:
    """A heading or a new problem. Level 1 is the outermost."""

    level: int
    title: str
    place: Place
    part: bool = False  # only a part of a problem, such as "(b)"


@dataclass(frozen=True)
class Layout:
    """The prose states a layout for derivatives."""

    layout: Literal["numerator", "denominator"]
    place: Place


@dataclass(frozen=True)
class Let:
    """A comment `matcalc: let …`."""

    text: str
    place: Place


@dataclass(frozen=True)
class Skipped:
    """Mathematics that could not be taken out of the document, and why."""

    place: Place
    reason: str
    text: str = ""


class Spot(NamedTuple):
    """A point as written, with each coordinate under its variable, or else its place from "0"."""

    coordinates: tuple[tuple[str, str], ...]  # none for "the origin"
    multipliers: tuple[tuple[str, str], ...] = ()
    is_optional: bool = False  # one of the four that (±1, ±1) may mean


@dataclass(frozen=True)
class Conclusion:
    """What the prose claims of a function: "(1, 1) is a local minimum", "so f is convex"."""

    kind: Kind
    text: str
    place: Place
    owner: str = ""  # the function, if it is named
    scope: Literal["local", "global", "best"] = "local"  # "the maximum" is the best
    points: tuple[Spot, ...] = ()
    value: str = ""
    curve: tuple[str, ...] = ()  # relations that describe a set of such points
    is_complete: bool = False  # there are no other such points
    is_denied: bool = False  # "not convex", "no absolute maximum"
    is_strict: bool = False
    covers: tuple[Place, ...] = ()  # the formulas in it, which claim nothing by themselves
    quantity: str = ""  # the word for what is optimized, in "the maximum volume is 8"
    is_drawn: bool = (
        False  # it follows "so" or "hence", and is a claim even if it is not understood
    )
    # Of a property, whose `value` is the predicate: where its subject stands, from and to; and
    # the facts that were read there, which are known only after it.
    subject_in: tuple[Place, ...] = ()
    facts: list[Item] = field(default_factory=list, compare=False)


@dataclass(frozen=True)
class Restriction:
    """The prose says what is optimized or where, or speaks of a region or a piece of its edge."""

    kind: Literal["objective", "constraints", "mention", "piece", "supposed"]
    texts: tuple[str, ...]  # an empty one for a constraint that is in words
    place: Place
    covers: tuple[Place, ...] = ()  # the formulas that describe a set, and so are supposed


@dataclass(frozen=True)
class At:
    """The formulas from here on hold at this point, as in "at (1, 1): D = 27"; or no longer."""

    spot: Spot | None
    place: Place
    covers: tuple[Place, ...] = ()


@dataclass(frozen=True)
class Expansion:
    """From here on ≈ is to this order, about this point."""

    order: int
    centre: Spot
    place: Place
    covers: tuple[Place, ...] = ()


Said = Conclusion | Restriction | At | Expansion
Stated = Fact | Parts | DependsOn | Relationship | Remark
Item = Formula | Stated | Said | Scope | Layout | Let | Skipped


@dataclass
class Document:
    """Items are in reading order, but what "where …" says of a formula comes before it.

    Formulas between the comments `matcalc: off` and `matcalc: on` are left out.
    """

    items: list[Item]
    notes: list[str] = field(default_factory=list)
    file: str | None = None
    lines: dict[tuple[str | None, int | None], list[str]] = field(default_factory=dict, repr=False)
    # The items before any is left out, with the switches, and each sentence before its own items.
    transcript: list[Entry] = field(default_factory=list, repr=False, compare=False)

    @property
    def formulas(self) -> list[Formula]:
        return [item for item in self.items if isinstance(item, Formula)]

    def source_line(self, place: Place) -> str:
        """The line at `place`, as it stands in its file or cell."""
        lines = self.lines.get((place.file, place.cell), [])
        return lines[place.line - 1] if 0 < place.line <= len(lines) else ""
