"""Turn the markup of prose into plain words, and its headings and problems into scopes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from matcalc.documents import signs
from matcalc.documents.located import MARK, MATH, Change, Sources, Text
from matcalc.documents.plain import is_language
from matcalc.documents.records import Scope

# Levels below those of headings, which run from 1 to 6.
PROBLEM, PART, CASE = 7, 8, 20

_SECTIONS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_STYLES = re.compile(r"text(?:bf|it|sl|sc|rm|sf|up)|emph|underline|caption|footnote|centerline")
_WITH_ARGUMENT = re.compile(
    r"label|(?:eq|c|C|auto|page)?ref|cite[a-z]*|includegraphics|[vh]space|texttt|index|color"
    r"|lstinputlisting|bibliography(?:style)?|(?:this)?pagestyle|textcolor|inputminted"
)
_WITH_LENGTHS = re.compile(r"rule|multi(?:row|column)|(?:set|addto)(?:length|counter)|fontsize")
_BREAKS = re.compile(r"par|newpage|clearpage|(?:small|med|big)skip|maketitle|noindent|hline")
_PROBLEM_NAMES = r"problem|exc?ercise|question|task|exercice|problème|aufgabe|übung"
_PROBLEM_ENVIRONMENT = re.compile(rf".*(?:{_PROBLEM_NAMES}|prob)|exo", re.IGNORECASE)
_STATEMENTS = r"theorem|lemma|proposition|corollary|example|definition|théorème|exemple"
# The kinds of \item of the exam class and the tasks package.
_QUESTION = re.compile(r"problem|(?:bonus)?(?P<titled>titled)?question")
_QUESTION_PART = re.compile(r"(?:bonus)?(?:sub){0,2}part|task")
_COMMAND = re.compile(r"\\(?:(begin|end)\s*\{([^{}]{1,60})\}|([A-Za-z]+)\*?|(\\))")
_SETTING = re.compile(r"[A-Za-z]{3}\s*=")

_LABEL = r"(?:\(?(?:[a-h]|[ivx]{1,4})\)|(?:[a-h]|[iv]{1,3})\.)"
_PART_TITLE = re.compile(
    rf"[\W\d]*?(?:{_LABEL}(?:\s|$)|(?:part|step|solution|answer|proof|réponse|preuve)s?\b|[解证答])",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"^[ ]{0,3}(?P<hashes>#{1,6})[ \t]*(?P<title>[^\n#][^\n]*)"
    r"|^➤[ \t]*(?P<slide>[^\n]{1,80})$"
    r"|^(?P<underlined>[^\n=]{0,100}[^\W\d]{3}[^\n=]{0,100})\n(?P<rule>={3,}|-{3,})[ \t]*$"
    r"|<h(?P<level>[1-6])[^<>]{0,200}>(?P<tagged>[^<>]{0,200})",
    re.MULTILINE,
)
_RULE = re.compile(r"^[ \t]*+(?:[-=*_~][ \t]*+){3,}+$|^:::.*", re.MULTILINE)
_EMPHASIS = re.compile(
    r"(?<![\w)\]}*.'])(\*\*\*|\*\*|__)(?=[^\s*])([^\n]{1,300}?)(?<=\S)\1"
    r"|(?<![^\s(])([*_])(?=[^\W\d]{2})([^\n*_=]{1,300})(?<=\S)\3(?![\w(])"
    r"|(?<![\w)=])(==)(?=[^\W\d]{2})([^\n=]{1,500})(?<=\S)==(?![\w(])"
)
_HTML = re.compile(
    r"</?(?:(?:p|div|br|hr|li|ul|ol|tr|td|th|table|details|summary|center|h[1-6]|blockquote)"
    r"|(?P<inline>a|b|i|u|em|strong|span|font|img|small|mark))(?:\s+[\w-]+\s*=[^<>]{0,2000}|\s*/)?>"
    r"|(?P<attributes>\{[#.][A-Za-z][^{}\n]{0,200}\}|\{(?:width|height)=[^{}\n]{0,200}\})"
    r"|\[\[(?=[^\[\]\n]*[^\W\d]{3})(?P<wiki>[^\[\]\n]{1,200})\]\]"  # a matrix has several rows
)
_TABLE = re.compile(r"^.*\|.*\n[ \t]*\|?[ :]*--[-:| ]*\n(?:.*\|.*\n)*", re.MULTILINE)
_LINE_START = re.compile(
    rf"^[ \t{MARK}]*+(?:(?P<bullet>[-*+•](?=[ \t]))[ \t]*+)?"
    rf"(?:(?P<problem>\(?(?i:{_PROBLEM_NAMES})[ \t]*\#?\d[\d.]*\)?|Q\d+(?=[.:)]|[ \t]*$)"
    r"|第.{1,3}题|\d{1,2}\)(?=[ \t]*$)|(?<=\n\n)\d{1,2}\.(?=[ \t]*$)"
    r"|[A-D]\.\d{1,2}(?=[.:)]?\s+[^a-z=\s]))"
    rf"|(?P<number>\d{{1,2}})\.?[ ]?(?P<numbered>\([a-h]\))(?=\s)"
    rf"|(?P<part>Case(?=[ ][\w|]{{1,3}}[ ]?[<>=≤≥≠])|Case(?=[ ]{MATH})"
    rf"|(?i:part|(?:for[ ]|in[ ])?case)[ ]\(?\w{{1,3}}\b\)?"
    rf"|\([a-h]\)(?=[^\x00-\x7f])|{_LABEL}(?=\s))"
    rf"|(?P<statement>(?i:{_STATEMENTS})s?(?=[ \d.]*[:.(]))"
    rf"|(?P<item>\d{{1,2}}[.)]|\(\d{{1,2}}\.?\))(?=[ \t]))?",
    re.MULTILINE,
)


def plain_prose(text: Text, kind: str, sources: Sources) -> Text:
    if "\\" in text.string:
        text = text.edit(sorted(_Latex(text, kind, sources).changes(), key=lambda c: c[0]))
    if kind == "latex":
        text = text.sub(re.compile(r"[{}~]|\\[ ,;!%$&#_]"), " ").sub(re.compile("&"), " ; ")
    else:
        text = _without_markdown(text, kind, sources)
    return text.edit(_line_starts(text, kind, sources))


def _scope(level: int, title: Text, sources: Sources, part: bool | None = None) -> Text:
    words = " ".join(re.sub(f"[{MATH}{MARK}]", "…", title.string[:200]).split())
    if part is None:
        part = bool(_PART_TITLE.match(words))
    origin = next((origin for origin in title.origins if origin >= 0), 0)
    return sources.marks.put(Scope(level, words, sources.place(origin), part))


class _Latex:
    def __init__(self, text: Text, kind: str, sources: Sources) -> None:
        self._text, self._sources = text, sources
        self._all_prose = kind == "latex"  # elsewhere a command may be mathematics without dollars
        self._lists: list[int | None] = []  # the level of each open list's items
        self._section = 0

    def changes(self) -> Iterator[Change]:
        text = self._text
        for match in _COMMAND.finditer(text.string):
            (start, end), name = match.span(), match[3] or ""
            if match[1]:
                yield from self._environment(match)
            elif match[4]:
                yield from [(start, text.after_arguments(end, 0), "\n")] * self._all_prose
            elif name in _SECTIONS and (title := text.argument(text.after_arguments(end, 0))):
                self._section = end
                scope = _scope(_SECTIONS[name], text[title[0] : title[1]], self._sources)
                yield start, title[0], scope + text.made(" ", start)
                yield title[1], title[2], ".\n\n"
            elif question := _QUESTION.fullmatch(name):
                label = text.matched(match)
                if question["titled"] and (title := text.argument(end)):
                    label, end = text[title[0] : title[1]], title[2]
                yield start, text.after_arguments(end, 0), self._item(label, PROBLEM)
            elif name == "item" or _QUESTION_PART.fullmatch(name):
                level = self._lists[-1] if self._lists else None
                level = level if name == "item" else max(level or PART, PART)
                yield start, text.after_arguments(end, 0), self._item(text.matched(match), level)
            elif _WITH_ARGUMENT.fullmatch(name):
                yield start, text.after_arguments(end, 1), " ref " if "ref" in name else " "
            elif _WITH_LENGTHS.fullmatch(name):
                yield start, text.after_arguments(end, 2), " "
            elif _STYLES.fullmatch(name) and (inside := text.argument(end)):
                yield start, inside[0], ""
                yield inside[1], inside[2], ""
            elif _BREAKS.fullmatch(name):
                yield start, end, "\n\n"
            elif self._all_prose:
                yield start, self._after_settings(end), " "

    def _after_settings(self, offset: int) -> int:
        r"""Skip `[…]`, and the argument too in the likes of `\lstset{language=R}`."""
        offset = self._text.after_arguments(offset, 0)
        end = self._text.closers.get(offset, offset)
        content = self._text.string[offset : min(end, offset + 1000)]
        return end + 1 if _SETTING.search(content) and MATH not in content else offset

    def _environment(self, match: re.Match[str]) -> Iterator[Change]:
        name, (start, end) = match[2].rstrip("*"), match.span()
        if re.search(r"matrix|array|cases", name) and not self._all_prose:
            return
        is_list = bool(re.search(r"enum|itemize|description|parts|questions", name))
        is_solution = name.startswith("solution") and PROBLEM in self._lists
        new = self._text.made("\n\n", start)
        if match[1] == "end":
            if (is_list or is_solution) and self._lists:
                self._lists.pop()
            yield start, end, new
            return
        title = self._text.matched(match, 2)
        if is_list:
            self._lists.append(self._list_level(name, start))
        elif is_solution:  # it lies within its question or part, and its own lists within it
            new += _scope(PART + len(self._lists), title, self._sources, part=True)
            self._lists.append(None)
        elif _PROBLEM_ENVIRONMENT.fullmatch(name):
            new += _scope(PROBLEM, title, self._sources, part=name.startswith("sub"))
        elif re.fullmatch(f"{_STATEMENTS}|answer|solution", name):
            new += _scope(PART + len(self._lists), title, self._sources, part=True)
        yield start, self._after_settings(end), new

    def _list_level(self, name: str, offset: int) -> int | None:
        """A numbered list that comes before any mathematics is a list of problems."""
        if name in ("itemize", "description"):
            return None
        section, self._section = self._section, offset
        first = not self._lists and section == 0 and self._text.string.find(MATH, 0, offset) < 0
        return PROBLEM if first or name == "questions" else PART + len(self._lists)

    def _item(self, label: Text, level: int | None) -> Text:
        new = label.made("\n\n", 0)
        if level is None:
            return new
        return new + _scope(level, label, self._sources, part=level > PROBLEM)


def _without_markdown(text: Text, kind: str, sources: Sources) -> Text:
    text = text.edit(
        (*match.span(), text.matched(match, match.lastindex or 0))
        for match in _EMPHASIS.finditer(text.string)
    )
    if kind != "rst":
        text = text.edit(_headings(text, sources))
    if "--" in text.string:
        tables = [match for match in _TABLE.finditer(text.string) if "|" in match[0].split("\n")[1]]
        cell_ends = re.compile(r"\|[-: ]*--[-: ]*|\|")
        text = text.edit((*m.span(), text.matched(m).sub(cell_ends, ".\n")) for m in tables)
    return text.sub(_RULE, "\n").sub(_HTML, _without_tag)


def _without_tag(match: re.Match[str]) -> str:
    if match["wiki"]:
        return match["wiki"]
    return "" if match.lastgroup else "\n"


def _headings(text: Text, sources: Sources) -> Iterator[Change]:
    for match in _HEADING.finditer(text.string):
        group = next(
            name for name in ("title", "slide", "underlined", "tagged") if match[name] is not None
        )
        level = len(match["hashes"] or "") or int(match["level"] or 0) or 6
        if match["rule"]:
            level = 1 if "=" in match["rule"] else 2
        title = label = text.matched(match, group)
        if not title.string.strip(MATH):  # as in ### $(c)$
            place = sources.place(text.origin(match.start()))
            line = sources.lines[place.file, place.cell][place.line - 1]
            label = text.made(re.sub(r"[#$\\]", "", line), match.start())
        scope = _scope(level, label, sources)
        yield *match.span(), scope + text.made(": ", match.start()) + title + ".\n\n"


def _line_starts(text: Text, kind: str, sources: Sources) -> Iterator[Change]:
    """List markers, and the labels of problems and their parts."""
    problem = None
    bullets = len(re.findall(r"^[ \t]*- ", text.string, re.MULTILINE))
    for match in _LINE_START.finditer(text.string):
        name = match.lastgroup
        if name is None or MARK in match[0]:
            continue
        rest = text.string[match.end() : match.end() + 300].partition("\n")[0]
        if name in ("part", "item", "numbered") and _is_operand(rest):
            continue
        if name == "bullet" and not _is_bullet(match, rest, kind == "markdown" or bullets > 1):
            continue
        # A displayed formula goes on with the sentence before it, but not from item to item.
        is_next_item = name == "item" and re.sub(r"\D", "", match["item"]) != "1"
        new = text.made(".\n\n" if is_next_item else "\n\n", match.start())
        label = text.matched(match).strip()
        if name == "problem" or (name == "numbered" and match["number"] != problem):
            problem = match["number"] or re.sub(r"\D", "", match[0])
            new += _scope(PROBLEM, label, sources, part=False)
        if name in ("numbered", "part", "statement"):
            level = CASE if "case" in label.string.lower() else PART
            new += _scope(level, label, sources, part=True)
        yield *match.span(), new


def _is_operand(rest: str) -> bool:
    """In `(a) + b = c` the brackets are no label."""
    return signs.continues(rest) or bool(re.match(r"\s*[+*/^]\s*[^*\s]", rest))


def _is_bullet(match: re.Match[str], rest: str, expects_lists: bool) -> bool:
    """A line that starts with `- ` or `+ ` may be mathematics, or the rest of the line above."""
    first_word = re.match(r"[^\W\d_]{3,}(?![\w(^*'])|[A-Z][a-z]{3}", rest)
    if match["bullet"] == "•" or rest.startswith(MATH):
        return True
    if first_word and is_language(first_word[0]):
        return True
    is_item = MATH in rest or bool(signs.RELATION.search(rest))
    return is_item and expects_lists and match["bullet"] != "+"
