"""The verdict on one step taken by itself: refute first, then prove; and read it charitably."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Literal

from matcalc.errors import MatcalcError
from matcalc.expr import build
from matcalc.expr.conditions import Condition, Relation, domain_conditions
from matcalc.expr.nodes import Power, PseudoInverse, Symbol
from matcalc.expr.sizes import size
from matcalc.expr.traverse import free_indices, substitute, symbols_in, walk
from matcalc.judge import realizing
from matcalc.judge.kinks import away_from_kinks
from matcalc.judge.steps import Read, Step, free_names, insist, read_naturally
from matcalc.notation.meaning.attempt import Misfit
from matcalc.notation.meaning.derivatives import NO_VARIABLE
from matcalc.notation.meaning.inference import Reading
from matcalc.notation.printing import show_condition, show_name, show_relation
from matcalc.numeric.differences import confirms
from matcalc.numeric.refute import Agreed, Inconclusive, Refuted, refute
from matcalc.parsing.scope import Convention
from matcalc.parsing.syntax import Syntax
from matcalc.prover import consequences
from matcalc.prover.scheduler import prove
from matcalc.reports.records import Example

Status = Literal["proved", "agrees", "refuted", "misfit", "unreadable", "undecided"]

LAYOUTS = (
    Convention.ROW_GRADIENTS,
    Convention.DENOMINATOR_JACOBIANS,
    Convention.TRANSPOSED_GRADIENTS,
    Convention.ROW_RATES,
    Convention.ROW_NABLAS,
)
# These can keep a step from being accused, but make none pass: they also mend the usual slips.
FAR_FETCHED = frozenset(
    {Convention.NARROW_DERIVATIVE, Convention.WIDE_DIFFERENTIAL, Convention.DEFINED_ARE_CONSTANT}
    | {Convention.ONE_IS_IDENTITY}
)
# Whichever side is meant, only one must fit: AB/A is B on one side and not on the other.
_ONLY_IF_ILL_SHAPED = frozenset(
    {Convention.LEFT_DIVISION, Convention.THROUGH_ARGUMENT, Convention.ENTRYWISE_STAR}
)
_ORDINARY = frozenset(
    {*LAYOUTS, Convention.LEFT_DIVISION, Convention.BOLD_IS_APART, Convention.WIDE_REACH}
    | {Convention.OTHER_BRACES}
)
_CHANGE_SYMBOLS = frozenset(
    {
        Convention.OTHER_PRIMES,
        Convention.BOLD_IS_APART,
        Convention.H_IS_HESSIAN,
        Convention.BARE_IS_SPECTRAL,  # under which ‖Q‖ no longer depends on an orthogonal Q
        Convention.PRIMES_DIFFERENTIATE,
    }
)
_SIZE_LETTERS = frozenset("n m N M d D p k K".split())
_MENDED = "its brackets do not match, and may have been meant otherwise"
_MOST_READINGS = 16


class FarFetched(str):
    """A doubt: the step holds in a reading that is too unlikely to pass it."""


@dataclass
class Finding:
    """What one reading of a step came to."""

    status: Status
    step: Step
    read: Read | None = None
    reason: str = ""
    conditions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # why a failure may be ours, not the writer's
    undefined: tuple[str, ...] = ()  # functions that were taken as arbitrary
    unread_of_law: Collection[str] = ()  # words on its distributions that could not be used
    mattered: frozenset[Convention] = frozenset()
    refutation: Refuted | None = None
    example: Example | None = None  # of a sketch
    error: MatcalcError | None = None
    left: Reading | None = None
    is_one_solution: bool = False  # it satisfies the premises, but does not follow from them
    is_narrowed: bool = False  # it holds for fewer values than the text claims it for

    @property
    def holds(self) -> bool:
        return self.status in ("proved", "agrees")

    @property
    def fails(self) -> bool:
        return self.status in ("refuted", "misfit")

    @cached_property
    def strays(self) -> tuple[set[str], set[str]]:
        """Of each side, the symbols that neither the other side nor a hypothesis has."""
        step, read = self.step, self.read
        if step.sign != "=" or self.status == "unreadable":
            return set(), set()
        if read is None and any(side.survey.differentiated for side in step.statement()[::2]):
            return set(), set()  # what it depends on is not written
        if read is None:
            left, right = free_names(step, step.left), free_names(step, step.right)
            texts = (side.text for one in (*step.premises, *step.given) for side in one[::2])
            known = free_names(step, *texts)
        else:
            left, right = ({x.name for x in symbols_in(side)} for side in read.relation[::2])
            sides = (side for one in (*read.hypotheses, *read.premises) for side in one[::2])
            known = {x.name for x in symbols_in(*sides)}
        return left - right - known - _SIZE_LETTERS, right - left - known - _SIZE_LETTERS

    @cached_property
    def lone_symbols(self) -> set[str]:
        """The strays that are written just once."""
        strays = set().union(*self.strays)
        if not strays:
            return strays
        nodes = (node for side in self.step.statement()[::2] for node in side.tree.walk())
        written = Counter(node.value.name for node in nodes if node.kind == "name")
        if self.read is None:
            return {name for name in strays if written[name] == 1}
        sides, opaque = self.read.relation[::2], self.read.reading.opaque
        uses = Counter([*sides, *(arg for node in walk(*sides) for arg in node.args)])
        once = {x.name for x in symbols_in(*sides) if uses[x] == 1}
        return {name for name in strays & once if written[name] == 1 or name in opaque}

    @property
    def has_stray_symbol(self) -> bool:
        """Whether no change of a sign, a number or an index could make its symbols cancel."""
        left, right = map(_stems, self.strays)
        return bool(self.lone_symbols or (left - right and right - left))


def _stems(names: set[str]) -> set[str]:
    return {name.partition("_")[0].lower() for name in names}


def judge(step: Step, fixed: frozenset[Convention] = frozenset()) -> Finding:
    """Any valid reading passes. The conventions in `fixed` were stated, and are not varied."""
    first = judge_literally(step)
    if not first.fails:
        return first
    best, excused = first, list[str]()
    tried = {step.conventions}
    doubtful = first.mattered - fixed
    if first.read and not first.read.reading.differentiated and first.has_stray_symbol:
        doubtful &= _CHANGE_SYMBOLS
    pending = list(_variations(step, doubtful))
    for other in itertools.islice(pending, _MOST_READINGS):
        if other.conventions in tried:
            continue
        tried.add(other.conventions)
        finding = judge_literally(other)
        changed = sorted(other.conventions ^ step.conventions)
        if finding.holds and NO_VARIABLE in set(finding.doubts) - set(first.doubts):
            continue  # a w′ that is read as a derivative, and so as zero, would mend anything
        if finding.holds and (excuses := _far_fetched(first, finding)):
            # Whoever brackets other sums has hardly meant this one to reach so far.
            kind = str if excuses == [Convention.WIDE_REACH] else FarFetched
            excused.append(kind(f"it holds if {excuses[0]}"))
        elif finding.holds:
            finding.warnings += [str(convention) for convention in changed]
            return finding
        if (
            other.conventions ^ step.conventions <= _ORDINARY
            and finding.fails
            and _fits_better(finding, best)
        ):
            best = finding
        if finding.status == "undecided" and first.fails:
            excused.append("another reading of it could not be decided")
        if len(other.conventions ^ step.conventions) == 1:
            pending += _variations(other, finding.mattered - fixed)
    best.doubts += excused
    is_of_sides = first.error is not None and first.error.message.startswith("the left side")
    is_uneven = is_of_sides or (
        first.read is not None
        and (free_indices(first.read.relation.right) and not free_indices(first.read.relation.left))
    )
    return _entry_by_entry(step) or best if is_uneven else best


def _far_fetched(first: Finding, second: Finding) -> list[Convention]:
    """The conventions that let the second reading hold, and that are too unlikely to pass it."""
    step, other = first.step, second.step
    fits_anyway = first.read is not None and not _fits_better(second, first)
    changed = other.conventions ^ step.conventions
    found = sorted(changed & (FAR_FETCHED | (_ONLY_IF_ILL_SHAPED if fits_anyway else frozenset())))
    left = step.parse(step.left).tree
    applied = (node for side in step.statement()[::2] for node in side.tree.walk())
    if any(node.kind in ("function", "call") for node in applied):  # as in σ′(Z) * G
        found = [one for one in found if one is not Convention.ENTRYWISE_STAR]
    # In d/dx f·g = f′g, the writer has more likely forgotten the product rule.
    if left.kind == "derivative" != other.parse(other.left).tree.kind:
        found.append(Convention.NARROW_DERIVATIVE)
    # ∂f/∂X may be laid out either way, but ∇ has the shape of X.
    if Convention.TRANSPOSED_GRADIENTS in changed and left.value == "∇":
        found.append(Convention.TRANSPOSED_GRADIENTS)
    # A writer who brackets the terms of one Σ means the next Σ to end with its first term.
    sums = (node for node in left.walk() if node.kind == "series")
    if Convention.WIDE_REACH in changed and (
        any(node.parts[0].kind == "group" and node.parts[0].bare.kind == "sum" for node in sums)
        or any(_sums_constants(side.tree) for side in step.statement()[::2])
    ):
        found.append(Convention.WIDE_REACH)
    return found


def _sums_constants(side: Syntax) -> bool:
    """Read widely, Σᵢ xᵢ² − m² takes m² n times. More likely its writer has lost the n."""
    for terms in (node.parts for node in side.walk() if node.kind == "sum"):
        for at, term in enumerate(terms[:-1]):
            letters, later = _summed_over(term), terms[at + 1 :]
            is_used = not letters.isdisjoint(re.findall(r"[a-z]+", " ".join(map(repr, later))))
            if letters and (not is_used or letters & _summed_over(*later)):
                return True
    return False


def _summed_over(*trees: Syntax) -> set[str]:
    return {
        x for tree in trees for node in tree.walk() if node.kind == "series" for x in node.value
    }


def _fits_better(finding: Finding, best: Finding) -> bool:
    """Of two readings that fail, the more natural one is the one to diagnose."""
    if finding.status == "undecided" or finding.read is None:
        return False
    return best.read is None or finding.read.reading.cost + 1 < best.read.reading.cost


def _entry_by_entry(step: Step) -> Finding | None:
    """A vector on the left, and its i-th entry on the right."""
    letters = step.parse(step.right).survey.loose & set("ijk")
    for count in (1, 2):
        for labels in itertools.permutations(sorted(letters), count):
            finding = judge_literally(replace(step, left=f"({step.left})_{{{''.join(labels)}}}"))
            if finding.holds:
                finding.warnings.append("the right side is one entry of the left side")
                return finding
    return None


def _variations(step: Step, conventions: frozenset[Convention]) -> Iterator[Step]:
    for convention in Convention:
        if convention in conventions:
            yield step.under(convention)


def judge_literally(step: Step) -> Finding:
    try:
        read, left = read_naturally(step)
    except Misfit as error:
        return _misfit(step, error)
    except MatcalcError as error:
        return Finding("unreadable", step, None, error.message, error=error)
    reading, statement = read.reading, read.statement
    finding = Finding("undecided", step, read, left=left, mattered=frozenset(reading.mattered))
    finding.doubts, finding.undefined = list(reading.doubts), tuple(reading.undefined)
    if statement.left.survey.mended or statement.right.survey.mended:
        finding.doubts.append(_MENDED)
    finding.warnings = [
        *statement.left.survey.warnings,
        *statement.right.survey.warnings,
        *reading.warnings,
    ]
    try:
        _decide_step(finding, read)
        realizing.confirm(finding, read, _decide_step)
    except MatcalcError as error:
        finding.status, finding.reason = "undecided", error.message
    if finding.status != "undecided" and not confirms(read.derivatives):
        finding.status, finding.refutation = "undecided", None
        finding.reason = "finite differences do not confirm the derivative that was worked out"
    if finding.holds and left is not None:
        if forced := [show_name(one.name) for one in forced_square(left, reading)]:
            finding.warnings.append(f"this step alone needs {' and '.join(forced)} to be square")
    elif finding.fails and left and left.differentiated and set(reading.doubts) - set(left.doubts):
        # The doubts may come from bending the left side to fit an ill-shaped right side.
        try:
            insist(step, statement, left.choices)
        except Misfit as error:
            return finding if error.doubts else _misfit(step, error)
    return finding


def _misfit(step: Step, error: Misfit) -> Finding:
    finding = Finding("misfit", step, None, error.message, error=error, mattered=error.mattered)
    finding.doubts, finding.undefined = list(error.doubts), error.undefined
    if any(side.survey.mended for side in step.statement()[::2]):
        finding.doubts.append(_MENDED)
    return finding


def _decide_step(finding: Finding, read: Read) -> None:
    if read.step.premises:
        _decide_consequence(finding, read)
    else:
        _decide(finding, read, read.relation)
        if finding.status == "refuted":
            _with_counted_size(finding, read)


def _decide(finding: Finding, read: Read, relation: Relation) -> None:
    smooth = away_from_kinks(read)
    hypotheses = [*read.hypotheses, *(Relation(x, "≠", build.ZERO) for x, _ in smooth)]
    proved = cache(lambda: prove(relation, hypotheses))
    outcome = refute(relation, hypotheses, proof=proved)
    if isinstance(outcome, Refuted):
        finding.status, finding.refutation = "refuted", outcome
    elif isinstance(outcome, Inconclusive):
        finding.status, finding.reason = "undecided", outcome.reason
    elif proof := proved():
        _accept(finding, read, "proved", proof.conditions + smooth, outcome.forced)
    elif isinstance(harder := refute(relation, hypotheses, thoroughly=True), Refuted):
        finding.status, finding.refutation = "refuted", harder
    elif isinstance(harder, Inconclusive):
        finding.status, finding.reason = "undecided", harder.reason
    else:
        conditions = tuple(domain_conditions(relation.left, relation.right))
        _accept(finding, read, "agrees", conditions + smooth, outcome.forced)
        finding.reason = f"it held in {outcome.trials} exact trials, but no proof was found"


def _decide_consequence(finding: Finding, read: Read) -> None:
    unknowns = [
        one
        for one in read.reading.symbols
        if one.name in (read.step.scope.variable, *read.step.unknowns)
    ]
    outcome = consequences.follows(read.relation, read.premises, read.hypotheses, unknowns)
    if isinstance(outcome, Refuted):
        finding.status, finding.refutation = "refuted", outcome
    elif isinstance(outcome, Inconclusive):
        finding.reason = outcome.reason
    elif isinstance(outcome, consequences.OneSolution):
        finding.status, finding.refutation = "refuted", outcome.another
        finding.is_one_solution = True
    else:
        is_proved = isinstance(outcome, consequences.Proved)
        _accept(
            finding, read, "proved" if is_proved else "agrees", outcome.conditions, outcome.forced
        )
        finding.reason = (
            "" if is_proved else "it held at every solution tried, but no proof was found"
        )


def picks_one(solution: Relation) -> bool:
    """A⁺b and √s are the customary choices among several solutions. B = C from AB = AC is none."""
    return any(
        isinstance(x, PseudoInverse) or (isinstance(x, Power) and x.exponent is build.HALF)
        for x in walk(solution.left, solution.right)
    )


def _accept(
    finding: Finding,
    read: Read,
    status: Status,
    conditions: tuple[Condition, ...],
    forced: tuple[Relation, ...],
) -> None:
    names = {
        value: name
        for name, value in read.reading.definitions.items()
        if "·" not in name and value.args and name not in read.step.scope.functions
    }
    every = dict.fromkeys(
        [*conditions, *read.reading.needs, *domain_conditions(*read.reading.differentiated)]
    )
    finding.status = status
    finding.conditions = [
        show_condition(one, "unicode", names) for one in every if not one.is_known
    ]
    finding.conditions += [show_relation(one) for one in forced]
    equal = [show_relation(one) for one in forced if one.sign == "="]
    finding.warnings += [f"its conditions can hold only if {text}" for text in equal]
    declared = read.step.scope.sizes
    if any(set(re.findall(r"[^\W\d]\w*", text)) <= declared for text in equal):
        finding.status = "undecided"
        finding.reason = f"it is defined only if {equal[0]}, but the sizes were declared apart"


def _with_counted_size(finding: Finding, read: Read) -> None:
    """In mean(x) = sum(x)/n, an n that nobody declared is the length of x."""
    scope, reading = read.step.scope, read.reading
    loose: list[Symbol] = [
        one
        for one in reading.symbols
        if one.is_scalar and one.name in _SIZE_LETTERS and not scope.knows(one.name)
    ]
    if not loose or not reading.inferred_sizes:
        return
    left, sign, right = read.relation
    for names in itertools.islice(
        itertools.permutations(
            reading.inferred_sizes, min(len(loose), len(reading.inferred_sizes))
        ),
        12,
    ):
        values = {
            one: build.size_value(size(name)) for one, name in zip(loose, names, strict=False)
        }
        counted = Relation(substitute(left, values), sign, substitute(right, values))
        if isinstance(refute(counted, read.hypotheses), Agreed):
            _decide(finding, read, counted)
            finding.warnings += [
                f"{show_name(one.name)} is read as the size {name}"
                for one, name in zip(loose, names, strict=False)
            ]
            return


def forced_square(left: Reading, joint: Reading) -> list[Symbol]:
    """The matrices that need not be square on the left side, but must be for the whole step."""
    oblong = {one.name: one for one in left.symbols if not one.is_square and not one.is_vector}
    return [oblong[one.name] for one in joint.symbols if one.name in oblong and one.is_square]
