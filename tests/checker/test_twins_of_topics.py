"""Homework on expectations, ranges, blocks and spectra, right and with one slip."""

import pytest

import matcalc as mc

MATRIX = r"Let $A = \begin{pmatrix} 3 & 0 \\ 4 & 5 \end{pmatrix}$. "
SPECTRUM = MATRIX + "Its eigenvalues are $3$ and $5$. "
POLYNOMIAL = MATRIX + r"$$\det(A - \lambda I) = (3 - \lambda)(5 - \lambda)$$ "


def verdicts(text):
    return [claim.verdict for claim in mc.check(text).claims]


def test_eigenvalues_are_those_of_the_last_characteristic_polynomial():
    assert mc.check(POLYNOMIAL + "So the eigenvalues are $3$ and $5$.").holds
    assert "wrong" in verdicts(POLYNOMIAL + "So the eigenvalues are $3$ and $4$.")


@pytest.mark.parametrize(
    "text",
    [
        SPECTRUM + "Now $A^TA$ has eigenvalues $45$ and $5$, with eigenvectors $[1, 1]^T$.",
        SPECTRUM + "Its transpose has the eigenvector $[1, 0]^T$.",
        SPECTRUM + "Consider the transpose. An eigenvector is $[1, 0]^T$.",
        SPECTRUM + "An eigenvector is $[0.447, -0.894]^T$.",
        POLYNOMIAL + "For the inverse, the eigenvalues are $1/3$ and $1/5$.",
    ],
)
def test_what_may_be_said_of_another_matrix_is_not_accused(text):
    assert "wrong" not in verdicts(text)


def test_a_lost_factor_n_is_not_hidden_by_a_wider_sum():
    mean = r"Let $m = \frac1n \sum_{i=1}^n x_i$. $$\sum_{i=1}^n (x_i - m)^2 = \sum_{i=1}^n x_i^2"
    assert mc.check(mean + " - n m^2$$").holds
    assert not mc.check(mean + " - m^2$$").holds


@pytest.mark.parametrize(
    "likelihood",
    ["prod_{i=1}^n p^{x_i} (1-p)^{1 - x_i}", "log prod_{i=1}^n p^{x_i} e^{-p}/x_i!"],
)
def test_the_mean_maximizes_a_likelihood_of_counts(likelihood):
    answer = str(mc.critical_points(likelihood, "p"))
    assert "p = (1/n)Σᵢ xᵢ" in answer
    assert "maximum" in answer


def test_random_capitals_are_numbers_where_nothing_is_an_array():
    slope = mc.grad("Var(w X + (1 - w) Y)", "w", "X, Y: random")
    assert slope.evaluate(w=0.5, v_X=3, v_Y=1, Sigma_X_Y=0.5) == pytest.approx(2)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("e^{At} e^{As} = e^{A(t+s)}", "proved"),
        ("d/dt (e^{-At} x(t)) = e^{-At} (dx/dt - A x(t))", "proved"),
        ("e^{At} B = B e^{At}", "wrong"),
        ("d/dt (e^{At} e^{Bt}) = (A + B) e^{At} e^{Bt}", "wrong"),
    ],
)
def test_a_time_may_follow_its_matrix(text, verdict):
    assert verdicts(text) == [verdict]


def test_a_bare_norm_may_be_the_spectral_one():
    assert mc.check("‖A‖² = λ_max(AᵀA)").holds
    assert verdicts("‖A‖ = λ_max(AᵀA)") == ["wrong"]


@pytest.mark.parametrize(
    "text", ["ρ(A) ≤ ‖A‖₂", "eig(Aᵀ) = eig(A)", "Φ(−z) = 1 − Φ(z)", "V(aX + b) = a² V(X)"]
)
def test_a_known_function_that_is_not_read_is_not_an_arbitrary_one(text):
    assert verdicts(text) == ["unchecked"]


def test_a_random_vector_is_not_made_a_row_to_hide_a_lost_trace():
    assert verdicts("E[x'x] = Cov(x) + E[x]'E[x]") == ["wrong"]


def test_the_square_of_a_symmetric_matrix_has_real_eigenvalues():
    (claim,) = mc.check("λ_max(A^2) = λ_max(A)^2", "A: symmetric").claims
    assert claim.verdict == "wrong"


def test_the_mean_of_a_defined_square_is_not_taken_on_trust():
    text = r"Let $S^2 = \sum_{i=1}^n X_i^2$. $$E[S^2] = 2 \sigma^2$$"
    assert verdicts(text)[-1] == "unchecked"


def test_fishers_direction_is_named():
    answer = mc.critical_points("(w'(a - b))^2 / (w'Sw)", "w", let="S: positive definite")
    assert "at the multiples of S⁻¹(a − b)" in str(answer)


def test_a_sum_over_a_set_may_be_typed_in_words():
    typed, typeset = (mc.grad(f"sum_{{i {sign} C}} ‖x_i - m‖²", "m") for sign in ("in", "∈"))
    assert typed.expr is typeset.expr


def test_the_covariances_of_a_mixture_are_definite_matrices():
    slope = mc.grad("sum_n sum_k r_{nk} log N(x_n | mu_k, Sigma_k)", "mu_k")
    assert slope.check.agrees
    assert "positive definite" in slope.formula.let


@pytest.mark.parametrize("text", ["tr(sqrtm(X))", "tr(logm(X))"])
def test_a_variable_under_a_root_or_a_logarithm_is_symmetric(text):
    assert mc.grad(text, "X").check.agrees


@pytest.mark.parametrize(
    ("ask", "text", "wrt", "let", "words"),
    [
        (mc.grad, "‖Xw − y‖² + np.sum(w[1:]**2)", "w", "", "one name, or a product"),
        (mc.grad, r"\sum_{k=0}^\infty r^k", "r", "", "infinite series"),
        (mc.hessian, "λ_max(A)", "A", "A: symmetric", "eigenvectors"),
    ],
)
def test_a_refusal_names_its_cause(ask, text, wrt, let, words):
    with pytest.raises(mc.MatcalcError, match=words):
        ask(text, wrt, let)
