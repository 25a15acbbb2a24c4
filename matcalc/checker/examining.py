"""Every footing on which a line may stand: by itself, on earlier equations, on earlier slips.

The line holds if it holds on one of them. Otherwise the tries go to `explanations`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, takewhile

from matcalc.budget import EFFORT, OutOfBudget
from matcalc.checker import carrying, insides, residuals, results, rounding
from matcalc.checker.lines import Line, Role, is_literal
from matcalc.checker.objectives import Optimization
from matcalc.checker.record import Equation, Record
from matcalc.checker.tries import Footing, Objection, Try
from matcalc.errors import MatcalcError
from matcalc.expr.traverse import free_indices
from matcalc.judge import differences
from matcalc.judge.judging import Finding, judge, judge_literally, picks_one
from matcalc.judge.safeguards import (
    holds_term_by_term,
    keeps_vanishing_term,
    narrowed,
    vanishes,
    with_tall_matrices,
    with_true_transposes,
    within_bounds,
)
from matcalc.judge.steps import Step, free_names, names_in, same_text, written_names
from matcalc.notation.meaning.arithmetic import constant
from matcalc.notation.meaning.derivatives import NO_VARIABLE
from matcalc.notation.meaning.integrals import is_indefinite
from matcalc.notation.printing import show_name
from matcalc.notation.statements import name_in
from matcalc.parsing.parser import parse_in
from matcalc.parsing.scope import Definition, Parsed, Statement

_MOST_PREMISE_SETS = 5
_MOST_OPEN_TRIES = 2
_MOST_FOREIGN = 2  # symbols of a far source that the line lacks; more hardly ever cancel
_MOST_LAYERS = 3
_EFFORT_ALONE, _EFFORT_ON_OTHERS = 600_000, 40_000  # for one try
_TOO_LARGE = "it is too large to decide"
_MENDED = "it follows once the line before is mended"
_VOID = "it holds only because both sides are zero"


@dataclass
class Examination:
    line: Line
    record: Record
    tries: list[Try] = field(default_factory=list)
    set_aside: set[str] = field(default_factory=set)  # names whose definitions were in the way
    objection: Objection | None = None

    def run(self) -> Try | None:
        """The first try on which the line holds."""
        line, step = self.line, self.line.step
        if line.role is Role.RESULT:
            step = replace(step, left=line.subject)
        found = self.on_any_footing(step) or self.with_new_shapes(step)
        return found or self.as_announced(step) or self.within(step)

    def as_announced(self, step: Step) -> Try | None:
        for subject in self.line.other_subjects:
            if found := self.attempt("announced", replace(step, left=subject)):
                self.line.subject = subject
                return found
        return None

    def within(self, step: Step) -> Try | None:
        if step.sign != "=" or not self.tries or _is_plainly_read(self.tries[0].finding):
            return None
        for inside in islice(insides.of(step.left, step.right), _MOST_LAYERS):
            bound = set(re.findall(r"[^\W\d_]+", inside.around)) & set(written_names(inside.left))
            inner = replace(step.without_definitions(bound), left=inside.left, right=inside.right)
            if found := self.attempt("inside", inner, note="only what differs was compared"):
                return found
            if _is_plainly_read(self.tries[-1].finding):
                break
            self.tries.pop()
        return None

    def on_any_footing(self, step: Step) -> Try | None:
        if self.line.role is Role.SOLUTION:
            return self.by_solving(step) or self.as_optimum(step) or self.repeating(step)
        if optimum := self.of_stated_problem(step):
            return self.attempt("optimum", optimum)
        found = self.attempt("alone", step) or self.in_a_case(step)
        found = (
            found or self.up_to_a_constant(step) or self.repeating(step) or self.past_a_gap(step)
        )
        if found is None and self.is_equation:
            found = self.rewriting(step) or self.by_solving(step) or self.as_optimum(step)
            found = found or self.as_one_condition(step)
        return found or self.with_facts(step) or self.with_counts(step) or self.carrying(step)

    def with_counts(self, step: Step) -> Try | None:
        """Nobody says that the n of −n/α² < 0 is positive."""
        counts = sorted(self.line.names.intersection("nNm") - step.scope.declarations.keys())
        if step.sign == "=" or not counts:
            return None
        given = tuple(step.between(name, "0").statement()._replace(sign=">") for name in counts)
        found = self.attempt("facts", replace(step, given=given), note=f"for {counts[0]} > 0")
        if found is None:
            self.tries.pop()
        return found

    def attempt(
        self, footing: Footing, step: Step, equations: tuple[Equation, ...] = (), note: str = ""
    ) -> Try | None:
        is_of_optimum = footing == "optimum" or any(x.standing == "stationary" for x in equations)
        if (self.line.has_derivative or is_of_optimum) and self.compared:
            step = residuals.held_fixed(step, self.compared)
        finding = self.judged(self.without_obstacles(step), is_alone=not equations)
        while self.sets_aside(finding):
            finding = self.judged(self.without_obstacles(step), is_alone=not equations)
        if footing == "alone" and (free := self.at_any_point(finding)):
            finding = self.judged(free, is_alone=True)
        is_guessed = any(one.standing == "stationary" for one in equations)
        is_guessed &= self.line.head is None or self.line.role is not Role.SOLUTION
        is_calculation = footing != "solving" or self.line.has_derivative or is_guessed
        is_calculation |= finding.status == "agrees" and not self.line.head  # it may miss a branch
        if finding.holds and equations and is_calculation and self.is_void(finding):
            finding = replace(finding, status="undecided", reason=_VOID)
        # The solutions that were tried may all be x = 0, where most slips in a derivative vanish.
        if finding.status == "agrees" and equations and self.line.is_one_of_the_partials:
            return None
        if finding.holds and equations and NO_VARIABLE in finding.doubts:
            finding = replace(finding, status="undecided", reason=NO_VARIABLE)
        elif finding.holds and len(equations) > 1 and holds_term_by_term(finding):
            finding = replace(finding, status="undecided", reason=_VOID)
        if footing == "facts" and self.line.has_derivative and keeps_vanishing_term(finding):
            finding = replace(finding, status="undecided", reason=_VOID)
        is_hard = finding.read is not None or finding.reason == _TOO_LARGE
        if finding.status == "undecided" and is_hard and finding.reason != _VOID and equations:
            self.record.intractable.append(set(equations))
        self.tries.append(Try(footing, finding, equations, note))
        return self.tries[-1] if finding.holds else None

    def at_any_point(self, finding: Finding) -> Step | None:
        """At the optimum both sides of ℓ′(μ) = … vanish, whatever factor the right one has."""
        if not (finding.holds and self.line.has_derivative):
            return None
        free = residuals.with_free_point(finding.step)
        return free if free and self.is_void(finding) else None

    @cached_property
    def compared(self) -> set[str]:
        return residuals.compared_in(self.line)

    def judged(self, step: Step, is_alone: bool) -> Finding:
        # Doubtful notation is settled by the first tries; later ones only change what is given.
        is_settled = sum(one.finding.read is not None for one in self.tries) > 1
        is_only_chance = is_alone or self.line.is_whole_problem
        is_root = self.line.role is Role.SOLUTION and len(self.line.names - {"pi"}) == 1
        is_only_chance |= is_root and len(step.premises) == 1 and not self.tries
        try:
            with EFFORT.allow(_EFFORT_ALONE if is_only_chance else _EFFORT_ON_OTHERS):
                finding = judge_literally(step) if is_settled else judge(step, self.line.fixed)
        except OutOfBudget:
            return Finding("undecided", step, reason=_TOO_LARGE)
        finding = narrowed(finding, self.line.context.universal)
        if finding.read and finding.read.reading.analysis:
            near = self.record.bearing_on(self.line, set(finding.read.reading.survey.names))
            finding = within_bounds(finding, [one.statement for one in near if one.is_bound])
        if finding.holds and not self.line.stands_alone:
            finding = with_true_transposes(with_tall_matrices(finding))
        if finding.fails and rounding.is_as_written(finding):
            finding = replace(finding, status="agrees", reason="to the precision written")
        return finding

    def sets_aside(self, finding: Finding) -> bool:
        """A definition that cannot be read here must not hide a line that does without it."""
        step, error = finding.step, finding.error
        if error is None or error.text in (step.left, step.right):
            return False
        definitions = step.scope.definitions
        obstacles = {key for key, one in definitions.items() if one.body.text == error.text}
        obstacles -= self.line.context.given
        self.set_aside |= obstacles
        return bool(obstacles)

    def without_obstacles(self, step: Step) -> Step:
        return step.without_definitions(self.set_aside) if self.set_aside else step

    def is_worth_trying(self, equations: tuple[Equation, ...]) -> bool:
        """Equations that could not be solved cost the most, and more of them are no easier."""
        open_tries = sum(one.finding.status == "undecided" for one in self.tries)
        misfits = list(takewhile(lambda one: one.finding.status == "misfit", self.tries))
        open_tries += len(misfits[1:])
        is_known_hard = any(some.issubset(equations) for some in self.record.intractable)
        return open_tries < _MOST_OPEN_TRIES and not is_known_hard

    def is_void(self, finding: Finding) -> bool:
        """Given Xθ = y, any two multiples of Xθ − y are equal. That proves nothing."""
        return not any(one.has_zero_side for one in self.line.chain.lines) and vanishes(finding)

    @property
    def is_equation(self) -> bool:
        """Whether it may have been rearranged from another. f(x) = … for every x has not."""
        line = self.line
        if line.role is Role.RESTATEMENT:
            return line.head is None or not line.head.parameters
        if line.role is Role.RESULT:
            return name_in(line.subject, whole_words=False) is not None
        is_after_zero = line.step.left == "0" and line.earlier[-1:] != []
        return line.role is Role.OPENING or is_after_zero

    def in_a_case(self, step: Step) -> Try | None:
        """Only the nearer of "if i = j" and "for i ≠ j" can make it pass. Either excuses it."""
        read = self.tries[0].finding.read
        free = {index.name for index in free_indices(*read.relation[::2])} if read else set()
        cases = [one for one in self.line.index_cases if {one.left, one.right} <= free]
        for case in cases:
            delta = rf"\delta_{{{case.left}{case.right}}}"
            masked = replace(self.as_read(step), mask=delta if case.sign == "=" else f"1 - {delta}")
            if found := self.attempt("in a case", masked, note=f"for {case.text}"):
                if case is cases[0]:
                    return found
                reason = f"it holds for {case.text}, but seems to be claimed for {cases[0].text}"
                self.tries[:] = [Try("alone", Finding("undecided", step, reason=reason))]
                break
        return None

    def up_to_a_constant(self, step: Step) -> Try | None:
        """After ∫ f dx = F + C, the C takes up any constant."""
        sides = (x for one in self.line.earlier if one.statement for x in one.statement[::2])
        letters = {
            x for side in sides for y in side.tree.walk() if is_indefinite(y) for x in y.binds
        }
        letters &= self.line.names
        if len(letters) != 1 or step.sign != "=" or self.line.names.isdisjoint(("C", "c")):
            return None
        by = f"d/d{show_name(min(letters))}"
        rates = replace(step, left=f"{by} ({step.left})", right=f"{by} ({step.right})")
        found = self.attempt("inside", rates, note="up to the constant of integration")
        if found is None:
            self.tries.pop()
        return found

    # Against another side

    def repeating(self, step: Step) -> Try | None:
        before = self.record.last_value_of(self.line) if self.line.is_first else None
        sides = self.line.statement.left.tree.walk() if self.line.statement else ()
        is_in_cases = {"moment", "bars"} <= {x.kind for x in sides}  # as ∫|x − a| dx is
        if before is None or before == step.right or is_in_cases:
            return None
        note = "compared with the last right side of the same left side"
        return self.attempt("repeated", replace(step, left=before), note=note)

    def rewriting(self, step: Step) -> Try | None:
        before = next(reversed(self.record.lines_of(self.line.context.part)), None)
        if before is None or before.statement is None or not self.line.is_first:
            return None
        is_alike = before.step.sign == step.sign and same_text(before.step.right, step.right)
        is_alike &= before.is_first and before.role is not Role.QUOTATION
        if not is_alike or is_literal(before.statement.right.tree) or self.line.head:
            return None
        note = "compared with the line before, which has the same right side"
        sides = replace(step, left=before.step.left, sign="=", right=step.left)
        return self.attempt("rewritten", sides, note=note)

    @property
    def repeats_left_side(self) -> bool:
        """As the rows of a calculation do, when the chain just before began with the same."""
        before = self.record.lines_of(self.line.context.part)[-1:]
        opening = before[0].chain.lines[0] if before and self.line.is_first else None
        is_same = opening is not None and same_text(opening.step.left, self.line.step.left)
        return is_same and not self.line.has_zero_side

    def past_a_gap(self, step: Step) -> Try | None:
        if self.line.other_left and (
            found := self.attempt("repeated", replace(step, left=self.line.other_left))
        ):
            return found
        meant = self.line.earlier[-1].mended if self.line.earlier else None
        if meant and not meant.premises:
            if found := self.attempt("past a gap", replace(step, left=meant.right), note=_MENDED):
                return found
            self.tries.pop()
        sound = None
        for earlier in reversed(self.line.earlier):
            if not earlier.is_in_doubt or earlier.step.sign != "=":
                break
            sound = earlier.subject or earlier.step.left
        if sound is None:
            return None
        note = "compared with the last sound line before it"
        return self.attempt("past a gap", replace(step, left=sound), note=note)

    # On earlier equations

    def with_facts(self, step: Step) -> Try | None:
        if not any(one.finding.read for one in self.tries if one.footing == "alone"):
            return None
        facts = self.record.facts_for(self.line, self.names(step))
        tried = [set(one.equations) for one in self.tries if one.finding.fails]
        for chosen in dict.fromkeys([tuple(facts), *((one,) for one in facts[:3])]):
            # What fails under more hypotheses fails under fewer.
            is_new = not any(more.issuperset(chosen) for more in tried)
            if chosen and is_new and self.is_worth_trying(chosen):
                given = _statements(chosen)
                found = self.attempt("facts", replace(self.as_read(step), given=given), chosen)
                is_unsure = any(one.standing == "unchecked" for one in chosen)
                if found and is_unsure and found.finding.status == "agrees":
                    self.tries.pop()  # a misread equation may leave only points where all agrees
                elif found:
                    return found
                tried += [set(one.equations) for one in self.tries[-1:] if one.finding.fails]
        return None

    def by_solving(self, step: Step, most: int = _MOST_PREMISE_SETS) -> Try | None:
        for count, (aliased, premises) in enumerate(islice(self.premise_sets(step), most)):
            tried = (set(one.equations) for one in self.tries if one.finding.status == "refuted")
            if any(more.issuperset(premises) for more in tried):
                continue
            if count and not self.is_worth_trying(premises):
                continue
            foreign = {name for one in premises for name in one.names} - self.line.names
            if len(foreign) > _MOST_FOREIGN and not self.record.is_latest(premises[0], self.line):
                continue
            if any(self.is_own_fault(one.finding) for one in self.tries[:1]):
                break
            unknowns = self.line.context.variables
            candidate = replace(
                self.as_read(aliased), premises=_statements(premises), unknowns=unknowns
            )
            if found := self.attempt("solving", candidate, premises) or self.as_one_solution():
                return found if self.holds_both_ways(found) else None
            if count == 0 and (found := self.past_a_slip(candidate, premises)):
                return found
        return None

    def past_a_slip(self, step: Step, premises: tuple[Equation, ...]) -> Try | None:
        """A slip of the pen is not carried on: the next line follows from what was meant."""
        meant = premises[0].chain.lines[-1].mended if premises[0].chain else None
        if meant is None or not meant.premises:
            return None
        step = replace(step, premises=(meant.statement(), *step.premises[1:]))
        found = self.attempt("solving", step, premises, _MENDED)
        if found is None:
            self.tries.pop()
        return found

    @staticmethod
    def is_own_fault(finding: Finding) -> bool:
        """One of its sides cannot be read, so no premise will help."""
        step, error = finding.step, finding.error
        is_own = error is not None and error.text in (step.left, step.right)
        return is_own and finding.status == "unreadable" and not step.premises

    def premise_sets(self, step: Step) -> Iterator[tuple[Step, tuple[Equation, ...]]]:
        """Each with the step in which θ̂ stands for the unknown θ of those premises."""
        unknowns = {name for one in self.record.equations[-6:] for name in one.names}
        aliased = self.with_unknowns(step, unknowns)
        for one in (aliased, step) if aliased is not step else (step,):
            written = Counter(  # x̄ is made of the xᵢ
                name
                if name in unknowns
                else next(iter({name.removesuffix("_bar")} & unknowns), name)
                for side in (one.left, one.right)
                for name in free_names(one, side)
            )
            for premises in self.record.premises_for(self.line, set(written)):
                # Both sides may be multiplied by a new symbol, but it cannot arise on one.
                sides = (side.text for premise in premises for side in premise.statement[::2])
                new = written.keys() - free_names(one, *sides)
                new -= {name for premise in premises for name in premise.names}
                if all(written[name] == 2 or self.is_repeated(name) for name in new):
                    yield one, premises

    def is_repeated(self, name: str) -> bool:
        sides = self.line.statement[::2] if self.line.statement else ()
        names = [node.value for side in sides for node in side.tree.walk() if node.kind == "name"]
        return sum(name in (written.name, written.base) for written in names) != 1 or name in "nmN"

    def with_unknowns(self, step: Step, unknowns: set[str]) -> Step:
        line, scope = self.line, step.scope.copy()
        sides = (line.statement.left, line.statement.right) if line.statement else ()
        found = {
            node.value.name: plain
            for side in sides
            for node in side.tree.walk()
            if node.kind == "name" and (plain := results.unknown_behind(line, node.value, unknowns))
        }
        for name, plain in found.items():
            scope.define(name, Definition(parse_in(scope, show_name(plain, "ascii"))))
        if line.role is Role.SOLUTION and line.head is not None:
            scope.variable = found.get(line.head.written.name, line.head.written.name)
        return replace(step, scope=scope) if found or line.role is Role.SOLUTION else step

    def as_one_solution(self) -> Try | None:
        """θ* and A⁺b pick one of several solutions, and say so. x = 1 from x² = 1 does not."""
        last = self.tries[-1] if self.tries else None
        if last is None or not last.finding.is_one_solution or last.finding.read is None:
            return None
        relation = last.finding.read.relation
        is_optimum = last.footing == "optimum" and not relation.left.is_scalar
        if not (results.is_marked(self.line) or is_optimum or picks_one(relation)):
            return None
        step = last.finding.step
        if judge_literally(replace(step, right=f"2 ({step.right})")).is_one_solution and (
            constant(step.parse(step.right).tree) != 0
        ):
            return None  # the equations say nothing of it
        last.finding.status = "agrees"
        last.finding.reason = "it satisfies the earlier equation, numerically"
        last.note = "this is one solution, but not the only one"
        return last

    def holds_both_ways(self, forward: Try) -> bool:
        if self.line.link.arrow != "⇔":
            return True
        step, (before, *others) = forward.finding.step, forward.equations
        left, sign, right = before.statement
        premises = (step.statement(), *_statements(others))
        converse = replace(step, left=left.text, sign=sign, right=right.text, premises=premises)
        finding = judge_literally(converse)
        if not finding.holds:
            self.tries = [Try("converse", finding, forward.equations)]
        return finding.holds

    # As an optimum

    def as_optimum(self, step: Step) -> Try | None:
        line = self.line
        is_said = line.role is Role.SOLUTION or line.link.has_cue("stationary")
        is_said |= line.link.has_cue("differentiates") and line.has_zero_side
        if not is_said or line.has_derivative or step.sign != "=":
            return None
        if self.tries and self.tries[0].footing == "converse":
            return None
        if line.context.questions.leaves_gradient(line):
            return None
        aliased = self.with_unknowns(step, results.possible_unknowns(line))
        # In the case y = 0, no step may cancel a y.
        fixed = {name for one in line.case if one.step.sign == "=" for name in one.names}
        aliased = replace(aliased, unknowns=aliased.unknowns | fixed)
        only_name = min(line.names) if len(line.names) == 1 else ""
        stated = results.stationarity(line, aliased.scope.variable or only_name)
        if stated is None:
            return None
        objective, gradients = stated
        # A matrix, such as a covariance, is least where its trace is.
        of_trace = [text.replace(" (", " tr(", 1) for text in gradients]
        for texts in (gradients, of_trace):
            if candidate := where_zero(aliased, texts):
                found = self.attempt("optimum", candidate) or self.as_one_solution()
                if found or not any("tensor" in one for one in self.tries[-1].finding.doubts):
                    break
                self.tries.pop()
        else:
            return None
        if found is None and objective.is_constrained:
            self.tries.pop()
        return found

    def as_one_condition(self, step: Step) -> Try | None:
        """Of the equations that follow a Lagrangian, each sets one of its derivatives to zero."""
        line = self.line
        if line.role is not Role.OPENING or line.has_derivative or step.sign != "=":
            return None
        if any(x.finding.read and x.finding.read.reading.differentiated for x in self.tries[:1]):
            return None  # as in det H = …, which is worked out and not solved
        for gradient in results.likeliest_gradients(line):
            candidate = where_zero(self.as_read(step), [gradient])
            if candidate and (found := self.attempt("optimum", candidate)):
                return found
        return None

    def of_stated_problem(self, step: Step) -> Step | None:
        """arg min f = v claims that the gradient of f vanishes at v."""
        problem = Optimization.written(step.left)
        if problem is None or not problem.wants_place or problem.is_constrained:
            return None
        if len(problem.variables) != 1 or step.sign != "=" or Optimization.written(step.right):
            return None
        (unknown,) = problem.variables
        scope = step.scope.copy()
        scope.variable = next(iter(free_names(step, unknown)), None)
        candidate = replace(step, left=unknown, scope=scope)
        return where_zero(candidate, [f"∇_{{{unknown}}} ({problem.objective})"])

    # On earlier slips

    def carrying(self, step: Step) -> Try | None:
        for carried, note in carrying.with_slips(
            self.as_read(step), self.record.doubted(self.line)
        ):
            count = len(self.tries)
            found = self.attempt("carried", carried, note=note)
            if found and note:
                return found
            if found:  # it goes on from before the slip, and so is neither passed nor accused
                self.tries[:] = [one for one in self.tries if one.footing != "carried"]
                return None
            del self.tries[len(self.tries) if note else count :]
        return None

    def with_new_shapes(self, step: Step) -> Try | None:
        """Shapes from a part that is over never convict, nor those that only letters suggest."""
        line, context, scope = self.line, self.line.context, step.scope.copy()
        first = self.tries[0].finding if self.tries else None
        is_bent = first and first.read and first.doubts and first.read.reading.definitions
        if first is None or not (first.status == "misfit" or (first.fails and is_bent)):
            return None
        sides = [
            side
            for one in (step.statement(), *self.tries[0].finding.step.premises)
            for side in one[::2]
        ]
        names = names_in(scope, *sides)
        inherited = list(filter(context.is_inherited, names))
        for name in inherited:
            for table in (scope.declarations, scope.definitions, scope.habits, scope.settled):
                table.pop(name, None)
        kinds = {scope.declarations[name].form.kind for name in names & scope.declarations.keys()}
        if kinds <= {None, "scalar"} and not (line.has_arrays or line.stands_alone or is_bent):
            is_arithmetic = any(map(_needs_numbers, sides))
            scope.settled = {}
            scope.habits = dict.fromkeys(names, "scalar") if is_arithmetic else {}
        elif not inherited:
            return None
        anew = Examination(self.line, self.record)
        found = anew.on_any_footing(replace(step, scope=scope))
        fresh = anew.tries[0].finding if anew.tries else None
        if found or (fresh and fresh.read and not (is_bent and (fresh.doubts or fresh.undefined))):
            self.tries = anew.tries
        note = "earlier meanings of its letters are set aside" if inherited else ""
        return found and replace(found, note=note or found.note)

    def as_read(self, step: Step) -> Step:
        """In the conventions under which its shapes fitted best."""
        if self.tries and self.tries[0].footing == "alone":
            return replace(step, conventions=self.tries[0].finding.step.conventions)
        return step

    @staticmethod
    def names(step: Step) -> set[str]:
        return free_names(step, step.left, step.right)


def _statements(equations: Iterable[Equation]) -> tuple[Statement, ...]:
    return tuple(one.statement for one in equations)


def where_zero(step: Step, gradients: list[str]) -> Step | None:
    try:
        premises = tuple(replace(step, left=text, right="0").statement() for text in gradients)
    except MatcalcError:
        return None
    return replace(step, premises=premises)


def _needs_numbers(side: Parsed) -> bool:
    """It divides by a symbol, or takes a root or a sine."""
    return any(
        (node.kind == "fraction" and not is_literal(node.parts[1]))
        or (node.kind == "function" and node.value in ("sqrt", "sin", "cos"))
        for node in side.tree.walk()
    )


def _is_plainly_read(finding: Finding) -> bool:
    """It fails, and for no term that was left opaque."""
    return finding.fails and not differences.of(finding).opaque
