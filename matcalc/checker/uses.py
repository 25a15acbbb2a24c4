"""What the other lines of a problem do with the symbols of each line."""

from __future__ import annotations

from collections.abc import Iterator

from matcalc.checker import cases, results, roles
from matcalc.checker.lines import INDEX_LETTERS, Chain, Line, Role, is_literal
from matcalc.judge.steps import written_names
from matcalc.parsing.syntax import Written

_CLAIMS = (Role.STEP, Role.OPENING, Role.RESTATEMENT, Role.SOLUTION, Role.RESULT)


def note_uses(lines: list[Line]) -> None:
    solved: set[str] = set()
    for line in reversed(lines):
        line.solved_for = frozenset(solved & line.names)
        if (
            line.is_first and line.statement and not line.has_zero_side | line.opens_part
        ) or line.role is Role.SOLUTION:
            solved |= _isolated(line)
    _note_index_cases(lines)
    cases.note_several_values(lines)
    chains_with: dict[str, set[Chain]] = {}
    written = {
        line: {*written_names(line.step.left), *written_names(line.step.right)} for line in lines
    }
    for line in lines:
        for name in written[line]:
            chains_with.setdefault(name, set()).add(line.chain)
    _note_final_results(lines, written)
    with_words = {line.context.part for line in lines if line.link.has_cue("worded")}
    arrays = {name for line in lines for name in _beside_arrays(line)}
    for line in lines:
        line.has_arrays = not arrays.isdisjoint(written[line])
        is_worded = line.context.part in with_words or bool(line.context.part.unread)
        is_shared = any(len(chains_with[name]) > 1 for name in written[line])
        line.stands_alone = not (is_worded or is_shared)
        line.is_whole_problem = len(lines) == 1 and not is_worded


def _note_final_results(lines: list[Line], written: dict[Line, set[str]]) -> None:
    """A definition is there to be used. What comes at the end of some work is its result."""
    main = [line for line in lines if not line.link.formula.aside]
    first_claim = next((at for at, line in enumerate(main) if line.role in _CLAIMS), len(main))
    for at, line in enumerate(main):
        if not (at and line.head and line.role in (Role.DEFINITION, Role.RESULT)):
            continue
        is_value = line.statement is not None and is_literal(line.statement.right.tree)
        is_last = line is line.chain.lines[-1]  # else it may name the formula that is worked out
        is_result = is_last or is_value if line.link.is_concluded else is_last and at > first_claim
        if is_result and not roles.is_said_to_define(line):
            later = [one for one in lines[lines.index(line) :] if one.chain is not line.chain]
            is_used = _is_among(line.head.written, set().union(*(written[x] for x in later)))
            is_examined = any(
                x.link.has_cue("eigenvector") and line.step.right in x.step.left for x in later
            )
            line.is_final_result = not (is_used or is_examined)


def _is_among(written: Written, names: set[str]) -> bool:
    """xᵢ is used as xⱼ or as x, and x as xᵢ or as ẋ."""
    if written.scripts and not {"i", "j", "k", "n", "t"} & set("".join(written.scripts)[:1]):
        return written.name in names or written.base in names
    return any(f"{name}_".startswith(f"{written.base}_") for name in names)


def _note_index_cases(lines: list[Line]) -> None:
    for order in (lines, lines[::-1]):
        case = None
        for line in order:
            sides = {line.step.left, line.step.right}
            if len(sides) == 2 and sides <= INDEX_LETTERS and line.step.sign in "=≠":
                case = line
            elif case and case.context.part is line.context.part:
                line.index_cases += (case.step,)


def _isolated(line: Line) -> set[str]:
    """The x of `x = …`, `x̂ = …`, `x < …` and `dx/dt = …`."""
    if line.statement is None:
        return set()
    tree = line.statement.left.tree.bare
    tree = tree.parts[0].bare if tree.kind in ("derivative", "power", "transpose") else tree
    return {tree.value.name, results.unmarked(tree.value).name} if tree.kind == "name" else set()


def _beside_arrays(line: Line) -> Iterator[str]:
    """The names of a side with a transpose, a norm or the like, but for a matrix's entries."""
    for side in line.statement[::2] if line.statement else ():
        pending = [side.tree] if side.survey.has_arrays else []
        while pending:
            node = pending.pop()
            if node.kind == "name":
                yield node.value.name
            pending += node.parts if node.kind != "matrix" else ()
