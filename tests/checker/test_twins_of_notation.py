"""Notation from real homework, with macros whose preamble is missing."""

import pytest
from checker.labelled import twins

import matcalc as mc


@pytest.mark.parametrize(("right", "twin"), twins("twins_of_notation.txt"))
def test_the_right_text_holds_and_its_twin_is_wrong(right, twin):
    *before, last = (claim.verdict for claim in mc.check(right).claims)
    assert last in ("proved", "agrees") and not {"wrong", "unchecked"}.intersection(before)
    assert mc.check(twin).claims[-1].verdict == "wrong"


@pytest.mark.parametrize(
    "text",
    [
        r"$$A \had B = B \had A$$",
        r"$$\wh{y}_i - y_i = 0$$",
        r"$$\foo(a + b) = \foo a + \foo b$$",
        r"$$\Exp{ab} = \Exp{a}\Exp{b}$$",
        r"$$(\id - A)(\id + A) = \id - A^2$$",
        r"$$\norm{2}{x}^2 = x^Tx$$",
        r"Let $F = (P, Q, R)$. $$\nabla \cdot F = 0$$",
        r"Let $F = (x^2, y, z)$. $$\operatorname{div} F(1, 0, 0) = 4$$",
        r"$$10~500 + 500 = 11~000$$",
        r"$$3 x 4 = 12$$",
        r"$$3 \cdot 4 = 12 m^2$$",
        r"$$2\binom{1}{3} + \binom{1}{1} = \binom{3}{7}$$",
        r"$$\lfloor 5/2 \rfloor = 5/2$$",
    ],
)
def test_what_its_use_leaves_open_is_neither_passed_nor_accused(text):
    assert mc.check(text).claims[-1].verdict == "unchecked"


def test_the_report_names_the_macros_that_were_guessed():
    assert r"\l, \r" in mc.check(r"$$2\l(a + b\r) = 2a + 2b$$").notes[0]


def test_a_line_may_go_on_from_before_a_slip():
    first = r"$$\frac{\partial C}{\partial i} = 5Y(0.3 i^{-0.7}) = 1.5 Y^{-1} i^{-0.7}$$"
    second = r"$$\frac{\partial^2 C}{\partial i^2} = -1.05 Y i^{-1.7}$$"
    _, slipped, following = mc.check(first + second).claims
    assert slipped.verdict == "wrong" and following.verdict in ("unchecked", "assumed")
