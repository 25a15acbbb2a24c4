"""What a line adds to the context of those after it, by its role alone."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass

from matcalc.checker import random_symbols, results, roles, stacks
from matcalc.checker.context import Context
from matcalc.checker.lines import Head, Line, Role
from matcalc.errors import MatcalcError
from matcalc.judge.steps import Step, free_names, is_clear, names_in, written_names
from matcalc.notation import statements
from matcalc.notation.meaning.arithmetic import constant
from matcalc.notation.printing import show_name
from matcalc.parsing.scope import Definition


@dataclass
class Establisher:
    context: Context
    opening: Line | None  # the latest first link of this part
    seen: set[str]  # the names of this problem so far
    suppose: Callable[[str, str, str], None]

    def follow(self, line: Line) -> None:
        step, head = line.step, line.head
        is_stationary = line.role is Role.HYPOTHESIS and line.has_zero_side
        self.context.stationary_in = (line.chain.variable or "") if is_stationary else ""
        if line.role is Role.HYPOTHESIS:
            self.take_hypothesis(line)
        elif line.role is Role.SOLUTION:
            self.take_solution(line)
        elif head and line.role in (Role.DEFINITION, Role.RESULT):
            self.take_definition(line, head)
        elif head and line.role is Role.RESTATEMENT and not self.context.is_defined(head.written):
            self.define(line, step.left, head, step.right)  # it takes the place of a built-in
        elif line.role in (Role.STEP, Role.OPENING) and (
            written := roles.names_its_result(line, self.seen)
        ):
            line.role = Role.DEFINITION
            self.define(line, step.right, Head(written, ()), step.left)
        elif line.role is Role.OPENING and (logged := roles.logarithm_of(line)):
            is_known = self.context.is_defined(logged[1].written)
            line.role = Role.RESTATEMENT if is_known else Role.DEFINITION
            self.define(line, *logged, f"exp({step.right})")
        elif line.role is Role.OPENING and line.statement and not line.link.is_concluded:
            is_property = statements.is_property(self.context.scope, line.statement)
            if is_property and line.link.has_cue("worded"):
                line.role = Role.HYPOTHESIS
                self.take_hypothesis(line)
        if line.role is Role.OPENING and line.statement and line.link.has_cue("gradient"):
            line.other_subjects = results.jacobian_of_system(line, line.statement.right)
        if line.role in (Role.STEP, Role.RESTATEMENT):
            self.take_clearer_side(line)

    def release_zeros(self, line: Line) -> None:
        """Whoever keeps x on both sides is no longer at x = 0, where nearly anything would hold."""
        if line.statement is None:
            return
        left, _, right = line.statement
        kept = names_in(self.context.scope, left).intersection(right.survey.names)
        for name in sorted(kept - self.context.given):
            definition = self.context.scope.definitions.get(name)
            if definition and not definition.parameters and constant(definition.body.tree) == 0:
                self.context.edit().definitions.pop(name)
                self.suppose(definition.head, "=", "0")

    def take_clearer_side(self, line: Line) -> None:
        """After ℓ(θ) = Σ log p(xᵢ | θ) = −Σ (xᵢ − θ)², later lines mean ℓ by its last side."""
        first, step = (*line.earlier, line)[0], line.step
        is_defining = first.role in (Role.DEFINITION, Role.RESULT, Role.RESTATEMENT)
        if not (first.head and is_defining and all(x.step.sign == "=" for x in (first, line))):
            return
        written, parameters = first.head
        names = written_names(step.right)
        if written.name in {*names, *self.context.given} or (
            parameters and set(parameters).isdisjoint(names)
        ):
            return
        known = self.context.scope.definitions.get(statements.key_of(written)[0])
        if known and known.parameters and known.parameters != parameters:
            return  # f(x₀) = … is a value, and says nothing of f elsewhere
        is_settled = known is not None and is_clear(step, known.body.text)
        is_case = self.opening and self.opening.role is Role.HYPOTHESIS and self.opening.head
        is_reduced = known is not None and not is_case and _eliminates(step, known)
        if (is_reduced or not is_settled) and is_clear(step, step.right):
            self.define(line, first.step.left, first.head, step.right)

    def take_hypothesis(self, line: Line) -> None:
        random_symbols.take_stated_moment(line, self.context)
        if line.statement and line.statement.right.survey.blocks:
            self.context.edit().blocks += line.statement.right.survey.blocks
        if line.head and roles.is_of_some_entries(line):
            letter = line.head.written.base
            self.context.note_unread(
                {letter, letter.upper()}, "definition", "has some zero entries"
            )
        if line.link.has_cue("universal"):
            self.context.universal |= line.names
        if line.statement and statements.is_property(self.context.scope, line.statement):
            with contextlib.suppress(MatcalcError):
                is_case = line.link.has_cue("supposes") or self.context.part.is_case
                self.context.suppose(line.statement, is_case)
                line.is_declaration = True

    def take_definition(self, line: Line, head: Head) -> None:
        if line.role is Role.RESULT:
            right = line.step.parse(line.step.right)
            line.subject, *line.other_subjects = results.announced(line, right)
        elif stacks.declare_parts(line, head.written, self.context):
            line.head = None
            return
        definitions = self.context.scope.definitions
        for name in head.parameters:
            # With "x = 1" before "f(x) = …", that is one point, and x a variable.
            if name in definitions and constant(definitions[name].body.tree) is not None:
                value = definitions[name].body.text
                self.context.edit().definitions.pop(name)
                self.suppose(definitions[name].head, "=", value)
        if line.opens_part and head.parameters and not line.link.has_cue("worded"):
            self.context.exercises |= {head.written.name}
        self.define(line, line.step.left, head, line.step.right)

    def take_solution(self, line: Line) -> None:
        """θ̂ keeps the value that it is given; θ stays an unknown."""
        assert line.head is not None
        before, written = self.opening, line.head.written
        is_listed = before is not None and (
            line.link.has_cue("alternative") or before.link.formula is line.link.formula
        )
        if before and before.head and is_listed and not line.link.arrow:
            # x₁ and x₂ are two roots, unless they have been two unknowns all along.
            is_same = before.head.written.base == written.base
            is_same &= before.head.written == written or written.name not in self.seen
            if before.role is Role.SOLUTION and (is_same or line.link.has_cue("or")):
                line.alternatives = before.alternatives = before.alternatives or [before]
                line.alternatives.append(line)
        unknown = show_name(results.unmarked(written).name, "latex")
        self.context.solution = f"{unknown} = {line.step.right}"
        if before and before.role is Role.UPDATE and before.head == line.head:
            before.role = Role.OPENING  # x = ax + b, which is now solved
        if written != results.unmarked(written) and not line.alternatives:
            self.define(line, line.step.left, line.head, line.step.right)

    def define(self, line: Line, text: str, head: Head, body: str) -> None:
        try:
            self.context.define(text, *head, line.step.parse(body))
        except MatcalcError:
            self.context.define_unreadably(head.written, bool(head.parameters), line.link.left.line)


def _eliminates(step: Step, known: Definition) -> bool:
    """A = xy = x(100 − 2x) has used a constraint, and leaves A a function of one variable."""
    if known.parameters or known.body.survey.has_arrays:
        return False
    before, after = (
        {name for name in written_names(text) if free_names(step, show_name(name)) - {"pi"}}
        for text in (known.body.text, step.right)
    )
    return len(after) == 1 and after < before
