import pytest

from matcalc.documents.reading import read_text
from matcalc.documents.records import Skipped


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand{\T}{^\top} $A\T = B$", r"A^\top = B"),
        (r"\newcommand\sq[1]{#1^2} $\sq x = \sq{(y)}$", "x^2 = (y)^2"),
        (r"\newcommand{\n}[2][2]{\|#2\|_#1} $\n{x} = \n[1]{y}$", r"\|x\|_2 = \|y\|_1"),
        (r"\def\ip#1#2{#1^T #2} $\ip ab = c$", "a^T b = c"),
        (r"\DeclareMathOperator*{\tr}{tr} $\tr A = b$", r"\operatorname{tr} A = b"),
        (r"\DeclarePairedDelimiter\abs||$\abs*{a} = b$", r"\left| a \right| = b"),
        (r"\def\a{\b}\def\b#1{(#1)} $\a{x} = y$", "(x) = y"),
        (r"\def\f#1{#1x} $\f\alpha = y$", r"\alpha x = y"),
        (r"\let\old\vec \renewcommand{\vec}[1]{\old{#1}_1} $\vec x = y$", r"\vec{x}_1 = y"),
        (r"\def\u{a}\providecommand{\u}{b} $\u = c$", "a = c"),
        (r"\def\u{a} $\underline{b} = \u$", r"\underline{b} = a"),
        (r"$\def\u{a}$ $\u = c$", "a = c"),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a = b \ee", "a = b"),
        (r"\newenvironment{eq}{\[}{\]} \begin{eq} a = b \end{eq}", "a = b"),
        ("% \\def\\u{a}\n$\\u = c$", r"\text{u} = c"),
        ("---\nheader-includes:\n  - \\newcommand{\\u}{a}\n---\n$\\u = c$", "a = c"),
    ],
)
def test_macros_are_expanded(text, expected):
    assert [formula.text for formula in read_text(text).formulas] == [expected]


def test_a_macro_file_comes_first_and_says_nothing_itself():
    document = read_text(r"$\u = \v$ \def\v{c} $\u = \v$", macros=r"\def\u{a}\def\v{b} $x = y$")
    assert [formula.text for formula in document.formulas] == ["a = b", "a = c"]


def test_scripts_after_an_undefined_norm_stay_outside_it():
    (formula,) = read_text(r"$\norm{Ax - b}_2^2 = c$").formulas
    assert formula.text == r"\|Ax - b\|_2^2 = c"


def test_places_survive_expansion():
    source = "\\newcommand{\\pd}[2]{\\frac{\\partial #1}{\\partial #2}}\n  $\\pd{J}{w} = g$"
    (formula,) = read_text(source).formulas
    assert formula.place(formula.text.index("w"))[1:3] == (2, 11)
    assert formula.place(formula.text.index("="))[1:3] == (2, 14)
    first, last = formula.extent(0, formula.text.index(" ="))
    assert source.split("\n")[1][first.column - 1 : last.column] == r"\pd{J}{w}"


@pytest.mark.parametrize(
    "definition",
    [
        r"\def\a{\a}",
        r"\def\a{\a\a}",
        r"\def\b#1{\b{#1#1}}\def\a{\b x}",
        r"\def\a(#1){#1}",
        r"\def\a{\def\b{\a}\b}",
    ],
)
def test_a_macro_that_cannot_be_expanded_costs_one_formula(definition):
    skipped, formula = read_text(definition + "\n$\\a = b$\n\n$c = d$").items
    assert isinstance(skipped, Skipped) and skipped.place.line == 2 and r"\a" in skipped.reason
    assert formula.text == "c = d"
