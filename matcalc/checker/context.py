"""What a document has declared and defined up to some line."""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from matcalc.checker import letters
from matcalc.checker.objectives import Objective
from matcalc.checker.outline import Part, Unread
from matcalc.checker.questions import Questions
from matcalc.documents import records
from matcalc.errors import MatcalcError
from matcalc.judge.steps import Step, misfit_in
from matcalc.notation import forms, statements
from matcalc.notation.meaning.families import sequence_of
from matcalc.notation.meaning.signals import undotted
from matcalc.parsing.parser import parse_in
from matcalc.parsing.scope import (
    Declaration,
    Form,
    Parsed,
    Scope,
    Statement,
    with_own_tables,
)
from matcalc.parsing.syntax import Written

if TYPE_CHECKING:
    from matcalc.checker.lines import Chain

_REMEMBERED = 30  # chains; a reader does not look further back either
_SETS_OF_VALUES = {"0,1": "binary", "-1,1": "signs", "1,-1": "signs", "pm1": "signs"}


@dataclass
class Context:
    """`scope` is replaced, never changed, so that each line keeps the one that it was read in."""

    scope: Scope
    part: Part = field(default_factory=Part)
    layout: str | None = None
    given: frozenset[str] = frozenset()  # declared or defined by `let`, which is beyond doubt
    origins: dict[str, Part] = field(default_factory=dict)  # of the text's other names
    arbitrary: set[str] = field(default_factory=set)  # said to have no special property
    universal: set[str] = field(default_factory=set)  # whose range is stated: "for all x ≠ 0"
    before_case: dict[str, Declaration | None] = field(default_factory=dict)  # see `suppose`
    objectives: list[Objective] = field(default_factory=list)
    questions: Questions = field(default_factory=Questions)
    exercises: frozenset[str] = frozenset()  # functions whose bare definition opened a part
    variables: frozenset[str] = frozenset()  # of the latest function or derivative
    unknowns: frozenset[str] = frozenset()  # those, and the symbols of the equations so far
    stationary_in: str = ""  # the variable of the derivative that has just been set to zero
    solution: str = ""  # the latest value for a variable, as "x = A⁻¹b"
    chains: tuple[Chain, ...] = ()  # the latest of its problem, with its lone formulas
    ended: frozenset[Chain] = frozenset()  # those of cases that are over
    differentiated: dict[str, tuple[str, ...]] = field(default_factory=dict)  # L: by W and by Y

    @classmethod
    def starting_with(cls, let: str, layout: str | None, texts: list[str]) -> Context:
        """`texts` are all the document's formulas, which show its writer's habits."""
        scope = Scope()
        statements.take_let(scope, let)
        scope.calculus = True
        letters.note_habits(scope, texts)
        given = frozenset([*scope.declarations, *scope.definitions])
        context = cls(scope, layout=layout, given=given)
        context.objectives = [Objective.named(one) for one in scope.definitions.values()]
        for name, one in scope.definitions.items():
            context.questions = context.questions.defining(name, one, scope, context.part)
        return context

    def copy(self) -> Context:
        return with_own_tables(self)

    def edit(self) -> Scope:
        self.scope = self.scope.copy()
        return self.scope

    def remember(self, chain: Chain) -> None:
        if chain not in self.chains:
            self.chains = (*self.chains[1 - _REMEMBERED :], chain)

    @property
    def latest_matrix(self) -> Parsed | None:
        """The square one, written out in this section, that a bare "det = 6" is about."""
        for line in (line for chain in reversed(self.chains) for line in reversed(chain.lines)):
            tree = line.statement.right.tree if line.statement else None
            is_square = tree and tree.kind == "matrix" and len(tree.parts) == tree.value.width**2
            if line.statement and is_square and line.context.part.section is self.part.section:
                return line.statement.right
        return None

    def is_inherited(self, name: str) -> bool:
        """Its meaning comes from a part that is over, so the letter may have been reused since."""
        return name in self.origins and self.origins[name] not in self.part.lineage

    def is_defined(self, written: Written) -> bool:
        keys = written.name, statements.key_of(written)[0], sequence_of(self.scope, written)
        return not self.scope.definitions.keys().isdisjoint(keys)

    def note_unread(self, names: set[str], topic: str, words: str) -> None:
        self.part.section.unread.append(Unread(frozenset(names), topic, words))

    # What the text says of symbols

    def declare(self, written: Written, declaration: Declaration, resets: bool = False) -> None:
        """`resets` is for "any matrix": the properties stated earlier no longer hold."""
        key = statements.key_of(written)[0]
        if written.base == "I":
            return
        if self.is_inherited(key) and (resets or declaration.form.rows is not None):
            self.forget(key)
        scope = self.edit()
        if resets and (old := scope.declarations.get(key)):
            scope.declarations[key] = replace(old, properties=frozenset())
        if resets:
            self.arbitrary.add(key)
        try:
            statements.declare(scope, written, declaration)
        except MatcalcError:
            scope.declare(key, declaration)
        if key not in self.given and (key not in scope.definitions or key not in self.origins):
            self.origins[key] = self.part
        if declaration.form.kind is not None and self.is_at_odds(key):
            del scope.definitions[key]

    def is_at_odds(self, key: str) -> bool:
        """Its definition lacks the declared shape. Then the later of the two holds."""
        definition, declaration = self.scope.definitions.get(key), self.scope.declarations.get(key)
        if not (definition and declaration and declaration.form.kind) or key in self.given:
            return False
        step = Step(definition.head, "=", definition.body.text, self.scope)
        is_symbol = bool(definition.head) and not definition.parameters
        return is_symbol and bool(misfit_in(step, step.left)) and not misfit_in(step, step.right)

    def declare_value(
        self, function: Written, parameters: tuple[str, ...], value: Declaration
    ) -> None:
        """As in "g(u) is an N×K matrix"."""
        if value.form.kind is not None and not self.is_defined(function):
            self.edit().declare(f"{function.name}()", value)
            self.scope.functions.add(function.name)

    def resume(self, asked: Context) -> None:
        """The answer to (a) has the definitions of the question (a)."""
        scope = self.edit()
        for name, origin in asked.origins.items():
            if origin is asked.part:
                self.origins[name] = self.part
                if name in asked.scope.declarations:
                    scope.declare(name, asked.scope.declarations[name])
                if name in asked.scope.definitions:
                    scope.define(name, asked.scope.definitions[name])
        self.objectives, self.variables = asked.objectives, asked.variables
        self.questions, scope.variable = (
            asked.questions.resumed(asked.part, self.part),
            asked.scope.variable,
        )

    def forget(self, key: str) -> None:
        scope = self.edit()
        for table in (scope.declarations, scope.definitions, scope.depends, self.origins):
            table.pop(key, None)
        scope.functions.discard(key)

    def forget_value(self, key: str, body: str) -> None:
        """If it is still the one that the name has."""
        definition = self.scope.definitions.get(key)
        if definition and definition.body.text == body and key not in self.given:
            del self.edit().definitions[key]

    def suppose(self, statement: Statement, is_case: bool) -> None:
        """Takes a property such as x > 0. That of a case, after "if", ends with its part."""
        for name in {**statement.left.survey.names, **statement.right.survey.names}:
            if is_case:
                self.before_case.setdefault(name, self.scope.declarations.get(name))
            if name not in self.given:
                self.origins.setdefault(name, self.part)
        try:
            statements.suppose(self.edit(), statement)
        except MatcalcError:  # "Case 2: w < 0" replaces "Case 1: w > 0".
            declarations = self.scope.declarations
            for name in statement.left.survey.names.keys() & declarations.keys():
                declarations[name] = replace(declarations[name], properties=frozenset())
            statements.suppose(self.scope, statement)

    def end_cases(self, parts: list[Part]) -> None:
        for name in [name for name, part in self.origins.items() if part in parts and part.is_case]:
            self.edit().definitions.pop(name, None)
        for name, declaration in self.before_case.items():
            if self.scope.declarations.get(name) != declaration:
                self.edit().declarations[name] = declaration or Declaration()
                self.note_unread({name}, "description", "is supposed in an earlier part")
        self.before_case.clear()

    def end_section(self) -> None:
        """That A is symmetric in (b) of one section says nothing of the A of the next."""
        for name, origin in self.origins.items():
            declaration = self.scope.declarations.get(name)
            is_local = origin is not origin.section and origin.section not in self.part.lineage
            if is_local and declaration and declaration.properties:
                self.edit().declarations[name] = replace(declaration, properties=frozenset())

    def take_space(self, written: Written, space: str) -> bool:
        """Takes `written ∈ space`, if it is a real space or a set of labels."""
        plain = re.sub(r"\\left|\\right|\\[,; ]|\s", "", space)
        values = re.sub(r"[\\{}+]", "", plain).replace("−", "-") if "{" in plain else ""
        words = _SETS_OF_VALUES.get(values)
        # A lower-case x ∈ Sⁿ lies on a sphere.
        if forms.SYMMETRIC_SPACE.match(plain) and written.base[0].isupper():
            words = plain
        elif words is None and not re.search(r"R(?![a-z])|ℝ|\\Re", plain):
            return False
        if mark := re.search(r"(_\{?(\+\+?|>0)\}?|\^\{?\+\}?$)", plain):
            space = space.replace(mark[0], "") + " positive"
        try:
            declaration = forms.read_declaration(words or space)
        except MatcalcError:
            return False
        self.declare(written, declaration)
        if written.scripts in (("n",), ("k",)):  # tₙ may be one symbol, or any of many
            self.declare(written._replace(scripts=("i",)), declaration)
        return True

    def take_parts(self, parts: records.Parts) -> None:
        subject = statements.name_in(parts.subject, whole_words=False)
        try:
            tree = parse_in(Scope(), parts.part).tree
        except MatcalcError:
            return
        part = next((node.value for node in tree.walk() if node.kind == "name"), None)
        if subject and part and part.base != subject.name:
            self.edit().parts[part.base] = (subject.name, parts.which)

    def take_dependence(self, depends: records.DependsOn) -> None:
        subject, *variables = (
            statements.name_in(text, whole_words=False)
            for text in (depends.subject, *depends.variables)
        )
        if subject is not None and all(variables):
            self.edit().depends[subject.name] = tuple(one.name for one in variables if one)

    def define(
        self, head: str, written: Written, parameters: tuple[str, ...], body: Parsed
    ) -> None:
        key = statements.key_of(written)[0]
        if self.is_inherited(key) or (parameters and key not in self.given):
            self.forget(key)
        scope = self.edit()
        scope.depends.pop(key, None)
        if parameters:
            scope.definitions.pop(f"{key}_dot", None)  # the rate of the function before
        if undotted(key) and key in scope.definitions:  # a new motion gives new rates
            for rate in [name for name in scope.definitions if undotted(name) in scope.definitions]:
                del scope.definitions[rate]
        statements.define(scope, head, written, parameters, body)
        for other, one in scope.definitions.items() if parameters else ():
            if other != key and f"{head.partition('(')[0]}(" in one.body.text:  # it was used before
                with contextlib.suppress(MatcalcError):
                    scope.definitions[other] = replace(one, body=parse_in(scope, one.body.text))
        self.origins[key] = self.part
        if self.is_at_odds(key):
            scope.declarations[key] = replace(scope.declarations[key], form=Form())
        unread = self.part.section.unread
        unread[:] = [one for one in unread if one[:2] != (frozenset([written.name]), "definition")]
        objective = Objective.named(scope.definitions[key])
        self.objectives = [*(one for one in self.objectives if one.text != head), objective]
        if parameters:
            self.vary(parameters)

    def define_unreadably(self, written: Written, has_parameters: bool, line: int) -> None:
        key = statements.key_of(written)[0]
        scope = self.edit()
        scope.definitions.pop(key, None)
        scope.stems.add(key.partition("_")[0])
        if has_parameters:
            scope.functions.add(key)
        words = f"is defined on line {line} in a way that could not be read"
        self.note_unread({written.name}, "definition", words)

    def vary(self, names: tuple[str, ...]) -> None:
        """These are now the variables, whatever value an earlier part has given them."""
        self.variables = frozenset(names)
        self.unknowns |= self.variables
        self.edit().variable = names[0]
        for name in names:
            if not self.scope.knows(name):
                self.scope.functions.discard(
                    name
                )  # the p of Q(p) is not that of an earlier p(z | x)
            if self.is_inherited(name) and name in self.scope.definitions:
                self.forget(name)
