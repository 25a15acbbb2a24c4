"""What the words around a formula say about it: is it defined, supposed, solved, or claimed?

A cue reaches only as far as its clause. In "If f = …, then ∇f = …" the first formula is supposed
and the second follows, so the second is still checked.
"""

from __future__ import annotations

import re
from typing import Literal

from matcalc.documents.located import MATH
from matcalc.documents.records import ANNOUNCEMENTS, Cue

Cues = frozenset[Cue]

_NOW = r"[\s:(]*$"  # directly before the formula
_ADJECTIVES = r"(?: (?:an?|any|all|some|every|each|the|invertible|symmetric|fixed|matrix|vector))*"
_EXTREME = r"(?:minim|maxim|optim|extrem)"
# "The norm of the gradient" and "the negative gradient" are other things.
_ITSELF = r"(?<!\bof the )(?<!\bto the )(?<!negative )(?<!minus the )(?<!inverse )"
# What may stand between "the gradient" and the formula that gives it.
_ANNOUNCED = (
    r"(?:(?! (?:zero|gives|updat|step|direction|eigen|inverse|norm|determinant)).){0,60}(?<! of)$"
)
_IS = (
    rf"(?: (?:of|with respect to|w\.?r\.?t\.?|in) ?{MATH} ?){{0,2}} ?(?:is|are|equals)"
    rf"(?: then| just| simply| therefore| given by)?[ :]*(?:(?<=are )(?:{MATH} ?(?:,|,? and) ?)+)?$"
)

