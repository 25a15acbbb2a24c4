"""Text that remembers where each of its characters was written, however it is cut and joined."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar, overload

from matcalc import limits
from matcalc.documents import signs
from matcalc.documents.records import Let, Place, Scope, Skipped
from matcalc.errors import LimitError

T = TypeVar("T")

# Characters that the readers put into text. They are removed from what the user wrote.
MATH = "\ufffc"  # stands for a piece of mathematics
MARK = "\ufff9"  # stands for a Mark
DISPLAY, INLINE, CLOSE = "\x02", "\x04", "\x03"  # delimiters that need no guessing

_LOOKALIKES = str.maketrans(
    "\xa0\u2002\u2003\u2009\u202f\u3000＝（），：＋＜＞",
    "      =(),:+<>",
)
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m"  # colours, in text copied from a terminal
    "|[\x00-\x08\x0b-\x1f\x7f\xad\u200b-\u200f\u2060-\u2064\ufeff\ufff9-\ufffc]"
)
_BRACES = re.compile(r"\\.|[{}]", re.DOTALL)
_SPACE = re.compile(r"\s*")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[^}]", re.DOTALL)
_COMPARES = re.compile(rf"(?<![-=<>])(?:{signs.COMPARISON})[\s&]*+[^\s=<>]")
_OPTION = re.compile(r"[ \t]*\[((?:[^\[\]{}]|\{[^{}]{0,200}\}){0,400})\]")


class Text:
    """A string, and for each character its origin: an offset into the `Sources`."""

    def __init__(self, string: str, origins: array[int]) -> None:
        self.string = string
        self.origins = origins

    @staticmethod
    def at(string: str, origin: int) -> Text:
        """Text that nobody typed, credited to one place."""
        return Text(string, array("i", [origin]) * len(string))

    @staticmethod
    def join(pieces: Iterable[Text]) -> Text:
        strings, origins = [], array("i")
        for piece in pieces:
            strings.append(piece.string)
            origins.extend(piece.origins)
        return Text("".join(strings), origins)

    def __len__(self) -> int:
        return len(self.string)

    def __getitem__(self, part: slice) -> Text:
        return Text(self.string[part], self.origins[part])

    def __add__(self, other: Text | str) -> Text:
        if isinstance(other, str):
            other = self.made(other, len(self) - 1)
        return Text(self.string + other.string, self.origins + other.origins)

    def origin(self, offset: int = 0) -> int:
        return self.origins[max(0, min(offset, len(self) - 1))] if self.string else 0

    def made(self, string: str, offset: int) -> Text:
        """New text, credited to the character at `offset`."""
        return Text.at(string, self.origin(offset))

    def matched(self, match: re.Match[str], group: int | str = 0) -> Text:
        start, end = match.span(group)
        return self[start:end]

    def strip(self) -> Text:
        start = len(self.string) - len(self.string.lstrip())
        return self[start : len(self.string.rstrip())]

    def sub(
        self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], Text | str]
    ) -> Text:
        found = pattern.finditer(self.string)
        return self.edit((*m.span(), new if isinstance(new, str) else new(m)) for m in found)

    def edit(self, changes: Iterable[Change]) -> Text:
        """Replace spans, given in order. One that starts inside an earlier span is ignored."""
        pieces, done = [], 0
        for start, end, new in changes:
            if start >= done:
                pieces += [self[done:start], self.made(new, start) if isinstance(new, str) else new]
                done = end
        return Text.join([*pieces, self[done:]]) if pieces else self

    @cached_property
    def closers(self) -> dict[int, int]:
        """For each opening brace, the offset of the brace that closes it."""
        pairs, opened = {}, []
        for match in _BRACES.finditer(self.string):
            if match[0] == "{":
                opened.append(match.start())
            elif match[0] == "}" and opened:
                pairs[opened.pop()] = match.start()
        return pairs

    def skip_space(self, offset: int) -> int:
        match = _SPACE.match(self.string, offset)
        return match.end() if match else offset

    def argument(self, offset: int) -> tuple[int, int, int] | None:
        """The next TeX argument: where its content starts and ends, and where reading goes on."""
        offset = self.skip_space(offset)
        if self.string.startswith("{", offset):
            close = self.closers.get(offset)
            return None if close is None else (offset + 1, close, close + 1)
        token = _TOKEN.match(self.string, offset)
        return token and (offset, token.end(), token.end())

    def option(self, offset: int) -> tuple[int, int, int] | None:
        """Like `argument`, for one in square brackets."""
        match = _OPTION.match(self.string, offset)
        return match and (*match.span(1), match.end())

    def after_arguments(self, offset: int, count: int) -> int:
        """The offset past an optional argument and `count` others, as far as they are there."""
        for found in (self.option, *[self.argument] * count):
            if span := found(offset):
                offset = span[2]
        return offset


Change = tuple[int, int, Text | str]  # a span, and what to put in its place


def as_math(content: Text, display: bool) -> Text:
    return content.made(DISPLAY if display else INLINE, 0) + content + CLOSE


class Table(Generic[T]):
    """Objects that each stand in a Text as one character, whose origin is the object's number."""

    def __init__(self, character: str) -> None:
        self._character = character
        self._objects: list[T] = []

    def put(self, thing: T) -> Text:
        self._objects.append(thing)
        return Text.at(self._character, -len(self._objects))

    def get(self, text: Text, offset: int) -> T:
        return self._objects[-text.origins[offset] - 1]


