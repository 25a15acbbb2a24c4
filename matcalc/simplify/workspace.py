"""The normal form, and the tables that one run of tidying fills.

A *term* is a rational number, times powers of scalar atoms, times a *word*: a matrix product of
array atoms. The empty word is the identity, or 1. A *sum* maps what follows the number to the
number. An *atom* is a tidy node that multiplication treats as one letter: a symbol, an inverse, a
function's value, an entrywise product, a trace, or a sum in brackets. Within a run, atoms found
equal are the same node. Shapes are not stored, but passed along.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable
from fractions import Fraction
from typing import Any

from matcalc.budget import Budget
from matcalc.expr.nodes import Expr, Rational
from matcalc.expr.sizes import SCALAR, UNIT, Shape
from matcalc.simplify.cost import BRACKETS, GLYPH, IDENTITY, Costs, number_cost, power_cost

Powers = tuple[tuple[Expr, Rational], ...]  # in the order in which the atoms were first met
Word = tuple[Expr, ...]
Term = tuple[Rational, Powers, Word]
Sum = dict[tuple[Powers, Word], Rational]

ZERO: Term = (0, (), ())
ONE: Term = (1, (), ())

# Looks at the atom at one position of a word, and may answer: replace word[start:end] by this.
Reaction = Callable[["Workspace", Word, int], "tuple[int, int, Term] | None"]

_LARGEST_OPEN_ATOM = 250 * GLYPH
# A step is about one factor of one term handled. Multiplying out stops when these are spent.
_STEPS = 15_000
_FACTORING_STEPS = 60_000


class Workspace(ABC):
    """Formulas nest, so a rule for one operation has to tidy parts made of any other.

    It asks the workspace, through the abstract methods, and so need not import the other rules.
    """

    def __init__(self) -> None:
        self.costs = Costs()
        self.cost = self.costs.__getitem__
        self.word_cost = self.costs.of_product
        self.terms: dict[Expr, Term] = {}  # of every node read so far, and of every atom
        self.arguments: dict[Expr, Expr] = {}  # nodes as they are written inside a function
        self.rank: dict[Expr, int] = {}  # when each atom was first met
        self.found: dict[Hashable, Any] = {}  # atoms and writings, by what they stand for
        self.flipped: dict[Expr, Term] = {}  # each atom's transpose
        self.values: dict[Expr, Term] = {}  # atoms that a hypothesis replaces
        self.spelling: dict[Expr, Expr] = {}  # a better way to write an atom
        self.squares: dict[Expr, Expr | None] = {}  # uᵀu for ‖u‖², unless the norm was typed

        # What is inside atoms.
        self.sums: dict[Expr, Sum] = {}
        self.products: dict[Expr, Powers] = {}
        self.inverted: dict[Expr, Word] = {}
        self.lively: set[Expr] = set()  # sums whose terms may cancel against a factor outside

        # Atoms that do more, in a product, than stand next to each other.
        self.reactions: dict[Expr, tuple[Reaction, ...]] = {}
        self.power_rules: dict[Expr, Callable[[Any, Expr], bool]] = {}

        self.has_sigmoid = self.has_entries = self.has_commutation = False
        self.normalised: list[Expr] = []  # each v such that sum(exp(v)) is a denominator
        self.softmaxes: Collection[Expr] = ()  # each v for which exp(v) is read through softmax
        self.probe: Expr | None = None  # set while a differential is being untangled

        self.events = 0  # counts merges and cancellations, to tell whether a step did anything
        self.steps = Budget(_STEPS)
        self.factoring = Budget(_FACTORING_STEPS)
        self.depth = 0

    @abstractmethod
    def term_of(self, node: Expr) -> Term:
        """The node as one term: a sum is shortened and put in brackets."""

    @abstractmethod
    def sum_of(self, node: Expr) -> Sum:
        """The node with like terms collected."""

    @abstractmethod
    def argument(self, node: Expr) -> Expr:
        """The node as it is to stand inside a function: collected, and otherwise as typed."""

    @abstractmethod
    def inner_product(self, word: Word) -> Term:
        """The scalar that a word from a row to a column is."""

    @abstractmethod
    def array_product(self, bases: Powers, shape: Shape) -> Term:
        """The entrywise product of powers of arrays."""

    @abstractmethod
    def bracketed(self, terms: Sum, shape: Shape) -> Term:
        """The sum, as it stands, as one term."""

    @abstractmethod
    def as_term(self, terms: Sum, shape: Shape) -> Term:
        """The shortest form of the sum, as one term."""

    @abstractmethod
    def finished(self, terms: Sum, shape: Shape) -> Expr:
        """The shortest form of the sum, as it is to be shown."""

    def atom(self, node: Expr) -> Term:
        """Enter a tidy node as an atom, and return it as a term."""
        term: Term = (1, ((node, 1),), ()) if node.is_scalar else (1, (), (node,))
        if node not in self.rank:
            self.rank[node] = len(self.rank)
            self.terms[node] = term
            self.cost(node)  # now, while its parts' costs are known, so that it never recurses far
            return term
        return self.values.get(node, term)

    def spell(self, atom: Expr, spelling: Expr) -> None:
        self.spelling[atom] = spelling
        self.costs[atom] = self.cost(spelling)

    def react(self, atom: Expr, reaction: Reaction) -> None:
        known = self.reactions.get(atom, ())
        if reaction not in known:
            self.reactions[atom] = (*known, reaction)

    def renew_steps(self) -> None:
        """Each entry of an explicit array is a formula of its own, with some steps to itself."""
        self.steps.left = max(self.steps.left, _STEPS // 10)
        self.factoring.left = max(self.factoring.left, _FACTORING_STEPS // 10)

    def is_open(self, atom: Expr) -> bool:
        """Whether it is small enough to look into. This bounds both the work and the stack."""
        return self.cost(atom) <= _LARGEST_OPEN_ATOM

    def term_cost(self, number: Rational, powers: Powers, word: Word, shape: Shape) -> int:
        total = self.word_cost(word) if word else 0 if shape == SCALAR else IDENTITY
        has_numerator, has_denominator = bool(total), False
        for base, exponent in powers:
            total += self.costs[base]
            if exponent != 1:
                total += power_cost(exponent)
            if exponent < 0:
                has_denominator = True
            else:
                has_numerator = True
        if has_denominator:
            total += GLYPH
        if not has_numerator or (number != 1 and number != -1):
            total += number_cost(number)
        return total

    def sum_cost(self, terms: Sum, shape: Shape) -> int:
        total = GLYPH * (len(terms) - 1)
        sizes = {max(number, -number) for number in terms.values()} if len(terms) > 1 else set()
        if is_alike := len(sizes) == 1 and 1 not in sizes:
            total += number_cost(*sizes)  # it can stand in front
        for (powers, word), number in terms.items():
            total += self.term_cost(1 if is_alike else number, powers, word, shape)
        return total + BRACKETS if len(terms) > 1 else total

    def add(self, total: Sum, term: Term, shape: Shape) -> None:
        """Add a term in place. Brackets that only a number multiplies are dropped."""
        number, powers, word = term
        if not number:
            return
        if self.sums:
            atom = bare_atom(term)
            if atom in self.sums and atom.shape == shape:
                for (inner_powers, inner_word), inner in self.sums[atom].items():
                    self.add(total, (number * inner, inner_powers, inner_word), shape)
                return
        key = powers, word
        if key in total:
            self.events += 1
            number += total[key]
            if not number:
                del total[key]
                return
        total[key] = number

    def collect(self, terms: Iterable[Term], shape: Shape) -> Sum:
        total: Sum = {}
        for term in terms:
            self.add(total, term, shape)
        return total


def terms_in(total: Sum) -> list[Term]:
    return [(number, powers, word) for (powers, word), number in total.items()]


def size_of(terms: Iterable[tuple[Powers, Word]]) -> int:
    return sum([1 + len(powers) + len(word) for powers, word in terms])


def bare_atom(term: Term) -> Any:
    """The atom, if the term is a number times one atom; else None."""
    _, powers, word = term
    if word:
        return word[0] if len(word) == 1 and not powers else None
    is_bare = len(powers) == 1 and powers[0][1] == 1
    return powers[0][0] if is_bare else None


def is_row(shape: Shape) -> bool:
    return shape.rows == UNIT and shape.cols != UNIT


def shape_of(word: Word) -> Shape:
    return Shape(word[0].shape.rows, word[-1].shape.cols)


def column_end(word: Word, start: int = 0) -> int:
    """The position just after the first column from `start` on, or 0 if there is none."""
    for at in range(start, len(word)):
        if word[at].shape.cols == UNIT:
            return at + 1
    return 0


def content_of(terms: Sum) -> Rational:
    """The positive number that leaves whole coefficients without a common divisor."""
    above, below = 0, 1
    for number in terms.values():
        above, below = math.gcd(above, number.numerator), math.lcm(below, number.denominator)
    return above if below == 1 else Fraction(above, below)


def divided(terms: Sum, divisor: Rational) -> Sum:
    if divisor == 1:
        return terms
    return {key: ratio(number, divisor) for key, number in terms.items()}


def ratio(above: Rational, below: Rational) -> Rational:
    numerator = above.numerator * below.denominator
    denominator = above.denominator * below.numerator
    whole, remainder = divmod(numerator, denominator)
    return Fraction(numerator, denominator) if remainder else whole
