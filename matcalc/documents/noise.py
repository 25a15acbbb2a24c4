"""Remove from TeX mathematics whatever only affects how it looks."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator

from matcalc.documents import signs
from matcalc.documents.located import MARK, Change, Text
from matcalc.documents.signs import commands

ROW_ENVIRONMENTS = (
    "equation|align|alignat|flalign|xalignat|gather|multline|eqnarray|displaymath|math|dmath"
    "|IEEEeqnarray|aligned|alignedat|gathered|split|multlined"
)

# How many arguments vanish with each command.
_DROPPED = dict.fromkeys(["label", "tag", "color", "phantom", "hphantom", "vphantom"], 1)
_DROPPED |= dict.fromkeys(["vspace", "footnote", "eqref", "ref", "require", "mspace"], 1)
# How many arguments come before the one that is kept.
_UNWRAPPED = dict.fromkeys(["textcolor", "colorbox", "mathcolor", "cancelto", "class"], 1)
_UNWRAPPED |= dict.fromkeys(["boxed", "Aboxed", "fbox", "bbox", "ensuremath", "smash"], 0)
_UNWRAPPED |= dict.fromkeys(["cancel", "bcancel", "xcancel", "lefteqn", "mathclap"], 0)
_UNWRAPPED |= dict.fromkeys(["mathrel", "mathbin", "displaylines", "shoveleft", "shoveright"], 0)
_UNWRAPPED |= dict.fromkeys(["mathllap", "mathrlap", "mathord", "vcenter", "num", "hl"], 0)
_UNWRAPPED |= dict.fromkeys(["tcboxmath", "tcbhighmath", "framebox", "makebox"], 0)
_UNWRAPPED |= {"raisebox": 1, "scalebox": 1, "fcolorbox": 2, "resizebox": 2}
_BRACES = dict.fromkeys(["underbrace", "overbrace", "underbracket", "overbracket"], 0)
_UNWRAPPED |= _BRACES
_STACKED = ("overset", "stackrel", "underset")
_ARROWS = {"xrightarrow": r" \to ", "xRightarrow": r" \Rightarrow ", "xlongequal": " = "}
_INDEPENDENT = re.compile(r"i\W*i\W*d|\bind(?:ep\w*)?\b")  # over a ∼

_DECORATION = re.compile(commands(" ".join([*_DROPPED, *_UNWRAPPED, *_STACKED, *_ARROWS])) + r"\*?")
_SILENT = re.compile(
    r"\\\\|(?P<drop>\\!|\\(?:mathop|mathrm|mathbf|text(?:bf|rm|it)?)\s*\{\}(?![\^_])|\\(?==)|\{\{<[^{}]*>\}\}"
    r"|(?:(?<![\^_}A-Za-z])|(?<=\\nabla)|(?<=\\partial))\{\}(?![\^_{])|[∎□■]|"
    + commands(
        "nonumber notag displaystyle textstyle scriptstyle qed qedhere blacksquare square Box"
        " checkmark allowbreak displaybreak hline tiny small footnotesize scriptsize normalsize"
        " large Large LARGE huge Huge xspace nobreak mathstrut strut negthinspace relax protect"
        " centering normalfont scriptscriptstyle noindent smallskip medskip bigskip unboldmath"
    )
    + r")|(?P<gap>\\hspace\*?\{[^{}]*\}|\\eqno\b|\\hfill\b|\\&|(?:(?:\\[ ;:,]|~)\s*){3,})"
    + rf"|(?P<space>\\[ ;:,>\n]|(?!{signs.DRAWN})~(?!=)|"
    + commands("space enspace thinspace medspace thickspace")
    + r"|\\(?:m?kern|[hm]skip)\s*-?[\d.]+\s*(?:mu|pt|em|ex|mm|cm)"
    + r")|(?P<row>"
    + commands("newline cr")
    + r")|(?P<comment>(?<![\d\\])%[^\n]*)"
)
_ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{([A-Za-z]+)\*?\}")
_SYSTEM_OPENS = re.compile(r"(?:\\left\s*\\(?:\{|lbrace)\s*)$")
_SYSTEM_CLOSES = re.compile(r"\s*\\right\s*\.")
_STARTS_ROW = re.compile(rf"(?:^|\\\\|&|\\q?quad|{signs.ARROW}|\\begin\{{\w+\*?\}}|:)\s*$")
_TAKES_LIMITS = re.compile(r"min|max|lim|sup|inf|sum|prod|arrow|sim|\\to|\bE\b|ext")
_SERIES = re.compile(r"\s*\\(?:sum|prod|max|min)\s*")
_DEFINING = re.compile(r"def|\\triangle|\\Delta")

_WIDE = r"\s*(?:\\[ ;:]|\\q?quad|~)"
# Other spellings, and what they are in the usual one. They show only while TeX's spaces are there.
_RESPELLED = [
    (re.compile(pattern), usual)
    for pattern, usual in {
        r"(?<=\d)\\,(?=\d{3}(?!\d))|(?<=\})\{ ?\}(?=\^)": "",  # 10\,000 and x_{1}{ }^2
        r"(?:(?<=\\to)|(?<=arrow))_(?:[pd]|\{[pd]\})": " ",
        r"(?:\\mathop|(?<![a-z}]))\{=\}(?:\\limits)?": "=",
        r"(?<==)[_^]\{(?:\(\w{1,3}\)|def)\}": " ",
        r"(?:-{3,9}|(?:\\[cl]?dots ?){2,9})(?= ?\(\d+\))|\\#\s*$|\bQED\b": r" \\quad ",
        r"(?<=\d\.)(\d{0,9})\\(?:overline|bar)\{(\d+)\}": r"\1(\2)",
        r"(frac\{ ?)\\delta((?![_a-z])(?:[^{}]|\{[^{}]{0,99}\}){0,99}\}\{ ?)\\delta(?! ?[_}^])": (
            r"\1\\partial\2\\partial"
        ),
        r"\{([^{}=]{1,99})\\choose([^{}]{1,99})\}": r"{\\binom{\1}{\2}}",
        r"(?<![\w})])\{\}\^(?:t|\{t\}) ?(\([^()]{1,99}\)|[A-Z])": r"\1^{T} ",
        r"(\\mathcal\s*\{[A-Z])(\([^(){}]*\))\}": r"\1}\2 ",
        # The label of a part, as in (a)\ 2 + 3 = 5; and a word that is not in \text{…}.
        r"(^|\\\\|\\begin\{[a-z]+\*?\})\s{0,9}(?:\\text\w*\{\(?\w\)\}|\(?(?:[a-h\d]|[ivx]+)\)"
        rf"(?={_WIDE}))(?!(?:{_WIDE})?\s*(?:{signs.SIGN}|{signs.OPERATOR}|[&(]))": r"\1 ",
        r"(?:^|(?<=[&(~])|(?<=\\[ ;])|(?<=quad))\s{0,9}((?i:and|or|so|let|where|with|then|thus"
        rf"|hence|therefore|since|because|by|if|for|when))(?=,?{_WIDE})": r" \\text{ \1 }",
    }.items()
]


def without_noise(text: Text) -> Text:
    for pattern, usual in _RESPELLED if MARK not in text.string else ():
        text = text.sub(pattern, operator.methodcaller("expand", usual))
    text = text.sub(_SILENT, lambda match: _quieter(text, match))
    if _DECORATION.search(text.string):
        text = text.edit(sorted(_decorations(text), key=lambda change: change[0]))
    if "\\begin" in text.string:
        text = text.edit(sorted(_wrappers(text), key=lambda change: change[0]))
    return text


def _quieter(text: Text, match: re.Match[str]) -> Text | str:
    if match.lastgroup is None:
        return text.matched(match)
    return {"gap": r" \quad ", "row": r" \\ "}.get(match.lastgroup, " ")


def _decorations(text: Text) -> Iterator[Change]:
    for match in _DECORATION.finditer(text.string):
        name, (start, end) = match[0].strip("\\*"), match.span()
        if name in _DROPPED:
            yield start, text.after_arguments(end, _DROPPED[name]), " "
        elif name in _ARROWS:
            yield start, text.after_arguments(end, 1), _ARROWS[name]
        elif name in _STACKED:
            note = text.argument(end)
            sign = note and text.argument(note[2])
            if note and sign and signs.RELATION.fullmatch(text.string[sign[0] : sign[1]].strip()):
                defines = _DEFINING.search(text.string, note[0], note[1])
                is_drawn = "sim" in text.string[sign[0] : sign[1]]
                is_drawn &= bool(_INDEPENDENT.search(text.string, note[0], note[1]))
                mark = "_{iid} " if is_drawn else " "
                yield start, sign[2], " := " if defines else text[sign[0] : sign[1]] + mark
            elif note and sign and name == "underset" and _SERIES.fullmatch(text.string, *sign[:2]):
                below = text[note[0] : note[1]]
                yield start, sign[2], text[sign[0] : sign[1]] + "_{" + below + "}"
            elif note and sign and not _TAKES_LIMITS.search(text.string, sign[0], sign[1]):
                yield start, note[2], " "
        elif name.endswith("cancel") and (struck := _struck_sign(text, end)):
            yield start, text.after_arguments(end, 1), struck
        elif kept := text.argument(text.after_arguments(end, _UNWRAPPED[name])):
            after = text.skip_space(kept[2])
            labelled = name in _BRACES and text.string[after : after + 1] in ("_", "^")
            in_dollars = text.string[kept[0] : kept[0] + 1] == text.string[kept[1] - 1] == "$"
            yield start, kept[0] + in_dollars, " "
            yield kept[1] - in_dollars, _after_label(text, after + 1) if labelled else kept[2], " "


def _struck_sign(text: Text, offset: int) -> str | None:
    r"""A term that is cancelled still counts, but `\cancel{=}` says the opposite of `=`."""
    inside = text.argument(offset)
    sign = text.string[inside[0] : inside[1]].strip() if inside else ""
    if not signs.RELATION.fullmatch(sign):
        return None
    return r" \ne " if sign == "=" else rf" \not{sign} "


def _after_label(text: Text, offset: int) -> int:
    label = text.argument(offset)
    if label and text.string[label[0] : label[2]].startswith(("\\text", "\\math", "\\substack")):
        label = text.argument(label[2]) if label[1] == label[2] else label
    return label[2] if label else offset


def _wrappers(text: Text) -> Iterator[Change]:
    """The ends of environments that only arrange equations. Matrices and cases stay whole."""
    opened: list[re.Match[str]] = []
    for match in _ENVIRONMENT.finditer(text.string):
        if match[1] == "begin":
            opened.append(match)
            continue
        if not opened:
            continue
        begin = opened.pop()
        name, start, end = begin[2], begin.start(), match.end()
        before = text.string[max(0, start - 60) : start]
        brace, closing = _SYSTEM_OPENS.search(before), _SYSTEM_CLOSES.match(text.string, end)
        leads_row = _STARTS_ROW.search(before[: brace.start()] if brace else before)
        has_equations = signs.RELATION.search(text.string, begin.end(), match.start())
        if re.fullmatch(ROW_ENVIRONMENTS, name):
            unwrap = bool(leads_row) or not (brace or before.rstrip().endswith(("(", "[")))
        else:
            unwrap = name in ("array", "cases", "dcases") and bool(leads_row and has_equations)
        if not unwrap and name == "array" and brace and closing:
            yield start - len(brace[0]), text.after_arguments(begin.end(), 1), r"\begin{cases}"
            yield match.start(), closing.end(), r"\end{cases}"
        elif unwrap:
            if brace and closing:
                start, end = start - len(brace[0]), closing.end()
            inside = begin.end()
            if name.endswith("at") or name in ("array", "IEEEeqnarray"):
                inside = text.after_arguments(inside, 1)
            elif text.string.startswith(("[t]", "[b]", "[c]"), inside):
                inside += 3
            yield start, inside, " "
            yield match.start(), end, " "
