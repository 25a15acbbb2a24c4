"""Pairs of texts, of which one holds and the other has one slip."""

import pytest
from checker.labelled import twins

import matcalc as mc

PAIRS = [
    pair
    for kind in ("answers", "results", "sources", "topics")
    for pair in twins(f"twins_of_{kind}.txt")
]


@pytest.mark.parametrize(("right", "slipped"), PAIRS, ids=lambda x: x[:30])
def test_the_right_one_holds_and_its_twin_is_caught(right, slipped):
    assert mc.check(right).holds
    assert "wrong" in [claim.verdict for claim in mc.check(slipped).claims]
