"""What a left side is about, however it is spelled: ∇²f, ∂²f/∂x², f″(x) and H are one."""

from __future__ import annotations

import re
from typing import NamedTuple

from matcalc.checker.results import unmarked
from matcalc.judge.steps import Step
from matcalc.parsing.syntax import Syntax

_STARRED = re.compile(r"^([A-Z])\s*\^\{?\*\}?$")  # the best X, and not its adjoint
AT_OPTIMUM = ("*",)  # as in f(x*)


class Subject(NamedTuple):
    """What a result is about: for ∂²f/∂x∂y at (1, 2), f with (x, y) and (1, 2)."""

    name: str  # or a whole formula
    by: tuple[str, ...] = ()  # an empty name is the variable of a bare ∇
    at: tuple[str, ...] = ()
    is_formula: bool = False


def subject_of(step: Step, text: str) -> Subject | None:
    text = _STARRED.sub(r"\1", text)
    if not text or step.obstacle(text):
        return None
    tree, by = step.parse(text).tree.bare, tuple[str, ...]()
    while tree.kind == "derivative":
        by += tuple(_name(one) if one.kind != "all" else "" for one in tree.parts[1:])
        tree = tree.parts[0].bare
    at = tuple[str, ...]()
    if tree.kind == "call":
        by += ("",) * tree.value
        is_general = all(one.kind == "name" for one in tree.parts[1:])
        at = () if is_general else tuple(map(repr, tree.parts[1:]))
        if is_general and not by and any(unmarked(x.value) != x.value for x in tree.parts[1:]):
            at = AT_OPTIMUM
        tree = tree.parts[0]
    if tree.kind != "name":
        is_variance = tree.kind == "moment" and len(tree.parts) == 1
        return Subject(repr(tree).replace("moment:Cov", "moment:Var", is_variance), by, at, True)
    written = tree.value
    function = step.scope.definitions.get(written.base)
    if function and written.scripts and set(written.scripts) <= set(function.parameters):
        return Subject(written.base, tuple(sorted(by + written.scripts)), at)
    if written.base == "H" and not by and not step.scope.knows("H"):
        return Subject("".join(written.scripts) or "H", ("", ""), at)
    return Subject(unmarked(written).name, tuple(sorted(by)), at)


def _name(variable: Syntax) -> str:
    name = next((node.value.name for node in variable.walk() if node.kind == "name"), "")
    return f"{name}²" if variable.bare.kind == "power" else name
