"""The syntax tree: what was written and where, before any kind or size is known.

| kind | value | parts |
| --- | --- | --- |
| `number` | int or Fraction | |
| `name` | `Written` | |
| `ones` | subscripts (sizes) | |
| `text` | what is quoted | |
| `infinity`, `all` (a lone colon) | | |
| `group` | the opening bracket | the inside |
| `sum` | whether NumPy broadcasts | terms; a `negative` starts at its minus sign |
| `negative` | | operand |
| `product` | | juxtaposed factors |
| `binary` | `*` `·` `×` `@` `/` `\\` `⊙` `⊘` `⊗` `:`, or NumPy's `np*` `np/` | left, right |
| `fraction` | | numerator, denominator |
| `power` | `^`, or `.^` if entrywise | base, exponent |
| `transpose` | `⊤` `'` `*`, the letter `T`, or `np` for NumPy's `.T` | operand |
| `pseudoinverse` | `+` or `†` | operand |
| `entry` | subscripts | operand |
| `new axis` | 0 for `[None, :]`, 1 for `[:, None]` | operand |
| `function` | a built-in's name | arguments; `keyword` nodes (value: its name) last |
| `call` | how many primes | the function's `name`, then its arguments |
| `bars` | | the inside of single bars |
| `norm` | | the inside, then any subscript |
| `inner` | | left, right, then any subscript |
| `matrix` | `Rows` | entries, row by row |
| `block diagonal` | | the two or more arguments of `diag` |
| `labelled` | the `Written` yᵢ of a class label | the scores from which it picks |
| `axis` | 1, 2 or 3, for the unit vectors i, j and k | |
| `stack` | (letter, first, last) or None for rows and for columns; whether a list | typical entry |
| `dots` | | |
| `opaque` | `Opaque` | |
| `slice` | for each axis, `Cut` | operand |
| `condition` | the sign; it is 1 where it holds, and else 0 | left, right |
| `member` | an index letter, and whether it is in the set or outside | the set's `name` |
| `indicator` | | a product of conditions |
| `cases` | | each value, then its conditions (`all` for "otherwise") |
| `where` | | the term of a sum or product, then its conditions |
| `moment` | `Moment` | one argument, or two for a covariance; after an integrand, any limits |
| `normal density` | | the point, the mean, the covariance |
| `spectral` | the `Written` λᵢ, σ_max or κ | the matrix; its `name` too, if that may be a factor |
| `series extreme` | an index letter, and `max` or `min` | body |
| `series`, `series product` | index letters | body, then any lower and upper limit |
| `derivative` | `∇` or `∂` | body, then one variable for each order (`all` if left out) |
| `at` | the names that are given values | body, their values, then any values to take away |
| `differential` | | operand |
| `rate` | | what is differentiated along the motion of its symbols; no parser makes it |
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from matcalc.errors import Span
from matcalc.expr.sizes import Size


class Written(NamedTuple):
    """A symbol as written. Whether a script is an index or part of the name is decided later."""

    base: str  # the stem with its marks: `x`, `theta_hat`
    scripts: tuple[str, ...] = ()  # x⁽ⁱ⁾ⱼ has (i, j)
    bold: bool = False
    raised: bool = False  # the first script stood in brackets above
    may_be_power: bool = False  # or it stood there without them, as in xⁱ

    @property
    def name(self) -> str:
        return "_".join((self.base, *self.scripts)) if self.scripts else self.base


class Opaque(NamedTuple):
    """A term that is not understood. Terms with equal `text` are the same."""

    pieces: tuple[str, ...]  # one for each token, without spacing and sizing
    what: str  # in words: "an expectation"
    names: tuple[str, ...]  # the stems of the names, and the index letters, that are written in it
    body: str  # its argument as written, from which its kind is guessed; may be empty

    @property
    def text(self) -> str:
        text = "".join(self.pieces).replace(" (", "(").replace(" ˍ", "ˍ").strip()
        return text if not text.isidentifier() or not text.isascii() else f"({text})"


class Moment(NamedTuple):
    """An operator that averages: E, Var, Cov or ∫. `var` may also be that of a vector's entries."""

    name: str
    over: tuple[str, ...] = ()  # the x of Eₓ and of dx; empty for all that is random
    below: str = ""  # a subscript that names the distribution, or an integral's limits
    given: str = ""  # what stands after a bar
    held: tuple[str, ...] = ()  # the same, if it is a list of names
    is_specific: bool = False  # `below` or `given` says more than a name, as X > 0 does
    mentions: tuple[str, ...] = ()  # the letters in `below` and `given`

    @property
    def is_integral(self) -> bool:
        return self.name == "∫"

    @property
    def measure(self) -> str:
        """Moments for which this is the same are of one distribution."""
        return " | ".join(filter(None, (self.below, self.given)))

    def __str__(self) -> str:
        return f"{self.name}{self.measure}"


