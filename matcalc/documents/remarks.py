"""What a sentence says that `facts` could not read. It may explain a step that fails."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from matcalc.documents import distributions, facts
from matcalc.documents.decompositions import Factor
from matcalc.documents.facts import Mention
from matcalc.documents.located import MATH
from matcalc.documents.records import Fact, Place, Remark

_SYMMETRY = re.compile(r"symm?[eé]tr\w+|covariance|definite")
_NO_SYMMETRY = re.compile(
    r"\b(not?|n't|without) (\w+ ){0,3}symmetr|non-?symmetric|no(thing|ne) (\w+ ){0,3}symm"
)
# These words constrain values in a way that the trials cannot impose.
_STRUCTURE = re.compile(
    r"cent(e?re|er)d|zero[- ]mean|mean[- ]zero|standardi[sz]\w+|whiten\w*|normali[sz]ed|one[- ]hot"
    r"|sums? (up )?to (1|one)|stochastic matri\w+|eigen\w+|independent of|uncorrelated|commut\w+"
    r"|conjugate|orthogonal\w*|orthonormal\w*|perpendicular|decomposition|factori[sz]ation|\bsvd\b"
    r"|singular (value|vector)|diagonal\w*|projection|\b(even|odd)\b(?! (if|though|when))|中心化"
    r"|(?:held|treated as|kept) (?:a )?(?:fixed|constant)|summation convention|einstein"
    rf"|(?<={MATH} )(?:vanish(?:es)?|is zero|are zero)(?! (?:at|when|if|for))"
)
_COMPLEX = re.compile(r"\bcomplex[- ](?:valued|numbers?|matri|vector|scalar)|\\mathbb\s*\{?C|ℂ")
# Values that are drawn at random have these properties anyway.
_GENERIC = re.compile(r" (?:is|are) (?:linearly independent|non-?zero|distinct|known|fixed)\W*$")
_COPULA = re.compile(r" ?,? ?(?:is|are|be|has|have|denotes?|represents?)\b")


def unread(
    prose: str, mentions: Sequence[Mention], understood: Sequence[object], place: Place
) -> Iterator[Remark]:
    """`prose` is the sentence in English, and `understood` the statements that were read in it."""
    everything = tuple(mention.text for mention in mentions)
    read = [one for one in understood if isinstance(one, Fact)]
    words_read = " ".join(fact.words for fact in read)
    said = _SYMMETRY.search(prose)
    if said and not _SYMMETRY.search(words_read) and not _NO_SYMMETRY.search(prose):
        yield Remark(everything, "symmetry", said[0], place)
    if any(isinstance(fact, Factor) and not fact.middle for fact in read):
        words_read += " eigen decomposition factorization singular svd diagonal"
    for said in _STRUCTURE.finditer(prose):
        if said[0][:5] not in words_read:
            yield Remark(everything, "structure", said[0], place)
    if of_chance := distributions.unread(prose, everything, words_read):
        yield Remark((), "chance", of_chance, place)
    if said := _COMPLEX.search(prose):
        yield Remark(everything, "complex", said[0], place)
    described = {getattr(one, "subject", None) for one in understood}
    for mention, after in zip(mentions, prose.split(MATH)[1:], strict=False):
        subjects = tuple(set(facts.subjects(mention.text)) - described)
        copula = _COPULA.match(after)
        is_described = copula and re.search(r"\w", after[copula.end() :])  # and no formula follows
        if is_described and subjects and "=" not in mention.text and not _GENERIC.match(after):
            yield Remark(subjects, "description", " ".join(after.split()[:6]), place)
