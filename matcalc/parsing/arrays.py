"""Parsing vectors and matrices that are written out: [a, b], [1 2; 3 4], [[1, 2]], bmatrix."""

from __future__ import annotations

import itertools
import re
from typing import TYPE_CHECKING

from matcalc.errors import MatcalcError
from matcalc.parsing import dots
from matcalc.parsing.conditions import cut
from matcalc.parsing.lexer import Token
from matcalc.parsing.syntax import Rows, Syntax
from matcalc.parsing.vocabulary import MATRIX_ENVIRONMENTS

if TYPE_CHECKING:
    from matcalc.parsing.parser import Parser

Grid = list[list[Syntax]]

_LONGEST_BORDERED = 8
_WIDE_SPACE = re.compile(r"\\(?:;|:| |q?quad|enspace|,\s*\\,)|~")
_IN_PLAIN_CELLS = frozenset({"name", "accent", "ones", "number", "_", "^", "{", "⊤", "'"})
_ENDS_CELL = ("&", "\\\\", "end")
_RULED_LINES = (r"\hline", r"\hdashline", r"\vline", r"\midrule")


def from_list(parser: Parser, items: list[Syntax], opener: Token) -> Syntax:
    if parser.dots and (stack := _filled(parser, [items], True, opener)):
        return stack
    if all(item.kind == "matrix" and item.value.is_list for item in items):
        return _matrix(parser, [list(item.parts) for item in items], opener)
    return parser.node("matrix", Rows(len(items), True, opener.kind), tuple(items), opener.start)


def has_evident_scalar(items: list[Syntax]) -> bool:
    """Whether one is a number, which no inner product takes. But 0 and 1 may be vectors."""
    numerals = ("number", "fraction", "binary", "negative", "group", "function", "product")
    return any(
        repr(item) not in ("0", "1") and all(node.kind in numerals for node in item.walk())
        for item in items
    )


def in_angle_brackets(parser: Parser, items: list[Syntax], opener: Token) -> Syntax:
    """⟨3, 4⟩ and ⟨x, y, z⟩ are vectors."""
    parser.survey.entries.update(
        node.value.name for item in items for node in item.walk() if node.kind == "name"
    )
    return from_list(parser, items, opener)


def _filled(parser: Parser, rows: Grid, is_list: bool, opener: Token) -> Syntax | None:
    found = [cell for row in rows for cell in row if cell.kind == "dots"]
    stack = _with_dots(parser, rows, is_list, opener) if found else None
    if found and stack is None:
        raise parser.unfilled(found[0].span)
    return stack


def _with_dots(parser: Parser, rows: Grid, is_list: bool, opener: Token) -> Syntax | None:
    """One pattern; or one with a border, as the column of ones is in a design matrix."""
    if stack := dots.stacked(parser, rows, is_list, opener.start):
        return stack
    width = max(map(len, rows))
    rows = [row[:1] * width if all(x.kind == "dots" for x in row) else row for row in rows]
    if any(len(row) != width for row in rows) or max(width, len(rows)) > _LONGEST_BORDERED:
        return None
    for is_across in (True, False):
        lines = _turned(rows) if is_across else rows
        at = next((at for at in (1, len(lines) - 1) if _is_border(lines, at)), 0)
        halves = [_turned(half) if is_across else half for half in (lines[:at], lines[at:])]
        parts = [part for half in halves if at and (part := _part(parser, half, is_list, opener))]
        if len(parts) == 2:
            layout = Rows(2 if is_across else 1, is_list, opener.kind)
            return parser.node("matrix", layout, tuple(parts), opener.start)
    return None


def _turned(rows: Grid) -> Grid:
    return [list(column) for column in zip(*rows, strict=True)]


