"""Results that are stated under a new name: "the Hessian is H = …", and w* for the unknown w."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import islice

from matcalc.checker.lines import Line, differentiates
from matcalc.checker.objectives import Objective
from matcalc.documents.records import Cue
from matcalc.errors import MatcalcError
from matcalc.expr.traverse import symbols_in
from matcalc.judge.steps import free_names, read_alone, written_names
from matcalc.notation.meaning import signals
from matcalc.notation.meaning.inference import survey_of
from matcalc.notation.printing import show_name
from matcalc.parsing.scope import Parsed
from matcalc.parsing.syntax import Written

OF_MATRICES: tuple[Cue, ...] = ("inverse", "determinant", "characteristic")
_MOST_VARIABLES = 8
_SOLUTION_MARK = re.compile(r"_(hat|star|tilde)")
_SOLUTION_LABELS = frozenset("0 opt min max ml mle map ls ols gls ridge".split())
_OBJECTIVE_LETTER = re.compile(r"\W*(\\math\w+\s*\{?\s*)?([fJLE]|\\ell|ℓ)(?![a-z])|\w*(loss|cost)")


def objectives(line: Line) -> Iterator[Objective]:
    """What the line may be a result about, the latest first."""
    context = line.context
    for objective in reversed(context.objectives):
        if objective.is_stated or objective.variables or _OBJECTIVE_LETTER.match(objective.text):
            yield objective


def announced(line: Line, right: Parsed) -> list[str]:
    """What a new name on the left is said to be, the likeliest first."""
    link, head = line.link, line.head
    if head is not None and (rate := _rate_in_time(line, head.written)):
        return [rate]
    if differentiates(right.tree) or (link.has_cue("defines", "supposes") and link.formula.aside):
        return []
    if link.arrow or (head and head.written.name in possible_unknowns(line)):
        return []
    if link.has_cue(*OF_MATRICES):
        return _of_matrices(line, right)
    is_second = link.has_cue("hessian", "curvature") or (
        head is not None and head.written.base == "H" and not link.has_cue("defines", "supposes")
    )
    # After such words it may be of whichever function, by any variable.
    is_loose = link.has_cue("derivative", "curvature", "differentiates")
    is_loose &= not link.has_cue("stationary")
    if not (is_second or is_loose or link.has_cue("gradient")):
        return _rewritten(line, right)
    subjects = jacobian_of_system(line, right) if link.has_cue("gradient") else []
    for objective in islice(objectives(line), 1 + is_loose):
        if not free_names(line.step, right.text) <= _names_of(line, objective):
            continue
        operand = f"({objective.text})" if objective.is_stated else objective.text
        by = [f"_{{{show_name(name, 'latex')}}}" for name in objective.variables]
        whole = by if objective.is_stated and len(by) == 1 else [""]
        partials = by if is_loose and len(by) > 1 else []
        subjects += [f"∇{'²' * is_second}{one} {operand}" for one in (*partials, *whole)]
    return subjects


def answered(line: Line, asked: Line | None) -> list[str]:
    """After "compute ∇f", the formula of "answer: …" is said to be ∇f."""
    if asked is None or not line.link.has_cue("answers"):
        return []
    question = asked.step.parse(asked.step.right)
    is_own = asked.context.part is line.context.part and question.tree.kind != "name"
    is_whole = line.names <= free_names(line.step, question.text)
    return [question.text] if is_own and is_whole else []


def _rewritten(line: Line, right: Parsed) -> list[str]:
    """After "so", a new function may be the last one, its logarithm, or its optimum."""
    objective, head, context = next(objectives(line), None), line.head, line.context
    if head is None:
        return []
    if not head.parameters:
        return _solved_under_a_label(line, head.written, right)
    if not line.link.has_cue("follows", "rewrites") or line.link.has_cue("defines", "supposes"):
        return []
    if sum(node.kind == "name" for node in right.tree.walk()) < 2:
        return []
    ours = free_names(line.step, right.text)
    if context.stationary_in and context.stationary_in not in ours:
        return [show_name(context.stationary_in, "latex")]
    if objective is None:
        return []
    theirs = _names_of(line, objective)
    if ours == theirs:
        return [f"({objective.text})", rf"\log({objective.text})"]
    if ours | set(written_names(context.solution.partition("=")[0])) == theirs:
        return [rf"\left. ({objective.text}) \right|_{{{context.solution}}}"]
    return []


def _solved_under_a_label(line: Line, written: Written, right: Parsed) -> list[str]:
    """The w_λ of "so the minimiser is w_λ = …" is the unknown w."""
    is_label = bool(written.scripts) and not re.search(r"\d|\b[ijknt]\b", " ".join(written.scripts))
    is_unknown = written.base in line.context.unknowns.difference(
        free_names(line.step, right.text), written_names(right.text)
    )
    is_new = written == unmarked(written) and written.name not in line.context.unknowns
    is_solved = is_label and is_unknown and is_new and line.link.is_concluded
    return [show_name(written.base, "latex")] if is_solved else []


def _of_matrices(line: Line, right: Parsed) -> list[str]:
    """The inverse, determinant or characteristic polynomial of the matrices written out here."""
    context, subjects = line.context, []
    for name, definition in reversed(context.scope.definitions.items()):
        if definition.body.tree.bare.kind != "matrix" or context.is_inherited(name):
            continue
        matrix, names = definition.head, free_names(line.step, right.text)
        new = names - free_names(line.step, matrix)
        if line.link.has_cue("characteristic") and len(new) == 1:
            shift = f"{show_name(new.pop(), 'latex')} I"
            subjects += [rf"\det({shift} - {matrix})", rf"\det({matrix} - {shift})"]
        elif not new and not line.link.has_cue("characteristic"):
            subjects += [
                f"({matrix})^{{-1}}" if line.link.has_cue("inverse") else rf"\det({matrix})"
            ]
    return subjects[:_MOST_VARIABLES]


def jacobian_of_system(line: Line, right: Parsed) -> list[str]:
    """The Jacobian of the rates ẋ₁ = …, ẋ₂ = …, by the states."""
    rates = {
        show_name(name.replace("_dot", ""), "latex"): one.body.text
        for name, one in line.context.scope.definitions.items()
        if "_dot" in name and not line.context.is_inherited(name)
    }
    if right.tree.kind != "matrix" or len(rates) < 2 or len(right.tree.parts) != len(rates) ** 2:
        return []
    # With ∂x₂/∂x₁ written plainly, x₂ would be taken for a function of x₁.
    rows = (" & ".join(rf"\nabla_{{{x}}} (0 + ({rate}))" for x in rates) for rate in rates.values())
    return [r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"]


def descent_step(line: Line) -> str:
    """θ − α∇J, for an update of θ whose one new symbol is the α."""
    objective, unknown = next(objectives(line), None), line.step.left
    if objective is None or line.has_derivative or not line.link.has_cue("descends"):
        return ""
    known = _names_of(line, objective)
    new = line.names - known
    if len(new) != 1 or not free_names(line.step, unknown) <= known:
        return ""
    return rf"{unknown} - {show_name(new.pop(), 'latex')} \nabla_{{{unknown}}} ({objective.text})"


def _rate_in_time(line: Line, written: Written) -> str:
    """V̇ is dV/dt, if V is defined by something that moves."""
    scope, before = line.step.scope, signals.undotted(written.name)
    definition = scope.definitions.get(before) or scope.definitions.get(signals.undotted(before))
    if definition is None or not line.statement:
        return ""
    survey = survey_of(scope, line.statement[::2])
    is_state = definition.body.tree.bare.kind in ("matrix", "transpose", "stack")
    if is_state or not signals.follows_from_others(scope, survey, before):
        return ""
    return rf"\frac{{d}}{{dt}} ({show_name(before, 'latex')})"


def _names_of(line: Line, objective: Objective) -> set[str]:
    return free_names(line.step, objective.text)


def stationarity(line: Line, unknown: str) -> tuple[Objective, list[str]] | None:
    """The latest objective in this unknown, and the derivatives that vanish at its optimum."""
    candidates = [*objectives(line), *reversed(line.context.objectives)]
    for objective in candidates if line.link.has_cue("stationary") else objectives(line):
        if unknown in _names_of(line, objective):
            by = [show_name(name, "ascii") for name in objective.variables]
            by = by if unknown in free_names(line.step, *by) else [show_name(unknown, "ascii")]
            return objective, [f"∇_{{{name}}} ({objective.text})" for name in by]
    return None


def likeliest_gradients(line: Line) -> list[str]:
    """Those derivatives of this section's latest function which have the symbols of the line."""
    objective, scope = next(objectives(line), None), line.step.scope
    if objective is None or objective.is_constrained or line.statement is None:
        return []
    name = next(iter(written_names(objective.text)), "")
    definition = scope.definitions.get(name)
    if definition is None or line.context.is_inherited(name) or len(line.names) < 2:
        return []
    if not line.names <= _names_of(line, objective):
        return []
    names = (node.value for node in definition.body.tree.walk() if node.kind == "name")
    variables = set(definition.parameters) or _names_of(line, objective)
    own = [one.name for one in names if not variables.isdisjoint((one.name, one.base))]
    texts = [f"∇_{{{show_name(x, 'latex')}}} ({definition.body.text})" for x in dict.fromkeys(own)]
    misses = {text: len(_symbols_in(line, text) ^ line.names) for text in texts[:_MOST_VARIABLES]}
    return [text for text in sorted(misses, key=misses.__getitem__) if misses[text] < 2][:3]


