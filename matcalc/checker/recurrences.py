"""After x_{k+1} = Ax_k + b, a line that gives x_k by its number k is a claim, and no definition.

The recurrence is unrolled into powers and a sum, which that one line takes as the meaning of x_k.
"""

from __future__ import annotations

import contextlib
import re
from dataclasses import replace

from matcalc.calculus.derive import directional
from matcalc.checker.lines import Line
from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.expr.traits import is_affine
from matcalc.expr.traverse import substitute, symbols_in
from matcalc.judge.steps import Step, read_step
from matcalc.notation import forms
from matcalc.notation.printing import show, show_name
from matcalc.parsing.scope import Declaration, Definition, Scope
from matcalc.simplify import tidy

_TERM = re.compile(r"(?P<base>.+)_(?P<letter>[iknt])(?P<shift>[-+]\d)?")


def unroll(line: Line) -> bool:
    """Whether the line gives a term of a sequence by its number."""
    if line.statement is None or line.link.has_cue("defines", "supposes"):
        return False
    surveys = [side.survey for side in line.statement[::2]]
    names = {name for survey in surveys for name in survey.names}
    for name, definition in line.step.scope.definitions.items():  # such as y_k = Cx_k
        if name in names and not _recurrence(line.step.scope, name.rpartition("_")[0]):
            names |= set(definition.body.survey.names)
    numbers = names.union(*(survey.sizes for survey in surveys))
    terms = [term for term in map(_TERM.fullmatch, sorted(names)) if term]
    for term in terms:
        # With a neighbour beside it, the line is one more recurrence.
        is_alone = sum(other["base"] == term["base"] for other in terms) == 1
        found = _recurrence(line.step.scope, term["base"])
        if found and is_alone and term["letter"] in numbers:
            with contextlib.suppress(MatcalcError):
                _define(line, term, names, *found)
            return True
    return False


def _shifted(letter: str, shift: int) -> str:
    return f"{letter}{shift:+}" if shift else letter


def _recurrence(scope: Scope, base: str) -> tuple[Definition, re.Match[str]] | None:
    """The latest definition of a term by the one before it, and that one."""
    for key, definition in reversed(scope.definitions.items()):
        if (new := _TERM.fullmatch(key)) and new["base"] == base and not definition.parameters:
            before = _TERM.fullmatch(
                f"{base}_{_shifted(new['letter'], int(new['shift'] or 0) - 1)}"
            )
            if before and before[0] in definition.body.survey.names:
                return definition, before
    return None


def _define(
    line: Line, term: re.Match[str], names: set[str], recurrence: Definition, before: re.Match[str]
) -> None:
    scope, starts = line.step.scope.copy(), [f"{term['base']}_{first}" for first in (0, 1)]
    start = next((x for known in (names, scope.definitions) for x in starts if x in known), None)
    step = Step(show_name(before[0]), "=", recurrence.body.text, line.step.scope)
    x, _, value = read_step(step).relation
    text = start and _unrolled(x, value, before, term, start)
    if start and text:
        scope.define(term[0], Definition(step.parse(text)))
        whole = forms.read_declaration("positive integer")
        # Undeclared, x₀ would be read by the new definition too.
        for name, declaration in ((term["letter"], whole), (start, Declaration())):
            if not scope.knows(name):
                scope.declare(name, declaration)
        line.reread(replace(line.step, scope=scope))


def _unrolled(
    x: Expr, value: Expr, before: re.Match[str], term: re.Match[str], start: str
) -> str | None:
    """None unless each term is the one before between fixed matrices, plus something else."""
    from matcalc.stationary.gradient_equation import is_unit
    from matcalc.stationary.linear import as_sandwich

    present = symbols_in(value)
    running = next((one for one in "jlh" if all(one != y.name for y in present)), None)
    if running is None or x not in present:
        return None
    varying: dict[Expr, Expr] = {}
    for one in present:
        other = _TERM.fullmatch(one.name)
        if one.name == before["letter"]:
            varying[one] = build.symbol(running)
        elif other and other["letter"] == before["letter"]:
            if one is not x and other["base"] == term["base"]:
                return None
            name = f"{other['base']}_{running}{other['shift'] or ''}"
            varying[one] = build.symbol(name, one.shape)
    sides = as_sandwich(directional(value, x, x), x) if is_affine(value, [x]) else None
    if sides is None or not varying.keys().isdisjoint(symbols_in(*sides)):
        return None
    rest = tidy(substitute(value, {x: build.zero(x.shape)}))
    first, shift = int(start[-1]), int(before["shift"] or 0)

    def stepped(middle: str, count: str) -> str:
        left, right = ([] if is_unit(one) else [f"{_text(one)}^{{{count}}}"] for one in sides)
        return "*".join([*left, middle, *right])

    def counted(offset: int) -> str:
        return _shifted(term["letter"], offset + int(term["shift"] or 0))

    text = stepped(show_name(start), counted(-first))
    if varying.keys().isdisjoint(symbols_in(rest)):
        low, high, count = 0, counted(-first - 1), running
    else:
        low, high = first - shift, counted(-1 - shift)
        count = f"{high}-{running}"
    added = stepped(_text(substitute(rest, varying)), count)
    return text if build.is_zero(rest) else rf"{text} + \sum_{{{running}={low}}}^{{{high}}} {added}"


def _text(factor: Expr) -> str:
    """With stars, as g(1 − b) may be a function's value; without primes, which may make names."""
    return f"({show(factor, 'ascii')})".replace("'", "ᵀ")
