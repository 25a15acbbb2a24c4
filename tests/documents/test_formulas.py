"""Finding the mathematics, and cutting it into rows."""

import random

import pytest

from matcalc.documents.reading import read_text
from matcalc.documents.records import Skipped


def formulas(text):
    return [" ".join(formula.text.split()) for formula in read_text(text).formulas]


def skipped(text):
    return [(i.place.line, i.reason) for i in read_text(text).items if isinstance(i, Skipped)]


@pytest.mark.parametrize(
    "text",
    [
        "a = b",
        "$a = b$",
        "$ a = b $",
        "$$a = b.$$",
        "so\n$$\na = b,\n$$\nas claimed",
        r"\(a = b\)",
        r"\[ a = b \]",
        "```math\na = b\n```",
        "$`a = b`$",
        '<script type="math/tex; mode=display">a = b</script>',
        r"\begin{equation*} a = b \label{eq:x=y} \end{equation*}",
        r"$$\begin{align} a &= b \tag{3} \nonumber \\ \end{align}$$",
        r"\begin{alignat}{2} a &= b \end{alignat}",
        r"\begin{eqnarray} a & = & b \end{eqnarray}",
        r"\[ \begin{array}{rcl} a & = & b \end{array} \]",
        r"$$\boxed{a = b}. \qquad\blacksquare$$",
        r"$${\color{red} a = \textcolor{blue}{b}}$$",
        r"$$a \stackrel{(ii)}{=} \underbrace{b}_{\text{the rest}}$$",
        r"$$a = b \quad (12)$$",
        r"$$(1) a = b$$",
        r"$$a = b && \text{(by symmetry)}$$",
        r"$$a = b \quad (\text{by symmetry})$$",
        "$a$ = $b$",
        "> $$\n> a = b\n> $$",
        "| rule | result |\n|---|---|\n| first | $a = b$ |",
        "**a = b**",
        "a = b   % by symmetry",
        "a = b  # by symmetry",
        "a = b (by the chain rule)",
        "a = b  -- trace trick",
        "\x1b[31ma = b\x1b[0m",
        "1. a = b",
        "a\u00a0=\u200b b",
    ],
)
def test_every_way_to_write_one_equation(text):
    assert formulas(text) == ["a = b"]
    assert not skipped(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\begin{align} a &= b \\ &= c \\[2pt] &\le d \end{align}", ["a = b", "= c", r"\le d"]),
        (r"\begin{align} a &= b \\ &\quad + c \\ &\quad - d \end{align}", ["a = b + c - d"]),
        (r"\begin{align} a &= b \\ -c &= d \end{align}", ["a = b", "-c = d"]),
        (r"\begin{align} a &= b + \\ & + c \end{align}", ["a = b + c"]),
        (r"\begin{align} a &= b = \\ &= c \end{align}", ["a = b", "= c"]),
        (r"\begin{align} a &= (b \\ & c) \end{align}", ["a = (b c)"]),
        (r"$$a = \left(b \right. \\ \left. + c\right)$$", [r"a = \left(b + c\right)"]),
        (r"\begin{multline} a = b \\ c \end{multline}", ["a = b c"]),
        (r"\begin{align} a &= b & c &= d \end{align}", ["a = b", "c = d"]),
        (r"$$a = b, \qquad c = d$$", ["a = b", "c = d"]),
        (r"$$a = b \text{ and } c = d$$", ["a = b", "c = d"]),
        (r"$$a = b \quad \Rightarrow \quad c = d$$", [r"a = b \Rightarrow c = d"]),
        (r"$$a = b \quad c$$", ["a = b c"]),
        (r"$$\begin{cases} a = b \\ c = d \end{cases}$$", ["a = b", "c = d"]),
        (r"$$\forall x \in S,\ a = b$$", [r"x \in S", "a = b"]),
        (r"$$\text{tr}(A) = \text{rank } A$$", [r"\text{tr}(A) = \text{rank } A"]),
        (r"$$a \overset{\text{def}}{=} b$$", ["a := b"]),
        ("$$a = b$$\n$$+ c$$", ["a = b + c"]),
        ("a = b\n    + c\n    - d\n  = e", ["a = b + c - d", "= e"]),
        ("x'x + y'y\n= z'z", ["x'x + y'y", "= z'z"]),
        ("A = [1 2\n     3 4]", ["A = [1 2; 3 4]"]),
    ],
)
def test_rows_are_joined_and_split(text, expected):
    assert formulas(text) == expected


