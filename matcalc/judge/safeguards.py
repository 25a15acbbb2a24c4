"""Ways in which a step holds as read, and yet shows nothing of what its writer meant."""

from __future__ import annotations

from dataclasses import replace
from operator import gt, lt

from matcalc.expr import build
from matcalc.expr.conditions import Relation, domain_conditions
from matcalc.expr.nodes import Add, Inverse, Symbol
from matcalc.expr.traverse import symbols_in, walk
from matcalc.judge.judging import Finding, forced_square, judge_literally
from matcalc.notation.meaning.arithmetic import constant
from matcalc.notation.printing import show_condition, show_name
from matcalc.numeric.refute import Refuted, refute
from matcalc.numeric.screen import Screen
from matcalc.parsing.scope import Statement


def vanishes(finding: Finding) -> bool:
    """Whether its left side is zero under its hypotheses, so that it would hold doubled too."""
    read = finding.read
    if read is None or finding.step.sign != "=":
        return False
    left, given = read.relation.left, [*read.hypotheses, *read.premises]
    zero = build.zero(left.shape)
    # The screen's few points may all meet Av = λv by v = 0.
    return Screen(left, given).agrees(zero) and not isinstance(
        refute(Relation(left, "=", zero), given), Refuted
    )


def holds_term_by_term(finding: Finding) -> bool:
    """Whether each term of a sum is zero under its premises, so that any signs would do."""
    read = finding.read
    if read is None or not read.premises or not isinstance(read.relation.left, Add):
        return False
    screen = Screen(read.relation.left, [*read.hypotheses, *read.premises])
    return finding.step.sign == "=" and all(map(screen.vanishes, read.relation.left.args))


def narrowed(finding: Finding, universal: set[str]) -> Finding:
    """A step that is claimed for all x ≠ 0 fails if its right side needs x > 0."""
    read = finding.read
    if read is None or not finding.holds or not universal:
        return finding
    left, _, right = read.relation
    for_left = domain_conditions(left)
    for condition in domain_conditions(right):
        subject, is_sign = condition.subject, condition.requirement in ("positive", "nonnegative")
        if (
            is_sign
            and condition not in for_left
            and {x.name for x in symbols_in(subject)} <= universal
        ):
            wanted = Relation(subject, "≥", build.zero(subject.shape))
            if isinstance(outcome := refute(wanted, read.hypotheses, for_left), Refuted):
                needed = show_condition(condition, "unicode")
                reason = f"this needs {needed}, which the text does not grant"
                return replace(
                    finding, status="refuted", refutation=outcome, reason=reason, is_narrowed=True
                )
    return finding


def with_tall_matrices(finding: Finding) -> Finding:
    """Whoever inverts XᵀX has a tall X in mind, which has no inverse of its own."""
    if finding.read is None or finding.left is None:
        return finding
    before = walk(*finding.left.exprs)
    for matrix in forced_square(finding.left, finding.read.reading):
        inverted = (walk(x.arg) for x in before if isinstance(x, Inverse))
        is_in_gram = any(build.transpose(matrix) in parts for parts in inverted)
        after = (x.arg for x in walk(finding.read.relation.right) if isinstance(x, Inverse))
        if is_in_gram and any(isinstance(x, Symbol) and x.name == matrix.name for x in after):
            name = show_name(matrix.name)
            reason = (
                f"it holds only if {name} is square and invertible, which the text does not say"
            )
            return replace(finding, status="undecided", reason=reason)
    return finding


