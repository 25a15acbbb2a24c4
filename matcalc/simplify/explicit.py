"""Vectors and matrices that are written out, with which one simply computes."""

from __future__ import annotations

from collections.abc import Callable

from matcalc.errors import MatcalcError
from matcalc.expr import blocks, build, cofactors, nodes
from matcalc.expr.nodes import Expr
from matcalc.expr.sizes import SCALAR, Shape
from matcalc.expr.traverse import with_args
from matcalc.simplify import writing
from matcalc.simplify.atoms import unit_index
from matcalc.simplify.workspace import ZERO, Powers, Sum, Term, Word, Workspace

_MOST_ENTRIES = 144
_LARGEST_EXPANDED = 4


def read(ws: Workspace, node: nodes.Explicit) -> Term:
    entries = [_entry(ws, entry) for entry in node.args]
    if all(entry is build.ZERO for entry in entries):
        return ZERO
    atom = with_args(node, entries)
    ws.has_entries = True
    ws.react(atom, _multiply)
    return ws.atom(atom)


def read_blocks(ws: Workspace, node: nodes.Block) -> Term:
    tidied = with_args(node, [_entry(ws, cell) for cell in node.args])
    return ws.atom(tidied) if isinstance(tidied, nodes.Block) else ws.term_of(tidied)


def _entry(ws: Workspace, node: Expr) -> Expr:
    if not node.args:
        return node
    if ("entry", node) not in ws.found:
        ws.renew_steps()
        tidied = ws.found["entry", node] = ws.finished(ws.sum_of(node), node.shape)
        ws.found.setdefault(("entry", tidied), tidied)
    entry: Expr = ws.found["entry", node]
    return entry


def mapped(ws: Workspace, array: Expr, function: Callable[[Expr], Expr]) -> Term:
    return ws.term_of(with_args(array, [function(entry) for entry in array.args]))


def entrywise_product(ws: Workspace, bases: Powers) -> Term:
    entries = [
        build.mul(*[build.power(base.args[at], build.number(power)) for base, power in bases])
        for at in range(len(bases[0][0].args))
    ]
    return ws.term_of(with_args(bases[0][0], entries))


def diagonal_of(ws: Workspace, matrix: nodes.Explicit) -> Term:
    return ws.term_of(build.explicit([[row[at]] for at, row in enumerate(matrix.rows)]))


def _multiply(ws: Workspace, word: Word, at: int) -> tuple[int, int, Term] | None:
    if at + 1 == len(word):
        return None
    left, right = word[at], word[at + 1]
    if not isinstance(left, nodes.Explicit) or not isinstance(right, nodes.Explicit):
        return None
    if left.shape.rows.factor * right.shape.cols.factor > _MOST_ENTRIES:
        return None
    return at, at + 2, ws.term_of(build.explicit(blocks.times(left.rows, right.rows)))


def determinant(ws: Workspace, matrix: nodes.Explicit) -> Term | None:
    if len(matrix.rows) > _LARGEST_EXPANDED:
        return None
    return ws.term_of(cofactors.determinant(matrix.rows))


def inverse(ws: Workspace, matrix: nodes.Explicit) -> Term | None:
    rows = matrix.rows
    if len(rows) >= _LARGEST_EXPANDED:
        return None
    if not ws.term_of(cofactors.determinant(rows))[0]:
        raise MatcalcError("this matrix has no inverse: its determinant is 0")
    adjugate = build.explicit(cofactors.adjugate(rows))
    return ws.term_of(build.div(adjugate, cofactors.determinant(rows)))


def written_out(ws: Workspace, terms: Sum, shape: Shape) -> Sum | None:
    """A sum of explicit arrays and of fixed unit vectors, as one explicit array."""
    if shape == SCALAR or shape.entries.names or shape.entries.factor > _MOST_ENTRIES:
        return None
    atoms = [atom for _, word in terms for atom in word]
    if not all(type(atom) in (nodes.Explicit, nodes.Ones) or _is_fixed(atom) for atom in atoms):
        return None
    if not any(map(_is_fixed, atoms)):
        is_plain = len(terms) == 1 and len(atoms) == 1 and next(iter(terms))[0]
        if is_plain or all(type(atom) is nodes.Ones for atom in atoms):
            return None
    array = writing.of_sum(ws, terms, shape)
    parts = array.args if type(array) is nodes.Add else (array,)
    height, width = (range(side.factor) for side in shape)
    rows = [[build.add(*[blocks.entry_at(x, i, j) for x in parts]) for j in width] for i in height]
    return ws.collect([ws.term_of(build.explicit(rows))], shape)


def _is_fixed(atom: Expr) -> bool:
    index = unit_index(atom)
    return index is not None and index.position is not None
