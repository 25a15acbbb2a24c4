"""Read a string or a file into a Document.

The steps are the same for every format: strip comments and code, expand macros, take out the
mathematics, reduce the prose to words, and read both together a sentence at a time.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from matcalc import limits
from matcalc.documents import comments, files, formats
from matcalc.documents.delimiters import Delimiters
from matcalc.documents.located import MATH, Sources, Switch, Table, Text
from matcalc.documents.macros import Expander
from matcalc.documents.plain import Undelimited
from matcalc.documents.records import Document, Let
from matcalc.documents.rows import Block
from matcalc.documents.sentences import Assembler
from matcalc.documents.structure import plain_prose
from matcalc.errors import MatcalcError

_BEGIN, _END = re.compile(r"\\begin\s*\{document\}"), re.compile(r"\\end\s*\{document\}")
_PACKAGE_SUFFIXES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls"}


def read_text(text: str, macros: str = "", kind: str | None = None) -> Document:
    """Read plain text, Markdown or LaTeX, or a mixture. No file is ever opened."""
    kind = kind or ("latex" if re.search(r"^\\begin\{document\}", text, re.MULTILINE) else "text")
    return _Reader(None, macros).read([(None, text)], kind)


def read_file(
    path: str | os.PathLike[str], macros: str = "", others: Collection[Path] = ()
) -> Document:
    """Read a file by its suffix. It may include files from its own folder, and from no other.

    `others` are the resolved paths of other submissions, of which it may take only the macros.
    """
    path = Path(path)
    kind, text = files.kind_of(path), files.load(path)
    reader = _Reader(path, macros, others)
    if kind == "notebook":
        return reader.read(formats.notebook_cells(text, reader.sources.notes), "markdown")
    has_markup = re.search(r"\$|\\\[|\\\(|\\begin\{(?!\w?matrix)|\\input|\\include", text)
    if kind == "latex" and not has_markup:
        kind = "text"  # bare formulas, one to a line
    return reader.read([(None, text)], kind)


class _Reader:
    def __init__(self, path: Path | None, macros: str, others: Collection[Path] = ()) -> None:
        self._path, self._others = path, others
        self._name = str(path) if path else None
        self.sources = Sources(self._name)
        self._expander = Expander(self.sources, self._include)
        self._included: set[Path] = {path.resolve()} if path else set()
        if macros:
            self._take_macros(macros, "macros")

    def read(self, parts: Iterable[tuple[int | None, str]], kind: str) -> Document:
        sources = self.sources
        blocks: Table[Block] = Table(MATH)
        assembler = Assembler(sources, blocks)
        orders: list[Let | Switch] = []
        for cell, string in parts:
            text = sources.add(string, self._name, cell)
            if "\ufffd" in string:
                origin = text.origin(text.string.index("\ufffd"))
                sources.note(origin, "some characters are not UTF-8; save the file as UTF-8")
            text = self._body(self._expander.expand(formats.strip(text, kind, sources), kind))
            orders += [order for _, order in comments.orders_in(text, sources)]
            text = plain_prose(Delimiters(text, sources, blocks).extract(), kind, sources)
            assembler.read(Undelimited(text, sources, blocks, kind == "latex").extract())
        comments.note_obeyed(orders, sources)
        items = assembler.items()
        notes = list(dict.fromkeys([*sources.notes, *sources.notes_on_left_out()]))
        return Document(items, notes, self._name, sources.lines, assembler.transcript())

    def _body(self, text: Text) -> Text:
        """Of a LaTeX preamble, only the comments to matcalc are kept."""
        begin = _BEGIN.search(text.string)
        if end := _END.search(text.string, begin.end() if begin else 0):
            self.sources.leave_out(text[end.end() :], "after \\end{document}")
            text = text[: end.start()]
        if not begin:
            return text
        origin = text.origin(begin.start())
        self.sources.set_aside(self.sources.start_of_file(origin), origin)
        marks = [mark for mark, _ in comments.orders_in(text[: begin.start()], self.sources)]
        return Text.join([*marks, text[begin.end() :]])

    def _take_macros(self, string: str, name: str) -> None:
        first = self.sources.length
        text = self.sources.add(string, name)
        self.sources.set_aside(first, self.sources.length - 1)
        self._expander.take_definitions(formats.strip(text, "latex", self.sources))

    def _include(self, command: str, name: str, origin: int) -> Text | None:
        """The text to read in place of the command. A package only leaves its definitions."""
        package = _PACKAGE_SUFFIXES.get(command)
        try:
            if self._path is None:
                raise MatcalcError("only a file can include other files")
            includer = Path(self.sources.place(origin).file or self._path)
            path = files.find_included(name + (package or ""), self._path, includer)
            if path.resolve() in self._included:
                raise MatcalcError("it has been read already")
            if len(self._included) > limits.INCLUDED_FILES:
                raise MatcalcError(f"more than {limits.INCLUDED_FILES} files are included")
            string = files.load(path)
        except MatcalcError as problem:
            if not package:  # most packages are TeX's own
                self.sources.note(origin, f"\\{command}{{{name}}} was not read: {problem.message}")
            return None
        self._included.add(path.resolve())
        if not package and path.resolve() not in self._others:
            text = formats.strip(self.sources.add(string, str(path)), "latex", self.sources)
            is_whole = _BEGIN.search(text.string) and _END.search(text.string)
            return self._body(text) if is_whole else text
        if not package:
            message = f"\\{command}{{{name}}} gave only its macros: that file is checked on its own"
            self.sources.note(origin, message)
        self._take_macros(string, str(path))
        return None
