"""Neater ways to write an edit that works. They are only proposals, which must pass again."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from matcalc.errors import Span
from matcalc.judge.diagnosis.edits import Edit, Editor, factors_of, unsigned
from matcalc.judge.diagnosis.monomials import Monomial, is_compound
from matcalc.parsing.syntax import Syntax

EditorOf = Callable[[str], Editor]
_LETTERS = ("name", "transpose")


def neater(text: str, edit: Edit, editor_of: EditorOf) -> Iterator[str]:
    """Other spellings of the edited text, the best first."""
    if edit.neater is not None:
        better = edit._replace(replacement=edit.neater, neater=None)
        yield from neater(text, better, editor_of)
        yield better.applied_to(text)
    written = edit.replacement.strip().removeprefix("+").strip()
    if not written:
        return
    start = edit.span[0] + edit.replacement.index(written)
    span = start, start + len(written)
    editor = editor_of(text[: edit.span[0]] + edit.replacement + text[edit.span[1] :])
    if edit.cause == "transpose":
        yield from _transposed_inside(editor, span)
    elif edit.cause == "sign" and (plain := _without_brackets(editor)):
        yield plain
    elif term := _term_at(editor.tree, span):
        monomial = Monomial(editor, term)
        if edit.cause == "factor" or monomial.minus_signs > 1 or monomial.is_inverted:
            yield with_term(editor, term, monomial.written())


def _without_brackets(editor: Editor) -> str | None:
    """a − b for a whole side that reads (a − b) or −(b − a)."""
    whole = editor.tree
    inside = unsigned(whole).bare
    if inside.kind != "sum" or inside is whole:
        return None
    if whole.kind != "negative":
        return editor.source(inside)
    first, *rest = inside.parts
    if len(rest) > 1 or first.kind == "negative" or rest[0].kind != "negative":
        return None
    second = rest[0].parts[0]
    return editor.source(second) + editor.text[first.end : second.start] + editor.source(first)


def _term_at(tree: Syntax, span: Span) -> Syntax | None:
    """The innermost whole product or quotient that holds the span."""
    node: Syntax | None = tree
    term, is_inside = None, False
    while node is not None:
        if not is_inside and (is_compound(node) or node.span == span):
            term = node
        is_inside = is_compound(node) or (is_inside and node.kind == "group")
        is_inside &= node.kind != "group" or node.bare.kind != "sum"
        if node.span == span:
            return None if node.kind == "sum" else term
        inner = [x for x in node.parts if x.start <= span[0] and span[1] <= x.end]
        if not inner:
            return term if is_inside else None
        node = inner[0]
    return term


def with_term(editor: Editor, term: Syntax, written: str) -> str:
    """The text with another term in this one's place, and one sign before it."""
    minus, before = editor.notation.minus, editor.text[: term.start]
    is_negative, body = written[0] in "-−", written.lstrip("-− ")
    is_later = any(term in node.parts[1:] for node in editor.tree.walk() if node.kind == "sum")
    if not is_later:
        return Edit("term", term.span, minus * is_negative + body, "").applied_to(editor.text)
    if term.kind == "negative":
        start, gap = term.start, editor.text[term.start + 1 : term.parts[0].start]
    else:
        start = before.rfind("+")
        gap = before[start + 1 :]
    gap = " " * bool(gap or editor.text[start - 1] == " ")
    signed = (minus if is_negative else "+") + gap + body
    return Edit("term", (start, term.end), signed, "").applied_to(editor.text)


def _transposed_inside(editor: Editor, span: Span) -> Iterator[str]:
    """abᵀ for (baᵀ)ᵀ. An inverse such as (XᵀX)⁻¹ may need no transpose of its own."""
    for node in editor.of_kind("transpose"):
        inside = node.parts[0].bare
        if node.span != span:
            continue
        sign, inside = (
            (editor.notation.minus, inside.parts[0]) if inside.kind == "negative" else ("", inside)
        )
        factors = factors_of(inside)
        if len(factors) == 1:
            options = [editor.turned(inside)] if sign else []
        else:
            numbers = [editor.source(one) for one in factors if editor.is_number(one)]
            arrays = [one for one in reversed(factors) if not editor.is_number(one)]
            spared = [(editor.source if x.kind == "power" else editor.turned)(x) for x in arrays]
            turned = [editor.turned(one) for one in arrays]
            options = [editor.joined(numbers + pieces, factors) for pieces in (spared, turned)]
        for option in dict.fromkeys(options):
            if len(option) < len(editor.source(node)):
                yield Edit("transpose", span, sign + option, "").applied_to(editor.text)


def respelled(editor: Editor, writers: list[Editor]) -> str:
    """A computed formula with the writer's bold letters, e^{x} for exp(x), and 2x for 2 x."""
    bold = {
        node.value.name: writer.source(node)
        for writer in writers
        for node in writer.tree.walk()
        if node.kind == "name" and node.value.bold and not node.value.scripts
    }
    raises_e = any(re.search(r"(?<!\\)e\^\{", writer.text) for writer in writers)
    is_compact = not any(re.search(r"(?<![\^_])\d [A-Za-z\\]", writer.text) for writer in writers)

    def written(node: Syntax) -> str:
        if node.kind == "name":
            return bold.get(node.value.name, editor.source(node))
        if node.kind == "function" and node.value == "exp" and raises_e:
            return f"e^{{{written(node.parts[0].bare)}}}"
        text, at = "", node.start
        if node.kind == "product" and node.parts[0].kind == "number" and is_compact:
            number, following = node.parts[:2]
            if editor.text[number.end : following.start] == " " and following.kind in _LETTERS:
                text, at = editor.source(number), following.start
        for part in sorted(node.parts, key=lambda part: part.start):
            if at <= part.start and part.end <= node.end:
                text, at = text + editor.text[at : part.start] + written(part), part.end
        return text + editor.text[at : node.end]

    return written(editor.tree)