# Of these, the last one before the formula decides.
_CLAUSE = re.compile(
    r"(?P<defines>\b(?:let(?!'s| us| me)|letting|define[sd]?|defining|denot(?:e[sd]?|ing)|where"
    r"|substitut(?:e|ing)(?!,| (?:back|in|into|this|these|that|it)\b)"
    r"|shorthand|abbreviat\w+|introduc(?:e|ing)|consider|recall(?:ing)?"
    r"|by definition|the model is)\b"
    rf"|\b(?:put|putting|take|taking|(?<!can )write|writing|set|setting|choose|choosing|here,?"
    rf"|call){_NOW}"
    r"|\b(?:take|put) the\b(?! (?:deriv|grad|partial|trace|log|transp|inverse|diff|second|norm)))"
    r"|(?P<supposes>\b(?:suppos(?:e|ing)|assum(?:e|ing|ption)|subject to|such that|s\.t\.|provided"
    r"|(?<!gradient )(?<!hessian )(?<!derivative )satisf(?:y|ies|ying)"
    r"|(?<!the )constraints?|(?<=under the )constraints?"
    r"|contradiction|if and only if|iff|whenever)(?!\w)"
    r"|\b(?:if|when)\b(?! (?:we|you|one|i) (?!have|assume|set|take|let|choose|require))"
    rf"|\bgiven\b(?! by| as| in| below)"
    rf"|(?:\b(?:(?<!left )(?<!up )(?<!start )(?<!begin )with|for)|^at|(?<=evaluated )at)"
    rf"{_ADJECTIVES}{_NOW})"
    r"|(?P<solves>\b(?:solve(?! for\b)|solving(?!,| (?:for|this|it|gives|yields)\b)"
    r"|solutions? (?:to|of))\b|^solve for \S+(?=\s*:)"
    rf"|\b(?:(?:equation|system|constraint|condition)s?(?: is| are)?|(?:in|of) the form){_NOW})"
    r"|(?P<cites>\b(?:since|because|us(?:e|ed|ing)|the fact|we know)\b)"
    r"|(?P<follows>\b(?:so|hence|thus|then|therefore|giv(?:es|ing)|yield(?:s|ing)?|implies|becomes"
    r"|leads? to|it follows|we (?:\w+ )?(?:get|obtain|find|see|arrive|conclude)|consequently|to get"
    r"|(?<!if )(?<!suppose )(?<!assume )we have|multiplying|rearranging|solving|equivalently"
    r"|plugging|simplif\w+|substitut\w+|solve|reduces to|rewritten|which means)\b|^\W*i\.e\.)"
)
# These hold for the formula wherever they stand in the words that lead up to it.
_ANYWHERE: dict[Cue, re.Pattern[str]] = {
    "stationary": re.compile(
        r"\b(?:set|setting|equat(?:e|ing)|put|putting|mak(?:e|ing)|let|letting|requir\w+)\b"
        rf".{{0,80}}?(?:\bto|\bequal|\bbe|\bis) ?"
        rf"(?:zero|0(?![.\d])|{MATH}[\s,:]*(?:$|gives|yields|we))"
        r"|\b(?:gradient|derivative)s? (?:\w+ ){0,3}?(?:is|be|equals?|to) "
        r"(?:equal to )?(?:zero|0\b)"
        rf"|\b(?:at|for) (?:the|an?) (?:local |global )?{_EXTREME}(?:um|a|i[sz]er)\b"
        r"|\b(?:vanish(?:es)?|is zero|equals zero) (?:\w+ly )?(?:at|when|if|for)"
        r"|first[- ]order (?:\w+ )?conditions?|\bfoc\b"
        r"|optimality conditions?|\b(?:stationary|critical) points?|normal equations?"
        rf"|\b{_EXTREME}i[sz]er\b|\b{_EXTREME}(?:i[sz]ed|um is attained) (?:at|when|by)"
        r"|\bsolution(?: (?:for|of|to) .{0,60}?| \W)? (?:is|becomes)\b"
        r"|\b(?:solutions|roots) are\b|closed[- ]form"
        r"|\b(?:point|value|vector) minimi[sz]ing\b"
        rf"|\boptimal value of ?{MATH} ?is\b"
        r"|\boptimal (?!value|loss|cost).{0,30}\b(?:is|are)\b"
        r"|\b(?:to|that|which) minimi[sz]es? .{0,60}\bis\W*$"
    ),
    "zeroes": re.compile(r"\b(?:set|setting|equat\w+) (?:this|it|that) (?:equal )?to (?:zero|0)\b"),
    "updates": re.compile(
        r"\b(?:updat(?:e[sd]?|ing)|iterat(?:e[sd]?|ing|ion)|repeats?|recursion)\b"
    ),
    "approximates": re.compile(
        r"\bup to (?:an? )?(?:\w+ )?(?:constant|term|factor|scal|first|second)|\bapproximat\w+"
        r"|\b(?:drop(?:ping|ped)?|ignor(?:e|ing)|neglect(?:ing)?|omit(?:ting)?|discard(?:ing)?)\b"
        r"|\bto (?:first|second)[- ]order|\btaylor\b|\bpretend|\blineari[sz]"
    ),
    "denies": re.compile(
        r"\b(?:not|n't|never) (?:\w+ )?(?:true|hold|correct|valid|the case|follow)\b|\btempting\b"
        r"|\b(?:wrong(?:ly)?|incorrect(?:ly)?|counter-?example|mistaken?|erroneous(?:ly)?)\b"
        r"|\b(?:is|are) (?:\w+ )?false\b|\bdisprove\b|\btrue (?:or|/) ?false\b"
    ),
    "goal": re.compile(r"\b(?:show|prove|verify|derive|check) that\b|\bprove\b|\bto show\b"),
    "gradient": re.compile(
        rf"{_ITSELF}\b(?:gradient|jacobian)\b(?! (?:desc|asc|step|meth|flow)){_ANNOUNCED}"
    ),
    "hessian": re.compile(rf"{_ITSELF}\bhessian\b{_ANNOUNCED}"),
    "derivative": re.compile(
        rf"(?<!second )(?<!third )(?<!directional )(?<!time ){_ITSELF}"
        rf"\b(?:derivatives?|slope|score(?: function)?){_IS}"
    ),
    "curvature": re.compile(rf"{_ITSELF}\b(?:second derivative|curvature matrix){_IS}"),
    "inverse": re.compile(rf"{_ITSELF}\binverse{_IS}"),
    "determinant": re.compile(rf"{_ITSELF}\bdeterminant{_IS}"),
    "characteristic": re.compile(rf"{_ITSELF}\bcharacteristic polynomial{_IS}"),
    "minor": re.compile(r"\bleading (?:principal )?minors?\b"),
    "descends": re.compile(r"\b(?:gradient|steepest) descent\b"),
    "differentiates": re.compile(
        r"\bdifferentiating\b|\btak(?:e|ing) (?:the )?(?:partial )?(?:derivative|gradient)"
    ),
    "rewrites": re.compile(
        rf"\b(?:(?:re)?writ(?:e|ing|ten)|substitut\w+|where)\b[^,;{MATH}]{{0,30}}$"
    ),
    "equals": re.compile(
        r"\b(?:(?:simplif|reduc|expand|(?:re)?factor|rewrit)\w*(?: \w+){0,2}? (?:to|as|into)"
        r"(?: get)?|(?:simplify|expand)ing,? (?:we get|gives|yields)"
        rf"|which equals|is equal to){_NOW}"
    ),
    "partial": re.compile(
        r"\b(?:(?:first|second|third|last) (?:term|summand)|the (?:second|third) gives"
        r"|(?:one|single) (?:example|sample)|direct (?:path|term|effect)|holding|treating)"
    ),
    "conditional": re.compile(
        r"\b(?:if|when|whenever|at(?! (?:least|most|all)"
        r"| the (?:\w+ )?(?:min|max|opt|stationary|critical)))"
        r" (?!(?:we|you|one|and only if)\b)(?:[a-z\d]+ ?){1,6}(?:,|then\b)|\botherwise\b"
    ),
    "optimizes": re.compile(
        r"\b(?:minimi|maximi)[sz](?:e|ing|ation)\b"
        rf"|\b(?:objective|cost|loss)(?: function)? is{_NOW}"
    ),
    "universal": re.compile(rf"\bfor (?:all|any|every|each)\b(?: \w+)?{_NOW}"),
    "or": re.compile(r"^[\s,]*or[\s,]*$"),
    "alternative": re.compile(r"^[\s,]*(?:,|or|and)[\s,]*$"),
    "worded": re.compile(r"[^\W\d]{2}"),
}
_AFTERWARDS: dict[Cue, re.Pattern[str]] = {
    "defines": re.compile(r"^\W*(?:by definition|is defined|defines|denotes?|be\b)"),
    "supposes": re.compile(r"^\W*(?:if and only if|iff|for some|by assumption)\b"),
    "stationary": re.compile(r"^\W*(?:(?:this|these|which) )?(?:is|are) .{0,20}normal equation"),
    "unfinished": re.compile(r"^[\s,]*(?:(?:or|and)\s+[-−±]?\d|if\s*$)"),
    "updates": re.compile(r"^\W*(?:until|is the update)\b"),
    "approximates": re.compile(r"^\W*(?:up to|approximately|ignoring|dropping|plus (?:a )?const)"),
    "denies": re.compile(
        r"^[^,;]{0,30}?(?:, which |, but (?:this|that|it) )?"
        r"(?:(?:is|are) (?:\w+ )?(?:false|wrong|incorrect|a mistake|extraneous|rejected)\b"
        r"|(?:not|n't) (?:\w+ )?(?:true|hold|correct|valid)\b|\bfails\b"
        r"|absurd|impossible|contradiction)"
        r"|^\W*(?:wrong|false)\W*$"
    ),
}
_TASK = r"(?:compute|find|calculate|evaluate|determine|derive|simplify|what is)"
_ASKED_FOR: dict[str, Cue] = {"gradient": "gradient", "jacobian": "gradient", "hessian": "hessian"}
_ASKED_FOR |= dict.fromkeys(("derivative", "differentiate"), "derivative")
_QUIZ = re.compile(r"\btrue (?:or|/) ?false\b|\bprove or disprove\b")
_ASKS_FOR_A_CHECK = re.compile(r"\b(?:what|where|find|spot|is (?:this|it|my)|am i|anything)\b")
_JOINER = re.compile(r"[\s,;]*(?:(?:and|or|as well as|i\.e\.|that is)[\s,]*)?")
_SUBORDINATE = re.compile(
    r"if|when|given|assuming|supposing|provided|since|because|satisf|us|with|for|at"
)
_FINISHED = re.compile(r"\b(?:be|is|are|has|have)\b.*\w")
_VERB = re.compile(r"\b(?:is|are|has|have)\b")
_ADDS_ON = re.compile(r"\b(?:and|with|i\.e\.|that is)\W*$")
_LEADS_ON = re.compile(r"(?:\b(?:and|by|as|that|with|i\.e\.|be|is|of)\W*)$")
_REMARK = re.compile(
    r"[\W\d]*(?:where|with|here|in which|for(?! the)|if(?! and only)|when|provided|assuming)\b"
)
_FROM_LEAD_IN: Cues = frozenset(
    {"stationary", "updates", "approximates", "denies", "goal", "gradient", "hessian", "worded"}
)
_CHOICES = re.compile(r"which (one )?of the(se| following)|multiple[- ]choice|select (all|one)")
_REJECTION = re.compile(r"\W*(?:false|wrong|incorrect)\W*(?:$|[,:])")


