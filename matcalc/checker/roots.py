"""Lists of roots. "x = 2 or x = 3" and x = ±1 are one statement, which must be complete."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from matcalc.checker.examining import Examination
from matcalc.checker.lines import Line, Role
from matcalc.checker.tries import Try
from matcalc.documents import signs, terms
from matcalc.documents.records import Formula
from matcalc.judge.judging import Finding, judge_literally
from matcalc.judge.steps import Step, written_names

_LIST = re.compile(
    rf"(?:^|{signs.ARROW})\s*(?P<name>[a-hp-zλμθ]|\\(?:lambda|mu|theta))\s*"
    r"(?:(?:∈|\\in)\s*(?:\\left)?\\?\{(?P<set>.{1,300}?)(?:\\right)?\\?\}"
    r"|=(?P<plain>[^=]{1,300}?,(?!\d)[^=]{1,300}?))[\s.,]*$"
)


def has_both_signs(line: Line) -> bool:
    return terms.EITHER_SIGN.search(line.link.right.text) is not None


def written_out(formula: Formula, is_unknown: Callable[[str], bool]) -> Formula:
    """x ∈ {−2, 3} and x = −2, 3 become x = −2, x = 3, if they give the values of an unknown."""
    text = formula.text
    match = _LIST.search(text)
    if match is None or "supposes" in formula.cues:
        return formula
    group = "set" if match["set"] else "plain"
    start, end = match.span(group)
    edges = [start + one.start() for one in re.finditer(",", signs.outline(match[group]))]
    spans = list(zip([start, *(at + 1 for at in edges)], [*edges, end], strict=True))
    are_numbers = all(terms.is_constant(text[a:b].strip()) for a, b in spans)
    are_numbers &= not re.search(r"\.\.|[…⋯]", match[group])
    (name,) = written_names(match["name"]) or ("",)
    is_solved = name in written_names(text[: match.start()]) or is_unknown(name)
    if not (are_numbers and is_solved and (edges or match["set"])):
        return formula
    new, places = text[: match.start("name")], list(formula.places[: match.start("name")])
    for count, (a, b) in enumerate(spans):
        opening = f"{', ' * bool(count)}{match['name']} = "
        new += opening + text[a:b]
        places += [formula.place(a)] * len(opening) + list(formula.places[a:b])
    return replace(formula, text=new, places=places, cues=formula.cues | {"follows"})


def join_branches(before: Line, line: Line) -> None:
    """As in "x = 0 or λ² = 1". Among other symbols, "Ax = b or x = A⁻¹b" says one thing twice."""
    question = line.context.questions.about()
    if not line.link.has_cue("or") or line.alternatives or not (question and question.is_numeric):
        return
    if all(
        one.is_first and one.step.sign == "=" and one.role in (Role.OPENING, Role.SOLUTION)
        for one in (before, line)
    ) and not (before.has_derivative or line.has_derivative):
        line.alternatives = before.alternatives = before.alternatives or [before]
        line.alternatives.append(line)


def is_listed(line: Line) -> bool:
    return line.is_first and (len(line.alternatives) > 1 or has_both_signs(line))


def _roots(line: Line) -> list[Step]:
    """With x for the x₁ and x₂ that number the roots."""
    step = line.step
    bases = {one.head.written.base for one in line.alternatives if one.head}
    names = {one.head.written.name for one in line.alternatives if one.head}
    if len(bases) == 1 < len(names) or re.search(r"_\{?1,\s*2\}?$", step.left):
        step = replace(step, left=re.sub(r"_.*|[₁₂₃₄]$|(?<=[a-z])\d$", "", step.left))
    both = "+-" if has_both_signs(line) else "+"
    return [replace(step, right=terms.with_sign(line.link.right.text, sign)) for sign in both]


def every_root(line: Line) -> list[Step]:
    return [root for one in line.alternatives or [line] for root in _roots(one)]


def as_one_equation(line: Line) -> Step:
    """One of the alternatives holds where the product of their differences is zero."""
    factors = " · ".join(f"({root.left} - ({root.right}))" for root in every_root(line))
    return replace(line.step, left=factors, right="0")


def examine(examination: Examination) -> Try | None:
    """Each root must satisfy the equation, and together they must be all that do."""
    line = examination.line
    for root in _roots(line):
        single = Examination(replace(line, step=root, role=Role.SOLUTION), examination.record)
        found = single.by_solving(root) or single.as_optimum(root)
        if found is None and not any(one.finding.is_one_solution for one in single.tries):
            examination.tries += single.tries
            return _as_branches(examination)
        partial = found or next(one for one in single.tries if one.finding.is_one_solution)
    whole = as_one_equation(line)
    premises = partial.finding.step.premises
    complete = replace(partial.finding.step, left=whole.left, right="0", premises=premises)
    if found := examination.attempt(partial.footing, complete, partial.equations):
        return found
    last = examination.tries[-1]
    is_mended_later = line.alternatives and line is not line.alternatives[-1]
    if last.finding.fails and is_mended_later:
        reason = "it satisfies the earlier equation, numerically"
        return replace(partial, finding=replace(partial.finding, status="agrees", reason=reason))
    last.finding.is_one_solution = last.finding.fails
    return None


def _as_branches(examination: Examination) -> Try | None:
    """Neither x = 0 nor λ = 1 solves a whole system, though it may leave no third way."""
    line = examination.line
    if len({root.left for root in every_root(line)}) < 2:
        return None
    found = Examination(line, examination.record).by_solving(as_one_equation(line))
    if found is None:
        return None
    # If one branch follows by itself, any other would pass beside it.
    branches = (replace(root, premises=found.finding.step.premises) for root in every_root(line))
    if not any(judge_literally(one).holds for one in branches):
        return found
    reason = "one of its cases follows by itself, and this one was not found"
    examination.tries[:] = [Try("solving", Finding("undecided", line.step, reason=reason))]
    return None
