"""Statements about formulas: relations between two, and the conditions on which one relies."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from matcalc.expr import build, facts, nodes, spectra
from matcalc.expr.nodes import Expr
from matcalc.expr.properties import Property
from matcalc.expr.traits import traits_of
from matcalc.expr.traverse import walk

Sign = Literal["=", "≠", "≤", "<", "≥", ">", "⪰", "≻"]
Requirement = Literal[
    "invertible",
    "positive",
    "nonnegative",
    "nonzero",
    "full column rank",
    "full row rank",
    "positive definite",
    "positive semidefinite",
    "constant rank",
    "integer",
    "symmetric",
    "real",  # of the eigenvalues of a matrix
    "simple",  # of eigenvalues or singular values
]


class Relation(NamedTuple):
    """Two sides of one shape. ≤ and its kin compare entries; ⪰ and ≻ speak of definiteness."""

    left: Expr
    sign: Sign
    right: Expr


class Condition(NamedTuple):
    """`positive`, `nonnegative` and `nonzero` speak of every entry, for every free index."""

    subject: Expr
    requirement: Requirement

    @property
    def is_known(self) -> bool:
        """Whether the declarations already guarantee it."""
        return _TESTS[self.requirement](self.subject)


_TESTS: dict[str, Callable[[Expr], bool]] = {
    **{str(wanted): test for wanted, test in facts.TESTS.items()},
    "nonzero": facts.is_nonzero,
    "real": lambda x: not spectra.is_a(x, spectra.EIGENVALUES) or _has_real_spectrum(x.args[0]),
    "simple": lambda x: type(x) is not nodes.Spectral,
    "constant rank": lambda x: facts.has_full_column_rank(x) or facts.has_full_row_rank(x),
}


def _has_real_spectrum(a: Expr) -> bool:
    if facts.is_symmetric(a) or facts.declared(a, Property.TRIANGULAR):
        return True
    is_pair = isinstance(a, nodes.MatMul) and len(a.args) == 2
    is_pair = is_pair and all(map(facts.is_symmetric, a.args))
    return is_pair and any(map(facts.is_positive_semidefinite, a.args))


def is_natural(exponent: Expr) -> bool:
    """Of a whole number. A positive k has k − 1 ≥ 0."""
    terms = list(exponent.args) if isinstance(exponent, nodes.Add) else []
    if build.MINUS_ONE in terms:
        terms.remove(build.MINUS_ONE)
        return facts.is_positive(build.add(*terms))
    return facts.is_nonnegative(exponent)


def _needs_of_spectral(node: nodes.Spectral) -> Iterator[Condition]:
    name, a = node.name.removeprefix(spectra.FRECHET), node.args[0]
    if name in spectra.OF_EIGENVALUES:
        yield Condition(spectra.spectral(spectra.EIGENVALUES, a), "real")
    elif name in spectra.OF_EIGENVECTORS:
        yield Condition(spectra.spectral(spectra.VALUES_OF_VECTORS[name], a), "simple")
        if name != spectra.EIGENVECTORS:
            yield Condition(a, "symmetric")
    elif name == spectra.WHOLE_POWER:
        yield Condition(node.args[1], "integer")
        if not is_natural(node.args[1]):
            yield Condition(a, "invertible")
    elif name in (spectra.REAL_POWER, spectra.LOGM):
        takes_zero = node.name == spectra.REAL_POWER and facts.is_positive(node.args[1])
        yield Condition(a, "positive semidefinite" if takes_zero else "positive definite")


def needed_by(node: Expr) -> Iterator[Condition]:
    """What this one operation needs of its arguments in order to have a real value."""
    for subject, requirement in traits_of(node).needs(node):
        yield Condition(subject, requirement)
    if isinstance(node, nodes.Spectral):
        yield from _needs_of_spectral(node)
    elif isinstance(node, nodes.Power):
        exponent = node.exponent
        if not isinstance(exponent, nodes.Number):
            if not facts.is_integer(exponent):
                reaches_zero = facts.is_positive(exponent)
                yield Condition(node.base, "nonnegative" if reaches_zero else "positive")
            elif not facts.is_nonnegative(exponent):
                yield Condition(node.base, "nonzero")
        elif exponent.value.denominator != 1:
            yield Condition(node.base, "nonnegative" if exponent.value > 0 else "positive")
        elif exponent.value < 0:
            yield Condition(node.base, "nonzero")


def domain_conditions(*roots: Expr) -> list[Condition]:
    """What must hold for the formulas to be defined, beyond what is declared."""
    needed = dict.fromkeys(condition for node in walk(*roots) for condition in needed_by(node))
    return [condition for condition in needed if not condition.is_known]