def leading(words: str, standalone: bool = False) -> Cues:
    """The cues in the words that lead up to a formula."""
    words = words[-500:]
    found = {cue for cue, pattern in _ANYWHERE.items() if pattern.search(words)}
    if _QUIZ.search(words):
        found.add("supposes")
    elif _ASKS_FOR_A_CHECK.search(words):
        found.discard("denies")
    triggers = list(_CLAUSE.finditer(words))
    if triggers and _reaches(last := triggers[-1], words[last.end() :], standalone):
        clause: dict[str | None, Cue] = {"defines": "defines", "supposes": "supposes"}
        clause |= {"solves": "solves", "cites": "cites", "follows": "follows"}
        found.add(clause[last.lastgroup])
        if last[0].startswith("recall"):
            found.add("cites")
        if last.lastgroup == "solves" and any(t.lastgroup == "follows" for t in triggers):
            found.add("follows")
    if re.search(rf"\b(?:equations?|solutions?) (?:of|to){_NOW}", words):
        return frozenset(found - {"stationary"} | {"solves"})
    if "stationary" in found:
        found -= {"solves", "gradient"}
    if {"gradient", "hessian"} <= found:
        found.remove("gradient" if words.rfind("gradient") < words.rfind("hessian") else "hessian")
    return frozenset(found)


