"""A derivative that is given by cases is not judged where the function has a kink or a jump."""

from __future__ import annotations

from matcalc.expr import nodes, ranges
from matcalc.expr.conditions import Condition
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.traverse import symbols_in, walk
from matcalc.judge.steps import Read


def away_from_kinks(read: Read) -> tuple[Condition, ...]:
    if not any(map(ranges.is_indicator, walk(*read.relation[::2], *read.reading.differentiated))):
        return ()
    parts = walk(*read.reading.differentiated)
    variables = set(symbols_in(*(node.variable for node in read.derivatives)))
    if not variables <= set(parts):  # f′(x) is taken by a stand-in for its argument
        variables = {x for x in symbols_in(*parts) if x.is_scalar and not x.properties}
    kinks = [
        x.args[0]
        for x in parts
        if ranges.is_indicator(x) or (isinstance(x, nodes.Apply) and FUNCTIONS[x.name].kink)
    ]
    moving = (x for x in kinks if x.is_scalar and not variables.isdisjoint(symbols_in(x)))
    return tuple(Condition(x, "nonzero") for x in dict.fromkeys(moving))
