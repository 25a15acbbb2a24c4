"""The meaning of an array that is written out, whose entries may be vectors and matrices."""

from __future__ import annotations

from collections.abc import Sequence

from matcalc import limits
from matcalc.errors import LimitError
from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.expr.sizes import Shape, Size
from matcalc.notation.meaning import strain
from matcalc.notation.meaning.arithmetic import COLUMN_OR_ROW, constant
from matcalc.notation.meaning.attempt import Attempt, reads
from matcalc.notation.meaning.drafts import ONE, Dim, Draft, plus, stated
from matcalc.notation.meaning.symbols import UNDECLARED
from matcalc.parsing.lexer import is_numpy
from matcalc.parsing.scope import Scope, Survey
from matcalc.parsing.syntax import Rows, Syntax

_MISFIT = "the blocks {} and {} do not fit together"


def with_parts(scope: Scope, survey: Survey) -> Scope:
    """The scope in which the Σ₁₁ of Σ = [Σ₁₁ Σ₁₂; Σ₂₁ Σ₂₂] is a block, and no entry.

    It stays an entry if Σ is of a known small size, or if there is a derivative by an entry.
    """
    if any("".join(variable.scripts).isdigit() for variable in survey.variables):
        return scope
    for part in (*survey.blocks, *scope.blocks):
        rows = scope.declarations.get(part.base, UNDECLARED).form.rows
        has_entries = rows is not None and not rows.names
        definition = scope.definitions.get(part.base)
        is_foreign = definition is not None and part not in definition.body.survey.blocks
        if not (has_entries or is_foreign or scope.knows(part.name)):
            scope = scope.copy()
            scope.declare(part.name, UNDECLARED)
            survey.entries.update({part.name} & survey.names.keys())
    return scope


