"""Decompositions and eigenvectors that are named in prose: "Let X = UΣVᵀ be the SVD"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from matcalc.documents.passages import Passage
from matcalc.documents.records import Cue, Fact, Formula, Item, Parts, Place, Relationship, Scope
from matcalc.expr.properties import Property as P

if TYPE_CHECKING:
    from matcalc.documents.facts import Mention, Statement

WORTH_READING = (
    r"eigen|singular value|svd|\bqr\b|cholesky"
    r"|decomposition|factori[sz]ation|spectral|diagonali[sz]"
)

_FONT = re.compile(r"\\(?:mathbf|mathrm|bm|boldsymbol|mathsf)\s*(?:\{([^{}]*)\}|(\\?\w))")
_NAME = r"(?:\\(?:Sigma|Lambda|Gamma|Phi|Psi)(?![a-z])|[A-ZΣΛΓΦΨ])(?:_\w|_\{\w+\})?"
_TURNED = r"(?:\^\s*\{?\s*(?:T|\\top|\\intercal|\*)\s*\}?|[ᵀ'])"
_INVERTED = r"(?:\^\s*\{?\(?-1\)?\}?|⁻¹)"
_FACTOR = re.compile(rf"\s*(?P<name>{_NAME})(?:(?P<turned>{_TURNED})|(?P<inverted>{_INVERTED}))?")
_CUSTOMARY_SVD = re.compile(rf"(?<![a-z{{] )U\s*(?:\\Sigma|Σ)\s*V{_TURNED}")
_KINDS = {
    "svd": r"\bsvd\b|singular[- ]value decomposition",
    "eigen": r"eigen(?:value)?[- ]?decomposition|spectral (?:decomposition|theorem)|diagonali[sz]",
    "qr": r"\bqr\b",
    "cholesky": r"cholesky",
}
_THIN = r"\bthin\b|economy|compact|truncated|reduced|skinny"
_DIAGONAL = f"{P.DIAGONAL} {P.POSITIVE_SEMIDEFINITE}"
_DENIED = re.compile(r"\b(?:not|cannot|whether)\b|n't")
_SUPPOSED = re.compile(r"\b(?:let|suppose|assume|if|since|because|given|where|consider|take)\b")
_CONCLUDED = re.compile(r"\b(?:then|so|hence|thus|therefore|show|prove|whether|not)\b")
_LINK = r",? (?:with|for|of|and|associated (?:with|to)|(?:corresponding|belonging) to)"
_THE = r"(?:an? |the |its )?(?:corresponding |associated )?"
_MATRIX = r"(?:of|for) (?:the |an? )?(?:\w+ ){0,2}⟦(?P<matrix>\d+)⟧"
_VECTOR = r"(?P<unit>unit(?:[- ](?:length|norm))? |normali[sz]ed )?eigenvector"
_EIGENPAIRS = [
    re.compile(pattern)
    for pattern in (
        rf"⟦(?P<vector>\d+)⟧ (?:is|be) {_THE}{_VECTOR} {_MATRIX} ?{_LINK} {_THE}eigenvalue"
        r" ⟦(?P<value>\d+)⟧",
        rf"⟦(?P<value>\d+)⟧ (?:is|be) {_THE}eigenvalue {_MATRIX} ?{_LINK} {_THE}{_VECTOR}"
        r" ⟦(?P<vector>\d+)⟧",
    )
]
_PLAIN_NAME = re.compile(r"\\?[^\W\d]+(?:_\{?\w+\}?)?")
_VALUES = re.compile(r"(?:singular values|eigenvalues) ⟦(\d+)⟧")


_WHAT = r"(?P<what>eigenvalues|singular values)"
_SPECTRA = [
    re.compile(pattern)
    for pattern in (
        rf"⟦(?P<matrix>\d+)⟧ (?:(?:is|be) (?:[\w,-]+ |⟪[^⟫]*⟫ ){{1,5}})?(?:with|has|have) (?:the )?"
        rf"{_WHAT} ⟦(?P<values>\d+)⟧",
        rf"⟦(?P<values>\d+)⟧ (?:are|be|denote) the {_WHAT} {_MATRIX}",
    )
]
_LISTED = re.compile(
    r"(\\?[^\W\d_]+)_(?:i|1(?P<sign>,|≥|\\geq?)(?:\1_2(?P=sign))?(?:\\[lc]?dots|…|\.\.\.)(?P=sign)\1_[nd])"
)


@dataclass(frozen=True)
class Values(Relationship):
    """The λᵢ of a matrix. Unless the text has sorted them, it may mean any of them by λ₁."""

    is_sorted: bool = False


@dataclass(frozen=True)
class Factor(Fact):
    """What a decomposition or an eigenvalue equation says of one of its symbols."""

    is_new: bool = True
    middle: str = ""  # for a factor of an SVD whose shapes are left open, the name of its Σ
    left: str = ""  # for a factor of a QR decomposition that may be thin or full, the name of its Q


def statements(sentence: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, Statement]]:
    """`sentence` has ⟦3⟧ for its fourth mention."""
    yield from _eigenpairs(sentence, mentions)
    kinds = [kind for kind, pattern in _KINDS.items() if re.search(pattern, sentence)]
    kinds = kinds or ["qr"] * any(mention.text == "QR" for mention in mentions)
    if not kinds and not _DENIED.search(sentence):
        yield from _listed_values(sentence, mentions)
    if len(kinds) != 1 or _DENIED.search(sentence):
        return
    for index, mention in enumerate(mentions):
        if factors := _factors(mention.text):
            found = list(_declared(kinds[0], factors, sentence, mentions, mention.place))
            yield from ((index, statement) for statement in found)
            if found:
                return


def _listed_values(sentence: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, Statement]]:
    """In "A has the eigenvalues λ₁, …, λₙ", the λᵢ are all of them."""
    for match in filter(None, (pattern.search(sentence) for pattern in _SPECTRA)):
        if _AS_OBJECT.search(sentence[: match.start()]):
            continue
        (text, place), matrix = mentions[int(match["values"])], mentions[int(match["matrix"])]
        listed = _LISTED.fullmatch("".join(text.split()))
        name = re.match(rf"{_NAME}(?=\s*(?:$|\\in\b|∈))", _unstyled(matrix.text))
        if not (listed and name):
            continue
        index, is_sorted = int(match["values"]), listed["sign"] not in (None, ",")
        whole, end = ("eigenvalues", "λ") if match["what"] == "eigenvalues" else ("svdvals", "σ")
        yield index, Values(f"{listed[1]}_i", ":=", f"({whole}({name[0]}))_i", place, is_sorted)
        for label, which in (("1", "max"), (listed[0][-1], "min")) if is_sorted else ():
            value = f"{end}_{{{which}}}({name[0]})"
            yield index, Relationship(f"{listed[1]}_{label}", ":=", value, place)


def _unstyled(text: str) -> str:
    return _FONT.sub(lambda font: f" {font[1] or font[2]}", text).strip(" ,.")


def _factors(text: str) -> list[re.Match[str]]:
    """Of the product on the right of the last =, if each is one capital."""
    _, sign, product = _unstyled(text).rpartition("=")
    found = list(_FACTOR.finditer(product))
    return found if sign and "".join(factor[0] for factor in found) == product else []


def _declared(
    kind: str, factors: list[re.Match[str]], sentence: str, mentions: Sequence[Mention], at: Place
) -> Iterator[Statement]:
    names = [factor["name"] for factor in factors]
    marks = "".join("T" if x["turned"] else "I" if x["inverted"] else "." for x in factors)
    is_full = bool(re.search(r"\bfull\b(?![- ](?:column |row )?rank)", sentence))
    words: list[str] = []
    if kind == "svd" and marks == "..T" and len(set(names)) == 3:
        words = _of_svd(names, is_full, sentence, mentions)
    elif kind == "eigen" and marks in ("..T", "T..", "..I", "I..") and names[0] == names[2]:
        words = [P.ORTHOGONAL if "T" in marks else P.INVERTIBLE, P.DIAGONAL]
    elif kind == "qr" and marks == "..":
        words = [P.ORTHOGONAL] if is_full else [P.ORTHONORMAL_COLUMNS, P.UPPER_TRIANGULAR]
    elif kind == "cholesky" and marks in (".T", "T.") and names[0] == names[1]:
        words = [f"{P.LOWER_TRIANGULAR if marks == '.T' else P.UPPER_TRIANGULAR} {P.INVERTIBLE}"]
    open_kind = None if re.search(_THIN, sentence) else kind
    for name, said in zip(names, words, strict=False):
        middle = names[1] if open_kind == "svd" else ""
        yield Factor(name, str(said), at, middle=middle, left=names[0] if open_kind == "qr" else "")
    if len(names) < 3 or not words:
        return
    for name in dict.fromkeys(names[::2]) if marks[0] == "." else ():
        if len(name) == 1:
            yield Parts(name, f"{name.lower()}_i", "columns", at)
    listed = _VALUES.search(sentence)
    value = re.match(r"(\\?\w+?)_", mentions[int(listed[1])].text) if listed else None
    usual = names[1].lower() if names[1].strip("\\") in ("Sigma", "Lambda", "Σ", "Λ") else None
    if (letter := value[1] if value else usual) and "_" not in names[1] and "diagonal" in words[1]:
        yield Relationship(f"{letter}_i", ":=", f"{names[1]}_{{ii}}", at)


def _of_svd(
    names: list[str], is_full: bool, sentence: str, mentions: Sequence[Mention]
) -> list[str]:
    """Thin, with a square V, unless the words or the stated shape of the middle say otherwise."""
    middle = rf"{re.escape(names[1])}\s*(?:\\in|∈).*?(\w+)\s*(?:\\times|×)\s*(\w+)"
    sizes = [found for one in mentions if (found := re.match(middle, _unstyled(one.text)))]
    if is_full or any(found[1] != found[2] for found in sizes):
        return [P.ORTHOGONAL, "matrix", P.ORTHOGONAL]
    is_cut = sizes or "_" in names[1] or re.search("compact|truncated|reduced|rank ⟦", sentence)
    return [P.ORTHONORMAL_COLUMNS, _DIAGONAL, P.ORTHONORMAL_COLUMNS if is_cut else P.ORTHOGONAL]


def with_customary_svd(items: list[Item]) -> list[Item]:
    """UΣVᵀ is a singular value decomposition, even where the sentence does not say so."""
    found: list[Item] = []
    is_declared = False
    for item in items:
        if isinstance(item, Scope) and not item.part:
            is_declared = False
        elif isinstance(item, Fact) and _unstyled(item.subject) == "U":
            is_declared |= "orth" in item.words
        text = _unstyled(item.text) if isinstance(item, Formula) and not is_declared else ""
        if isinstance(item, Formula) and (product := _CUSTOMARY_SVD.search(text)):
            found += _declared("svd", _factors(f"={product[0]}"), "", (), item.place())
            is_declared = True
        found.append(item)
    return found


def with_shapes_settled(items: list[Item]) -> list[Item]:
    """An SVD is full if the text goes on to write UUᵀ = I or Σᵀ. With Σ² too, all is square.

    Likewise a QR decomposition is full if it writes QQᵀ = I.
    """
    items = [x for x in items if not (isinstance(x, Values) and _may_be_reordered(x, items))]
    if not any(isinstance(item, Factor) and (item.middle or item.left) for item in items):
        return items
    text = ";".join("".join(_unstyled(x.text).split()) for x in items if isinstance(x, Formula))

    def is_orthogonal(name: str) -> bool:
        own = re.escape(name)
        return bool(re.search(rf"{own}{own}{_TURNED}=(?:I|{own}{_TURNED})", text))

    def settled(item: Item) -> Item:
        if isinstance(item, Factor) and item.left and is_orthogonal(item.left):
            return replace(item, words="orthogonal" if item.subject == item.left else "matrix")
        if not (isinstance(item, Factor) and item.middle):
            return item
        middle = re.escape(item.middle)
        is_square = re.search(rf"{middle}(?:\^\{{?-?\d|[²⁻])", text)
        is_turned = re.search(middle + _TURNED, text)
        if item.subject != item.middle:
            is_whole = is_turned or is_orthogonal(item.subject)
            return replace(item, words=P.ORTHOGONAL.value) if is_whole else item
        if is_square or is_turned:
            return replace(item, words=_DIAGONAL if is_square else "matrix")
        return item

    return list(map(settled, items))


def _may_be_reordered(values: Values, items: list[Item]) -> bool:
    """Whether the order matters: a formula picks one value, or some, and none was stated."""
    own = re.escape(values.left.removesuffix("_i"))
    picks = re.compile(rf"{own}_(?!i\b|\{{i\}})|\^\{{?[kr]\b|_\{{i ?= ?[^1]")
    formulas = (item.text for item in items if isinstance(item, Formula))
    whole = re.compile(rf"{own}_1\W*(?:{own}_2\W*)?\\[lc]?dots\W*{own}_n")
    return not values.is_sorted and any(picks.search(whole.sub("", text)) for text in formulas)


def _eigenpairs(sentence: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, Statement]]:
    """Only what is supposed: "then v is an eigenvector of A²" is a conclusion."""
    for match in (found for pattern in _EIGENPAIRS for found in pattern.finditer(sentence)):
        before = sentence[: match.start()]
        if not _SUPPOSED.search(before) or _CONCLUDED.search(before):
            continue
        index = int(match["vector"])
        matrix, value = (mentions[int(match[part])].text for part in ("matrix", "value"))
        vector, place = mentions[index]
        matrix, vector, value = (
            re.split(r"\\in\b|∈|\\neq?\b|≠|=|>", text)[0].strip()
            for text in (matrix, vector, value)
        )
        if _PLAIN_NAME.fullmatch(_unstyled(vector)):
            length = P.ORTHONORMAL_COLUMNS if match["unit"] else P.FULL_COLUMN_RANK
            yield index, Factor(vector, f"vector {length}", place)
            if _PLAIN_NAME.fullmatch(value):
                yield index, Fact(value, "scalar", place)
            yield index, Relationship(f"({matrix}) {vector}", "=", f"({value}) {vector}", place)


# Eigenvalues that are stated for a matrix of numbers

_STATED = re.compile(
    r"(?:\b(?:its|whose|the) eigenvalues?(?: is| are)?|\bit has (?:the )?eigenvalues?"
    r"|\bthe eigenvalues? of (?:the \w+ )?⟦(?P<named>\d+)⟧ (?:is|are)"
    r"|⟦(?P<subject>\d+)⟧ ?(?:(?:,? which )?has (?:the )?eigenvalues?|,? with eigenvalues))"
    r" ?:? (?P<values>⟦\d+⟧(?:(?: ?,| and| ?, and) ⟦\d+⟧)*)"
    r"(?= ?(?:[^\w\s]|$)| (?:and|so|with|which|both|respectively)\b)"  # not "are 2 apart"
)
# In "the sum of the eigenvalues is 4" or "the inverse of A has …", something else is the subject.
_AS_OBJECT = re.compile(r"\b(?:of|between|among|to|from) (?:(?:the|all|both|matrix) )*$")
# All that may stand between a matrix and an "its" that speaks of it.
_BRIDGE = re.compile(r"\W*(?:(?:which )?is(?: \w+){1,2}\W+)?(?:(?:and|so|then|thus|hence)\W+)*")
_EXPLICIT = re.compile(rf"\s*({_NAME})\s*=\s*(?:\\begin\{{[bp]matrix\}}|\[)")
_SHIFT = r"(?:\\lambda|λ)\s*I(?:_\S)?"
_CHARACTERISTIC = re.compile(
    rf"(?:det\s*(?:\\left)?\(|\|)\s*(?:({_NAME})\s*[-−]\s*{_SHIFT}|{_SHIFT}\s*[-−]\s*({_NAME}))"
    r"\s*(?:\\right)?[)|]"
)
_EXACT_NUMBER = re.compile(r"(?:[-−+\d\s/(){}√]|\\[dt]?frac|\\sqrt)+")


def stated_eigenvalues(
    sentence: str, mentions: Sequence[Mention], before: Sequence[object]
) -> Iterator[Formula]:
    """For each exact number λ that is called an eigenvalue of A, the claim det(A − λI) = 0.

    A singular value s is likewise the root s|s| for AᵀA.
    """
    is_singular = "singular value" in sentence and "eigenvalue" not in sentence
    sentence = sentence.replace("singular value", "eigenvalue") if is_singular else sentence
    match = _STATED.search(sentence)
    if match is None or _AS_OBJECT.search(sentence[: match.start()]):
        return
    # In "let H = …, which has eigenvalues 3 and 1", only H is supposed.
    is_aside = re.search("which|whose", match[0])
    said = sentence.replace("let ", "") if is_aside else sentence
    if re.search(r"\b(?:if|suppose|assume|let|not|whether)\b", said):
        return
    texts = [one.text for one in before if isinstance(one, Formula)]
    explicit = [_EXPLICIT.match(_unstyled(text)) for text in texts]
    if index := match["named"] or match["subject"]:
        written, is_defined_here, _ = _unstyled(mentions[int(index)].text).partition("=")
        name = written.strip()
        is_elsewhere = re.search(r"\b(?:at|when)\b", sentence) and not is_defined_here
        if is_elsewhere or name not in (found[1] for found in explicit if found):
            return
    elif found := _EXPLICIT.match(_antecedent(sentence[: match.start()], mentions, before)):
        name = found[1]
    else:
        name = _of_last_polynomial(sentence[: match.start()], texts)
        is_other = any(_has_other_matrix(one.text, name) for one in mentions)
        if is_other or is_singular or name not in (found[1] for found in explicit if found):
            return
    listed: set[str] = set()
    for at in re.findall(r"\d+", match["values"]):
        text, place = mentions[int(at)]
        for item in re.split(r",|\\quad", text):
            if _EXACT_NUMBER.fullmatch(value := item.rpartition("=")[2].strip()):
                shifted = f"{name} - ({value}) I"
                if is_singular:
                    shifted = f"{name}^T {name} - |{value}| ({value}) I"
                # At a repeated root, the derivative of the determinant vanishes too.
                claim = f"tr(adj({shifted})) = 0" if value in listed else rf"\det({shifted}) = 0"
                listed.add(value)
                what: Cue = "singular value" if is_singular else "eigenvalue"
                cues: frozenset[Cue] = frozenset({"follows", "worded", what})
                yield Formula(claim, [place] * len(claim), cues=cues)


def stated_minors(sentence: str, mentions: Sequence[Mention], _: object) -> Iterator[Formula]:
    """Δ₁ = 4 and Δ₂ = 20, from "the leading minors are 4 and 20"."""
    match = re.search(
        r"leading (?:principal )?minors(?: of ⟦\d+⟧)?(?: are)? ?:?((?:[ ,]|and|⟦\d+⟧)+)", sentence
    )
    listed = [mentions[int(at)] for at in re.findall(r"\d+", match[1])] if match else []
    values = [(item.strip(), place) for text, place in listed for item in text.split(",")]
    if len(values) > 1 and all(_EXACT_NUMBER.fullmatch(value) for value, _ in values):
        for size, (value, place) in enumerate(values, 1):
            claim = f"Δ_{size} = {value}"
            yield Formula(claim, [place] * len(claim), cues=frozenset({"minor", "worded"}))


_CALLED_EIGENVECTOR = (
    re.compile(
        r"eigenvectors?(?: (?:for|corresponding to|associated with) ⟦\d+⟧)?"
        r"(?: of ⟦\d+⟧)?(?: is| are)? ?:? (?P<vectors>⟦\d+⟧(?:(?: ?,| and| ?, and) ⟦\d+⟧)*)"
        r"(?= ?(?:[^\w\s]|$)| (?:and|for|respectively)\b)"
    ),
    re.compile(r"(?P<vectors>⟦\d+⟧) is an? (?:unit )?eigenvector"),
)
_ARRANGEMENT = re.compile(
    rf"\\(?:begin|end)\{{[bp]matrix\}}|\\\\|\\left|\\right|[\[\],;]|{_TURNED}"
)
# Any other word may name another matrix, as in "its inverse has …", or deny what is said.
_OF_THE_SAME = re.compile(
    r"(?:\W|\d|\b(?:so|thus|hence|then|therefore|now|and|we|which|it|its|the|an?|is|are|ha(?:s|ve)"
    r"|of|for|to|with|get|gives?|find|obtain|solv(?:e|ing)|unit|normali[sz]ed|corresponding"
    r"|associated|respectively|vector|eigen(?:value|vector)s?)\b)*"
)


def stated_eigenvectors(
    sentence: str, mentions: Sequence[Mention], before: Sequence[object]
) -> Iterator[Formula]:
    """For each vector of exact numbers that is called an eigenvector, that Av is a multiple of v.

    A is the matrix whose eigenvalues were stated last, unless another has been written since.
    """
    stated = [
        (at, one)
        for at, one in enumerate(before)
        if isinstance(one, Formula) and "eigenvalue" in one.cues
    ]
    is_of_svd = any(isinstance(one, Formula) and "singular value" in one.cues for one in before)
    if not stated or is_of_svd or not _OF_THE_SAME.fullmatch(sentence):
        return
    name = re.findall(rf"({_NAME}) - \(", stated[-1][1].text)[0]
    since = [one.blocks for one in before[stated[-1][0] :] if isinstance(one, Passage)]
    if not all(since) or any(_has_other_matrix(x.text, name) for some in since for x in some):
        return
    values = [x.rpartition("=")[2] for x, _ in mentions if re.match(r"\\lambda|λ", x) and "=" in x]
    for match in (found for pattern in _CALLED_EIGENVECTOR for found in pattern.finditer(sentence)):
        listed = [mentions[int(at)] for at in re.findall(r"\d+", match["vectors"])]
        for text, place in listed:
            v = f"({text.rpartition('=')[2].strip(' ,.')})"
            numbers, count = _ARRANGEMENT.subn(" ", v)
            if count and text.count("=") < 2 and _EXACT_NUMBER.fullmatch(numbers):
                is_paired = len(values) == len(listed) == 1 and _EXACT_NUMBER.fullmatch(values[0])
                value = values[0].strip() if is_paired else f"{v}^T {name} {v} / ({v}^T {v})"
                claim = rf"{name} \cdot {v} = ({value}) \cdot {v}"
                cues: frozenset[Cue] = frozenset({"follows", "worded", "eigenvector"})
                yield Formula(claim, [place] * len(claim), cues=cues)


def _has_other_matrix(text: str, name: str) -> bool:
    """Other than in A, Av = λv or (A − 2I)v = 0."""
    own = rf"{re.escape(name)}(?=\s*(?:$|[-−a-z]))"
    rest = re.sub(rf"{own}|I|{_TURNED}", "", _unstyled(text))
    return bool(re.search(_NAME, rest))


def _of_last_polynomial(opening: str, texts: Sequence[str]) -> str:
    """The A of det(A − λI), if every formula since then has been about λ."""
    for text in map(_unstyled, reversed(texts)) if _OF_THE_SAME.fullmatch(opening) else ():
        if found := _CHARACTERISTIC.search(text):
            return found[1] or found[2]
        if not re.search(r"\\lambda|λ", text):
            break
    return ""


def _antecedent(opening: str, mentions: Sequence[Mention], before: Sequence[object]) -> str:
    """The last mathematics before a pronoun, unless the words since may have named another."""
    earlier = [one for one in before if isinstance(one, Passage)][-2:-1]
    if last := re.fullmatch(r"(.*)⟦(\d+)⟧(.*)", opening):
        lead, text, since = last[1], mentions[int(last[2])].text, last[3]
    elif earlier and earlier[0].blocks:
        lead, since = earlier[0].words[-2], f"{earlier[0].words[-1]}. {opening}"
        text = earlier[0].blocks[-1].text
    else:
        return ""
    is_next = _BRIDGE.fullmatch(" ".join(since.split()) + " ")
    return _unstyled(text) if is_next and not _AS_OBJECT.search(lead) else ""
