"""Sentences with formulas in them, written once for plain text and for LaTeX."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from matcalc.expr import nodes
from matcalc.expr.conditions import Condition, Relation
from matcalc.expr.nodes import Expr
from matcalc.expr.properties import Property
from matcalc.expr.sizes import SCALAR
from matcalc.notation.printing import show, show_name
from matcalc.notation.printing.plain import RAISED
from matcalc.parsing.names import from_keyword

Style = Literal["unicode", "ascii", "latex"]

# A number that is only known to lie in a ball, by its middle and radius. It is shown as a decimal.
ENCLOSED = nodes.Signature("enclosed", (SCALAR, SCALAR), SCALAR)

BESIDE_ZERO = {"positive": ">", "nonnegative": "≥", "nonzero": "≠"}
_RANKS = ("full column rank", "full row rank")

_PIECES = re.compile(r"(\$|\{\})")
_ALWAYS_MATH = re.compile(r"(∇f|g[′″]|u²/v|[<>≤≥≠⇔≈−]|(?<![\w'])[fg](?![\w']))")
_IN_MATH = str.maketrans(
    {
        **{"−": "-", "≥": r"\ge ", "≤": r"\le ", "≠": r"\ne ", "≈": r"\approx ", "…": r"\dots "},
        **{"∇": r"\nabla ", "∈": r"\in ", "ℤ": r"\mathbb{Z}", "∞": r"\infty ", "→": r"\to "},
        **{"²": "^2", "′": "'", "″": "''", "Δ": r"\Delta ", "∂": r"\partial "},
    }
)
_IN_PROSE = str.maketrans(
    {
        "\\": r"\textbackslash{}",
        "^": r"\^{}",
        "~": r"\~{}",
        "−": "$-$",
        "≤": r"$\le$",
        "≈": r"$\approx$",
    }
    | {c: f"\\{c}" for c in "&%$#_{}"}
)


class Text(NamedTuple):
    """A template with `{}` for each part, and with its mathematics between dollar signs.

    A part is a formula, a decimal, another text, or a string that is shown as it is. A formula
    needs no dollar signs, and neither do the letters f and g, or signs such as ≥.
    """

    template: str
    parts: tuple[Any, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.template)

    def __str__(self) -> str:
        return self.render()

    def segments(self, in_math: bool = False) -> list[tuple[bool, Any]]:
        """The pieces in order, each with whether it is mathematics; none of them is a text."""
        parts = iter(self.parts)
        pieces: list[tuple[bool, Any]] = []
        for piece in filter(None, _PIECES.split(self.template)):
            if piece == "$":
                in_math = not in_math
            elif piece != "{}":
                runs = [piece] if in_math else _ALWAYS_MATH.split(piece)
                pieces += [(in_math or at % 2 == 1, run) for at, run in enumerate(runs) if run]
            elif isinstance(part := next(parts), Text):
                pieces += part.segments(in_math)
            else:
                pieces.append((in_math or isinstance(part, Expr), part))
        return pieces

    def render(self, style: Style = "unicode", in_math: bool = False) -> str:
        if style != "latex":  # which alone needs to know of the mathematics in the words
            parts, texts = iter(self.parts), []
            for at, run in enumerate(self.template.split("$")):
                first, *rest = run.split("{}") if self.parts else [run]
                texts.append(first)
                for after in rest:
                    texts += _rendered(next(parts), style, in_math != at % 2), after
            return "".join(texts)
        runs = []
        for is_math, pieces in itertools.groupby(
            self.segments(in_math), key=lambda piece: piece[0]
        ):
            run = "".join(_rendered(piece, style, is_math) for _, piece in pieces)
            runs.append(f"${run}$" if is_math and not in_math else run)
        return "".join(runs)


def say(template: str, *parts: Any) -> Text:
    """A part may also be a relation or a condition. A string is taken as more of the template."""
    return Text(template, tuple(map(_as_part, parts)))


def _as_part(part: Any) -> Any:
    if isinstance(part, Relation):
        return Text("${} {} {}$", part)
    if isinstance(part, Condition):
        subject, requirement = part
        if requirement not in BESIDE_ZERO:
            return say("{} {}", subject, "of " * (requirement in _RANKS) + requirement)
        where = "" if subject.is_scalar else " in every entry"
        return say(f"{{}} {BESIDE_ZERO[requirement]} 0{where}", subject)
    return Text(part) if isinstance(part, str) and not _PIECES.search(part) else part


def in_words(symbol: Expr, declared: Property) -> str:
    """A clause such as `w has length 1` or `A is symmetric`."""
    if declared in (Property.ORTHONORMAL_COLUMNS, Property.ORTHONORMAL_ROWS):
        return f"{show(symbol)} has {'length 1' if symbol.is_vector else declared}"
    if declared is Property.SIGNS:
        return f"{show(symbol)} has entries ±1"
    return f"{show(symbol)} {'has' if declared in _RANKS else 'is'} {declared}"


def listed(parts: Iterable[Any], last: str = "and") -> Text:
    """`a`, `a and b`, or `a, b and c`."""
    *rest, final = parts
    template = f"{', '.join(['{}'] * len(rest))} {last} {{}}" if rest else "{}"
    return say(template, *rest, final)


def joined(parts: Iterable[Any], separator: str = ", ") -> Text:
    parts = tuple(parts)
    return Text(separator.join(["{}"] * len(parts)), parts)


def bracketed(parts: Sequence[Any]) -> Text:
    """A point: one number alone, or several in brackets."""
    return say("{}", parts[0]) if len(parts) == 1 else say("({})", joined(parts))


class Subscripted(NamedTuple):
    """As in f_xy."""

    stem: str
    indices: tuple[Any, ...]


class Grid(NamedTuple):
    rows: tuple[tuple[Any, ...], ...]


def decimal(x: float, digits: int = 6) -> str:
    if not math.isfinite(x):
        return "−∞" if x < 0 else "∞"
    return re.sub(r"e\+?(−?)0*", r"e\1", f"{x + 0.0:.{digits}g}".replace("-", "−"))


def _rendered(part: Any, style: Style, in_math: bool) -> str:
    if isinstance(part, Text):
        return part.render(style, in_math)
    if isinstance(part, Expr):
        if isinstance(part, nodes.Call) and part.function == ENCLOSED:
            return _rendered(float(part.args[0].data), style, in_math)
        return show(part, style)
    if isinstance(part, Subscripted):
        indices = [_rendered(index, style, True) for index in part.indices]
        if style == "latex":
            return f"{_rendered(part.stem, style, True)}_{{{' '.join(indices)}}}"
        if all(isinstance(index, int) for index in part.indices):
            return show_name("_".join([from_keyword(part.stem), *indices]), style)
        return f"{part.stem}_{''.join(indices)}"
    if isinstance(part, Grid):
        rows = [[_rendered(entry, style, True) for entry in row] for row in part.rows]
        if style == "latex":
            return r"\begin{bmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{bmatrix}"
        return f"[{'; '.join(map(', '.join, rows))}]"
    if isinstance(part, float):
        part = decimal(part)
        if style == "latex":
            return re.sub(r"e(.+)", r" \\cdot 10^{\1}", part).translate(_IN_MATH)
        # In a formula, 2e−5 would be read back with Euler's number.
        if in_math and style == "unicode":
            part = re.sub(r"e(.+)", lambda match: f"×10{match[1].translate(RAISED)}", part)
    return (
        str(part).translate(_IN_MATH if in_math else _IN_PROSE) if style == "latex" else str(part)
    )