@reads("matrix")
def _matrix(attempt: Attempt, node: Syntax) -> Draft:
    if _may_be_commutator(attempt, node):
        attempt.doubts.append("[A, B] may be a commutator")
    fillers = [_filler(attempt, part) for part in node.parts]
    cells = [
        attempt.read(part) if filler is None else None
        for part, filler in zip(node.parts, fillers, strict=True)
    ]
    arrays = [cell for cell in cells if cell and not cell.is_scalar]
    if len(arrays) > limits.BLOCKS:
        raise LimitError(f"a matrix is limited to {limits.BLOCKS} blocks")
    width = node.value.width
    if node.value.is_list and _is_column(attempt, node, arrays):
        width = 1
    if not arrays:
        pairs = zip(cells, fillers, strict=True)
        entries = [cell or attempt.scalar(build.number, filler) for cell, filler in pairs]
        rows, cols = stated(Size(len(entries) // width)), stated(Size(width))
        return attempt.draft(rows, cols, _in_rows, width, *entries)
    _require_evident_blocks(attempt, node, arrays)
    return _assembled(attempt, node, cells, fillers, width)


@reads("block diagonal")
def _block_diagonal(attempt: Attempt, node: Syntax) -> Draft:
    """diag(A, B) has the matrices on its diagonal, and diag(a, b) the numbers."""
    parts = [attempt.read(part) for part in node.parts]
    if not any(part.is_matrix for part in parts):
        return attempt.read(Syntax("function", "diag", node.parts, *node.span))
    if not all(part.is_matrix or part.is_scalar for part in parts):
        raise attempt.mismatch("diag takes either vectors or matrices")
    cells = [
        one if at == place else _filled(attempt, 0, one.rows, other.cols)
        for at, one in enumerate(parts)
        for place, other in enumerate(parts)
    ]
    rows, cols = plus([x.rows for x in parts]), plus([x.cols for x in parts])
    return attempt.draft(rows, cols, _in_rows, len(parts), *cells)


def _in_rows(width: int, *cells: Expr) -> Expr:
    return build.block([cells[at : at + width] for at in range(0, len(cells), width)])


def _assembled(
    attempt: Attempt,
    node: Syntax,
    cells: Sequence[Draft | None],
    fillers: Sequence[int | None],
    width: int,
) -> Draft:
    places = range(len(cells))
    rows_of = [places[start : start + width] for start in places[::width]]
    heights = [_side(attempt, node, cells, fillers, line, is_height=True) for line in rows_of]
    widths = [
        _side(attempt, node, cells, fillers, places[start::width], is_height=False)
        for start in range(width)
    ]
    parts = []
    for at, cell in enumerate(cells):
        rows, cols = heights[at // width], widths[at % width]
        parts.append(cell or _filled(attempt, fillers[at] or 0, rows, cols))
    return attempt.draft(plus(heights), plus(widths), _in_rows, width, *parts)


def _filler(attempt: Attempt, node: Syntax) -> int | None:
    """The 0 or 1 of a cell that takes whatever shape fits: 0, 0ᵀ, O or 1."""
    if node.kind == "transpose" and node.parts[0].bare.kind == "number":
        return 0 if constant(node.parts[0]) == 0 else None
    if node.kind == "name" and node.value.name == "O" and not attempt.scope.knows("O"):
        return 0
    value = node.bare.value if node.bare.kind == "number" else None
    return int(value) if value in (0, 1) else None


def _is_column(attempt: Attempt, node: Syntax, arrays: list[Draft]) -> bool:
    """[A, B] and [u, v] stand side by side, as in MATLAB; but (u, v) and [1, x] are stacked."""
    if not arrays:
        costs = COLUMN_OR_ROW
    elif not all(x.is_column for x in arrays):
        return False
    elif len(arrays) < len(node.parts) or node.value.opener == "(":
        costs = {"column": 0, "row": 0.4}
    else:
        costs = {"row": 0, "column": 0.4}
    return attempt.choose(f"[{id(node)}{len(arrays) or ''}", costs) == "column"


def _require_evident_blocks(attempt: Attempt, node: Syntax, arrays: list[Draft]) -> None:
    """[a; b] = [1; 2; 3] is a slip, and no reason to take a for a vector."""
    names = [part.value for part in node.walk() if part.kind == "name"]
    has_capitals = any(name.base[0].isupper() for name in names)
    is_evident = has_capitals or attempt.survey.is_linear_algebra or not strain.guesses_in(attempt)
    if not (is_evident or any(name.bold for name in names)):
        raise attempt.mismatch("an entry of this array is {}, not a scalar", arrays[0])
    if not node.value.is_list:
        return
    is_pair = len(node.parts) == len(arrays) == 2
    opener = node.value.opener
    if opener == "⟨" or is_numpy(attempt.text) or (opener == "(" and is_pair):
        failure = attempt.refusal if has_capitals else attempt.mismatch
        hint = "write [u; v] to stack arrays, [A, B] to put them side by side, or ⟨u, v⟩"
        raise failure("it is not clear how the arrays in this list are put together", hint=hint)


def _may_be_commutator(attempt: Attempt, node: Syntax) -> bool:
    """[A, B], in a claim that has no other sign of blocks."""
    is_pair = node.value == Rows(2, is_list=True) and attempt.scope.calculus
    if not is_pair or ";" in attempt.text or "\\\\" in attempt.text:
        return False
    stems = [{x.value.base for x in part.walk() if x.kind == "name"} for part in node.parts]
    return stems[0] != stems[1] and all(any(map(str.isupper, own)) for own in stems)


def _side(
    attempt: Attempt,
    node: Syntax,
    cells: Sequence[Draft | None],
    fillers: Sequence[int | None],
    line: range,
    is_height: bool,
) -> Dim:
    """The height that a row of blocks has in common, or the width of a column."""
    present = [cell for at in line if (cell := cells[at])]
    sides = [cell.rows if is_height else cell.cols for cell in present]
    for cell, side in zip(present[1:], sides[1:], strict=True):
        attempt.equate(sides[0], side, _MISFIT, present[0], cell)
    if sides:
        return sides[0]
    is_row = is_height and any(node.parts[at].kind == "transpose" for at in line)
    if is_row or any(fillers[at] for at in line):
        return ONE
    key = f"0 {id(node)} {line.start} {is_height}"
    is_in_vector = len(line) == 1 and all(not cell.is_matrix for cell in cells if cell)
    costs = {"one": 0, "many": 0.1} if is_in_vector else {"many": 0, "one": 0.3}
    return ONE if attempt.choose(key, costs) == "one" else Dim()


def _filled(attempt: Attempt, value: int, rows: Dim, cols: Dim) -> Draft:
    if value == 0:
        return attempt.draft(rows, cols, lambda *sides: build.zero(Shape(*sides)), rows, cols)
    if rows is not ONE and cols is not ONE:  # as physicists write it
        attempt.penalize(1)
        attempt.doubts.append("a 1 in the place of a matrix is read as the identity")
        ones = attempt.ones(rows, cols)
        attempt.require_square(ones, "a 1 among matrices")
        return attempt.draft(rows, cols, build.identity, rows)
    return attempt.ones(rows, cols)
