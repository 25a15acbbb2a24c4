"""The value of a syntax tree when every symbol is a number."""

from __future__ import annotations

import functools
import math
import re
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from matcalc.budget import EFFORT
from matcalc.expr.functions import FUNCTIONS
from matcalc.parsing.syntax import Syntax, Written

Value = Any  # a complex number, or an array of them with one entry for each edit
Turn = Callable[["Sketch", Syntax, Value, "Place"], Value]

_STEP = 1e-4  # of a central difference, whose error is then about its square
_OUTCOMES = 3
_SHIFTED = re.compile(r"([^\W\d])([-+]\d+)")
_INDEX_LETTERS = frozenset("ijklmnt")
_AS_THEY_ARE = frozenset({"tr", "det", "diag", "vec", "transpose", "sum", "mean"})
_ELEMENTARY: dict[str, Callable[[Value], Value]] = {
    **{
        name: getattr(np, one.numpy.removeprefix("np."))
        for name, one in FUNCTIONS.items()
        if re.fullmatch(r"np\.(exp|log|(arc)?(sin|cos|tan)h?)", one.numpy)
    },
    **dict.fromkeys(("inv", "pinv"), np.reciprocal),
    **dict.fromkeys(("sqrt", "sqrtm"), np.sqrt),
    **dict.fromkeys(("abs", "norm"), lambda x: np.sqrt(x * x)),
    **dict.fromkeys(("sigmoid", "sigma"), lambda x: 1 / (1 + np.exp(-x))),
    "logdet": np.log,
    "expm": np.exp,
}


class Fact(NamedTuple):
    """An earlier line, as a rule that puts its right side in for its left."""

    left: Syntax
    right: Syntax
    origin: Hashable = None

    @property
    def key(self) -> str:
        return key_of(self.left)


class Place(NamedTuple):
    """What the sums, derivatives and definitions around a node have made of the letters."""

    labels: Mapping[str, str] = {}  # of index letters
    values: Mapping[str, Value] = {}  # of parameters
    shifts: Mapping[str, float] = {}  # of the variables of derivatives
    outcome: str = ""  # of the random symbols
    inside: tuple[Syntax, ...] = ()  # the nodes that are being replaced by facts


@functools.lru_cache(maxsize=20_000)
def spelling(node: Syntax) -> str:
    """The same for trees that differ only in brackets and transposes."""
    if node.kind in ("group", "transpose"):
        return spelling(node.parts[0])
    if not node.parts:
        return repr(node)
    value = "" if node.kind in ("derivative", "sum", "power") else node.value
    return f"({node.kind} {value} {' '.join(map(spelling, node.parts))})"


@functools.lru_cache(maxsize=20_000)
def key_of(node: Syntax) -> str:
    """What a fact about it is filed under. Facts about xᵢ and f(x) hold for xⱼ and f(y) too."""
    node = node.bare
    if node.kind == "name" and (scripts := node.value.scripts):
        general = ("·" if one in _INDEX_LETTERS else one for one in scripts)
        return "_".join((node.value.base, *general))
    if node.kind == "call":
        return key_of(node.parts[0]) + "'" * int(node.value)
    return spelling(node)


@functools.lru_cache(maxsize=20_000)
def drawn(seed: int, name: str) -> float:
    """Below 1, so that 1 − p is positive too."""
    return 0.25 + zlib.crc32(f"{name} {seed} {name}".encode()) ** 3 % 65_521 / 100_000


def _resolved(label: str, labels: Mapping[str, str]) -> str:
    if label in labels:
        return labels[label]
    if not (shifted := _SHIFTED.fullmatch(label)) or shifted[1] not in labels:
        return "_".join(labels[x] for x in label) if set(label) <= labels.keys() else label
    start, step = labels[shifted[1]], int(shifted[2])
    if start.lstrip("-").isdecimal():
        return str(int(start) + step)
    if before := _SHIFTED.fullmatch(start):
        start, step = before[1], step + int(before[2])
    return f"{start}{step:+}".removesuffix("+0")


def name_at(written: Written, place: Place) -> str:
    if not (written.scripts and place.labels):
        return written.name
    return "_".join((written.base, *(_resolved(one, place.labels) for one in written.scripts)))