def _is_border(lines: Grid, at: int) -> bool:
    """Whether the lines can be parted here: x₁, x₃, …, xₙ cannot."""
    if not 0 < at < len(lines) or "dots" in (lines[at - 1][0].kind, lines[at][0].kind):
        return False
    before, after = (
        {node.value.base for node in line[0].walk() if node.kind == "name"}
        for line in lines[at - 1 : at + 1]
    )
    has_run = any(line[0].kind == "dots" for line in lines)
    is_labelled = any(
        node.kind == "name" and node.value.scripts for x in lines for node in x[0].walk()
    )
    return not has_run or (before != after and is_labelled)


def _part(parser: Parser, rows: Grid, is_list: bool, opener: Token) -> Syntax | None:
    cells = [cell for row in rows for cell in row]
    shown = [cell for cell in cells if cell.kind != "dots"]
    if len(shown) == len(cells):
        return cells[0] if len(cells) == 1 else _matrix(parser, rows, opener)
    if len({repr(cell) for cell in shown}) == 1 and repr(shown[0]) in ("0", "1"):
        return shown[0] if 1 in (len(rows), len(rows[0])) and not is_list else None
    return _with_dots(parser, rows, is_list, opener) if shown else None


def _matrix(parser: Parser, rows: Grid, opener: Token) -> Syntax:
    if parser.dots and (stack := _filled(parser, rows, False, opener)):
        return stack
    if not rows or any(len(row) != len(rows[0]) for row in rows):
        raise parser.error("the rows of this matrix differ in length", opener)
    entries = tuple(_as_row(entry) for row in rows for entry in row)
    matrix = parser.node("matrix", Rows(len(rows[0]), is_list=False), entries, opener.start)
    if (partitioned(matrix) or "")[:1].isupper():
        parser.survey.blocks += [cell.value for cell in entries if cell.kind == "name"]
    return matrix


def partitioned(node: Syntax) -> str | None:
    """The X of [X₁ X₂] or [X₁₁ X₁₂; 0 X₂₂]: one letter, with its labels in their order."""
    cells = [cell for cell in node.bare.parts if repr(cell) != "0" and cell.kind != "transpose"]
    if node.bare.kind != "matrix" or len(cells) < 2 or any(x.kind != "name" for x in cells):
        return None
    labels = ["".join(cell.value.scripts) for cell in cells]
    is_in_order = all(labels) and labels == sorted(set(labels))
    bases = {cell.value.base for cell in cells}
    return bases.pop() if is_in_order and len(bases) == 1 else None


def _as_row(cell: Syntax) -> Syntax:
    """In [[a, b]; c] the inner list is a row."""
    if cell.kind != "matrix" or not cell.value.is_list or cell.value.opener != "[":
        return cell
    return Syntax("matrix", cell.value._replace(is_list=False), cell.parts, *cell.span)


def with_blocks_on_diagonal(call: Syntax) -> Syntax:
    is_listing = call.kind == "function" and call.value == "diag" and len(call.parts) > 1
    if not is_listing or any(part.kind in ("dots", "keyword") for part in call.parts):
        return call
    return Syntax("block diagonal", None, call.parts, *call.span)


def square_brackets(parser: Parser) -> Syntax:
    level = [parser.tokens[at] for at in parser.level(parser.at + 1)]
    kinds = {token.kind for token in level}
    inside = parser.tokens[parser.at + 1 : parser.matching(parser.at)]
    is_constant = "[" not in kinds and all(
        token.value in ("pi", "e") for token in inside if token.kind == "name"
    )
    if not kinds & {",", ";"} and (row := _row_of_blocks(parser, level)):
        return row
    opener = parser.take()
    if not kinds & {",", ";"} and not (is_constant and _has_gap(parser, level)):
        is_plain_row = kinds <= {"name", "number", "+", "-"} and _is_spaced_like_a_row(level)
        if is_plain_row and not parser.scope.calculus and "\\" not in parser.text:
            raise _doubtful_spaces(parser, opener)
        return parser.node("group", "[", (parser.enclosed(opener, "]")[0],), opener.start)
    rows = _spaced_rows(parser, opener, is_constant) if is_constant or "," not in kinds else None
    rows = rows or _rows(parser, opener, ",", ";", "]", by_spaces=False)
    is_list = "," in kinds and ";" not in kinds
    return from_list(parser, rows[0], opener) if is_list else _matrix(parser, rows, opener)


