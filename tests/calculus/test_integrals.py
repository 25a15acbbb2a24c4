"""Integrals and limits that are worked out, against quadrature and in labelled homework."""

import math
import random
import warnings

import pytest
from checker.labelled import twins
from scipy import integrate

import matcalc as mc
from matcalc.judge.steps import Step, read_alone
from matcalc.numeric.floats import evaluate
from matcalc.parsing.scope import Scope

# Each is a formula with its values, which rest on nothing in matcalc.
INNER = [
    ("x", lambda x, c: x),
    ("(c x)", lambda x, c: c * x),
    ("(-2x)", lambda x, c: -2 * x),
    ("(1 - x)", lambda x, c: 1 - x),
    ("(x + c)", lambda x, c: x + c),
    ("(2x - 1)", lambda x, c: 2 * x - 1),
    ("(x^2)", lambda x, c: x * x),
    ("(-x^2/c)", lambda x, c: -x * x / c),
    ("(1 + x^2)", lambda x, c: 1 + x * x),
    ("(4 - x^2)", lambda x, c: 4 - x * x),
    ("(x^2 - 1)", lambda x, c: x * x - 1),
    (r"(\cos(x))", lambda x, c: math.cos(x)),
    (r"(\ln(x))", lambda x, c: math.log(x)),
    ("(e^{-x})", lambda x, c: math.exp(-x)),
]
OUTER = [
    ("@", lambda u, c: u),
    ("@^2", lambda u, c: u * u),
    ("@^{-1}", lambda u, c: 1 / u),
    ("@^{-2}", lambda u, c: u**-2),
    ("@^{c}", lambda u, c: math.pow(u, c)),
    (r"\sqrt{@}", lambda u, c: math.sqrt(u)),
    ("@^{-1/2}", lambda u, c: 1 / math.sqrt(u)),
    (r"\exp(@)", lambda u, c: math.exp(u)),
    (r"\sin(@)", lambda u, c: math.sin(u)),
    (r"\cos(@)", lambda u, c: math.cos(u)),
    (r"\ln(@)", lambda u, c: math.log(u)),
    ("abs(@)", lambda u, c: abs(u)),
]
ENDS = {r"-\infty": -math.inf, "-2": -2, "-1": -1, "0": 0, "1": 1, "2": 2, "c": None}
ENDS |= {r"\pi": math.pi, r"\infty": math.inf}


def worked_out(text, c):
    """None if it is left undecided, or if c does not have a sign that was taken for granted."""
    step = Step(text, "=", "0", Scope(calculus=True))
    reading = read_alone(step, step.parse(text))
    values = {one: c for one in reading.symbols if one.name == "c"}
    if reading.chance or reading.opaque or any(evaluate(x, values) <= 0 for x, _ in reading.needs):
        return None
    value = float(evaluate(reading.exprs[0], values))
    return value if math.isfinite(value) else None


def random_integral(draw):
    pairs = [(draw.choice(OUTER), draw.choice(INNER)) for _ in range(draw.choice([1, 1, 2]))]
    n, c = draw.choice([0, 0, 1, 1, 2]), draw.choice([0.6, 1.3, 2.7, -0.4, -1.6])
    body = " ".join([f"x^{n}", *(f.replace("@", u) for (f, _), (u, _) in pairs)])
    a, b = draw.sample(list(ENDS), 2)

    def values(x):
        try:
            return x**n * math.prod(f(u(x, c), c) for (_, f), (_, u) in pairs)
        except OverflowError:  # of a factor, far out in a tail
            return 0

    ends = [c if one == "c" else ENDS[one] for one in (a, b)]
    return rf"\int_{{{a}}}^{{{b}}} {body} dx", c, values, ends


def quadrature(values, ends):
    """Cut at every place where something may go wrong, so that no two poles can cancel."""
    low, high = sorted(ends)
    cuts = [x for x in (-2, -math.pi / 2, -1, 0, 0.5, 1, math.pi / 2, 2) if low < x < high]
    pieces = zip([low, *cuts], [*cuts, high], strict=True)
    total = sum(integrate.quad(values, *piece, limit=200)[0] for piece in pieces)
    return total if ends[0] < ends[1] else -total


@pytest.mark.parametrize("seed", range(3))
def test_a_value_that_is_given_agrees_with_quadrature(seed):
    draw, decided = random.Random(seed), 0
    for _ in range(60):
        text, c, values, ends = random_integral(draw)
        with warnings.catch_warnings(action="ignore"):
            if (value := worked_out(text, c)) is not None:
                decided += 1
                assert value == pytest.approx(quadrature(values, ends), rel=1e-5, abs=1e-6), text
    assert decided > 5


@pytest.mark.parametrize(
    ("right", "slipped"), twins("twins_of_integrals.txt"), ids=lambda x: x[:40]
)
def test_the_right_one_holds_and_its_twin_is_caught(right, slipped):
    assert mc.check(right).holds
    assert "wrong" in [claim.verdict for claim in mc.check(slipped).claims]


