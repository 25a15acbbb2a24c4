"""The innocent explanations of a failing try: all that could be the case, other than a slip."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from matcalc.checker import costs, givens, other_meanings, results, roots, rounding
from matcalc.checker.examining import Examination
from matcalc.checker.lines import Line, Role, is_literal
from matcalc.checker.objectives import Optimization
from matcalc.checker.record import Equation
from matcalc.checker.tries import Try
from matcalc.documents.records import ANNOUNCEMENTS
from matcalc.expr import facts
from matcalc.expr.properties import Property
from matcalc.expr.traverse import free_indices, symbols_in
from matcalc.judge import differences
from matcalc.judge.judging import FarFetched, Finding, judge_literally
from matcalc.judge.safeguards import with_true_transposes
from matcalc.judge.steps import misfit_in, names_in, same_text, written_names
from matcalc.notation.meaning.arithmetic import constant
from matcalc.notation.meaning.attempt import GraveDoubt, SlightDoubt
from matcalc.notation.meaning.derivatives import NO_VARIABLE
from matcalc.notation.meaning.families import sequence_of
from matcalc.notation.printing import show_name
from matcalc.notation.statements import key_of
from matcalc.numeric.screen import Screen
from matcalc.parsing.scope import Convention

_CONJUGATE = re.compile(
    r"\\(lambda|mu|alpha)\s*\^\s*\{?(\*|\\star|\\ast)|\\(bar|overline)\s*\{?\s*\\lambda"
)
_FEW_SYMBOLS = 3
_FRESH_CHAINS = 4
_SUM_TO_ONE = "y t p q pi".split()
_TRUE_AT_RANDOM = {Property.INVERTIBLE, Property.FULL_COLUMN_RANK, Property.FULL_ROW_RANK}
_SHOWN_BY = {
    Property.SYMMETRIC: facts.is_symmetric,
    Property.POSITIVE_SEMIDEFINITE: facts.is_symmetric,
    Property.POSITIVE_DEFINITE: facts.is_symmetric,
    Property.POSITIVE: facts.is_nonnegative,
    Property.NONNEGATIVE: facts.is_nonnegative,
}
_COST_OF_TOPIC = {
    "definition": costs.UNREAD_MEANING,
    "structure": costs.UNREAD_STRUCTURE,
    "set": costs.UNREAD_STRUCTURE,
    "line": costs.UNREAD_MENTION,
    "description": costs.UNREAD_MENTION,
}
NO_IDENTITY = "it is no identity, and what it follows from was not found"
FAILS = "it fails as read, but"


class Rival(NamedTuple):
    cost: float
    reason: str
    is_redefinition: bool = False


@dataclass
class Rivals:
    examination: Examination
    attempt: Try

    @property
    def line(self) -> Line:
        return self.examination.line

    @property
    def finding(self) -> Finding:
        return self.attempt.finding

    @cached_property
    def difference(self) -> differences.Difference:
        return differences.of(self.finding)

    @cached_property
    def is_ill_formed(self) -> bool:
        """One side cannot be multiplied out, so no fact about its symbols could save the line."""
        step = self.finding.step
        is_misfit = self.finding.status == "misfit" and not self.difference.opaque
        is_misfit &= not self.definitions_used
        is_notation = self.line.role is Role.OPENING and self.line.link.has_cue("defines")
        is_misfit &= self.line.has_derivative or not is_notation
        return is_misfit and any(misfit_in(step, side) for side in (step.left, step.right))

    def of_context(self) -> Iterator[Rival]:
        """Those that do not depend on the repair, the ones that are quick to find first."""
        yield Rival(costs.MISREADING, f"{FAILS} it may have been misread")
        if self.attempt.footing == "inside":
            yield Rival(costs.UNREAD_STRUCTURE, "its parts differ, but the whole was not read")
        if not self.is_anchored:
            yield Rival(costs.UNANCHORED, f"{FAILS} it may rest on something that was not read")
        record = self.examination.record
        is_redefined = any(record.replaced(self.line, name) for name in self.definitions_used)
        if not is_redefined and self.line.context.questions.is_ambiguous(self.line):
            yield Rival(
                costs.EARLIER_MEANING, "it is not clear which part's function this is about"
            )
        is_lagranges = self.line.context.questions.is_mentioned("region", self.line.context.part)
        is_lagranges &= "lambda" in self.line.names and not self.line.link.is_concluded
        if is_lagranges and self.attempt.footing == "solving":
            yield Rival(costs.GIVEN_BY_FORM, "it may be another of Lagrange's equations")
        if self.rests_on_a_slip:
            yield Rival(costs.UNCARRIED_SLIP, "it rests on an earlier line that is wrong")
        yield from self.of_extrema()
        yield from self.open_facts()
        yield from self.not_claimed()
        yield from self.misread()
        if not self.is_ill_formed:
            yield from self.no_identity()
            is_closed = self.finding.status == "misfit" and self.has_declared_shapes
            if not (is_closed or self.attempt.misses_every_root):
                yield from self.unread()
        yield from self.other_meanings()
        if rounding.may_be_inexact(self.finding):
            yield Rival(
                costs.ROUNDED_INPUTS, "the sides differ by no more than rounding could cause"
            )

    @property
    def is_anchored(self) -> bool:
        """Whether we know what it must equal, and not merely that it is no identity."""
        line = self.line
        is_value = line.statement is not None and line.statement.left.tree.kind != "name"
        is_worked_out = (line.link.is_concluded or is_value) and not line.names
        is_arithmetic = not self.shaped_names or is_worked_out
        is_arithmetic &= self.finding.read is not None
        is_given = bool(self.shaped_names) and self.shaped_names <= line.context.given
        is_given |= line.link.has_cue(*results.OF_MATRICES) and line.role is Role.RESULT
        if line.stands_alone or is_arithmetic or is_given or line.has_derivative:
            return True
        if self.finding.status == "misfit":
            is_declared = bool(self.shaped_names) and self.has_declared_shapes
            has_given = not self.shaped_names.isdisjoint(line.context.given)
            is_borne_out = line.has_arrays and any(
                one.is_verified and one.has_derivative and one.names == line.names
                for one in self.neighbours[-1:]
            )
            return is_declared or ((has_given or is_borne_out) and self.is_ill_formed)
        if self.has_declared_shapes and not self.examination.record.lines_of_problem(line):
            return True
        is_continued = bool(line.earlier) and not line.earlier[-1].is_in_doubt
        is_claimed = line.link.has_cue("goal", "cites", "universal")
        return is_continued or is_claimed or self.attempt.footing != "alone"

    @property
    def rests_on_a_slip(self) -> bool:
        """A slip of the pen is not carried on, so the line may follow from what was meant."""
        record, attempt = self.examination.record, self.attempt
        sources = [one.chain for one in attempt.equations if one.chain is not self.line.chain]
        for chain in record.doubted(self.line):
            first, last = chain.lines[0], chain.lines[-1]
            name = (
                first.head.written.name if first.head and first.role is not Role.RESTATEMENT else ""
            )
            is_used = name in self.definitions_used
            is_used |= attempt.footing in ("repeated", "carried") or chain in sources
            was_mended = chain in sources[:1] and last.mended and last.mended.premises
            if is_used and not was_mended and any(one.is_blamed for one in chain.lines):
                return True
        return False

    def weighed(self, rivals: Iterable[Rival]) -> list[Rival]:
        """That something was overlooked is a mere guess where nothing else was."""
        return [
            one._replace(cost=one.cost + costs.AND_ALL_UNDERSTOOD)
            if one.cost >= costs.MERE_GUESS and not one.is_redefinition and self.is_closed
            else one
            for one in rivals
        ]

    @property
    def is_borne_out(self) -> bool:
        before = self.examination.record.lines_of_problem(self.line)
        return any(one.is_verified and one.names & self.line.names for one in before)

    @cached_property
    def is_closed(self) -> bool:
        """All of its problem so far was understood, and the line is about what that was about."""
        line, before = self.line, self.examination.record.lines_of_problem(self.line)
        is_understood = not any(x.is_in_doubt or x.alternatives for x in before) and not any(
            one.topic in _COST_OF_TOPIC and one.speaks_of(line.names)
            for one in line.context.part.all_unread
        )
        is_own = not any(map(line.context.is_inherited, self.shaped_names))
        finding = self.finding
        is_plain = finding.status == "refuted" and not (finding.doubts or finding.is_one_solution)
        return self.is_borne_out and is_understood and is_own and is_plain

    def of_extrema(self) -> Iterator[Rival]:
        """A search for extrema speaks of other points than the solutions, and of single edges."""
        line, link, questions = self.line, self.line.link, self.line.context.questions
        question = questions.about()
        if question is None or not question.is_numeric or line.statement is None:
            return
        is_value = line.role is Role.SOLUTION and is_literal(line.statement.right.tree)
        is_found = link.is_concluded or link.has_cue("stationary", "differentiates", "solves")
        if is_value and link.has_cue("worded") and not (is_found or link.formula.display):
            yield Rival(costs.NOT_CLAIMED, "it may only name a point")
        if question.has_unread and self.attempt.footing in ("solving", "optimum", "repeated"):
            yield Rival(costs.UNREAD_MEANING, f"{FAILS} not all constraints were read")
        is_on_edge = questions.is_mentioned("piece", line.context.part) and not line.case
        if is_on_edge and line.role is Role.RESTATEMENT and not question.only_edge:
            yield Rival(costs.NOT_CLAIMED, "it may be meant of an edge that was not read")

    def not_claimed(self) -> Iterator[Rival]:
        for cost, reason in other_meanings.of(self.line, self.attempt, self.examination.record):
            yield Rival(cost, f"{FAILS} {reason}")
        link = self.line.link
        if link.has_cue("questioned", "denies"):
            yield Rival(costs.NOT_CLAIMED, "the text puts it as a question, or calls it false")
        if link.has_cue("conditional") and self.difference.names:
            yield Rival(costs.UNREAD_STRUCTURE, f"{FAILS} is claimed under a condition in words")
        left = self.line.statement.left.tree if self.line.statement else None
        if (
            self.line.step.sign == "∝"
            and left
            and left.kind == "name"
            and not self.definitions_used
        ):
            yield Rival(costs.NOT_CLAIMED, "its left side may stand for its own density")
        if link.runs_on and self.line is not self.line.chain.lines[-1]:
            yield Rival(costs.NOT_CLAIMED, "two rows may have run together, for lack of a \\\\")
        if self.is_sign_condition:
            yield Rival(costs.NOT_CLAIMED, "it may be a condition, or the case of a rule")
        if link.has_cue("equals") and not link.sign.end:
            yield Rival(costs.UNREAD_STRUCTURE, "the words before it may speak of another formula")
        if link.has_cue("supposes") and self.line.step.sign != "=" and not link.arrow:
            yield Rival(costs.NOT_CLAIMED, "it may be a condition")
        if link.has_cue("unfinished") and self.line.role is Role.SOLUTION:
            yield Rival(costs.NOT_CLAIMED, "it is one of several values, which go on in words")
        if roots.has_both_signs(self.line) and self.line.role is Role.OPENING:
            yield Rival(costs.NOT_CLAIMED, "± is read only in a list of roots")
        if link.has_cue("approximates"):
            yield Rival(costs.APPROXIMATE, "the text says that it holds only approximately")

    @property
    def is_sign_condition(self) -> bool:
        """As D > 0 is, unless it is concluded from the line before."""
        line = self.line
        if line.statement is None or line.step.sign == "=" or line.is_whole_problem:
            return False
        left, _, right = line.statement
        is_bare = left.tree.kind == "name" and is_literal(right.tree)
        is_computed = any(one.head for one in line.earlier[-1:] if one.step.sign == "=")
        return is_bare and not (line.link.is_concluded or is_computed)

    def misread(self) -> Iterator[Rival]:
        finding, line = self.finding, self.line
        for doubt in finding.doubts:
            cost = costs.SLIGHT_DOUBT if isinstance(doubt, SlightDoubt) else costs.DOUBTFUL_NOTATION
            if doubt == NO_VARIABLE and finding.step.parse(finding.step.left).tree.kind == "matrix":
                continue  # some entries of a Jacobian are zero
            if isinstance(doubt, GraveDoubt) and not line.stands_alone:
                cost = costs.UNLIKELY_READING
            if isinstance(doubt, FarFetched):
                if line.stands_alone and line.has_derivative:
                    continue  # a derivative by itself is an exercise in just that rule
                # Hardly anyone means ∇ to be turned, unless the text says so.
                is_turned = doubt.endswith(Convention.TRANSPOSED_GRADIENTS)
                is_turned &= Convention.ROW_GRADIENTS not in finding.step.conventions
                is_turned &= self.has_declared_shapes or self.is_borne_out
                cost = costs.DOUBTFUL_NOTATION if is_turned else costs.OTHER_READING
            yield Rival(cost, f"{FAILS} {doubt}")
        sides = line.statement[::2] if line.statement and not line.has_derivative else ()
        if {side.tree.kind for side in sides} == {"matrix"} and not line.is_whole_problem:
            yield Rival(costs.ROW_OPERATION, f"{FAILS} = may stand for row operations")
        is_stated = Optimization.written(line.step.left) is not None
        if line.role is Role.RESULT or (self.attempt.footing == "optimum" and not is_stated):
            yield from self.about_another()
        if finding.read is None:
            yield from self.of_shapes()
            return
        if line.step.scope.stars_are_adjoints and _CONJUGATE.search(line.step.text):
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} it has a conjugate, and only reals are read")
        counts = Counter(one.name for one in finding.read.reading.symbols)
        for name in (name for name in self.difference.names if counts[name] > 1):
            yield Rival(costs.SLIGHT_DOUBT, f"{FAILS} {show_name(name)} has two meanings")
        left, _, right = finding.read.relation
        letters = {one.name for one in symbols_in(left, right)}
        units = ({"i"} if not line.step.scope.i_is_real else set()) & letters
        is_index = any("j" in name.split("_")[1:] for name in written_names(finding.step.text))
        is_factor = letters <= {"j", "omega"} or not (
            is_index or finding.read.reading.survey.indices
        )
        units |= {"j"} & letters if is_factor else set()  # as engineers write it
        for unit in sorted(x for x in units if not line.step.scope.knows(x)):
            reason = f"{FAILS} {unit} may be imaginary, and only reals are read"
            yield Rival(costs.NOT_CLAIMED, reason)
        free = {index.name for index in free_indices(left, right)}
        has_cases = any(one.role is Role.SIDE_CONDITION for one in self.neighbours)
        if len(free) > 1 and has_cases and not finding.step.mask:
            reason = "it fails for some values of its indices, but the text distinguishes cases"
            yield Rival(costs.OTHER_READING, reason)
        if len(free) > 1 and finding.read.reading.chance and finding.refutation is None:
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} its indices may be meant to differ")
        written = {label for name in written_names(finding.step.left) for label in name.split("_")}
        written |= {
            label
            for node in finding.read.statement.left.tree.walk()
            if node.kind == "entry"
            for label in node.value
        }
        if len(free) > 1 and free - written:
            yield Rival(costs.DOUBTFUL_NOTATION, f"{FAILS} its repeated indices may be summed over")

    def of_shapes(self) -> Iterator[Rival]:
        step, error = self.finding.step, self.finding.error
        assert error is not None
        reason = f"its shapes do not fit as read ({error.message})"
        nodes = [node for side in step.statement()[::2] for node in side.tree.walk()]
        is_of_sides = error.message.startswith("the left side")
        is_in_name = any(
            node.span == error.span and node.kind in ("name", "entry", "call") for node in nodes
        )
        if error.text not in (step.left, step.right) and (
            not step.premises or misfit_in(step, error.text)
        ):
            yield Rival(
                costs.OTHER_READING, f"a line that it rests on does not fit: {error.message}"
            )
        elif is_in_name and not is_of_sides:
            yield Rival(costs.UNREAD_MEANING, reason)
        if self.has_guessed_shapes:
            yield Rival(costs.GUESSED_SHAPES, reason)
        names = (node.value for node in nodes if node.kind == "name")
        if any(one.scripts and not step.scope.knows(key_of(one)[0]) for one in names):
            yield Rival(costs.UNREAD_MENTION, reason)  # xᵢ may be a row, a column or an entry

    @cached_property
    def shaped_names(self) -> set[str]:
        step = self.finding.step
        return names_in(step.scope, *step.statement()[::2]) - step.scope.sizes

    @property
    def has_declared_shapes(self) -> bool:
        scope, context, read = self.finding.step.scope, self.line.context, self.finding.read
        constants = {"e", "pi"} - {one.name for one in read.reading.symbols} if read else set()
        return not self.difference.opaque and all(
            (name in scope.declarations or name in scope.definitions)
            and not context.is_inherited(name)
            for name in self.shaped_names - constants
        )

    @property
    def has_guessed_shapes(self) -> bool:
        """Nothing here vouches for them: neither a declaration, nor a line that they fitted."""
        line = self.line
        if any(map(line.context.is_inherited, self.shaped_names)):
            return True
        is_borne_out = line.earlier[-1].is_verified if line.earlier else line.has_derivative
        return not (
            line.stands_alone or is_borne_out or self.has_declared_shapes or self.is_ill_formed
        )

    @property
    def is_derived(self) -> bool:
        return self.finding.read is not None and bool(self.finding.read.reading.differentiated)

    def about_another(self) -> Iterator[Rival]:
        """An announced result may be that of a function other than the objective in scope."""
        line = self.line
        if line.link.has_cue("answers", *results.OF_MATRICES) and not line.other_subjects:
            return
        if line.head and line.head.parameters and not line.has_derivative and not self.is_derived:
            yield Rival(costs.GIVEN_BY_FORM, "it may define another function")
        if not line.link.has_cue(*ANNOUNCEMENTS, "stationary", "follows", "differentiates"):
            yield Rival(costs.GIVEN_BY_FORM, "it is not what the objective in scope gives")
        elif len(list(results.objectives(line))) > 1 or not (
            line.link.has_cue("stationary") or self.is_closed
        ):
            reason = "it is not what the objective in scope gives, but may be about another"
            yield Rival(costs.ANNOUNCED_OF_ANOTHER, reason)

    @property
    def neighbours(self) -> list[Line]:
        return self.examination.record.lines_of(self.line.context.part)

    @property
    def may_be_given(self) -> bool:
        goes_on = self.attempt.footing == "repeated" and self.examination.repeats_left_side
        return givens.has_form(self.line) and not goes_on

    def no_identity(self) -> Iterator[Rival]:
        """It is a given equation, or follows from something else than it was tried on."""
        line, attempt, link = self.line, self.attempt, self.line.link
        if attempt.footing == "alone" and givens.is_differential_equation(line):
            yield Rival(costs.NOT_CLAIMED, NO_IDENTITY)
        if line.stands_alone or self.contradicts_what_is_supposed:
            return
        if self.is_one_of_many:
            yield Rival(costs.NOT_CLAIMED, NO_IDENTITY)
        if attempt.footing in ("solving", "converse"):
            yield from self.other_sources()
            yield from self.open_premises() if not attempt.misses_every_root else ()
            is_next = self.examination.record.is_latest(attempt.equations[0], line)
            is_solved = results.is_marked(line)
            source = attempt.equations[0].chain
            is_solved |= link.has_cue("stationary") and (
                line.role is Role.SOLUTION or (source is not None and source.variable is not None)
            )
            is_solution = line.role is Role.SOLUTION and (
                link.is_concluded
                or not is_literal(self.finding.step.parse(self.finding.step.right).tree)
            )
            is_solved |= is_solution and (
                self.finding.step.scope.variable in line.context.variables
                or len(attempt.equations[0].names) == 1
            )
            is_solved |= is_solution and attempt.misses_every_root
            is_unread = any(one.standing == "unchecked" for one in attempt.equations[:1])
            if is_unread and source and source.lines[0].has_derivative and not link.is_concluded:
                yield Rival(costs.UNCHECKED_LINE, "it may explain the unchecked line before it")
            if attempt.unchecked_source and not attempt.misses_every_root:
                yield Rival(costs.UNREAD_MENTION, "the line that it was taken from is unchecked")
            has_branches = any(one.alternatives for one in self.neighbours)
            is_next |= attempt.misses_every_root and not (attempt.has_one_source or has_branches)
            if not (is_next and (link.arrow or is_solved)):
                is_said = is_next and (link.is_concluded or is_solution)
                cost: float = costs.CONCLUDED_OTHERWISE if is_said else costs.ANOTHER_EQUATION
                if not (is_next or self.is_closed or self.is_of_known_system):
                    cost = costs.FAR_EQUATION
                yield Rival(cost, "it does not follow from the equation before it, as read")
        elif (
            attempt.footing not in ("optimum", "implicit", "inside", "announced")
            and self.may_be_given
        ):
            is_called = link.has_cue("defines", "solves") and line.is_first
            yield Rival(costs.CALLED_GIVEN if is_called else costs.GIVEN_BY_FORM, NO_IDENTITY)
        elif line.role is Role.OPENING and not line.has_derivative:
            if any(one.footing == "solving" for one in self.examination.tries):
                yield Rival(costs.ANOTHER_EQUATION, NO_IDENTITY)
            elif link.is_concluded and any(one.is_in_doubt for one in self.neighbours[-1:]):
                yield Rival(costs.UNCHECKED_LINE, "it may rest on the unchecked line before it")
        is_opening = line.role is Role.OPENING and attempt.footing == "alone"
        is_in_one_unknown = len(line.names) == 1 and not line.has_derivative
        if is_opening and is_in_one_unknown and link.has_cue("rewrites"):  # "they meet where …"
            yield Rival(costs.CALLED_GIVEN, NO_IDENTITY)
        is_sum = line.statement is not None and line.statement.left.tree.kind == "sum"
        is_worked_out = line.has_derivative and (link.is_concluded or not is_sum)
        if is_opening and line.has_zero_side and line.names and not is_worked_out:
            yield Rival(costs.CALLED_GIVEN, NO_IDENTITY)
        if attempt.footing == "rewritten" and not link.arrow:
            yield Rival(costs.CALLED_GIVEN, "it may be another equation with the same right side")
        is_parallel = givens.are_parallel(line.step.left, line.step.right)
        if is_opening and is_parallel and (line.names or line.is_absurd):
            yield Rival(costs.PARALLEL_SIDES, NO_IDENTITY)
        is_repeated = attempt.footing == "repeated" and line.is_first and not line.has_derivative
        is_in_part = any(same_text(one.step.left, line.step.left) for one in self.neighbours)
        if is_repeated and not is_in_part:
            reason = "it is not what an earlier part has for the same left side"
            yield Rival(costs.REUSED_IN_NEW_PART, reason)
        if attempt.footing == "alone" and givens.equates_two_values(line, self.finding.undefined):
            yield Rival(costs.NOT_CLAIMED, f"{FAILS} {self.finding.undefined[0]} is not defined")
        if attempt.footing == "carried":
            yield Rival(costs.UNREAD_MENTION, "it rests on an earlier line that is in doubt")
        if attempt.footing == "past a gap":
            yield Rival(costs.UNCHECKED_LINE, "it may rest on the unchecked line before it")
        is_bound = self.finding.step.sign != "=" and attempt.footing != "solving"
        is_bound &= not any(one.link.has_cue("universal") for one in (*line.earlier, line))
        open_names = self.difference.names - line.context.arbitrary - line.context.universal
        is_positive = line.statement is not None and (constant(line.statement.right.tree) or 0) > 0
        is_positive &= not self.seeks_critical_points
        if self.finding.is_one_solution and is_positive and link.has_cue("worded"):
            yield Rival(costs.LOST_SOLUTION, "it has other solutions, which may not be positive")
        is_constraint = any(one.standing == "supposed" for one in attempt.equations[:1])
        if self.finding.is_one_solution and is_constraint and link.has_cue("stationary"):
            yield Rival(costs.NOT_CLAIMED, "it meets the constraint, but may not be the optimum")
        if (is_bound and open_names) or (
            self.finding.is_one_solution and not self.seeks_critical_points
        ):
            reason = f"{FAILS} the text may take a range of values for granted"
            yield Rival(costs.TACIT_RANGE if link.has_cue("worded") else costs.MISREADING, reason)
            if is_bound and line.context.variables and open_names - line.context.variables:
                yield Rival(costs.UNREAD_STRUCTURE, reason)  # as it does for a coefficient

    @property
    def is_elimination(self) -> bool:
        """It lacks a symbol of its source through algebra, and not because a value was put in."""
        line = self.line
        if self.attempt.footing != "solving":
            is_formula = line.statement is not None and not is_literal(line.statement.right.tree)
            return self.attempt.footing == "optimum" and line.has_arrays and is_formula
        if self.is_of_known_system or self.finding.is_one_solution:
            return True
        sides = line.statement[::2] if line.statement else ()
        has_numbers = any(x.kind == "number" for side in sides for x in side.tree.walk())
        return bool(line.link.arrow) and self.attempt.has_one_source and not has_numbers

    @property
    def seeks_critical_points(self) -> bool:
        """Of a function of several variables, with no constraint: none of them is a length."""
        questions, part = self.line.context.questions, self.line.context.part
        question = questions.about()
        if question is None or not question.is_numeric or len(question.variables) < 2:
            return False
        is_free = not (question.constraints or question.has_unread)
        return is_free and question.name == "f" and not questions.is_mentioned("region", part)

    @property
    def contradicts_what_is_supposed(self) -> bool:
        """The text's suppositions fix its left side, so that it cannot be one more equation."""
        read, line, equations = self.finding.read, self.line, self.attempt.equations
        is_supposed = {one.standing for one in equations} in ({"supposed"}, {"supposed", "derived"})
        if not (read and is_supposed and line.statement and is_literal(line.statement.right.tree)):
            return False
        if line.role is not Role.OPENING or any(x.is_value or x.is_bound for x in equations):
            return False
        screen = Screen(read.relation.left, [*read.hypotheses, *read.premises])
        return line.step.sign == "=" and screen.fixes(read.relation.left)

    @property
    def is_one_of_many(self) -> bool:
        """So short an equation is one edit from many others, and nothing says that it follows."""
        line = self.line
        has_source = self.attempt.footing in ("solving", "optimum", "repeated")
        if self.attempt.footing == "facts" and line.role is not Role.RESTATEMENT:
            has_source = not all(one.is_bound for one in self.attempt.equations)
        if not has_source or line.statement is None:
            return False
        names = [x for side in line.statement[::2] for x in side.tree.walk() if x.kind == "name"]
        is_result = line.role is Role.SOLUTION or line.has_derivative or bool(line.link.arrow)
        is_result |= self.attempt.footing == "solving" and line.link.is_concluded
        is_result |= self.examination.repeats_left_side or not line.is_first
        is_result |= any(  # it is the next row of a calculation that has gone well
            one.proof and one.proof.premises and one.link.formula.block == line.link.formula.block
            for one in self.neighbours[-1:]
        )
        is_result |= self.is_of_known_system or Optimization.written(line.step.left) is not None
        is_result |= self.attempt.footing == "optimum" and line.link.has_cue("stationary")
        return len(names) <= _FEW_SYMBOLS and not is_result

    @property
    def is_of_known_system(self) -> bool:
        """The problem's equations follow from its constraints, so none has been overlooked."""
        question = self.line.context.questions.about()
        is_read = question and question.constraints and not question.has_unread
        return bool(is_read and question and question.is_numeric)

    def other_sources(self) -> Iterator[Rival]:
        """With no arrow between them, the equation before may be a sibling and not a source."""
        line, source = self.line, self.attempt.equations[0]
        first = source.chain.lines[0] if source.chain else None
        if first is None or line.link.arrow:
            return
        are_restated = first.role is line.role is Role.RESTATEMENT and first.head != line.head
        if are_restated and first.is_in_doubt:
            yield Rival(costs.NOT_CLAIMED, "both lines may define their names anew")
        tried = (one for other in self.examination.tries for one in other.equations)
        is_sibling = any(_is_sibling(one, line) for one in (*self.attempt.equations, *tried))
        is_sibling |= line.step.sign != "=" and line.link.has_cue("supposes")
        is_sibling &= not line.link.is_concluded
        is_beside = line.link.has_cue("alternative") and line.role is Role.OPENING
        is_sibling |= is_beside and any(x.chain is first.chain for x in self.neighbours[-1:])
        if is_sibling or any(
            line.statement and differences.is_variation(one.statement, line.statement)
            for one in self.attempt.equations
        ):
            yield Rival(costs.NOT_CLAIMED, "it may be another case than the line that is like it")
        is_chosen = source.standing != "derived" and is_literal(source.statement.right.tree)
        if source.is_value and is_chosen and self.attempt.misses_every_root:
            yield Rival(costs.NOT_CLAIMED, "it may be another value of the same unknown")
        is_listed = line.link.has_cue("alternative") and not line.link.is_concluded
        is_listed &= any(one.role is Role.HYPOTHESIS for one in self.neighbours[-1:])
        if is_listed and line.head and line.statement and is_literal(line.statement.right.tree):
            yield Rival(costs.GIVEN_BY_FORM, "it may be one more of the given values")
        pairs = pairwise([*self.neighbours, line])
        in_a_case = {then for case, then in pairs if case.link.has_cue("supposes")}
        if {first, line} <= in_a_case and not first.link.has_cue("supposes"):
            yield Rival(costs.NOT_CLAIMED, "the two lines may stand in different cases")

    def open_facts(self) -> Iterator[Rival]:
        if (
            self.attempt.footing != "facts"
            or not self.examination.tries[0].finding.has_stray_symbol
        ):
            return
        for other in self.examination.tries:
            is_wider = set(other.equations) > set(self.attempt.equations)
            if is_wider and other.finding.status == "undecided":
                yield Rival(costs.UNREAD_STRUCTURE, "it may follow from several equations together")

    def open_premises(self) -> Iterator[Rival]:
        nearest = next((one for one in self.examination.tries if one.footing == "solving"), None)
        if nearest and nearest.finding.status == "undecided" and self.attempt.footing == "solving":
            yield Rival(costs.UNCHECKED_LINE, nearest.finding.reason)
        for other in () if self.is_of_known_system else self.examination.tries:
            is_wider = set(other.equations) > set(self.attempt.equations)
            if is_wider and other.finding.status == "undecided" and other.footing == "solving":
                yield Rival(costs.UNUSED_EQUATION, "it may follow from several equations together")

    def is_of_spectrum(self, name: str) -> bool:
        """λ_max, or the λᵢ of a sum, of which the other side has only the matrix."""
        read = self.finding.read
        is_list = read is not None and any(
            x.name == name and x.is_vector for x in read.reading.symbols
        )
        return "_" in name or (is_list and name in self.difference.new | self.difference.lost)

    def unread(self) -> Iterator[Rival]:
        line, difference = self.line, self.difference
        cost: float
        for term, what in difference.opaque.items():
            is_one_sided = term in difference.new or term in difference.lost
            cost = costs.UNREAD_MEANING if is_one_sided else costs.UNREAD_MENTION
            yield Rival(cost, f"it has {what}, which is not read")
        for name in sorted(difference.names - line.context.given):
            if name.endswith("_bar") and name.removesuffix("_bar") in difference.names:
                yield Rival(costs.UNREAD_MEANING, f"{FAILS} {show_name(name)} may be a mean")
            if name == "E" and line.step.left.startswith("E") and not line.stands_alone:
                yield Rival(costs.UNLIKELY_READING, f"{FAILS} E may be an expectation")
            if re.fullmatch(r"(lambda|sigma)(_m(in|ax))?", name) and self.is_of_spectrum(name):
                yield Rival(costs.UNREAD_MEANING, f"{FAILS} {show_name(name)} may be an eigenvalue")
        unusable = {key.partition("_·")[0] for key in self.examination.set_aside}
        for name in sorted(unusable & {*difference.names, *self.finding.undefined}):
            reason = f"{FAILS} the definition of {show_name(name)} could not be used here"
            yield Rival(costs.UNREAD_MEANING, reason)
        if not line.names - set(self.finding.undefined) and self.finding.undefined:
            name = show_name(self.finding.undefined[0])
            yield Rival(costs.UNREAD_MEANING, f"{FAILS} {name} is not defined here")
        if line.is_whole_problem:
            return
        if new := sorted(difference.new - line.context.given - difference.opaque.keys()):
            is_integral = any(name.startswith("weights(") for name in new)  # see `Measure.integral`
            names = "another integral" if is_integral else ", ".join(map(show_name, new))
            yield Rival(
                costs.UNREAD_MEANING, f"it brings in {names}, which may be defined elsewhere"
            )
        if line.stands_alone:
            return
        for name in _summed_away(line) & set(_SUM_TO_ONE) - line.context.given:
            yield Rival(costs.CUSTOMARY_PROPERTY, f"{FAILS} {show_name(name)} may sum to 1")
        is_solved = self.attempt.footing in ("solving", "optimum")
        if (lost := sorted(difference.lost - line.context.given)) and not self.is_elimination:
            cost = costs.ELIMINATED_SYMBOL if is_solved else costs.VANISHED_SYMBOL
            yield Rival(cost, f"{FAILS} {show_name(lost[0])} may have a value")
            if not line.is_first and all(map(differences.is_differential, lost)):
                yield Rival(costs.CUSTOMARY_PROPERTY, f"{FAILS} {lost[0][1:]} may be constant")
        for name in difference.names.intersection(self.finding.undefined):
            if self.attempt.footing != "solving":
                sides = (written_names(line.step.left), written_names(line.step.right))
                is_one_sided = (name in sides[0]) != (name in sides[1])
                cost = costs.UNREAD_MEANING if is_one_sided else costs.UNREAD_MENTION
                yield Rival(cost, f"{FAILS} {show_name(name)} is not defined here")
        stems = {name.partition("_")[0] for name in difference.names} | difference.names
        has_open_names = bool(difference.names - line.context.given)
        for said in line.context.part.all_unread:
            is_relevant = said.speaks_of(stems) if said.names else has_open_names
            if said.topic in _COST_OF_TOPIC and is_relevant:
                yield Rival(
                    _COST_OF_TOPIC[said.topic],
                    in_words(said.topic, said.words, said.names & stems),
                )
        for equation in self.examination.record.bearing_on(line, difference.names):
            was_used = any(
                equation in one.equations for one in self.examination.tries if one.finding.fails
            )
            is_own = equation.chain is line.chain or equation.standing in ("stationary", "derived")
            if not (was_used or is_own):
                is_near = len(equation.names - line.names) <= 1
                left, sign, right = equation.statement
                reason = f"{FAILS} may rest on {left.text} {sign} {right.text}"
                yield Rival(costs.UNUSED_EQUATION if is_near else costs.UNREAD_MENTION, reason)
        yield from self.unmet_declarations()

    def unmet_declarations(self) -> Iterator[Rival]:
        """X = QR with X declared orthogonal: the trials cannot honour that."""
        finding = self.finding
        for name, value in finding.read.reading.definitions.items() if finding.read else ():
            declaration = finding.step.scope.declarations.get(name)
            stated = declaration.properties - _TRUE_AT_RANDOM if declaration else frozenset()
            if not all(one in _SHOWN_BY and _SHOWN_BY[one](value) for one in stated):
                reason = f"what is said of {show_name(name)} cannot be imposed on its definition"
                yield Rival(costs.UNREAD_MEANING, reason)

    def other_meanings(self) -> Iterator[Rival]:
        line, context, step = self.line, self.line.context, self.finding.step
        is_restated = line.role is Role.RESTATEMENT and self.attempt.footing != "solving"
        if is_restated and line.head and not line.link.arrow:
            name = sequence_of(context.scope, line.head.written) or line.head.written.name
            is_reused = context.is_inherited(name) or name not in context.origins | dict.fromkeys(
                context.given
            )
            recent = (x.head for chain in context.chains[-_FRESH_CHAINS:] for x in chain.lines[:1])
            is_far = line.head.written.base not in {head.written.base for head in recent if head}
            is_reused |= is_far and not (self.is_closed or name in context.given)
            if not line.stands_alone and (is_reused or not line.link.has_cue("follows", "goal")):
                cost = costs.REUSED_IN_NEW_PART if is_reused else costs.REUSED_NAME
                reason = f"it does not follow from the definition of {show_name(name)}, as read"
                yield Rival(cost, reason, is_redefinition=True)
        for name in self.definitions_used:
            earlier = self.examination.record.replaced(line, name)
            if context.is_inherited(name) and earlier is None:
                reason = f"{FAILS} rests on a definition of {show_name(name)} from an earlier part"
                yield Rival(costs.REUSED_NAME, reason)
            if earlier and judge_literally(step.with_definition(name, earlier)).holds:
                reason = f"it holds only with the earlier {earlier.head} = {earlier.body.text}"
                yield Rival(costs.EARLIER_MEANING, reason)
        yield from self.other_variables() if line.has_derivative else ()
        yield from self.other_values()
        yield from self.other_kinds()

    def other_variables(self) -> Iterator[Rival]:
        """A letter may move with the variable, or be a variable, though it is not read so."""
        line, step = self.line, self.finding.step
        for other in self.neighbours:
            is_open = other.role is Role.SOLUTION and other.is_in_doubt and not other.is_blamed
            variables = set(written_names(step.left)) & set(written_names(other.step.right))
            if is_open and other.head and other.head.written.name in line.names and variables:
                yield Rival(costs.UNLIKELY_READING, f"{FAILS} it may rest on {other.step.text}")
        valued = set(self.definitions_used) & set(written_names(step.right))
        if self.finding.status != "misfit" and not line.link.has_cue("partial"):
            # ∂f/∂x of f(x, y) holds y fixed, whatever y is.
            functions = (step.scope.definitions.get(name) for name in written_names(step.left))
            is_partial = "∂" in step.left or r"\partial" in step.left
            valued &= {name for one in functions if one and is_partial for name in one.parameters}
        if valued and judge_literally(step.without_definitions(valued)).holds:
            reason = f"it holds if {show_name(min(valued))} is a variable of its own"
            yield Rival(costs.NOT_CLAIMED, reason)

    def other_values(self) -> Iterator[Rival]:
        """The value that a letter had some lines back need not be the one that it has here."""
        line, definitions = self.line, self.finding.step.scope.definitions
        values = [x.statement for x in self.attempt.equations if x.is_value]
        used = {key_of(left.tree.value)[0]: right.text for left, _, right in values}
        used |= {x: definitions[x].body.text for x in self.definitions_used if x in definitions}
        if self.attempt.footing == "repeated" and line.head and line.role is not Role.STEP:
            used[key_of(line.head.written)[0]] = self.finding.step.left
        supposed = {
            (key_of(one.head.written)[0], one.step.right)
            for chain in line.context.chains[-_FRESH_CHAINS:]
            for one in chain.lines[:1]
            if one.head and not one.link.is_concluded
        }
        for name, value in used.items():
            is_passing = (name, "".join(value.split())) in line.passing_values
            if is_passing and (name, value) not in supposed and not line.has_derivative:
                reason = f"{FAILS} {show_name(name)} has several values in this problem"
                yield Rival(costs.VALUE_OF_ONE_CASE, reason)

    @property
    def definitions_used(self) -> list[str]:
        read = self.finding.read
        if read is not None:
            return list(read.reading.definitions)
        step = self.finding.step
        return sorted(names_in(step.scope, *step.statement()[::2]) & step.scope.definitions.keys())

    def other_kinds(self) -> Iterator[Rival]:
        """Notes use y for all the labels, and a few lines on for one of them."""
        step, context = self.finding.step, self.line.context
        nodes = (node for side in step.statement()[::2] for node in side.tree.walk())
        operands = (node.parts[0].bare for node in nodes if node.kind in ("transpose", "norm"))
        vectors = {one.value.name for one in operands if one.kind == "name"}
        for name in sorted(filter(str.islower, self.line.names - context.given - vectors)):
            declared = step.scope.declarations.get(name)
            kinds = (step.scope.settled.get(name), declared and declared.form.kind)
            if ("vector" in kinds and self.finding.status == "misfit") or kinds == ("row", None):
                scope = step.scope.copy()
                scope.declarations.pop(name, None)
                scope.settled[name] = "scalar"
                if with_true_transposes(judge_literally(replace(step, scope=scope))).holds:
                    yield Rival(
                        costs.VECTOR_AS_NUMBER,
                        f"it holds only if {show_name(name)} is a number here",
                    )


def _summed_away(line: Line) -> set[str]:
    """The y of a Σₖ yₖ that is on the left side only."""
    sums: list[set[str]] = []
    for side in line.statement[::2] if line.statement else ():
        bodies = (node.parts[0].bare for node in side.tree.walk() if node.kind == "series")
        sums.append({body.value.base for body in bodies if body.kind == "name"})
    return sums[0] - sums[1] if sums and not line.has_zero_side else set()


def _is_sibling(earlier: Equation, line: Line) -> bool:
    """It differs only in signs and numbers from what was given, or from a plain value."""
    left, _, right = earlier.statement
    is_stated = earlier.standing != "derived" or is_literal(right.tree)
    return is_stated and givens.are_parallel(
        left.text + right.text, line.step.left + line.step.right
    )


def in_words(topic: str, words: str, names: frozenset[str]) -> str:
    if topic == "structure":
        return f"{FAILS} may rest on what the text says ({words})"
    name = show_name(min(names)) if names else "a symbol"
    ending = "…" * (topic == "description" and not words.startswith("is supposed"))
    return (
        f"{FAILS} {name} {words}" if not ending else f'{FAILS} of {name} the text says "{words}…"'
    )