def _reaches(trigger: re.Match[str], rest: str, standalone: bool) -> bool:
    """Whether the trigger's clause is still open after the words in `rest`."""
    if trigger.lastgroup == "follows":
        return True
    if len(rest.split()) > (3 if standalone and trigger.lastgroup == "cites" else 16):
        return False
    is_new_clause = ";" in rest or len(_VERB.findall(rest)) > 1
    if trigger.lastgroup == "supposes" and is_new_clause and not _ADDS_ON.search(rest):
        return False
    if _LEADS_ON.search(rest) and "," not in rest:
        return True
    if _SUBORDINATE.match(trigger[0]) and re.search(r"[,;](?!\s*and\b)|\w.*:", rest):
        return False
    return not (standalone and _FINISHED.search(rest) and not _LEADS_ON.search(rest))


def announced(sentence: str) -> Cues:
    """What the next formula is, if the sentence so far ends like "the gradient of f is"."""
    if re.search(rf"\b(?:minimi|maximi)[sz]e{_NOW}", sentence):
        return frozenset({"optimizes"})
    if re.search(rf"\b{_TASK}{_NOW}", sentence):
        return frozenset({"asks"})
    if re.search(rf"(?:^\W*|\b(?:the|final|my|our) )(?:answer|result)(?: is|:){_NOW}", sentence):
        return frozenset({"answers"})
    if re.search(rf"\b(?:gives|yields|we (?:get|obtain|have)){_NOW}", sentence):
        return leading(sentence) & {"differentiates"}
    is_said = re.search(rf"\w{_IS}", sentence[-120:])
    if is_said and re.search(r"gradient|hessian", sentence):
        is_said = re.search(rf"(?:gradient|hessian){_IS}", sentence)
    return leading(sentence).intersection(ANNOUNCEMENTS) if is_said else frozenset()


