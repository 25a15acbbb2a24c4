"""Which symbols matter to a failing step: those in the parts where its sides differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from matcalc.expr import nodes
from matcalc.expr.nodes import Expr
from matcalc.expr.traverse import walk
from matcalc.judge.judging import Finding
from matcalc.judge.steps import free_names
from matcalc.notation.meaning.attempt import Misfit
from matcalc.parsing.scope import Statement
from matcalc.parsing.syntax import Syntax


class Difference(NamedTuple):
    names: set[str]
    new: set[str]  # on the right only; with premises, in the step and not in them
    lost: set[str]  # on the left only, and not under a derivative
    opaque: dict[str, str]  # those of the names that stand for an unread term, with what it is


def of(finding: Finding) -> Difference:
    step, read = finding.step, finding.read
    if read is None:
        left, right = free_names(step, step.left), free_names(step, step.right)
        known = free_names(step, *(side.text for one in step.premises for side in one[::2]))
        stems = {name.partition("_")[0].lower() for name in known or left}
        new = {name for name in left | right if name.partition("_")[0].lower() not in stems}
        opaque = finding.error.opaque if isinstance(finding.error, Misfit) else {}
        return Difference(left | right | set(opaque), new, set(), dict(opaque))
    ours, theirs = read.relation.left, read.relation.right
    hypotheses = _names(side for one in read.hypotheses for side in one[::2])
    if read.premises:
        names = _names([ours, theirs])
        new = names - _names(side for one in read.premises for side in one[::2])
        new -= _names([ours]) & _names([theirs])
        # Numbers may have been put in for those symbols of its source that it lacks.
        lost = _names(read.premises[0][::2]) - names
    else:
        names = _names(_unshared(ours, theirs))
        before = _names([ours, *read.reading.differentiated])
        before |= {f"d{name}" for name in before}
        new = _names([theirs]) - before
        parts = _unshared(ours, theirs)
        if len(parts) == 2 and not (ours.is_scalar or read.reading.differentiated):
            # What a common factor of two matrices has may still be new to their entries.
            new |= {x for x in _names(parts[1:]) - _names(parts[:1]) if isinstance(ours, nodes.Mul)}
        # A derivative that lacks a symbol has lost a term, unless numbers have been put in for it.
        has_numbers = any(node.kind == "matrix" for node in read.statement.right.tree.walk())
        lost = _names([ours]) - _names([theirs])
        if read.reading.differentiated and not has_numbers:
            lost = set(filter(is_differential, lost))
    opaque = {name: what for name, what in read.reading.opaque.items() if name in names}
    return Difference(names, new - hypotheses, lost - hypotheses, opaque)


def is_differential(name: str) -> bool:
    return name[0] == "d" and name[1:2].isupper()


def _names(formulas: Iterable[Expr]) -> set[str]:
    parts = walk(*formulas)
    functions = {part.function.name for part in parts if isinstance(part, nodes.Call)}
    return functions | {part.name for part in parts if isinstance(part, nodes.Symbol)}


def _unshared(left: Expr, right: Expr) -> list[Expr]:
    """What is left of both sides once their common terms and factors are struck out."""
    if left is right:
        return []
    if type(left) is not type(right) or left.data != right.data or not left.args:
        return [left, right]
    ours, theirs = list(left.args), list(right.args)
    if isinstance(left, (nodes.Add, nodes.Mul)):
        shared = Counter(ours) & Counter(theirs)
        ours, theirs = (list((Counter(args) - shared).elements()) for args in (ours, theirs))
    elif isinstance(left, nodes.MatMul):
        for end in (0, -1):
            while ours and theirs and ours[end] is theirs[end]:
                del ours[end], theirs[end]
    elif len(ours) == len(theirs):
        return [part for pair in zip(ours, theirs, strict=True) for part in _unshared(*pair)]
    return _unshared(ours[0], theirs[0]) if len(ours) == len(theirs) == 1 else ours + theirs


def work_between(first: Iterable[Syntax], second: Iterable[Syntax]) -> int:
    """In how many symbols and operations they differ, whatever their order and signs."""
    ours, theirs = (
        Counter(
            node.kind if node.parts else repr(node)
            for tree in trees
            for node in tree.walk()
            if node.kind not in ("group", "product", "negative")
        )
        for trees in (first, second)
    )
    return ((ours - theirs) + (theirs - ours)).total()


def is_variation(first: Statement, second: Statement) -> bool:
    """Side by side, they have the same brackets, and differ in signs or in one symbol at most."""
    pairs = [(first.left.tree, second.left.tree), (first.right.tree, second.right.tree)]
    brackets = [[sum(x.kind == "group" for x in tree.walk()) for tree in pair] for pair in pairs]
    work = sum(work_between([ours], [theirs]) for ours, theirs in pairs)
    return first.sign == second.sign and work <= 1 and all(a == b for a, b in brackets)
