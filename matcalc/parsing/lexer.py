"""Text to tokens. Unicode, plain, LaTeX and NumPy spellings of one thing give one token.

The lexer never fails: what it cannot read becomes an "unknown" token that says why, so that one
bad spot costs only the side of an equation that holds it.
"""

from __future__ import annotations

import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Collection
from fractions import Fraction
from typing import Any

from matcalc import limits
from matcalc.errors import LimitError
from matcalc.expr.functions import FUNCTIONS
from matcalc.expr.operations import OPERATIONS
from matcalc.parsing import vocabulary as words
from matcalc.parsing.names import ACCENTS, GREEK, GREEK_NAMES, MARKS, SUBSCRIPTS


class Token:
    """`kind` is a sign itself, or: name, number, function, accent, begin, end, unknown, stop."""

    __slots__ = ("bold", "end", "kind", "spaced", "spelling", "start", "value")

    def __init__(
        self, kind: str, value: Any, start: int, end: int, spaced: bool = False, bold: bool = False
    ) -> None:
        self.kind = kind
        self.value = value
        self.start = start
        self.end = end
        self.spaced = spaced
        self.bold = bold
        self.spelling = ""  # of an unknown token, whose value is the reason

    def __repr__(self) -> str:
        return f"{self.kind}:{self.value}" if self.value is not None else self.kind


_LONG_SIGNS = sorted((s for s in words.SIGNS if len(s) > 1 and s[0] != "\\"), key=len, reverse=True)
# Preambles define \x, \xx, \bx, \mub, \vx or \mX as a bold letter. The letters that are left out
# are as often operators, sets or accents.
_OFTEN_BOLD = "[auvwxyzAUWXY]|alpha|beta|theta|mu|phi|Sigma|Phi"
_GREEK = "|".join(GREEK)
_LETTER = f"{_GREEK}|[A-Za-z]"
_BOLD_SHORTHAND = re.compile(
    rf"\\(?:([aefghmnpqsvwxyzABGMUWXY])|([abuvwxyzAUWXY])\2|b({_OFTEN_BOLD})|({_OFTEN_BOLD})[bB]"
    r"|v([a-z]|theta|mu|beta)|m([A-Z]|Phi|Sigma|Lambda)"
    rf"|[bv]({_GREEK})|(?:b[fms]|bold|vec|mat)({_LETTER})|({_LETTER})(?:bf|vec|mat))"
)
_DRESSED_LETTER = re.compile(  # \thetahat, \barx, \upalpha and \calL
    rf"\\(?:(hat|bar|tilde)({_LETTER})|({_LETTER})(hat|bar|tilde)"
    rf"|(?:up|var)({_GREEK})|c(?:al)?([A-Z])|([A-Z])cal)"
)
_PARTIAL_SHORTHANDS = frozenset(r"\p \pa \pd \del \d \dd".split())
_TRANSPOSE_SHORTHAND = re.compile(r"\\(?:[Tt]|TT|tp|trp|tran|trans|transp)")
_LOWERED = SUBSCRIPTS | {"₊": "+", "₋": "-", "₌": "="}
_PIECE = re.compile(
    r"(?P<word>(?:(?:np|jnp|numpy|torch|sp|scipy|sympy|math)\.(?:(?:linalg|special)\.)?)?"
    r"(?:matrix_[a-z]+|[a-z]+_product|log1p|log10|log2(?=\s*\(| +[a-z])|a(?:rc)?tan2(?=\s*\()|"
    r"[A-Za-z]+))"
    r"|(?P<space>[\s\u200b\u2061-\u2064\ufeff]+|\\\s)"
    r"|(?P<command>\\(?:not=|[A-Za-z]+|.))"
    r"|(?P<number>(?:[0-9]+(?:\.(?![*/^'.A-Za-z\\])[0-9]*)?|(?<![})])\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<superscript>⁻?ᵀ|[" + "".join(words.SUPERSCRIPTS).replace("ᵀ", "") + "]+)"
    r"|(?P<subscript>[" + "".join(_LOWERED) + "]+)"
    r"|(?P<sign>" + "|".join(map(re.escape, _LONG_SIGNS)) + "|.)",
    re.DOTALL,
)
_BELOW_A_SUM = re.compile(r"(?:sum|prod|[Σ∑∏])_[{(]\w+ $")  # as before the "in" of sum_{i in C}
_IS_NUMPY = re.compile(r"@|%\*%|\b(?:np|jnp|numpy|torch)\.")
_LEIBNIZ = re.compile(r"\bd\w+\s*/\s*(d)\w")
_DIGITS = re.compile(r"[0-9]+")
_SPACING = re.compile(r"\s|\\[,;]")
_BLACKBOARD = {"C": "ℂ", "E": "𝔼", "P": "ℙ", "R": "ℝ", "V": "𝕍"}
_RAISED_LIKE_MATRIX = re.compile(r"\s*(?:'|\^\s*\{?\s*(?:-|\\top|T\s*(?![\s\\]*times)))")
_DECIMAL_COMMA = re.compile(r"(,|\{,\})([0-9]+)(?![0-9]|\s*,|\.[0-9])")
# Neither a list nor a decimal comma is followed by such zeros.
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:,|\{,\})[0-9]{3}){0,3}(?:,|\{,\}| )000(?![0-9])")
_ROW_GAP = re.compile(r"\*?\[\s*-?[\d.]+\s*(?:pt|em|ex|mm|cm|in)\s*\]")
_BOLD_OPENING = re.compile(
    "(?:" + "|".join(map(re.escape, [*sorted(words.BOLD_FONTS), r"\bf"])) + r")[\s{]*$"
)
_NUMBERED_CALL = re.compile(r"[0-9]+(?=\()")
_TWO_DIGITS = re.compile(r"\s*([0-9])\s*([0-9])")
_GROUP_WITH_SUM = re.compile(r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}\}){0,99}\}){0,99}?[-+]")
_TWO_COUNTS = re.compile(r"\s*\{\s*(\d{1,3})\s*\}\s*\{\s*(\d{1,3})\s*\}", re.ASCII)
_ARGUMENT = re.compile(r"\*?\s*(?:\{([^{}]*)\}|(\\[A-Za-z]+|[^\s{}\\]))")
_COLUMNS = re.compile(r"\[[lcr]\]|\s*\{(?:[^{}]|\{[^{}]*\})*\}")
_NULL_DELIMITER = re.compile(r"\s*\.")
_PLAIN_SUBSCRIPT = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_QUOTED = re.compile(r"""(?<=[(,=] |.[(,=])(['"])([a-z, >-]+)\1""")

