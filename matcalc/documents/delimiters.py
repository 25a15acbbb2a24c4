"""Find the mathematics that is marked as such, and put one character in its place."""

from __future__ import annotations

import re
from collections.abc import Iterator

from matcalc import limits
from matcalc.documents import signs
from matcalc.documents.located import CLOSE, DISPLAY, INLINE, Finder, Sources, Table, Text
from matcalc.documents.missing_macros import MissingMacros
from matcalc.documents.noise import ROW_ENVIRONMENTS
from matcalc.documents.rows import Block, read_block

_OPENER = re.compile(
    rf"\\begin\s*\{{((?:{ROW_ENVIRONMENTS})\*?)\}}|\\ensuremath(?=\s*\{{)|\\.|\$\$?"
    rf"|[{DISPLAY}{INLINE}]",
    re.DOTALL,
)
_CLOSERS = {
    "$$": r"(?<!\\)\$\$|(?<=\\\\)\$\$",
    "$": r"(?<!\\)\$|(?<=\\\\)\$",
    "\\[": r"\\\]",
    "\\(": r"\\\)",
    DISPLAY: CLOSE,
    INLINE: CLOSE,
}
_PARAGRAPH_END = r"\n[ \t]*\n"
_WORDS_GROUP = re.compile(r"\\(?:text[a-z]*|[mhf]box|tag\*?|(?:short)?intertext)\s*(?=\{)")
_IN_BRACES = re.compile(r"\{[^{}]*\}")
_PROSE = re.compile(
    r"(?<![\w\\])(?:and|the|then|where|with|that|is|are|we|so|of|for|have|gives|let|hence|thus)\b"
    r"|[\u4e00-\u9fff]{4}",
    re.IGNORECASE,
)
_PRICE = re.compile(r"\d[\d,.]*[kKMB]?(?:[\s),;:/]|$)")
# `A\b` is MATLAB's left division, and `A \b` a command. Between delimiters it is always a command,
# and so it is in `x\T y`, as MATLAB has no product without a sign.
_BEFORE_SHORT_MACRO = re.compile(r"(?<=[^\s\\{])(?=\\[A-Za-z](?![A-Za-z]))")
_MACRO_BEFORE_FACTOR = re.compile(r"\\[A-Za-z](?: +[\w(\\]|\()")
_Found = tuple[int, int, Text | tuple[Text, bool]]  # the pair: a formula, and if it is displayed


