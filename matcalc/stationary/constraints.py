"""Reading a question with its constraints, whether they follow `subject to` or stand in `let`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Any

from matcalc.convex.reading import read_objective
from matcalc.errors import MatcalcError
from matcalc.expr.traverse import symbols_in
from matcalc.notation import statements
from matcalc.notation.formula import Formula, choose_variables
from matcalc.notation.printing import show_name
from matcalc.parsing.lexer import is_numpy, tokenize
from matcalc.parsing.vocabulary import RELATIONS

_SUBJECT_TO = re.compile(
    r"(?:[,\s]|\\q?quad)*(?:\\(?:text|mathrm|mbox)\s*\{\s*)?"
    r"(?<![\w.])(?:subject(?:ed)?\s+to\b|s\.\s?t\.|such\s+that\b|on(?=\s.*(?:[<>=≤≥∈[]|\bin\b)))"
    r"(?:\s*\})?(?:[:\s]|\\q?quad)*",
    re.IGNORECASE,
)
_WHERE = re.compile(r",?\s+where\s+")
_GOAL = re.compile(
    r"^\s*(?:(?:m(?:in|ax)|opt)imi[sz]e\b|\\?m(?:in|ax)(?=\s+[^\s(])):?", re.IGNORECASE
)
_AND = re.compile(r",?\s+(?:and|with|for|when|given)\s+|\\text\s*\{\s*and\s*\}")
_ARITHMETIC = re.compile(r"[-+*/]\s*\w|\^\d|[<>]$")  # in no name
_INFINITE = re.compile(r"\s*[-−+]?\s*(?:oo|∞|\\?inf(?:ty|inity)?)\s*")
_INTERVAL = re.compile(r"(.+?)(?:∈|\\in\b|\sin\s)\s*([\[(])(.+),(.+)([\])])\s*")


def read_question(expr: Any, wrt: Any, let: str) -> Formula:
    constraints: list[str] = []
    if isinstance(expr, str) and isinstance(let, str):
        expr, constraints, clauses = _parts(expr)
        let = "\n".join([let, *clauses])
    if not isinstance(let, str):
        return read_objective(expr, wrt, let, "all")
    if isinstance(wrt, str):
        names = map(statements.name_in, wrt.strip("()[] ").split(","))
        let = _with_constraints(let, {name.name for name in names if name}, constraints)
        return read_objective(expr, wrt, let, "all")
    plain = _with_constraints(let, (), constraints)
    formula = read_objective(expr, wrt, plain, "all")
    variables = [v.name for v in symbols_in(*formula.variables)]
    chosen = variables
    if wrt is None and formula.hypotheses and _is_ordinary(expr, formula):
        # In `x subject to y² = x³`, y is a variable too.
        chosen = choose_variables(list(formula.symbols), "all", formula.text)
        wrt = ",".join(show_name(name, "ascii") for name in chosen)
    full = _with_constraints(let, chosen, constraints)
    return (
        formula if (full, chosen) == (plain, variables) else read_objective(expr, wrt, full, "all")
    )


def _parts(text: str) -> tuple[str, list[str], list[str]]:
    """The function, the constraints, and what follows `where`."""
    text, *clauses = _WHERE.split(text, maxsplit=1)
    function, *stated = _SUBJECT_TO.split(text)
    constraints = [one for piece in stated for one in _relations_in(piece)]
    return _GOAL.sub("", function) if stated else function, constraints, clauses


def without_constraints(text: str) -> str:
    function, _, clauses = _parts(text)
    return " where ".join([function, *clauses])


def _is_ordinary(expr: Any, formula: Formula) -> bool:
    """Its variables are scalars, and no `f(x, y) =` names them."""
    return isinstance(expr, str) and "=" not in expr and all(x.is_scalar for x in formula.symbols)


def _with_constraints(let: str, variables: Collection[str], constraints: list[str]) -> str:
    items = [let[start:end] for start, end in statements.items(let)]
    whole, items = items, [one for item in items for one in _one_by_one(item)]
    marked = [_as_constraint(item) if _would_define(item, variables) else item for item in items]
    return let if marked == whole and not constraints else "\n".join([*marked, *constraints])


def _one_by_one(item: str) -> list[str]:
    """`x + y <= 1, x >= 0` is two statements."""
    pieces = _between_commas(item) if "," in item and not re.search(r":(?!=)", item) else [item]
    if ":" not in item and _INTERVAL.fullmatch(pieces[-1]):
        return list(_relations_in(item))
    is_list = all(re.search("[=<>≤≥]", piece) for piece in pieces)
    return pieces if is_list and not any(_is_half_of_a_range(x, item) for x in pieces) else [item]


def _between_commas(item: str) -> list[str]:
    commas = statements.outermost(tokenize(item, (), is_numpy(item)), {","})
    return [item[a:b] for a, b in statements.between(item, commas) if a < b]


def _would_define(item: str, variables: Collection[str]) -> bool:
    """Whether its left side is a variable, as in y = x², or a product of them, as in xyz = 8."""
    left, sign, _ = item.partition("=")
    if not sign or left.endswith(("<", ">", "!", ":")) or _ARITHMETIC.search(left):
        return False
    name = statements.name_in(left)
    is_product = len(left.strip()) > 2 and set(left.strip()) <= {*(variables or "xyzw")}
    return is_product or (name is not None and name.name in variables)


def _as_constraint(relation: str) -> str:
    """With a left side that is no name, so that it defines nothing."""
    left, sign, right = relation.partition("=")
    if not sign or _ARITHMETIC.search(left):
        return relation
    if (head := statements.head_in(left)) and head[1] and re.search("[=<>≤≥]", right):
        return _as_constraint(right)  # g(x, y) = x² + y² = 1 only names its left side
    is_head = statements.head_in(left, whole_words=len(left.strip()) > 2)
    return f"({left.strip()}) ={right}" if is_head else relation


def _relations_in(text: str) -> Iterator[str]:
    """As in `x + y = 1, x, y >= 0 and z in [0, 1]`."""
    text = _AND.sub(";", text.strip(" .$"))
    if not text:
        raise MatcalcError("no constraint follows `subject to`")
    for start, end in statements.items(text):
        item, waiting = text[start:end], []
        for piece in _between_commas(item):
            if interval := _INTERVAL.fullmatch(piece):
                name, opener, low, high, closer = interval.groups()
                below, above = ("<=" if end in "[]" else "<" for end in (opener, closer))
                before = "" if _INFINITE.fullmatch(low) else f"{low} {below} "
                after = "" if _INFINITE.fullmatch(high) else f" {above} {high}"
            elif signs := statements.outermost(tokenize(piece, (), is_numpy(piece)), RELATIONS):
                before, name, after = "", piece[: signs[0].start], piece[signs[0].start :]
            else:
                waiting.append(piece)
                continue
            if waiting and not all(map(statements.name_in, [*waiting, name])):
                break
            if not before and not waiting and _is_half_of_a_range(piece, item):
                waiting.append(piece)
                break
            yield from (_as_constraint(f"{before}{one}{after}") for one in [*waiting, name])
            waiting = []
        if waiting:
            raise MatcalcError(
                "cannot read this as constraints",
                hint="give each as an equation or inequality, as in 0 <= x <= 1; 0 <= y <= 1",
                text=item,
                span=(0, len(item)),
            )


def _is_half_of_a_range(piece: str, item: str) -> bool:
    """`0 <= x, y <= 1` may bound both variables on both sides, or each on one."""
    bound = r"\s*(?:<=?|≤|\\leq?)\s*"
    is_lower = re.fullmatch(rf"[^<≤=]+{bound}[A-Za-z]\w*", piece)
    return bool(is_lower and re.search(rf"{re.escape(piece)}(?:\s*,\s*[A-Za-z]\w*)+{bound}", item))
