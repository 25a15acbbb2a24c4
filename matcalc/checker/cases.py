"""Cases that no heading marks: "for λ = 3, …; for λ = 1, …". What one finds ends with it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from matcalc.checker.context import Context
from matcalc.checker.lines import INDEX_LETTERS, Line, Role, is_literal
from matcalc.notation.statements import key_of

_SIGNS_THAT_EXCLUDE = {"=": "<>≠", "<": ">≥=", ">": "<≤=", "≤": ">", "≥": "<", "≠": "="}
_GIVES_A_VALUE = (Role.HYPOTHESIS, Role.DEFINITION)


class Setting(NamedTuple):
    """A letter is compared with a number, or with ± another letter."""

    name: str
    sign: str
    value: str

    @classmethod
    def of(cls, line: Line) -> Setting | None:
        if line.statement is None or not line.is_first:
            return None
        left, sign, right = line.statement
        value = right.tree.parts[0] if right.tree.kind == "negative" else right.tree
        is_number = is_literal(value) and all(node.kind != "matrix" for node in value.walk())
        is_letter = left.tree.kind == "name" and left.tree.value.name not in INDEX_LETTERS
        if not (is_letter and (is_number or value.kind == "name")):
            return None
        return cls(key_of(left.tree.value)[0], sign, "".join(right.text.split()))

    def excludes(self, other: Setting) -> bool:
        if self.value != other.value:
            return self.name == other.name and self.sign == other.sign == "="
        return self.name == other.name and other.sign in _SIGNS_THAT_EXCLUDE.get(self.sign, "")


@dataclass
class Cases:
    lines: list[Line] = field(default_factory=list)  # of the section so far
    settings: dict[Line, Setting] = field(default_factory=dict)

    def follow(self, line: Line, context: Context) -> None:
        """A supposition that contradicts an earlier one ends the case which that began."""
        if self.lines and self.lines[0].context.part.section is not context.part.section:
            self.lines, self.settings = [], {}
        if line.role in _GIVES_A_VALUE and (setting := Setting.of(line)):
            rivals = [one for one, said in self.settings.items() if said.excludes(setting)]
            if rivals and not line.link.is_concluded and not line.link.has_cue("alternative"):
                self._end(self.lines[self.lines.index(rivals[-1]) :], line, context)
            self.settings[line] = setting
        self.lines.append(line)

    def _end(self, case: list[Line], next_case: Line, context: Context) -> None:
        context.ended |= {line.chain for line in case}
        next_case.context.ended = context.ended
        is_worked_out = False
        for line in case:
            self.settings.pop(line, None)
            is_worked_out |= line.role not in _GIVES_A_VALUE or line.link.is_concluded
            head = line.head
            if is_worked_out and head and not head.parameters and head != next_case.head:
                context.forget_value(key_of(head.written)[0], line.step.right)


def note_several_values(lines: list[Line]) -> None:
    """A letter that a problem sets now to this and now to that is a variable, and no constant."""
    values: dict[str, set[str]] = defaultdict(set)
    for setting in filter(None, map(Setting.of, lines)):
        values[setting.name] |= {setting.value} if setting.sign == "=" else set()
    several = frozenset((name, x) for name, some in values.items() if len(some) > 1 for x in some)
    for line in lines:
        line.passing_values = several
