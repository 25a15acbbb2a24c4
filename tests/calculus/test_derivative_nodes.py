"""A derivative is a node, so that differences can vouch for what the rules make of it."""

import pytest

import matcalc as mc
from matcalc.calculus import derive, rules
from matcalc.calculus.derive import carried_out, derivatives_in
from matcalc.expr import build, nodes
from matcalc.expr.conditions import Relation
from matcalc.expr.derivatives import derivative
from matcalc.expr.sizes import Index, shape, size
from matcalc.expr.traverse import free_indices, reindex, substitute, symbols_in
from matcalc.numeric.differences import confirms
from matcalc.prover.scheduler import prove

x, y = build.symbol("x"), build.symbol("y")
v = build.symbol("v", shape("n"))
i, k = Index("i", size("n")), Index("k", size("n"))


def test_substituting_for_the_variable_evaluates_at_a_point():
    slope = derivative(build.apply("sin", x), x)
    at_square = substitute(slope, {x: build.mul(y, y)})
    assert symbols_in(at_square) == [y]
    assert carried_out(at_square) is build.apply("cos", build.mul(y, y))


def test_a_substituted_value_is_not_differentiated():
    partial = derivative(build.mul(x, y), x)
    assert carried_out(substitute(partial, {y: x})) is x


def test_indices_under_a_derivative_are_free_and_can_be_renamed():
    slope = derivative(build.inner(v, v), build.entry(v, i))
    assert free_indices(slope) == [i]
    twice = build.mul(build.TWO, build.entry(v, k))
    assert prove(Relation(reindex(slope, {i: k}), "=", twice))
    assert not prove(Relation(slope, "=", twice))


def test_each_of_two_nested_derivatives_is_confirmed():
    found = derivatives_in(derivative(derivative(build.apply("sin", x), x), x))
    assert list(found.values()) == [build.apply("cos", x), build.neg(build.apply("sin", x))]
    assert confirms(found)
    assert not confirms({node: build.neg(value) for node, value in found.items()})


@pytest.fixture
def flip(monkeypatch):
    """Gives a rule the wrong sign."""

    def flipped(key):
        rule = rules.RULES[key]
        broken = rule._replace(formula=lambda node, d: build.neg(rule.formula(node, d)))
        monkeypatch.setitem(rules.RULES, key, broken)
        derive._worked.cache_clear()

    yield flipped
    derive._worked.cache_clear()


@pytest.mark.parametrize(
    ("key", "left", "right"),
    [
        (nodes.Inverse, r"\nabla_X tr(X^{-1})", "(-X^{-T} X^{-T})"),
        (nodes.Inverse, "d(X^{-1})", "(-X^{-1} dX X^{-1})"),
        ("log det", r"\nabla_X \log\det X", "X^{-T}"),
        ("squared norm", r"\nabla_x \|Ax - b\|^2", "2A^T(Ax - b)"),
        (nodes.Apply, r"\frac{d}{dx} \sin(x^2)", r"2x \cos(x^2)"),
    ],
)
def test_a_broken_rule_neither_proves_a_false_derivative_nor_accuses_a_true_one(
    flip, key, left, right
):
    def verdicts():
        texts = (f"$${left} = {right}$$", f"$${left} = -{right}$$")
        return [claim.verdict for text in texts for claim in mc.check(text).claims]

    assert verdicts() == ["proved", "wrong"]
    flip(key)
    # A sketch uses no rule, so it may still refute the false one.
    assert verdicts() in (["unchecked", "unchecked"], ["unchecked", "wrong"])
