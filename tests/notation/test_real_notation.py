"""Ways of writing that real homework has. Each line holds, and its twin with a slip does not."""

import pytest

import matcalc as mc
from matcalc.parsing.parser import parse_in
from matcalc.parsing.scope import Scope

F = "Let $f(x,y) = x^2 y$. "
ROWS = r"\begin{bmatrix} - x_1^T - \\ \vdots \\ - x_n^T - \end{bmatrix}"
COLUMNS = r"\begin{bmatrix} | & | \\ u & v \\ | & | \end{bmatrix}"


def verdicts(text):
    return [claim.verdict for claim in mc.check(text).claims]


def tree(text):
    return repr(parse_in(Scope(calculus=True), text).tree)


@pytest.mark.parametrize(
    ("text", "right", "slip"),
    [
        (r"$$\frac{x^3}{3} \Big|_0^3 = @$$", "9", "27"),
        (r"$$\left[ x^2 + x \right]_1^2 = @$$", "4", "6"),
        (r"$$x^2 + x \Big]_{x=1}^{x=2} = @$$", "4", "8"),
        (r"$$\left. x^2 + x \right|_0^1 + \left. 4x - x^2 \right|_1^2 = @$$", "3", "4"),
        (r"$$\frac{d}{dt} (a + t b)^2 \Big|_{t=0} = @ab$$", "2", "3"),
        (F + r"$$\frac{\partial f}{\partial x} \Big|_{(1,3)} = @$$", "6", "3"),
        (F + r"$$\frac{\partial f}{\partial y}\Big|_{(x,y) = (2,3)} = @$$", "4", "12"),
        (F + r"$$\frac{\partial f}{\partial x}(1, 3) = @$$", "6", "3"),
        (
            r"$$\frac{\partial \sigma(w^Tx)}{\partial w^Tx} = \sigma(w^Tx)(1 @ \sigma(w^Tx))$$",
            *"-+",
        ),
        (r"$$\frac{9}{2} = @\frac{1}{2}$$", "4", "3"),
        (r"$$4\frac{1}{2} = @$$", "2", "3"),
        (r"$$250,000 / 5 = @,000$$", "50", "40"),
        (r"$$2 \cdot 55.3 = @\text{ft}$$", "110.6", "100.6"),
        (r"$$(x+1)^2 = \dots = x^2 + @x + 1$$", "2", "3"),
        (r"$$(x+1)^2 \= x^2 + @x + 1$$", "2", "3"),
        (r"$$\Arrowvert \vx \Arrowvert^2 = @\vx^T \vx$$", "", "2"),
        (r"$$(\mathbf{I}'_n @ A)' = \mathbf{I}_n - A'$$", *"-+"),
        (r"$$\mathbf{(A + B}) C = AC @ BC$$", *"+-"),
        (r"$$(x - 1)_+ - (1 - x)_+ = x @ 1$$", *"-+"),
        (r"$$\det \begin{pmatrix} 1 & 2 \\[4pt] 3 & 4 \end{pmatrix} = @$$", "-2", "2"),
        (rf"Let $X = {ROWS}$. Then $$X^T X = @\sum_{{i=1}}^n x_i x_i^T$$", "", "2"),
        (rf"Let $u, v \in R^n$ and $A = {COLUMNS}$. Then $$A A^T = uu^T @ vv^T$$", *"+-"),
        (r"Let $f(x,y) = xy - y$. $$y = 2: (x + 1)^2 = x^2 + @x + 1$$", "2", "3"),
        (r"$$\frac{d}{da} \log \Gamma(a + 1) = @\frac{\Gamma'(a + 1)}{\Gamma(a + 1)}$$", "", "-"),
    ],
)
def test_the_line_holds_and_its_twin_is_wrong(text, right, slip):
    assert verdicts(text.replace("@", right))[-1] in ("proved", "agrees")
    assert verdicts(text.replace("@", slip))[-1] == "wrong"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\hat{\sigma^2}", r"\hat\sigma^2"),
        ("F'_X(x)", "F_X'(x)"),
        ("f{'}(x)", "f'(x)"),
        (r"\textbf{Ax}_0", r"\mathbf{A} \mathbf{x}_0"),
        (r"\alpha_j (x^{(i)})^T", r"\alpha_j {(x^{(i)})}^T"),
        ("y + hf(t, y)", "y + h f(t, y)"),
        (r"mglsin(\theta)", r"m g l \sin(\theta)"),
        (r"\Hat{R}", r"\hat R"),
    ],
)
def test_two_spellings_have_the_same_parts(written, meant):
    def parts(text):
        return tree(text).replace("(group:{ ", "").replace(")", "")

    assert parts(written) == parts(meant)


@pytest.mark.parametrize("text", ["y'(t)", "d(x, y)", r"\Gamma(\alpha + 1)"])
def test_is_a_call(text):
    assert tree(text).startswith("(call")


@pytest.mark.parametrize(
    "text",
    [
        r"$$F \Big|_0^1 = 0$$",
        r"$$y \Big|_{x=0}^{x=1} = 0$$",
        r"$$(2x + y)\Big|_{x=1} = 7$$",
        r"$$\sin x \Big|_0^\infty = 0$$",
    ],
)
def test_a_value_that_the_text_does_not_give_is_not_judged(text):
    assert verdicts(text) == ["unchecked"]


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        (r"$H_0: \beta = 0$", [r"\beta = 0"]),
        ("$A : B = B : A$", ["A : B = B : A"]),
        (r"$A \in R^{2 \times 2} = B^T$", ["A = B^T"]),
        (r"$X \sim U(0,1), E(X) = 1/2$", ["E(X) = 1/2"]),
        (r"$a_1 \ge \dots \ge a_n > 0$", [r"a_1 \ge a_n", "a_n > 0"]),
    ],
)
def test_where_a_row_is_cut(text, sources):
    assert [claim.source for claim in mc.check(text).claims] == sources


@pytest.mark.parametrize(
    "text",
    [
        "x" + "./x" * 20_000,
        "A" + "\\A" * 20_000 + "*x",
        "x" + "⊗x" * 20_000,
        "+".join(["E[x]"] * 501),
        "x_1+" + r"\dots+x_n+" * 501 + "x",
        r"\begin{cases}" + r"x & x < 1 \\" * 501 + r"\end{cases}",
        "tr([" + ";".join([",".join("A" * 51)] * 51) + "]) x",
    ],
    ids=["./", "left division", "⊗", "expectations", "dots", "cases", "blocks"],
)
def test_past_a_limit(text):
    with pytest.raises(mc.MatcalcError, match="limited to"):
        mc.grad(text, "x")