class Rows(NamedTuple):
    width: int
    is_list: bool  # [a, b] may be a row or a column
    opener: str = "["


class Cut(NamedTuple):
    """NumPy's start:stop, or one place if `is_single`. A negative number counts from the end."""

    start: Size | None
    stop: Size | None
    is_single: bool = False


class Running(tuple[str, ...]):
    """The letters of which one runs between the limits of [F]₀¹."""


class Partner(str):
    """The j of a sum over i < j, which is summed over too unless it has a meaning outside."""


class Ordered(str):
    """The index of a run of dots, which shows whether it rises (1) or falls (−1)."""

    direction: int
    items: tuple[Span, ...]  # those that are written out

    def __new__(cls, letter: str, direction: int = 1, items: tuple[Span, ...] = ()) -> Ordered:
        ordered = super().__new__(cls, letter)
        ordered.direction, ordered.items = direction, items
        return ordered


class Syntax:
    __slots__ = ("end", "kind", "parts", "start", "value")

    def __init__(
        self, kind: str, value: Any, parts: tuple[Syntax, ...], start: int, end: int
    ) -> None:
        self.kind = kind
        self.value = value
        self.parts = parts
        self.start = start
        self.end = end

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def bare(self) -> Syntax:
        """Without the brackets around it."""
        node = self
        while node.kind == "group":
            node = node.parts[0]
        return node

    def walk(self) -> Iterator[Syntax]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if node.parts:
                pending += node.parts[::-1]

    def free(self) -> Iterator[Syntax]:
        """As `walk`, without the names that an integral or [F]₀¹ binds."""
        pending: list[tuple[Syntax, tuple[str, ...]]] = [(self, ())]
        while pending:
            node, bound = pending.pop()
            if node.kind != "name" or node.value.name not in bound:
                yield node
            pending += ((part, bound) for part in node.parts[:0:-1])
            if node.parts:
                pending.append((node.parts[0], bound + node.binds))

    @property
    def binds(self) -> tuple[str, ...]:
        if self.kind == "moment":
            return tuple(self.value.over) if self.value.is_integral else ()
        return self.value if isinstance(self.value, Running) else ()

    def names(self) -> list[str]:
        """In the order of the text, as often as each is written."""
        return [node.value.name for node in self.walk() if node.kind == "name"]

    def __repr__(self) -> str:
        value = self.value.name if self.kind == "name" else self.value
        value = self.value.text if self.kind == "opaque" else value
        if not self.parts:
            return self.kind if value is None else str(value)
        head = self.kind if value is None else f"{self.kind}:{value}"
        return f"({head} {' '.join(map(repr, self.parts))})"


def is_weighted_sum(node: Syntax) -> bool:
    """Whether this is w·x or θ·xᵢ, which is seldom a product of numbers, as x·y often is."""
    if node.kind != "binary" or node.value != "·":
        return False
    left, right = node.parts
    left = left.parts[-1] if left.kind in ("product", "binary") else left
    right = right.parts[0] if right.kind == "product" else right
    pair = [one.value for one in (left, right) if one.kind == "name"]
    is_weights = any(one.name in ("w", "theta", "beta") for one in pair)
    return is_weights and any(one.base == "x" for one in pair)


def as_density(head: Written, arguments: Sequence[Written], before_bar: int) -> Written:
    """p(y | x) and p(x | y) are different functions, so their letters are part of their names."""
    if head.base not in ("p", "P", "q"):
        return head
    labels = [
        [x.base, *(one for one in x.scripts if one not in ("i", "j", "n"))] for x in arguments
    ]
    names = ["ˍ".join(some).replace("_", "ˍ") for some in labels]
    inside = f"{','.join(names[:before_bar])}|{','.join(names[before_bar:])}"
    return Written(f"{head.name.replace('_', 'ˍ')}({inside})")


def as_function(node: Syntax) -> tuple[Written, tuple[Syntax, ...]]:
    """A norm or an inner product as a function's name, with any subscript, and its arguments."""
    sign, count = ("‖·‖", 1) if node.kind == "norm" else ("⟨·,·⟩", 2)
    subscripts = tuple(repr(part.bare) for part in node.parts[count:])
    return Written("".join((sign, *subscripts))), node.parts[:count]
