"""What a sentence says about its symbols: "Let A be a symmetric n×n matrix"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from matcalc.documents import decompositions, distributions, signs
from matcalc.documents.glossary import in_english
from matcalc.documents.located import MATH
from matcalc.documents.records import SUMS_TO_ONE, DependsOn, Fact, Parts, Place, Relationship
from matcalc.expr.properties import Property as P

Statement = Fact | Parts | DependsOn | Relationship


class Mention(NamedTuple):
    """A piece of mathematics within a sentence."""

    text: str
    place: Place


_ADJECTIVES: dict[str, tuple[str, ...]] = {
    r"(?:skew|anti)[- ]?symmetric|skew": (P.SKEW,),
    r"positive[- ]semi[- ]?definite|semi[- ]?positive[- ]definite|non-?negative[- ]definite"
    r"|psd|p\.s\.d\.?": (P.POSITIVE_SEMIDEFINITE,),
    r"positive[- ]definite|spd|pd": (P.POSITIVE_DEFINITE,),
    r"negative[- ]semi[- ]?definite": (P.NEGATIVE_SEMIDEFINITE,),
    r"negative[- ]definite": (P.NEGATIVE_DEFINITE,),
    r"symmetric(?:al)?|hermitian": (P.SYMMETRIC,),
    r"upper[- ]triangular": (P.UPPER_TRIANGULAR,),
    r"lower[- ]triangular": (P.LOWER_TRIANGULAR,),
    r"triangular": (P.TRIANGULAR,),
    r"diagonal": (P.DIAGONAL,),
    r"orthogonal project(?:ion|or)": (P.SYMMETRIC, P.IDEMPOTENT),
    r"idempotent|projection(?= matri)|projector": (P.IDEMPOTENT,),
    r"invertible|non-?singular": (P.INVERTIBLE,),
    r"full[- ]row[- ]rank|(?:linearly )?independent rows": (P.FULL_ROW_RANK,),
    r"full[- ](?:column[- ])?rank|(?:linearly )?independent columns": (P.FULL_COLUMN_RANK,),
    r"orthonormal rows": (P.ORTHONORMAL_ROWS,),
    r"orthonormal columns|orthonormal(?= matri)|unit(?:[- ](?:length|norm))?(?= vector)": (
        P.ORTHONORMAL_COLUMNS,
    ),
    r"orthogonal|unitary|(?:rotation|permutation)(?= matri)": (P.ORTHOGONAL,),
    r"(?:variance-)?covariance": (P.SYMMETRIC, P.POSITIVE_SEMIDEFINITE),
    r"(?:gram|kernel)(?= matri)|(?:graph )?laplacian": (P.POSITIVE_SEMIDEFINITE,),
    r"hessian": (P.SYMMETRIC,),
    r"precision(?= matri)": (P.POSITIVE_DEFINITE,),
    r"one[- ]hot(?: encoded)?": (P.BINARY, SUMS_TO_ONE),
    r"probability(?= vector| distribution)": (P.NONNEGATIVE, SUMS_TO_ONE),
    r"integers?|whole numbers?": (P.INTEGER,),
    r"non-?negative": (P.NONNEGATIVE,),
    r"positive": (P.POSITIVE,),
    r"negative": (P.NEGATIVE,),
}
_NOUNS = {
    "matrix": r"matrix|matrices",
    "vector": r"vectors?",
    "scalar": r"scalars?|(?:real )?numbers?|reals|step[- ]size|learning rate",
    "": r"constants?|square|real|data|parameters?",
}
_OF_ENTRIES = (P.INTEGER, P.POSITIVE, P.NONNEGATIVE, P.NEGATIVE, P.BINARY, SUMS_TO_ONE)
_PROPERTIES = list(_ADJECTIVES.values())
_PHRASE = re.compile(
    "(?:"
    + "|".join(f"(?P<adjective{index}>{pattern})" for index, pattern in enumerate(_ADJECTIVES))
    + "".join(f"|(?P<noun{name}>{pattern})" for name, pattern in _NOUNS.items())
    + r")(?![\w-])|(?P<symbol>⟦\d+⟧)|(?P<size>⟪[^⟫]*⟫)|(?P<word>[\w'-]+|[,;:()])"
)
_WORTH_READING = re.compile(
    "|".join(
        [
            *_ADJECTIVES,
            *_NOUNS.values(),
            "⟪|row|column|entr|element|component|function|depend",
            "perpendicular|commute|mean|average",
        ]
    )
)
_FILLERS = re.compile(r"an?|the|also|both|all|each|some|now|still|always|again|just|strictly")
_GENERAL = re.compile(r"any|arbitrary|general|generic")
_VERBS = re.compile(r"is|are|be|being|has|have|having|denotes?|represents?|:")
_PLURAL = ("are", "be", "have", "denote", ":", "vectors", "matrices", "scalars")
_AUXILIARIES = re.compile(r"to|must|will|which|that|assumed|supposed|taken|known|as|[,(]")
_STOPS = re.compile(
    r"of|in|on|for|to|from|by|with|at|as|that|which|whose|where|when|if|then|so|since|because|we"
    r"|such|is|are|be|was|has|have|let|it|this|its|between|given|defined|satisfying|containing|but"
    r"|gives|suppose|assume|consider|take|using|than|into|along|over|under|times|[;:]|[\u4e00-\u9fff].*"
)
_NEGATION = re.compile(r"not|no|never|nor|neither|non-.*|\w+n't|asymmetric|nonsymmetric|singular")
_DOUBT = re.compile(
    r"(?:^|, )(?:is|are) $|"
    r"(?:whether|unless|(?:show|prove|verify|check)(?: that)?|not true that)(?: the \w+)? $"
)
_OBJECT = re.compile(r"\b(?:of|to|on|by|in|between) (?:the |an? )?(?:matrix |vector )?$")
_IN_PASSING = re.compile(r"\b(?:if|when|recall|note|in general)\b")

_DIMENSION = r"\{?\(?\s*([A-Za-z](?:_\{?\w\}?)?|\d+)\s*\)?\}?"
_SIZE = re.compile(rf"\(?{_DIMENSION}\s*(?:\\times|×|x|-?by-?)\s*{_DIMENSION}\)?")
_SPACE = re.compile(r"(?:\\mathbb\s*\{?R\}?|\\R|ℝ|R)\^(.+)")
_DECORATED = re.compile(
    r"\\(?:math[a-z]+|bm|boldsymbol|pmb|bf|vec|(?:wide)?(?:hat|tilde)|bar|overline)(?![A-Za-z])"
    r"|[{}\s]"
)
_SYMBOL = re.compile(
    r"(\\[A-Za-z]+|[^\W\d]|[A-Za-z][a-z]{1,6})[\u0300-\u036f]?\d*"
    r"(?:_.{1,8}|\^\(.\)|\^?\*)*"
)
_VALUE_OF_FUNCTION = re.compile(r"(\\?[A-Za-z]+|\w)\(\\?\w+\)")
_LIST = r"⟦\d+⟧(?:(?: ?,| and| ?, and) ⟦\d+⟧){0,20}"
_WHICH = r"(?:\S+?-?th |the )?(?P<which>row|column|entr(?:y|ies)|element|component)s?"
_PARTS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<whole>⟦\d+⟧)(?: (?:be|is|denotes?) [^⟦]{0,50}?)? ?,? "
        r"(?:has|have|with|whose) (?:its )?"
        rf"(?:⟦\d+⟧ ?-?th )?{_WHICH} (?:are |is |given by |equal to )?(?P<part>⟦\d+⟧)",
        rf"(?P<part>⟦\d+⟧) (?:is|are|be|denotes?|for) the (?:⟦\d+⟧ ?-?(?:th)? )?{_WHICH} of"
        r" (?:the )?(?:\w+ ){0,2}(?P<whole>⟦\d+⟧)",
        rf"{_WHICH} of (?P<whole>⟦\d+⟧) (?:is|are|be|by) (?P<part>⟦\d+⟧)",
    )
]
_DEPENDS = re.compile(
    rf"(?P<subjects>{_LIST}) (?:(?:is|are|be) (?:both |all |an? )?(?!not)"
    r"(?:[\w-]+ ){0,2}functions? of"
    r"|(?:(?:is|are|be) (?:[\w-]+ ){1,4}(?:that|which) )?(?:both |all )?depend(?:s|ing)? on)"
    rf" (?:the \w+ )?(?P<variables>{_LIST})"
)
_PAIR = r"⟦(?P<first>\d+)⟧ (?:and|,) ⟦(?P<second>\d+)⟧"
_PERPENDICULAR = r"(?:orthogonal|perpendicular)(?! matri)"
# Relations that are stated in words. The first pattern that fits names the two symbols.
_RELATIONSHIPS = [
    (re.compile(pattern), left, right)
    for pattern, left, right in (
        (rf"{_PAIR} (?:are|be) (?:two )?{_PERPENDICULAR}", "({0})^T ({1})", "0"),
        (
            rf"⟦(?P<first>\d+)⟧ (?:that )?(?:is |be )?{_PERPENDICULAR} to ⟦(?P<second>\d+)⟧",
            "({0})^T ({1})",
            "0",
        ),
        (rf"{_PAIR} commute", "({0}) ({1})", "({1}) ({0})"),
    )
]
_HAS_COVARIANCE = re.compile(r"(has|have|with|⟧(?: ,)?) (?=(?:the )?covariance)")
_MEAN = re.compile(r"⟦(\d+)⟧ (?:is|be|denotes?) (?:the|their) (?:sample )?(?:mean|average)\b")
_OF_PARTS = re.compile(
    r"(columns|rows) of (⟦\d+⟧) (?:are|be) ((?:linearly )?independent|orthonormal)"
)


class _Phrase(NamedTuple):
    kind: str
    text: str
    start: int


@dataclass
class _Description:
    properties: list[str] = field(default_factory=list)
    kind: str = ""
    size: str = ""
    general: bool = False  # "any matrix"
    denied: bool = False  # "not necessarily symmetric"

    def add(self, phrases: Sequence[_Phrase]) -> None:
        for phrase in phrases:
            if phrase.kind.startswith("adjective"):
                self.properties += _PROPERTIES[int(phrase.kind.removeprefix("adjective"))]
            elif phrase.kind.startswith("noun"):
                self.kind = phrase.kind.removeprefix("noun") or self.kind
            elif phrase.kind == "size":
                self.size = phrase.text[1:-1]
            self.general |= bool(_GENERAL.fullmatch(phrase.text))
        if any(phrase.text == "row" for phrase in phrases) and self.kind == "vector":
            self.kind, self.size = "", f"1×{self.size}" if self.size.isalnum() else ""


def statements(prose: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, Statement]]:
    """The facts in a sentence, each with the index of the mention that it is about."""
    if not mentions:
        return
    sentence = numbered(prose, mentions)
    for index, name, words in distributions.facts(sentence, [m.text for m in mentions], subjects):
        yield index, Fact(name, words, mentions[index].place)
        sentence = _HAS_COVARIANCE.sub(r"\1 ; ", sentence)  # and so is none itself
    if re.search(decompositions.WORTH_READING, sentence):
        yield from decompositions.statements(sentence, mentions)
    if not _WORTH_READING.search(sentence):
        return
    yield from _parts(sentence, mentions)
    for match in _DEPENDS.finditer(sentence):
        variables = [
            name for i in _indices(match["variables"]) for name in subjects(mentions[i].text)
        ]
        for index in _indices(match["subjects"]):
            for subject in subjects(mentions[index].text) if variables else ():
                yield index, DependsOn(subject, tuple(variables), mentions[index].place)
    for pattern, left, right in _RELATIONSHIPS:
        for match in pattern.finditer(sentence):
            first, second = (mentions[int(match[which])] for which in ("first", "second"))
            names = [*subjects(first.text)[-1:], *subjects(second.text)[:1]]
            # Two capitals that are "orthogonal" are orthogonal matrices.
            if len(names) == 2 and (right != "0" or not _is_capital(names[0])):
                sides = left.format(*names), right.format(*names)
                yield int(match["first"]), Relationship(sides[0], "=", sides[1], first.place)
                sentence = sentence.replace(match[0], re.sub(r"[a-z]+$", "", match[0]))
    for match in _MEAN.finditer(sentence):
        mention = mentions[int(match[1])]
        if barred := re.fullmatch(r"\\(?:bar|overline)\b\s*(.+)|(.)\u0304", mention.text):
            mean = rf"\frac{{1}}{{n}} \sum_{{i=1}}^n {barred[1] or barred[2]}_i"
            yield int(match[1]), Relationship(mention.text, ":=", mean, mention.place)
    sentence = _OF_PARTS.sub(r"\2 has \3 \1", sentence)
    sentence = re.sub(r"\b(?:known|fixed|given)(?:,| and)(?= [a-z])", "", sentence)
    phrases = [_Phrase(m.lastgroup or "", m[0], m.start()) for m in _PHRASE.finditer(sentence)]
    positions = {phrase.start: position for position, phrase in enumerate(phrases)}
    for group in re.finditer(_LIST, sentence):
        before = sentence[max(0, group.start() - 80) : group.start()]
        start, final = positions[group.start()], positions[sentence.rindex("⟦", 0, group.end())]
        ahead, behind = phrases[max(0, start - 8) : start], phrases[final + 1 : final + 40]
        indices = _indices(group[0])
        described = _subjects_of_verb(indices, behind, mentions)
        # In "the eigenvalues of A are positive", A is not the subject.
        if _OBJECT.search(before) or _DOUBT.search(before):
            described = [] if described[0] == indices[0] else described
        is_plural = bool(ahead) and ahead[-1].text.endswith(("s", "data"))
        is_plural |= bool(ahead) and ahead[-1].kind.startswith("adjective")  # "symmetric A and B"
        for index in indices:
            description = _Description()
            if index == indices[0] or (is_plural and not _has_own_verb(index, indices, behind)):
                _read_before(ahead, description)
            if index in described:
                _read_after(behind, description)
            for fact in _facts(mentions[index], description, bool(_IN_PASSING.search(before))):
                yield index, fact


def _has_own_verb(index: int, indices: list[int], behind: list[_Phrase]) -> bool:
    return index == indices[-1] and bool(behind) and behind[0].text in ("is", "has")


def _subjects_of_verb(
    indices: list[int], behind: list[_Phrase], mentions: Sequence[Mention]
) -> list[int]:
    """Both in "A and B are square", but only the last in "x ∈ ℝⁿ and A is square"."""
    words = [phrase.text for phrase in behind[:3]]
    verb = next((word for word in words if word not in ("to", "must", "will")), "")
    is_verbless = bool(behind) and behind[0].kind.startswith("adjective")  # "Q and R symmetric"
    is_verbless &= all(_is_capital(mentions[index].text) for index in indices)
    if not is_verbless and (verb not in _PLURAL or {"a", "an"} & set(words)):
        return indices[-1:]

    def declared(index: int) -> str:
        found = signs.relations(mentions[index].text)
        return mentions[index].text[found[0].start() :] if found else ""

    # In "let P ∈ ℝⁿˣⁿ and R ∈ ℝᵐˣᵐ be covariance matrices", the plural speaks of both.
    is_of_matrices = any(phrase.text == "matrices" for phrase in behind[:5])
    return [
        index
        for index in indices
        if declared(index) in ("", declared(indices[-1]))
        or (is_of_matrices and re.search(r"×|\\times", declared(index)))
    ]


def numbered(prose: str, mentions: Sequence[Mention]) -> str:
    """The sentence with `⟦3⟧` for its fourth mention, and sizes written out as `⟪m×n⟫`."""
    first, *rest = in_english(re.sub("[⟦⟧⟪⟫]", "", prose)).split(MATH)
    pieces = [first]
    for index, (mention, words) in enumerate(zip(mentions, rest, strict=True)):
        size = _SIZE.fullmatch(mention.text)
        length = re.match(r" ?-? ?(?:dimensional|(?=vector))", words)
        if size and not re.fullmatch(r"[A-Z]x[A-Za-z]", mention.text):
            pieces.append(f" ⟪{_size(size)}⟫ {words}")
        elif length and "-" in words[:2] + "-" * ("dim" in length[0]) and mention.text.isalnum():
            pieces.append(f" ⟪{mention.text}⟫ {words[length.end() :]}")
        elif (space := _SPACE.fullmatch(mention.text)) and pieces[-1].endswith(" in "):
            shape = _SIZE.fullmatch(space[1])
            written = _size(shape) if shape else space[1].strip("{}")
            pieces[-1] = pieces[-1].removesuffix("in ")
            pieces.append(f" ⟪{written}⟫ {words}" if shape or written.isalnum() else words)
        else:
            pieces.append(f" ⟦{index}⟧ {words}")
    sentence = " ".join("".join(pieces).split())
    return re.sub(r"⟦(\d+)⟧ -? ?by ?-? ⟦(\d+)⟧", lambda m: _size_in_words(m, mentions), sentence)


def with_bare_numbers(
    sentence: str, mentions: Sequence[Mention], place: Place
) -> tuple[str, list[Mention]]:
    """In "the eigenvalues are 6 and 1", the numbers are mathematics, though typed as words."""
    found = list(mentions)

    def mention(number: re.Match[str]) -> str:
        found.append(Mention(number[0], place))
        return f"⟦{len(found) - 1}⟧"

    return re.sub(r"(?<= )[-−]?\d+(?=[,.;]?(?: |$))", mention, sentence), found


def _size_in_words(match: re.Match[str], mentions: Sequence[Mention]) -> str:
    size = _SIZE.fullmatch("×".join(mentions[int(index)].text for index in match.groups()))
    return f"⟪{_size(size)}⟫" if size else match[0]


def _size(match: re.Match[str]) -> str:
    return "×".join(re.sub("[{}]", "", side) for side in match.groups())


def _indices(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"⟦(\d+)⟧", text)]


def _is_vocabulary(phrase: _Phrase) -> bool:
    return phrase.kind not in ("word", "symbol")


def _read_before(phrases: list[_Phrase], description: _Description) -> None:
    """As in "for a symmetric matrix A"."""
    if not phrases or not _is_vocabulary(phrases[-1]):
        return
    phrases = [phrase for phrase in phrases if phrase.text not in "()"]
    taken: list[_Phrase] = []
    for phrase in reversed(phrases):
        if _NEGATION.fullmatch(phrase.text) or phrase.text == "or":
            description.denied = "symmetric" in " ".join(p.text for p in (phrase, *taken))
            return
        is_second_noun = phrase.kind in ("nounmatrix", "nounvector") and taken
        if phrase.kind == "symbol" or is_second_noun or _STOPS.fullmatch(phrase.text):
            if _VERBS.fullmatch(phrase.text) and not taken[0].kind.startswith("noun"):
                return  # "since A is symmetric B = …" says nothing of B
            break
        taken.insert(0, phrase)
        if phrase.text in ("a", "an", "the", "any", "some", "every", "and", ","):
            break
    if phrases[-1].text not in ("positive", "negative", "diagonal", "number") or len(taken) > 1:
        description.add([p for p in taken if p.text not in ("number",) or len(taken) > 2])


def _read_after(phrases: list[_Phrase], description: _Description) -> None:
    """As in "A is symmetric and invertible", or "X, of full column rank"."""
    start = 0
    while start < len(phrases) and _AUXILIARIES.fullmatch(phrases[start].text):
        start += 1
    if start == len(phrases):
        return
    opening = phrases[start]
    if _VERBS.fullmatch(opening.text) or opening.text in ("of", "with"):
        start += 1
        must_be_known = opening.text in ("of", "with", ":")
    elif opening.text in ("a", "an", "the") or (start < 2 and _is_vocabulary(opening)):
        must_be_known = True
    else:
        return
    group: list[_Phrase] = []
    rest = [*phrases[start:], _Phrase("word", ";", 0)]
    for position, phrase in enumerate(rest):
        following = rest[min(position + 1, len(rest) - 1)]
        if _NEGATION.fullmatch(phrase.text):
            description.denied |= any("symmetric" in p.text for p in rest[position : position + 4])
            _accept(group, description, must_be_known)
            return
        if phrase.text == "or" or (phrase.text in ("to", "between") and _ends_in_relation(group)):
            return
        goes_on = phrase.text in ("and", ",", "but", "(", ")") or (
            phrase.text in ("of", "with", "has", "have", "is") and _describes_whole(following)
        )
        starts_clause = phrase.text == "the" and any(map(_is_vocabulary, group))
        if goes_on or starts_clause or phrase.kind == "symbol" or _STOPS.fullmatch(phrase.text):
            if phrase.kind == "symbol" and position > len(group):
                return  # "A is symmetric and vector b …": these words are about the next symbol
            if not _accept(group, description, must_be_known) or not goes_on:
                return
            group, must_be_known = [], True
        elif phrase.text not in ("size", "dimension", "dimensions", "shape"):
            group.append(phrase)


def _describes_whole(phrase: _Phrase) -> bool:
    return phrase.kind == "size" or bool(
        re.search("rank|columns|rows|size|dimension|shape", phrase.text)
    )


def _ends_in_relation(group: list[_Phrase]) -> bool:
    return bool(group) and group[-1].text in ("orthogonal", "covariance")


def _accept(group: list[_Phrase], description: _Description, must_be_known: bool) -> bool:
    """Take in a run of words if it ends in one that we know: not "a diagonal entry"."""
    group = [phrase for phrase in group if not _FILLERS.fullmatch(phrase.text)]
    if not group:
        return True
    unknown = [p for p in group if not _is_vocabulary(p) and not _GENERAL.fullmatch(p.text)]
    if group[-1] in unknown or len(unknown) > (1 if must_be_known else 3):
        return False
    if unknown and not any(p.kind.startswith("noun") or p.text == "covariance" for p in group):
        return False  # "almost symmetric", "block diagonal"
    if any(phrase.text in ("block", "cross", "almost", "nearly") for phrase in unknown):
        return False
    description.add(group)
    return True


def subjects(text: str) -> list[str]:
    r"""The symbols that a mention is about: `A` in `A \in \mathbb{R}^{n \times n}` or `A = QR`."""
    found = signs.relations(text)
    head = text[: found[0].start()] if found else text
    cuts = [-1, *(m.start() for m in re.finditer(",", signs.outline(head))), len(head)]
    names = [head[start + 1 : end].strip() for start, end in pairwise(cuts)]
    if any(re.fullmatch(r"\\[lc]?dots|\.\.\.|…", name) for name in names):
        names = [re.sub(r"(?<=[_({])[01](?=[)}]*$)", "i", names[0])]
    return [name for name in names if _SYMBOL.fullmatch(_DECORATED.sub("", name))]


def _is_capital(name: str) -> bool:
    letter = re.search(r"[^\W\d]", _DECORATED.sub("", name))
    return bool(letter and letter[0].isupper())


def _facts(mention: Mention, description: _Description, in_passing: bool) -> Iterator[Fact]:
    names = subjects(mention.text)
    if (
        not names
        and _VALUE_OF_FUNCTION.fullmatch(mention.text)
        and (description.size or description.kind)
    ):
        yield Fact(mention.text, description.size or description.kind, mention.place)
        return
    is_expression = not names and not signs.relations(mention.text)
    if is_expression and re.search(r"[∇∂]|\\nabla|\\partial|\\frac|\w\(|^[\d.]", mention.text):
        return
    for name in [mention.text] if is_expression else names:
        is_matrix = description.kind == "matrix" or "×" in description.size
        is_matrix |= not description.kind and _is_capital(name)
        properties = [
            one
            for one in dict.fromkeys(description.properties)
            if (one in _OF_ENTRIES) != is_matrix or (one is P.ORTHONORMAL_COLUMNS)
        ]
        if is_matrix and {P.BINARY, SUMS_TO_ONE} <= set(description.properties):
            properties.append("one-hot rows or columns")
        if description.denied:
            properties = [one for one in properties if "definite" not in one]
        size = description.size if is_matrix == ("×" in description.size) else ""
        kind = "" if description.kind == "matrix" and properties else description.kind
        words = " ".join([size or kind, *properties]).strip()
        resets = (description.denied or (description.general and is_matrix)) and not in_passing
        if properties if is_expression else words or resets:
            yield Fact(name, words, mention.place, resets and not is_expression)


def _parts(sentence: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, Parts]]:
    kinds: dict[str, Literal["rows", "columns", "entries"]] = {"row": "rows", "column": "columns"}
    for pattern in _PARTS:
        for match in pattern.finditer(sentence):
            (whole,), (index,) = _indices(match["whole"]), _indices(match["part"])
            part = mentions[index].text
            part = (
                next(iter(subjects(part)), part)
                if re.search(r"[,=∈]|\\in\b", signs.outline(part))
                else part
            )
            for subject in subjects(mentions[whole].text):
                which = kinds.get(match["which"], "entries")
                yield whole, Parts(subject, part, which, mentions[whole].place)
