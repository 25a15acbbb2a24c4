"""What the derivatives in a text say of its symbols: which are variables, and which functions."""

from __future__ import annotations

from matcalc.checker.context import Context
from matcalc.checker.lines import Line
from matcalc.judge.steps import names_in
from matcalc.notation.meaning.arithmetic import constant
from matcalc.notation.meaning.symbols import variable_name
from matcalc.parsing.syntax import Syntax


def note_derivatives(line: Line, context: Context) -> None:
    if line.statement is None:
        return
    left, _, right = line.statement
    if line.is_first:
        _note_variable(line, (right if constant(left.tree) == 0 else left).tree.bare, context)
    for owner, by in (*left.survey.differentiated, *right.survey.differentiated):
        name = variable_name(by)
        if name and name != owner and not context.scope.definitions.keys() & {owner}:
            known = context.differentiated.get(owner, ())
            context.differentiated[owner] = tuple(dict.fromkeys([*known, name]))
    for owner, variables in context.differentiated.items():
        nearest = _nearest(context, variables)
        is_declared = owner in context.scope.functions
        if len(variables) > 1 and not is_declared and context.scope.depends.get(owner) != nearest:
            context.edit().depends[owner] = nearest


def _nearest(context: Context, variables: tuple[str, ...]) -> tuple[str, ...]:
    """With ∂L/∂W and ∂L/∂Y both written and Y = WX, the loss L is a function of Y alone."""
    behind = {name for variable in variables for name in _behind(context, variable)}
    return tuple(name for name in variables if name not in behind) or variables


def _behind(context: Context, name: str) -> set[str]:
    """What a name is computed from."""
    found, pending = set[str](), [name]
    while pending:
        current = pending.pop()
        definition = context.scope.definitions.get(current)
        sources = set(context.differentiated.get(current, ()))
        sources |= names_in(context.scope, definition.body) if definition else set()
        pending += sources - found
        found |= sources
    return found - {name}


def _note_variable(line: Line, tree: Syntax, context: Context) -> None:
    """A chain that begins with a first derivative has a variable, for which it may be solved."""
    is_primed = tree.kind == "call" and bool(tree.value) and len(tree.parts) == 2
    if not (tree.kind == "derivative" or is_primed):
        return
    by = tree.parts[1]
    if is_primed and (by.kind != "name" or context.is_defined(by.value)):
        return
    name = variable_name(by) or variable_name(by.parts[0] if by.kind == "power" else by)
    is_entry = by.kind == "name" and by.value.name != name
    if (
        name
        and not is_entry
        and not context.is_defined(by.value if by.kind == "name" else by.parts[0].value)
    ):
        siblings = context.variables if name in context.variables else ()
        context.vary((name, *sorted({*siblings, *_partial_siblings(line, context)} - {name})))
    if len(tree.parts) == 2 and tree.value != 2:
        line.chain.variable = name


def _partial_siblings(line: Line, context: Context) -> frozenset[str]:
    """After ∂f/∂x, the line ∂f/∂y leaves x a variable."""
    return context.variables & line.names
