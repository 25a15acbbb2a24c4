"""Formulas that arrive as Python objects: SymPy's expressions, numbers, terms and results."""

from __future__ import annotations

import math
import numbers
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal

from matcalc.errors import LimitError, MatcalcError, ShapeError
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Relation
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.sizes import Index
from matcalc.expr.traverse import free_indices, substitute, symbols_in, walk, written_length
from matcalc.notation import forms
from matcalc.notation.formula import Formula, choose_variables, read
from matcalc.notation.printing import show, show_name, show_relation
from matcalc.parsing.names import from_keyword

_SIGNS = {"==": "=", "!=": "≠", "<=": "≤", "<": "<", ">=": "≥", ">": ">"}


def is_sympy(source: object) -> bool:
    """Whoever holds one of its objects has imported SymPy already, so we need not."""
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(source, (sympy.Basic, sympy.MatrixBase))


def formula_for(expr: Expr, *parts: Formula) -> Formula:
    """The formula of an expression made from these, which keeps their symbols and hypotheses."""
    calls = (node.function for node in walk(expr) if isinstance(node, nodes.Call))
    own = Formula("", expr, (), tuple(symbols_in(expr)), {}, (), [], tuple(calls))
    return merged(expr, [*parts, own])


def merged(expr: Expr, parts: Sequence[Formula]) -> Formula:
    """The same, without a look at the expression, if it has no symbol that the parts lack."""
    symbols = dict.fromkeys(symbol for part in parts for symbol in part.symbols)
    by_name: dict[tuple[str, bool], Symbol] = {}
    for symbol in symbols:
        other = by_name.setdefault((symbol.name, bool(symbol.over)), symbol)
        if other is not symbol:
            raise MatcalcError(
                f"two different symbols are called {show_name(symbol.name)}",
                hint=f"one is `{forms.describe(other)}` and the other `{forms.describe(symbol)}`",
            )
    return Formula(
        text="",
        expr=expr,
        variables=(),
        symbols=tuple(symbols),
        definitions={},
        hypotheses=tuple(dict.fromkeys(each for part in parts for each in part.hypotheses)),
        warnings=[],
        functions=tuple(dict.fromkeys(each for part in parts for each in part.functions)),
        spellings={k: v for part in parts for k, v in (part.spellings or {}).items()},
        stated=tuple(dict.fromkeys(each for part in parts for each in part.stated)),
        originals={k: v for part in parts for k, v in (part.originals or {}).items()},
    )


def formula_of(source: Any) -> Formula:
    if hasattr(source, "as_formula"):
        formula: Formula = source.as_formula()
        return formula
    if is_sympy(source):
        return _from_sympy([source])[0]
    if hasattr(source, "tolist"):
        source = source.tolist()
    if isinstance(source, numbers.Rational):
        return formula_for(build.number(Fraction(source)))
    if isinstance(source, float) and math.isfinite(source):
        constant = build.PI if source == math.pi else build.number(Fraction(repr(source)))
        return formula_for(constant)
    if isinstance(source, (list, tuple)):
        rows = [row if isinstance(row, (list, tuple)) else [row] for row in source]
        entries = [[formula_of(entry) for entry in row] for row in rows]
        explicit = build.explicit([[entry.expr for entry in row] for row in entries])
        return formula_for(explicit, *(entry for row in entries for entry in row))
    raise MatcalcError(
        f"{source!r:.60} is not a formula",
        hint="give text, a SymPy expression, or a term built from matcalc.vector and its kin",
    )


def _from_sympy(sources: Sequence[Any], context: Sequence[Any] = ()) -> list[Formula]:
    from matcalc.notation.from_sympy import SympyReader

    try:
        reader = SympyReader(*sources, *context)
        exprs = [reader.read(source) for source in sources]
    except RecursionError:
        raise LimitError("this SymPy expression is nested too deeply") from None
    spellings = {symbol.name: word for symbol, word in reader.keywords.items()}
    hypotheses = tuple(reader.hypotheses)
    stated = tuple(map(show_relation, hypotheses))
    return [
        replace(
            formula_for(x),
            hypotheses=hypotheses,
            stated=stated,
            spellings=spellings,
            originals=reader.originals,
        )
        for x in exprs
    ]


def variable_names(wrt: Any) -> str:
    """As text, what may also be given as symbols, or as a list or matrix of them."""
    if isinstance(wrt, str):
        return wrt
    if isinstance(wrt, (list, tuple)):
        return ", ".join(map(variable_names, wrt))
    variable = formula_of(wrt).expr if hasattr(wrt, "as_formula") or is_sympy(wrt) else None
    parts = variable.args if isinstance(variable, nodes.Explicit) else (variable,)
    if not all(isinstance(part, (Symbol, nodes.Entry, nodes.Member)) for part in parts):
        raise MatcalcError("`wrt` is a name or a symbol, or several of them")
    return ", ".join(x.name if isinstance(x, Symbol) else show(x) for x in parts if x)