def with_true_transposes(finding: Finding) -> Finding:
    """Whoever writes vᵀ has no number in mind, unless the text says that v is one."""
    read, scope = finding.read, finding.step.scope
    if read is None or not finding.holds:
        return finding
    numbers = {
        one.name for one in read.reading.symbols if one.is_scalar
    } - scope.declarations.keys()
    marks = {"⊤", "T"} - read.reading.survey.sizes - read.reading.survey.names.keys()  # γᵀ, up to T
    for node in (node for side in read.statement[::2] for node in side.tree.walk()):
        operand = node.parts[0] if node.kind == "transpose" and node.value in marks else node
        if operand is not node and operand.kind == "name" and operand.value.name in numbers:
            reason = f"it holds only if {show_name(operand.value.name)} is a number"
            return replace(finding, status="undecided", reason=reason)
    return finding


def within_bounds(finding: Finding, bounds: list[Statement]) -> Finding:
    """The text's bounds may rule out what an integral needs, or the range that it is taken over."""
    step, read = finding.step, finding.read
    assert read and read.reading.analysis
    nodes = [node for side in read.statement[::2] for node in side.tree.walk() if node.binds]
    applied = (step.scope.definitions.get(name) for name in read.reading.survey.applied)
    parameters = {name for one in applied if one for name in one.parameters}
    ends = [x for node in nodes for end in node.parts[1:] if (x := constant(end)) is not None]
    for left, sign, right in bounds:
        low, high = (left.tree, right.tree) if sign in "<≤" else (right.tree, left.tree)
        for name, edge, beyond in ((low, constant(high), gt), (high, constant(low), lt)):
            is_of_function = name.kind == "name" and name.value.name in parameters
            if is_of_function and edge is not None and any(beyond(end, edge) for end in ends):
                reason = "it integrates a function beyond the range that is given for it"
                return replace(finding, status="undecided", reason=reason)
    if finding.fails and read.reading.analysis.has_periods:
        return replace(finding, status="undecided", reason="its waves may have whole periods")
    is_unfinished = any(node.kind in ("at", "moment") for node in read.statement.right.tree.walk())
    if finding.holds and is_unfinished and not step.premises and vanishes(finding):
        # Any sign or factor would do. It may still hold with its integrals left as they are.
        plain = judge_literally(replace(step, scope=replace(step.scope, may_analyse=False)))
        reason = "it holds only because both sides are zero"
        return plain if plain.holds else replace(finding, status="undecided", reason=reason)
    is_hoped = bounds and read.reading.needs and finding.holds and not step.given
    bounded = judge_literally(replace(step, given=tuple(bounds))) if is_hoped else finding
    return bounded if bounded.status == "undecided" else finding


def has_wrong_antiderivative(finding: Finding) -> bool:
    """In ∫ₐᵇ f = [F]ₐᵇ, a slip in a term of F hides if that term is the same at a and b."""
    step, read = finding.step, finding.read
    if read is None or not read.reading.analysis or step.premises or step.given:
        return False
    sides = read.statement[::2]
    found = [[x for x in side.tree.walk() if x.binds and x.parts[2:]] for side in sides]
    if [[x.kind for x in some] for some in found] != [["moment"], ["at"]]:
        return False
    (integral,), (bracket,) = found
    is_whole = all(side.tree.bare.kind != "sum" for side in sides)
    if not is_whole or list(map(repr, integral.parts[1:])) != list(map(repr, bracket.parts[1:])):
        return False
    left, right = (
        f"{side.text[: node.parts[1].start]}{{\\zeta}}{side.text[node.parts[1].end :]}"
        for side, node in zip(sides, (integral, bracket), strict=True)
    )
    freed = judge_literally(replace(step, left=left, right=right))
    return (
        freed.status == "refuted"
        and bool(freed.read and not freed.read.reading.opaque)
        and not freed.doubts
    )


def keeps_vanishing_term(finding: Finding) -> bool:
    """Whether its right side has worked out a term that the facts make zero, slip and all."""
    read = finding.read
    if not (read and finding.holds and isinstance(read.relation.right, Add)):
        return False
    left, _, right = read.relation
    worked_out = [term for term in right.args if term not in left.args and symbols_in(term)]
    return any(map(Screen(left, read.hypotheses).vanishes, worked_out))
