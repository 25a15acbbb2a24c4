"""What a question about extrema asks of its formula, and takes for granted in it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from matcalc.calculus.counts import counts_in
from matcalc.convex.products import factors_of
from matcalc.errors import MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.rearranging import substitute_in
from matcalc.expr.traverse import substitute, symbols_in, walk
from matcalc.notation.formula import Formula, read
from matcalc.notation.printing import show
from matcalc.notation.sentences import Text, say
from matcalc.parsing.names import from_keyword


def read_objective(expr: Any, wrt: Any, let: str, variables: Literal["one", "all"]) -> Formula:
    try:
        return read(expr, wrt, let, expect="scalar", variables=variables)
    except MatcalcError as refusal:
        # The reader's advice is for someone who asked for a derivative.
        _, advice, reading = refusal.hint.partition("use `jacobian`")
        if advice:
            refusal.hint = f"make one number of it, as with `sum` or `norm`{reading}"
        raise


def with_twins(formula: Formula, twins: Mapping[Symbol, Symbol]) -> Formula:
    """With other symbols in the place of some constants."""
    return replace(
        formula,
        expr=substitute(formula.expr, twins),
        symbols=tuple(twins.get(x, x) for x in formula.symbols),
        hypotheses=tuple(substitute_in(one, twins) for one in formula.hypotheses),
    )


def with_positive_counts(formula: Formula) -> Formula:
    counts = counts_in(formula)
    twins = {x: build.symbol(x.name, properties=[Property.POSITIVE]) for x in counts}
    return with_twins(formula, twins) if twins else formula


def _is_reciprocal(x: Expr) -> bool:
    return isinstance(x, nodes.Power) and x.exponent is build.MINUS_ONE


def _undeclared(formula: Formula, parts: list[Expr]) -> list[Symbol]:
    bound = symbols_in(*(side for one in formula.hypotheses for side in (one.left, one.right)))
    symbols = (x for x in dict.fromkeys(parts) if isinstance(x, Symbol))
    return [x for x in symbols if not x.properties and x not in bound]


def _above_and_below(product: Expr) -> list[Expr]:
    factors = product.args if isinstance(product, nodes.Mul) else ()
    return [y for x in factors for y in (factors_of(x.args[0]) if _is_reciprocal(x) else [x])]


def undeclared_signs(formula: Formula) -> tuple[Text, ...]:
    """Declarations that people take for granted, and that may change the answer."""
    parts = walk(formula.expr)
    squares = [x.args[0] for x in parts if isinstance(x, (nodes.Det, nodes.Inverse))]
    factors = [x for part in parts for x in _above_and_below(part)]
    weights = [x for x in factors if x.is_scalar and x not in formula.variables]
    logs = [x for x in parts if isinstance(x, nodes.Apply) and x.name == "log"]
    under_logs = [x for one in logs for x in _above_and_below(one.arg)]
    template = "{} is not declared {}; if it is, say so in `let`"
    return tuple(
        say(template, x, "positive definite" if x in squares else "positive")
        for x in _undeclared(formula, [*squares, *weights, *under_logs])
    )


def whole_variables(formula: Formula) -> list[Symbol]:
    occurring = symbols_in(formula.expr)
    families = {x.name for x in occurring if x.over}
    for variable in formula.variables:
        if not isinstance(variable, Symbol) or variable.over:
            raise MatcalcError(
                f"{show(variable)} is one of several entries or members, not a variable of its own",
                hint="name a whole scalar, vector or matrix",
            )
        if variable not in occurring and variable.name in families:
            raise MatcalcError(
                f"{show(variable)} is a family of vectors or matrices, not one variable",
                hint="make its members the columns of one matrix",
            )
        _refuse_defined_entries(formula, variable)
    return [variable for variable in formula.variables if isinstance(variable, Symbol)]


def _refuse_defined_entries(formula: Formula, variable: Symbol) -> None:
    """`x_1 = 0` reads as a definition of a new name, and so would constrain nothing."""
    for statement in formula.stated if not variable.is_scalar else ():
        head, _, body = statement.partition(" = ")
        name = from_keyword(head)
        if re.fullmatch(rf"{variable.name}_\d+", name) and name not in formula.definitions:
            raise MatcalcError(
                f"{statement} defines a name that the formula does not use",
                hint=f"to constrain an entry of {show(variable)}, write {body} = {head}",
            )
