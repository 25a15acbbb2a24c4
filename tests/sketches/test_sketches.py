"""A true line holds in every sketch, and one slip in it is found where it was made."""

import random

import numpy as np
import pytest

from matcalc.parsing.parser import parse_in
from matcalc.parsing.scope import Scope
from matcalc.sketches.search import Claim, Setting
from matcalc.sketches.values import Fact


def tree(text):
    return parse_in(Scope(calculus=True), text).tree


def search(left, right, facts=(), premise=None):
    sides = tree(left), tree(right)
    rules = [Fact(tree(name), tree(value)) for name, value in facts]
    setting = Setting({rule.key: [rule] for rule in rules}, frozenset("n"), "x", {})
    claim = Claim(sides, sides[1:], premise and tuple(map(tree, premise)), origin="own")
    with np.errstate(all="ignore"):
        return list(setting.search([claim]))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("(Ax - b)^T(Ax - b)", "x^TA^TAx - 2b^TAx + b^Tb"),
        (r"\nabla_x \|Ax - b\|^2", "2A^T(Ax - b)"),
        (r"\sum_{i=1}^n (x_i - c)^2", r"\sum_{i=1}^n x_i^2 - 2c\sum_{i=1}^n x_i + nc^2"),
        (r"\sum_{i=1}^n ci", r"\frac{cn(n+1)}{2}"),
        ("Var(aX + b) + a + b", "a^2 (E[X^2] - E[X]^2) + a + b"),
        (r"\frac{d}{dx} f(x^2)", "2x f'(x^2)"),
        (r"\frac{d^2}{dx^2} \log(1 + e^x)", r"\sigma(x)(1 - \sigma(x))"),
        (r"\int (af(x) + g(x)) dx", r"a \int f(x) dx + \int g(x) dx"),
    ],
)
def test_a_true_line_holds_and_its_negative_is_mended_by_a_sign(left, right):
    assert [trial.holds for trial in search(left, right)] == [True]
    (trial,) = search(left, f"-({right})")
    assert not trial.holds
    assert trial.changes[0].is_of_sign


def test_only_the_facts_that_a_line_needs_are_put_in():
    facts = [("r", "y - ax"), ("a", "5"), ("g(t)", "t^2")]
    (trial,) = search("g(r)", "y^2 - 2axy + a^2x^2", facts)
    assert trial.holds
    assert {fact.key for fact in trial.facts} == {"g", "r"}


def test_either_root_satisfies_a_premise():
    for root in (r"\sqrt{ab}", r"-\sqrt{ab}"):
        assert [trial.holds for trial in search("x", root, premise=("x^2", "ab"))] == [True]


@pytest.mark.parametrize("seed", range(20))
def test_a_wrong_coefficient_of_a_product_is_solved_for(seed):
    rng = random.Random(seed)
    a, b, c, d = (rng.randint(2, 9) for _ in range(4))
    middle, slip = a * d + b * c, rng.randint(3, 9)
    right = f"{a * c}x^2 + {middle + slip}xy + {b * d}y^2"
    (trial,) = search(f"({a}x + {b}y)({c}x + {d}y)", right)
    mended = {one.node.value * one.by for one in trial.changes if one.node.kind == "number"}
    assert middle in mended
