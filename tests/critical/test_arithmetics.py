"""Each kind of value that a scalar formula can take, against Python's own floats."""

import math
import random

import numpy as np
import pytest
from flint import fmpq

from matcalc.algebra.budget import budget
from matcalc.algebra.numbers.bounds import Range, range_of
from matcalc.algebra.numbers.evaluation import evaluate
from matcalc.algebra.numbers.reals import as_float
from matcalc.algebra.numbers.series import around, expand
from matcalc.critical.solving.intervals import Program
from matcalc.notation.formula import read

FUNCTIONS = {
    "(x^2 - 3x)/(1 + x)^3": lambda x: (x**2 - 3 * x) / (1 + x) ** 3,
    "x^x": lambda x: x**x,
    "2^(3x) - x^(-2/3)": lambda x: 2 ** (3 * x) - x ** (-2 / 3),
    "exp(-x) sin(pi x) + log(x)": lambda x: math.exp(-x) * math.sin(math.pi * x) + math.log(x),
    "atan(x) abs(x - 5) - tanh(x)": lambda x: math.atan(x) * abs(x - 5) - math.tanh(x),
}


@pytest.fixture
def allowance():
    with budget(400_000):
        yield


@pytest.mark.parametrize("text", FUNCTIONS)
def test_values_bounds_series_and_intervals_agree_with_floats(text, allowance):
    formula, truth, rng = read(text, "x", "x: scalar"), FUNCTIONS[text], random.Random(0)
    expr, (x,) = formula.expr, formula.variables
    for _ in range(4):
        low, middle, high = (fmpq(n, 2) for n in sorted(rng.sample(range(1, 8), 3)))
        at = float(middle)
        assert as_float(evaluate(expr, {x: middle})) == pytest.approx(truth(at))

        (series,) = expand([expr], around({x: middle}, 2))
        slope = (truth(at + 1e-6) - truth(at - 1e-6)) / 2e-6
        assert as_float(series.slopes[0]) == pytest.approx(slope, rel=1e-5, abs=1e-7)

        bounds = range_of(expr, {x: Range(low, high)})
        assert as_float(bounds.low) <= truth(at) <= as_float(bounds.high)

        (interval,) = Program([expr], [x])(
            np.array([[float(low)]]), np.array([[float(high)]])
        ).values
        assert -math.inf < interval.low[0] <= truth(at) <= interval.high[0] < math.inf
