"""Lines whose source is found by trying numbers, and results that must not pass as definitions."""

import pytest

import matcalc as mc


def marks(text):
    return [claim.mark for claim in mc.check(text).claims]


def test_an_optimum_is_proved_and_its_twin_does_not_hold():
    text = r"The Hamiltonian is $H = \frac12 r u^2 + p(ax + bu)$. Therefore $$u^* = {}bp/r$$"
    assert marks(text.format("-"))[-1] == "proved"
    assert marks(text.format(""))[-1] == "unchecked"


def test_a_slip_among_unknown_functions_gets_a_fix():
    line = r"\frac{{\Gamma(a) t^{{a}}}}{{\Phi(t)}} \cdot \Phi(t) t = {0}\Gamma(a) t^{{a+1}}"
    assert "wrong" not in marks(f"We get $${line.format('')}$$")
    (claim,) = mc.check(f"We get $${line.format('-')}$$").claims
    assert (claim.verdict, claim.cause) == ("wrong", "sign")
    assert mc.check(claim.fix).holds


@pytest.mark.parametrize(
    "text",
    [
        "A is 3×3 with det A = 5.\nPulling out the scalar, det(2A⁻¹) = 2³ · det(A⁻¹).",
        "Let $x$ and $y$ be jointly Gaussian with mean zero. "
        "Then $$E[x^2y^2] = E[x^2]E[y^2] + 2E[xy]^2$$",
        "The surface is $z = x^2 + xy$.\n$z_x = 2x + y$.\nThe plane is $z = 6 + 5(x-2) + 2(y-1)$.",
        "The equation is $$(p-3)(p+1) = 0$$ and the positive root is $p = 3$.",
        "Suppose $a + b > c$. Hence $a > c - b$. We can show that when $a + b < c$, $a < c - b$.",
        r"Let $h = x^2y$. Then $$\frac{\partial h}{\partial x} = 2x^{(2-1)}y$$",
        r"$y=X\beta+\epsilon$, $E\epsilon=0$. So $Ey = X\beta$",
    ],
)
def test_what_numbers_alone_would_refute_is_not_accused(text):
    assert not any(claim.fails for claim in mc.check(text).claims)


@pytest.mark.parametrize(
    "ending",
    [
        "So the projection is $p = \\frac{11}{3}(1, 2, 2)^T$.",
        "The largest product is 20.",
        "So the interval is $(51.2, 52.8)$.",
    ],
)
def test_a_result_that_was_not_checked_does_not_hold(ending):
    report = mc.check(f"We have $1 + 4 + 6 = 11$.\n{ending}")
    assert [(claim.line, claim.mark) for claim in report.claims] == [
        (1, "proved"),
        (2, "unchecked"),
    ]


def test_a_name_that_is_used_later_is_a_definition():
    assert marks("$1 + 1 = 2$.\nThen $r = y - 2x$, and $r + x = y - x$.")[1:] == [
        "assumed",
        "proved",
    ]
