"""Notation that calculus courses use in another sense than matrix algebra does."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from matcalc.checker import costs, rounding
from matcalc.checker.lines import Line, Role, differentiates
from matcalc.checker.record import Record
from matcalc.checker.tries import Try
from matcalc.judge.judging import judge_literally
from matcalc.judge.steps import names_in, written_names
from matcalc.notation.meaning.arithmetic import constant
from matcalc.notation.meaning.integrals import is_indefinite
from matcalc.notation.printing import show_name
from matcalc.parsing.syntax import Syntax

_TOTAL_DERIVATIVE = re.compile(r"(?<![A-Za-z\\])d|^\w['′]$")
_PRIMED = re.compile(r"([a-z])['′](?![\w(\\])")
_MAY_BE_SUM = re.compile(r"Σ ?\(?\w(?:ₜ|_\{?t)")
_INCREMENT = re.compile(r"\( ?([a-z]) ?\+ ?d\1 ?\) ?\^")
_NORMAL_CDF = re.compile(r"(?:\\Phi|Φ) ?(?:\\left)?\( ?(?:\\frac\{)?[-−]")
_PAIR = re.compile(r"\(([^(),]+),([^(),]+)\)")
_PLAIN_LOG = re.compile(r"log(?![_\d]|\s*_)")
Meaning = tuple[float, str]  # its cost, and the reason in words


def of(line: Line, attempt: Try, record: Record) -> Iterator[Meaning]:
    if line.statement is None:
        return
    nodes = [node for side in line.statement[::2] for node in side.tree.walk()]
    yield from _of_primed_name(line)
    has_rates = len(set(_PRIMED.findall(line.step.text))) > 1  # x′ and y′, both in time
    if (has_rates or attempt.footing != "implicit") and _has_loose_primes(line, nodes):
        yield costs.NOT_CLAIMED, "a prime may mean a derivative or a new value"
    if attempt.footing != "implicit" and (others := _tied_to_variable(line, record)):
        yield costs.NOT_CLAIMED, f"{show_name(min(others))} may vary by an earlier equation"
    if name := _unknown_function(line, nodes, record):
        yield costs.NOT_CLAIMED, f"{name} may be a function, as it is differentiated elsewhere"
    if any(
        sum(x.kind == "differential" for x in node.parts) > 1
        for node in nodes
        if node.kind == "product"
    ):
        yield costs.NOT_CLAIMED, "a product of differentials may be an element of area"
    if any(map(_may_be_in_degrees, nodes)):
        yield costs.OTHER_READING, "its angles may be in degrees"
    if re.search(r"\\sum|[Σ∑]", line.step.text) and any(map(_is_sum_of_one_term, nodes)):
        yield costs.UNLIKELY_READING, "a sum with no index may repeat one term"
    if "Sigma" in line.names and _MAY_BE_SUM.search(line.step.text):
        yield costs.NOT_CLAIMED, "its Σ may be a sum over t"
    if any(_INCREMENT.search(one.step.text) for one in (*line.earlier, line)):
        yield costs.NOT_CLAIMED, "its dx may be a small number, whose square is dropped"
    if _NORMAL_CDF.search(line.step.text) and not line.has_arrays:
        yield costs.NOT_CLAIMED, "Φ may be the normal distribution function"
    if _has_integration_constant(line, record):
        yield costs.OTHER_READING, "its constant of integration may have taken up a factor"
    if _may_be_labels(line):
        yield costs.NOT_CLAIMED, "a number in it may belong to the words before it"
    if _may_be_inner_products(line.step.text):
        yield costs.NOT_CLAIMED, "its pairs may be inner products"
    if name := _counted_vector(attempt):
        yield costs.UNLIKELY_READING, f"{show_name(name)} may have only the entries that are named"
    if base := _other_base(line, attempt):
        yield costs.NOT_CLAIMED, f"it holds if log has base {base}"
    first = line.chain.lines[0]
    recurring = first.head.written.name if first.head and first.head.parameters else ""
    if first is not line and first.is_in_doubt and recurring in written_names(line.step.right):
        yield costs.NOT_CLAIMED, f"it may use the recurrence for {show_name(recurring)} again"


def _of_primed_name(line: Line) -> Iterator[Meaning]:
    """Beside A = πr², the A′ may be a rate in time, or the area of another circle."""
    primed = re.fullmatch(r"(\w)['′]", line.step.left.strip())
    defined = line.step.scope.definitions.get(primed[1]) if primed else None
    if defined is None or defined.body.survey.is_linear_algebra:
        return
    if re.search(r"\w['′]|\\dot|d[tT]\b", line.step.right):
        yield costs.NOT_CLAIMED, "its primes may be rates in time"
    link = line.link
    is_derived = link.is_concluded or link.has_cue("differentiates", "gradient", "stationary")
    is_derived |= line.chain.lines[-1].has_zero_side
    if (link.has_cue("worded") and not is_derived) or not defined.body.survey.names:
        yield costs.OTHER_READING, "the prime may mark another quantity"


def _has_loose_primes(line: Line, nodes: list[Syntax]) -> bool:
    """In y′ − y = 0, nothing shows that the prime is a transpose."""
    turned = [node for node in nodes if node.kind == "transpose"]
    before_factors = [x for node in nodes if node.kind == "product" for x in node.parts[:-1]]
    names = [one.parts[0].value for one in turned if one.parts[0].kind == "name"]
    is_declared = not line.names.isdisjoint(line.step.scope.declarations)
    if not names or is_declared or any(x.bold or x.base[0].isupper() for x in names):
        return False
    return all(
        x.value == "'" and x.parts[0].kind in ("name", "transpose") and x not in before_factors
        for x in turned
    )


def _tied_to_variable(line: Line, record: Record) -> set[str]:
    """In dA/dx, unlike ∂A/∂x, the symbols that a constraint ties to x vary with it."""
    by = line.chain.variable
    is_total = _TOTAL_DERIVATIVE.search(line.step.left) and "lambda" not in line.names
    if by is None or not is_total or not line.is_first or line.statement is None:
        return set()
    tied = {
        name
        for one in record.bearing_on(line, {by})
        if one.standing in ("given", "supposed", "unchecked") and not (one.is_bound or one.is_value)
        if not any(
            side.survey.has_arrays or differentiates(side.tree) for side in one.statement[::2]
        )
        for name in one.names
    }
    return tied.intersection(names_in(line.step.scope, line.statement.left)) - {by, "pi"}


def _unknown_function(line: Line, nodes: list[Syntax], record: Record) -> str:
    """The y of (eᵗy)′, after an equation for y′."""
    given = " ".join(x.step.text for x in record.lines_of_problem(line))
    marked = (x for x in nodes if x.kind == "derivative" or x.value == "'")
    inside = {name for x in marked if x.parts[0].kind == "group" for name in x.parts[0].names()}
    return min(inside.intersection(line.names, _PRIMED.findall(given)), default="")


def _may_be_in_degrees(node: Syntax) -> bool:
    """An angle that is a plain number, and more than a full turn in radians."""
    is_wave = node.kind == "function" and node.value in ("sin", "cos", "tan")
    angle = constant(node.parts[0]) if is_wave else None
    return angle is not None and not -math.tau <= angle <= math.tau


def _is_sum_of_one_term(node: Syntax) -> bool:
    """Σβ is nβ in statistics, and the sum of β's entries in matrix algebra."""
    body = node.parts[0] if node.kind == "function" and node.value == "sum" else None
    return body is not None and body.kind == "name" and not (body.value.scripts or body.value.bold)