@pytest.mark.parametrize("name", ["bmatrix", "pmatrix", "cases"])
def test_matrices_and_cases_stay_whole(name):
    right = rf"\begin{{{name}}} 1 & x = 0 \\ 2 & \text{{otherwise}} \end{{{name}}}"
    assert formulas(rf"\begin{{align}} A &= {right} \end{{align}}") == [f"A = {right}"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Let B be square, and g(u) = 1/2 u'Bu - c'u.", ["g(u) = 1/2 u'Bu - c'u"]),
        ("The best point is u0 = inv(B) c, so we are done.", ["u0 = inv(B) c"]),
        ("For any v, v'Bv >= 0 since B is a Gram matrix.", ["v'Bv >= 0"]),
        (
            "It's clear that ax + by = c and hence x = (c - by)/a.",
            ["ax + by = c", "x = (c - by)/a"],
        ),
        ("The norm ‖u‖² = uᵀu is what we need", ["‖u‖² = uᵀu"]),
        ("So rank B = n.", ["rank B = n"]),
        ("If rank $B = n$, it works.", ["rank B = n"]),
        ("Step two: loss = sum((pred - y).^2) / n", ["loss = sum((pred - y).^2) / n"]),
        ("We get np.sum(A * B) = np.trace(A.T @ B) again.", ["np.sum(A * B) = np.trace(A.T @ B)"]),
        ("Here F: R^n -> R^m and x, y ∈ R^n.", ["F: R^n -> R^m", "x, y ∈ R^n"]),
        (r"Now \langle x, y \rangle = x^T y holds.", [r"\langle x, y \rangle = x^T y"]),
        ("A matrix with A = A' is called symmetric.", ["A = A'"]),
        ("Thus a = 2b, a contradiction.", ["a = 2b"]),
        ("所以 f(x) = xᵀx，得证", ["f(x) = xᵀx"]),
        ("- x'y = -y'x", ["- x'y = -y'x"]),
        ("- x = y\n- z = w", ["x = y", "z = w"]),
        ("-2X'y + 2X'Xw = 0", ["-2X'y + 2X'Xw = 0"]),
        ("(a) + b = c", ["(a) + b = c"]),
        ("(x + y)**2 = x**2 + 2*x*y + y**2", ["(x + y)**2 = x**2 + 2*x*y + y**2"]),
        ("foo(x) = bar(x", ["foo(x) = bar(x"]),
    ],
)
def test_mathematics_without_delimiters(text, expected):
    assert formulas(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "the gradient of x'Bx = 2Bx",
        "B times x = c",
        "y = x squared",
        "y = X beta hat",
        "pred - y = r",
        "a = (by symmetry) b",
        "the learning rate = 0.1",
        "$a = b$. The total error $= 0$.",
    ],
)
def test_half_an_equation_is_reported_and_not_guessed(text):
    assert formulas(text) in ([], ["a = b"])
    assert len(skipped(text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "```python\nx = x + 1\n```",
        "Call `f(x=1)` first.",
        "<!-- $a = b$ -->",
        "% $a = b$",
        "\\begin{verbatim}\n$a = b$\n\\end{verbatim}",
        r"\iffalse $a = b$ \fi",
        r"\verb|a = b|",
        "See [this](https://example.org/?a=b) and https://example.org/?c=d.",
        '<img src="a.png" width=300>',
        "It costs $5, or $10 with tax.",
        "---\ntitle: a = b\n---\n",
        "Title\n=====",
        "This is ==important== here.",
        "input -> hidden -> output",
    ],
)
def test_code_comments_and_markup_are_not_mathematics(text):
    assert read_text(text).formulas == []
    assert not skipped(text)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Let $a = b and $c = d$ hold.", 1),
        ("$a = b\n$c = d$", 1),
        ("$$a = b\n\nThen we have that\n\n$$c = d$$", 1),
        ("$$a = b\n$$c = d$$", 1),
        ("\\[ a = b\n\n\\[ c = d \\]", 1),
        ("$c = d$\n\\begin{align} a &= b", 2),
    ],
)
def test_an_unclosed_delimiter_costs_one_formula(text, line):
    assert formulas(text) == ["c = d"]
    ((found, reason),) = skipped(text)
    assert found == line and "never closed" in reason


