"""Equations that must not be put into a derivative, though they look like definitions.

After the model y = Xβ + ε, the loss ‖y − Xβ‖² takes y as data. After the constraint m = px, the
term λ(m − px) takes m as given. To put the equation in would cancel what the writer differentiates.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from matcalc.checker.lines import Line
from matcalc.judge.differences import work_between
from matcalc.judge.judging import judge_literally
from matcalc.judge.steps import Step, written_names
from matcalc.parsing.scope import Parsed
from matcalc.parsing.syntax import Syntax

_ERRORS = {"epsilon", "e", "u"}


def held_fixed(step: Step, names: set[str]) -> Step:
    """A line that speaks of a model's error still has the model, as an equation."""
    definitions, written = step.scope.definitions, set(written_names(step.text))
    models = [definitions[name] for name in sorted(names & definitions.keys())]
    used = [x for x in models if x.head and written & _ERRORS & x.letters]
    step = step.without_definitions(names)
    equations = (step.between(one.head, one.body.text).statement() for one in used)
    return replace(step, given=(*step.given, *equations))


def with_free_point(step: Step) -> Step | None:
    """Without the value or the constraint that the text gave the point of a derivative."""
    definitions, declarations = step.scope.definitions, step.scope.declarations
    left, right = set(written_names(step.left)), set(written_names(step.right))
    variables = left.union(*(definitions[name].parameters for name in left & definitions.keys()))
    valued = {x for x in variables & right & definitions.keys() if not definitions[x].parameters}
    bound = {x for x in right & declarations.keys() if x.islower() and declarations[x].properties}
    if not (valued or bound):
        return None
    free = step.without_definitions(valued)
    for name in bound:
        free.scope.declarations[name] = replace(declarations[name], properties=frozenset())
    return free


def compared_in(line: Line) -> set[str]:
    """The names that a function in scope, or one that the line has, compares with their values."""
    definitions = line.step.scope.definitions
    sides = line.statement[::2] if line.statement else ()
    functions = [one.body for one in definitions.values()]
    functions += [x for x in sides[:1] if any(node.kind == "derivative" for node in x.tree.walk())]
    written = _stems(*(side.tree for side in sides)) - _ERRORS
    found = set()
    for key, definition in definitions.items():
        if definition.parameters:
            continue
        name, terms = key.partition("_")[0], _terms(definition.body.tree)
        *explained, error = terms
        has_error = bool(explained) and error.kind == "name" and not _stems(error) & written
        for function in functions:
            for text, others in _sums_with(name, function):
                is_residual = _are_alike(others, terms) or _cancels(line, text, others, terms)
                if is_residual or (has_error and _are_alike(others, explained)):
                    found.add(key)
            if has_error and _is_multiplied_out(function.tree, name, terms):
                found.add(key)
    return found


def _sums_with(name: str, function: Parsed) -> Iterator[tuple[str, list[Syntax]]]:
    """Each sum that has the name alone as a term: its text, and its other terms."""
    for node in function.tree.walk():
        terms = _terms(node) if node.kind == "sum" else []
        others = [one for one in terms if one.kind != "name" or _stems(one) != {name}]
        if len(others) == len(terms) - 1 and _stems(*others) - {name}:
            yield function.text[node.start : node.end], others


def _are_alike(ours: list[Syntax], theirs: list[Syntax]) -> bool:
    return len(ours) == len(theirs) and not work_between(ours, theirs)


def _cancels(line: Line, text: str, others: list[Syntax], value: list[Syntax]) -> bool:
    """As P − 2(x + y) does after P = 2x + 2y."""
    return _stems(*others) == _stems(*value) and judge_literally(line.step.between(text, "0")).holds


def _is_multiplied_out(loss: Syntax, name: str, model: list[Syntax]) -> bool:
    """It has the name and all of its model, but for a customary error at the end."""
    *explained, error = model
    is_error = _stems(error) <= _ERRORS - _stems(loss)
    return is_error and {name} < _stems(*explained) | {name} <= _stems(loss)


def _terms(tree: Syntax) -> list[Syntax]:
    """Without their signs, and out of any brackets."""
    if tree.kind not in ("sum", "negative", "group"):
        return [tree]
    return [term for part in tree.parts for term in _terms(part)]


def _stems(*trees: Syntax) -> set[str]:
    return {name.partition("_")[0] for tree in trees for name in tree.names()}
