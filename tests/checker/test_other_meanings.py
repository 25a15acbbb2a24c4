"""A first course in calculus uses primes, d/dx and log otherwise than matrix algebra does."""

import pytest
from checker.labelled import twins

import matcalc as mc


@pytest.mark.parametrize(("right", "slipped"), twins("twins_of_calculus.txt"), ids=lambda x: x[:30])
def test_the_right_one_is_confirmed_and_its_twin_is_caught(right, slipped):
    marks = [claim.mark for claim in mc.check(right).claims]
    assert {"proved", "agrees"} & set(marks) and not {"wrong", "suspect"} & set(marks)
    assert "wrong" in [claim.mark for claim in mc.check(slipped).claims]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("$y' - y = 0$", "prime"),
        ("$$x'' + 2x' - 3x = 0$$", "prime"),
        (r"$A = \pi r^2$, so $A' = 2\pi r r'$", "rates in time"),
        (r"Let $A = \pi r^2$. If we double the radius, the new area is $A' = 4\pi r^2$.", "prime"),
        ("$$(cf, g) = c(f, g)$$", "inner products"),
        (r"$\frac{10}{2+2j} = 2.5 - 2.5j$", "imaginary"),
        ("Let $x$ be a point of the plane. Then $$x^Tx = x_1^2 + x_2^2$$", "entries"),
        (r"$\sin 30 = 0.5$", "degrees"),
        (r"$\log 1000 = 3$", "base 10"),
        (r"Entropy $H = -\frac12\log\frac12 - \frac12\log\frac12 = 1$ bit.", "base 2"),
        ("$T(n) = 2T(n/2) + n = 4T(n/4) + 2n$.", "recurrence"),
        (r"$$\int_0^2 kx\,dx = 2k = 1$$", "no identity"),
        ("Let $f = xy + g(y)$. $f_y = x + g'(y) = x$", "g is not defined"),
    ],
)
def test_a_right_line_in_another_notation_is_left_open(text, reason):
    claims = mc.check(text).claims
    assert not any(claim.fails for claim in claims)
    assert claims[-1].verdict == "unchecked" and reason in claims[-1].reason


def test_each_claim_keeps_its_own_condition():
    text = "$f(x) = x^2 - 4x$. $f'(x) > 0$ when $x > 2$, and $f'(x) < 0$ when $x < 2$."
    assert mc.check(text).holds


def test_later_lines_go_on_from_a_function_that_was_defined_anew():
    text = r"""Take $$f(x,y)=x^2y^2$$ Its derivative is $$\frac{\partial f}{\partial x} = 2xy^2$$

Now another function is given by $$f(x,y)=-x^3+6x-2y^3$$ Then $f(1,1)=3$."""
    assert mc.check(text).claims[-1].verdict == "proved"
