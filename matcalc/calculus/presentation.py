"""A derivative in words and symbols: its labels, named parts, conditions, conventions and steps."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING

from matcalc.calculus.conventions import conventions
from matcalc.errors import LimitError
from matcalc.expr import nodes
from matcalc.expr.nodes import Expr
from matcalc.expr.sizes import UNIT
from matcalc.expr.traverse import size_names_in, walk, written_length
from matcalc.notation.printing import STYLES, StyleName, show, show_condition, show_name
from matcalc.notation.printing.habits import habits_in

if TYPE_CHECKING:
    from matcalc.calculus.result import Derivative, Part
    from matcalc.calculus.working import Line

_NAME = operator.attrgetter("name")
_LONGEST_UNABBREVIATED = 1000  # characters, for the formula alone
_LARGEST_UNNAMED = 1000  # symbols and operations, in all the steps and conditions together


class Wording:
    """All the texts of one display, in one style and with one set of names for repeated parts."""

    def __init__(self, derivative: Derivative, style: StyleName) -> None:
        self.derivative, self.style, self.spelling = derivative, style, STYLES[style]
        formula = derivative.formula
        self.declared = {*map(_NAME, formula.symbols + formula.functions), *formula.definitions}
        self.habits = habits_in(formula.text)
        self.defined = derivative.defined
        self.shown = [self.defined.folded(part.expr) for part in derivative.parts]
        self.names: dict[Expr, str] = {}

    @classmethod
    def abbreviated(
        cls, derivative: Derivative, style: StyleName, with_steps: bool = False
    ) -> Wording:
        """With names for large repeated parts, besides those that the user gave."""
        from matcalc.simplify.abbreviation import abbreviate

        wording = cls(derivative, style)
        besides = [condition.subject for condition in derivative.conditions]
        for line in derivative.working if with_steps else ():
            besides += [derivative.formula.expr, line.step.subject, line.step.value]
        sizes = size_names_in(*derivative.formula.symbols)
        taken = {*wording.declared, *sizes, wording.function_name()}
        wording.names = abbreviate(wording.shown, taken)
        wording.shown += map(wording.defined.folded, dict.fromkeys(besides))
        if written_length(wording.shown, wording.names) > _LARGEST_UNNAMED:
            wording.names = abbreviate(wording.shown, taken)
        return wording

    def show(self, expr: Expr) -> str:
        return self._show_folded(self.defined.folded(expr))

    def _show_folded(self, expr: Expr) -> str:
        return show(
            expr,
            self.style,
            self.names,
            layout=self.derivative.layout or "numerator",
            declared=self.declared,
            habits=self.habits,
        )

    def entry(self, expr: Expr) -> str:
        """A part of a formula, which unlike a whole one may be given by its name."""
        folded = self.defined.folded(expr)
        return self._name(self.names[folded]) if folded in self.names else self._show_folded(folded)

    # The answer

    def alone(self) -> str:
        """Written out in full if that is of a readable length, and else with `where`."""
        is_single = len(self.derivative.parts) == 1
        try:
            text = self._show_folded(self.shown[0]) if is_single else self._lines(self.equations())
            if len(text) <= _LONGEST_UNABBREVIATED:
                return text
        except LimitError:
            pass
        short = self.abbreviated(self.derivative, self.style)
        if not is_single:
            return short.labelled()
        return self._with_definitions(short.show(self.derivative.expr), short._abbreviations())

    def labelled(self) -> str:
        return self._with_definitions(self._lines(self.equations()), self.definitions())

    def equations(self) -> list[tuple[str, str]]:
        return [(self.label(part), self.show(part.expr)) for part in self.derivative.parts]

    def definitions(self) -> list[tuple[str, str]]:
        """The named parts that are used, each after those that it uses itself."""
        meanings = self.defined.meanings
        own = [
            (self._name(symbol.name), show(meanings[symbol], self.style, declared=self.declared))
            for symbol in self.defined.used_by(self.shown)
        ]
        return own + self._abbreviations()

    def _abbreviations(self) -> list[tuple[str, str]]:
        named = (node for node in walk(*self.shown) if node in self.names)
        return [(self._name(self.names[node]), self._show_folded(node)) for node in named]

    def _name(self, name: str) -> str:
        return self.spelling.name(name)

    def _lines(self, equations: Sequence[tuple[str, str]]) -> str:
        lines = [self.spelling.operator("=").join(equation) for equation in equations]
        return (r", \quad " if self.style == "latex" else "\n").join(lines)

    def _with_definitions(self, text: str, definitions: Sequence[tuple[str, str]]) -> str:
        if not definitions:
            return text
        listed = "; ".join(self.spelling.operator("=").join(pair) for pair in definitions)
        return text + self.spelling.words(" where ") + listed

    # Left sides

    def function_name(self) -> str:
        usual = ("f", "L", "J", "phi") if self.derivative.formula.expr.is_scalar else "FGHY"
        free = (name for name in usual if name not in self.declared)
        return next(free, f"{usual[0]}_0")

    def label(self, part: Part) -> str:
        operation, function = self.derivative.operation, self.derivative.formula.expr
        kind = "gradient" if operation == "grad" else operation
        return self._left_side(kind, function, part)

    def _left_side(self, kind: str, subject: Expr, place: Part | Line) -> str:
        spelling = self.spelling
        is_whole = subject is self.derivative.formula.expr
        text = self._name(self.function_name()) if is_whole else self.entry(subject)
        folded = self.defined.folded(subject)
        if not (is_whole or folded in self.names or isinstance(folded, nodes.Symbol)):
            text = spelling.bracket(text)
        if kind == "differential":
            return spelling.differential() + text
        by, then_by = place.by, place.then_by
        is_ordinary = len(by) == 1 and by[0].is_scalar
        if kind == "gradient":
            if is_ordinary or place.is_transposed or self.derivative.layout == "denominator":
                return self._partial(text, [self._listed(by)])
            return spelling.nabla(1, self._variables(by), text)
        if kind == "hessian" and by == then_by and not is_ordinary:
            return spelling.nabla(2, self._variables(by), text)
        below = [self._stacked(group) for group in (by, then_by) if group]
        if kind == "hessian":
            return self._partial(text, [below[0], self._turned(below[1], then_by[0])])
        if UNIT not in subject.shape:
            text = spelling.call(spelling.function("vec"), [text])
        partial = self._partial(text, below)
        if self.derivative.layout == "denominator" and not place.is_transposed:
            return spelling.mark(spelling.bracket(partial), "ᵀ")
        return partial

    def _variables(self, variables: Sequence[Expr]) -> str:
        return self.spelling.operator(",").join(show(x, self.style) for x in variables)

    def _listed(self, variables: Sequence[Expr]) -> str:
        text = self._variables(variables)
        return self.spelling.bracket(text) if len(variables) > 1 else text

    def _stacked(self, variables: Sequence[Expr]) -> str:
        if UNIT in variables[0].shape:
            return self._listed(variables)
        return self.spelling.call(self.spelling.function("vec"), [self._variables(variables)])

    def _turned(self, text: str, variable: Expr) -> str:
        return text if variable.is_scalar else self.spelling.mark(text, "ᵀ")

    def _partial(self, above: str, below: Sequence[str]) -> str:
        spelling = self.spelling
        sign, two = spelling.glyph("∂"), spelling.number("2")
        if len(below) == 1:
            return spelling.fraction(sign + above, sign + below[0])
        top = spelling.power(sign, two) + " " * (self.style == "ascii") + above
        if below[0] == below[1]:
            return spelling.fraction(top, sign + spelling.power(below[0], two))
        return spelling.fraction(top, sign + below[0] + sign + below[1])

    # What goes with it

    def conditions(self) -> list[str]:
        folded = (
            condition._replace(subject=self.defined.folded(condition.subject))
            for condition in self.derivative.conditions
        )
        return [show_condition(x, self.style, self.names, declared=self.declared) for x in folded]

    def conventions(self) -> list[str]:
        """Everything that one must know in order to read the answer as it is meant. In Unicode."""
        return list(dict.fromkeys(conventions(self.derivative, show_name(self.function_name()))))

    def steps(self) -> list[tuple[str, str, str]]:
        """The left side, if it is a new one, then the right side and the rule.

        The lines define all their names first, so that they can be handed in, or checked, alone.
        """
        lines = [(name, value, "definition") for name, value in self.definitions()]
        function = self.show(self.derivative.formula.expr)
        lines.append((self._name(self.function_name()), function, "the function"))
        for line in self.derivative.working:
            kind, subject, value, rule = line.step
            left = "" if kind == "same" else self._left_side(kind, subject, line)
            lines.append((left, self.show(value), rule))
        return lines
