"""Steps that are right for special matrices: find the property that was taken for granted."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from matcalc.errors import MatcalcError
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Relation
from matcalc.expr.nodes import Symbol
from matcalc.expr.properties import Property
from matcalc.expr.sizes import UNIT
from matcalc.expr.traverse import walk
from matcalc.judge.diagnosis import rewriting
from matcalc.judge.diagnosis.search import Diagnosis, Search
from matcalc.judge.steps import Read
from matcalc.notation import forms
from matcalc.notation.printing import show_name
from matcalc.numeric.refute import Agreed, refute
from matcalc.parsing.scope import Declaration, indexed

Assumption = list[tuple[Symbol, Property]]
_MOST_TRIED = 24
_LABELS = {Property.SIGNS: "±1", Property.BINARY: "0 or 1"}


def holds_given(search: Search, assumption: Assumption) -> bool:
    scope = search.pinned.copy()
    try:
        for symbol, stated in assumption:
            key = indexed(symbol.name, len(symbol.over))
            scope.declare(key, forms.merged(scope.declarations.get(key, Declaration()), [stated]))
    except MatcalcError:
        return False
    return search.works(replace(search.step, scope=scope)) is not None


def missing_property(search: Search, read: Read, only_symmetry: bool = False) -> Diagnosis | None:
    if search.step.sign != "=":
        return None
    search.replenish(2)
    for assumption in itertools.islice(_assumptions(read), _MOST_TRIED):
        if search.budget < 0 or (only_symmetry and assumption[-1][1] is not Property.SYMMETRIC):
            break
        if holds_given(search, assumption):
            return _described(assumption)
    return None


def _assumptions(read: Read) -> Iterator[Assumption]:
    """The usual ones first."""
    symbols = read.reading.symbols
    squares = [one for one in symbols if one.is_square and not one.is_scalar]
    asymmetric = [one for one in squares if Property.SYMMETRIC not in one.properties]
    groups = [*itertools.combinations(asymmetric, 1), *itertools.combinations(asymmetric[:4], 2)]
    for group in [*groups, *([asymmetric] if len(asymmetric) > 2 else [])]:
        yield [(one, Property.SYMMETRIC) for one in group]
    is_about_data = read.reading.survey.is_linear_algebra or read.reading.survey.bases
    for labels in (x for x in symbols if is_about_data and x.name.partition("_")[0] in ("y", "t")):
        yield from ([(labels, stated)] for stated in _LABELS)
    parts = walk(read.relation.left, read.relation.right)
    if any(isinstance(x, (nodes.Apply, nodes.Norm, nodes.Power)) for x in parts):
        yield from ([(one, Property.POSITIVE)] for one in symbols)
    for projection in (
        one for one in squares if one.name[0] in "HPM" and Property.INVERTIBLE not in one.properties
    ):
        yield [(projection, Property.SYMMETRIC), (projection, Property.IDEMPOTENT)]
    # A definite matrix that is orthogonal is I, which nobody takes for granted.
    arrays = [x for x in symbols if not (x.is_scalar or Property.POSITIVE_DEFINITE in x.properties)]
    yield from ([(one, Property.ORTHONORMAL_COLUMNS)] for one in arrays)


def _described(assumption: Assumption) -> Diagnosis:
    first = assumption[0][0]
    names = list(dict.fromkeys(show_name(symbol.name) for symbol, _ in assumption))
    stated = " ".join(dict.fromkeys(one for _, one in assumption))
    words = f"be {stated}"
    if stated in _LABELS:
        words = f"be {_LABELS[Property(stated)]}"
    if stated == Property.ORTHONORMAL_COLUMNS:
        stated = Property.ORTHOGONAL if first.is_square else stated
        words = (
            "be orthogonal"
            if first.is_square
            else "have length 1"
            if first.is_vector
            else f"have {stated}"
        )
    return Diagnosis(
        "assumption",
        f"this needs {' and '.join(names)} to {words}",
        holds_if=f"it would hold were {' and '.join(names)} to {words}",
        fix_let=f"{', '.join(names)}: {stated}",
        needs=tuple((symbol.name, one) for symbol, one in assumption),
    )


def equal_sizes(search: Search, read: Read) -> Diagnosis | None:
    """What holds only for square matrices."""
    oblong = {
        x.shape: x
        for x in reversed(read.reading.symbols)
        if UNIT not in x.shape and not x.is_square
    }
    for shape, matrix in list(oblong.items())[:3] if not read.premises else ():
        is_square = Relation(build.size_value(shape.rows), "=", build.size_value(shape.cols))
        if isinstance(refute(read.relation, [*read.hypotheses, is_square]), Agreed):
            reason = f"this needs {show_name(matrix.name)} to be square, but it is {shape}"
            return Diagnosis("assumption", reason, rewriting.worked_out(search))
    return None
