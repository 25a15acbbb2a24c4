"""The short way to read plain arithmetic agrees with the general reader, or declines."""

import random

import pytest

from matcalc.notation.formula import read
from matcalc.stationary.plain import read_plain

PIECES = [
    *"xyzw" * 6,
    *"()" * 4,
    *"+-−*/ " * 2,
    *["0", "1", "2", "3", "12", "000", "0.5", "1.", "^2", "**3", "^1", "^0", "^10", "²", "⁴", "^"],
]


def assert_same(text, wrt):
    """Whether it was taken."""
    if plain := read_plain(text, wrt):
        assert plain == read(text, wrt, expect="scalar", variables="all"), text
    return plain is not None


def test_random_texts_are_read_as_the_general_reader_does():
    choose = random.Random(0)
    texts = ("".join(choose.choices(PIECES, k=choose.randint(1, 9))) for _ in range(10_000))
    assert sum(assert_same(text, choose.choice(["x", "z, y", None])) for text in texts) > 500


@pytest.mark.parametrize(
    "text", ["x^3 + y^3 - 3xy", "(y − x²)² + x⁵", "-1.05x**4 + x^6/6 - 2*y", "xy(1 - x - y) + 8/x"]
)
def test_textbook_functions_are_taken(text):
    assert assert_same(text, "x,y")


@pytest.mark.parametrize(
    "text",
    ["x2", "x(1)", "x/2y", "x/(y)z", "x^1/2", "x^2^3", "x^2.5", "x*", "(x", "x/0", "a x", "z"],
)
def test_doubtful_and_faulty_texts_are_left(text):
    assert read_plain(text, "x,y") is None
