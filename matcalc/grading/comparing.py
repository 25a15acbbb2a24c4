"""One result against one answer of the key, under the key's definitions and hypotheses."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from functools import cache

from matcalc.checker import rounding
from matcalc.checker.objectives import Optimization
from matcalc.errors import MatcalcError
from matcalc.expr.sizes import UNIT
from matcalc.grading.key import Expected, Problem
from matcalc.grading.points import Stated, absent
from matcalc.grading.records import Answer
from matcalc.grading.subjects import AT_OPTIMUM, subject_of
from matcalc.grading.work import Result
from matcalc.judge import differences
from matcalc.judge.diagnosis import diagnose
from matcalc.judge.judging import Finding, judge, judge_literally
from matcalc.judge.safeguards import with_tall_matrices
from matcalc.judge.steps import Step, free_names, names_in, read_alone, written_names
from matcalc.notation.printing import show, show_name
from matcalc.parsing.lexer import tokenize
from matcalc.parsing.scope import Convention, Definition, Parsed, Statement
from matcalc.parsing.syntax import Syntax
from matcalc.reports.records import Cause, Example

_OPERATORS = frozenset({"derivative", "differential", "moment"})
_COUNTS = frozenset("nmN")
_KEY = (
    "Upsilon_key"  # a name for the key's formula, if it is in another notation than the student's
)
_TRANSPOSED = "it is the key's answer, transposed"
_SOLVED = re.compile(r"\*|star|min|max")
_THREE_DIGITS = re.compile(r"[1-9](?:\.?\d){2}")


@dataclass
class Comparison:
    answer: Answer
    reason: str = ""
    finding: Finding | None = None
    cause: Cause | None = None
    counterexample: Example | None = None

    @property
    def has_other_shape(self) -> bool:
        return self.finding is not None and self.finding.status == "misfit"


def is_about(expected: Expected, text: str, own: Mapping[str, Definition]) -> bool | None:
    """Whether a left side is what was asked for. None if it may be another name for that."""
    step = _with_abbreviations(expected, own)
    asked, given = expected.subject, subject_of(step, text)
    if given is None or (asked is None and given.name not in expected.symbols):
        return None if given is None or not given.by else False
    if asked is None:
        return False
    # Var(Z) may be what was asked, if Z is the student's own letter.
    is_foreign = asked.is_formula and not (given.by or set(written_names(text)) <= expected.written)
    is_known = given.name in expected.symbols | expected.stated
    is_known |= given.is_formula and not is_foreign
    if asked.at not in ((), AT_OPTIMUM) and given == asked._replace(at=()):
        return None  # the point may be put in on the right alone
    if asked.at == AT_OPTIMUM and (given.is_formula or _SOLVED.search(text)) and not given.at:
        return None if given.name not in expected.context.variables and not given.by else False
    if given.by and given.name != asked.name and not asked.at:  # ∇g(aᵀx), for f(x) = g(aᵀx)
        given = given._replace(at=(), is_formula=given.is_formula or bool(given.at))
    if len(given.by) != len(asked.by) or given.at != asked.at:
        return None if not given.by and not is_known else False
    # A bare ∇ is by all the variables together.
    variables = expected.context.variables
    variables -= {one for one in variables if one.rpartition("_")[0] in variables}  # entries
    sole = next(iter(variables)) if len(variables) == 1 else ""
    for wanted, used in zip(asked.by, given.by, strict=True):
        if (wanted or sole) != (used or sole):
            if used in expected.symbols | expected.stated:
                return False if wanted or sole or used in variables else None
            if used.partition("_")[0] in expected.symbols or not (wanted or sole):
                return None
    if given.name == asked.name or (given.by and given.name == asked.name.partition("_")[0]):
        return True
    if (given.is_formula or asked.is_formula or given.name in own) and judge(
        replace(step, right=text)
    ).holds:
        return True
    if given.by and not is_known and given.name not in own:
        return True  # the function goes by another letter
    return False if is_known and not (given.is_formula and given.by) else None


def compare(expected: Expected, result: Result, own: Mapping[str, Definition]) -> Comparison:
    """`own` holds the submission's definitions."""
    value = result.value
    step = replace(_with_abbreviations(expected, own), left=expected.step.right, right=value)
    for side, whose in ((step.left, "the key's answer"), (value, "it")):
        if error := replace(step, left=side, right=side).obstacle(side):
            return Comparison("undecided", f"{whose} could not be read: {error.message}")
    step = _with_means(expected, _renamed(expected, step, result.variables))
    if not _is_worked_out(expected, step):
        return Comparison("missing", "it is not worked out")
    found = _compared(expected, step)
    if found.answer == "right" and (doubt := _doubt(expected, result, found)):
        return Comparison("undecided", doubt)
    definitions = expected.step.scope.definitions
    shared = names_in(step.scope, step.parse(value)) & own.keys() & definitions.keys()
    if any(repr(own[name].body.tree) != repr(definitions[name].body.tree) for name in shared):
        theirs = replace(step, left=written_out(expected.step, step.left))
        for name in shared:
            theirs = theirs.with_definition(name, own[name])
        other = _compared(expected, theirs)
        if shared.isdisjoint(expected.stated):
            return other
        if other.answer != found.answer:
            names = ", ".join(map(show_name, sorted(shared)))
            return Comparison("undecided", f"it defines {names} otherwise than the key")
    return found


