"""Formulas as rational functions: of the variables, and of one more generator for each
exponential, logarithm, sine, cosine, root and irrational constant in them.

Exponentials, and angles, whose arguments are whole combinations of one another share generators,
so that e²ˣ is (eˣ)² and sin(x + y) is sin x cos y + cos x sin y. Any other relation between
generators is forgotten, which can only add solutions.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from flint import fmpq, fmpq_mat, fmpz_mat

from matcalc.algebra import polynomials as poly
from matcalc.algebra.algebraic import Algebraic, Number, roots_of_irreducible
from matcalc.algebra.budget import spend
from matcalc.algebra.cells import rational_between
from matcalc.algebra.numbers.arithmetic import Arithmetic
from matcalc.algebra.numbers.evaluation import (
    ARGUMENT,
    DEFINITIONS,
    decimal_formula,
    evaluate,
    is_numbered_root,
)
from matcalc.algebra.numbers.radicals import algebraic_formula, rational_formula
from matcalc.algebra.numbers.reals import Real, Undefined, formula_of, is_exact, terms_of
from matcalc.algebra.polynomials import Poly
from matcalc.budget import Undecided
from matcalc.expr import build, nodes
from matcalc.expr.nodes import Expr, Rational
from matcalc.expr.traverse import rewrite, substitute, walk
from matcalc.numeric.reals import rational

_HIGHEST_MULTIPLE = 24

Kind = Literal["variable", "exp", "log", "cos", "sin", "root", "algebraic", "constant", "other"]


class Ratio(NamedTuple):
    """A rational function in lowest terms, whose denominator has leading coefficient 1."""

    numerator: Poly
    denominator: Poly

    @staticmethod
    def reduced(numerator: Poly, denominator: Poly) -> Ratio:
        if denominator.is_zero():
            raise Undefined
        if not denominator.is_constant():
            spend(len(numerator) * len(denominator) / 20)
            shared = numerator.gcd(denominator)
            numerator, denominator = numerator / shared, denominator / shared
        scale = denominator.leading_coefficient()
        return Ratio(numerator / scale, denominator / scale)

    def plus(self, other: Ratio) -> Ratio:
        (a, b), (c, d) = self, other
        if b.is_one() and d.is_one():
            return Ratio(a + c, b)
        return Ratio.reduced(poly.times(a, d) + poly.times(c, b), poly.times(b, d))

    def times(self, other: Ratio) -> Ratio:
        (a, b), (c, d) = self, other
        if b.is_one() and d.is_one():
            return Ratio(poly.times(a, c), b)
        return Ratio.reduced(poly.times(a, c), poly.times(b, d))

    def raised(self, exponent: int) -> Ratio:
        top, bottom = self if exponent >= 0 else Ratio.reduced(self.denominator, self.numerator)
        count = abs(exponent)
        bottom = bottom if bottom.is_one() else poly.raised(bottom, count)
        return Ratio(poly.raised(top, count), bottom)

    def derivative(self, variable: int) -> Ratio:
        a, b = self
        if b.is_one():
            return Ratio(a.derivative(variable), b)
        top = poly.times(a.derivative(variable), b) - poly.times(a, b.derivative(variable))
        return Ratio.reduced(top, poly.times(b, b))

    @property
    def signed(self) -> Poly:
        """A polynomial with the same sign, wherever this is defined."""
        return poly.times(self.numerator, self.denominator)


class Generator(NamedTuple):
    kind: Kind
    formula: Expr
    argument: Ratio | None = None  # of a function or a root
    relation: Poly | None = None  # which the generator satisfies, with earlier ones
    positive: tuple[Poly, ...] = ()  # which pick it out among the relation's solutions
    variables: frozenset[int] = frozenset()  # on which it depends


def _place_in_product(generator: Generator) -> int:
    """As people write them: constants, then letters such as a, then x and y, then functions."""
    if generator.kind == "variable":
        return 2 if generator.formula.data.name[0] in "xyzw" else 1
    return 3 if generator.variables else 0


def _elementary(node: Expr) -> Expr:
    if isinstance(node, nodes.Apply) and node.name in DEFINITIONS:
        return rewrite(substitute(DEFINITIONS[node.name], {ARGUMENT: node.arg}), _elementary)
    if isinstance(node, nodes.Power) and not isinstance(node.exponent, nodes.Number):
        return build.apply("exp", build.mul(node.exponent, build.apply("log", node.base)))
    return node


def _is_atom(node: Expr) -> bool:
    if type(node) is nodes.Power:
        exponent = node.args[1]
        return type(exponent) is not nodes.Number or type(exponent.data) is not int
    return type(node) not in (nodes.Add, nodes.Mul, nodes.Number)


class _Ratios(Arithmetic[Ratio]):
    """Every part that is not rational has been given its generators beforehand."""

    def __init__(self, variables: Sequence[Expr], ring: Any) -> None:
        self._constant, self._one = ring.constant, ring.constant(1)
        self.known = {v: Ratio(ring.gen(at), self._one) for at, v in enumerate(variables)}

    def leaf(self, node: Expr) -> Ratio:
        value = node.data
        return Ratio(self._constant(value if type(value) is int else rational(value)), self._one)

    def add(self, terms: list[Ratio]) -> Ratio:
        tops, bottoms = zip(*terms, strict=True)
        if bottoms.count(self._one) == len(terms):
            return Ratio(functools.reduce(operator.add, tops), self._one)
        return functools.reduce(Ratio.plus, terms)

    def multiply(self, factors: list[Ratio]) -> Ratio:
        return functools.reduce(Ratio.times, factors)

    def power(self, base: Ratio, exponent: Rational) -> Ratio:
        assert isinstance(exponent, int)
        return base.raised(exponent)

    def apply(self, name: str, argument: Ratio) -> Ratio:
        raise Undecided(f"{name} was not lifted")


class Lifting:
    """`ratios` holds the formulas. The variables are the first generators."""

    def __init__(self, formulas: Sequence[Expr], variables: Sequence[Expr]) -> None:
        self.variables = list(variables)
        self.generators = [
            Generator("variable", v, variables=frozenset({at})) for at, v in enumerate(variables)
        ]
        order = walk(*formulas)
        atoms = [node for node in order if _is_atom(node) and node not in self.variables]
        if atoms:
            formulas = [rewrite(formula, _elementary) for formula in formulas]
            order = walk(*formulas)
            atoms = [node for node in order if _is_atom(node) and node not in self.variables]
        spend(len(order) * (1 + len(atoms) / 10))
        self.ring = poly.ring(len(variables) + 3 * len(atoms) + 4 * bool(atoms))
        self._one = self.ring.constant(1)
        arithmetic = _Ratios(variables, self.ring)
        self._known, self._ratio = arithmetic.known, arithmetic.of
        if atoms:
            self._lift_atoms(order, formulas)
        self.ratios = [self._ratio(formula) for formula in formulas]

    @property
    def is_rational(self) -> bool:
        return len(self.generators) == len(self.variables)

    @property
    def parts(self) -> list[tuple[Expr, Ratio]]:
        """The sums inside the formulas."""
        return [pair for pair in self._known.items() if isinstance(pair[0], nodes.Add)]

    def variables_under(self, *polys: Poly) -> list[int]:
        used = poly.variables_in(*polys)
        return sorted({v for at in used for v in self.generators[at].variables})

    def closure(self, *polys: Poly) -> list[int]:
        """The generators in the polynomials, with those to which relations tie them."""
        used = set(poly.variables_in(*polys))
        for at in reversed(range(len(self.variables), len(self.generators))):
            generator = self.generators[at]
            if generator.kind == "sin" and at - 1 in used:
                used.add(at)
            if at in used and generator.relation is not None:
                used.update(poly.variables_in(generator.relation))
        return sorted(used)

    def relations(self, used: Sequence[int]) -> list[Poly]:
        return [r for at in used if (r := self.generators[at].relation) is not None]

    def is_plainly_positive(self, p: Poly, given: Sequence[Poly] = ()) -> bool:
        """No term is negative and one is positive, wherever the given polynomials are positive."""
        positive = [*given, *(q for generator in self.generators for q in generator.positive)]
        is_positive = [generator in positive for generator in self.ring.gens()]
        others = [[e for at, e in enumerate(m) if e and not is_positive[at]] for m in p.monoms()]
        return (
            all(c > 0 for c in p.coeffs())
            and [] in others
            and not any(e % 2 for exponents in others for e in exponents)
        )

    def formula(self, p: Poly, replacements: Mapping[int, Expr] | None = None) -> Expr:
        parts = {at: generator.formula for at, generator in enumerate(self.generators)}
        parts |= replacements or {}
        order = sorted(parts, key=lambda at: _place_in_product(self.generators[at]))
        spend(len(p) * 3)
        terms = [
            build.mul(
                rational_formula(coefficient),
                *(build.power(parts[at], build.number(int(m[at]))) for at in order if m[at]),
            )
            for m, coefficient in p.terms()
        ]
        return build.add(*terms) if terms else build.ZERO

    def factored_formula(self, p: Poly) -> Expr:
        if p.is_constant():
            return self.formula(p)
        factors = poly.factors_with_powers(p)
        scale = p.leading_coefficient() / math.prod(
            f.leading_coefficient() ** k for f, k in factors
        )
        powers = (
            build.power(self.formula(f), build.number(k))
            for f, k in sorted(factors, key=lambda f: (len(f[0]), str(f[0])))
        )
        return build.mul(rational_formula(scale), *powers)

    def ratio_formula(self, ratio: Ratio) -> Expr:
        return build.div(self.formula(ratio.numerator), self.formula(ratio.denominator))

    def _whole(self, p: Poly) -> Ratio:
        return Ratio(p, self._one)

    def _next(self) -> Poly:
        if len(self.generators) == self.ring.nvars():
            raise Undecided("the formula has too many constants")
        return self.ring.gen(len(self.generators))

    def _adjoin(self, generator: Generator) -> Ratio:
        for at, old in enumerate(self.generators):
            if old.formula is generator.formula:
                return self._whole(self.ring.gen(at))
        new = self._next()
        if generator.argument is not None:
            under = frozenset(self.variables_under(*generator.argument))
            generator = generator._replace(variables=under)
        self.generators.append(generator)
        return self._whole(new)

    def _lift_atoms(self, order: Sequence[Expr], formulas: Sequence[Expr]) -> None:
        """From the inside out, all atoms of one depth together."""
        depths: dict[Expr, int] = dict.fromkeys(self.variables, 0)  # of what is not constant
        levels: dict[int, list[Expr]] = {}
        constants = []
        for node in order:
            inner = [depths[arg] for arg in node.args if arg in depths]
            if inner and not is_numbered_root(node):
                depths[node] = max(inner) + _is_atom(node)
                constants += [arg for arg in node.args if arg not in depths]
                if _is_atom(node):
                    levels.setdefault(depths[node], []).append(node)
        constants += [formula for formula in formulas if formula not in depths]
        for node in constants:
            self._known[node] = self._constant(evaluate(node))
        for _, level in sorted(levels.items()):
            self._lift_exponentials([node for node in level if node.data == "exp"])
            self._lift_angles([node for node in level if node.data in ("sin", "cos")])
            self._lift_roots([node for node in level if isinstance(node, nodes.Power)])
            for node in level:
                if node not in self._known:
                    argument = self._ratio(node.args[0])
                    kind: Kind = "log" if node.data == "log" else "other"
                    self._known[node] = self._applied(kind, node.data, argument)

    def _applied(self, kind: Kind, name: str, argument: Ratio) -> Ratio:
        formula = build.apply(name, self.ratio_formula(argument))
        if not self.variables_under(*argument):
            return self._constant(evaluate(formula))
        positive = (self._next(),) if kind == "exp" else ()
        relation = None
        if kind == "sin":
            relation = self._next() ** 2 + self.ring.gen(len(self.generators) - 1) ** 2 - 1
        return self._adjoin(Generator(kind, formula, argument, relation, positive))

    def _constant(self, value: Real) -> Ratio:
        if not is_exact(value):
            return self._adjoin(Generator("constant", decimal_formula(value)))
        ratio = self._whole(self._one * 0)
        for term, coefficient in terms_of(value).items():
            part = self._whole(self._algebraic(coefficient))
            for atom, exponent in term:
                formula = (
                    formula_of(atom.to_the(fmpq(1, exponent.q))) if exponent.q > 1 else atom.formula
                )
                positive = (self._next(),) if atom.is_positive else ()
                generator = self._adjoin(Generator("constant", formula, positive=positive))
                part = part.times(generator.raised(int(exponent.p)))
            ratio = ratio.plus(part)
        return ratio

    def _algebraic(self, x: Number) -> Poly:
        if not isinstance(x, Algebraic):
            return self._one * x
        new, index = self._next(), x.field.index
        roots = [None, *roots_of_irreducible(x.field.modulus), None]
        low = rational_between(roots[index], roots[index + 1])
        high = rational_between(roots[index + 1], roots[index + 2])
        generator = Generator(
            "algebraic",
            algebraic_formula(x.field.generator),
            relation=poly.from_univariate(x.field.modulus, new),
            positive=(new - low, high - new),
        )
        return poly.from_univariate(x.poly, self._adjoin(generator).numerator)

    def _lattice(self, arguments: list[Ratio]) -> tuple[list[Ratio], list[list[int]]]:
        """A basis for the arguments, and each of them as a whole combination of it."""
        common = math.prod(poly.distinct(a.denominator for a in arguments), start=self._one)
        rows = [(a.numerator * (common / a.denominator)).to_dict() for a in arguments]
        columns = sorted(
            {m for row in rows for m in row},
            key=lambda m: (
                not self.variables_under(self.ring.from_dict({m: 1})),
                -sum(m),
                [-e for e in m],
            ),
        )
        if not columns:
            return [], [[] for _ in arguments]
        spend(len(rows) ** 2 * len(columns))
        whole, scale = fmpq_mat([[row.get(m, 0) for m in columns] for row in rows]).numer_denom()
        basis = [row for row in whole.hnf().tolist() if any(row)]
        spanning = fmpq_mat(fmpz_mat(basis))
        combinations = (spanning * spanning.transpose()).solve(spanning * whole.transpose())
        multiples = [[int(c.p) for c in row] for row in combinations.transpose().tolist()]
        if max(sum(map(abs, row)) for row in multiples) > _HIGHEST_MULTIPLE:
            return arguments, [[int(a is b) for b in arguments] for a in arguments]
        polys = [self.ring.from_dict(dict(zip(columns, row, strict=True))) for row in basis]
        return [Ratio.reduced(p / scale, common) for p in polys], multiples

    def _split_logarithms(self, argument: Ratio) -> tuple[Ratio, Ratio]:
        """exp(n·log u + v) is uⁿ·exp(v): this gives uⁿ and v."""
        factor = self._whole(self._one)
        for at in poly.variables_in(argument.numerator) if argument.denominator.is_one() else ():
            generator, log = self.generators[at], self.ring.gen(at)
            multiple = argument.numerator[log.monomial(0)]
            if generator.kind == "log" and generator.argument and multiple.q == 1:
                factor = factor.times(generator.argument.raised(int(multiple.p)))
                argument = self._whole(argument.numerator - log * multiple)
        return factor, argument

    def _lift_exponentials(self, atoms: Sequence[Expr]) -> None:
        split = [self._split_logarithms(self._ratio(node.args[0])) for node in atoms]
        basis, multiples = self._lattice([rest for _, rest in split])
        generators = [
            factor.times(self._applied("exp", "exp", rest))
            for factor, rest in map(self._split_logarithms, basis)
        ]
        for node, (factor, _), row in zip(atoms, split, multiples, strict=True):
            self._known[node] = factor
            for generator, multiple in zip(generators, row, strict=True):
                self._known[node] = self._known[node].times(generator.raised(multiple))

    def _lift_angles(self, atoms: Sequence[Expr]) -> None:
        basis, multiples = self._lattice([self._ratio(node.args[0]) for node in atoms])
        turns = [(self._applied("cos", "cos", a), self._applied("sin", "sin", a)) for a in basis]
        minus = self._whole(-self._one)
        for node, row in zip(atoms, multiples, strict=True):
            cosine, sine = self._whole(self._one), self._whole(self._one * 0)
            for (c, s), multiple in zip(turns, row, strict=True):
                s = s if multiple > 0 else s.times(minus)
                for _ in range(abs(multiple)):
                    cosine, sine = (
                        cosine.times(c).plus(sine.times(s).times(minus)),
                        sine.times(c).plus(cosine.times(s)),
                    )
            self._known[node] = cosine if node.data == "cos" else sine

    def _lift_roots(self, atoms: Sequence[nodes.Power]) -> None:
        bases = [self._ratio(node.base) for node in atoms]
        for node, base in zip(atoms, bases, strict=True):
            exponents = [a.exponent.data for a, b in zip(atoms, bases, strict=True) if b == base]
            order = math.lcm(*(exponent.denominator for exponent in exponents))
            exponent = node.exponent.data
            if order > _HIGHEST_MULTIPLE:
                whole, part = divmod(exponent, 1)
                self._known[node] = self._root(base, rational(part), False).times(
                    base.raised(whole)
                )
            else:
                whole, part = (
                    divmod(int(exponent * order), order)
                    if exponent > 0
                    else (0, int(exponent * order))
                )
                root = self._root(base, fmpq(1, order), True)
                self._known[node] = root.raised(part).times(base.raised(whole))

    def _root(self, base: Ratio, exponent: fmpq, is_tied: bool) -> Ratio:
        formula = build.power(self.ratio_formula(base), rational_formula(exponent))
        if not self.variables_under(*base):
            return self._constant(evaluate(formula))
        new = self._next()
        if not is_tied:
            return self._adjoin(Generator("other", formula, base, None, (new,)))
        relation = new ** int(exponent.q) * base.denominator - base.numerator
        return self._adjoin(Generator("root", formula, base, relation, (new,)))


def rational_function(formula: Expr, variables: Sequence[Expr]) -> Ratio | None:
    """The formula over ℚ, with `variables[i]` as generator i; None if it is not rational."""
    parts = walk(formula)
    if not all(map(variables.__contains__, filter(_is_atom, parts))):
        return None
    spend(len(parts))
    return _Ratios(variables, poly.ring(len(variables))).of(formula)
