"""Edits for ranges: a limit or a subscript that is off by one, and one slip all through dots."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterator

from matcalc.errors import MatcalcError
from matcalc.judge.diagnosis.edits import Edit, Editor
from matcalc.judge.diagnosis.search import Search
from matcalc.parsing.lexer import tokenize
from matcalc.parsing.scope import Survey
from matcalc.parsing.syntax import Ordered

_OFF_BY_ONE = "{} is off by one"
_SHIFT = re.compile(r"\s*([-−+])\s*1(?![\d.])")


def off_by_one(editor: Editor, survey: Survey) -> Iterator[Edit]:
    if not any(run.is_partial for run in survey.runs) and not survey.counters:
        return
    text = editor.text
    tokens = tokenize(text)
    for before, token in zip(tokens[-1:] + tokens, tokens, strict=False):
        span, written = (token.start, token.end), text[token.start : token.end]
        is_script = before.kind in ("^", "_")
        if not (written.isascii() and written.isalnum()):
            continue
        if token.kind == "number" and (is_script or before.kind == "="):
            others = [str(token.value + step) for step in (1, -1) if token.value + step >= 0]
        elif token.value not in survey.sizes | survey.indices:
            continue
        elif not is_script and (shift := _SHIFT.match(text, token.end)):
            span, others = (
                (token.start, shift.end()),
                [written, written + ("-1", "+1")[shift[1] != "+"]],
            )
        else:
            is_alone = before.kind in "{(" and text[token.end : token.end + 1] in ("}", ")")
            form = "{{{}}}" if is_script else "{}" if is_alone else "({})"
            others = [form.format(written + step) for step in ("+1", "-1")]
        yield from (Edit("factor", span, other, _OFF_BY_ONE) for other in others)


def throughout(search: Search) -> Iterator[Edit]:
    """The same edit in each item of a₁x₁ + … + aₙxₙ. An edit in one would break the pattern."""
    whole = search.editors["right"]
    for node in whole.of_kind("series", "series product", "stack"):
        letters = (
            [axis[0] for axis in node.value[:2] if axis] if node.kind == "stack" else node.value
        )
        if len(letters) != 1 or not isinstance(letters[0], Ordered):
            continue
        spans = letters[0].items
        texts = [whole.text[start:end] for start, end in spans]
        gaps = [whole.text[a[1] : b[0]] for a, b in itertools.pairwise(spans)] + [""]
        with contextlib.suppress(MatcalcError):
            editors = [Editor(search.step.parse(text), search.notation) for text in texts]
            for edits in zip(*map(_small_edits, editors), strict=False):
                changed = (edit.applied_to(text) for edit, text in zip(edits, texts, strict=True))
                replacement = "".join(item + gap for item, gap in zip(changed, gaps, strict=True))
                says = f"{edits[-1].in_words(texts[-1])}, and likewise in the other items"
                yield Edit(edits[-1].cause, (spans[0][0], spans[-1][1]), replacement, says)


def _small_edits(editor: Editor) -> list[Edit]:
    return [*editor.signs(), *editor.numbers(), *editor.multiples(()), *editor.powers()]