def has_same_symbols(expected: Expected, value: str, own: Mapping[str, Definition]) -> bool:
    """A quick test, which nearly every formula passes that is equal to the key's."""
    step = replace(_with_abbreviations(expected, own), left="", right=value)
    return free_names(step, value) ^ free_names(expected.step, expected.step.right) <= _COUNTS


def _doubt(expected: Expected, result: Result, equal: Comparison) -> str:
    """Why a result that is equal to the key's may still not do."""
    read = equal.finding.read if equal.finding else None
    is_matrix = read is not None and UNIT not in read.relation.left.shape
    if equal.reason == _TRANSPOSED and is_matrix and re.match(r"\\nabla|∇|grad", result.subject):
        is_verified = all(line.is_verified for line in result.lines)
        return "" if is_verified else "it is transposed, but a ∇ has the shape of its variable"
    asked = set(written_names(expected.step.left)) - set(written_names(expected.step.right))
    is_at_optimum = expected.subject is not None and expected.subject.at == AT_OPTIMUM
    if is_at_optimum and asked.intersection(written_names(result.value)):
        return "the optimum is not put in"
    return ""


def _with_abbreviations(expected: Expected, own: Mapping[str, Definition]) -> Step:
    step, subject = expected.step, expected.subject
    scope = step.scope.copy()
    taken = expected.symbols | scope.definitions.keys() | {subject.name if subject else ""}
    for name, definition in own.items():
        if name not in taken and name.partition("_·")[0] not in expected.symbols:
            scope.define(name, definition)
    return replace(step, scope=scope)


def _with_means(expected: Expected, step: Step) -> Step:
    """x̄ needs no definition where the key has a sample of xᵢ."""
    stems = {one.partition("_")[0] for one in expected.symbols if "sum" in step.left}
    for name in free_names(replace(step, left=""), step.right) - expected.symbols:
        if (entry := re.sub(r"_bar$", "_i", name)) != name and entry[:-2] in stems:
            mean = rf"\frac{{1}}{{n}} \sum_{{i=1}}^n {show_name(entry, 'latex')}"
            step = step.with_definition(name, Definition(step.parse(mean)))
    return step