@dataclass
class Sketch:
    """One choice of numbers, and of the facts to put in."""

    seed: int
    size: int  # the value of every letter in `sizes`
    sizes: frozenset[str]
    facts: Mapping[str, Fact]
    variable: str | None = None  # of a bare ∇
    has_negatives: bool = False
    is_whole: bool = False  # its numbers are small and whole, for a reader to check
    constants: frozenset[str] = frozenset()  # under E, every other symbol is random
    fixed: dict[str, Value] = field(default_factory=dict)  # the values that solve an equation
    turn: Turn | None = None  # makes the edits
    # What was met on the way.
    symbols: dict[str, str] = field(default_factory=dict)  # with their keys
    uses: dict[str, set[Hashable]] = field(default_factory=dict)  # by key
    met: dict[str, None] = field(default_factory=dict)  # the keys that a fact might replace
    counted: dict[str, Value] = field(default_factory=dict)  # the sizes
    has_unknowns: bool = False  # functions or terms, whose values a reader could not check
    largest_term: float = 0
    work: int = 0

    def value(self, node: Syntax, place: Place) -> Value:
        self.work += 1
        if self.work % 64 == 0:
            EFFORT.spend(16)
        found = self._by_fact(node, place) if node.kind != "group" else None
        if found is None:
            found = _RULES.get(node.kind, _unknown)(self, node, place)
        if place.shifts and node.kind == "name":
            found = found + place.shifts.get(name_at(node.value, place), 0)
        return self.turn(self, node, found, place) if self.turn and not place.inside else found

    def each(self, node: Syntax, place: Place) -> list[Value]:
        return [self.value(part, place) for part in node.parts]

    def _by_fact(self, node: Syntax, place: Place) -> Value | None:
        if node.kind in ("number", "transpose") or (
            node.kind == "name" and node.value.name in place.values
        ):
            return None
        key = key_of(node)
        if node.kind == "name" and node.value.scripts and key not in self.facts:
            key = min(
                {key, "_".join((node.value.base, *"·" * len(node.value.scripts)))},
                key=lambda one: (one not in self.facts, one != key),
            )
        if any(key_of(one) == key_of(node) for one in place.inside):
            return None
        self.met[key] = None
        if (fact := self.facts.get(key)) is None:
            return None
        left, values, labels = fact.left.bare, dict(place.values), dict(place.labels)
        if left.kind == node.kind == "call":
            parameters = [one.bare for one in left.parts[1:]]
            is_general = all(one.kind == "name" for one in parameters)
            if len(left.parts) != len(node.parts) or not (
                is_general or spelling(left) == spelling(node)
            ):
                return None
            for parameter, argument in zip(parameters, node.parts[1:], strict=True):
                if is_general and spelling(parameter) != spelling(argument):
                    values[parameter.value.name] = self.value(argument, place)
        ours, theirs = (one.parts[0] if one.kind == "call" else one for one in (left, node))
        if ours.kind == theirs.kind == "name":
            for own, label in zip(ours.value.scripts, theirs.value.scripts, strict=False):
                if own in _INDEX_LETTERS:
                    labels[own] = _resolved(label, place.labels)
        inside = place._replace(labels=labels, values=values, inside=(*place.inside, node))
        return self.value(fact.right, inside)

    def symbol(self, name: str, node: Syntax, place: Place, key: str = "") -> Value:
        key = key or name
        self.symbols[name] = key
        # What is differentiated may vanish, and so counts as if it were written again.
        self.uses.setdefault(key, set()).update(
            {(node, *place.inside), *(("again",) if place.shifts else ())}
        )
        self.has_unknowns |= node.kind != "name"
        is_random = place.outcome and key_of(node) not in self.constants
        return self.drawn(f"{name} {place.outcome}" if is_random else name)

    def drawn(self, name: str) -> Value:
        if name in self.fixed:
            return self.fixed[name]
        value = drawn(self.seed, name)
        is_negative = self.has_negatives and drawn(-self.seed, name) < 0.7
        return np.complex128(
            round(value * 6) if self.is_whole else -value if is_negative else value
        )

    def function(self, name: str, arguments: list[Value]) -> Value:
        """Some smooth function, which obeys no law."""
        inner = sum(drawn(self.seed, f"{name} {at}") * x for at, x in enumerate(arguments))
        return drawn(self.seed, name) + inner / 3 + np.sin(inner + 0.3) ** 2 / 2


def _name(sketch: Sketch, node: Syntax, place: Place) -> Value:
    written: Written = node.value
    name = name_at(written, place)
    if (given := place.values.get(written.name)) is not None:
        return given
    if place.labels.get(written.name, "").lstrip("-").isdecimal():
        return np.complex128(int(place.labels[written.name]))
    if name in sketch.sizes:
        return sketch.counted.setdefault(name, np.complex128(sketch.size))
    if written.base == "I" or name in ("pi", "e"):
        return np.complex128({"pi": math.pi, "e": math.e}.get(name, 1))
    indices = name.split("_")[1:]
    if written.base == "delta" and len(indices) == 2 and all(map(str.isdecimal, indices)):
        return np.complex128(indices[0] == indices[1])
    is_indexed = any(one in place.labels for one in written.scripts)
    return sketch.symbol(name, node, place, written.base + "_·" if is_indexed else name)


