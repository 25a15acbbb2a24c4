"""Matrix problems under equations."""

import pytest

import matcalc as mc


@pytest.mark.parametrize(
    ("question", "wrt", "let", "kind", "solution"),
    [
        ("x'x s.t. Ax = b", "x", "A: m×n full row rank", "minimum", "Aᵀ(AAᵀ)⁻¹b"),
        ("norm(x) s.t. Ax = b", "x", "A: m×n full row rank", "minimum", "Aᵀ(AAᵀ)⁻¹b"),
        (
            "x'Qx s.t. Ax = b",
            "x",
            "Q: positive definite; A: m×n full row rank",
            "minimum",
            "Q⁻¹Aᵀ(AQ⁻¹Aᵀ)⁻¹b",
        ),
        ("w'Σw", "w", "Σ: positive definite; sum(w) = 1", "minimum", "Σ⁻¹𝟏/sum(Σ⁻¹)"),
        ("-sum(p .* log(p)) s.t. sum(p) = 1", "p", "", "maximum", "𝟏/n"),
    ],
)
def test_a_convex_problem_has_its_closed_form(question, wrt, let, kind, solution):
    result = mc.critical_points(question, wrt, let)
    (point,) = result.points
    assert (point.kind, point.exact[wrt]) == (kind, solution)
    assert result.complete and result.to_dict()[kind]["attained"]


@pytest.mark.parametrize("sphere", ["x'x = 1", "norm(x) = 1", "norm(x)^2 = 1"])
def test_a_quadratic_form_on_the_sphere_leads_to_eigenvalues(sphere):
    record = mc.critical_points(f"x'Ax s.t. {sphere}", "x", "A: symmetric").to_dict()
    assert record["equations"][0] == "Ax = λx"
    assert record["minimum"]["attained"] and record["maximum"]["attained"]
    numeric = mc.critical_points(f"x'Ax s.t. {sphere}", "x", "A = [2 1; 1 2]")
    assert (numeric.minimum.value.decimal, numeric.maximum.value.decimal) == (1, 3)


def test_a_vector_equation_in_numbers_is_solved_entry_by_entry():
    result = mc.critical_points("x'x s.t. Ax = b", "x", "A = [1 1 1; 1 2 3]; b = [1; 6]")
    assert result.minimum.value.text == "25/3"


@pytest.mark.parametrize(
    "question",
    [
        "x'Ax s.t. Bx = b",
        "x'x s.t. sum(x) = 1, x >= 0",
        "x'x s.t. Ax <= b",
        "sum(x) s.t. sum(x.^3) = 1",
    ],
)
def test_what_is_not_proved_is_left_open(question):
    assert not mc.critical_points(question, "x").is_decided


def test_an_open_interval_after_on():
    assert len(mc.critical_points("x^2 on x in (-1, 1)").points) == 1
