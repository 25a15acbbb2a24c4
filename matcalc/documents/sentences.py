"""Read prose and mathematics together, a sentence at a time, into a document's items."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from matcalc.documents import cues, decompositions, facts, remarks, rows, signs
from matcalc.documents.conclusions import with_conclusions
from matcalc.documents.cues import Cues
from matcalc.documents.endings import with_unread_endings
from matcalc.documents.facts import Mention
from matcalc.documents.glossary import in_english
from matcalc.documents.located import MARK, MATH, Mark, Places, Sources, Switch, Table, Text
from matcalc.documents.passages import Passage
from matcalc.documents.records import Conclusion, Formula, Item, Layout, Scope, Skipped
from matcalc.documents.rows import Block, Piece, Row

_BOUNDARY = re.compile(
    r"(?<!\b[a-z]\.[a-z])(?<!\b[Ee]q)(?<!\bcf)(?<!\bvs)(?<!\bresp)(?<!\.)[.!?](?=[\s)]|$)|[。！？]"
    rf"|{MARK}|\n[ \t]*\n\s*|(?<={MATH})[ \t]*\n\s*(?=[A-Z][a-z])"
)
_ALONE = re.compile(rf"^[ \t]*({MATH})[ \t.,;]*$", re.MULTILINE)
_DECLARATION = re.compile(rf"^[^=]*?(?:{signs.MEMBER}|{signs.MAPS})[^=]*$")
_DERIVATIVE_IS_ZERO = re.compile(
    r"(?:\\nabla|\\partial|[∇∂]|\\frac\{d|\w'\().*=\s*(?:\\\w+\s*)?\{?0\}?$"
)
_SIDE_CONDITION = re.compile(r"[i-nt]\s*(?:=\s*[01]\s*,|\\in\b|∈|\\neq?\b)")
_J = re.compile(r"J ?=")
_CONDITION = re.compile(r"\W*(?:when|if|for)\W*")
_CONSTRAINTS = re.compile(r"s\. ?t\b|subject to|such that")
_NEXT_STEP = re.compile(r"\W*(?:and|or|so|hence|thus|then|therefore|gives|which|i\.e\.|subject)\b")
_CHAIN_GOES_ON = re.compile(
    r"\b(?:this|that|which|it|is|so|and|then|to|gives|yields|get|obtain|have|becomes)$"
)
_EXPLAINING: Cues = frozenset({"defines", "supposes", "cites"})
_OPERATOR_WORD = re.compile(
    r"(?:^\W*|[:,] |\b(?:if|and|then|that|so|since) )((?:rank|trace|tr|det) )$", re.I
)

Entry = Item | Switch | Passage


class Assembler:
    def __init__(self, sources: Sources, blocks: Table[Block]) -> None:
        self._sources, self._blocks = sources, blocks
        self._entries: list[Entry] = []
        self._block_count = 0
        self._last_block: int | None = None  # where its entries start, while "where" may follow
        self._lead_in = ""  # the sentence before, if it had no formula
        self._last_formulas = range(0)  # the entries of the last sentence that had any
        self._among_choices = False
        self._seeks_jacobian = False  # so that J = … is one
        self._asked_for: Cues = frozenset()  # by the latest task

    def read(self, text: Text) -> None:
        for match in _ALONE.finditer(text.string):
            self._blocks.get(text, match.start(1)).display = True
        text = self._joined(text)
        done = 0
        for boundary in _BOUNDARY.finditer(text.string):
            if boundary[0].isspace() and self._runs_on(text, boundary):
                continue
            self._sentence(text[done : boundary.start()], is_question=boundary[0] in "?？")
            done = boundary.end()
            if boundary[0] == MARK:
                self._mark(self._sources.marks.get(text, boundary.start()))
        self._sentence(text[done:])

    def items(self) -> list[Item]:
        items = list(_switched([*with_unread_endings(with_conclusions(self.transcript()))]))
        return decompositions.with_shapes_settled(decompositions.with_customary_svd(items))

    def transcript(self) -> list[Entry]:
        return _with_asides(self._entries)

    def _joined(self, text: Text) -> Text:
        """A formula that is broken over two lines, each with its own delimiters, is made whole."""
        changes, extended = [], {}
        for run in re.finditer(rf"{MATH}(?:\s*{MATH})+", text.string):
            offsets = [m.start() + run.start() for m in re.finditer(MATH, run[0])]
            block = self._blocks.get(text, offsets[0])
            for offset in offsets[1:]:
                following = self._blocks.get(text, offset)
                if len(block.rows[-1].pieces) < 2 and rows.join(block.rows[-1], following.rows[0]):
                    extended[id(block.rows[-1])] = block.rows[-1]
                    block.rows += following.rows[1:]
                    changes.append((offset, offset + 1, ""))
                else:
                    block = following
        for row in extended.values():
            rows.finish(row)
        return text.edit(changes)

    def _runs_on(self, text: Text, gap: re.Match[str]) -> bool:
        """Blank lines around displayed mathematics do not end a sentence."""
        before = text.string[max(0, gap.start() - 10) : gap.start()].rstrip(" ,")
        after = text.string[gap.end() : gap.end() + 1]
        if after == MATH:
            return self._blocks.get(text, gap.end()).display
        return before.endswith(MATH) and after.isalpha() and not after.isupper()

    def _mark(self, mark: Mark) -> None:
        self._entries.append(mark)
        self._last_block = None
        if isinstance(mark, Scope):
            self._lead_in = ""
            is_solution = re.match(r"(?i)\W*(sol|ans)", mark.title)
            self._among_choices &= mark.part and not is_solution
            self._seeks_jacobian &= mark.part
            self._asked_for = self._asked_for if is_solution else frozenset()

    def _sentence(self, text: Text, is_question: bool = False) -> None:
        if not text.string.strip():
            return
        offsets = [match.start() for match in re.finditer(MATH, text.string)]
        blocks = [self._blocks.get(text, offset) for offset in offsets]
        self._entries.append(
            Passage(text, blocks, self._sources, is_question or self._among_choices)
        )
        prose = in_english(text.string)
        mentions = [Mention(b.text, self._sources.place(b.source.origin())) for b in blocks]
        stated: dict[int, list[Entry]] = {}
        for index, statement in facts.statements(text.string, mentions):
            stated.setdefault(index, []).append(statement)
        if cues.rejects_previous(prose):
            self._deny_last_formulas()
        self._among_choices |= cues.offers_choices(prose)
        self._seeks_jacobian |= bool(re.search(rf"jacobian (?:matrix )?of {MATH}", prose))
        if (asked := cues.asked_for(prose)) is not None:
            self._asked_for = asked
        place = self._sources.place(next((at for at in text.strip().origins if at >= 0), 0))
        if layout := cues.stated_layout(prose):
            self._entries.append(Layout(layout, place))
        understood = [statement for some in stated.values() for statement in some]
        self._entries += remarks.unread(prose, mentions, understood, place)
        first_entry = len(self._entries)

        chosen = [i for i in range(len(blocks)) if self._is_formula(text, offsets, blocks, i)]
        starts = [0, *(offsets[index] + 1 for index in chosen)]
        ends = [*(offsets[index] for index in chosen), len(text)]
        gaps = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        words = [in_english(gap.string) for gap in gaps]
        # A fact holds for its whole sentence, and with "Here …" for the formula before too.
        explains = self._last_block is not None and bool(re.match(r"\W*(?:here|where)\b", prose))
        early = [one for i in sorted(stated.keys() - set(chosen)) for one in stated[i]]
        if not explains:
            self._last_block = None
        self._insert(early, before_last_block=explains)

        found: Cues = frozenset()
        has_then = bool(re.search(r"\bthen\b", prose))
        for number, index in enumerate(chosen):
            block, gap = blocks[index], words[number]
            own = cues.leading(gap, block.display)
            # In "X when a, and Y when b", Y is no further condition of X.
            has_own_condition = number + 1 < len(chosen) and _CONDITION.fullmatch(words[number + 1])
            if number and explains and has_own_condition and "supposes" in found - own:
                explains = False
            elif number:
                apart = block.display and not blocks[chosen[number - 1]].display
                own |= cues.inherited(found, words[number - 1], gap, apart, has_then)
                is_alike = own ^ found <= {"alternative", "rewrites"}  # "where a = … and b = …"
                explains = cues.explains_previous(gap) or (explains and is_alike)
            elif not re.search(r"\w", gap):
                own |= cues.from_lead_in(self._lead_in)
            if number and cues.says_where_zero(gap) and _is_set_to_zero(blocks[chosen[number - 1]]):
                own, explains = frozenset({"stationary", "follows"}), False
            if "defines" in own and _DERIVATIVE_IS_ZERO.search(block.text[:2000]):
                own = own - {"defines"} | {"stationary"}
            found = own
            own |= _announced(text, offsets, blocks, index)
            own |= self._asked_for if "answers" in own else set()
            own |= {"worded"} if re.search(r"[^\W\d]{2}", prose) else set()
            own |= (
                {"questioned"}
                if self._among_choices or (is_question and not cues.asks_for_a_check(prose))
                else set()
            )
            _take_operator_word(gaps[number], block)
            if _has_words_for_a_side(gap, block):
                place = mentions[index].place
                if not _DECLARATION.match(block.text):  # "a vector $∈ ℝⁿ$" claims nothing
                    self._entries.append(Skipped(place, "its left side is in words", block.text))
                if not _drop_first_sign(block):
                    continue
            explains = explains and bool(own & _EXPLAINING) and not signs.continues(block.text)
            explains = explains and (
                not block.display or "defines" in own or gap.strip(" ,") == "with"
            )
            # In "when a, X, when b, Y", each condition stands before its formula.
            opening = words[0].split()[:1]
            explains &= not (opening in (["when"], ["if"]) and opening[0] in gap.split())
            entries = [*self._block(block, own | cues.trailing(words[number + 1]))]
            self._add_block(entries, stated.get(index, []), explains)
        if re.search("eigen|singular value|minors", prose):
            said = facts.with_bare_numbers(facts.numbered(text.string, mentions), mentions, place)
            for claims in (
                decompositions.stated_eigenvalues,
                decompositions.stated_eigenvectors,
                decompositions.stated_minors,
            ):
                self._entries += [*claims(*said, self._entries)]
        self._lead_in = "" if chosen else prose
        if chosen:
            self._last_formulas = range(first_entry, len(self._entries))

    def _deny_last_formulas(self) -> None:
        for at in self._last_formulas:
            if isinstance(entry := self._entries[at], Formula):
                self._entries[at] = replace(entry, cues=entry.cues | {"denies"})

    def _is_formula(self, text: Text, offsets: list[int], blocks: list[Block], index: int) -> bool:
        """Mathematics without a relation matters only if it may be the first line of a chain."""
        block = blocks[index]
        if not block.display and signs.RELATION.fullmatch(block.text):
            return False
        if block.has_relation or any(row.marks for row in block.rows):
            return True
        announced = _announced(text, offsets, blocks, index)
        if (block.delimited and (block.display or announced)) or announced & {"asks", "answers"}:
            return True
        if index + 1 == len(blocks) or not signs.continues(blocks[index + 1].text):
            return False
        between = text.string[offsets[index] + 1 : offsets[index + 1]]
        if block.display:
            return True
        return not between.strip() and ("\n" not in between or not facts.subjects(block.text))

    def _add_block(self, entries: list[Entry], about_it: list[Entry], explains: bool) -> None:
        if explains and self._last_block is not None:
            asides = [replace(e, aside=True) if isinstance(e, Formula) else e for e in entries]
            self._insert([*asides, *about_it], before_last_block=True)
            return
        declares = any(isinstance(e, Formula) and _DECLARATION.search(e.text) for e in entries[:1])
        self._last_block = None if declares and len(entries) == 1 else len(self._entries)
        self._entries += [*entries, *about_it]

    def _insert(self, entries: list[Entry], before_last_block: bool) -> None:
        if before_last_block and self._last_block is not None:
            self._entries[self._last_block : self._last_block] = entries
            self._last_block += len(entries)
        else:
            self._entries += entries

    def _block(self, block: Block, around: Cues) -> Iterator[Entry]:
        self._block_count += 1
        lead_in: Cues = frozenset()
        for number, row in enumerate(block.rows):
            marks = [self._sources.marks.get(mark, 0) for mark in row.marks]
            yield from marks
            if any(isinstance(mark, Skipped) for mark in marks):
                continue
            entries = list(self._row(row, number, block.display, lead_in or around))
            yield from entries
            if row.pieces and row.pieces[0].words and _CONSTRAINTS.match(row.pieces[0].text.string):
                around = frozenset({"supposes"})
            is_prose = not any(isinstance(entry, Formula) for entry in entries)
            lead_in = (
                cues.leading(in_english(_prose(row.pieces)), True) if is_prose else frozenset()
            )

    def _row(self, row: Row, number: int, display: bool, around: Cues) -> Iterator[Entry]:
        """The facts and side conditions in a row's remarks, and then its formulas."""
        pieces, main = row.pieces, row.main
        has_words = any(piece.words for piece in pieces)
        if has_words:
            maths = [piece.text for piece in pieces if not piece.words]
            mentions = [Mention(m.string, self._sources.place(m.origin())) for m in maths]
            stated = [statement for _, statement in facts.statements(_prose(pieces), mentions)]
            place = self._sources.place(pieces[0].text.origin())
            yield from [
                *stated,
                *remarks.unread(in_english(_prose(pieces)), mentions, stated, place),
            ]
        formulas: list[Formula] = []
        done = 0
        for index, piece in enumerate(pieces):
            string = piece.text.string
            is_subject = has_words and (piece is not pieces[0] or bool(facts.subjects(string)))
            if piece.words or (not signs.relations(string) and (piece is not main or is_subject)):
                continue
            gap = in_english(_prose(pieces[done:index]))
            own = cues.leading(gap)
            aside = bool(formulas) and not signs.continues(string) and "follows" not in own
            if aside and _SIDE_CONDITION.match(string):
                own |= {"supposes"}
            elif not gap or _NEXT_STEP.fullmatch(gap) or (_NEXT_STEP.match(gap) and own):
                own = own or (formulas[-1].cues if formulas else around)
                aside = aside and formulas[-1].aside
            elif aside and not own & _EXPLAINING:
                own |= {"cites"}
            own |= cues.trailing(in_english(_prose(pieces[index + 1 : index + 3])))
            if signs.starts_with_arrow(string):
                own = own - {"defines", "supposes", "solves", "cites"} | {"follows"}
            elif signs.continues(string) and not gap:
                own -= {"defines"}
            own |= {"gradient"} if self._seeks_jacobian and _J.match(string) else set()
            places = Places(piece.text, self._sources)
            formula = Formula(string, places, display, self._block_count, own, (), number, aside)
            formulas.append(formula)
            done = index + 1
        if formulas and has_words:
            first = next(index for index, piece in enumerate(pieces) if piece.words)
            remark = pieces[first:] if first else [piece for piece in pieces if piece.words]
            written = " ".join(piece.text.string for piece in remark)
            formulas[0] = replace(formulas[0], remarks=(written,))
            said = cues.leading(in_english(_prose(remark))) & {"approximates", "stationary"}
            formulas[0] = replace(formulas[0], cues=formulas[0].cues | said)
        yield from sorted(formulas, key=lambda formula: not formula.aside)


