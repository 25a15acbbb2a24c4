"""What the macros of a preamble that we do not have must be, by how the formulas use them.

A macro is read only if all its uses fit one part, and some use fits no other. The rest stay
undefined, so that they cost only their own terms.
"""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from matcalc import limits
from matcalc.documents import signs
from matcalc.documents.located import Sources, Text
from matcalc.documents.macro_calls import Macro
from matcalc.documents.macros import Expander
from matcalc.documents.rows import read_block
from matcalc.parsing.lexer import tokenize

_COMMAND = re.compile(r"\\(?:([A-Za-z]+)|.)")
_SIGHT = 200  # characters on each side of a use
_LETTER = r"(?:\\[A-Za-z]+|[A-Za-z])"
_SYMBOL = re.compile(rf"\s*({_LETTER})(?:_(?:\w|\{{[^{{}}]*\}}))?\s*")
_BETWEEN_TERMS = rf"{signs.SIGN}|{signs.OPERATOR}|[,;&]|\\\\"
_NO_OPERAND_BEFORE = re.compile(rf"(?:^|{_BETWEEN_TERMS}|[(\[{{^_])\Z")
_NO_OPERAND_AFTER = re.compile(rf"\Z|{_BETWEEN_TERMS}|[.)\]}}]|\\right")
_OPENS, _CLOSES = re.compile(r"[(\[|.<]|\\[{|]|\\l[a-z]"), re.compile(r"[)\]|.>]|\\[}|]|\\r[a-z]")
# The \lp … \rp of a pair, by what follows the l and the r.
_PAIRS = {"a|ang.*": (r"\langle ", r"\rangle "), "[pb]|par.*": ("(", ")"), "norm": (r"\|", r"\|")}
_LOOKS = re.compile("box|colou?r|highlight|^(?:ans(?:wer)?|red|blue|green|orange|purple)$")
# Only its name can show what a macro does to a whole formula. By name and number of arguments.
_BY_NAME = {
    (r"sumin", 0): r"\sum_{i=1}^{n}",
    (r"[nN]orm|[lv]norm|nrm", 1): r"\|#1\|",
    (r"sqnorm|normsq", 1): r"\|#1\|^2",
    (r"[rs]br|br|[bB]rac?k?(?:et)?s?|[pP]aren\w*|prn|lrp", 1): r"\left(#1\right)",
    (r"p[pd]\w?|(?:part|pder)\w*", 2): r"\frac{\partial #1}{\partial #2}",
}


class _Use(NamedTuple):
    before: str
    after: str
    arguments: list[str]  # those in braces
    rest: str  # what follows them
    formula: str

    @property
    def follows_operand(self) -> bool:
        return not _NO_OPERAND_BEFORE.search(self.before)

    @property
    def is_term(self) -> bool:
        return not self.follows_operand and bool(_NO_OPERAND_AFTER.match(self.after))


class MissingMacros:
    def __init__(self, formulas: list[Text], sources: Sources) -> None:
        self._macros = _inferred(formulas)
        self._expander = Expander(sources, lambda *_: None, self._macros)
        names = [name for name, macro in self._macros.items() if not macro.final]
        if first := next((x for x in formulas if names and f"\\{names[0]}" in x.string), None):
            listed = ", ".join(f"\\{name}" for name in names)
            sources.note(first.origin(), f"not defined, and so read as they are used: {listed}")

    def expand(self, formula: Text) -> Text:
        has_any = self._macros and self._macros.keys() & _COMMAND.findall(formula.string)
        return self._expander.expand(formula, "formula") if has_any else formula


def _inferred(formulas: list[Text]) -> dict[str, Macro]:
    uses: dict[str, list[_Use]] = {}
    for formula in formulas:
        has_any = any(map(_is_missing, _COMMAND.findall(formula.string)))
        if not has_any or len(formula) > limits.FORMULA_LENGTH:
            continue
        pieces = (piece for row in read_block(formula, True).rows for piece in row.pieces)
        for text in (piece.text for piece in pieces if not piece.words):
            for match in _COMMAND.finditer(text.string):
                if _is_missing(match[1] or ""):
                    uses.setdefault(match[1], []).append(_use(text, *match.span()))
    found = {name: macro for name in uses if (macro := _meaning(name, uses[name]))}
    for left, right in (
        (name, name.replace("left", "right").replace("l", "r", 1)) for name in uses
    ):
        if left != right and len(uses[left]) == len(uses.get(right, ())):
            found |= _pair(left, right, uses)
    return found


