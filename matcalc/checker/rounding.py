"""Decimals. A result is right if it is right to the digits that were written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from matcalc.checker.lines import is_literal
from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.conditions import Relation
from matcalc.expr.nodes import Expr
from matcalc.judge.judging import Finding
from matcalc.judge.steps import Read, Step, read_step
from matcalc.numeric.refute import Agreed, refute

_DECIMAL = re.compile(r"(?<![\w.])\d*\.(\d+)(?![\d.])")
_MOST_DECIMALS = 40


def is_as_written(finding: Finding) -> bool:
    """Whether the right side is the left one, rounded."""
    return _is_within(finding, _results_moved(finding.step), Fraction(1))


def is_to_units(finding: Finding) -> bool:
    """Whether the right side is the left one, rounded to a whole number: 143, or 2×10⁻⁵."""
    step = finding.step
    moved, count = re.subn(r"^[-−\s]*[1-9]\d*(?=$|\s*(×|\\times)\s*10)", r"\g<0>.5", step.right)
    return _is_within(finding, iter([replace(step, right=moved)] * count), Fraction(1))


def is_far_off(finding: Finding) -> bool:
    """Two numbers differ by more than a tenth of each, though the right one has several digits."""
    digits = re.sub(r"\D", "", finding.step.right).strip("0")
    return len(digits) > 1 and _differ_by_a_tenth(finding)


def _differ_by_a_tenth(finding: Finding) -> bool:
    if finding.read is None or not finding.fails:
        return False
    left, _, right = finding.read.relation
    margin = build.mul(build.number(Fraction(1, 20)), build.add(_size(left), _size(right)))
    return left.is_scalar and isinstance(
        refute(Relation(_size(build.sub(left, right)), ">", margin), []), Agreed
    )


def may_be_inexact(finding: Finding) -> bool:
    """Whether the sides could differ because the inputs were rounded too, or digits cut off."""
    step, read = finding.step, finding.read
    moved = [*_results_moved(step), *_inputs_moved(step, read)] if read else []
    if _is_within(finding, iter(moved), Fraction(19, 10)):
        is_long = any(len(one[1]) > 1 for one in _DECIMAL.finditer(step.left))
        return is_long or not _differ_by_a_tenth(finding)  # 1.7 − 1.1² is hardly rounded
    return _is_very_close(finding)


def _is_very_close(finding: Finding) -> bool:
    """As 10000 is to 10000.01 among decimals, or a computed root to the true one."""
    read, step = finding.read, finding.step
    if read is None or step.sign != "=" or not _DECIMAL.search(step.text):
        return False
    right = read.statement.right.tree
    is_computed = any(len(one[1]) > 5 for one in _DECIMAL.finditer(step.right))
    if not is_literal(right) or not (right.kind == "matrix" or is_computed):
        return False
    share = Fraction(1, 10**3 if is_computed and step.premises else 10**5)
    bound = build.mul(build.number(share), _size(read.relation.right))
    is_close = Relation(_size(_difference(read)), "≤", bound)
    return isinstance(refute(is_close, [*read.hypotheses, *read.premises]), Agreed)


def _is_within(finding: Finding, moved: Iterator[Step], slack: Fraction) -> bool:
    """Whether the sides differ by no more than these changes of the last digits, added up."""
    read = finding.read
    if read is None or finding.step.sign != "=":
        return False
    error = _difference(read)
    try:
        shifts = [build.sub(_difference(read_step(one)), error) for one in moved]
        if not shifts or len(shifts) > _MOST_DECIMALS:
            return False
        bound = build.mul(build.number(slack), build.add(*map(_size, shifts)))
        is_close = Relation(_size(error), "≤", bound)
        return isinstance(refute(is_close, [*read.hypotheses, *read.premises]), Agreed)
    except MatcalcError:
        return False


def _difference(read: Read) -> Expr:
    return build.sub(read.relation.left, read.relation.right)


def _size(x: Expr) -> Expr:
    return build.apply("abs", x)


def _moved(text: str, decimal: re.Match[str]) -> str:
    """Half a unit more in the last place: 0.25 becomes 0.255."""
    return f"{text[: decimal.end()]}5{text[decimal.end() :]}"


def _has_several_digits(decimal: re.Match[str]) -> bool:
    """An input such as 0.1 is exact; 0.667 need not be."""
    return len(decimal[0].replace(".", "").lstrip("0")) > 1


def _results_moved(step: Step) -> Iterator[Step]:
    """A decimal that the left side has too is an input, and no result."""
    decimals = list(_DECIMAL.finditer(step.right))
    if not decimals:
        return
    tree = step.parse(step.right).tree.bare
    is_bare = is_literal(tree) and not any(node.kind == "sum" for node in tree.walk())
    is_bare &= tree.kind == "matrix" or len(decimals) == 1
    inputs = {one[0] for one in _DECIMAL.finditer(step.left)}
    for decimal in decimals:
        if is_bare or (decimal[0] not in inputs and _has_several_digits(decimal)):
            yield replace(step, right=_moved(step.right, decimal))


def _inputs_moved(step: Step, read: Read) -> Iterator[Step]:
    for decimal in filter(_has_several_digits, _DECIMAL.finditer(step.left)):
        yield replace(step, left=_moved(step.left, decimal))
    for key in read.reading.definitions.keys() & step.scope.definitions.keys():
        definition = step.scope.definitions[key]
        text = definition.body.text
        for decimal in filter(_has_several_digits, _DECIMAL.finditer(text)):
            body = step.parse(_moved(text, decimal))
            yield step.with_definition(key, replace(definition, body=body))
