"""Find mathematics that has no delimiters: "The minimiser is x0 = inv(A) b, so"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate, takewhile

from matcalc.documents import signs
from matcalc.documents.delimiters import stand_in
from matcalc.documents.located import MARK, MATH, Change, Sources, Table, Text
from matcalc.documents.rows import Block
from matcalc.expr.functions import FUNCTIONS
from matcalc.parsing.names import GREEK

_LETTERS = "A-Za-zÀ-ÖØ-öø-ÿ"
_TOKEN = re.compile(
    r"(?P<whole>\\begin\{(\w{1,20})\}(?s:(?:(?!\\begin\{).){0,5000}?)\\end\{\2\}"
    r"|\\(?:text[a-z]*|mbox|tag|label|operatorname|mathrm)\*?\s*\{[^{}]{0,300}\})"
    r"|(?P<size>\b\w{1,4}-by-\w{1,4}\b|\b[A-Za-z](?=-(?:vector|dimensional)))"
    r"|(?P<abbreviation>(?<=\S)-(?:vector|dimensional)s?|(?<= )---?(?= )"
    r"|\b(?:[ie]\.[eg]\.|s\.t\.|w\.r\.t\.?|i\.i\.d\.?"
    r"|[a-z]{2,}['’](?:s|t|re|ll|ve)\b"
    r"|[A-Z][a-z]+['’](?:s|ll|re)\b|I['’](?:m|ll|ve)\b"
    r"|[lLdqc]u?['’][a-zé]{3,}(?= [a-zé]{2}))(?![(_^]))"
    rf"|(?P<sign>{signs.SIGN})|(?P<operator>\.?(?:{signs.OPERATOR}|\^)|_)"
    r"|(?P<command>\\[A-Za-z]+|\\\S)"
    rf"|(?P<word>[{_LETTERS}]+(?:-[a-z]{{2,}})*)|(?P<number>\d+(?:\.\d+)?)"
    rf"|(?P<foreign>[\u3001-\u9fff\uac00-\ud7af\u0400-\u04ff\uff01-\uff5e]+|[{MARK}#?\"“”`—✓✔])"
    r"|(?P<newline>\n)|(?P<other>\.\.\.|\S)"
)
_SHORT_WORDS = frozenset(
    re.findall(
        r"\S+",
        "an as at be by do go he if in is it me my no of ok on or so to up us we eq vs et la le"
        " un en où si ou au ce de il on and the for let but not are has its our all any get use now"
        " put see set via can why try iff wrt",
    )
)
_MATH_WORDS = {*GREEK, *FUNCTIONS} | set(
    re.findall(
        r"\S+",
        "tr trace det logdet inv pinv rank diag sum mean vec kron dot norm softmax logsumexp grad"
        " hess nabla curl div partial eye ones zeros ln max min argmin argmax lambda_ prod const",
    )
)
_NAMES = ("One", "Two", "Who", "How", "You", "New", "Add", "Say", "Yes", "Our", "Its", "you")
_CONNECTIVES = frozenset(
    re.findall(
        r"\S+",
        "then hence thus therefore gives yields where since because that which with from have"
        " equals becomes obtain when while",
    )
)
_ALSO_NOUNS = ("trace", "rank", "sum", "mean", "norm", "sign", "sigmoid", "softmax", "dot", "ones")
_KINDS_OF_SYMBOL = ("positive", "real", "scalar", "vector", "matrix", "symmetric", "constant")
_BEFORE_FORMULA = {"if", "and", "so", "get", "but", *_CONNECTIVES} - {"with"}
_FUNCTION_WORDS = _SHORT_WORDS | _CONNECTIVES
_VERB = re.compile(r"\s*(?:(?:is|be|are|and|has|have|as|must|being|with|est|et)\b|[,.:)]|$)")
# A formula next to these words is only a part of what its writer claims.
_SPOKEN_BEFORE = re.compile(
    r"\b(?:(?<!boundary )of|wrt|w\.r\.t\.?|respect to|times|plus|minus|over|twice|half)\s*$"
)
_SPOKEN_AFTER = re.compile(
    r"\s*(?:times|plus|minus|over|squared|transposed?|inverse|divided|hat|bar|tilde|star|prime)\b"
)
_SIZE_AFTER_ARTICLE = re.compile(r"[aA] +(?=\w+ ?(?:[×x]|\\times) ?\w+ +[a-z]{{3}})")
_OTHER_MATHEMATICS = re.compile(rf"\s+{MATH}")
_MATRIX_ROW_END = re.compile(r"(?<=[^\s\[;,])[ \t]*+\n(?!\s*[\];])")
# A matrix that is drawn with one pair of brackets to a line.
_NEXT_MATRIX_ROW = re.compile(
    r"(?<=[\w)])[ ]?\][ \t]*\n[ \t]*\[(?=[^\[\]=\n]{1,200}\][ \t.,]*(?:\n|\Z))"
)
_BEFORE_MATRIX = re.compile(r"(?<==)[ \t]*\n[ \t]*(?=\[)")
_TYPED_ARROW = re.compile(r"(?<= )<-(?= )")
_ACCENTED = re.compile(r"(?![wtc]hat)[a-zA-Z](?:hat|bar|tilde|dot|star)|lam")
_TYPED_PLUS = re.compile(r"(?<=\b[A-Za-z])\+(?= =)")  # the next x, in x+ = x − g
_NAME = re.compile(r"[^\s'*/+^-]{1,12}(?:\([^()]*\))?")
_OPENING = ("(", "[", "{", "\\{", "⟨", "\\langle")
_CLOSING = (")", "]", "}", "\\}", "⟩", "\\rangle")


class _Role(Enum):
    PROSE = auto()
    MATH = auto()
    NAME = auto()  # a word of the language that stands where an operand must


@dataclass(slots=True)
class _Token:
    kind: str
    text: str
    start: int
    end: int
    role: _Role = _Role.MATH
    partner: int | None = None  # the index of the matching bracket


class Undelimited:
    def __init__(self, text: Text, sources: Sources, blocks: Table[Block], latex: bool) -> None:
        self._latex = latex
        text = (
            text.sub(_NEXT_MATRIX_ROW, "; ").sub(_BEFORE_MATRIX, " ")
            if "[" in text.string
            else text
        )
        self._text, self._string = text, text.string
        self._sources, self._blocks = sources, blocks

    def extract(self) -> Text:
        return self._text.edit(self._changes())

    def _changes(self) -> Iterator[Change]:
        for line in _lines(self._string):
            _assign_roles(line, self._string)
            for run in _runs(line):
                if change := self._stand_in(run, whole_line=len(run) >= len(line) - 1):
                    yield change

    def _stand_in(self, run: list[_Token], whole_line: bool) -> Change | None:
        start, end = run[0].start, run[-1].end
        if not any(token.kind in ("sign", "whole") for token in run):
            return self._symbols(run, whole_line)
        has_word = any(token.role is _Role.NAME for token in run)
        if self._latex and has_word and MATH not in self._string[start:end]:
            return None  # an option of some command, such as `fill=gray`
        source = self._with_inner_mathematics(start, end)
        source = source.sub(_TYPED_ARROW, "←").sub(_TYPED_PLUS, "⁺")
        if not any(token.kind not in ("sign", "operator") for token in run):
            if run[0].text != "=":
                return None  # an arrow or the like between words
            return start, end, self._sources.skipped(source, "this sign stands between words")
        if self._is_partly_spoken(run):
            if all(token.text in "<>->→" for token in run if token.kind == "sign"):
                return None
            skipped = self._sources.skipped(source, "a side is written partly in words")
            return start, end, skipped + self._rest_of_chain(run)
        return start, end, stand_in(source, None, self._sources, self._blocks)

    def _rest_of_chain(self, run: list[_Token]) -> Text:
        """Whatever the words before it are, "slope = 6/3 = 2" claims that 6/3 = 2."""
        equals = [token for token in run if token.text in ("=", "≈")]
        after = self._string[run[-1].end : run[-1].end + 2]
        is_whole = len(equals) > 1 and not re.search(r"[^\W\d]", after.partition("\n")[0])
        if not is_whole or any(x.role is _Role.NAME for x in run if x.start > equals[0].start):
            return self._text[:0]
        source = self._with_inner_mathematics(equals[0].end, run[-1].end).strip()
        return stand_in(source, None, self._sources, self._blocks)

    def _symbols(self, run: list[_Token], whole_line: bool) -> Change | None:
        """Mathematics without a relation: the subject of a fact, or the first line of a chain."""
        start, end = run[0].start, run[-1].end
        if article := _SIZE_AFTER_ARTICLE.match(self._string, start):
            start = article.end()
        string = self._string[start:end]
        is_word = re.fullmatch(r"[A-Za-z]{3,}|[A-Za-z]{3,} [A-Za-z]{3,}", string)
        if is_word and string not in GREEK and not re.fullmatch(r"[a-z]x[a-z]", string):
            return None
        is_attached = whole_line and signs.starts_with_operator(string)
        if not is_attached and (MATH in string or not re.search(r"[^\W\d]", string)):
            return None
        if not whole_line and any(token.role is _Role.NAME for token in run):
            return None
        source = self._with_inner_mathematics(start, end)
        return start, end, stand_in(source, None, self._sources, self._blocks)

    def _with_inner_mathematics(self, start: int, end: int) -> Text:
        """In `$f(x)$ = 2x`, a part of the formula had delimiters."""
        text = self._text[start:end]
        if "\\begin" not in text.string:
            text = text.sub(_MATRIX_ROW_END, "; ")
        return text.sub(re.compile(MATH), lambda m: self._blocks.get(text, m.start()).source + " ")

    def _is_partly_spoken(self, run: list[_Token]) -> bool:
        start, end = run[0].start, run[-1].end
        before = self._string[max(0, start - 40) : start].rpartition("\n")[2]
        after = self._string[end : end + 40].partition("\n")[0]
        first_sign = next((token for token in run if token.kind == "sign"), run[-1])
        left = self._string[start : first_sign.start].strip()
        if _SPOKEN_BEFORE.search(before) and not (before.endswith("of ") and _NAME.fullmatch(left)):
            return True
        if _SPOKEN_AFTER.match(after):
            return True
        word_before = re.search(r"([^\W\d]{2,}) $", before)
        may_be_cut = run[0].role is _Role.NAME or self._string.startswith(("- ", "– "), start)
        if may_be_cut and word_before and word_before[1].lower() not in _FUNCTION_WORDS:
            return True
        if after.startswith("(") and run[-1].kind == "word":
            return True
        ends_in_word = run[-1].role is _Role.NAME and re.match(r" [^\W\d]{2}", after)
        ends_in_sign = run[-1].kind in ("sign", "operator") and re.match(r" ?\(?[^\W\d]", after)
        return bool(ends_in_word or (ends_in_sign and signs.ends_open(self._string[start:end])))


def _lines(string: str) -> Iterator[list[_Token]]:
    """The tokens of each line, brackets paired. A matrix in square brackets may span lines."""
    line: list[_Token] = []
    opened: list[int] = []
    for match in _TOKEN.finditer(string):
        kind, text = match.lastgroup or "whole", match[0]
        if kind == "newline":
            ahead = string[match.end() : match.end() + 500].partition("\n\n")[0].partition("=")[0]
            in_matrix = opened and line[opened[0]].text == "[" and len(line) < 2000
            if not (in_matrix and ahead.count("]") > ahead.count("[")):
                yield line
                line, opened = [], []
            continue
        token = _Token(kind, text, *match.span())
        if text in _OPENING:
            opened.append(len(line))
        elif text in _CLOSING and opened:
            token.partner = opened.pop()
            line[token.partner].partner = len(line)
        line.append(token)
    yield line


def _assign_roles(line: list[_Token], string: str) -> None:
    edge = _Token("edge", "", -1, -1, _Role.PROSE)
    for index, token in enumerate(line):
        before = line[index - 1] if index else edge
        after = line[index + 1] if index + 1 < len(line) else edge
        if token.kind in ("foreign", "abbreviation"):
            token.role = _Role.PROSE
        elif token.kind == "word":
            token.role = _role(token, before, after, string)
    _name_operands_in_brackets(line)
    # Any other brackets around words are punctuation.
    words_before = list(accumulate((token.role is _Role.PROSE for token in line), initial=0))
    for index, token in enumerate(line):
        if token.partner is not None and words_before[token.partner] > words_before[index]:
            token.role = line[token.partner].role = _Role.PROSE


def _name_operands_in_brackets(line: list[_Token]) -> None:
    """Within the brackets of a formula, a dash is a minus sign: `sum(pred - y)`."""
    inside = -1
    for index, (before, token, after) in enumerate(zip(line, line[1:], line[2:], strict=False), 1):
        is_attached = _joins(before) or (before.role is _Role.MATH and before.end == token.start)
        if is_attached or (token.text in _OPENING and before.text in _OPENING):
            inside = max(inside, token.partner or -1)
        is_operand = token.kind == "word" and token.text.lower() not in _SHORT_WORDS
        if index < inside and is_operand and token.role is _Role.PROSE:
            token.role = _Role.PROSE if "word" in (before.kind, after.kind) else _Role.NAME


def _role(word: _Token, before: _Token, after: _Token, string: str) -> _Role:
    if word.text in ("a", "A", "I"):
        return _Role.PROSE if _is_article(word, before, after, string) else _Role.MATH
    if word.text == "Is" and before.role is _Role.PROSE and after.kind == "word":
        return _Role.PROSE  # a question begins; elsewhere it is I times s
    if word.text.lower() in _ALSO_NOUNS and after.start > word.end and after.kind != "operator":
        # "the norm ‖x‖ = …" names a quantity; "so rank X = n" applies a function.
        is_noun = before.kind == "word" and before.role is _Role.PROSE
        if is_noun and before.text.lower() not in _BEFORE_FORMULA:
            return _Role.PROSE
    is_acronym = (
        len(word.text) > 1 and word.text.isupper() and before.text.lower() in ("the", "its")
    )
    if is_acronym and after.kind == "word" and after.start > word.end:
        return _Role.PROSE  # "the SVD X = UΣVᵀ"
    if not is_language(word.text) or _is_glued(word, before, after, string):
        return _Role.MATH
    is_last = after.kind == "edge" or after.text in (*_CLOSING, ",", ".")
    if word.text.lower() in _SHORT_WORDS:
        return _Role.MATH if _is_product(word, before, after, string) else _Role.PROSE
    if word.text.lower() in _CONNECTIVES:
        return _Role.PROSE
    # A dash between words is no minus sign.
    follows = _joins(before) and (before.text not in "-–" or is_last or _joins(after))
    precedes = _joins(after) and (after.text not in "-–" or after.start == word.end)
    is_argument = before.text in (*_OPENING, ",") and after.text in (*_CLOSING, ",")
    if is_argument:
        opening = string[max(0, word.start - 60) : word.start].rpartition("(")
        is_argument = opening[0][-1:].isalnum() and ")" not in opening[2]
    return _Role.NAME if follows or precedes or is_argument else _Role.PROSE


def _is_product(word: _Token, before: _Token, after: _Token, string: str) -> bool:
    """Whether a word of two letters is two symbols, as in `ax + by = c` and `W(As − x)`."""
    if len(word.text) != 2 or (after.kind == "word" and is_language(after.text)):
        return False
    if _joins(before) or after.text in _CLOSING or after.text == "‖":
        return before.role is not _Role.PROSE
    if before.role is _Role.MATH and before.text not in (*_OPENING, ",", ".", ":", ";"):
        is_next_step = signs.starts_with_arrow(before.text) and not _joins(after)
        if not is_next_step and (before.end == word.start or word.text[0].isupper()):
            return True
    if after.start == word.end and after.text not in ",.:;" and after.role is _Role.MATH:
        return after.text != MATH
    # "so −x = y" starts with a word, and "As − x = y" with a product.
    is_prefix = after.text in "-−–" and not string[after.end : after.end + 1].isspace()
    is_common = word.text.lower() in ("so", "is", "if", "or", "it") and before.role is _Role.PROSE
    return _joins(after) and not is_prefix and not is_common


def is_language(word: str) -> bool:
    """Whether it looks like a word, and not like a product such as `Xw` or a function's name."""
    if word.lower() in _SHORT_WORDS:
        return word[1:].islower() and word != "Is"
    if word in _MATH_WORDS or word.lower() in _MATH_WORDS or len(word) < 3:
        return False
    if "-" in word:
        return any(is_language(part) for part in word.split("-"))
    if (word[0] == "d" and word[1:] in GREEK) or _ACCENTED.fullmatch(word):
        return False
    vowels = "aeiou" if len(word) == 3 else "aeiouy"
    is_product = len(word) == 3 and (word[0].isupper() or word[-1] in "uv") and word not in _NAMES
    return (
        word[1:].islower() and not is_product and any(c in vowels or c > "z" for c in word.lower())
    )