@dataclass(frozen=True)
class Switch:
    """A comment `matcalc: off` or `matcalc: on`."""

    on: bool
    place: Place


Mark = Scope | Let | Skipped | Switch


class Sources:
    """All the files and cells of one document, laid end to end."""

    def __init__(self, main: str | None = None) -> None:
        self.main = main  # the file that notes need not name
        self.lines: dict[tuple[str | None, int | None], list[str]] = {}
        self.notes: list[str] = []
        self.marks: Table[Mark] = Table(MARK)
        self.length = 0
        self._left_out: list[tuple[int, int, str]] = []  # first and last origin, and why
        self._settings: list[range] = []
        self._starts: list[int] = []
        self._places: list[Place] = []

    def add(self, string: str, file: str | None = None, cell: int | None = None) -> Text:
        if self.length + len(string) > limits.DOCUMENT_LENGTH:
            raise LimitError(
                f"the document is longer than {limits.DOCUMENT_LENGTH:,} characters",
                hint="check it in parts",
            )
        lines = self.lines[file, cell] = re.split(r"\r\n|\r|\n", string.removeprefix("\ufeff"))
        first = self.length
        for number, line in enumerate(lines, 1):
            self._starts.append(self.length)
            self._places.append(Place(file, number, 1, cell))
            self.length += len(line) + 1
        string = "\n".join(lines).translate(_LOOKALIKES) + "\n"
        return Text(string, array("i", range(first, self.length))).sub(_INVISIBLE, "")

    def place(self, origin: int) -> Place:
        index = max(0, bisect_right(self._starts, origin) - 1)
        file, line, _, cell = self._places[index]
        return Place(file, line, max(1, origin - self._starts[index] + 1), cell)

    def start_of_file(self, origin: int) -> int:
        """The first origin of the file or cell that has this one."""
        index = max(0, bisect_right(self._starts, origin) - 1)
        return self._starts[index - self._places[index].line + 1]

    def skipped(self, text: Text, reason: str) -> Text:
        """A mark to stand in for mathematics that cannot be read."""
        origin = next((origin for origin in text.origins if origin >= 0), 0)
        shown = " ".join(_INVISIBLE.sub(" ", text.string[:200]).split())
        return self.marks.put(Skipped(self.place(origin), reason, shown))

    def note(self, origin: int, message: str) -> None:
        self.note_at(self.place(origin), message)

    def note_at(self, place: Place, message: str) -> None:
        self.notes.append(f"{self._file_and_cell(place)}line {place.line}: {message}")

    def leave_out(self, passage: Text, why: str) -> None:
        """Record a passage that is not read, if there may be a claim in it."""
        origins = [origin for origin in passage.strip().origins if origin >= 0]
        if origins and _COMPARES.search(passage.string):
            self._left_out.append((origins[0], origins[-1], why))

    def set_aside(self, first: int, last: int) -> None:
        """These origins are a preamble or a package, where `a=b` is a setting and no claim."""
        self._settings.append(range(first, last + 1))

    def notes_on_left_out(self) -> list[str]:
        """One note for each reason, in each file or cell, that lists the lines."""
        spans: dict[tuple[str, str], list[list[int]]] = {}
        for first, last, why in sorted(self._left_out):
            if any(first in settings for settings in self._settings):
                continue
            start, end = self.place(first), self.place(last)
            last_line = max(start.line, end.line if end.file == start.file else 0)
            lines = spans.setdefault((self._file_and_cell(start), why), [])
            if lines and start.line <= lines[-1][1] + 1:
                lines[-1][1] = max(lines[-1][1], last_line)
            else:
                lines.append([start.line, last_line])
        return [f"{where}{_lines(lines)}: left out {why}" for (where, why), lines in spans.items()]

    def _file_and_cell(self, place: Place) -> str:
        file = f"{place.file}, " if place.file and place.file != self.main else ""
        return file + (f"cell {place.cell}, " if place.cell else "")


def _lines(spans: list[list[int]]) -> str:
    listed = ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in spans)
    return f"line {listed}" if listed.isdecimal() else f"lines {listed}"


class Places(Sequence[Place]):
    """The place of each character of a Text, worked out when it is asked for."""

    def __init__(self, text: Text, sources: Sources) -> None:
        self._origins = text.origins
        self._sources = sources

    def __len__(self) -> int:
        return len(self._origins)

    @overload
    def __getitem__(self, index: int) -> Place: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Place]: ...
    def __getitem__(self, index: int | slice) -> Place | Sequence[Place]:
        if isinstance(index, slice):
            return [self._sources.place(origin) for origin in self._origins[index]]
        return self._sources.place(self._origins[index])


class Finder:
    """Searches one string from offsets that only grow, in linear time even if nothing is found."""

    def __init__(self, string: str) -> None:
        self._string = string
        self._last: dict[str, re.Match[str] | None] = {}

    def next(self, pattern: str, offset: int) -> re.Match[str] | None:
        last = self._last.get(pattern)
        if pattern not in self._last or (last and last.start() < offset):
            last = self._last[pattern] = re.compile(pattern).search(self._string, offset)
        return last

    def start(self, pattern: str, offset: int) -> int:
        """Where the next match starts, or else the end of the string."""
        match = self.next(pattern, offset)
        return match.start() if match else len(self._string)