def read_object(
    source: Any,
    wrt: str | None,
    let: str,
    expect: Literal["scalar", "any"],
    variables: Literal["none", "one", "all"],
) -> Formula:
    """What `formula.read` does for text. The object fixes every shape; `let` may add to them."""
    formula = formula_of(source)
    if expect == "scalar" and not formula.expr.is_scalar:
        raise ShapeError(
            f"this formula has the shape {formula.expr.shape}, and is not a scalar",
            hint="the derivative of a vector or matrix is a Jacobian: use `jacobian`",
        )
    if let:
        formula = _with_let(formula, let)
    names = [symbol.name for symbol in formula.symbols]
    text = "f" if is_long(formula.expr) else show(formula.expr, declared=names)
    if wrt is None and variables != "none":
        wrt = ",".join(choose_variables(symbols_in(formula.expr), variables, text))
    formula = replace(formula, text=text)
    return formula if wrt is None else _with_variables(formula, wrt)


def is_long(expr: Expr, longest: int = 500) -> bool:
    """Python code can use a part twice for free, so that written out it may never end."""
    return written_length([expr]) > longest


def _mentioning_all(formula: Formula) -> str:
    """Text in which every symbol occurs, so that the reader applies a `let` to each."""

    def mention(symbol: Symbol) -> Expr:
        indices = tuple(map(Index, "ijk", symbol.over))
        value = build.total(build.member(symbol, indices) if indices else symbol)
        for index in indices:
            value = build.summation(index, value)
        return value

    return show(build.add(build.ZERO, *map(mention, formula.symbols)))


def _with_let(formula: Formula, let: str) -> Formula:
    if not isinstance(let, str):
        raise MatcalcError("`let` is given as text")
    reading = read(_mentioning_all(formula), let=f"{formula.let}\n{let}")
    declared = {(symbol.name, symbol.over): symbol for symbol in reading.symbols}
    changes: dict[Expr, Expr] = {}
    for old in formula.symbols:
        new = reading.definitions.get(old.name) or declared.get((old.name, old.over))
        if new is None or new.shape != old.shape:
            raise ShapeError(f"`let` cannot change the shape in `{forms.describe(old)}`")
        changes[old] = new
    return replace(
        reading,
        expr=substitute(formula.expr, changes),
        functions=formula.functions,
        spellings=(reading.spellings or {}) | (formula.spellings or {}),
        originals=formula.originals,
    )


def _with_variables(formula: Formula, wrt: str) -> Formula:
    plain = {symbol.name: symbol for symbol in formula.symbols if not symbol.over}
    names = [from_keyword(word.strip().lstrip("\\")) for word in wrt.split(",")]
    if len(set(names)) < len(names):
        raise MatcalcError("a variable is named twice")
    is_ordinary = all(symbol.is_scalar for symbol in formula.symbols)
    if any(name in plain for name in names) and is_ordinary and all(map(str.isidentifier, names)):
        plain |= {name: build.symbol(name) for name in names if name not in plain}
    if all(name in plain for name in names):
        variables: tuple[Expr, ...] = tuple(plain[name] for name in names)
    else:
        variables = read(_mentioning_all(formula), wrt, formula.let).variables
    symbols = tuple(dict.fromkeys([*formula.symbols, *symbols_in(*variables)]))
    return replace(formula, variables=variables, symbols=symbols)


def claim_of(source: Any) -> tuple[str, str]:
    """SymPy's equation or inequality, or a list of them, as text to check and its declarations."""
    relations = list(source) if isinstance(source, (list, tuple)) else [source]
    if not relations or not all(map(is_sympy, relations)):
        raise MatcalcError("give the text to check, a pathlib.Path, or SymPy's Eq")
    import sympy

    if any(relation in (sympy.true, sympy.false) for relation in relations):
        raise MatcalcError(
            "SymPy has already turned this equation into True or False",
            hint="write Eq(left, right, evaluate=False)",
        )
    if not all(isinstance(relation, sympy.Rel) for relation in relations):
        raise MatcalcError("a claim from SymPy is an Eq or an inequality")
    formulas: list[Formula] = []

    def written(side: Any) -> str:
        if isinstance(side, sympy.Derivative):
            text = written(side.expr)
            for variable in side.variables:
                text = f"∂({text})/∂{written(variable)}"
            return text
        formulas.extend(_from_sympy([side], relations))
        return _faithful_text(formulas[-1])

    lines = [f"{written(x.lhs)} {_SIGNS[x.rel_op]} {written(x.rhs)}" for x in relations]
    functions = tuple(dict.fromkeys(each for formula in formulas for each in formula.functions))
    return "\n".join(lines), replace(formula_for(build.ZERO, *formulas), functions=functions).let


def _faithful_text(formula: Formula) -> str:
    """In text, a symbol called e, I or x_i may be read as something else."""

    def ingredients(expr: Expr) -> set[object]:
        functions = {node.name for node in walk(expr) if isinstance(node, nodes.Apply)}
        return {*symbols_in(expr), *functions, *free_indices(expr)}

    text = show(formula.expr, declared=[symbol.name for symbol in formula.symbols])
    names = {symbol.name for symbol in formula.symbols}
    if "e" in names or (
        names and ingredients(read(text, let=formula.let).expr) != ingredients(formula.expr)
    ):
        raise MatcalcError(
            f"a name in {text} has a meaning of its own in a claim",
            hint="rename any symbol called e, pi or I, or ending in an index such as _i",
        )
    return text


def rewritten(formula: Formula, change: Callable[[Expr], Expr]) -> Formula:
    """The formula with one change made to its expression and to its hypotheses."""
    hypotheses = [Relation(change(x.left), x.sign, change(x.right)) for x in formula.hypotheses]
    return replace(formula, expr=change(formula.expr), hypotheses=tuple(hypotheses))