@functools.lru_cache(maxsize=1024)
def _is_missing(name: str) -> bool:
    r"""The lexer has a guess for some, such as \v and \RR, which their use may overrule."""
    is_unknown = tokenize(f"\\{name}{{}}")[0].value == f"the command \\{name} is not defined"
    is_open = is_unknown or name in ("RR", "inv", "la")
    return bool(name) and is_open and not signs.RELATION.fullmatch(f"\\{name}")


def _use(text: Text, start: int, end: int) -> _Use:
    string, arguments, at = text.string, list[str](), end
    while len(arguments) < 3 and (close := text.closers.get(opener := text.skip_space(at))):
        arguments.append(string[opener + 1 : min(close, opener + _SIGHT)])
        at = close + 1
    before = string[max(0, start - _SIGHT) : start].rstrip()
    after, rest = (string[offset : offset + _SIGHT].strip() for offset in (end, at))
    return _Use(before, after, arguments, rest, string)


def _pair(left: str, right: str, uses: dict[str, list[_Use]]) -> dict[str, Macro]:
    r"""Brackets, or the sizes of brackets, as in \l( … \r)."""
    are_sizes = all(_OPENS.match(one.after) for one in uses[left])
    are_sizes &= all(_CLOSES.match(one.after) for one in uses[right])
    named = next((pair for tail, pair in _PAIRS.items() if re.fullmatch(tail, left[1:])), ())
    bodies = (r"\left", r"\right") if are_sizes else named
    return dict(zip((left, right), map(Macro, bodies), strict=False))


def _meaning(name: str, uses: list[_Use]) -> Macro | None:
    counts = {len(one.arguments) for one in uses}
    for (pattern, count), body in _BY_NAME.items():
        if counts == {count} and re.fullmatch(pattern, name):
            return Macro(body, "g" * count)
    if (d := re.fullmatch("dd|dif+|d([A-Za-z]?)", name)) and any(map(_is_differential, uses)):
        return Macro(rf"\mathrm{{d}}{d[1] or ''}")
    if counts == {1}:
        return Macro("#1", "g") if _LOOKS.search(name) else _font(uses)
    is_postfix = all(one.follows_operand for one in uses)
    if is_postfix and re.fullmatch(r"T|tp|trp|tran\w*", name):
        return Macro(r"^{\top}")
    if is_postfix and name == "inv" and not all(one.after[:1] in ("(", "{") for one in uses):
        return Macro("^{-1}")
    if any(_parts_equations(one) for one in uses) and not any(one.is_term for one in uses):
        return Macro(r"\Rightarrow ")
    return _symbol(name, uses) if len(tokenize(f"\\{name}")[0].spelling) > 1 else None


def _is_differential(use: _Use) -> bool:
    """It begins a part of a fraction, or follows an integrand."""
    begins_part = re.search(r"frac\s*\{(?:\s*\\d.*\}\s*\{)?\Z", use.before)
    return bool(begins_part) or ("\\int" in use.before and use.follows_operand)


def _parts_equations(use: _Use) -> bool:
    """No factor follows a zero, or stands between an equation and a system."""
    is_after_zero = re.search(r"=\s*0\Z", use.before) and signs.relations(use.after)
    is_before_system = re.match(r"\\begin\{cases\}[^&]*=", use.after) and use.follows_operand
    return bool(is_after_zero or (is_before_system and "=" in use.before and "&" not in use.after))


def _font(uses: list[_Use]) -> Macro | None:
    """The font of single letters."""
    if not any(re.match(r"_|\^\s*\{?(?:T|\\top)|\\in\b", one.rest) for one in uses):
        return None  # as for a function, whose value has neither entries nor a transpose
    for letter, use in ((_SYMBOL.fullmatch(one.arguments[0]), one) for one in uses):
        # A formula that has the letter without it too shows an accent or a function.
        others = re.sub(rf"\\[A-Za-z]+\s*\{{\s*{_LETTER}", " ", use.formula[: 10 * _SIGHT])
        bare = re.findall(rf"(?<![\^_])({_LETTER})(_?)", others)
        if letter is None or (letter[1], "_" * ("_" in letter[0] + use.rest[:1])) in bare:
            return None
    return Macro(r"\mathbf{#1}", "g")


def _symbol(name: str, uses: list[_Use]) -> Macro | None:
    """One that the text defines is a name. Of another, we know only that it is one quantity."""
    is_defined = any(
        not one.before.strip("&") and re.match(r"(?:\([^()=]*\))?[\s&]*:?=", one.after)
        for one in uses
    )
    is_quantity = any(x.is_term for x in uses) and not any(_OPENS.match(x.after) for x in uses)
    if any(one.arguments for one in uses) or not (is_defined or is_quantity):
        return None
    return Macro(rf"\text{{{name}}}" if is_defined else rf"{{\{name}}}", final=True)
