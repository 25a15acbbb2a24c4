"""Right lines that fail as read, and that one edit would mend. None of them is a slip."""

import pytest

import matcalc as mc

OF_ANOTHER_CASE = [
    "Case |r| <= d: L = r^2/2\nCase r > d: L = d*(r - d/2)\nCase r < -d: L = d*(-r - d/2)",
    "P(two sixes) = (1/6)(1/6) = 1/36\nP(no six) = (5/6)(5/6) = 25/36",
    "A = [[2, 1], [1, 2]]\nFor λ = 3: (A − 3I)v = 0 gives −v1 + v2 = 0.\n"
    "For λ = 1: (A − I)v = 0 gives v1 + v2 = 0.",
    r"Minimise $h(x) = \frac12(x-v)^2 + \lambda|x|$, with $\lambda>0$."
    "\nCase $x>0$: $h'(x) = x - v + \\lambda = 0$, so $x = v-\\lambda$."
    "\nCase $x<0$: $h'(x) = x - v - \\lambda = 0$, so $x = v+\\lambda$."
    "\nOtherwise the minimiser is $x=0$.",
    r"Reflect it. Thus $\lambda = -1$. Now take $v$ in the mirror, which stays where it is. "
    r"$$w = v \quad \therefore \lambda = 1$$",
    "f(x,y) = x³ + y³ − 3axy\n(0,0): D = −9a²\n(a,a): D = 36a² − 9a²",
    "Minimise h(w) = (w - z)^2/2 + t|w|.\nCase w < 0: h' = w - z - t = 0, so w = z + t.\n"
    "The minimiser is w* = z - t if z > t, z + t if z < -t.",
    r"Here $b_{ij} = 0$ for all $i < j$. The diagonal gives $a_{jj}b_{jj} = 1$.",
    r"Define $e_i = 1$ if $x_i$ is positive. Then $\langle x, e \rangle = \sum_i |x_i|$.",
]
BESIDE_ITS_LIKE = [
    r"It is stationary, so we obtain $$\phi_1 + \phi_2 < 1, \qquad \phi_2 - \phi_1 < 1$$",
    "Minimise 4L + 9K subject to LK = 36.\nThe first-order conditions are 4 = λK and 9 = λL.",
    r"Let $y = e^{rt}$ in $y'' + 9y = 0$. $$r^2 + 4r + 4 = 0$$",
]
OF_A_PART = [
    "f(x,y) = x²y with y = 3x.\n∂f/∂x = 2xy",
    "f(x) = xᵀx + bᵀx. The first term gives ∇f = 2x.",
    "s = x² and y = x/s. Holding s fixed, ∂y/∂x = 1/s.",
]
WITH_SYMBOLS_PUT_IN = [
    "On the plane z = 1 − x − y, minimise f = x² + y² + z².\n∇f = (2x, 2y, 2z)",
    "Along x = cos t, y = sin t, with f(x,y) = x²y:\ndf/dt = −2xy sin t + x² cos t",
    r"Minimise $J(m)=\sum_{i=1}^N\|x_i-m\|^2$. For our three points this gives $m=(3,3)$.",
    r"$$\beta_0+\beta_1 x > \ln 4 \Longrightarrow 1+2x > \ln 4$$",
    "1 = A(x + 2) + B(x − 2), so A = 1/4 and B = −1/4.",
    r"$$\int y^2 dy = \int 5 dx$$ $$\frac{1}{15} y^3 = x + C$$ $$y = \sqrt[3]{15x + C}$$",
]
IN_OTHER_NOTATION = [
    "The digits in the order of their difficulty are: $3 > 5$.",
    "autocorrelation at lag 2 = 0.6^2 = 0.36",
    r"$$\frac{1}{2^{5}.3} = \frac{1}{96}$$",
    "u = x + y, v = x − y.\nSo dx dy = (1/2) du dv.",
    "Solve $y' + 2y = 6$. The factor is $e^{2t}$, so $(e^{2t}y)' = 6e^{2t}$.",
    "x^2 + y^2 = 100\n2x x' + 2y y' = 0\ny' = -x x'/y",
    "ℓ = −Σ(xₜ − φxₜ₋₁)²\n∂ℓ/∂φ = 2Σ xₜ₋₁(xₜ − φxₜ₋₁) = 0\nφ̂ = Σxₜxₜ₋₁ / Σxₜ₋₁²",
    r"\texttt{width} $$= 80, = 0.9695$$",
    r"Then $$\Phi(a) - \Phi(-a) = 2\Phi(a) - 1$$",
    r"$$\frac{d z^2}{dz} = \frac{(z+dz)^2 - z^2}{dz} = 2z + dz$$",
    r"$$\Pi^{n}_{i=1} x_i y_i = \Pi^{n}_{i=1} [x_i] \Pi^{n}_{i=1} [y_i]$$",
    r"Then $$(A + jB)(A^T - jB^T) = AA^T + BB^T + j(BA^T - AB^T)$$",
    r"Show that an $n \times m$ matrix $A$, with $n > m$, has a QR factorization.",
    r"$$x^3 + x = 3$$ Solving for $x$, we get $x = 1.2134202$.",
    r"Its cost is $$3x^3 + x^2 = 3x^3 + O(x^2)$$",
]


