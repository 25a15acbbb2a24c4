"""A slip is blamed once: later lines may build on the wrong result."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from matcalc.checker.lines import Chain, Role
from matcalc.errors import MatcalcError
from matcalc.judge.steps import Step, names_in
from matcalc.notation import statements
from matcalc.notation.printing import show_name
from matcalc.parsing.scope import Definition


def with_slips(step: Step, chains: Iterable[Chain]) -> Iterator[tuple[Step, str]]:
    """The step with the result of each chain put in for what the chain began with.

    No note comes with the chain's first result: whether that or its last is right is unknown.
    """
    for chain in chains:
        with contextlib.suppress(MatcalcError):
            yield from _with_name_as_rewritten(step, chain)
            for carried in _with_result(step, chain, f"({last_side(chain)})"):
                yield carried, "it carries an earlier result forward, which is in doubt"
            for first in chain.lines[:-1][:1]:
                for carried in _with_result(step, chain, f"({first.step.right})"):
                    yield carried, ""


def last_side(chain: Chain) -> str:
    """Where its calculation ends, before anything is set to zero."""
    lines = [one for one in chain.lines if one.claim and one.role is not Role.HYPOTHESIS]
    return lines[-1].step.right if lines else chain.sides[0].text


def as_rewritten(chain: Chain, side: str) -> tuple[str, Definition] | None:
    """The name that the chain begins with, defined by one of its sides."""
    first = chain.lines[0]
    if first.head is None:
        return None
    key, letters = statements.key_of(first.head.written)
    definition = first.step.scope.definitions.get(key)
    parameters = first.head.parameters or (definition.parameters if definition else ())
    body = first.step.parse(side)
    if first.head.written.name in body.survey.names:
        return None
    if parameters and names_in(first.step.scope, body).isdisjoint(parameters):
        return None  # f(x) = 0 is an equation
    if definition and definition.parameters and parameters != definition.parameters:
        return None  # f(x₀) = … is a value, and says nothing of f elsewhere
    return key, Definition(body, parameters, letters, first.step.left)


def _with_name_as_rewritten(step: Step, chain: Chain) -> Iterator[tuple[Step, str]]:
    rewritten = as_rewritten(chain, last_side(chain))
    if rewritten is None or chain.lines[0].role is Role.SOLUTION:
        return
    key, definition = rewritten
    left, _, right = step.statement()
    if key.partition("_·")[0] in names_in(step.scope, left, right):
        name = show_name(key.partition("_·")[0])
        note = f"{name} is taken as it was rewritten: {definition.body.text}"
        yield step.with_definition(key, definition), note


def _with_result(step: Step, chain: Chain, result: str) -> Iterator[Step]:
    """Put in as text, or differentiated once more."""
    first = chain.lines[0]
    subject = first.subject or first.step.left
    if len(subject) > 1 and subject != step.left and subject in step.text and first.head is None:
        left, right = (side.replace(subject, result) for side in (step.left, step.right))
        yield replace(step, left=left, right=right)
    once, twice = step.parse(subject).tree, step.parse(step.left).tree
    if once.kind == twice.kind == "derivative" and (len(once.parts), len(twice.parts)) == (2, 3):
        by = twice.parts[2]
        by = twice.parts[0].parts[-1] if by.kind != "name" and twice.parts[0].kind == "call" else by
        variable = step.left[by.start : by.end] if by.kind == "name" else step.scope.variable
        functions = [
            next(node.value for node in tree.walk() if node.kind in ("name", "number"))
            for tree in (once, twice)
        ]
        if variable and functions[0] == functions[1]:
            yield replace(step, left=f"∂/∂{variable} {result}")