def _is_set_to_zero(block: Block) -> bool:
    last = block.rows[-1].main if block.rows else None
    return last is not None and bool(_DERIVATIVE_IS_ZERO.search(last.text.string[:2000]))


def _prose(pieces: list[Piece]) -> str:
    return " ".join(piece.text.string if piece.words else MATH for piece in pieces)


def _announced(text: Text, offsets: list[int], blocks: list[Block], index: int) -> Cues:
    """After "the gradient of", only a function's name or its definition may stand."""
    words = in_english(text.string[max(offsets[index] - 120, 0) : offsets[index]])
    if index and re.search(r"\bof\b", words[-20:]):
        subject = blocks[index - 1]
        if not (subject.has_relation or re.fullmatch(r"\\?\w+(\([^()]*\))?", subject.text.strip())):
            return frozenset()
    if named := re.match(
        r"(?i)(?:\\text\w*\{)?(hessian|gradient|jacobian)\}? ?=", blocks[index].text
    ):
        words = f"the {named[1].lower()} is"
    return cues.announced(words) - ({"asks"} if blocks[index].has_relation else set())


def _has_words_for_a_side(before: str, block: Block) -> bool:
    """As in "the total error $= 0$", which does not continue the formula before it."""
    text = block.text
    if block.display or not signs.continues(text) or signs.starts_with_arrow(text):
        return False
    has_words = re.search(rf"[\w{MATH}](?:[(\[][^()\n]*[)\]])?$", before[-200:])
    return bool(has_words) and not _CHAIN_GOES_ON.search(before[-20:])


