"""Why a step is wrong, and the nearest line that is right. Every repair has passed the checker."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain
from typing import Literal

from matcalc.budget import EFFORT, OutOfBudget
from matcalc.expr import build
from matcalc.expr.nodes import DiagonalOf, Entry, Mul, Rank
from matcalc.expr.properties import Property
from matcalc.expr.traverse import symbols_in, walk
from matcalc.judge.diagnosis import assumptions, coefficients, ranges, rewriting, shapes
from matcalc.judge.diagnosis.edits import Edit, Editor
from matcalc.judge.diagnosis.search import Diagnosis, Search, Which, is_repetition, is_tautology
from matcalc.judge.judging import Finding, judge_literally
from matcalc.judge.steps import Read, Step
from matcalc.notation.statements import MIRRORED
from matcalc.parsing.scope import Convention

__all__ = ["MUCH_WORK", "Depth", "Diagnosis", "diagnose"]

# The repairs that are worth seeking: those that could make a slip the likeliest explanation.
Depth = Literal["letter", "small", "near", "any"]
MUCH_WORK = 5  # symbols
_EFFORT = {"letter": 10_000, "small": 25_000, "near": 50_000, "any": 1_000_000}
_MOST_EDITS = {"letter": 80, "small": 40, "near": 80, "any": 3_000}  # later ones hardly ever work
_EFFORT_OF_SOLVING = 15_000  # each further equation of a system, before any edit can be tried


def diagnose(
    finding: Finding,
    fixed: frozenset[Convention],
    may_edit_left: bool = False,
    depth: Depth = "any",
) -> Diagnosis:
    if finding.is_one_solution:
        return Diagnosis("assumption", "the equation before it has other solutions too")
    if finding.is_narrowed:
        return Diagnosis("assumption", finding.reason)
    search, read = Search(finding, fixed, _MOST_EDITS[depth]), finding.read
    if depth == "small":
        search.budget //= 3
    try:
        with EFFORT.allow(_EFFORT[depth] + _EFFORT_OF_SOLVING * len(finding.step.premises[1:])):
            if depth == "letter":
                found = _other_letter(search, may_edit_left)
            elif read is None:
                found = shapes.misfit(search)
            else:
                found = _of_values(search, read, may_edit_left, depth)
    except OutOfBudget:
        found = search.nearest or Diagnosis("other" if read else "shape", _as_found(finding))
    if search.wrong_entries:
        found.is_mostly_right = True
        found.span = found.span or search.wrong_entries[0].span
    if found.fix is not None and found.is_near:
        found.is_repetition |= is_repetition(found.fix)
        found.is_absurd |= _annihilates(search, found.fix)
        if read and found.cause in ("factor", "term", "other"):
            symbols = symbols_in(*read.relation[::2])
            found.is_of_one_number = all(map(search.screen(read).fixes, symbols))
        found.is_amid_work = read is not None and _does_much(search, read, found.fix)
        found.is_typo = found.is_amid_work and _swaps_a_letter(search.step, found.fix, found.side)
    if found.fix is not None and is_tautology(found.fix):
        found.fix = None
    return found


def _annihilates(search: Search, fix: Step) -> bool:
    """Whether it makes an equation trivial, as (2 − 2)x = 0 is."""
    search.replenish()
    read = search.try_reading(fix) if fix.premises or fix.given else None
    sides = zip(read.relation[::2], read.statement[::2], strict=True) if read else ()
    return any(build.is_zero(value) and side.survey.names for value, side in sides)


def _under_integrals(search: Search) -> Iterator[Edit]:
    """No other symbol could outweigh the doubt of an integral, but another subscript does."""
    if search.step.parse(search.step.right).survey.has_analysis:
        yield from search.editors["right"].other_indices(search.scripts())


def _other_letter(search: Search, may_edit_left: bool) -> Diagnosis:
    """The one symbol that nothing else has may be mistyped."""
    if found := search.first(_under_integrals(search)):
        return found
    sides: list[Which] = ["right", "left"] if may_edit_left else ["right"]
    left, lone = search.editors["left"], search.finding.lone_symbols
    for side in sides:
        editor = search.editors[side]
        lost = [
            left.source(x) for x in left.of_kind("name") if x.value.name in lone and side == "right"
        ]
        names = editor.of_kind("name")
        spans = {node.span for node in names if node.value.name in lone}
        edits = editor.other_symbols(list(dict.fromkeys(map(editor.source, names))))
        edits = chain((edit for edit in edits if edit.span in spans), editor.other_symbols(lost))
        if len(names) >= MUCH_WORK - 1 and (found := search.first(edits, side)):
            return found
    return Diagnosis("other", _as_found(search.finding))


def _swaps_a_letter(step: Step, fix: Step, side: Which) -> bool:
    """Whoever puts in a value or renames a symbol does so everywhere, and not in one place."""
    written, meant = (_letters(one, getattr(one, side)) for one in (step, fix))
    swapped = [pair for pair in zip(written, meant, strict=False) if len(set(pair)) > 1]
    if len(written) != len(meant) or len(swapped) != 1:
        return False
    ((old, new),) = swapped
    is_alike = old[0].isupper() == new[0].isupper()  # Av = λv is no typo
    return is_alike and (new in written or old.partition("_")[0] == new.partition("_")[0])


def _does_much(search: Search, read: Read, fix: Step) -> bool:
    """Whether many symbols move between the mended sides, while the edit touches only one or two.

    A step that puts in a value is mended by undoing it, and then its sides are nearly alike.
    """
    if fix.given or fix.sign != "=":
        return False
    left, right = (_letters(fix, side) for side in (fix.left, fix.right))
    written = [
        name for side in (search.step.left, search.step.right) for name in _letters(fix, side)
    ]
    change = _unmatched(written, left + right)
    if fix.premises:
        before = [name for side in fix.premises[0][::2] for name in _letters(fix, side.text)]
        work = min(_unmatched(before, left + right), len(written))
    else:
        work = len(right) if read.reading.differentiated else _unmatched(left, right)
    # Whoever puts in a value puts it in everywhere.
    keeps_symbols = set(_letters(fix, search.step.right)) == set(right) != set()
    if keeps_symbols and not fix.premises and (read.reading.differentiated or change < 2 <= work):
        return change <= 2
    return work >= MUCH_WORK and change <= 2


def _letters(step: Step, side: str) -> list[str]:
    return step.parse(side).tree.names()


def _unmatched(first: list[str], second: list[str]) -> int:
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    return len(first) + len(second) - 2 * sum(block.size for block in blocks)


def _of_values(search: Search, read: Read, may_edit_left: bool, depth: Depth) -> Diagnosis:
    found = _turned_round(search)
    if search.step.sign != "=" and not search.step.premises:
        # Some edit makes nearly any inequality true, so none but that one is sought.
        return found or _unexplained(search, read)
    if read.premises and search.looks_right(read):
        # It fails only at special values, which most edits could mend by being undefined there.
        left = search.editors["left"]
        return found or search.first(left.orders(), "left") or _unexplained(search, read)
    found = search.nearest = found or _one_edit(search, read, may_edit_left)
    if found and found.changes_symbols and not found.is_of_index:  # one letter may do instead
        swaps = search.editors["right"].other_symbols(search.spellings())
        found = search.nearest = search.first(chain(_under_integrals(search), swaps)) or found
    if found is None and depth == "small":
        return search.copying or Diagnosis("other", _as_found(search.finding))
    if found is None and depth == "near":
        found = search.nearest = _other_terms(search, read)
        if found is None or not found.is_near:
            symmetric = assumptions.missing_property(search, read, only_symmetry=True)
            return symmetric or search.copying or found or _unexplained(search, read)
    assumed = assumptions.missing_property(search, read)
    if assumed is None:
        found = found or assumptions.equal_sizes(search, read) or _by_nature(search, read)
        found = found or _other_terms(search, read)
        if search.copying and not (found and found.is_near):
            found = replace(found, is_repetition=True) if found else search.copying
        return found or _unexplained(search, read)
    needed = [stated for _, stated in assumed.needs]
    if found is None and needed[0] not in (Property.SYMMETRIC, Property.POSITIVE):
        found = _other_terms(search, read)
    if found is None:
        fix = rewriting.any_repair(search, read)
        return replace(assumed, fix=fix, is_repetition=search.copying is not None)
    # Nobody takes a matrix for symmetric that only the slip itself has made square.
    squares = [x.name for x in (search.left_alone or read.reading).symbols if x.is_square]
    is_plausible = needed == [Property.SYMMETRIC] and assumed.needs[0][0] in squares
    fix_let = assumed.fix_let if is_plausible else None
    return replace(found, needs=assumed.needs, holds_if=assumed.holds_if, fix_let=fix_let)


def _turned_round(search: Search) -> Diagnosis | None:
    step = search.step
    # Under hypotheses, the opposite of an inequality often holds by accident.
    if step.sign not in MIRRORED or step.given:
        return None
    turned = replace(step, sign=MIRRORED[step.sign])
    if not (search.works(turned) if step.premises else search.confirmed(turned)):
        return None
    return Diagnosis("sign", "the inequality points the wrong way", turned, is_near=True)


def _one_edit(search: Search, read: Read, may_edit_left: bool) -> Diagnosis | None:
    """The commonest slips first."""
    right, sizes = search.editors["right"], search.step.scope.sizes | read.reading.survey.sizes
    # Inverting anything would give it full rank, and so mend any claim about ranks.
    has_rank = any(isinstance(x, Rank) for x in walk(read.relation.right))
    rescaled = coefficients.rescaled(search, read)
    if rescaled and rescaled.is_small and not rescaled.is_absurd:
        return rescaled
    if rescaled:  # by symbols, which one slip in a power or a fraction may explain better
        found = search.first(right.powers(sizes)) or search.first(right.signs())
        return replace(found, is_rescaled=True) if found else rescaled
    return (
        search.first(ranges.throughout(search))
        or search.first(right.signs())
        or search.first(right.transposes())
        or search.first(right.orders())
        or search.first(coefficients.of_terms(search, read, scalars=[]))
        or search.first(right.numbers(search.numbers()))
        or search.first(ranges.off_by_one(right, read.reading.survey))
        or search.first(_edits_on_left(search, read, may_edit_left), "left")
        or search.first(right.multiples(sizes))
        or search.first(() if has_rank else right.powers(sizes))
        or search.first(right.misplaced_powers())
        or search.first(right.root())
        or search.first(right.each_occurrence())
        or search.first(right.other_indices(search.scripts()))
        or search.first(coefficients.of_terms(search, read, coefficients.scalars_in(read)))
        or search.first(_any_edit(search.editors["left"]) if may_edit_left else (), "left")
    )


def _any_edit(editor: Editor) -> Iterator[Edit]:
    for kind in (editor.signs, editor.transposes, editor.orders, editor.numbers, editor.powers):
        yield from kind()
    yield from editor.multiples(())


def _edits_on_left(search: Search, read: Read, may_edit_left: bool) -> list[Edit]:
    """A norm may lack its square, and an equation may be rearranged wrongly on either side."""
    left = search.editors["left"]
    if left.tree.kind == "name":
        return []
    if search.step.premises:
        kinds = (left.signs, left.orders, left.transposes, left.powers, left.numbers)
        return [
            *(edit for kind in kinds for edit in kind()),
            *left.multiples(read.step.scope.sizes | read.reading.survey.sizes),
            *left.other_indices(search.scripts()),
            *left.removals(),
        ]
    edits = list(left.powers())[:1] if left.tree.kind == "norm" else []
    if may_edit_left and not read.reading.differentiated:
        edits += [edit for edit in left.signs() if edit.span != left.tree.span]
    return edits


def _other_terms(search: Search, read: Read) -> Diagnosis | None:
    right = search.editors["right"]
    factors = [text for editor in search.editors.values() for text in editor.factor_texts()]
    return (
        search.first(right.removals())
        or search.first(right.brackets())
        or search.first(right.other_symbols(search.spellings()))
        or rewriting.missing_term(search, read)
        or search.first(right.insertions([*factors, *search.spellings()]))
    )


def _by_nature(search: Search, read: Read) -> Diagnosis | None:
    """Slips that no one edit mends, but whose kind a test can tell."""
    if search.step.sign != "=":
        return None
    search.replenish()
    matrices = [one for one in read.reading.symbols if one.is_square and not one.is_scalar]
    parts = walk(read.relation.left, read.relation.right)
    is_entrywise = any(
        isinstance(x, (DiagonalOf, Entry)) or (isinstance(x, Mul) and not x.args[-2].is_scalar)
        for x in parts
    )
    if (
        matrices
        and not is_entrywise
        and assumptions.holds_given(search, [(one, Property.DIAGONAL) for one in matrices])
    ):
        reason = "this treats matrices as if they commuted"
        return Diagnosis("order", reason, rewriting.any_repair(search, read))
    left, right = (build.apply("abs", side) for side in (read.relation.left, read.relation.right))
    if not left.is_scalar and search.screen(read, left).agrees(right):
        return Diagnosis("sign", "some entries have the wrong sign", rewriting.worked_out(search))
    return None


def _unexplained(search: Search, read: Read) -> Diagnosis:
    step = search.step
    if step.premises or step.sign != "=":
        return Diagnosis("other", _as_found(search.finding))
    fix = rewriting.worked_out(search)
    if search.wrong_entries:
        entry = Edit("other", search.wrong_entries[0].span, "", "the entry {} is wrong")
        return Diagnosis("other", entry.in_words(step.right), fix)
    if fix is None and read.relation.left.is_scalar and read.reading.symbols:
        for sign in "≤≥":
            if judge_literally(bound := replace(step, sign=sign)).status == "proved":
                return Diagnosis("other", f"this is only an inequality, {sign}", bound)
    return Diagnosis("other", _as_found(search.finding), fix)


def _as_found(finding: Finding) -> str:
    if finding.read is None:
        return finding.reason
    if finding.step.premises:
        return "this does not follow from the equation before it"
    return (
        "the two sides are not equal" if finding.step.sign == "=" else "this does not always hold"
    )