def _has_integration_constant(line: Line, record: Record) -> bool:
    earlier = (x.statement for x in record.lines_of_problem(line) if x.statement)
    nodes = (node for statement in earlier for side in statement[::2] for node in side.tree.walk())
    has_constant = any(name.partition("_")[0] in ("C", "c") for name in line.names)
    return has_constant and line.role is Role.SOLUTION and any(map(is_indefinite, nodes))


def _may_be_labels(line: Line) -> bool:
    """As in "the value at lag 2 = 0.36", and in "the digits, by size, are 3 > 5"."""
    assert line.statement is not None
    left, sign, right = line.statement
    is_in_sentence = line.link.has_cue("worded") and not line.link.formula.display
    is_bare = left.tree.kind == "number" and (sign == "=" or right.tree.kind == "number")
    opens = line.is_first or line.earlier[-1].step.sign != "=" or not line.earlier[-1].is_verified
    return is_in_sentence and is_bare and opens and not (line.link.is_concluded or line.names)


def _may_be_inner_products(text: str) -> bool:
    """In (cf, g) = c(f, g), every pair has the same letter in the same place."""
    pairs = [(first.strip(), second.strip()) for first, second in _PAIR.findall(text)]
    places = [set(place) for place in zip(*pairs, strict=True)] if len(pairs) > 1 else []
    is_shared = any(len(place) == 1 and min(place).isalpha() for place in places)
    return is_shared and text.startswith("(")


def _counted_vector(attempt: Try) -> str:
    """An x of no stated size that is used whole, and also by its entries x₁ and x₂."""
    if attempt.finding.read is None or attempt.finding.step.premises:
        return ""
    reading = attempt.finding.read.reading
    names = set() if reading.survey.has_dots else set(reading.survey.names)
    vectors = (one.name for one in reading.symbols if one.is_vector and one.shape.rows.names)
    return next((x for x in vectors if {x, f"{x}_1", f"{x}_2"} <= names), "")


def _other_base(line: Line, attempt: Try) -> int | None:
    """In arithmetic, log is often to base 10, or to base 2 for bits."""
    step = attempt.finding.step
    for base in (2, 10) if not line.names and _PLAIN_LOG.search(step.text) else ():
        left, right = (_PLAIN_LOG.sub(f"log_{{{base}}} ", x) for x in (step.left, step.right))
        finding = judge_literally(replace(step, left=left, right=right))
        if finding.holds or rounding.may_be_inexact(finding):
            return base
    return None