@pytest.mark.parametrize("pair", ["As", "An", "At", "Be", "By", "In", "as", "at", "by", "on", "us"])
def test_a_product_that_spells_a_word_stays_in_its_formula(pair):
    shapes = ["W({} − x) = y", "y = W(x − {})", "{} − x = y", "{} = y", "y = {}", "‖{}‖² = y"]
    shapes += ["y = xᵀ{}", "y = 2{} x", "y = λ{} + x", "{}ᵀx = y", "y = tr({})", "y = c {} − x"]
    for shape in shapes:
        assert formulas(shape.format(pair)) == [shape.format(pair)]
    assert formulas(f"{pair} x = y") == ["x = y"]


def test_remarks_leave_the_chain_alone():
    text = r"\begin{align} a &= b \quad \text{since } A = A^T \\ &= c \end{align}"
    condition, first, second = read_text(text).formulas
    assert (condition.text, condition.aside) == ("A = A^T", True) and "cites" in condition.cues
    assert (first.text, first.remarks, second.text) == ("a = b", ("since A = A^T",), "= c")
    assert first.block == second.block and not first.aside


def test_prose_between_two_rows_does_not_take_over_the_chain():
    found = read_text("$$a = b$$\nUsing $A = A^T$, this is\n$$= c$$").formulas
    assert [formula.aside for formula in found] == [False, True, False]


def test_each_character_is_found_again_in_the_source():
    generator = random.Random(4)
    layouts = ["${} = {}$", "$$ {}\n= {} $$", r"\begin{{align}} {} &= \boxed{{{}}} \end{{align}}"]
    layouts += ["\n{} = {}\n", "\n\t{} =\n  {}\n"]
    sides = ["x^T A x", r"\frac{1}{2} y", "θᵀθ", r"\mathbf{B} u"]
    for _ in range(60):
        pieces = [
            generator.choice(layouts).format(*generator.sample(sides, 2)) + " and then "
            for _ in range(4)
        ]
        document = read_text("".join(pieces).replace("\n", generator.choice(["\n", "\r\n"])))
        assert len(document.formulas) == 4
        for formula in document.formulas:
            for offset, character in enumerate(formula.text):
                place = formula.place(offset)
                assert (
                    character == " " or document.source_line(place)[place.column - 1] == character
                )


def test_no_jumble_of_markup_makes_the_reader_fail():
    generator = random.Random(7)
    bits = r"""$ $$ \[ \] \( \) { } ( ) [ ] = & \\ \begin{align} \end{align} \begin{bmatrix} x A + -
        \end{bmatrix} \text{ \text{if} \quad \boxed \underbrace _ ^ \def\a \a \newcommand #1 # % `
        ``` <!-- --> Let be is symmetric and , . where \item \section \input \forall ** | : ⇒ \in
        %matcalc:off %matcalc:on \begin{enumerate} \end{enumerate} \let \overset rank
        (a) n×n""".split()
    bits += ["\n", "\n\n"] * 3
    for _ in range(1500):
        text = generator.choice(["", " "]).join(generator.choices(bits, k=generator.randint(1, 25)))
        for formula in read_text(text).formulas:
            assert len(formula.places) == len(formula.text) > 0, text
            assert formula.place().line <= text.count("\n") + 1, text


def test_a_sign_that_stands_alone_is_not_emptied_by_its_repetition():
    assert all(formulas("So $\\Rightarrow$\n$$\\Rightarrow a = b$$\nThe point is (1, 2)."))