def _symbols_in(line: Line, text: str) -> set[str]:
    try:
        return {x.name for x in symbols_in(read_alone(line.step, line.step.parse(text)).exprs[0])}
    except MatcalcError:
        return set()


def possible_unknowns(line: Line) -> set[str]:
    """The symbols of the objective in scope."""
    found = line.context.objectives if line.link.has_cue("stationary") else [*objectives(line)][:1]
    return {name for objective in found[-3:] for name in _names_of(line, objective)}


def unmarked(written: Written) -> Written:
    scripts = tuple(label for label in written.scripts if label.lower() not in _SOLUTION_LABELS)
    scripts = () if "".join(scripts).lower() in _SOLUTION_LABELS else scripts  # the L and S of LS
    return written._replace(base=_SOLUTION_MARK.sub("", written.base), scripts=scripts)


def is_marked(line: Line) -> bool:
    """Its left side is named like a solution: θ̂, w* or β_OLS."""
    return line.head is not None and line.head.written != unmarked(line.head.written)


def unknown_behind(line: Line, written: Written, unknowns: Collection[str]) -> str | None:
    """θ for θ̂, θ* and θ_ML, if θ is among the unknowns. ŷ is a prediction, not a solution."""
    plain = unmarked(written)
    if plain == written or written.name in unknowns:
        return None
    if "0" in written.scripts and (bare := written._replace(base=plain.base).name) in unknowns:
        return bare  # β̂₀
    # A starting point x₀ and a perturbed x̃ are solutions only if the text says so.
    is_doubtful = "0" in written.scripts or "_tilde" in written.base
    if is_doubtful and not line.link.has_cue("stationary"):
        return None
    names = [plain.name, *([plain.base] if plain.base != written.base else [])]
    name = next((name for name in names if name in unknowns), None)
    is_prediction = plain.base in "yYx" and "_hat" in written.base
    return None if is_prediction and name not in line.context.variables else name
