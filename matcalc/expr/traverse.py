"""Visiting and rewriting formulas. A shared part is visited once, and depth costs no stack."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from matcalc.expr import build, nodes, spectra
from matcalc.expr.nodes import Expr, Symbol, intern
from matcalc.expr.sizes import Index, Size


def walk(*roots: Expr) -> list[Expr]:
    """Every distinct node, each after its arguments, from left to right."""
    return _walk(*roots)[:]


@functools.lru_cache(maxsize=32)  # one formula is asked many questions in a row
def _walk(*roots: Expr) -> list[Expr]:
    order: list[Expr] = []
    seen: set[Expr] = set()
    stack: list[tuple[Expr | None, Any]] = [(None, iter(roots))]
    while stack:
        parent, pending = stack[-1]
        for node in pending:
            if node in seen:
                continue
            seen.add(node)
            if node.args:
                stack.append((node, iter(node.args)))
                break
            order.append(node)
        else:
            stack.pop()
            if parent is not None:
                order.append(parent)
    return order


def symbols_in(*roots: Expr) -> list[Symbol]:
    return [node for node in walk(*roots) if type(node) is Symbol]


def written_length(roots: Sequence[Expr], named: Collection[Expr] = ()) -> int:
    """How many symbols and operations they take to write, if some parts go by a name."""
    lengths: dict[Expr, int] = {}
    for node in walk(*roots):
        lengths[node] = 1 + sum(1 if arg in named else lengths[arg] for arg in node.args)
    return sum(lengths[root] for root in roots)


def sizes_of(node: Expr) -> tuple[Size, ...]:
    """Its sides, and the ranges of the indices that it brings in."""
    if isinstance(node, Symbol):
        return (*node.shape, *node.over)
    return (*node.shape, node.index.size) if isinstance(node, nodes.Sum) else node.shape


def size_names_in(*roots: Expr) -> list[str]:
    """Every named size on which the formulas' values depend."""
    names: list[str] = []
    for node in walk(*roots):
        for size in sizes_of(node):
            names += size.names
        if isinstance(node, nodes.SizeValue):
            names.append(node.name)
        elif isinstance(node, nodes.Derivative):
            names += size_names_in(node.function)
    return list(dict.fromkeys(names))


def _in_rows(node: Expr, entries: Sequence[Expr]) -> Expr:
    width = node.shape.cols.factor
    return build.explicit([entries[at : at + width] for at in range(0, len(entries), width)])


def _named(node: nodes.Named, args: Sequence[Expr]) -> Expr:
    from matcalc.expr.operations import named  # whose definitions are built with this module

    return named(node.name, *args)


_FROM_ARGUMENTS: dict[type[Expr], Callable[..., Expr]] = {
    nodes.Add: build.add,
    nodes.Mul: build.mul,
    nodes.Power: build.power,
    nodes.MatMul: build.matmul,
    nodes.Transpose: build.transpose,
    nodes.Inverse: build.inverse,
    nodes.PseudoInverse: build.pseudo_inverse,
    nodes.Trace: build.trace,
    nodes.Det: build.det,
    nodes.Rank: build.rank,
    nodes.DiagonalMatrix: build.diagonal_matrix,
    nodes.DiagonalOf: build.diagonal_of,
    nodes.Kron: build.kron,
    nodes.Total: build.total,
    nodes.Largest: build.largest,
    nodes.Norm: build.norm,
    nodes.Softmax: build.softmax,
    nodes.LogSumExp: build.logsumexp,
}
_FROM_NODE: dict[type[Expr], Callable[[Any, Any], Expr]] = {
    nodes.Apply: lambda node, args: build.apply(node.name, args[0]),
    nodes.Reshape: lambda node, args: build.reshape(args[0], node.shape),
    nodes.Explicit: _in_rows,
    nodes.Block: lambda node, args: build.block(
        [args[at : at + node.data] for at in range(0, len(args), node.data)]
    ),
    nodes.Entry: lambda node, args: build.entry(args[0], node.row, node.col),
    nodes.Member: lambda node, args: build.member(args[0], node.indices),
    nodes.Sum: lambda node, args: build.summation(node.index, args[0]),
    nodes.Call: lambda node, args: build.call(node.function, args, node.partials),
    nodes.Named: _named,
    nodes.Spectral: lambda node, args: spectra.spectral(node.name, *args),
    nodes.Derivative: lambda node, args: intern(type(node), tuple(args), node.data, node.shape),
}


