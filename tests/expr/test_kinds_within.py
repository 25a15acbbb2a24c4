"""A node knows the kinds of its parts without a walk."""

import pytest

from matcalc.expr import nodes
from matcalc.expr.traverse import walk
from matcalc.notation.formula import read

KINDS = [*nodes.Expr.__subclasses__(), *nodes.Unary.__subclasses__()]


@pytest.mark.parametrize("text", ["x", "tr(A inv(X)) + 1", "sum_i exp(w'x_i)", "[A B; C D]"])
def test_a_formula_has_just_the_kinds_that_a_walk_meets(text):
    for part in walk(read(text).expr):
        assert set(filter(part.has, KINDS)) == set(map(type, walk(part)))