@pytest.mark.parametrize(
    "text", OF_ANOTHER_CASE + OF_A_PART + BESIDE_ITS_LIKE + WITH_SYMBOLS_PUT_IN + IN_OTHER_NOTATION
)
def test_it_is_not_accused(text):
    claims = mc.check(text).claims
    assert claims and not any("internal" in claim.reason for claim in claims)
    assert "wrong" not in [claim.verdict for claim in claims]


def test_limits_do_not_hide_a_wrong_antiderivative():
    line = r"$$\int_0^\pi \cos 2x\,dx = \left[\frac{\sin 2x}{%s}\right]_0^\pi = 0$$"
    assert not any(claim.fails for claim in mc.check(line % 2).claims)
    line = r"$$\int_0^\pi (1 - \cos 2x)\,dx = \left[x - \frac{\sin 2x}{%s}\right]_0^\pi$$"
    assert mc.check(line % 2).holds
    assert [claim.mark for claim in mc.check(line % 4).claims] == ["suspect"]


@pytest.mark.parametrize("text", ["first stage slope = 6/3 = 3", "Their sum $= 6/3 = 3$."])
def test_a_chain_is_checked_after_a_side_in_words(text):
    assert [claim.verdict for claim in mc.check(text).claims] == ["unchecked", "wrong"]


def test_a_new_function_does_not_follow_from_a_derivative_that_nobody_set_to_zero():
    claims = mc.check("(a) y = ln(1 + x^2), y' = 2x/(1 + x^2)\n(b) y = sin(3x^2)").claims
    assert [claim.verdict for claim in claims] == ["assumed", "proved", "assumed"]


def test_a_slip_does_not_hide_in_a_term_that_a_case_makes_zero():
    text = (
        "L(w) = ||w||^2/2 + (1 - y w.x)^2, and let m = 1 - y w.x.\n"
        "The two cases agree at m = 0.\ngrad L = w - 2 m x"
    )
    assert mc.check(text).claims[-1].verdict not in ("proved", "agrees")


@pytest.mark.parametrize(
    "ending", ["So a local maximum.", "With $a > 0$ the least value is $2a^2$."]
)
def test_a_result_in_words_does_not_pass_in_silence(ending):
    work = "Let $f(x) = x^2 + ax$. Then $f'(x) = 2x + a$."
    assert mc.check(work).holds and not mc.check(f"{work} {ending}").holds


def test_a_symbol_that_is_lost_across_an_arrow_is_no_excuse():
    text = r"$$at + c = bt \implies %s = c$$"
    assert mc.check(text % "(b - a)t").holds
    assert mc.check(text % "b - a").claims[-1].verdict == "wrong"


@pytest.mark.parametrize(
    "text",
    [
        "Let y = Xw + ε.\nJ(w) = ‖y − Xw‖²/2\n∇J = %sXᵀ(y − Xw)",
        "y = Xβ + u\nS(β) = y'y − 2β'X'y + β'X'Xβ\n∂S/∂β = 2X'Xβ %s 2X'y",
        "y_i = a + b x_i + r_i\nS(a,b) = Σ_i (y_i − a − b x_i)²\n∂S/∂a = %s2 Σ_i (y_i − a − b x_i)",
        "Yᵢ = bXᵢ + uᵢ\nS(b) = Σᵢ (Yᵢ − bXᵢ)²\ndS/db = %s2 Σᵢ Xᵢ(Yᵢ − bXᵢ)",
        "The budget is m = px + qy.\nL = xy + λ(m − px − qy)\n∂L/∂x = y %s λp",
        "Let z = Ax − b.\nL = zᵀz + cᵀx − vᵀ(Ax − b − z)\n∇_x L = c %s Aᵀv",
        "Let b = Ax be the data, and f(x) = ½‖Ax − b‖².\n∇f = Aᵀ(Ax %s b)",
        "P = 2x + 2y\nF = xy + λ(P − 2(x + y))\n∂F/∂x = y %s 2λ",
        "y = wᵀx + b\nL = ½(y − (wᵀx + b))²\n∇_w L = %s(y − (wᵀx + b))x",
        "Let y = Xβ + ε and S(β) = ‖y − Xβ‖².\n∇S(β) = %s2Xᵀε",
        "Show that w = (XᵀX)⁻¹Xᵀy minimises J(w) = ‖Xw − y‖².\n∇J(w) = %s2Xᵀ(y − Xw)",
        "The constraint is wᵀw = 1. L = wᵀSw − λ(wᵀw − 1).\n∂L/∂λ = %s(wᵀw − 1)",
        "Let x = A⁻¹b, with A symmetric.\nf(x) = ½xᵀAx − bᵀx\n∇f = %s(b − Ax)",
        "Let y = Xw + ε.\n∇_w ‖y − Xw‖² = %s2Xᵀ(y − Xw)",
    ],
)
def test_the_two_sides_of_a_model_or_constraint_do_not_cancel(text):
    assert mc.check(text % "−").holds
    assert mc.check(text % "+").claims[-1].verdict == "wrong"


def test_a_layer_is_no_model_of_data():
    text = "z = wx + b\nL(w) = (z − y)² + w²x²\n∂L/∂w = %s2wx²"
    assert mc.check(text % "2(z − y)x + ").holds
    assert mc.check(text % "").claims[-1].verdict == "wrong"
