"""What is known when a formula is read: declarations, definitions, hypotheses and conventions."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from matcalc.expr.properties import Property
from matcalc.expr.sizes import UNIT, Size
from matcalc.parsing.laws import Guess, Law
from matcalc.parsing.syntax import Opaque, Syntax, Written

if TYPE_CHECKING:
    from matcalc.calculus.integrals import Analysis

Kind = Literal["scalar", "vector", "row", "matrix"]
Record = TypeVar("Record")


class Convention(StrEnum):
    """Other ways to read doubtful notation. A reading lists those that would have mattered."""

    WIDE_REACH = "an operator is read as reaching over all that follows it"
    NARROW_REACH = "an operator is read as applying to the next factor alone"
    NARROW_DERIVATIVE = "the derivative applies to the first factor alone"
    WIDE_DIFFERENTIAL = "d applies to the whole product after it"
    DEFINED_ARE_CONSTANT = "defined names are held constant in the derivative"
    THROUGH_ARGUMENT = "∇g(…) is read as the gradient by the variable inside the brackets"
    LAPLACIAN = "∇² is read as the Laplacian"
    H_IS_HESSIAN = "H(…) is read the other way: as a Hessian, or as a product"
    OTHER_BRACES = "braces are read the other way: as brackets, or as invisible"
    OTHER_DENOMINATOR = "the product after / is grouped the other way"
    MIXED_NUMBERS = "a whole number before a fraction is read the other way: added, or multiplied"
    REPEATING_DECIMAL = "the digits in brackets are read as repeating"
    OTHER_PRIMES = "a prime or star is read the other way: as a transpose, or as part of a name"
    PRIMES_DIFFERENTIATE = "a prime is read the other way: as a derivative, or as a transpose"
    ROW_GRADIENTS = "the gradient is a row (numerator layout)"
    ROW_NABLAS = "∇f is a row"
    TRANSPOSED_GRADIENTS = "the derivative by a matrix is transposed (numerator layout)"
    DENOMINATOR_JACOBIANS = "the Jacobian is in denominator layout"
    ROW_RATES = "the derivative of a vector by a scalar is a row (denominator layout)"
    FREE_ENTRIES = "the symmetric matrix is differentiated as if its entries were independent"
    PAIRED_ENTRIES = "the gradient by a symmetric matrix is in the convention G + Gᵀ − diag(G)"
    ONE_IS_IDENTITY = "a number added to a square matrix is read as a multiple of I"
    LEFT_DIVISION = "dividing by a matrix is read as multiplying by its inverse on the left"
    SQUARE_IS_NORM = "the square of a vector is read as its squared norm"
    BARS_ARE_NORMS = "single bars around a vector are read as its norm"
    ENTRYWISE_STAR = "* or · is read as the entrywise product"
    SAMPLES_ARE_COLUMNS = "the samples are read as the columns of the data matrix"
    UNIT_DIRECTION = "the direction of D_u f is scaled to length 1"
    UP_TO_A_FACTOR = "the sides are proportional"
    TWO_IS_FROBENIUS = "the 2-norm of a matrix is read as the Frobenius norm"
    BARE_IS_SPECTRAL = "the norm of a matrix is read as the spectral norm"
    ENTRYWISE_NORMS = "the 1-norm and the ∞-norm of a matrix are read as those of its entries"
    ENTRYWISE_EXPONENTIAL = "e^ of a square matrix is read entry by entry"
    SOFTMAX_OF_COLUMNS = "the softmax of a matrix is taken in each column"
    BOLD_IS_APART = "bold and plain letters are read as different symbols"


class Form(NamedTuple):
    """A kind, with the sizes that were stated. `square` holds even where they were not."""

    kind: Kind | None = None
    rows: Size | None = None
    cols: Size | None = None
    square: bool = False


@dataclass(frozen=True)
class Declaration:
    form: Form = field(default_factory=Form)
    properties: frozenset[Property] = frozenset()
    parameters: tuple[Form, ...] | None = None  # of an unspecified function; `form` is its value's
    over: tuple[Size | None, ...] = ()  # the ranges of a family's indices
    law: Law | None = None
    may_be_turned: bool = False  # prose calls it one-hot, but not whether in rows or in columns


class Parsed(NamedTuple):
    """A tree, with its text and what the parser noticed on the way."""

    tree: Syntax
    text: str
    survey: Survey


class Run(NamedTuple):
    """The script number `slot` of the `scripts` that `base` has runs between these limits."""

    base: str
    scripts: int
    slot: int
    first: Size | None  # None if it is not stated, or moves with another index
    last: Size | None

    @property
    def is_partial(self) -> bool:
        is_plain = self.last is None or (self.last.names and not self.last.terms)
        return not is_plain or self.first not in (None, UNIT)


@dataclass
class Survey:
    names: dict[str, None] = field(default_factory=dict)  # in full, with their scripts
    bases: set[str] = field(default_factory=set)  # of the names that have scripts
    parameters: set[str] = field(default_factory=set)  # of the functions that are used
    bold: set[str] = field(default_factory=set)
    plain: set[str] = field(default_factory=set)
    entries: set[str] = field(default_factory=set)  # names inside an explicit matrix
    blocks: list[Written] = field(default_factory=list)  # the Σ₁₁, …, Σ₂₂ of a partition
    indices: set[str] = field(default_factory=set)  # letters certainly used as indices
    sizes: set[str] = field(default_factory=set)  # upper limits of sums, and the n of Iₙ
    runs: list[Run] = field(default_factory=list)
    loose: set[str] = field(default_factory=set)  # scripts that stand outside any sum over them
    counters: set[str] = field(default_factory=set)  # indices that are compared, or are limits
    sets: set[str] = field(default_factory=set)  # the C of i ∈ C
    sequences: set[str] = field(default_factory=set)  # the x of x(k)
    times: set[str] = field(default_factory=set)  # the t of e^{At}, which is a number
    applied: set[str] = field(default_factory=set)  # the names that are given arguments
    signals: set[str] = field(default_factory=set)  # the x of x(t), and of ẋ(t)
    differentials: dict[str, None] = field(default_factory=dict)
    differentiated: list[tuple[str, Syntax]] = field(default_factory=list)  # u and x in ∂u/∂x
    variables: list[Written] = field(default_factory=list)  # of the derivatives
    varied: list[list[str]] = field(default_factory=list)  # the names in each d(…)
    spellings: dict[str, str] = field(default_factory=dict)  # W_1 typed as W1
    opaque: dict[str, Opaque] = field(default_factory=dict)  # by their texts
    opaque_kinds: dict[str, str] = field(default_factory=dict)  # their likely kinds, once found
    opaque_depth: int = 0  # how many opaque terms lie around it, if it is read for their kinds
    mended: list[str] = field(default_factory=list)  # the typos that were repaired, in words
    doubts: list[str] = field(default_factory=list)  # of the notation that was guessed
    guesses: list[str] = field(default_factory=list)  # the same, if a near repair settles them
    has_arrays: bool = False  # a sure sign of them, such as a transpose or a bold letter
    has_capitals: bool = False
    has_logarithms: bool = False  # or exponentials
    has_moments: bool = False  # E, Var or Cov
    has_analysis: bool = False  # an integral, or [F]₀¹
    averaged: set[str] = field(default_factory=set)  # the names that stand alone under those
    names_its_norms: bool = False  # as ‖A‖_F and σ_max(A) do, so that ‖A‖₂ is the spectral one
    has_dots: bool = False  # that were filled in
    mattered: set[Convention] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    @property
    def is_linear_algebra(self) -> bool:
        return self.has_arrays or self.has_capitals

    # Each name of each reading asks for the next three, so they are kept until `include`.

    @cached_property
    def runs_by_slot(self) -> dict[tuple[str, int], dict[int, list[Run]]]:
        """For each base and number of scripts, the different runs of each script."""
        found: dict[tuple[str, int], dict[int, list[Run]]] = {}
        for run in dict.fromkeys(self.runs):
            found.setdefault(run[:2], {}).setdefault(run.slot, []).append(run)
        return found

    @cached_property
    def is_ranged(self) -> bool:
        """Whether some sum is not over 1, …, n. If all are, each index spans its arrays."""
        bases = {run.base for run in self.runs}
        return any(run.is_partial for run in self.runs) or any(
            ("-" in name or "+" in name) and name.partition("_")[0] in bases for name in self.names
        )

    @cached_property
    def shifted_letters(self) -> set[str]:
        """The k of xₖ₊₁ outside any sum over k, where x is also summed."""
        shifted = [label for label in self.loose if len(label) == 3 and label[1] in "+-"]
        letters = {x[0] for x in shifted for run in self.runs if f"{run.base}_{x}" in self.names}
        return set(filter(str.isalpha, letters))

    def note_counters(self, letters: Iterable[str]) -> None:
        self.counters.update(letters)
        self.indices |= self.counters

    def include(self, other: Survey) -> None:
        for kept in ("runs_by_slot", "is_ranged", "shifted_letters"):
            vars(self).pop(kept, None)
        self.names.update(other.names)
        self.bases |= other.bases
        self.bold |= other.bold
        self.plain |= other.plain
        self.entries |= other.entries
        self.blocks += other.blocks
        self.indices |= other.indices
        self.sizes |= other.sizes
        self.runs += other.runs
        self.loose |= other.loose
        self.counters |= other.counters
        self.sets |= other.sets
        self.sequences |= other.sequences
        self.applied |= other.applied
        self.signals |= other.signals
        self.doubts += other.doubts
        self.differentials.update(other.differentials)
        self.differentiated += other.differentiated
        self.variables += other.variables
        self.varied += other.varied
        self.spellings.update(other.spellings)
        self.opaque.update(other.opaque)
        self.mended += other.mended
        self.has_arrays |= other.has_arrays
        self.has_capitals |= other.has_capitals
        self.times |= other.times
        self.has_logarithms |= other.has_logarithms
        self.has_moments |= other.has_moments
        self.has_analysis |= other.has_analysis
        self.averaged |= other.averaged
        self.names_its_norms |= other.names_its_norms
        self.has_dots |= other.has_dots
        self.mattered |= other.mattered


@dataclass(frozen=True)
class Definition:
    """`r = …`, `f(x) = …` or `rᵢ = …`. It is read anew at each use, so its sizes can adapt."""

    body: Parsed
    parameters: tuple[str, ...] = ()
    indices: tuple[str, ...] = ()
    head: str = ""  # the left side, as written

    @cached_property
    def letters(self) -> set[str]:
        """The stems, marks and scripts of the names in its body, but for its own indices."""
        survey = self.body.survey
        used = [*survey.names, *(name for term in survey.opaque.values() for name in term.names)]
        return {label for name in used for label in name.split("_")} - set(self.indices)


class Statement(NamedTuple):
    left: Parsed
    sign: str
    right: Parsed


def indexed(base: str, count: int) -> str:
    """The key of xᵢ or Aᵢⱼ in a scope's tables, whatever the letters are."""
    return base + "_·" * count


