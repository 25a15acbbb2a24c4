"""Statements of a problem with spectral operations, each of which implies it."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from matcalc.expr import build, facts, nodes, spectra
from matcalc.expr.build import matmul, transpose
from matcalc.expr.conditions import Relation, domain_conditions
from matcalc.expr.nodes import Expr, Symbol
from matcalc.expr.properties import Property
from matcalc.expr.spectra import REAL_POWER, WHOLE_POWER, is_a, spectral
from matcalc.expr.traverse import free_indices, rewrite, substitute, symbols_in, walk
from matcalc.prover import restating, sequences
from matcalc.prover.parts import closed_parts
from matcalc.prover.restating import Problem, unused_name
from matcalc.prover.spectra import lemmas
from matcalc.prover.spectra.identities import Equal, standard_form

_LARGEST_DENOMINATOR = 6
_AS_PROPERTIES = ("positive definite", "positive semidefinite", "integer")
_FROM_ZERO = {Property.POSITIVE, Property.NONNEGATIVE}
_OF_FUNCTIONS = (Property.SYMMETRIC, Property.POSITIVE_SEMIDEFINITE, Property.INVERTIBLE)


def restatements(given: Problem, is_proved: Callable[[Problem], bool]) -> Iterator[Problem]:
    """Cheapest first. `is_proved` settles side questions, such as whether two matrices commute."""
    given = _with_named_eigenvectors(_with_conditions_declared(given))
    for problem in dict.fromkeys([restating.with_symbols_eliminated(given), given]):
        plain = tuple(h for h in problem.hypotheses if not spectra.has_spectra(h[0], h[2]))

        @functools.cache
        def equal(left: Expr, right: Expr, known: tuple[Relation, ...] = plain) -> bool:
            return is_proved(Problem(Relation(left, "=", right), known))

        def standard(formula: Expr) -> Expr:
            return standard_form(formula, equal)

        problem = _mapped(problem, standard)
        parts = walk(*problem.sides)
        if not spectra.has_spectra(*problem.sides):
            yield problem
            continue
        yield _with_functions_as_symbols(_with_lemmas(problem, standard), equal)
        if diagonalized := _diagonalized(problem):
            yield _mapped(diagonalized, standard)
        if any(is_a(part, spectra.NORM_1, spectra.NORM_INF) for part in parts):
            yield _mapped(problem, lambda side: rewrite(side, _with_line_sums))


def inductions(given: Problem) -> Iterator[list[Problem]]:
    """Lists of problems about whole powers. Each list implies the problem."""
    if not any(is_a(part, WHOLE_POWER) for part in walk(*given.sides)):
        return
    granted = set(domain_conditions(*given.sides))
    for parts in itertools.chain(sequences.restatements(given), _by_exponent(given)):
        needed = domain_conditions(*(side for part in parts for side in part.sides))
        if granted.issuperset(needed):
            yield parts


def _by_exponent(given: Problem) -> Iterator[list[Problem]]:
    """Aᵏ = F(k), if F(1) = A and F(k + 1) = A F(k). For k < 0 too, as A is invertible there."""
    left, sign, right = given.claim
    for power, value in ((left, right), (right, left)):
        if sign != "=" or not is_a(power, WHOLE_POWER):
            continue
        a, k = power.args
        conditions = [x for x, need in domain_conditions(value) if need != "integer"]
        if isinstance(k, Symbol) and k not in symbols_in(a, *conditions, *given.sides[2:]):
            whole = build.symbol(k.name, k.shape, {Property.INTEGER, *k.properties & _FROM_ZERO})
            first = build.ONE if facts.is_positive(k) else build.ZERO
            base, now, after = (
                substitute(value, {k: at}) for at in (first, whole, build.add(whole, build.ONE))
            )
            claims = [(build.matrix_power(a, int(first.value)), base), (matmul(a, now), after)]
            yield [Problem(Relation(x, "=", y), given.hypotheses) for x, y in claims]


def _mapped(problem: Problem, change: Callable[[Expr], Expr]) -> Problem:
    claim, *hypotheses = (
        Relation(change(left), sign, change(right))
        for left, sign, right in (problem.claim, *problem.hypotheses)
    )
    return Problem(claim, tuple(hypotheses))


def _with_line_sums(node: Expr) -> Expr:
    return spectra.by_line_sums(node) if is_a(node, spectra.NORM_1, spectra.NORM_INF) else node


def _with_conditions_declared(problem: Problem) -> Problem:
    """A problem with A^(1/2) in it speaks only of a positive semidefinite A."""
    declared: dict[Expr, Symbol] = {}
    for x, requirement in domain_conditions(*problem.sides):
        if isinstance(x, Symbol) and requirement in _AS_PROPERTIES:
            properties = {*declared.get(x, x).properties, Property(requirement)}
            name = unused_name(x.name, *problem.sides, *declared.values())
            declared[x] = build.symbol(name, x.shape, properties)
    return problem.replacing({**declared})


def _with_named_eigenvectors(problem: Problem) -> Problem:
    """Where v_max(A) is defined, a unit q with Aq = λ_max(A)q is that, but for its sign."""
    parts = closed_parts(*problem.sides)
    for own in (x for x in parts if is_a(x, spectra.V_MAX, spectra.V_MIN)):
        value = spectral(spectra.VALUES_OF_VECTORS[own.data], *own.args)
        for q in (x for x in parts if x.shape == own.shape):
            sides = matmul(*own.args, q), build.mul(value, q)
            is_stated = any(
                h.sign == "=" and {h[0], h[2]} == set(sides) for h in problem.hypotheses
            )
            if is_stated and facts.declared(q, Property.ORTHONORMAL_COLUMNS):
                sign = build.symbol(unused_name("±#", *problem.sides), properties=[Property.SIGNS])
                problem = problem.replacing({own: build.mul(sign, q)})
    return problem


def _with_lemmas(problem: Problem, standard: Callable[[Expr], Expr]) -> Problem:
    parts = closed_parts(*problem.sides)
    own = [part for part in parts if isinstance(part, nodes.Spectral)]
    known = [lemma for part in own for lemma in lemmas.equations(part)]
    if problem.claim.sign != "=":
        known += lemmas.inequalities(parts)
    for function in own:
        if is_a(function, *spectra.FUNCTIONS):
            known += _on_eigenvectors(function, problem.hypotheses)
    known = [Relation(standard(left), sign, standard(right)) for left, sign, right in known]
    useful = dict.fromkeys(one for one in known if one.left is not one.right)
    return Problem(problem.claim, (*problem.hypotheses, *useful))


def _on_eigenvectors(function: Expr, hypotheses: Sequence[Relation]) -> Iterator[Relation]:
    """Av = λv gives f(A)v = f(λ)v. Only where f(λ) is defined anyway, as v may be 0."""
    a, *exponent = function.args
    is_natural = exponent and facts.is_integer(exponent[0]) and facts.is_positive(exponent[0])
    if not (function.data == spectra.EXPM or is_natural):
        return
    scale, core = build.split_scalars(a)
    for left, sign, right in hypotheses:
        for image, multiple in ((left, right), (right, left)) if sign == "=" else ():
            value, v = build.split_scalars(multiple)
            if v.shape.rows == a.shape.cols and image is matmul(core, v):
                factor = spectra.on_entries(function.data, build.mul(*scale, *value), *exponent)
                yield Relation(matmul(function, v), "=", build.mul(factor, v))


# Functions of a matrix as symbols


def _split_exponent(exponent: Expr) -> tuple[Expr, Fraction]:
    """As a part with symbols, and a number."""
    terms = exponent.args if isinstance(exponent, nodes.Add) else (exponent,)
    number = sum(Fraction(term.value) for term in terms if isinstance(term, nodes.Number))
    others = [term for term in terms if not isinstance(term, nodes.Number)]
    return build.add(build.ZERO, *others), Fraction(number)


def _with_fewest_powers(problem: Problem) -> Problem:
    """Aᵏ⁺¹ beside Aᵏ is AᵏA, and all the roots of A are powers of one, R with Rᵠ = A."""
    groups: dict[tuple[str, Expr, Expr], dict[Expr, Fraction]] = {}
    for part in closed_parts(*problem.sides):
        if is_a(part, WHOLE_POWER, REAL_POWER):
            symbolic, number = _split_exponent(part.args[1])
            groups.setdefault((part.data, part.args[0], symbolic), {})[part] = number
    replacements: dict[Expr, Expr] = {}
    relations = []
    for (_, a, symbolic), numbers in groups.items():
        if not build.is_zero(symbolic):
            least = min(numbers, key=numbers.__getitem__)
            for part, number in numbers.items():
                if (gap := number - numbers[least]).denominator == 1:
                    replacements[part] = matmul(least, build.matrix_power(a, int(gap)))
            continue
        degree = math.lcm(*(number.denominator for number in numbers.values()))
        if degree <= _LARGEST_DENOMINATOR:
            root = spectra.root(a, Fraction(1, degree))
            relations.append(Relation(a, "=", build.matrix_power(root, degree)))
            for part, number in numbers.items():
                replacements[part] = build.matrix_power(root, int(number * degree))
    whole = Problem(problem.claim, (*problem.hypotheses, *relations))
    return _mapped(whole, lambda side: substitute(side, replacements))


def _with_functions_as_symbols(problem: Problem, equal: Equal) -> Problem:
    """Each commutes with its matrix, and with the other functions of that."""
    problem = _with_fewest_powers(problem)
    functions = [x for x in closed_parts(*problem.sides) if is_a(x, *spectra.FUNCTIONS)]
    stem = unused_name("f#", *problem.sides)
    symbols: dict[Expr, Expr] = {}
    known = []
    for count, function in enumerate(functions):
        properties = [one for one in _OF_FUNCTIONS if facts.TESTS[one](function)]
        symbols[function] = build.symbol(f"{stem}{count}", function.shape, properties)
        is_root = is_a(function, REAL_POWER) and isinstance(function.args[1], nodes.Number)
        core = build.split_scalars(function.args[0])[1]
        # With a factor that may be 0, only the exponential is sure to commute with the core.
        partner = core if function.data == spectra.EXPM else function.args[0]
        if not (is_root and isinstance(partner, Symbol)):
            known.append(Relation(matmul(function, partner), "=", matmul(partner, function)))
    for f, g in itertools.combinations(functions, 2):
        a, b = f.args[0], g.args[0]
        if a.shape == b.shape and (spectra.commute(a, b) or equal(matmul(a, b), matmul(b, a))):
            known.append(Relation(matmul(f, g), "=", matmul(g, f)))
    whole = Problem(problem.claim, (*problem.hypotheses, *known))
    return _mapped(whole, lambda side: substitute(side, symbols))


# The spectral theorem


def _diagonalized(problem: Problem) -> Problem | None:
    """With Q diag(λ) Qᵀ for a symmetric symbol that stands in a spectral operation."""
    inside = [x.args[0] for x in walk(*problem.sides) if isinstance(x, nodes.Spectral)]
    symmetric = [x for x in symbols_in(*inside) if not x.is_scalar and facts.is_symmetric(x)]
    if len(symmetric) != 1 or symmetric[0].over or free_indices(*inside):
        return None
    (a,) = symmetric
    own = spectral(spectra.EIGENVALUES, a)
    signs = [one for one in (Property.POSITIVE, Property.NONNEGATIVE) if facts.TESTS[one](own)]
    values = build.symbol(unused_name("λ#", *problem.sides), own.shape, signs)
    q = build.symbol(unused_name("Q#", *problem.sides), a.shape, [Property.ORTHOGONAL])

    def with_spectrum(column: Expr) -> Expr:
        return matmul(q, build.diagonal_matrix(column), transpose(q))

    replacements = {own: values, a: with_spectrum(values)}
    if Property.POSITIVE in signs:
        replacements[build.inverse(a)] = with_spectrum(build.div(build.ONE, values))
    return _mapped(problem, lambda side: substitute(side, replacements))
