"""Steps between two optimization problems: arg min f = arg min g, and min f = min g.

Minimizers are compared, not objectives: g may be f, or its logarithm, times a positive factor and
plus a constant.
"""

from __future__ import annotations

from dataclasses import replace

from matcalc.checker.examining import Examination, where_zero
from matcalc.checker.lines import Line
from matcalc.checker.objectives import Optimization
from matcalc.checker.tries import Try
from matcalc.errors import MatcalcError
from matcalc.expr import facts
from matcalc.expr.traverse import symbols_in
from matcalc.judge.diagnosis.coefficients import scalars_in
from matcalc.judge.judging import Finding, judge
from matcalc.judge.steps import Step, free_names, read_alone, written_names
from matcalc.notation.formula import Formula
from matcalc.notation.printing import show
from matcalc.numeric.screen import Screen


def _problems(line: Line) -> tuple[Optimization, Optimization] | None:
    first, second = Optimization.written(line.step.left), Optimization.written(line.step.right)
    if line.step.sign != "=" or first is None or second is None or not first.over:
        return None
    is_alike = first.wants_place == second.wants_place and first.over.split() == second.over.split()
    return (first, second) if is_alike else None


def compares_problems(line: Line) -> bool:
    """Whether both sides are problems of one kind over one set."""
    return _problems(line) is not None


def examine(examination: Examination) -> Try | None:
    line, problems = examination.line, _problems(examination.line)
    assert problems is not None
    first, second = problems
    step = replace(line.step, left=first.objective, right=second.objective)
    if first.sense == second.sense and (found := examination.attempt("alone", step)):
        return found
    sign = "" if first.sense == second.sense else "-"
    for objective in (first.objective, f"log({first.objective})") if first.wants_place else ():
        if finding := _in_proportion(line, first, objective, f"{sign}({second.objective})"):
            return Try("alone", finding, note="the objectives differ, but not their optima")
    if first.wants_place:  # so that a repair may leave out what is constant
        guess = step.scope.guess._replace(variables=tuple(free_names(step, *first.variables)))
        left, scope = f"{sign}({first.objective}) + const", replace(step.scope, guess=guess)
        examination.tries.clear()
        if found := examination.attempt("alone", replace(step, left=left, scope=scope)):
            return found
    for attempt in examination.tries:
        attempt.finding.doubts.append("objectives that differ may still have one optimum")
    if not examination.tries:
        reason = "the objectives differ by more than a constant and a factor"
        examination.tries.append(Try("alone", Finding("undecided", step, reason=reason)))
    return None


def _in_proportion(line: Line, problem: Optimization, first: str, second: str) -> Finding | None:
    """That each gradient of the first is the same positive multiple of that of the second."""
    factor, finding = "", None
    for variable in problem.variables:
        left, right = (f"∇_{{{variable}}} ({one})" for one in (first, second))
        finding = judge(replace(line.step, left=left, right=f"{factor} {right}"), line.fixed)
        if finding.fails and finding.read and not factor and variable == problem.variables[0]:
            read = finding.read
            ratio = Screen(read.relation.left, ()).ratio(read.relation.right, scalars_in(read))
            if ratio is None or not facts.is_positive(ratio):
                return None
            if {one.name for one in symbols_in(ratio)} & free_names(line.step, *problem.variables):
                return None
            factor = f"({show(ratio)})"
            finding = judge(replace(line.step, left=left, right=f"{factor} {right}"), line.fixed)
        if not finding.holds or finding.doubts:
            return None
    return finding


def of_value(line: Line) -> Step | None:
    """min f = v, for a convex f, claims that f = v where its gradient vanishes."""
    problem = Optimization.written(line.step.left)
    if problem is None or problem.wants_place or problem.is_constrained or line.step.sign != "=":
        return None
    bound = {name for one in problem.variables for name in written_names(one)}
    step = replace(line.step.without_definitions(bound), left=problem.objective)
    if not bound or not bound.isdisjoint(free_names(step, step.right)):
        return None
    if not _is_curved(step, bound, "convex" if problem.sense == "min" else "concave"):
        return None
    gradients = [f"∇_{{{one}}} ({problem.objective})" for one in problem.variables]
    return where_zero(replace(step, unknowns=frozenset(bound)), gradients)


def _is_curved(step: Step, bound: set[str], curvature: str) -> bool:
    from matcalc.convex.api import certified_if_plausible

    try:
        reading = read_alone(step, step.parse(step.left))
        variables = tuple(one for one in reading.symbols if one.name in bound)
        if not variables or reading.opaque or reading.functions or reading.doubts:
            return False
        formula = Formula(
            step.left, reading.exprs[0], variables, tuple(reading.symbols), {}, (), []
        )
        found = certified_if_plausible(formula)
    except MatcalcError:
        return False
    return found is not None and found.verdict == curvature
