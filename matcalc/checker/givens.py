"""A problem's own equations, such as Ax = b. They are no identities, and yet no slips."""

from __future__ import annotations

import re

from matcalc.checker import random_symbols
from matcalc.checker.examining import Examination
from matcalc.checker.lines import Line, Role, differentiates, is_literal
from matcalc.judge.steps import free_names, names_in, written_names
from matcalc.notation.meaning.signals import written_as

_IDENTITY_MATRIX = re.compile(r"(\\\w+\s*\{?\s*)?I\s*\}?(_\S+)?")
_SIGN_OR_NUMBER = re.compile(r"[-+−\s]|(?<![\^_{\d])\d+")


def has_form(line: Line) -> bool:
    """Whether it looks like an equation to solve, and not like a law.

    In a law every symbol can cancel, and nothing goes on to solve it. Only a first link can be
    given, or the end of `… = 0`.
    """
    statement, step = line.statement, line.step
    if statement is None or not line.names or line.role in (Role.RESULT, Role.RESTATEMENT):
        return False
    has_value = any(
        is_literal(side.tree) or _IDENTITY_MATRIX.fullmatch(side.text) for side in statement[::2]
    )
    if random_symbols.begins_with_moment(line):  # in its value, symbols are lost and gained
        is_asked = line.is_first and line.link.has_cue("solves")
        return (has_value and bool(line.solved_for)) or is_asked
    if not line.is_first:
        was_given = any(
            one.may_be_given or one.role is Role.HYPOTHESIS for one in line.earlier[-1:]
        )
        head = line.earlier[-1].head if line.earlier[-1].role is Role.DEFINITION else None
        was_given |= bool(has_value and head and head.parameters)  # g(x, y) = x + y = 1
        was_given &= has_value or any(side.tree.kind == "name" for side in statement[::2])
        return (was_given and line.chain.variable is None) or (has_value and bool(line.solved_for))
    left, right = free_names(step, step.left), free_names(step, step.right)
    if differentiates(statement.left.tree):
        is_new = any({name, name.partition("_")[0]}.isdisjoint(left) for name in right - {"delta"})
        return line.has_zero_side or is_new or _is_of_unknown_function(line)
    is_lone = not right <= left or bool(left.intersection(written_names(step.left)) - right)
    return has_value or is_lone or bool(line.solved_for)


def is_differential_equation(line: Line) -> bool:
    """As dy/dx = 2y, where nothing says what y is, and no derivative is on the right."""
    if line.statement is None or not line.is_first:
        return False
    left, _, right = line.statement
    definitions = line.step.scope.definitions
    bodies = (definitions[x].body for x in names_in(line.step.scope, right) & definitions.keys())
    if left.tree.kind != "derivative" or any(differentiates(x.tree) for x in (right, *bodies)):
        return False
    operand = left.tree.parts[0].bare
    variables = {variable for _, variable in left.survey.differentiated}
    return operand.kind == "name" and operand.value.name in line.names - variables


def equates_two_values(line: Line, undefined: tuple[str, ...]) -> bool:
    """As null(A) = null(AᵀA): a function that we do not know may have one value at two points."""
    trees = [side.tree.bare for side in line.statement[::2]] if line.statement else []
    are_calls = bool(trees) and all(tree.kind == "call" for tree in trees)
    return line.is_first and are_calls and len(undefined) == 1 and not line.has_derivative


def are_parallel(first: str, second: str) -> bool:
    """Whether two formulas differ only in signs and numbers. No law is written so."""
    return _SIGN_OR_NUMBER.sub("", first) == _SIGN_OR_NUMBER.sub("", second)


def _is_of_unknown_function(line: Line) -> bool:
    """As in a differential equation, or in ∇f = λ∇g."""
    assert line.statement is not None
    left, _, right = line.statement
    owners = {owner for owner, _ in left.survey.differentiated}
    is_defined = all(line.context.is_defined(written_as(owner)) for owner in owners)
    return not is_defined or (bool(owners) and differentiates(right.tree) and bool(line.solved_for))


def is_possible(examination: Examination) -> bool:
    """Whether it has the form, and nothing says that it was to follow from the lines before."""
    line, link = examination.line, examination.line.link
    if line.chain.variable is not None and line.has_zero_side and line.solved_for:
        return True  # "so f′(t) = 0 gives t = 2"
    has_no_objective = all(one.footing not in ("solving", "optimum") for one in examination.tries)
    if link.has_cue("stationary") and line.has_zero_side and line.is_first and has_no_objective:
        return not link.arrow  # the gradient of a function that the text has not named
    # "We have" can conclude nothing where only the problem's own equations came before.
    before = examination.record.lines_of_problem(line)
    is_opening = line.role is Role.OPENING and bool(line.solved_for) and not link.arrow
    is_opening &= not before or (
        link.has_cue("alternative") and all(x.may_be_given for x in before)
    )
    is_concluded = link.is_concluded and not is_opening
    if line.statement is None or is_concluded or link.has_cue("goal") or line.stands_alone:
        return False
    if line.role is Role.RESTATEMENT:  # "write f in the form f(x) = xᵀAx"
        return link.has_cue("solves") and bool(line.names - free_names(line.step, line.step.left))
    if examination.repeats_left_side and line.role is not Role.SOLUTION:
        return False
    tries = examination.tries
    has_source = any(
        one.footing == "solving" and line.names <= one.equations[0].names for one in tries
    )
    if line.role is Role.SOLUTION:
        is_point = is_literal(line.statement.right.tree)
        return not has_source and (is_point or not tries)
    if not has_form(line) or all(one.finding.status == "misfit" for one in tries):
        return False
    if differentiates(line.statement.left.tree) and not line.has_zero_side:
        owners = {owner for owner, _ in line.statement.left.survey.differentiated}
        unread = (
            one for one in line.context.part.all_unread if one.topic in ("definition", "line")
        )
        if not _is_of_unknown_function(line) or any(one.names & owners for one in unread):
            return False  # it claims to work out a derivative, and we could not follow
    known = {one for attempt in tries for one in attempt.equations if one.standing == "given"}
    lines = [line, *(one.chain.lines[0] for one in known if one.chain)]
    is_of_system = len({name for one in lines for name in one.solved_for}) > len(known)
    return not has_source or is_of_system or link.has_cue("defines", "solves", "cites")


def is_evident(line: Line) -> bool:
    """The text calls it given, or solves it. Others are trusted once a later line uses them."""
    if line.role is Role.SOLUTION or line.link.has_cue("defines", "solves", "supposes"):
        return True
    left, right = (free_names(line.step, side) for side in (line.step.left, line.step.right))
    return bool(line.solved_for) and (left != right or len(left) == 1)