_WORDS = {*words.FUNCTION_WORDS, *words.GREEK_WORDS, *words.OPERATOR_WORDS}
_INNER_WORDS = _WORDS - words.ONLY_ALONE
_OFTEN_GLUED = frozenset("sin cos tan log ln exp tr det".split())  # to a coefficient, as in rcos(t)
_RARE_FUNCTIONS = frozenset(
    word
    for word, what in words.OUT_OF_SCOPE.items()
    if len(word) < 4 and word.isalpha() and what.startswith(("a function", "a logarithm"))
)
_BARS = re.compile(r"\\?\|\|?|‖|\\[lr]?[Vv]ert")
_NO_ARGUMENT = re.compile(
    r"\s*(?:$|[-−+*/·=<>≤≥,;)\]}⟩&ᵀ]|'(?!\()|\^\{?\s*(?:T|\\top)"
    r"|\\(?:right|rangle|cdot|[lg]eq?\b))"
)
_NO_FACTOR = re.compile(r"\s*(?:$|[=<>≤≥≈,;)\]⟩ᵀ/])| [-−+] ")
_ACRONYM = re.compile("[ERT]SS|SS[ERT]|R?MSE|NLL")
_CAMEL_CASE = re.compile("(?:[A-Z][a-z]{3,}){2,}")
_TWO_ARGUMENTS = re.compile(r"(?:\\left)?\([^(),]{1,40},[^(),]{1,40}\)(?!\s*[\^'])")
_LONGEST_WORD = 24
_ACCENT_NAMES = {mark: name for name, mark in ACCENTS.items()} | {"\u0305": "bar"}


def is_numpy(text: str) -> bool:
    return ("@" in text or "." in text or "%" in text) and _IS_NUMPY.search(text) is not None


def stem_of(text: str) -> str | None:
    """The name that one letter is, however it is spelled: `x`, `θ`, `theta` or `\\theta`."""
    if len(text) == 1:
        return text if text.isascii() and text.isalpha() else GREEK_NAMES.get(text)
    return words.GREEK_WORDS.get(text.removeprefix("\\"))


def tokenize(text: str, known: Collection[str] = (), numpy: bool = False) -> list[Token]:
    """`known` holds the stems of the names in use: a run of letters is split around them."""
    if len(text) > limits.FORMULA_LENGTH:
        raise LimitError(f"a formula is limited to {limits.FORMULA_LENGTH} characters")
    return _Lexer(text, known, numpy).run()


