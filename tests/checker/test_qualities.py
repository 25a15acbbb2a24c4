"""Conclusions in words: which sentences are claims, and what becomes of them."""

import pytest
from checker.labelled import twins

import matcalc as mc

INDEFINITE = "A = [1 2; 2 1], det A = -3. "


@pytest.mark.parametrize(("right", "slipped"), twins("twins_of_conclusions.txt"))
def test_the_right_one_holds_and_its_twin_does_not(right, slipped):
    assert mc.check(right.removeprefix("? ")).holds
    verdicts = [claim.verdict for claim in mc.check(slipped.removeprefix("? ")).claims]
    assert ("unchecked" if slipped.startswith("?") else "wrong") in verdicts


@pytest.mark.parametrize(
    "words",
    [
        "Hence we are done. So we set it to zero. Thus the proof is complete, as required.",
        "So it is enough to expand. Therefore the identity is true. So this is the answer.",
        "Is A therefore positive definite? Show that A is singular.",
        "So if A is positive definite, then A is singular.",
        "It does not follow that A is singular. So A is not necessarily singular.",
        "So suppose A is singular.",
        "So $x^TAx$ is a scalar.",
    ],
)
def test_these_conclude_nothing(words):
    assert [claim.verdict for claim in mc.check(INDEFINITE + words).claims] == ["assumed", "proved"]


@pytest.mark.parametrize(
    "text",
    [
        "$(s + 3)(s - 2) = s^2 + s - 6$. Therefore the system is stable.",
        "Soit $A = [1, 2; 2, 4]$. On a $\\det A = 0$. Donc $A$ est inversible.",
        "$(A + B)^T = A^T + B^T$, so A is symmetric.",  # it does not prove itself
        "$x + x = 2x$, so $x$ and $y$ are dependent.",
        "$x + x = 2x$, so $T$ is unbiased.",
        "A = [1 2; 2 4], det A = 2, so A is invertible",  # the slip is blamed once
        "A = [1 4; 0 1], det A = 1, so A is positive definite",
        "A = [2 0; 0 1], u = (1, 1), v = (1, -2), u^T A v = 0, so u and v are orthogonal",
        "Q = [0.71 -0.71; 0.71 0.71], tr Q = 1.42, so Q is orthogonal",
        "f(x) = 1/x, f'(x) = -1/x^2, so f is decreasing on (-1, 1)",
        "f(x) = x^2, f'(x) = 2x, so f is increasing",
        "f(x) = x^3, f'(x) = 3x^2, so f is strictly increasing on (-1, 1)",
        "f(x) = x^2, f'(x) = 2x, so f(-x) is increasing on (0, 1)",
        "f(x,y) = a x^2 + y^2, f_y = 2y, so (0, 0) is a local minimum",
    ],
)
def test_these_are_neither_passed_nor_accused(text):
    assert mc.check(text).claims[-1].verdict == "unchecked"


def test_a_reason_is_no_conclusion():
    text = "So $A$ is small, since $AU U^{-1} = A$, where we used that $V$ and $U$ are invertible."
    assert [claim.verdict for claim in mc.check(text).claims] == ["unchecked", "proved"]


def test_a_transposed_list_is_a_column():
    assert mc.check("x = (1, 1)^T\ny = (1, -1)^T\nx^T y = 0").holds
