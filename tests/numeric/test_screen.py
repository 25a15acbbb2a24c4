"""The quick screen that the diagnosis uses, and constant ratios."""

import pytest

from matcalc.expr import build
from matcalc.expr.conditions import Relation
from matcalc.expr.sizes import shape
from matcalc.notation.formula import read, read_relation
from matcalc.notation.printing import show
from matcalc.numeric.screen import Screen, fails_for_numbers, ratio

LET = "X: n×d; w: d; y: n; A, B: n×n; t: scalar"


def formula(text, let=LET):
    return read(text, let=let).expr


@pytest.mark.parametrize("let", [LET, "X: 5000x300; w: 300; y: 5000; t: scalar"])
def test_the_screen_keeps_only_equal_candidates(let):
    texts = ["X'Xw + X'y", "X'Xw - X'y", "X'(y - Xw)", "Xw - y", "t X'(Xw - y)", "((Xw - y)'X)'"]
    candidates = [formula(text, let) for text in texts]
    screen = Screen(formula("X'(Xw - y)", let))
    assert list(filter(screen.agrees, candidates)) == [candidates[1], candidates[5]]


def test_candidates_may_bring_symbols_sizes_functions_and_indices():
    screen = Screen(formula("tr(A)"))
    assert screen.agrees(formula("tr(A) + tr(CD) - tr(DC)", f"{LET}; C: p×q"))
    assert screen.agrees(formula("tr(A) + f(y) - f(y)", f"{LET}; f: R^n -> R"))
    assert screen.agrees(formula("tr(A) + y_i - y_i"))
    assert not screen.agrees(formula("tr(A) + y_i - y_j"))
    assert not screen.agrees(formula("tr(A) + y_9"))


def test_a_candidate_must_be_defined_somewhere():
    screen = Screen(formula("y"))
    assert screen.agrees(formula("exp(log(y))"))
    assert not screen.agrees(formula("inv(A - A)y"))
    assert not screen.agrees(formula("sqrt(y.^2)"))


def test_the_screen_respects_hypotheses():
    claim, hypotheses = read_relation("ABA = AAB", "A, B: n×n; AB = BA")
    assert Screen(claim.left, hypotheses).agrees(claim.right)
    assert not Screen(claim.left).agrees(claim.right)


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("2X'(Xw - y)", "X'y - X'Xw", "−2"),
        ("mean(y)", "sum(y)", "1/n"),
        ("d sum(exp(y))/(3n)", "sum(exp(y))", "d/(3n)"),
        ("tanh(y)", "4 sigmoid(2y) - 2", "½"),
        ("2y", "2.000000001y", "2000000000/2000000001"),
        ("AB", "BA", None),
        ("t y", "y", None),
        ("tr(A)", "tr(B)", None),
        ("pi y", "y", None),
        ("y - y", "y", None),
    ],
)
def test_ratio(left, right, expected):
    found = ratio(formula(left), formula(right))
    assert (found and show(found)) == expected


def test_ratio_can_use_given_scalars():
    t, y = build.symbol("t"), build.symbol("y", shape("n"))
    assert show(Screen(formula("2 t^3 y")).ratio(y, [t])) == "2t³"


def test_points_are_shared_only_with_a_reference_whose_domain_they_are_in():
    screen = Screen(formula("Ay"))
    assert screen.against(formula("By + y")).agrees(formula("y + By"))
    assert screen.agrees(formula("Ay"))
    assert screen.against(formula("log(y)")) is None


@pytest.mark.parametrize(
    ("left", "right", "fails"),
    [("AB", "2BA", True), ("AB", "B'A", False), ("[1 2; 3 4]", "[1 3; 2 4]", False)],
)
def test_a_claim_that_reordering_could_mend_does_not_fail_for_numbers(left, right, fails):
    assert fails_for_numbers(Relation(formula(left), "=", formula(right)), []) is fails