class _Lexer:
    def __init__(self, text: str, known: Collection[str], numpy: bool) -> None:
        self.text = text
        self.known = known
        self.numpy = numpy
        self.tokens: list[Token] = []
        self.at = 0
        self.spaced = False
        self.bold_until = 0
        self.idle_braces: set[int] = set()

    def run(self) -> list[Token]:
        text, size = self.text, len(self.text)
        while self.at < size:
            match = _PIECE.match(text, self.at)
            assert match is not None
            start, self.at = match.span()
            if match.lastgroup == "space":
                self.spaced = True
            else:
                _READERS[match.lastgroup or ""](self, match.group(), start)
        self.emit("stop", None, size)
        if "{" in text:
            self.tokens = _without_idle_braces(self.tokens)
        if "^" in text and ("'" in text or "prime" in text):
            _lower_primes(self.tokens)
        if "'" in text or "prime" in text:
            _rename_primed_indices(self.tokens)
        if "<" in text:
            _pair_angle_brackets(self.tokens)
        return self.tokens

    def emit(self, kind: str, value: Any, start: int, end: int | None = None) -> None:
        bold = start < self.bold_until
        self.tokens.append(Token(kind, value, start, end or self.at, self.spaced, bold))
        if kind == "unknown":
            self.tokens[-1].spelling = self.text[start : end or self.at]
        self.spaced = False

    def unknown(self, piece: str, start: int) -> None:
        if self.takes_as_shorthand(piece, start):
            return
        following = self.text[self.at : self.at + 20]
        if piece == r"\e" and re.match(r"\s*\^(?!\s*\{?\s*(T|\\top|\())", following):
            self.emit("name", "e", start)  # Euler's number, and no bold vector
            return
        if piece == r"\p" and _GROUP_WITH_SUM.match(self.text, self.at):
            return
        if not following.startswith("{") and (shorthand := _BOLD_SHORTHAND.fullmatch(piece)):
            self.emit("name", shorthand[shorthand.lastindex or 0], start)
            self.tokens[-1].bold = True
            return
        if piece in words.OUT_OF_SCOPE:
            reason = f"{piece} is {words.OUT_OF_SCOPE[piece]}, which matcalc does not handle"
        elif piece.startswith("\\"):
            reason = f"the command {piece} is not defined"
        else:
            reason = f"cannot read {piece!r}"
        self.emit("unknown", reason, start)
        self.tokens[-1].spelling = piece

    def takes_as_shorthand(self, piece: str, start: int) -> bool:
        """A macro of a preamble that we do not have, if its place or its name shows what it is."""
        is_partial = piece in _PARTIAL_SHORTHANDS
        is_raised = re.search(r"\^\s*\{?\s*$", self.text[max(start - 9, 0) : start])
        letters = [name for name in GREEK if len(piece) > 2 and f"\\{name}".startswith(piece)]
        if is_partial and _is_numerator(piece, self.text):
            self.emit("∂", None, start)
        elif dressed := _DRESSED_LETTER.fullmatch(piece):
            for part in sorted(filter(None, dressed.groups()), key=lambda x: x not in ACCENTS):
                self.emit("accent" if part in ACCENTS else "name", part, start)
        elif piece == r"\half":
            self.emit("number", Fraction(1, 2), start)
        elif is_raised and _TRANSPOSE_SHORTHAND.fullmatch(piece):
            self.emit("⊤", None, start)
        elif len(letters) == 1 and piece not in words.OUT_OF_SCOPE and r"\ra" not in self.text:
            self.emit("name", letters[0], start)  # but \la and \ra are angle brackets
        else:
            return False
        return True

    def number(self, piece: str, start: int) -> None:
        may_go_on = self.text.startswith((",", "{"), self.at)
        if may_go_on and (thousands := _THOUSANDS.match(self.text, start)):
            self.at, piece = thousands.end(), re.sub("[{, }]", "", thousands[0])
        elif may_go_on and piece.isdigit() and (comma := self.decimal_comma(start)):
            self.at = comma.end()
            if comma[1] == "," or (len(comma[2]) == 3 and piece != "0"):
                reason = f"{piece},{comma[2]} may be one number or two; a decimal takes a point"
                self.emit("unknown", reason, start)
                return
            piece = f"{piece}.{comma[2]}"
        digits, _, exponent = piece.lower().partition("e")
        if len(piece) > limits.NUMBER_DIGITS or abs(int(exponent or 0)) > limits.NUMBER_DIGITS:
            self.emit("unknown", f"numbers are limited to {limits.NUMBER_DIGITS} digits", start)
        elif "." in piece and re.search(r"[})]\.$", self.text[max(start - 2, 0) : start]):
            self.emit(
                "unknown", f"the dot of {piece} may be a product, as the one before it is", start
            )
        elif piece == "11" and re.match(r"ᵀ|\^\{?\s*(T\b|\\top)", self.text[self.at : self.at + 8]):
            self.at -= 1  # nobody transposes eleven
            self.emit("ones", None, start)
            self.at += 1
            self.emit("ones", None, start + 1)
        elif piece == "1" and start < self.bold_until and self.begins_font():
            self.emit("ones", None, start)
        else:
            is_whole = not exponent and "." not in digits
            self.emit("number", int(piece) if is_whole else Fraction(piece), start)

    def begins_font(self) -> bool:
        """The 1 of a bold 1ₙ is a vector, but not those of a bold x₁ or A⁻¹."""
        return _BOLD_OPENING.search(self.text, max(self.at - 30, 0), self.at - 1) is not None

    def decimal_comma(self, start: int) -> re.Match[str] | None:
        """The rest of 0,5 or 0{,}5. In brackets, and in i = 1,2, a bare comma parts two numbers."""
        comma = _DECIMAL_COMMA.match(self.text, self.at)
        if comma is None or comma[1] != ",":
            return comma
        before = self.text[max(start - 200, 0) : start]
        is_listed = re.search(r"(?:[,_^]|(?<![A-Za-z])[ijk]\s*=)\s*$", before)
        is_enclosed = sum(map(before.count, "([{<⟨")) > sum(map(before.count, ")]}>⟩"))
        return None if is_listed or is_enclosed or "langle" in before else comma

    def sign(self, piece: str, start: int) -> None:
        kind = words.SIGNS.get(piece)
        if kind is None:
            self.other_character(piece, start)
        elif kind == "_":
            self.underscore(start)
        elif piece in ("+=", "-=") and self.text[start - 1 : start] in ("^", "_"):  # x^+=x
            self.at = start + 1
            self.emit(piece[0], None, start)
        elif kind == "*" and self.is_raised_star():
            self.emit("^", None, start)
            self.emit("*", None, start)
        elif kind == "'" and (quoted := _QUOTED.match(self.text, start)):
            self.quoted(quoted, start)
        elif start not in self.idle_braces:
            self.emit(kind, None, start)

    def is_raised_star(self) -> bool:
        """The star of a typed x*, which no factor follows."""
        last = self.tokens[-1].kind if self.tokens and not self.spaced else ""
        ends_bars = _BARS.match(self.text, self.at) and self.is_in_bars()
        return last == "name" and bool(ends_bars or _NO_FACTOR.match(self.text, self.at))

    def quoted(self, match: re.Match[str], start: int) -> None:
        self.at = match.end()
        if match[2] in ("fro", "nuc", "inf"):
            self.word_token(match[2], start, self.at)
        else:
            self.emit("text", match[2], start)

    def other_character(self, piece: str, start: int) -> None:
        if piece in GREEK_NAMES:
            self.letter(GREEK_NAMES[piece], start)
        elif piece in words.FRACTIONS:
            self.emit("number", Fraction(unicodedata.numeric(piece)).limit_denominator(8), start)
        elif piece in _ACCENT_NAMES:
            self.emit("mark", _ACCENT_NAMES[piece], start)
        elif piece in words.IGNORED or piece == "\u20d7":
            self.spaced = True
        elif piece == "⋆":
            self.emit("mark", "star", start)
        elif piece == ".":
            self.emit(".", None, start)
        elif quoted := _QUOTED.match(self.text, start):
            self.quoted(quoted, start)
        elif piece not in words.OUT_OF_SCOPE and (plain := self.decomposed(piece)):
            is_bold = "BOLD" in unicodedata.name(piece, "")
            for token in tokenize(plain)[:-1]:
                self.emit(token.kind, token.value, start)
                self.tokens[-1].bold = is_bold
        else:
            self.unknown(piece, start)

    @staticmethod
    def decomposed(piece: str) -> str:
        """Styled, full-width and accented letters, as pasted from a PDF, in their plain form."""
        plain = unicodedata.normalize("NFKD", piece)
        is_raised = unicodedata.decomposition(piece).startswith(("<super>", "<sub>"))
        return "" if plain == piece or is_raised else plain

    def letter(self, stem: str, start: int) -> None:
        """A name, with the digits that follow it at once as its subscript: W1 is W₁."""
        self.emit("name", stem, start)
        if not self.text[self.at : self.at + 1].isdigit():
            return
        after_script = len(self.tokens) > 1 and self.tokens[-2].kind in ("^", "_", "frac")
        if not after_script and (digits := _DIGITS.match(self.text, self.at)):
            self.at = digits.end()
            self.emit("_", "joined", digits.start())
            self.number(digits.group(), digits.start())

    def underscore(self, start: int) -> None:
        following = self.text[self.at : self.at + 1]
        if not (
            following.isalnum() or following in ("{", "\\", "*", "(", "∞") or self.is_sign_label()
        ):
            if "\\" not in self.text:
                return  # lambda_
            self.emit("_", None, start)
            return
        self.emit("_", None, start)
        run = _PLAIN_SUBSCRIPT.match(self.text, self.at)
        if run is None or "\\" in self.text:
            return
        label = run.group()
        is_scripted = self.text[run.end() : run.end() + 1] == "_" and label not in MARKS
        if is_scripted and len(label) == 2 and self.text[run.end() + 1 :].startswith(label[0]):
            self.at += 1  # d_nu_n has no ν
            self.emit("name", label[0], run.start())
        elif len(label) > 1 and self.are_scripts(label) and not is_scripted:
            self.script([("name", letter) for letter in label], run.start(), run.end())
        elif (
            self.numpy
            or self.follows_word()
            or (len(label) > 2 and label.islower() and not is_scripted)
        ):
            self.at = run.end()
            if self.tokens[-2:-1] and self.tokens[-2].kind in ("∇", "∂", "∇²"):
                self.at = run.start()
            else:
                self.emit("name", label, run.start())

    def are_scripts(self, letters: str) -> bool:
        """A_ij, f_xy, and r_nk under sums over n and k, have two scripts; but a_ix is aᵢx."""
        if set(letters) <= set("ijkl"):
            return True
        stem = self.tokens[-2].value if self.tokens[-2:-1] else ""
        if len(letters) == 2 and set(letters) <= set("xyzt") and stem in tuple("fghuvzFL"):
            return True
        return len(letters) == 2 and set(letters) <= self.summed_letters

    @functools.cached_property
    def summed_letters(self) -> set[str]:
        return set(re.findall(r"(?:sum|Σ|∑)_[{(]?([a-z])", self.text))

    def follows_word(self) -> bool:
        """All of SQUARE_FEET is one name, while x_iAy is a product."""
        stem = (
            self.tokens[-2].value if self.tokens[-2:-1] and self.tokens[-2].kind == "name" else ""
        )
        return len(stem) > 1 and stem in self.known and stem not in words.GREEK_WORDS

    def is_sign_label(self) -> bool:
        """B_+ is a name, but lambda_+x is a sum."""
        return (
            self.text[self.at : self.at + 1] == "+"
            and bool(self.tokens)
            and self.tokens[-1].value != "lambda"
        )

    def script(self, items: list[tuple[str, Any]], start: int, end: int) -> None:
        self.at = end
        for kind, value in [("{", None), *items, ("}", None)]:
            self.emit(kind, value, start)

    def superscript(self, piece: str, start: int) -> None:
        if piece == "ᵀ":
            self.emit("^", None, start)
            self.emit("⊤", None, start)
        else:
            self.raised("^", "".join(words.SUPERSCRIPTS[c] for c in piece), start)

    def subscript(self, piece: str, start: int) -> None:
        self.raised("_", " ".join(_LOWERED[c] for c in piece), start)

    def raised(self, sign: str, plain: str, start: int) -> None:
        self.emit(sign, None, start)
        inside = tokenize(re.sub(r"(?<=\d) (?=\d)", "", plain) if " " in plain else plain)[:-1]
        self.script([(token.kind, token.value) for token in inside], start, self.at)

    def word(self, piece: str, start: int) -> None:
        if piece == "t" and "%*%" in self.text and self.text[self.at : self.at + 1] == "(":
            self.emit("function", "transpose", start)  # R's
            return
        if piece == "in" and _BELOW_A_SUM.search(self.text, max(0, start - 20), start):
            self.emit("∈", None, start)
            return
        if len(piece) == 1:
            self.letter(piece, start)
            return
        library, _, run = piece.rpartition(".")
        if library and run not in _WORDS and run not in ("e", "newaxis"):
            self.emit("unknown", f"unknown function {piece}", start)
            return
        if not self.is_name(run) and (digits := _NUMBERED_CALL.match(self.text, self.at)):
            self.at = digits.end()
            self.emit("unknown", f"unknown function {piece}{digits[0]}", start)
            return
        if self.tokens and self.tokens[-1].kind == "^" and piece[0] == "T" and not library:
            self.at = start + 1  # r^Tr is rᵀr
            self.letter("T", start)
            return
        if self.numpy and piece[0] == "d" and self.is_in_derivative(start):
            self.at = start + 1
            self.letter("d", start)
            return
        pieces = [run] if library or self.numpy else self.split(run, start)
        for part in pieces[:-1]:
            self.word_token(part, start, start + len(part))
            start += len(part)
        if self.is_name(pieces[-1]):
            self.letter(words.GREEK_WORDS.get(pieces[-1], pieces[-1]), start)
        else:
            self.word_token(pieces[-1], start, self.at)

    def is_in_derivative(self, start: int) -> bool:
        """In NumPy's notation dL is one name, except in dL/dW."""
        return any(start in (m.start(), m.start(1)) for m in _LEIBNIZ.finditer(self.text))

    def is_name(self, word: str) -> bool:
        is_operation = self.numpy and words.FUNCTION_WORDS.get(word) in OPERATIONS
        if is_operation and not re.search(rf"{word}\s*\(", self.text):
            return True  # in code, an `adj` that is never called is an adjacency matrix
        is_special = word in words.FUNCTION_WORDS or word in words.OPERATOR_WORDS
        is_special &= word not in ("div", "curl") or self.has_argument()
        return word in self.known or not (is_special or word in words.OUT_OF_SCOPE)

    def word_token(self, word: str, start: int, end: int) -> None:
        if self.is_name(word):
            self.emit("name", words.GREEK_WORDS.get(word, word), start, end)
        elif word in words.FUNCTION_WORDS:
            self.emit("function", words.FUNCTION_WORDS[word], start, end)
        elif word in words.OPERATOR_WORDS:
            for kind in words.OPERATOR_WORDS[word].split():
                self.emit(kind, None, start, end)
        else:
            self.unknown(word, start)

    def split(self, run: str, start: int) -> list[str]:
        """`Xtheta` is X·theta and `abc` is a·b·c, but `weights` is one name."""
        if run in _RARE_FUNCTIONS and run not in self.known and not self.has_argument():
            return list(run)
        if run in self.known or run in _WORDS or run in words.OUT_OF_SCOPE:
            return [run]
        pieces: list[str] = []
        at = 0
        while at < len(run):
            end = min(len(run), at + _LONGEST_WORD)
            while (
                end > at + 1 and run[at:end] not in _INNER_WORDS and run[at:end] not in self.known
            ):
                end -= 1
            pieces.append(run[at:end])
            at = end
        return [run] if self.is_one_word(run, pieces, start) else pieces

    def has_argument(self) -> bool:
        """Whether the word just taken can be applied to what follows: not the tg of f(x − tg)."""
        closes_bars = self.is_in_bars() and _BARS.match(self.text[self.at : self.at + 20].lstrip())
        return not (closes_bars or _NO_ARGUMENT.match(self.text, self.at))

    def is_in_bars(self) -> bool:
        return len(_BARS.findall(self.text, 0, self.at)) % 2 == 1

    def is_one_word(self, run: str, pieces: list[str], start: int) -> bool:
        if self.text[start - 1 : start] in ("^", "_"):
            return False
        is_called = self.text[self.at : self.at + 1] == "(" or self.text.startswith(
            "\\left(", self.at
        )
        if run in ("axis", "dim") and self.text[self.at :].lstrip().startswith("="):
            return True
        if _ACRONYM.fullmatch(run) or (is_called and _CAMEL_CASE.fullmatch(run)):
            return True
        if run.isupper() and _TWO_ARGUMENTS.match(self.text, self.at):  # CE(y, ŷ)
            return not any(self.is_symbol(letter, run) for letter in run)
        if len(run) == 2 and not is_called:
            return False
        if re.fullmatch(r"[^\WdDJH]f|[^aeiou]{2,5}(sin|cos)", run):  # hf(x, y) and mglsin(θ)
            return False
        letters = [piece for piece in pieces if len(piece) == 1]
        if not run[1:].islower() or (len(run) == 2 and run[0] == "d"):
            return False
        if not letters:
            return is_called and pieces[0] in FUNCTIONS and pieces[-1] == "inv"  # erfinv
        if len(letters) < len(pieces):
            # A function's name is followed by its argument (sinx), or follows a coefficient (xlog).
            if len(letters) > 2 or run in ("cost", "const", "acot"):
                return True
            if not is_called or (len(letters) == 1 and pieces[-1] in _OFTEN_GLUED):
                return False
            if pieces[0] in words.FUNCTION_WORDS and pieces[-1] not in words.FUNCTION_WORDS:
                return True
            return not all(
                one.isupper() or one in "xyz" or self.is_symbol(one, run) for one in letters
            )
        if (any if len(run) == 2 else all)(self.is_symbol(letter, run) for letter in run):
            return False
        is_exponential = run.endswith("e") and self.text[self.at : self.at + 1] == "^"
        if set((run[:-1] if is_exponential else run).lower()) <= set("abcdpquvwxyz"):
            return False
        return is_called or (len(run) > 3 and any(vowel in run for vowel in "aeiou"))

    def is_symbol(self, letter: str, run: str) -> bool:
        """Whether the letter is known, or stands in the text outside this word."""
        return letter in self.known or any(letter in one for one in self.short_words - {run})

    @functools.cached_property
    def short_words(self) -> set[str]:
        return set(re.findall(r"(?<![A-Za-z\\])[A-Za-z]{1,2}(?![A-Za-z])", self.text)) - _WORDS

    def command(self, piece: str, start: int) -> None:
        word = piece[1:]
        pair = word.endswith("binom") and _TWO_COUNTS.match(self.text, self.at)
        if kind := words.SIGNS.get(piece):
            self.emit(kind, None, start)
            if kind == "\\\\" and (gap := _ROW_GAP.match(self.text, self.at)):
                self.at = gap.end()
            elif kind == "frac" and (digits := _TWO_DIGITS.match(self.text, self.at)):
                self.at = digits.end()
                for place in (1, 2):
                    self.emit("number", int(digits.group(place)), *digits.span(place))
        elif word in ("imath", "jmath"):
            self.emit("name", word[0], start)
        elif word in words.GREEK_WORDS:
            self.emit("name", words.GREEK_WORDS[word], start)
        elif piece in words.IGNORED:
            self.spacing(piece, start)
        elif piece in words.BOLD_FONTS or piece in words.WORD_FONTS or piece in words.LETTER_FONTS:
            self.font(piece, start)
        elif piece in words.ACCENT_COMMANDS:
            self.emit("accent", words.ACCENT_COMMANDS[piece], start)
        elif pair and int(pair[1]) >= int(pair[2]):  # otherwise it is a column
            self.at = pair.end()
            self.emit("{", None, start)
            self.emit("number", math.comb(int(pair[1]), int(pair[2])), start)
            self.emit("}", None, start)
        elif word in ("begin", "end"):
            self.environment(word, start)
        elif word == "bf":
            self.bold_until = self.text.find("}", self.at) % (len(self.text) + 1)
        elif word in words.FUNCTION_WORDS:
            self.emit("function", words.FUNCTION_WORDS[word], start)
        elif word in ("lfloor", "lceil"):
            self.unknown(piece, start)
            self.emit("{", None, start)
        elif len(word) == 1 and word != "%" and self.tokens and not (self.is_tex or self.spaced):
            self.at = start + 1
            self.emit("\\", None, start)
        else:
            self.unknown(piece, start)

    @functools.cached_property
    def is_tex(self) -> bool:
        """Otherwise a backslash may be MATLAB's."""
        return re.search(r"\\[A-Za-z]{2}|[{}]", self.text) is not None

    def spacing(self, piece: str, start: int) -> None:
        if piece not in (r"\left", r"\right"):
            self.spaced = self.spaced or not piece[1:].lower().startswith("big")
        elif null := _NULL_DELIMITER.match(self.text, self.at):
            self.at = null.end()
        elif self.text[self.at : self.at + 1] in ("<", ">"):
            self.at += 1
            self.emit("⟨" if piece == r"\left" else "⟩", None, start)

    def font(self, piece: str, start: int) -> None:
        argument = _ARGUMENT.match(self.text, self.at)
        if piece in words.BOLD_FONTS:
            end = argument.end() - bool(argument[1]) if argument else self.group_end()
            self.bold_until = max(self.bold_until, end)
            inside = self.text[self.at : end]
            if inside[:1] == "{" and (inside.count("(") != inside.count(")") or inside[-1] == "/"):
                self.idle_braces |= {self.at, end}  # they only show where the font ends
        if argument is None:
            return
        content = (argument.group(1) or argument.group(2) or "").strip()
        is_blackboard = piece in (r"\mathbb", r"\mathds", r"\mathbbm")
        if piece in words.WORD_FONTS and content.isalpha() and self.is_word(content, piece):
            self.at = argument.end()
            self.word_token(content, start, self.at)
        elif "g" in content and (joined := _SPACING.sub("", content)) in ("argmin", "argmax"):
            self.at = argument.end()
            self.unknown(joined, start)
        elif piece.startswith((r"\text", r"\mbox")) and re.search(r"[A-Za-z] +[A-Za-z]", content):
            self.at = argument.end()
            self.emit("unknown", "there are words inside the formula", start)
        elif is_blackboard and content == "1":
            self.at = argument.end()
            self.emit("ones", None, start)
        elif (
            is_blackboard
            and content in _BLACKBOARD
            and not _RAISED_LIKE_MATRIX.match(self.text, argument.end())
        ):
            self.at = argument.end()
            self.sign(_BLACKBOARD[content], start)
        elif content in words.GREEK_WORDS or len(content) == 1 or content[1:] in words.GREEK_WORDS:
            # One letter: its token covers the command too, so that edits keep the font.
            self.at = argument.end()
            if stem := stem_of(content):
                self.emit("name", stem, start)
            for token in () if stem else tokenize(content)[:-1]:
                is_ones = token.value == 1 and piece in words.BOLD_FONTS
                self.emit("ones" if is_ones else token.kind, token.value, start)
        elif not content:
            self.at = argument.end()

    @staticmethod
    def is_word(content: str, font: str) -> bool:
        """`\\mathrm{tr}` and `\\text{RSS}` are words, but `\\mathrm{Ax}` is a product."""
        return content.isascii() and (
            len(content) != 2 or content in _WORDS or content.islower() or "math" not in font
        )

    def group_end(self) -> int:
        depth = 0
        for at in range(self.at, len(self.text)):
            depth += {"{": 1, "}": -1}.get(self.text[at], 0)
            if depth == 0 and self.text[at] == "}":
                return at
        return self.at

    def environment(self, word: str, start: int) -> None:
        argument = _ARGUMENT.match(self.text, self.at)
        name = (argument and argument.group(1)) or ""
        self.at = argument.end() if argument else self.at
        has_columns = word == "begin" and (name == "array" or name.endswith("matrix*"))
        if has_columns and (columns := _COLUMNS.match(self.text, self.at)):
            self.at = columns.end()
        self.emit(word, name.rstrip("*"), start)