def _is_article(word: _Token, before: _Token, after: _Token, string: str) -> bool:
    """Whether "a", "A" or "I" is a word of English."""
    is_alone = not _joins(before) and before.role is _Role.PROSE
    if word.text == "a" and is_alone and _OTHER_MATHEMATICS.match(string, word.end):
        return True
    if after.kind != "word" or _VERB.match(string, word.end) or _joins(before):
        return False
    if not (is_language(after.text) or after.text in ("PSD", "SPD")) or before.end == word.start:
        return False
    if word.text == "a" and after.text in _KINDS_OF_SYMBOL:
        return True
    starts_sentence = before.text in ("", ".", ":") or (before.text == "," and word.text != "A")
    return starts_sentence or (word.text != "A" and before.role is _Role.PROSE)


def _is_glued(word: _Token, before: _Token, after: _Token, string: str) -> bool:
    """Whether it touches something that only a name does: `loss(w)`, `np.sum`, `grad_x`."""
    if before.end == word.start:
        is_attribute = before.text == "." and string[word.start - 3 : word.start - 1].islower()
        if before.text in ("_", "^") or (is_attribute and word.text.islower()):
            return True
        if before.kind == "number" and len(word.text) == 3 and word.text not in _FUNCTION_WORDS:
            return True
        if len(word.text) == 2 and (before.kind == "number" or before.text in (")", "'", "’", "ᵀ")):
            return True
    if after.start != word.end:
        return False
    if after.text == ".":
        return bool(re.match(r"[a-z]{2}|T\b", string[after.end : after.end + 2]))
    is_call = after.text in ("(", "[") and word.text.lower() not in _SHORT_WORDS
    return is_call or after.kind == "number" or after.text in "_^ᵀ²³⁻⁺₀₁₂ᵢ'’"