def with_args(node: Expr, args: Sequence[Expr]) -> Expr:
    """The same operation on other arguments."""
    if tuple(args) == node.args:
        return node
    make = _FROM_ARGUMENTS.get(type(node))
    return make(*args) if make else _FROM_NODE[type(node)](node, args)


def rewrite(root: Expr, rule: Callable[[Expr], Expr]) -> Expr:
    """Apply the rule to every node, from the leaves up."""
    done: dict[Expr, Expr] = {}
    for node in walk(root):
        done[node] = rule(with_args(node, [done[arg] for arg in node.args]))
    return done[root]


def substitute(root: Expr, replacements: Mapping[Any, Expr]) -> Expr:
    """Replace nodes, all at once. A Σ is renamed rather than capture an incoming index."""
    incoming = {index.name for index in free_indices(*replacements.values())}
    done: dict[Expr, Expr] = {}
    for node in walk(root):
        if node in replacements:
            done[node] = replacements[node]
        elif isinstance(node, nodes.Sum) and node.index.name in incoming:
            fresh = fresh_index(node.index, incoming | index_names_in(node))
            body = reindex(node.arg, {node.index: fresh})
            done[node] = build.summation(fresh, substitute(body, replacements))
        else:
            done[node] = with_args(node, [done[arg] for arg in node.args])
    return done[root]


def _own_indices(node: Expr) -> list[Index]:
    if isinstance(node, (nodes.Entry, nodes.Member)):
        return [index for index in node.data if index and index.position is None]
    if isinstance(node, nodes.Derivative):
        return free_indices(node.function, node.variable)
    return []


def free_indices_of_parts(*roots: Expr) -> dict[Expr, dict[Index, None]]:
    """For each part, after its arguments, the index letters in it that no Σ in it binds."""
    free: dict[Expr, dict[Index, None]] = {}
    for node in walk(*roots):
        found = dict.fromkeys(index for arg in node.args for index in free[arg])
        found.update(dict.fromkeys(_own_indices(node)))
        if isinstance(node, nodes.Sum):
            found.pop(node.index, None)
        free[node] = found
    return free


def free_indices(*roots: Expr) -> list[Index]:
    for root in roots:
        if root.has(nodes.Entry) or root.has(nodes.Member) or root.has(nodes.Derivative):
            break
    else:
        return []
    free = free_indices_of_parts(*roots)
    return list(dict.fromkeys(index for root in roots for index in free[root]))


def index_names_in(*roots: Expr) -> set[str]:
    everything = walk(*roots)
    bound = {node.index.name for node in everything if isinstance(node, nodes.Sum)}
    return bound | {index.name for node in everything for index in _own_indices(node)}


def fresh_index(like: Index, taken: Collection[str]) -> Index:
    names = itertools.chain("ijklpqrs", (f"i{count}" for count in itertools.count(1)))
    return Index(next(name for name in names if name not in taken), like.size)


def reindex(root: Expr, renaming: Mapping[Index, Index]) -> Expr:
    """Rename free indices, all at once and without capture."""
    incoming = {index.name for index in renaming.values()}
    done: dict[Expr, Expr] = {}
    for node in walk(root):
        args = [done[arg] for arg in node.args]
        if isinstance(node, nodes.Entry):
            row, col = (index and renaming.get(index, index) for index in node.data)
            done[node] = build.entry(args[0], row, col)
        elif isinstance(node, nodes.Member):
            done[node] = build.member(node.family, tuple(renaming.get(i, i) for i in node.indices))
        elif isinstance(node, nodes.Sum) and (
            node.index in renaming or node.index.name in incoming
        ):
            inside = {old: new for old, new in renaming.items() if old != node.index}
            bound = node.index
            if any(new.name == bound.name for new in inside.values()):
                bound = inside[node.index] = fresh_index(bound, incoming | index_names_in(node))
            done[node] = build.summation(bound, reindex(node.arg, inside))
        elif isinstance(node, nodes.Derivative):
            function, variable = (reindex(x, renaming) for x in (node.function, node.variable))
            data = node.data._replace(function=function, variable=variable)
            done[node] = intern(nodes.Derivative, tuple(args), data, node.shape)
        else:
            done[node] = with_args(node, args)
    return done[root]