@functools.lru_cache(maxsize=8)
def _is_numerator(piece: str, text: str) -> bool:
    return re.search(r"frac\s*\{\s*" + re.escape(piece), text) is not None


def _without_idle_braces(tokens: list[Token]) -> list[Token]:
    """c{_{1}} is c_{1}, A{}^T is A^T, {∇} is ∇, and x^{*T} is x^*^{T}."""
    kept: list[Token] = []
    is_dropped: list[bool] = []  # for each open brace
    for token, following in itertools.zip_longest(tokens, tokens[1:]):
        if token.kind == "{":
            is_attached = bool(kept) and kept[-1].kind in ("name", "}", ")", "]", "'")
            is_empty = following.kind == "}" and is_attached and kept[-1].kind != "}"
            is_doubled = following.kind == "∂" and [x.kind for x in kept[-1:]] == ["{"]
            is_dropped.append(
                is_empty or is_doubled or (is_attached and following.kind in ("_", "^", "'"))
            )
            if is_dropped[-1]:
                continue
        elif token.kind == "}" and is_dropped and is_dropped.pop():
            kept[-1].end = token.end
            continue
        elif token.kind == "}" and kept[-2:-1] and kept[-2].kind == "{" and _is_operator(kept[-1]):
            del kept[-2]
            continue
        elif (
            token.kind == "*"
            and [one.kind for one in kept[-2:]] == ["^", "{"]
            and (following.kind in ("⊤", "number") or following.value == "T")
        ):
            kept[-1:] = [token, Token("^", None, token.end, token.end), kept[-1]]
            continue
        kept.append(token)
    return kept


