"""From a formula's text to its derivative."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from matcalc.calculus import derive
from matcalc.calculus.differential import differential as differential_in
from matcalc.calculus.layers import with_layers
from matcalc.calculus.result import Derivative, Operation, Part
from matcalc.calculus.spectra import require_closed_form
from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.nodes import Expr, Symbol
from matcalc.guard import guarded
from matcalc.notation.formula import Formula, read
from matcalc.notation.printing import Layout
from matcalc.simplify import tidy

Group = tuple[Expr, ...]


@guarded
def grad(expr: Any, wrt: Any = None, let: str = "", layout: Layout | None = None) -> Derivative:
    """The gradient of a scalar formula, in the shape of the variable.

    `wrt` is a name or a comma-separated list of names, and may be left out where there is one
    sensible choice. `let` holds declarations, definitions and hypotheses. With `layout`, this is
    ∂f/∂x in that layout, so that "numerator" gives the transpose of the gradient.

    >>> print(grad("x'Ax", "x", let="A: symmetric"))
    2Ax
    """
    if layout is not None:
        _require_layout(layout)
    formula = read(expr, wrt, let, expect="scalar", variables="one")
    return _derivative("grad", formula, layout, layout == "numerator")


@guarded
def jacobian(expr: Any, wrt: Any = None, let: str = "", layout: Layout = "numerator") -> Derivative:
    """The Jacobian. Matrices, as values or as variables, enter with their columns stacked.

    In numerator layout each row belongs to one entry of the value; "denominator" is its transpose.

    >>> print(jacobian("A x", "x", layout="denominator"))
    Aᵀ
    """
    _require_layout(layout)
    formula = read(expr, wrt, let, variables="one")
    return _derivative("jacobian", formula, layout, layout == "denominator")


@guarded
def hessian(expr: Any, wrt: Any = None, let: str = "") -> Derivative:
    """The Hessian of a scalar formula. Several array variables give its blocks, row by row.

    >>> print(hessian("‖Xθ − y‖²", "θ"))
    2XᵀX
    """
    return _derivative("hessian", read(expr, wrt, let, expect="scalar", variables="one"))


@guarded
def differential(expr: Any, wrt: Any = None, let: str = "") -> Derivative:
    """The differential, in terms of dX for each variable X.

    >>> print(differential("inv(X)", "X"))
    −X⁻¹ dX X⁻¹
    """
    formula = read(expr, wrt, let, variables="one")
    function, variables = with_layers(formula.expr), formula.variables
    plain = [x for x in variables if isinstance(x, Symbol)]
    if function.is_scalar and len(plain) == len(variables):
        part = Part(build.add(*(_collected_term(formula, x) for x in plain)), variables)
    else:
        part = _part(formula, differential_in(function, variables), variables)
    return Derivative("differential", formula, [part])


def _collected_term(formula: Formula, variable: Symbol) -> Expr:
    """tr(Gᵀ dX), the form from which the gradient can be read off."""
    turned = tidy(
        build.transpose(derive.gradient(with_layers(formula.expr), variable)), formula.hypotheses
    )
    require_closed_form(turned)
    return build.trace(build.matmul(turned, build.differential_of(variable)))


def _require_layout(layout: object) -> None:
    if layout not in ("numerator", "denominator"):
        raise MatcalcError(f"there is no layout {layout!r}", hint="use numerator or denominator")


def _groups(formula: Formula) -> Sequence[Group]:
    """Scalar variables make one explicit vector or matrix together; arrays get a part each."""
    variables = formula.variables
    if len(variables) > 1 and all(variable.is_scalar for variable in variables):
        return [variables]
    return list(zip(variables))


def _derivative(
    operation: Operation, formula: Formula, layout: Layout | None = None, transposed: bool = False
) -> Derivative:
    function, groups, parts = with_layers(formula.expr), _groups(formula), []
    for by, then_by in itertools.product(groups, groups if operation == "hessian" else [()]):
        untidy = derive.by_group(operation, function, by, then_by)
        parts.append(_part(formula, untidy, by, then_by, transposed))
    return Derivative(operation, formula, parts, layout)


def _part(
    formula: Formula, untidy: Expr, by: Group, then_by: Group = (), transposed: bool = False
) -> Part:
    expr = tidy(build.transpose(untidy) if transposed else untidy, formula.hypotheses)
    require_closed_form(expr)
    return Part(expr, by, then_by, transposed)
