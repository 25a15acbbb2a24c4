"""Results that words announce, algebra inside what is not read, and proofs that prove nothing."""

import pytest
from checker.labelled import twins

import matcalc as mc
from matcalc.checker import insides


def marks(text):
    return [claim.mark for claim in mc.check(text).claims]


@pytest.mark.parametrize(
    ("right", "slipped"), twins("twins_with_open_lines.txt"), ids=lambda x: x[:30]
)
def test_a_slip_is_caught_beside_unchecked_lines(right, slipped):
    assert set(marks(right)) <= {"proved", "agrees", "assumed", "unchecked"}
    assert "wrong" in marks(slipped)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (r"The level surface is $$F(x,y,z) = xy^2z^3 - 8 = 0$$", "unchecked"),
        (r"$$tr(A) = \sum_i \lambda_i$$", "unchecked"),
        (r"$$\lambda_{max} \geq \lambda_{min}$$", "unchecked"),
        (r"Let $A(h) = I + Ch^2 + O(h^4)$. So $A(h/2) = I + Ch^2/4 + O(h^4)$.", "unchecked"),
        (r"We solve $-50/q^2 + 2 = 0$, which gives $q = 5$.", "unchecked"),
        (r"We have $$\sup_x |x - a| = \sup_x |a - x|$$", "proved"),
        (r"So $P(x - a \geq t) = P(x \geq t + a)$.", "unchecked"),
        (r"Let $f(x) = x^2 + x$. So we take another function, $g(x) = x^3 - 2x$.", "unchecked"),
        (
            r"Minimize $x^Tx$ subject to $Ax = b$. The minimizer is $x = A^T(AA^T)^{-1}b$.",
            "unchecked",
        ),
        (
            r"Let $G = \begin{bmatrix} 1 & 1 \\ 0 & 1 \end{bmatrix}$. Then $$G \begin{bmatrix} 0.01"
            r" \\ 10000 \end{bmatrix} = \begin{bmatrix} 10000 \\ 10000 \end{bmatrix}$$",
            "unchecked",
        ),
    ],
)
def test_a_right_line_is_not_accused(text, last):
    assert marks(text)[-1] == last


@pytest.mark.parametrize(
    "text",
    [
        # The premise has no solution, so anything would follow from it.
        r"We solve $e^{x+y}(2x^2 + 1) = 0$. $$\implies e^{x+y}(2y^2 + 1) = 0$$",
        # It holds only at the critical point of f, where each term vanishes.
        r"Let $f(x,y) = xy$. Inside, $\nabla f = (y, x)$. $$L(x,y,\lambda) = xy - \lambda"
        r"(x^2+y^2-1)$$ First-order conditions: $$\partial_y L: x + 2\lambda y = 0$$",
        # A sum ends with its first term.
        r"We have $$\sum_{k=0}^\infty a_k + b = \sum_{k=0}^\infty b + a_k$$",
        # x is bound inside the limit.
        r"Let $x = 2$. Then $$\lim_{x \to 0} x^2 = \lim_{x \to 0} 2x$$",
        # The greatest value of a convex function is at no stationary point.
        r"Then $$\max_x (x - 1)^2 + 3 = 3$$",
        r"Let $p_i = e^{z_i}/\sum_k e^{z_k}$. If $i \neq j$,"
        r" $\partial p_i/\partial z_j = p_i(1 - p_i)$.",
    ],
)
def test_what_only_seems_to_follow_is_not_verified(text):
    assert marks(text)[-1] in ("unchecked", "suspect", "wrong")


def test_a_slip_of_the_pen_is_blamed_once():
    text = r"We solve $2x + 3 = 4y$. $$\implies 2x = 4y + 3$$ $$\implies x = 2y - 3/2$$"
    assert marks(text) == ["assumed", "wrong", "proved"]


@pytest.mark.parametrize(
    ("left", "right", "inner"),
    [
        (r"\lim_{h\to0} (a+b)^2", r"\lim_{h\to0} a^2 + c", [("(a+b)^2", "a^2 + c")]),
        (r"P\left(a + b \le t\right)", r"P\left(b + a \le t\right)", [("a + b", "b + a")]),
        (r"\foo{0}{1}{2(a+b)}{t}", r"\foo{0}{1}{2a+2b}{t}", [("2(a+b)", "2a+2b")]),
        (r"P(a \le t)", r"P(b \le s)", []),
        (r"f(a) + g(b)", r"f(b) + g(a)", []),
        (r"x_{i+1}", r"x_{1+i}", []),
    ],
)
def test_the_parts_that_differ(left, right, inner):
    assert [one[:2] for one in insides.of(left, right)] == inner


def test_the_scripts_after_a_norm_command_are_those_of_the_norm():
    assert str(mc.grad(r"\norm{Ax-b}_2^2", "x")) == str(mc.grad("‖Ax − b‖²", "x"))


def test_a_capital_in_an_entrywise_product_is_not_guessed_to_be_a_number():
    declared = mc.grad("sum(G .* softmax(Z))", "Z", let="G, Z: n")
    assert str(mc.grad("sum(G .* softmax(Z))", "Z")) == str(declared)


@pytest.mark.parametrize(
    "text",
    [
        "We find\n\\begin{gather*}\nx = \\sqrt{4 - 0.5^2} \\\\\n"
        "x = \\sqrt{3.75}\nx = \\pm 1.9365\n\\end{gather*}",
        r"If $0 < a < C$ then $y - wx - b = \eta$. If $0 < c < C$ then $-y + wx + b = \eta$.",
        r"We minimize $f(\beta) = g(\beta)^2$. From $\beta = 0.5$, it ends at $\beta^* = 2$.",
    ],
)
def test_a_neighbouring_equation_is_not_taken_for_the_source(text):
    assert "wrong" not in marks(text)