def asked_for(sentence: str) -> Cues | None:
    """What an answer must be after "find the gradient of …". None if nothing is asked."""
    if not re.search(rf"\b{_TASK}\b|^\W*differentiate\b", sentence):
        return None
    named = [word for word in re.findall(r"\w+", sentence) if word in _ASKED_FOR]
    is_all = re.search(rf"{_TASK} the (?:\w+) of\b(?!.*\b(?:at|and)\b)|^\W*differentiate", sentence)
    return frozenset([_ASKED_FOR[named[0]]] if len(named) == 1 and is_all else [])


def trailing(words: str) -> Cues:
    """The cues in the words that come after a formula."""
    return frozenset(cue for cue, pattern in _AFTERWARDS.items() if pattern.search(words[:200]))


def from_lead_in(sentence: str) -> Cues:
    """What a finished sentence says of the next formula. "Let A be square." says nothing."""
    return leading(sentence) & (_FROM_LEAD_IN | ({"supposes"} if _QUIZ.search(sentence) else set()))


def asks_for_a_check(question: str) -> bool:
    """As in "is this right?", of a formula that the writer does claim."""
    return re.search(r"\b(?:right|correct|wrong|mistake|why|error)\b", question) is not None


def offers_choices(sentence: str) -> bool:
    """Whether the formulas after it are options, of which some are false on purpose."""
    return _CHOICES.search(sentence) is not None


def rejects_previous(sentence: str) -> bool:
    return _REJECTION.match(sentence) is not None


def inherited(previous: Cues, opening: str, words: str, apart: bool, has_then: bool) -> Cues:
    """What carries over the `words` from the formula before, which `opening` led up to.

    `apart` says that the new formula stands on a line of its own, and the one before did not.
    """
    previous -= {
        *ANNOUNCEMENTS,
        "asks",
        "answers",
        "zeroes",
        "alternative",
        "or",
        "universal",
        "rewrites",
        "equals",
    }
    if not _JOINER.fullmatch(words):
        if words.endswith(" and") and not _CLAUSE.search(words):
            return previous & {"defines", "supposes", "goal"}
        return previous & (
            {"goal"} if re.search(r"\b(?:but|so|hence|although)\b", words) else {"goal", "denies"}
        )
    triggers = list(_CLAUSE.finditer(opening[-500:]))
    is_main_clause = triggers and _SUBORDINATE.match(triggers[-1][0]) and not has_then
    if ("and" in words or "or" in words) and not (apart and is_main_clause):
        return previous
    if apart or is_main_clause:
        return previous & {"goal", "denies", "stationary", "updates", "follows"}
    return previous - {"approximates"}


def says_where_zero(words: str) -> bool:
    """Whether these words stand between f′(x) = 0 and its root, as "when" does."""
    return (
        re.fullmatch(r"\W*(?:only |exactly )?(?:when|if|at|for|iff|if and only if)\W*", words)
        is not None
    )


def explains_previous(words: str) -> bool:
    """Whether these words open a remark on the formula before: "where …", "for all …"."""
    return bool(_REMARK.match(words))


_LAYOUTS: dict[Literal["numerator", "denominator"], re.Pattern[str]] = {
    "numerator": re.compile(
        r"\bnumerator[- ](?:layout|convention)|\brow-oriented|\bjacobian (?:formulation|layout)"
        r"|\bgradients? (?:\w+ ){0,3}?(?:are|is|as|be) (?:an? )?row(?: vector|s\b)"
    ),
    "denominator": re.compile(
        r"\bdenominator[- ](?:layout|convention)|\bcolumn-oriented|\bhessian (?:formulation|layout)"
    ),
}
_NOT_ADOPTED = re.compile(
    r"\b(?:another|other|others|alternative(?:ly)?|some|not|whereas|would|either|both|also|two"
    r"|sometimes|versus|vs)\b"
)


def stated_layout(sentence: str) -> Literal["numerator", "denominator"] | None:
    """The layout that a sentence adopts. One that only mentions or compares layouts adopts none."""
    sentence = re.sub(r"\(?(?:,? not|rather than|instead of) (?:the )?\w+ layout", "", sentence)
    named = [layout for layout, pattern in _LAYOUTS.items() if pattern.search(sentence)]
    compares = "numerator" in sentence and "denominator" in sentence
    return (
        named[0] if len(named) == 1 and not compares and not _NOT_ADOPTED.search(sentence) else None
    )
