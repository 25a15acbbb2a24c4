"""In a claim, a part that is not understood is one unknown, and a lone stray bracket is mended."""

import pytest

from matcalc.errors import LimitError, MatcalcError, ShapeError
from matcalc.expr import nodes
from matcalc.expr.traverse import free_indices, walk
from matcalc.notation.formula import read
from matcalc.notation.meaning.inference import infer, survey_of
from matcalc.notation.printing import show
from matcalc.notation.statements import take_let
from matcalc.parsing.parser import parse_in
from matcalc.parsing.scope import Scope


def reading(*texts, let=""):
    scope = Scope(calculus=True)
    take_let(scope, let)
    sides = [parse_in(scope, text) for text in texts]
    return infer(scope, survey_of(scope, sides), lambda one: list(map(one.read_whole, sides)))


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("E[x y]", "an expectation"),
        (r"\operatorname{Var}(x y)", "a variance"),
        ("Cov(x, y, z)", "a covariance"),
        (r"P(y = 1 \mid x)", "a probability"),
        (r"\mathcal{N}(m, S)", "a probability"),
        (r"\iint_D x + y \, dx \, dy", "an integral"),
        (r"\lim_{h \to 0} h + h^2", "a limit"),
        (r"\max_x |a - x|", "an extreme value"),
        (r"\arg\min_x x^2", "an optimal point"),
        (r"\|A\|_3", "a norm"),
        (r"1\{y \in [0, c]\}", "an indicator"),
        (r"\sum_{i=2}^\infty x_i", "an infinite series"),
        (r"\Delta x", "an increment"),
        (r"(U^T, V^T)", "a block matrix"),
        (r"\foo{x}{y}", r"the undefined \foo"),
        (r"diag(s_1, \dots, t_p)", "a formula with dots"),
        (r"u v \big|_0^1", "a value at a point"),
        ("x(1)", "a marked symbol or function"),
    ],
)
def test_a_part_that_is_not_understood_is_one_symbol(text, what):
    found = reading(text)
    (symbol,) = found.exprs
    assert found.opaque == {symbol.name: what}
    assert show(symbol) == symbol.name
    if what != "an increment":  # a formula to differentiate may have a coefficient Δ
        with pytest.raises(MatcalcError):
            read(text)


@pytest.mark.parametrize(
    "spellings",
    [
        ["E[x^2]", r"\mathbb{E}\left[ x^{2} \right]", r"\E\big(x^2\big)"],
        [r"\int f(x) dx + a", r"\int f(x)\,dx + a"],
        [r"\|A\|_2^2", r"\lVert A \rVert^2_{2}"],
        ["2(a + b)", "2(a + b", "2(a + b))", r"2\left(a + b\right]"],
        [r"\hat{c}_1", r"\hat{c}{_{1}}", r"\hat{c_1}"],
        [r"\vec{r}_0", r"\vec{r_0}"],
        [r"\mathbf{A}^{-1}\mathbf{x}_1", r"\mathbf{A^{-1}x_1}"],
        ["G^T R^{-1}", r"\mathbb{G}^T\mathbb{R}^{-1}"],
        [r"(x^*)^T y", r"x^{*T} y"],
        ["0.5", "0{,}5"],
    ],
)
def test_spellings_give_one_expression(spellings):
    first, *others = reading(*spellings).exprs
    assert all(other is first for other in others)


@pytest.mark.parametrize("text", ["2(a + b + c", "(a + b^2", "2a + b)", r"a \pm b", "0,5", "x^H y"])
def test_what_has_no_plain_extent_or_repair_is_still_refused(text):
    with pytest.raises(MatcalcError):
        reading(text)


def test_a_slip_of_shapes_is_not_hidden_by_making_a_part_opaque():
    with pytest.raises(ShapeError):
        reading("diag(softmax(z)) - softmax(z)^T softmax(z)^T")


def test_a_repair_is_recorded():
    assert len(parse_in(Scope(calculus=True), "2(a + b").survey.mended) == 1


@pytest.mark.parametrize(
    ("text", "let", "passes_by"),
    [
        (r"\nabla_w w^T E[x x^T] w", "", True),
        (r"\nabla_w E[w^T x]", "", False),
        (r"\nabla_w E[r^2]", "r = y - w'x", False),
        (r"\nabla_w f(w)", "f(v) = E[v'x]", False),
        (r"\nabla_w \log p(y | x)", "", False),
        (r"d(\|X\|_3 + a)", "", False),
    ],
)
def test_a_derivative_never_takes_for_constant_what_may_vary(text, let, passes_by):
    (expr,) = reading(text, let=let).exprs
    assert isinstance(expr, nodes.Symbol) != passes_by


def test_a_term_carries_its_indices_and_follows_its_arguments():
    by_i, by_j, at_a, at_b = reading(
        r"\sum_i E[x_i]", r"\sum_j E[x_j]", "f(a)", "f(b)", let="f(v) = E[v y]"
    ).exprs
    assert by_i.index in free_indices(by_i.arg)
    families = [{node for node in walk(x) if isinstance(node, nodes.Symbol)} for x in (by_i, by_j)]
    assert families[0] == families[1]
    assert at_a is not at_b


def test_the_moment_of_a_matrix_is_not_guessed_to_be_a_scalar():
    assert not reading("E[x x^T]").exprs[0].is_scalar
    assert reading("E[x^T x]").exprs[0].is_scalar


def test_a_pasted_equation_with_its_variables_in_brackets():
    formula = read(r"\begin{equation} x^2 y \label{f} \end{equation}", "(x, y)")
    assert (formula.expr, len(formula.variables)) == (read("x^2 y").expr, 2)


def test_a_long_chain_of_divisions_is_past_the_limit_of_nesting():
    with pytest.raises(LimitError):
        read("x" + "/y" * 20_000)