def _is_worked_out(expected: Expected, step: Step) -> bool:
    """It has no more derivatives or expectations than the key's, nor repeats the question."""
    if Optimization.written(step.right) and not Optimization.written(step.left):
        return False
    alone = replace(step, left="")
    value = alone.parse(step.right)
    answer = expected.step.parse(step.left)
    primed = {_called(node) for node in answer.tree.walk() if node.kind == "call" and node.value}
    if _operators(alone, value, primed) - _operators(expected.step, answer, primed):
        return False
    given = expected.context.variables | expected.step.scope.definitions.keys()
    is_number = set(written_names(step.left)) <= {"e", "pi"}
    if is_number and given.intersection(written_names(step.right)):
        return False
    subject = expected.step.left
    if not subject or expected.step.obstacle(subject):
        return True
    asked = expected.step.parse(subject).tree.bare
    return _contains(answer.tree, asked) or not _contains(value.tree, asked)


def _contains(tree: Syntax, part: Syntax) -> bool:
    return any(node.kind == part.kind and repr(node) == repr(part) for node in tree.walk())


def _called(tree: Syntax) -> str:
    """The h of h(x)."""
    is_plain = tree.kind == "call" and all(one.kind == "name" for one in tree.parts)
    return tree.parts[0].value.name if is_plain else ""


def _operators(step: Step, side: Parsed, primed: Set[str]) -> set[str]:
    """∇h(x) is as far as one can go if the key has h′(x)."""
    definitions = step.scope.definitions
    bodies = [definitions[name].body for name in names_in(step.scope, side) & definitions.keys()]
    nodes = (node for one in (side, *bodies) for node in one.tree.walk() if node.kind in _OPERATORS)
    return {node.kind for node in nodes if _called(node.parts[0].bare) not in primed - {""}}


def _renamed(expected: Expected, step: Step, variables: Set[str]) -> Step:
    """The submission may have its own letter for the variable, and for the number of samples."""
    used = free_names(replace(step, left=""), step.right)
    strays, lacking = used - expected.symbols, free_names(expected.step, step.left) - used
    for theirs, ours in ((variables, expected.context.variables), (_COUNTS, _COUNTS)):
        if len(strays & theirs) == len(lacking & ours) == 1:
            (stray,), (name,) = strays & theirs, lacking & ours
            text = step.right
            for token in reversed(tokenize(text)):
                if token.kind == "name" and token.value == stray:
                    text = f"{text[: token.start]}{show_name(name, 'latex')} {text[token.end :]}"
            step = replace(step, right=text)
    return step


def _compared(expected: Expected, step: Step) -> Comparison:
    strays = free_names(replace(step, left=""), step.right) - expected.symbols
    if expected.step.is_numpy != replace(step, left="").is_numpy:
        body = expected.step.parse(step.left)
        step = replace(step.with_definition(_KEY, Definition(body)), left=_KEY)
    first = equality(step, expected.given, _is_rounded(expected))
    if first.answer != "wrong":
        return first
    if first.has_other_shape and (own := judge(replace(step, right=step.left))).status == "misfit":
        return Comparison("undecided", f"in the key's answer: {own.reason}")
    is_derivative = bool(expected.subject and expected.subject.by)
    is_list = first.has_other_shape and not free_names(expected.step, expected.step.right)
    turned = replace(step, left=f"({step.left}).T" if step.is_numpy else f"({step.left})^T")
    if (is_derivative or is_list) and (other := equality(turned, expected.given)).answer == "right":
        if is_derivative and (layout := expected.context.layout):
            return Comparison("wrong", f"the key asks for the {layout} layout", None, "transpose")
        return replace(other, reason=_TRANSPOSED)
    if expected.examples:
        special = step
        for name, definition in expected.examples.items():
            special = special.with_definition(name, definition)
        if equality(special, expected.given).answer == "right":
            return Comparison("undecided", "it is right only for the numbers of an earlier part")
    if strays - _COUNTS:
        names = ", ".join(map(show_name, sorted(strays)))
        return replace(first, answer="undecided", reason=f"the key does not have {names}")
    return first


def _is_rounded(expected: Expected) -> bool:
    return any(line.step.sign == "≈" for line in expected.result.lines[-1:])


