"""Each format shows what its own rules say. `a = b` is typeset, and `x = y` is not."""

import pytest

import matcalc
from matcalc.documents.reading import read_text
from matcalc.documents.records import Scope, Skipped


def formulas(text, kind):
    return [" ".join(one.text.split()) for one in read_text(text, kind=kind).formulas]


HIDING = {
    "latex": [
        r"\iffalse \ifnum1=1 $x = y$ \fi $x = y$ \else $a = b$ \fi",
        r"\iffalse \ifpdf \else $x = y$ \fi \iff \ifthenelse{}{}{} $x = y$ \fi $a = b$",
        r"\iftrue $a = b$ \else $x = y$ \fi",
        r"\unless\iftrue $x = y$ \fi $a = b$",
        r"\newif\ifsol \ifsol $x = y$ \fi \soltrue \ifsol $a = b$ \else $x = y$ \fi",
        r"\newif\ifsol {\soltrue} \ifsol $x = y$ \fi {\global\soltrue} \ifsol $a = b$ \fi",
        r"\def\v{2} \ifnum\v>3 $x = y$ \else $a = b$ \fi",
        r"\ifcase 1 $x = y$ \or $a = b$ \or $x = y$ \else $x = y$ \fi",
        "\\if 0\n$x = y$\n\\fi\n\\if11 $a = b$ \\fi",
        r"\ifdefined\draft $x = y$ \fi \ifx\draft\undefined $a = b$ \fi",
        r"\def\hide{\iffalse} \hide $x = y$ \fi $a = b$",
        r"\newcommand{\ignore}[1]{} \ignore{$x = y$} $a = b$",
        "\\endinput $a = b$\n$x = y$",
        "\\begin{document}$a = b$\\end{document} $x = y$ \\end{document}",
        r"\sout{$x = y$} $a = b$",
        r"\begin{choices} \choice $x = y$ \CorrectChoice $a = b$ \choice $x = y$ \end{choices}",
        "% $x = y$\n$a = b$",
    ],
    "markdown": [
        "- ```\n  $x = y$\n  ```\n\n$a = b$",
        "> ```\n> $x = y$\n\n$a = b$",
        "````\n```\n$x = y$\n````\n$a = b$",
        "1. So\n\n    $a = b$\n\n        $x = y$",
        "!!! note\n\n    $a = b$\n\nText\n\n    $x = y$",
        "Run `one\n$x = y$` and ```$x = y$```, so $a = b$",
        "````{note} Title\n:class: tip\n```python\nx = y\n```\n$a = b$\n````",
        "```{code-cell}\n$x = y$\n```\n```{math}\n:label: one\na = b\n```",
        ":::{code-block}\n$x = y$\n:::\n:::{math}\na = b\n:::",
        "```{eval-rst}\n.. math:: a = b\n\n.. code::\n\n   x = y\n```",
        "<!--\n```\n$x = y$\n-->\n$a = b$",
        "~~$x = y$~~ <del>$x = y$</del> {math}`a = b`",
    ],
    "rst": [
        ">>> x = y\n\n:math:`a = b`",
        ".. prf:theorem:: One\n\n   :math:`a = b`\n\n.. plot::\n\n   x = y\n",
        ".. function:: f\n\n   So :math:`a = b`.\n\n.. so :math:`x = y`\n",
        ".. default-role:: math\n\n`a = b` and ``x = y``",
    ],
}


@pytest.mark.parametrize(("kind", "text"), [(k, t) for k, texts in HIDING.items() for t in texts])
def test_what_is_not_typeset_is_left_out_with_a_note(kind, text):
    assert formulas(text, kind) == ["a = b"]
    document = read_text(text, kind=kind)
    assert any("left out" in note for note in document.notes)
    assert not any(isinstance(item, Skipped) for item in document.items)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[see](a.md "$x = y$") ![$x = y$](a.png) $a = b$', "a = b"),
        ('[one]: a.md "x = y"\n\n[^1]: $a = b$', "a = b"),
        ("$$\na = b\n- c\n\n      + d\n$$", "a = b - c + d"),
        ("> So $$a\n> > b$$", "a > b"),
        ("```ad-example\n$$a = b$$\n```", "a = b"),
        (r"$$a = \mkern-3mu \scalebox{0.8}{$b$} \mathstrut$$", "a = b"),
        ("- > $$a =\n  > b$$", "a = b"),
        ("E[x](1 - p) = E[x](q)", "E[x](1 - p) = E[x](q)"),
    ],
)
def test_markdown_leaves_formulas_whole(text, expected):
    assert formulas(text, "markdown") == [expected]


