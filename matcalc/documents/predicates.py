"""The clauses with which a text concludes that something has a property: "so A is singular"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from matcalc.documents.records import Conclusion
from matcalc.documents.terms import Sentence

_THUS = r"(?:therefore|thus|hence|consequently)"
_ARROW = r"[⇒⟹∴]|(?<!<)=>|\\(?:implies|therefore|Rightarrow|Longrightarrow)\b"
_UP_TO_ARROW = re.compile(rf"^.*(?:{_ARROW})\s*(?=[^⟦]*⟧$)")
_SO = (
    rf"\b(?:so(?! that| far| long)|then|{_THUS}|(?:conclude|deduce|follows|shows|proves|implies"
    rf"|means|meaning|showing|proving|implying)(?: that)?)\b|{_ARROW}"
)
DRAWN = re.compile(rf"{_SO}|\b(?:since|because)\b", re.IGNORECASE)
_TERM = "[ⓟⓜⓥⓝⓡⓔ]"
_CLAUSE = re.compile(
    rf"(?:{_SO}|^|\band\b|[,;:\n]|(?<=ⓡ) (?=ⓡ))[ ,:]*"
    r"(?:(?:we (?:\w+ ){1,2}that|we know|indeed|clearly|also|both|by [^,]*,) )*"
    rf"(?P<subject>(?:(?!{DRAWN.pattern}|and |that )[\w'-]+ ){{0,6}}?"
    rf"(?:{_TERM}(?:(?:,? and |, ){_TERM}){{0,9}}(?: at {_TERM})?|[\w-]+))"
    r" (?:(?:is|are|has|have|must be|must have|forms?)\b"
    r"|(?=(?:con|di)verges?|(?:in|de)creases|commute\b|exists\b))"
)
# "A is therefore singular", and "A is orthogonal, and hence invertible"
_INSIDE = re.compile(rf"(?:^| and) (?:{_THUS}|so) (?!the |we |{_TERM})")
_ENDS = re.compile(
    rf"[;\n]|,? \(?(?:since|because|as|by|which|where|i\.e|q\.?e\.?d|(?:and )?(?:so|{_THUS}) we)\b"
)
_CONDITIONAL = re.compile(r"\b(?:iff?|whether|unless|provided|otherwise|would|contradict\w*)\b")
_UNASSERTED = re.compile(
    r"\b(?:suppos\w+|assum\w+|may|might|could|cannot|necessarily|show|prove|check|verify|want"
    r"|need|make|not (?:true|follow|mean|imply|conclude))\b|n't (?:follow|mean|imply|conclude)"
)
# These speak of the writer or of the argument, and not of its objects.
_OF_THE_WORK = re.compile(
    r"\b(?:we|i|you|one|proof|claim|statement|result|answer|identity|formula|equality|inequality"
    r"|theorem|lemma|step|goal|task|work|derivation|calculation|sides|expressions|there|solutions?)$"
)
# A value or a formula is read elsewhere, and a name or a shape claims nothing.
_NO_PROPERTY = re.compile(
    rf"(?:(?:\w+ly|{_THUS}|just|now|also|then|at|equal to)\b|\W)*(?:$|{_TERM}(?! ?-?\w)"
    r"|(?:given|defined|called|denoted|obtained|found|written|computed|done|what|as|to|the same as"
    r"|proved|proven|shown|verified|true|correct|all|solved|established|\w+ that|\w+ to [a-z]+)\b"
    rf"|(?:the|an?|our) (?:{_TERM} |only |unique |desired |required |final |row |column )*"
    r"(?:answer|result|solution|root|scalar|number|vector|matrix)\W*$)"
)
_DENIED_OR_LIMITED = re.compile(r"^ *(?:\w+ )?(?:not|no|never)\b|\b(?:when|for|at)\b.*[ⓟⓡ]|:")
# "The rank of A is 2" is "A has rank 2", and "3 is an eigenvalue of A" is "A has eigenvalue 3".
_POSSESSED = re.compile(r"(?:the|its) (rank|eigenvalues?|columns|rows)(?: of (?:the \w+ )?(.+))?")
_EIGENVALUE_OF = re.compile(r"(?:an? )?eigenvalues? of (⟦[^⟧]*⟧)")


def conclusions(sentence: Sentence) -> Iterator[tuple[int, int, Conclusion]]:
    """Each with its extent. In its subject and predicate, the mathematics stands between ⟦ ⟧."""
    text, is_drawn, stop = sentence.text.rstrip(" \n."), False, None
    clauses = [] if _CONDITIONAL.search(text) else list(_CLAUSE.finditer(text))
    for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
        start, verb = clause.start("subject"), clause.end()
        goes_on = is_drawn and not stop and clause[0].startswith(("and", ","))
        limit = following.start() if following else len(text)
        stop = _ENDS.search(text, verb, limit)
        end = stop.start() if stop else verb + len(text[verb:limit].rstrip(" ,:\n"))
        subject, arrows = _UP_TO_ARROW.subn("⟦", sentence.marked(*clause.span("subject")))
        is_drawn = bool(goes_on or arrows or re.search(_SO, text[clause.start() : start]))
        inside = None if is_drawn else _INSIDE.search(text[verb:end])
        verb += inside.end() if inside else 0
        is_reasoned = clause[0][0] == "," and re.match(r"\W*(?:since|because) ", text)
        if not (is_drawn or inside or (is_reasoned and not following)):
            continue
        predicate = sentence.marked(verb, end)
        lead = re.split("[,;:]", text[: clause.start() + 1])[-1] + text[clause.start() + 1 : end]
        if _UNASSERTED.search(lead) or _OF_THE_WORK.search(subject):
            continue
        if possessed := _POSSESSED.fullmatch(subject):
            subject, predicate = possessed[2] or "it", f"{possessed[1]} {predicate}"
        elif matrix := _EIGENVALUE_OF.fullmatch(predicate):
            subject, predicate = matrix[1], f"eigenvalue {subject}"
        elif _NO_PROPERTY.match(text[verb:end]):
            continue
        is_certain = bool(is_drawn or inside) and not _DENIED_OR_LIMITED.search(text[verb:end])
        places = sentence.place(clause.start()), sentence.place(clause.end() - 1)
        said = Conclusion("property", sentence.quote(start, end), sentence.place(start), subject)
        said = replace(said, value=predicate, is_drawn=is_certain, subject_in=places)
        yield clause.start(), end, said