def _opaque(sketch: Sketch, node: Syntax, place: Place) -> Value:
    term = node.value
    text = "".join(place.labels.get(piece, piece) for piece in term.pieces)
    moved = sum(place.shifts.get(x, 0) + place.values.get(x, 0) for x in term.names)
    return sketch.symbol(text, node, place, term.text) * np.exp(moved)


def _unknown(sketch: Sketch, node: Syntax, place: Place) -> Value:
    name = f"{node.kind} {node.value}"
    sketch.symbol(name, node, place)
    return sketch.function(name, sketch.each(node, place))


def _binary(sketch: Sketch, node: Syntax, place: Place) -> Value:
    left, right = sketch.each(node, place)
    if node.kind == "fraction" or node.value in ("/", "np/", "⊘"):
        return left / right
    return right / left if node.value == "\\" else left * right


def _power(sketch: Sketch, node: Syntax, place: Place) -> Value:
    base, exponent = sketch.each(node, place)
    return np.power(base + 0j, exponent)


def _function(sketch: Sketch, node: Syntax, place: Place) -> Value:
    if node.value == "log" and len(node.parts) == 2:
        return np.divide(*np.log(np.broadcast_arrays(*sketch.each(node, place))))
    if len(node.parts) == 1 and node.value in _AS_THEY_ARE:
        return sketch.value(node.parts[0], place)
    if len(node.parts) == 1 and node.value in _ELEMENTARY:
        return _ELEMENTARY[node.value](sketch.value(node.parts[0], place))
    return _unknown(sketch, node, place)


def _call(sketch: Sketch, node: Syntax, place: Place) -> Value:
    head, *arguments = node.parts
    if node.value and len(arguments) == 1:
        unprimed = _with(node, 0, node.parts)
        return _by_argument(sketch, unprimed, node.value, place)
    name = name_at(head.value, place)
    values = [sketch.value(one, place) for one in arguments]
    if name in _ELEMENTARY and len(values) == 1:
        return _ELEMENTARY[name](values[0])
    if all(one.bare.kind == "name" for one in arguments) and not place.labels:
        text = spelling(node)
        sketch.symbol(text, node, place, key_of(node))
        if text in sketch.fixed:
            return sketch.fixed[text]
    else:
        sketch.symbol(f"{name}()", node, place, key_of(node))
    return sketch.function(name, values)


@functools.lru_cache(maxsize=1000)
def _with(node: Syntax, value: Any, parts: tuple[Syntax, ...]) -> Syntax:
    return Syntax(node.kind, value, parts, *node.span)


_ARGUMENT = Syntax("name", Written("·"), (), 0, 0)


def _by_argument(sketch: Sketch, call: Syntax, order: int, place: Place) -> Value:
    """f′(v): the function is differentiated first, and then v is put in."""
    at, applied = sketch.value(call.parts[1], place), _with(call, 0, (call.parts[0], _ARGUMENT))
    total = 0
    for step in range(order + 1):
        moved = {**place.values, "·": at + (order - 2 * step) * _STEP}
        value = sketch.value(applied, place._replace(values=moved, shifts={"": 0, **place.shifts}))
        total += (-1) ** step * math.comb(order, step) * value
    return total / (2 * _STEP) ** order


def _derivative(sketch: Sketch, node: Syntax, place: Place) -> Value:
    body, *by = (part.bare for part in node.parts)
    if body.kind == "call" and len(body.parts) == 2 and all(x.kind == "all" for x in by):
        return _by_argument(sketch, body, len(by), place)

    def rate(count: int, place: Place) -> Value:
        if not count:
            return sketch.value(body, place)
        variable = by[count - 1]
        names = [name_at(x.value, place) for x in variable.walk() if x.kind == "name"]
        name = names[0] if names else sketch.variable or ""
        ends = [
            place._replace(shifts={**place.shifts, name: place.shifts.get(name, 0) + step})
            for step in (_STEP, -_STEP)
        ]
        rise = rate(count - 1, ends[0]) - rate(count - 1, ends[1])
        if not names:
            return rise / (2 * _STEP)
        return rise / (sketch.value(variable, ends[0]) - sketch.value(variable, ends[1]))

    value = rate(len(by), place) if len(by) < 3 else 0
    if np.any(value != 0) or any(x.kind not in ("name", "opaque", "call") for x in (body,)):
        return value
    # Nothing says how y depends on x, so dy/dx is a symbol of its own.
    labels = "".join(place.labels.get(x, "") for x in sorted(set(re.split(r"\W|_", repr(node)))))
    return sketch.symbol(spelling(node) + labels, node, place, spelling(node))