@pytest.mark.parametrize(
    "text",
    [
        r"$$\int_{-\pi}^{\pi}\cos(nx)dx = 0$$",
        r"$$\int_0^T \cos^2(\omega t)dt = \frac{T}{2}$$",
        r"$$\int u\,dv = uv - \int v\,du$$",
        r"$$\int_a^b u\,dv = [uv]_a^b - \int_a^b v\,du$$",
        r"$$\int_0^1 \rho x\, dx = \frac{1}{3}$$",
        r"$$\int x^{a-1}e^{-x}dx = \Gamma(a)$$",
        r"$$\int \frac{1}{y}dy = \int 2x\,dx$$",
        r"$$\int y\,dx = \frac{x^3}{3} + C$$",
        r"$$\int_0^{2\pi} e^{jt}dt = 0$$",
        r"$$\int_{-\infty}^{x} 2t\,dt = x^2$$",
        r"Let $f(x) = 2x$ for $0 \le x \le 1$ and 0 otherwise. Then $$\int_{0.5}^{3} f(x)dx = "
        r"\int_{0.5}^1 2x\,dx = \frac34$$",
        r"$$\int_0^1 x^2dx \approx 0.375$$",
        r"$$\lim_{n\to\infty} \frac{S}{n} = \mu$$",
        r"$$\int_0^t W\,dW = \frac12W^2 - \frac12t$$",
        r"Let $u = 2x$. $$\int_{x=0}^{x=1} u\,du = 2$$",
        r"$$\left[\frac{u^2}{2}\right]_{x=0}^{x=1} = 2$$",
        r"$$\int_{-1}^{8} x^{1/3}dx = \frac{45}{4}$$",
        r"We need $$\int_0^1(x-1)(ax+b)dx = 0$$",
    ],
)
def test_what_rests_on_something_unsaid_is_not_accused(text):
    assert "wrong" not in [claim.verdict for claim in mc.check(text).claims]


@pytest.mark.parametrize(
    "text",
    [
        r"$$\int_{-1}^1 \frac{1}{x^2}dx = -2$$",
        r"$$\int_{-1}^1 \frac{1}{x^2}dx = \left[-\frac1x\right]_{-1}^1$$",
        r"$$\int_{-1}^1 \frac1x dx = 0$$",
        r"$$\int_{-\infty}^\infty \frac{x}{1+x^2}dx = 0$$",
        r"$$\int_0^\pi \sec^2x\,dx = 0$$",
        r"$$\int_0^\infty \cos x\,dx = 0$$",
        r"$$\int_0^\infty e^{\lambda x}dx = -\frac1\lambda$$",
        r"$$\int_{-1}^1\sqrt{x^2}dx = 0$$",
        r"$$\int_{-1}^1\int_1^2 \frac{1}{xy^2}dx\,dy = -2\ln 2$$",
        r"$$\int_{-1}^1\int_0^\infty ye^{-xy}dx\,dy = 2$$",
        r"$$\int_{-a}^a \frac1{x^2}dx = -\frac2a$$",
        r"$$\int_0^1 x^{-2}dx = -1$$",
        r"$$\int_0^1 \frac{1 + \int_0^1 dx = x$$",
        r"$$\lim_{x\to 0}\frac{|x|}{x} = 1$$",
        r"$$\lim_{x\to 0}\sin\frac1x = 0$$",
        r"$$\lim_{x\to 0} f(x) = f(0)$$",
        r"$$\lim_{x\to-\infty}\frac{\sqrt{x^2+1}}{x} = 1$$",
        r"$$\lim_{n\to\infty} r^n = 1$$",
        r"$$\int x\,dx \cdot \int x\,dx = \frac{x^2}{2}$$",
        r"$$x\int x\,dx = \frac{x^3}{3}$$",
        r"$$\int_0^1 x\,dx = \frac{x^2}{2}$$",
        r"Let $t > \lambda$. $$\int_0^\infty e^{(t-\lambda)x}dx = \frac{1}{\lambda-t}$$",
        r"Let $0 < p < 1$. $$\int_1^\infty x^{-p}dx = \frac{1}{p-1}$$",
    ],
)
def test_no_singularity_divergence_or_contrary_sign_is_passed(text):
    assert mc.check(text).claims[-1].verdict not in ("proved", "agrees")


def test_a_step_between_two_zeros_is_passed_only_if_its_integrand_is_the_same():
    odd = r"$$\int_{-1}^1 2x^3 dx = "
    assert mc.check(odd + r"2\int_{-1}^1 x^3 dx = 0$$").holds
    assert not mc.check(odd + r"\left[\frac{x^4}{3}\right]_{-1}^1 = 0$$").holds
