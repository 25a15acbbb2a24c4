"""Every small change to a formula, made at once: each in its own entry of an array of values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, cast

import numpy as np

from matcalc.parsing.syntax import Syntax
from matcalc.sketches.values import Place, Sketch, Value, spelling

FACTORS = tuple(map(Fraction, "-1 2 1/2 3 1/3 4 1/4".split()))
_OPERANDS = frozenset("name group call function norm bars fraction moment".split())
_UNEDITED = frozenset({"derivative", "condition", "stack", "cases"})
_MOST_NAMES = 12


class Change(NamedTuple):
    """The node is multiplied by, increased by, raised to or replaced by the number or symbol."""

    node: Syntax
    how: Literal["times", "plus", "power", "instead", "over"]
    by: Fraction | Syntax

    @property
    def is_of_label(self) -> bool:
        """As from c₁ to c₂."""
        is_swap = self.how == "instead" and isinstance(self.by, Syntax)
        return is_swap and self.node.value.base == cast("Syntax", self.by).value.base

    @property
    def is_of_sign(self) -> bool:
        return self.how == "times" and self.by == -1

    def applied_to(self, value: complex, by: complex) -> Value:
        match self.how:
            case "times":
                return value * by
            case "over":
                return value / by
            case "plus":
                return value + by
            case "power":
                return value**by
        return by


def changes_to(sides: Sequence[Syntax], names: Sequence[Syntax]) -> list[Change]:
    """The smallest first. `names` are those that may have been meant, or lost."""
    found = [pair for side in sides for pair in _editable(side, None)]
    terms = [node for node, parent in found if _is_term(node, parent)]
    exponents = [
        x for x, parent in found if parent and parent.kind == "power" and x is parent.parts[1]
    ]
    numbers = [node for node, _ in found if node.kind == "number"]
    operands = [x for x, parent in found if x.kind in _OPERANDS and x not in exponents]
    spelled = list({spelling(one): one for one in names}.values())[:_MOST_NAMES]
    return [
        *(Change(x, "times", by) for by in FACTORS for x in (*terms, *exponents, *numbers)),
        *(
            Change(x, "plus", Fraction(by))
            for by in (1, -1, 2, -2)
            for x in (*numbers, *exponents)
            if not (x.kind == "number" and 0 in (x.value, x.value + by))
        ),
        *(Change(x, "power", Fraction(by)) for by in (2, -1, "1/2") for x in operands),
        *(
            Change(x, "instead", other)
            for x, _ in found
            for other in spelled
            if x.kind == "name" and spelling(x) != spelling(other)
        ),
        *(Change(x, "times", other) for x in terms for other in spelled),
        *(Change(x, "over", other) for x in terms for other in spelled),
    ]


def _editable(node: Syntax, parent: Syntax | None) -> Iterator[tuple[Syntax, Syntax | None]]:
    yield node, parent
    if node.kind in ("series", "series product", "norm"):
        parts = node.parts[:1]
    else:
        parts = () if node.kind in _UNEDITED else node.parts[node.kind == "call" :]
    for part in parts:
        yield from _editable(part, node)


def _is_term(node: Syntax, parent: Syntax | None) -> bool:
    """A coefficient anywhere in a product is one of the whole product."""
    return parent is None or parent.kind in ("sum", "function", "call", "matrix")


class Lanes:
    def __init__(self, changes: Sequence[Change]) -> None:
        self._count = len(changes)
        self._by_node: dict[Syntax, list[tuple[int, Change]]] = defaultdict(list)
        for at, change in enumerate(changes):
            self._by_node[change.node].append((at, change))

    def __call__(self, sketch: Sketch, node: Syntax, value: Value, place: Place) -> Value:
        if node not in self._by_node:
            return value
        values = np.full(self._count, value, complex)
        unedited = place._replace(inside=(_NOWHERE,))
        known: dict[Fraction | Syntax, complex] = {}
        for at, change in self._by_node[node]:
            by = change.by
            if by not in known:
                known[by] = sketch.value(by, unedited) if isinstance(by, Syntax) else float(by)
            values[at] = change.applied_to(values[at], known[by])
        return values


_NOWHERE = Syntax("all", None, (), 0, 0)