def with_own_tables(record: Record) -> Record:
    """A copy whose dictionaries, lists and sets can be changed without changing the original's."""
    twin = copy.copy(record)
    for name, value in vars(record).items():
        if isinstance(value, (dict, list, set)):
            setattr(twin, name, value.copy())
    return twin


@dataclass
class Scope:
    declarations: dict[str, Declaration] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    hypotheses: list[Statement] = field(default_factory=list)
    sizes: set[str] = field(default_factory=set)
    stems: set[str] = field(default_factory=set)  # of all the names above
    functions: set[str] = field(default_factory=set)  # names that take arguments
    # Only the checker sets the rest.
    calculus: bool = False  # true where ∇, ∂ and d are read: in a document
    habits: dict[str, str] = field(default_factory=dict)  # the choices of earlier readings
    settled: dict[str, str] = field(default_factory=dict)  # choices that bind a whole problem
    depends: dict[str, tuple[str, ...]] = field(default_factory=dict)  # "F is a function of z"
    parts: dict[str, tuple[str, str]] = field(default_factory=dict)  # x: (X, "rows")
    blocks: list[Written] = field(default_factory=list)  # of the partitions so far
    variable: str | None = None  # what a bare ∇ differentiates by
    primes_are_names: bool = False
    e_averages: bool = False  # E is an expectation even with no bracket after it
    i_is_real: bool = False  # as in a text that differentiates by it
    stars_are_adjoints: bool = False  # as in a text that writes A*A
    iterates: frozenset[str] = frozenset()  # whose raised k counts steps, as in x^{k+1} = x^k − …
    rates: frozenset[str] = frozenset()  # the ẋ that have been written so far
    numbers: frozenset[str] = frozenset()  # capitals that this section uses as numbers
    guess: Guess = field(default_factory=Guess)
    may_analyse: bool = True
    analysis: Analysis | None = None  # works out the integrals and limits of one reading

    # The checker parses one text many times. `replace` shares this; a change of the tables ends it.
    parsed: dict[object, Parsed] = field(default_factory=dict, repr=False, compare=False)

    def copy(self) -> Scope:
        return with_own_tables(replace(self, parsed={}))

    def is_ingredient(self, written: Written) -> bool:
        """The x₁ of the definition x = x₁ + x₂ is a symbol of its own, and no entry of x."""
        whole = self.definitions.get(written.base)
        return whole is not None and written.name in whole.body.survey.names

    def is_number(self, name: str) -> bool:
        return name.partition("_")[0] in self.numbers

    def knows(self, name: str) -> bool:
        return name in self.declarations or name in self.definitions

    def declare(self, name: str, declaration: Declaration) -> None:
        self.parsed = {}
        self.declarations[name] = declaration
        self.stems.add(name.partition("_")[0])
        if declaration.parameters is not None:
            self.functions.add(name)
        for form in (declaration.form, *(declaration.parameters or ())):
            for size in (form.rows, form.cols, *declaration.over):
                self.sizes.update(size.names if size else ())

    def define(self, name: str, definition: Definition) -> None:
        self.parsed = {}
        self.definitions.pop(name, None)
        self.definitions[name] = definition
        self.stems.add(name.partition("_")[0])
        if definition.parameters:
            self.functions.add(name)
        elif name not in self.declarations:
            self.functions.discard(name)
