"""What is plainly irreducible skips flint's factoring, and must come out in the same form."""

import pytest
from flint import fmpq

from matcalc.algebra import polynomials as poly

x, y = poly.ring(2).gens()


@pytest.mark.parametrize(
    "p", [-3 * x, 4 * y**3, x * y, 6 - 4 * x, fmpq(2, 3) * y - fmpq(4, 5) * x**2, x * y - x]
)
def test_factors_are_those_of_flint(p):
    assert poly.factors_with_powers(p) == p.factor()[1]
