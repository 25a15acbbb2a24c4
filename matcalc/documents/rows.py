"""Cut a block of mathematics into logical rows, and the words written beside them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from matcalc import limits
from matcalc.documents import signs
from matcalc.documents.located import MARK, Text
from matcalc.documents.noise import without_noise
from matcalc.documents.signs import commands

_WORDS_COMMAND = commands("text textrm textit textbf textnormal textsf mbox hbox emph mathrm")
_ROW_END = re.compile(r"\\\\(?:\\\\)?\*?(?:\[_*\])?|(?P<words>\\(?:short)?intertext\s*\{_*\})")
_LENGTH = re.compile(r"\[\s*-?[\d.]+\s*(?:pt|em|ex|mm|cm|in|\\\w+)\s*\]")
_CELL_END = re.compile(
    rf"(?<!\\)&|{commands('quad qquad')}|(?P<words>{_WORDS_COMMAND}\s*\{{_*\}})"
    rf"|(?P<bare>{commands('forall because')}|[∀∵]"
    r"|(?<![\w\\])(?:s\. ?t\.|subject(?:\s|\\quad)+to\b|for +all\b))"
    r"|(?P<bracket>(?:\\left\s*)?[(\[]_+[)\]])"
)
_CONNECTIVE = re.compile(
    r"[\s(\[,]*(?:(?:and|or|if|iff|for|where|with|when|so|then|hence|thus|therefore|since|because"
    r"|by|as|is|are|be|let|using|from|subject|such|which|gives|otherwise|et|si|pour|avec|où|donc"
    r"|car)(?![\w-])|s\. ?t\b|i\.e\.|[\u4e00-\u9fff])",
    re.IGNORECASE,
)
_FUNCTION_WORD = re.compile(
    r"\s*(?:tr|trace|rank|det|diag|vec|log|ln|exp|sign|sgn|softmax|sigmoid|relu|const(?:ant)?\.?"
    r"|arg\s*m(?:in|ax)|m(?:in|ax)(?:imi[sz]e)?|var|cov)\s*",
    re.IGNORECASE,
)
_REMARK_IN_BRACKETS = re.compile(
    rf"(?:\\left\s*)?[(\[]\s*(?:{_WORDS_COMMAND}\s*\{{([^{{}}]*)|\\because)"
)
_TAG = r"\(\s*(?:\d{1,3}(?:\.\d{1,3})?[a-z]?|\*+|\\ast|\\star|\\dagger)\s*\)"
_LEADING_TAG = re.compile(rf"^{_TAG}\s+(?=[A-Za-z\\∇∂])(?!{signs.OPERATOR}|{signs.SIGN})")
_SIZE = r"(?:[NMDKnmdkp]|\d{1,4})"
_TRAILING_SIZE = re.compile(  # as in G = XᵀY (N × M)
    rf"(?<=[^\W\d]) \((?!\d+\D+\d+\)){_SIZE} ?(?:x|×|\\times) ?{_SIZE}\)(?=[.,]?\Z)"
)
_TRAILING = re.compile(r"(?:(?<!\\right)(?<!\.\.)\.|[,;:。；\s]|(?<!\\)\\)\Z")
_POINT = re.compile(r"[A-Z]?\(\s*-?[\d.]+\s*(?:,\s*-?[\d.]+\s*)+\)[\s.,]*")
_ONLY_DOTS = re.compile(r"(?:\\[vcld]?dots|[.…⋮\s])*")
_SPLIT_BRACKET = re.compile(r"\\right\s*\.\s*\\left\s*\.|\\right\s*\.\s*([-+])\s*\\left\s*\.")
_SPACES = re.compile(r"\s{2,}|[\n\t]")


@dataclass
class Piece:
    """Mathematics, or words, within a row."""

    text: Text
    words: bool = False


@dataclass
class Row:
    pieces: list[Piece] = field(default_factory=list)
    marks: list[Text] = field(default_factory=list)  # those that come before it
    indented: bool = False

    @property
    def main(self) -> Piece | None:
        """The formula that the row is about."""
        return next((piece for piece in self.pieces if not piece.words), None)


@dataclass
class Block:
    """What stood between one pair of delimiters."""

    source: Text
    display: bool
    rows: list[Row]
    ends_sentence: bool = False
    delimited: bool = True

    @property
    def text(self) -> str:
        """Its first formula."""
        return next((row.main.text.string for row in self.rows if row.main), "")

    @property
    def has_relation(self) -> bool:
        pieces = (piece for row in self.rows for piece in row.pieces if not piece.words)
        return any(signs.relations(piece.text.string) for piece in pieces)


def read_block(source: Text, display: bool) -> Block:
    if source.string.isalnum():
        return Block(source, display, [Row([Piece(source)])])
    text = without_noise(source)
    if "$" in text.string:  # doubled delimiters
        dollars = re.finditer(r"(?<!\\)\$", signs.outline(text.string))
        text = text.edit((*dollar.span(), " ") for dollar in dollars)
    text = _unwrapped(text.strip())
    one_formula = "\\begin{multline" in source.string
    rows: list[Row] = []
    for row in _rows(text):
        if not (rows and join(rows[-1], row, one_formula)):
            rows.append(row)
    for row in rows:
        finish(row)
    ending = re.sub(r"(?:\\q?quad|\\\\|[\s&}])+$", "", text.string[-80:])
    stops = ending.endswith((".", "。")) and not ending.endswith(("..", "\\right."))
    return Block(source, display, [row for row in rows if row.pieces or row.marks], stops)


def _unwrapped(text: Text) -> Text:
    """A whole equation may stand in braces or brackets."""
    for _ in range(3):
        whole = re.fullmatch(r"(?:\{(_+)\}|\((_+)\))[.,]?", signs.outline(text.string))
        inside = whole and text.matched(whole, whole.lastindex or 0).strip()
        if not inside or not signs.relations(inside.string):
            break
        text = inside
    return text


def _rows(text: Text) -> Iterator[Row]:
    # Round brackets may open in one row and close in the next; braces and environments may not.
    brackets = rf"\\[{{}}]|[()\[\]]|{signs.ANGLE}"
    shape = signs.outline(re.sub(brackets, lambda m: " " * len(m[0]), text.string))
    done = 0
    for end in _ROW_END.finditer(shape):
        yield from _row(text[done : end.start()])
        length = _LENGTH.match(text.string, end.end())
        done = length.end() if length else end.end()
        if end["words"]:
            yield Row(list(_words(text.matched(end))))
    yield from _row(text[done:])


def _row(text: Text) -> Iterator[Row]:
    marks = [text.matched(match) for match in re.finditer(MARK, text.string)]
    text = text.sub(re.compile(MARK), " ").strip() if marks else text.strip()
    indented = text.string.startswith(("&", "\\quad", "\\qquad"))
    row = Row(list(_without_quantifiers(_merged(list(_cells(text))))), marks, indented)
    if row.pieces or marks:
        yield row


def _cells(text: Text) -> Iterator[Piece]:
    """The row, cut at every gap, column and remark."""
    done = 0
    for match in _CELL_END.finditer(signs.outline(text.string)):
        before = text.string[max(done, match.start() - 60) : match.start()]
        found, after = text.matched(match), text.string[match.end() : match.end() + 40]
        after_gap = done > 0 and not before.strip(" ,.\n")
        pieces: list[Piece] = []
        if match["words"]:
            if not _is_remark(found.string, before, after, after_gap):
                continue
            pieces = list(_words(found))
        elif match["bare"]:
            word = "since" if found.string in ("\\because", "∵") else "for all"
            pieces = [Piece(found.made("subject to" if found.string[0] == "s" else word, 0), True)]
        elif match["bracket"]:
            inside = _bracketed_remark(found, before, after, after_gap)
            if inside is None:
                continue
            pieces = inside
        yield Piece(text[done : match.start()].strip())
        yield from pieces
        done = match.end()
    yield Piece(text[done:].strip())


def _is_remark(command: str, before: str, after: str, after_gap: bool) -> bool:
    r"""Whether `\text{…}` holds words of a sentence, and not the name of something."""
    content = command.partition("{")[2][:-1]
    if _FUNCTION_WORD.fullmatch(content) or before.rstrip().endswith(("_", "^")):
        return False
    is_operand = signs.ends_open(before) or after.startswith(("_", "^"))
    if _CONNECTIVE.match(content) or not content.strip(" .,;:"):
        return not is_operand or content.isascii()
    if is_operand or command.startswith("\\mathrm") or len(content.strip()) < 2:
        return False
    if content.rstrip().endswith(":") or content.lstrip().startswith(("(", "[")):
        return True
    if after.startswith("(") or signs.continues(after.lstrip("& ")):
        return False
    is_unit = bool(re.search(r"[=\s]-?[\d.]+\s*$", before))
    is_last = (after_gap or is_unit) and not after.strip(" .,")
    return is_last or " " in content.strip() or content[0] == " "


def _bracketed_remark(found: Text, before: str, after: str, after_gap: bool) -> list[Piece] | None:
    r"""The pieces of a remark such as `(\text{since } A = A^T)`, or none for a tag such as (3)."""
    if signs.ends_open(before) or after.strip(" .,"):
        return None
    if re.fullmatch(rf"{_TAG}|\((?:[a-h]|[ivx]+)\)", found.string) and (
        after_gap or before.endswith(("   ", "\t"))
    ):
        return []
    inside = found.sub(re.compile(r"^(?:\\left\s*)?.|(?:\\right\s*)?.\Z"), "")
    opening = _REMARK_IN_BRACKETS.match(found.string)
    if opening and (opening[1] is None or _CONNECTIVE.match(opening[1])):
        return list(_cells(inside))
    if opening and after_gap and not _FUNCTION_WORD.fullmatch(opening[1]):
        return [Piece(found.made("by", 0), words=True), *_cells(found.made("&", 0) + inside)]
    # In "… + μ‖x‖² (μ > 0)", it is no indicator, since it is about a symbol of the formula.
    bound = re.fullmatch(r"\((\\?\w+) ?> ?0\)", found.string)
    is_range = (
        bound
        and bound[1] in before
        and re.search(r"[\d²|‖] $", before[-2:])
        and before[-2:] != "1 "
    )
    if (after_gap or is_range) and signs.relations(inside.string):
        return [Piece(found.made("since", 0), words=True), Piece(inside.strip())]
    return None


def _words(command: Text) -> Iterator[Piece]:
    r"""The content of `\text{…}`, which may have mathematics in it again."""
    content = command[command.string.index("{") + 1 : -1]
    done = 0
    for match in re.finditer(r"\$([^$]*)\$|\\\((.{0,500}?)\\\)", content.string):
        yield Piece(content[done : match.start()], words=True)
        yield Piece(content.matched(match, match.lastindex or 0).strip())
        done = match.end()
    yield Piece(content[done:], words=True)


def _merged(cells: list[Piece]) -> list[Piece]:
    """Undo the cuts that did not separate two equations."""
    cells = [cell for cell in cells if cell.text.string.strip(" .,;:")]
    groups: list[list[Piece]] = []
    related = False  # the last group has a relation sign
    for index, cell in enumerate(cells):
        string = cell.text.string
        has_own = not cell.words and bool(signs.relations(string))
        following = cells[index + 1] if index + 1 < len(cells) else None
        if not groups or cell.words or groups[-1][-1].words:
            apart = True
        else:
            before = groups[-1][-1].text.string
            heads = following is not None and signs.continues(following.text.string)
            is_attached = signs.ends_open(before) or signs.continues(string) or string[0] == "+"
            is_point = _POINT.fullmatch(string) is not None  # z = x sin y   (1, 2)
            apart = related and (has_own or heads or is_point) and not is_attached
        if apart:
            groups.append([])
        groups[-1].append(cell)
        related = has_own or (related and not apart)
    return [
        Piece(Text.join(p.text + " " for p in group).strip(), group[0].words) for group in groups
    ]


def _without_quantifiers(pieces: list[Piece]) -> Iterator[Piece]:
    r"""Split `\forall x \in S, a = b` where the claim starts."""
    for index, piece in enumerate(pieces):
        quantified = index > 0 and pieces[index - 1].text.string.strip() == "for all"
        shape = signs.outline(piece.text.string) if quantified else ""
        claim = re.search(rf"[,:](?=[^,:]{{1,300}}(?:{signs.COMPARISON})[^,:]*$)", shape)
        if claim:
            yield Piece(piece.text[: claim.start()])
            yield Piece(piece.text.made("we have", claim.start()), words=True)
            piece = Piece(piece.text[claim.end() :].strip())
        yield piece


def join(row: Row, following: Row, one_formula: bool = False) -> bool:
    """Add the following row to this one, if it is the rest of the same formula."""
    last = _last_formula(row)
    if (
        last is None
        or len(last.text) > limits.FORMULA_LENGTH
        or not following.pieces
        or following.pieces[0].words
    ):
        return False
    rest = following.pieces[0].text
    before, after = last.text.string[-500:], rest.string
    if signs.continues(after):
        sign = signs.RELATION.match(after)
        if sign and before[1:].endswith(sign[0]):  # repeated after the formula of the line above
            last.text = last.text[: -len(sign[0])]
        return False
    if not (one_formula or _is_rest(before, after, following.indented and not row.indented)):
        return False
    if after[0] in "+-" and before.endswith(after[0]) and signs.ends_open(before):
        rest = rest[1:]  # likewise repeated
    last.text = last.text + " " + rest
    row.pieces += following.pieces[1:]
    row.marks += following.marks
    return True


def _last_formula(row: Row) -> Piece | None:
    if len(row.pieces) > 20:
        return None
    if not any(piece.words for piece in row.pieces):
        return row.pieces[-1] if row.pieces else None
    return row.main


def _is_rest(before: str, after: str, further_right: bool) -> bool:
    if signs.ends_open(before) or signs.unclosed(before) > 0 > signs.unclosed(after):
        return True
    if before.endswith((",", ";")) or _ONLY_DOTS.fullmatch(after):
        return False
    is_equation = bool(signs.relations(after))
    if signs.starts_with_operator(after):
        # A new equation may begin with a minus sign.
        return (
            after[0] not in "-−–" or not is_equation or further_right or not signs.relations(before)
        )
    return further_right and not is_equation


def finish(row: Row) -> None:
    """Drop tags, final punctuation and rows of dots."""
    for piece in row.pieces:
        text = piece.text.sub(_SPACES, " ").strip()
        if not piece.words:
            text = text.sub(_SPLIT_BRACKET, lambda match: match[1] or "")
            text = (
                text.sub(_TRAILING_SIZE, "").sub(_LEADING_TAG, "").sub(re.compile(r"^[,;\s]+"), "")
            )
            for _ in range(10):
                if not _TRAILING.search(text.string, max(0, len(text) - 1)):
                    break
                text = text[:-1]
        piece.text = text
    row.pieces = [piece for piece in row.pieces if not _ONLY_DOTS.fullmatch(piece.text.string)]