def _joins(token: _Token) -> bool:
    """Whether it needs an operand on each side. An arrow may lead to a sentence."""
    return token.kind == "operator" or (
        token.kind == "sign" and not signs.starts_with_arrow(token.text)
    )


def _runs(line: list[_Token]) -> Iterator[list[_Token]]:
    """The stretches of mathematics between words and punctuation."""
    run: list[_Token] = []
    inside = -1  # the index at which the outermost open bracket closes
    has_words = any(token.role is _Role.PROSE for token in line)
    for index, token in enumerate(line):
        may_cut = index > inside and (has_words or token.text != ",")
        if token.role is _Role.PROSE or (may_cut and _is_punctuation(line, index)):
            yield from _trimmed(run)
            run = []
        else:
            run.append(token)
            inside = max(inside, token.partner or -1)
    yield from _trimmed(run)


def _is_punctuation(line: list[_Token], index: int) -> bool:
    token, ahead = line[index], line[index + 1 : index + 12]
    if token.text == ".":
        is_product = index > 0 and line[index - 1].end < token.start and ahead
        return not (is_product or (ahead and ahead[0].start == token.end))
    if token.text == ":":  # not in `F: R^n -> R^m`
        sign = next((t.text for t in ahead if t.kind == "sign" or t.role is _Role.PROSE), "")
        return not re.fullmatch(signs.MAPS, sign)
    if token.text == ",":  # not in `x, y ∈ Rⁿ` or `i = 1, …, n`
        if any(t.text == "<" for t in line[max(0, index - 8) : index]):
            return not any(t.text == ">" for t in ahead)
        near = "".join(t.text for t in line[max(0, index - 1) : index + 4])
        if re.search(r"\.\.\.|…|dots", near):
            return False
        if _is_list_of_values(line, index):
            return False
        first = next((t for t in ahead if t.kind == "sign" or t.role is _Role.PROSE), token)
        behind = list(takewhile(_is_mathematics, reversed(line[max(0, index - 6) : index])))
        is_list = not any(t.kind in ("sign", "operator") and t.text != "_" for t in behind)
        return not (is_list and re.fullmatch(signs.MEMBER, first.text))
    return token.text == ";" or (token.text == "!" and not _is_factorial(line, index))


