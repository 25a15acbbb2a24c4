"""The meaning of integrals and evaluation bars that are worked out.

The work is done by the scope's `analysis`. Where that gives up, the checker reads the step again
without one: then `moments` takes an integral as a weighted sum.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from matcalc.expr import build
from matcalc.expr.nodes import Expr
from matcalc.notation.meaning import symbols
from matcalc.notation.meaning.attempt import Attempt, SlightDoubt
from matcalc.notation.meaning.drafts import Draft
from matcalc.notation.printing import show_name
from matcalc.parsing.scope import Statement
from matcalc.parsing.syntax import Syntax

INFINITY = build.symbol("∞")


def worked(attempt: Attempt, make: Callable[..., Expr], name: str, node: Syntax) -> Draft:
    """`make` is given the body, its variable, and the lower and the upper limit."""
    body, *limits = node.parts
    ends = [_end(attempt, one.bare) for one in reversed(limits)]
    written = [one.value for one in body.free() if one.kind == "name"]
    survey, definition = attempt.survey, attempt.scope.definitions.get(name)
    taken = {*survey.sizes, *survey.indices, *survey.bold, *(x for y in written for x in y.scripts)}
    others = {one.name for one in written} - {name}
    # It may be a count, a Wiener process or a distribution function; and j may be imaginary.
    if name in taken or name[0] in "WBF" or "j" in others:
        raise attempt.refusal(f"{show_name(name)} is no real variable", is_final=True)
    if repr(limits[0].bare) == repr(limits[1].bare):  # or that would mend any … = 0
        raise attempt.refusal("this range is empty", is_final=True)
    if definition and others & definition.letters:
        raise attempt.refusal("this substitution is only half made", is_final=True)
    x = attempt.scalar(build.symbol, f"{name}#{len(attempt.drafts)}")
    with attempt.binding({name: x}, {}):
        inside = attempt.read(body)
    for part in (inside, *ends):
        if not part.is_scalar:
            raise attempt.mismatch("this needs a number, not {}", part)
    return attempt.scalar(make, inside, x, *ends)


def _end(attempt: Attempt, node: Syntax) -> Draft:
    if node.kind == "negative":
        return attempt.scalar(build.neg, _end(attempt, node.parts[0].bare))
    return attempt.scalar(lambda: INFINITY) if node.kind == "infinity" else attempt.read(node)


def prepared(attempt: Attempt, statement: Statement) -> Statement:
    """Notes what only both sides together show. ∫ f dx = F + C says that f = F′."""
    trees = statement.left.tree, statement.right.tree
    left, right = (_letters(tree) for tree in trees)
    attempt.outside = left | right
    nodes = [node for tree in trees for node in tree.walk()]
    inside = {
        x for node in nodes if node.binds and node.kind != "at" for x in node.parts[0].names()
    }
    for name in sorted(inside & (left ^ right) - {*attempt.scope.definitions, "e", "pi"}):
        attempt.doubts.append(SlightDoubt(f"{show_name(name)} may vary, or have a value"))
    letters = {node.value.over[0] for node in nodes if is_indefinite(node)}
    if not letters:
        return statement

    def roots(names: Iterable[str]) -> set[str]:
        known = attempt.scope.definitions
        return {x for y in names for x in (_letters(known[y].body.tree) if y in known else [y])}

    # Unless x stands outside the integral too, that may be over a range that is left unsaid.
    variables = roots(letters) - {"e", "pi"}
    is_shown = len(letters) > 1 or variables <= roots(attempt.outside)
    is_read = all(x.kind not in ("opaque", "moment") or x.binds for x in nodes)
    if len(variables) != 1 or statement.sign != "=" or not (is_shown and is_read):
        raise attempt.refusal("this integral is not worked out", is_final=True)
    x = symbols.node_of(*variables)

    def rate(node: Syntax) -> Syntax:
        if is_indefinite(node):  # ∫ g du has the rate g·du/dx
            speed = Syntax("derivative", "∂", (symbols.node_of(*node.binds), x), *node.span)
            return Syntax("product", None, (*node.parts, speed), *node.span)
        inner = [part for part in node.parts if any(map(is_indefinite, part.walk()))]
        if not inner:
            return Syntax("derivative", "∂", (node, x), *node.span)
        if node.kind in ("sum", "negative", "group"):
            inner = list(node.parts)
        elif (
            (node.kind != "product" and node.value not in ("·", "*", "×"))
            or inner[1:]
            or any(variables <= roots(_letters(y)) for y in node.parts if y not in inner)
        ):
            raise attempt.refusal("the constant of this integral matters", is_final=True)
        parts = (rate(part) if part in inner else part for part in node.parts)
        return Syntax(node.kind, node.value, tuple(parts), *node.span)

    ours, theirs = (side._replace(tree=rate(side.tree)) for side in statement[::2])
    return Statement(ours, "=", theirs)


def _letters(tree: Syntax) -> set[str]:
    return {node.value.name for node in tree.free() if node.kind == "name"}


def is_indefinite(node: Syntax) -> bool:
    return node.kind == "moment" and node.value.is_integral and node.value.below.startswith(" d")