class Delimiters:
    def __init__(self, text: Text, sources: Sources, blocks: Table[Block]) -> None:
        self._text, self._string = text, text.string
        self._sources, self._blocks = sources, blocks
        self._finder = Finder(text.string)

    def extract(self) -> Text:
        changes = list(self._changes())
        formulas = [new[0] for *_, new in changes if isinstance(new, tuple)]
        missing = MissingMacros(formulas, self._sources)

        def made(source: Text, display: bool) -> Text:
            return stand_in(missing.expand(source), display, self._sources, self._blocks)

        return self._text.edit(
            (a, b, x if isinstance(x, Text) else made(*x)) for a, b, x in changes
        )

    def _changes(self) -> Iterator[_Found]:
        offset = 0
        while opener := _OPENER.search(self._string, offset):
            offset = opener.end()
            change: _Found
            if opener[0] == "\\ensuremath" and (span := self._text.argument(offset)):
                change = opener.start(), span[2], (self._text[span[0] : span[1]], False)
            elif (
                opener[0] == "\\("
                and self._finder.next(_CLOSERS["\\("], offset) is None
                and self._string[: opener.start()][-1:].strip()
            ):
                continue  # MATLAB's A\(B*x)
            elif opener[1] or opener[0] in _CLOSERS:
                change = self._delimited(opener)
            else:
                continue
            offset = change[1]
            yield change

    def _delimited(self, opener: re.Match[str]) -> _Found:
        start, inside = opener.span()
        pattern = rf"\\end\s*\{{{re.escape(opener[1])}\}}" if opener[1] else _CLOSERS[opener[0]]
        display = opener[0] not in ("$", "\\(", INLINE) and opener[1] != "math"
        closer = self._dollar(inside) if opener[0] == "$" else self._finder.next(pattern, inside)
        if closer is None or self._runs_away(opener, closer, display):
            return self._unclosed(opener, display)
        if opener[1]:
            return start, closer.end(), (self._text[start : closer.end()], display)
        return start, closer.end(), (self._text[inside : closer.start()], display)

    def _dollar(self, offset: int) -> re.Match[str] | None:
        r"""The next dollar sign that is not inside a `\text{…}`."""
        while closer := self._finder.next(_CLOSERS["$"], offset):
            groups = _WORDS_GROUP.finditer(self._string, offset, closer.start())
            offset = max((self._text.closers.get(group.end(), 0) for group in groups), default=0)
            if offset < closer.start() or offset > closer.start() + 500:
                break
        return closer

    def _runs_away(self, opener: re.Match[str], closer: re.Match[str], display: bool) -> bool:
        """Whether the delimiter found belongs to a later formula, as this one was left open."""
        inside, end = opener.end(), closer.start()
        if opener[0] in (DISPLAY, INLINE):
            return False
        if opener[0] not in ("$", "$$"):
            again = self._finder.start(rf"(?<!\\){re.escape(opener[0])}", inside)
            return again < end and opener[1] not in ("aligned", "gathered", "alignedat")
        crosses_paragraph = self._finder.start(_PARAGRAPH_END, inside) < end
        if crosses_paragraph and not display:
            return True
        content = self._string[inside:end]
        words = len(_PROSE.findall(_IN_BRACES.sub("", _IN_BRACES.sub("", content))))
        after = self._string[closer.end() : closer.end() + 2000].partition("\n")[0]
        looks_like_opener = content[-1:].isspace() and bool(re.match(r"[\w\\(=|-]", after))
        if display:
            has_prose = words > 1 or bool(re.search(r"^#+ ", content, re.MULTILINE))
            opens_next = looks_like_opener and "\n" in content and after.count("$$") % 2 == 1
            return opens_next or (has_prose and (crosses_paragraph or words > 3))
        if words and not re.search(r"[\\=^_]", content):
            return looks_like_opener or words > 1 or content[0] in " .,"
        if _PRICE.match(content) and after[:1].isdigit():
            return True
        return looks_like_opener and not content[0].isspace() and (words > 0 or "\n" in content)

    def _unclosed(self, opener: re.Match[str], display: bool) -> _Found:
        start, inside = opener.span()
        ending = _PARAGRAPH_END + r"|\$\$|\\\[" if display else r"\n|\$|\\\("
        end = self._finder.start(ending, inside)
        is_price = opener[0] == "$" and _PRICE.match(self._string, inside)
        if self._finder.start("=" if is_price else signs.SIGN, inside) >= end:
            return start, inside, self._text.made(" ", start)
        reason = f"{opener[0]} is never closed"
        return start, end, self._sources.skipped(self._text[start:end], reason) + "\n"


def stand_in(source: Text, display: bool | None, sources: Sources, blocks: Table[Block]) -> Text:
    """The character that stands for this mathematics, and a full stop if it ended with one.

    `display` is None for mathematics that had no delimiters.
    """
    if len(source) > limits.FORMULA_LENGTH:
        return sources.skipped(source, f"longer than {limits.FORMULA_LENGTH:,} characters")
    if display is not None or _MACRO_BEFORE_FACTOR.search(source.string):
        source = source.sub(_BEFORE_SHORT_MACRO, " ")
    block = read_block(source, bool(display))
    block.delimited = display is not None
    if not block.rows:
        return source.made(" ", 0)
    ending = ". " if block.ends_sentence else "," if source.string.rstrip().endswith(",") else ""
    return blocks.put(block) + source.made(ending, len(source))
