"""An identity in the numerator layout: each derivative is the transpose of the handbook's."""

from __future__ import annotations

from dataclasses import replace

from matcalc.calculus.definitions import Definitions
from matcalc.checker.context import Context
from matcalc.checker.layouts import conventions_for
from matcalc.expr import build, nodes
from matcalc.identities.handbook import Identity
from matcalc.judge.steps import Step, read_step
from matcalc.notation.formula import Formula
from matcalc.notation.printing import show
from matcalc.simplify import tidy


def in_numerator_layout(identity: Identity) -> Identity:
    if not identity.left.startswith(r"\frac{\partial"):
        return identity
    scope = Context.starting_with(identity.entry.let, "denominator", [identity.right]).scope
    conventions, _ = conventions_for("denominator")
    read = read_step(Step(identity.left, "=", identity.right, scope, conventions))
    reading = read.reading
    # Names that the entry defines are kept, as in Xᵀ(p − y).
    formula = Formula("", read.relation.left, (), (), dict(reading.definitions), (), [])
    stated = Definitions(formula).folded(read.relation.right)
    has_products = stated.has(nodes.MatMul)
    if r"\partial" in identity.right and not has_products:
        return identity  # multiples of other derivatives, which turn along with this one
    turned = tidy(build.transpose(stated))
    if turned is tidy(stated):
        return identity
    latex, text = (show(turned, style, layout="numerator") for style in ("latex", "unicode"))
    return replace(identity, right=latex, right_text=text)
