"""What a solution says in words: its constraints, the point at hand, and what it concludes."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from matcalc.documents import predicates, terms
from matcalc.documents.passages import Passage
from matcalc.documents.records import (
    At,
    Conclusion,
    Expansion,
    Fact,
    Formula,
    Kind,
    Place,
    Relationship,
    Restriction,
    Said,
    Scope,
    Spot,
)
from matcalc.documents.terms import Sentence

if TYPE_CHECKING:
    from matcalc.documents.sentences import Entry

# In the patterns, ⓟ is a point, ⓜ a multiplier, ⓥ a value, ⓝ a name, ⓡ a relation, ⓔ the rest.
_LIST = r"ⓟ(?>(?:[ ,]+(?:and |or |& )?(?:at )?|,?\s*(?:and|or)\s+|,\s+)[ⓟⓜ])*"
_KIND = re.compile(
    r"\b(?:(?P<scope>local|relative|global|absolute)(?P<both> \(?and (?:global|absolute)\)?)? )?"
    r"(?:(?P<extreme>min|max)(?:imum|ima|imi[sz]er)?s?(?: points?| values?)?"
    r"|(?P<saddle>saddle)s?(?:[- ]points?)?|(?:critical|stationary) (?:point|number)s?)\b"
    r"(?P<also>,? (?:also|and (?:also )?(?:an? |the )?)\s*(?:global|absolute)\b(?! m))?"
)
_ARTICLE = (
    r"(?:(?:an?|the|our|its|both|all|also|indeed"
    r"|only|unique|one|two|three|four|five|strict) )*"
)
_IS = r"(?:is|are|must be|gives?|yields?|corresponds? to)"
_SUBJECT = re.compile(
    rf"(?P<list>{_LIST}|ⓥ)(?: {_IS} |: +(?:[ⓥⓡ][,;]? +(?:and )?)*(?:[a-z ]+; |so )?| so "
    rf"|(?: +[;&] +ⓥ)* +[;&] +){_ARTICLE}\Z"
)
_PRONOUN = re.compile(
    rf"(?:\b(?:(?:it|this|that|which|this point) is|it's"
    r"|we have|there is|so|hence|has)|[:→⇒]) "
    rf"{_ARTICLE}\Z"
)
_OWNER = r"(?: (?:of|for) (?:the function(?= [a-z])|(?:the function )?(?P<owner>ⓝ)))?"
_OCCURS = (
    r"(?:,? (?:and |which |it )*(?:is |are )?"
    r"(?:attained|achieved|located|found|occurs?|occurring))?"
)
_PREDICATE = re.compile(
    r"(?: (?:possible )?(?P<quantity>[a-z]+)(?= is ⓥ))?"
    rf"{_OWNER}(?: on (?:the \w+|ⓝ))?"
    r"(?:(?:(?: is| of| equals|:| with (?:a )?value(?: of)?)\s+| )(?P<value>ⓥ)"
    r"(?! (?:points|values|times)))?"
    rf"(?:{_OCCURS}(?P<link>,? at|:| (?:is|are)(?: at)?:?| (?:is|are) (?:therefore|thus|then))\s+"
    rf"(?:the points? )?(?P<list>{_LIST}))?(?P<none>: none)?"
)
_CURVATURE = re.compile(
    r"(?P<owner>ⓝ) is (?:indeed |therefore |also )?(?P<denied>not )?"
    r"(?:an? )?(?P<strict>strictly )?"
    r"(?P<kind>convex|concave)(?: function)?"
    r"(?= *(?:$|[\n.;]|,? (?:so|and so|since|because|as)\b|, and\b))"
)
_HEDGED = re.compile(
    r"\b(?:if|whether|when(?:ever)?|suppose|assum\w+|let|may|might|could|would|unless|possibl\w+"
    r"|potential|candidates?|false|wrong\w*|guess|either|along|restrict\w+)\b"
    r"|(?:\b(?:not|no|nor|neither|cannot|never)|n't)\b(?!.*(?:[,:]|\bso\b))"
)
_QUALIFIED = re.compile(r" *(?:or\b|if\b|only\b|when\b|along\b|in the \S+ ?direction|of (?!ⓥ))")
_OF_ANOTHER = re.compile(
    rf"(?<!ⓝ)(?<!\bit)(?<!function)(?<!\band) (?:has|attains|achieves) (?:no )?{_ARTICLE}\Z"
)
_DEFINITE = re.compile(r"(?:^\W*|\b(?:the|its|our) )(?:only |unique |two |three |four |five )?$")
_SOLE = re.compile(r"\b(?:only|unique|are the) ")
_CUT_SHORT = re.compile(r"[\s,;]*(?:and |or |as well|together|plus|[ⓟⓔ…])|[ ,;]*[ⓡⓥ]")
_IN_A_CASE = re.compile(r"\b(?:for|case|from|with|in|on|other|also)\b")

_REGION = (
    r"(?:circle|dis[ck]|sphere|ball|ellips\w+|plane|line|curve|surface|region|domain|set|interval"
    r"|rectangle|square|triangle|quadrant|octant|cylinder|cone|parabol\w+|hyperbol\w+|box|simplex)"
)
_CONSTRAINT = re.compile(
    r"(?P<said>(?P<called>(?:\bsubject(?:ed)? to|\bs\. ?t\b\.?)(?: the (?:constraint|condition)s?)?"
    r"|\bconstraints?(?: is| are)?)"
    rf"|(?<!solution )\b(?:on|over|in|inside|within) (?:the|a) (?:[\w-]+ ){{0,3}}{_REGION}(?: ⓝ)?)"
    r"(?: (?:given|defined) by| where| with| that)?[:,]?\s*(?P<list>[ⓡⓟⓥⓔ])?"
    r"|(?<=[ⓡⓔⓝ]),?\s+(?:on|over|for|where|with|given(?: that)?|such that|when) (?P<plain>[ⓡⓔⓝⓟ])"
)
_GOES_ON = re.compile(r"[ ,;]*(?:(?:and|with|where|for) +)?(?<=[ ,;])[ⓡⓟⓥ]")
_SOUGHT = re.compile(
    r"(?:\b(?:m(?:in|ax)|opt)imi[sz]e|\b(?:points|extrema|values?|m(?:in|ax)im(?:um|a)) of)"
    r"(?: the function)?:? (?P<objective>[ⓔⓝⓡ])"
)
_TASK = re.compile(r"\b(?:find|determine|compute|classify|what|(?:m(?:in|ax)|opt)imi[sz]e)\b")
_DEFINITION = re.compile(r"(?:[A-Za-z]\s*\([^\d()]*(?:\d[^()]*)?\)|[fz])\s*=.*[a-z]")
_PIECE = re.compile(
    r"\b(?:edges?|sides?|boundary|segments?|along)\b(?: of)?(?: (?P<where>[ⓟⓡ](?:, [ⓟⓡ])*))?"
    r"|(?m:^)\W*on (?:the line )?(?P<line>[ⓟⓡ])(?=[:,])"
)
_FAMILY = re.compile(
    r"(?m)^ *[ⓟⓡ](?:, [ⓟⓡ])*(?: \(\w+\))?:(?=.*(?:minim|maxim|saddle|kind|no derivative))"
    r"|\b(?:where|into) [ⓟⓡ]"
)
_TOPIC = re.compile(r"minim|maxim|extrem|saddle|critical|stationary|lagrang|to zero|are zero", re.I)
_WORTH_READING = re.compile(
    r"min|max|extrem|saddle|critical|stationary|lagrang|conve|conca|subject|s\. ?t\b|constraint"
    rf"|\b(?:at|on|over|for|where|given|solutions?|along|near|about|around|small|maclaurin)\b|:|{_REGION}",
    re.IGNORECASE,
)
_ORDERS = {
    "linear": 1,
    "first": 1,
    "quadratic": 2,
    "second": 2,
    "cubic": 3,
    "third": 3,
    "fourth": 4,
}
_ORDER = re.compile(
    r"\b(?:(first|second|third|fourth)[- ](?:order|degree)|(linear)i[sz]ation"
    r"|(linear|quadratic|cubic) (?:taylor )?(?:approximation|polynomial)|(?:order|degree) (ⓥ))"
)
_CENTRE = re.compile(rf"\b(?:at|about|around|near) (?:the point )?({_LIST}|ⓥ)|\bsmall\b|maclaurin")
_KINDS: dict[str | None, Kind] = {"min": "minimum", "max": "maximum", None: "critical"}
_KINDS |= {"saddle": "saddle", "convex": "convex", "concave": "concave"}
_LONGEST = 20_000  # characters in a sentence


def with_conclusions(entries: Iterable[Entry]) -> list[Entry]:
    """What each sentence says is put among its formulas, in the order of the text."""
    done: list[Entry] = []
    pending: list[tuple[Place, Said]] = []
    is_about_extrema = False
    row: list[terms.Term] = []  # the point with which a row of a table begins
    for entry in entries:
        if isinstance(entry, Formula) and entry.aside:  # it stands before what it explains
            done += [said for _, said in pending if entry.place() in said.covers]
            pending = [pair for pair in pending if entry.place() not in pair[1].covers]
            done.append(entry)
            continue
        if type(entry) in (Fact, Relationship) and _is_held(entry, pending):
            continue
        if isinstance(entry, Formula) and entry.cues & {"eigenvalue", "eigenvector"}:
            pending = [x for x in pending if "eigenv" not in getattr(x[1], "value", "")]
        is_over = isinstance(entry, Passage | Scope)
        while pending and (
            is_over or (isinstance(entry, Formula) and pending[0][0][1:3] <= entry.place()[1:3])
        ):
            done.append(pending.pop(0)[1])
        if isinstance(entry, Scope):
            is_about_extrema = (is_about_extrema and entry.part) or bool(_TOPIC.search(entry.title))
        elif isinstance(entry, Passage) and len(entry.prose) < _LONGEST:
            is_about_extrema |= bool(_TOPIC.search(entry.prose.string))
            is_cell = len(entry.prose.string.split()) <= 2  # it may begin a row of a table
            is_drawn = predicates.DRAWN.search(entry.text)
            if is_about_extrema or is_cell or is_drawn or _WORTH_READING.search(entry.prose.string):
                sentence = Sentence(entry)
                pending = _read(sentence, is_about_extrema) or _in_row(sentence, row)
                if sentence.text.strip() == terms.POINT:
                    row = list(sentence.terms.values())
            if entry.is_asked:
                pending = [pair for pair in pending if not isinstance(pair[1], Conclusion)]
            # After "where", the sentence's points may have been put before the last formula.
            named = {at for _, said in pending for at in said.covers if _names_a_point(said)}
            done[-20:] = [
                one for one in done[-20:] if not (isinstance(one, Formula) and one.place() in named)
            ]
        done.append(entry)
    return done + [said for _, said in pending]


def _is_held(fact: Any, pending: list[tuple[Place, Said]]) -> bool:
    """A conclusion must not prove itself, so it takes along the facts about its subject."""
    for said in (one for _, one in pending if isinstance(one, Conclusion) and one.subject_in):
        if said.subject_in[0][1:3] <= fact.place[1:3] <= said.subject_in[1][1:3]:
            said.facts.append(fact)
            return True
    return False


def _in_row(cell: Sentence, row: list[terms.Term]) -> list[tuple[Place, Said]]:
    """In a table, a cell that only names a kind is about the point earlier in its row."""
    kind = _KIND.fullmatch(cell.text.strip())
    place = cell.place(len(cell.text))
    word = kind and (kind["extreme"] or kind["saddle"])
    if not (kind and word and row) or row[0].place.line != place.line:
        return []
    said = Conclusion(_KINDS[word], f"{row[0].text}: {kind[0]}", place, points=terms.spots(row))
    is_global = kind["scope"] in ("global", "absolute")
    return [(place, replace(said, scope="global") if is_global else said)]


def _names_a_point(said: Said) -> bool:
    is_candidate = isinstance(said, Conclusion) and said.kind == "candidate" and not said.curve
    return isinstance(said, At) or is_candidate


def _read(sentence: Sentence, is_about_extrema: bool) -> list[tuple[Place, Said]]:
    found: list[tuple[int, Said]] = [
        *_restrictions(sentence),
        *_conclusions(sentence),
        *_expansions(sentence),
    ]
    covered = {place for _, said in found for place in said.covers}
    found += _points_at_hand(sentence, covered, is_about_extrema)
    for start, end, drawn in predicates.conclusions(sentence):
        own = [(at, x) for at, x in found if start <= at < end and isinstance(x, Conclusion)]
        found = [x for x in found if x not in own]
        found += [(at, replace(x, is_drawn=drawn.is_drawn)) for at, x in own] or [(end - 1, drawn)]
    last = Place(None, 10**9, 0)
    return [
        (sentence.place(at) if at < len(sentence.text) else last, said)
        for at, said in sorted(found, key=lambda pair: pair[0])
    ]


def _covers(listed: Iterable[terms.Term]) -> tuple[Place, ...]:
    return tuple(term.formula for term in listed if term.formula)


def _restrictions(sentence: Sentence) -> Iterator[tuple[int, Restriction]]:
    text = sentence.text
    sought = _SOUGHT.search(text)
    named = sentence.terms[sought.start("objective")] if sought else None
    if sought and named and not _DEFINITION.match(named.text) and len(named.sides) < 3:
        is_named = re.fullmatch(r"[A-Z]", named.sides[0])  # "maximize V = xyz"
        if is_named or named.letter != terms.RELATION:
            yield sought.end(), Restriction("objective", (named.sides[-1],), named.place)
    defined = [at for at, one in sentence.terms.items() if _DEFINITION.match(one.text)]
    # "On the disk …, maximize f = …" restricts the function that comes after it.
    subject = sought.end() if sought else defined[0] + 1 if defined else 0
    is_posing = bool(defined or _TASK.search(text))
    stated: list[str] = []
    first = done = 0
    for match in _CONSTRAINT.finditer(text):
        start, end = match.end() - 1, match.end()
        if start < done or (match["plain"] and match.start() not in (subject, done)):
            continue
        place, is_called_so = sentence.place(start), match["called"] is not None
        is_listed = match["list"] or match["plain"]
        if not (is_called_so or is_posing) or (not is_listed and "constraint" in match[0]):
            yield start, Restriction("mention", (), place)
            continue
        end = _end_of_list(text, end) if is_listed else end
        listed = sentence.within(start, end)
        stated += [one.text for one in listed] or [""]
        first, done = first or start, end
        if match["said"]:
            yield start, Restriction("supposed", (), place, _covers(listed))
    if stated:
        yield max(first, subject), Restriction("constraints", tuple(stated), sentence.place(first))
    if re.search(r"lagrang|ⓜ|vertices|bounded by|feasible", text):
        yield len(text), Restriction("mention", (), sentence.place(0))
    for match in re.finditer(r"bordered hessian(?: is)?:?\s+ⓡ", text):  # books differ in its signs
        matrix = sentence.terms[match.end() - 1]
        yield match.start(), Restriction("supposed", (), matrix.place, _covers([matrix]))
    for match in re.finditer(r"(?m)^\W*(?:case )?[ⓟⓜ](?=:)", text):
        case = sentence.terms[match.end() - 1]
        if len(case.sides) == 2 and not terms.entries(case.sides[1]):
            yield match.start(), Restriction("supposed", (), case.place, _covers([case]))
    for match in _PIECE.finditer(text):
        where = sentence.within(*match.span("line" if match["line"] else "where"))
        where = list(itertools.takewhile(lambda one: not _DEFINITION.match(one.text), where))
        following = sentence.within(match.end(), len(text))[:1] if where else []
        where += [one for one in following if one.text.startswith("L =")]  # the piece's own
        yield match.start(), Restriction("piece", (), sentence.place(match.start()), _covers(where))
    for match in _FAMILY.finditer(text) if _KIND.search(text) or "no deriv" in text else ():
        listed = sentence.within(match.start(), _end_of_list(text, match.end()))
        if "(" in match[0] or len(listed) > 1 or match[0][0] in "wi" or "no deriv" in text:
            yield match.start(), Restriction("supposed", (), listed[0].place, _covers(listed))


def _end_of_list(text: str, end: int) -> int:
    while more := _GOES_ON.match(text, end):
        end = more.end()
    return end


def _conclusions(sentence: Sentence) -> Iterator[tuple[int, Conclusion]]:
    text = sentence.text
    for match in _CURVATURE.finditer(text):
        if not _HEDGED.search(_line_before(text, match.start())):
            owner = sentence.terms[match.start()]
            kind = _KINDS[match["kind"]]
            said = Conclusion(kind, sentence.quote(*match.span()), owner.place, owner.text)
            yield (
                match.start(),
                replace(said, is_denied=bool(match["denied"]), is_strict=bool(match["strict"])),
            )
    for match in _KIND.finditer(text):
        if found := _about_points(sentence, match):
            yield found


def _expansions(sentence: Sentence) -> Iterator[tuple[int, Expansion]]:
    orders, centres = list(_ORDER.finditer(sentence.text)), list(_CENTRE.finditer(sentence.text))
    if len(orders) != 1 or len(centres) != 1:
        return
    word = orders[0][orders[0].lastindex or 0]
    word = sentence.terms[orders[0].end() - 1].text if word == terms.VALUE else word
    listed = sentence.within(*centres[0].span())
    is_number = listed and listed[0].letter == terms.VALUE
    points = (Spot((("0", listed[0].text),)),) if is_number else terms.spots(listed) or (Spot(()),)
    if order := _ORDERS.get(word) or (word in tuple("12345") and int(word)):
        yield 0, Expansion(order, points[0], sentence.place(0), _covers(listed))


def _line_before(text: str, at: int) -> str:
    return text[max(0, at - 400) : at].rpartition("\n")[2]


def _about_points(sentence: Sentence, kind: re.Match[str]) -> tuple[int, Conclusion] | None:
    text, (start, end) = sentence.text, kind.span()
    before = _line_before(text, start)
    opening = start - len(before)
    after = _PREDICATE.match(text, end)
    assert after is not None
    is_none = bool(after["none"] or re.search(r"(?:^ *|\b(?:has|is|are|have) )no $", before))
    if _HEDGED.search(before.removesuffix("no ") if is_none else before):
        return None
    if _QUALIFIED.match(text, after.end()) or (
        is_none and re.match(r" *[\w,]", text[after.end() :])
    ):
        return None
    if _OF_ANOTHER.search(before):
        return None
    span, end = after.span("list"), after.end()
    if subject := _SUBJECT.search(before) if not after["list"] else None:
        start = opening + subject.start()
        span = (start, opening + subject.end("list"))
    listed = sentence.within(*span)
    value = sentence.within(*after.span("value")) if kind["extreme"] or kind["saddle"] else []
    if listed and listed[0].letter == terms.VALUE:  # "f(1, 1) = −1 is a local minimum"
        value, listed = listed, []
    points = terms.spots(listed)
    if not (listed or value) and _PRONOUN.search(before) and not is_none:
        if len(earlier := list(re.finditer(_LIST, before))) != 1:
            return None
        if "at " not in before[: earlier[0].start()] and not re.match(rf"\W*{_LIST}:", before):
            return None
        points = terms.spots(
            sentence.within(opening + earlier[0].start(), opening + earlier[0].end())
        )
    if value and (arguments := terms.entries(value[0].sides[0][1:].strip())):
        if not points and terms.is_constant(",".join(arguments)):
            points = tuple(terms.each_sign({str(at): x for at, x in enumerate(arguments)}, {}))
        listed += value if len(points) > 1 else []  # f(0, ±1) = 2 is not read as a formula
    elif value:
        listed += value
    is_definite = bool(_DEFINITE.search(before)) and not (subject and not _SOLE.search(subject[0]))
    # "A maximum of 100 steps" and "the minimum of 2 and 3" are not about a function.
    is_stated = kind["scope"] or (is_definite and re.search(r"\bis\b|equals|:", after[0]))
    if not (points or is_none or (value and kind["extreme"] and is_stated)):
        return None
    later = sentence.within(end, end + len(text[end:].partition("\n")[0]))
    is_cut_short = _CUT_SHORT.match(text, end) or any(
        one.letter == terms.POINT and one.text not in [x.text for x in listed] for one in later
    )
    breaks = re.finditer(r"[;,] |\band ", text[opening:start] if listed or value else "")
    clause = opening + max((one.end() for one in breaks), default=0)
    is_global = kind["scope"] in ("global", "absolute") or kind["both"] or kind["also"]
    owner = re.search(r"ⓝ(?= (?:has|attains|achieves) (?!.*\bso\b))", before)
    owners = sentence.within(*after.span("owner")) or (
        sentence.within(opening + owner.start(), opening + owner.end()) if owner else []
    )
    return start, Conclusion(
        _KINDS[kind["extreme"] or kind["saddle"]],
        sentence.quote(clause, end),
        sentence.place(max(kind.start(), span[0])),
        owners[0].text if owners else "",
        "global" if is_global else "local" if kind["scope"] or not is_definite else "best",
        points,
        value[0].sides[-1] if value else "",
        is_complete=is_none
        or bool(is_definite and not is_cut_short and not _IN_A_CASE.search(before)),
        is_denied=is_none,
        is_strict=before.endswith(" strict "),
        covers=_covers(listed),
        quantity=after["quantity"] or "",
    )


def _points_at_hand(
    sentence: Sentence, covered: set[Place], is_about_extrema: bool
) -> Iterator[tuple[int, Said]]:
    """In "at (1, 1): D = 27" and "D = 27 at (1, 1)", the formula holds at that point."""
    text = sentence.text
    for match in re.finditer(r"\bsolution(?: in the \w+)?: [ⓟⓡ]", text):
        start, end = match.end() - 1, _end_of_list(text, match.end())
        listed = sentence.within(start, end)
        said = Conclusion("candidate", sentence.quote(start, end), listed[0].place)
        yield start, replace(said, curve=tuple(one.text for one in listed), covers=_covers(listed))
    for match in re.finditer(_LIST, text):
        listed, before = sentence.within(*match.span()), _line_before(text, match.start())
        points, (start, end) = terms.spots(listed), match.span()
        is_place = bool(re.search(r"\b(?:at|for)(?: the(?: \w+)? point)? $", before))
        is_tuple = listed[0].text.startswith("(") and len(listed[0].sides) > 1
        is_solution = re.search(r"\bsolution(?: in the \w+)?: $", before) or (
            (is_tuple or listed[-1].letter == terms.MULTIPLIER)
            and re.search(r"(?:^|\b(?:so|thus|hence|get|gives|are|is)) *$", before)
        )
        if (
            is_solution
            and is_about_extrema
            and listed[0].formula not in covered
            and not _HEDGED.search(before)
        ):
            said = Conclusion(
                "candidate", sentence.quote(start, end), listed[0].place, points=points
            )
            yield start, replace(said, covers=_covers(listed))
        is_heading = text[end : end + 1] == ":"
        if len(points) != 1 or not (is_place or (is_heading and not before.strip())):
            continue
        rest = re.match(r"[^\n]*(?:\n[ \t]*(?:[ⓡⓥ]|ⓝ is )[^\n]*)*", text[end:])
        assert rest is not None
        end += len(re.split(r"ⓟ|\b(?:at|for|other|when|if|near|but)\b", rest[0])[0])
        if postfix := re.search(r"(?:[ⓡⓥ],? (?:and )?)*[ⓡⓥ] at (?:the point )?$", before):
            start, end = start - len(postfix[0]), start
        elif re.search(r"[ⓡⓥ] at ", text[match.end() : end + 3]):
            end = match.end() + max(text.rfind(one, match.end(), end) - match.end() for one in "ⓡⓥ")
        yield (
            start,
            At(points[0], listed[0].place, _covers(listed) if is_tuple or is_heading else ()),
        )
        yield end, At(None, listed[0].place)