def _row_of_blocks(parser: Parser, level: list[Token]) -> Syntax | None:
    r"""[X₁ X₂], [X \; y] or [A | b], if that is evidently no product."""
    mark = parser.at
    kinds = [token.kind for token in level]
    if kinds.count("|") == 1:
        opener = parser.take()
        return _matrix(parser, _rows(parser, opener, "|", ";", "]", by_spaces=False), opener)
    if not set(kinds) <= _IN_PLAIN_CELLS or not any(token.spaced for token in level[1:]):
        return None
    opener = parser.take()
    try:
        (cells,) = _rows(parser, opener, ",", ";", "]", by_spaces=True)
    except (MatcalcError, ValueError):
        cells = []
    gaps = [parser.text[left.end : right.start] for left, right in itertools.pairwise(cells)]
    names = [(cell.parts[0] if cell.kind == "transpose" else cell) for cell in cells]
    are_parts = all(name.kind == "name" and name.value.scripts for name in names) and (
        len({name.value.base for name in names}) == 1 < len(set(map(repr, names)))
    )
    is_whole_side = mark == 0 and parser.after(mark).kind == "stop"
    has_idle_brackets = is_whole_side and parser.scope.calculus
    if [cell.kind for cell in cells] == ["transpose", "name"]:
        are_parts = has_idle_brackets = False  # [xᵀ y] is an inner product
    if gaps and (all(map(_WIDE_SPACE.search, gaps)) or are_parts or has_idle_brackets):
        return _matrix(parser, [cells], opener)
    parser.jump(mark)
    return None


def _has_gap(parser: Parser, level: list[Token]) -> bool:
    """Whether a space parts two entries, as in [3 4] and [3 -4]. In TeX, only the first does."""
    for before, token, after in zip(level, level[1:], [*level[2:], None], strict=False):
        if not token.spaced or before.kind not in ("number", "name", "(", "{"):
            continue
        if token.kind == "number":
            return True
        is_signed = token.kind in ("+", "-") and after is not None and not after.spaced
        if "\\" not in parser.text and (is_signed or token.kind in ("name", "function", "√", "(")):
            return True
    return False


def _is_spaced_like_a_row(level: list[Token]) -> bool:
    """[a b] and [a -b], but neither [ab] nor [a - b]."""
    return len(level) > 1 and all(
        token.spaced != (before.kind in ("+", "-")) for before, token in itertools.pairwise(level)
    )


def _spaced_rows(parser: Parser, opener: Token, is_constant: bool) -> Grid | None:
    """The entries between spaces; or None if those part factors, as in [x^2 y; 5x + sin y]."""
    mark = parser.at
    try:
        rows = _rows(parser, opener, ",", ";", "]", by_spaces=True)
    except MatcalcError:
        rows = []
    gaps = [
        right
        for row in rows
        for left, right in itertools.pairwise(row)
        if "," not in parser.text[left.end : right.start]
    ]
    # No factor is set off by a space and then begins with a digit or a sign.
    is_certain = any(re.match(r"[-−+\d.]", parser.text[cell.start]) for cell in gaps)
    if len({len(row) for row in rows}) == 1:
        cells = [cell for row in rows for cell in row]
        is_lettered = all(x.kind in ("name", "dots") or repr(x) in ("0", "1") for x in cells)
        if gaps and not (is_certain or is_lettered):
            raise _doubtful_spaces(parser, opener)
        return rows
    if is_certain and (is_constant or any(cell.kind == "number" for cell in gaps)):
        return rows  # and they differ in length
    parser.jump(mark)
    return None


def _doubtful_spaces(parser: Parser, opener: Token) -> MatcalcError:
    hint = "put commas between entries, or * between factors"
    return parser.error("the spaces in these brackets may part entries or factors", opener, hint)