@pytest.mark.parametrize(("kind", "text"), [("latex", "\\iffalse"), ("markdown", "```python")])
def test_what_is_never_closed_keeps_the_document_from_passing(kind, text):
    formula, skipped = read_text(f"$a = b$\n\n{text}\n$x = y$", kind=kind).items
    assert formula.text == "a = b" and "never closed" in skipped.reason


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"{\def\f{b} {\def\f{c}} }", "a"),
        (r"\begingroup \renewcommand{\f}{b} \endgroup", "a"),
        (r"\begin{center} \let\f\alpha \end{center}", "a"),
        (r"$\def\f{b}$ \[\def\f{b}\]", "a"),
        (r"{\def\f{c} {\gdef\f{b}}}", "b"),
        (r"{\global\def\f{b}}", "b"),
        (r"\edef\f{\f\f} \edef\g{\f} \def\f{c} \let\f\g", "aa"),
        (r"\documentclass{x} \AtBeginDocument{\def\f{b}} \begin{document}", "b"),
        (r"\def\f{\ifmmode b\else $c$\fi}", "b"),
        (r"\def\g#1{\ifx\relax#1\relax b\else c\fi} \def\f{\g{\alpha}}", "c"),
        (r"\NewDocumentCommand{\g}{O{2} m}{#1#2} \def\f{\g{b}}", "2b"),
    ],
)
def test_a_definition_lasts_as_in_tex(text, expected):
    assert formulas(rf"\def\f{{a}} {text} $\f = z$", "latex") == [f"{expected} = z"]


def test_mathjax_keeps_every_definition():
    assert formulas(r"${\def\f{a}}$, $\f = b$", "markdown") == ["a = b"]


def test_notes_name_the_lines_and_the_comments_that_were_obeyed():
    text = "% matcalc: off\n\\iffalse\n% matcalc: on\n$x = y$\n\\fi\n% a = b\n% c = d\n"
    assert read_text(text, kind="latex").notes == [
        "line 1: `matcalc: off` left out everything from here to the end",
        "lines 3–4: left out in a branch of \\if… that is not typeset",
        "lines 6–7: left out as a comment",
    ]


def test_the_exam_class_gives_problems_and_parts():
    text = r"""\begin{questions} \question[5] \begin{parts} \part[2] \begin{solution}[1in]
        \end{solution} \bonuspart \end{parts} \titledquestion{Ridge}[3] \end{questions}"""
    scopes = [item for item in read_text(text, kind="latex").items if isinstance(item, Scope)]
    assert [scope.part for scope in scopes] == [False, True, True, True, False]
    assert scopes[1].level == scopes[3].level < scopes[2].level and scopes[4].title == "Ridge"


@pytest.mark.parametrize(
    ("left", "right", "slip"),
    [
        (r"\pdv{x}(x^3 y)", "3x^2 y", "3xy"),
        (r"\pdv{x^2 y^2}{x}{y}", "4xy", "2xy"),
        (r"\dv[2]{x}\qty(x^3)", "6x", "3x"),
        (r"\dv*{x^3}{x}", "3x^2", "x^2"),
        (r"\sin[2](x) + \cos[2](x)", "1", "2"),
        (r"\ip{u + v}", r"\norm{u}^2 + 2\ip{u}{v} + \norm*{v}^2", r"\norm{u}^2 + \norm{v}^2"),
        (r"\comm{A}{B}", "AB - BA", "BA - AB"),
        (r"\det\mqty(a & b \\ c & d)", "ad - bc", "ad + bc"),
        (r"\mdet{a & b \\ c & d}", "ad - bc", "ad + bc"),
        (r"\grad_x (\vb{a} \vdot \vb{x})", r"\vb{a}", r"2\vb{a}"),
    ],
)
def test_the_physics_package(left, right, slip):
    assert matcalc.check(rf"\usepackage{{physics}} $${left} = {right}$$").holds
    assert not matcalc.check(rf"\usepackage{{physics}} $${left} = {slip}$$").holds


@pytest.mark.parametrize("text", [r"$A\Q = A^T$", r"(Ax)\T y = x\T A\T y", r"$x\t y = y\t x$"])
def test_an_undefined_macro_is_no_left_division(text):
    (claim,) = matcalc.check(text).claims
    assert claim.verdict == "unchecked" and "not defined" in claim.reason


def test_a_cancelled_sign_is_its_opposite():
    assert formulas(r"$a + \cancel{b} \cancel{=} c$", "latex") == [r"a + b \ne c"]


def test_a_stray_if_costs_only_its_formula():
    assert formulas(r"$x = y \if z$, and $a = b$", "markdown")[-1] == "a = b"