def _is_operator(token: Token) -> bool:
    return token.kind in ("∇", "∂", "∑", "∏", "‖", "|") or token.spelling in words.OUT_OF_SCOPE


def _lower_primes(tokens: list[Token]) -> None:
    """x^{\\prime} is x′, and x^{\\prime 2} is x′²."""
    for at in reversed(range(len(tokens) - 2)):
        if tokens[at].kind != "^":
            continue
        if tokens[at + 1].kind == "'":
            del tokens[at]
        elif tokens[at + 1].kind == "{":
            primes = list(itertools.takewhile(lambda one: one.kind == "'", tokens[at + 2 : at + 6]))
            end = at + 2 + len(primes)
            if primes and tokens[end].kind == "}":
                primes[-1].end = tokens[end].end
                tokens[at : end + 1] = primes
            elif primes:
                tokens[at:end] = [*primes, *tokens[at : at + 2]]


def _rename_primed_indices(tokens: list[Token]) -> None:
    """The c′ of a sum over c′ is an index of its own, and so gets a letter of its own."""
    spelled = [token.value or token.kind for token in tokens]
    if "∑" not in spelled:
        return
    unused = [letter for letter in "lsrqp" if letter not in spelled]
    primed = dict.fromkeys(
        spelled[at + 3]
        for at in range(len(tokens) - 4)
        if spelled[at : at + 3] == ["∑", "_", "{"] and spelled[at + 4] == "'"
    )
    letters = dict(zip(primed, unused, strict=False))
    for at in reversed(range(len(tokens) - 1)):
        if tokens[at].kind == "name" and spelled[at] in letters and spelled[at + 1] == "'":
            tokens[at].value, tokens[at].end = letters[spelled[at]], tokens.pop(at + 1).end


def _pair_angle_brackets(tokens: list[Token]) -> None:
    """<u, v> is an inner product; 0 < a, b > 0 is not."""
    opener, has_comma = None, False
    for token, following in itertools.pairwise(tokens):
        if token.kind == ">" and opener and has_comma and following.kind != "number":
            opener.kind, token.kind = "⟨", "⟩"
        if token.kind in words.RELATIONS or token.kind == "⟩":
            opener, has_comma = token if token.kind == "<" else None, False
        has_comma |= token.kind == ","


_READERS = {
    "word": _Lexer.word,
    "command": _Lexer.command,
    "number": _Lexer.number,
    "superscript": _Lexer.superscript,
    "subscript": _Lexer.subscript,
    "sign": _Lexer.sign,
}