def _drop_first_sign(block: Block) -> bool:
    """Whatever the words before it are, "= 6/3 = 2" claims that 6/3 = 2."""
    first, found = block.rows[0].main, signs.relations(block.text)
    if first is None or len(found) < 2:
        return False
    first.text = first.text[found[0].end() :].strip()
    return True


def _take_operator_word(before: Text, block: Block) -> None:
    """In "if rank $X = n$" the formula starts before its dollar sign."""
    before = before[-60:]
    word = _OPERATOR_WORD.search(before.string)
    first = block.rows[0].main
    if word and first and re.match(r"(?:\\[a-z]+\{?)?[A-Z]|\(", first.text.string):
        name = before.matched(word, 1)
        first.text = Text(name.string.lower(), name.origins) + first.text


def _with_asides(entries: list[Entry]) -> list[Entry]:
    """Mark the formulas that interrupt a chain: `a = b`, "using $A = A^T$", `= c`."""
    between: list[int] = []  # the formulas since the last that a chain could go on from
    for index, entry in enumerate(entries):
        if isinstance(entry, Scope):
            between = []
        if not isinstance(entry, Formula) or entry.aside:
            continue
        if (
            entry.display
            and signs.continues(entry.text)
            and not signs.starts_with_arrow(entry.text)
        ):
            for earlier in between[1:]:
                interruption = entries[earlier]
                assert isinstance(interruption, Formula)
                entries[earlier] = replace(interruption, aside=True)
        is_remark = bool(entry.cues & _EXPLAINING or _DECLARATION.search(entry.text))
        if between and is_remark and not entry.display:
            between.append(index)
        else:
            between = [index] if entry.display else []
    return entries


def _switched(entries: list[Entry]) -> Iterator[Item]:
    on = True
    hidden: Formula | None = None  # the last formula, if it was left out
    for entry in entries:
        if isinstance(entry, Switch):
            on = entry.on
        elif not on and isinstance(entry, Formula | Skipped | Conclusion):
            hidden = entry if isinstance(entry, Formula) else hidden
        elif isinstance(entry, Formula) and hidden and not entry.aside:
            yield _resumed(hidden, entry)
            hidden = None
        elif not isinstance(entry, Passage):
            yield entry


def _resumed(hidden: Formula, formula: Formula) -> Formula:
    """A chain that goes on after `matcalc: on` goes on from the side that was left out."""
    if not signs.continues(formula.text):
        return formula
    if signs.starts_with_arrow(formula.text):
        return replace(formula, cues=formula.cues | {"supposes"})
    found = signs.relations(hidden.text)
    side = hidden.text[found[-1].end() if found else 0 :].lstrip() + " "
    places = [*[formula.place()] * len(side), *formula.places]
    return replace(formula, text=side + formula.text, places=places)