def _series(sketch: Sketch, node: Syntax, place: Place) -> Value:
    body, *limits = node.parts
    ends = [1, sketch.size]
    for slot, limit in enumerate(limits):
        end = np.ravel(sketch.value(limit, place._replace(inside=(*place.inside, node))))[0]
        if not (abs(end) < 12 and abs(end - round(end.real)) < 1e-9):
            return sketch.symbol(spelling(node), node, place)
        ends[slot] = round(end.real)
    terms = [
        sketch.value(body, inner) for inner in _places(list(map(str, node.value)), ends, place)
    ]
    return sum(terms, np.complex128(0)) if node.kind == "series" else math.prod(terms) + 0j


def _places(letters: list[str], ends: list[int], place: Place) -> Iterator[Place]:
    if not letters:
        yield place
        return
    for at in range(ends[0], ends[1] + 1):
        inner = place._replace(labels={**place.labels, letters[0]: str(at)})
        yield from _places(letters[1:], ends, inner)


def _condition(sketch: Sketch, node: Syntax, place: Place) -> Value:
    if not all(name in place.labels or name in sketch.sizes for name in node.names()):
        return _unknown(sketch, node, place)
    left, right = sketch.each(node, place)
    sides = {"=": (0,), "≠": (-1, 1), "<": (-1,), "≤": (-1, 0), ">": (1,), "≥": (0, 1)}
    return np.isin(np.sign((left - right).real), sides.get(node.value, ())) + 0j


def _moment(sketch: Sketch, node: Syntax, place: Place) -> Value:
    moment, sketch.has_unknowns = node.value, True
    if moment.is_integral:  # like any weighted sum, it is linear
        points = (drawn(sketch.seed, f"{moment.measure} {at}") + 0j for at in range(2))
        nodes = (
            place._replace(values={**place.values, **dict.fromkeys(moment.over, x)}) for x in points
        )
        return sum(
            drawn(sketch.seed, f"{at} {moment.measure}") * sketch.value(node.parts[0], inner)
            for at, inner in enumerate(nodes)
        )
    weights = [drawn(sketch.seed, f"{moment.measure} {at}") for at in range(_OUTCOMES)]
    places = [place._replace(outcome=f"{at} {moment.measure}") for at in range(_OUTCOMES)]

    def mean(values: Iterable[Value]) -> Value:
        return sum(p * x for p, x in zip(weights, values, strict=True)) / sum(weights)

    first, *others = ([sketch.value(part, at) for at in places] for part in node.parts)
    if moment.name == "E":
        return mean(first)
    second = others[0] if others else first
    return mean(x * y for x, y in zip(first, second, strict=True)) - mean(first) * mean(second)


def _density(sketch: Sketch, node: Syntax, place: Place) -> Value:
    x, mean, variance = sketch.each(node, place)
    return np.exp(-((x - mean) ** 2) / (2 * variance)) / np.sqrt(2 * math.pi * variance)


def _matrix(sketch: Sketch, node: Syntax, place: Place) -> Value:
    """A weighted sum of its entries, which tells whether two are equal, added or scaled."""
    shape = len(node.parts), node.value.width % len(node.parts) > 1 and node.value.width
    entries = enumerate(sketch.each(node, place))
    return sum(drawn(sketch.seed, f"{shape} {at}") * entry for at, entry in entries)


def _first(sketch: Sketch, node: Syntax, place: Place) -> Value:
    return sketch.value(node.parts[0], place)


def _sum(sketch: Sketch, node: Syntax, place: Place) -> Value:
    terms = sketch.each(node, place)
    sketch.largest_term = abs(terms[0]) if np.ndim(terms[0]) == 0 else abs(terms[0]).min()
    return sum(terms)


def _product(sketch: Sketch, node: Syntax, place: Place) -> Value:
    return math.prod(sketch.each(node, place))


def _length(sketch: Sketch, node: Syntax, place: Place) -> Value:
    return _ELEMENTARY["abs"](_first(sketch, node, place))


_RULES: dict[str, Callable[[Sketch, Syntax, Place], Value]] = {
    "number": lambda sketch, node, place: np.complex128(float(node.value)),
    "ones": lambda sketch, node, place: np.complex128(1),
    "name": _name,
    "opaque": _opaque,
    "sum": _sum,
    "negative": lambda sketch, node, place: -_first(sketch, node, place),
    "pseudoinverse": lambda sketch, node, place: 1 / _first(sketch, node, place),
    "inner": lambda sketch, node, place: math.prod(sketch.each(node, place)[:2]),
    **dict.fromkeys(("group", "transpose", "indicator"), _first),
    **dict.fromkeys(("product", "where"), _product),
    **dict.fromkeys(("binary", "fraction"), _binary),
    **dict.fromkeys(("norm", "bars"), _length),
    **dict.fromkeys(("series", "series product"), _series),
    "matrix": _matrix,
    "power": _power,
    "function": _function,
    "call": _call,
    "derivative": _derivative,
    "condition": _condition,
    "moment": _moment,
    "normal density": _density,
}