def environment(parser: Parser) -> Syntax:
    opener = parser.take()
    if opener.value not in MATRIX_ENVIRONMENTS:
        raise parser.error(f"cannot read the {opener.value} environment inside a formula", opener)
    _drop_rules(parser, parser.matching(parser.at - 1))
    cells = _rows(parser, opener, "&", "\\\\", "end", by_spaces=False)
    matrix = _matrix(parser, _without_blanks(cells, parser.dots > 0), opener)
    axes = [re.sub("_hat$", "", repr(cell.bare)) for cell in matrix.parts[:3]]
    if opener.value == "vmatrix" and axes == [*"ijk"] and len(matrix.parts) == 9:
        rows = (
            Syntax("matrix", Rows(1, False), matrix.parts[x : x + 3], *matrix.span) for x in (3, 6)
        )
        return parser.node("function", "cross", tuple(rows), opener.start)
    if opener.value == "vmatrix":
        return parser.node("function", "det", (matrix,), opener.start)
    return matrix


def _drop_rules(parser: Parser, end: int) -> None:
    """The dashes of — xᵀ — and the bars above and below a column only show which way it runs."""
    kept: list[Token] = []
    for start, stop in cut(parser, (parser.at, end), lambda token: token.kind == "\\\\"):
        row = parser.tokens[start:stop]
        kinds = [token.kind for token in row]
        if "|" in kinds and set(kinds) <= {"|", "&", "…"}:
            continue
        inside = [at for at, kind in enumerate(kinds) if kind not in ("-", "&")]
        if inside and kinds[0] == "-" == kinds[-1]:
            row = row[inside[0] : inside[-1] + 1]
        kept += [*row, parser.tokens[stop]]
    parser.tokens[parser.at : end] = kept[:-1]
    parser.jump(parser.at)


def _rows(
    parser: Parser, opener: Token, next_entry: str, next_row: str, closer: str, by_spaces: bool
) -> Grid:
    outside = parser.open_bar, parser.spaces_separate, parser.in_entries, parser.depth
    parser.open_bar = "|" if next_entry == "|" else ""
    parser.spaces_separate, parser.in_entries = by_spaces, not parser.dots
    rows: Grid = []
    try:
        while _past_lines(parser).kind not in (closer, "stop"):
            rows.append([_cell(parser, closer)])
            while parser.accept(next_entry) or (
                by_spaces and parser.token.kind not in (next_row, closer, "stop")
            ):
                rows[-1].append(_cell(parser, closer))
            if not parser.accept(next_row):
                break
    finally:
        parser.open_bar, parser.spaces_separate, parser.in_entries, parser.depth = outside
    parser.close(opener, closer)
    return rows


def _past_lines(parser: Parser) -> Token:
    while parser.token.spelling in _RULED_LINES:
        parser.take()
    return parser.token


def _cell(parser: Parser, closer: str) -> Syntax:
    if parser.token.kind in _ENDS_CELL and closer == "end":
        return Syntax("blank", None, (), parser.token.start, parser.token.end)
    cell = parser.expression()
    if parser.token.kind == "," and parser.peek().kind in _ENDS_CELL:
        parser.take()
    return cell


def _without_blanks(rows: Grid, has_dots: bool) -> Grid:
    """An empty row or column is only space. Another empty cell is 0, or among dots one more gap."""
    rows = [row for row in rows if any(cell.kind != "blank" for cell in row)]
    blank = next((cell for row in rows for cell in row if cell.kind == "blank"), None)
    if blank is None:
        return rows
    filler = Syntax("dots" if has_dots else "number", None if has_dots else 0, (), *blank.span)
    columns = itertools.zip_longest(*rows, fillvalue=blank)
    kept = [column for column in columns if any(cell.kind != "blank" for cell in column)]
    if len(kept) != len(rows) and len(set(map(len, rows))) > 1:
        return [[cell for cell in row if cell.kind != "blank"] for row in rows]  # a stray &
    return _turned([[filler if x.kind == "blank" else x for x in column] for column in kept])