def equality(step: Step, given: tuple[Statement, ...] = (), is_rounded: bool = False) -> Comparison:
    """Whether the right side is the left one, or that rounded."""
    finding = judge(step)
    if finding.status == "refuted" and given:
        finding = judge(replace(step, given=given))
        if finding.status == "undecided":
            return Comparison("undecided", "it differs, but the key's hypotheses may allow that")
    if finding.holds and Convention.LEFT_DIVISION in finding.step.conventions - step.conventions:
        return Comparison("undecided", "it divides by a matrix", finding)
    if finding.holds:
        finding = with_tall_matrices(finding)
    if finding.holds:
        return Comparison("right", "", finding)
    if not finding.fails:
        return Comparison("undecided", finding.reason, finding)
    if rounding.is_as_written(finding):
        return Comparison("right", "to the digits written", finding)
    if "." in step.left and rounding.is_as_written(
        judge(replace(step, left=step.right, right=step.left))
    ):
        if is_rounded or _THREE_DIGITS.search(step.left):
            return Comparison("right", "to the digits of the key", finding)
        return Comparison("undecided", "it is right only if the key's number is rounded", finding)
    if rounding.may_be_inexact(finding):
        return Comparison("undecided", "its last digit is off by one", finding)
    if what := next(iter(differences.of(finding).opaque.values()), ""):
        return Comparison("undecided", f"it or the key has {what}, which is not read", finding)
    if finding.doubts:
        return Comparison("undecided", finding.doubts[0], finding)
    return Comparison("wrong", finding.reason, finding)


def of_points(problem: Problem, given: Stated, is_sure: bool) -> Comparison:
    """`is_sure` says that all the given points belong to this problem."""
    wanted, scope, answers = problem.points, problem.answers[0].step.scope, set[Answer]()

    @cache
    def is_same(ours: str, theirs: str) -> bool:
        answer = "right" if ours == theirs else equality(Step(ours, "=", theirs, scope)).answer
        answers.add(answer)
        return answer == "right"

    lacking = absent(wanted, given.points, is_same)
    extra = absent(given.points, wanted, lambda theirs, ours: is_same(ours, theirs))
    if not (lacking or extra or given.is_denied):
        return Comparison("right")
    is_in_doubt = "undecided" in answers or given.is_denied or given.has_linked_signs
    # Candidates that a last list does not repeat may have been rejected.
    if is_in_doubt or not is_sure or not (lacking or not absent(given.points, given.last, is_same)):
        return Comparison("undecided", "it is not clear which points are the answer")
    faults = [f"{point} is missing" for point in lacking]
    faults += [f"{point} is not in the key's answer" for point in extra]
    return Comparison("wrong", ", and ".join(faults), cause="other")


def explained(expected: Expected, wrong: Comparison) -> Comparison:
    """With its cause and counterexample, unless the key's words may grant what it lacks."""
    finding = wrong.finding
    if finding is None:
        return wrong
    diagnosis = diagnose(finding, frozenset())
    needed = {name for name, _ in diagnosis.needs}
    unread = [one for one in expected.context.part.all_unread if one.speaks_of(needed)]
    if needed and unread:
        return Comparison("undecided", "the key says something of its symbols that was not read")
    example = finding.refutation.counterexample if finding.refutation else None
    shown = Example(example.values, example.left, example.right) if example else None
    reason = diagnosis.reason.replace("the two sides are not equal", "it is not the key's answer")
    return Comparison("wrong", reason, finding, diagnosis.cause, shown)


def written_out(step: Step, side: str) -> str:
    """The formula with its definitions put in."""
    with contextlib.suppress(MatcalcError):
        parsed = replace(step, left="", right=side).parse(side)
        if not names_in(step.scope, parsed).isdisjoint(step.scope.definitions):
            return show(read_alone(step, parsed).exprs[0], "latex")
    return side


def are_equivalent(expected: Expected, first: str, second: str) -> bool:
    """Of two wrong answers."""
    return judge_literally(replace(expected.step, left=first, right=second)).holds