def _is_list_of_values(line: list[_Token], comma: int) -> bool:
    """As in x = 0, 1, −1."""
    before = "".join(one.text for one in line[max(0, comma - 12) : comma])
    after = "".join(one.text for one in line[comma + 1 : comma + 4])
    return bool(
        re.search(r"=(?:[-−]?[\d./]+,?)+$", before) and re.match(r"[-−]?\d+(?:[,.]|$)", after)
    )


def _is_factorial(line: list[_Token], index: int) -> bool:
    """The ! of `n!` and of `5! = 120`, but not that of "so x = 5!"."""
    if not index or line[index - 1].end < line[index].start or not _is_mathematics(line[index - 1]):
        return False
    operand, after = line[index - 1], line[index + 1 : index + 2]
    if after and _is_mathematics(after[0]) and after[0].text not in "!.,;":
        goes_on = _joins(after[0]) or after[0].start == line[index].end
        if goes_on or [token.text for token in line[index + 2 : index + 3]] == ["!"]:
            return True
    if operand.kind == "number":
        is_product = any(token.text in "*·×!" for token in line[:index])
        return is_product and operand.text.isdigit() and int(operand.text[:4]) > 2
    inside = line[operand.partner or index - 1 : index]
    letters = "".join(token.text for token in inside if token.kind == "word")
    return bool(letters) and set(letters) <= set("ijklmnrN")


def _is_mathematics(token: _Token) -> bool:
    return token.role is not _Role.PROSE


def _trimmed(run: list[_Token]) -> Iterator[list[_Token]]:
    """Without a dash or bracket at its edge that belongs to the sentence around it."""
    if len(run) > 1 and run[0].text == "(" and run[0].partner is None and run[0].start > 0:
        is_typo = any(token.kind == "sign" for token in run)
        run = run if is_typo else run[1:]
    if run and run[-1].text == ")" and run[-1].partner is None:
        run = run if any(token.kind == "sign" for token in run) else run[:-1]
    if run:
        yield run
